#pragma once

#include "mill-column.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/**
 * MillBatch:
 * @n_rows: Set by whoever fills the columns, each of which then has that many.
 *
 * Some rows, as one column per field of a layout. It does not change once it is emitted, so any
 * thread may keep a reference and read it. Only the library allocates one.
 */
typedef struct
{
  MillLayout *layout;
  gsize n_rows;
  guint n_columns;
  MillColumn **columns;
} MillBatch;

/* A batch with empty columns. */
MILL_API MillBatch *mill_batch_new (MillLayout *layout);
MILL_API MillBatch *mill_batch_ref (MillBatch *batch);
MILL_API void mill_batch_unref (MillBatch *batch);

/* Puts a reference to @column in the place of the batch's own. */
MILL_API void mill_batch_share_column (MillBatch *batch, guint index, MillColumn *column);

/* Empties @batch for another use and returns TRUE, if nobody else holds it or one of its columns.
 */
MILL_API gboolean mill_batch_recycle (MillBatch *batch);

/* Copies of some rows. */
MILL_API MillBatch *mill_batch_new_range (const MillBatch *from, gsize first, gsize n_rows);
MILL_API MillBatch *mill_batch_new_rows (const MillBatch *from, const guint32 *rows, gsize n_rows);

MILL_API gsize mill_batch_get_size_bytes (const MillBatch *batch);

/* Whether a source should emit @batch and start another. */
MILL_API gboolean mill_batch_is_full (const MillBatch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillBatch, mill_batch_unref)

G_END_DECLS
