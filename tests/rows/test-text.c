/* The default text of single values. Fixed expectations are Python's or java.time's. */

#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "mill-decimal.h"
#include "mill-shortest.h"
#include "mill-text.h"

static MillBuffer out;

/* Empties the buffer. The result lasts until it is written again. */
static const char *
take_text (void)
{
  mill_buffer_append_byte (&out, '\0');
  out.size_bytes = 0;
  return (const char *) out.data;
}

/* Of any size, with each as likely. */
static gint64
draw_integer (GRand *rand)
{
  const guint64 bits = (guint64) g_rand_int (rand) << 32 | g_rand_int (rand);

  return (gint64) bits >> g_rand_int_range (rand, 0, 64);
}

static void
check_integer (gint64 value)
{
  char expected[24];

  g_snprintf (expected, sizeof expected, "%" G_GINT64_FORMAT, value);
  mill_text_append_integer (&out, value);
  g_assert_cmpstr (take_text (), ==, expected);
}

static void
test_integers (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  check_integer (G_MININT64);
  check_integer (G_MAXINT64);
  for (guint64 power = 1; power < G_MAXINT64; power *= 10)
    {
      check_integer ((gint64) power);
      check_integer (1 - (gint64) power);
    }
  for (int i = 0; i < 50000; i++)
    check_integer (draw_integer (rand));
}

static void
test_float_notation (void)
{
  static const char *const doubles[] = {
    "0.0",
    "-0.0",
    "0.1",
    "100000.0",
    "0.001",
    "0.0001",
    "0.00012345678",
    "9.9e-05",
    "1e-05",
    "0.30000000000000004",
    "999999999.999999",
    "1000000000.0",
    "1234567890123456.8",
    "1000000000000000.0",
    "1e+16",
    "1.5e+100",
    "5e-324",
    "-1.7976931348623157e+308",
    "NaN",
    "Infinity",
    "-Infinity",
  };
  static const char *const floats[] = {
    "1.1",           "-0.0",  "9999.99", "0.001",     "16777216.0", "1000000000000000.0",
    "3.4028235e+38", "1e-45", "NaN",     "-Infinity",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (doubles); i++)
    {
      mill_text_append_double (&out, strtod (doubles[i], NULL));
      g_assert_cmpstr (take_text (), ==, doubles[i]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (floats); i++)
    {
      mill_text_append_float (&out, strtof (floats[i], NULL));
      g_assert_cmpstr (take_text (), ==, floats[i]);
    }
}

static int
count_significant_digits (const char *text)
{
  int n_seen = 0;
  int n_significant = 0;

  for (text += strspn (text, "-0."); *text != '\0' && *text != 'e'; text++)
    if (*text != '.' && ++n_seen > 0 && *text != '0')
      n_significant = n_seen;
  return n_significant;
}

static void
test_floats_are_short_and_read_back (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int i = 0; i < 50000; i++)
    {
      char typed[40];

      g_snprintf (typed, sizeof typed, "%" G_GINT64_FORMAT "e%d", draw_integer (rand),
                  g_rand_int_range (rand, -22, 8));
      mill_text_append_double (&out, strtod (typed, NULL));

      const char *text = take_text ();

      g_assert_cmpfloat (strtod (text, NULL), ==, strtod (typed, NULL));
      g_assert_cmpint (count_significant_digits (text), <=, count_significant_digits (typed));

      mill_text_append_float (&out, strtof (typed, NULL));
      text = take_text ();
      g_assert_cmpfloat (strtof (text, NULL), ==, strtof (typed, NULL));
      g_assert_cmpint (count_significant_digits (text), <=, count_significant_digits (typed));
    }
}

/* The digits of a float's text, with no zeros at their ends. */
static char *
dup_digits (const char *text)
{
  GString *digits = g_string_new (NULL);

  for (text += strspn (text, "-0."); *text != '\0' && *text != 'e'; text++)
    if (*text != '.')
      g_string_append_c (digits, *text);
  while (digits->len > 0 && digits->str[digits->len - 1] == '0')
    g_string_truncate (digits, digits->len - 1);
  return g_string_free (digits, FALSE);
}

static void
check_against_to_chars (double value)
{
  for (int is_float = FALSE; is_float <= TRUE; is_float++)
    {
      char general[MILL_SHORTEST_BYTES + 1];

      *mill_shortest_write (general, value, is_float) = '\0';
      if (is_float)
        mill_text_append_float (&out, (float) value);
      else
        mill_text_append_double (&out, value);

      const char *text = take_text ();
      g_autofree char *ours = dup_digits (text);
      g_autofree char *theirs = dup_digits (general);

      g_assert_cmpstr (ours, ==, theirs);
      g_assert_cmpfloat (strtod (text, NULL), ==, strtod (general, NULL));
    }
}

static void
test_floats_agree_with_to_chars (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int exponent = -20; exponent < 60; exponent++)
    for (int base = 2; base <= 10 && pow (base, exponent) < 1e30; base += 8)
      {
        const double power = pow (base, exponent);

        check_against_to_chars (power);
        check_against_to_chars (nextafter (power, 0));
        check_against_to_chars (nextafter (power, INFINITY));
        check_against_to_chars (nextafterf ((float) power, 0));
        check_against_to_chars (nextafterf ((float) power, INFINITY));
      }
  for (int i = 0; i < 50000; i++)
    {
      /* Few bits make ties, and few digits make prices. */
      const double whole = (double) draw_integer (rand);

      check_against_to_chars (ldexp (whole, -g_rand_int_range (rand, 0, 70)));
      check_against_to_chars (whole / pow (10, g_rand_int_range (rand, 0, 8)));
      check_against_to_chars (ldexp (g_rand_double (rand), g_rand_int_range (rand, -14, 55)));
    }
}

static void
test_decimals (void)
{
  static const struct
  {
    const char *hex;
    int scale;
    const char *expected;
  } cases[] = {
    { "", 0, "0" },
    { "", 2, "0.00" },
    { "00", -3, "0" },
    { "ff", 2, "-0.01" },
    { "04d2", 2, "12.34" },
    { "04d2", -2, "123400" },
    { "04d2", 12, "0.000000001234" },
    { "05f5e100", 7, "10.0000000" },
    { "8000000000000000", 9, "-9223372036.854775808" },
    { "008000000000000000", 0, "9223372036854775808" },
    { "ff0000000000000000", 20, "-0.18446744073709551616" },
    { "80000000000000000000000000000000", 1, "-17014118346046923173168730371588410572.8" },
    { "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff85", 1, "-12.3" },
    { "010000000000000000000000000000000000000000000000000000000000000000", 3,
      "115792089237316195423570985008687907853269984665640564039457584007913129639.936" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (MillDecimal) decimal = { 0 };
      guint8 bytes[40];
      gsize size_bytes = 0;

      for (const char *hex = cases[i].hex; *hex != '\0'; hex += 2)
        bytes[size_bytes++]
            = (guint8) (g_ascii_xdigit_value (hex[0]) * 16 + g_ascii_xdigit_value (hex[1]));
      mill_decimal_set_bytes (&decimal, bytes, size_bytes, cases[i].scale);
      mill_decimal_append_text (&decimal, &out);
      g_assert_cmpstr (take_text (), ==, cases[i].expected);
    }
}

static void
test_dates_match_glib (void)
{
  const gint64 julian_of_epoch = 719163;

  for (guint32 julian = 1; julian < 3652060; julian += julian < 150000 ? 1 : 97)
    {
      char expected[16];
      GDate date;

      g_date_clear (&date, 1);
      g_date_set_julian (&date, julian);
      g_snprintf (expected, sizeof expected, "%04d-%02d-%02d", g_date_get_year (&date),
                  g_date_get_month (&date), g_date_get_day (&date));
      mill_text_append_date (&out, julian - julian_of_epoch);
      g_assert_cmpstr (take_text (), ==, expected);
    }
}

typedef struct
{
  gint64 value;
  int n_places;
  const char *expected;
} TimeCase;

static void
test_far_dates (void)
{
  static const TimeCase cases[] = {
    { -719528, 0, "0000-01-01" },
    { -719529, 0, "-0001-12-31" },
    { 2932897, 0, "+10000-01-01" },
    { G_MININT32, 0, "-5877641-06-23" },
    { G_MAXINT32, 0, "+5881580-07-11" },
    { G_MININT64, 0, "-25252734927764585-06-07" },
    { G_MAXINT64, 0, "+25252734927768524-07-27" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      mill_text_append_date (&out, cases[i].value);
      g_assert_cmpstr (take_text (), ==, cases[i].expected);
    }
}

static void
test_times (void)
{
  static const TimeCase cases[] = {
    { 0, 3, "00:00:00.000" },
    { 86399999999, 6, "23:59:59.999999" },
    { 90000000, 3, "25:00:00.000" },
    { -1, 6, "-00:00:00.000001" },
    { -1000, 3, "-00:00:01.000" },
    { G_MININT64, 3, "-2562047788015:12:55.808" },
    { G_MAXINT64, 3, "2562047788015:12:55.807" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      mill_text_append_time (&out, cases[i].value, cases[i].n_places);
      g_assert_cmpstr (take_text (), ==, cases[i].expected);
    }
}

static void
test_timestamps (void)
{
  static const TimeCase cases[] = {
    { -31536000000, 3, "1969-01-01 00:00:00.000" },
    { -1, 6, "1969-12-31 23:59:59.999999" },
    { G_MININT64, 3, "-292275055-05-16 16:47:04.192" },
    { G_MAXINT64, 3, "+292278994-08-17 07:12:55.807" },
    { G_MININT64, 6, "-290308-12-21 19:59:05.224192" },
    { G_MININT64, 9, "1677-09-21 00:12:43.145224192" },
    { G_MAXINT64, 9, "2262-04-11 23:47:16.854775807" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      mill_text_append_timestamp (&out, cases[i].value, cases[i].n_places, NULL);
      g_assert_cmpstr (take_text (), ==, cases[i].expected);
    }
}

static void
test_json_strings (void)
{
  static const char *const pieces[][2] = {
    { "a", "a" },     { " ", " " },    { "!", "!" },          { "#", "#" },
    { "]", "]" },     { "Ü", "Ü" },    { "¢", "¢" },          { "\"", "\\\"" },
    { "\\", "\\\\" }, { "\n", "\\n" }, { "\037", "\\u001f" }, { "", "\\u0000" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int i = 0; i < 10000; i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      g_autoptr (GString) expected = g_string_new ("\"");
      const int n_kinds = g_rand_int_range (rand, 6, G_N_ELEMENTS (pieces) + 1);

      for (int n = g_rand_int_range (rand, 0, 40); n > 0; n--)
        {
          const char *const *piece = pieces[g_rand_int_range (rand, 0, n_kinds)];

          g_string_append_len (text, piece[0], MAX ((gssize) strlen (piece[0]), 1));
          g_string_append (expected, piece[1]);
        }

      /* Fresh memory of the exact size lets ASan see any step outside it. */
      g_autofree guint8 *exact = g_memdup2 (text->str, text->len);

      mill_buffer_clear (&out);
      mill_text_append_json_string (&out, exact, text->len);
      g_assert_cmpstr (take_text (), ==, g_string_append_c (expected, '"')->str);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/text/integers", test_integers);
  g_test_add_func ("/rows/text/float-notation", test_float_notation);
  g_test_add_func ("/rows/text/floats-agree-with-to-chars", test_floats_agree_with_to_chars);
  g_test_add_func ("/rows/text/floats-are-short-and-read-back",
                   test_floats_are_short_and_read_back);
  g_test_add_func ("/rows/text/decimals", test_decimals);
  g_test_add_func ("/rows/text/dates-match-glib", test_dates_match_glib);
  g_test_add_func ("/rows/text/far-dates", test_far_dates);
  g_test_add_func ("/rows/text/times", test_times);
  g_test_add_func ("/rows/text/timestamps", test_timestamps);
  g_test_add_func ("/rows/text/json-strings", test_json_strings);
  return g_test_run ();
}
