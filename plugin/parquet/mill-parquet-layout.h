#pragma once

#include "mill-step.h"

G_BEGIN_DECLS

/* @input as a Parquet file declares it. Its columns store their values alike. It fails, and names
 * the field, where Parquet has no such type; and warns through @step where a type becomes another.
 */
MillLayout *mill_parquet_layout_new (MillStep *step, const MillLayout *input, GError **error);

G_END_DECLS
