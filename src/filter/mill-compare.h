#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* The order and equality of values of one storage that is not nested. Text goes by code point. NaN
 * equals itself and comes after every number. What a null row gives is for the caller to replace.
 */

/* Sets each of @results to `outcomes[0]`, `[1]` or `[2]`, as that row of @left is less than, equal
 * to or greater than that of @right, or than its first row if it @is_constant. An INT64 may also be
 * compared with a FLOAT64. */
void mill_compare_columns (const MillColumn *left,
                           const MillColumn *right,
                           gboolean is_constant,
                           gsize n_rows,
                           const guint8 outcomes[3],
                           guint8 *results);

/* A hash set of the values in a column, which must outlive it. */
typedef struct _MillValueSet MillValueSet;

MillValueSet *mill_value_set_new (const MillColumn *values);
void mill_value_set_free (MillValueSet *set);
gboolean mill_value_set_contains (const MillValueSet *set, const MillColumn *column, gsize row);

G_END_DECLS
