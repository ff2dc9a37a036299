/* Files that the caller reads. A thread of the run posts a request and waits, and the caller's own
 * thread makes the callback. So a virtual machine meets no foreign thread, and a callback that
 * hangs never keeps the run from ending. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-embed-private.h"
#include "mill-io-private.h"
#include "mill-lister.h"
#include "mill-location.h"

typedef enum
{
  HANDLES,
  LIST,
  OPEN,
  READ,
  CLOSE,
} Operation;

typedef struct
{
  Operation operation;
  const char *location;
  MillListing *listing;
  MillEmbedFile *file;
  gint64 offset;
  guint8 *buffer;
  gsize size_bytes;

  gboolean is_done;
  gint64 result;
  char *reason;
} Request;

typedef struct
{
  MillSource source;
  MillEmbed *embed;
  MillEmbedFile file;
} CallerSource;

static void
add_entry (void *list, const char *name, int is_folder)
{
  const MillListing *listing = list;

  if (name && *name)
    g_ptr_array_add (listing->paths,
                     g_strconcat (listing->folder, name, is_folder ? "/" : "", NULL));
}

static gint64
call_back (const MillEmbedFiles *files, gpointer data, const Request *request)
{
  switch (request->operation)
    {
    case HANDLES:
      return !files->handles || files->handles (data, request->location);
    case LIST:
      return files->list ? files->list (data, request->location, add_entry, request->listing)
                         : MILL_EMBED_IS_FILE;
    case OPEN:
      return files->open (data, request->location, request->file) == 0 ? 0 : -1;
    case READ:
      return files->read (data, request->file->handle, request->offset, request->buffer,
                          request->size_bytes);
    case CLOSE:
      if (files->close)
        files->close (data, request->file->handle);
      break;
    }
  return 0;
}

void
mill_embed_serve_files (MillEmbed *embed)
{
  Request *request = g_queue_pop_head (&embed->file_requests);

  if (!request)
    return;
  g_mutex_unlock (&embed->lock);
  request->result = call_back (&embed->files, embed->files_data, request);
  if (request->result < 0 && embed->files.get_error)
    request->reason = g_strdup (embed->files.get_error (embed->files_data));
  g_mutex_lock (&embed->lock);
  request->is_done = TRUE;
  g_cond_broadcast (&embed->changed);
}

/* Returns the callback's result, or -1. Once the run is cancelled, files are only closed. */
static gint64
post (MillEmbed *embed, Request *request, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);

  g_queue_push_tail (&embed->file_requests, request);
  g_cond_broadcast (&embed->changed);
  while (!request->is_done)
    {
      if (request->operation != CLOSE && g_cancellable_is_cancelled (embed->cancellable)
          && g_queue_remove (&embed->file_requests, request))
        {
          g_cancellable_set_error_if_cancelled (embed->cancellable, error);
          return -1;
        }
      g_cond_wait (&embed->changed, &embed->lock);
    }

  g_autofree char *reason = request->reason;

  if (request->result >= 0
      && (request->operation != READ || (gsize) request->result <= request->size_bytes))
    return request->result;
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                       reason ?: _ ("the program that supplies this file could not read it"));
  return -1;
}

static gint64
post_for_location (MillEmbed *embed, Request *request, GError **error)
{
  const gint64 result = post (embed, request, error);

  if (result >= 0)
    return result;

  g_autofree char *name = mill_location_dup_display_name (request->location);

  g_prefix_error (error, "%s: ", name);
  return -1;
}

/* A cancelled run says yes, and then fails to open it. */
static gboolean
handles (gpointer embed, const char *location)
{
  return post (embed, &(Request){ HANDLES, location }, NULL) != 0;
}

static gboolean
list_folder (gconstpointer embed, MillListing *listing, GError **error)
{
  return post_for_location ((gpointer) embed, &(Request){ LIST, listing->folder, listing }, error)
         >= 0;
}

static char *
dup_location (gconstpointer embed, const char *path)
{
  return g_strdup (path);
}

static gboolean
expand (gpointer embed, const char *location, GPtrArray *files, GPtrArray *unread, GError **error)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  const gint64 kind = post_for_location (
      embed, &(Request){ LIST, location, &(MillListing){ "", .paths = unused } }, error);
  const gboolean is_folder = kind == MILL_EMBED_IS_FOLDER;
  /* A password or an address may hold what looks like a wildcard. */
  const char *path = strchrnul (strstr (location, "://") + strlen ("://"), '/');

  if (kind < 0)
    return FALSE;
  if (!is_folder && (kind == MILL_EMBED_IS_FILE || !mill_glob_has_wildcard (path)))
    {
      g_ptr_array_add (files, g_strdup (location));
      return TRUE;
    }

  const char *glob = is_folder ? "" : (const char *) memrchr (path, '/', strcspn (path, "*?[")) + 1;
  g_autofree char *folder
      = is_folder ? g_strconcat (location, g_str_has_suffix (location, "/") ? "" : "/", NULL)
                  : g_strndup (location, (gsize) (glob - location));
  g_auto (GStrv) parts = g_strsplit (glob, "/", -1);

  if (g_str_has_suffix (glob, "/"))
    g_clear_pointer (&parts[g_strv_length (parts) - 1], g_free);
  return mill_lister_walk (&(MillLister){ list_folder, dup_location, embed, found, unread }, folder,
                           parts, error)
         && mill_glob_finish (location, is_folder, found, files, error);
}

static gssize
read_source (MillSource *source,
             gint64 offset,
             guint8 *buffer,
             gsize min_bytes,
             gsize max_bytes,
             GCancellable *cancellable,
             GError **error)
{
  CallerSource *self = (CallerSource *) source;
  gsize done = 0;

  while (done < min_bytes)
    {
      Request request = { READ, .file = &self->file, .offset = offset + (gint64) done,
                          .buffer = buffer + done, .size_bytes = max_bytes - done };
      const gint64 n = post (self->embed, &request, error);

      if (n <= 0)
        return n < 0 ? -1 : (gssize) done;
      done += (gsize) n;
    }
  return (gssize) done;
}

static void
close_source (MillSource *source)
{
  CallerSource *self = (CallerSource *) source;

  post (self->embed, &(Request){ CLOSE, .file = &self->file }, NULL);
}

static MillSource *
open_source (gpointer embed, const char *location, GError **error)
{
  MillEmbedFile file = { .size_bytes = -1 };

  if (post_for_location (embed, &(Request){ OPEN, location, .file = &file }, error) < 0)
    return NULL;

  CallerSource *self = mill_source_alloc (sizeof *self, location);

  self->embed = embed;
  self->file = file;
  self->source.read = read_source;
  self->source.close = close_source;
  self->source.size_bytes = MAX (file.size_bytes, -1);
  self->source.can_reopen = !file.is_read_once;
  return &self->source;
}

void
mill_embed_attach_files (MillEmbed *embed, const MillEmbedFiles *files, gpointer data)
{
  embed->files = *files;
  embed->files_data = data;
  embed->file_system = (MillFileSystem){ handles, expand, open_source, embed };
  mill_file_system_attach (&embed->file_system, embed->cancellable);
}
