#include "config.h"

#include "mill-backup.h"

#include "mill-edit.h"
#include "mill-secrets.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

/* The copy is a key file. The lock is on a second file, since the copy is replaced as a whole. */
#define COPY_SUFFIX ".unsaved"
#define LOCK_SUFFIX ".lock"
#define GROUP "Unsaved"

struct _MillBackup
{
  char *path;
  char *lock_path;
  /* -1 while there is no copy. */
  int lock;
  /* Of one thread, which keeps the updates in order. */
  GThreadPool *writer;
};

static char *
dup_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "rowmill", NULL);
}

static gboolean
take_lock (MillBackup *self)
{
  if (self->lock >= 0)
    return TRUE;
  self->lock = g_open (self->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (self->lock >= 0 && flock (self->lock, LOCK_EX | LOCK_NB) != 0)
    {
      g_close (self->lock, NULL);
      self->lock = -1;
    }
  return self->lock >= 0;
}

static void
write_copy (MillBackup *self, MillRecovered *work)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = dup_folder ();
  g_autofree char *uri
      = work->graph->path ? g_filename_to_uri (work->graph->path, NULL, NULL) : NULL;
  g_autofree char *json = NULL;
  g_autofree char *text = NULL;

  /* With no file, relative locations start at a current folder that the next start may not have. */
  if (uri == NULL)
    mill_edit_relocate (work->graph, self->path, NULL);
  else
    g_key_file_set_string (keys, GROUP, "File", uri);
  if (work->checksum != NULL)
    g_key_file_set_string (keys, GROUP, "Checksum", work->checksum);
  g_key_file_set_boolean (keys, GROUP, "LacksSecrets", mill_secrets_remove (work->graph));
  g_key_file_set_int64 (keys, GROUP, "Time", g_get_real_time () / G_USEC_PER_SEC);
  json = mill_graph_to_json (work->graph);
  g_key_file_set_string (keys, GROUP, "Transformation", json);
  text = g_key_file_to_data (keys, NULL, NULL);

  g_mkdir_with_parents (folder, 0700);
  take_lock (self);
  if (!g_file_set_contents_full (self->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 &error))
    g_warning (_ ("Unsaved work would not survive a crash: %s"), error->message);
}

static void
update (gpointer data, gpointer backup)
{
  g_autoptr (MillRecovered) work = data;
  MillBackup *self = backup;

  if (work->graph != NULL)
    write_copy (self, work);
  else if (self->lock >= 0)
    {
      g_unlink (self->path);
      g_unlink (self->lock_path);
      g_close (self->lock, NULL);
      self->lock = -1;
    }
}

static MillBackup *
new_named (const char *name)
{
  MillBackup *self = g_new0 (MillBackup, 1);
  g_autofree char *folder = dup_folder ();

  self->path = g_build_filename (folder, name, NULL);
  self->lock_path = g_strconcat (self->path, LOCK_SUFFIX, NULL);
  self->lock = -1;
  self->writer = g_thread_pool_new (update, self, 1, FALSE, NULL);
  return self;
}

MillBackup *
mill_backup_new (void)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *name = g_strconcat (id, COPY_SUFFIX, NULL);

  return new_named (name);
}

GPtrArray *
mill_backup_claim_abandoned (void)
{
  GPtrArray *claimed = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_backup_free);
  g_autofree char *folder = dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autoptr (MillBackup) self = g_str_has_suffix (name, COPY_SUFFIX) ? new_named (name) : NULL;

      /* Its owner may have removed it in the meantime. */
      if (self != NULL && take_lock (self) && g_file_test (self->path, G_FILE_TEST_EXISTS))
        g_ptr_array_add (claimed, g_steal_pointer (&self));
    }
  return claimed;
}

void
mill_backup_update (MillBackup *self, MillTransformation *graph, const char *checksum)
{
  MillRecovered *work = g_new0 (MillRecovered, 1);

  work->graph = graph;
  work->checksum = g_strdup (checksum);
  g_thread_pool_push (self->writer, work, NULL);
}

MillRecovered *
mill_backup_read (MillBackup *self, GError **error)
{
  g_autoptr (MillRecovered) work = g_new0 (MillRecovered, 1);
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  g_autofree char *json = NULL;
  g_autofree char *uri = NULL;

  if (g_key_file_load_from_file (keys, self->path, G_KEY_FILE_NONE, error))
    json = g_key_file_get_string (keys, GROUP, "Transformation", error);
  if (json != NULL)
    work->graph = mill_graph_from_json (json, strlen (json), error);
  if (work->graph == NULL)
    {
      g_prefix_error (error, "%s: ", self->path);
      return NULL;
    }

  uri = g_key_file_get_string (keys, GROUP, "File", NULL);
  work->graph->path = uri ? g_filename_from_uri (uri, NULL, NULL) : g_strdup (self->path);
  if (uri == NULL)
    mill_edit_relocate (work->graph, NULL, NULL);
  work->checksum = g_key_file_get_string (keys, GROUP, "Checksum", NULL);
  work->lacks_secrets = g_key_file_get_boolean (keys, GROUP, "LacksSecrets", NULL);
  work->time = g_date_time_new_from_unix_local (g_key_file_get_int64 (keys, GROUP, "Time", NULL));
  return g_steal_pointer (&work);
}

void
mill_recovered_free (MillRecovered *recovered)
{
  mill_transformation_free (recovered->graph);
  g_free (recovered->checksum);
  g_clear_pointer (&recovered->time, g_date_time_unref);
  g_free (recovered);
}

void
mill_backup_free (MillBackup *self)
{
  g_thread_pool_free (self->writer, FALSE, TRUE);
  if (self->lock >= 0)
    g_close (self->lock, NULL);
  g_free (self->path);
  g_free (self->lock_path);
  g_free (self);
}
