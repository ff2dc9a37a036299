#include "config.h"

#include "mill-basic-text-pump.h"

#include "mill-pool.h"
#include "mill-writer-table.h"

/* A smaller batch is not worth waking a thread, and rows that trickle in should show at once. */
#define SHARED_BATCH_BYTES ((gsize) 16 * 1024)

struct _MillTextPump
{
  const MillWriterStyle *style;
  MillTextFile *file;
  GCancellable *cancellable;
  MillTableWriter *table;

  guint n_workers;
  /* Each worker makes its own when it first needs it. */
  MillWriter **writers;
  MillPool *pool;
  /* The pieces that are not in use, the last used first. */
  GAsyncQueue *spare;
};

typedef struct
{
  MillTextPump *pump;
  MillBuffer text;
} Piece;

static Piece *
take_piece (MillTextPump *self)
{
  Piece *piece = g_async_queue_try_pop (self->spare);

  if (piece == NULL)
    piece = g_new0 (Piece, 1);
  piece->pump = self;
  piece->text.size_bytes = 0;
  return piece;
}

static void
return_piece (gpointer data)
{
  Piece *piece = data;

  if (piece->text.capacity_bytes > 16 * MILL_TEXT_PIECE_BYTES)
    mill_buffer_clear (&piece->text);
  g_async_queue_push_front (piece->pump->spare, piece);
}

static void
free_piece (gpointer data)
{
  mill_buffer_clear (&((Piece *) data)->text);
  g_free (data);
}

static gboolean
write_piece (gpointer result, gpointer user_data, GError **error)
{
  MillTextPump *self = user_data;

  return mill_text_file_write (self->file, &((Piece *) result)->text, self->cancellable, error);
}

static gboolean
write_and_return (Piece *piece, GError **error)
{
  const gboolean ok = write_piece (piece, piece->pump, error);

  return_piece (piece);
  return ok;
}

/* Sends each piece to @turn or, with none, straight to the file. */
typedef struct
{
  MillTextSink sink;
  MillTextPump *pump;
  MillTurn *turn;
  Piece *piece;
} PieceSink;

static void
start_piece (PieceSink *out)
{
  out->piece = take_piece (out->pump);
  out->sink.text = &out->piece->text;
}

static gboolean
end_piece (PieceSink *out, GError **error)
{
  Piece *piece = g_steal_pointer (&out->piece);

  return out->turn != NULL ? mill_turn_yield (out->turn, piece, piece->text.size_bytes, error)
                           : write_and_return (piece, error);
}

static gboolean
drain_sink (MillTextSink *sink, GError **error)
{
  if (!end_piece ((PieceSink *) sink, error))
    return FALSE;
  start_piece ((PieceSink *) sink);
  return TRUE;
}

static gboolean
format_batch (gpointer job, guint worker, MillTurn *turn, gpointer user_data, GError **error)
{
  MillTextPump *self = user_data;
  MillWriter **writer = &self->writers[worker];
  PieceSink out = { { .drain = drain_sink }, self, turn };

  if (self->table == NULL && *writer == NULL
      && (*writer = mill_writer_new (self->style, error)) == NULL)
    return FALSE;
  start_piece (&out);
  if (self->table != NULL ? mill_table_writer_append_rows (self->table, job, &out.sink, error)
                          : mill_writer_append_rows (*writer, job, &out.sink, error))
    return end_piece (&out, error);
  g_clear_pointer (&out.piece, return_piece);
  return FALSE;
}

MillTextPump *
mill_text_pump_new (const MillWriterStyle *style,
                    MillTextFile *file,
                    gboolean has_header,
                    guint n_threads,
                    GCancellable *cancellable,
                    GError **error)
{
  static const MillPoolFuncs funcs
      = { format_batch, write_piece, (GDestroyNotify) mill_batch_unref, return_piece };
  g_autoptr (MillTextPump) self = g_new0 (MillTextPump, 1);

  self->style = style;
  self->file = file;
  g_set_object (&self->cancellable, cancellable);
  self->n_workers = style->format == MILL_WRITER_TABLE ? 1 : n_threads;
  self->writers = g_new0 (MillWriter *, self->n_workers);
  self->pool = mill_pool_new (self->n_workers, &funcs, self, cancellable);
  self->spare = g_async_queue_new_full (free_piece);

  if (style->format == MILL_WRITER_TABLE)
    {
      const guint width = mill_output_get_terminal_width (mill_text_file_get_output (file));

      self->table = mill_table_writer_new (style, width, error);
    }
  else
    self->writers[0] = mill_writer_new (style, error);
  if (self->table == NULL && self->writers[0] == NULL)
    return NULL;

  g_auto (MillBuffer) header = { 0 };

  if (has_header && self->table == NULL)
    mill_writer_append_header (self->writers[0], &header);
  return mill_text_file_write_header (file, &header, style->line_end, cancellable, error)
             ? g_steal_pointer (&self)
             : NULL;
}

void
mill_text_pump_free (MillTextPump *self)
{
  mill_pool_free (self->pool);
  g_async_queue_unref (self->spare);
  for (guint i = 0; i < self->n_workers; i++)
    g_clear_pointer (&self->writers[i], mill_writer_free);
  g_free (self->writers);
  g_clear_pointer (&self->table, mill_table_writer_free);
  g_clear_object (&self->cancellable);
  g_free (self);
}

gboolean
mill_text_pump_add (MillTextPump *self, MillBatch *batch, GError **error)
{
  const gsize size_bytes = mill_batch_get_size_bytes (batch);

  if (size_bytes >= SHARED_BATCH_BYTES)
    return mill_pool_submit (self->pool, mill_batch_ref (batch), size_bytes, error);
  return mill_pool_drain (self->pool, error) && format_batch (batch, 0, NULL, self, error);
}

gboolean
mill_text_pump_drain (MillTextPump *self, gboolean last, GError **error)
{
  if (!mill_pool_drain (self->pool, error))
    return FALSE;
  if (self->table == NULL)
    return TRUE;

  Piece *rest = take_piece (self);

  mill_table_writer_flush (self->table, last, &rest->text);
  return write_and_return (rest, error);
}
