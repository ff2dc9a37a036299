#include "config.h"

#include "mill-kafka-offsets.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-kafka-requests.h"
#include "mill-location.h"

/* The text that goes with a committed offset while the rows after it are being published. The
 * offset that they end before follows it. */
#define PUBLISHING "rowmill is publishing up to "

typedef struct
{
  const char *name;
  int n_partitions;
} Topic;

struct _MillKafkaOffsets
{
  MillKafkaClient *client;
  const MillKafkaStart *start;
  gboolean follows, joins;
  /* It has the partitions that are its to read. */
  gboolean has_share;
  GArray *topics;
  GPtrArray *partitions;
  GHashTable *known;
  /* Messages come in long runs from one partition. */
  MillKafkaPartition *recent;
  /* Those before this index are all finished. */
  guint n_finished;
  gint64 n_passed;
};

static guint
hash_partition (gconstpointer data)
{
  const MillKafkaPartition *partition = data;

  return g_str_hash (partition->topic) + (guint) partition->id;
}

static gboolean
is_same_partition (gconstpointer a, gconstpointer b)
{
  const MillKafkaPartition *one = a, *other = b;

  return one->id == other->id && g_str_equal (one->topic, other->topic);
}

MillKafkaOffsets *
mill_kafka_offsets_new (MillKafkaClient *client,
                        const MillKafkaStart *start,
                        gboolean follows,
                        gboolean joins)
{
  MillKafkaOffsets *self = g_new (MillKafkaOffsets, 1);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  *self = (MillKafkaOffsets){ client, start, follows, joins, .has_share = !joins };
  self->topics = g_array_new (FALSE, FALSE, sizeof (Topic));
  self->partitions = g_ptr_array_new_with_free_func (g_free);
  self->known = g_hash_table_new (hash_partition, is_same_partition);
  for (GStrv name = client->settings->topics; *name; name++)
    if (g_hash_table_add (names, *name))
      g_array_append_vals (self->topics, &(Topic){ *name }, 1);
  return self;
}

void
mill_kafka_offsets_free (MillKafkaOffsets *self)
{
  g_hash_table_unref (self->known);
  g_ptr_array_unref (self->partitions);
  g_array_unref (self->topics);
  g_free (self);
}

static MillKafkaPartition *
look_up (const MillKafkaOffsets *self, const rd_kafka_topic_partition_t *item)
{
  return g_hash_table_lookup (self->known, &(MillKafkaPartition){ item->topic, item->partition });
}

static gboolean
is_unfinished (const MillKafkaPartition *partition)
{
  return partition->is_held && partition->next < partition->end;
}

static gboolean
has_rows (const MillKafkaOffsets *self)
{
  for (guint i = 0; i < self->partitions->len; i++)
    if (((const MillKafkaPartition *) self->partitions->pdata[i])->has_rows)
      return TRUE;
  return FALSE;
}

static gboolean
fail_evicted (const MillKafkaOffsets *self, GError **error)
{
  g_autofree char *group = mill_kafka_client_describe_group (self->client);

  return mill_kafka_client_fail (
      self->client, group,
      _ ("this run has lost its partitions, so its rows since the last checkpoint are left to their next reader"),
      error);
}

/* Taking partitions up. */

/* Where a topic that the group has not read starts. */
static gboolean
locate_start (MillKafkaOffsets *self, MillKafkaList *list, GError **error)
{
  for (int i = 0; i < list->cnt; i++)
    list->elems[i].offset = look_up (self, &list->elems[i])->first_end;
  return mill_kafka_start_locate (self->client, self->start, list, error);
}

static void
warn_of_repeats (const MillKafkaOffsets *self, const rd_kafka_topic_partition_t *committed)
{
  g_autofree char *note = g_strndup (committed->metadata, committed->metadata_size);
  g_autofree char *place = mill_kafka_describe_partition (committed->topic, committed->partition);

  if (note && g_str_has_prefix (note, PUBLISHING))
    mill_step_warn (
        self->client->step,
        _ ("%s: a run ended in the middle of a checkpoint, so its last file may also have the offsets %lld to %lld"),
        place, (long long) committed->offset,
        (long long) g_ascii_strtoll (note + strlen (PUBLISHING), NULL, 10) - 1);
}

/* Holds the partitions of @list from its offsets on, and adds those with messages to @wanted. */
static gboolean
hold (MillKafkaOffsets *self, MillKafkaList *list, MillKafkaList *wanted, GError **error)
{
  if (!mill_kafka_start_check_range (self->client, list, error))
    return FALSE;
  for (int i = 0; i < list->cnt; i++)
    {
      MillKafkaPartition *partition = look_up (self, &list->elems[i]);

      /* Rows that wait for a checkpoint stay this run's only if nobody has read them meanwhile. */
      if (partition->has_rows && partition->committed != list->elems[i].offset)
        return fail_evicted (self, error);
      partition->is_held = TRUE;
      partition->committed = list->elems[i].offset;
      partition->next = MAX (partition->next, partition->committed);
      if (is_unfinished (partition))
        rd_kafka_topic_partition_list_add (wanted, partition->topic, partition->id)->offset
            = partition->next;
    }
  self->n_finished = 0;
  return TRUE;
}

/* A run that does not join its group reads every partition, and only looks at the offsets. */
static gboolean
take_alone (MillKafkaOffsets *self,
            const Topic *topic,
            MillKafkaList *added,
            gboolean is_late,
            GError **error)
{
  g_autoptr (MillKafkaList) wanted = rd_kafka_topic_partition_list_new (added->cnt);
  g_autoptr (MillKafkaList) committed
      = mill_kafka_fetch_committed (self->client, topic->name, topic->n_partitions, FALSE, error);

  if (!committed)
    return FALSE;
  for (int i = 0; i < added->cnt; i++)
    added->elems[i].offset = committed->elems[added->elems[i].partition].offset;
  if ((!is_late && !mill_kafka_has_offsets (committed) && !locate_start (self, added, error))
      || !hold (self, added, wanted, error))
    return FALSE;

  rd_kafka_error_t *fault = rd_kafka_incremental_assign (self->client->handle, wanted);

  if (!fault)
    return TRUE;
  mill_kafka_client_fail (self->client, "librdkafka", rd_kafka_error_string (fault), error);
  rd_kafka_error_destroy (fault);
  return FALSE;
}

static gboolean
discover_topic (MillKafkaOffsets *self, Topic *topic, GError **error)
{
  const int n_known = topic->n_partitions;
  const int n_partitions = mill_kafka_count_partitions (self->client, topic->name, error);

  if (n_partitions <= n_known)
    return n_partitions > 0;

  g_autoptr (MillKafkaList) added = mill_kafka_choose_partitions (
      self->client->settings, topic->name, n_known, n_partitions, error);
  g_autoptr (MillKafkaList) ends
      = added ? mill_kafka_find_offsets (self->client, added, RD_KAFKA_OFFSET_END, error) : NULL;

  if (!ends)
    return FALSE;
  topic->n_partitions = n_partitions;
  for (int i = 0; i < ends->cnt; i++)
    {
      MillKafkaPartition *partition = g_new (MillKafkaPartition, 1);

      *partition = (MillKafkaPartition){ topic->name, ends->elems[i].partition };
      partition->first_end = ends->elems[i].offset;
      partition->end = self->follows ? G_MAXINT64 : partition->first_end;
      g_ptr_array_add (self->partitions, partition);
      g_hash_table_add (self->known, partition);
    }
  return self->joins || take_alone (self, topic, added, n_known > 0, error);
}

gboolean
mill_kafka_offsets_discover (MillKafkaOffsets *self, GError **error)
{
  for (guint i = 0; i < self->topics->len; i++)
    if (!discover_topic (self, &g_array_index (self->topics, Topic, i), error))
      return FALSE;
  return TRUE;
}

/* The group. */

gboolean
mill_kafka_offsets_join (MillKafkaOffsets *self, const char *earlier_file, GError **error)
{
  g_autoptr (GPtrArray) unread = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < self->topics->len; i++)
    {
      const Topic *topic = &g_array_index (self->topics, Topic, i);
      g_autoptr (MillKafkaList) committed = mill_kafka_fetch_committed (
          self->client, topic->name, topic->n_partitions, FALSE, error);

      if (!committed)
        return FALSE;
      if (!mill_kafka_has_offsets (committed))
        g_ptr_array_add (unread, (gpointer) topic->name);
    }
  /* Offsets expire for a whole group, so a topic that alone has none is likely new to the list. */
  return (!earlier_file || unread->len == 0
          || mill_kafka_start_report_expiry (self->client, (GStrv) unread->pdata, earlier_file,
                                             unread->len == self->topics->len, error))
         && mill_kafka_client_join (self->client, error);
}

/* The member that has a topic's first partition commits the start of all of them at once. So from
 * then on, a partition with no offset is one that was added later, and is read from its beginning.
 */
static gboolean
commit_start (MillKafkaOffsets *self, const Topic *topic, GError **error)
{
  MillKafkaClient *client = self->client;

  if (!rd_kafka_topic_partition_list_find (client->offered, topic->name, 0))
    return TRUE;

  g_autoptr (MillKafkaList) list
      = mill_kafka_fetch_committed (client, topic->name, topic->n_partitions, FALSE, error);

  return list
         && (mill_kafka_has_offsets (list)
             || (locate_start (self, list, error)
                 && mill_kafka_start_check_range (client, list, error)
                 && mill_kafka_commit (client, list, TRUE, error)));
}

static gboolean
accept_topic (MillKafkaOffsets *self, const Topic *topic, MillKafkaList *wanted, GError **error)
{
  g_autoptr (MillKafkaList) own = rd_kafka_topic_partition_list_new (1);
  g_autoptr (MillKafkaList) committed
      = mill_kafka_fetch_committed (self->client, topic->name, topic->n_partitions, TRUE, error);

  if (!committed)
    return FALSE;
  for (int id = 0; id < committed->cnt; id++)
    if (rd_kafka_topic_partition_list_find (self->client->offered, topic->name, id))
      {
        rd_kafka_topic_partition_list_add (own, topic->name, id)->offset
            = committed->elems[id].offset;
        warn_of_repeats (self, &committed->elems[id]);
      }
  return hold (self, own, wanted, error);
}

gboolean
mill_kafka_offsets_accept (MillKafkaOffsets *self, GError **error)
{
  g_autoptr (MillKafkaList) wanted = rd_kafka_topic_partition_list_new (1);
  g_autofree char *group = mill_kafka_client_describe_group (self->client);
  const MillKafkaList *offered = self->client->offered;

  /* The group's leader may have heard of a new partition first. */
  for (int i = 0; i < offered->cnt; i++)
    if (!look_up (self, &offered->elems[i]) && !mill_kafka_offsets_discover (self, error))
      return FALSE;
  for (int i = 0; i < offered->cnt; i++)
    if (!look_up (self, &offered->elems[i]))
      return mill_kafka_client_fail (
          self->client, group, rd_kafka_err2str (RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION), error);

  for (guint i = 0; i < self->topics->len; i++)
    if (!commit_start (self, &g_array_index (self->topics, Topic, i), error))
      return FALSE;
  for (guint i = 0; i < self->topics->len; i++)
    if (!accept_topic (self, &g_array_index (self->topics, Topic, i), wanted, error))
      return FALSE;
  for (guint i = 0; i < self->partitions->len; i++)
    {
      const MillKafkaPartition *partition = self->partitions->pdata[i];

      if (partition->has_rows && !partition->is_held)
        return fail_evicted (self, error);
    }

  const rd_kafka_resp_err_t code = mill_kafka_client_rebalance (self->client, wanted);

  self->has_share = TRUE;
  return !code || mill_kafka_client_fail (self->client, group, rd_kafka_err2str (code), error);
}

static void
drop_share (MillKafkaOffsets *self)
{
  for (guint i = 0; i < self->partitions->len; i++)
    ((MillKafkaPartition *) self->partitions->pdata[i])->is_held = FALSE;
  self->has_share = FALSE;
}

void
mill_kafka_offsets_release (MillKafkaOffsets *self)
{
  drop_share (self);
  mill_kafka_client_rebalance (self->client, NULL);
}

void
mill_kafka_offsets_leave (MillKafkaOffsets *self)
{
  if (has_rows (self))
    return;
  drop_share (self);
  mill_kafka_client_leave (self->client);
}

gboolean
mill_kafka_offsets_are_held (const MillKafkaOffsets *self)
{
  return self->has_share && !rd_kafka_assignment_lost (self->client->handle);
}

gboolean
mill_kafka_offsets_prepare_commit (MillKafkaOffsets *self, GError **error)
{
  g_autoptr (MillKafkaList) list = rd_kafka_topic_partition_list_new (1);

  for (guint i = 0; i < self->partitions->len; i++)
    {
      const MillKafkaPartition *each = self->partitions->pdata[i];
      rd_kafka_topic_partition_t *item;

      if (!each->has_rows)
        continue;
      if (!mill_kafka_offsets_are_held (self))
        return fail_evicted (self, error);
      item = rd_kafka_topic_partition_list_add (list, each->topic, each->id);
      item->offset = each->committed;
      item->metadata = g_strdup_printf (PUBLISHING "%lld", (long long) each->next);
      item->metadata_size = strlen (item->metadata);
    }
  return mill_kafka_commit (self->client, list, TRUE, error);
}

gboolean
mill_kafka_offsets_commit (MillKafkaOffsets *self, GError **error)
{
  g_autoptr (MillKafkaList) list = rd_kafka_topic_partition_list_new ((int) self->partitions->len);
  const gboolean is_needed = has_rows (self);

  /* Those that have not moved too, since old brokers forget an offset that is not renewed. */
  for (guint i = 0; i < self->partitions->len; i++)
    {
      MillKafkaPartition *each = self->partitions->pdata[i];

      if (!each->is_held)
        continue;
      rd_kafka_topic_partition_list_add (list, each->topic, each->id)->offset = each->next;
      each->committed = each->next;
      each->has_rows = FALSE;
    }
  return mill_kafka_commit (self->client, list, is_needed, error);
}

/* Reading. */

MillKafkaPartition *
mill_kafka_offsets_find (MillKafkaOffsets *self, const rd_kafka_message_t *message)
{
  const MillKafkaPartition key = { rd_kafka_topic_name (message->rkt), message->partition };

  if (!self->recent || !is_same_partition (self->recent, &key))
    self->recent = g_hash_table_lookup (self->known, &key);
  return self->recent && is_unfinished (self->recent) ? self->recent : NULL;
}

void
mill_kafka_offsets_advance (MillKafkaOffsets *self, MillKafkaPartition *partition, gint64 next)
{
  next = CLAMP (next, partition->next, partition->end);
  self->n_passed += next - partition->next;
  partition->next = next;
  if (next < partition->end)
    return;

  g_autoptr (MillKafkaList) list = rd_kafka_topic_partition_list_new (1);

  /* This only spares the network: whatever still comes is dropped. */
  rd_kafka_topic_partition_list_add (list, partition->topic, partition->id);
  rd_kafka_pause_partitions (self->client->handle, list);
}

const MillKafkaPartition *
mill_kafka_offsets_get_unfinished (MillKafkaOffsets *self)
{
  for (; self->n_finished < self->partitions->len; self->n_finished++)
    {
      const MillKafkaPartition *partition = self->partitions->pdata[self->n_finished];

      if (is_unfinished (partition))
        return partition;
    }
  return NULL;
}

gboolean
mill_kafka_offsets_are_finished (MillKafkaOffsets *self)
{
  return !self->follows && self->has_share && !mill_kafka_offsets_get_unfinished (self);
}

void
mill_kafka_offsets_report (const MillKafkaOffsets *self)
{
  gint64 n_in_all = self->n_passed;

  for (guint i = 0; !self->follows && i < self->partitions->len; i++)
    {
      const MillKafkaPartition *partition = self->partitions->pdata[i];

      if (is_unfinished (partition))
        n_in_all += partition->end - partition->next;
    }
  mill_step_set_progress (self->client->step, self->n_passed, self->follows ? -1 : n_in_all);
}
