#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "mill-io-private.h"
#include "mill-location.h"
#include "mill-pending-file.h"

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

  self->fd = open (self->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (self->fd >= 0)
    {
      g_snprintf (self->fd_path, sizeof self->fd_path, "/proc/self/fd/%d", self->fd);
      if (access (self->fd_path, F_OK) == 0)
        return TRUE;
      close (self->fd);
    }

  g_autofree char *hidden_path = new_hidden_path (self);

  self->fd = open (hidden_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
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

/* Like all here that return an int, it gives 0 or an errno code. A list that the new file has
 * inherited from its folder goes, unless the old one has one too. */
static int
copy_access_list (MillPendingFile *self, const char *name)
{
  g_autofree char *list = g_malloc (XATTR_SIZE_MAX);
  const gssize size_bytes = getxattr (self->path, name, list, XATTR_SIZE_MAX);

  if (size_bytes >= 0)
    return fsetxattr (self->fd, name, list, (gsize) size_bytes, 0) == 0 ? 0 : errno;
  if (errno == ENODATA)
    fremovexattr (self->fd, name);
  else if (errno != ENOTSUP && errno != ENOENT)
    return errno;
  return 0;
}

static int
keep_permissions (MillPendingFile *self)
{
  mode_t mode = self->old.st_mode & 0777;
  int code;

  if (self->old.st_mode == 0)
    return 0;
  /* Rights of the old group must not pass to another. */
  if (fchown (self->fd, self->old.st_uid, self->old.st_gid) != 0
      && fchown (self->fd, -1, self->old.st_gid) != 0)
    mode &= ~(mode_t) S_IRWXG | (mode & S_IRWXO) << 3;
  /* With an ACL the group's bits are its mask, so alone they would give the group too much. */
  if ((code = copy_access_list (self, "system.posix_acl_access")) != 0)
    return code;
  /* Some file systems have no modes. */
  fchmod (self->fd, mode);
  /* On NFS a change of mode rewrites the list, so that comes last. */
  return copy_access_list (self, "system.nfs4_acl");
}

/* A folder that can be written but not read cannot be synced. */
static int
sync_folder (const char *path)
{
  const int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int code = fd < 0 || fsync (fd) == 0 || errno == EINVAL ? 0 : errno;

  if (fd >= 0)
    close (fd);
  return code;
}

/* Syncs the parent of each one that it makes, or a crash could take the file along with it. */
static int
make_folders (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  int code;

  if (access (path, F_OK) == 0)
    return 0;
  if (errno != ENOENT || g_str_equal (parent, path))
    return errno;
  if ((code = make_folders (parent)) != 0)
    return code;
  return mkdir (path, 0777) == 0 || errno == EEXIST ? sync_folder (parent) : errno;
}

/* What would make rename() refuse to replace the old file. */
static int
check_replaceable (const MillPendingFile *self)
{
  const uid_t user = geteuid ();
  struct statx more;
  struct stat folder;

  if (S_ISDIR (self->old.st_mode))
    return EISDIR;
  if (faccessat (AT_FDCWD, self->path, W_OK, AT_EACCESS) != 0 || stat (self->folder, &folder) != 0)
    return errno;
  if ((folder.st_mode & S_ISVTX) && user != 0 && user != folder.st_uid && user != self->old.st_uid)
    return EPERM;
  if (statx (AT_FDCWD, self->path, 0, 0, &more) != 0)
    return 0;
  if (more.stx_attributes & STATX_ATTR_MOUNT_ROOT)
    return EBUSY;
  return more.stx_attributes & STATX_ATTR_APPEND ? EPERM : 0;
}

/* Looks at what has the file's name, and keeps it in `old`. */
static int
check_place (MillPendingFile *self)
{
  g_autofree char *numbered = mill_pending_file_dup_numbered (self->path, 1);

  self->old = (struct stat){ 0 };
  if (self->flags & MILL_OUTPUT_NUMBERED)
    return access (numbered, F_OK) == 0 || errno == ENOENT ? 0 : errno;
  if (stat (self->path, &self->old) != 0)
    return errno == ENOENT ? 0 : errno;
  return self->flags & MILL_OUTPUT_KEEP ? EEXIST : check_replaceable (self);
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

  if (flags & MILL_OUTPUT_MAKE_FOLDERS)
    code = make_folders (self->folder);
  if (code == 0)
    code = check_place (self);
  if (code == 0 && !create_file (self, error))
    return NULL;
  if (code == 0)
    code = keep_permissions (self);
  return code == 0 || mill_io_fail (error, path, code) ? g_steal_pointer (&self) : NULL;
}

const char *
mill_pending_file_get_path (const MillPendingFile *pending)
{
  return pending->path;
}

int
mill_pending_file_get_fd (const MillPendingFile *pending)
{
  return pending->fd;
}

/* Gives the file a name that is not in use. */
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
take_hidden_name (MillPendingFile *self)
{
  if (self->hidden_path != NULL)
    return access (self->hidden_path, F_OK) == 0 ? 0 : errno;

  g_autofree char *hidden_path = new_hidden_path (self);
  const int code = place_new (self, hidden_path);

  if (code == 0)
    self->hidden_path = g_steal_pointer (&hidden_path);
  return code;
}

static int
place_over (MillPendingFile *self)
{
  int code = self->hidden_path == NULL ? place_new (self, self->path) : EEXIST;

  /* A link replaces nothing, so the file has another name for a moment. */
  if (code != EEXIST || (code = take_hidden_name (self)) != 0)
    return code;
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

gboolean
mill_pending_file_prepare (MillPendingFile *self, GError **error)
{
  int code = check_place (self);

  if (code == 0)
    code = keep_permissions (self);
  if (code == 0 && fsync (self->fd) != 0 && errno != EINVAL)
    code = errno;
  return code == 0 || mill_io_fail (error, self->path, code);
}

gboolean
mill_pending_file_enter_folder (MillPendingFile *self, GError **error)
{
  const int code = take_hidden_name (self);

  return code == 0 || mill_io_fail (error, self->path, code);
}

int
mill_pending_file_place (MillPendingFile *self)
{
  if (self->flags & MILL_OUTPUT_NUMBERED)
    return place_numbered (self);
  if (self->flags & (MILL_OUTPUT_KEEP | MILL_OUTPUT_APPEND))
    return place_new (self, self->path);
  return place_over (self);
}

gboolean
mill_pending_file_sync_folder (MillPendingFile *self, GError **error)
{
  const int code = sync_folder (self->folder);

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
