/* Unpacks a gzip file as it is read. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-io-private.h"

#define INPUT_BYTES (128 * 1024)

typedef enum
{
  STATE_UNREAD,
  /* It has only the name of a gzip file, as when a server has unpacked it. */
  STATE_NOT_PACKED,
  /* Members may follow each other, and zeros may pad them. */
  STATE_BETWEEN_MEMBERS,
  STATE_IN_MEMBER,
  STATE_ENDED,
} State;

typedef struct
{
  MillSource source;
  MillSource *packed;
  GConverter *decompressor;
  State state;
  /* The offsets of the next byte to give, and of the next to get. */
  gint64 position;
  gint64 packed_position;
  /* What has yet to be used of @input. */
  gsize start;
  gsize end;
  guint8 input[INPUT_BYTES];
} GzipSource;

static gboolean
refill (GzipSource *self, GCancellable *cancellable, GError **error)
{
  const gssize n = mill_source_read_unnamed (self->packed, self->packed_position, self->input,
                                             self->state == STATE_UNREAD ? 2 : 1, INPUT_BYTES,
                                             cancellable, error);

  if (n < 0)
    return FALSE;
  self->packed_position += n;
  self->start = 0;
  self->end = (gsize) n;
  if (self->state == STATE_UNREAD)
    self->state = n >= 2 && self->input[0] == 0x1f && self->input[1] == 0x8b ? STATE_BETWEEN_MEMBERS
                                                                             : STATE_NOT_PACKED;
  if (n == 0 && self->state != STATE_IN_MEMBER)
    self->state = STATE_ENDED;
  return TRUE;
}

/* Uses some of the input. Returns how many bytes that gave, which may be 0; or -1. */
static gssize
unpack (GzipSource *self, guint8 *buffer, gsize max_bytes, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gsize n_used, n_made;

  if (self->state == STATE_NOT_PACKED)
    {
      n_made = MIN (max_bytes, self->end - self->start);
      memcpy (buffer, self->input + self->start, n_made);
      self->start += n_made;
      return (gssize) n_made;
    }
  while (self->state == STATE_BETWEEN_MEMBERS && self->start < self->end
         && self->input[self->start] == 0)
    self->start++;
  if (self->state != STATE_IN_MEMBER && self->start == self->end)
    return 0;

  const GConverterResult result
      = g_converter_convert (self->decompressor, self->input + self->start, self->end - self->start,
                             buffer, max_bytes, 0, &n_used, &n_made, &failure);

  if (result == G_CONVERTER_ERROR)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                           self->start == self->end
                               ? _ ("the gzip data ends early, so the file was cut short")
                               : _ ("the gzip data is damaged"));
      return -1;
    }
  self->start += n_used;
  self->state = result == G_CONVERTER_FINISHED ? STATE_BETWEEN_MEMBERS : STATE_IN_MEMBER;
  if (result == G_CONVERTER_FINISHED)
    g_converter_reset (self->decompressor);
  return (gssize) n_made;
}

static gssize
read_gzip (MillSource *source,
           gint64 offset,
           guint8 *buffer,
           gsize min_bytes,
           gsize max_bytes,
           GCancellable *cancellable,
           GError **error)
{
  GzipSource *self = (GzipSource *) source;
  gsize done = 0;

  g_return_val_if_fail (offset >= self->position || self->state == STATE_ENDED, -1);
  while (done < max_bytes && self->state != STATE_ENDED
         && (done < min_bytes || self->start < self->end))
    {
      /* Bytes before @offset pass through the buffer and are dropped. */
      const gsize n_skip = (gsize) CLAMP (offset - self->position, 0, (gint64) max_bytes);

      if (self->start == self->end && !refill (self, cancellable, error))
        return -1;

      const gssize n = unpack (self, buffer + done, n_skip > 0 ? n_skip : max_bytes - done, error);

      if (n < 0)
        return -1;
      self->position += n;
      done += n_skip > 0 ? 0 : (gsize) n;
    }
  return (gssize) done;
}

static void
close_gzip (MillSource *source)
{
  GzipSource *self = (GzipSource *) source;

  g_object_unref (self->decompressor);
  mill_source_unref (self->packed);
}

MillSource *
mill_source_new_for_gzip (MillSource *packed)
{
  GzipSource *self = mill_source_alloc (sizeof *self, packed->name);

  self->packed = packed;
  self->decompressor = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  self->source.read = read_gzip;
  self->source.close = close_gzip;
  self->source.can_reopen = packed->can_reopen;
  return &self->source;
}
