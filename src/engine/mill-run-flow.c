/* The order in which the steps' methods are called. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-run-private.h"
#include "mill-step-outputs.h"

typedef gboolean (*Method) (MillStep *self, GCancellable *cancellable, GError **error);

/* The methods of a stage that runs its step. */
static const MillStepClass *
get_methods (const MillStage *stage)
{
  static const MillStepClass none;

  return stage->methods ?: &none;
}

static gboolean
call (MillStage *stage, Method method)
{
  GError *error = NULL;
  const gboolean ok = !method || method (stage->step, stage->run->cancellable, &error);

  return mill_stage_settle (stage, ok, error);
}

static gboolean
is_cancelled (MillRun *run)
{
  GError *error = NULL;

  return g_cancellable_set_error_if_cancelled (run->cancellable, &error)
         && !mill_run_fail (run, NULL, error);
}

static gboolean
describe (MillStage *stage)
{
  const MillStepClass *methods;
  GError *error = NULL;
  gboolean ok;

  if (!mill_stage_join_inputs (stage, &error))
    return mill_run_fail (stage->run, stage, error);
  if (stage->phase != MILL_STAGE_PLANNED || (stage->inputs->len > 0 && !stage->input_layout))
    return TRUE;

  stage->phase = MILL_STAGE_DESCRIBED;
  if (stage->role == MILL_STAGE_RUNS)
    stage->methods = MILL_STEP_GET_CLASS (stage->step);
  methods = get_methods (stage);
  if (methods->describe)
    ok = methods->describe (stage->step, stage->input_layout, stage->run->cancellable, &error);
  else
    ok = !stage->input_layout || mill_stage_set_layout (stage, stage->input_layout);
  mill_stage_describe_rejects (stage);
  return mill_stage_settle (stage, ok, error);
}

gboolean
mill_run_advance (MillRun *run)
{
  /* The loop below comes to the stages after the one that is being described. */
  if (run->is_describing)
    return !run->error;

  run->is_describing = TRUE;
  for (guint i = 0; i < run->order->len && !is_cancelled (run) && describe (run->order->pdata[i]);)
    i++;
  run->is_describing = FALSE;

  for (guint i = 0; i < run->order->len && !run->error; i++)
    {
      MillStage *stage = run->order->pdata[i];

      /* A preview that only wants the columns opens nothing. */
      if (stage->phase != MILL_STAGE_DESCRIBED || (stage->has_enough && run->target))
        continue;
      stage->phase = MILL_STAGE_STARTED;
      call (stage, get_methods (stage)->start);
    }
  return !run->error;
}

static gboolean
flush (MillStage *stage, gboolean last)
{
  const MillStepClass *methods = get_methods (stage);
  GError *error = NULL;
  gboolean ok;

  if (!mill_stage_was_started (stage))
    return TRUE;
  ok = !methods->flush || methods->flush (stage->step, last, stage->run->cancellable, &error);
  return mill_stage_settle (stage, ok, error) && mill_stage_flush_rejects (stage);
}

static gboolean
end_stage (MillStage *stage)
{
  stage->phase = mill_stage_was_started (stage) ? MILL_STAGE_ENDED : MILL_STAGE_PASSED_OVER;
  if (!flush (stage, TRUE))
    return FALSE;
  return stage->layout || !mill_stage_has_takers (stage)
         || mill_run_fail (stage->run, stage,
                           g_error_new (MILL_ERROR, MILL_ERROR_FAILED,
                                        _ ("the step ended without saying what its columns are")));
}

static gboolean
has_all_its_rows (const MillStage *stage)
{
  for (guint i = 0; i < stage->inputs->len; i++)
    if (((const MillLink *) stage->inputs->pdata[i])->from->phase < MILL_STAGE_ENDED)
      return FALSE;
  return stage->inputs->len > 0;
}

static gboolean
end_finished_stages (MillRun *run)
{
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (stage->phase < MILL_STAGE_ENDED && has_all_its_rows (stage) && !end_stage (stage))
        return FALSE;
    }
  return TRUE;
}

/* A source cannot tell which of its rows a step turned away, so it acknowledges none from then on,
 * and the next run gets them again. */
static gboolean
acknowledge (MillRun *run)
{
  for (guint i = run->order->len; i-- > 0;)
    {
      MillStage *stage = run->order->pdata[i];

      for (guint j = 0; j < stage->inputs->len; j++)
        {
          MillStage *before = ((MillLink *) stage->inputs->pdata[j])->from;

          if (before->has_lost_rows || !(stage->has_lost_rows || stage->has_refused))
            continue;
          before->has_lost_rows = TRUE;
          if (get_methods (before)->acknowledge)
            mill_step_warn (
                before->step,
                _ ("a later step stopped taking rows, so the input since the last checkpoint is not acknowledged"));
        }
      if (!stage->has_lost_rows && (stage->phase >= MILL_STAGE_PRODUCING || stage->inputs->len > 0)
          && mill_stage_was_started (stage) && get_methods (stage)->acknowledge
          && mill_step_leads_to_output (stage->step)
          && !call (stage, get_methods (stage)->acknowledge))
        return FALSE;
    }
  return TRUE;
}

/* A step cannot hand on its rows until it knows its columns. */
static gboolean
holds_rows (const MillStage *stage)
{
  return stage->counts[MILL_COUNT_IN] > 0 && !stage->layout && stage->phase < MILL_STAGE_ENDED
         && mill_stage_has_takers (stage);
}

/* Calls `publish` of the sources, or of the other steps. */
static gboolean
publish (MillRun *run, gboolean sources)
{
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if ((stage->inputs->len == 0) != sources)
        continue;
      if (mill_stage_was_started (stage) && stage->phase != MILL_STAGE_PUBLISHED
          && !call (stage, get_methods (stage)->publish))
        return FALSE;
      if (stage->phase == MILL_STAGE_ENDED)
        stage->phase = MILL_STAGE_PUBLISHED;
    }
  return TRUE;
}

static gboolean
checkpoint (MillRun *run)
{
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (stage->phase < MILL_STAGE_ENDED && !flush (stage, FALSE))
        return FALSE;
      if (holds_rows (stage))
        return TRUE;
    }
  if (run->mode != MILL_MODE_EXECUTE)
    return TRUE;

  /* The last moment to give up: from here on, either every output appears or there is a fault.
   * Sources come first, since one may find that its rows are no longer its own. */
  if (is_cancelled (run) || !publish (run, TRUE) || !mill_run_publish_files (run)
      || !publish (run, FALSE))
    return FALSE;
  return acknowledge (run);
}

gboolean
mill_step_checkpoint (MillStep *self, GError **error)
{
  MillStage *stage = mill_step_get_stage (self);

  g_return_val_if_fail (stage && stage->run->has_checkpoints, FALSE);

  if (!stage->run->error)
    checkpoint (stage->run);
  return mill_stage_answer (stage, error);
}

static gboolean
flush_from_source (MillStep *step, gboolean only_streams, GError **error)
{
  MillStage *source = mill_step_get_stage (step);
  MillRun *run = source->run;

  for (guint i = 0; i < run->order->len && !run->error; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (stage->phase < MILL_STAGE_ENDED && (!only_streams || mill_stage_feeds_stream (stage)))
        flush (stage, FALSE);
    }
  return mill_stage_answer (source, error);
}

gboolean
mill_step_flush_streams (MillStep *self, GError **error)
{
  return flush_from_source (self, TRUE, error);
}

gboolean
mill_step_flush_run (MillStep *self, GError **error)
{
  return flush_from_source (self, FALSE, error);
}

static gboolean
produce (MillStage *stage)
{
  if (stage->phase == MILL_STAGE_STARTED)
    stage->phase = MILL_STAGE_PRODUCING;
  if (stage->progress == 0)
    stage->progress = -1;
  if (is_cancelled (stage->run)
      || (!stage->has_enough && !call (stage, get_methods (stage)->produce)) || !end_stage (stage)
      || !end_finished_stages (stage->run))
    return FALSE;
  stage->progress = 1;
  return TRUE;
}

gboolean
mill_run_drive (MillRun *run)
{
  if (!mill_run_advance (run))
    return FALSE;
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (stage->inputs->len == 0 && !produce (stage))
        return FALSE;
    }
  return checkpoint (run);
}
