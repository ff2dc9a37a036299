#pragma once

#include "mill-stream.h"

G_BEGIN_DECLS

/* Turns the batches that a run pushes into batches to pull. One thread at a time uses it. */
typedef struct _MillStream MillStream;

typedef enum
{
  MILL_STREAM_LAYOUT,
  MILL_STREAM_BATCH,
} MillStreamItem;

MILL_INTERNAL MillStream *mill_stream_new (MillRun *run, const char *step);

/* Cancels the run, and waits for its end. */
MILL_INTERNAL void mill_stream_free (MillStream *stream);

/* Waits at most @timeout_us, and says whether the call that takes @item will return at once. */
MILL_INTERNAL gboolean mill_stream_wait (MillStream *stream,
                                         MillStreamItem item,
                                         gint64 timeout_us);

/* Also gives the zone of the run. Both belong to the stream. */
MILL_INTERNAL MillLayout *
mill_stream_get_layout (MillStream *stream, GTimeZone **zone, GError **error);

/* Marks @out as released at the end. After a fault, each call gives that again. */
MILL_INTERNAL gboolean mill_stream_next (MillStream *stream,
                                         struct ArrowArray *out,
                                         GError **error);

/* For the callbacks of an Arrow stream: returns the code that stands for @error, and replaces
 * @message with its text. */
MILL_INTERNAL int mill_stream_report (const GError *error, char **message);

/* @batch, or a copy without the values that Arrow's types cannot hold. Those are treated as the
 * `field-error` of the run's target says, and fail if it has no such setting. */
MillBatch *mill_stream_fit_batch (MillRun *run, MillBatch *batch, GError **error);

G_END_DECLS
