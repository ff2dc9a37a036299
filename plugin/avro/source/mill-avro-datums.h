#pragma once

#include "mill-avro-from-json.h"
#include "mill-avro-window.h"

G_BEGIN_DECLS

/* A file of datums, back to back. */
typedef struct
{
  MillAvroWindow window;
  gsize max_bytes;
  /* Where the next datum is looked for. */
  gint64 offset;
  /* What stands there before a binary datum, and is passed over. The caller has peeked at it. */
  gsize frame_bytes;
  /* Of the datum that was read last, from 1. */
  guint64 number;
  guint64 line;
  /* The caller sets its style and options. */
  MillAvroJsonEncoder json;
  /* The start of the line that @offset is in, or of what is kept of it; and its number. */
  gint64 line_offset;
  guint64 next_line;
} MillAvroDatums;

MillAvroDatums *
mill_avro_datums_new (MillSource *source, gsize max_bytes, GCancellable *cancellable);
void mill_avro_datums_free (MillAvroDatums *datums);

/* These append the next datum to @out, in the binary encoding. At the end of the file they return
 * FALSE with no error. A MILL_ERROR_DATA does not name the file. */

/* Nothing can be read after a damaged datum, since nothing tells where the next starts. */
gboolean mill_avro_datums_read_binary (MillAvroDatums *datums,
                                       const MillAvroType *type,
                                       MillBuffer *out,
                                       GError **error);

/* One per line, or pretty-printed. After a damaged datum, reading may go on. */
gboolean mill_avro_datums_read_json (MillAvroDatums *datums,
                                     const MillAvroType *type,
                                     MillBuffer *out,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroDatums, mill_avro_datums_free)

G_END_DECLS
