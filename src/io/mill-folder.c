/* Lists the files of a local folder or glob. It has one folder open at a time. */

#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "mill-io-private.h"
#include "mill-location.h"

typedef struct
{
  GPtrArray *files;
  GCancellable *cancellable;
  /* An output to look out for, or NULL, and whether the walk would reach its path. */
  const MillTarget *target;
  gboolean reaches_target;
  /* As for mill_location_expand_table(), or NULL. */
  GPtrArray *unread;
} Walk;

typedef struct
{
  char *path;
  /* A DT_ constant for what it leads to. A dangling link counts as a file, so that reading it fails
   * aloud. */
  guint8 type;
  gboolean is_link;
} Entry;

static void
clear_entry (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

static Entry
examine (char *path, guint8 type)
{
  struct stat info;

  if (type == DT_UNKNOWN && lstat (path, &info) == 0)
    type = IFTODT (info.st_mode);
  if (type != DT_LNK && type != DT_UNKNOWN)
    return (Entry){ path, type, FALSE };
  return (Entry){ path, stat (path, &info) == 0 ? IFTODT (info.st_mode) : DT_REG, TRUE };
}

/* The entries of @folder (empty for the current one) that match @pattern. */
static GArray *
list_folder (Walk *walk, const char *folder, const char *pattern, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, clear_entry);
  if (g_cancellable_set_error_if_cancelled (walk->cancellable, error))
    return NULL;

  DIR *dir = opendir (*folder != '\0' ? folder : ".");

  if (dir == NULL)
    {
      mill_io_fail (error, folder, errno);
      return NULL;
    }
  for (const struct dirent *item; errno = 0, (item = readdir (dir)) != NULL;)
    if (mill_glob_matches (pattern, item->d_name))
      {
        Entry entry = examine (g_build_filename (folder, item->d_name, NULL), item->d_type);

        g_array_append_val (entries, entry);
      }

  int code = errno;

  closedir (dir);
  return code == 0 || mill_io_fail (error, folder, code) ? g_steal_pointer (&entries) : NULL;
}

static void
add_file (Walk *walk, const char *path)
{
  g_ptr_array_add (walk->files, g_strdup (g_str_equal (path, "-") ? "./-" : path));
}

/* Whether the @parts of a glob match @names, the path of a file that need not exist. */
static gboolean
matches_path (char **parts, char **names)
{
  const char *part = parts[0];

  if (part == NULL)
    return mill_glob_matches ("*", names[0])
           && (names[1] == NULL
               || (mill_location_is_partition (names[0]) && matches_path (parts, names + 1)));
  if (*part == '\0')
    return matches_path (parts + 1, names);
  if (g_str_equal (part, "**"))
    return matches_path (parts + 1, names)
           || (names[1] != NULL && mill_glob_matches (part, names[0])
               && matches_path (parts, names + 1));
  if (!g_str_equal (part, names[0]) && !mill_glob_matches (part, names[0]))
    return FALSE;
  return names[1] == NULL ? parts[1] == NULL : matches_path (parts + 1, names + 1);
}

static void
look_for_target (Walk *walk, const char *folder, char **parts)
{
  struct stat info;

  if (walk->target != NULL && walk->target->names != NULL
      && stat (*folder != '\0' ? folder : ".", &info) == 0
      && mill_io_is_same_file (&info, &walk->target->folder))
    walk->reaches_target |= matches_path (parts, walk->target->names);
}

/* Adds what the remaining @parts of a glob match below @folder. */
static gboolean walk_folder (Walk *walk, const char *folder, char **parts, GError **error);

static gboolean
is_entered (const Walk *walk, const Entry *subfolder)
{
  g_autofree char *name = g_path_get_basename (subfolder->path);

  return walk->unread != NULL && mill_location_is_partition (name);
}

static gboolean
walk_entry (Walk *walk, const Entry *entry, char **parts, GError **error)
{
  if (entry->type == DT_DIR)
    return walk_folder (walk, entry->path, parts, error);
  if (entry->type == DT_REG && parts[0] == NULL)
    add_file (walk, entry->path);
  return TRUE;
}

static gboolean
walk_folder (Walk *walk, const char *folder, char **parts, GError **error)
{
  const char *part = parts[0];
  gboolean is_any_depth = g_strcmp0 (part, "**") == 0;

  look_for_target (walk, folder, parts);
  if (part != NULL)
    {
      g_autofree char *path = g_build_filename (folder, part, NULL);
      struct stat info;

      if (*part == '\0')
        return walk_folder (walk, folder, parts + 1, error);
      if (lstat (path, &info) == 0)
        {
          Entry entry = examine (path, IFTODT (info.st_mode));

          return walk_entry (walk, &entry, parts + 1, error);
        }
      if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
        return mill_io_fail (error, path, errno);
      if (!mill_glob_has_wildcard (part))
        return TRUE;
    }
  if (is_any_depth && !walk_folder (walk, folder, parts + 1, error))
    return FALSE;

  g_autoptr (GArray) entries = list_folder (walk, folder, part ?: "*", error);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (part == NULL && entry->type == DT_REG)
        add_file (walk, entry->path);
      /* Following links to any depth could go round for ever. */
      else if (entry->type == DT_DIR && !entry->is_link
               && (is_any_depth || (part == NULL && is_entered (walk, entry))))
        {
          if (!walk_folder (walk, entry->path, parts, error))
            return FALSE;
        }
      else if (part == NULL && entry->type == DT_DIR && walk->unread != NULL)
        g_ptr_array_add (walk->unread, g_strdup (entry->path));
      else if (part != NULL && !is_any_depth && !walk_entry (walk, entry, parts + 1, error))
        return FALSE;
    }
  return entries != NULL;
}

gboolean
mill_glob_has_wildcard (const char *text)
{
  return strpbrk (text, "*?[") != NULL;
}

gboolean
mill_glob_matches (const char *pattern, const char *name)
{
  if ((name[0] == '.' || name[0] == '_') && pattern[0] != name[0])
    return FALSE;
  return !g_str_equal (name, ".") && !g_str_equal (name, "..") && fnmatch (pattern, name, 0) == 0;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

gboolean
mill_glob_finish (const char *location,
                  gboolean is_folder,
                  GPtrArray *found,
                  GPtrArray *files,
                  GError **error)
{
  g_ptr_array_sort (found, compare_paths);
  /* `**` can reach a file in more than one way. */
  for (guint i = 0; i < found->len; i++)
    if (i == 0 || !g_str_equal (found->pdata[i], found->pdata[i - 1]))
      g_ptr_array_add (files, g_strdup (found->pdata[i]));
  if (found->len > 0)
    return TRUE;

  g_autofree char *name = mill_location_dup_display_name (location);

  if (is_folder)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("%s: the folder has no files to read; names that start with “.” or “_” are "
                    "passed over, and so are subfolders unless the location ends in /**"),
                 name);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: no file matches"), name);
  return FALSE;
}

static gboolean
walk_location (Walk *walk, const char *path, gboolean is_folder, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (is_folder ? "" : path, "/", -1);
  const char *root = path[0] == '/' ? "/" : "";

  return walk_folder (walk, is_folder ? path : root, parts, error);
}

gboolean
mill_folder_lists (const char *path, const MillTarget *target, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) unread = g_ptr_array_new_with_free_func (g_free);
  Walk walk = { found, cancellable, target, .unread = unread };
  struct stat info;

  /* Whoever reads the location reports what is wrong with it. */
  walk_location (&walk, path, g_file_test (path, G_FILE_TEST_IS_DIR), NULL);
  /* A link may give the file another name. */
  for (guint i = 0; !walk.reaches_target && target->file.st_mode != 0 && i < found->len; i++)
    walk.reaches_target
        = stat (found->pdata[i], &info) == 0 && mill_io_is_same_file (&info, &target->file);
  return walk.reaches_target;
}

gboolean
mill_folder_expand (const char *path,
                    GPtrArray *files,
                    GPtrArray *unread,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  Walk walk = { found, cancellable, .unread = unread };
  struct stat info;
  gboolean exists = stat (path, &info) == 0;

  if (!exists && !mill_glob_has_wildcard (path))
    return mill_io_fail (error, path, errno);
  if (exists && !S_ISDIR (info.st_mode))
    {
      g_ptr_array_add (files, g_strdup (path));
      return TRUE;
    }

  return walk_location (&walk, path, exists, error)
         && mill_glob_finish (path, exists, found, files, error);
}
