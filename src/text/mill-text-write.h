#pragma once

#include <math.h>

#include "mill-calendar.h"
#include "mill-digits.h"

G_BEGIN_DECLS

/* The common cases of mill-text.h, for loops over many values. Each returns the end of its text,
 * and may overwrite the 24 bytes after that. */

#define MILL_TEXT_INLINE G_ALWAYS_INLINE static inline

MILL_TEXT_INLINE guint8 *
mill_text_write_integer (guint8 *out, gint64 value)
{
  guint64 magnitude;

  out = mill_digits_write_sign (out, value, &magnitude);
  return mill_digits_write (out, magnitude);
}

/* Writes @unscaled with a point before its last @scale digits, from 1 to 7. Zeros at the end are
 * left out if @is_trimmed, but for the first place. */
MILL_TEXT_INLINE guint8 *
mill_text_write_places (guint8 *out, guint64 unscaled, guint scale, gboolean is_trimmed)
{
  guint64 digits;
  guint n_zeros = 0;

  if (unscaled >= 100000000)
    {
      digits = mill_digits_split ((guint32) (unscaled % 100000000));
      out = mill_digits_write (out, unscaled / 100000000);
    }
  else
    {
      digits = mill_digits_split ((guint32) unscaled);
      n_zeros = (guint) __builtin_ctzll (digits | G_GUINT64_CONSTANT (1) << (8 * (7 - scale))) / 8;
    }

  const guint64 places = digits >> (8 * (8 - scale));

  out = mill_digits_store (out, digits >> (8 * n_zeros), 8 - scale - n_zeros);
  *out++ = '.';
  return mill_digits_store (out, places,
                            is_trimmed ? 8 - (guint) __builtin_clzll (places | 1) / 8 : scale);
}

MILL_TEXT_INLINE guint8 *
mill_text_write_scaled (guint8 *out, gint64 unscaled, guint scale)
{
  guint64 magnitude;

  out = mill_digits_write_sign (out, unscaled, &magnitude);
  return mill_text_write_places (out, magnitude, scale, FALSE);
}

/* The shortest decimal that reads back as @significand / 2^@shift, as the result / 10^@n_places,
 * perhaps with zeros at its end. @shift is at most 66.
 *
 * The places are chosen so that neighbouring floats lie from 1 to 10 apart. The values that read
 * back then include the nearest whole number and at most one multiple of ten, which is shorter.
 * With so few places the gap is exact in 60 bits after the point, and no multiple of ten lies just
 * half a gap away. Below a power of two the gap is narrower; the tests show for each of those in
 * this range that it changes nothing. */
MILL_TEXT_INLINE guint64
mill_text_find_shortest (guint64 significand, guint shift, int *n_places)
{
  static const guint64 powers_of_five[] = {
    1,
    5,
    25,
    125,
    625,
    3125,
    15625,
    78125,
    390625,
    1953125,
    9765625,
    48828125,
    244140625,
    1220703125,
    6103515625,
    30517578125,
    152587890625,
    762939453125,
    3814697265625,
    19073486328125,
    95367431640625,
  };
  /* The factor is log10 (2), and the sum rounds up. */
  const guint places = (shift * 78913 + 262143) >> 18;
  const guint64 gap = powers_of_five[places] << (60 + places - shift);
  const unsigned __int128 scaled = (unsigned __int128) (significand << 4) * gap;
  const guint64 whole = (guint64) (scaled >> 64);
  const guint64 fraction = (guint64) scaled;
  const guint64 ones = whole % 10;
  const guint64 above_ten = ones << 60 | fraction >> 4;
  const guint64 goes_up = (G_GUINT64_CONSTANT (10) << 60) - above_ten < gap / 2;
  const guint64 takes_ten = -(goes_up | (above_ten < gap / 2));
  /* A half goes to the even neighbour. */
  const guint64 nearest = whole + ((fraction | (whole & 1)) > G_GUINT64_CONSTANT (1) << 63);

  *n_places = (int) places;
  return ((whole - ones + 10 * goes_up) & takes_ten) | (nearest & ~takes_ten);
}

/* Writes the digit @first and the eight each of @high and @low, with the point after @n_whole of
 * them, from -3 to 16. Zeros at the end are left out, but for the first place. */
MILL_TEXT_INLINE guint8 *
mill_text_write_pointed (guint8 *out, guint64 first, guint64 high, guint64 low, int n_whole)
{
  const int n_in_high = (int) (70 - (guint) __builtin_clzll (high << 1 | 1)) / 8;
  const int n_in_low = (int) (70 - (guint) __builtin_clzll (low << 1 | 1)) / 8;
  const int n_digits = 1 + n_in_low + (low != 0 ? 8 : n_in_high);
  guint8 *digits = out + 1;

  if (n_whole <= 0)
    {
      mill_digits_store (out, 0, 8);
      out[1] = '.';
      digits += 1 - n_whole;
    }
  *digits = (guint8) ('0' + first);
  mill_digits_store (digits + 1, high, 8);
  mill_digits_store (digits + 9, low, 8);
  if (n_whole <= 0)
    return digits + n_digits;

  /* The whole digits move down by one, to make room for the point. */
  if (G_LIKELY (n_whole < 8))
    {
      const guint64 head = first | high << 8;
      const guint64 whole_bytes = (G_GUINT64_CONSTANT (1) << (8 * n_whole)) - 1;

      mill_digits_store (out, (head & whole_bytes) | (head << 8 & ~whole_bytes), 8);
    }
  else
    memmove (out, digits, (gsize) n_whole);
  out[n_whole] = '.';
  return digits + MAX (n_digits, n_whole + 1);
}

MILL_TEXT_INLINE guint8 *
mill_text_write_zero (guint8 *out)
{
  memcpy (out, "0.0", 4);
  return out + 3;
}

/* These two return NULL for a value that is too large, too small or no number. */

MILL_TEXT_INLINE guint8 *
mill_text_write_double (guint8 *out, double value)
{
  const guint64 lead = G_GUINT64_CONSTANT (1) << 52;
  const guint64 ten_to_16 = G_GUINT64_CONSTANT (10000000000000000);
  const double magnitude = fabs (value);
  guint64 bits;
  int n_places;

  memcpy (&bits, &value, sizeof bits);
  *out = '-';
  out += bits >> 63;
  if (G_UNLIKELY (!(magnitude >= 1e-4 && magnitude < 0x1p53)))
    return magnitude == 0 ? mill_text_write_zero (out) : NULL;

  /* No two decimals of up to 15 digits read back as the same double, so if one that short does, it
   * is the shortest. Prices end here, in a third of the instructions. */
  if (magnitude < 1e11)
    {
      const double raised = magnitude * 1e4 + 0.5;
      const gint64 unscaled = (gint64) raised;

      if ((double) unscaled / 1e4 == magnitude)
        return mill_text_write_places (out, (guint64) unscaled, 4, TRUE);
    }

  const guint64 found
      = mill_text_find_shortest (bits % lead + lead, 1075 - (bits >> 52 & 0x7ff), &n_places);
  const guint64 is_short = found < ten_to_16;
  const guint64 digits = found + (9 * found & -is_short);
  const guint32 upper = (guint32) (digits / 100000000);

  return mill_text_write_pointed (out, upper / 100000000, mill_digits_split (upper % 100000000),
                                  mill_digits_split ((guint32) (digits % 100000000)),
                                  17 - (int) is_short - n_places);
}

/* mill_text_find_shortest() for the magnitude of a float. Fails for one that is very small or
 * large. */
MILL_TEXT_INLINE gboolean
mill_text_find_shortest_float (float value, guint32 *digits, int *n_places)
{
  const guint32 lead = 1 << 23;
  guint32 bits;

  if (G_UNLIKELY (!(fabsf (value) >= 1e-4F && fabsf (value) < 0x1p24F)))
    return FALSE;
  memcpy (&bits, &value, sizeof bits);
  *digits
      = (guint32) mill_text_find_shortest (bits % lead + lead, 150 - (bits >> 23 & 0xff), n_places);
  return TRUE;
}

MILL_TEXT_INLINE guint8 *
mill_text_write_float (guint8 *out, float value)
{
  static const guint32 factors[] = { 1, 10, 100 };
  guint32 found;
  int n_places;

  *out = '-';
  out += signbit (value) != 0;
  if (!mill_text_find_shortest_float (value, &found, &n_places))
    return value == 0 ? mill_text_write_zero (out) : NULL;

  const int n_missing = (found < 100000000) + (found < 10000000);
  const guint32 digits = found * factors[n_missing];

  return mill_text_write_pointed (out, digits / 100000000, mill_digits_split (digits % 100000000),
                                  0, 9 - n_missing - n_places);
}

/* Writes two numbers under 100, each after @separator. */
MILL_TEXT_INLINE guint8 *
mill_text_write_two_pairs (guint8 *out, guint first, guint second, guint8 separator)
{
  const guint64 text = (mill_digits_fours[first] >> 8 | (guint64) mill_digits_fours[second] << 16)
                       + (guint64) separator * 0x1000001 + G_GUINT64_CONSTANT (0x303000303000);

  memcpy (out, &text, sizeof text);
  return out + 6;
}

MILL_TEXT_INLINE guint8 *
mill_text_write_date (guint8 *out, gint64 epoch_days)
{
  const MillCivilDate date = mill_calendar_get_date (epoch_days);
  guint64 year = (guint64) date.year;

  if (G_UNLIKELY (year > 9999))
    {
      *out++ = date.year < 0 ? '-' : '+';
      year = (guint64) ABS (date.year);
      if (year > 9999)
        out = mill_digits_write (out, year / 10000);
      year %= 10000;
    }
  out = mill_digits_store (out, mill_digits_fours[year], 4);
  return mill_text_write_two_pairs (out, date.month, date.day, '-');
}

/* @seconds are under 100 hours. */
MILL_TEXT_INLINE guint8 *
mill_text_write_time (guint8 *out, guint32 seconds, guint32 fraction, int n_places)
{
  const guint32 minutes = seconds / 60;
  const guint32 hours = minutes / 60;

  out = mill_digits_store (out, mill_digits_fours[hours] >> 16, 2);
  out = mill_text_write_two_pairs (out, minutes - 60 * hours, seconds - 60 * minutes, ':');
  *out++ = '.';
  if (n_places == 3)
    return mill_digits_store (out, mill_digits_fours[fraction] >> 8, 3);
  if (n_places < 9)
    return mill_digits_write_padded (out, fraction, (guint) n_places);
  *out++ = (guint8) ('0' + fraction / 100000000);
  return mill_digits_write_padded (out, fraction % 100000000, 8);
}

G_END_DECLS
