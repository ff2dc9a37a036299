#include "config.h"

#include "mill-avro-json-ahead.h"
#include "mill-pool.h"

/* A job has the lines that follow the line ends in so many bytes. It reads on to end the last. */
#define RANGE_BYTES (256 * 1024)
#define OVERLAP_BYTES (16 * 1024)

typedef struct
{
  MillAvroJsonEncoder encoder;
  MillBuffer text;
} Worker;

typedef struct
{
  MillSource *source;
  const MillAvroType *type;
  Worker *workers;
  MillAvroJsonRunFunc func;
  gpointer user_data;
  GCancellable *cancellable;
} ReadAhead;

static void
free_run (gpointer data)
{
  MillAvroJsonRun *run = data;

  mill_buffer_clear (&run->bytes);
  g_array_unref (run->ends);
  g_free (run);
}

/* Transcodes from the line end at @at on, for as long as each line is one datum on the fast path.
 * @text is the file from @offset on. */
static void
transcode_lines (const ReadAhead *ahead,
                 Worker *worker,
                 gint64 offset,
                 const char *at,
                 MillAvroJsonRun *run)
{
  const char *const text = (const char *) worker->text.data, *const end
                                                             = text + worker->text.size_bytes;

  run->start = offset + (at - text) - (at > text && at[-1] == '\r');
  while (at < end && at < text + RANGE_BYTES && *at == '\n')
    {
      const char *line = at + 1;

      if (line == end || g_ascii_isspace (*line))
        return;
      at = mill_avro_json_encode_fast (&worker->encoder, ahead->type, line, end, &run->bytes);
      if (!at || at == end || memchr (line, '\n', (gsize) (at - line)))
        return;
      g_array_append_vals (run->ends, &(guint32){ (guint32) run->bytes.size_bytes }, 1);
      run->line_offset = offset + (line - text);
      run->end = offset + (at - text);
      at += *at == '\r';
    }
}

/* A file that cannot be read is for the reader to report, when it comes there. */
static gboolean
work (gpointer job, guint index, MillTurn *turn, gpointer user_data, GError **error)
{
  const ReadAhead *ahead = user_data;
  Worker *worker = &ahead->workers[index];
  const gint64 offset = *(gint64 *) job;
  const gsize size_bytes = (gsize) MIN (RANGE_BYTES + OVERLAP_BYTES,
                                        mill_source_get_size_bytes (ahead->source) - offset);

  worker->text.size_bytes = 0;

  guint8 *text = mill_buffer_reserve (&worker->text, size_bytes);
  const gssize n = mill_source_read (ahead->source, offset, text, size_bytes, size_bytes,
                                     ahead->cancellable, NULL);
  const char *first = n > 0 ? memchr (text, '\n', MIN ((gsize) n, RANGE_BYTES)) : NULL;

  if (!first)
    return TRUE;

  MillAvroJsonRun *run = g_new0 (MillAvroJsonRun, 1);

  worker->text.size_bytes = (gsize) n;
  run->ends = g_array_new (FALSE, FALSE, sizeof (guint32));
  transcode_lines (ahead, worker, offset, first, run);
  return mill_turn_yield (turn, run, run->bytes.size_bytes, error);
}

static gboolean
deliver (gpointer result, gpointer user_data, GError **error)
{
  const ReadAhead *ahead = user_data;
  const MillAvroJsonRun *run = result;

  return run->ends->len == 0 || ahead->func (run, ahead->user_data, error);
}

gboolean
mill_avro_json_read_ahead (MillSource *source,
                           const MillAvroType *type,
                           const MillAvroJsonEncoder *model,
                           guint n_threads,
                           MillAvroJsonRunFunc func,
                           gpointer user_data,
                           GCancellable *cancellable,
                           GError **error)
{
  static const MillPoolFuncs funcs = { work, deliver, g_free, free_run };
  const gint64 size_bytes
      = mill_source_is_random_access (source) ? mill_source_get_size_bytes (source) : 0;

  if (n_threads == 1 || size_bytes < 2 * RANGE_BYTES)
    return TRUE;

  g_autofree Worker *workers = g_new0 (Worker, n_threads);
  ReadAhead ahead = { source, type, workers, func, user_data, cancellable };
  MillPool *pool = mill_pool_new (n_threads, &funcs, &ahead, cancellable);
  gboolean ok = TRUE;

  for (guint i = 0; i < n_threads; i++)
    workers[i].encoder = (MillAvroJsonEncoder){ model->style, model->options };
  for (gint64 offset = 0; ok && offset < size_bytes; offset += RANGE_BYTES)
    ok = mill_pool_submit (pool, g_memdup2 (&offset, sizeof offset), 0, error);
  ok = ok && mill_pool_drain (pool, error);

  mill_pool_free (pool);
  for (guint i = 0; i < n_threads; i++)
    {
      mill_avro_json_encoder_clear (&workers[i].encoder);
      mill_buffer_clear (&workers[i].text);
    }
  return ok;
}
