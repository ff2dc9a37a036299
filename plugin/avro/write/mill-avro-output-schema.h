#pragma once

#include <gio/gio.h>

#include "mill-avro-binding.h"
#include "mill-avro-output-fields.h"

G_BEGIN_DECLS

/* Decides Avro Output's schema: the one that is supplied, that the columns remember, or that is
 * generated for them. */

typedef struct
{
  char *location, *text;
  /* For one that is not supplied. These may be empty too. */
  char *record_name, *doc;
  MillAvroGenerateFlags flags;
} MillAvroSchemaSettings;

/* All zeros is an empty one. */
typedef struct
{
  MillAvroSchema *schema;
  /* What goes into the header: the schema, and the GBytes of each further key and its value. */
  char *text;
  GPtrArray *metadata;
  /* NULL where the one column has whole datums, which are copied. */
  MillAvroBinding *binding;
} MillAvroOutputSchema;

/* @fields must outlive @self, which is to be cleared after a failure too. */
gboolean mill_avro_output_schema_init (MillAvroOutputSchema *self,
                                       const MillAvroSchemaSettings *settings,
                                       const MillAvroOutputFields *fields,
                                       const MillAvroEncodeOptions *options,
                                       GCancellable *cancellable,
                                       GError **error);
void mill_avro_output_schema_clear (MillAvroOutputSchema *self);

G_END_DECLS
