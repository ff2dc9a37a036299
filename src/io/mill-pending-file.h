#pragma once

#include "mill-output.h"

G_BEGIN_DECLS

/* A regular file that is written out of sight and then put in its place in one move. Where the file
 * system allows it has no name until then, so not even SIGKILL leaves a trace. */
typedef struct _MillPendingFile MillPendingFile;

/* @path is no symbolic link. */
MillPendingFile *mill_pending_file_new (const char *path, MillOutputFlags flags, GError **error);

/* It is open for reading too. */
int mill_pending_file_get_fd (const MillPendingFile *pending);
const char *mill_pending_file_get_path (const MillPendingFile *pending);

/* Publishing, in order. The first two change nothing that a reader sees. */

/* Checks that nothing is in the way, takes over the old file's permissions, and syncs the bytes. */
gboolean mill_pending_file_prepare (MillPendingFile *pending, GError **error);

/* Optional: gives the file a hidden name, which proves that the folder can take it. */
gboolean mill_pending_file_enter_folder (MillPendingFile *pending, GError **error);

/* Returns 0 or an errno code. With MILL_OUTPUT_APPEND, it is EEXIST if there is a file. */
int mill_pending_file_place (MillPendingFile *pending);
gboolean mill_pending_file_sync_folder (MillPendingFile *pending, GError **error);

void mill_pending_file_free (MillPendingFile *pending);

/* For MILL_OUTPUT_NUMBERED: the highest number that a file of @path has, or 0, and its name. */
guint64 mill_pending_file_find_last_number (const char *path);
char *mill_pending_file_dup_numbered (const char *path, guint64 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillPendingFile, mill_pending_file_free)

G_END_DECLS
