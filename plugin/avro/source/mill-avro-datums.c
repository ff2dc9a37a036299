#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-codec.h"
#include "mill-avro-datums.h"
#include "mill-avro-walk.h"
#include "mill-error.h"

#define READ_BYTES (256 * 1024)

/* A line is kept from its start so that messages can count columns, unless it is longer than this.
 */
#define MAX_KEPT_LINE_BYTES (1024 * 1024)

MillAvroDatums *
mill_avro_datums_new (MillSource *source, gsize max_bytes, GCancellable *cancellable)
{
  MillAvroDatums *datums = g_new (MillAvroDatums, 1);

  *datums = (MillAvroDatums){ .max_bytes = max_bytes, .next_line = 1 };
  mill_avro_window_init (&datums->window, source, cancellable);
  datums->window.ahead_bytes = READ_BYTES;
  return datums;
}

void
mill_avro_datums_free (MillAvroDatums *datums)
{
  mill_avro_window_clear (&datums->window);
  mill_avro_json_encoder_clear (&datums->json);
  g_free (datums);
}

/* How much to ask for after @size_bytes were not enough. Doubling keeps the work linear. */
static gsize
want_more (gsize size_bytes)
{
  return size_bytes + (size_bytes < READ_BYTES ? 1 : size_bytes);
}

gboolean
mill_avro_datums_read_binary (MillAvroDatums *datums,
                              const MillAvroType *type,
                              MillBuffer *out,
                              GError **error)
{
  datums->window.keep_from = datums->offset;
  datums->number++;
  for (gsize wanted = MAX (datums->frame_bytes, 1), n;; wanted = want_more (n))
    {
      const guint8 *bytes
          = mill_avro_window_peek (&datums->window, datums->offset, wanted, &n, error);
      g_autoptr (GError) failure = NULL;

      if (!bytes || n == 0)
        return FALSE;

      const guint8 *start = bytes + datums->frame_bytes;
      MillAvroWalk walk
          = { .at = start, .end = start + MIN (n - datums->frame_bytes, datums->max_bytes) };
      if (mill_avro_walk (&walk, type, &failure) && walk.at > bytes)
        {
          mill_buffer_append (out, start, (gsize) (walk.at - start));
          datums->offset += walk.at - bytes;
          return TRUE;
        }
      if (walk.is_cut_short && n - datums->frame_bytes > datums->max_bytes)
        return mill_avro_fail_block_limit (datums->max_bytes, error);
      if (walk.is_cut_short && n >= wanted)
        continue;

      if (failure)
        g_propagate_error (error, g_steal_pointer (&failure));
      else
        g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA,
                             _ ("the schema's datums take no bytes, but the file has some"));
      return FALSE;
    }
}

/* Moves on to @to. @text is what the window has at the line's offset. */
static void
advance (MillAvroDatums *datums, const char *text, const char *to)
{
  const gint64 text_offset = datums->line_offset;

  for (const char *at = text + (datums->offset - text_offset);
       (at = memchr (at, '\n', (gsize) (to - at))); at++)
    {
      datums->line_offset = text_offset + (at + 1 - text);
      datums->next_line++;
    }
  datums->offset = text_offset + (to - text);
  if (datums->offset - datums->line_offset > MAX_KEPT_LINE_BYTES)
    datums->line_offset = datums->offset;
}

/* After text that is not JSON: the next line that is not indented and does not close something.
 * That is the next datum's, whether they are one per line or pretty-printed. */
static gboolean
skip_to_next_datum (MillAvroDatums *datums, GError **error)
{
  for (gsize n;;)
    {
      const gsize n_before = (gsize) (datums->offset - datums->line_offset);

      datums->window.keep_from = datums->line_offset;

      const char *text = (const char *) mill_avro_window_peek (&datums->window, datums->line_offset,
                                                               n_before + 2, &n, error);
      if (!text)
        return FALSE;

      const char *newline
          = n < n_before + 2 ? NULL : memchr (text + n_before, '\n', n - n_before - 1);
      const gboolean is_found = newline && !strchr (" \t\r\n}]", newline[1]);
      advance (datums, text, newline ? newline + 1 : text + n - (n >= n_before + 2));
      if (is_found || n < n_before + 2)
        return TRUE;
    }
}

/* Moves past a datum's text, and notes its line. @text is what the window has at the line's offset.
 */
static void
pass_datum (MillAvroDatums *datums, const char *text, const char *start, const char *end)
{
  const gint64 text_offset = datums->line_offset;

  advance (datums, text, start);
  datums->line = datums->next_line;
  advance (datums, text + (datums->line_offset - text_offset), end);
}

gboolean
mill_avro_datums_read_json (MillAvroDatums *datums,
                            const MillAvroType *type,
                            MillBuffer *out,
                            GError **error)
{
  const gsize n_before = (gsize) (datums->offset - datums->line_offset);
  const guint64 first_line = datums->next_line;

  datums->window.keep_from = datums->line_offset;
  datums->number++;
  for (gsize wanted = n_before + 1, n;; wanted = want_more (n))
    {
      const char *text = (const char *) mill_avro_window_peek (&datums->window, datums->line_offset,
                                                               wanted, &n, error);
      g_autoptr (GError) failure = NULL;

      if (!text)
        return FALSE;

      const char *start = mill_json_skip_space (text + n_before, text + n), *at, *fault;
      const gsize out_bytes = out->size_bytes;

      if ((at = mill_avro_json_encode_fast (&datums->json, type, start, text + n, out))
          && at < text + n)
        {
          pass_datum (datums, text, start, at);
          return TRUE;
        }
      out->size_bytes = out_bytes;
      at = start;

      const MillJsonNode *node = mill_json_read (&datums->json.reader, &at, text + n, &failure);

      /* A number at the very end may have more digits. */
      if (n >= wanted
          && (node ? at == text + n && node->kind < MILL_JSON_STRING
                   : datums->json.reader.is_cut_short))
        {
          if (n - n_before <= datums->max_bytes)
            continue;
          g_clear_error (&failure);
          mill_avro_fail_block_limit (datums->max_bytes, &failure);
          node = NULL;
          datums->json.reader.fault = start;
        }
      if (start == text + n && n < wanted)
        return FALSE;

      if (!node)
        fault = datums->json.reader.fault;
      if (!node || !mill_avro_json_encode_node (&datums->json, type, node, out, &fault, &failure))
        mill_json_prefix_error (&failure, text, first_line, fault);
      pass_datum (datums, text, start, at);
      if (!failure)
        return TRUE;
      if (node || skip_to_next_datum (datums, error))
        g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
}
