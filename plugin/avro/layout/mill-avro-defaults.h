#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Values for fields that a writer lacks. They are appended to a copy of its schema, which then
 * serves as the reader's, so that resolution fills them in. */

/* The fields that have a default in some of a run's schemas. */
typedef struct _MillAvroDefaults MillAvroDefaults;

MillAvroDefaults *mill_avro_defaults_new (void);
void mill_avro_defaults_free (MillAvroDefaults *defaults);

/* @schema must outlive @defaults and what is made from them. Of two defaults for one field, the
 * later counts. */
void mill_avro_defaults_add (MillAvroDefaults *defaults, const MillAvroSchema *schema);

/* @schema with each such field that its records lack. It is a new reference to @schema if there is
 * none. */
MillAvroSchema *mill_avro_defaults_complete (const MillAvroDefaults *defaults,
                                             MillAvroSchema *schema);

G_END_DECLS
