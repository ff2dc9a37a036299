/* The Avro Input step, from its layout to its last row. */

#include "config.h"

#include "mill-avro-druid.h"
#include "mill-avro-input-private.h"

/* The layout stops waiting for a schema once this many bytes of rows have come without one. */
#define MAX_WAITING_BYTES (32 * 1024 * 1024)

G_DEFINE_FINAL_TYPE (MillAvroInput, mill_avro_input, MILL_TYPE_STEP)

static gboolean
discover_fields (MillAvroInput *self, const GArray *known, GError **error)
{
  g_autoptr (MillTable) fields = mill_avro_druid_discover (&self->settings, known, error);

  if (!fields)
    return FALSE;
  mill_avro_shaper_free (self->shaper);
  g_object_set (self, "fields", fields, NULL);
  return (self->shaper = mill_avro_shaper_new (&self->settings, &self->scope, error)) != NULL;
}

static gboolean
fix_layout (MillAvroInput *self, const GArray *known, GError **error)
{
  MillStep *step = self->step;
  const MillAvroSettings *settings = &self->settings;
  const MillLayout *passed = settings->pass_through ? self->input : self->passed;
  g_autoptr (MillLayout) layout = passed ? mill_layout_copy (passed) : mill_layout_new ();
  const guint n_passed = mill_layout_get_n_fields (layout);

  if (settings->discovery && !discover_fields (self, known, error))
    return FALSE;
  if (!mill_avro_shaper_fix (self->shaper, step, known, mill_avro_input_may_meet_new_schemas (self),
                             layout, error))
    return FALSE;
  if (settings->source_info)
    {
      mill_layout_add (layout, mill_field_new ("source_path", MILL_STORAGE_UTF8));
      mill_layout_add (layout, mill_field_new ("block_offset", MILL_STORAGE_INT64));
      mill_layout_add (layout, mill_field_new ("record_number", MILL_STORAGE_INT64));
    }

  self->decoding = (MillAvroDecoding){
    .projection = mill_avro_shaper_get_projection (self->shaper),
    .layout = mill_layout_ref (layout),
    .n_passed = n_passed,
    .first_passed = passed ? mill_layout_get_n_fields (self->input) - n_passed : 0,
    .has_source_info = settings->source_info,
    .siblings = settings->siblings,
    .drops_empty = settings->drop_empty,
    .style = settings->json_style ? settings->json_style : MILL_AVRO_STYLE_PLAIN,
    .zone = mill_step_get_timezone (step),
    .skips_damage = mill_avro_input_skips_damage (self),
    .field_error = settings->field_error,
    .replaces_invalid_utf8 = settings->replace_invalid_utf8,
    .rounds_integers = settings->pdi != MILL_AVRO_PDI_NONE,
    .max_field_bytes = (gsize) settings->max_field_length,
    .rejects_rows = mill_step_has_error_hop (step),
    .max_rows = (guint64) settings->limit,
  };
  self->feed = mill_avro_scheduler_new (step, &self->decoding, (gsize) settings->max_block_size,
                                        self->cancellable);
  return mill_step_set_layout (step, layout, error);
}

static gboolean
mill_avro_input_describe (MillStep *step,
                          MillLayout *input,
                          GCancellable *cancellable,
                          GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);
  g_autoptr (GArray) known = mill_avro_known_new ();

  if (!mill_avro_input_prepare (self, input, cancellable, error)
      || !(self->shaper = mill_avro_shaper_new (&self->settings, &self->scope, error)))
    return FALSE;
  if (mill_avro_input_has_schemas_in_rows (self))
    return mill_avro_shaper_needs_schema (self->shaper) || fix_layout (self, known, error);

  /* Whole records need no look at the files' headers first. */
  return (self->settings.json_style
          || mill_avro_input_find_schemas (self, NULL, FALSE, known, error))
         && fix_layout (self, known, error);
}

static gboolean
mill_avro_input_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  return mill_avro_input_feed (self, NULL, NULL, error)
         && mill_avro_scheduler_drain (self->feed, FALSE, error);
}

static gboolean
stop_waiting (MillAvroInput *self, const GArray *known, GError **error)
{
  if (!fix_layout (self, known, error))
    return FALSE;
  for (guint i = 0; i < self->waiting->len; i++)
    if (!mill_avro_input_feed (self, self->waiting->pdata[i], NULL, error))
      return FALSE;
  g_ptr_array_set_size (self->waiting, 0);
  return TRUE;
}

static gboolean
mill_avro_input_process (MillStep *step,
                         MillBatch *batch,
                         GCancellable *cancellable,
                         GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  if (self->feed)
    return mill_avro_input_feed (self, batch, NULL, error);

  g_autoptr (GArray) known = mill_avro_known_new ();
  if (!mill_avro_input_find_schemas (self, batch, TRUE, known, error))
    return FALSE;
  g_ptr_array_add (self->waiting, mill_batch_ref (batch));
  self->waiting_bytes += mill_batch_get_size_bytes (batch);
  return (known->len == 0 && self->waiting_bytes < MAX_WAITING_BYTES)
         || stop_waiting (self, known, error);
}

static gboolean
mill_avro_input_flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);
  g_autoptr (GArray) none = mill_avro_known_new ();

  if (!self->feed && !last && self->waiting->len == 0)
    return TRUE;
  return (self->feed || stop_waiting (self, none, error))
         && mill_avro_scheduler_drain (self->feed, last, error);
}

static void
mill_avro_input_stop (MillStep *step)
{
  MillAvroInput *self = MILL_AVRO_INPUT (step);

  /* The feed's threads use the rest. */
  g_clear_pointer (&self->feed, mill_avro_scheduler_free);
  mill_avro_input_clear_messages (self);
  g_clear_pointer (&self->shaper, mill_avro_shaper_free);
  g_clear_pointer (&self->decoding.layout, mill_layout_unref);
  g_clear_pointer (&self->lookups, mill_avro_lookups_free);
  g_clear_pointer (&self->waiting, g_ptr_array_unref);
  g_clear_pointer (&self->opened, g_hash_table_unref);
  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_clear_pointer (&self->schema, mill_avro_schema_unref);
  g_clear_pointer (&self->schema_cache, mill_avro_schema_cache_free);
  g_clear_pointer (&self->input, mill_layout_unref);
  g_clear_pointer (&self->passed, mill_layout_unref);
  g_clear_object (&self->cancellable);
  mill_avro_json_encoder_clear (&self->json);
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
  self->step = MILL_STEP (self);
  self->settings.json_name = "json";
}
