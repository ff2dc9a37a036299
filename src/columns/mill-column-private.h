#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* Gives a nested column that has no children yet those of @like, with no values. */
void mill_column_adopt_children (MillColumn *column, const MillColumn *like);

/* Offsets have 31 bits, and whoever fills a column should keep well below that. If values still do
 * not fit, they are left empty and the column is marked, as is any that rows are copied to. The
 * runner fails on a batch with such a column. */
MILL_INTERNAL gboolean mill_column_has_overflowed (const MillColumn *column);

/* For one who is about to fill @column from the values of @from. */
void mill_column_inherit_overflow (MillColumn *column, const MillColumn *from);

/* Whether more than one reference to @column, or to one below it, exists. */
gboolean mill_column_is_shared (MillColumn *column);

G_END_DECLS
