#pragma once

#include "mill-output.h"

G_BEGIN_DECLS

/* A regular file that is written out of sight and then put in its place in one move. Where the file
 * system allows it has no name until then, so not even SIGKILL leaves a trace. */
typedef struct _MillPendingFile MillPendingFile;

/* @path is no symbolic link. */
MillPendingFile *mill_pending_file_new (const char *path, MillOutputFlags flags, GError **error);

/* Its position is at the end of what MILL_OUTPUT_APPEND has copied. */
int mill_pending_file_get_fd (const MillPendingFile *pending);
gboolean mill_pending_file_publish (MillPendingFile *pending, GError **error);
void mill_pending_file_free (MillPendingFile *pending);

/* For MILL_OUTPUT_NUMBERED: the highest number that a file of @path has, or 0, and its name. */
guint64 mill_pending_file_find_last_number (const char *path);
char *mill_pending_file_dup_numbered (const char *path, guint64 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillPendingFile, mill_pending_file_free)

G_END_DECLS
