#pragma once

#include "mill-avro-file-list.h"

G_BEGIN_DECLS

typedef gboolean (*MillAvroFileFunc) (const MillAvroFile *file, gpointer user_data, GError **error);

/* Calls @func for each of @files, in order and on this thread, while other threads
 * load the small local files into memory ahead of it. Opening such a file costs as much as decoding
 * it, and once loaded it takes no descriptor. Each has the row and the schema of @model. */
gboolean mill_avro_preload_files (const GArray *files,
                                  const MillAvroFile *model,
                                  guint n_threads,
                                  MillAvroFileFunc func,
                                  gpointer user_data,
                                  GCancellable *cancellable,
                                  GError **error);

G_END_DECLS
