#include "config.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "mill-avro-job.h"
#include "mill-avro-scheduler.h"
#include "mill-limits.h"
#include "mill-run-extra.h"

/* A job's bytes, marks and rows should fit in a core's own cache. It has a multiple of the four
 * blocks that are scanned together, unless they are large. */
#define JOB_BYTES (192 * 1024)
#define MAX_JOB_BYTES (2 * 1024 * 1024)
#define MAX_JOB_PIECES MILL_BATCH_ROWS

/* Each file counts as this much of the progress. */
#define FILE_WEIGHT 1000000

struct _MillAvroScheduler
{
  MillStep *step;
  const MillAvroDecoding *decoding;
  gsize max_block_bytes;
  GCancellable *cancellable;
  MillPool *pool;
  MillAvroWorker *workers;
  guint n_workers;
  /* JOB_BYTES, or more where a batch has. Of compressed blocks, a job has half. */
  gsize job_bytes;

  MillBatch *input;
  GPtrArray *operands;
  /* The job that is being filled, and where its latest record starts. */
  MillAvroJob *job;
  gsize record_start;
  guint file_index;
  guint n_files;

  /* The jobs that have not started. Each may keep a file open. */
  gint n_waiting;
  gint max_waiting;

  guint64 n_jobs;
  guint64 n_rows;
  guint64 n_lost_pieces;
  guint64 n_lost_records;
  gboolean has_lost_unknown;
};

static gboolean
work (gpointer job, guint index, MillTurn *turn, gpointer user_data, GError **error)
{
  MillAvroScheduler *scheduler = user_data;
  MillAvroWorker *worker = &scheduler->workers[index];

  g_atomic_int_add (&scheduler->n_waiting, -1);
  if (!worker->decoder)
    worker->decoder = mill_avro_decoder_new (scheduler->decoding, index);
  return mill_avro_job_run (job, worker, scheduler->max_block_bytes, turn, scheduler->cancellable,
                            error);
}

static gboolean
deliver_reject (MillAvroScheduler *scheduler,
                const MillAvroResult *result,
                const MillAvroReject *reject,
                GError **error)
{
  const char *column
      = reject->column < 0
            ? NULL
            : mill_layout_get_field (scheduler->decoding->gathered, (guint) reject->column)->name;

  if (!column)
    {
      scheduler->n_lost_pieces++;
      scheduler->n_lost_records += (guint64) MAX (reject->n_records, 0);
      scheduler->has_lost_unknown |= reject->n_records < 0;
    }
  return mill_step_reject (scheduler->step, result->input, reject->input_row, column,
                           reject->reason, error);
}

static gboolean
fail_enough (GError **error)
{
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH, _ ("the limit on rows is reached"));
  return FALSE;
}

static gboolean
deliver (gpointer data, gpointer user_data, GError **error)
{
  MillAvroScheduler *scheduler = user_data;
  const MillAvroResult *result = data;
  const guint64 n_wanted = scheduler->decoding->max_rows - scheduler->n_rows;

  for (guint i = 0; result->tallies && i < result->tallies->len; i++)
    {
      const MillAvroTally *tally = &g_array_index (result->tallies, MillAvroTally, i);

      mill_step_count_faults (
          scheduler->step,
          mill_layout_get_field (scheduler->decoding->gathered, tally->column)->name, tally->fault,
          tally->n_values, tally->example);
    }
  for (guint i = 0; result->rejects && i < result->rejects->len; i++)
    if (!deliver_reject (scheduler, result, &g_array_index (result->rejects, MillAvroReject, i),
                         error))
      return FALSE;
  if (!result->batch || result->batch->n_rows == 0)
    return TRUE;

  g_autoptr (MillBatch) batch = result->batch->n_rows > n_wanted
                                    ? mill_batch_new_range (result->batch, 0, n_wanted)
                                    : mill_batch_ref (result->batch);
  scheduler->n_rows += batch->n_rows;
  return mill_step_emit (scheduler->step, batch, error)
         && (batch->n_rows < n_wanted || fail_enough (error));
}

MillAvroScheduler *
mill_avro_scheduler_new (MillStep *step,
                         const MillAvroDecoding *decoding,
                         gsize max_block_bytes,
                         GCancellable *cancellable)
{
  static const MillPoolFuncs funcs = { work, deliver, (GDestroyNotify) mill_avro_job_free,
                                       (GDestroyNotify) mill_avro_result_free };
  MillAvroScheduler *scheduler = g_new (MillAvroScheduler, 1);

  *scheduler = (MillAvroScheduler){ step, decoding, max_block_bytes, cancellable,
                                    .n_workers = mill_step_get_n_threads (step) };
  scheduler->job_bytes
      = JOB_BYTES * mill_layout_get_batch_bytes (decoding->layout) / MILL_BATCH_BYTES;
  scheduler->max_waiting = (gint) CLAMP (sysconf (_SC_OPEN_MAX) / 4, 1, G_MAXINT);
  scheduler->workers = g_new0 (MillAvroWorker, scheduler->n_workers);
  scheduler->pool = mill_pool_new (scheduler->n_workers, &funcs, scheduler, cancellable);
  return scheduler;
}

void
mill_avro_scheduler_free (MillAvroScheduler *scheduler)
{
  mill_pool_free (scheduler->pool);
  for (guint i = 0; i < scheduler->n_workers; i++)
    mill_avro_worker_clear (&scheduler->workers[i]);
  g_free (scheduler->workers);
  g_clear_pointer (&scheduler->job, mill_avro_job_free);
  g_clear_pointer (&scheduler->input, mill_batch_unref);
  g_clear_pointer (&scheduler->operands, g_ptr_array_unref);
  g_free (scheduler);
}

/* Whether the first rows may be all that anybody wants, so that reading ahead would be a waste. */
static gboolean
avoids_read_ahead (const MillAvroScheduler *scheduler)
{
  return scheduler->n_jobs < 4
         && (scheduler->decoding->max_rows != G_MAXUINT64
             || mill_step_is_preview (scheduler->step));
}

static gboolean
submit (MillAvroScheduler *scheduler, GError **error)
{
  MillAvroJob *job = g_steal_pointer (&scheduler->job);

  if (!job)
    return TRUE;
  if (scheduler->decoding->max_rows == 0 || job->pieces->len == 0)
    {
      mill_avro_job_free (job);
      return scheduler->decoding->max_rows > 0 || fail_enough (error);
    }

  const gboolean waits = avoids_read_ahead (scheduler);

  scheduler->n_jobs++;
  g_atomic_int_inc (&scheduler->n_waiting);
  return mill_pool_submit (scheduler->pool, job, job->bytes.size_bytes + job->held_bytes, error)
         && (!waits || mill_pool_drain (scheduler->pool, error));
}

static guint
count_pieces (const MillAvroJob *job)
{
  return job->pieces->len + job->n_implied;
}

/* Makes sure that there is a job for pieces of that @name. */
static gboolean
open_job (MillAvroScheduler *scheduler, const char *name, GError **error)
{
  if (scheduler->job && strcmp (scheduler->job->name, name) != 0 && !submit (scheduler, error))
    return FALSE;
  if (!scheduler->job)
    scheduler->job = mill_avro_job_new (name, scheduler->input, scheduler->operands);
  return TRUE;
}

gboolean
mill_avro_scheduler_set_input (MillAvroScheduler *scheduler,
                               MillBatch *input,
                               GPtrArray *operands,
                               GError **error)
{
  const gboolean ok = submit (scheduler, error);

  g_clear_pointer (&scheduler->input, mill_batch_unref);
  g_clear_pointer (&scheduler->operands, g_ptr_array_unref);
  scheduler->input = input ? mill_batch_ref (input) : NULL;
  scheduler->operands = operands ? g_ptr_array_ref (operands) : NULL;
  return ok;
}

void
mill_avro_scheduler_set_file (MillAvroScheduler *scheduler, guint index, guint n_files)
{
  scheduler->file_index = index;
  scheduler->n_files = n_files;
}

void
mill_avro_scheduler_set_progress (MillAvroScheduler *scheduler,
                                  const MillSource *source,
                                  gint64 offset)
{
  const gint64 size_bytes = mill_source_get_size_bytes (source);

  if (scheduler->n_files > 0 && size_bytes > 0)
    mill_step_set_progress (
        scheduler->step,
        (gint64) (FILE_WEIGHT * (scheduler->file_index + (double) offset / (double) size_bytes)),
        FILE_WEIGHT * (gint64) scheduler->n_files);
}

gboolean
mill_avro_scheduler_add_damage (MillAvroScheduler *scheduler,
                                const char *message,
                                guint32 input_row,
                                gint64 n_records,
                                GError **error)
{
  if (!scheduler->job)
    scheduler->job = mill_avro_job_new ("", scheduler->input, scheduler->operands);
  mill_avro_job_add (scheduler->job, &(MillAvroPiece){ .segment = { .n_records = n_records,
                                                                    .input_row = input_row },
                                                       .fault = g_strdup (message) });
  if (scheduler->decoding->skips_damage)
    return count_pieces (scheduler->job) < MAX_JOB_PIECES || submit (scheduler, error);
  return submit (scheduler, error) && mill_pool_drain (scheduler->pool, error);
}

static gboolean
submit_blocks (MillAvroScheduler *scheduler, MillAvroContainer *container, GError **error)
{
  MillAvroJob *job = scheduler->job;

  if (!job)
    return TRUE;
  mill_avro_scheduler_set_progress (scheduler, container->window.source, job->offset);
  job->codec = container->codec;
  job->held_bytes = mill_source_is_random_access (container->window.source) ? 0 : job->size_bytes;
  job->source
      = mill_avro_window_take (&container->window, job->offset, job->size_bytes, &job->offset);
  return submit (scheduler, error);
}

static gboolean
add_block (MillAvroScheduler *scheduler,
           MillAvroContainer *container,
           const MillAvroBlock *block,
           MillAvroPiece *piece,
           GError **error)
{
  if (!scheduler->job)
    {
      scheduler->job = mill_avro_job_new (mill_source_get_name (container->window.source),
                                          scheduler->input, scheduler->operands);
      container->window.keep_from = scheduler->job->offset = block->data_offset;
    }

  MillAvroJob *job = scheduler->job;
  piece->segment.start = MILL_AVRO_LEAD_BYTES + (gsize) (block->data_offset - job->offset);
  piece->segment.end = piece->segment.start + block->data_bytes;
  job->size_bytes = piece->segment.end - MILL_AVRO_LEAD_BYTES;
  mill_avro_job_add (job, piece);

  const guint n_blocks = job->pieces->len;
  const gboolean is_full
      = job->size_bytes >= MAX_JOB_BYTES || n_blocks == MAX_JOB_PIECES
        || avoids_read_ahead (scheduler)
        || (n_blocks % 4 == 0
            && job->size_bytes >= scheduler->job_bytes / (container->codec ? 2 : 1));
  return !is_full || submit_blocks (scheduler, container, error);
}

static gboolean
lose_block (MillAvroScheduler *scheduler,
            MillAvroContainer *container,
            const MillAvroBlock *block,
            const MillAvroPiece *piece,
            const GError *failure,
            GError **error)
{
  const gboolean goes_on = scheduler->decoding->skips_damage;
  gint64 next = 0;

  if (!submit_blocks (scheduler, container, error))
    return FALSE;
  if (!g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    {
      g_propagate_error (error, g_error_copy (failure));
      return FALSE;
    }
  if (goes_on && !mill_avro_container_recover (container, block, &next, error))
    return FALSE;

  /* Its count holds only if no other block was passed over with it. */
  const gboolean is_alone
      = next == block->data_offset + (gint64) block->data_bytes + MILL_AVRO_SYNC_BYTES;
  g_autofree char *after = goes_on
                               ? g_strdup_printf (_ ("; bytes %lld to %lld are skipped"),
                                                  (long long) block->offset, (long long) next - 1)
                               : NULL;
  g_autofree char *place
      = mill_avro_piece_describe (piece, mill_source_get_name (container->window.source), -1);
  g_autofree char *message = g_strconcat (place, ": ", failure->message, after, NULL);

  return mill_avro_scheduler_add_damage (scheduler, message, piece->segment.input_row,
                                         is_alone ? block->n_records : -1, error)
         && submit (scheduler, error);
}

gboolean
mill_avro_scheduler_add_container (MillAvroScheduler *scheduler,
                                   MillAvroContainer *container,
                                   MillAvroProgram *program,
                                   guint32 input_row,
                                   GError **error)
{
  gboolean ok = submit (scheduler, error)
                && (g_atomic_int_get (&scheduler->n_waiting) < scheduler->max_waiting
                    || mill_pool_drain (scheduler->pool, error));

  while (ok)
    {
      g_autoptr (GError) failure = NULL;
      MillAvroBlock block = { 0 };
      const MillAvroFound found = mill_avro_container_next (container, &block, &failure);
      MillAvroPiece piece = { { .n_records = block.n_records, .input_row = input_row },
                              MILL_AVRO_PIECE_BLOCK,
                              program,
                              block.number,
                              block.offset };

      if (found == MILL_AVRO_FOUND_END)
        return submit_blocks (scheduler, container, error);
      ok = failure ? lose_block (scheduler, container, &block, &piece, failure, error)
                   : add_block (scheduler, container, &block, &piece, error);
    }
  return FALSE;
}

static gboolean
submit_if_full (MillAvroScheduler *scheduler, GError **error)
{
  const MillAvroJob *job = scheduler->job;

  return (count_pieces (job) < MAX_JOB_PIECES
          && job->bytes.size_bytes + job->held_bytes < scheduler->job_bytes)
         || submit (scheduler, error);
}

MillBuffer *
mill_avro_scheduler_begin_record (MillAvroScheduler *scheduler, const char *name, GError **error)
{
  if (!open_job (scheduler, name, error))
    return NULL;
  scheduler->record_start = scheduler->job->bytes.size_bytes;
  return &scheduler->job->bytes;
}

gboolean
mill_avro_scheduler_end_record (MillAvroScheduler *scheduler, MillAvroPiece *piece, GError **error)
{
  MillAvroJob *job = scheduler->job;

  piece->segment.start = scheduler->record_start;
  piece->segment.end = job->bytes.size_bytes;
  piece->segment.n_records = piece->kind != MILL_AVRO_PIECE_NULL;
  mill_avro_job_add (job, piece);
  return submit_if_full (scheduler, error);
}

gboolean
mill_avro_scheduler_add_messages (MillAvroScheduler *scheduler,
                                  const char *name,
                                  MillColumn *column,
                                  const MillAvroPiece *first,
                                  guint n_rows,
                                  gsize frame_bytes,
                                  GError **error)
{
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data;

  offsets += first->segment.input_row;
  for (guint done = 0, n; done < n_rows; done += n)
    {
      if (!open_job (scheduler, name, error))
        return FALSE;

      MillAvroJob *job = scheduler->job;
      const guint max_rows = MIN (n_rows - done, MAX_JOB_PIECES - count_pieces (job));
      const gsize shift = job->bytes.size_bytes + job->held_bytes - (gsize) offsets[done];
      MillAvroPiece piece = *first;

      for (n = 1; n < max_rows && shift + (gsize) offsets[done + n] < scheduler->job_bytes;)
        n++;
      piece.segment.input_row += done;
      piece.number += done;
      mill_avro_job_add_messages (job, column, &piece, n, frame_bytes);
      if (!submit_if_full (scheduler, error))
        return FALSE;
    }
  return TRUE;
}

static void
report_losses (const MillAvroScheduler *scheduler)
{
  const unsigned long n_pieces = scheduler->n_lost_pieces, n_records = scheduler->n_lost_records;
  g_autofree char *records = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%lu record", "%lu records", n_records), n_records);

  if (scheduler->has_lost_unknown && n_records == 0)
    mill_step_warn (
        scheduler->step,
        g_dngettext (
            GETTEXT_PACKAGE,
            "skipped %lu damaged part of the input, and lost an unknown number of records",
            "skipped %lu damaged parts of the input, and lost an unknown number of records",
            n_pieces),
        n_pieces);
  else if (scheduler->has_lost_unknown)
    /* Translators: %s is a number of records. */
    mill_step_warn (
        scheduler->step,
        g_dngettext (
            GETTEXT_PACKAGE,
            "skipped %lu damaged part of the input, and lost %s and an unknown number more",
            "skipped %lu damaged parts of the input, and lost %s and an unknown number more",
            n_pieces),
        n_pieces, records);
  else
    mill_step_warn (scheduler->step,
                    g_dngettext (GETTEXT_PACKAGE,
                                 "skipped %lu damaged part of the input, and lost %s",
                                 "skipped %lu damaged parts of the input, and lost %s", n_pieces),
                    n_pieces, records);
}

gboolean
mill_avro_scheduler_drain (MillAvroScheduler *scheduler, gboolean last, GError **error)
{
  const gboolean ok = submit (scheduler, error) && mill_pool_drain (scheduler->pool, error);

  /* The totals are never held back. */
  if (last)
    mill_step_limit_warnings (scheduler->step, -1);
  if (last && scheduler->n_lost_pieces > 0 && !mill_step_has_error_hop (scheduler->step))
    report_losses (scheduler);
  return ok;
}
