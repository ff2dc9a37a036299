#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* What is wrong with the steps of @graph, as far as that can be told without a run: a table from a
 * step's name to a message. It looks into local files, and at nothing else, so it may block. */
GHashTable *mill_problems_find (const MillTransformation *graph, GCancellable *cancellable);

G_END_DECLS
