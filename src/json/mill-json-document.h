#pragma once

#include "mill-json-reader.h"

G_BEGIN_DECLS

/* The writer of JSON documents. It gives standard JSON for whatever the reader took: there are no
 * comments, `NaN` gets quotes, and U+FFFD stands for bytes that are not UTF-8. */

typedef enum
{
  /* For people to read and compare, with each flat object of a list on one line. */
  MILL_JSON_INDENT = 1 << 0,
  /* A number with a point or an exponent is a double, and gets its shortest digits. */
  MILL_JSON_DOUBLES = 1 << 1,
} MillJsonWriteFlags;

MILL_INTERNAL void
mill_json_write (const MillJsonNode *node, MillJsonWriteFlags flags, MillBuffer *out);

/* Text that ends in NUL and is valid UTF-8, as a string. */
MILL_INTERNAL void mill_json_write_text (const char *text, MillBuffer *out);

G_END_DECLS
