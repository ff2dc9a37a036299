#pragma once

#include <gio/gio.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* The bytes of one file, unpacked if its name ends in `.gz`. Its errors name it, and none is a
 * MILL_ERROR_DATA. */
typedef struct _MillSource MillSource;

MILL_INTERNAL MillSource *
mill_source_open (const char *location, GCancellable *cancellable, GError **error);
MILL_INTERNAL MillSource *mill_source_new_for_bytes (const char *name, GBytes *bytes);
MILL_INTERNAL MillSource *mill_source_ref (MillSource *source);
MILL_INTERNAL void mill_source_unref (MillSource *source);

/* The display name of its location. */
MILL_INTERNAL const char *mill_source_get_name (const MillSource *source);

/* Its size when it was opened, or -1 if that is not known. */
MILL_INTERNAL gint64 mill_source_get_size_bytes (const MillSource *source);

/* TRUE for a regular file and for memory: the size is known, and several threads may read at any
 * offsets. Any other source is read by one thread, and each read starts at or after the end of
 * the one before. */
MILL_INTERNAL gboolean mill_source_is_random_access (const MillSource *source);

/* FALSE for standard input and pipes, whose bytes are gone once they are read. */
MILL_INTERNAL gboolean mill_source_can_reopen (const MillSource *source);

/* Reads at least @min_bytes, and as many of @max_bytes as need no more waiting. Returns their
 * number, which is less than @min_bytes only at the end, or -1. A source that ends before the size
 * that it had when it was opened is an error, and bytes beyond that size are not read. */
MILL_INTERNAL gssize mill_source_read (MillSource *source,
                                       gint64 offset,
                                       guint8 *buffer,
                                       gsize min_bytes,
                                       gsize max_bytes,
                                       GCancellable *cancellable,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillSource, mill_source_unref)

G_END_DECLS
