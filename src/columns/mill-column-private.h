#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* Gives a nested column that has no children yet those of @like, with no values. */
void mill_column_adopt_children (MillColumn *column, const MillColumn *like);

/* Whether more than one reference to @column, or to one below it, exists. */
gboolean mill_column_is_shared (MillColumn *column);

G_END_DECLS
