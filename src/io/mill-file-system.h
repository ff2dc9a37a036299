#pragma once

#include "mill-source.h"

G_BEGIN_DECLS

/* Remote locations that the program around Rowmill reads itself. */
typedef struct
{
  gboolean (*handles) (gpointer data, const char *location);
  /* As mill_location_expand_table(), or mill_location_expand() with no @unread; and as
   * mill_source_open(). */
  gboolean (*expand) (gpointer data,
                      const char *location,
                      GPtrArray *files,
                      GPtrArray *unread,
                      GError **error);
  MillSource *(*open) (gpointer data, const char *location, GError **error);
  gpointer data;
} MillFileSystem;

/* Makes @system serve the calls that are given @cancellable, which is the one thing that all the
 * I/O of a run shares. @system is not copied. */
void mill_file_system_attach (const MillFileSystem *system, GCancellable *cancellable);

/* The one that reads the remote @location, or NULL if that is left to Rowmill. */
const MillFileSystem *mill_file_system_find (const char *location, GCancellable *cancellable);

G_END_DECLS
