/* Decimals against GMP's fractions and the C library's strtod(), on both sides of each width. */

#include "config.h"

#include <gmp.h>

#include "mill-decimal.h"

#define N_ROUNDS 20000

/* Powers of two and of ten, their neighbours, and any digits. */
static char *
new_random_text (GRand *rand)
{
  const guint kind = (guint) g_rand_int_range (rand, 0, 3);
  char digits[200];
  mpz_t value;

  mpz_init (value);
  if (kind == 0)
    mpz_ui_pow_ui (value, 2, 8 * g_rand_int_range (rand, 1, 36) - g_rand_int_range (rand, 0, 2));
  else if (kind == 1)
    mpz_ui_pow_ui (value, 10, g_rand_int_range (rand, 0, 80));
  for (int i = kind == 2 ? g_rand_int_range (rand, 0, 90) : 0; i > 0; i--)
    {
      mpz_mul_ui (value, value, 10);
      mpz_add_ui (value, value, g_rand_int_range (rand, 0, 10));
    }
  mpz_add_ui (value, value, g_rand_int_range (rand, 0, 3));
  mpz_sub_ui (value, value, 1);
  if (g_rand_boolean (rand))
    mpz_neg (value, value);
  mpz_get_str (digits, 10, value);
  mpz_clear (value);
  return g_strdup_printf ("%se%d", digits,
                          g_rand_int_range (rand, 0, 8) == 0 ? g_rand_int_range (rand, -400, 300)
                                                             : -g_rand_int_range (rand, 0, 45));
}

/* @text has digits, and either a point or an exponent or neither. */
static void
init_fraction (mpq_t fraction, const char *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text, ".e", 2);
  const gboolean has_point = strchr (text, '.') != NULL;
  g_autofree char *digits = g_strconcat (parts[0], has_point ? parts[1] : "", NULL);
  const gint64 exponent = has_point          ? -(gint64) strlen (parts[1])
                          : parts[1] != NULL ? g_ascii_strtoll (parts[1], NULL, 10)
                                             : 0;

  mpq_init (fraction);
  g_assert_cmpint (mpz_set_str (mpq_numref (fraction), digits, 10), ==, 0);
  mpz_ui_pow_ui (mpq_denref (fraction), 10, ABS (exponent));
  if (exponent > 0)
    {
      mpz_mul (mpq_numref (fraction), mpq_numref (fraction), mpq_denref (fraction));
      mpz_set_ui (mpq_denref (fraction), 1);
    }
  mpq_canonicalize (fraction);
}

static void
assert_equals (const MillDecimal *decimal, const mpq_t expected)
{
  g_auto (MillBuffer) text = { 0 };
  mpq_t found;

  mill_decimal_append_text (decimal, &text);
  mill_buffer_append_byte (&text, '\0');
  init_fraction (found, (const char *) text.data);
  if (!mpq_equal (found, expected))
    g_error ("%s is wrong", (const char *) text.data);
  mpq_clear (found);
}

static void
parse (MillDecimal *decimal, const char *text)
{
  g_assert_true (mill_decimal_parse (decimal, text, strlen (text)));
}

static void
check_sum_and_order (GRand *rand, const char *text, const mpq_t exact)
{
  g_autofree char *other_text
      = g_rand_int_range (rand, 0, 9) == 0 ? g_strdup (text) : new_random_text (rand);
  g_auto (MillDecimal) a = { 0 }, b = { 0 };
  mpq_t other;

  parse (&a, text);
  parse (&b, other_text);
  init_fraction (other, other_text);
  g_assert_cmpint (mill_decimal_compare (&a, &b), ==, CLAMP (mpq_cmp (exact, other), -1, 1));
  mill_decimal_add (&a, &b);
  assert_equals (&b, other);
  mpq_add (other, other, exact);
  assert_equals (&a, other);
  mpq_clear (other);
}

static void
check_rescale (GRand *rand, const char *text, const mpq_t exact)
{
  const int scale = g_rand_int_range (rand, 0, 45);
  const gboolean rounds = g_rand_boolean (rand);
  g_auto (MillDecimal) decimal = { 0 };
  mpq_t expected;
  mpz_ptr above = mpq_numref (expected), below = mpq_denref (expected);

  /* In halves of the last place. */
  mpq_init (expected);
  mpz_ui_pow_ui (below, 10, scale);
  mpz_mul (above, mpq_numref (exact), below);
  mpz_mul_ui (above, above, 2);
  mpz_tdiv_q (above, above, mpq_denref (exact));
  mpz_abs (above, above);
  mpz_add_ui (above, above, rounds);
  mpz_tdiv_q_ui (above, above, 2);
  mpz_mul_si (above, above, mpq_sgn (exact));
  mpq_canonicalize (expected);

  parse (&decimal, text);
  g_assert_cmpint (
      mill_decimal_rescale (&decimal, scale,
                            rounds ? MILL_ROUND_HALF_AWAY_FROM_ZERO : MILL_ROUND_TOWARD_ZERO),
      ==, mpq_equal (expected, exact) != 0);
  assert_equals (&decimal, expected);
  mpq_clear (expected);
}

static void
check_bytes (const MillDecimal *decimal, const mpq_t exact)
{
  for (gsize min_bytes = 0; min_bytes <= 40; min_bytes += 20)
    {
      g_auto (MillBuffer) bytes = { 0 };
      g_auto (MillDecimal) back = { 0 };

      mill_decimal_append_bytes (decimal, min_bytes, &bytes);
      g_assert_cmpuint (bytes.size_bytes, >=, min_bytes);
      if (bytes.size_bytes > MAX (min_bytes, 1))
        g_assert_cmpuint (bytes.data[0], !=, bytes.data[1] >= 0x80 ? 0xff : 0);
      mill_decimal_set_bytes (&back, bytes.data, bytes.size_bytes, decimal->scale);
      assert_equals (&back, exact);
    }
}

static void
check_column (const char *text, int n_digits, const mpq_t exact)
{
  const int n_held = (int) (strchr (text, 'e') - text) - (*text == '-');
  g_auto (MillDecimal) decimal = { 0 };

  parse (&decimal, text);
  g_assert_true (mill_decimal_fits (&decimal, n_held));
  g_assert_cmpint (mill_decimal_fits (&decimal, n_held - 1), ==, mpq_sgn (exact) == 0);

  g_autoptr (MillField) field = mill_field_new_decimal ("", n_digits, decimal.scale);
  g_autoptr (MillColumn) column = mill_column_new (field->storage);
  const gboolean fits = n_held <= n_digits || field->storage == MILL_STORAGE_DECIMAL_TEXT;

  g_assert_cmpint (mill_decimal_store (&decimal, field, column), ==,
                   fits ? MILL_OUTCOME_DONE : MILL_OUTCOME_OUT_OF_RANGE);
  if (!fits)
    return;
  mill_decimal_load (&decimal, column, 0, field->scale);
  assert_equals (&decimal, exact);
}

static void
test_agrees_with_fractions (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_auto (MillDecimal) decimal = { 0 };

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autofree char *text = new_random_text (rand);
      mpq_t exact;

      init_fraction (exact, text);
      parse (&decimal, text);
      assert_equals (&decimal, exact);
      g_assert_cmpfloat (mill_decimal_get_number (&decimal, MILL_STORAGE_FLOAT64), ==,
                         strtod (text, NULL));
      g_assert_cmpfloat (mill_decimal_get_number (&decimal, MILL_STORAGE_FLOAT32), ==,
                         strtof (text, NULL));
      check_bytes (&decimal, exact);
      check_sum_and_order (rand, text, exact);
      check_rescale (rand, text, exact);
      check_column (text, 38 * (1 + round % 3), exact);
      mpq_clear (exact);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/decimal/agrees-with-fractions", test_agrees_with_fractions);
  return g_test_run ();
}
