#include "config.h"

#include "mill-output-step.h"

#include "mill-embed-private.h"
#include "mill-limits.h"
#include "mill-run-private.h"

G_DEFINE_ABSTRACT_TYPE (MillOutputStep, mill_output_step, MILL_TYPE_STEP)

static MillOutputFlags
get_folder_flag (const MillOutputStep *self)
{
  return self->make_folders ? MILL_OUTPUT_MAKE_FOLDERS : 0;
}

static gboolean
open_file (MillOutputStep *self, GCancellable *cancellable, GError **error)
{
  const MillOutputFlags flags = mill_step_has_checkpoints (MILL_STEP (self)) ? MILL_OUTPUT_NUMBERED
                                : self->keep_existing                        ? MILL_OUTPUT_KEEP
                                : self->append                               ? MILL_OUTPUT_APPEND
                                                                             : MILL_OUTPUT_REPLACE;

  self->has_rows = FALSE;
  self->output = mill_output_open (self->file, flags | get_folder_flag (self), error);
  self->is_broken = self->output == NULL
                    || !MILL_OUTPUT_STEP_GET_CLASS (self)->open_file (self, cancellable, error);
  return !self->is_broken;
}

static gboolean
start (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillOutputStep *self = MILL_OUTPUT_STEP (step);

  return self->skip_empty || open_file (self, cancellable, error);
}

static gboolean
write_and_emit (MillOutputStep *self, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillBatch) passed = NULL;

  if (self->output != NULL || open_file (self, cancellable, error))
    passed = MILL_OUTPUT_STEP_GET_CLASS (self)->write_rows (self, batch, cancellable, error);
  self->has_rows = TRUE;
  self->is_broken = passed == NULL;
  return passed != NULL && mill_step_emit (MILL_STEP (self), passed, error);
}

static gboolean
process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillOutputStep *self = MILL_OUTPUT_STEP (step);
  const gsize slice_rows
      = self->added_row_bytes > 0 ? MILL_BATCH_BYTES / self->added_row_bytes + 1 : batch->n_rows;

  if (batch->n_rows <= slice_rows)
    return write_and_emit (self, batch, cancellable, error);
  for (gsize first = 0; first < batch->n_rows; first += slice_rows)
    {
      g_autoptr (MillBatch) slice
          = mill_batch_new_range (batch, first, MIN (slice_rows, batch->n_rows - first));

      if (!write_and_emit (self, slice, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
flush (MillStep *step, gboolean last, GCancellable *cancellable, GError **error)
{
  MillOutputStep *self = MILL_OUTPUT_STEP (step);
  const MillOutputStepClass *methods = MILL_OUTPUT_STEP_GET_CLASS (self);

  if (self->output == NULL || self->is_broken)
    return TRUE;

  const gboolean is_file = mill_output_is_file (self->output);

  /* A checkpoint with no rows makes no file. */
  if (is_file && !self->has_rows && mill_step_has_checkpoints (step))
    return TRUE;
  self->is_broken = !methods->flush_file (self, is_file || last, cancellable, error);
  if (!self->is_broken && (is_file || last))
    {
      methods->close_file (self);
      mill_stage_hand_over (mill_step_get_stage (step), g_steal_pointer (&self->output));
    }
  return !self->is_broken;
}

static void
stop (MillStep *step)
{
  MillOutputStep *self = MILL_OUTPUT_STEP (step);

  if (self->output != NULL)
    MILL_OUTPUT_STEP_GET_CLASS (self)->close_file (self);
  g_clear_pointer (&self->output, mill_output_free);
}

gboolean
mill_output_step_write_side_file (MillOutputStep *self,
                                  const char *location,
                                  const char *text,
                                  GCancellable *cancellable,
                                  GError **error)
{
  g_autoptr (MillOutput) output = mill_output_open (location, get_folder_flag (self), error);

  if (output == NULL || !mill_output_write (output, text, strlen (text), cancellable, error))
    return FALSE;
  mill_stage_hand_over (mill_step_get_stage (MILL_STEP (self)), g_steal_pointer (&output));
  return TRUE;
}

MillBatch *
mill_output_step_fit_to_arrow (MillOutputStep *self, MillBatch *batch, GError **error)
{
  MillStep *step = MILL_STEP (self);

  return mill_embed_fit_batch (mill_step_get_stage (step), batch, mill_step_has_error_hop (step),
                               error);
}

static void
mill_output_step_class_init (MillOutputStepClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->start = start;
  step_class->process = process;
  step_class->flush = flush;
  step_class->stop = stop;
}

static void
mill_output_step_init (MillOutputStep *self)
{
}
