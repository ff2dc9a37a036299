#pragma once

#include "mill-output.h"
#include "mill-writer.h"

G_BEGIN_DECLS

/* An output that takes UTF-8, in pieces of any size, and writes it in some encoding. */
typedef struct _MillTextFile MillTextFile;

gboolean mill_text_file_check_encoding (const char *encoding, gboolean has_bom, GError **error);

/* With @has_bom, a file that was empty starts with a byte-order mark. */
MillTextFile *mill_text_file_open (const char *location,
                                   MillOutputFlags flags,
                                   const char *encoding,
                                   gboolean has_bom,
                                   GError **error);
void mill_text_file_free (MillTextFile *file);

MillOutput *mill_text_file_get_output (MillTextFile *file);

/* @text ends on a whole character. Only for a regular file is any of it held back. */
gboolean mill_text_file_write (MillTextFile *file,
                               const MillBuffer *text,
                               GCancellable *cancellable,
                               GError **error);

/* Puts everything on the disk. */
gboolean mill_text_file_flush (MillTextFile *file, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTextFile, mill_text_file_free)

G_END_DECLS
