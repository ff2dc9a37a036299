#include "config.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "mill-avro-datums.h"
#include "mill-avro-job.h"
#include "mill-avro-scheduler.h"
#include "mill-limits.h"
#include "mill-run-extra.h"

/* A job's bytes, marks and rows should fit in a core's own cache. It has a multiple of the four
 * blocks that are scanned together, unless they are large. */
#define JOB_BYTES (192 * 1024)
#define COMPRESSED_JOB_BYTES (96 * 1024)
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
  MillAvroScheduler *feed = user_data;
  MillAvroWorker *worker = &feed->workers[index];

  g_atomic_int_add (&feed->n_waiting, -1);
  if (!worker->decoder)
    worker->decoder = mill_avro_decoder_new (feed->decoding, index);
  return mill_avro_job_run (job, worker, feed->max_block_bytes, turn, feed->cancellable, error);
}

static gboolean
deliver_reject (MillAvroScheduler *feed,
                const MillAvroResult *result,
                const MillAvroReject *reject,
                GError **error)
{
  const char *column
      = reject->column < 0
            ? NULL
            : mill_layout_get_field (feed->decoding->layout, (guint) reject->column)->name;

  if (!column)
    {
      feed->n_lost_pieces++;
      feed->n_lost_records += (guint64) MAX (reject->n_records, 0);
      feed->has_lost_unknown |= reject->n_records < 0;
    }
  return mill_step_reject (feed->step, result->input, reject->input_row, column, reject->reason,
                           error);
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
  MillAvroScheduler *feed = user_data;
  const MillAvroResult *result = data;
  const guint64 n_wanted = feed->decoding->max_rows - feed->n_rows;

  for (guint i = 0; result->tallies && i < result->tallies->len; i++)
    {
      const MillAvroTally *tally = &g_array_index (result->tallies, MillAvroTally, i);

      mill_step_count_faults (feed->step,
                              mill_layout_get_field (feed->decoding->layout, tally->column)->name,
                              tally->fault, tally->n_values, tally->example);
    }
  for (guint i = 0; result->rejects && i < result->rejects->len; i++)
    if (!deliver_reject (feed, result, &g_array_index (result->rejects, MillAvroReject, i), error))
      return FALSE;
  if (!result->batch || result->batch->n_rows == 0)
    return TRUE;

  g_autoptr (MillBatch) batch = result->batch->n_rows > n_wanted
                                    ? mill_batch_new_range (result->batch, 0, n_wanted)
                                    : mill_batch_ref (result->batch);
  feed->n_rows += batch->n_rows;
  return mill_step_emit (feed->step, batch, error)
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
  MillAvroScheduler *feed = g_new (MillAvroScheduler, 1);

  *feed = (MillAvroScheduler){ step, decoding, max_block_bytes, cancellable,
                               .n_workers = mill_step_get_n_threads (step) };
  feed->max_waiting = (gint) CLAMP (sysconf (_SC_OPEN_MAX) / 4, 1, G_MAXINT);
  feed->workers = g_new0 (MillAvroWorker, feed->n_workers);
  feed->pool = mill_pool_new (feed->n_workers, &funcs, feed, cancellable);
  return feed;
}

void
mill_avro_scheduler_free (MillAvroScheduler *feed)
{
  mill_pool_free (feed->pool);
  for (guint i = 0; i < feed->n_workers; i++)
    mill_avro_worker_clear (&feed->workers[i]);
  g_free (feed->workers);
  g_clear_pointer (&feed->job, mill_avro_job_free);
  g_clear_pointer (&feed->input, mill_batch_unref);
  g_clear_pointer (&feed->operands, g_ptr_array_unref);
  g_free (feed);
}

/* Whether the first rows may be all that anybody wants, so that reading ahead would be a waste. */
static gboolean
is_hesitant (const MillAvroScheduler *feed)
{
  return feed->n_jobs < 4
         && (feed->decoding->max_rows != G_MAXUINT64 || mill_step_is_preview (feed->step));
}

static gboolean
submit (MillAvroScheduler *feed, GError **error)
{
  MillAvroJob *job = g_steal_pointer (&feed->job);

  if (!job)
    return TRUE;
  if (feed->decoding->max_rows == 0 || job->pieces->len == 0)
    {
      mill_avro_job_free (job);
      return feed->decoding->max_rows > 0 || fail_enough (error);
    }

  const gboolean waits = is_hesitant (feed);

  feed->n_jobs++;
  g_atomic_int_inc (&feed->n_waiting);
  return mill_pool_submit (feed->pool, job, job->bytes.size_bytes + job->held_bytes, error)
         && (!waits || mill_pool_drain (feed->pool, error));
}

/* Makes sure that there is a job for pieces of that @name. */
static gboolean
open_job (MillAvroScheduler *feed, const char *name, GError **error)
{
  if (feed->job && strcmp (feed->job->name, name) != 0 && !submit (feed, error))
    return FALSE;
  if (!feed->job)
    feed->job = mill_avro_job_new (name, feed->input, feed->operands);
  return TRUE;
}

gboolean
mill_avro_scheduler_set_input (MillAvroScheduler *feed,
                               MillBatch *input,
                               GPtrArray *operands,
                               GError **error)
{
  const gboolean ok = submit (feed, error);

  g_clear_pointer (&feed->input, mill_batch_unref);
  g_clear_pointer (&feed->operands, g_ptr_array_unref);
  feed->input = input ? mill_batch_ref (input) : NULL;
  feed->operands = operands ? g_ptr_array_ref (operands) : NULL;
  return ok;
}

void
mill_avro_scheduler_set_progress (MillAvroScheduler *feed, guint index, guint n_files)
{
  feed->file_index = index;
  feed->n_files = n_files;
}

static void
report_progress (MillAvroScheduler *feed, const MillSource *source, gint64 offset)
{
  const gint64 size_bytes = mill_source_get_size_bytes (source);

  if (feed->n_files > 0 && size_bytes > 0)
    mill_step_set_progress (
        feed->step,
        (gint64) (FILE_WEIGHT * (feed->file_index + (double) offset / (double) size_bytes)),
        FILE_WEIGHT * (gint64) feed->n_files);
}

gboolean
mill_avro_scheduler_add_failure (MillAvroScheduler *feed,
                                 GError *failure,
                                 guint32 input_row,
                                 gint64 n_records,
                                 GError **error)
{
  if (!g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    {
      g_propagate_error (error, failure);
      return FALSE;
    }

  if (!feed->job)
    feed->job = mill_avro_job_new ("", feed->input, feed->operands);
  mill_avro_job_add (
      feed->job, &(MillAvroPiece){ .segment = { .n_records = n_records, .input_row = input_row },
                                   .fault = g_strdup (failure->message) });
  g_error_free (failure);
  if (feed->decoding->skips_damage)
    return feed->job->pieces->len < MAX_JOB_PIECES || submit (feed, error);
  return submit (feed, error) && mill_pool_drain (feed->pool, error);
}

/* Puts a sentence after the message of a MILL_ERROR_DATA, and the place before it. */
static void
locate (GError *failure, const MillAvroPiece *piece, const char *name, const char *after)
{
  if (!g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    return;

  g_autofree char *place = piece ? mill_avro_piece_describe (piece, name, -1) : g_strdup (name),
                  *reason = failure->message;
  failure->message = g_strconcat (place, ": ", reason, after, NULL);
}

static gboolean
submit_blocks (MillAvroScheduler *feed, MillAvroContainer *container, GError **error)
{
  MillAvroJob *job = feed->job;

  if (!job)
    return TRUE;
  report_progress (feed, container->window.source, job->offset);
  job->codec = container->codec;
  job->held_bytes = mill_source_is_random_access (container->window.source) ? 0 : job->size_bytes;
  job->source
      = mill_avro_window_take (&container->window, job->offset, job->size_bytes, &job->offset);
  return submit (feed, error);
}

static gboolean
add_block (MillAvroScheduler *feed,
           MillAvroContainer *container,
           const MillAvroBlock *block,
           MillAvroPiece *piece,
           GError **error)
{
  if (!feed->job)
    {
      feed->job = mill_avro_job_new (mill_source_get_name (container->window.source), feed->input,
                                     feed->operands);
      container->window.keep_from = feed->job->offset = block->data_offset;
    }

  MillAvroJob *job = feed->job;
  piece->segment.start = MILL_AVRO_LEAD_BYTES + (gsize) (block->data_offset - job->offset);
  piece->segment.end = piece->segment.start + block->data_bytes;
  job->size_bytes = piece->segment.end - MILL_AVRO_LEAD_BYTES;
  mill_avro_job_add (job, piece);

  const guint n_blocks = job->pieces->len;
  const gboolean is_full
      = job->size_bytes >= MAX_JOB_BYTES || n_blocks == MAX_JOB_PIECES || is_hesitant (feed)
        || (n_blocks % 4 == 0
            && job->size_bytes >= (container->codec ? COMPRESSED_JOB_BYTES : JOB_BYTES));
  return !is_full || submit_blocks (feed, container, error);
}

/* Takes @failure. */
static gboolean
lose_block (MillAvroScheduler *feed,
            MillAvroContainer *container,
            const MillAvroBlock *block,
            const MillAvroPiece *piece,
            GError *failure,
            GError **error)
{
  const gboolean goes_on
      = feed->decoding->skips_damage && g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA);
  gint64 next = 0;

  if (!submit_blocks (feed, container, error)
      || (goes_on && !mill_avro_container_recover (container, block, &next, error)))
    {
      g_error_free (failure);
      return FALSE;
    }

  /* Its count holds only if no other block was passed over with it. */
  const gboolean is_alone
      = next == block->data_offset + (gint64) block->data_bytes + MILL_AVRO_SYNC_BYTES;
  g_autofree char *after = goes_on
                               ? g_strdup_printf (_ ("; bytes %lld to %lld are skipped"),
                                                  (long long) block->offset, (long long) next - 1)
                               : NULL;

  locate (failure, piece, mill_source_get_name (container->window.source), after);
  return mill_avro_scheduler_add_failure (feed, failure, piece->segment.input_row,
                                          is_alone ? block->n_records : -1, error)
         && submit (feed, error);
}

gboolean
mill_avro_scheduler_add_container (MillAvroScheduler *feed,
                                   MillAvroContainer *container,
                                   MillAvroProgram *program,
                                   guint32 input_row,
                                   GError **error)
{
  gboolean ok = submit (feed, error)
                && (g_atomic_int_get (&feed->n_waiting) < feed->max_waiting
                    || mill_pool_drain (feed->pool, error));

  while (ok)
    {
      GError *failure = NULL;
      MillAvroBlock block = { 0 };
      const MillAvroFound found = mill_avro_container_next (container, &block, &failure);
      MillAvroPiece piece = { { .n_records = block.n_records, .input_row = input_row },
                              MILL_AVRO_PIECE_BLOCK,
                              program,
                              block.number,
                              block.offset };

      if (found == MILL_AVRO_FOUND_END)
        return submit_blocks (feed, container, error);
      ok = failure ? lose_block (feed, container, &block, &piece, failure, error)
                   : add_block (feed, container, &block, &piece, error);
    }
  return FALSE;
}

static gboolean
submit_if_full (MillAvroScheduler *feed, GError **error)
{
  return (feed->job->pieces->len < MAX_JOB_PIECES && feed->job->bytes.size_bytes < JOB_BYTES)
         || submit (feed, error);
}

MillBuffer *
mill_avro_scheduler_begin_record (MillAvroScheduler *feed, const char *name, GError **error)
{
  if (!open_job (feed, name, error))
    return NULL;
  feed->record_start = feed->job->bytes.size_bytes;
  return &feed->job->bytes;
}

gboolean
mill_avro_scheduler_end_record (MillAvroScheduler *feed, MillAvroPiece *piece, GError **error)
{
  MillAvroJob *job = feed->job;

  piece->segment.start = feed->record_start;
  piece->segment.end = job->bytes.size_bytes;
  piece->segment.n_records = piece->kind != MILL_AVRO_PIECE_NULL;
  mill_avro_job_add (job, piece);
  return submit_if_full (feed, error);
}

gboolean
mill_avro_scheduler_add_messages (MillAvroScheduler *feed,
                                  const char *name,
                                  const MillColumn *column,
                                  const MillAvroPiece *first,
                                  guint n_rows,
                                  gsize frame_bytes,
                                  GError **error)
{
  const gint32 *offsets = (const gint32 *) (gconstpointer) column->values.data;

  offsets += first->segment.input_row;
  for (guint done = 0, n; done < n_rows; done += n)
    {
      if (!open_job (feed, name, error))
        return FALSE;

      MillAvroJob *job = feed->job;
      const guint max_rows = MIN (n_rows - done, MAX_JOB_PIECES - job->pieces->len);
      const gsize shift = job->bytes.size_bytes - (gsize) offsets[done];

      for (n = 1; n < max_rows && shift + (gsize) offsets[done + n] < JOB_BYTES;)
        n++;
      mill_buffer_append (&job->bytes, column->data.data + offsets[done],
                          (gsize) (offsets[done + n] - offsets[done]));

      MillAvroPiece *piece = mill_avro_job_extend (job, first->program, n);
      for (guint i = done; i < done + n; i++)
        *piece++
            = (MillAvroPiece){ { shift + (gsize) offsets[i] + frame_bytes,
                                 shift + (gsize) offsets[i + 1], 1, first->segment.input_row + i },
                               MILL_AVRO_PIECE_MESSAGE,
                               first->program,
                               first->number + i,
                               first->position };
      if (!submit_if_full (feed, error))
        return FALSE;
    }
  return TRUE;
}

static const char *
get_hint (MillAvroDatums *datums)
{
  gsize n = 0;
  const guint8 *bytes
      = datums->offset == 0 ? mill_avro_window_peek (&datums->window, 0, 1, &n, NULL) : NULL;

  return bytes ? mill_avro_get_format_hint (bytes, n) : "";
}

gboolean
mill_avro_scheduler_add_datums (MillAvroScheduler *feed,
                                MillSource *source,
                                const MillAvroJsonEncoder *json,
                                const MillAvroType *writer,
                                MillAvroProgram *program,
                                guint32 input_row,
                                GError **error)
{
  const char *name = mill_source_get_name (source);
  const gboolean is_json = json != NULL;
  g_auto (MillAvroDatums) datums = { 0 };

  mill_avro_datums_init (&datums, source, feed->max_block_bytes, feed->cancellable);
  if (is_json)
    datums.json = (MillAvroJsonEncoder){ json->style, json->options };
  for (MillBuffer *out; (out = mill_avro_scheduler_begin_record (feed, name, error));)
    {
      const gint64 offset = datums.offset;
      GError *failure = NULL;
      const gboolean has_datum
          = (is_json ? mill_avro_datums_read_json : mill_avro_datums_read_binary) (&datums, writer,
                                                                                   out, &failure);
      MillAvroPiece piece = { { .input_row = input_row },
                              is_json ? MILL_AVRO_PIECE_JSON_DATUM : MILL_AVRO_PIECE_DATUM,
                              program,
                              datums.number,
                              is_json ? (gint64) datums.line : offset };

      if (datums.number % MAX_JOB_PIECES == 0)
        report_progress (feed, source, offset);
      if (!has_datum && !failure)
        return TRUE;
      if (failure && !is_json)
        {
          locate (
              failure, &piece, name,
              feed->decoding->skips_damage ? _ (
                  "; nothing tells where the next datum starts, so the rest of the file is skipped")
                                           : get_hint (&datums));
          return mill_avro_scheduler_add_failure (feed, failure, input_row, -1, error);
        }
      if (failure)
        locate (failure, NULL, name, NULL);
      if (!(failure ? mill_avro_scheduler_add_failure (feed, failure, input_row, 1, error)
                    : mill_avro_scheduler_end_record (feed, &piece, error)))
        break;
    }
  return FALSE;
}

static void
report_losses (const MillAvroScheduler *feed)
{
  const unsigned long n_pieces = feed->n_lost_pieces, n_records = feed->n_lost_records;
  g_autofree char *records = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%lu record", "%lu records", n_records), n_records);

  if (feed->has_lost_unknown && n_records == 0)
    mill_step_warn (
        feed->step,
        g_dngettext (
            GETTEXT_PACKAGE,
            "skipped %lu damaged part of the input, and lost an unknown number of records",
            "skipped %lu damaged parts of the input, and lost an unknown number of records",
            n_pieces),
        n_pieces);
  else if (feed->has_lost_unknown)
    /* Translators: %s is a number of records. */
    mill_step_warn (
        feed->step,
        g_dngettext (
            GETTEXT_PACKAGE,
            "skipped %lu damaged part of the input, and lost %s and an unknown number more",
            "skipped %lu damaged parts of the input, and lost %s and an unknown number more",
            n_pieces),
        n_pieces, records);
  else
    mill_step_warn (feed->step,
                    g_dngettext (GETTEXT_PACKAGE,
                                 "skipped %lu damaged part of the input, and lost %s",
                                 "skipped %lu damaged parts of the input, and lost %s", n_pieces),
                    n_pieces, records);
}

gboolean
mill_avro_scheduler_drain (MillAvroScheduler *feed, gboolean last, GError **error)
{
  const gboolean ok = submit (feed, error) && mill_pool_drain (feed->pool, error);

  /* The totals are never held back. */
  if (last)
    mill_step_limit_warnings (feed->step, -1);
  if (last && feed->n_lost_pieces > 0 && !mill_step_has_error_hop (feed->step))
    report_losses (feed);
  return ok;
}
