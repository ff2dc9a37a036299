#pragma once

#include "mill-arrow-abi.h"
#include "mill-batch.h"

G_BEGIN_DECLS

/* Rows in Arrow's C data interface: a struct with one nullable child for each column. The caller
 * releases what it gets, on any thread, and may move a child out first. */

/* In a field's metadata: the marks of a String that is JSON, and of a struct that is a Union. */
#define MILL_ARROW_EXTENSION_KEY "ARROW:extension:name"
#define MILL_ARROW_JSON_EXTENSION "arrow.json"
#define MILL_ARROW_UNION_KEY "rowmill.union"

/* Without the parameters of a decimal or timestamp. */
const char *mill_arrow_get_format (MillStorage storage);

/* An instant is labelled with its field's zone, or else with @zone. */
MILL_INTERNAL void
mill_arrow_export_layout (const MillLayout *layout, GTimeZone *zone, struct ArrowSchema *out);

/* Each child points into its column, and holds a reference to that. */
MILL_INTERNAL void mill_arrow_export_batch (const MillBatch *batch, struct ArrowArray *out);

G_END_DECLS
