#include "config.h"

#include "mill-appender.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-location.h"

#define COPY_STEP_BYTES (64 * 1024 * 1024)
#define LOCK_POLL_MS 5

/* Only a program that takes no lock can make more than two attempts necessary. */
#define MAX_ATTEMPTS 20

struct _MillAppender
{
  MillPendingFile *addition;
  const char *path;
  MillJoinFunc join;
  gpointer join_data;
  GDestroyNotify free_join_data;

  /* The locked file or -1, as it was when it was copied to @joined. */
  int old_fd;
  struct stat old;
  MillPendingFile *joined;
};

MillAppender *
mill_appender_new (MillPendingFile *addition)
{
  MillAppender *self = g_new0 (MillAppender, 1);

  self->addition = addition;
  self->path = mill_pending_file_get_path (addition);
  self->old_fd = -1;
  return self;
}

static void
release (MillAppender *self)
{
  g_clear_pointer (&self->joined, mill_pending_file_free);
  if (self->old_fd >= 0)
    close (self->old_fd);
  self->old_fd = -1;
}

void
mill_appender_free (MillAppender *self)
{
  release (self);
  if (self->free_join_data != NULL)
    self->free_join_data (self->join_data);
  g_free (self);
}

/* Leaves `old_fd` at -1 if there is no file. NFS locks only what is open for writing. */
static gboolean
open_old (MillAppender *self, int mode, GError **error)
{
  release (self);
  self->old_fd = open (self->path, mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  return (self->old_fd >= 0 ? fstat (self->old_fd, &self->old) == 0 : errno == ENOENT)
         || mill_io_fail (error, self->path, errno);
}

static gboolean
plan_join (MillAppender *self, MillJoin *join, GError **error)
{
  if (self->old_fd < 0 || self->old.st_size == 0 || self->join == NULL
      || self->join (self->old_fd, self->old.st_size, join, self->join_data, error))
    return TRUE;

  g_autofree char *name = mill_location_dup_display_name (self->path);

  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

gboolean
mill_appender_set_join_func (MillAppender *self,
                             MillJoinFunc func,
                             gpointer user_data,
                             GDestroyNotify free_user_data,
                             GError **error)
{
  self->join = func;
  self->join_data = user_data;
  self->free_join_data = free_user_data;

  const gboolean ok = open_old (self, O_RDONLY, error) && plan_join (self, &(MillJoin){ 0 }, error);

  release (self);
  return ok;
}

static gboolean
is_unchanged (const MillAppender *self)
{
  struct stat now;

  return stat (self->path, &now) == 0 && mill_io_is_same_file (&now, &self->old)
         && now.st_size == self->old.st_size && now.st_mtim.tv_sec == self->old.st_mtim.tv_sec
         && now.st_mtim.tv_nsec == self->old.st_mtim.tv_nsec;
}

/* The appender that held the lock has replaced the file, so the lock is then taken on the new one.
 */
static gboolean
lock_old (MillAppender *self, GCancellable *cancellable, GError **error)
{
  while (open_old (self, O_RDWR, error))
    {
      if (self->old_fd < 0)
        return TRUE;
      if (flock (self->old_fd, LOCK_EX | LOCK_NB) != 0)
        {
          if (errno != EWOULDBLOCK)
            return mill_io_fail (error, self->path, errno);
        }
      else if (is_unchanged (self))
        return TRUE;
      if (mill_io_wait (-1, 0, LOCK_POLL_MS, cancellable, error) < 0)
        return FALSE;
    }
  return FALSE;
}

/* Adds the bytes of @from, from @offset on, to `joined`. */
static gboolean
copy (MillAppender *self, int from, off_t offset, GCancellable *cancellable, GError **error)
{
  const int to = mill_pending_file_get_fd (self->joined);

  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      /* The first shares blocks where it can, and the second works everywhere. */
      if (copy_file_range (from, &offset, to, NULL, COPY_STEP_BYTES, 0) > 0)
        continue;

      const gssize n = sendfile (to, from, &offset, COPY_STEP_BYTES);

      if (n == 0)
        return TRUE;
      if (n < 0 && errno != EINTR)
        return mill_io_fail (error, self->path, errno);
    }
  return FALSE;
}

static gboolean
write_glue (MillAppender *self, const MillJoin *join, GError **error)
{
  for (gsize done = 0; done < join->glue_bytes;)
    {
      const gssize n = write (mill_pending_file_get_fd (self->joined), join->glue + done,
                              join->glue_bytes - done);

      if (n < 0 && errno != EINTR)
        return mill_io_fail (error, self->path, errno);
      done += MAX (n, 0);
    }
  return TRUE;
}

gboolean
mill_appender_prepare (MillAppender *self, GCancellable *cancellable, GError **error)
{
  MillJoin join = { 0 };

  if (!lock_old (self, cancellable, error) || !plan_join (self, &join, error))
    return FALSE;
  if (self->old_fd >= 0)
    {
      self->joined = mill_pending_file_new (self->path, MILL_OUTPUT_REPLACE, error);
      if (self->joined == NULL || !copy (self, self->old_fd, 0, cancellable, error)
          || !write_glue (self, &join, error)
          || !copy (self, mill_pending_file_get_fd (self->addition), join.skipped_bytes,
                    cancellable, error))
        return FALSE;
    }
  return mill_pending_file_prepare (mill_appender_get_result (self), error);
}

gboolean
mill_appender_holds_lock (const MillAppender *self)
{
  return self->old_fd >= 0;
}

MillPendingFile *
mill_appender_get_result (const MillAppender *self)
{
  return self->joined != NULL ? self->joined : self->addition;
}

gboolean
mill_appender_place (MillAppender *self, GError **error)
{
  for (int i = 0; i < MAX_ATTEMPTS; i++)
    {
      const int code = self->joined == NULL || is_unchanged (self)
                           ? mill_pending_file_place (mill_appender_get_result (self))
                           : EEXIST;

      release (self);
      if (code != EEXIST)
        return code == 0 || mill_io_fail (error, self->path, code);
      if (!mill_appender_prepare (self, NULL, error))
        return FALSE;
    }

  g_autofree char *name = mill_location_dup_display_name (self->path);

  g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
               _ ("%s: something else keeps writing to the file, so nothing was appended"), name);
  return FALSE;
}
