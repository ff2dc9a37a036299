#pragma once

#include "mill-source.h"
#include "mill-target.h"

G_BEGIN_DECLS

/* What the files of this folder share. */

/* The first member of each kind of source. */
struct _MillSource
{
  /* As mill_source_read(), with both counts already cut to a known size. The caller puts the name
   * before an error, and notices an early end. */
  gssize (*read) (MillSource *source,
                  gint64 offset,
                  guint8 *buffer,
                  gsize min_bytes,
                  gsize max_bytes,
                  GCancellable *cancellable,
                  GError **error);
  void (*close) (MillSource *source);

  char *name;
  gint64 size_bytes;
  gboolean is_random_access;
  gboolean can_reopen;
};

/* Zeros of @struct_bytes, of unknown size, to be released with mill_source_unref(). */
MILL_INTERNAL gpointer mill_source_alloc (gsize struct_bytes, const char *location);

/* As mill_source_read(), but an error does not name the source. */
gssize mill_source_read_unnamed (MillSource *source,
                                 gint64 offset,
                                 guint8 *buffer,
                                 gsize min_bytes,
                                 gsize max_bytes,
                                 GCancellable *cancellable,
                                 GError **error);

/* Takes @packed. */
MillSource *mill_source_new_for_gzip (MillSource *packed);

gboolean mill_location_is_gzip (const char *location);

/* Such a location holds a key as it is, where `?`, `#` and `%` are characters like any other. */
MILL_INTERNAL gboolean mill_location_is_s3 (const char *location);

/* mill_location_expand() for a path. */
gboolean mill_folder_expand (const char *path,
                             GPtrArray *files,
                             GPtrArray *unread,
                             GCancellable *cancellable,
                             GError **error);

/* Whether mill_folder_expand() would list @target, once that is written. */
gboolean mill_folder_lists (const char *path, const MillTarget *target, GCancellable *cancellable);

MILL_INTERNAL gboolean mill_glob_has_wildcard (const char *text);

/* Matches one name. It may start with `.` or `_` only if @pattern does too. */
MILL_INTERNAL gboolean mill_glob_matches (const char *pattern, const char *name);

/* Appends what was @found for a folder or glob to @files in order, or says that it is nothing. */
MILL_INTERNAL gboolean mill_glob_finish (const char *location,
                                         gboolean is_folder,
                                         GPtrArray *found,
                                         GPtrArray *files,
                                         GError **error);

/* Follows links, also to a file that is yet to be made. Stops at one that stands for an open
 * descriptor, as /dev/stdout does, and then sets @is_descriptor. */
char *mill_io_follow_links (const char *start, gboolean *is_descriptor);

/* Zeros are no file. */
static inline gboolean
mill_io_is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_mode != 0 && b->st_mode != 0 && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Sets `name: reason` from an errno @code, and returns FALSE. */
gboolean mill_io_fail (GError **error, const char *location, int code);

/* Waits until @fd is ready for @condition or @timeout_ms (-1 is for ever) have passed. Returns 1,
 * 0 for the time-out, or -1 if it was cancelled. With an @fd of -1 it only sleeps. */
MILL_INTERNAL int mill_io_wait (int fd,
                                GIOCondition condition,
                                int timeout_ms,
                                GCancellable *cancellable,
                                GError **error);

G_END_DECLS
