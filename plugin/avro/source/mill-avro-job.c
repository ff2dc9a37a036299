#include "config.h"

#include "mill-avro-job.h"

/* Blocks are decoded once this much has come out of them. */
#define INFLATED_BYTES (2 * 1024 * 1024)

/* Empties @bytes but for the zeros that lead, and makes room for @n_bytes and the scan's padding.
 */
static guint8 *
restart (MillBuffer *bytes, gsize n_bytes)
{
  bytes->size_bytes = 0;
  memset (mill_buffer_reserve (bytes, MILL_AVRO_LEAD_BYTES + n_bytes + 2 * MILL_AVRO_PADDING_BYTES),
          0, MILL_AVRO_LEAD_BYTES);
  bytes->size_bytes = MILL_AVRO_LEAD_BYTES;
  return bytes->data + MILL_AVRO_LEAD_BYTES;
}

MillAvroJob *
mill_avro_job_new (const char *name, MillBatch *input, GPtrArray *operands)
{
  MillAvroJob *job = g_new0 (MillAvroJob, 1);

  job->name = g_strdup (name);
  job->input = input ? mill_batch_ref (input) : NULL;
  job->operands = operands ? g_ptr_array_ref (operands) : NULL;
  job->pieces = g_array_new (FALSE, FALSE, sizeof (MillAvroPiece));
  job->programs = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_program_unref);
  restart (&job->bytes, 0);
  return job;
}

void
mill_avro_job_free (MillAvroJob *job)
{
  g_free (job->name);
  g_clear_pointer (&job->input, mill_batch_unref);
  g_clear_pointer (&job->operands, g_ptr_array_unref);
  for (guint i = 0; i < job->pieces->len; i++)
    if (G_UNLIKELY (g_array_index (job->pieces, MillAvroPiece, i).fault))
      g_free (g_array_index (job->pieces, MillAvroPiece, i).fault);
  g_array_unref (job->pieces);
  g_ptr_array_unref (job->programs);
  mill_buffer_clear (&job->bytes);
  g_clear_pointer (&job->source, mill_source_unref);
  g_free (job);
}

MillAvroPiece *
mill_avro_job_extend (MillAvroJob *job, MillAvroProgram *program, guint n_pieces)
{
  GPtrArray *programs = job->programs;

  if (program && (programs->len == 0 || programs->pdata[programs->len - 1] != program))
    g_ptr_array_add (programs, mill_avro_program_ref (program));
  g_array_set_size (job->pieces, job->pieces->len + n_pieces);
  return &g_array_index (job->pieces, MillAvroPiece, job->pieces->len - n_pieces);
}

void
mill_avro_job_add (MillAvroJob *job, const MillAvroPiece *piece)
{
  *mill_avro_job_extend (job, piece->program, 1) = *piece;
}

void
mill_avro_worker_clear (MillAvroWorker *worker)
{
  g_clear_pointer (&worker->decoder, mill_avro_decoder_free);
  mill_avro_inflater_clear (&worker->inflater);
  mill_buffer_clear (&worker->compressed);
  mill_buffer_clear (&worker->bytes);
}

static gboolean
read_range (const MillAvroJob *job, MillBuffer *bytes, GCancellable *cancellable, GError **error)
{
  guint8 *to = restart (bytes, job->size_bytes);

  bytes->size_bytes += job->size_bytes;
  return mill_source_read (job->source, job->offset, to, job->size_bytes, job->size_bytes,
                           cancellable, error)
         >= 0;
}

static void
inflate_piece (const MillAvroJob *job,
               MillAvroWorker *worker,
               MillAvroPiece *piece,
               gsize max_bytes)
{
  MillAvroSegment *segment = &piece->segment;
  const guint8 *compressed = worker->compressed.data + segment->start;
  const gsize size_bytes = segment->end - segment->start;
  g_autoptr (GError) error = NULL;

  segment->start = worker->bytes.size_bytes;
  if (!mill_avro_inflate (&worker->inflater, job->codec, compressed, size_bytes, max_bytes,
                          &worker->bytes, &error))
    {
      g_autofree char *place = mill_avro_piece_describe (piece, job->name, -1);
      piece->fault = g_strconcat (place, ": ", error->message, NULL);
    }
  segment->end = worker->bytes.size_bytes;
}

static gboolean
decode_compressed (MillAvroJob *job,
                   MillAvroWorker *worker,
                   gsize max_bytes,
                   GCancellable *cancellable,
                   GError **error)
{
  MillAvroPiece *pieces = (gpointer) job->pieces->data;

  for (guint first = 0, next = 0; first < job->pieces->len; first = next)
    {
      restart (&worker->bytes, 0);
      for (; next < job->pieces->len && worker->bytes.size_bytes < INFLATED_BYTES; next++)
        if (!pieces[next].fault)
          inflate_piece (job, worker, &pieces[next], max_bytes);
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !mill_avro_decoder_decode (worker->decoder, &worker->bytes, pieces + first,
                                        next - first, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
mill_avro_job_run (MillAvroJob *job,
                   MillAvroWorker *worker,
                   gsize max_block_bytes,
                   MillTurn *turn,
                   GCancellable *cancellable,
                   GError **error)
{
  const MillAvroContext context
      = { job->name, job->input,
          job->operands ? (MillColumn *const *) job->operands->pdata : NULL };
  MillBuffer *bytes = !job->source ? &job->bytes
                      : job->codec ? &worker->compressed
                                   : &worker->bytes;

  mill_avro_decoder_begin (worker->decoder, &context, turn);
  return (!job->source || read_range (job, bytes, cancellable, error))
         && (bytes == &worker->compressed
                 ? decode_compressed (job, worker, max_block_bytes, cancellable, error)
                 : mill_avro_decoder_decode (worker->decoder, bytes, (gpointer) job->pieces->data,
                                             job->pieces->len, error))
         && mill_avro_decoder_end (worker->decoder, error);
}
