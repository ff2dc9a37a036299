#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

/* A decimal as Avro has it: a whole number, to be divided by ten to the @scale. All zeros is 0, and
 * it can be used again. */
typedef struct
{
  gboolean is_negative;
  /* With no zero in front, so 0 has none. */
  MillBuffer digits;
  gsize scale;
} MillAvroUnscaled;

/* @text is that of a DECIMAL_TEXT column, such as `-12.50`. */
void mill_avro_unscaled_load (MillAvroUnscaled *value, const guint8 *text, gsize size_bytes);

/* Rounds a half away from zero. Returns whether the value is still the same. */
gboolean mill_avro_unscaled_set_scale (MillAvroUnscaled *value, gsize scale);

/* Big-endian two's complement, in as few bytes as hold it but at least @min_bytes. */
void mill_avro_unscaled_append (const MillAvroUnscaled *value, gsize min_bytes, MillBuffer *out);

/* Fails if it has more than 64 bits. */
gboolean mill_avro_unscaled_get_integer (const MillAvroUnscaled *value, gint64 *integer);

void mill_avro_unscaled_clear (MillAvroUnscaled *value);

G_END_DECLS
