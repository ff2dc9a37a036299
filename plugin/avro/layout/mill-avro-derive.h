#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Schemas that are another's with more fields. */

/* A schema that keeps @base alive and has its root and text. */
MillAvroSchema *mill_avro_schema_new_from (MillAvroSchema *base);

/* A copy of @type that belongs to @schema, with arrays of its own. A record also gets @added. */
MillAvroType *mill_avro_schema_copy_type (MillAvroSchema *schema,
                                          const MillAvroType *type,
                                          const MillAvroField *added,
                                          guint n_added);

G_END_DECLS
