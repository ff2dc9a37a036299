#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* A file's partition is the `key=value` folders above it, as in `year=2024/month=5`. Its keys are
 * further fields of the root's records, unless those have fields of the same names. */

/* The keys and their values in turn, without their escapes. A null value is NULL. */
GPtrArray *mill_avro_partition_parse (const char *partition);

/* @schema with a nullable string for each key. Its text differs from another's by the keys, and not
 * by their values. */
MillAvroSchema *mill_avro_partition_add_keys (MillAvroSchema *schema, const char *partition);

/* @reader with the values as defaults, so that resolving @writer against it fills them in. They
 * also take the place of fields that only @reader has. */
MillAvroSchema *mill_avro_partition_add_values (MillAvroSchema *reader,
                                                const MillAvroSchema *writer,
                                                const char *partition);

/* Whether the root is or has a record to take the keys. */
gboolean mill_avro_partition_fits (const MillAvroSchema *schema);

G_END_DECLS
