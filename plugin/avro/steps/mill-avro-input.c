/* The Avro Input step: its settings become the options of a reader, which does the work. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-druid.h"
#include "mill-avro-input-private.h"
#include "mill-fail.h"

G_DEFINE_FINAL_TYPE (MillAvroInput, mill_avro_input, MILL_TYPE_STEP)

static gboolean
mill_avro_input_check (MillStep *step, GError **error)
{
  const MillAvroInput *self = MILL_AVRO_INPUT (step);
  g_autoptr (MillAvroOptions) options = mill_avro_options_new (&self->settings);

  mill_avro_pdi_apply (self->pdi, NULL, options);
  if (!*self->druid_spec)
    return mill_avro_options_check (options, mill_step_has_input (step), error);

  /* The rest waits until the spec is loaded. */
  if (options->framing || options->format != MILL_AVRO_FORMAT_FILE || options->layout.json_style
      || mill_table_get_n_lines (options->layout.fields) > 0)
    return mill_fail (
        error, _ ("druid-spec sets the format, the framing and the fields; leave those out"));
  return mill_avro_options_check_source (options, error);
}

static gboolean
make_reader (MillAvroInput *self,
             const MillLayout *input,
             GCancellable *cancellable,
             GError **error)
{
  MillStep *step = MILL_STEP (self);

  self->options = mill_avro_options_new (&self->settings);
  mill_avro_pdi_apply (self->pdi, input, self->options);
  if (*self->druid_spec
      && !(mill_avro_druid_apply (self->druid_spec, step, self->options, cancellable, error)
           && mill_avro_options_check (self->options, mill_step_has_input (step), error)))
    return FALSE;
  self->reader = mill_avro_reader_new (self->options, step, input, cancellable, error);
  return self->reader != NULL;
}

static gboolean
mill_avro_input_describe (MillStep *step,
                          MillLayout *input,
                          GCancellable *cancellable,
                          GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  if (!make_reader (self, input, cancellable, error))
    return FALSE;
  if (self->pass_through || !*self->pass_field || !input)
    return mill_avro_reader_describe (self->reader, self->pass_through ? input : NULL, 0, error);

  g_autoptr (MillLayout) passed = mill_layout_new ();
  const int column = mill_layout_find (input, self->pass_field, error);

  if (column < 0)
    return mill_fail_at (error, "pass-field");
  mill_layout_add (passed, mill_field_copy (mill_layout_get_field (input, (guint) column)));
  return mill_avro_reader_describe (self->reader, passed, (guint) column, error);
}

static gboolean
mill_avro_input_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  return mill_avro_reader_produce (MILL_AVRO_INPUT (step)->reader, error);
}

/* Returns FALSE. */
static gboolean
explain_failure (const char *mixup, GError **error)
{
  if (mixup && error && *error && !g_error_matches (*error, MILL_ERROR, MILL_ERROR_ENOUGH)
      && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_autofree char *message = (*error)->message;

      (*error)->message = g_strconcat (message, "; ", mixup, NULL);
    }
  return FALSE;
}

/* Where faults do not end the run, the advice would have no error to go with. */
static void
look_for_mixup (MillAvroInput *self, const MillBatch *batch)
{
  MillStep *step = MILL_STEP (self);

  self->has_seen_rows = TRUE;
  self->mixup = mill_avro_reader_find_mixup (self->reader, batch);
  if (self->mixup
      && (self->options->on_error == MILL_AVRO_ON_ERROR_SKIP || mill_step_has_error_hop (step)))
    mill_step_warn (step, "%s", self->mixup);
}

static gboolean
mill_avro_input_process (MillStep *step,
                         MillBatch *batch,
                         GCancellable *cancellable,
                         GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  if (!self->has_seen_rows)
    look_for_mixup (self, batch);
  return mill_avro_reader_process (self->reader, batch, NULL, error)
         || explain_failure (self->mixup, error);
}

static gboolean
mill_avro_input_flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  return mill_avro_reader_flush (MILL_AVRO_INPUT (step)->reader, last, error)
         || explain_failure (MILL_AVRO_INPUT (step)->mixup, error);
}

static MillTable *
list_incoming (const MillBatch *sample)
{
  MillTable *table = mill_table_new ();

  for (guint i = 0; sample && i < sample->n_columns; i++)
    mill_table_add (table, "name", mill_layout_get_field (sample->layout, i)->name, NULL);
  return table;
}

static MillTable *
mill_avro_input_query (MillStep *step,
                       const char *name,
                       const char *argument,
                       MillBatch *sample,
                       GCancellable *cancellable,
                       GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  if (g_str_equal (name, "lookups"))
    return list_incoming (sample);
  if (!make_reader (self, sample ? sample->layout : NULL, cancellable, error))
    return NULL;

  MillTable *answer = mill_avro_reader_query (self->reader, name, argument, sample, error);

  if (!answer && sample)
    explain_failure (mill_avro_reader_find_mixup (self->reader, sample), error);
  return answer;
}

static void
mill_avro_input_stop (MillStep *step)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  g_clear_pointer (&self->reader, mill_avro_reader_free);
  g_clear_pointer (&self->options, mill_avro_options_free);
}

static void
mill_avro_input_finalize (GObject *object)
{
  mill_avro_input_stop (MILL_STEP (object));
  G_OBJECT_CLASS (mill_avro_input_parent_class)->finalize (object);
}

static void
mill_avro_input_class_init (MillAvroInputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mill_avro_input_finalize;
  step_class->check = mill_avro_input_check;
  step_class->describe = mill_avro_input_describe;
  step_class->produce = mill_avro_input_produce;
  step_class->process = mill_avro_input_process;
  step_class->flush = mill_avro_input_flush;
  step_class->stop = mill_avro_input_stop;
  step_class->query = mill_avro_input_query;
  mill_step_class_set_info (step_class, &mill_avro_input_info);
}

static void
mill_avro_input_init (MillAvroInput *self)
{
}
