#pragma once

#include "mill-batch.h"
#include "mill-ui.h"

G_BEGIN_DECLS

#define MILL_WHOLE_ROW G_MAXUINT

/* A window that shows one cell of @batch, or the MILL_WHOLE_ROW, as a tree, in front of that of
 * @widget. */
void mill_value_tree_present (gpointer widget,
                              MillBatch *batch,
                              guint row,
                              guint column,
                              GTimeZone *zone);

G_END_DECLS
