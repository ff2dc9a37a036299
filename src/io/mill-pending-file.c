#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-location.h"
#include "mill-pending-file.h"

#define COPY_STEP_BYTES (1 << 30)

struct _MillPendingFile
{
  char *path;
  char *folder;
  MillOutputFlags flags;
  int fd;
  /* How linkat() reaches a file with no name. */
  char fd_path[32];
  /* Its name meanwhile, or NULL while it has none. */
  char *hidden_path;
  /* The file that it replaces, or zeros. */
  struct stat old;
};

static char *
new_hidden_path (const MillPendingFile *self)
{
  return g_strdup_printf ("%s/.rowmill-%08x%08x", self->folder, g_random_int (), g_random_int ());
}

static gboolean
create_file (MillPendingFile *self, GError **error)
{
  /* The new bytes of a private file must not be readable before it has its mode. */
  mode_t mode = self->old.st_mode != 0 ? 0600 : 0666;

  self->fd = open (self->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (self->fd >= 0)
    {
      g_snprintf (self->fd_path, sizeof self->fd_path, "/proc/self/fd/%d", self->fd);
      if (access (self->fd_path, F_OK) == 0)
        return TRUE;
      close (self->fd);
    }

  g_autofree char *hidden_path = new_hidden_path (self);

  self->fd = open (hidden_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  if (self->fd >= 0)
    {
      self->hidden_path = g_steal_pointer (&hidden_path);
      return TRUE;
    }

  int code = errno;
  g_autofree char *name = mill_location_dup_display_name (self->path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("%s: cannot make a file in its folder: %s"), name, g_strerror (code));
  return FALSE;
}

static void
keep_permissions (MillPendingFile *self)
{
  mode_t mode = self->old.st_mode & 0777;

  /* Rights of the old group must not pass to another. */
  if (fchown (self->fd, self->old.st_uid, self->old.st_gid) != 0
      && fchown (self->fd, -1, self->old.st_gid) != 0)
    mode &= ~(mode_t) S_IRWXG | (mode & S_IRWXO) << 3;
  /* Some file systems have no modes. */
  fchmod (self->fd, mode);
}

static gboolean
copy_old_bytes (MillPendingFile *self, GError **error)
{
  int from = open (self->path, O_RDONLY | O_CLOEXEC);
  gssize n;

  if (from < 0)
    return mill_io_fail (error, self->path, errno);
  /* The first shares blocks where it can, and the second works everywhere. */
  while (copy_file_range (from, NULL, self->fd, NULL, COPY_STEP_BYTES, 0) > 0)
    continue;
  while ((n = sendfile (self->fd, from, NULL, COPY_STEP_BYTES)) > 0 || (n < 0 && errno == EINTR))
    continue;

  int code = errno;

  close (from);
  return n == 0 || mill_io_fail (error, self->path, code);
}

MillPendingFile *
mill_pending_file_new (const char *path, MillOutputFlags flags, GError **error)
{
  g_autoptr (MillPendingFile) self = g_new0 (MillPendingFile, 1);
  int code = 0;

  self->path = g_strdup (path);
  self->folder = g_path_get_dirname (path);
  self->flags = flags;
  self->fd = -1;

  if ((flags & MILL_OUTPUT_MAKE_FOLDERS) && g_mkdir_with_parents (self->folder, 0777) != 0)
    code = errno;
  else if (flags & MILL_OUTPUT_NUMBERED)
    code = 0;
  else if (stat (path, &self->old) != 0)
    code = errno == ENOENT ? 0 : errno;
  else if (flags & MILL_OUTPUT_KEEP)
    code = EEXIST;
  else if (faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
    code = errno;
  if (code != 0)
    {
      mill_io_fail (error, path, code);
      return NULL;
    }

  if (!create_file (self, error))
    return NULL;
  if (self->old.st_mode != 0)
    {
      keep_permissions (self);
      if ((flags & MILL_OUTPUT_APPEND) && !copy_old_bytes (self, error))
        return NULL;
    }
  return g_steal_pointer (&self);
}

int
mill_pending_file_get_fd (const MillPendingFile *pending)
{
  return pending->fd;
}

/* Gives the file a name that is not in use. Like the next two, returns 0 or an errno code. */
static int
place_new (MillPendingFile *self, const char *path)
{
  if (self->hidden_path == NULL)
    return linkat (AT_FDCWD, self->fd_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
  if (renameat2 (AT_FDCWD, self->hidden_path, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
    return 0;
  /* NFS lacks that flag, and FAT lacks links. */
  return errno != EEXIST && link (self->hidden_path, path) == 0 ? 0 : errno;
}

static int
place_over (MillPendingFile *self)
{
  if (self->hidden_path == NULL)
    {
      int code = place_new (self, self->path);

      if (code != EEXIST)
        return code;

      /* A link replaces nothing, so the file has another name for a moment. */
      g_autofree char *hidden_path = new_hidden_path (self);

      if ((code = place_new (self, hidden_path)) != 0)
        return code;
      self->hidden_path = g_steal_pointer (&hidden_path);
    }
  return rename (self->hidden_path, self->path) == 0 ? 0 : errno;
}

/* The number goes before the extension, which this returns. */
static const char *
find_extension (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *base = slash != NULL ? slash + 1 : path;

  return (*base != '\0' ? strrchr (base + 1, '.') : NULL) ?: base + strlen (base);
}

char *
mill_pending_file_dup_numbered (const char *path, guint64 number)
{
  const char *extension = find_extension (path);

  return g_strdup_printf ("%.*s-%06" G_GUINT64_FORMAT "%s", (int) (extension - path), path, number,
                          extension);
}

guint64
mill_pending_file_find_last_number (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *base = g_path_get_basename (path);
  const char *extension = find_extension (base);
  g_autofree char *stem = g_strdup_printf ("%.*s-", (int) (extension - base), base);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint64 number = 0;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (g_str_has_prefix (name, stem))
      {
        const char *digits = name + strlen (stem);
        gsize n_digits = strspn (digits, G_CSET_DIGITS);

        if (n_digits >= 6 && n_digits <= 18 && g_str_equal (digits + n_digits, extension))
          number = MAX (number, g_ascii_strtoull (digits, NULL, 10));
      }
  return number;
}

static int
place_numbered (MillPendingFile *self)
{
  guint64 number = mill_pending_file_find_last_number (self->path);
  int code = EEXIST;

  while (code == EEXIST)
    {
      g_autofree char *path = mill_pending_file_dup_numbered (self->path, ++number);

      code = place_new (self, path);
    }
  return code;
}

/* Replacing a file that was appended to meanwhile would lose the other writer's rows. */
static gboolean
check_unchanged (MillPendingFile *self, GError **error)
{
  struct stat now;

  if (stat (self->path, &now) != 0
      || (now.st_ino == self->old.st_ino && now.st_size == self->old.st_size
          && now.st_mtim.tv_sec == self->old.st_mtim.tv_sec
          && now.st_mtim.tv_nsec == self->old.st_mtim.tv_nsec))
    return TRUE;

  g_autofree char *name = mill_location_dup_display_name (self->path);

  g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
               _ ("%s: something else wrote to the file meanwhile, so nothing was appended"), name);
  return FALSE;
}

gboolean
mill_pending_file_publish (MillPendingFile *self, GError **error)
{
  int code;

  if (fsync (self->fd) != 0 && errno != EINVAL)
    code = errno;
  else if (self->flags & MILL_OUTPUT_NUMBERED)
    code = place_numbered (self);
  else if (self->flags & MILL_OUTPUT_KEEP)
    code = place_new (self, self->path);
  else if ((self->flags & MILL_OUTPUT_APPEND) && !check_unchanged (self, error))
    return FALSE;
  else
    code = place_over (self);
  if (code != 0)
    return mill_io_fail (error, self->path, code);

  /* The name must last too. A folder that can be written but not read cannot be synced. */
  int folder = open (self->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (folder >= 0)
    {
      code = fsync (folder) == 0 || errno == EINVAL ? 0 : errno;
      close (folder);
    }
  return code == 0 || mill_io_fail (error, self->path, code);
}

void
mill_pending_file_free (MillPendingFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->hidden_path != NULL)
    unlink (self->hidden_path);
  g_free (self->hidden_path);
  g_free (self->folder);
  g_free (self->path);
  g_free (self);
}
