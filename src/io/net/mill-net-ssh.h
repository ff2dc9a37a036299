#pragma once

#include <gio/gio.h>
#include <libssh/sftp.h>

G_BEGIN_DECLS

/* A session with an SFTP server whose host key is verified. One thread uses it at a time. */
typedef struct _MillNetSsh MillNetSsh;

/* Logs in to the server of @url, or takes an idle session that did so. */
MillNetSsh *mill_net_ssh_acquire (const char *url, GCancellable *cancellable, GError **error);

/* Keeps the session for the next caller, unless it is broken. */
void mill_net_ssh_release (MillNetSsh *ssh);

/* libssh's SFTP calls have no time limit and cannot be cancelled, so they go between these two.
 * Meanwhile a thread breaks the connection upon cancellation, or if the server is silent for too
 * long: for @stall_ms, or with 0 for as long as the user allows. */
sftp_session mill_net_ssh_begin (MillNetSsh *ssh, guint stall_ms, GCancellable *cancellable);

/* Returns whether the calls @succeeded, and if not says why the last one failed. */
gboolean mill_net_ssh_end (MillNetSsh *ssh, gboolean succeeded, GError **error);

/* Makes all further calls fail at once. */
void mill_net_ssh_break (MillNetSsh *ssh);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillNetSsh, mill_net_ssh_release)

G_END_DECLS
