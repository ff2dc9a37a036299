#pragma once

#include <gio/gio.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* A location is a file, a folder, a glob, a URL, or `-` for standard input. */

/* Appends to @files, which owns its strings, the location of each file that @location stands for:
 * the file itself, or the sorted files of a folder (not recursive) or a glob. Those pass over names
 * that start with `.` or `_`. A name that exists is never taken as a glob, and it is an error if
 * nothing matches. */
MILL_INTERNAL gboolean mill_location_expand (const char *location,
                                             GPtrArray *files,
                                             GCancellable *cancellable,
                                             GError **error);

/* The same, but a folder's `key=value` subfolders are entered too. The locations of the others are
 * appended to @unread. */
MILL_INTERNAL gboolean mill_location_expand_table (const char *location,
                                                   GPtrArray *files,
                                                   GPtrArray *unread,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* Whether a folder's @name is `key=value`. */
MILL_INTERNAL gboolean mill_location_is_partition (const char *name);

/* The names of the folders on the way from @root to @file, or NULL if that does not lie below it. A
 * glob counts up to its first wildcard. */
MILL_INTERNAL GStrv mill_location_list_between (const char *root, const char *file);

/* Makes a relative location start at @folder, which may be NULL. */
MILL_INTERNAL char *mill_location_resolve (const char *location, const char *folder);

/* Whether reading it would use the network. */
MILL_INTERNAL gboolean mill_location_is_remote (const char *location);

/* The path of a location that is not remote. */
MILL_INTERNAL char *mill_location_dup_path (const char *location, GError **error);

/* Where the password of a URL starts, or NULL if it has none. @size_bytes may be NULL. */
MILL_INTERNAL const char *mill_location_find_password (const char *location, gsize *size_bytes);

/* For messages and rows: valid UTF-8, with no password or signed query. */
MILL_INTERNAL char *mill_location_dup_display_name (const char *location);

/* The whole of one file. More than @max_bytes is a MILL_ERROR_DATA that names the limit. */
MILL_INTERNAL GBytes *mill_location_load (const char *location,
                                          gsize max_bytes,
                                          GCancellable *cancellable,
                                          GError **error);

G_END_DECLS
