#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

typedef struct
{
  /* CRC-64-AVRO of the parsing canonical form. */
  guint64 canonical;
  /* The same of the logical types, which that form leaves out. */
  guint64 logical;
} MillAvroFingerprint;

/* @schema is not a resolved one. The error is a MILL_ERROR_DATA. */
gboolean mill_avro_fingerprint (const MillAvroSchema *schema,
                                MillAvroFingerprint *fingerprint,
                                GError **error);

G_END_DECLS
