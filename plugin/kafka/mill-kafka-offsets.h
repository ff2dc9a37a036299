#pragma once

#include "mill-kafka-start.h"

G_BEGIN_DECLS

typedef struct
{
  const char *topic;
  gint32 id;
  /* The offset after the last message that became a row: the one to commit. */
  gint64 next;
  /* The offset at which reading stops. G_MAXINT64 while following. */
  gint64 end;
  /* Where it ended when the run first saw it. */
  gint64 first_end;
  gint64 committed;
  /* It is this run's to read. */
  gboolean is_held;
  /* It has given rows since the last commit. */
  gboolean has_rows;
} MillKafkaPartition;

/* Which partitions a run reads, and how far it has got in each. A run that @joins its group reads
 * the share that the group gives it, and commits. Any other reads them all, and commits nothing. */
typedef struct _MillKafkaOffsets MillKafkaOffsets;

MillKafkaOffsets *mill_kafka_offsets_new (MillKafkaClient *client,
                                          const MillKafkaStart *start,
                                          gboolean follows,
                                          gboolean joins);
void mill_kafka_offsets_free (MillKafkaOffsets *offsets);

/* Looks for partitions that it does not know yet. */
gboolean mill_kafka_offsets_discover (MillKafkaOffsets *offsets, GError **error);

/* @earlier_file, if it is not NULL, shows that the group must have had offsets. */
gboolean
mill_kafka_offsets_join (MillKafkaOffsets *offsets, const char *earlier_file, GError **error);

/* The answers to a rebalance. Rows that are not committed when their partition is released must
 * not be published, unless the next share has that partition as it was: else accepting fails. */
gboolean mill_kafka_offsets_accept (MillKafkaOffsets *offsets, GError **error);
void mill_kafka_offsets_release (MillKafkaOffsets *offsets);

/* Leaves the group, unless rows are still to be committed. */
void mill_kafka_offsets_leave (MillKafkaOffsets *offsets);

/* Whether it has a share, and as far as it knows has not been evicted. */
gboolean mill_kafka_offsets_are_held (const MillKafkaOffsets *offsets);

/* Before rows are published: has the group confirm that their partitions are still this run's, and
 * leaves a note by which the next run can tell that the commit never came. */
gboolean mill_kafka_offsets_prepare_commit (MillKafkaOffsets *offsets, GError **error);
gboolean mill_kafka_offsets_commit (MillKafkaOffsets *offsets, GError **error);

/* The partition of @message, or NULL if that is not held or has been read to its end. */
MillKafkaPartition *mill_kafka_offsets_find (MillKafkaOffsets *offsets,
                                             const rd_kafka_message_t *message);

/* Notes that all before @next has been read, and stops fetching at the partition's end. */
void
mill_kafka_offsets_advance (MillKafkaOffsets *offsets, MillKafkaPartition *partition, gint64 next);

/* Some partition that has not been read to its end, or NULL. */
const MillKafkaPartition *mill_kafka_offsets_get_unfinished (MillKafkaOffsets *offsets);
gboolean mill_kafka_offsets_are_finished (MillKafkaOffsets *offsets);

/* Tells the run how far it has got. */
void mill_kafka_offsets_report (const MillKafkaOffsets *offsets);

G_END_DECLS
