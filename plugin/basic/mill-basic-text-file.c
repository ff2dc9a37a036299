#include "config.h"

#include "mill-basic-text-file.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "mill-basic-text-join.h"
#include "mill-fail.h"
#include "mill-message.h"

#define BOM "\xef\xbb\xbf"
#define NO_CONVERTER ((GIConv) -1) /* NOLINT(performance-no-int-to-ptr) */

struct _MillTextFile
{
  MillOutput *output;
  char *encoding;
  /* NULL for UTF-8. */
  GIConv converter;
  gboolean marks_itself;
  guint64 n_lines;
  MillBuffer held;
};

static gboolean
is_utf8 (const char *encoding)
{
  return *encoding == '\0' || g_ascii_strcasecmp (encoding, "UTF-8") == 0
         || g_ascii_strcasecmp (encoding, "UTF8") == 0;
}

/* Appends what it can to `held`, and returns how many bytes of @text that took. */
static gsize
convert (MillTextFile *self, const void *text, gsize size_bytes)
{
  char *next = (char *) text;
  gsize left_bytes = size_bytes;
  gsize outcome;

  if (self->converter == NULL)
    {
      mill_buffer_append (&self->held, text, size_bytes);
      return size_bytes;
    }
  do
    {
      gsize room_bytes = left_bytes + 16;
      char *end = (char *) mill_buffer_reserve (&self->held, room_bytes);

      outcome = g_iconv (self->converter, &next, &left_bytes, &end, &room_bytes);
      mill_buffer_set_end (&self->held, end);
    }
  while (outcome == (gsize) -1 && errno == E2BIG);
  return size_bytes - left_bytes;
}

/* UTF-16 and UTF-32, which name no byte order, put a mark before their first character unasked. */
static gboolean
start_text (MillTextFile *self, gboolean has_bom)
{
  gsize first_bytes;

  convert (self, " ", 1);
  first_bytes = self->held.size_bytes;
  convert (self, " ", 1);
  self->marks_itself = self->held.size_bytes < 2 * first_bytes;
  self->held.size_bytes = 0;
  return !(has_bom || self->marks_itself) || convert (self, BOM, strlen (BOM)) > 0 || !has_bom;
}

static MillTextFile *
new_file (const char *encoding, GError **error)
{
  GIConv converter = is_utf8 (encoding) ? NULL : g_iconv_open (encoding, "UTF-8");
  MillTextFile *self;

  if (converter == NO_CONVERTER)
    {
      mill_fail_quoting (error, _ ("encoding: %s is not a known encoding"), encoding);
      return NULL;
    }
  self = g_new0 (MillTextFile, 1);
  self->encoding = g_strdup (encoding);
  self->converter = converter;
  return self;
}

gboolean
mill_text_file_check_encoding (const char *encoding, gboolean has_bom, GError **error)
{
  g_autoptr (MillTextFile) self = new_file (encoding, error);

  return self != NULL
         && (start_text (self, has_bom)
             || mill_fail_quoting (error, _ ("encoding: %s has no byte-order mark"), encoding));
}

MillTextFile *
mill_text_file_new (MillOutput *output, const char *encoding, gboolean has_bom, GError **error)
{
  g_autoptr (MillTextFile) self = new_file (encoding, error);

  if (self == NULL)
    return NULL;
  self->output = output;
  start_text (self, has_bom);
  return g_steal_pointer (&self);
}

void
mill_text_file_free (MillTextFile *self)
{
  g_clear_pointer (&self->converter, g_iconv_close);
  mill_buffer_clear (&self->held);
  g_free (self->encoding);
  g_free (self);
}

MillOutput *
mill_text_file_get_output (MillTextFile *self)
{
  return self->output;
}

static gboolean
write_held (MillTextFile *self, GCancellable *cancellable, GError **error)
{
  const gsize size_bytes = self->held.size_bytes;

  self->held.size_bytes = 0;
  return mill_output_write (self->output, self->held.data, size_bytes, cancellable, error);
}

static gboolean
hold (MillTextFile *self, const MillBuffer *text, GError **error)
{
  const gsize done_bytes = convert (self, text->data, text->size_bytes);

  for (gsize i = 0; self->converter != NULL && i < done_bytes; i++)
    self->n_lines += text->data[i] == '\n';
  if (done_bytes == text->size_bytes)
    return TRUE;

  const gsize n_bytes = (gsize) g_utf8_skip[text->data[done_bytes]];
  g_autofree char *character
      = mill_message_quote ((const char *) text->data + done_bytes,
                            (gssize) MIN (n_bytes, text->size_bytes - done_bytes));

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("line %llu: the encoding %s has no %s; UTF-8 has every character"),
               (unsigned long long) self->n_lines + 1, self->encoding, character);
  return FALSE;
}

static void
encode_symbol (MillTextFile *self, const char *text, MillBuffer *out)
{
  const gsize start = self->held.size_bytes;

  convert (self, text, strlen (text));
  mill_buffer_append (out, self->held.data + start, self->held.size_bytes - start);
  self->held.size_bytes = start;
}

gboolean
mill_text_file_write_header (MillTextFile *self,
                             const MillBuffer *header,
                             const char *line_end,
                             GCancellable *cancellable,
                             GError **error)
{
  const gsize mark_bytes = self->held.size_bytes;

  mill_buffer_reserve (&self->held, 0);
  if (header->size_bytes > 0 && !hold (self, header, error))
    return FALSE;
  if (!mill_output_is_file (self->output))
    return header->size_bytes == 0 || write_held (self, cancellable, error);

  MillTextJoiner *joiner = g_new0 (MillTextJoiner, 1);

  joiner->encoding = g_strdup (self->encoding);
  joiner->needs_mark = self->marks_itself;
  mill_buffer_append (&joiner->mark, self->held.data, mark_bytes);
  mill_buffer_append (&joiner->header, self->held.data + mark_bytes,
                      self->held.size_bytes - mark_bytes);
  encode_symbol (self, line_end, &joiner->line_end);
  encode_symbol (self, "\n", &joiner->line_feed);
  encode_symbol (self, "\r", &joiner->carriage_return);
  return mill_output_set_join_func (self->output, mill_text_joiner_join, joiner,
                                    mill_text_joiner_free, error);
}

gboolean
mill_text_file_write (MillTextFile *self,
                      const MillBuffer *text,
                      GCancellable *cancellable,
                      GError **error)
{
  const gboolean is_file = mill_output_is_file (self->output);

  if (text->size_bytes == 0)
    return TRUE;
  if (self->converter == NULL && (!is_file || text->size_bytes >= MILL_TEXT_PIECE_BYTES / 8))
    return write_held (self, cancellable, error)
           && mill_output_write (self->output, text->data, text->size_bytes, cancellable, error);
  return hold (self, text, error)
         && ((is_file && self->held.size_bytes < MILL_TEXT_PIECE_BYTES)
             || write_held (self, cancellable, error));
}

gboolean
mill_text_file_flush (MillTextFile *self, GCancellable *cancellable, GError **error)
{
  return write_held (self, cancellable, error);
}
