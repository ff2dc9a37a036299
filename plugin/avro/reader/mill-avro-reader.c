#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-files.h"
#include "mill-avro-lookups.h"
#include "mill-avro-mixup.h"
#include "mill-avro-provenance.h"
#include "mill-avro-queries.h"
#include "mill-avro-reader.h"
#include "mill-run-extra.h"

/* The layout stops waiting for a schema once this many bytes of rows have come without one. */
#define MAX_WAITING_BYTES (32 * 1024 * 1024)

struct _MillAvroReader
{
  const MillAvroOptions *options;
  MillStep *step;
  GCancellable *cancellable;
  MillAvroSource *source;
  MillAvroLookups *lookups;
  MillAvroScope scope;
  MillAvroOutputLayout *output;
  MillAvroDecoding decoding;
  /* These two are NULL until the layout is fixed. */
  MillAvroPlanCache *plans;
  MillAvroScheduler *scheduler;
  /* Incoming batches that came before any schema, while the layout waits for one. */
  GPtrArray *waiting;
  gsize waiting_bytes;
  guint64 n_rows_read;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroReader, mill_avro_reader_free)

static const char *
get_variable (gpointer step, const char *name)
{
  return mill_step_get_variable (step, name);
}

MillAvroReader *
mill_avro_reader_new (const MillAvroOptions *options,
                      MillStep *step,
                      const MillLayout *input,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (MillAvroReader) reader = g_new0 (MillAvroReader, 1);

  reader->options = options;
  reader->step = step;
  g_set_object (&reader->cancellable, cancellable);
  reader->waiting = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_batch_unref);
  mill_step_limit_warnings (step, options->max_warnings);
  if (!(reader->lookups
        = mill_avro_lookups_new (options->lookups, input, mill_step_get_timezone (step), error))
      || !(reader->source = mill_avro_source_new (options, step, input, cancellable, error)))
    return NULL;
  reader->scope = (MillAvroScope){ mill_avro_lookups_get_variables (reader->lookups), get_variable,
                                   step, options->layout.path_flags };
  return g_steal_pointer (&reader);
}

void
mill_avro_reader_free (MillAvroReader *reader)
{
  /* The scheduler's threads use the rest. */
  g_clear_pointer (&reader->scheduler, mill_avro_scheduler_free);
  g_clear_pointer (&reader->source, mill_avro_source_free);
  g_clear_pointer (&reader->plans, mill_avro_plan_cache_free);
  g_clear_pointer (&reader->output, mill_avro_output_layout_free);
  g_clear_pointer (&reader->decoding.layout, mill_layout_unref);
  g_clear_pointer (&reader->decoding.gathered, mill_layout_unref);
  g_clear_pointer (&reader->lookups, mill_avro_lookups_free);
  g_ptr_array_unref (reader->waiting);
  g_clear_object (&reader->cancellable);
  g_free (reader);
}

static inline gboolean
has_no_data (const MillAvroSource *source, const MillBatch *batch, guint32 row)
{
  return source->data_column
         && mill_column_is_null (mill_member_get_column (source->data_column, batch), row);
}

/* The versions of the registry's subject, where that has a say. */
static gboolean
list_subject (MillAvroReader *reader, MillAvroSchemaSet *set, GError **error)
{
  const MillAvroSource *source = reader->source;

  return !source->by_id || source->schema || source->schema_column
         || mill_avro_schema_by_id_list_subject (source->by_id, set, error);
}

/* Where no incoming row has a say. */
static gboolean
list_schemas_of_settings (MillAvroReader *reader, MillAvroSchemaSet *set, GError **error)
{
  MillAvroSource *source = reader->source;

  if (!mill_avro_source_has_given_schemas (source))
    return source->funcs->list_schemas (source, &(MillAvroRows){ .end = 1 }, set, error);
  mill_avro_files_list_given (source, set);
  return TRUE;
}

static gboolean
list_schemas_of_row (MillAvroReader *reader,
                     const MillBatch *batch,
                     guint32 row,
                     MillAvroSchemaSet *set,
                     GError **error)
{
  MillAvroSource *source = reader->source;
  const MillAvroRows rows = { batch, row, row + 1 };
  GError *failure = NULL;

  if (has_no_data (source, batch, row))
    return TRUE;
  if (!source->schema_column)
    return source->funcs->list_schemas (source, &rows, set, error);

  MillAvroSchema *schema = mill_avro_source_get_row_schema (source, batch, row, &failure);

  if (schema)
    mill_avro_schema_set_add (set, schema, NULL);
  return schema
         || mill_avro_source_defer_fault (
             source, mill_avro_rows_locate (&rows, row, reader->options->schema_field, failure),
             error);
}

/* Whether the columns have the structure and the values that the schemas give them. */
static gboolean
gives_own_types (const MillAvroOptions *options)
{
  return !options->layout.flatten && !options->layout.json_style && !options->binary_as_string
         && !options->raw_logical_types && options->field_error != MILL_AVRO_FIELD_ERROR_NULL;
}

/* Whether writing the default columns would only give the same records again. */
static gboolean
may_keep_encoding (const MillAvroReader *reader)
{
  const MillAvroOptions *options = reader->options;
  const gboolean is_resolved
      = reader->source->schema
        && (mill_avro_options_reads_containers (options) || options->framing);

  return options->keep_encoding && !is_resolved && !reader->source->data_column
         && !reader->output->where && !options->source_info && !options->replace_invalid_utf8
         && options->max_field_length == 0 && !options->layout.on_missing_field
         && !options->layout.on_extra_field;
}

static gboolean
fix_columns (MillAvroReader *reader, gboolean may_change, GError **error)
{
  MillAvroOutputLayout *output = reader->output;
  const gboolean is_faithful = !may_change && gives_own_types (reader->options);

  if (is_faithful && may_keep_encoding (reader)
      && mill_avro_output_layout_fix_datums (output, reader->decoding.layout))
    {
      reader->source->json.options.checks_utf8 = TRUE;
      return TRUE;
    }
  if (!mill_avro_output_layout_fix (output, may_change, reader->decoding.layout, error))
    return FALSE;
  if (is_faithful)
    mill_avro_note_provenance (output, reader->source->data_column != NULL);
  return TRUE;
}

static gboolean
fix_layout (MillAvroReader *reader, GError **error)
{
  const MillAvroOptions *options = reader->options;
  MillAvroSource *source = reader->source;
  MillLayout *layout = reader->decoding.layout;
  const MillAvroWhere *where = reader->output->where;
  const gboolean may_change = mill_avro_source_has_schemas_in_rows (source)
                              || (source->by_id && !mill_avro_source_has_given_schemas (source));

  if ((where && !mill_avro_where_check_paths (where, reader->output->schemas, error))
      || !fix_columns (reader, may_change, error))
    return FALSE;
  reader->decoding.gathered = mill_layout_copy (layout);
  reader->decoding.where = where ? mill_avro_where_get_expression (where) : NULL;
  if (where
      && !mill_avro_where_add_fields (where, reader->output->schemas, may_change,
                                      reader->decoding.gathered, error))
    return FALSE;
  if (options->source_info)
    {
      mill_layout_add (layout, mill_field_new ("source_path", MILL_STORAGE_UTF8));
      mill_layout_add (layout, mill_field_new ("block_offset", MILL_STORAGE_INT64));
      mill_layout_add (layout, mill_field_new ("record_number", MILL_STORAGE_INT64));
    }
  reader->decoding.projection = reader->output->projection;
  reader->decoding.type_sources = reader->output->type_sources;
  source->plans = reader->plans
      = mill_avro_plan_cache_new (reader->output, mill_step_get_n_threads (reader->step),
                                  source->by_id && !source->schema_column);
  source->scheduler = reader->scheduler = mill_avro_scheduler_new (
      reader->step, &reader->decoding, (gsize) options->max_block_size, reader->cancellable);
  return mill_step_set_layout (reader->step, layout, error);
}

gboolean
mill_avro_reader_describe (MillAvroReader *reader,
                           const MillLayout *passed,
                           guint first_passed,
                           GError **error)
{
  const MillAvroOptions *options = reader->options;

  reader->decoding = (MillAvroDecoding){
    .layout = passed ? mill_layout_copy (passed) : mill_layout_new (),
    .n_passed = passed ? mill_layout_get_n_fields (passed) : 0,
    .first_passed = first_passed,
    .has_source_info = options->source_info,
    .siblings = options->layout.siblings,
    .drops_empty = options->drop_empty,
    .style = options->layout.json_style ?: MILL_AVRO_STYLE_PLAIN,
    .zone = mill_step_get_timezone (reader->step),
    .skips_damage = mill_avro_source_skips_damage (reader->source),
    .field_error = options->field_error,
    .replaces_invalid_utf8 = options->replace_invalid_utf8,
    .rounds_integers = options->rounds_integers,
    .max_field_bytes = (gsize) options->max_field_length,
    .rejects_rows = mill_step_has_error_hop (reader->step),
    .max_rows = (guint64) options->limit,
  };
  reader->output = mill_avro_output_layout_new (&options->layout, &reader->scope, reader->step,
                                                reader->cancellable, error);
  if (!reader->output)
    return FALSE;
  reader->source->where = reader->output->where;

  MillAvroSchemaSet *set = reader->output->schemas;
  const gboolean needs_schema = mill_avro_output_layout_needs_schema (reader->output);

  if (needs_schema && !list_subject (reader, set, error))
    return FALSE;
  if (mill_avro_source_has_schemas_in_rows (reader->source))
    return (needs_schema && set->schemas->len == 0) || fix_layout (reader, error);

  /* Whole records need no look at the files' headers first. */
  if ((!options->layout.json_style || needs_schema)
      && !list_schemas_of_settings (reader, set, error))
    return FALSE;
  return fix_layout (reader, error);
}

gboolean
mill_avro_reader_produce (MillAvroReader *reader, GError **error)
{
  MillAvroSource *source = reader->source;

  return source->funcs->read (source, &(MillAvroRows){ .end = 1, .schema = source->schema }, error)
         && mill_avro_scheduler_drain (reader->scheduler, FALSE, error);
}

/* The first of @rows gives one row of nulls. */
static gboolean
add_null (MillAvroReader *reader, const MillAvroRows *rows, GError **error)
{
  MillAvroPiece piece = { { .input_row = rows->first },
                          MILL_AVRO_PIECE_NULL,
                          .number = rows->n_before + rows->first + 1 };

  return mill_avro_scheduler_begin_record (reader->scheduler, reader->options->source_field, error)
         && mill_avro_scheduler_end_record (reader->scheduler, &piece, error);
}

/* Reads the first of @rows, which has a schema of its own. */
static gboolean
read_with_row_schema (MillAvroReader *reader, MillAvroRows rows, GError **error)
{
  MillAvroSource *source = reader->source;
  GError *failure = NULL;

  if (!(rows.schema = mill_avro_source_get_row_schema (source, rows.batch, rows.first, &failure)))
    return mill_avro_source_report_fault (
        source, rows.first,
        mill_avro_rows_locate (&rows, rows.first, reader->options->schema_field, failure), error);

  /* The schema cache may forget it while the schemas of many files come and go. */
  G_GNUC_UNUSED g_autoptr (MillAvroSchema) kept = mill_avro_schema_ref (rows.schema);

  return source->funcs->read (source, &rows, error);
}

static gboolean
read_rows (MillAvroReader *reader,
           const MillBatch *batch,
           guint32 first,
           guint32 end,
           GError **error)
{
  MillAvroSource *source = reader->source;
  MillAvroRows rows = { batch, first, first, reader->n_rows_read, source->schema };
  gboolean ok = TRUE;

  for (; ok && rows.first < end; rows.first = rows.end)
    {
      rows.end++;
      if (has_no_data (source, batch, rows.first))
        ok = add_null (reader, &rows, error);
      else if (source->schema_column)
        ok = read_with_row_schema (reader, rows, error);
      else
        {
          while (rows.end < end && !has_no_data (source, batch, rows.end))
            rows.end++;
          ok = source->funcs->read (source, &rows, error);
        }
    }
  return ok;
}

static gboolean
read_batch (MillAvroReader *reader, MillBatch *batch, const GArray *refusals, GError **error)
{
  MillAvroSource *source = reader->source;
  g_autoptr (GPtrArray) operands
      = mill_avro_lookups_new_operands (reader->lookups, reader->decoding.projection, batch);
  const MillAvroRows all = { batch, .n_before = reader->n_rows_read };
  guint32 row = 0, n_rows = (guint32) batch->n_rows;

  if (reader->options->reads_files_once && !source->data_column)
    n_rows = reader->n_rows_read == 0;
  if (source->by_id)
    mill_avro_schema_by_id_forget_unknown (source->by_id);
  if (!mill_avro_scheduler_set_input (reader->scheduler, batch, operands, error))
    return FALSE;
  for (guint i = 0; refusals && i < refusals->len; i++)
    {
      const MillAvroRefusal *refusal = &g_array_index (refusals, MillAvroRefusal, i);

      if (!read_rows (reader, batch, row, refusal->row, error)
          || !mill_avro_source_report_fault (
              source, refusal->row,
              mill_avro_rows_locate (&all, refusal->row, refusal->field,
                                     g_error_copy (refusal->failure)),
              error))
        return FALSE;
      row = refusal->row + 1;
    }
  if (!read_rows (reader, batch, row, n_rows, error))
    return FALSE;
  reader->n_rows_read += n_rows;
  return mill_avro_scheduler_set_input (reader->scheduler, NULL, NULL, error);
}

static gboolean
stop_waiting (MillAvroReader *reader, GError **error)
{
  if (!fix_layout (reader, error))
    return FALSE;
  for (guint i = 0; i < reader->waiting->len; i++)
    if (!read_batch (reader, reader->waiting->pdata[i], NULL, error))
      return FALSE;
  g_ptr_array_set_size (reader->waiting, 0);
  return TRUE;
}

gboolean
mill_avro_reader_process (MillAvroReader *reader,
                          MillBatch *batch,
                          const GArray *refusals,
                          GError **error)
{
  MillAvroSchemaSet *set = reader->output->schemas;

  if (reader->scheduler)
    return read_batch (reader, batch, refusals, error);
  for (guint32 row = 0; row < batch->n_rows && set->schemas->len == 0; row++)
    if (!list_schemas_of_row (reader, batch, row, set, error))
      return FALSE;
  g_ptr_array_add (reader->waiting, mill_batch_ref (batch));
  reader->waiting_bytes += mill_batch_get_size_bytes (batch);
  return (set->schemas->len == 0 && reader->waiting_bytes < MAX_WAITING_BYTES)
         || stop_waiting (reader, error);
}

gboolean
mill_avro_reader_flush (MillAvroReader *reader, gboolean last, GError **error)
{
  /* The run puts a checkpoint off while a step has taken rows and has no layout. */
  if (!reader->scheduler && !last)
    return TRUE;
  return (reader->scheduler || stop_waiting (reader, error))
         && mill_avro_scheduler_drain (reader->scheduler, last, error);
}

const char *
mill_avro_reader_find_mixup (MillAvroReader *reader, const MillBatch *batch)
{
  return mill_avro_source_find_mixup (reader->source, batch);
}

MillTable *
mill_avro_reader_query (MillAvroReader *reader,
                        const char *name,
                        const char *argument,
                        const MillBatch *sample,
                        GError **error)
{
  g_autoptr (MillAvroSchemaSet) set
      = mill_avro_schema_set_new (&reader->options->layout, reader->cancellable);
  const gboolean is_in_rows = mill_avro_source_has_schemas_in_rows (reader->source);

  if (!list_subject (reader, set, error)
      || (!is_in_rows && !list_schemas_of_settings (reader, set, error)))
    return NULL;
  for (guint32 row = 0; is_in_rows && sample && row < sample->n_rows; row++)
    if (!list_schemas_of_row (reader, sample, row, set, error))
      return NULL;
  return mill_avro_query (set, &reader->scope, reader->step, name, argument,
                          is_in_rows ? _ ("none of the first incoming rows has a schema")
                                     : _ ("there is no schema yet; name an Avro file or a schema"),
                          error);
}
