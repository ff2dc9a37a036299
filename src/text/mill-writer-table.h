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

/* Takes rows from @first on, appends at most a page, and returns the row to pass next. */
MILL_INTERNAL gsize mill_table_writer_append_some (MillTableWriter *table,
                                                   const MillBatch *batch,
                                                   gsize first,
                                                   MillBuffer *out);

/* Appends the rows that it holds and, with @last, a note on what did not fit. */
MILL_INTERNAL void mill_table_writer_flush (MillTableWriter *table, gboolean last, MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTableWriter, mill_table_writer_free)

G_END_DECLS
