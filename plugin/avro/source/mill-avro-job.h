#pragma once

#include "mill-avro-codec.h"
#include "mill-avro-decoder.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* Some pieces of one file or field, for a worker to read, decompress and decode. */
typedef struct
{
  char *name;
  MillBatch *input;
  GPtrArray *operands;
  /* MillAvroPiece, and a reference to each program that they use. */
  GArray *pieces;
  GPtrArray *programs;

  /* The pieces' offsets count MILL_AVRO_LEAD_BYTES, and then either the rest of @bytes or the range
   * of @source. */
  MillBuffer bytes;
  MillSource *source;
  gint64 offset;
  gsize size_bytes;
  MillAvroCodec codec;
  /* The memory that @source takes for this job alone. */
  gsize held_bytes;
} MillAvroJob;

/* @input and @operands may be NULL. */
MillAvroJob *mill_avro_job_new (const char *name, MillBatch *input, GPtrArray *operands);
void mill_avro_job_free (MillAvroJob *job);

/* Takes the piece's fault. */
void mill_avro_job_add (MillAvroJob *job, const MillAvroPiece *piece);

/* Adds @n_pieces that have @program, for the caller to fill in. */
MillAvroPiece *mill_avro_job_extend (MillAvroJob *job, MillAvroProgram *program, guint n_pieces);

/* What one thread keeps from job to job. */
typedef struct
{
  MillAvroDecoder *decoder;
  MillAvroInflater inflater;
  MillBuffer compressed;
  MillBuffer bytes;
} MillAvroWorker;

void mill_avro_worker_clear (MillAvroWorker *worker);

gboolean mill_avro_job_run (MillAvroJob *job,
                            MillAvroWorker *worker,
                            gsize max_block_bytes,
                            MillTurn *turn,
                            GCancellable *cancellable,
                            GError **error);

G_END_DECLS
