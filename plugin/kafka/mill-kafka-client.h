#pragma once

#include <librdkafka/rdkafka.h>

#include "mill-kafka-settings.h"

G_BEGIN_DECLS

/* The longest wait between two looks at whether the run should end. */
#define MILL_KAFKA_POLL_MS 100

typedef rd_kafka_topic_partition_list_t MillKafkaList;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillKafkaList, rd_kafka_topic_partition_list_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (rd_kafka_event_t, rd_kafka_event_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (rd_kafka_message_t, rd_kafka_message_destroy)

/* A consumer, with its configuration, its retries and the wording of its faults. Whatever
 * librdkafka says reaches people through here, with no secret in it. */
typedef struct
{
  MillStep *step;
  const MillKafkaSettings *settings;
  rd_kafka_conf_t *conf;
  rd_kafka_t *handle;
  GCancellable *cancellable;
  /* Whether any request has succeeded. */
  gboolean has_answered;
  /* The last fault that librdkafka reported on the side, which tells why a request timed out. */
  char *trouble;
  rd_kafka_resp_err_t trouble_code;
  gboolean is_member;
  /* The group has given it a share, perhaps of no partitions, and is not about to give another. */
  gboolean has_share;
  /* What the group waits for: RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS of those in @offered,
   * RD_KAFKA_RESP_ERR__REVOKE_PARTITIONS, or nothing. */
  rd_kafka_resp_err_t rebalance;
  MillKafkaList *offered;
} MillKafkaClient;

/* Checks the settings, with no I/O. */
MillKafkaClient *
mill_kafka_client_new (MillStep *step, const MillKafkaSettings *settings, GError **error);
gboolean
mill_kafka_client_connect (MillKafkaClient *client, GCancellable *cancellable, GError **error);
void mill_kafka_client_free (MillKafkaClient *client);

/* A second connection, to which the messages of open transactions are not hidden. */
MillKafkaClient *mill_kafka_client_connect_uncommitted (const MillKafkaClient *client,
                                                        GError **error);

/* Asks the group for a share of the topics. Polling then sets @rebalance from time to time. */
gboolean mill_kafka_client_join (MillKafkaClient *client, GError **error);

/* Answers @rebalance: fetches @partitions, from their offsets, or none if that is NULL. */
rd_kafka_resp_err_t mill_kafka_client_rebalance (MillKafkaClient *client,
                                                 const MillKafkaList *partitions);

/* Lets the other members go on at once. It commits nothing, and freeing does it too. */
void mill_kafka_client_leave (MillKafkaClient *client);

/* One try at a request, which waits for at most @timeout_ms. */
typedef rd_kafka_resp_err_t (*MillKafkaRequest) (rd_kafka_t *handle, gpointer data, int timeout_ms);

/* Tries @request until it succeeds, is refused for good, or the step's time-out has passed. @what
 * starts the error's message. */
gboolean mill_kafka_client_ask (MillKafkaClient *client,
                                MillKafkaRequest request,
                                gpointer data,
                                const char *what,
                                GError **error);

/* Sets @message to the next message or fault of a partition, or to NULL if none comes in time.
 * Fails if the group turns a member away. */
gboolean mill_kafka_client_poll (MillKafkaClient *client,
                                 int timeout_ms,
                                 rd_kafka_message_t **message,
                                 GError **error);

/* Whether @code says that the group has given a member's partitions to others. */
gboolean mill_kafka_is_eviction (rd_kafka_resp_err_t code);

/* For messages. */
char *mill_kafka_client_describe_group (const MillKafkaClient *client);
char *mill_kafka_describe_partition (const char *topic, gint32 id);

/* Set a MILL_ERROR_FAILED that starts with @what, and return FALSE. */
gboolean mill_kafka_client_fail (const MillKafkaClient *client,
                                 const char *what,
                                 const char *reason,
                                 GError **error);
gboolean mill_kafka_client_time_out (MillKafkaClient *client, const char *what, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillKafkaClient, mill_kafka_client_free)

G_END_DECLS
