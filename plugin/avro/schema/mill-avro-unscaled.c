#include "config.h"

#include "mill-avro-unscaled.h"

/* A byte times ten to this, plus a carry, fits 64 bits. */
#define DIGITS_AT_ONCE 16

void
mill_avro_unscaled_load (MillAvroUnscaled *value, const guint8 *text, gsize size_bytes)
{
  guint8 *const first = mill_buffer_reserve (&value->digits, size_bytes) - value->digits.size_bytes;
  guint8 *to = first;

  value->is_negative = size_bytes > 0 && text[0] == '-';
  value->scale = 0;
  for (gsize i = value->is_negative; i < size_bytes; i++)
    if (text[i] == '.')
      value->scale = size_bytes - i - 1;
    else if (text[i] != '0' || to > first)
      *to++ = text[i];
  mill_buffer_set_end (&value->digits, to);
}

static void
add_one (MillBuffer *digits)
{
  for (gsize i = digits->size_bytes; i-- > 0; digits->data[i] = '0')
    if (digits->data[i]++ != '9')
      return;
  mill_buffer_append_byte (digits, '0');
  digits->data[0] = '1';
}

gboolean
mill_avro_unscaled_set_scale (MillAvroUnscaled *value, gsize scale)
{
  MillBuffer *digits = &value->digits;
  gboolean is_exact = TRUE;
  guint8 dropped = '0';

  for (; value->scale < scale && digits->size_bytes > 0; value->scale++)
    mill_buffer_append_byte (digits, '0');
  for (; value->scale > scale; value->scale--)
    {
      dropped = digits->size_bytes > 0 ? digits->data[--digits->size_bytes] : '0';
      is_exact &= dropped == '0';
    }
  if (dropped >= '5')
    add_one (digits);
  value->scale = scale;
  return is_exact;
}

/* Writes the magnitude, lowest byte first, and returns the number of bytes. */
static gsize
write_magnitude (const MillBuffer *digits, guint8 *bytes)
{
  gsize n_bytes = 0;

  for (gsize at = 0; at < digits->size_bytes;)
    {
      guint64 carry = 0, factor = 1;

      for (guint n = 0; n < DIGITS_AT_ONCE && at < digits->size_bytes; n++, factor *= 10)
        carry = carry * 10 + (guint64) (digits->data[at++] - '0');
      for (gsize i = 0; i < n_bytes; i++, carry >>= 8)
        bytes[i] = (guint8) (carry += bytes[i] * factor);
      for (; carry > 0; carry >>= 8)
        bytes[n_bytes++] = (guint8) carry;
    }
  return n_bytes;
}

void
mill_avro_unscaled_append (const MillAvroUnscaled *value, gsize min_bytes, MillBuffer *out)
{
  guint8 *bytes = mill_buffer_reserve (out, MAX (min_bytes, value->digits.size_bytes / 2 + 2));
  gsize n_bytes = write_magnitude (&value->digits, bytes);
  const guint8 sign = value->is_negative && n_bytes > 0 ? 0xff : 0;
  guint carry = 1;

  for (gsize i = 0; sign && i < n_bytes; i++, carry >>= 8)
    bytes[i] = (guint8) (carry += (guint8) ~bytes[i]);
  while (n_bytes < MAX (min_bytes, 1) || ((bytes[n_bytes - 1] ^ sign) & 0x80))
    bytes[n_bytes++] = sign;
  for (gsize low = 0, high = n_bytes - 1; low < high; low++, high--)
    {
      const guint8 byte = bytes[low];

      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  out->size_bytes += n_bytes;
}

gboolean
mill_avro_unscaled_get_integer (const MillAvroUnscaled *value, gint64 *integer)
{
  const int sign = value->is_negative ? -1 : 1;

  *integer = 0;
  for (gsize i = 0; i < value->digits.size_bytes; i++)
    if (__builtin_mul_overflow (*integer, 10, integer)
        || __builtin_add_overflow (*integer, sign * (value->digits.data[i] - '0'), integer))
      return FALSE;
  return TRUE;
}

void
mill_avro_unscaled_clear (MillAvroUnscaled *value)
{
  mill_buffer_clear (&value->digits);
}
