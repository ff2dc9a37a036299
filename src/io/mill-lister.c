#include "config.h"

#include "mill-lister.h"

#include "mill-io-private.h"
#include "mill-location.h"

/* The name of a path in @folder. Between the two slashes of a key's `//` is a folder whose name is
 * empty. */
static char *
dup_name (const char *path, const char *folder)
{
  const char *name = path + strlen (folder);

  return g_strndup (name, strcspn (name, "/"));
}

static gboolean
has_name (const GPtrArray *paths, const char *folder, const char *wanted)
{
  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *name = dup_name (paths->pdata[i], folder);

      if (g_str_equal (name, wanted))
        return TRUE;
    }
  return FALSE;
}

static gboolean
walk_paths (const MillLister *lister,
            const char *folder,
            const GPtrArray *paths,
            GHashTable *links,
            char **parts,
            GError **error)
{
  const char *part = parts[0] ?: "*";
  const gboolean is_literal = parts[0] != NULL && has_name (paths, folder, part);
  const gboolean is_any_depth = !is_literal && g_str_equal (part, "**");
  char **rest = is_any_depth || parts[0] == NULL ? parts : parts + 1;

  if (is_any_depth && !walk_paths (lister, folder, paths, links, parts + 1, error))
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autofree char *name = dup_name (path, folder);

      if (!(is_literal ? g_str_equal (part, name) : mill_glob_matches (part, name)))
        continue;
      /* Following links to any depth could go round for ever. */
      if (is_any_depth && g_hash_table_contains (links, path))
        continue;

      const gboolean is_folder = g_str_has_suffix (path, "/");
      const gboolean enters = is_folder
                              && (parts[0] != NULL
                                  || (lister->unread != NULL && mill_location_is_partition (name)
                                      && !g_hash_table_contains (links, path)));

      if (enters && !mill_lister_walk (lister, path, rest, error))
        return FALSE;
      if (!is_folder && rest[0] == NULL)
        g_ptr_array_add (lister->files, lister->dup_location (lister->data, path));
      else if (is_folder && !enters && lister->unread != NULL)
        g_ptr_array_add (lister->unread, lister->dup_location (lister->data, path));
    }
  return TRUE;
}

gboolean
mill_lister_walk (const MillLister *lister, const char *folder, char **parts, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) links = g_hash_table_new (NULL, NULL);

  return lister->list (lister->data, &(MillListing){ folder, parts[0] ?: "", paths, links }, error)
         && walk_paths (lister, folder, paths, links, parts, error);
}
