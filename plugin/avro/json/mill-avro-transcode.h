#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* The short cut for a JSON datum as programs write it, with every member there and in the schema's
 * order: it goes from text to the binary encoding in one pass, with no nodes.
 *
 * Appends to @out what mill_avro_encode_datum() would, and returns the end of the datum's text. For
 * any other text, right or wrong, it appends nothing and returns NULL. MILL_BUFFER_SLACK_BYTES
 * after @end must be readable. @json is scratch space. */
const char *mill_avro_transcode (MillAvroJson *json,
                                 const MillAvroType *type,
                                 const char *text,
                                 const char *end,
                                 MillBuffer *out);

G_END_DECLS
