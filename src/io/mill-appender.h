#pragma once

#include "mill-pending-file.h"

G_BEGIN_DECLS

/* Puts the bytes of a pending file after those of the file that it would replace. The two are
 * joined in a third, so that the result too appears whole or not at all. From reading the old file
 * until it is replaced, a lock keeps other appenders out. */
typedef struct _MillAppender MillAppender;

/* Borrows @addition. */
MillAppender *mill_appender_new (MillPendingFile *addition);
void mill_appender_free (MillAppender *appender);

/* As mill_output_set_join_func(). */
gboolean mill_appender_set_join_func (MillAppender *appender,
                                      MillJoinFunc func,
                                      gpointer user_data,
                                      GDestroyNotify free_user_data,
                                      GError **error);

/* Waits for the lock, and joins the files. With no old file there is nothing to lock. */
gboolean mill_appender_prepare (MillAppender *appender, GCancellable *cancellable, GError **error);
gboolean mill_appender_holds_lock (const MillAppender *appender);

/* The file that will be put in place. */
MillPendingFile *mill_appender_get_result (const MillAppender *appender);

/* Releases the lock. If the old file has appeared or changed meanwhile, it prepares again. */
gboolean mill_appender_place (MillAppender *appender, GError **error);

G_END_DECLS
