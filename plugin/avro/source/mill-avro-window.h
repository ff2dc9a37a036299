#pragma once

#include "mill-buffer.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* A view of some bytes of a source, for the thread that finds where blocks and datums lie.
 *
 * A source with random access is only sampled, and workers read the blocks themselves. From any
 * other, the window keeps every byte from @keep_from on until a job has taken it. */
typedef struct
{
  MillSource *source;
  GCancellable *cancellable;
  /* Nothing before this offset will be asked for again. */
  gint64 keep_from;
  /* How much a read brings in beyond what is asked for. */
  gsize ahead_bytes;

  /*< private >*/
  MillBuffer bytes;
  gint64 start;
  gboolean has_end;
} MillAvroWindow;

void mill_avro_window_init (MillAvroWindow *window, MillSource *source, GCancellable *cancellable);
void mill_avro_window_clear (MillAvroWindow *window);

/* The bytes at @offset, until the next call. *@size_bytes is at least @min_bytes unless the source
 * ends first. Memory grows with the bytes that arrive, not with @min_bytes. */
const guint8 *mill_avro_window_peek (MillAvroWindow *window,
                                     gint64 offset,
                                     gsize min_bytes,
                                     gsize *size_bytes,
                                     GError **error);

/* A source with random access that has the given range, which was peeked at, at *@new_offset. */
MillSource *
mill_avro_window_take (MillAvroWindow *window, gint64 offset, gsize size_bytes, gint64 *new_offset);

G_END_DECLS
