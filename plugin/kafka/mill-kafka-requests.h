#pragma once

#include "mill-kafka-client.h"

G_BEGIN_DECLS

/* What the step asks of the brokers. Each request is tried until the step's time-out. */

/* Returns 0 on a fault, and if there is no such topic. */
int mill_kafka_count_partitions (MillKafkaClient *client, const char *name, GError **error);

/* The group's offset for each partition of @topic, in order. It is negative where there is none. */
MillKafkaList *mill_kafka_fetch_committed (MillKafkaClient *client,
                                           const char *topic,
                                           int n_partitions,
                                           gboolean waits_for_some,
                                           GError **error);
gboolean mill_kafka_has_offsets (const MillKafkaList *list);

/* A copy of @partitions, which are of one topic, with the first offset at or after @time_ms, or a
 * negative one. RD_KAFKA_OFFSET_BEGINNING and _END may stand in the place of a time. */
MillKafkaList *mill_kafka_find_offsets (MillKafkaClient *client,
                                        const MillKafkaList *partitions,
                                        gint64 time_ms,
                                        GError **error);

/* Unless it @is_needed, it is no fault if the group has evicted the run. */
gboolean mill_kafka_commit (MillKafkaClient *client,
                            const MillKafkaList *offsets,
                            gboolean is_needed,
                            GError **error);

G_END_DECLS
