/* Copies Arrow's arrays into columns. Each function appends a range of rows, and one that gets
 * @at has a position in the buffers, which includes the array's offset. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-arrow-import-private.h"
#include "mill-fail.h"
#include "mill-json-reader.h"
#include "mill-limits.h"
#include "mill-utf8.h"

#define VIEW_BYTES 16
#define MAX_INLINE_VIEW_BYTES 12

/* No length or offset is larger, so that their sums and their sizes in bytes do not overflow. */
#define MAX_POSITION (1LL << 56)

/* One array on its way into one column. */
typedef struct
{
  const MillArrowNode *node;
  const struct ArrowArray *array;
  MillColumn *column;
  /* What the batch may still grow by. A dictionary or a view can stand for far more than it has. */
  gint64 *bytes_left;
  GError **error;
} Copy;

static gboolean append (const Copy *copy, gint64 first, gint64 n_rows);

static gboolean
fail (GError **error, const char *reason)
{
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, reason);
  return FALSE;
}

static gboolean
fail_range (const Copy *copy)
{
  return fail (copy->error, _ ("an offset or index of the Arrow array is out of range"));
}

static gboolean
spend (const Copy *copy, gint64 n_items, gsize item_bytes)
{
  if (item_bytes > 0 && n_items > *copy->bytes_left / (gint64) item_bytes)
    {
      g_set_error (copy->error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("the values pass the limit of %lld bytes for one batch"),
                   MILL_LIMIT_BLOCK_BYTES_CEILING);
      return FALSE;
    }
  *copy->bytes_left -= n_items * (gint64) item_bytes;
  return TRUE;
}

static inline const guint8 *
get_buffer (const Copy *copy, gint64 index)
{
  return copy->array->buffers[index];
}

static inline gboolean
get_bit (const guint8 *bits, gint64 at)
{
  return (bits[at / 8] >> (at % 8)) & 1;
}

/* Arrow only recommends that buffers be aligned. */
static inline gint64
load (const guint8 *buffer, gint64 at, gsize width, gboolean is_unsigned)
{
  const guint shift = 64 - 8 * (guint) width;
  guint64 bits = 0;

  memcpy (&bits, buffer + (gsize) at * width, width);
  return is_unsigned ? (gint64) bits : (gint64) (bits << shift) >> shift;
}

static inline gint64
load_item (const Copy *copy, gint64 buffer, gint64 at)
{
  return load (get_buffer (copy, buffer), at, copy->node->width, copy->node->is_unsigned);
}

static gboolean
append_child (const Copy *copy, guint index, MillColumn *column, gint64 first, gint64 n_rows)
{
  const struct ArrowArray *array = copy->node->layout == MILL_ARROW_DICTIONARY
                                       ? copy->array->dictionary
                                       : copy->array->children[index];

  return append (&(Copy){ mill_arrow_node_get_child (copy->node, index), array, column,
                          copy->bytes_left, copy->error },
                 first, n_rows);
}

static gboolean
append_integer (const Copy *copy, gint64 at)
{
  const gint64 factor = copy->node->factor;
  const gint64 given = load_item (copy, 1, at);
  MillColumn *column = copy->column;
  gint64 value = factor < 0 ? given / -factor : 0;

  if (column->storage == MILL_STORAGE_DECIMAL128)
    {
      const gint64 words[] = { given, given < 0 && !copy->node->is_unsigned ? -1 : 0 };

      memcpy (mill_column_reserve (column, 1), words, sizeof words);
      mill_column_commit (column, 1, NULL);
      return TRUE;
    }
  if ((factor < 0 ? given % factor != 0 : __builtin_mul_overflow (given, factor, &value))
      || (mill_storage_get_width_bytes (column->storage) == sizeof (gint32)
          && value != (gint32) value))
    {
      g_set_error (
          copy->error, MILL_ERROR, MILL_ERROR_DATA,
          _ ("%lld is too large or too fine for the unit of its row type; cast the column to a coarser unit or to an integer"),
          (long long) given);
      return FALSE;
    }
  mill_column_append_integer (column, value);
  return TRUE;
}

static double
widen_half_float (guint bits)
{
  const int exponent = (int) (bits >> 10) & 0x1f, fraction = (int) bits & 0x3ff;
  double magnitude = fraction ? NAN : INFINITY;

  if (exponent < 0x1f)
    magnitude = ldexp (exponent ? 0x400 + fraction : fraction, MAX (exponent, 1) - 25);
  return (bits & 0x8000) ? -magnitude : magnitude;
}

static gboolean
append_bytes (const Copy *copy, const guint8 *buffer, gint64 start, gint64 size_bytes)
{
  if (start < 0 || size_bytes < 0 || (size_bytes > 0 && !buffer))
    return fail_range (copy);
  if (!spend (copy, size_bytes, 1))
    return FALSE;

  const guint8 *bytes = size_bytes > 0 ? buffer + start : (const guint8 *) "";

  if (copy->column->storage == MILL_STORAGE_UTF8 && !mill_utf8_is_valid (bytes, size_bytes))
    return fail (copy->error, _ ("a string of the Arrow array is not UTF-8"));
  mill_column_append_bytes (copy->column, bytes, size_bytes);
  return TRUE;
}

/* A view is a size, and then the value itself or its start, its buffer and its offset. The last of
 * the array's buffers has the sizes of those with data. */
static gboolean
append_view (const Copy *copy, gint64 at)
{
  const guint8 *view = get_buffer (copy, 1) + at * VIEW_BYTES;
  const guint8 *sizes = get_buffer (copy, copy->array->n_buffers - 1);
  const gint64 size_bytes = load (view, 0, 4, FALSE);
  const gint64 buffer = load (view, 2, 4, FALSE), start = load (view, 3, 4, FALSE);

  if (size_bytes <= MAX_INLINE_VIEW_BYTES)
    return append_bytes (copy, view, 4, size_bytes);
  if (buffer < 0 || buffer >= copy->array->n_buffers - 3 || !sizes
      || start + size_bytes > load (sizes, buffer, 8, FALSE))
    return fail_range (copy);
  return append_bytes (copy, get_buffer (copy, 2 + buffer), start, size_bytes);
}

/* The last offset is all that tells how large the data is. */
static gboolean
load_range (const Copy *copy, gint64 at, gint64 *start, gint64 *size)
{
  const gint64 end = load_item (copy, 1, at + 1);

  *start = load_item (copy, 1, at);
  if (*start < 0 || end < *start
      || end > load_item (copy, 1, copy->array->offset + copy->array->length))
    return fail_range (copy);
  *size = end - *start;
  return TRUE;
}

static gboolean
append_entries (const Copy *copy, gint64 first, gint64 n_entries)
{
  const Copy entries = { mill_arrow_node_get_child (copy->node, 0), copy->array->children[0], NULL,
                         copy->bytes_left, copy->error };
  MillColumn *keys = copy->column->children[0];

  if (first < 0 || first > entries.array->length - n_entries)
    return fail_range (copy);
  for (guint i = 0; i < 2; i++)
    if (!append_child (&entries, i, copy->column->children[i], entries.array->offset + first,
                       n_entries))
      return FALSE;
  for (gsize row = keys->n_rows - (gsize) n_entries; row < keys->n_rows; row++)
    if (mill_column_is_null (keys, row))
      return fail (copy->error, _ ("a key of the Arrow map is null"));
  return TRUE;
}

static gboolean
append_collection (const Copy *copy, gint64 first, gint64 n_elements)
{
  MillColumn *column = copy->column;

  if (column->storage == MILL_STORAGE_MAP
          ? !append_entries (copy, first, n_elements)
          : !append_child (copy, 0, column->children[0], first, n_elements))
    return FALSE;
  *(gint32 *) mill_column_reserve (column, 1) = (gint32) column->children[0]->n_rows;
  mill_column_commit (column, 1, NULL);
  return TRUE;
}

/* Takes in the rows that the branches have got. A union is null where all of those are. */
static gboolean
commit_union (const Copy *copy)
{
  MillColumn *column = copy->column;

  while (column->n_rows < column->children[0]->n_rows)
    {
      guint n_live = 0;

      for (guint i = 0; i < column->n_children; i++)
        n_live += !mill_column_is_null (column->children[i], column->n_rows);
      if (n_live > 1)
        return fail (copy->error, _ ("a union has values in more than one of its branches"));
      mill_column_commit (column, 1, &(guint8){ (guint8) n_live });
    }
  return TRUE;
}

static gboolean
append_branch (const Copy *copy, gint64 at)
{
  const gint64 id = load (get_buffer (copy, 0), at, 1, FALSE);
  const gint64 row = copy->node->layout == MILL_ARROW_DENSE_UNION
                         ? load (get_buffer (copy, 1), at, 4, FALSE)
                         : at;

  if (id < 0 || copy->node->branches[id] == 0)
    return fail_range (copy);
  for (guint i = 0; i < copy->column->n_children; i++)
    if (i + 1 != copy->node->branches[id])
      mill_column_append_nulls (copy->column->children[i], 1);
    else if (!append_child (copy, i, copy->column->children[i], row, 1))
      return FALSE;
  return commit_union (copy);
}

/* The first run that ends after @at. */
static gint64
find_run (const Copy *copy, gint64 at)
{
  const struct ArrowArray *ends = copy->array->children[0];
  const gsize width = mill_arrow_node_get_child (copy->node, 0)->width;
  gint64 low = 0, high = ends->length;

  while (low < high)
    {
      const gint64 middle = low + (high - low) / 2;

      if (load (ends->buffers[1], ends->offset + middle, width, FALSE) > at)
        high = middle;
      else
        low = middle + 1;
    }
  return low < ends->length ? low : -1;
}

static gboolean
append_value (const Copy *copy, gint64 at)
{
  const gint64 width = (gint64) copy->node->width;
  gint64 start = 0, size = 0;

  switch (copy->node->layout)
    {
    case MILL_ARROW_BITS:
      mill_column_append_boolean (copy->column, get_bit (get_buffer (copy, 1), at));
      return TRUE;
    case MILL_ARROW_INTEGERS:
      return append_integer (copy, at);
    case MILL_ARROW_HALF_FLOATS:
      mill_column_append_number (copy->column,
                                 widen_half_float ((guint16) load_item (copy, 1, at)));
      return TRUE;
    case MILL_ARROW_FIXED_BYTES:
      return __builtin_mul_overflow (at, width, &start)
                 ? fail_range (copy)
                 : append_bytes (copy, get_buffer (copy, 1), start, width);
    case MILL_ARROW_BYTES:
      return load_range (copy, at, &start, &size)
             && append_bytes (copy, get_buffer (copy, 2), start, size);
    case MILL_ARROW_BYTE_VIEWS:
      return append_view (copy, at);
    case MILL_ARROW_LIST:
      return load_range (copy, at, &start, &size) && append_collection (copy, start, size);
    case MILL_ARROW_LIST_VIEWS:
      return append_collection (copy, load_item (copy, 1, at), load_item (copy, 2, at));
    case MILL_ARROW_FIXED_LIST:
      return __builtin_mul_overflow (at, width, &start) ? fail_range (copy)
                                                        : append_collection (copy, start, width);
    case MILL_ARROW_DICTIONARY:
      return append_child (copy, 0, copy->column, load_item (copy, 1, at), 1);
    case MILL_ARROW_RUNS:
      return append_child (copy, 1, copy->column, find_run (copy, at), 1);
    default:
      return append_branch (copy, at);
    }
}

/* None of these is null. */
static gboolean
append_values (const Copy *copy, gint64 at, gint64 n_rows)
{
  MillColumn *column = copy->column;
  const gsize width = copy->node->width;

  if (copy->node->layout == MILL_ARROW_FIXED)
    memcpy (mill_column_reserve (column, n_rows), get_buffer (copy, 1) + at * width,
            n_rows * width);
  else if (copy->node->layout == MILL_ARROW_STRUCT)
    {
      for (guint i = 0; i < column->n_children; i++)
        if (!append_child (copy, i, column->children[i], at, n_rows))
          return FALSE;
      if (column->storage == MILL_STORAGE_UNION)
        return commit_union (copy);
    }
  else
    {
      for (const gint64 end = at + n_rows; at < end; at++)
        if (!append_value (copy, at))
          return FALSE;
      return TRUE;
    }
  mill_column_commit (column, n_rows, NULL);
  return TRUE;
}

static const guint8 *
get_validity (const MillArrowNode *node, const struct ArrowArray *array)
{
  const gboolean has_none = node->layout == MILL_ARROW_NULL || node->layout == MILL_ARROW_RUNS
                            || node->branches || array->null_count == 0;

  return has_none ? NULL : array->buffers[0];
}

/* What lies under a null may be anything, so it is never read. */
static gboolean
append_runs (const Copy *copy, gint64 at, gint64 end)
{
  const guint8 *validity = get_validity (copy->node, copy->array);

  for (gint64 next; at < end; at = next)
    {
      const gboolean is_valid
          = validity ? get_bit (validity, at) : copy->node->layout != MILL_ARROW_NULL;

      for (next = validity ? at + 1 : end; next < end && get_bit (validity, next) == is_valid;)
        next++;
      if (!is_valid)
        mill_column_append_nulls (copy->column, next - at);
      else if (!append_values (copy, at, next - at))
        return FALSE;
    }
  return TRUE;
}

static gboolean
append (const Copy *copy, gint64 first, gint64 n_rows)
{
  const struct ArrowArray *array = copy->array;

  if (first < 0 || n_rows < 0 || first > array->length - n_rows)
    return fail_range (copy);
  if (spend (copy, n_rows, copy->node->slot_bytes)
      && append_runs (copy, array->offset + first, array->offset + first + n_rows))
    return TRUE;
  return *copy->node->name && mill_fail_at (copy->error, copy->node->name);
}

static gboolean
has_its_buffers (const MillArrowNode *node, const struct ArrowArray *array)
{
  /* How many there are, and a bit for each that a row cannot do without. */
  static const struct
  {
    guint8 n_buffers;
    guint8 needed;
  } layouts[] = {
    [MILL_ARROW_BITS] = { 2, 2 },         [MILL_ARROW_FIXED] = { 2, 2 },
    [MILL_ARROW_INTEGERS] = { 2, 2 },     [MILL_ARROW_HALF_FLOATS] = { 2, 2 },
    [MILL_ARROW_FIXED_BYTES] = { 2, 0 },  [MILL_ARROW_BYTES] = { 3, 2 },
    [MILL_ARROW_BYTE_VIEWS] = { 3, 2 },   [MILL_ARROW_STRUCT] = { 1, 0 },
    [MILL_ARROW_LIST] = { 2, 2 },         [MILL_ARROW_LIST_VIEWS] = { 3, 6 },
    [MILL_ARROW_FIXED_LIST] = { 1, 0 },   [MILL_ARROW_DENSE_UNION] = { 2, 3 },
    [MILL_ARROW_SPARSE_UNION] = { 1, 1 }, [MILL_ARROW_DICTIONARY] = { 2, 2 },
    [MILL_ARROW_RUNS] = { 0, 0 },
  };
  const guint n_buffers = layouts[node->layout].n_buffers;

  /* Polars gives the null type a buffer. */
  if (n_buffers == 0)
    return TRUE;
  if (!array->buffers || array->n_buffers < n_buffers
      || (array->n_buffers > n_buffers && node->layout != MILL_ARROW_BYTE_VIEWS))
    return FALSE;
  for (guint i = 0; i < n_buffers && array->length > 0; i++)
    if ((layouts[node->layout].needed >> i & 1) && !array->buffers[i])
      return FALSE;
  return array->null_count <= 0 || array->buffers[0];
}

static gboolean
check_shape (const MillArrowNode *node, const struct ArrowArray *array, GError **error)
{
  const gboolean is_dictionary = node->layout == MILL_ARROW_DICTIONARY;
  gboolean ok = array && array->release && array->length >= 0 && array->length < MAX_POSITION
                && array->offset >= 0 && array->offset < MAX_POSITION
                && array->n_children == (is_dictionary ? 0 : node->children->len)
                && (array->n_children == 0 || array->children) && has_its_buffers (node, array);

  if (!ok)
    fail (error, _ ("the Arrow array does not have the shape of its schema, or was released"));
  for (guint i = 0; ok && i < node->children->len; i++)
    ok = check_shape (mill_arrow_node_get_child (node, i),
                      is_dictionary ? array->dictionary : array->children[i], error);
  return ok || (*node->name && mill_fail_at (error, node->name));
}

/* Outputs copy such text into their JSON as it is. */
static gboolean
check_json (const MillField *field, const MillColumn *column, GError **error)
{
  MillJsonReader json = { 0 };
  gboolean ok = TRUE;

  for (gsize row = 0, size_bytes; ok && field->is_json && row < column->n_rows; row++)
    {
      const char *text = (const char *) mill_column_get_bytes (column, row, &size_bytes);

      ok = mill_column_is_null (column, row) || mill_json_read_whole (&json, text, size_bytes, NULL)
           || fail (error, _ ("a value of Arrow’s JSON type is not JSON"));
    }
  mill_json_reader_clear (&json);
  for (guint i = 0; ok && i < field->n_children; i++)
    ok = check_json (field->children[i], column->children[i], error);
  return ok || mill_fail_at (error, field->name);
}

/* Each round doubles the rows, so that large ones are noticed early. */
static gboolean
fill_batch (const Copy *rows, gint64 first, MillBatch *batch)
{
  const struct ArrowArray *array = rows->array;
  const guint8 *validity = get_validity (rows->node, array);

  while (first < array->length && (batch->n_rows == 0 || !mill_batch_is_full (batch)))
    {
      const gint64 n_rows = MIN (MAX ((gint64) batch->n_rows, 1), array->length - first);

      for (gint64 row = first; validity && row < first + n_rows; row++)
        if (!get_bit (validity, array->offset + row))
          return fail (rows->error, _ ("a whole row of the Arrow array is null"));
      for (guint i = 0; i < batch->n_columns; i++)
        if (!append_child (rows, i, batch->columns[i], array->offset + first, n_rows))
          return FALSE;
      batch->n_rows += n_rows;
      first += n_rows;
    }
  for (guint i = 0; i < batch->n_columns; i++)
    if (!check_json (mill_layout_get_field (batch->layout, i), batch->columns[i], rows->error))
      return FALSE;
  return TRUE;
}

gboolean
mill_arrow_importer_copy (const MillArrowImporter *importer,
                          const struct ArrowArray *array,
                          GPtrArray *batches,
                          GError **error)
{
  if (!check_shape (importer->root, array, error))
    return FALSE;
  for (gint64 first = 0; first < array->length;)
    {
      MillBatch *batch = mill_batch_new (importer->layout);
      gint64 bytes_left = MILL_LIMIT_BLOCK_BYTES_CEILING;

      g_ptr_array_add (batches, batch);
      if (!fill_batch (&(Copy){ importer->root, array, NULL, &bytes_left, error }, first, batch))
        return FALSE;
      first += (gint64) batch->n_rows;
    }
  return TRUE;
}
