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
  /* Start with the old file's bytes. */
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

/* The bytes that the file has so far, those of MILL_OUTPUT_APPEND included. */
MILL_INTERNAL gint64 mill_output_get_size_bytes (const MillOutput *output);

/* FALSE for what is written directly, where the flags do not apply. */
MILL_INTERNAL gboolean mill_output_is_file (const MillOutput *output);

/* The width of the terminal that it writes to, or 0 if it is none. */
MILL_INTERNAL guint mill_output_get_terminal_width (const MillOutput *output);

/* Puts a file's bytes on the disk, so that publishing it cannot fail for lack of space. */
MILL_INTERNAL gboolean mill_output_sync (MillOutput *output, GError **error);

/* Puts the file in its place, durably. Nothing can be written after this. */
MILL_INTERNAL gboolean mill_output_publish (MillOutput *output, GError **error);

/* Leaves no trace of a file that was not published. */
MILL_INTERNAL void mill_output_free (MillOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillOutput, mill_output_free)

G_END_DECLS
