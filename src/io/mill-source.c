#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mill-error.h"
#include "mill-file-system.h"
#include "mill-io-private.h"
#include "mill-location.h"
#include "mill-remote.h"

/* The most that Linux gives to anyone. The default of 64 KiB wakes both ends 16 times as often. */
#define PIPE_BYTES (1024 * 1024)

typedef struct
{
  MillSource source;
  int fd;
  /* For a regular file, where offset 0 is: standard input may have been read in part. For a pipe,
   * the offset of its next byte. */
  gint64 position;
  gboolean has_ended;
} FileSource;

typedef struct
{
  MillSource source;
  GBytes *bytes;
} MemorySource;

gpointer
mill_source_alloc (gsize struct_bytes, const char *location)
{
  MillSource *source = g_atomic_rc_box_alloc0 (struct_bytes);

  source->name = mill_location_dup_display_name (location);
  source->size_bytes = -1;
  return source;
}

static gssize
fail_to_read (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return -1;
}

static gssize
read_regular (MillSource *source,
              gint64 offset,
              guint8 *buffer,
              gsize min_bytes,
              gsize max_bytes,
              GCancellable *cancellable,
              GError **error)
{
  FileSource *self = (FileSource *) source;
  gsize done = 0;

  while (done < max_bytes)
    {
      gssize n = pread (self->fd, buffer + done, max_bytes - done, self->position + offset + done);

      if (n == 0)
        break;
      if (n > 0)
        done += n;
      else if (errno != EINTR)
        return fail_to_read (error);
    }
  return done;
}

static gssize
read_pipe (MillSource *source,
           gint64 offset,
           guint8 *buffer,
           gsize min_bytes,
           gsize max_bytes,
           GCancellable *cancellable,
           GError **error)
{
  FileSource *self = (FileSource *) source;
  gsize done = 0;

  if (offset < self->position)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                           _ ("a pipe cannot be read a second time"));
      return -1;
    }
  while (done < max_bytes && !self->has_ended)
    {
      /* Bytes before @offset pass through the buffer and are dropped. */
      gsize n_skip = MIN (MAX (offset - self->position, 0), (gint64) max_bytes);
      int ready = mill_io_wait (self->fd, G_IO_IN, done < min_bytes ? -1 : 0, cancellable, error);

      if (ready <= 0)
        return ready < 0 ? -1 : (gssize) done;

      gssize n = read (self->fd, buffer + done, n_skip > 0 ? n_skip : max_bytes - done);

      if (n < 0 && (errno == EINTR || errno == EAGAIN))
        continue;
      if (n < 0)
        return fail_to_read (error);
      self->has_ended = n == 0;
      self->position += n;
      if (n_skip == 0)
        done += n;
    }
  return done;
}

static void
close_file (MillSource *source)
{
  close (((FileSource *) source)->fd);
}

/* Takes @fd. */
static MillSource *
new_for_fd (const char *location, int fd, gboolean is_named, GError **error)
{
  struct stat info;

  if (fd < 0 || fstat (fd, &info) != 0 || S_ISDIR (info.st_mode))
    {
      mill_io_fail (error, location, fd < 0 ? errno : EISDIR);
      if (fd >= 0)
        close (fd);
      return NULL;
    }

  FileSource *self = mill_source_alloc (sizeof *self, location);

  self->fd = fd;
  self->source.close = close_file;
  if (S_ISREG (info.st_mode))
    {
      self->position = is_named ? 0 : CLAMP (lseek (fd, 0, SEEK_CUR), 0, info.st_size);
      self->source.read = read_regular;
      self->source.size_bytes = info.st_size - self->position;
      self->source.is_random_access = TRUE;
      self->source.can_reopen = is_named;
    }
  else
    {
      self->source.read = read_pipe;
      if (S_ISFIFO (info.st_mode))
        fcntl (fd, F_SETPIPE_SZ, PIPE_BYTES);
    }
  return &self->source;
}

static MillSource *
open_as_stored (const char *location, GCancellable *cancellable, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (g_str_equal (location, "-"))
    return new_for_fd (location, fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 3), FALSE, error);
  if (mill_location_is_remote (location))
    {
      const MillFileSystem *own = mill_file_system_find (location, cancellable);

      if (own != NULL)
        return own->open (own->data, location, error);

      const MillRemote *remote = mill_remote_get (error);

      return remote ? remote->open (location, cancellable, error) : NULL;
    }

  g_autofree char *path = mill_location_dup_path (location, error);

  if (path == NULL)
    return NULL;
  /* Without O_NONBLOCK a named pipe would wait for its writer here, where nothing can cancel. */
  return new_for_fd (location, open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), TRUE,
                     error);
}

MillSource *
mill_source_open (const char *location, GCancellable *cancellable, GError **error)
{
  MillSource *source = open_as_stored (location, cancellable, error);

  if (source == NULL || source->size_bytes == 0 || !mill_location_is_gzip (location))
    return source;
  return mill_source_new_for_gzip (source);
}

static gssize
read_memory (MillSource *source,
             gint64 offset,
             guint8 *buffer,
             gsize min_bytes,
             gsize max_bytes,
             GCancellable *cancellable,
             GError **error)
{
  const guint8 *data = g_bytes_get_data (((MemorySource *) source)->bytes, NULL);

  memcpy (buffer, data + offset, max_bytes);
  return max_bytes;
}

static void
close_memory (MillSource *source)
{
  g_bytes_unref (((MemorySource *) source)->bytes);
}

MillSource *
mill_source_new_for_bytes (const char *name, GBytes *bytes)
{
  MemorySource *self = mill_source_alloc (sizeof *self, name);

  self->bytes = g_bytes_ref (bytes);
  self->source.read = read_memory;
  self->source.close = close_memory;
  self->source.size_bytes = g_bytes_get_size (bytes);
  self->source.is_random_access = TRUE;
  self->source.can_reopen = TRUE;
  return &self->source;
}

MillSource *
mill_source_ref (MillSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
clear_source (gpointer data)
{
  MillSource *source = data;

  source->close (source);
  g_free (source->name);
}

void
mill_source_unref (MillSource *source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

const char *
mill_source_get_name (const MillSource *source)
{
  return source->name;
}

gint64
mill_source_get_size_bytes (const MillSource *source)
{
  return source->size_bytes;
}

gboolean
mill_source_is_random_access (const MillSource *source)
{
  return source->is_random_access;
}

gboolean
mill_source_can_reopen (const MillSource *source)
{
  return source->can_reopen;
}

gssize
mill_source_read_unnamed (MillSource *source,
                          gint64 offset,
                          guint8 *buffer,
                          gsize min_bytes,
                          gsize max_bytes,
                          GCancellable *cancellable,
                          GError **error)
{
  g_return_val_if_fail (offset >= 0 && min_bytes <= max_bytes, -1);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  if (source->size_bytes >= 0)
    {
      max_bytes = MIN (max_bytes, (guint64) MAX (source->size_bytes - offset, 0));
      min_bytes = source->is_random_access ? max_bytes : MIN (min_bytes, max_bytes);
    }
  if (max_bytes == 0)
    return 0;

  gssize n = source->read (source, offset, buffer, min_bytes, max_bytes, cancellable, error);

  if (n >= 0 && (gsize) n < min_bytes && source->size_bytes >= 0)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                   _ ("the file was cut short while it was read: it had %lld bytes, and byte %lld "
                      "is gone"),
                   (long long) source->size_bytes, (long long) offset + n);
      n = -1;
    }
  return n;
}

gssize
mill_source_read (MillSource *source,
                  gint64 offset,
                  guint8 *buffer,
                  gsize min_bytes,
                  gsize max_bytes,
                  GCancellable *cancellable,
                  GError **error)
{
  const gssize n
      = mill_source_read_unnamed (source, offset, buffer, min_bytes, max_bytes, cancellable, error);

  if (n < 0 && !g_cancellable_is_cancelled (cancellable))
    g_prefix_error (error, "%s: ", source->name);
  return n;
}
