#include "config.h"

#include "mill-kafka-requests.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-message.h"

typedef const struct rd_kafka_metadata Metadata;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (rd_kafka_topic_t, rd_kafka_topic_destroy)

static char *
describe_topic (const char *name)
{
  g_autofree char *escaped = mill_message_escape (name, -1);

  return g_strdup_printf (_ ("topic %s"), escaped);
}

static rd_kafka_resp_err_t
get_first_fault (const MillKafkaList *list)
{
  for (int i = 0; i < list->cnt; i++)
    if (list->elems[i].err)
      return list->elems[i].err;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

typedef struct
{
  const char *name;
  /* 0 if there is no such topic. */
  int n_partitions;
} Topic;

static rd_kafka_resp_err_t
count_partitions (rd_kafka_t *handle, gpointer data, int timeout_ms)
{
  Topic *topic = data;
  g_autoptr (rd_kafka_topic_t) only = rd_kafka_topic_new (handle, topic->name, NULL);
  Metadata *metadata = NULL;
  rd_kafka_resp_err_t code = only ? rd_kafka_metadata (handle, FALSE, only, &metadata, timeout_ms)
                                  : rd_kafka_last_error ();

  if (!metadata)
    return code;
  if (metadata->topic_cnt > 0 && !(code = metadata->topics[0].err))
    topic->n_partitions = metadata->topics[0].partition_cnt;
  rd_kafka_metadata_destroy (metadata);
  return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

static rd_kafka_resp_err_t
list_topics (rd_kafka_t *handle, gpointer names, int timeout_ms)
{
  Metadata *metadata = NULL;
  const rd_kafka_resp_err_t code = rd_kafka_metadata (handle, TRUE, NULL, &metadata, timeout_ms);

  if (code)
    return code;
  for (int i = 0; i < metadata->topic_cnt; i++)
    if (!metadata->topics[i].err)
      g_ptr_array_add (names, g_strdup (metadata->topics[i].topic));
  rd_kafka_metadata_destroy (metadata);
  return code;
}

int
mill_kafka_count_partitions (MillKafkaClient *client, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *what = describe_topic (name);
  Topic topic = { name };

  if (!mill_kafka_client_ask (client, count_partitions, &topic, what, error))
    return 0;
  if (topic.n_partitions == 0)
    {
      mill_kafka_client_ask (client, list_topics, names, "", NULL);
      mill_fail_unknown (error, _ ("there is no topic %s"), name,
                         (const char *const *) names->pdata);
    }
  return topic.n_partitions;
}

static MillKafkaList *
new_list (const char *topic, int n_partitions)
{
  MillKafkaList *list = rd_kafka_topic_partition_list_new (n_partitions);

  rd_kafka_topic_partition_list_add_range (list, topic, 0, n_partitions - 1);
  return list;
}

gboolean
mill_kafka_has_offsets (const MillKafkaList *list)
{
  for (int i = 0; i < list->cnt; i++)
    if (list->elems[i].offset >= 0)
      return TRUE;
  return FALSE;
}

static rd_kafka_resp_err_t
fetch_committed (rd_kafka_t *handle, gpointer list, int timeout_ms)
{
  return rd_kafka_committed (handle, list, timeout_ms) ?: get_first_fault (list);
}

static rd_kafka_resp_err_t
await_committed (rd_kafka_t *handle, gpointer list, int timeout_ms)
{
  return fetch_committed (handle, list, timeout_ms)
             ?: (mill_kafka_has_offsets (list) ? RD_KAFKA_RESP_ERR_NO_ERROR
                                               : RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE);
}

MillKafkaList *
mill_kafka_fetch_committed (MillKafkaClient *client,
                            const char *topic,
                            int n_partitions,
                            gboolean waits_for_some,
                            GError **error)
{
  g_autoptr (MillKafkaList) list = new_list (topic, n_partitions);
  g_autofree char *group = mill_kafka_client_describe_group (client);

  if (*client->settings->group
      && !mill_kafka_client_ask (client, waits_for_some ? await_committed : fetch_committed, list,
                                 group, error))
    return NULL;
  return g_steal_pointer (&list);
}

typedef struct
{
  MillKafkaList *list;
  gint64 time_ms;
} Search;

/* Unlike the call for watermarks, this one asks each broker once for all its partitions. */
static rd_kafka_resp_err_t
find_offsets (rd_kafka_t *handle, gpointer data, int timeout_ms)
{
  const Search *search = data;
  MillKafkaList *list = search->list;

  for (int i = 0; i < list->cnt; i++)
    {
      list->elems[i].offset = search->time_ms;
      list->elems[i].err = RD_KAFKA_RESP_ERR_NO_ERROR;
    }

  rd_kafka_resp_err_t code
      = rd_kafka_offsets_for_times (handle, list, timeout_ms) ?: get_first_fault (list);

  /* It passes over a partition that has no leader. */
  for (int i = 0; !code && i < list->cnt; i++)
    if (list->elems[i].offset == search->time_ms)
      code = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
  return code;
}

MillKafkaList *
mill_kafka_find_offsets (MillKafkaClient *client,
                         const MillKafkaList *partitions,
                         gint64 time_ms,
                         GError **error)
{
  g_autoptr (MillKafkaList) list = rd_kafka_topic_partition_list_copy (partitions);
  g_autofree char *what = list->cnt > 0 ? describe_topic (list->elems[0].topic) : NULL;
  Search search = { list, time_ms };

  if (list->cnt > 0 && !mill_kafka_client_ask (client, find_offsets, &search, what, error))
    return NULL;
  return g_steal_pointer (&list);
}

typedef struct
{
  const MillKafkaList *list;
  gboolean is_needed;
  rd_kafka_queue_t *answers;
  gboolean is_sent;
} Commit;

/* A commit is sent again only once it has failed, so that an old one cannot overtake a new one. */
static rd_kafka_resp_err_t
send_commit (rd_kafka_t *handle, Commit *commit, int timeout_ms)
{
  /* A broker takes the commit of a former member for one from outside, if the group is empty. */
  if (!commit->is_sent && rd_kafka_assignment_lost (handle))
    return RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;

  const rd_kafka_resp_err_t code
      = commit->is_sent ? RD_KAFKA_RESP_ERR_NO_ERROR
                        : rd_kafka_commit_queue (handle, commit->list, commit->answers, NULL, NULL);

  if (code)
    return code;

  g_autoptr (rd_kafka_event_t) answer = rd_kafka_queue_poll (commit->answers, timeout_ms);

  commit->is_sent = !answer;
  if (!answer)
    return RD_KAFKA_RESP_ERR__IN_PROGRESS;
  return rd_kafka_event_error (answer)
             ?: get_first_fault (rd_kafka_event_topic_partition_list (answer));
}

static rd_kafka_resp_err_t
try_commit (rd_kafka_t *handle, gpointer data, int timeout_ms)
{
  Commit *commit = data;
  const rd_kafka_resp_err_t code = send_commit (handle, commit, timeout_ms);

  return !commit->is_needed && mill_kafka_is_eviction (code) ? RD_KAFKA_RESP_ERR_NO_ERROR : code;
}

gboolean
mill_kafka_commit (MillKafkaClient *client,
                   const MillKafkaList *offsets,
                   gboolean is_needed,
                   GError **error)
{
  g_autofree char *group = mill_kafka_client_describe_group (client);
  g_autofree char *what = g_strdup_printf (_ ("%s: cannot commit its offsets"), group);
  Commit commit = { offsets, is_needed, rd_kafka_queue_new (client->handle) };
  const gboolean ok
      = offsets->cnt == 0 || mill_kafka_client_ask (client, try_commit, &commit, what, error);

  rd_kafka_queue_destroy (commit.answers);
  return ok;
}
