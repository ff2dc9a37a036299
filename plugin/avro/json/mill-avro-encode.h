#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Turns JSON into Avro's binary encoding, so that JSON datums and defaults need no decoder of their
 * own. Both append to @out. Errors are MILL_ERROR_DATA and name the path. */

/* The specification's JSON encoding. Members may come in any order, an absent one takes its
 * default, and a union's value needs no wrapper where exactly one branch fits. After a failure,
 * @fault is where the faulty value stands in the text. */
gboolean mill_avro_encode_datum (const MillAvroType *type,
                                 const MillAvroJsonNode *value,
                                 MillBuffer *out,
                                 const char **fault,
                                 GError **error);

/* A field's default. A union's is a value of the first branch that it fits. */
gboolean mill_avro_encode_default (const MillAvroField *field, MillBuffer *out, GError **error);

G_END_DECLS
