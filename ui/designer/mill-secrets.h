#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* Takes out of @graph every value that saving would refuse as a secret. Returns whether there was
 * one. */
gboolean mill_secrets_remove (MillTransformation *graph);

G_END_DECLS
