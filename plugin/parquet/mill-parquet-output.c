/* The Parquet output step. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-output-step.h"
#include "mill-parquet-layout.h"
#include "mill-parquet-writer.h"
#include "mill-plugin.h"

G_DECLARE_FINAL_TYPE (MillParquetOutput, mill_parquet_output, MILL, PARQUET_OUTPUT, MillOutputStep)

struct _MillParquetOutput
{
  MillOutputStep parent_instance;

  MillParquetOptions options;
  MillLayout *layout;
  MillParquetWriter *writer;
};

G_DEFINE_FINAL_TYPE (MillParquetOutput, mill_parquet_output, MILL_TYPE_OUTPUT_STEP)

#define AT(member) G_STRUCT_OFFSET (MillParquetOutput, member)

/* As Avro spells those that it has too. */
static const char *const codec_names[] = { "snappy", "zstandard", "gzip", "lz4", "null", NULL };

static const MillSetting settings[] = {
  MILL_OUTPUT_STEP_FILE,
  { "codec", N_ ("Codec"), N_ ("How the pages are compressed."), MILL_SETTING_CHOICE,
    AT (options.codec), .choices = codec_names },
  { "row-group-rows", N_ ("Rows in a row group"), N_ ("The most rows that a row group has."),
    MILL_SETTING_INTEGER, AT (options.row_group_rows), .initial = "1048576", .minimum = 1,
    .maximum = G_MAXINT32 },
  { "row-group-bytes", N_ ("Bytes in a row group"),
    N_ ("A row group also ends once its rows have this size before compression."),
    MILL_SETTING_INTEGER, AT (options.row_group_bytes), .initial = "134217728", .minimum = 1,
    .maximum = G_MAXINT32 },
  MILL_OUTPUT_STEP_KEEP_EXISTING,
  MILL_OUTPUT_STEP_MAKE_FOLDERS,
  MILL_OUTPUT_STEP_SKIP_EMPTY,
  { NULL },
};

static const MillOutputFormat formats[]
    = { { "parquet", { ".parquet" }, .is_binary = TRUE }, { NULL } };

static const MillStepInfo info = {
  .id = "parquet-output",
  .title = N_ ("Parquet output"),
  .summary = N_ ("Writes rows to a Parquet file."),
  .category = N_ ("Output"),
  .icon_name = "document-save-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .flags = MILL_STEP_WRITES,
  .settings = settings,
};

static gboolean
check_fields (const MillLayout *layout, GError **error)
{
  return mill_layout_get_n_fields (layout) > 0
         || mill_fail (error, _ ("the rows have no fields, and a Parquet file needs one"));
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillParquetOutput *self = MILL_PARQUET_OUTPUT (step);

  /* With no new message a reader may not learn its columns, but then no file is due either. */
  if (!mill_step_has_checkpoints (step) && !check_fields (input, error))
    return FALSE;
  self->options.zone = mill_step_get_timezone (step);
  self->options.n_threads = mill_step_get_n_threads (step);
  self->layout = mill_parquet_layout_new (step, input, error);
  return self->layout != NULL && mill_step_set_layout (step, input, error);
}

static gboolean
open_file (MillOutputStep *base, GCancellable *cancellable, GError **error)
{
  MillParquetOutput *self = MILL_PARQUET_OUTPUT (base);

  /* Rows would be acknowledged long before the footer makes them readable. */
  if (mill_step_has_checkpoints (MILL_STEP (self)) && !mill_output_is_file (base->output))
    return mill_fail (error, _ ("with checkpoints, Parquet needs a file and not a stream"));
  if (mill_layout_get_n_fields (self->layout) == 0)
    return TRUE;
  self->writer
      = mill_parquet_writer_new (base->output, self->layout, &self->options, cancellable, error);
  return self->writer != NULL;
}

static MillBatch *
write_rows (MillOutputStep *base, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  if (!check_fields (MILL_PARQUET_OUTPUT (base)->layout, error))
    return NULL;

  g_autoptr (MillBatch) fitted = mill_output_step_fit_to_arrow (base, batch, error);

  if (fitted == NULL
      || !mill_parquet_writer_add (MILL_PARQUET_OUTPUT (base)->writer, fitted, error))
    return NULL;
  return g_steal_pointer (&fitted);
}

static gboolean
flush_file (MillOutputStep *base, gboolean is_end, GCancellable *cancellable, GError **error)
{
  return !is_end || mill_parquet_writer_finish (MILL_PARQUET_OUTPUT (base)->writer, error);
}

static void
close_file (MillOutputStep *base)
{
  g_clear_pointer (&MILL_PARQUET_OUTPUT (base)->writer, mill_parquet_writer_free);
}

static void
stop (MillStep *step)
{
  MILL_STEP_CLASS (mill_parquet_output_parent_class)->stop (step);
  g_clear_pointer (&MILL_PARQUET_OUTPUT (step)->layout, mill_layout_unref);
}

static void
mill_parquet_output_class_init (MillParquetOutputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);
  MillOutputStepClass *output_class = MILL_OUTPUT_STEP_CLASS (klass);

  step_class->describe = describe;
  step_class->stop = stop;
  output_class->formats = formats;
  output_class->open_file = open_file;
  output_class->write_rows = write_rows;
  output_class->flush_file = flush_file;
  output_class->close_file = close_file;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_parquet_output_init (MillParquetOutput *self)
{
}

MILL_PLUGIN_DEFINE { mill_plugin_register_step (mill_parquet_output_get_type ()); }
