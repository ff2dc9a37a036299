#include "config.h"

#include "mill-avro-preload.h"
#include "mill-location.h"
#include "mill-pool.h"

#define SMALL_FILE_BYTES (64 * 1024)
#define FILES_PER_JOB 16

typedef struct
{
  const GArray *files;
  const MillAvroFile *model;
  MillAvroFileFunc func;
  gpointer user_data;
  GCancellable *cancellable;
} Preload;

typedef struct
{
  guint n_files;
  MillAvroFile files[FILES_PER_JOB];
} Loaded;

static void
free_loaded (gpointer data)
{
  Loaded *loaded = data;

  for (guint i = 0; i < loaded->n_files; i++)
    {
      g_clear_pointer (&loaded->files[i].bytes, mill_source_unref);
      g_clear_error (&loaded->files[i].failure);
    }
  g_free (loaded);
}

static MillSource *
load (const char *location, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (location, "-") || mill_location_is_remote (location))
    return NULL;

  g_autoptr (MillSource) source = mill_source_open (location, cancellable, error);

  /* Closing a pipe would stop its writer. */
  if (!source || !mill_source_can_reopen (source))
    return g_steal_pointer (&source);

  const gsize size_bytes = (gsize) mill_source_get_size_bytes (source);
  if (size_bytes == 0 || size_bytes > SMALL_FILE_BYTES)
    return NULL;

  guint8 *data = g_malloc (size_bytes);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size_bytes);
  return mill_source_read (source, 0, data, size_bytes, size_bytes, cancellable, error) < 0
             ? NULL
             : mill_source_new_for_bytes (location, bytes);
}

static gboolean
work (gpointer job, guint worker, MillTurn *turn, gpointer user_data, GError **error)
{
  const Preload *preload = user_data;
  const GArray *files = preload->files;
  const guint first = *(guint *) job;
  Loaded *loaded = g_new (Loaded, 1);
  gsize size_bytes = 0;

  loaded->n_files = MIN (FILES_PER_JOB, files->len - first);
  for (guint i = 0; i < loaded->n_files; i++)
    {
      MillAvroFile *file = &loaded->files[i];

      *file = g_array_index (files, MillAvroFile, first + i);
      file->index = first + i;
      file->n_files = files->len;
      file->row = preload->model->row;
      file->schema = preload->model->schema;
      if ((file->bytes = load (file->location, preload->cancellable, &file->failure)))
        size_bytes += (gsize) MAX (mill_source_get_size_bytes (file->bytes), 0);
    }
  return mill_turn_yield (turn, loaded, size_bytes, error);
}

static gboolean
deliver (gpointer result, gpointer user_data, GError **error)
{
  const Preload *preload = user_data;
  const Loaded *loaded = result;

  for (guint i = 0; i < loaded->n_files; i++)
    if (g_cancellable_set_error_if_cancelled (preload->cancellable, error)
        || !preload->func (&loaded->files[i], preload->user_data, error))
      return FALSE;
  return TRUE;
}

gboolean
mill_avro_preload_files (const GArray *files,
                         const MillAvroFile *model,
                         guint n_threads,
                         MillAvroFileFunc func,
                         gpointer user_data,
                         GCancellable *cancellable,
                         GError **error)
{
  static const MillPoolFuncs funcs = { work, deliver, g_free, free_loaded };
  Preload preload = { files, model, func, user_data, cancellable };
  g_autoptr (MillPool) pool
      = mill_pool_new (files->len > FILES_PER_JOB ? n_threads : 1, &funcs, &preload, cancellable);

  for (guint first = 0; first < files->len; first += FILES_PER_JOB)
    if (!mill_pool_submit (pool, g_memdup2 (&first, sizeof first), 0, error))
      return FALSE;
  return mill_pool_drain (pool, error);
}
