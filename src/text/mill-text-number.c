/* The default text of integers, floats and decimals. */

#include "config.h"

#include "mill-text.h"

#include "mill-shortest.h"
#include "mill-text-write.h"

/* The powers of ten that are written out. */
#define LOWEST_PLAIN_EXPONENT (-4)
#define HIGHEST_PLAIN_EXPONENT 15

/* A long decimal is cut into parts of 16 digits. */
#define PART_DIGITS 16
#define PART_BASE G_GUINT64_CONSTANT (10000000000000000)

#define MOST_WORDS 4

void
mill_text_append_integer (MillBuffer *out, gint64 value)
{
  mill_buffer_set_end (out, mill_text_write_integer (mill_buffer_reserve (out, 20), value));
}

/* @out has room for copies of a fixed size, which is that of the most places that a double has. */
static guint8 *
write_shortest (guint8 *out, double magnitude, gboolean is_float)
{
  char text[2 * MILL_SHORTEST_BYTES];
  char *const end = mill_shortest_write (text, magnitude, is_float);
  const int size = (end[-2] - '0') * 10 + (end[-1] - '0');
  const int exponent = end[-3] == '-' ? -size : size;

  if (end[-4] != 'e' || exponent < LOWEST_PLAIN_EXPONENT || exponent > HIGHEST_PLAIN_EXPONENT)
    {
      memcpy (out, text, MILL_SHORTEST_BYTES);
      return out + (end - text);
    }

  const char *const places = text + 2;
  const int n_places = MAX ((int) (end - 4 - places), 0);

  if (exponent < 0)
    {
      mill_digits_store (out, 0, 8);
      out[1] = '.';
      out += 1 - exponent;
      *out++ = (guint8) text[0];
      memcpy (out, places, 16);
      return out + n_places;
    }

  *out++ = (guint8) text[0];
  memcpy (out, places, 16);
  if (n_places > exponent)
    memcpy (out + exponent + 1, places + exponent, 16);
  else
    memset (out + n_places, '0', 17);
  out[exponent] = '.';
  return out + 1 + MAX (n_places, exponent + 1);
}

/* Takes any value, in several times as long as mill-text-write.h. */
static void
append_any_float (MillBuffer *out, double value, gboolean is_float)
{
  guint8 *start = mill_buffer_reserve (out, MILL_SHORTEST_BYTES);

  *start = '-';
  if (isfinite (value))
    mill_buffer_set_end (out, write_shortest (start + (value < 0), fabs (value), is_float));
  else
    mill_buffer_append_text (out, isnan (value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
}

void
mill_text_append_double (MillBuffer *out, double value)
{
  const guint8 *end
      = mill_text_write_double (mill_buffer_reserve (out, MILL_SHORTEST_BYTES), value);

  if (end != NULL)
    mill_buffer_set_end (out, end);
  else
    append_any_float (out, value, FALSE);
}

void
mill_text_append_float (MillBuffer *out, float value)
{
  const guint8 *end = mill_text_write_float (mill_buffer_reserve (out, MILL_SHORTEST_BYTES), value);

  if (end != NULL)
    mill_buffer_set_end (out, end);
  else
    append_any_float (out, value, TRUE);
}

guint8 *
mill_text_place_point (guint8 *start, guint8 *end, int scale)
{
  const gssize n_digits = end - start;

  if (scale <= 0)
    {
      if (scale == 0 || *start == '0')
        return end;
      memset (end, '0', (gsize) -scale);
      return end - scale;
    }
  if (n_digits <= scale)
    {
      memmove (start + 2 + scale - n_digits, start, (gsize) n_digits);
      memset (start, '0', (gsize) (2 + scale - n_digits));
      start[1] = '.';
      return start + 2 + scale;
    }
  memmove (end - scale + 1, end - scale, (gsize) scale);
  end[-scale] = '.';
  return end + 1;
}

static void
append_small_decimal (MillBuffer *out, gint64 unscaled, int scale)
{
  guint8 *start = mill_buffer_reserve (out, 24 + (gsize) ABS (scale));
  guint64 magnitude;
  guint8 *end;

  if (scale >= 1 && scale <= 7)
    end = mill_text_write_scaled (start, unscaled, (guint) scale);
  else
    {
      start = mill_digits_write_sign (start, unscaled, &magnitude);
      end = mill_text_place_point (start, mill_digits_write (start, magnitude), scale);
    }
  mill_buffer_set_end (out, end);
}

/* Divides @words by PART_BASE and returns the remainder. */
static guint64
take_part (guint64 *words, gsize n_words)
{
  guint64 remainder = 0;

  for (gsize i = n_words; i-- > 0;)
    {
      const guint64 low = words[i];

      words[i] = (guint64) (((unsigned __int128) remainder << 64 | low) / PART_BASE);
      remainder = low - words[i] * PART_BASE;
    }
  return remainder;
}

/* Uses up @words. */
static void
append_large_decimal (MillBuffer *out, guint64 *words, gsize n_words, int scale)
{
  const gboolean is_negative = (gint64) words[n_words - 1] < 0;
  const gsize room_bytes = 20 * n_words + 32;
  guint8 *start = mill_buffer_reserve (out, room_bytes + 4 + (gsize) ABS (scale));

  if (is_negative)
    {
      guint64 carry = 1;

      *start++ = '-';
      for (gsize i = 0; i < n_words; i++)
        carry = __builtin_add_overflow (~words[i], carry, &words[i]);
    }

  /* The parts come out last first, so they collect at the far end of the room. */
  guint8 *const parts_end = start + room_bytes;
  guint8 *parts = parts_end;

  while (n_words > 1)
    if (words[n_words - 1] == 0)
      n_words--;
    else
      {
        const guint64 part = take_part (words, n_words);

        parts -= PART_DIGITS;
        mill_digits_write_padded (parts, (guint32) (part / 100000000), 8);
        mill_digits_write_padded (parts + 8, (guint32) (part % 100000000), 8);
      }

  guint8 *end = mill_digits_write (start, words[0]);

  memmove (end, parts, (gsize) (parts_end - parts));
  mill_buffer_set_end (out, mill_text_place_point (start, end + (parts_end - parts), scale));
}

void
mill_text_append_decimal_words (MillBuffer *out, const guint64 *words, gsize n_words, int scale)
{
  g_return_if_fail (n_words >= 1 && n_words <= MOST_WORDS);

  guint64 copy[MOST_WORDS];

  while (n_words > 1 && words[n_words - 1] == (guint64) ((gint64) words[n_words - 2] >> 63))
    n_words--;
  if (n_words == 1)
    append_small_decimal (out, (gint64) words[0], scale);
  else
    append_large_decimal (out, memcpy (copy, words, n_words * sizeof *words), n_words, scale);
}
