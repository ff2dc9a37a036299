#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Refuses what our own parser tolerates, but the specification or Avro's Java library does not. The
 * error is a MILL_ERROR_SETTINGS with @name, the line and the column. @schema has no imports.
 *
 * With @is_inherited, it came with the data, and may keep odd names and wrong defaults. Java lets
 * those pass in the header of a file. */
gboolean mill_avro_validate (const MillAvroSchema *schema,
                             const char *name,
                             gboolean is_inherited,
                             GError **error);

G_END_DECLS
