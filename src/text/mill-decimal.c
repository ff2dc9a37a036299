#include "config.h"

#include "mill-decimal.h"

#include <gmp.h>
#include <math.h>

#include "mill-limits.h"
#include "mill-storage.h"
#include "mill-text.h"

/* Every number of so many digits fits 128 bits, and 64. */
#define SMALL_DIGITS 38
#define WORD_DIGITS 18

G_STATIC_ASSERT (GMP_NUMB_BITS == 64);

struct _MillBigInteger
{
  mpz_t value;
};

typedef unsigned __int128 Magnitude;

static Magnitude
get_magnitude (__int128 value)
{
  return value < 0 ? -(Magnitude) value : (Magnitude) value;
}

static guint64
get_word_power (int n_digits)
{
  static const guint64 powers[WORD_DIGITS + 2] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
  };

  return powers[n_digits];
}

/* Ten to the power of at most SMALL_DIGITS. */
static __int128
get_power (int n_digits)
{
  return (__int128) get_word_power (n_digits / 2) * get_word_power (n_digits - n_digits / 2);
}

static void
import_small (mpz_ptr to, __int128 value)
{
  const Magnitude magnitude = get_magnitude (value);

  mpz_import (to, 1, 1, sizeof magnitude, 0, 0, &magnitude);
  if (value < 0)
    mpz_neg (to, to);
}

/* Hands the unscaled value over to GMP. */
static mpz_ptr
make_big (MillDecimal *decimal)
{
  if (decimal->big == NULL)
    mpz_init ((decimal->big = g_new (MillBigInteger, 1))->value);
  if (!decimal->is_big)
    import_small (decimal->big->value, decimal->small);
  decimal->is_big = TRUE;
  return decimal->big->value;
}

/* Takes it back if it fits, so that a big value always needs more than 127 bits. */
static void
shrink (MillDecimal *decimal)
{
  mpz_srcptr big = decimal->big->value;

  if (mpz_sizeinbase (big, 2) > 127)
    return;
  decimal->small = (__int128) ((Magnitude) mpz_getlimbn (big, 1) << 64 | mpz_getlimbn (big, 0));
  decimal->small *= mpz_sgn (big);
  decimal->is_big = FALSE;
}

/* Initializes @to with the unscaled value. */
static void
init_copy (mpz_ptr to, const MillDecimal *decimal)
{
  mpz_init (to);
  if (decimal->is_big)
    mpz_set (to, decimal->big->value);
  else
    import_small (to, decimal->small);
}

static void
init_power (mpz_ptr power, int n_digits)
{
  mpz_init (power);
  mpz_ui_pow_ui (power, 10, (unsigned long) n_digits);
}

void
mill_big_integer_free (MillBigInteger *big)
{
  mpz_clear (big->value);
  g_free (big);
}

/* From two's complement, whose bytes are in GMP's @order: 1 for big-endian, -1 for little. */
static void
import_bytes (MillDecimal *decimal, const guint8 *bytes, gsize size_bytes, int order)
{
  mpz_ptr big = make_big (decimal);

  mpz_import (big, size_bytes, order, 1, 0, 0, bytes);
  if (bytes[order > 0 ? 0 : size_bytes - 1] >= 0x80)
    mpz_cdiv_r_2exp (big, big, 8 * size_bytes);
  shrink (decimal);
}

void
mill_decimal_set_bytes (MillDecimal *decimal, const guint8 *bytes, gsize size_bytes, int scale)
{
  const gsize high_bytes = size_bytes > sizeof (guint64) ? size_bytes - sizeof (guint64) : 0;
  guint64 high = size_bytes > 0 && bytes[0] >= 0x80 ? G_MAXUINT64 : 0, low = high;

  decimal->scale = scale;
  if (size_bytes > sizeof decimal->small)
    {
      import_bytes (decimal, bytes, size_bytes, 1);
      return;
    }
  for (gsize i = 0; i < high_bytes; i++)
    high = high << 8 | bytes[i];
  for (gsize i = high_bytes; i < size_bytes; i++)
    low = low << 8 | bytes[i];
  decimal->small = (__int128) ((Magnitude) high << 64 | low);
  decimal->is_big = FALSE;
}

/* @digits may have a point among them, which is passed over. */
static void
set_digits (MillDecimal *decimal, const guint8 *digits, gsize size_bytes, gboolean is_negative)
{
  mill_decimal_set_integer (decimal, 0);
  if (size_bytes <= SMALL_DIGITS)
    {
      for (gsize i = 0; i < size_bytes; i++)
        if (digits[i] != '.')
          decimal->small = decimal->small * 10 + (digits[i] - '0');
      decimal->small = is_negative ? -decimal->small : decimal->small;
      return;
    }

  /* GMP ignores spaces. */
  g_autofree char *text = g_strdelimit (g_strndup ((const char *) digits, size_bytes), ".", ' ');
  mpz_ptr big = make_big (decimal);

  mpz_set_str (big, text, 10);
  if (is_negative)
    mpz_neg (big, big);
  shrink (decimal);
}

gboolean
mill_decimal_set_numeral (MillDecimal *decimal, const MillNumeral *numeral)
{
  const gint64 n_digits = (gint64) numeral->digits.size_bytes;
  const gint64 exponent = n_digits == 0 ? MIN (numeral->exponent, 0) : numeral->exponent;

  if (MAX (n_digits + exponent, 0) + MAX (-exponent, 0) > MILL_LIMIT_DECIMAL_DIGITS)
    return FALSE;
  set_digits (decimal, numeral->digits.data, (gsize) n_digits, numeral->is_negative);
  decimal->scale = (int) -exponent;
  return TRUE;
}

gboolean
mill_decimal_parse (MillDecimal *decimal, const char *text, gsize size_bytes)
{
  MillNumeral numeral = { 0 };
  const gboolean is_valid = mill_numeral_parse (&numeral, (MillScan){ text, text + size_bytes },
                                                &mill_numeral_plain_style)
                            && mill_decimal_set_numeral (decimal, &numeral);

  mill_numeral_clear (&numeral);
  return is_valid;
}

static void
load_text (MillDecimal *decimal, const MillColumn *column, gsize row)
{
  gsize size_bytes;
  const guint8 *text = mill_column_get_bytes (column, row, &size_bytes);
  const guint8 *point = memchr (text, '.', size_bytes);
  const gsize sign_bytes = size_bytes > 0 && text[0] == '-';

  set_digits (decimal, text + sign_bytes, size_bytes - sign_bytes, sign_bytes > 0);
  decimal->scale = point != NULL ? (int) (text + size_bytes - point - 1) : 0;
}

void
mill_decimal_load (MillDecimal *decimal, const MillColumn *column, gsize row, int scale)
{
  const gsize width_bytes = mill_storages[column->storage].width_bytes;

  if (column->storage == MILL_STORAGE_DECIMAL_TEXT)
    load_text (decimal, column, row);
  else if (!mill_storage_is_fixed_decimal (column->storage))
    mill_decimal_set_integer (decimal, mill_column_get_integer (column, row));
  else
    {
      const guint8 *bytes = column->values.data + row * width_bytes;
      __int128 halves[2];

      memcpy (&halves[0], bytes, sizeof halves[0]);
      memcpy (&halves[1], bytes + width_bytes - sizeof halves[1], sizeof halves[1]);
      decimal->scale = scale;
      decimal->small = halves[0];
      decimal->is_big = FALSE;
      if (column->storage == MILL_STORAGE_DECIMAL256 && halves[1] != halves[0] >> 127)
        import_bytes (decimal, bytes, width_bytes, -1);
    }
}

static void
add_places (MillDecimal *decimal, int n_places)
{
  __int128 product;
  mpz_t power;

  if (!decimal->is_big && n_places <= SMALL_DIGITS
      && !__builtin_mul_overflow (decimal->small, get_power (n_places), &product))
    {
      decimal->small = product;
      return;
    }

  mpz_ptr big = make_big (decimal);

  init_power (power, n_places);
  mpz_mul (big, big, power);
  mpz_clear (power);
  shrink (decimal);
}

/* Returns whether they were all zeros. */
static gboolean
drop_places (MillDecimal *decimal, int n_places, MillRounding rounding)
{
  const gboolean rounds = rounding == MILL_ROUND_HALF_AWAY_FROM_ZERO;
  mpz_t power, rest;

  if (!decimal->is_big && n_places <= SMALL_DIGITS)
    {
      const __int128 divisor = get_power (n_places), quotient = decimal->small / divisor;
      const __int128 remainder = decimal->small - quotient * divisor;

      decimal->small = quotient;
      if (rounds && 2 * get_magnitude (remainder) >= (Magnitude) divisor)
        decimal->small += remainder < 0 ? -1 : 1;
      return remainder == 0;
    }

  mpz_ptr big = make_big (decimal);

  init_power (power, n_places);
  mpz_init (rest);
  mpz_tdiv_qr (big, rest, big, power);

  const gboolean is_exact = mpz_sgn (rest) == 0;

  if (rounds)
    {
      /* This gives 1 or -1 from a half on, and else 0. */
      mpz_mul_2exp (rest, rest, 1);
      mpz_tdiv_q (rest, rest, power);
      mpz_add (big, big, rest);
    }
  mpz_clears (power, rest, NULL);
  shrink (decimal);
  return is_exact;
}

gboolean
mill_decimal_rescale (MillDecimal *decimal, int scale, MillRounding rounding)
{
  const int n_more = scale - decimal->scale;

  decimal->scale = scale;
  if (n_more < 0)
    return drop_places (decimal, -n_more, rounding);
  if (n_more > 0)
    add_places (decimal, n_more);
  return TRUE;
}

static void
align (MillDecimal *a, MillDecimal *b)
{
  mill_decimal_rescale (a->scale < b->scale ? a : b, MAX (a->scale, b->scale),
                        MILL_ROUND_TOWARD_ZERO);
}

int
mill_decimal_compare (MillDecimal *a, MillDecimal *b)
{
  align (a, b);
  if (!a->is_big && !b->is_big)
    return (a->small > b->small) - (a->small < b->small);

  const int order = mpz_cmp (make_big (a), make_big (b));

  shrink (a);
  shrink (b);
  return (order > 0) - (order < 0);
}

void
mill_decimal_add (MillDecimal *sum, MillDecimal *addend)
{
  __int128 small;

  align (sum, addend);
  if (!sum->is_big && !addend->is_big
      && !__builtin_add_overflow (sum->small, addend->small, &small))
    {
      sum->small = small;
      return;
    }

  mpz_ptr big = make_big (sum);

  mpz_add (big, big, make_big (addend));
  shrink (sum);
  shrink (addend);
}

gboolean
mill_decimal_is_zero (const MillDecimal *decimal)
{
  return !decimal->is_big && decimal->small == 0;
}

gboolean
mill_decimal_fits (const MillDecimal *decimal, int n_digits)
{
  mpz_t power;

  if (!decimal->is_big)
    return n_digits > SMALL_DIGITS
           || get_magnitude (decimal->small) < (Magnitude) get_power (n_digits);

  /* GMP's count may be one too high. */
  const gsize n_counted = mpz_sizeinbase (decimal->big->value, 10);

  if (n_counted != (gsize) n_digits + 1)
    return n_counted <= (gsize) n_digits;
  init_power (power, n_digits);

  const gboolean fits = mpz_cmpabs (decimal->big->value, power) < 0;

  mpz_clear (power);
  return fits;
}

gboolean
mill_decimal_get_unscaled (const MillDecimal *decimal, gint64 *value)
{
  *value = (gint64) decimal->small;
  return !decimal->is_big && decimal->small == *value;
}

/* The leading 61 or 62 bits of the value, of which the last is set if any after it is. So rounding
 * the result to a float or double is the same as rounding the value. */
static long double
get_leading_bits (const MillDecimal *decimal)
{
  mpz_t above, below;

  init_copy (above, decimal);
  init_power (below, ABS (decimal->scale));
  if (decimal->scale < 0)
    {
      mpz_mul (above, above, below);
      mpz_set_ui (below, 1);
    }

  const int sign = mpz_sgn (above);
  const int exponent = (int) mpz_sizeinbase (above, 2) - (int) mpz_sizeinbase (below, 2) - 61;
  mpz_ptr shifted = exponent < 0 ? above : below;

  mpz_mul_2exp (shifted, shifted, (mp_bitcnt_t) ABS (exponent));
  mpz_tdiv_qr (above, below, above, below);

  const guint64 bits = mpz_getlimbn (above, 0) | (mpz_sgn (below) != 0);

  mpz_clears (above, below, NULL);
  return ldexpl ((long double) (sign * (gint64) bits), exponent);
}

double
mill_decimal_get_number (const MillDecimal *decimal, MillStorage storage)
{
  /* Both operands are exact, so the one operation rounds correctly. */
  if (storage == MILL_STORAGE_FLOAT64 && !decimal->is_big && decimal->scale >= 0
      && decimal->scale <= WORD_DIGITS && get_magnitude (decimal->small) >> 53 == 0)
    return (double) (gint64) decimal->small / (double) get_word_power (decimal->scale);

  const long double value = get_leading_bits (decimal);

  return storage == MILL_STORAGE_FLOAT32 ? (float) value : (double) value;
}

/* Writes the lowest @size_bytes of the two's complement, lowest first. */
static void
export_bytes (const MillDecimal *decimal, guint8 *bytes, gsize size_bytes)
{
  mpz_t complement;

  memset (bytes, !decimal->is_big && decimal->small < 0 ? 0xff : 0, size_bytes);
  if (!decimal->is_big)
    {
      memcpy (bytes, &decimal->small, MIN (size_bytes, sizeof decimal->small));
      return;
    }
  mpz_init (complement);
  mpz_fdiv_r_2exp (complement, decimal->big->value, 8 * size_bytes);
  mpz_export (bytes, NULL, -1, 1, 0, 0, complement);
  mpz_clear (complement);
}

/* The bits of the two's complement, apart from the sign's. */
static gsize
count_bits (const MillDecimal *decimal)
{
  if (decimal->is_big)
    {
      mpz_srcptr big = decimal->big->value;
      const gsize n_bits = mpz_sizeinbase (big, 2);

      return n_bits - (mpz_sgn (big) < 0 && mpz_scan1 (big, 0) == n_bits - 1);
    }

  const Magnitude bits = (Magnitude) (decimal->small ^ decimal->small >> 127);

  return bits >> 64 != 0 ? 64 + g_bit_storage ((guint64) (bits >> 64))
                         : g_bit_storage ((guint64) bits);
}

void
mill_decimal_append_bytes (const MillDecimal *decimal, gsize min_bytes, MillBuffer *out)
{
  const gsize size_bytes = MAX (count_bits (decimal) / 8 + 1, min_bytes);
  guint8 *bytes = mill_buffer_reserve (out, size_bytes);

  export_bytes (decimal, bytes, size_bytes);
  for (gsize low = 0, high = size_bytes - 1; low < high; low++, high--)
    {
      const guint8 byte = bytes[low];

      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  out->size_bytes += size_bytes;
}

void
mill_decimal_append_text (const MillDecimal *decimal, MillBuffer *out)
{
  if (!decimal->is_big)
    {
      const guint64 words[] = { (guint64) decimal->small, (guint64) (decimal->small >> 64) };

      mill_text_append_decimal_words (out, words, G_N_ELEMENTS (words), decimal->scale);
      return;
    }

  mpz_srcptr big = decimal->big->value;
  char *text = (char *) mill_buffer_reserve (out, mpz_sizeinbase (big, 10) + 4
                                                      + (gsize) ABS (decimal->scale));
  char *digits = mpz_get_str (text, 10, big) + (mpz_sgn (big) < 0);

  mill_buffer_set_end (out,
                       mill_text_place_point ((guint8 *) digits,
                                              (guint8 *) digits + strlen (digits), decimal->scale));
}

static MillOutcome
store_text (const MillDecimal *decimal, MillColumn *column)
{
  const gsize start = column->data.size_bytes;

  if (!mill_decimal_fits (decimal, MILL_LIMIT_DECIMAL_DIGITS + MIN (decimal->scale, 0)))
    return MILL_OUTCOME_OUT_OF_RANGE;
  mill_decimal_append_text (decimal, &column->data);
  if (column->data.size_bytes > G_MAXINT32)
    {
      column->data.size_bytes = start;
      return MILL_OUTCOME_OUT_OF_RANGE;
    }
  *(gint32 *) mill_column_reserve (column, 1) = (gint32) column->data.size_bytes;
  mill_column_commit (column, 1, NULL);
  return MILL_OUTCOME_DONE;
}

static MillOutcome
store_number (const MillDecimal *decimal, MillColumn *column)
{
  const double value = mill_decimal_get_number (decimal, column->storage);

  if (isinf (value))
    return MILL_OUTCOME_OUT_OF_RANGE;
  mill_column_append_number (column, value);
  return MILL_OUTCOME_DONE;
}

MillOutcome
mill_decimal_store (MillDecimal *decimal, const MillField *field, MillColumn *column)
{
  const MillStorageInfo *info = &mill_storages[field->storage];
  const gboolean is_integer = field->type == MILL_ROW_INTEGER;
  gint64 integer;

  if (field->type == MILL_ROW_NUMBER)
    return store_number (decimal, column);
  if (field->storage == MILL_STORAGE_DECIMAL_TEXT)
    return store_text (decimal, column);

  const gboolean is_exact
      = mill_decimal_rescale (decimal, is_integer ? 0 : field->scale, MILL_ROUND_TOWARD_ZERO);

  if (is_integer
          ? !mill_decimal_get_unscaled (decimal, &integer)
          : !mill_decimal_fits (decimal, field->length > 0 ? MIN (field->length, info->n_digits)
                                                           : info->n_digits))
    return MILL_OUTCOME_OUT_OF_RANGE;
  if (!is_exact)
    return MILL_OUTCOME_TOO_PRECISE;
  if (is_integer)
    return mill_store_integer (column, integer);
  export_bytes (decimal, mill_column_reserve (column, 1), info->width_bytes);
  mill_column_commit (column, 1, NULL);
  return MILL_OUTCOME_DONE;
}
