#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-json-document.h"
#include "mill-message.h"
#include "mill-plugin.h"
#include "mill-printer.h"
#include "mill-text.h"

#define STEP_NAME "info"

static const char examples[] = "  rowmill info orders.avro\n"
                               "  rowmill info 'orders/*.avro' --json\n";

typedef struct
{
  gboolean as_json;
  GCancellable *cancellable;
  gsize n_files;
} Listing;

static gboolean
holds_json (const MillField *field)
{
  return g_str_equal (field->name, "schema") || g_str_equal (field->name, "metadata");
}

/* The result ends with a NUL that does not count in its size. */
static gboolean
get_text (const MillBatch *batch, guint column, gsize row, MillBuffer *text, GError **error)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (MillPrinter) printer
      = mill_printer_new (mill_layout_get_field (batch->layout, column), utc, error);

  if (!printer)
    return FALSE;
  if (!mill_column_is_null (batch->columns[column], row))
    mill_printer_append (printer, batch->columns[column], row, text);
  *mill_buffer_reserve (text, 1) = '\0';
  return TRUE;
}

static void
append_member (GString *out, const MillField *field, MillBuffer *text, gboolean is_null)
{
  g_auto (MillBuffer) quoted = { 0 };

  g_string_append_printf (out, "\"%s\":", field->name);
  if (is_null)
    g_string_append (out, "null");
  else if (holds_json (field) || field->type == MILL_ROW_INTEGER)
    /* JSON has line ends only between its tokens. */
    g_string_append (out, g_strdelimit ((char *) text->data, "\r\n", ' '));
  else
    {
      mill_text_append_json_string (&quoted, text->data, text->size_bytes);
      g_string_append_len (out, (const char *) quoted.data, (gssize) quoted.size_bytes);
    }
}

static void
append_entry (GString *out, const MillField *field, const MillBuffer *text)
{
  const char *plain = (const char *) text->data;
  g_auto (MillJsonReader) reader = { 0 };
  g_auto (MillBuffer) indented = { 0 };
  const MillJsonNode *json
      = holds_json (field) ? mill_json_read_whole (&reader, plain, text->size_bytes, NULL) : NULL;

  if (json)
    mill_json_write (json, MILL_JSON_INDENT, &indented);
  mill_buffer_append_byte (&indented, '\0');

  g_auto (GStrv) lines
      = g_strsplit (json ? (const char *) indented.data : plain, "\n", json ? -1 : 1);

  g_string_append_printf (out, "%-11s ", field->name);
  for (char **line = lines; *line; line++)
    {
      g_autofree char *escaped = mill_message_escape (*line, -1);

      g_string_append_printf (out, "%s%s", line == lines ? "" : "\n", escaped);
    }
  g_string_append_c (out, '\n');
}

static gboolean
print_files (MillBatch *batch, gpointer user_data, GError **error)
{
  Listing *listing = user_data;
  g_autoptr (GString) out = g_string_new (NULL);

  for (gsize row = 0; row < batch->n_rows; row++)
    {
      if (!listing->as_json && listing->n_files++ > 0)
        g_string_append_c (out, '\n');
      for (guint i = 0; i < batch->n_columns; i++)
        {
          const MillField *field = mill_layout_get_field (batch->layout, i);
          g_auto (MillBuffer) text = { 0 };

          if (!get_text (batch, i, row, &text, error))
            return FALSE;
          if (listing->as_json)
            append_member (g_string_append_c (out, i == 0 ? '{' : ','), field, &text,
                           mill_column_is_null (batch->columns[i], row));
          else
            append_entry (out, field, &text);
        }
      if (listing->as_json)
        g_string_append (out, "}\n");
    }
  return cli_output_print (out, listing->cancellable, error);
}

gboolean
cli_info (char **argv, GError **error)
{
  g_autoptr (CliJob) job = cli_job_new ();
  g_autoptr (MillStep) step = NULL;
  g_autoptr (MillRun) run = NULL;
  Listing listing = { 0 };

  cli_flags_add (job,
                 &(GOptionEntry){ "json", 0, 0, G_OPTION_ARG_NONE, &listing.as_json,
                                  _ ("Print one JSON object for each file, one on each line.") });
  if (!cli_flags_parse (job, argv, _ ("SOURCE..."),
                        _ ("Shows each Avro file's codec, counts, metadata and schema."), examples,
                        error)
      || !cli_flags_require_source (job, error)
      || !(step = mill_plugin_new_step ("avro-info", error)))
    return FALSE;
  for (char **source = job->arguments; *source; source++)
    if (!cli_job_set_location (job, step, "source", *source, error))
      return FALSE;
  mill_transformation_add_step (job->graph, STEP_NAME, step);

  if (!(run = cli_job_new_run (job, error)))
    return FALSE;
  listing.cancellable = cli_job_begin (job, run, FALSE);
  mill_run_read (run, STEP_NAME, print_files, &listing, listing.cancellable, error);
  return cli_job_end (job, run, error);
}
