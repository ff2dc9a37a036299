#pragma once

#include "mill-batch.h"

G_BEGIN_DECLS

/* A gboolean for each leaf column of @batch, depth first: whether its values seem to repeat enough
 * to repay a dictionary. */
GArray *mill_parquet_sample_repeats (const MillBatch *batch);

G_END_DECLS
