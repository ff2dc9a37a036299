/* How rows move from stage to stage, and how they stop. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-column-private.h"
#include "mill-message.h"
#include "mill-run-private.h"

static gboolean
is_writing (const MillStage *stage)
{
  return stage->role == MILL_STAGE_RUNS
         && (mill_step_get_info (stage->step)->flags & MILL_STEP_WRITES);
}

gboolean
mill_stage_has_takers (const MillStage *stage)
{
  for (guint i = 0; i < stage->outputs->len; i++)
    if (!((const MillLink *) stage->outputs->pdata[i])->to->has_enough)
      return TRUE;
  return stage == stage->run->target && stage->run->sink;
}

/* A step at the end of a branch is run for its own sake. */
static gboolean
is_wanted (const MillStage *stage)
{
  return is_writing (stage) || mill_stage_has_takers (stage)
         || (stage->error_link && !stage->error_link->to->has_enough)
         || (stage->outputs->len == 0 && !stage->run->target && !stage->has_refused);
}

static void
close_stage (MillStage *stage)
{
  stage->has_enough = TRUE;
  for (guint i = 0; i < stage->inputs->len; i++)
    {
      MillStage *before = ((MillLink *) stage->inputs->pdata[i])->from;

      if (!before->has_enough && !is_wanted (before))
        close_stage (before);
    }
}

gboolean
mill_stage_settle (MillStage *stage, gboolean ok, GError *error)
{
  if (ok)
    return !stage->run->error;
  if (!g_error_matches (error, MILL_ERROR, MILL_ERROR_ENOUGH))
    return mill_run_fail (stage->run, stage, error);

  g_error_free (error);
  stage->has_refused = TRUE;
  /* An output whose reader has gone away must not keep rows from the steps after it. */
  if (is_writing (stage) || stage->role == MILL_STAGE_BYPASSED)
    {
      stage->role = MILL_STAGE_BYPASSED;
      if (stage->layout == stage->input_layout && mill_stage_has_takers (stage))
        return !stage->run->error;
    }
  close_stage (stage);
  return !stage->run->error;
}

gboolean
mill_stage_answer (MillStage *stage, GError **error)
{
  const GError *fault = stage->run->error;

  /* A later step's bad data is not for this step to skip. */
  if (g_error_matches (fault, MILL_ERROR, MILL_ERROR_DATA))
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED, fault->message);
  else if (fault)
    g_propagate_error (error, g_error_copy (fault));
  else if (!is_wanted (stage))
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH, "no more rows are wanted");
  else
    return TRUE;
  return FALSE;
}

static gboolean
feed_sink (MillStage *stage, MillBatch *batch)
{
  MillRun *run = stage->run;
  GError *error = NULL;

  if (stage != run->target || !run->sink || run->sink (batch, run->sink_data, &error))
    return TRUE;
  if (!g_error_matches (error, MILL_ERROR, MILL_ERROR_ENOUGH))
    return mill_run_fail (run, NULL, error);
  g_error_free (error);
  run->sink = NULL;
  close_stage (stage);
  return TRUE;
}

gboolean
mill_stage_set_layout (MillStage *stage, MillLayout *layout)
{
  stage->layout = mill_layout_ref (layout);
  for (guint i = 0; i < stage->outputs->len; i++)
    ((MillLink *) stage->outputs->pdata[i])->layout = mill_layout_ref (layout);

  if (stage == stage->run->target)
    {
      g_autoptr (MillBatch) empty = mill_batch_new (layout);

      if (!feed_sink (stage, empty))
        return FALSE;
    }
  return mill_run_advance (stage->run);
}

gboolean
mill_step_set_layout (MillStep *self, MillLayout *layout, GError **error)
{
  MillStage *stage = mill_step_get_stage (self);

  g_return_val_if_fail (stage && layout && !stage->layout, FALSE);

  return mill_stage_set_layout (stage, layout) || mill_stage_answer (stage, error);
}

/* Deals single rows, so that each hop gets the same ones however they come in batches. */
static gboolean
distribute (MillStage *stage, MillBatch *batch)
{
  const guint n_outputs = stage->outputs->len;
  const guint first = stage->next_output;
  g_autofree guint32 *rows = g_new (guint32, batch->n_rows / n_outputs + 1);

  stage->next_output = (guint) ((first + batch->n_rows) % n_outputs);
  for (guint i = 0; i < n_outputs && i < batch->n_rows; i++)
    {
      g_autoptr (MillBatch) share = NULL;
      gsize n_rows = 0;

      for (gsize row = i; row < batch->n_rows; row += n_outputs)
        rows[n_rows++] = (guint32) row;
      share = mill_batch_new_rows (batch, rows, n_rows);
      if (!mill_link_send (stage->outputs->pdata[(first + i) % n_outputs], share))
        return FALSE;
    }
  return TRUE;
}

static gboolean
check_batch (MillStage *stage, const MillBatch *batch)
{
  for (guint i = 0; i < batch->n_columns; i++)
    if (G_UNLIKELY (mill_column_has_overflowed (batch->columns[i])))
      {
        g_autofree char *name
            = mill_message_quote (mill_layout_get_field (batch->layout, i)->name, -1);

        return mill_run_fail (
            stage->run, stage,
            g_error_new (MILL_ERROR, MILL_ERROR_FAILED,
                         _ ("column %s: the values of one batch pass the limit of %d bytes"), name,
                         G_MAXINT32));
      }
  return TRUE;
}

/* @target is NULL for every hop. */
static gboolean
emit (MillStage *stage, const char *target, MillBatch *batch)
{
  MillRun *run = stage->run;
  GError *error = NULL;

  if (run->error || g_cancellable_set_error_if_cancelled (run->cancellable, &error))
    return mill_run_fail (run, NULL, error);
  if (batch->n_rows == 0)
    return TRUE;

  if (!check_batch (stage, batch))
    return FALSE;
  stage->counts[MILL_COUNT_OUT] += batch->n_rows;
  if (!feed_sink (stage, batch))
    return FALSE;
  if (!target && stage->node->distributes && stage->outputs->len > 1)
    return distribute (stage, batch);
  for (guint i = 0; i < stage->outputs->len; i++)
    {
      MillLink *link = stage->outputs->pdata[i];

      if ((!target || g_str_equal (link->hop->to, target)) && !mill_link_send (link, batch))
        return FALSE;
    }
  return TRUE;
}

gboolean
mill_link_send (MillLink *link, MillBatch *batch)
{
  MillStage *stage = link->to;
  const guint64 n_emitted = stage->counts[MILL_COUNT_OUT];
  g_autoptr (MillBatch) converted = NULL;
  GError *error = NULL;

  if (stage->has_enough)
    return TRUE;
  if (link->hop->is_error && !check_batch (link->from, batch))
    return FALSE;
  /* The rows may come from an earlier step's start. */
  if (stage->phase < MILL_STAGE_STARTED && !mill_run_advance (stage->run))
    return FALSE;
  if (link->fittings && !(batch = converted = mill_link_convert (link, batch, &error)))
    return mill_run_fail (stage->run, stage, error);

  stage->counts[MILL_COUNT_IN] += batch->n_rows;
  if (stage->role == MILL_STAGE_RUNS)
    {
      const gboolean ok = MILL_STEP_GET_CLASS (stage->step)
                              ->process (stage->step, batch, stage->run->cancellable, &error);

      if (!mill_stage_settle (stage, ok, error))
        return FALSE;
      if (stage->role == MILL_STAGE_RUNS || stage->has_enough
          || stage->counts[MILL_COUNT_OUT] != n_emitted)
        return TRUE;
    }
  return emit (stage, NULL, batch);
}

gboolean
mill_step_emit_to (MillStep *self, const char *target, MillBatch *batch, GError **error)
{
  MillStage *stage = mill_step_get_stage (self);

  g_return_val_if_fail (stage && stage->layout && !stage->run->is_describing, FALSE);
  g_return_val_if_fail (batch->n_columns == mill_layout_get_n_fields (stage->layout), FALSE);

  emit (stage, target, batch);
  return mill_stage_answer (stage, error);
}

gboolean
mill_step_emit (MillStep *self, MillBatch *batch, GError **error)
{
  return mill_step_emit_to (self, NULL, batch, error);
}
