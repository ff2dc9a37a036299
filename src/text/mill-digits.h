#pragma once

#include <glib.h>
#include <string.h>

G_BEGIN_DECLS

/* Decimal digits, eight at a time. A writer returns the end of its digits, and may overwrite the
 * eight bytes after that. */

#define MILL_EIGHT_ZEROS G_GUINT64_CONSTANT (0x3030303030303030)

/* The four digits of each number under 10,000, one to a byte, with the first in the lowest. */
G_GNUC_INTERNAL extern const guint32 mill_digits_fours[10000];

/* The same for the eight digits of a @value under 100,000,000. */
static inline guint64
mill_digits_split (guint32 value)
{
  const guint32 high = value / 10000;

  return mill_digits_fours[high] | (guint64) mill_digits_fours[value - 10000 * high] << 32;
}

static inline guint8 *
mill_digits_store (guint8 *out, guint64 digits, guint n_digits)
{
  digits |= MILL_EIGHT_ZEROS;
  memcpy (out, &digits, sizeof digits);
  return out + n_digits;
}

/* Writes the last @n_digits, from 1 to 8, of a @value under 100,000,000. */
static inline guint8 *
mill_digits_write_padded (guint8 *out, guint32 value, guint n_digits)
{
  return mill_digits_store (out, mill_digits_split (value) >> (64 - 8 * n_digits), n_digits);
}

static inline guint8 *
mill_digits_write_short (guint8 *out, guint32 value)
{
  const guint64 digits = mill_digits_split (value);
  const guint n_zeros = (guint) __builtin_ctzll (digits | G_GUINT64_CONSTANT (1) << 56) / 8;

  return mill_digits_store (out, digits >> (8 * n_zeros), 8 - n_zeros);
}

G_ALWAYS_INLINE static inline guint8 *
mill_digits_write (guint8 *out, guint64 value)
{
  if (value < 100000000)
    return mill_digits_write_short (out, (guint32) value);

  const guint64 high = value / 100000000;

  if (high < 100000000)
    out = mill_digits_write_short (out, (guint32) high);
  else
    {
      out = mill_digits_write_short (out, (guint32) (high / 100000000));
      out = mill_digits_write_padded (out, (guint32) (high % 100000000), 8);
    }
  return mill_digits_write_padded (out, (guint32) (value % 100000000), 8);
}

/* Writes a minus if @value needs one, with no branch, and gives the size of @value. */
static inline guint8 *
mill_digits_write_sign (guint8 *out, gint64 value, guint64 *magnitude)
{
  *out = '-';
  *magnitude = value < 0 ? -(guint64) value : (guint64) value;
  return out + (value < 0);
}

G_END_DECLS
