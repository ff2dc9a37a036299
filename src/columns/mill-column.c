#include "config.h"

#include "mill-column-private.h"

#include "mill-storage.h"

/* A value of at most this size is moved with one copy of exactly this size. */
#define SHORT_VALUE_BYTES 32
G_STATIC_ASSERT (SHORT_VALUE_BYTES <= MILL_BUFFER_SLACK_BYTES);

typedef struct
{
  MillColumn column;
  gatomicrefcount n_references;
} CountedColumn;

/* Bitmaps. The unused bits of a bitmap's last byte are always clear. */

static inline guint64
load_word (const guint8 *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return word;
}

static inline void
end_bitmap (MillBuffer *bitmap, gsize n_bits)
{
  bitmap->size_bytes = (n_bits + 7) / 8;
  if (n_bits % 8 != 0)
    bitmap->data[n_bits / 8] &= (1U << (n_bits % 8)) - 1;
}

static inline void
append_bit (MillBuffer *bitmap, gsize n_held, gboolean is_set)
{
  if (n_held % 8 == 0)
    mill_buffer_append_byte (bitmap, is_set != 0);
  else
    bitmap->data[n_held / 8] |= (is_set != 0) << (n_held % 8);
}

static void
append_equal_bits (MillBuffer *bitmap, gsize n_held, gsize n_bits, gboolean are_set)
{
  const gsize n_bytes = (n_bits + 7) / 8;

  memset (mill_buffer_reserve (bitmap, n_bytes), are_set ? 0xff : 0, n_bytes);
  if (are_set && n_held % 8 != 0)
    bitmap->data[n_held / 8] |= 0xff << (n_held % 8);
  end_bitmap (bitmap, n_held + n_bits);
}

/* Moves seven bytes a turn, which leaves room in a word to shift them both ways. Reads no byte of
 * @bits beyond the last one wanted. */
static void
append_bits (MillBuffer *bitmap, gsize n_held, const guint8 *bits, gsize first, gsize n_bits)
{
  mill_buffer_reserve (bitmap, (n_bits + 7) / 8);

  const guint in_shift = first % 8;
  const guint out_shift = n_held % 8;
  const guint8 *in = bits + first / 8;
  const guint8 *const in_end = bits + (first + n_bits + 7) / 8;
  guint8 *out = bitmap->data + n_held / 8;

  if (in_shift == 0 && out_shift == 0)
    memcpy (out, in, (gsize) (in_end - in));
  else
    {
      guint64 word = out_shift != 0 ? *out : 0;
      guint64 last = 0;

      for (; in_end - in >= 8; in += 7, out += 7)
        {
          word |= ((load_word (in) >> in_shift) & (G_MAXUINT64 >> 8)) << out_shift;
          memcpy (out, &word, sizeof word);
          word >>= 56;
        }
      memcpy (&last, in, (gsize) (in_end - in));
      word |= (last >> in_shift) << out_shift;
      memcpy (out, &word, sizeof word);
    }
  end_bitmap (bitmap, n_held + n_bits);
}

static void
gather_bits (MillBuffer *bitmap,
             gsize n_held,
             const guint8 *bits,
             const guint32 *rows,
             gsize n_rows)
{
  guint64 words[16];

  for (gsize done = 0; done < n_rows; done += 8 * sizeof words)
    {
      const gsize n_bits = MIN (n_rows - done, 8 * sizeof words);

      for (gsize start = 0; start < n_bits; start += 64)
        {
          guint64 word = 0;

          for (gsize i = MIN (start + 64, n_bits); i-- > start;)
            word = word * 2 + ((bits[rows[done + i] / 8] >> (rows[done + i] % 8)) & 1);
          words[start / 64] = word;
        }
      append_bits (bitmap, n_held + done, (const guint8 *) words, 0, n_bits);
    }
}

static gboolean
has_nulls (const MillColumn *column)
{
  gsize row = 0;

  for (; row + 64 <= column->n_rows; row += 64)
    if (load_word (column->validity.data + row / 8) != G_MAXUINT64)
      return TRUE;
  return row < column->n_rows
         && (~load_word (column->validity.data + row / 8) << (64 - column->n_rows % 64)) != 0;
}

/* Columns. */

static inline gint32 *
get_offsets (const MillColumn *column)
{
  return (gint32 *) (gpointer) column->values.data;
}

/* The bytes that one more row takes in `values`. */
static inline gsize
get_slot_bytes (const MillColumn *column)
{
  const MillStorageInfo *info = &mill_storages[column->storage];

  return info->has_offsets ? sizeof (gint32) : info->width_bytes;
}

/* Whoever fills a column bounds its size. Going on with offsets that have wrapped would give wrong
 * values. */
static inline void
check_data_fits (const MillColumn *column, gsize n_more_bytes)
{
  if (G_UNLIKELY (column->data.size_bytes + n_more_bytes > G_MAXINT32))
    g_error ("one column of a batch cannot hold more than %d bytes", G_MAXINT32);
}

MillColumn *
mill_column_new (MillStorage storage)
{
  CountedColumn *counted = g_new0 (CountedColumn, 1);
  MillColumn *column = &counted->column;

  g_atomic_ref_count_init (&counted->n_references);
  column->storage = storage;
  if (mill_storages[storage].has_offsets)
    {
      mill_buffer_append (&column->values, &(gint32){ 0 }, sizeof (gint32));
      mill_buffer_reserve (&column->data, 0);
    }
  return column;
}

MillColumn *
mill_column_ref (MillColumn *column)
{
  g_atomic_ref_count_inc (&((CountedColumn *) column)->n_references);
  return column;
}

void
mill_column_unref (MillColumn *column)
{
  if (!g_atomic_ref_count_dec (&((CountedColumn *) column)->n_references))
    return;
  mill_buffer_clear (&column->validity);
  mill_buffer_clear (&column->values);
  mill_buffer_clear (&column->data);
  g_free (column);
}

gboolean
mill_column_is_shared (MillColumn *column)
{
  return !g_atomic_ref_count_compare (&((CountedColumn *) column)->n_references, 1);
}

void
mill_column_truncate (MillColumn *column, gsize n_rows)
{
  n_rows = MIN (n_rows, column->n_rows);
  if (column->storage == MILL_STORAGE_BOOLEAN)
    end_bitmap (&column->values, n_rows);
  else
    column->values.size_bytes -= (column->n_rows - n_rows) * get_slot_bytes (column);
  if (mill_storages[column->storage].has_offsets)
    column->data.size_bytes = (gsize) get_offsets (column)[n_rows];
  end_bitmap (&column->validity, n_rows);
  column->n_rows = n_rows;
}

gpointer
mill_column_reserve (MillColumn *column, gsize n_rows)
{
  return mill_buffer_reserve (&column->values, n_rows * get_slot_bytes (column));
}

/* Counts rows whose slots and validity are written. */
static inline void
add_rows (MillColumn *column, gsize n_rows)
{
  column->values.size_bytes += n_rows * get_slot_bytes (column);
  column->n_rows += n_rows;
}

void
mill_column_commit (MillColumn *column, gsize n_rows, const guint8 *validity)
{
  check_data_fits (column, 0);
  if (validity == NULL && n_rows == 1)
    append_bit (&column->validity, column->n_rows, TRUE);
  else if (validity == NULL)
    append_equal_bits (&column->validity, column->n_rows, n_rows, TRUE);
  else
    append_bits (&column->validity, column->n_rows, validity, 0, n_rows);
  add_rows (column, n_rows);
}

void
mill_column_append_bits (MillColumn *column,
                         gsize n_rows,
                         const guint8 *bits,
                         const guint8 *validity)
{
  g_return_if_fail (column->storage == MILL_STORAGE_BOOLEAN);

  if (n_rows == 0)
    return;
  append_bits (&column->values, column->n_rows, bits, 0, n_rows);
  mill_column_commit (column, n_rows, validity);
}

void
mill_column_append_nulls (MillColumn *column, gsize n_rows)
{
  if (column->storage == MILL_STORAGE_BOOLEAN)
    append_equal_bits (&column->values, column->n_rows, n_rows, FALSE);
  else if (mill_storages[column->storage].has_offsets)
    {
      gint32 *ends = mill_column_reserve (column, n_rows);
      const gint32 end = ends[-1];

      for (gsize i = 0; i < n_rows; i++)
        ends[i] = end;
    }
  else
    memset (mill_column_reserve (column, n_rows), 0, n_rows * get_slot_bytes (column));
  append_equal_bits (&column->validity, column->n_rows, n_rows, FALSE);
  add_rows (column, n_rows);
}

static inline void
append_slot (MillColumn *column, const void *slot, gsize size_bytes)
{
  mill_buffer_append (&column->values, slot, size_bytes);
  append_bit (&column->validity, column->n_rows++, TRUE);
}

void
mill_column_append_boolean (MillColumn *column, gboolean value)
{
  append_bit (&column->values, column->n_rows, value);
  append_bit (&column->validity, column->n_rows++, TRUE);
}

void
mill_column_append_integer (MillColumn *column, gint64 value)
{
  if (mill_storages[column->storage].width_bytes == sizeof (gint32))
    append_slot (column, &(gint32){ (gint32) value }, sizeof (gint32));
  else
    append_slot (column, &value, sizeof value);
}

void
mill_column_append_number (MillColumn *column, double value)
{
  if (column->storage == MILL_STORAGE_FLOAT32)
    append_slot (column, &(float){ (float) value }, sizeof (float));
  else
    append_slot (column, &value, sizeof value);
}

void
mill_column_append_bytes (MillColumn *column, const void *bytes, gsize size_bytes)
{
  check_data_fits (column, size_bytes);
  mill_buffer_append (&column->data, bytes, size_bytes);
  append_slot (column, &(gint32){ (gint32) column->data.size_bytes }, sizeof (gint32));
}

static void
copy_varying (MillColumn *column, const MillColumn *from, gsize first, gsize n_rows)
{
  gint32 *restrict ends = mill_column_reserve (column, n_rows);
  const gint32 *restrict offsets = get_offsets (from) + first;
  const gsize size_bytes = (gsize) (offsets[n_rows] - offsets[0]);
  const gint32 shift = (gint32) column->data.size_bytes - offsets[0];

  check_data_fits (column, size_bytes);
  mill_buffer_append (&column->data, from->data.data + offsets[0], size_bytes);
  for (gsize i = 0; i < n_rows; i++)
    ends[i] = offsets[i + 1] + shift;
}

void
mill_column_append_range (MillColumn *column, const MillColumn *from, gsize first, gsize n_rows)
{
  g_return_if_fail (column != from && column->storage == from->storage);
  g_return_if_fail (first + n_rows <= from->n_rows);

  const gsize slot_bytes = get_slot_bytes (column);

  if (n_rows == 0)
    return;
  if (column->storage == MILL_STORAGE_BOOLEAN)
    append_bits (&column->values, column->n_rows, from->values.data, first, n_rows);
  else if (mill_storages[column->storage].has_offsets)
    copy_varying (column, from, first, n_rows);
  else
    memcpy (mill_column_reserve (column, n_rows), from->values.data + first * slot_bytes,
            n_rows * slot_bytes);
  append_bits (&column->validity, column->n_rows, from->validity.data, first, n_rows);
  add_rows (column, n_rows);
}

static void
gather_varying (MillColumn *column, const MillColumn *from, const guint32 *rows, gsize n_rows)
{
  gint32 *ends = mill_column_reserve (column, n_rows);
  const gint32 *offsets = get_offsets (from);
  const guint8 *in = from->data.data;
  gsize end = column->data.size_bytes;
  gsize total_bytes = 0;

  for (gsize i = 0; i < n_rows; i++)
    total_bytes += (gsize) (offsets[(gsize) rows[i] + 1] - offsets[rows[i]]);
  check_data_fits (column, total_bytes);
  mill_buffer_reserve (&column->data, total_bytes);

  guint8 *out = column->data.data;

  for (gsize i = 0; i < n_rows; i++)
    {
      const gint32 *value = offsets + rows[i];
      const gsize size_bytes = (gsize) (value[1] - value[0]);

      if (G_LIKELY (size_bytes <= SHORT_VALUE_BYTES))
        memcpy (out + end, in + value[0], SHORT_VALUE_BYTES);
      else
        memcpy (out + end, in + value[0], size_bytes);
      end += size_bytes;
      ends[i] = (gint32) end;
    }
  column->data.size_bytes = end;
}

/* Inlined once for each width, so that the copy is a move. */
G_ALWAYS_INLINE static inline void
gather_slots (guint8 *out, const guint8 *in, const guint32 *rows, gsize n_rows, gsize slot_bytes)
{
  for (gsize i = 0; i < n_rows; i++)
    memcpy (out + i * slot_bytes, in + rows[i] * slot_bytes, slot_bytes);
}

static void
gather_fixed (MillColumn *column, const MillColumn *from, const guint32 *rows, gsize n_rows)
{
  guint8 *out = mill_column_reserve (column, n_rows);
  const gsize slot_bytes = get_slot_bytes (column);

  if (slot_bytes == 4)
    gather_slots (out, from->values.data, rows, n_rows, 4);
  else if (slot_bytes == 8)
    gather_slots (out, from->values.data, rows, n_rows, 8);
  else if (slot_bytes == 16)
    gather_slots (out, from->values.data, rows, n_rows, 16);
  else
    gather_slots (out, from->values.data, rows, n_rows, 32);
}

void
mill_column_append_rows (MillColumn *column,
                         const MillColumn *from,
                         const guint32 *rows,
                         gsize n_rows)
{
  g_return_if_fail (column != from && column->storage == from->storage);

  if (n_rows == 0)
    return;
  if (column->storage == MILL_STORAGE_BOOLEAN)
    gather_bits (&column->values, column->n_rows, from->values.data, rows, n_rows);
  else if (mill_storages[column->storage].has_offsets)
    gather_varying (column, from, rows, n_rows);
  else
    gather_fixed (column, from, rows, n_rows);

  /* Looking for nulls costs a step per 64 rows of @from, and gathering a step per row wanted. */
  if (from->n_rows / 64 < n_rows && !has_nulls (from))
    append_equal_bits (&column->validity, column->n_rows, n_rows, TRUE);
  else
    gather_bits (&column->validity, column->n_rows, from->validity.data, rows, n_rows);
  add_rows (column, n_rows);
}
