#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* Whether more than one reference to @column exists. */
gboolean mill_column_is_shared (MillColumn *column);

G_END_DECLS
