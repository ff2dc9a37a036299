#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Refuses what our own parser tolerates, but the specification or Avro's Java library does not. The
 * error has @name, the line and the column. @schema has no imports. */
gboolean mill_avro_validate (const MillAvroSchema *schema, const char *name, GError **error);

G_END_DECLS
