#pragma once

#include "mill-source.h"

G_BEGIN_DECLS

/* With neither a @source nor a @failure, it has yet to be opened. */
typedef struct
{
  const char *location;
  guint index;
  guint n_files;
  MillSource *source;
  GError *failure;
} MillAvroListedFile;

MillSource *mill_avro_listed_file_open (const MillAvroListedFile *file,
                                        GCancellable *cancellable,
                                        GError **error);

typedef gboolean (*MillAvroFileFunc) (const MillAvroListedFile *file,
                                      gpointer user_data,
                                      GError **error);

/* Calls @func for each of the locations in @files, in order and on this thread, while other threads
 * load the small local files into memory ahead of it. Opening such a file costs as much as decoding
 * it, and once loaded it takes no descriptor. */
gboolean mill_avro_preload_files (const GPtrArray *files,
                                  guint n_threads,
                                  MillAvroFileFunc func,
                                  gpointer user_data,
                                  GCancellable *cancellable,
                                  GError **error);

G_END_DECLS
