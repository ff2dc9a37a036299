/* The Avro Output step. It is a module of its own, so that a run that only reads never loads
 * avro-c.
 */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-file-writer.h"
#include "mill-avro-output-schema.h"
#include "mill-fail.h"
#include "mill-message.h"
#include "mill-output-step.h"
#include "mill-plugin.h"

/* Rows are encoded in groups that stay in the first cache. */
#define TOGETHER_BYTES 6000
#define MAX_TOGETHER 64

G_DECLARE_FINAL_TYPE (MillAvroOutput, mill_avro_output, MILL, AVRO_OUTPUT, MillOutputStep)

struct _MillAvroOutput
{
  MillOutputStep parent_instance;

  MillAvroCodec codec;
  MillAvroSchemaSettings wanted;
  char *save_schema;
  MillTable *table;
  enum
  {
    LOGICAL_TYPES,
    DATARUSH_RECORDS
  } dates;
  enum
  {
    NEST,
    FLATTEN
  } dotted_names;
  MillAvroEncodeOptions options;

  MillAvroOutputFields *fields;
  MillAvroOutputSchema schema;
  MillAvroFileWriter *container;
  /* In the batches before. */
  guint64 n_rows;
};

G_DEFINE_FINAL_TYPE (MillAvroOutput, mill_avro_output, MILL_TYPE_OUTPUT_STEP)

#define AT(member) G_STRUCT_OFFSET (MillAvroOutput, member)
#define CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })
#define LABELS(...) .choice_labels = ((const char *const[]){ __VA_ARGS__, NULL })

static const MillSetting settings[] = {
  MILL_OUTPUT_STEP_FILE,
  { "codec", N_ ("Codec"), N_ ("How the blocks are compressed."), MILL_SETTING_CHOICE, AT (codec),
    .initial = "deflate", .choices = mill_avro_codec_names },
  { "schema", N_ ("Schema"),
    N_ ("A schema file, or an Avro file, to write with. With none, the columns decide."),
    MILL_SETTING_TEXT, AT (wanted.location), MILL_SETTING_INPUT_LOCATION },
  { "schema-text", N_ ("Schema text"), N_ ("The schema itself, in the place of a file."),
    MILL_SETTING_TEXT, AT (wanted.text), MILL_SETTING_MULTILINE | MILL_SETTING_VERBATIM },
  { "fields", N_ ("Avro fields"), N_ ("The columns to write. With none, all are."),
    MILL_SETTING_TABLE, AT (table), MILL_SETTING_SUGGESTED,
    .columns = mill_avro_output_field_columns },
  { "record-name", N_ ("Record name"),
    N_ ("The record’s name, with any namespace. By default it is the one that the columns came with, or Row."),
    MILL_SETTING_TEXT, AT (wanted.record_name) },
  { "doc", N_ ("Description"), N_ ("The doc of a generated schema."), MILL_SETTING_TEXT,
    AT (wanted.doc) },
  { "dates", N_ ("Dates and times"), N_ ("What they are in a generated schema."),
    MILL_SETTING_CHOICE, AT (dates), CHOICES ("logical-types", "datarush-records"),
    LABELS (N_ ("Logical types"), N_ ("DataRush’s records")) },
  { "dotted-names", N_ ("Dotted names"),
    N_ ("Whether a generated schema has a.b as a field of a record a, or as a_b."),
    MILL_SETTING_CHOICE, AT (dotted_names), CHOICES ("nest", "flatten"),
    LABELS (N_ ("Nested records"), N_ ("Joined with underscores")) },
  { "round", N_ ("Round"), N_ ("A value that is more precise than its Avro type is no error."),
    MILL_SETTING_BOOLEAN, AT (options.may_round) },
  { "save-schema", N_ ("Save the schema"), N_ ("A file that gets the schema as well."),
    MILL_SETTING_TEXT, AT (save_schema), MILL_SETTING_OUTPUT_LOCATION },
  MILL_OUTPUT_STEP_KEEP_EXISTING,
  MILL_OUTPUT_STEP_MAKE_FOLDERS,
  { 0 },
};

static const MillOutputFormat formats[] = { { "avro", { ".avro" }, .is_binary = TRUE }, { NULL } };

static const MillStepInfo info = { "avro-output",
                                   N_ ("Avro output"),
                                   N_ ("Writes rows to an Avro file."),
                                   N_ ("Output"),
                                   "document-save-symbolic",
                                   GETTEXT_PACKAGE,
                                   MILL_STEP_WRITES,
                                   settings };

static gboolean
has_schema (const MillAvroOutput *self)
{
  return *self->wanted.location || *self->wanted.text;
}

static gboolean
check (MillStep *step, GError **error)
{
  const MillAvroOutput *self = MILL_AVRO_OUTPUT (step);

  if (*self->wanted.location && *self->wanted.text)
    return mill_fail (error, _ ("give either `schema` or schema-text, not both"));
  if (g_str_equal (self->parent_instance.file, self->save_schema))
    return mill_fail (error, _ ("save-schema must not be the Avro file itself"));
  return TRUE;
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillAvroOutput *self = MILL_AVRO_OUTPUT (step);

  self->options.zone = mill_step_get_timezone (step);
  self->options.can_round = TRUE;
  self->fields = mill_avro_output_fields_new (self->table, input, has_schema (self),
                                              self->options.zone, error);
  if (!self->fields)
    return FALSE;
  for (guint i = 0; i < self->fields->fillers->len; i++)
    if (self->fields->fillers->pdata[i])
      self->parent_instance.added_row_bytes
          += mill_column_get_size_bytes (self->fields->fillers->pdata[i]);
  self->wanted.flags = (self->dates == DATARUSH_RECORDS ? MILL_AVRO_GENERATE_DATARUSH : 0)
                       | (self->dotted_names == NEST ? MILL_AVRO_GENERATE_NESTED : 0);
  return mill_avro_output_schema_init (&self->schema, &self->wanted, self->fields, &self->options,
                                       cancellable, error)
         && mill_step_set_layout (step, input, error);
}

static gboolean
start (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillAvroOutput *self = MILL_AVRO_OUTPUT (step);
  g_autofree char *line = g_strconcat (self->schema.text, "\n", NULL);

  return (!*self->save_schema
          || mill_output_step_write_side_file (MILL_OUTPUT_STEP (step), self->save_schema, line,
                                               cancellable, error))
         && MILL_STEP_CLASS (mill_avro_output_parent_class)->start (step, cancellable, error);
}

static gboolean
open_file (MillOutputStep *base, GCancellable *cancellable, GError **error)
{
  MillAvroOutput *self = MILL_AVRO_OUTPUT (base);

  self->container = mill_avro_file_writer_new (
      base->output, self->schema.text, self->schema.metadata, self->codec,
      mill_step_get_n_threads (MILL_STEP (self)), cancellable, error);
  return self->container != NULL;
}

/* A row that does not fit goes down the error hop. With none, it fails the run. */
static gboolean
refuse_row (MillAvroOutput *self,
            MillBatch *batch,
            gsize row,
            guint column,
            const GError *fault,
            GError **error)
{
  g_autofree char *name
      = mill_avro_output_fields_dup_source_name (self->fields, batch->layout, column);
  g_autofree char *escaped = mill_message_escape (name, -1);

  if (mill_step_has_error_hop (MILL_STEP (self)))
    return mill_step_reject (MILL_STEP (self), batch, row, name, fault->message, error);
  g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED, _ ("row %llu, column %s: %s"),
               (unsigned long long) self->n_rows + row + 1, escaped, fault->message);
  return FALSE;
}

/* Adds those of the rows that fit to @written. */
static gboolean
encode_one_by_one (MillAvroOutput *self,
                   MillBatch *batch,
                   gsize first,
                   gsize n_rows,
                   GArray *written,
                   GError **error)
{
  for (guint32 row = (guint32) first; row < first + n_rows; row++)
    {
      g_autoptr (GError) fault = NULL;
      guint column = 0;

      if (mill_avro_binding_encode (self->schema.binding, row,
                                    mill_avro_file_writer_get_block (self->container), &column,
                                    &fault))
        g_array_append_val (written, row);
      if (fault ? !refuse_row (self, batch, row, column, fault, error)
                : !mill_avro_file_writer_end_datums (self->container, 1, error))
        return FALSE;
    }
  return TRUE;
}

/* Returns the rows of @batch that were written. */
static MillBatch *
encode_rows (MillAvroOutput *self, MillBatch *batch, const MillBatch *selected, GError **error)
{
  const gsize n_together = CLAMP (
      TOGETHER_BYTES * batch->n_rows / (mill_batch_get_size_bytes (selected) + 1), 1, MAX_TOGETHER);
  g_autoptr (GArray) written
      = g_array_sized_new (FALSE, FALSE, sizeof (guint32), (guint) batch->n_rows);

  mill_avro_binding_set_columns (self->schema.binding, selected->columns);
  for (gsize first = 0, n; first < batch->n_rows; first += n)
    {
      n = MIN (n_together, batch->n_rows - first);
      if (!mill_avro_binding_encode_rows (self->schema.binding, first, n,
                                          mill_avro_file_writer_get_block (self->container)))
        {
          if (!encode_one_by_one (self, batch, first, n, written, error))
            return NULL;
          continue;
        }
      g_array_set_size (written, written->len + (guint) n);
      for (gsize i = 0; i < n; i++)
        g_array_index (written, guint32, written->len - n + i) = (guint32) (first + i);
      if (!mill_avro_file_writer_end_datums (self->container, n, error))
        return NULL;
    }
  self->n_rows += batch->n_rows;
  return written->len == batch->n_rows
             ? mill_batch_ref (batch)
             : mill_batch_new_rows (batch, (gconstpointer) written->data, written->len);
}

static MillBatch *
write_rows (MillOutputStep *base, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillAvroOutput *self = MILL_AVRO_OUTPUT (base);
  g_autoptr (MillBatch) selected = mill_avro_output_fields_select (self->fields, batch);

  if (self->schema.binding)
    return encode_rows (self, batch, selected, error);
  return mill_avro_file_writer_add_datums (self->container, selected->columns[0], error)
             ? mill_batch_ref (batch)
             : NULL;
}

static gboolean
flush_file (MillOutputStep *base, gboolean is_end, GCancellable *cancellable, GError **error)
{
  return mill_avro_file_writer_flush (MILL_AVRO_OUTPUT (base)->container, error);
}

static void
close_file (MillOutputStep *base)
{
  g_clear_pointer (&MILL_AVRO_OUTPUT (base)->container, mill_avro_file_writer_free);
}

static void
stop (MillStep *step)
{
  MillAvroOutput *self = MILL_AVRO_OUTPUT (step);

  MILL_STEP_CLASS (mill_avro_output_parent_class)->stop (step);
  mill_avro_output_schema_clear (&self->schema);
  g_clear_pointer (&self->fields, mill_avro_output_fields_free);
}

/* Get fields: a line for each incoming column. */
static MillTable *
query (MillStep *step,
       const char *name,
       const char *argument,
       MillBatch *sample,
       GCancellable *cancellable,
       GError **error)
{
  if (!g_str_equal (name, "fields"))
    {
      mill_fail (error, _ ("there is no query “%s”"), name);
      return NULL;
    }

  MillTable *table = mill_table_new ();

  for (guint i = 0; sample && i < sample->n_columns; i++)
    mill_table_add (table, "name", mill_layout_get_field (sample->layout, i)->name, NULL);
  return table;
}

static void
mill_avro_output_class_init (MillAvroOutputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);
  MillOutputStepClass *output_class = MILL_OUTPUT_STEP_CLASS (klass);

  step_class->check = check;
  step_class->describe = describe;
  step_class->start = start;
  step_class->stop = stop;
  step_class->query = query;
  output_class->formats = formats;
  output_class->open_file = open_file;
  output_class->write_rows = write_rows;
  output_class->flush_file = flush_file;
  output_class->close_file = close_file;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_avro_output_init (MillAvroOutput *self)
{
}

MILL_PLUGIN_DEFINE { mill_plugin_register_step (mill_avro_output_get_type ()); }
