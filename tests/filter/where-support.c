#include "config.h"

#include "where-support.h"

#include "mill-convert.h"
#include "mill-fail.h"
#include "rows/rows-support.h"

static const char *
get_variable (gpointer user_data, const char *name)
{
  for (const char *const *pair = user_data; pair && *pair; pair += 2)
    if (g_str_equal (pair[0], name))
      return pair[1];
  return NULL;
}

static MillColumn *
new_column (const MillField *field, const char *const *texts, gsize n_rows, GTimeZone *zone)
{
  g_autoptr (MillField) string = mill_field_new ("", MILL_STORAGE_UTF8);
  g_autoptr (MillConverter) converter = mill_converter_new (string, field, zone, NULL);
  g_autoptr (MillColumn) from = mill_column_new (MILL_STORAGE_UTF8);
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));
  MillColumn *column = mill_column_new (field->storage);

  for (gsize row = 0; row < n_rows; row++)
    if (texts[row])
      mill_column_append_bytes (from, texts[row], strlen (texts[row]));
    else
      mill_column_append_nulls (from, 1);
  mill_converter_append (converter, from, column, failed);
  g_assert_cmpuint (failed->len, ==, 0);
  return column;
}

static gssize
run_where (const MillWhere *where,
           const TestColumn *columns,
           gsize n_rows,
           guint32 *rows,
           GError **error)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier ("Europe/Berlin");
  g_autoptr (GPtrArray) own_fields
      = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_field_free);
  g_autoptr (GPtrArray) own_values
      = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_column_unref);
  g_autofree const MillField **fields = g_new0 (const MillField *, mill_where_get_n_paths (where));
  g_autofree MillColumn **values = g_new0 (MillColumn *, mill_where_get_n_paths (where));

  for (guint i = 0; i < mill_where_get_n_paths (where); i++)
    {
      const TestColumn *column = columns;

      while (column->path && !g_str_equal (column->path, mill_where_get_path (where, i)))
        column++;
      if (!column->path)
        {
          mill_fail (error, "no such path");
          mill_where_fail_at_path (where, i, error);
          return -1;
        }
      if (!column->description)
        continue;
      fields[i] = new_field (column->description);
      values[i] = new_column (fields[i], column->texts, n_rows, zone);
      g_ptr_array_add (own_fields, (gpointer) fields[i]);
      g_ptr_array_add (own_values, values[i]);
    }

  g_autoptr (MillFilter) filter = mill_where_compile (where, fields, zone, error);

  return filter ? mill_filter_select (filter, values, n_rows, rows, error) : -1;
}

char *
select_rows (const char *expression,
             const TestColumn *columns,
             gsize n_rows,
             const char *const *variables)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MillWhere) where
      = mill_where_parse (expression, get_variable, (gpointer) variables, &error);
  g_autofree guint32 *rows = g_new (guint32, n_rows);
  const gssize n_passed = where ? run_where (where, columns, n_rows, rows, &error) : -1;

  if (n_passed < 0)
    return g_strconcat ("! ", error->message, NULL);

  GString *text = g_string_new (NULL);

  for (gssize i = 0; i < n_passed; i++)
    g_string_append_printf (text, "%u ", rows[i]);
  return g_string_free (text, FALSE);
}
