#include "config.h"

#include "mill-column-private.h"

#include "mill-bitmap.h"
#include "mill-storage.h"

/* A value of at most this size is moved with one copy of exactly this size. */
#define SHORT_VALUE_BYTES 32
G_STATIC_ASSERT (SHORT_VALUE_BYTES <= MILL_BUFFER_SLACK_BYTES);

typedef struct
{
  MillColumn column;
  gatomicrefcount n_references;
  /* See mill_column_has_overflowed(). It counts from 1, and 0 is none. */
  gsize first_lost_row;
} CountedColumn;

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

static inline gint32 *
get_offsets (const MillColumn *column)
{
  return (gint32 *) (gpointer) column->values.data;
}

static inline gboolean
has_offsets (MillStorage storage)
{
  return mill_storages[storage].has_offsets || mill_storage_is_collection (storage);
}

/* The bytes that one more row takes in `values`. */
static inline gsize
get_slot_bytes (const MillColumn *column)
{
  return has_offsets (column->storage) ? sizeof (gint32)
                                       : mill_storages[column->storage].width_bytes;
}

/* Marks the rows that are about to be added. */
static void
mark_overflow (MillColumn *column)
{
  CountedColumn *counted = (CountedColumn *) column;

  if (counted->first_lost_row == 0)
    counted->first_lost_row = column->n_rows + 1;
}

/* Writes the slots of @n_rows that did not fit, as empty values: offsets must never wrap. */
G_GNUC_NO_INLINE static void
lose_values (MillColumn *column, gsize n_rows)
{
  gint32 *ends = mill_column_reserve (column, n_rows);

  mark_overflow (column);
  for (gsize i = 0; i < n_rows; i++)
    ends[i] = ends[-1];
  if (mill_storages[column->storage].has_offsets)
    column->data.size_bytes = (gsize) ends[-1];
}

static inline gboolean
has_room (const MillColumn *column, gsize n_more_bytes)
{
  return G_LIKELY (column->data.size_bytes + n_more_bytes <= G_MAXINT32);
}

gboolean
mill_column_has_overflowed (const MillColumn *column)
{
  for (guint i = 0; i < column->n_children; i++)
    if (mill_column_has_overflowed (column->children[i]))
      return TRUE;
  return ((const CountedColumn *) column)->first_lost_row != 0;
}

void
mill_column_inherit_overflow (MillColumn *column, const MillColumn *from)
{
  if (G_UNLIKELY (mill_column_has_overflowed (from)))
    mark_overflow (column);
}

MillColumn *
mill_column_new (MillStorage storage)
{
  CountedColumn *counted = g_new0 (CountedColumn, 1);
  MillColumn *column = &counted->column;

  g_atomic_ref_count_init (&counted->n_references);
  column->storage = storage;
  if (has_offsets (storage))
    {
      mill_buffer_append (&column->values, &(gint32){ 0 }, sizeof (gint32));
      mill_buffer_reserve (&column->data, 0);
    }
  return column;
}

MillColumn *
mill_column_new_for_field (const MillField *field)
{
  MillColumn *column = mill_column_new (field->storage);

  column->n_children = field->n_children;
  column->children = g_new (MillColumn *, field->n_children);
  for (guint i = 0; i < field->n_children; i++)
    column->children[i] = mill_column_new_for_field (field->children[i]);
  return column;
}

void
mill_column_adopt_children (MillColumn *column, const MillColumn *like)
{
  if (G_LIKELY (column->n_children > 0 || like->n_children == 0))
    return;
  column->n_children = like->n_children;
  column->children = g_new (MillColumn *, like->n_children);
  for (guint i = 0; i < like->n_children; i++)
    {
      column->children[i] = mill_column_new (like->children[i]->storage);
      mill_column_adopt_children (column->children[i], like->children[i]);
      if (!mill_storage_is_collection (column->storage))
        mill_column_append_nulls (column->children[i], column->n_rows);
    }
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
  mill_buffer_clear (&column->tags);
  for (guint i = 0; i < column->n_children; i++)
    mill_column_unref (column->children[i]);
  g_free (column->children);
  g_free (column);
}

gboolean
mill_column_is_shared (MillColumn *column)
{
  for (guint i = 0; i < column->n_children; i++)
    if (mill_column_is_shared (column->children[i]))
      return TRUE;
  return !g_atomic_ref_count_compare (&((CountedColumn *) column)->n_references, 1);
}

gsize
mill_column_get_size_bytes (const MillColumn *column)
{
  gsize size_bytes
      = column->validity.size_bytes + column->values.size_bytes + column->data.size_bytes;

  for (guint i = 0; i < column->n_children; i++)
    size_bytes += mill_column_get_size_bytes (column->children[i]);
  return size_bytes;
}

void
mill_column_truncate (MillColumn *column, gsize n_rows)
{
  CountedColumn *counted = (CountedColumn *) column;

  n_rows = MIN (n_rows, column->n_rows);
  if (n_rows < counted->first_lost_row)
    counted->first_lost_row = 0;
  if (column->storage == MILL_STORAGE_BOOLEAN)
    end_bitmap (&column->values, n_rows);
  else
    column->values.size_bytes -= (column->n_rows - n_rows) * get_slot_bytes (column);
  if (mill_storages[column->storage].has_offsets)
    column->data.size_bytes = (gsize) get_offsets (column)[n_rows];
  for (guint i = 0; i < column->n_children; i++)
    mill_column_truncate (column->children[i], mill_storage_is_collection (column->storage)
                                                   ? (gsize) get_offsets (column)[n_rows]
                                                   : n_rows);
  column->tags.size_bytes = MIN (column->tags.size_bytes, n_rows);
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
  if (!has_room (column, 0))
    lose_values (column, n_rows);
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
  else if (has_offsets (column->storage))
    {
      gint32 *ends = mill_column_reserve (column, n_rows);
      const gint32 end = ends[-1];

      for (gsize i = 0; i < n_rows; i++)
        ends[i] = end;
    }
  else if (mill_storage_is_nested (column->storage))
    for (guint i = 0; i < column->n_children; i++)
      mill_column_append_nulls (column->children[i], n_rows);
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
  if (has_room (column, size_bytes))
    mill_buffer_append (&column->data, bytes, size_bytes);
  else
    mark_overflow (column);
  append_slot (column, &(gint32){ (gint32) column->data.size_bytes }, sizeof (gint32));
}

guint8 *
mill_column_add_tags (MillColumn *column, gsize n_rows)
{
  const gsize n_missing = column->n_rows - column->tags.size_bytes;

  memset (mill_buffer_reserve (&column->tags, n_missing), 0, n_missing);
  column->tags.size_bytes = column->n_rows;
  return column->tags.data + column->n_rows - n_rows;
}

static void
copy_nested (MillColumn *column, const MillColumn *from, gsize first, gsize n_rows)
{
  mill_column_adopt_children (column, from);
  if (mill_storage_is_collection (column->storage))
    {
      gint32 *ends = mill_column_reserve (column, n_rows);
      const gint32 *offsets = get_offsets (from) + first;

      if (offsets[n_rows] - offsets[0] > G_MAXINT32 - ends[-1])
        {
          lose_values (column, n_rows);
          return;
        }
      for (gsize i = 0; i < n_rows; i++)
        ends[i] = offsets[i + 1] - offsets[0] + ends[-1];
      first = (gsize) offsets[0];
      n_rows = (gsize) (offsets[n_rows] - offsets[0]);
    }
  for (guint i = 0; i < from->n_children; i++)
    mill_column_append_range (column->children[i], from->children[i], first, n_rows);
}

static void
copy_varying (MillColumn *column, const MillColumn *from, gsize first, gsize n_rows)
{
  gint32 *restrict ends = mill_column_reserve (column, n_rows);
  const gint32 *restrict offsets = get_offsets (from) + first;
  const gsize size_bytes = (gsize) (offsets[n_rows] - offsets[0]);
  const gint32 shift = (gint32) column->data.size_bytes - offsets[0];

  if (!has_room (column, size_bytes))
    {
      lose_values (column, n_rows);
      return;
    }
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
  if (((const CountedColumn *) from)->first_lost_row != 0)
    mark_overflow (column);
  if (column->storage == MILL_STORAGE_BOOLEAN)
    append_bits (&column->values, column->n_rows, from->values.data, first, n_rows);
  else if (mill_storages[column->storage].has_offsets)
    copy_varying (column, from, first, n_rows);
  else if (mill_storage_is_nested (column->storage))
    copy_nested (column, from, first, n_rows);
  else
    memcpy (mill_column_reserve (column, n_rows), from->values.data + first * slot_bytes,
            n_rows * slot_bytes);
  append_bits (&column->validity, column->n_rows, from->validity.data, first, n_rows);
  add_rows (column, n_rows);
  if (from->tags.size_bytes > first)
    memcpy (mill_column_add_tags (column, n_rows), from->tags.data + first,
            MIN (n_rows, from->tags.size_bytes - first));
}

/* Rows that follow each other are copied as one range. */
static void
gather_collections (MillColumn *column, const MillColumn *from, const guint32 *rows, gsize n_rows)
{
  for (gsize start = 0, end; start < n_rows; start = end)
    {
      for (end = start + 1; end < n_rows && rows[end] == rows[end - 1] + 1;)
        end++;
      mill_column_append_range (column, from, rows[start], end - start);
    }
}

static void
gather_members (MillColumn *column, const MillColumn *from, const guint32 *rows, gsize n_rows)
{
  mill_column_adopt_children (column, from);
  for (guint i = 0; i < from->n_children; i++)
    mill_column_append_rows (column->children[i], from->children[i], rows, n_rows);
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
  if (!has_room (column, total_bytes))
    {
      lose_values (column, n_rows);
      return;
    }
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
  if (((const CountedColumn *) from)->first_lost_row != 0)
    mark_overflow (column);
  if (mill_storage_is_collection (column->storage))
    {
      gather_collections (column, from, rows, n_rows);
      return;
    }
  if (column->storage == MILL_STORAGE_BOOLEAN)
    gather_bits (&column->values, column->n_rows, from->values.data, rows, n_rows);
  else if (mill_storages[column->storage].has_offsets)
    gather_varying (column, from, rows, n_rows);
  else if (mill_storage_is_nested (column->storage))
    gather_members (column, from, rows, n_rows);
  else
    gather_fixed (column, from, rows, n_rows);

  /* Looking for nulls costs a step per 64 rows of @from, and gathering a step per row wanted. */
  if (from->n_rows / 64 < n_rows && !has_nulls (from))
    append_equal_bits (&column->validity, column->n_rows, n_rows, TRUE);
  else
    gather_bits (&column->validity, column->n_rows, from->validity.data, rows, n_rows);
  add_rows (column, n_rows);

  guint8 *tags = from->tags.size_bytes > 0 ? mill_column_add_tags (column, n_rows) : NULL;

  for (gsize i = 0; tags != NULL && i < n_rows; i++)
    tags[i] = (guint8) mill_column_get_tag (from, rows[i]);
}

void
mill_column_set_nulls (MillColumn *column, const guint32 *rows, gsize n_rows)
{
  if (n_rows == 0)
    return;

  g_autoptr (MillColumn) rest = mill_column_new (column->storage);
  const gsize first = rows[0], end = column->n_rows;

  mill_column_append_range (rest, column, first, end - first);
  mill_column_truncate (column, first);
  for (gsize i = 0; i < n_rows; i++)
    {
      mill_column_append_nulls (column, 1);
      mill_column_append_range (column, rest, rows[i] + 1 - first,
                                (i + 1 < n_rows ? rows[i + 1] : end) - rows[i] - 1);
    }
}
