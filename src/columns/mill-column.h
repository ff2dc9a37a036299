#pragma once

#include "mill-buffer.h"
#include "mill-field.h"

G_BEGIN_DECLS

/**
 * MillColumn:
 * @validity: One bit per row, lowest first, set where the row is not null.
 * @values: The values; one bit each for BOOLEAN; or, where lengths vary, @n_rows + 1 offsets of
 *   type `gint32` into @data, of which the first is 0. A null has a slot too, of no length. A LIST
 *   or MAP has such offsets into the rows of its @children. A STRUCT or UNION has none.
 * @data: The bytes of the values of varying length. In UTF8 storage each value is valid UTF-8, and
 *   may hold U+0000.
 * @children: One for each of its field's. A member of a STRUCT or UNION has a row for each of its
 *   parent's, and is null where that is null. A key of a MAP is never null.
 * @tags: A byte for each of the first rows, usually for none. See mill_column_get_tag().
 *
 * Values in Arrow's memory layout. Batches share columns, so a column does not change once its
 * batch is emitted. Only the library allocates one.
 */
typedef struct _MillColumn
{
  MillStorage storage;
  gsize n_rows;
  MillBuffer validity;
  MillBuffer values;
  MillBuffer data;
  guint n_children;
  struct _MillColumn **children;
  MillBuffer tags;
} MillColumn;

/* A nested column that is made from its storage alone gets its children when rows are first copied
 * into it. */
MILL_API MillColumn *mill_column_new (MillStorage storage);
MILL_API MillColumn *mill_column_new_for_field (const MillField *field);
MILL_API MillColumn *mill_column_ref (MillColumn *column);
MILL_API void mill_column_unref (MillColumn *column);

/* With its children. */
MILL_API gsize mill_column_get_size_bytes (const MillColumn *column);

/* Keeps the first @n_rows rows, and the memory. */
MILL_API void mill_column_truncate (MillColumn *column, gsize n_rows);

/* Writing many rows at once. Reserving returns where the next value goes or, where lengths vary,
 * the end offset of the next value, whose bytes the caller appends to @data. Committing takes the
 * rows in; @validity has one bit for each, or is NULL if none is null. Not for BOOLEAN. The
 * caller fills the children of a nested column itself, and reserves only a collection's offsets. */
MILL_API gpointer mill_column_reserve (MillColumn *column, gsize n_rows);
MILL_API void mill_column_commit (MillColumn *column, gsize n_rows, const guint8 *validity);

/* Appends @n_rows to a BOOLEAN column, from one bit each. @validity may be NULL. */
MILL_API void mill_column_append_bits (MillColumn *column,
                                       gsize n_rows,
                                       const guint8 *bits,
                                       const guint8 *validity);

MILL_API void mill_column_append_nulls (MillColumn *column, gsize n_rows);
MILL_API void mill_column_append_boolean (MillColumn *column, gboolean value);

/* For the storages that hold one integer: INT32, INT64, dates, times and timestamps. */
MILL_API void mill_column_append_integer (MillColumn *column, gint64 value);
MILL_API void mill_column_append_number (MillColumn *column, double value);

/* For the storages of varying length. The caller has made sure that text is valid. */
MILL_API void mill_column_append_bytes (MillColumn *column, const void *bytes, gsize size_bytes);

/* Copy rows from a column of the same storage. @rows may repeat a row. */
MILL_API void
mill_column_append_range (MillColumn *column, const MillColumn *from, gsize first, gsize n_rows);
MILL_API void mill_column_append_rows (MillColumn *column,
                                       const MillColumn *from,
                                       const guint32 *rows,
                                       gsize n_rows);

/* Makes @n_rows null, which are in order. It copies what follows the first, so it is slow. */
MILL_API void mill_column_set_nulls (MillColumn *column, const guint32 *rows, gsize n_rows);

/* Returns room for the tags of the last @n_rows, which have none yet. */
MILL_API guint8 *mill_column_add_tags (MillColumn *column, gsize n_rows);

static inline gboolean
mill_column_is_null (const MillColumn *column, gsize row)
{
  return !((column->validity.data[row / 8] >> (row % 8)) & 1);
}

static inline gboolean
mill_column_get_boolean (const MillColumn *column, gsize row)
{
  return (column->values.data[row / 8] >> (row % 8)) & 1;
}

static inline gint64
mill_column_get_integer (const MillColumn *column, gsize row)
{
  if (column->storage == MILL_STORAGE_INT32 || column->storage == MILL_STORAGE_DATE32
      || column->storage == MILL_STORAGE_TIME32_MILLIS)
    return ((const gint32 *) (gconstpointer) column->values.data)[row];
  return ((const gint64 *) (gconstpointer) column->values.data)[row];
}

static inline double
mill_column_get_number (const MillColumn *column, gsize row)
{
  if (column->storage == MILL_STORAGE_FLOAT32)
    return ((const float *) (gconstpointer) column->values.data)[row];
  return ((const double *) (gconstpointer) column->values.data)[row];
}

/* The result is never NULL, and has no NUL at its end. */
static inline const guint8 *
mill_column_get_bytes (const MillColumn *column, gsize row, gsize *size_bytes)
{
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data;

  *size_bytes = (gsize) (offsets[row + 1] - offsets[row]);
  return column->data.data + offsets[row];
}

/* Of a LIST or MAP: the first of the row's elements among the rows of the children. */
static inline gsize
mill_column_get_elements (const MillColumn *column, gsize row, gsize *n_elements)
{
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data;

  *n_elements = (gsize) (offsets[row + 1] - offsets[row]);
  return (gsize) offsets[row];
}

/* Of a UNION: the child that holds the value of a row that is not null. */
static inline guint
mill_column_get_branch (const MillColumn *column, gsize row)
{
  guint branch = 0;

  while (branch + 1 < column->n_children && mill_column_is_null (column->children[branch], row))
    branch++;
  return branch;
}

/* Which of its field's tags the row has, counted from 1; or 0 if that is not known. Tags follow
 * rows that are copied. */
static inline guint
mill_column_get_tag (const MillColumn *column, gsize row)
{
  return row < column->tags.size_bytes ? column->tags.data[row] : 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillColumn, mill_column_unref)

G_END_DECLS
