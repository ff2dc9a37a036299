#include "config.h"

#include "mill-callback-step.h"

#define MILL_TYPE_CALLBACK_STEP (mill_callback_step_get_type ())
G_DECLARE_FINAL_TYPE (MillCallbackStep, mill_callback_step, MILL, CALLBACK_STEP, MillStep)

struct _MillCallbackStep
{
  MillStep parent_instance;

  /* A source's columns, and any rows that it has from the start. */
  MillBatch *batch;
  MillProduceFunc produce;
  MillBatchFunc consume;
  gpointer data;
};

G_DEFINE_FINAL_TYPE (MillCallbackStep, mill_callback_step, MILL_TYPE_STEP)

static gboolean
mill_callback_step_describe (MillStep *step,
                             MillLayout *input,
                             GCancellable *cancellable,
                             GError **error)
{
  const MillCallbackStep *self = MILL_CALLBACK_STEP (step);

  if (!input)
    return mill_step_set_layout (step, self->batch->layout, error);

  g_autoptr (MillBatch) empty = mill_batch_new (input);

  return self->consume (empty, self->data, error) && mill_step_set_layout (step, input, error);
}

static gboolean
mill_callback_step_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  const MillCallbackStep *self = MILL_CALLBACK_STEP (step);

  return self->produce ? self->produce (step, self->data, error)
                       : mill_step_emit (step, self->batch, error);
}

static gboolean
mill_callback_step_process (MillStep *step,
                            MillBatch *batch,
                            GCancellable *cancellable,
                            GError **error)
{
  const MillCallbackStep *self = MILL_CALLBACK_STEP (step);

  return self->consume (batch, self->data, error);
}

static void
mill_callback_step_finalize (GObject *object)
{
  g_clear_pointer (&MILL_CALLBACK_STEP (object)->batch, mill_batch_unref);
  G_OBJECT_CLASS (mill_callback_step_parent_class)->finalize (object);
}

static void
mill_callback_step_class_init (MillCallbackStepClass *klass)
{
  static const MillStepInfo info = { .id = "callback" };
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mill_callback_step_finalize;
  step_class->describe = mill_callback_step_describe;
  step_class->produce = mill_callback_step_produce;
  step_class->process = mill_callback_step_process;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_callback_step_init (MillCallbackStep *self)
{
}

MillStep *
mill_callback_step_new_for_batch (MillBatch *batch)
{
  MillCallbackStep *self = g_object_new (MILL_TYPE_CALLBACK_STEP, NULL);

  self->batch = mill_batch_ref (batch);
  return MILL_STEP (self);
}

MillStep *
mill_callback_step_new_source (MillLayout *layout, MillProduceFunc func, gpointer data)
{
  MillCallbackStep *self = g_object_new (MILL_TYPE_CALLBACK_STEP, NULL);

  self->batch = mill_batch_new (layout);
  self->produce = func;
  self->data = data;
  return MILL_STEP (self);
}

MillStep *
mill_callback_step_new_sink (MillBatchFunc func, gpointer data)
{
  MillCallbackStep *self = g_object_new (MILL_TYPE_CALLBACK_STEP, NULL);

  self->consume = func;
  self->data = data;
  return MILL_STEP (self);
}
