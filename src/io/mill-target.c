#include "config.h"

#include "mill-target.h"

#include <unistd.h>

#include "mill-io-private.h"
#include "mill-location.h"

static void
find_folder (MillTarget *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real = NULL;

  while ((real = realpath (folder, NULL)) == NULL && strlen (folder) > 1)
    {
      g_autofree char *inner = folder;
      g_autofree char *base = g_path_get_basename (inner);
      g_autofree char *rest = name;

      folder = g_path_get_dirname (inner);
      name = g_build_filename (base, rest, NULL);
    }
  if (real == NULL)
    return;

  g_autofree char *spelled = g_build_filename (real, name, NULL);
  g_autofree char *plain = g_canonicalize_filename (spelled, NULL);

  /* A `..` behind a folder that is yet to be made leads back to those that exist. */
  if (strchr (name, '/') != NULL && strlen (plain) < strlen (spelled))
    {
      stat (plain, &self->file);
      find_folder (self, plain);
    }
  else if (stat (real, &self->folder) == 0)
    self->names = g_strsplit (name, "/", -1);
}

MillTarget *
mill_target_new (const char *location)
{
  g_autoptr (MillTarget) self = g_new0 (MillTarget, 1);
  g_autofree char *path = mill_location_dup_path (location, NULL);
  gboolean is_descriptor = FALSE;
  g_autofree char *followed = path != NULL ? mill_io_follow_links (path, &is_descriptor) : NULL;

  if (followed == NULL)
    return NULL;
  if (g_str_equal (location, "-"))
    fstat (STDOUT_FILENO, &self->file);
  else
    stat (followed, &self->file);
  if (!g_str_equal (location, "-") && !is_descriptor)
    find_folder (self, followed);
  return S_ISCHR (self->file.st_mode) || S_ISDIR (self->file.st_mode) ? NULL
                                                                      : g_steal_pointer (&self);
}

void
mill_target_free (MillTarget *self)
{
  g_strfreev (self->names);
  g_free (self);
}

gboolean
mill_target_equal (const MillTarget *a, const MillTarget *b)
{
  return mill_io_is_same_file (&a->file, &b->file)
         || (a->names != NULL && b->names != NULL && mill_io_is_same_file (&a->folder, &b->folder)
             && g_strv_equal ((const char *const *) a->names, (const char *const *) b->names));
}

MillTargetUse
mill_target_find_use (const MillTarget *self, const char *input, GCancellable *cancellable)
{
  g_autofree char *path = mill_location_dup_path (input, NULL);
  struct stat info = { 0 };

  /* One socket may well be both standard input and standard output. */
  if (path == NULL || (self->file.st_mode != 0 && !S_ISREG (self->file.st_mode)))
    return MILL_TARGET_NOT_READ;
  if (g_str_equal (input, "-") ? fstat (STDIN_FILENO, &info) == 0
                               : stat (path, &info) == 0 && !S_ISDIR (info.st_mode))
    return mill_io_is_same_file (&info, &self->file) ? MILL_TARGET_IS_INPUT : MILL_TARGET_NOT_READ;
  return mill_folder_lists (path, self, cancellable) ? MILL_TARGET_AMONG_INPUTS
                                                     : MILL_TARGET_NOT_READ;
}
