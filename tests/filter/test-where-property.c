/* Random expressions over random rows, which must pick the rows that SQLite picks. */

#include "config.h"

#include <sqlite3.h>

#include "where-support.h"

#define SEED 20240102
#define N_TABLES 10
#define N_EXPRESSIONS 200
#define N_ROWS 37
#define MAX_DEPTH 4

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* SQLite has no decimals, so these are fractions that a double holds exactly. */
#define WHOLE "0", "1", "-1", "2", "7", "-40"
#define FRACTIONS WHOLE, "0.5", "-0.25", "1.50", "7.75"
#define TEXT WORDS ("", "a", "A", "ab", "aab", "b%", "_", "a\\b", "é", "aéb", "😀", "ﬁ", "!")

static const struct
{
  const char *name, *description, *affinity;
  const char *const *values;
} kinds[] = {
  { "i", "int", "integer", WORDS (WHOLE) },
  { "l", "long", "integer", WORDS (WHOLE, "5000000000") },
  { "f", "float", "real", WORDS (FRACTIONS) },
  { "d", "double", "real", WORDS (FRACTIONS, "-0.0") },
  { "p", "decimal128 length=9 scale=2", "real", WORDS (FRACTIONS) },
  { "w", "decimal256 length=60 scale=30", "real", WORDS (FRACTIONS) },
  { "x", "bignumber", "real", WORDS (FRACTIONS) },
  { "s", "string", "text", TEXT },
  { "t", "string", "text", TEXT },
};

#define N_KINDS G_N_ELEMENTS (kinds)
#define N_NUMERIC_KINDS 7

static GRand *dice;

static int
roll (int n)
{
  return g_rand_int_range (dice, 0, n);
}

static const char *
pick (const char *const *words)
{
  return words[roll ((int) g_strv_length ((char **) words))];
}

static void
append_literal (GString *text, gboolean is_text)
{
  if (roll (12) == 0)
    g_string_append (text, "null");
  else if (is_text)
    g_string_append_printf (text, "'%s'", pick (TEXT));
  else
    g_string_append (text, pick (WORDS (FRACTIONS, "0.125", "7.0", "5e9", "-1e12")));
}

static const char *
pick_column (gboolean is_text)
{
  return kinds[is_text ? N_NUMERIC_KINDS + roll (2) : roll (N_NUMERIC_KINDS)].name;
}

static void
append_term (GString *text, gboolean is_text)
{
  if (roll (3) == 0)
    g_string_append (text, pick_column (is_text));
  else
    append_literal (text, is_text);
}

static void
append_pattern (GString *text)
{
  const gboolean has_escape = roll (2);

  g_string_append_c (text, '\'');
  for (int n = roll (5); n > 0; n--)
    g_string_append (text, pick (WORDS ("%", "%", "_", "a", "b", "é", "\\", "!%", "!_", "!!")));
  g_string_append (text, has_escape ? "' escape '!'" : "'");
}

static void
append_condition (GString *text)
{
  const gboolean is_text = roll (3) == 0;
  const char *column = pick_column (is_text), *negation = roll (2) ? "not " : "";
  const char *symbol = pick (WORDS ("=", "==", "<>", "!=", "<", "<=", ">", ">="));

  switch (roll (is_text ? 8 : 6))
    {
    case 0:
      g_string_append_printf (text, "%s is %snull", column, negation);
      break;
    case 1:
      g_string_append_printf (text, "%s %sin (", column, negation);
      for (int n = roll (5); n > 0; n--)
        {
          append_literal (text, is_text);
          g_string_append (text, n > 1 ? ", " : "");
        }
      g_string_append_c (text, ')');
      break;
    case 2:
      g_string_append_printf (text, "%s %sbetween ", column, negation);
      append_term (text, is_text);
      append_term (g_string_append (text, " and "), is_text);
      break;
    case 3:
      append_term (text, is_text);
      g_string_append_printf (text, "%s%s", symbol, column);
      break;
    case 4:
    case 5:
      g_string_append_printf (text, "%s %s ", column, symbol);
      append_term (text, is_text);
      break;
    default:
      g_string_append_printf (text, "%s %slike ", column, negation);
      append_pattern (text);
    }
}

static void
append_expression (GString *text, int depth)
{
  const int choice = depth == 0 ? 0 : roll (6);

  if (choice == 0)
    append_condition (text);
  else if (choice == 1)
    append_expression (g_string_append (text, "not "), depth - 1);
  else if (choice == 2)
    {
      append_expression (g_string_append_c (text, '('), depth);
      g_string_append_c (text, ')');
    }
  else
    {
      append_expression (text, depth - 1);
      append_expression (g_string_append (text, roll (2) ? " and " : " OR "), depth - 1);
    }
}

static int
note_row (void *rows, int n_values, char **values, char **names)
{
  g_string_append_printf (rows, "%s ", values[0]);
  return SQLITE_OK;
}

static char *
ask (sqlite3 *database, const char *sql)
{
  GString *rows = g_string_new (NULL);

  if (sqlite3_exec (database, sql, note_row, rows, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (database));
  return g_string_free (rows, FALSE);
}

static sqlite3 *
new_database (const TestColumn *columns)
{
  g_autoptr (GString) sql = g_string_new ("pragma case_sensitive_like = 1; create table r (number");
  sqlite3 *database;

  for (gsize i = 0; i < N_KINDS; i++)
    g_string_append_printf (sql, ", %s %s", kinds[i].name, kinds[i].affinity);
  for (int row = 0; row < N_ROWS; row++)
    {
      g_string_append_printf (sql, "); insert into r values (%d", row);
      for (gsize i = 0; i < N_KINDS; i++)
        if (columns[i].texts[row])
          g_string_append_printf (sql, ", '%s'", columns[i].texts[row]);
        else
          g_string_append (sql, ", null");
    }
  g_assert_cmpint (sqlite3_open (":memory:", &database), ==, SQLITE_OK);
  g_free (ask (database, g_string_append_c (sql, ')')->str));
  return database;
}

/* Whichever column is not known yet, no row that passes in the end is ruled out. */
static void
check_pruning (const char *expression, TestColumn *columns, const char *passed)
{
  TestColumn *hidden = &columns[roll (N_KINDS)];
  const char *description = g_steal_pointer (&hidden->description);
  g_autofree char *possible = select_rows (expression, columns, N_ROWS, NULL);
  g_auto (GStrv) all = g_strsplit (possible, " ", -1), some = g_strsplit (passed, " ", -1);

  hidden->description = description;
  for (GStrv row = some; *row; row++)
    g_assert_true (g_strv_contains ((const char *const *) all, *row));
}

static void
check_table (void)
{
  const char *texts[N_KINDS][N_ROWS];
  TestColumn columns[N_KINDS + 1] = { 0 };

  for (gsize i = 0; i < N_KINDS; i++)
    {
      columns[i] = (TestColumn){ kinds[i].name, kinds[i].description, texts[i] };
      for (int row = 0; row < N_ROWS; row++)
        texts[i][row] = roll (6) == 0 ? NULL : pick (kinds[i].values);
    }

  sqlite3 *database = new_database (columns);

  for (int i = 0; i < N_EXPRESSIONS; i++)
    {
      g_autoptr (GString) expression = g_string_new (NULL);

      append_expression (expression, roll (MAX_DEPTH));

      g_autofree char *sql
          = g_strdup_printf ("select number from r where %s order by 1", expression->str);
      g_autofree char *expected = ask (database, sql);
      g_autofree char *passed = select_rows (expression->str, columns, N_ROWS, NULL);

      if (!g_str_equal (passed, expected))
        g_error ("%s gives <%s>, and in SQLite <%s>", expression->str, passed, expected);
      check_pruning (expression->str, columns, passed);
    }
  sqlite3_close (database);
}

static void
test_against_sqlite (void)
{
  dice = g_rand_new_with_seed (SEED);
  for (int i = 0; i < N_TABLES; i++)
    check_table ();
  g_rand_free (dice);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/where/agrees-with-sqlite", test_against_sqlite);
  return g_test_run ();
}
