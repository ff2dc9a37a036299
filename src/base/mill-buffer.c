#include "config.h"

#include <sys/mman.h>

#include "mill-buffer.h"

#define FIRST_CAPACITY_BYTES 64

/* From this size on a buffer asks for huge pages. Taking 300 MB in pages of 4 KiB costs as much as
 * decoding it. */
#define HUGE_BYTES (32 * 1024 * 1024)
#define PAGE_BYTES 4096

void
mill_buffer_grow (MillBuffer *buffer, gsize n_bytes)
{
  if (n_bytes > G_MAXSIZE / 4 - buffer->size_bytes)
    g_error ("a buffer cannot grow by %" G_GSIZE_FORMAT " bytes", n_bytes);

  /* One more than was asked for, so that reserving nothing allocates too. */
  const gsize needed_bytes = buffer->size_bytes + n_bytes + 1;

  if (needed_bytes <= buffer->capacity_bytes)
    return;

  /* Doubling a gigabyte could pass a cap on memory, and realloc() moves so much without a copy. */
  const gsize step_bytes
      = MIN (buffer->capacity_bytes, MAX (HUGE_BYTES, buffer->capacity_bytes / 4));

  buffer->capacity_bytes
      = MAX (needed_bytes, MAX (buffer->capacity_bytes + step_bytes, FIRST_CAPACITY_BYTES));
  buffer->data = g_realloc (buffer->data, buffer->capacity_bytes + MILL_BUFFER_SLACK_BYTES);
#ifdef MADV_HUGEPAGE
  const gsize lead_bytes = GPOINTER_TO_SIZE (buffer->data) % PAGE_BYTES;
  if (buffer->capacity_bytes >= HUGE_BYTES)
    madvise (buffer->data - lead_bytes,
             lead_bytes + buffer->capacity_bytes + MILL_BUFFER_SLACK_BYTES, MADV_HUGEPAGE);
#endif
}

void
mill_buffer_clear (MillBuffer *buffer)
{
  g_free (buffer->data);
  *buffer = (MillBuffer){ 0 };
}
