#pragma once

#include "mill-step.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_KAFKA_BINARY,
  MILL_KAFKA_STRING,
} MillKafkaType;

typedef struct
{
  char *brokers;
  GStrv topics;
  GStrv partitions;
  char *group;
  char *start;
  gboolean follow;
  gint64 limit;
  MillKafkaType key_type, value_type;
  gboolean replace_invalid_utf8;
  MillTable *headers;
  char *tombstone_field;
  gint64 checkpoint_interval_ms, checkpoint_messages;
  enum
  {
    MILL_KAFKA_GAP_FAIL,
    MILL_KAFKA_GAP_SKIP,
  } on_gap;
  gint64 timeout_ms;
  MillTable *properties;
} MillKafkaSettings;

/* How an instance of the step begins, for the offsets of its settings. */
typedef struct
{
  MillStep parent_instance;
  MillKafkaSettings settings;
} MillKafkaStep;

extern const MillStepInfo mill_kafka_input_info;

/* Whether the value of one of librdkafka's properties is a secret. */
gboolean mill_kafka_property_is_secret (const char *name);

G_END_DECLS
