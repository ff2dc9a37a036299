#include "config.h"

#include "mill-avro-window.h"

#define STREAM_READ_BYTES (256 * 1024)

void
mill_avro_window_init (MillAvroWindow *window, MillSource *source, GCancellable *cancellable)
{
  *window = (MillAvroWindow){ .source = mill_source_ref (source),
                              .cancellable = cancellable,
                              .ahead_bytes = 4096 };
}

void
mill_avro_window_clear (MillAvroWindow *window)
{
  g_clear_pointer (&window->source, mill_source_unref);
  mill_buffer_clear (&window->bytes);
}

/* Moves the start up to @offset, or back to it, which only random access allows. */
static void
move_start (MillAvroWindow *window, gint64 offset)
{
  MillBuffer *bytes = &window->bytes;
  const gsize n_dropped = (gsize) (offset - window->start);

  if (offset < window->start || n_dropped >= bytes->size_bytes)
    bytes->size_bytes = 0;
  else
    memmove (bytes->data, bytes->data + n_dropped, bytes->size_bytes -= n_dropped);
  window->start = offset;
}

static gboolean
fill (MillAvroWindow *window, gint64 offset, gsize min_bytes, GError **error)
{
  const gboolean is_stream = !mill_source_is_random_access (window->source);
  MillBuffer *bytes = &window->bytes;

  if (!is_stream)
    window->has_end = FALSE;
  if (!is_stream || window->keep_from > window->start)
    move_start (window, is_stream ? window->keep_from : offset);

  for (gsize wanted = (gsize) (offset - window->start) + min_bytes;
       bytes->size_bytes < wanted && !window->has_end;)
    {
      const gsize least
          = MIN (wanted - bytes->size_bytes, MAX (bytes->size_bytes, STREAM_READ_BYTES));
      const gsize most = least + (is_stream ? STREAM_READ_BYTES : window->ahead_bytes);
      const gssize n = mill_source_read (window->source, window->start + (gint64) bytes->size_bytes,
                                         mill_buffer_reserve (bytes, most), least, most,
                                         window->cancellable, error);

      if (n < 0)
        return FALSE;
      bytes->size_bytes += (gsize) n;
      window->has_end = (gsize) n < least;
    }
  return TRUE;
}

const guint8 *
mill_avro_window_peek (MillAvroWindow *window,
                       gint64 offset,
                       gsize min_bytes,
                       gsize *size_bytes,
                       GError **error)
{
  MillBuffer *bytes = &window->bytes;

  if ((offset < window->start || (gsize) (offset - window->start) + min_bytes > bytes->size_bytes)
      && !fill (window, offset, min_bytes, error))
    return NULL;

  const gsize n_before = MIN ((gsize) (offset - window->start), bytes->size_bytes);
  *size_bytes = bytes->size_bytes - n_before;
  return bytes->data ? bytes->data + n_before : (const guint8 *) "";
}

MillSource *
mill_avro_window_take (MillAvroWindow *window, gint64 offset, gsize size_bytes, gint64 *new_offset)
{
  if (mill_source_is_random_access (window->source))
    {
      *new_offset = offset;
      return mill_source_ref (window->source);
    }

  /* The job gets the whole buffer, and the window a copy of what follows the range. */
  MillBuffer taken = window->bytes;
  const gsize end = (gsize) (offset - window->start) + size_bytes;

  *new_offset = offset - window->start;
  window->bytes = (MillBuffer){ 0 };
  mill_buffer_append (&window->bytes, taken.data + end, taken.size_bytes - end);
  window->start += (gint64) end;
  window->keep_from = window->start;

  g_autoptr (GBytes) bytes = g_bytes_new_take (taken.data, end);
  return mill_source_new_for_bytes (mill_source_get_name (window->source), bytes);
}
