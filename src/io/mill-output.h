#pragma once

#include <gio/gio.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* A file that appears whole or not at all. Standard output (`-`), a pipe or a device is written
 * directly instead, and a reader that has gone away gives MILL_ERROR_ENOUGH. */
typedef struct _MillOutput MillOutput;

typedef enum
{
  MILL_OUTPUT_REPLACE = 0,
  /* Go after the bytes that the file has when this one is published. */
  MILL_OUTPUT_APPEND = 1 << 0,
  /* Fail if the file exists. */
  MILL_OUTPUT_KEEP = 1 << 1,
  /* Publish as the first unused of `name-000001.ext`, `name-000002.ext` and so on, after the
   * highest that exists. It never replaces a file. */
  MILL_OUTPUT_NUMBERED = 1 << 2,
  MILL_OUTPUT_MAKE_FOLDERS = 1 << 3,
} MillOutputFlags;

MILL_INTERNAL MillOutput *
mill_output_open (const char *location, MillOutputFlags flags, GError **error);

/* Whether @location would be written directly: see mill_output_is_file(). */
gboolean mill_output_location_is_stream (const char *location);

/* The last file that MILL_OUTPUT_NUMBERED has published for @location, or NULL. */
char *mill_output_dup_last_numbered (const char *location);

/* Not buffered: pass large pieces. */
MILL_INTERNAL gboolean mill_output_write (MillOutput *output,
                                          const void *bytes,
                                          gsize size_bytes,
                                          GCancellable *cancellable,
                                          GError **error);

/* What happens where new bytes meet the old ones. */
typedef struct
{
  /* Goes between them. It stays its owner's. */
  const guint8 *glue;
  gsize glue_bytes;
  /* The start of the new bytes, which only a new file needs. */
  gint64 skipped_bytes;
} MillJoin;

/* Looks at a file that is not empty, and fills in @join or refuses the file. */
typedef gboolean (*MillJoinFunc) (int old_fd,
                                  gint64 old_bytes,
                                  MillJoin *join,
                                  gpointer user_data,
                                  GError **error);

/* For MILL_OUTPUT_APPEND. @func is asked now, to fail early, and again on publishing. */
MILL_INTERNAL gboolean mill_output_set_join_func (MillOutput *output,
                                                  MillJoinFunc func,
                                                  gpointer user_data,
                                                  GDestroyNotify free_user_data,
                                                  GError **error);

/* FALSE for what is written directly, where the flags do not apply. */
MILL_INTERNAL gboolean mill_output_is_file (const MillOutput *output);

/* The width of the terminal that it writes to, or 0 if it is none. */
MILL_INTERNAL guint mill_output_get_terminal_width (const MillOutput *output);

/* Puts the file in its place, durably. Nothing can be written after this. */
MILL_INTERNAL gboolean mill_output_publish (MillOutput *output, GError **error);

/* The same for several. None appears until all are on the disk and nothing is in the way of any;
 * up to then it can be cancelled. Sets @failed if one of them is the cause of an error. */
gboolean mill_output_publish_all (MillOutput **outputs,
                                  guint n_outputs,
                                  MillOutput **failed,
                                  GCancellable *cancellable,
                                  GError **error);

/* Leaves no trace of a file that was not published. */
MILL_INTERNAL void mill_output_free (MillOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillOutput, mill_output_free)

G_END_DECLS
