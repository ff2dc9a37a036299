#include "config.h"

#include "mill-avro-files.h"
#include "mill-avro-partition.h"
#include "mill-location.h"

typedef struct
{
  MillAvroSource *source;
  MillAvroListFileFunc func;
  MillAvroSchemaSet *set;
} Listing;

typedef struct
{
  MillAvroSource *source;
  MillAvroReadFileFunc func;
  gboolean reports_progress;
} Reading;

static GArray *
list_files (const MillAvroSource *source, char *const *locations, GError **error)
{
  return mill_avro_file_list_new (locations, source->options->table_roots, source->step,
                                  source->cancellable, error);
}

static GArray *
get_files_of_settings (MillAvroSource *source, GError **error)
{
  if (!source->files)
    source->files = list_files (source, source->options->source, error);
  return source->files;
}

/* Runs that each read a part of many files get the same columns from the same few. */
static GArray *
dup_deciding_files (MillAvroSource *source, GError **error)
{
  if (*source->options->columns_from)
    return list_files (source, source->options->columns_from, error);
  return get_files_of_settings (source, error) ? g_array_ref (source->files) : NULL;
}

/* A field that holds a whole file. */
static MillSource *
open_cell (const MillAvroSource *source, const MillAvroRows *rows, guint32 row)
{
  MillColumn *column = mill_member_get_column (source->data_column, rows->batch);
  gsize size_bytes;
  const guint8 *data = mill_column_get_bytes (column, row, &size_bytes);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (
      data, size_bytes, (GDestroyNotify) mill_column_unref, mill_column_ref (column));
  g_autofree char *name = mill_avro_rows_describe (rows, row, source->options->source_field);

  return mill_source_new_for_bytes (name, bytes);
}

/* Those of @files that `where` does not rule out. They share their texts with @files. */
static GArray *
choose_files (const MillAvroSource *source, const GArray *files)
{
  GArray *chosen = g_array_sized_new (FALSE, FALSE, sizeof (MillAvroFile), files->len);

  for (guint i = 0; i < files->len; i++)
    {
      const MillAvroFile *file = &g_array_index (files, MillAvroFile, i);

      if (!source->where || source->opens_all || !file->partition
          || mill_avro_where_may_match (source->where, file->partition))
        g_array_append_vals (chosen, file, 1);
    }
  return chosen;
}

static gboolean
for_each_listed (MillAvroSource *source,
                 const GArray *files,
                 const MillAvroFile *model,
                 MillAvroFileFunc func,
                 gpointer user_data,
                 GError **error)
{
  g_autoptr (GArray) chosen = choose_files (source, files);

  /* Only reading counts them. */
  source->strays = (MillAvroStrays){ 0 };
  return mill_avro_preload_files (chosen, model, mill_step_get_n_threads (source->step), func,
                                  user_data, source->cancellable, error)
         && mill_avro_strays_report (&source->strays,
                                     *source->options->table_roots ? G_MAXUINT : files->len,
                                     source->step, error);
}

static gboolean
for_each_file_of_row (MillAvroSource *source,
                      const MillAvroRows *rows,
                      guint32 row,
                      MillAvroFileFunc func,
                      gpointer user_data,
                      GError **error)
{
  MillAvroFile file = { .location = (char *) "", .row = row, .schema = rows->schema };

  if (!rows->batch || !source->data_column)
    return get_files_of_settings (source, error)
           && for_each_listed (source, source->files, &file, func, user_data, error);
  if (!source->has_locations)
    {
      g_autoptr (MillSource) bytes = open_cell (source, rows, row);

      file.bytes = bytes;
      return func (&file, user_data, error);
    }

  g_autoptr (GError) failure = NULL;
  g_autofree char *location = mill_avro_source_dup_location (
      source, mill_member_get_column (source->data_column, rows->batch), row, &failure);
  g_autoptr (GArray) files
      = location ? list_files (source, (char *[]){ location, NULL }, &failure) : NULL;

  if (files)
    return for_each_listed (source, files, &file, func, user_data, error);
  file.failure = mill_avro_rows_locate (rows, row, source->options->source_field, failure);
  return func (&file, user_data, error);
}

static gboolean
for_each_file (MillAvroSource *source,
               const MillAvroRows *rows,
               MillAvroFileFunc func,
               gpointer user_data,
               GError **error)
{
  for (guint32 row = rows->first; row < rows->end; row++)
    if (!for_each_file_of_row (source, rows, row, func, user_data, error))
      return FALSE;
  return TRUE;
}

static gboolean
list_file (const MillAvroFile *file, gpointer user_data, GError **error)
{
  const Listing *listing = user_data;

  return listing->func (listing->source, file, listing->set, error);
}

/* No row of such a file is wanted, so its faults are nobody's concern. */
static gboolean
list_ruled_out_file (const MillAvroFile *file, gpointer user_data, GError **error)
{
  const Listing *listing = user_data;
  g_autoptr (GError) failure = NULL;

  if (!list_file (file, user_data, &failure) || listing->set->schemas->len == 0)
    return TRUE;
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH, "one schema is enough");
  return FALSE;
}

static gboolean
list_each (Listing *listing, const MillAvroRows *rows, MillAvroFileFunc func, GError **error)
{
  MillAvroSource *source = listing->source;

  if (rows->batch)
    return for_each_file (source, rows, func, listing, error);

  g_autoptr (GArray) files = dup_deciding_files (source, error);

  return files && for_each_listed (source, files, &(MillAvroFile){ 0 }, func, listing, error);
}

gboolean
mill_avro_files_list_schemas (MillAvroSource *source,
                              const MillAvroRows *rows,
                              MillAvroListFileFunc func,
                              MillAvroSchemaSet *set,
                              GError **error)
{
  Listing listing = { source, func, set };
  gboolean ok;

  g_clear_pointer (&source->listed_keys, g_free);
  do
    {
      g_autoptr (GError) end = NULL;

      source->must_list_again = FALSE;
      source->opens_all = *source->options->columns_from != NULL;
      ok = list_each (&listing, rows, list_file, error);
      source->opens_all = TRUE;
      if (ok && source->where && set->schemas->len == 0
          && mill_avro_where_has_ruled_out (source->where))
        list_each (&listing, rows, list_ruled_out_file, &end);
      source->opens_all = FALSE;
    }
  while (ok && source->must_list_again);
  return ok;
}

/* A partition without its values. */
static char *
dup_keys (const char *partition)
{
  GString *keys = g_string_new (NULL);

  for (const char *at = partition; at; at = strchr (at + 1, '/'))
    g_string_append_len (keys, at, (gssize) strcspn (at, "="));
  return g_string_free (keys, FALSE);
}

void
mill_avro_files_add_schema (MillAvroSource *source,
                            const MillAvroFile *file,
                            MillAvroSchema *schema,
                            const char *name,
                            MillAvroSchemaSet *set)
{
  g_autofree char *keys = file->partition ? dup_keys (file->partition) : NULL;

  if (source->where && mill_avro_where_note_schema (source->where, schema))
    source->must_list_again = TRUE;
  if (!keys)
    mill_avro_schema_set_add (set, schema, name);
  if (!keys
      || (source->listed_serial == schema->serial && g_strcmp0 (keys, source->listed_keys) == 0))
    return;

  g_autoptr (MillAvroSchema) extended = mill_avro_partition_add_keys (schema, file->partition);

  mill_avro_schema_set_add (set, extended, name);
  source->listed_serial = schema->serial;
  g_free (source->listed_keys);
  source->listed_keys = g_steal_pointer (&keys);
}

void
mill_avro_files_list_given (MillAvroSource *source, MillAvroSchemaSet *set)
{
  /* A form asks for the fields of a schema before its source is right. Reading reports that. */
  g_clear_error (&source->listing_error);

  g_autoptr (GArray) files = dup_deciding_files (source, &source->listing_error);
  g_autoptr (MillAvroSchemaSet) given = mill_avro_schema_set_new (set->options, set->cancellable);

  if (source->schema)
    mill_avro_schema_set_add (given, source->schema, NULL);
  else
    mill_avro_schema_by_id_list_given (source->by_id, given);
  for (guint i = 0; i < given->schemas->len; i++)
    {
      const char *name = given->names->pdata[i];

      if (!files || files->len == 0)
        mill_avro_schema_set_add (set, given->schemas->pdata[i], name);
      for (guint j = 0; files && j < files->len; j++)
        {
          const MillAvroFile *file = &g_array_index (files, MillAvroFile, j);
          g_autofree char *own
              = file->partition && !name ? mill_location_dup_display_name (file->location) : NULL;

          mill_avro_files_add_schema (source, file, given->schemas->pdata[i], own ?: name, set);
        }
    }
}

static gboolean
read_file (const MillAvroFile *file, gpointer user_data, GError **error)
{
  const Reading *reading = user_data;

  if (reading->reports_progress)
    mill_avro_scheduler_set_file (reading->source->scheduler, file->index, file->n_files);
  mill_avro_source_set_partition (reading->source, file->partition);
  return reading->func (reading->source, file, error);
}

gboolean
mill_avro_files_read (MillAvroSource *source,
                      const MillAvroRows *rows,
                      MillAvroReadFileFunc func,
                      GError **error)
{
  if (source->listing_error && (!rows->batch || !source->data_column))
    {
      g_propagate_error (error, g_error_copy (source->listing_error));
      return FALSE;
    }
  return for_each_file (source, rows, read_file, &(Reading){ source, func, !rows->batch }, error);
}

gpointer
mill_avro_files_steal_open (MillAvroSource *source, const MillAvroFile *file)
{
  g_autofree char *key = NULL;
  gpointer open = NULL;

  g_hash_table_steal_extended (source->kept_open, file->location, (gpointer *) &key, &open);
  return open;
}

gboolean
mill_avro_files_is_another_copys (const MillAvroSource *source, const MillAvroFile *file)
{
  gint64 copy, n_copies;

  return mill_avro_options_get_share (source->options, &copy, &n_copies)
         && file->index % n_copies != copy;
}
