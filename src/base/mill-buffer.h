#pragma once

#include <string.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* Bytes after the reserved space that may be read and overwritten, so that a short value can be
 * moved with one copy of a fixed size. */
#define MILL_BUFFER_SLACK_BYTES 64

/* Growable bytes. All zeros is an empty buffer. */
typedef struct
{
  guint8 *data;
  gsize size_bytes;
  gsize capacity_bytes;
} MillBuffer;

/* The slow half of mill_buffer_reserve(). */
MILL_API void mill_buffer_grow (MillBuffer *buffer, gsize n_bytes);
MILL_API void mill_buffer_clear (MillBuffer *buffer);

/* Makes room for @n_bytes more and returns where they go, never NULL. The size stays as it is. */
static inline guint8 *
mill_buffer_reserve (MillBuffer *buffer, gsize n_bytes)
{
  if (G_UNLIKELY (buffer->capacity_bytes - buffer->size_bytes <= n_bytes))
    mill_buffer_grow (buffer, n_bytes);
  return buffer->data + buffer->size_bytes;
}

/* Takes in what was written into reserved space, up to @end. */
static inline void
mill_buffer_set_end (MillBuffer *buffer, const void *end)
{
  buffer->size_bytes = (gsize) ((const guint8 *) end - buffer->data);
}

static inline void
mill_buffer_append (MillBuffer *buffer, const void *bytes, gsize n_bytes)
{
  if (n_bytes == 0)
    return;
  memcpy (mill_buffer_reserve (buffer, n_bytes), bytes, n_bytes);
  buffer->size_bytes += n_bytes;
}

static inline void
mill_buffer_append_byte (MillBuffer *buffer, guint8 byte)
{
  *mill_buffer_reserve (buffer, 1) = byte;
  buffer->size_bytes++;
}

static inline void
mill_buffer_append_text (MillBuffer *buffer, const char *text)
{
  mill_buffer_append (buffer, text, strlen (text));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillBuffer, mill_buffer_clear)

G_END_DECLS
