#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* Applies the rules of local folders and globs to whatever can list one folder at a time. The path
 * of a folder ends in a slash, or is empty. */

typedef struct
{
  const char *folder;
  /* Paths whose names cannot match it may be left out. */
  const char *pattern;
  /* Gets the paths in @folder, and owns them. */
  GPtrArray *paths;
  /* Gets those of @paths that are links. */
  GHashTable *links;
} MillListing;

typedef struct
{
  gboolean (*list) (gconstpointer data, MillListing *listing, GError **error);
  char *(*dup_location) (gconstpointer data, const char *path);
  gconstpointer data;
  /* Gets the locations of the files that are found. */
  GPtrArray *files;
  /* As for mill_location_expand_table(), or NULL. */
  GPtrArray *unread;
} MillLister;

/* Finds what the @parts of a glob match below @folder. With none, it finds the folder's files. */
MILL_INTERNAL gboolean mill_lister_walk (const MillLister *lister,
                                         const char *folder,
                                         char **parts,
                                         GError **error);

G_END_DECLS
