#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

/* Unlike GLib's, these take U+0000 as a character. */

MILL_INTERNAL gboolean mill_utf8_is_valid (const guint8 *text, gsize size_bytes);

/* Whether each of @n_values adjacent values is valid; value i is `data[offsets[i]]` up to
 * `data[offsets[i + 1]]`. @data belongs to a MillBuffer, whose slack may be read. */
MILL_INTERNAL gboolean mill_utf8_values_are_valid (const guint8 *data,
                                                   const gint32 *offsets,
                                                   gsize n_values);

/* Appends @text with U+FFFD for each maximal ill-formed part, as Unicode recommends. Returns
 * whether there was one. */
MILL_INTERNAL gboolean mill_utf8_append_repaired (MillBuffer *out,
                                                  const guint8 *text,
                                                  gsize size_bytes);

G_END_DECLS
