#pragma once

#include "mill-kafka-client.h"

G_BEGIN_DECLS

/* Where reading starts: in which partitions, at which offsets, and what a gap there means. */

typedef struct
{
  enum
  {
    MILL_KAFKA_START_EARLIEST,
    /* @value offsets before the end. `latest` is 0 of them. */
    MILL_KAFKA_START_LAST,
    MILL_KAFKA_START_OFFSET,
    /* @value is in milliseconds. */
    MILL_KAFKA_START_TIME,
  } kind;
  gint64 value;
} MillKafkaStart;

gboolean
mill_kafka_start_parse (MillKafkaStart *start, const char *text, GTimeZone *zone, GError **error);

gboolean mill_kafka_check_partitions (const MillKafkaSettings *settings, GError **error);

/* Those of @topic's partitions from @first on that the settings ask for. */
MillKafkaList *mill_kafka_choose_partitions (const MillKafkaSettings *settings,
                                             const char *topic,
                                             int first,
                                             int n_partitions,
                                             GError **error);

/* In the next two, @list has partitions of one topic, and a negative offset is the earliest. */

/* Replaces the ends in @list with the offsets that @start stands for. */
gboolean mill_kafka_start_locate (MillKafkaClient *client,
                                  const MillKafkaStart *start,
                                  MillKafkaList *list,
                                  GError **error);

/* Leaves only offsets that the partitions have. Any other is a gap: see `on-gap`. */
gboolean
mill_kafka_start_check_range (MillKafkaClient *client, MillKafkaList *list, GError **error);

/* The group has no offsets for @topics, though a run has written @file. If that @is_gap, see
 * `on-gap`. Else it is a warning. */
gboolean mill_kafka_start_report_expiry (MillKafkaClient *client,
                                         GStrv topics,
                                         const char *file,
                                         gboolean is_gap,
                                         GError **error);

G_END_DECLS
