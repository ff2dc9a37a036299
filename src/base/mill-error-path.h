#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* The path to a faulty value, such as `items[2].sku`. It is built from the inside out while a
 * failure unwinds, so success pays nothing. NULL is the empty path. */

MILL_INTERNAL void mill_error_path_prepend_field (GString **error_path, const char *name);
MILL_INTERNAL void mill_error_path_prepend_index (GString **error_path, gint64 index);
MILL_INTERNAL void
mill_error_path_prepend_key (GString **error_path, const char *key, gsize size_bytes);

/* Puts the path, if there is one, in front of the message, and empties the error path. */
MILL_INTERNAL void mill_error_path_finish (GString **error_path, GError **error);

G_END_DECLS
