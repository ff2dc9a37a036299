/* libparquet tries a dictionary for every column of every row group. On ids, timestamps and
 * measurements that took a third of a conversion's time. */

#include "config.h"

#include "mill-parquet-sample.h"

/* Fewer values say too little, and keep their dictionary. */
#define LEAST_VALUES 1024
#define MOST_VALUES 4096

/* A column with about this many distinct values, or more, gets none. */
#define MANY_DISTINCT 16384

/* Values are told apart by their size and so many bytes of each end. */
#define HASHED_BYTES 128

static guint
hash_bytes (guint hash, const guint8 *bytes, gsize size_bytes)
{
  for (gsize i = 0; i < size_bytes; i++)
    hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}

static guint
hash_value (const MillColumn *column, gsize row)
{
  gsize size_bytes = mill_storage_get_width_bytes (column->storage);
  const guint8 *bytes = size_bytes > 0 ? column->values.data + row * size_bytes
                                       : mill_column_get_bytes (column, row, &size_bytes);
  const gsize end_bytes = MIN (size_bytes, HASHED_BYTES);

  return hash_bytes (hash_bytes ((guint) size_bytes, bytes, end_bytes),
                     bytes + size_bytes - end_bytes, end_bytes);
}

/* Among n draws from k equally likely values, about n² / 2k repeat an earlier one. */
static gboolean
repeats (const MillColumn *column)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gsize n_values = 0;
  gsize n_repeats = 0;

  for (gsize row = 0; row < column->n_rows && n_values < MOST_VALUES; row++)
    if (!mill_column_is_null (column, row))
      {
        n_values++;
        n_repeats += !g_hash_table_add (seen, GUINT_TO_POINTER (hash_value (column, row)));
      }
  return n_values < LEAST_VALUES || n_repeats * 2 * MANY_DISTINCT > n_values * n_values;
}

static void
add_leaves (const MillColumn *column, GArray *answers)
{
  for (guint i = 0; i < column->n_children; i++)
    add_leaves (column->children[i], answers);
  if (!mill_storage_is_nested (column->storage))
    g_array_append_vals (
        answers, &(gboolean){ column->storage == MILL_STORAGE_BOOLEAN || repeats (column) }, 1);
}

GArray *
mill_parquet_sample_repeats (const MillBatch *batch)
{
  GArray *answers = g_array_new (FALSE, FALSE, sizeof (gboolean));

  for (guint i = 0; i < batch->n_columns; i++)
    add_leaves (batch->columns[i], answers);
  return answers;
}
