#pragma once

#include "mill-avro-schema.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* With neither @bytes nor a @failure, it has yet to be opened. */
typedef struct
{
  const char *location;
  guint index;
  guint n_files;
  MillSource *bytes;
  GError *failure;
  /* The incoming row that it belongs to, and the schema of that row or the settings, if any. */
  guint32 row;
  MillAvroSchema *schema;
} MillAvroFile;

MillSource *
mill_avro_file_open (const MillAvroFile *file, GCancellable *cancellable, GError **error);

typedef gboolean (*MillAvroFileFunc) (const MillAvroFile *file, gpointer user_data, GError **error);

/* Calls @func for each of the locations in @files, in order and on this thread, while other threads
 * load the small local files into memory ahead of it. Opening such a file costs as much as decoding
 * it, and once loaded it takes no descriptor. Each has the row and the schema of @model. */
gboolean mill_avro_preload_files (const GPtrArray *files,
                                  const MillAvroFile *model,
                                  guint n_threads,
                                  MillAvroFileFunc func,
                                  gpointer user_data,
                                  GCancellable *cancellable,
                                  GError **error);

G_END_DECLS
