#pragma once

#include "mill-printer.h"
#include "mill-writer.h"

G_BEGIN_DECLS

/* One value at a time, with every option of a style. */

typedef struct
{
  const guint8 *data;
  gsize size_bytes;
} MillCell;

/* The error names the column. */
MillPrinter *
mill_cell_new_printer (const MillWriterStyle *style, const MillWriterColumn *spec, GError **error);

/* The text of a row that is not null, trimmed and filled. It lies in @column or in @scratch. */
MillCell mill_cell_print (const MillWriterStyle *style,
                          const MillWriterColumn *spec,
                          MillPrinter *printer,
                          const MillColumn *column,
                          gsize row,
                          MillBuffer *scratch);

/* Whether @cell may hold a character that the format treats specially. It lies in a MillBuffer,
 * and may be the bytes of many values. */
gboolean mill_cell_may_need_care (const MillWriterStyle *style, MillCell cell);

/* The same for `\.`, which PostgreSQL takes for the end of the data where it is a whole line. */
gboolean mill_cell_may_end_data (const MillWriterStyle *style, MillCell cell);

/* Fails if the text of a value has a size at which the JSON printer gives up. */
gboolean mill_cell_check_whole (const MillWriterColumn *spec, gsize size_bytes, GError **error);

/* mill_cell_print() and mill_cell_append() in one, with no copy of a long value. */
gboolean mill_cell_stream (const MillWriterStyle *style,
                           const MillWriterColumn *spec,
                           MillPrinter *printer,
                           const MillColumn *column,
                           gsize row,
                           MillBuffer *scratch,
                           MillTextSink *sink,
                           GError **error);

/* Append with the format's quotes and escapes. A @cell lies in a MillBuffer. */
void mill_cell_append (const MillWriterStyle *style,
                       const MillWriterColumn *spec,
                       MillCell cell,
                       MillBuffer *out);
void
mill_cell_append_name (const MillWriterStyle *style, const MillWriterColumn *spec, MillBuffer *out);
void
mill_cell_append_null (const MillWriterStyle *style, const MillWriterColumn *spec, MillBuffer *out);

G_END_DECLS
