#include "config.h"

#include "mill-avro-job.h"

/* Blocks are decoded once this much has come out of them. */
#define INFLATED_BYTES (2 * 1024 * 1024)

/* Messages in neighbouring rows, of which the job's piece @index is the first. */
typedef struct
{
  guint index;
  guint n_rows;
  gsize frame_bytes;
} Run;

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

static void
free_faults (MillAvroPiece *pieces, gsize n_pieces)
{
  for (gsize i = 0; i < n_pieces; i++)
    if (G_UNLIKELY (pieces[i].fault))
      g_free (pieces[i].fault);
}

void
mill_avro_job_free (MillAvroJob *job)
{
  g_free (job->name);
  g_clear_pointer (&job->input, mill_batch_unref);
  g_clear_pointer (&job->operands, g_ptr_array_unref);
  g_clear_pointer (&job->messages, mill_column_unref);
  g_clear_pointer (&job->runs, g_array_unref);
  free_faults ((gpointer) job->pieces->data, job->pieces->len);
  g_array_unref (job->pieces);
  g_ptr_array_unref (job->programs);
  mill_buffer_clear (&job->bytes);
  g_clear_pointer (&job->source, mill_source_unref);
  g_free (job);
}

void
mill_avro_job_add (MillAvroJob *job, const MillAvroPiece *piece)
{
  GPtrArray *programs = job->programs;

  if (piece->program
      && (programs->len == 0 || programs->pdata[programs->len - 1] != piece->program))
    g_ptr_array_add (programs, mill_avro_program_ref (piece->program));
  g_array_append_vals (job->pieces, piece, 1);
}

void
mill_avro_job_add_messages (MillAvroJob *job,
                            MillColumn *column,
                            const MillAvroPiece *first,
                            guint n_rows,
                            gsize frame_bytes)
{
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data;
  const guint32 row = first->segment.input_row;

  if (!job->messages)
    {
      job->messages = mill_column_ref (column);
      job->runs = g_array_new (FALSE, FALSE, sizeof (Run));
    }
  g_array_append_vals (job->runs, &(Run){ job->pieces->len, n_rows, frame_bytes }, 1);
  mill_avro_job_add (job, first);
  job->n_implied += n_rows - 1;
  job->held_bytes += (gsize) (offsets[row + n_rows] - offsets[row]);
}

void
mill_avro_worker_clear (MillAvroWorker *worker)
{
  g_clear_pointer (&worker->decoder, mill_avro_decoder_free);
  mill_avro_inflater_clear (&worker->inflater);
  mill_buffer_clear (&worker->compressed);
  mill_buffer_clear (&worker->bytes);
  mill_buffer_clear (&worker->pieces);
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

/* Copies the run's bytes to the end of @bytes, and writes a piece for each of its messages. */
static void
unfold_run (const MillAvroJob *job, const Run *run, MillBuffer *bytes, MillAvroPiece *pieces)
{
  const MillAvroPiece first = g_array_index (job->pieces, MillAvroPiece, run->index);
  const guint32 row = first.segment.input_row;
  const gint32 *offsets = (const gint32 *) (gconstpointer) job->messages->values.data + row;
  const gsize shift = bytes->size_bytes - (gsize) offsets[0];

  mill_buffer_append (bytes, job->messages->data.data + offsets[0],
                      (gsize) (offsets[run->n_rows] - offsets[0]));
  for (guint i = 0; i < run->n_rows; i++)
    pieces[i] = (MillAvroPiece){
      { shift + (gsize) offsets[i] + run->frame_bytes, shift + (gsize) offsets[i + 1], 1, row + i },
      MILL_AVRO_PIECE_MESSAGE,
      first.program,
      first.number + i,
      first.position,
    };
}

static gboolean
decode_messages (MillAvroJob *job, MillAvroWorker *worker, GError **error)
{
  const guint n_pieces = job->pieces->len + job->n_implied;
  MillAvroPiece *pieces
      = (gpointer) mill_buffer_reserve (&worker->pieces, n_pieces * sizeof (MillAvroPiece));
  MillAvroPiece *own = (gpointer) job->pieces->data, *next = pieces;
  const Run *run = (gconstpointer) job->runs->data, *const end = run + job->runs->len;

  restart (&worker->bytes, job->bytes.size_bytes + job->held_bytes);
  mill_buffer_append (&worker->bytes, job->bytes.data + MILL_AVRO_LEAD_BYTES,
                      job->bytes.size_bytes - MILL_AVRO_LEAD_BYTES);
  for (guint i = 0; i < job->pieces->len; i++)
    if (run < end && run->index == i)
      {
        unfold_run (job, run, &worker->bytes, next);
        next += run++->n_rows;
      }
    else
      {
        *next++ = own[i];
        own[i].fault = NULL;
      }

  const gboolean ok
      = mill_avro_decoder_decode (worker->decoder, &worker->bytes, pieces, n_pieces, error);
  free_faults (pieces, n_pieces);
  return ok;
}

static gboolean
decode (MillAvroJob *job,
        MillAvroWorker *worker,
        gsize max_block_bytes,
        GCancellable *cancellable,
        GError **error)
{
  if (job->messages)
    return decode_messages (job, worker, error);
  if (job->source && job->codec)
    return read_range (job, &worker->compressed, cancellable, error)
           && decode_compressed (job, worker, max_block_bytes, cancellable, error);
  return (!job->source || read_range (job, &worker->bytes, cancellable, error))
         && mill_avro_decoder_decode (worker->decoder, job->source ? &worker->bytes : &job->bytes,
                                      (gpointer) job->pieces->data, job->pieces->len, error);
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

  mill_avro_decoder_begin (worker->decoder, &context, turn);
  return decode (job, worker, max_block_bytes, cancellable, error)
         && mill_avro_decoder_end (worker->decoder, error);
}
