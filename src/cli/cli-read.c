#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"

static const char examples[]
    = "  rowmill read orders.avro\n"
      "  rowmill read orders/ --limit 10 --to jsonl\n"
      "  rowmill read orders.avro --field id --field 'sku=items[*].sku' -o items.csv\n"
      "  rowmill read orders.avro --field 'day:String:dd/MM/yyyy=placed'\n"
      "  rowmill read messages.bin --format binary-datum --schema order.avsc\n"
      "  rowmill read kafka://localhost:9092/orders --registry http://localhost:8081\n";

gboolean
cli_read (char **argv, GError **error)
{
  g_autoptr (CliJob) job = cli_job_new ();
  g_autoptr (CliReader) reader = NULL;

  cli_output_add_to_flag (job);
  cli_output_add_file_flag (job);
  return (reader = cli_reader_new (job, TRUE, error))
         && cli_flags_parse (
             job, argv, _ ("SOURCE..."),
             _ ("Prints the rows of Avro data. A SOURCE is a file, a folder, a glob, a URL, a topic\nas kafka://HOST:PORT/TOPIC, or - for standard input. With no --field, every value of\na record is in some column."),
             examples, error)
         && cli_flags_require_source (job, error) && cli_reader_add_to_job (reader, job, error)
         && cli_output_add_step (job, cli_reader_get_last_step (reader), NULL, error)
         && cli_job_execute (job, error);
}
