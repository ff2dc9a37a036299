#pragma once

#include "mill-avro-scalar-encoder.h"

G_BEGIN_DECLS

/* Turns JSON text in plain style, as Avro Input gives it for a record, array or map, back into a
 * value. Unlike the specification's JSON, it has base64 for bytes, text for logical types and no
 * wrapper around a union's value. */
typedef struct _MillAvroPlain MillAvroPlain;

/* @options must outlive it. */
MillAvroPlain *mill_avro_plain_new (const MillAvroWriteOptions *options);
void mill_avro_plain_free (MillAvroPlain *plain);

/* Errors are MILL_ERROR_DATA, and name the path inside the text. */
gboolean mill_avro_plain_put (MillAvroPlain *plain,
                              const MillAvroType *type,
                              const char *text,
                              gsize size_bytes,
                              MillAvroDatum *datum,
                              gsize node,
                              GError **error);

/* Sets @node to what a field has where no value is given: its default, or else null. */
gboolean mill_avro_plain_put_absent (MillAvroPlain *plain,
                                     const MillAvroField *field,
                                     MillAvroDatum *datum,
                                     gsize node,
                                     GError **error);

G_END_DECLS
