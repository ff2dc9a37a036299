#pragma once

#include <librdkafka/rdkafka.h>

#include "mill-kafka-settings.h"

G_BEGIN_DECLS

/* A row for each message: key, value, topic, partition, offset, timestamp, the chosen headers and
 * the mark of a tombstone. With @is_raw, as on the error hop, no bytes are taken for text. */
MillLayout *mill_kafka_layout_new (const MillKafkaSettings *settings, gboolean is_raw);

/* Appends to a batch of that layout. A message that does not fit it takes the error hop, or fails.
 */
gboolean mill_kafka_append_row (MillStep *step,
                                const MillKafkaSettings *settings,
                                MillBatch *batch,
                                const rd_kafka_message_t *message,
                                GError **error);

G_END_DECLS
