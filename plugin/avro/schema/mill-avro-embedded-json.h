#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* What a path finds after `json()`: values in JSON text that a string or bytes holds. They have no
 * schema, so two types of no schema stand for them. To the layout, both are strings. */

/* A mark of this type is at the start of a value, in text that has been checked. */
extern const MillAvroType mill_avro_json_value_type;

/* A mark of this type is at the length of the whole text, which may not be JSON. */
extern const MillAvroType mill_avro_json_text_type;

static inline gboolean
mill_avro_type_is_embedded_json (const MillAvroType *type)
{
  return type == &mill_avro_json_value_type || type == &mill_avro_json_text_type;
}

/* Appends the value at the mark @at as JSON; with @unquotes, a string as its text. @end is that of
 * all the bytes. Returns NULL, or what is wrong. */
const char *mill_avro_embedded_json_append (MillJsonReader *reader,
                                            const MillAvroType *type,
                                            const guint8 *at,
                                            const guint8 *end,
                                            gboolean unquotes,
                                            MillBuffer *out);

G_END_DECLS
