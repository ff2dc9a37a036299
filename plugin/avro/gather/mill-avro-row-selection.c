#include "config.h"

#include "mill-avro-row-selection.h"

typedef guint32 Four __attribute__ ((vector_size (16), aligned (4), may_alias));

void
mill_avro_row_selection_init (MillAvroRowSelection *selection,
                              const MillAvroProjection *projection,
                              MillAvroSiblings siblings,
                              gboolean drops_empty)
{
  const guint n_levels = projection->levels->len;

  *selection = (MillAvroRowSelection){ .projection = projection, .drops_empty = drops_empty };
  selection->rows = g_malloc_n (n_levels, sizeof *selection->rows);
  selection->order = g_new (guint, n_levels);
  selection->n_together = g_new (guint, n_levels);
  selection->chosen = g_new0 (guint32, n_levels);

  /* Zipped siblings stand together. Crossed ones keep the field table's order, the first outermost.
   */
  g_autofree gboolean *is_placed = g_new0 (gboolean, n_levels);
  for (guint i = 1; i < n_levels; i++)
    {
      const guint first = selection->n_expanded,
                  parent = mill_avro_projection_get_level (projection, i)->parent;

      for (guint j = i; !mill_avro_projection_get_level (projection, i)->is_list
                        && j < (siblings == MILL_AVRO_SIBLINGS_ZIP ? n_levels : i + 1);
           j++)
        {
          const MillAvroLevel *level = mill_avro_projection_get_level (projection, j);

          if (!level->is_list && level->parent == parent && !is_placed[j])
            is_placed[selection->order[selection->n_expanded++] = j] = TRUE;
        }
      selection->n_together[first] = selection->n_expanded - first;
    }
}

void
mill_avro_row_selection_clear (MillAvroRowSelection *selection)
{
  g_free (selection->rows);
  g_free (selection->order);
  g_free (selection->n_together);
  g_free (selection->chosen);
}

MillAvroRowSelection
mill_avro_row_selection_get_new (const MillAvroRowSelection *selection)
{
  MillAvroRowSelection view = *selection;

  /* Every level's offsets move by the same. */
  view.rows = (gpointer) (selection->rows[0] + selection->n_left);
  view.n_rows -= selection->n_left;
  return view;
}

void
mill_avro_row_selection_keep (MillAvroRowSelection *selection, const guint32 *rows, guint n_rows)
{
  for (guint i = 0; selection->n_left + n_rows < selection->n_rows && i <= selection->n_expanded;
       i++)
    {
      guint32 *offsets = selection->rows[i == 0 ? 0 : selection->order[i - 1]] + selection->n_left;

      for (guint row = 0; row < n_rows; row++)
        offsets[row] = offsets[rows[row]];
    }
  selection->n_rows = selection->n_left + n_rows;
  selection->n_left = 0;
}

static gboolean
hand_over (MillAvroRowSelection *selection, gboolean may_leave, GError **error)
{
  selection->may_leave = may_leave;

  const gboolean ok
      = selection->n_rows == 0 || selection->take (selection, selection->user_data, error);

  selection->n_rows = selection->n_left;
  return ok;
}

gboolean
mill_avro_row_selection_flush (MillAvroRowSelection *selection, GError **error)
{
  return hand_over (selection, FALSE, error);
}

/* The offset of the first element's marks, and their number, under the row chosen in the parent. */
static inline const guint32 *
get_link (const MillAvroRowSelection *selection, guint level)
{
  const guint parent = mill_avro_projection_get_level (selection->projection, level)->parent;

  return mill_avro_scan_get_marks (selection->scan, parent) + selection->chosen[parent]
         + selection->scan->plan->tables[level].link_slot;
}

/* Adds @count rows that step through @level from @first, and have what is chosen in the others. */
static inline gboolean
add_run (MillAvroRowSelection *selection, guint level, guint32 first, gsize count, GError **error)
{
  const guint32 stride = selection->scan->plan->tables[level].n_slots;

  while (count > 0)
    {
      const guint start = selection->n_rows, n = (guint) MIN (count, selection->max_rows - start);

      for (guint i = 0; i <= selection->n_expanded; i++)
        {
          const guint each = i == 0 ? 0 : selection->order[i - 1];
          const guint32 from = each == level ? first : selection->chosen[each],
                        step = each == level ? stride : 0;
          Four *rows = (Four *) &selection->rows[each][start],
               next = (Four){ 0, 1, 2, 3 } * step + from;

          for (guint j = 0; j < n; j += 4, next += 4 * step)
            *rows++ = next;
        }
      selection->n_rows += n;
      first += n * stride;
      count -= n;
      if (selection->n_rows == selection->max_rows && !hand_over (selection, TRUE, error))
        return FALSE;
    }
  return TRUE;
}

/* Chooses each element in turn in the levels from position @at of the order on. */
static gboolean
expand (MillAvroRowSelection *selection, guint at, GError **error)
{
  if (at == selection->n_expanded)
    return add_run (selection, 0, selection->chosen[0], 1, error);

  const guint *levels = &selection->order[at], n_levels = selection->n_together[at];
  gboolean is_there = FALSE;
  guint32 count = 0;

  for (guint i = 0; i < n_levels; i++)
    {
      const guint32 *link = get_link (selection, levels[i]);

      is_there |= link[0] != 0;
      count = MAX (count, link[1]);
    }
  if (count > 0 && at + 1 == selection->n_expanded)
    return add_run (selection, levels[0], get_link (selection, levels[0])[0], count, error);
  if (count == 0 && is_there && selection->drops_empty)
    return TRUE;

  /* An empty or absent collection gives one row, in which it is absent. */
  for (guint32 index = 0; index < MAX (count, 1); index++)
    {
      for (guint i = 0; i < n_levels; i++)
        {
          const guint32 *link = get_link (selection, levels[i]);

          selection->chosen[levels[i]]
              = index < link[1] ? link[0] + index * selection->scan->plan->tables[levels[i]].n_slots
                                : 0;
          selection->has_gaps |= index >= link[1];
        }
      if (!expand (selection, at + n_levels, error))
        return FALSE;
    }
  return TRUE;
}

/* Adds the rows of records with one expansion, while they are few enough to be written with no loop
 * and fit in the selection. Returns how many records that was. */
static gsize
expand_short (MillAvroRowSelection *selection, guint32 record, gsize n_records)
{

  const guint level = selection->order[0], max_rows = selection->max_rows,
              least = selection->drops_empty;
  const MillAvroTable *tables = selection->scan->plan->tables;
  const guint32 *links = mill_avro_scan_get_marks (selection->scan, 0) + tables[level].link_slot;
  const guint32 record_stride = tables[0].n_slots;
  const Four low = (Four){ 0, 1, 2, 3 } * tables[level].n_slots,
             high = low + 4 * tables[level].n_slots;
  guint32 *const records = selection->rows[0], *const elements = selection->rows[level];
  gsize n_rows = selection->n_rows, i = 0;
  gboolean has_gaps = FALSE;

  for (; i < n_records; i++, record += record_stride)
    {
      const guint32 count = links[record + 1], first = count ? links[record] : 0,
                    n = MAX (count, 1);

      if (G_UNLIKELY (count > MILL_AVRO_SELECTION_SLACK || count < least || n_rows + n >= max_rows))
        break;
      *(Four *) (records + n_rows) = *(Four *) (records + n_rows + 4) = (Four){ 0 } + record;
      *(Four *) (elements + n_rows) = low + first;
      *(Four *) (elements + n_rows + 4) = high + first;
      has_gaps |= count == 0;
      n_rows += n;
    }
  selection->n_rows = (guint) n_rows;
  selection->has_gaps |= has_gaps;
  return i;
}

gboolean
mill_avro_row_selection_add (MillAvroRowSelection *selection,
                             guint32 first_row,
                             gsize n_records,
                             GError **error)
{
  if (selection->n_expanded == 0)
    return add_run (selection, 0, first_row, n_records, error);

  const gsize stride = selection->scan->plan->tables[0].n_slots;
  for (gsize i = 0; i < n_records; i++)
    {
      if (selection->n_expanded == 1
          && (i += expand_short (selection, (guint32) (first_row + i * stride), n_records - i))
                 == n_records)
        break;
      selection->chosen[0] = (guint32) (first_row + i * stride);
      if (!expand (selection, 0, error))
        return FALSE;
    }
  return TRUE;
}
