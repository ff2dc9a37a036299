#include "config.h"

#include "mill-kafka-client.h"

#include <glib/gi18n-lib.h>
#include <syslog.h>

#include "mill-fail.h"
#include "mill-message.h"

#define REASON_BYTES 512
#define FIRST_TRY_MS 500
#define LEAVE_MS 1000
/* The range that brokers allow by default. */
#define MIN_SESSION_MS 6000
#define MAX_SESSION_MS 1800000

/* The properties that checkpoints rest on, or that have a setting of their own. */
static const struct
{
  const char *name;
  const char *value;
  const char *setting;
} reserved[] = {
  { "bootstrap.servers", NULL, "brokers" },
  { "metadata.broker.list", NULL, "brokers" },
  { "group.id", NULL, "group" },
  { "auto.offset.reset", "error", "start" },
  { "enable.auto.commit", "false", "checkpoint-interval" },
  { "auto.commit.enable", NULL, "checkpoint-interval" },
  { "enable.auto.offset.store", "false", "checkpoint-interval" },
  { "enable.partition.eof", "true", "follow" },
  /* With the cooperative protocol, a broker refuses the commits of members that read on. */
  { "partition.assignment.strategy", "roundrobin,range", "group" },
  { "group.protocol", NULL, "group" },
};

/* librdkafka quotes some values in its messages. Any thread may call this. */
static char *
dup_printable (const MillKafkaClient *self, const char *text)
{
  const MillTable *properties = self->settings->properties;
  g_autoptr (GString) masked = g_string_new (text);

  for (guint i = 0; i < mill_table_get_n_lines (properties); i++)
    if (*mill_table_get (properties, i, "value")
        && mill_kafka_property_is_secret (mill_table_get (properties, i, "name")))
      g_string_replace (masked, mill_table_get (properties, i, "value"), "***", 0);
  return mill_message_escape (masked->str, -1);
}

static void
note_trouble (rd_kafka_t *handle, int code, const char *reason, void *data)
{
  MillKafkaClient *self = data;

  /* That all brokers are down follows the fault that says why. */
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && self->trouble)
    return;
  g_free (self->trouble);
  self->trouble = dup_printable (self, reason);
  self->trouble_code = code;
}

/* Faults also come to note_trouble(), and matter only if they last. */
static void
log_line (const rd_kafka_t *handle, int level, const char *facility, const char *text)
{
  const MillKafkaClient *self = rd_kafka_opaque (handle);
  g_autofree char *line = dup_printable (self, text);

  if (level == LOG_DEBUG)
    g_printerr ("librdkafka: %s: %s\n", facility, line);
  else if (g_str_equal (facility, "CONFWARN"))
    mill_step_warn (self->step, "%s", line);
}

/* The answer comes later, since it takes a checkpoint or requests, and they may fail. */
static void
note_rebalance (rd_kafka_t *handle, rd_kafka_resp_err_t code, MillKafkaList *offered, void *data)
{
  MillKafkaClient *self = data;

  g_clear_pointer (&self->offered, rd_kafka_topic_partition_list_destroy);
  self->offered = rd_kafka_topic_partition_list_copy (offered);
  self->rebalance
      = code == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS ? code : RD_KAFKA_RESP_ERR__REVOKE_PARTITIONS;
  self->has_share = TRUE;
  rd_kafka_yield (handle);
}

static gboolean
set (MillKafkaClient *self, const char *name, const char *value, GError **error)
{
  char reason[REASON_BYTES];

  if (rd_kafka_conf_set (self->conf, name, value, reason, sizeof reason) == RD_KAFKA_CONF_OK)
    return TRUE;

  g_autofree char *text = dup_printable (self, reason);

  return mill_fail (error, "%s", text);
}

static gboolean
set_property (MillKafkaClient *self, guint line, GError **error)
{
  const MillTable *properties = self->settings->properties;
  g_autofree char *name = g_strstrip (g_strdup (mill_table_get (properties, line, "name")));
  const char *value = mill_table_get (properties, line, "value");
  const char *bare = g_str_has_prefix (name, "topic.") ? name + strlen ("topic.") : name;
  g_autofree char *path = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (reserved); i++)
    if (g_str_equal (bare, reserved[i].name))
      return (reserved[i].value && g_ascii_strcasecmp (value, reserved[i].value) == 0)
             || mill_fail (error, _ ("the step sets %s itself; see its setting “%s”"), name,
                           reserved[i].setting);
  if (g_str_has_suffix (name, ".location") && *value && !g_str_equal (value, "probe"))
    value = path = mill_step_resolve_location (self->step, value);
  return set (self, name, value, error);
}

static gboolean
configure (MillKafkaClient *self, GError **error)
{
  const MillKafkaSettings *settings = self->settings;
  g_autofree char *session_ms
      = g_strdup_printf ("%d", (int) CLAMP (settings->timeout_ms, MIN_SESSION_MS, MAX_SESSION_MS));

  /* A member outlasts brokers that are down for as long as the run would, and is as quick to see a
   * new partition as a run with no group. */
  if (!set (self, "session.timeout.ms", session_ms, error)
      || !set (self, "topic.metadata.refresh.interval.ms", session_ms, error)
      || !set (self, "heartbeat.interval.ms", "1000", error))
    return FALSE;
  /* librdkafka assigns partitions only with a group, even where nothing is committed. */
  if (!set (self, "bootstrap.servers", settings->brokers, error)
      || !set (self, "group.id", *settings->group ? settings->group : PACKAGE, error)
      || !set (self, "client.id", PACKAGE, error) || !set (self, "check.crcs", "true", error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (reserved); i++)
    if (reserved[i].value && !set (self, reserved[i].name, reserved[i].value, error))
      return FALSE;
  for (guint i = 0; i < mill_table_get_n_lines (settings->properties); i++)
    if (!set_property (self, i, error))
      {
        g_prefix_error (error, _ ("properties: line %u: "), i + 1);
        return FALSE;
      }
  return TRUE;
}

MillKafkaClient *
mill_kafka_client_new (MillStep *step, const MillKafkaSettings *settings, GError **error)
{
  g_autoptr (MillKafkaClient) self = g_new0 (MillKafkaClient, 1);

  self->step = step;
  self->settings = settings;
  self->conf = rd_kafka_conf_new ();
  rd_kafka_conf_set_opaque (self->conf, self);
  rd_kafka_conf_set_error_cb (self->conf, note_trouble);
  rd_kafka_conf_set_log_cb (self->conf, log_line);
  rd_kafka_conf_set_rebalance_cb (self->conf, note_rebalance);
  if (strchr (settings->brokers, '@'))
    {
      mill_fail (error, _ ("brokers: a user and password go in the properties sasl.username and "
                           "sasl.password"));
      return NULL;
    }
  return configure (self, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
mill_kafka_client_connect (MillKafkaClient *self, GCancellable *cancellable, GError **error)
{
  char reason[REASON_BYTES];

  self->cancellable = cancellable;
  self->handle = rd_kafka_new (RD_KAFKA_CONSUMER, self->conf, reason, sizeof reason);
  if (self->handle)
    {
      self->conf = NULL;
      return TRUE;
    }

  g_autofree char *text = dup_printable (self, reason);

  return mill_fail (error, _ ("properties: %s"), text);
}

MillKafkaClient *
mill_kafka_client_connect_uncommitted (const MillKafkaClient *client, GError **error)
{
  g_autoptr (MillKafkaClient) self = mill_kafka_client_new (client->step, client->settings, error);

  return self && set (self, "isolation.level", "read_uncommitted", error)
                 && mill_kafka_client_connect (self, client->cancellable, error)
             ? g_steal_pointer (&self)
             : NULL;
}

char *
mill_kafka_client_describe_group (const MillKafkaClient *self)
{
  g_autofree char *group = mill_message_escape (self->settings->group, -1);

  return g_strdup_printf (_ ("group %s"), group);
}

char *
mill_kafka_describe_partition (const char *topic, gint32 id)
{
  g_autofree char *escaped = mill_message_escape (topic, -1);

  return g_strdup_printf (_ ("topic %s, partition %d"), escaped, id);
}

static gboolean
fail_in_group (const MillKafkaClient *self, const char *reason, GError **error)
{
  g_autofree char *group = mill_kafka_client_describe_group (self);

  return mill_kafka_client_fail (self, group, reason, error);
}

gboolean
mill_kafka_client_join (MillKafkaClient *self, GError **error)
{
  g_autoptr (MillKafkaList) topics = rd_kafka_topic_partition_list_new (1);

  for (GStrv topic = self->settings->topics; *topic; topic++)
    if (!rd_kafka_topic_partition_list_find (topics, *topic, RD_KAFKA_PARTITION_UA))
      rd_kafka_topic_partition_list_add (topics, *topic, RD_KAFKA_PARTITION_UA);

  const rd_kafka_resp_err_t code = rd_kafka_subscribe (self->handle, topics);

  self->is_member = !code;
  return !code || fail_in_group (self, rd_kafka_err2str (code), error);
}

rd_kafka_resp_err_t
mill_kafka_client_rebalance (MillKafkaClient *self, const MillKafkaList *partitions)
{
  g_autoptr (MillKafkaList) none = rd_kafka_topic_partition_list_new (0);

  /* To librdkafka, only NULL answers a revocation, and only a list an assignment. */
  if (!partitions && self->rebalance == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS)
    partitions = none;
  self->has_share = partitions != NULL;
  self->rebalance = RD_KAFKA_RESP_ERR_NO_ERROR;
  return rd_kafka_assign (self->handle, partitions);
}

/* rd_kafka_consumer_close() would wait for brokers that are down, and nothing could cancel it. */
void
mill_kafka_client_leave (MillKafkaClient *self)
{
  /* The request would wait behind the one to join, for as long as the slowest member takes. */
  if (!self->has_share)
    return;

  const gint64 deadline_ms = g_get_monotonic_time () / 1000 + LEAVE_MS;
  rd_kafka_queue_t *events = rd_kafka_queue_new (self->handle);

  self->is_member = FALSE;
  if (self->rebalance)
    mill_kafka_client_rebalance (self, NULL);
  self->has_share = FALSE;
  rd_kafka_error_destroy (rd_kafka_consumer_close_queue (self->handle, events));
  while (!rd_kafka_consumer_closed (self->handle) && g_get_monotonic_time () / 1000 < deadline_ms)
    {
      g_autoptr (rd_kafka_event_t) event = rd_kafka_queue_poll (events, MILL_KAFKA_POLL_MS / 10);

      if (rd_kafka_event_type (event) == RD_KAFKA_EVENT_REBALANCE)
        rd_kafka_assign (self->handle, NULL);
    }
  rd_kafka_queue_destroy (events);
}

void
mill_kafka_client_free (MillKafkaClient *self)
{
  mill_kafka_client_leave (self);
  g_clear_pointer (&self->offered, rd_kafka_topic_partition_list_destroy);
  if (self->handle)
    rd_kafka_destroy_flags (self->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  g_clear_pointer (&self->conf, rd_kafka_conf_destroy);
  g_free (self->trouble);
  g_free (self);
}

gboolean
mill_kafka_client_fail (const MillKafkaClient *self,
                        const char *what,
                        const char *reason,
                        GError **error)
{
  g_autofree char *text = dup_printable (self, reason);

  g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED, "%s: %s", what, text);
  return FALSE;
}

gboolean
mill_kafka_client_time_out (MillKafkaClient *self, const char *what, GError **error)
{
  rd_kafka_poll (self->handle, 0);

  g_autofree char *reason
      = g_strdup_printf (self->trouble ? _ ("no answer from %s within %d ms; the last fault: %s")
                                       : _ ("no answer from %s within %d ms"),
                         self->settings->brokers, (int) self->settings->timeout_ms, self->trouble);

  return mill_kafka_client_fail (self, what, reason, error);
}

static gboolean
is_silence (rd_kafka_resp_err_t code)
{
  return code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT
         || code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE || code == RD_KAFKA_RESP_ERR__WAIT_COORD
         || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || code == RD_KAFKA_RESP_ERR__IN_PROGRESS;
}

/* What a cluster answers while it moves a leader or a coordinator. */
static gboolean
is_passing (rd_kafka_resp_err_t code)
{
  return code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE
         || code == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION
         || code == RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE
         || code == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT
         || code == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS
         || code == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE
         || code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR
         || code == RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT;
}

/* A wrong password or certificate does not get better by waiting. */
static gboolean
is_shut_out (const MillKafkaClient *self)
{
  return self->trouble_code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED
             ? *self->settings->group
             : !self->has_answered
                   && (self->trouble_code == RD_KAFKA_RESP_ERR__AUTHENTICATION
                       || self->trouble_code == RD_KAFKA_RESP_ERR__SSL);
}

gboolean
mill_kafka_is_eviction (rd_kafka_resp_err_t code)
{
  return code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID || code == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION
         || code == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS
         || code == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST
         || code == RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED;
}

static const char *
explain (rd_kafka_resp_err_t code)
{
  return mill_kafka_is_eviction (code) ? _ ("it no longer counts this run as a member")
                                       : rd_kafka_err2str (code);
}

gboolean
mill_kafka_client_ask (MillKafkaClient *self,
                       MillKafkaRequest request,
                       gpointer data,
                       const char *what,
                       GError **error)
{
  const gint64 deadline_ms = g_get_monotonic_time () / 1000 + self->settings->timeout_ms;
  gint64 try_ms = MIN (FIRST_TRY_MS, self->settings->timeout_ms);

  /* Nothing interrupts a try, so they are short, and grow only for a broker that is slow. */
  while (!g_cancellable_set_error_if_cancelled (self->cancellable, error))
    {
      const rd_kafka_resp_err_t code = request (self->handle, data, (int) try_ms);

      rd_kafka_poll (self->handle, code ? MILL_KAFKA_POLL_MS : 0);
      if (!code)
        {
          self->has_answered = TRUE;
          self->trouble_code = RD_KAFKA_RESP_ERR_NO_ERROR;
          g_clear_pointer (&self->trouble, g_free);
          return TRUE;
        }
      if (is_shut_out (self))
        return mill_kafka_client_fail (self, what, self->trouble, error);

      const gint64 left_ms = deadline_ms - g_get_monotonic_time () / 1000;

      if (left_ms <= 0 && is_silence (code))
        return mill_kafka_client_time_out (self, what, error);
      if (left_ms <= 0 || !(is_silence (code) || is_passing (code)))
        return mill_kafka_client_fail (self, what, explain (code), error);
      try_ms = MIN (code == RD_KAFKA_RESP_ERR__TIMED_OUT ? 2 * try_ms : try_ms, left_ms);
    }
  return FALSE;
}

gboolean
mill_kafka_client_poll (MillKafkaClient *self,
                        int timeout_ms,
                        rd_kafka_message_t **message,
                        GError **error)
{
  *message = rd_kafka_consumer_poll (self->handle, timeout_ms);
  if (*message && (*message)->rkt)
    return TRUE;

  g_autoptr (rd_kafka_message_t) fault = g_steal_pointer (message);

  rd_kafka_poll (self->handle, 0);
  if (!fault)
    return TRUE;
  note_trouble (self->handle, fault->err, rd_kafka_message_errstr (fault), self);
  /* Only a member needs the group in order to read. One that is evicted joins again by itself. */
  return !self->is_member || is_silence (fault->err) || is_passing (fault->err)
         || mill_kafka_is_eviction (fault->err) || fail_in_group (self, self->trouble, error);
}
