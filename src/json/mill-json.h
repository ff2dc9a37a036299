#pragma once

#include <json-glib/json-glib.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* Documents that are kept as json-glib's trees: the transformation file, and replies of servers. */

/* Parses one JSON value, after an optional byte order mark. It refuses what the tree would lose:
 * comments, `\u0000`, integers beyond 64 bits and a member that comes twice. Errors are
 * MILL_ERROR_SETTINGS and give line and column. */
MILL_INTERNAL JsonNode *mill_json_parse (const char *text, gsize size_bytes, GError **error);

/* Text for people to read and compare: indented, with each flat object of a list on one line. */
MILL_INTERNAL char *mill_json_print (JsonNode *node);

/* Unlike json-glib's copies, this one shares nothing with the original. */
MILL_INTERNAL JsonObject *mill_json_copy_object (JsonObject *object);

/* The text of @node, or NULL if it is NULL or no string. */
MILL_INTERNAL const char *mill_json_get_string (JsonNode *node);

/* A whole number, also if it is written as `1.0` or `"1"`; or else @otherwise. */
MILL_INTERNAL gint64 mill_json_get_integer (JsonNode *node, gint64 otherwise);

G_END_DECLS
