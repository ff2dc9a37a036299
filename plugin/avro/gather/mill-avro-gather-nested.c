/* Records, unions and collections have no bytes of their own to gather: their rows are made of
 * marks and counts, and their children are gathered like any other column. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-gather-private.h"
#include "mill-avro-list.h"
#include "mill-limits.h"

#define BITMAP_BYTES (MILL_AVRO_SELECTION_ROWS / 8)

/* Among many elements, a few values of up to this size do not make all of them count as long. */
#define SHORT_ELEMENT_BYTES 4096

typedef guint32 Four __attribute__ ((vector_size (16), aligned (4), may_alias));

static void
fill_children (MillAvroGather *gather,
               const MillAvroOutput *output,
               MillAvroMarkRows rows,
               MillColumn *out)
{
  for (guint i = 0; i < out->n_children; i++)
    output->children[i].fill (gather, &output->children[i], rows, out->children[i]);
}

void
mill_avro_gather_record (MillAvroGather *gather,
                         const MillAvroOutput *output,
                         MillAvroMarkRows rows,
                         MillColumn *out)
{
  const guint32 *table = mill_avro_scan_get_marks (gather->scan, output->level);
  guint8 validity[BITMAP_BYTES] = { 0 }, own[BITMAP_BYTES];
  gboolean is_full = FALSE;

  for (guint i = 0; i < output->origins->len && !is_full; i++)
    {
      const MillAvroOrigin *origin = &g_array_index (output->origins, MillAvroOrigin, i);

      is_full = (origin->is_always && !rows.has_gaps)
                || gather->reading->kernels->find_present (
                    (MillAvroMarks){ table + origin->slot, rows.offsets }, rows.n, own);
      for (guint j = 0; !is_full && j < (rows.n + 7) / 8; j++)
        validity[j] |= own[j];
    }
  fill_children (gather, output, rows, out);
  mill_column_commit (out, rows.n, is_full ? NULL : validity);
}

void
mill_avro_gather_union (MillAvroGather *gather,
                        const MillAvroOutput *output,
                        MillAvroMarkRows rows,
                        MillColumn *out)
{
  guint8 validity[BITMAP_BYTES] = { 0 };

  fill_children (gather, output, rows, out);
  for (guint i = 0; i < out->n_children; i++)
    for (guint row = 0; row < rows.n; row++)
      validity[row / 8] |= !mill_column_is_null (out->children[i], out->n_rows + row) << row % 8;
  mill_column_commit (out, rows.n, validity);
}

/* The rows of a collection while they are made. Their elements are gathered a selection at a time.
 */
typedef struct
{
  MillAvroGather *gather;
  const MillAvroOutput *output;
  MillColumn *out;
  /* Of the rows so far. */
  gint32 *ends;
  guint n_rows;
  guint8 validity[BITMAP_BYTES];
  /* The rows of a map that have lost a key. */
  guint8 keyless[BITMAP_BYTES];
  gboolean has_lost_key;
  gboolean is_too_large;

  guint n_waiting;
  guint max_waiting;
  guint32 waiting[MILL_AVRO_SELECTION_ROWS + MILL_AVRO_SELECTION_SLACK];
} Collector;

static void
begin_rows (Collector *self,
            MillAvroGather *gather,
            const MillAvroOutput *output,
            guint n_rows,
            MillColumn *out)
{
  memset (self, 0, offsetof (Collector, waiting));
  self->gather = gather;
  self->output = output;
  self->out = out;
  self->ends = mill_column_reserve (out, n_rows);
  self->max_waiting
      = (guint) CLAMP (MILL_BATCH_BYTES / output->element_bytes, 1, MILL_AVRO_SELECTION_ROWS);
}

/* Makes the faults from @first on count rows, and no longer the elements from @first_element on. */
static void
raise_faults (Collector *self, guint first, gsize first_element, gboolean are_of_keys)
{
  GArray *faults = self->gather->reading->faults;

  for (guint i = first; i < faults->len; i++)
    {
      MillAvroFault *fault = &g_array_index (faults, MillAvroFault, i);
      guint row = 0;

      while ((gsize) self->ends[row] <= first_element + fault->row)
        row++;
      fault->row = row;
      if (are_of_keys && fault->kind != MILL_AVRO_FAULT_REPAIRED)
        {
          self->keyless[row / 8] |= 1 << row % 8;
          self->has_lost_key = TRUE;
        }
    }
}

static void
flush_elements (Collector *self)
{
  const MillAvroMarkRows rows = { self->waiting, self->n_waiting };
  const gsize first_element = self->out->children[0]->n_rows,
              size_bytes = mill_column_get_size_bytes (self->out);

  self->n_waiting = 0;
  self->is_too_large |= size_bytes > MILL_LIMIT_NESTED_VALUE_BYTES
                        || size_bytes + self->gather->scan->longest_bytes > G_MAXINT32;
  for (guint i = 0; i < self->out->n_children && rows.n > 0 && !self->is_too_large; i++)
    {
      const MillAvroOutput *child = &self->output->children[i];
      const guint first_fault = self->gather->reading->faults->len;

      child->fill (self->gather, child, rows, self->out->children[i]);
      raise_faults (self, first_fault, first_element, i + 1 < self->out->n_children);
    }
}

static inline void
add_row (Collector *self, gboolean is_there, guint32 n_elements)
{
  const guint row = self->n_rows++;

  self->ends[row] = (gint32) ((guint32) (self->ends + row)[-1] + n_elements);
  self->validity[row / 8] |= is_there << row % 8;
}

static inline void
add_element (Collector *self, guint32 offset)
{
  self->waiting[self->n_waiting++] = offset;
  if (self->n_waiting == self->max_waiting)
    flush_elements (self);
}

G_STATIC_ASSERT (MILL_LIMIT_NESTED_VALUE_BYTES == 1000 << 20);

static void
end_rows (Collector *self)
{
  MillColumn *out = self->out;
  guint32 keyless[MILL_AVRO_SELECTION_ROWS];
  guint n_keyless = 0;

  if (self->n_waiting > 0)
    flush_elements (self);
  if (self->is_too_large)
    {
      self->gather->reading->node = self->output->node;
      mill_column_truncate (out, out->n_rows);
      mill_column_append_nulls (out, self->n_rows);
      for (guint row = 0; row < self->n_rows; row++)
        mill_avro_reading_add_fault (
            self->gather->reading, row, MILL_AVRO_FAULT_UNCONVERTED,
            g_strdup (_ ("a nested value is larger than the limit of 1000 MiB")));
      return;
    }

  /* No key may be null, so the map is. */
  for (guint row = 0; self->has_lost_key && row < self->n_rows; row++)
    if (self->keyless[row / 8] >> row % 8 & 1)
      keyless[n_keyless++] = (guint32) out->n_rows + row;
  mill_column_commit (out, self->n_rows, self->validity);
  mill_column_set_nulls (out, keyless, n_keyless);
}

void
mill_avro_gather_collection (MillAvroGather *gather,
                             const MillAvroOutput *output,
                             MillAvroMarkRows rows,
                             MillColumn *out)
{
  const MillAvroTable *table = &gather->plan->tables[output->element_level];
  const guint32 *links = mill_avro_scan_get_marks (gather->scan, output->level) + table->link_slot;
  const guint32 stride = table->n_slots;
  const Four low = (Four){ 0, 1, 2, 3 } * stride, high = low + 4 * stride;
  Collector self;

  begin_rows (&self, gather, output, rows.n, out);
  for (guint row = 0; row < rows.n; row++)
    {
      const guint32 first = links[rows.offsets[row]], count = links[rows.offsets[row] + 1];

      add_row (&self, first != 0, count);
      if (G_LIKELY (count <= MILL_AVRO_SELECTION_SLACK
                    && self.n_waiting + count < self.max_waiting))
        {
          /* With no loop, whose end could not be predicted. */
          *(Four *) (self.waiting + self.n_waiting) = low + first;
          *(Four *) (self.waiting + self.n_waiting + 4) = high + first;
          self.n_waiting += count;
        }
      else
        for (guint32 i = 0; i < count && !self.is_too_large; i++)
          add_element (&self, first + i * stride);
    }
  end_rows (&self);
}

void
mill_avro_gather_list (MillAvroGather *gather,
                       const MillAvroOutput *output,
                       MillAvroMarkRows rows,
                       MillColumn *out)
{
  g_autoptr (GArray) elements = g_array_new (FALSE, FALSE, sizeof (guint32));
  Collector self;

  begin_rows (&self, gather, output, rows.n, out);
  for (guint row = 0; row < rows.n; row++)
    {
      const gboolean is_there
          = mill_avro_list_find (gather->reading, gather->scan, row, rows.offsets[row], elements);

      add_row (&self, is_there, elements->len);
      for (guint i = 0; i < elements->len && !self.is_too_large; i++)
        add_element (&self, g_array_index (elements, guint32, i));
    }
  end_rows (&self);
}

/* The most elements that one row of its parent has in @level. */
static gsize
count_most_elements (const MillAvroScan *scan, guint level, guint parent)
{
  const guint32 *marks = mill_avro_scan_get_marks (scan, parent);
  const gsize end = scan->tables[parent].size_bytes / sizeof (guint32),
              stride = scan->plan->tables[parent].n_slots;
  guint32 most = 1;

  for (gsize at = scan->plan->tables[level].link_slot + 1; at < end; at += stride)
    most = MAX (most, marks[at]);
  return most;
}

gsize
mill_avro_output_measure (MillAvroOutput *output, const MillAvroScan *scan, gsize longest_bytes)
{
  const MillField *field = output->field;
  gsize size_bytes = MAX (mill_storage_get_width_bytes (field->storage), sizeof (gint32)) + 1;

  if (mill_storage_has_offsets (field->storage))
    return size_bytes + MAX (MAX (longest_bytes, output->text_bytes), 64);
  if (mill_storage_is_collection (field->storage) && longest_bytes <= SHORT_ELEMENT_BYTES)
    longest_bytes = 0;
  for (guint i = 0; i < field->n_children; i++)
    size_bytes += mill_avro_output_measure (&output->children[i], scan, longest_bytes);

  output->element_bytes = size_bytes;
  for (guint level = output->element_level, parent;
       mill_storage_is_collection (field->storage) && level != output->level; level = parent)
    {
      parent = mill_avro_projection_get_level (scan->plan->projection, level)->parent;
      size_bytes = MIN (size_bytes, G_MAXINT32) * count_most_elements (scan, level, parent);
    }
  return MIN (size_bytes, G_MAXINT32);
}
