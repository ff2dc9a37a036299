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
  /* Messages stay in their column until a worker copies them, into its own cache. Until then, one
   * piece stands for each run of them, and @n_implied counts the others. */
  MillColumn *messages;
  GArray *runs;
  guint n_implied;

  /* The pieces' offsets count MILL_AVRO_LEAD_BYTES, and then either the rest of @bytes or the range
   * of @source. */
  MillBuffer bytes;
  MillSource *source;
  gint64 offset;
  gsize size_bytes;
  MillAvroCodec codec;
  /* The memory that @source or @messages take for this job alone. */
  gsize held_bytes;
} MillAvroJob;

/* @input and @operands may be NULL. */
MillAvroJob *mill_avro_job_new (const char *name, MillBatch *input, GPtrArray *operands);
void mill_avro_job_free (MillAvroJob *job);

/* Takes the piece's fault. */
void mill_avro_job_add (MillAvroJob *job, const MillAvroPiece *piece);

/* Adds @n_rows of @column, which is the same for all of a job, from the row of @first on. Each
 * starts with @frame_bytes that are not part of its datum. */
void mill_avro_job_add_messages (MillAvroJob *job,
                                 MillColumn *column,
                                 const MillAvroPiece *first,
                                 guint n_rows,
                                 gsize frame_bytes);

/* What one thread keeps from job to job. */
typedef struct
{
  MillAvroDecoder *decoder;
  MillAvroInflater inflater;
  MillBuffer compressed;
  MillBuffer bytes;
  MillBuffer pieces;
} MillAvroWorker;

void mill_avro_worker_clear (MillAvroWorker *worker);

gboolean mill_avro_job_run (MillAvroJob *job,
                            MillAvroWorker *worker,
                            gsize max_block_bytes,
                            MillTurn *turn,
                            GCancellable *cancellable,
                            GError **error);

G_END_DECLS
