#include "config.h"

#include "rows-support.h"

#include "mill-convert.h"
#include "mill-error.h"
#include "mill-printer.h"

static MillStorage
find_storage (const char *name)
{
  static const char *const names[] = {
    "string",      "int",       "long",    "float",  "double",     "decimal128",
    "decimal256",  "bignumber", "boolean", "binary", "date",       "time-millis",
    "time-micros", "millis",    "micros",  "nanos",  "time-nanos",
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (name, names[i]))
      return (MillStorage) i;
  g_error ("no storage is called %s", name);
}

static void
apply_word (MillField *field, const char *word)
{
  const char *value = strchr (word, '=') != NULL ? strchr (word, '=') + 1 : "";

  if (g_str_equal (word, "local"))
    field->is_local = TRUE;
  else if (g_str_has_prefix (word, "length="))
    field->length = (int) g_ascii_strtoll (value, NULL, 10);
  else if (g_str_has_prefix (word, "scale="))
    field->scale = (int) g_ascii_strtoll (value, NULL, 10);
  else if (g_str_has_prefix (word, "zone="))
    field->timezone = g_strdup (value);
  else if (g_str_has_prefix (word, "point="))
    field->decimal_symbol = g_strdup (value);
  else if (g_str_has_prefix (word, "group="))
    field->grouping_symbol = g_strdelimit (g_strdup (value), "_", ' ');
  else if (g_str_has_prefix (word, "currency="))
    field->currency_symbol = g_strdup (value);
  else
    g_error ("%s does not describe a field", word);
}

MillField *
new_field (const char *description)
{
  g_auto (GStrv) halves = g_strsplit (description, " mask=", 2);
  g_auto (GStrv) words = g_strsplit (halves[0], " ", -1);
  MillField *field = mill_field_new ("x", find_storage (words[0]));

  field->mask = g_strdup (halves[1]);
  for (char **word = words + 1; *word != NULL; word++)
    apply_word (field, *word);
  return field;
}

/* Replaces @column by its conversion, or says why not. */
static char *
convert_column (MillColumn **column, const MillField *from, const MillField *to)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MillConverter) converter = mill_converter_new (from, to, NULL, &error);
  g_autoptr (GArray) failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (MillColumn) source = g_steal_pointer (column);

  *column = mill_column_new (to->storage);
  if (converter == NULL)
    {
      g_assert_error (error, MILL_ERROR, MILL_ERROR_SETTINGS);
      return g_strdup (error->message);
    }

  mill_converter_append (converter, source, *column, failed_rows);
  g_assert_cmpuint ((*column)->n_rows, ==, 2);
  g_assert_true (mill_column_is_null (*column, 0));
  if (failed_rows->len == 0)
    return NULL;
  g_assert_cmpmem (failed_rows->data, failed_rows->len * 4, &(guint32){ 1 }, 4);
  g_assert_true (mill_column_is_null (*column, 1));
  return mill_converter_explain (converter, source, 1);
}

char *
convert_along (const char *text, const char *chain)
{
  g_auto (GStrv) descriptions = g_strsplit (chain, " > ", -1);
  g_autoptr (MillField) field = new_field ("string");
  g_autoptr (MillColumn) column = mill_column_new (field->storage);

  /* A null goes along in the first row, and must stay one without a failure. */
  mill_column_append_nulls (column, 1);
  mill_column_append_bytes (column, text, strlen (text));
  for (char **description = descriptions; *description != NULL; description++)
    {
      g_autoptr (MillField) from = g_steal_pointer (&field);

      field = new_field (*description);

      g_autofree char *fault = convert_column (&column, from, field);

      if (fault != NULL)
        return g_strconcat ("! ", fault, NULL);
    }
  if (mill_column_is_null (column, 1))
    return g_strdup ("null");

  g_autoptr (MillPrinter) printer = mill_printer_new (field, NULL, NULL);
  MillBuffer out = { 0 };

  mill_printer_append (printer, column, 1, &out);
  mill_buffer_append_byte (&out, '\0');
  return (char *) out.data;
}

static void
test_cases (gconstpointer cases)
{
  for (const Case *next = cases; next->text != NULL; next++)
    {
      g_autofree char *result = convert_along (next->text, next->chain);

      if (g_pattern_match_simple (next->expected, result))
        continue;
      g_test_message ("“%s” as %s gives “%s”, not “%s”", next->text, next->chain, result,
                      next->expected);
      g_test_fail ();
    }
}

void
add_cases (const char *path, const Case *cases)
{
  g_test_add_data_func (path, cases, test_cases);
}
