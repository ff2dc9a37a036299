#pragma once

#include "mill-avro-decoder.h"

G_BEGIN_DECLS

/* Collects a decoder's rows, rejects and counts of faults, and yields them as results. */
typedef struct
{
  const MillAvroDecoding *decoding;
  const MillAvroContext *context;
  MillTurn *turn;
  /* The rows of this job so far. */
  guint64 n_rows;

  /*< private >*/
  MillAvroResult result;
  /* The rows of the batch to leave out, in order. */
  GArray *skipped;
  /* Batches that were yielded, to fill again once everybody has let go of them. */
  GPtrArray *yielded;
} MillAvroBatchBuilder;

void mill_avro_batch_builder_init (MillAvroBatchBuilder *builder, const MillAvroDecoding *decoding);
void mill_avro_batch_builder_clear (MillAvroBatchBuilder *builder);

/* Drops what a job that failed has left. */
void mill_avro_batch_builder_begin (MillAvroBatchBuilder *builder,
                                    const MillAvroContext *context,
                                    MillTurn *turn);

MillBatch *mill_avro_batch_builder_get_batch (MillAvroBatchBuilder *builder);
void mill_avro_batch_builder_skip_row (MillAvroBatchBuilder *builder, gsize row);

/* These take the reason. An example is needed only if mill_avro_batch_builder_tally() returns a
 * place for it. */
void mill_avro_batch_builder_reject (MillAvroBatchBuilder *builder, MillAvroReject reject);
char **mill_avro_batch_builder_tally (MillAvroBatchBuilder *builder, guint column, MillFault fault);

gboolean mill_avro_batch_builder_is_full (const MillAvroBatchBuilder *builder);
gboolean mill_avro_batch_builder_flush (MillAvroBatchBuilder *builder, GError **error);

G_END_DECLS
