#pragma once

#include <glib.h>
#include <libssh/libssh.h>

G_BEGIN_DECLS

#define MILL_NET_SSH_PORT 22

/* Who logs in to which SSH server. The ROWMILL_SSH_* variables say the rest. */
typedef struct
{
  const char *host;
  int port;
  const char *user;
  /* May be NULL. */
  const char *password;
} MillNetLogin;

/* Two logins with one digest may share a session. */
char *mill_net_login_dup_digest (const MillNetLogin *login);

/* Before @session connects. */
void mill_net_login_set_up (const MillNetLogin *login, ssh_session session);

/* Verifies the host key, then authenticates. If the connection fails, @refusal is not set. */
gboolean mill_net_login_run (const MillNetLogin *login, ssh_session session, GError **refusal);

G_END_DECLS
