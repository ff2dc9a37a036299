/* The syntax and the types of `where`. Its logic is held against SQLite's in the property test. */

#include "config.h"

#include "where-support.h"

#define N_ROWS 4
#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The last row is null. */
static const TestColumn columns[] = {
  { "n", "int", TEXTS ("1", "2", "3") },
  { "big", "long", TEXTS ("9007199254740992", "9007199254740993", "-1") },
  { "s", "string", TEXTS ("O'Hara", "50%", "") },
  { "f", "float", TEXTS ("0.1", "-0", "NaN") },
  { "price", "decimal128 length=6 scale=2", TEXTS ("19.99", "-0.01", "20") },
  { "wide", "decimal256 length=50 scale=0", TEXTS ("1e45", "-1e45", "18446744073709551616") },
  { "paid", "boolean", TEXTS ("true", "false", "true") },
  { "day", "date", TEXTS ("2024-01-01", "2024-01-02", "2024-01-03") },
  { "at", "millis",
    TEXTS ("2024-01-02 00:00:00.000", "2024-01-02 00:00:00.001", "2023-12-31 12:00") },
  { "fine", "nanos", TEXTS ("2024-01-02", "2024-01-03", "2024-01-04") },
  { "later", NULL },
  { 0 },
};

static const char *const variables[]
    = { "TWO", "2", "SLY", "x' or '' = '", "PERCENT", "%", "LIST", "1, 2", "EMPTY", "", NULL };

typedef struct
{
  const char *expression;
  const char *expected;
} Example;

static const Example syntax[] = {
  { "n=1 OR n==2", "0 1 " },
  { "n!=1\n\tand\xc2\xa0n<>2", "2 " },
  { "2 < n", "2 " },
  { "not(n in(1,2))", "2 " },
  { "n not between 2 and 3 or n is null", "0 3 " },
  { "s = 'O''Hara'", "0 " },
  { "s = ''", "2 " },
  { "s like '%!%' escape '!'", "1 " },
  { "s like 'o%'", "" },
  { "paid and n > 1", "2 " },
  { "not paid", "1 " },
  { "TRUE", "0 1 2 3 " },
  { "false or paid = False", "1 " },
  { "day >= date '2024-01-03'", "2 " },
  { 0 },
};

static const Example types[] = {
  { "n = '2'", "1 " },
  { "n > 1.5", "1 2 " },
  { "n < 1e30", "0 1 2 " },
  { "n in (1.0, 2.5)", "0 " },
  { "big = 9007199254740993", "1 " },
  { "f = 0.1", "0 " },
  { "f in (0, 'NaN')", "1 2 " },
  { "f < 1e300", "0 1 " },
  { "price > 19.985", "0 2 " },
  { "price = 19.994", "" },
  { "price in (20, -0.010)", "1 2 " },
  { "price < 1e9 and price > n", "0 2 " },
  { "wide > 18446744073709551615", "0 2 " },
  { "wide < -1", "1 " },
  { "day >= '2024-01-02 12:00'", "2 " },
  { "day < at", "0 1 " },
  { "at = '2024-01-02'", "0 " },
  { "at = '2024-01-01T23:00:00Z'", "0 " },
  { "at > '2024-01-02 00:00:00.0005'", "1 " },
  { "at <= '2024-01-02 00:00:00.000000001'", "0 2 " },
  { "fine < '9999-12-31'", "0 1 2 " },
  { "day like '%-02'", "1 " },
  { 0 },
};

static const Example values_of_variables[] = {
  { "n = ${TWO}", "1 " },
  { "n in (${TWO}, '${TWO}0')", "1 " },
  { "s = ${SLY} or s = '${SLY}'", "" },
  { "s like '%${PERCENT}'", "1 " },
  { "s like ${PERCENT}", "0 1 2 " },
  { "s = '${'", "" },
  { "n in (${LIST})", "! character 6, at “(${LIST})”: “1, 2” is not *Integer*" },
  { "n = ${EMPTY}", "! character 5, *: the value is empty; *" },
  { "s = 'a${NONE}'", "! character 7, *: the variable “NONE” is not set" },
  { 0 },
};

static const Example unknown_columns[] = {
  { "later = 1 and n = 1", "0 " },
  { "later = 1 or n = 1", "0 1 2 3 " },
  { "not (later is null or n = 1)", "1 2 " },
  { "n = later", "0 1 2 3 " },
  { 0 },
};

static const Example faults[] = {
  { " ", "! at the end: a path or a value is expected" },
  { "n >", "! at the end: a path or a value is expected" },
  { "s = 'é' and and", "! character 13, at “and”: a path or a value is expected" },
  { "n 1", "! character 3, at “1”: a test is expected*" },
  { "n = 1 n = 2", "! character 7, at “n = 2”: “and”, “or” or the end is expected" },
  { "n = 1 && n = 2", "! character 7, *: this sign has no meaning here*" },
  { "(n = 1", "! at the end: “)” is expected" },
  { "n = 1)", "! character 6, *: a bracket closes that was never opened" },
  { "n in (1, 2", "! at the end: “)” is expected" },
  { "n in (1,)", "! character 9, *: a path or a value is expected" },
  { "s in (Oslo)", "! character 7, *: a value is expected; text goes in single quotes" },
  { "s = Oslo", "! character 5, at “Oslo”: no such path (text goes in single quotes)" },
  { "m = 1", "! character 1, at “m = 1”: no such path" },
  { "s = \"Oslo\"", "! character 5, *: text goes in single quotes*" },
  { "s = 'Oslo", "! character 5, *: this quote is never closed" },
  { "a[1 = 2", "! character 1, *: a bracket in this path is never closed" },
  { "day > 2024-01-02", "! character 7, *: a value that is no plain number goes in single quotes" },
  { "day > '2024-02-30'", "! character 7, *: “2024-02-30” *" },
  { "day = paid", "! character 7, *: the types Date and Boolean cannot be compared" },
  { "n", "! character 1, *: a path of type Integer is no test on its own*" },
  { "1 = 1", "! character 1, *: one side of a comparison must be a path" },
  { "n is 1", "! character 6, *: “null” is expected" },
  { "s like 'a!' escape '!'", "! character 8, *: the pattern ends in its escape character" },
  { "s = '\xff'", "! * is not UTF-8" },
  { 0 },
};

static void
test_examples (gconstpointer examples)
{
  for (const Example *each = examples; each->expression; each++)
    {
      g_autofree char *result = select_rows (each->expression, columns, N_ROWS, variables);

      if (!g_pattern_match_simple (each->expected, result))
        g_test_fail_printf ("%s gives <%s>, not <%s>", each->expression, result, each->expected);
    }
}

static void
test_paths (void)
{
  static const char *const paths[] = {
    "$",
    "$.in",
    "ship.city",
    "first-name",
    "größe",
    "u.@type",
    "a[*].@index",
    "['odd \\'] name']",
    "m[a b]",
    "m[${id}].x",
    "${name}.x",
    "a.length()",
    "Body.json().t[0]",
    "a[?(@.b[0] == ']')].length()",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autofree char *text = g_strdup_printf ("(%s>1)or not(2=%s)", paths[i], paths[i]);
      g_autoptr (GError) error = NULL;
      g_autoptr (MillWhere) where = mill_where_parse (text, NULL, NULL, &error);

      g_assert_no_error (error);
      g_assert_cmpuint (mill_where_get_n_paths (where), ==, 1);
      g_assert_cmpstr (mill_where_get_path (where, 0), ==, paths[i]);
    }
}

static void
test_depth (void)
{
  g_autofree char *brackets = g_strnfill (100000, '(');
  g_autofree char *result = select_rows (brackets, columns, N_ROWS, NULL);

  g_assert_true (g_pattern_match_simple ("! character 513, *the limit of 512", result));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/where/syntax", syntax, test_examples);
  g_test_add_data_func ("/where/a-literal-is-read-by-the-columns-type", types, test_examples);
  g_test_add_data_func ("/where/a-variable-is-only-a-value", values_of_variables, test_examples);
  g_test_add_data_func ("/where/unknown-columns-may-be-anything", unknown_columns, test_examples);
  g_test_add_data_func ("/where/faults-have-a-place", faults, test_examples);
  g_test_add_func ("/where/paths-are-taken-whole", test_paths);
  g_test_add_func ("/where/depth-is-limited", test_depth);
  return g_test_run ();
}
