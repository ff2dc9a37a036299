#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-step-settings.h"

static const char examples[] = "  rowmill json orders.avro\n"
                               "  rowmill json orders.avro --style avro -o orders.json\n"
                               "  rowmill json orders.avro --field id --field customer.city\n";

/* Whole records come from the step as text. Chosen fields are columns, printed as JSON Lines. */
static gboolean
set_style (CliReader *reader, const char *style, GError **error)
{
  static const char *const styles[] = { "plain", "avro", "streams", NULL };
  g_autofree char *word = g_ascii_strdown (style ? style : styles[0], -1);

  if (!g_strv_contains (styles, word))
    return mill_fail_quoting (error, _ ("--style: %s is not one of: plain, avro, streams"), style);
  if (!cli_reader_has_fields (reader))
    return mill_step_set_from_text (cli_reader_get_step (reader), "json-style", word, error);
  return g_str_equal (word, styles[0])
         || mill_fail (
             error,
             _ ("--field and a message’s columns go only with the plain style; the others print whole records"));
}

gboolean
cli_json (char **argv, GError **error)
{
  g_autoptr (CliJob) job = cli_job_new ();
  g_autoptr (CliReader) reader = NULL;
  g_autofree char *style = NULL;

  cli_flags_add_text (job, "style", &style, _ ("STYLE"),
                      _ ("One of: plain (the default), avro (Avro's JSON encoding), streams."));
  cli_output_add_file_flag (job);
  return (reader = cli_reader_new (job, TRUE, error))
         && cli_flags_parse (job, argv, _ ("SOURCE..."),
                             _ ("Prints each record of Avro data as one line of JSON."), examples,
                             error)
         && cli_flags_require_source (job, error) && set_style (reader, style, error)
         && cli_reader_add_to_job (reader, job, error)
         && cli_output_add_step (job, cli_reader_get_last_step (reader),
                                 cli_reader_has_fields (reader) ? "jsonl" : "lines", error)
         && cli_job_execute (job, error);
}
