#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Patterns that must match the whole of a text. */

/* Fails with MILL_ERROR_SETTINGS. */
MILL_INTERNAL GRegex *mill_regex_new (const char *pattern, GError **error);

/* SQL's `like`: `%` is any text, `_` any one character, and `\` takes the next as it is. Letter
 * case counts. Both are UTF-8, unless @is_binary makes each byte a character. */
gboolean mill_like_matches (const char *pattern,
                            gsize pattern_bytes,
                            const char *text,
                            gsize text_bytes,
                            gboolean is_binary);

G_END_DECLS
