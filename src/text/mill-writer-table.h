#pragma once

#include "mill-writer.h"

G_BEGIN_DECLS

/* Rows as aligned columns, for people. It holds rows back to learn how wide the columns are, but
 * only a page of them; where a later page needs wider ones, the header comes again. */
typedef struct _MillTableWriter MillTableWriter;

/* Borrows @style. No line is wider than @max_width, unless that is 0. */
MILL_INTERNAL MillTableWriter *
mill_table_writer_new (const MillWriterStyle *style, guint max_width, GError **error);
MILL_INTERNAL void mill_table_writer_free (MillTableWriter *table);

/* Takes the rows of @batch, and appends those whose page is done. With no limit on the width
 * nothing is cut, so a row beyond MILL_LIMIT_TABLE_ROW_BYTES is an error. */
MILL_INTERNAL gboolean mill_table_writer_append_rows (MillTableWriter *table,
                                                      const MillBatch *batch,
                                                      MillTextSink *sink,
                                                      GError **error);

/* Appends the rows that it holds and, with @last, a note on what did not fit. */
MILL_INTERNAL void mill_table_writer_flush (MillTableWriter *table, gboolean last, MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTableWriter, mill_table_writer_free)

G_END_DECLS
