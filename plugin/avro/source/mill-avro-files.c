#include "config.h"

#include "mill-avro-files.h"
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

static gboolean
expand_setting (MillAvroSource *source, GError **error)
{
  if (source->files)
    return TRUE;
  source->files = g_ptr_array_new_with_free_func (g_free);
  for (char **location = source->options->source; *location; location++)
    if (!mill_location_expand (*location, source->files, source->cancellable, error))
      return FALSE;
  return TRUE;
}

/* A field that holds a whole file. */
static MillSource *
open_cell (const MillAvroSource *source, const MillAvroRows *rows, guint32 row)
{
  MillColumn *column = rows->batch->columns[source->data_column];
  gsize size_bytes;
  const guint8 *data = mill_column_get_bytes (column, row, &size_bytes);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (
      data, size_bytes, (GDestroyNotify) mill_column_unref, mill_column_ref (column));
  g_autofree char *name = mill_avro_rows_describe (rows, row, source->options->source_field);

  return mill_source_new_for_bytes (name, bytes);
}

static gboolean
for_each_file_of_row (MillAvroSource *source,
                      const MillAvroRows *rows,
                      guint32 row,
                      MillAvroFileFunc func,
                      gpointer user_data,
                      GError **error)
{
  const guint n_threads = mill_step_get_n_threads (source->step);
  MillAvroFile file = { .location = "", .row = row, .schema = rows->schema };

  if (!rows->batch || source->data_column < 0)
    return expand_setting (source, error)
           && mill_avro_preload_files (source->files, &file, n_threads, func, user_data,
                                       source->cancellable, error);
  if (source->options->source_field_holds == MILL_AVRO_HOLDS_ITSELF)
    {
      g_autoptr (MillSource) bytes = open_cell (source, rows, row);

      file.bytes = bytes;
      return func (&file, user_data, error);
    }

  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) failure = NULL;
  g_autofree char *location = mill_avro_source_dup_location (
      source, rows->batch->columns[source->data_column], row, &failure);

  if (location && mill_location_expand (location, files, source->cancellable, &failure))
    return mill_avro_preload_files (files, &file, n_threads, func, user_data, source->cancellable,
                                    error);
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

gboolean
mill_avro_files_list_schemas (MillAvroSource *source,
                              const MillAvroRows *rows,
                              MillAvroListFileFunc func,
                              MillAvroSchemaSet *set,
                              GError **error)
{
  char **chosen = source->options->columns_from;

  if (rows->batch || !*chosen)
    return for_each_file (source, rows, list_file, &(Listing){ source, func, set }, error);

  /* Runs that each read a part of many files get the same columns from the same few. */
  for (; *chosen; chosen++)
    if (!func (source, &(MillAvroFile){ .location = *chosen }, set, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_file (const MillAvroFile *file, gpointer user_data, GError **error)
{
  const Reading *reading = user_data;

  if (reading->reports_progress)
    mill_avro_scheduler_set_file (reading->source->scheduler, file->index, file->n_files);
  return reading->func (reading->source, file, error);
}

gboolean
mill_avro_files_read (MillAvroSource *source,
                      const MillAvroRows *rows,
                      MillAvroReadFileFunc func,
                      GError **error)
{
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
