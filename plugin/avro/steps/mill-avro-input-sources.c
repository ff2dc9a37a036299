/* Where Avro Input's data and schemas come from: the settings, files, or each incoming row. The
 * same walk first finds the schemas that decide the columns, and then feeds the data. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-druid.h"
#include "mill-avro-input-private.h"
#include "mill-location.h"
#include "mill-message.h"
#include "mill-run-extra.h"

gboolean
mill_avro_input_skips_damage (MillAvroInput *self)
{
  return self->settings.on_error == MILL_AVRO_ON_ERROR_SKIP || mill_step_has_error_hop (self->step);
}

/* Whether the settings have the schemas that decide the columns. */
static gboolean
has_schemas_in_settings (const MillAvroInput *self)
{
  return self->schema || (self->writers && !*self->settings.registry.urls);
}

gboolean
mill_avro_input_has_schemas_in_rows (const MillAvroInput *self)
{
  return self->schema_column >= 0 || (!has_schemas_in_settings (self) && self->source_column >= 0);
}

gboolean
mill_avro_input_may_meet_new_schemas (const MillAvroInput *self)
{
  return mill_avro_input_has_schemas_in_rows (self)
         || (self->writers && !has_schemas_in_settings (self));
}

static gboolean
find_column (const MillLayout *input,
             const char *setting,
             const char *name,
             int *column,
             GError **error)
{
  *column = -1;
  if (!*name || !input)
    return TRUE;
  if ((*column = mill_layout_find (input, name, error)) >= 0)
    {
      const MillRowType type = mill_layout_get_field (input, (guint) *column)->type;
      g_autofree char *quoted = mill_message_quote (name, -1);

      if (type == MILL_ROW_STRING || type == MILL_ROW_BINARY)
        return TRUE;
      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("the field %s is of type %s, not String or Binary"), quoted,
                   mill_row_type_names[type]);
    }
  g_prefix_error (error, "%s: ", setting);
  return FALSE;
}

static gboolean
load_schema (MillAvroInput *self, GError **error)
{
  const MillAvroSettings *settings = &self->settings;
  MillAvroSchema *schema;

  if (*settings->schema)
    schema = mill_avro_schema_cache_load (self->schema_cache, settings->schema, self->cancellable,
                                          error);
  else if (!*settings->schema_text)
    return TRUE;
  else if (!(schema = mill_avro_schema_cache_parse (self->schema_cache, "schema-text",
                                                    settings->schema_text,
                                                    strlen (settings->schema_text), error))
           && error)
    (*error)->code = MILL_ERROR_SETTINGS;
  self->schema = schema ? mill_avro_schema_ref (schema) : NULL;
  return schema != NULL;
}

static const char *
get_variable (gpointer step, const char *name)
{
  return mill_step_get_variable (step, name);
}

static gboolean
apply_druid_spec (MillAvroInput *self, GError **error)
{
  self->has_applied_spec = TRUE;
  return mill_avro_druid_apply (MILL_STEP (self), &self->settings, self->cancellable, error)
         && mill_avro_input_check (MILL_STEP (self), error);
}

gboolean
mill_avro_input_prepare (MillAvroInput *self,
                         MillLayout *input,
                         GCancellable *cancellable,
                         GError **error)
{
  const MillAvroSettings *settings = &self->settings;

  g_set_object (&self->cancellable, cancellable);
  if (*settings->druid_spec && !apply_druid_spec (self, error))
    return FALSE;
  mill_step_limit_warnings (self->step, settings->max_warnings);
  self->header_schema_name = _ ("the header’s schema");
  self->row_schema_name = _ ("the schema");
  self->json.style = settings->datum_style;
  self->json.options.zone = mill_step_get_timezone (self->step);
  self->input = input ? mill_layout_ref (input) : NULL;
  self->waiting = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_batch_unref);
  self->opened
      = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                               settings->framing ? (GDestroyNotify) mill_avro_message_file_free
                                                 : (GDestroyNotify) mill_avro_container_free);
  if (!find_column (input, "source-field", settings->source_field, &self->source_column, error)
      || !find_column (input, "schema-field", settings->schema_field, &self->schema_column, error)
      || !find_column (input, "schema-id-field", settings->schema_id_field, &self->id_column, error)
      || !(self->lookups
           = mill_avro_lookups_new (settings, input, mill_step_get_timezone (self->step), error))
      || !(self->schema_cache
           = mill_avro_schema_cache_new ((const char *const *) settings->schema_imports,
                                         mill_avro_get_parse_flags (settings), cancellable, error)))
    return FALSE;

  self->scope = (MillAvroScope){ mill_avro_lookups_get_variables (self->lookups), get_variable,
                                 self->step, settings->pdi != MILL_AVRO_PDI_NONE };
  return load_schema (self, error)
         && (!settings->framing
             || (self->writers = mill_avro_schema_by_id_new (settings, self->schema_cache,
                                                             self->schema, cancellable, error)));
}

MillAvroProgram *
mill_avro_input_get_program (MillAvroInput *self,
                             MillAvroSchema *writer,
                             MillAvroSchema *reader,
                             const char *name,
                             GError **error)
{
  MillAvroProgram *program = mill_avro_shaper_get_program (self->shaper, writer, reader, error);

  if (program && program->warning)
    mill_step_warn (self->step, "%s: %s", name, program->warning);
  return program;
}

/* Whether each incoming row has one datum. */
static gboolean
reads_messages (const MillAvroInput *self)
{
  return self->source_column >= 0 && self->settings.source_field_holds == MILL_AVRO_HOLDS_ITSELF
         && !mill_avro_input_reads_containers (self);
}

char *
mill_avro_input_describe_cell (const MillAvroInput *self, guint32 row, const char *field)
{
  const MillAvroPiece piece
      = { .kind = MILL_AVRO_PIECE_MESSAGE, .number = self->n_rows_before + row + 1 };

  return mill_avro_piece_describe (&piece, field, -1);
}

gboolean
mill_avro_visit_settle (const MillAvroVisit *visit, GError *failure, GError **error)
{
  MillAvroInput *self = visit->self;

  /* A file that a row names and that is not there, or a path that a row's schema lacks, is wrong
   * with that row. */
  if ((mill_avro_input_has_schemas_in_rows (self) && mill_step_has_error_hop (self->step)
       && g_error_matches (failure, MILL_ERROR, MILL_ERROR_SETTINGS))
      || ((self->source_column >= 0 || self->schema_column >= 0)
          && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)))
    failure->domain = MILL_ERROR, failure->code = MILL_ERROR_DATA;

  if (!visit->known)
    return mill_avro_scheduler_add_failure (self->feed, failure, visit->row,
                                            reads_messages (self) ? 1 : -1, error);
  if (!mill_avro_input_skips_damage (self)
      || !g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    {
      g_propagate_error (error, failure);
      return FALSE;
    }

  /* It is reported when its turn comes. */
  g_error_free (failure);
  return TRUE;
}

gboolean
mill_avro_visit_settle_cell (const MillAvroVisit *visit,
                             const char *field,
                             GError *failure,
                             GError **error)
{
  g_autofree char *place = mill_avro_input_describe_cell (visit->self, visit->row, field);

  g_prefix_error (&failure, "%s: ", place);
  return mill_avro_visit_settle (visit, failure, error);
}

static gboolean
visit_container (const MillAvroVisit *visit, MillAvroContainer *container, GError **error)
{
  MillAvroInput *self = visit->self;
  const char *name = mill_source_get_name (container->window.source);
  GError *failure = NULL;
  MillAvroProgram *program = NULL;
  MillAvroSchema *writer = mill_avro_schema_cache_parse (
      self->schema_cache, self->header_schema_name, g_bytes_get_data (container->schema, NULL),
      g_bytes_get_size (container->schema), &failure);

  if (writer && visit->known)
    {
      mill_avro_known_add (visit->known, writer, name);
      return TRUE;
    }
  if (!writer
      || !(program = mill_avro_input_get_program (self, writer, visit->schema, name, &failure)))
    {
      g_prefix_error (&failure, "%s: ", name);
      return mill_avro_visit_settle (visit, failure, error);
    }
  return (!*self->settings.split
          || mill_avro_container_set_split (container, self->split_start, self->split_length,
                                            error))
         && mill_avro_scheduler_add_container (self->feed, container, program, visit->row, error);
}

static gboolean
visit_datums (const MillAvroVisit *visit, MillSource *source, GError **error)
{
  MillAvroInput *self = visit->self;
  GError *failure = NULL;
  MillAvroProgram *program = mill_avro_input_get_program (self, visit->schema, NULL,
                                                          mill_source_get_name (source), &failure);

  if (!program)
    {
      g_prefix_error (&failure, "%s: ", mill_source_get_name (source));
      return mill_avro_visit_settle (visit, failure, error);
    }
  return mill_avro_scheduler_add_datums (
      self->feed, source, self->settings.format == MILL_AVRO_FORMAT_JSON_DATUM ? &self->json : NULL,
      visit->schema->root, program, visit->row, error);
}

/* PDI's legacy step tries a binary file as a container first. */
static gboolean
is_container (const MillAvroVisit *visit, MillSource *source)
{
  const MillAvroSettings *settings = &visit->self->settings;
  guint8 magic[4];

  return mill_avro_input_reads_containers (visit->self) || !visit->schema
         || (settings->pdi == MILL_AVRO_PDI_LEGACY
             && settings->format == MILL_AVRO_FORMAT_BINARY_DATUM
             && mill_source_is_random_access (source)
             && mill_source_read (source, 0, magic, 4, 4, NULL, NULL) == 4
             && memcmp (magic, "Obj\1", 4) == 0);
}

static gboolean
visit_file (const MillAvroVisit *visit, const MillAvroListedFile *file, GError **error)
{
  MillAvroInput *self = visit->self;
  const char *location = file->location;
  g_autoptr (MillAvroContainer) container = NULL;
  g_autoptr (MillSource) source = NULL;
  g_autofree char *key = NULL;
  GError *failure = NULL;

  if (!g_hash_table_steal_extended (self->opened, location, (gpointer *) &key,
                                    (gpointer *) &container))
    {
      if (!(source = mill_avro_listed_file_open (file, self->cancellable, &failure)))
        return mill_avro_visit_settle (visit, failure, error);
      if (!is_container (visit, source))
        return visit_datums (visit, source, error);
      container = mill_avro_container_open (source, (gsize) self->settings.max_block_size,
                                            self->cancellable, &failure);
    }

  /* What was read of a pipe is gone, so its header's fault cannot wait for the second walk. */
  if (failure && visit->known && !mill_source_can_reopen (source))
    {
      g_propagate_error (error, failure);
      return FALSE;
    }
  if (failure)
    return mill_avro_visit_settle (visit, failure, error);
  if (!visit_container (visit, container, error))
    return FALSE;
  if (visit->known && !mill_source_can_reopen (container->window.source))
    g_hash_table_insert (self->opened, g_strdup (location), g_steal_pointer (&container));
  return TRUE;
}

static gboolean
visit_listed_file (const MillAvroListedFile *file, gpointer user_data, GError **error)
{
  const MillAvroVisit *visit = user_data;

  if (!visit->known && !visit->batch)
    mill_avro_scheduler_set_progress (visit->self->feed, file->index, file->n_files);
  return (visit->self->writers ? mill_avro_visit_message_file : visit_file) (visit, file, error);
}

static gboolean
visit_files (const MillAvroVisit *visit, const GPtrArray *files, GError **error)
{
  MillAvroInput *self = visit->self;

  return mill_avro_preload_files (files, mill_step_get_n_threads (self->step), visit_listed_file,
                                  (gpointer) visit, self->cancellable, error);
}

static gboolean
visit_source_setting (const MillAvroVisit *visit, GError **error)
{
  MillAvroInput *self = visit->self;

  if (!self->files)
    {
      self->files = g_ptr_array_new_with_free_func (g_free);
      for (char **location = self->settings.source; *location; location++)
        if (!mill_location_expand (*location, self->files, self->cancellable, error))
          return FALSE;
    }
  return visit_files (visit, self->files, error);
}

/* Runs that each read a part of many files get the same columns from the same few. */
static gboolean
visit_deciding_files (const MillAvroVisit *visit, GError **error)
{
  char **location = visit->self->settings.columns_from;

  if (!*location)
    return visit_source_setting (visit, error);
  while (*location && visit_file (visit, &(MillAvroListedFile){ *location }, error))
    location++;
  return !*location;
}

/* Data must not make the step read its standard input, or reach out to a server, unasked. */
static char *
dup_location (const MillAvroVisit *visit, int column, GError **error)
{
  gsize size_bytes;
  const char *cell = (const char *) mill_column_get_bytes (visit->batch->columns[column],
                                                           visit->row, &size_bytes);
  g_autofree char *text = g_strndup (cell, size_bytes);

  if (size_bytes == 0 || strlen (text) != size_bytes)
    g_set_error_literal (
        error, MILL_ERROR, MILL_ERROR_DATA,
        _ ("this is not a location; if the field has the data itself, say so in the step"));
  else if (mill_location_is_remote (text) && !visit->self->settings.allow_remote)
    {
      g_autofree char *name = mill_location_dup_display_name (text),
                      *quoted = mill_message_quote (name, -1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("%s is remote, which a location from a field may be only with allow-remote"),
                   quoted);
    }
  else
    return mill_step_resolve_location (visit->self->step, g_str_equal (text, "-") ? "./-" : text);
  return NULL;
}

static gboolean
visit_location_cell (const MillAvroVisit *visit, GError **error)
{
  MillAvroInput *self = visit->self;
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  GError *failure = NULL;
  g_autofree char *location = dup_location (visit, self->source_column, &failure);

  if (!location || !mill_location_expand (location, files, self->cancellable, &failure))
    return mill_avro_visit_settle_cell (visit, self->settings.source_field, failure, error);
  return visit_files (visit, files, error);
}

static gboolean
visit_container_cell (const MillAvroVisit *visit,
                      const guint8 *data,
                      gsize size_bytes,
                      GError **error)
{
  MillAvroInput *self = visit->self;
  g_autoptr (GBytes) bytes
      = g_bytes_new_with_free_func (data, size_bytes, (GDestroyNotify) mill_column_unref,
                                    mill_column_ref (visit->batch->columns[self->source_column]));
  g_autofree char *name
      = mill_avro_input_describe_cell (visit->self, visit->row, self->settings.source_field);
  g_autoptr (MillSource) source = mill_source_new_for_bytes (name, bytes);
  GError *failure = NULL;
  g_autoptr (MillAvroContainer) container = mill_avro_container_open (
      source, (gsize) self->settings.max_block_size, self->cancellable, &failure);

  return container ? visit_container (visit, container, error)
                   : mill_avro_visit_settle (visit, failure, error);
}

static MillAvroSchema *
get_row_schema (const MillAvroVisit *visit, GError **error)
{
  MillAvroInput *self = visit->self;
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (
      visit->batch->columns[self->schema_column], visit->row, &size_bytes);

  /* Only an imported step has a schema beside the field, which stands in for an empty one. */
  if (size_bytes == 0 && !self->schema)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                         _ ("this row has data, but no schema"));
  if (size_bytes == 0)
    return self->schema;
  if (self->settings.schema_field_holds == MILL_AVRO_HOLDS_ITSELF)
    return mill_avro_schema_cache_parse (self->schema_cache, self->row_schema_name, text,
                                         size_bytes, error);

  g_autofree char *location
      = dup_location (visit, self->schema_column, self->schema ? NULL : error);
  MillAvroSchema *schema
      = location ? mill_avro_schema_cache_load (self->schema_cache, location, self->cancellable,
                                                self->schema ? NULL : error)
                 : NULL;
  return schema ? schema : self->schema;
}

static gboolean
visit_row (MillAvroVisit *visit, GError **error)
{
  MillAvroInput *self = visit->self;

  if (!visit->batch)
    return visit_source_setting (visit, error);

  const MillColumn *column
      = self->source_column >= 0 ? visit->batch->columns[self->source_column] : NULL;
  GError *failure = NULL;
  gsize size_bytes;

  if (column && mill_column_is_null (column, visit->row))
    return mill_avro_visit_message (visit, NULL, 0, error);
  if (self->schema_column >= 0 && !(visit->schema = get_row_schema (visit, &failure)))
    return mill_avro_visit_settle_cell (visit, self->settings.schema_field, failure, error);
  if (visit->known && visit->schema)
    {
      mill_avro_known_add (visit->known, visit->schema, NULL);
      return TRUE;
    }
  if (column && reads_messages (self))
    {
      const guint8 *data = mill_column_get_bytes (column, visit->row, &size_bytes);
      return mill_avro_visit_message (visit, data, size_bytes, error);
    }

  /* The schema_cache forgets it while many files' schemas come and go. */
  G_GNUC_UNUSED g_autoptr (MillAvroSchema) kept
      = visit->schema ? mill_avro_schema_ref (visit->schema) : NULL;
  if (!column)
    return visit_source_setting (visit, error);
  if (self->settings.source_field_holds == MILL_AVRO_HOLDS_LOCATION)
    return visit_location_cell (visit, error);

  const guint8 *data = mill_column_get_bytes (column, visit->row, &size_bytes);
  return visit_container_cell (visit, data, size_bytes, error);
}

gboolean
mill_avro_input_find_schemas (MillAvroInput *self,
                              const MillBatch *batch,
                              gboolean stops_at_first,
                              GArray *known,
                              GError **error)
{
  MillAvroVisit visit = { self, batch, 0, self->schema, known };

  if (!mill_avro_input_has_schemas_in_rows (self))
    {
      visit.batch = NULL;
      if (!has_schemas_in_settings (self))
        return visit_deciding_files (&visit, error);
      if (self->schema)
        mill_avro_known_add (known, self->schema, NULL);
      else
        mill_avro_schema_by_id_list_given (self->writers, known);
      return TRUE;
    }
  for (; batch && visit.row < batch->n_rows && !(stops_at_first && known->len > 0); visit.row++)
    if (!visit_row (&visit, error))
      return FALSE;
  return TRUE;
}

gboolean
mill_avro_input_feed (MillAvroInput *self, MillBatch *batch, GHashTable *refusals, GError **error)
{
  g_autoptr (GPtrArray) operands
      = batch ? mill_avro_lookups_new_operands (self->lookups, self->decoding.projection, batch)
              : NULL;
  MillAvroVisit visit = { self, batch, 0, self->schema };
  gsize n_rows = batch ? batch->n_rows : 1;

  /* PDI reads its file once, however many rows come in. */
  if (self->settings.pdi && self->source_column < 0)
    n_rows = self->n_rows_before == 0;
  if (self->writers)
    mill_avro_schema_by_id_forget_unknown (self->writers);
  if (!mill_avro_scheduler_set_input (self->feed, batch, operands, error))
    return FALSE;
  const gboolean has_plain_messages = batch && !refusals && reads_messages (self)
                                      && self->schema_column < 0 && self->id_column < 0
                                      && self->settings.format != MILL_AVRO_FORMAT_JSON_DATUM;

  for (gssize n; visit.row < n_rows; visit.row += MAX (n, 1))
    {
      if ((n = has_plain_messages ? mill_avro_visit_like_messages (&visit, error) : 0) < 0)
        return FALSE;
      if (n > 0)
        continue;

      const GError *refusal
          = refusals ? g_hash_table_lookup (refusals, GUINT_TO_POINTER (visit.row)) : NULL;

      if (refusal ? !mill_avro_visit_settle (&visit, g_error_copy (refusal), error)
                  : !visit_row (&visit, error))
        return FALSE;
    }
  self->n_rows_before += n_rows;
  return mill_avro_scheduler_set_input (self->feed, NULL, NULL, error);
}
