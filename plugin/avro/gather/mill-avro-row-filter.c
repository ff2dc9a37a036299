#include "config.h"

#include "mill-avro-row-filter.h"

#include "mill-fail.h"

struct _MillAvroRowFilter
{
  const MillAvroProjection *projection;
  MillFilter *filter;
  MillColumn **columns;
  gboolean passes_null;
};

MillAvroRowFilter *
mill_avro_row_filter_new (const MillAvroDecoding *decoding)
{
  const MillAvroProjection *projection = decoding->projection;
  g_autofree const MillField **fields = g_new (const MillField *, projection->n_tested);
  MillAvroRowFilter *self = g_new (MillAvroRowFilter, 1);
  guint32 row;

  self->projection = projection;
  self->columns = g_new (MillColumn *, projection->n_tested);
  for (guint i = 0; i < projection->n_tested; i++)
    {
      fields[i] = mill_layout_get_field (decoding->gathered,
                                         decoding->n_passed + projection->n_outputs + i);
      self->columns[i] = mill_column_new (fields[i]->storage);
      mill_column_append_nulls (self->columns[i], 1);
    }
  /* It has compiled once already, when the layout was fixed. */
  self->filter = mill_where_compile (decoding->where, fields, decoding->zone, NULL);
  self->passes_null = mill_filter_select (self->filter, self->columns, 1, &row, NULL) > 0;
  return self;
}

void
mill_avro_row_filter_free (MillAvroRowFilter *self)
{
  for (guint i = 0; i < self->projection->n_tested; i++)
    mill_column_unref (self->columns[i]);
  g_free (self->columns);
  mill_filter_free (self->filter);
  g_free (self);
}

gboolean
mill_avro_row_filter_passes_null (const MillAvroRowFilter *self)
{
  return self->passes_null;
}

void
mill_avro_row_filter_gather (MillAvroRowFilter *self,
                             MillAvroGather *gather,
                             MillAvroReading *reading,
                             const MillAvroRowSelection *selection)
{
  const MillAvroRowSelection untested = mill_avro_row_selection_get_new (selection);

  for (guint i = 0; untested.n_rows > 0 && i < self->projection->n_tested; i++)
    {
      mill_column_truncate (self->columns[i], 0);
      mill_avro_gather_column (gather, reading, &untested, self->projection->n_outputs + i,
                               self->columns[i]);
    }
  for (guint i = 0; i < reading->faults->len; i++)
    g_array_index (reading->faults, MillAvroFault, i).row += selection->n_left;
}

/* Returns the new number of @rows. */
static guint
add_faulty_rows (guint32 *rows, guint n_rows, const MillAvroRowSelection *selection, GArray *faults)
{
  guint8 passes[MILL_AVRO_SELECTION_ROWS] = { 0 };
  guint next = 0, n_kept = 0;

  for (guint i = 0; i < n_rows; i++)
    passes[rows[i]] = TRUE;
  for (guint32 row = 0; row < selection->n_rows - selection->n_left; row++)
    {
      for (; next < faults->len
             && g_array_index (faults, MillAvroFault, next).row == selection->n_left + row;
           next++)
        {
          g_array_index (faults, MillAvroFault, next).row = selection->n_left + n_kept;
          passes[row] = TRUE;
        }
      if (passes[row])
        rows[n_kept++] = row;
    }
  return n_kept;
}

gboolean
mill_avro_row_filter_apply (MillAvroRowFilter *self,
                            MillAvroRowSelection *selection,
                            GArray *faults,
                            GError **error)
{
  guint32 rows[MILL_AVRO_SELECTION_ROWS];
  gssize n_rows = mill_filter_select (self->filter, self->columns,
                                      selection->n_rows - selection->n_left, rows, error);

  if (n_rows < 0)
    return mill_fail_at (error, "where");
  if (faults->len > 0)
    n_rows = add_faulty_rows (rows, (guint) n_rows, selection, faults);
  mill_avro_row_selection_keep (selection, rows, (guint) n_rows);
  return TRUE;
}
