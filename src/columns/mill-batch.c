#include "config.h"

#include "mill-batch.h"

#include "mill-column-private.h"
#include "mill-limits.h"

typedef struct
{
  MillBatch batch;
  gatomicrefcount n_references;
  MillColumn *columns[];
} CountedBatch;

MillBatch *
mill_batch_new (MillLayout *layout)
{
  const guint n_columns = mill_layout_get_n_fields (layout);
  CountedBatch *counted = g_malloc0 (sizeof *counted + n_columns * sizeof (MillColumn *));
  MillBatch *batch = &counted->batch;

  g_atomic_ref_count_init (&counted->n_references);
  batch->layout = mill_layout_ref (layout);
  batch->n_columns = n_columns;
  batch->columns = counted->columns;
  for (guint i = 0; i < n_columns; i++)
    batch->columns[i] = mill_column_new_for_field (mill_layout_get_field (layout, i));
  return batch;
}

MillBatch *
mill_batch_ref (MillBatch *batch)
{
  g_atomic_ref_count_inc (&((CountedBatch *) batch)->n_references);
  return batch;
}

void
mill_batch_unref (MillBatch *batch)
{
  if (!g_atomic_ref_count_dec (&((CountedBatch *) batch)->n_references))
    return;
  for (guint i = 0; i < batch->n_columns; i++)
    mill_column_unref (batch->columns[i]);
  mill_layout_unref (batch->layout);
  g_free (batch);
}

void
mill_batch_share_column (MillBatch *batch, guint index, MillColumn *column)
{
  g_return_if_fail (index < batch->n_columns);
  g_return_if_fail (column->storage == batch->columns[index]->storage);

  MillColumn *own = batch->columns[index];

  mill_column_adopt_children (column, own);
  batch->columns[index] = mill_column_ref (column);
  mill_column_unref (own);
}

gboolean
mill_batch_recycle (MillBatch *batch)
{
  if (!g_atomic_ref_count_compare (&((CountedBatch *) batch)->n_references, 1))
    return FALSE;
  for (guint i = 0; i < batch->n_columns; i++)
    if (mill_column_is_shared (batch->columns[i]))
      return FALSE;

  for (guint i = 0; i < batch->n_columns; i++)
    mill_column_truncate (batch->columns[i], 0);
  batch->n_rows = 0;
  return TRUE;
}

MillBatch *
mill_batch_new_range (const MillBatch *from, gsize first, gsize n_rows)
{
  g_return_val_if_fail (first + n_rows <= from->n_rows, NULL);

  MillBatch *batch = mill_batch_new (from->layout);

  for (guint i = 0; i < batch->n_columns; i++)
    mill_column_append_range (batch->columns[i], from->columns[i], first, n_rows);
  batch->n_rows = n_rows;
  return batch;
}

MillBatch *
mill_batch_new_rows (const MillBatch *from, const guint32 *rows, gsize n_rows)
{
  MillBatch *batch = mill_batch_new (from->layout);

  for (guint i = 0; i < batch->n_columns; i++)
    mill_column_append_rows (batch->columns[i], from->columns[i], rows, n_rows);
  batch->n_rows = n_rows;
  return batch;
}

gsize
mill_batch_get_size_bytes (const MillBatch *batch)
{
  gsize size_bytes = 0;

  for (guint i = 0; i < batch->n_columns; i++)
    size_bytes += mill_column_get_size_bytes (batch->columns[i]);
  return size_bytes;
}

gboolean
mill_batch_is_full (const MillBatch *batch)
{
  return batch->n_rows >= MILL_BATCH_ROWS
         || mill_batch_get_size_bytes (batch) >= mill_layout_get_batch_bytes (batch->layout);
}
