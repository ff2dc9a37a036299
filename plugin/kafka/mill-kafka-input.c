/* The Kafka input step: when it emits rows, makes a checkpoint and stops. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-kafka-offsets.h"
#include "mill-kafka-rows.h"
#include "mill-plugin.h"
#include "mill-step-outputs.h"

/* While following, the longest that a row waits on its way to standard output. */
#define SHOW_MS 200

G_DECLARE_FINAL_TYPE (MillKafkaInput, mill_kafka_input, MILL, KAFKA_INPUT, MillStep)

struct _MillKafkaInput
{
  MillKafkaStep base;

  MillKafkaStart start;
  MillLayout *layout;
  MillKafkaClient *client;
  MillKafkaOffsets *offsets;
  MillBatch *batch;
  /* A file that an earlier run has written, or NULL. */
  char *earlier_file;
  gboolean follows, makes_checkpoints, commits;
  gint64 n_messages, n_messages_at_checkpoint, n_messages_shown;
  gint64 checkpoint_due_ms, discovery_due_ms, show_due_ms;
  /* How long it has waited since the last message. The time that later steps take is not in it. */
  gint64 silent_ms;
};

G_DEFINE_FINAL_TYPE (MillKafkaInput, mill_kafka_input, MILL_TYPE_STEP)

static gint64
get_now_ms (void)
{
  return g_get_monotonic_time () / 1000;
}

static gboolean
check (MillStep *step, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);
  const MillKafkaSettings *settings = &self->base.settings;
  g_autoptr (MillKafkaClient) trial = mill_kafka_client_new (step, settings, error);

  return trial && mill_kafka_check_partitions (settings, error)
         && mill_kafka_start_parse (&self->start, settings->start, mill_step_get_timezone (step),
                                    error);
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);
  const MillKafkaSettings *settings = &self->base.settings;
  g_autoptr (MillLayout) raw = mill_kafka_layout_new (settings, TRUE);

  /* A preview of a quiet topic would never end. */
  self->follows = settings->follow && !mill_step_is_preview (step);
  self->makes_checkpoints = (settings->follow || *settings->group) && !mill_step_is_preview (step);
  if (self->makes_checkpoints)
    mill_step_announce_checkpoints (step);
  self->layout = mill_kafka_layout_new (settings, FALSE);
  mill_step_set_reject_layout (step, raw);
  return mill_step_set_layout (step, self->layout, error);
}

/* This comes before any source of the run has produced, so the files are all of earlier runs. */
static gboolean
start (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);
  const gboolean has_group = *self->base.settings.group != '\0';

  self->commits = has_group && mill_step_leads_to_output (step);
  if (self->commits)
    self->earlier_file = mill_step_dup_published_file (step);
  else
    mill_step_forgo_acknowledging (step);
  if (has_group && !self->commits && !mill_step_is_preview (step))
    mill_step_warn (step, _ ("no step writes the rows, so the group’s offsets stay as they are"));
  return TRUE;
}

static gboolean
emit (MillKafkaInput *self, GError **error)
{
  if (self->batch->n_rows == 0)
    return TRUE;
  mill_kafka_offsets_report (self->offsets);
  if (!mill_step_emit (MILL_STEP (self), self->batch, error))
    return FALSE;
  if (!mill_batch_recycle (self->batch))
    {
      mill_batch_unref (self->batch);
      self->batch = mill_batch_new (self->layout);
    }
  return TRUE;
}

static gboolean
checkpoint (MillKafkaInput *self, GError **error)
{
  /* The offsets count the rows of the batch, so those must leave first. */
  if (!emit (self, error) || !mill_step_checkpoint (MILL_STEP (self), error))
    return FALSE;
  self->n_messages_at_checkpoint = self->n_messages;
  self->checkpoint_due_ms = get_now_ms () + self->base.settings.checkpoint_interval_ms;
  return TRUE;
}

/* While following, this is also what tells brokers that are down from a topic that is quiet. */
static gboolean
discover (MillKafkaInput *self, GError **error)
{
  if (!mill_kafka_offsets_discover (self->offsets, error))
    return FALSE;
  self->discovery_due_ms = get_now_ms () + self->base.settings.timeout_ms;
  return TRUE;
}

static gboolean
is_checkpoint_due (const MillKafkaInput *self, gint64 now_ms)
{
  const gint64 max_messages = self->base.settings.checkpoint_messages;

  return self->makes_checkpoints
         && (now_ms >= self->checkpoint_due_ms
             || (max_messages > 0
                 && self->n_messages - self->n_messages_at_checkpoint >= max_messages))
         && mill_kafka_offsets_are_held (self->offsets);
}

static gboolean
do_what_is_due (MillKafkaInput *self, GError **error)
{
  const gint64 now_ms = get_now_ms ();

  if (is_checkpoint_due (self, now_ms))
    return checkpoint (self, error);
  if (now_ms >= self->discovery_due_ms
      && (self->follows || !mill_kafka_offsets_are_held (self->offsets)))
    return discover (self, error);
  if (!self->follows || self->n_messages == self->n_messages_shown)
    self->show_due_ms = now_ms + SHOW_MS;
  else if (now_ms >= self->show_due_ms)
    {
      self->n_messages_shown = self->n_messages;
      return emit (self, error) && mill_step_flush_streams (MILL_STEP (self), error);
    }
  return !mill_batch_is_full (self->batch) || emit (self, error);
}

/* The checkpoint before partitions go is what lets their next owner start at the very next row. */
static gboolean
rebalance (MillKafkaInput *self, GError **error)
{
  self->silent_ms = 0;
  if (self->client->rebalance == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS)
    return mill_kafka_offsets_accept (self->offsets, error);
  if (mill_kafka_offsets_are_held (self->offsets) && !checkpoint (self, error))
    return FALSE;
  mill_kafka_offsets_release (self->offsets);
  return TRUE;
}

static gboolean
fail_reading (MillKafkaInput *self,
              const MillKafkaPartition *partition,
              const char *reason,
              GError **error)
{
  g_autofree char *place = mill_kafka_describe_partition (partition->topic, partition->id);
  g_autofree char *what
      = g_strdup_printf (_ ("%s, offset %lld"), place, (long long) partition->next);

  return reason ? mill_kafka_client_fail (self->client, what, reason, error)
                : mill_kafka_client_time_out (self->client, what, error);
}

static gboolean
take (MillKafkaInput *self, const rd_kafka_message_t *message, GError **error)
{
  MillKafkaPartition *partition = mill_kafka_offsets_find (self->offsets, message);

  if (!partition)
    return TRUE;
  if (message->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
    return fail_reading (self, partition, _ ("the partition no longer has that offset"), error);
  if (message->err && message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF)
    return fail_reading (self, partition, rd_kafka_message_errstr (message), error);

  /* Compaction and transactions leave offsets with no message, also just before the end. */
  self->silent_ms = 0;
  if (message->err || message->offset >= partition->end)
    {
      mill_kafka_offsets_advance (self->offsets, partition, message->offset);
      return TRUE;
    }

  self->n_messages++;
  partition->has_rows = TRUE;
  mill_kafka_offsets_advance (self->offsets, partition, message->offset + 1);
  return mill_kafka_append_row (MILL_STEP (self), &self->base.settings, self->batch, message,
                                error);
}

static gboolean
read_next (MillKafkaInput *self, GError **error)
{
  MillKafkaClient *client = self->client;
  g_autoptr (rd_kafka_message_t) message = NULL;

  if (!mill_kafka_client_poll (client, 0, &message, error))
    return FALSE;
  if (!message && !client->rebalance)
    {
      /* Later steps can work while it waits. */
      if (!emit (self, error))
        return FALSE;

      const gint64 before_ms = get_now_ms ();

      if (!mill_kafka_client_poll (client, MILL_KAFKA_POLL_MS, &message, error))
        return FALSE;
      self->silent_ms += get_now_ms () - before_ms;
    }
  if (message && !take (self, message, error))
    return FALSE;
  if (client->rebalance)
    return rebalance (self, error);

  /* A group takes as long to share out the partitions as its slowest member. */
  return self->follows || self->silent_ms < self->base.settings.timeout_ms
         || !mill_kafka_offsets_are_held (self->offsets)
         || fail_reading (self, mill_kafka_offsets_get_unfinished (self->offsets), NULL, error);
}

/* A member that stayed while the run's other sources are read would hold its group up. */
static gboolean
leave_group (MillKafkaInput *self, GError **error)
{
  if (mill_kafka_offsets_are_held (self->offsets) && !checkpoint (self, error))
    return FALSE;
  mill_kafka_offsets_leave (self->offsets);
  return TRUE;
}

static gboolean
produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);
  const MillKafkaSettings *settings = &self->base.settings;

  self->client = mill_kafka_client_new (step, settings, error);
  if (!self->client || !mill_kafka_client_connect (self->client, cancellable, error))
    return FALSE;
  self->offsets = mill_kafka_offsets_new (self->client, &self->start, self->follows, self->commits);
  self->batch = mill_batch_new (self->layout);
  self->checkpoint_due_ms = get_now_ms () + settings->checkpoint_interval_ms;

  if (!discover (self, error)
      || (self->commits && !mill_kafka_offsets_join (self->offsets, self->earlier_file, error)))
    return FALSE;
  while (self->n_messages != settings->limit && !mill_step_should_finish (step)
         && !mill_kafka_offsets_are_finished (self->offsets))
    if (g_cancellable_set_error_if_cancelled (cancellable, error) || !read_next (self, error)
        || !do_what_is_due (self, error))
      return FALSE;
  return emit (self, error) && (!self->commits || leave_group (self, error));
}

/* A source publishes before the outputs do, so a failure here keeps their files back. */
static gboolean
publish (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);

  return !self->commits || !self->offsets
         || mill_kafka_offsets_prepare_commit (self->offsets, error);
}

static gboolean
acknowledge (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);

  return !self->offsets || mill_kafka_offsets_commit (self->offsets, error);
}

static void
stop (MillStep *step)
{
  MillKafkaInput *self = MILL_KAFKA_INPUT (step);

  g_clear_pointer (&self->batch, mill_batch_unref);
  g_clear_pointer (&self->offsets, mill_kafka_offsets_free);
  g_clear_pointer (&self->client, mill_kafka_client_free);
  g_clear_pointer (&self->layout, mill_layout_unref);
  g_clear_pointer (&self->earlier_file, g_free);
}

static void
mill_kafka_input_class_init (MillKafkaInputClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->check = check;
  step_class->describe = describe;
  step_class->start = start;
  step_class->produce = produce;
  step_class->publish = publish;
  step_class->acknowledge = acknowledge;
  step_class->stop = stop;
  mill_step_class_set_info (step_class, &mill_kafka_input_info);
}

static void
mill_kafka_input_init (MillKafkaInput *self)
{
}

MILL_PLUGIN_DEFINE { mill_plugin_register_step (mill_kafka_input_get_type ()); }
