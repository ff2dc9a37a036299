#pragma once

#include "mill-output.h"
#include "mill-writer.h"

G_BEGIN_DECLS

/* An output that takes UTF-8, in pieces of any size, and writes it in some encoding. */
typedef struct _MillTextFile MillTextFile;

gboolean mill_text_file_check_encoding (const char *encoding, gboolean has_bom, GError **error);

/* Borrows @output, and starts it with a byte-order mark if @has_bom. */
MillTextFile *
mill_text_file_new (MillOutput *output, const char *encoding, gboolean has_bom, GError **error);
void mill_text_file_free (MillTextFile *file);

MillOutput *mill_text_file_get_output (MillTextFile *file);

/* Call it once, before any other text. @header may be empty. A file that is appended to must have
 * the same header, and does not get it again. */
gboolean mill_text_file_write_header (MillTextFile *file,
                                      const MillBuffer *header,
                                      const char *line_end,
                                      GCancellable *cancellable,
                                      GError **error);

/* @text ends on a whole character. Only for a regular file is any of it held back. */
gboolean mill_text_file_write (MillTextFile *file,
                               const MillBuffer *text,
                               GCancellable *cancellable,
                               GError **error);

/* Writes what it has held back. */
gboolean mill_text_file_flush (MillTextFile *file, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTextFile, mill_text_file_free)

G_END_DECLS
