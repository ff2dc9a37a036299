#include "config.h"

#include "mill-basic-text-join.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "mill-error.h"
#include "mill-message.h"

#define BOM "\xef\xbb\xbf"

/* No line end or mark is longer, in any encoding. */
#define SYMBOL_BYTES 16

void
mill_text_joiner_free (gpointer joiner)
{
  MillTextJoiner *self = joiner;

  g_free (self->encoding);
  mill_buffer_clear (&self->mark);
  mill_buffer_clear (&self->header);
  mill_buffer_clear (&self->line_end);
  mill_buffer_clear (&self->line_feed);
  mill_buffer_clear (&self->carriage_return);
  g_free (self);
}

/* Reads @size_bytes, or up to the end of the file. */
static gboolean
read_at (int fd, gint64 offset, gsize size_bytes, MillBuffer *out, GError **error)
{
  guint8 *bytes = mill_buffer_reserve (out, size_bytes);
  gssize n;

  while ((n = pread (fd, bytes + out->size_bytes, size_bytes - out->size_bytes,
                     offset + (gint64) out->size_bytes))
         != 0)
    if (n > 0)
      out->size_bytes += (gsize) n;
    else if (errno != EINTR)
      {
        g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
        return FALSE;
      }
  return TRUE;
}

static gboolean
holds_at (const MillBuffer *text, gsize offset, const MillBuffer *part)
{
  return part->size_bytes > 0 && offset <= text->size_bytes
         && part->size_bytes <= text->size_bytes - offset
         && memcmp (text->data + offset, part->data, part->size_bytes) == 0;
}

static gboolean
ends_with (const MillBuffer *text, const MillBuffer *part)
{
  return holds_at (text, text->size_bytes - part->size_bytes, part);
}

/* @text as UTF-8, as far as it converts. It has no mark, and none of the quotes that a spreadsheet
 * may have added or dropped. */
static GString *
decode (const MillTextJoiner *self, const MillBuffer *text)
{
  GIConv converter = g_iconv_open ("UTF-8", *self->encoding != '\0' ? self->encoding : "UTF-8");
  gsize left_bytes = text->size_bytes;
  gsize room_bytes = 4 * left_bytes;
  GString *result = g_string_sized_new (room_bytes);
  char *next = (char *) text->data;
  char *end = result->str;

  g_iconv (converter, &next, &left_bytes, &end, &room_bytes);
  g_iconv_close (converter);
  for (const char *each = result->str; each < end; each++)
    if (*each != '"')
      result->str[result->len++] = *each;
  result->str[result->len] = '\0';
  return g_str_has_prefix (result->str, BOM) ? g_string_erase (result, 0, strlen (BOM)) : result;
}

static gboolean
check_header (const MillTextJoiner *self, const GString *old, GError **error)
{
  g_autoptr (GString) header = decode (self, &self->header);

  while (header->len > 0 && strchr ("\r\n", header->str[header->len - 1]) != NULL)
    g_string_truncate (header, header->len - 1);
  if (g_str_has_prefix (old->str, header->str)
      && (self->line_end.size_bytes == 0 || strchr ("\r\n", old->str[header->len]) != NULL))
    return TRUE;

  g_autofree char *theirs = mill_message_quote (old->str, (gssize) strcspn (old->str, "\r\n"));
  g_autofree char *ours = mill_message_quote (header->str, -1);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("the file starts with %s and not with the header %s, so nothing was appended"),
               theirs, ours);
  return FALSE;
}

gboolean
mill_text_joiner_join (int old_fd,
                       gint64 old_bytes,
                       MillJoin *join,
                       gpointer joiner,
                       GError **error)
{
  const MillTextJoiner *self = joiner;
  g_auto (MillBuffer) head = { 0 };
  g_auto (MillBuffer) tail = { 0 };

  /* With quotes around each name, the old header may be twice as long. */
  if (!read_at (old_fd, 0, 2 * self->header.size_bytes + (gsize) 16 * SYMBOL_BYTES, &head, error)
      || !read_at (old_fd, MAX (old_bytes - SYMBOL_BYTES, 0), SYMBOL_BYTES, &tail, error))
    return FALSE;
  if (self->needs_mark && !holds_at (&head, 0, &self->mark))
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("the file lacks the byte-order mark of %s, so nothing was appended"),
                   self->encoding);
      return FALSE;
    }

  g_autoptr (GString) old = decode (self, &head);

  join->skipped_bytes = (gint64) self->mark.size_bytes;
  /* A spreadsheet saves an empty sheet as a mark alone. */
  if (old_bytes == strlen (BOM)
          ? memcmp (head.data, BOM, strlen (BOM)) == 0
          : old_bytes == join->skipped_bytes && ends_with (&tail, &self->mark))
    return TRUE;
  join->skipped_bytes += (gint64) self->header.size_bytes;
  if (!ends_with (&tail, &self->line_feed) && !ends_with (&tail, &self->carriage_return))
    {
      join->glue = self->line_end.data;
      join->glue_bytes = self->line_end.size_bytes;
    }
  return self->header.size_bytes == 0 || check_header (self, old, error);
}
