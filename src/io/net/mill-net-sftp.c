#include "config.h"

#include "mill-net-sftp.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-limits.h"
#include "mill-net-ssh.h"

/* The protocol has every server take requests of this size. */
#define REQUEST_BYTES (32 * 1024)

/* As many requests are under way as the reader has taken replies in a row, up to this limit. So a
 * header or a preview fetches little, and a long read does not wait for each round trip. */
#define MAX_REQUESTS 64

/* The most that is received in one go, which shares out the cost of the watchdog. */
#define BUFFER_BYTES (8 * (gsize) REQUEST_BYTES)

/* To keep a session for the next file, closing awaits so many replies, and so long a silence. */
#define FAREWELL_REQUESTS 8
#define FAREWELL_MS 500

typedef struct sftp_attributes_struct Attributes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Attributes, sftp_attributes_free)

typedef struct
{
  int id;
  guint32 size_bytes;
} Request;

typedef struct
{
  MillSource source;
  MillNetClient *client;
  char *path;
  /* As the file was when it was first opened. */
  Attributes *attributes;

  /* NULL while there is no connection. */
  MillNetSsh *ssh;
  sftp_file file;
  guint32 request_bytes;
  /* A ring of the requests for the bytes from the buffer's end to @requested_end. */
  Request requests[MAX_REQUESTS];
  guint first_request;
  guint n_requests;
  gint64 requested_end;
  /* Where the run of bytes began that is being read. */
  gint64 run_start;

  guint8 buffer[BUFFER_BYTES];
  gint64 buffer_start;
  gint64 buffer_end;
  gboolean is_at_end;
} SftpSource;

/* A URL's path starts at the root, or with `~` at the user's home. */
static char *
dup_server_path (const char *path)
{
  const gboolean is_in_home = g_str_equal (path, "~") || g_str_has_prefix (path, "~/");

  return is_in_home ? g_strconcat (".", path + 1, NULL) : g_strconcat ("/", path, NULL);
}

static char *
dup_location_path (const char *location)
{
  const char *slash = strchr (strstr (location, "://") + 3, '/');
  g_autofree char *path = mill_net_unescape (slash != NULL ? slash + 1 : "");

  return dup_server_path (path);
}

static Attributes *
stat_path (MillNetSsh *ssh, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (Attributes) attributes = sftp_stat (mill_net_ssh_begin (ssh, 0, cancellable), path);

  return mill_net_ssh_end (ssh, attributes != NULL, error) ? g_steal_pointer (&attributes) : NULL;
}

int
mill_net_sftp_is_folder (MillNetClient *client, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = dup_location_path (client->location);
  GError *failure = NULL;

  do
    {
      g_autoptr (MillNetSsh) ssh = mill_net_ssh_acquire (client->location, cancellable, &failure);
      g_autoptr (Attributes) attributes = ssh ? stat_path (ssh, path, cancellable, &failure) : NULL;

      if (attributes != NULL)
        return attributes->type == SSH_FILEXFER_TYPE_DIRECTORY;
    }
  while (mill_net_client_recover (client, g_steal_pointer (&failure), cancellable, error));
  return -1;
}

/* Appends the attributes of all that is in the folder at @path. */
static gboolean
read_folder (MillNetSsh *ssh,
             const char *path,
             GPtrArray *entries,
             GCancellable *cancellable,
             GError **error)
{
  sftp_session sftp = mill_net_ssh_begin (ssh, 0, cancellable);
  sftp_dir folder = sftp_opendir (sftp, path);
  gsize size_bytes = 0;

  for (Attributes *entry; folder != NULL && size_bytes <= MILL_LIMIT_LISTING_BYTES
                          && (entry = sftp_readdir (sftp, folder)) != NULL;)
    {
      g_ptr_array_add (entries, entry);
      size_bytes += sizeof *entry + strlen (entry->name) + strlen (entry->longname ?: "");
    }

  const gboolean is_too_long = size_bytes > MILL_LIMIT_LISTING_BYTES;
  const gboolean ok
      = mill_net_ssh_end (ssh, folder && (is_too_long || sftp_dir_eof (folder)), error);

  if (folder != NULL)
    {
      mill_net_ssh_begin (ssh, FAREWELL_MS, cancellable);
      mill_net_ssh_end (ssh, sftp_closedir (folder) == SSH_OK, NULL);
    }
  if (ok && is_too_long)
    {
      g_autofree char *limit
          = g_format_size_full (MILL_LIMIT_LISTING_BYTES, G_FORMAT_SIZE_IEC_UNITS);

      g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                   _ ("the server’s answer is larger than the limit of %s"), limit);
    }
  return ok && !is_too_long;
}

/* An SSH_FILEXFER_TYPE_ constant for what @path leads to, or -1. A dangling link counts as a file,
 * so that reading it fails aloud. */
static int
find_target_type (MillNetSsh *ssh, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *server_path = dup_server_path (path);
  g_autoptr (Attributes) target = stat_path (ssh, server_path, cancellable, &failure);

  if (target != NULL && target->type != SSH_FILEXFER_TYPE_UNKNOWN)
    return target->type;
  if (target != NULL
      || (!mill_net_error_may_pass (failure) && !g_cancellable_is_cancelled (cancellable)))
    return SSH_FILEXFER_TYPE_REGULAR;
  g_propagate_error (error, g_steal_pointer (&failure));
  return -1;
}

static gboolean
list_once (MillNetSsh *ssh,
           const char *folder,
           GPtrArray *paths,
           GHashTable *links,
           GCancellable *cancellable,
           GError **error)
{
  g_autofree char *server_path = dup_server_path (folder);
  g_autoptr (GPtrArray) entries
      = g_ptr_array_new_with_free_func ((GDestroyNotify) sftp_attributes_free);

  if (!read_folder (ssh, server_path, entries, cancellable, error))
    return FALSE;
  for (guint i = 0; i < entries->len; i++)
    {
      const Attributes *entry = entries->pdata[i];
      g_autofree char *path = g_strconcat (folder, entry->name, NULL);
      const gboolean is_link = entry->type == SSH_FILEXFER_TYPE_SYMLINK;
      /* A server need not tell the type in a list. */
      const int type = is_link || !(entry->flags & SSH_FILEXFER_ATTR_PERMISSIONS)
                               || entry->type == SSH_FILEXFER_TYPE_UNKNOWN
                           ? find_target_type (ssh, path, cancellable, error)
                           : entry->type;

      if (type < 0)
        return FALSE;
      if (*entry->name == '\0' || type == SSH_FILEXFER_TYPE_SPECIAL)
        continue;
      g_ptr_array_add (paths,
                       g_strconcat (path, type == SSH_FILEXFER_TYPE_DIRECTORY ? "/" : "", NULL));
      if (is_link && type == SSH_FILEXFER_TYPE_DIRECTORY)
        g_hash_table_add (links, paths->pdata[paths->len - 1]);
    }
  return TRUE;
}

gboolean
mill_net_sftp_list (MillNetClient *client,
                    const char *folder,
                    GPtrArray *paths,
                    GHashTable *links,
                    GCancellable *cancellable,
                    GError **error)
{
  GError *failure = NULL;

  client->n_failures = 0;
  do
    {
      g_autoptr (MillNetSsh) ssh = mill_net_ssh_acquire (client->location, cancellable, &failure);

      g_hash_table_remove_all (links);
      g_ptr_array_set_size (paths, 0);
      if (ssh != NULL && list_once (ssh, folder, paths, links, cancellable, &failure))
        return TRUE;
    }
  while (mill_net_client_recover (client, g_steal_pointer (&failure), cancellable, error));
  return FALSE;
}

/* Reads the reply to the oldest request into @data. Returns its size, or -1. */
static int
take_reply (SftpSource *self, guint8 *data)
{
  const Request request = self->requests[self->first_request];

  self->first_request = (self->first_request + 1) % MAX_REQUESTS;
  self->n_requests--;
  /* Once it has seen the end of the file, libssh leaves replies unread until the next seek. */
  sftp_seek64 (self->file, 0);
  return sftp_async_read (self->file, data, request.size_bytes, request.id);
}

static gboolean
discard_replies (SftpSource *self)
{
  guint8 unwanted[REQUEST_BYTES];

  while (self->n_requests > 0)
    if (take_reply (self, unwanted) < 0)
      return FALSE;
  return TRUE;
}

static gboolean
send_requests (SftpSource *self)
{
  const gint64 end = self->source.size_bytes < 0 ? G_MAXINT64 : self->source.size_bytes;
  const gint64 n_wanted
      = CLAMP ((self->buffer_end - self->run_start) / self->request_bytes, 1, MAX_REQUESTS);

  if (self->n_requests == 0)
    self->requested_end = self->buffer_end;
  while (self->n_requests < n_wanted && self->requested_end < end)
    {
      Request *request = &self->requests[(self->first_request + self->n_requests) % MAX_REQUESTS];

      request->size_bytes = MIN (self->request_bytes, end - self->requested_end);
      sftp_seek64 (self->file, self->requested_end);
      if ((request->id = sftp_async_read_begin (self->file, request->size_bytes)) < 0)
        return FALSE;
      self->n_requests++;
      self->requested_end += request->size_bytes;
    }
  return TRUE;
}

/* Appends one reply to the buffer. */
static gboolean
receive (SftpSource *self)
{
  if (!send_requests (self))
    return FALSE;

  const guint32 asked_bytes = self->requests[self->first_request].size_bytes;
  const int n = take_reply (self, self->buffer + (self->buffer_end - self->buffer_start));

  if (n < 0)
    return FALSE;
  self->buffer_end += n;
  self->is_at_end = n == 0 || self->buffer_end == self->source.size_bytes;
  if ((guint32) n == asked_bytes)
    return TRUE;
  /* A short reply leaves a gap before the later ones, and shows how much the server will send. */
  self->request_bytes = MAX (n, 1024);
  return discard_replies (self);
}

static void
disconnect (SftpSource *self)
{
  if (self->file != NULL)
    {
      if (self->n_requests > FAREWELL_REQUESTS)
        mill_net_ssh_break (self->ssh);
      mill_net_ssh_begin (self->ssh, FAREWELL_MS, NULL);
      if (!discard_replies (self))
        mill_net_ssh_break (self->ssh);
      mill_net_ssh_end (self->ssh, sftp_close (g_steal_pointer (&self->file)) == SSH_OK, NULL);
    }
  self->n_requests = 0;
  g_clear_pointer (&self->ssh, mill_net_ssh_release);
}

/* Learns the file's size and time, or compares them with those that it had. */
static gboolean
check_file (SftpSource *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (Attributes) now = stat_path (self->ssh, self->path, cancellable, error);

  if (now == NULL)
    return FALSE;
  if (self->attributes != NULL)
    return (now->size == self->attributes->size && now->mtime == self->attributes->mtime)
           || mill_net_fail_changed (error);
  if (now->type == SSH_FILEXFER_TYPE_DIRECTORY)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, g_strerror (EISDIR));
      return FALSE;
    }
  /* Servers that make a file as it is read say that its size is 0. */
  self->source.size_bytes = now->size > 0 && now->size <= G_MAXINT64 ? (gint64) now->size : -1;
  self->attributes = g_steal_pointer (&now);
  return TRUE;
}

static gboolean
ensure_open (SftpSource *self, GCancellable *cancellable, GError **error)
{
  if (self->ssh != NULL)
    return TRUE;
  self->ssh = mill_net_ssh_acquire (self->client->location, cancellable, error);
  if (self->ssh == NULL || !check_file (self, cancellable, error))
    return FALSE;
  self->file = sftp_open (mill_net_ssh_begin (self->ssh, 0, cancellable), self->path, O_RDONLY, 0);
  return mill_net_ssh_end (self->ssh, self->file != NULL, error);
}

/* One try at filling the buffer with bytes from @offset, of which the reader has room for
 * @wanted_bytes. */
static gboolean
fill (SftpSource *self,
      gint64 offset,
      gsize wanted_bytes,
      GCancellable *cancellable,
      GError **error)
{
  const gint64 enough_bytes = (gint64) MIN (wanted_bytes, BUFFER_BYTES - REQUEST_BYTES + 1);
  const gboolean is_seek = offset != self->buffer_end;

  if (!ensure_open (self, cancellable, error))
    return FALSE;
  if (is_seek)
    self->run_start = offset;
  self->buffer_start = self->buffer_end = offset;
  mill_net_ssh_begin (self->ssh, 0, cancellable);

  gboolean ok = !is_seek || discard_replies (self);

  while (ok && !self->is_at_end && self->buffer_end - offset < enough_bytes)
    ok = receive (self);
  ok = mill_net_ssh_end (self->ssh, ok, error);
  /* The file is read in place, where it can be written to meanwhile. So its last bytes count only
   * after a check. */
  if (self->is_at_end && !(ok && check_file (self, cancellable, error)))
    {
      self->buffer_end = offset;
      self->is_at_end = FALSE;
      return FALSE;
    }
  if (self->buffer_end > offset)
    self->client->n_failures = 0;
  return ok;
}

/* Takes @failure. */
static gboolean
recover (SftpSource *self, GError *failure, GCancellable *cancellable, GError **error)
{
  disconnect (self);
  return mill_net_client_recover (self->client, failure, cancellable, error);
}

static gssize
read_file (MillSource *source,
           gint64 offset,
           guint8 *buffer,
           gsize min_bytes,
           gsize max_bytes,
           GCancellable *cancellable,
           GError **error)
{
  SftpSource *self = (SftpSource *) source;
  gsize done = 0;

  g_return_val_if_fail (offset >= self->buffer_start, -1);

  while (done < max_bytes)
    {
      const gint64 position = offset + (gint64) done;
      GError *failure = NULL;

      if (position < self->buffer_end)
        {
          const gsize n = MIN (max_bytes - done, (gsize) (self->buffer_end - position));

          memcpy (buffer + done, self->buffer + (position - self->buffer_start), n);
          done += n;
        }
      else if (self->is_at_end || done >= min_bytes)
        break;
      else if (!fill (self, position, max_bytes - done, cancellable, &failure)
               && !recover (self, failure, cancellable, error))
        return -1;
    }
  return (gssize) done;
}

static void
close_file (MillSource *source)
{
  SftpSource *self = (SftpSource *) source;

  disconnect (self);
  g_clear_pointer (&self->client, mill_net_client_free);
  g_clear_pointer (&self->attributes, sftp_attributes_free);
  g_free (self->path);
}

MillSource *
mill_net_sftp_open (const char *location, GCancellable *cancellable, GError **error)
{
  SftpSource *self = mill_source_alloc (sizeof *self, location);
  g_autoptr (MillSource) source = &self->source;
  GError *failure = NULL;

  source->read = read_file;
  source->close = close_file;
  source->can_reopen = TRUE;
  self->path = dup_location_path (location);
  self->request_bytes = REQUEST_BYTES;
  if ((self->client = mill_net_client_new (location, error)) != NULL)
    do
      if (ensure_open (self, cancellable, &failure))
        return g_steal_pointer (&source);
    while (recover (self, g_steal_pointer (&failure), cancellable, error));
  g_prefix_error (error, "%s: ", source->name);
  return NULL;
}
