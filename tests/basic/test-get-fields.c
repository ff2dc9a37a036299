/* Get fields, which only a form asks for. */

#include "config.h"

#include <glib/gstdio.h>

#include "mill-plugin.h"
#include "mill-run.h"
#include "mill-step-settings.h"

static void
keep_warning (const char *step, const char *message, gpointer warnings)
{
  g_string_append (warnings, message);
}

/* The answer of @step, a line to a field, with bars between its cells. Warnings come first. */
static char *
get_fields (const char *csv, const char *step)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  g_autoptr (MillStep) input = mill_plugin_new_step ("csv-input", NULL);
  g_autoptr (MillStep) select = mill_plugin_new_step ("select-values", NULL);
  g_autoptr (MillTransformation) graph = mill_transformation_new ();
  g_autoptr (MillRun) run = NULL;
  g_autoptr (MillTable) table = NULL;
  GString *text = g_string_new (NULL);

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (g_file_set_contents (path, csv, -1, NULL));
  g_assert_true (mill_step_set_from_text (input, "source", path, NULL));
  mill_transformation_add_step (graph, "Read", input);
  mill_transformation_add_step (graph, "Select", select);
  mill_transformation_add_hop (graph, "Read", "Select");
  run = mill_run_new (graph);
  mill_run_set_warning_func (run, keep_warning, text, NULL);
  table = mill_run_query (run, step, "fields", "", NULL, &error);
  g_unlink (path);

  if (table == NULL)
    g_string_append (text, error->message);
  for (guint i = 0; table != NULL && i < mill_table_get_n_lines (table); i++)
    g_string_append_printf (text, "%s|%s|%s|%s|%s\n", mill_table_get (table, i, "name"),
                            mill_table_get (table, i, "type"), mill_table_get (table, i, "format"),
                            mill_table_get (table, i, "decimal"),
                            mill_table_get (table, i, "grouping"));
  return g_string_free (text, FALSE);
}

static void
test_types (void)
{
  static const char *const cases[][3] = {
    { "12", "-3", "Integer|||" },
    { "007", "12", "String|||" },
    { "1", "2.5e3", "Number|||" },
    { "123456789012345678901", "1", "BigNumber|||" },
    { "0.1234567890123456789", "1", "BigNumber|||" },
    { "1,5", "2", "Number||,|" },
    { "1,234.5", "2", "Number|#,##0.###||" },
    { "1.234,5", "2", "Number|#,##0.###|,|." },
    { "TRUE", "no", "Boolean|||" },
    { "2024-02-29", "", "Date|||" },
    { "2023-02-29", "", "String|||" },
    { "01/02/2024", "13/02/2024", "Date|dd/MM/yyyy||" },
    { "1/2/2024", "2/13/2024", "Date|MM/dd/yyyy||" },
    { "10:15:00", "23:59:59", "Time|||" },
    { "2024-01-02T03:04:05Z", "2024-01-02 03:04:05", "Timestamp|||" },
    { "", "", "String|||" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *csv
          = g_strdup_printf ("n;v\n1;%s\n2;%s\n3;too;long\n", cases[i][0], cases[i][1]);
      g_autofree char *expected = g_strdup_printf ("n|Integer|||\nv|%s\n", cases[i][2]);
      g_autofree char *fields = get_fields (csv, "Read");

      g_assert_cmpstr (fields, ==, expected);
    }
}

static void
test_ambiguous (void)
{
  g_autofree char *fields = get_fields ("day;sum\n01/02/2024;1,234\n", "Read");

  g_assert_true (g_pattern_match_simple (
      "*“day” can be read in two ways*“sum” can be*day|String|||\nsum|String|||\n", fields));
}

static void
test_title (void)
{
  g_autofree char *message = get_fields ("Sales\na,b\n1,2\n", "Read");

  g_assert_true (g_pattern_match_simple ("*line 2*skip-lines*", message));
}

static void
test_select_values (void)
{
  g_autofree char *fields = get_fields ("a,b\n", "Select");

  g_assert_cmpstr (fields, ==, "a||||\nb||||\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/basic/get-fields/guesses-types", test_types);
  g_test_add_func ("/basic/get-fields/leaves-ambiguous-values-as-text", test_ambiguous);
  g_test_add_func ("/basic/get-fields/names-a-title-as-the-cause", test_title);
  g_test_add_func ("/basic/get-fields/lists-incoming-fields", test_select_values);
  return g_test_run ();
}
