#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-run-files.h"

static const char examples[] = "  rowmill fields orders.avro\n"
                               "  rowmill fields --schema order.avsc --to csv\n";

static MillBatch *
new_rows (const MillTable *fields)
{
  static const char *const cells[] = { "path", "avro-type", "name", "type" };
  static const char *const headings[] = { "path", "avro_type", "name", "type" };
  g_autoptr (MillLayout) layout = mill_layout_new ();
  MillBatch *rows;

  for (gsize i = 0; i < G_N_ELEMENTS (headings); i++)
    mill_layout_add (layout, mill_field_new (headings[i], MILL_STORAGE_UTF8));
  rows = mill_batch_new (layout);
  rows->n_rows = mill_table_get_n_lines (fields);
  for (guint line = 0; line < rows->n_rows; line++)
    for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
      {
        g_autofree char *text = g_utf8_make_valid (mill_table_get (fields, line, cells[i]), -1);

        mill_column_append_bytes (rows->columns[i], text, strlen (text));
      }
  return rows;
}

gboolean
cli_fields (char **argv, GError **error)
{
  g_autoptr (CliJob) job = cli_job_new ();
  g_autoptr (CliReader) reader = NULL;
  g_autoptr (MillRun) run = NULL;
  g_autoptr (MillTable) fields = NULL;
  g_autoptr (MillBatch) rows = NULL;

  cli_output_add_to_flag (job);
  cli_output_add_file_flag (job);
  if (!(reader = cli_reader_new (job, FALSE, error))
      || !cli_flags_parse (
          job, argv, _ ("[SOURCE...]"),
          _ ("Lists the path of every value in Avro data, or in a --schema alone, with its Avro\ntype and the name and type of its column."),
          examples, error)
      || !cli_output_check (job, error) || !cli_reader_add_to_job (reader, job, error)
      || !(run = cli_job_new_run (job, error)))
    return FALSE;

  mill_run_reserve_output (run, job->output ? job->output : "-");
  fields = mill_run_query (run, CLI_READER_NAME, "fields", NULL, cli_job_begin (job, run, FALSE),
                           error);
  if (!cli_job_end (job, run, error))
    return FALSE;
  rows = new_rows (fields);
  return cli_rows_print (job, rows, error);
}
