#include "config.h"

#include <errno.h>

#include "mill-io-private.h"
#include "mill-location.h"

#define MAX_LINKS 40

gboolean
mill_io_fail (GError **error, const char *location, int code)
{
  g_autofree char *name = mill_location_dup_display_name (location);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s", name, g_strerror (code));
  return FALSE;
}

int
mill_io_wait (int fd,
              GIOCondition condition,
              int timeout_ms,
              GCancellable *cancellable,
              GError **error)
{
  GPollFD fds[2] = { { fd, condition, 0 } };
  gboolean can_cancel = timeout_ms != 0 && g_cancellable_make_pollfd (cancellable, &fds[1]);

  while (g_poll (fds, can_cancel ? 2 : 1, timeout_ms) < 0 && errno == EINTR)
    continue;
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  return fds[0].revents != 0;
}

char *
mill_io_follow_links (const char *start, gboolean *is_descriptor)
{
  char *path = g_strdup (start);
  struct stat info, proc;

  for (int i = 0; i < MAX_LINKS && lstat (path, &info) == 0 && S_ISLNK (info.st_mode); i++)
    {
      g_autofree char *target = g_file_read_link (path, NULL);
      g_autofree char *folder = g_path_get_dirname (path);

      *is_descriptor = stat ("/proc/self", &proc) == 0 && proc.st_dev == info.st_dev;
      if (target == NULL || *is_descriptor)
        break;
      g_free (path);
      path = target[0] == '/' ? g_strdup (target) : g_build_filename (folder, target, NULL);
    }
  return path;
}
