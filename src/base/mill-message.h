#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Helpers for messages that hold users' text. */

/* @text as valid UTF-8 that is safe on a terminal: control characters, bidirectional overrides and
 * bytes that are not UTF-8 become escapes. @size_bytes is -1 for text that ends in NUL. */
MILL_INTERNAL char *mill_message_escape (const char *text, gssize size_bytes);

/* The same, cut to about 60 characters, in “quotes”. */
MILL_INTERNAL char *mill_message_quote (const char *text, gssize size_bytes);

/* The one of @names (ended by NULL) that @wrong most likely stands for, or NULL if none is near. */
MILL_INTERNAL const char *mill_message_find_nearest (const char *wrong, const char *const *names);

G_END_DECLS
