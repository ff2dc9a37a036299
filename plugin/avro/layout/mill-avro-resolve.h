#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Where PDI departs from the specification. */
typedef enum
{
  /* Outside a union, two records match whatever their names, as in Avro's Java library. */
  MILL_AVRO_ANY_RECORD_NAME = 1 << 0,
  /* A field that is null and has another default gives that. */
  MILL_AVRO_NULL_TAKES_DEFAULT = 1 << 1,
} MillAvroResolveFlags;

/* The specification's schema resolution: a schema that reads @writer's bytes as @reader's types.
 *
 * What can never be read is a MILL_ERROR_DATA that names the path and both types. A branch or a
 * symbol that the reader lacks fails only when a value has it. */
MillAvroSchema *mill_avro_resolve (MillAvroSchema *writer,
                                   MillAvroSchema *reader,
                                   MillAvroResolveFlags flags,
                                   GError **error);

G_END_DECLS
