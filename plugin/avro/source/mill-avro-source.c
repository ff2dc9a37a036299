/* What the kinds of source share: their schemas, their programs and what becomes of a fault. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-datums.h"
#include "mill-avro-source.h"
#include "mill-fail.h"
#include "mill-location.h"
#include "mill-message.h"
#include "mill-row-place.h"

static gboolean
find_column (const MillLayout *input,
             const char *setting,
             const char *name,
             MillMember **column,
             GError **error)
{
  if (!*name || !input)
    return TRUE;
  if ((*column = mill_member_find (input, name, error)))
    {
      const MillRowType type = mill_member_get_column_type (*column);
      g_autofree char *quoted = mill_message_quote (name, -1);

      if (type == MILL_ROW_STRING || type == MILL_ROW_BINARY)
        return TRUE;
      mill_fail (error, _ ("the field %s is of type %s, not String or Binary"), quoted,
                 mill_row_type_names[type]);
    }
  return mill_fail_at (error, setting);
}

static gboolean
load_schemas (MillAvroSource *source, GError **error)
{
  const MillAvroOptions *options = source->options;
  MillAvroSchema *schema = NULL;

  source->schema_cache = mill_avro_schema_cache_new ((const char *const *) options->schema_imports,
                                                     mill_avro_options_get_parse_flags (options),
                                                     source->cancellable, error);
  if (!source->schema_cache)
    return FALSE;
  if (*options->schema || *options->schema_text)
    {
      schema = *options->schema
                   ? mill_avro_schema_cache_load (source->schema_cache, options->schema,
                                                  source->cancellable, error)
                   : mill_avro_schema_cache_parse_setting (source->schema_cache, "schema-text",
                                                           options->schema_text, error);
      if (!schema)
        return FALSE;
      source->schema = mill_avro_schema_ref (schema);
    }
  if (options->framing)
    source->by_id = mill_avro_schema_by_id_new (options, source->schema_cache, schema,
                                                source->cancellable, error);
  return source->by_id || !options->framing;
}

MillAvroSource *
mill_avro_source_new (const MillAvroOptions *options,
                      MillStep *step,
                      const MillLayout *input,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (MillAvroSource) source = g_new0 (MillAvroSource, 1);

  source->options = options;
  source->step = step;
  source->cancellable = cancellable;
  source->kept_open = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                             mill_avro_options_reads_containers (options)
                                                 ? (GDestroyNotify) mill_avro_container_free
                                                 : (GDestroyNotify) mill_avro_datums_free);
  source->json.style = options->datum_style;
  source->json.options.zone = mill_step_get_timezone (step);
  source->header_schema_name = _ ("the header’s schema");
  source->row_schema_name = _ ("the schema");
  if (!find_column (input, "source-field", options->source_field, &source->data_column, error)
      || !find_column (input, "schema-field", options->schema_field, &source->schema_column, error)
      || !find_column (input, "schema-id-field", options->schema_id_field, &source->id_column,
                       error)
      || !load_schemas (source, error))
    return NULL;

  source->has_locations = options->source_field_holds == MILL_AVRO_FIELD_HAS_LOCATION;
  if (options->source_field_holds == MILL_AVRO_FIELD_AUTO && source->data_column
      && mill_avro_options_reads_containers (options))
    source->has_locations = source->data_column->field->type == MILL_ROW_STRING;
  if (mill_avro_options_reads_containers (options))
    source->funcs = &mill_avro_container_source;
  else if (source->data_column && !source->has_locations)
    source->funcs = &mill_avro_message_source;
  else
    source->funcs = &mill_avro_datum_source;
  return g_steal_pointer (&source);
}

static void
clear_writer (MillAvroWriter *writer)
{
  g_clear_pointer (&writer->schema, mill_avro_schema_unref);
  g_clear_pointer (&writer->program, mill_avro_program_unref);
}

void
mill_avro_source_free (MillAvroSource *source)
{
  for (guint i = 0; i < MILL_AVRO_N_WRITERS; i++)
    clear_writer (&source->writers[i]);
  mill_avro_json_encoder_clear (&source->json);
  g_hash_table_unref (source->kept_open);
  g_clear_pointer (&source->files, g_array_unref);
  g_clear_error (&source->listing_error);
  g_free (source->data_column);
  g_free (source->schema_column);
  g_free (source->id_column);
  g_free (source->partition);
  g_free (source->listed_keys);
  g_clear_pointer (&source->by_id, mill_avro_schema_by_id_free);
  g_clear_pointer (&source->schema, mill_avro_schema_unref);
  g_clear_pointer (&source->schema_cache, mill_avro_schema_cache_free);
  g_free (source);
}

gboolean
mill_avro_source_has_given_schemas (const MillAvroSource *source)
{
  return source->schema || (source->by_id && !*source->options->registry.urls);
}

gboolean
mill_avro_source_has_schemas_in_rows (const MillAvroSource *source)
{
  return source->schema_column != NULL
         || (source->data_column && !mill_avro_source_has_given_schemas (source));
}

gboolean
mill_avro_source_skips_damage (const MillAvroSource *source)
{
  return source->options->on_error == MILL_AVRO_ON_ERROR_SKIP
         || mill_step_has_error_hop (source->step);
}

/* Data must not make the step read its standard input, or reach out to a server, unasked. */
char *
mill_avro_source_dup_location (const MillAvroSource *source,
                               const MillColumn *column,
                               guint32 row,
                               GError **error)
{
  gsize size_bytes;
  const char *cell = (const char *) mill_column_get_bytes (column, row, &size_bytes);
  g_autofree char *text = g_strndup (cell, size_bytes);

  if (size_bytes == 0 || strlen (text) != size_bytes)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, _ ("this is not a location"));
  else if (mill_location_is_remote (text) && !source->options->allow_remote)
    {
      g_autofree char *name = mill_location_dup_display_name (text),
                      *quoted = mill_message_quote (name, -1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("%s is remote, which a location from a field may be only with allow-remote"),
                   quoted);
    }
  else
    return mill_step_resolve_location (source->step, g_str_equal (text, "-") ? "./-" : text);
  return NULL;
}

MillAvroSchema *
mill_avro_source_get_row_schema (MillAvroSource *source,
                                 const MillBatch *batch,
                                 guint32 row,
                                 GError **error)
{
  const MillColumn *column = mill_member_get_column (source->schema_column, batch);
  MillAvroSchema *fallback = source->schema, *schema = NULL;
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (column, row, &size_bytes);

  if (size_bytes == 0 && !fallback)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                         _ ("this row has data, but no schema"));
  if (size_bytes == 0)
    return fallback;
  if (source->options->schema_field_holds == MILL_AVRO_HOLDS_ITSELF)
    return mill_avro_schema_cache_parse (source->schema_cache, source->row_schema_name, text,
                                         size_bytes, error);

  g_autofree char *location
      = mill_avro_source_dup_location (source, column, row, fallback ? NULL : error);

  if (location)
    schema = mill_avro_schema_cache_load (source->schema_cache, location, source->cancellable,
                                          fallback ? NULL : error);
  return schema ?: fallback;
}

char *
mill_avro_rows_describe (const MillAvroRows *rows, guint32 row, const char *field)
{
  const MillAvroPiece piece
      = { .kind = MILL_AVRO_PIECE_MESSAGE, .number = rows->n_before + row + 1 };
  g_autofree char *name = mill_batch_add_place (rows->batch, row, field);

  return mill_avro_piece_describe (&piece, name, -1);
}

GError *
mill_avro_rows_locate (const MillAvroRows *rows, guint32 row, const char *field, GError *failure)
{
  g_autofree char *place = mill_avro_rows_describe (rows, row, field);

  mill_fail_at (&failure, place);
  return failure;
}

/* Whether @failure is the fault of one file or row alone. That holds for damage, for a file that a
 * row names and that is not there, and for a path that a row's own schema lacks. */
static gboolean
is_skippable (const MillAvroSource *source, const GError *failure)
{
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return source->data_column || source->schema_column;
  if (g_error_matches (failure, MILL_ERROR, MILL_ERROR_SETTINGS))
    return mill_avro_source_has_schemas_in_rows (source) && mill_step_has_error_hop (source->step);
  return g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA);
}

gboolean
mill_avro_source_defer_fault (const MillAvroSource *source, GError *failure, GError **error)
{
  const gboolean can_wait
      = mill_avro_source_skips_damage (source) && is_skippable (source, failure);

  g_propagate_error (can_wait ? NULL : error, failure);
  return can_wait;
}

gboolean
mill_avro_source_report_fault (MillAvroSource *source, guint32 row, GError *failure, GError **error)
{
  if (!is_skippable (source, failure))
    {
      g_propagate_error (error, failure);
      return FALSE;
    }

  g_autoptr (GError) damage = failure;

  return mill_avro_scheduler_add_damage (source->scheduler, damage->message, row,
                                         source->funcs == &mill_avro_message_source ? 1 : -1,
                                         error);
}

void
mill_avro_source_set_partition (MillAvroSource *source, const char *partition)
{
  if (g_strcmp0 (source->partition, partition) == 0)
    return;
  g_free (source->partition);
  source->partition = g_strdup (partition);
  for (guint i = 0; i < MILL_AVRO_N_WRITERS; i++)
    clear_writer (&source->writers[i]);
}

MillAvroProgram *
mill_avro_source_get_program (MillAvroSource *source,
                              MillAvroSchema *writer,
                              MillAvroSchema *reader,
                              const char *name,
                              GError **error)
{
  MillAvroProgram *program
      = mill_avro_plan_cache_get (source->plans, writer, reader, source->partition, error);

  /* A table's files all have the same slip, so once is enough. */
  const char *slip = (reader ?: writer)->warning;

  if (program && slip && !source->has_told_of_slip)
    mill_step_warn (source->step, "%s: %s", name, slip);
  source->has_told_of_slip |= program && slip;
  if (program && program->warning)
    mill_step_warn (source->step, "%s: %s", name, program->warning);
  return program;
}

const MillAvroWriter *
mill_avro_source_load_writer (MillAvroSource *source,
                              MillAvroWriter *slot,
                              const MillAvroId *id,
                              MillAvroSchema *row_schema,
                              const char *name,
                              GError **error)
{
  MillAvroSchema *schema
      = source->by_id ? mill_avro_schema_by_id_get (source->by_id, id, error) : row_schema;

  if (!schema)
    return NULL;

  MillAvroProgram *program = mill_avro_source_get_program (
      source, schema, source->by_id ? row_schema : NULL, name, error);

  if (!program && source->by_id)
    {
      g_autofree char *text = mill_avro_id_to_string (id);

      g_prefix_error (error, _ ("schema id %s: "), text);
    }
  if (!program)
    return NULL;
  clear_writer (slot);
  *slot = (MillAvroWriter){
    *id,
    row_schema ? row_schema->serial : 0,
    mill_avro_schema_ref (schema),
    mill_avro_program_ref (program),
    source->options->framing == MILL_AVRO_FRAMING_CONFLUENT
        && schema->root->kind == MILL_AVRO_BYTES,
  };
  return slot;
}
