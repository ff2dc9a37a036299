#include "config.h"

#include "mill-avro-batch-builder.h"
#include "mill-limits.h"

#define MAX_KEPT_BATCHES 12

/* The room that the gather asks for beyond a column's text. It is never written, so it is cheap. */
#define TEXT_AHEAD_BYTES (64 * MILL_AVRO_SELECTION_ROWS)

static void
clear_reject (gpointer reject)
{
  g_free (((MillAvroReject *) reject)->reason);
}

static void
clear_tally (gpointer tally)
{
  g_free (((MillAvroTally *) tally)->example);
}

static void
clear_result (MillAvroResult *result)
{
  g_clear_pointer (&result->batch, mill_batch_unref);
  g_clear_pointer (&result->input, mill_batch_unref);
  g_clear_pointer (&result->rejects, g_array_unref);
  g_clear_pointer (&result->tallies, g_array_unref);
}

void
mill_avro_result_free (MillAvroResult *result)
{
  clear_result (result);
  g_free (result);
}

void
mill_avro_batch_builder_init (MillAvroBatchBuilder *builder, const MillAvroDecoding *decoding)
{
  *builder = (MillAvroBatchBuilder){ .decoding = decoding };
  builder->skipped = g_array_new (FALSE, FALSE, sizeof (gsize));
  builder->yielded = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_batch_unref);
}

void
mill_avro_batch_builder_clear (MillAvroBatchBuilder *builder)
{
  clear_result (&builder->result);
  g_array_unref (builder->skipped);
  g_ptr_array_unref (builder->yielded);
}

void
mill_avro_batch_builder_begin (MillAvroBatchBuilder *builder,
                               const MillAvroContext *context,
                               MillTurn *turn)
{
  clear_result (&builder->result);
  g_array_set_size (builder->skipped, 0);
  builder->context = context;
  builder->turn = turn;
  builder->n_rows = 0;
}

/* Whoever keeps the batches, as a table does, keeps their spare room too. Buffers that grow by
 * doubling would waste a third, and be copied on the way. */
static void
reserve_like (MillColumn *column, const MillColumn *like)
{
  mill_buffer_reserve (&column->validity,
                       like->validity.size_bytes + like->validity.size_bytes / 64 + 8);
  mill_buffer_reserve (&column->values, like->values.size_bytes + like->values.size_bytes / 64);
  if (like->data.size_bytes > 0)
    mill_buffer_reserve (&column->data, like->data.size_bytes
                                            + MIN (like->data.size_bytes, TEXT_AHEAD_BYTES)
                                            + like->data.size_bytes / 64);
  for (guint i = 0; i < column->n_children; i++)
    reserve_like (column->children[i], like->children[i]);
}

MillBatch *
mill_avro_batch_builder_get_batch (MillAvroBatchBuilder *builder)
{
  /* The latest is the likeliest to be in the cache still. */
  for (guint i = builder->yielded->len; !builder->result.batch && i-- > 0;)
    if (mill_batch_recycle (builder->yielded->pdata[i]))
      builder->result.batch = g_ptr_array_steal_index (builder->yielded, i);
  if (builder->result.batch)
    return builder->result.batch;

  MillBatch *batch = builder->result.batch = mill_batch_new (builder->decoding->layout);
  const MillBatch *last
      = builder->yielded->len > 0 ? builder->yielded->pdata[builder->yielded->len - 1] : NULL;

  for (guint i = 0; last && i < batch->n_columns; i++)
    reserve_like (batch->columns[i], last->columns[i]);
  return batch;
}

void
mill_avro_batch_builder_skip_row (MillAvroBatchBuilder *builder, gsize row)
{
  g_array_append_val (builder->skipped, row);
  builder->n_rows--;
}

void
mill_avro_batch_builder_reject (MillAvroBatchBuilder *builder, MillAvroReject reject)
{
  if (!builder->result.rejects)
    {
      builder->result.rejects = g_array_new (FALSE, FALSE, sizeof reject);
      g_array_set_clear_func (builder->result.rejects, clear_reject);
      builder->result.input
          = builder->context->input ? mill_batch_ref (builder->context->input) : NULL;
    }
  g_array_append_val (builder->result.rejects, reject);
}

char **
mill_avro_batch_builder_tally (MillAvroBatchBuilder *builder, guint column, MillFault fault)
{
  if (!builder->result.tallies)
    {
      builder->result.tallies = g_array_new (FALSE, FALSE, sizeof (MillAvroTally));
      g_array_set_clear_func (builder->result.tallies, clear_tally);
    }

  GArray *tallies = builder->result.tallies;
  for (guint i = tallies->len; i-- > 0;)
    {
      MillAvroTally *tally = &g_array_index (tallies, MillAvroTally, i);

      if (tally->column == column && tally->fault == fault)
        {
          tally->n_values++;
          return NULL;
        }
    }
  g_array_append_vals (tallies, &(MillAvroTally){ column, fault, 1 }, 1);
  return &g_array_index (tallies, MillAvroTally, tallies->len - 1).example;
}

gboolean
mill_avro_batch_builder_is_full (const MillAvroBatchBuilder *builder)
{
  return (builder->result.batch && mill_batch_is_full (builder->result.batch))
         || (builder->result.rejects && builder->result.rejects->len >= MILL_BATCH_ROWS);
}

static MillBatch *
new_batch_without_skipped (MillAvroBatchBuilder *builder, const MillBatch *batch)
{
  g_autofree guint32 *rows = g_new (guint32, batch->n_rows);
  gsize n_rows = 0;

  for (gsize row = 0, next = 0; row < batch->n_rows; row++)
    if (next < builder->skipped->len && g_array_index (builder->skipped, gsize, next) == row)
      next++;
    else
      rows[n_rows++] = (guint32) row;
  g_array_set_size (builder->skipped, 0);
  return mill_batch_new_rows (batch, rows, n_rows);
}

gboolean
mill_avro_batch_builder_flush (MillAvroBatchBuilder *builder, GError **error)
{
  g_autoptr (MillBatch) batch = g_steal_pointer (&builder->result.batch);
  gsize size_bytes = builder->result.rejects ? builder->result.rejects->len * 256 : 0;

  if (batch)
    {
      builder->result.batch = builder->skipped->len > 0 ? new_batch_without_skipped (builder, batch)
                                                        : mill_batch_ref (batch);
      size_bytes += mill_batch_get_size_bytes (batch);
      if (builder->yielded->len == MAX_KEPT_BATCHES)
        g_ptr_array_remove_index (builder->yielded, 0);
      if (size_bytes <= 2 * mill_layout_get_batch_bytes (batch->layout))
        g_ptr_array_add (builder->yielded, g_steal_pointer (&batch));
    }
  else if (!builder->result.rejects)
    return TRUE;

  MillAvroResult *result = g_memdup2 (&builder->result, sizeof *result);
  builder->result = (MillAvroResult){ 0 };
  return mill_turn_yield (builder->turn, result, size_bytes, error);
}
