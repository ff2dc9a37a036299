#pragma once

#include "mill-avro-from-json.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* Transcodes a file of JSON datums ahead of its reader, on several threads.
 *
 * Only a parse from the start can tell where a datum begins, so this speculates that one begins on
 * each line. The reader takes a run only if it has itself come to exactly that place, and reads
 * whatever lies between the runs as it would alone. */

/* Datums on consecutive lines. */
typedef struct
{
  /* The end of the datum before the first, and that of the last. */
  gint64 start;
  gint64 end;
  /* Where the last one's line starts. */
  gint64 line_offset;
  /* Their binary encoding, and where each ends in it, as `guint32`. */
  MillBuffer bytes;
  GArray *ends;
} MillAvroJsonRun;

typedef gboolean (*MillAvroJsonRunFunc) (const MillAvroJsonRun *run,
                                         gpointer user_data,
                                         GError **error);

/* Calls @func on the caller's thread for each run, in order. It does nothing where threads would
 * not pay. The style and options are those of @model. */
gboolean mill_avro_json_read_ahead (MillSource *source,
                                    const MillAvroType *type,
                                    const MillAvroJsonEncoder *model,
                                    guint n_threads,
                                    MillAvroJsonRunFunc func,
                                    gpointer user_data,
                                    GCancellable *cancellable,
                                    GError **error);

G_END_DECLS
