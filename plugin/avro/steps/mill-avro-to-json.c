/* The Avro to JSON step. Its reader decodes the messages. That gets each incoming batch with more
 * columns behind it, which it passes through: the other fields, and the key's text. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-reader.h"
#include "mill-avro-schema-cache.h"
#include "mill-avro-steps.h"
#include "mill-avro-walk.h"
#include "mill-fail.h"

typedef enum
{
  STYLE_STREAMS,
  STYLE_PLAIN,
  STYLE_AVRO,
} Style;

struct _MillAvroToJson
{
  MillStep parent_instance;
  char *message_field;
  char *key_field;
  char *message_schema_file;
  char *key_schema_file;
  char *message_name;
  char *key_name;
  Style style;
  MillAvroOnError on_error;
  gboolean replace_invalid_utf8;
  MillAvroFieldError field_error;

  MillAvroOptions *options;
  MillAvroReader *reader;
  /* The incoming columns, and those that pass through. */
  MillLayout *extended;
  int message_column;
  /* -1 if no key is decoded. */
  int key_column;
  MillAvroSchema *key_schema;
  MillAvroPrinter printer;
};

G_DEFINE_FINAL_TYPE (MillAvroToJson, mill_avro_to_json, MILL_TYPE_STEP)

#define AT(member) G_STRUCT_OFFSET (MillAvroToJson, member)
#define DEFAULT_KEY_FIELD "avroKey"

static const char *const styles[] = { "streams", "plain", "avro", NULL };
static const char *const reactions[] = { "fail", "skip", NULL };

static const MillSetting settings[] = {
  { "input-avro-message", N_ ("Message field"),
    N_ ("The Binary field with the message. By default it is the only field, or avroMessage."),
    MILL_SETTING_TEXT, AT (message_field), MILL_SETTING_FIELD_NAME },
  { "input-avro-key", N_ ("Key field"),
    N_ ("The Binary field with the key. By default it is avroKey, if there is one."),
    MILL_SETTING_TEXT, AT (key_field), MILL_SETTING_FIELD_NAME },
  { "avro-message-schema-file", N_ ("Message schema"),
    N_ ("The schema file of the messages. With none, each message is a whole Avro file."),
    MILL_SETTING_TEXT, AT (message_schema_file), MILL_SETTING_INPUT_LOCATION },
  { "avro-key-schema-file", N_ ("Key schema"), N_ ("The schema file of the keys."),
    MILL_SETTING_TEXT, AT (key_schema_file), MILL_SETTING_INPUT_LOCATION },
  { "output-json-message", N_ ("Message column"), N_ ("The column for the message’s JSON text."),
    MILL_SETTING_TEXT, AT (message_name), MILL_SETTING_REQUIRED, "jsonMessage" },
  { "output-json-key", N_ ("Key column"), N_ ("The column for the key’s JSON text."),
    MILL_SETTING_TEXT, AT (key_name), MILL_SETTING_REQUIRED, "jsonKey" },
  { "style", N_ ("Style"), N_ ("How the JSON text is written."), MILL_SETTING_CHOICE, AT (style),
    .choices = styles,
    .choice_labels = (const char *const[]){ N_ ("As IBM Streams"), N_ ("Plain JSON"),
                                            N_ ("Avro’s JSON encoding"), NULL } },
  { "on-error", N_ ("Damaged data"), N_ ("What a damaged block or message does to the run."),
    MILL_SETTING_CHOICE, AT (on_error), .choices = reactions,
    .choice_labels
    = (const char *const[]){ N_ ("Fail the run"), N_ ("Skip and report it"), NULL } },
  { "replace-invalid-utf8", N_ ("Replace bytes that are not UTF-8"),
    N_ ("In a string they become U+FFFD, where else it does not convert."), MILL_SETTING_BOOLEAN,
    AT (replace_invalid_utf8) },
  { "field-error", N_ ("Values that do not convert"),
    N_ ("What becomes of a message that has no JSON text, or of its row."), MILL_SETTING_CHOICE,
    AT (field_error), .choices = (const char *const[]){ "auto", "null", "skip", "fail", NULL },
    .choice_labels = (const char *const[]){ N_ ("Automatic"), N_ ("Make them null"),
                                            N_ ("Skip their rows"), N_ ("Fail the run"), NULL } },
  { 0 },
};

static const MillStepInfo info = {
  .id = "avro-to-json",
  .title = N_ ("Avro to JSON"),
  .summary = N_ ("Turns Avro messages and their keys into JSON text."),
  .category = N_ ("Transform"),
  .icon_name = "rowmill-avro-input-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

static gboolean
mill_avro_to_json_check (MillStep *step, GError **error)
{
  const MillAvroToJson *self = MILL_AVRO_TO_JSON (step);

  return *self->message_schema_file || !(*self->key_schema_file || *self->key_field)
         || mill_fail (
             error,
             _ ("keys are decoded only beside messages that are single datums; set avro-message-schema-file"));
}

static gboolean
find_blob (const MillLayout *input,
           const char *setting,
           const char *name,
           int *column,
           GError **error)
{
  if ((*column = mill_layout_find (input, name, error)) < 0
      || (mill_layout_get_field (input, (guint) *column)->type != MILL_ROW_BINARY
          && !mill_fail_quoting (error, _ ("the field %s is not of type Binary"), name)))
    return mill_fail_at (error, setting);
  return TRUE;
}

static gboolean
find_columns (MillAvroToJson *self, const MillLayout *input, GError **error)
{
  const char *message = *self->message_field ? self->message_field
                        : mill_layout_get_n_fields (input) == 1
                            ? mill_layout_get_field (input, 0)->name
                            : "avroMessage";

  self->key_column = -1;
  if (!find_blob (input, "input-avro-message", message, &self->message_column, error))
    return FALSE;

  const int usual_key = mill_layout_find (input, DEFAULT_KEY_FIELD, NULL);
  if (!*self->message_schema_file
      || (!*self->key_field && !*self->key_schema_file
          && (usual_key < 0 || usual_key == self->message_column)))
    return TRUE;

  const char *key = *self->key_field ? self->key_field : DEFAULT_KEY_FIELD;
  return find_blob (input, "input-avro-key", key, &self->key_column, error)
         && (*self->key_schema_file
             || mill_fail_quoting (error, _ ("the keys in the field %s need avro-key-schema-file"),
                                   key));
}

static gboolean
is_passed (const MillAvroToJson *self, guint column)
{
  return (int) column != self->message_column && (int) column != self->key_column;
}

static MillAvroOptions *
new_options (const MillAvroToJson *self, const MillLayout *input)
{
  static const MillAvroStyle json_styles[]
      = { MILL_AVRO_STYLE_STREAMS, MILL_AVRO_STYLE_PLAIN, MILL_AVRO_STYLE_AVRO };
  MillAvroOptions *options = mill_avro_options_new (NULL);

  options->format
      = *self->message_schema_file ? MILL_AVRO_FORMAT_BINARY_DATUM : MILL_AVRO_FORMAT_FILE;
  options->source_field = mill_avro_options_keep_text (
      options, mill_layout_get_field (input, (guint) self->message_column)->name);
  options->schema = self->message_schema_file;
  options->on_error = self->on_error;
  options->field_error = self->field_error;
  options->replace_invalid_utf8 = self->replace_invalid_utf8;
  options->layout.json_style = json_styles[self->style];
  options->layout.json_name = self->message_name;
  return options;
}

static gboolean
prepare_keys (MillAvroToJson *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillAvroSchemaCache) cache
      = mill_avro_schema_cache_new ((const char *const[]){ NULL }, 0, cancellable, NULL);
  MillAvroSchema *schema
      = mill_avro_schema_cache_load (cache, self->key_schema_file, cancellable, error);

  self->key_schema = schema ? mill_avro_schema_ref (schema) : NULL;
  self->printer.style = self->options->layout.json_style;
  self->printer.replaces_invalid_utf8 = self->replace_invalid_utf8;
  self->printer.zone = mill_step_get_timezone (MILL_STEP (self));
  return schema != NULL;
}

static gboolean
mill_avro_to_json_describe (MillStep *step,
                            MillLayout *input,
                            GCancellable *cancellable,
                            GError **error)
{
  MillAvroToJson *self = MILL_AVRO_TO_JSON (step);
  g_autoptr (MillLayout) passed = mill_layout_new ();

  if (!find_columns (self, input, error))
    return FALSE;
  for (guint i = 0; i < mill_layout_get_n_fields (input); i++)
    if (is_passed (self, i))
      mill_layout_add (passed, mill_field_copy (mill_layout_get_field (input, i)));
  if (self->key_column >= 0)
    mill_layout_add (passed, mill_field_new (self->key_name, MILL_STORAGE_UTF8));
  self->extended = mill_layout_copy (input);
  for (guint i = 0; i < mill_layout_get_n_fields (passed); i++)
    mill_layout_add (self->extended, mill_field_copy (mill_layout_get_field (passed, i)));

  self->options = new_options (self, input);
  self->reader = mill_avro_reader_new (self->options, step, self->extended, cancellable, error);
  if (!self->reader || (self->key_column >= 0 && !prepare_keys (self, cancellable, error)))
    return FALSE;
  return mill_avro_reader_describe (self->reader, passed, mill_layout_get_n_fields (input), error);
}

static gboolean
print_key (MillAvroToJson *self,
           const MillColumn *keys,
           guint32 row,
           MillBuffer *out,
           GError **error)
{
  MillAvroPrinter *printer = &self->printer;
  gsize size_bytes;
  const guint8 *key = mill_column_get_bytes (keys, row, &size_bytes);
  MillAvroWalk walk = { .at = key, .end = key + size_bytes };

  if (!mill_avro_walk (&walk, self->key_schema->root, error))
    return FALSE;

  const unsigned long n_left = (unsigned long) (walk.end - walk.at);
  if (n_left > 0)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   g_dngettext (GETTEXT_PACKAGE, "%lu byte is left over after the datum",
                                "%lu bytes are left over after the datum", n_left),
                   n_left);
      return FALSE;
    }

  printer->end = walk.end;
  printer->fault = NULL;
  printer->has_repaired = FALSE;
  mill_avro_print (printer, self->key_schema->root, NULL, key, out);
  if (printer->fault)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, printer->fault);
  else if (printer->has_repaired)
    mill_step_count_faults (MILL_STEP (self), self->key_name, MILL_FAULT_NOT_UTF8, 1, NULL);
  return !printer->fault;
}

/* A row with a bad key goes in @refusals. */
static void
print_keys (MillAvroToJson *self, const MillBatch *batch, MillColumn *texts, GArray *refusals)
{
  const MillColumn *keys = batch->columns[self->key_column];

  for (guint32 row = 0; row < batch->n_rows; row++)
    {
      const gsize start = texts->data.size_bytes;
      GError *failure = NULL;

      if (!mill_column_is_null (keys, row) && print_key (self, keys, row, &texts->data, &failure))
        {
          *(gint32 *) mill_column_reserve (texts, 1) = (gint32) texts->data.size_bytes;
          mill_column_commit (texts, 1, NULL);
          continue;
        }
      texts->data.size_bytes = start;
      mill_column_append_nulls (texts, 1);
      if (failure)
        g_array_append_vals (
            refusals,
            &(MillAvroRefusal){
                row, mill_layout_get_field (batch->layout, (guint) self->key_column)->name,
                failure },
            1);
    }
}

static void
clear_refusal (gpointer refusal)
{
  g_error_free (((MillAvroRefusal *) refusal)->failure);
}

static gboolean
mill_avro_to_json_process (MillStep *step,
                           MillBatch *batch,
                           GCancellable *cancellable,
                           GError **error)
{
  MillAvroToJson *self = MILL_AVRO_TO_JSON (step);
  g_autoptr (MillBatch) extended = mill_batch_new (self->extended);
  g_autoptr (GArray) refusals = g_array_new (FALSE, FALSE, sizeof (MillAvroRefusal));
  guint next = batch->n_columns;

  g_array_set_clear_func (refusals, clear_refusal);
  for (guint i = 0; i < batch->n_columns; i++)
    {
      mill_batch_share_column (extended, i, batch->columns[i]);
      if (is_passed (self, i))
        mill_batch_share_column (extended, next++, batch->columns[i]);
    }
  if (self->key_column >= 0)
    print_keys (self, batch, extended->columns[next], refusals);
  extended->n_rows = batch->n_rows;
  return mill_avro_reader_process (self->reader, extended, refusals, error);
}

static gboolean
mill_avro_to_json_flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  return mill_avro_reader_flush (MILL_AVRO_TO_JSON (step)->reader, last, error);
}

static void
mill_avro_to_json_stop (MillStep *step)
{
  MillAvroToJson *self = MILL_AVRO_TO_JSON (step);

  g_clear_pointer (&self->reader, mill_avro_reader_free);
  g_clear_pointer (&self->options, mill_avro_options_free);
  g_clear_pointer (&self->extended, mill_layout_unref);
  g_clear_pointer (&self->key_schema, mill_avro_schema_unref);
  mill_avro_printer_clear (&self->printer);
}

static void
mill_avro_to_json_class_init (MillAvroToJsonClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->check = mill_avro_to_json_check;
  step_class->describe = mill_avro_to_json_describe;
  step_class->process = mill_avro_to_json_process;
  step_class->flush = mill_avro_to_json_flush;
  step_class->stop = mill_avro_to_json_stop;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_avro_to_json_init (MillAvroToJson *self)
{
}
