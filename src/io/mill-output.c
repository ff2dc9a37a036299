#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mill-appender.h"
#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-location.h"
#include "mill-pending-file.h"

#define READER_POLL_MS 20
#define DEFAULT_TERMINAL_WIDTH 80

/* The disk starts on each piece of this size at once, so that publishing has little to wait for. */
#define WRITE_BACK_BYTES (8 * 1024 * 1024)

struct _MillOutput
{
  /* The path, for messages and for a named pipe that has no reader yet. */
  char *name;
  /* NULL for what is written directly. */
  MillPendingFile *pending;
  MillAppender *appender;
  int fd;
  /* The most that one write can take without a wait that nothing could cancel. */
  gsize step_bytes;
  gint64 size_bytes;
  gint64 written_back_bytes;
  gboolean is_published;
};

static int
open_directly (const char *path)
{
  return open (path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static gboolean
open_standard_output (MillOutput *self, GError **error)
{
  struct stat info;

  self->name = g_strdup (_ ("standard output"));
  if (fstat (STDOUT_FILENO, &info) != 0)
    return mill_io_fail (error, self->name, errno);

  /* O_NONBLOCK on the descriptor itself would also reach the other processes that hold it. */
  if (S_ISFIFO (info.st_mode) && (self->fd = open_directly ("/proc/self/fd/1")) >= 0)
    return TRUE;
  if (S_ISFIFO (info.st_mode) || S_ISSOCK (info.st_mode) || isatty (STDOUT_FILENO))
    self->step_bytes = PIPE_BUF;
  self->fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  return self->fd >= 0 || mill_io_fail (error, self->name, errno);
}

static gboolean
open_path (MillOutput *self, MillOutputFlags flags, GError **error)
{
  gboolean is_descriptor = FALSE;
  g_autofree char *target = mill_io_follow_links (self->name, &is_descriptor);
  struct stat info;

  if (g_str_has_suffix (target, "/"))
    return mill_io_fail (error, self->name, EISDIR);
  if (stat (target, &info) == 0 && (is_descriptor || !S_ISREG (info.st_mode)))
    {
      self->fd = open_directly (target);
      return self->fd >= 0 || (errno == ENXIO && S_ISFIFO (info.st_mode))
             || mill_io_fail (error, self->name, errno);
    }

  self->pending = mill_pending_file_new (target, flags, error);
  if (self->pending == NULL)
    return FALSE;
  self->fd = mill_pending_file_get_fd (self->pending);
  if (flags & MILL_OUTPUT_APPEND)
    self->appender = mill_appender_new (self->pending);
  return TRUE;
}

MillOutput *
mill_output_open (const char *location, MillOutputFlags flags, GError **error)
{
  g_autoptr (MillOutput) self = g_new0 (MillOutput, 1);

  self->fd = -1;
  self->step_bytes = G_MAXSSIZE;
  if (g_str_equal (location, "-") || g_str_equal (location, "/dev/stdout"))
    return open_standard_output (self, error) ? g_steal_pointer (&self) : NULL;
  self->name = mill_location_dup_path (location, error);
  return self->name != NULL && open_path (self, flags, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
mill_output_location_is_stream (const char *location)
{
  g_autofree char *path = mill_location_dup_path (location, NULL);
  gboolean is_descriptor = FALSE;
  g_autofree char *target = path != NULL ? mill_io_follow_links (path, &is_descriptor) : NULL;
  struct stat info;

  return g_str_equal (location, "-") || is_descriptor
         || (target != NULL && stat (target, &info) == 0 && !S_ISREG (info.st_mode));
}

char *
mill_output_dup_last_numbered (const char *location)
{
  g_autofree char *path = mill_location_dup_path (location, NULL);
  gboolean is_descriptor = FALSE;
  g_autofree char *target = path != NULL ? mill_io_follow_links (path, &is_descriptor) : NULL;
  const guint64 number = target != NULL ? mill_pending_file_find_last_number (target) : 0;

  return number > 0 ? mill_pending_file_dup_numbered (target, number) : NULL;
}

static gboolean
wait_for_reader (MillOutput *self, GCancellable *cancellable, GError **error)
{
  while (self->fd < 0 && (self->fd = open_directly (self->name)) < 0)
    {
      if (errno != ENXIO)
        return mill_io_fail (error, self->name, errno);
      if (mill_io_wait (-1, 0, READER_POLL_MS, cancellable, error) < 0)
        return FALSE;
    }
  return TRUE;
}

/* A library must neither kill its program nor change how that handles SIGPIPE. */
static gssize
write_without_signal (int fd, const void *bytes, gsize size_bytes)
{
  sigset_t pipe_signal, before;

  sigemptyset (&pipe_signal);
  sigaddset (&pipe_signal, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &pipe_signal, &before);

  gssize n = write (fd, bytes, size_bytes);
  int code = errno;

  if (n != (gssize) size_bytes)
    sigtimedwait (&pipe_signal, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  errno = code;
  return n;
}

gboolean
mill_output_write (MillOutput *self,
                   const void *bytes,
                   gsize size_bytes,
                   GCancellable *cancellable,
                   GError **error)
{
  g_return_val_if_fail (!self->is_published, FALSE);

  if (!wait_for_reader (self, cancellable, error))
    return FALSE;
  for (gsize done = 0; done < size_bytes;)
    {
      if (mill_io_wait (self->fd, G_IO_OUT, -1, cancellable, error) < 0)
        return FALSE;

      gssize n = write_without_signal (self->fd, (const char *) bytes + done,
                                       MIN (size_bytes - done, self->step_bytes));

      if (n >= 0)
        done += n;
      else if (errno == EPIPE)
        {
          g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH,
                               _ ("the reader of the output has gone away"));
          return FALSE;
        }
      else if (errno != EINTR && errno != EAGAIN)
        return mill_io_fail (error, self->name, errno);
    }

  self->size_bytes += size_bytes;
  if (self->pending != NULL && self->size_bytes - self->written_back_bytes >= WRITE_BACK_BYTES)
    {
      sync_file_range (self->fd, self->written_back_bytes, 0, SYNC_FILE_RANGE_WRITE);
      self->written_back_bytes = self->size_bytes;
    }
  return TRUE;
}

gboolean
mill_output_set_join_func (MillOutput *self,
                           MillJoinFunc func,
                           gpointer user_data,
                           GDestroyNotify free_user_data,
                           GError **error)
{
  if (self->appender != NULL)
    return mill_appender_set_join_func (self->appender, func, user_data, free_user_data, error);
  free_user_data (user_data);
  return TRUE;
}

gboolean
mill_output_is_file (const MillOutput *self)
{
  return self->pending != NULL;
}

guint
mill_output_get_terminal_width (const MillOutput *self)
{
  struct winsize size;

  if (ioctl (self->fd, TIOCGWINSZ, &size) != 0)
    return 0;
  return size.ws_col > 0 ? size.ws_col : DEFAULT_TERMINAL_WIDTH;
}

/* Appenders come first, and in the same order in every process, so that no two wait for each
 * other's locks. */
static int
compare_for_preparing (gconstpointer a, gconstpointer b)
{
  const MillOutput *first = *(MillOutput *const *) a;
  const MillOutput *second = *(MillOutput *const *) b;

  if (first->appender == NULL || second->appender == NULL)
    return (first->appender == NULL) - (second->appender == NULL);

  g_autofree char *first_path = realpath (mill_pending_file_get_path (first->pending), NULL);
  g_autofree char *second_path = realpath (mill_pending_file_get_path (second->pending), NULL);

  return g_strcmp0 (first_path, second_path);
}

/* An appender with no lock may yet have to wait for one, so it comes when all are released. */
static int
compare_for_placing (gconstpointer a, gconstpointer b)
{
  const MillAppender *first = (*(MillOutput *const *) a)->appender;
  const MillAppender *second = (*(MillOutput *const *) b)->appender;

  return (first != NULL && !mill_appender_holds_lock (first))
         - (second != NULL && !mill_appender_holds_lock (second));
}

static gboolean
prepare (MillOutput *self, GCancellable *cancellable, GError **error)
{
  return self->appender != NULL ? mill_appender_prepare (self->appender, cancellable, error)
                                : mill_pending_file_prepare (self->pending, error);
}

static gboolean
enter_folder (MillOutput *self, GCancellable *cancellable, GError **error)
{
  return mill_pending_file_enter_folder (
      self->appender != NULL ? mill_appender_get_result (self->appender) : self->pending, error);
}

static gboolean
place (MillOutput *self, GCancellable *cancellable, GError **error)
{
  if (self->appender != NULL)
    return mill_appender_place (self->appender, error);

  const int code = mill_pending_file_place (self->pending);

  return code == 0 || mill_io_fail (error, self->name, code);
}

static gboolean
sync_folder (MillOutput *self, GCancellable *cancellable, GError **error)
{
  return mill_pending_file_sync_folder (self->pending, error);
}

static gboolean
call_each (const GPtrArray *files,
           gboolean (*func) (MillOutput *, GCancellable *, GError **),
           MillOutput **failed,
           GCancellable *cancellable,
           GError **error)
{
  for (guint i = 0; i < files->len; i++)
    if (!func (files->pdata[i], cancellable, error))
      {
        *failed = files->pdata[i];
        return FALSE;
      }
  return TRUE;
}

gboolean
mill_output_publish_all (MillOutput **outputs,
                         guint n_outputs,
                         MillOutput **failed,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();

  for (guint i = 0; i < n_outputs; i++)
    {
      outputs[i]->is_published = TRUE;
      if (outputs[i]->pending != NULL)
        g_ptr_array_add (files, outputs[i]);
      /* The reader of a named pipe that got no bytes is still owed its end. */
      else if (outputs[i]->fd < 0)
        outputs[i]->fd = open_directly (outputs[i]->name);
    }

  g_ptr_array_sort (files, compare_for_preparing);
  if (!call_each (files, prepare, failed, cancellable, error)
      || (files->len > 1 && !call_each (files, enter_folder, failed, cancellable, error))
      || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  g_ptr_array_sort (files, compare_for_placing);
  return call_each (files, place, failed, NULL, error)
         && call_each (files, sync_folder, failed, NULL, error);
}

gboolean
mill_output_publish (MillOutput *self, GError **error)
{
  MillOutput *failed;

  return mill_output_publish_all (&self, 1, &failed, NULL, error);
}

void
mill_output_free (MillOutput *self)
{
  g_clear_pointer (&self->appender, mill_appender_free);
  if (self->pending != NULL)
    mill_pending_file_free (self->pending);
  else if (self->fd >= 0)
    close (self->fd);
  g_free (self->name);
  g_free (self);
}
