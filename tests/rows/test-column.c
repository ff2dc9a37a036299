/* Columns and batches, against a plain array as the model. */

#include "config.h"

#include "mill-batch.h"
#include "mill-column-private.h"
#include "mill-limits.h"

/* A row of the model is a number from which its value follows in any storage, or NO_VALUE. */
#define NO_VALUE (-1)

static const char letters[]
    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_+/=.,;:!?";

static gsize
get_value_bytes (MillStorage storage, int seed)
{
  return mill_storage_has_offsets (storage) ? (gsize) seed : mill_storage_get_width_bytes (storage);
}

static void
assert_holds (const MillColumn *column, const GArray *model)
{
  const gsize width_bytes = mill_storage_get_width_bytes (column->storage);

  g_assert_cmpuint (column->n_rows, ==, model->len);
  g_assert_cmpuint (column->validity.size_bytes, ==, (model->len + 7) / 8);
  if (model->len % 8 != 0)
    g_assert_cmpuint (column->validity.data[model->len / 8] >> (model->len % 8), ==, 0);
  if (width_bytes > 0)
    g_assert_cmpuint (column->values.size_bytes, ==, model->len * width_bytes);

  for (guint row = 0; row < model->len; row++)
    {
      const int seed = g_array_index (model, int, row);
      gsize size_bytes = width_bytes;
      const guint8 *bytes = mill_storage_has_offsets (column->storage)
                                ? mill_column_get_bytes (column, row, &size_bytes)
                                : column->values.data + row * width_bytes;

      g_assert_cmpint (mill_column_is_null (column, row), ==, seed == NO_VALUE);
      if (seed == NO_VALUE)
        g_assert_cmpuint (size_bytes, ==, width_bytes);
      else if (column->storage == MILL_STORAGE_BOOLEAN)
        g_assert_cmpint (mill_column_get_boolean (column, row), ==, seed % 2);
      else
        g_assert_cmpmem (bytes, size_bytes, letters + seed % 16,
                         get_value_bytes (column->storage, seed));
    }
}

/* The bitmaps have no spare byte, so that ASan sees a read past them. */
static void
append_random (GRand *rand, MillColumn *column, GArray *model, guint n_rows)
{
  const gboolean has_nulls = g_rand_boolean (rand);
  g_autofree guint8 *validity = g_malloc0 (MAX ((n_rows + 7) / 8, 1));
  g_autofree guint8 *bits = g_malloc0 (MAX ((n_rows + 7) / 8, 1));
  guint8 *slots = mill_column_reserve (column, n_rows);

  for (guint i = 0; i < n_rows; i++)
    {
      const int seed
          = has_nulls && g_rand_boolean (rand) ? NO_VALUE : g_rand_int_range (rand, 0, 50);
      const gsize size_bytes = get_value_bytes (column->storage, MAX (seed, 0));

      g_array_append_val (model, seed);
      validity[i / 8] |= (seed != NO_VALUE) << (i % 8);
      bits[i / 8] |= (seed & 1) << (i % 8);
      if (mill_storage_has_offsets (column->storage))
        {
          mill_buffer_append (&column->data, letters + MAX (seed, 0) % 16, size_bytes);
          memcpy (slots + 4 * i, &(gint32){ (gint32) column->data.size_bytes }, 4);
        }
      else
        memcpy (slots + i * size_bytes, letters + MAX (seed, 0) % 16, size_bytes);
    }

  /* Bits after the last row mean nothing. */
  if (n_rows % 8 != 0)
    validity[n_rows / 8] |= 0xff << (n_rows % 8);
  if (column->storage == MILL_STORAGE_BOOLEAN)
    mill_column_append_bits (column, n_rows, bits, has_nulls ? validity : NULL);
  else
    mill_column_commit (column, n_rows, has_nulls ? validity : NULL);
}

static void
change_at_random (GRand *rand, MillColumn *column, GArray *model)
{
  g_autoptr (MillColumn) other = mill_column_new (column->storage);
  g_autoptr (GArray) other_model = g_array_new (FALSE, FALSE, sizeof (int));
  const guint n_rows = (guint) g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 1, 12));
  const guint first = (guint) g_rand_int_range (rand, 0, 70);
  g_autofree guint32 *rows = g_new (guint32, n_rows);

  append_random (rand, other, other_model, first + n_rows + 1);
  switch (g_rand_int_range (rand, 0, 5))
    {
    case 0:
      append_random (rand, column, model, n_rows);
      break;
    case 1:
      mill_column_append_nulls (column, n_rows);
      for (guint i = 0; i < n_rows; i++)
        g_array_append_vals (model, &(int){ NO_VALUE }, 1);
      break;
    case 2:
      mill_column_append_range (column, other, first, n_rows);
      g_array_append_vals (model, &g_array_index (other_model, int, first), n_rows);
      break;
    case 3:
      for (guint i = 0; i < n_rows; i++)
        {
          rows[i] = (guint32) g_rand_int_range (rand, 0, (int) other->n_rows);
          g_array_append_val (model, g_array_index (other_model, int, rows[i]));
        }
      mill_column_append_rows (column, other, rows, n_rows);
      break;
    default:
      mill_column_truncate (column, MIN (n_rows, model->len));
      g_array_set_size (model, MIN (n_rows, model->len));
    }
}

static void
test_follows_model (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (MillStorage storage = MILL_STORAGE_UTF8; storage <= MILL_STORAGE_BINARY; storage++)
    {
      g_autoptr (MillColumn) column = mill_column_new (storage);
      g_autoptr (GArray) model = g_array_new (FALSE, FALSE, sizeof (int));

      for (int i = 0; i < 400; i++)
        {
          change_at_random (rand, column, model);
          assert_holds (column, model);
        }
    }
}

static void
test_appends_single_values (void)
{
  g_autoptr (MillColumn) small = mill_column_new (MILL_STORAGE_DATE32);
  g_autoptr (MillColumn) large = mill_column_new (MILL_STORAGE_INT64);
  g_autoptr (MillColumn) floats = mill_column_new (MILL_STORAGE_FLOAT32);
  g_autoptr (MillColumn) flags = mill_column_new (MILL_STORAGE_BOOLEAN);

  for (int i = 0; i < 20; i++)
    {
      mill_column_append_integer (small, -i);
      mill_column_append_integer (large, G_MININT64 + i);
      mill_column_append_number (floats, i / 4.0);
      mill_column_append_boolean (flags, i % 3);
    }
  for (int i = 0; i < 20; i++)
    {
      g_assert_cmpint (mill_column_get_integer (small, i), ==, -i);
      g_assert_cmpint (mill_column_get_integer (large, i), ==, G_MININT64 + i);
      g_assert_cmpfloat (mill_column_get_number (floats, i), ==, i / 4.0);
      g_assert_cmpint (mill_column_get_boolean (flags, i), ==, i % 3 != 0);
      g_assert_false (mill_column_is_null (flags, i));
    }
}

static void
test_refuses_to_wrap_offsets (void)
{
  static const guint32 rows[2048];
  g_autofree char *mebibyte = g_malloc0 (1 << 20);
  g_autoptr (MillColumn) from = mill_column_new (MILL_STORAGE_BINARY);
  g_autoptr (MillColumn) to = mill_column_new (MILL_STORAGE_BINARY);
  g_autoptr (MillColumn) copy = mill_column_new (MILL_STORAGE_BINARY);

  mill_column_append_bytes (from, mebibyte, 1 << 20);
  mill_column_append_rows (to, from, rows, 1);
  g_assert_false (mill_column_has_overflowed (to));
  mill_column_append_rows (to, from, rows, G_N_ELEMENTS (rows));
  g_assert_true (mill_column_has_overflowed (to));
  g_assert_cmpuint (to->n_rows, ==, 1 + G_N_ELEMENTS (rows));
  mill_column_append_range (copy, to, 1, 5);
  g_assert_true (mill_column_has_overflowed (copy));
  mill_column_truncate (to, 1);
  g_assert_false (mill_column_has_overflowed (to));
}

static MillBatch *
new_counting_batch (gsize n_rows)
{
  g_autoptr (MillLayout) layout = mill_layout_new ();

  mill_layout_add (layout, mill_field_new ("n", MILL_STORAGE_INT64));

  MillBatch *batch = mill_batch_new (layout);

  for (; batch->n_rows < n_rows; batch->n_rows++)
    mill_column_append_integer (batch->columns[0], (gint64) batch->n_rows);
  return batch;
}

static void
test_batch_copies_rows (void)
{
  g_autoptr (MillBatch) batch = new_counting_batch (MILL_BATCH_ROWS);
  g_autoptr (MillBatch) range = mill_batch_new_range (batch, 7, 2);
  g_autoptr (MillBatch) picked = mill_batch_new_rows (batch, (const guint32[]){ 9, 9, 3 }, 3);

  g_assert_true (mill_batch_is_full (batch));
  g_assert_false (mill_batch_is_full (range));
  g_assert_cmpuint (mill_batch_get_size_bytes (range), ==, 2 * 8 + 1);
  g_assert_cmpint (mill_column_get_integer (range->columns[0], 1), ==, 8);
  g_assert_cmpuint (picked->n_rows, ==, 3);
  g_assert_cmpint (mill_column_get_integer (picked->columns[0], 2), ==, 3);
}

static void
test_batch_recycles_only_its_own (void)
{
  g_autoptr (MillBatch) batch = new_counting_batch (3);
  MillBatch *other = mill_batch_new (batch->layout);

  mill_batch_share_column (other, 0, batch->columns[0]);
  g_assert_false (mill_batch_recycle (batch));
  mill_batch_unref (other);

  other = mill_batch_ref (batch);
  g_assert_false (mill_batch_recycle (batch));
  g_assert_cmpuint (batch->columns[0]->n_rows, ==, 3);
  mill_batch_unref (other);

  g_assert_true (mill_batch_recycle (batch));
  g_assert_cmpuint (batch->n_rows + mill_batch_get_size_bytes (batch), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/column/follows-model", test_follows_model);
  g_test_add_func ("/rows/column/appends-single-values", test_appends_single_values);
  g_test_add_func ("/rows/column/refuses-to-wrap-offsets", test_refuses_to_wrap_offsets);
  g_test_add_func ("/rows/batch/copies-rows", test_batch_copies_rows);
  g_test_add_func ("/rows/batch/recycles-only-its-own", test_batch_recycles_only_its_own);
  return g_test_run ();
}
