#include "config.h"

#include "mill-net-ssh.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mill-io-private.h"
#include "mill-message.h"
#include "mill-net-login.h"
#include "mill-net-transfer.h"

#define MAX_IDLE_SESSIONS 4

struct _MillNetSsh
{
  /* A digest of all that the login depended on. */
  char *identity;
  ssh_session session;
  sftp_session sftp;
  /* libssh closes its descriptor when it likes, so this is a second one for the same socket. */
  int fd;
  gboolean is_broken;
  guint usual_stall_ms;

  /* The watchdog runs until @stop_fd is readable. Its @verdict is why it broke the connection. */
  GThread *watchdog;
  int stop_fd;
  guint stall_ms;
  GCancellable *cancellable;
  GError *verdict;
};

static GQueue idle_sessions;
static pid_t idle_owner;
G_LOCK_DEFINE_STATIC (idle_sessions);

static guint
get_silence_ms (int fd)
{
  struct tcp_info info;
  socklen_t size_bytes = sizeof info;

  return getsockopt (fd, IPPROTO_TCP, TCP_INFO, &info, &size_bytes) == 0 ? info.tcpi_last_data_recv
                                                                         : G_MAXUINT;
}

static gpointer
watch (gpointer data)
{
  MillNetSsh *self = data;

  for (guint silence_ms = 0; silence_ms < self->stall_ms; silence_ms = get_silence_ms (self->fd))
    {
      const int is_stopped
          = mill_io_wait (self->stop_fd, G_IO_IN, (int) (self->stall_ms - silence_ms),
                          self->cancellable, &self->verdict);

      if (is_stopped > 0)
        return NULL;
      if (is_stopped < 0)
        break;
    }
  if (self->verdict == NULL)
    mill_net_fail_stalled (&self->verdict, self->stall_ms);
  shutdown (self->fd, SHUT_RDWR);
  return NULL;
}

void
mill_net_ssh_break (MillNetSsh *self)
{
  self->is_broken = TRUE;
  shutdown (self->fd, SHUT_RDWR);
}

sftp_session
mill_net_ssh_begin (MillNetSsh *self, guint stall_ms, GCancellable *cancellable)
{
  self->stall_ms = stall_ms ?: self->usual_stall_ms;
  self->cancellable = cancellable;
  self->watchdog = g_thread_try_new ("ssh-watchdog", watch, self, &self->verdict);
  if (self->watchdog == NULL)
    mill_net_ssh_break (self);
  return self->sftp;
}

/* Unless the server has answered with a refusal, the connection is at fault. */
static void
explain_failure (MillNetSsh *self, GError **error)
{
  const gboolean is_refusal = self->sftp != NULL && ssh_is_connected (self->session)
                              && ssh_get_error_code (self->session) == SSH_REQUEST_DENIED;
  const int status = is_refusal ? sftp_get_error (self->sftp) : SSH_FX_CONNECTION_LOST;
  g_autofree char *reason = mill_message_escape (ssh_get_error (self->session), -1);

  if (status == SSH_FX_NO_SUCH_FILE || status == SSH_FX_NO_SUCH_PATH)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, g_strerror (ENOENT));
  else if (status == SSH_FX_PERMISSION_DENIED)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED, g_strerror (EACCES));
  else if (is_refusal)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, reason);
  else
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED,
                   _ ("the SSH connection failed: %s"), reason);
      mill_net_ssh_break (self);
    }
}

gboolean
mill_net_ssh_end (MillNetSsh *self, gboolean succeeded, GError **error)
{
  eventfd_t count;

  eventfd_write (self->stop_fd, 1);
  g_clear_pointer (&self->watchdog, g_thread_join);
  eventfd_read (self->stop_fd, &count);
  if (self->verdict != NULL)
    {
      self->is_broken = TRUE;
      g_propagate_error (error, g_steal_pointer (&self->verdict));
      return FALSE;
    }
  if (!succeeded)
    explain_failure (self, error);
  return succeeded;
}

static void
free_session (MillNetSsh *self)
{
  /* A polite farewell could wait for a server that no longer listens. */
  mill_net_ssh_break (self);
  g_clear_pointer (&self->sftp, sftp_free);
  ssh_free (self->session);
  close (self->fd);
  if (self->stop_fd >= 0)
    close (self->stop_fd);
  g_free (self->identity);
  g_free (self);
}

void
mill_net_ssh_release (MillNetSsh *self)
{
  if (!self->is_broken)
    {
      G_LOCK (idle_sessions);
      g_queue_push_head (&idle_sessions, self);
      self = idle_sessions.length > MAX_IDLE_SESSIONS ? g_queue_pop_tail (&idle_sessions) : NULL;
      G_UNLOCK (idle_sessions);
    }
  if (self != NULL)
    free_session (self);
}

static int
compare_identity (gconstpointer session, gconstpointer identity)
{
  return strcmp (((const MillNetSsh *) session)->identity, identity);
}

static MillNetSsh *
take_idle_session (const char *identity)
{
  G_LOCK (idle_sessions);
  /* After a fork the connections are the parent's, and closing them would end them for it too. */
  if (idle_owner != getpid ())
    g_queue_clear (&idle_sessions);
  idle_owner = getpid ();

  const GList *link = g_queue_find_custom (&idle_sessions, identity, compare_identity);
  MillNetSsh *self = link != NULL ? link->data : NULL;

  g_queue_remove (&idle_sessions, self);
  G_UNLOCK (idle_sessions);

  /* What a server sends unasked is most likely its goodbye. */
  if (self != NULL && mill_io_wait (self->fd, G_IO_IN, 0, NULL, NULL) != 0)
    g_clear_pointer (&self, free_session);
  return self;
}

static gboolean
start_session (MillNetSsh *self,
               const MillNetLogin *login,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GError) refusal = NULL;
  const int fd = self->stop_fd < 0 ? -1 : fcntl (self->fd, F_DUPFD_CLOEXEC, 0);

  if (fd < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror (errno));
      return FALSE;
    }
  mill_net_login_set_up (login, self->session);
  ssh_options_set (self->session, SSH_OPTIONS_FD, &fd);
  /* Puts libssh's own limit on the handshake out of the watchdog's way. */
  ssh_options_set (self->session, SSH_OPTIONS_TIMEOUT, &(long){ G_MAXINT / 1000 - 1 });
  mill_net_ssh_begin (self, 0, cancellable);

  const gboolean ok
      = ssh_connect (self->session) == SSH_OK && mill_net_login_run (login, self->session, &refusal)
        && (self->sftp = sftp_new (self->session)) != NULL && sftp_init (self->sftp) == SSH_OK;

  if (!mill_net_ssh_end (self, ok || refusal != NULL, error))
    return FALSE;
  if (!ok)
    g_propagate_error (error, g_steal_pointer (&refusal));
  return ok;
}

MillNetSsh *
mill_net_ssh_acquire (const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (GUri) uri = mill_net_parse_url (url, error);
  guint stall_ms;

  if (uri == NULL || !mill_net_get_stall_ms (&stall_ms, error))
    return NULL;

  const int port = g_uri_get_port (uri) < 0 ? MILL_NET_SSH_PORT : g_uri_get_port (uri);
  g_autofree char *user = mill_net_unescape (g_uri_get_user (uri));
  g_autofree char *password = mill_net_unescape (g_uri_get_password (uri));
  const MillNetLogin login
      = { g_uri_get_host (uri), port, user && *user ? user : g_get_user_name (), password };
  g_autofree char *identity = mill_net_login_dup_digest (&login);
  MillNetSsh *self = take_idle_session (identity);

  if (self != NULL)
    {
      self->usual_stall_ms = stall_ms;
      return self;
    }

  const int fd = mill_net_connect (uri, port, cancellable, error);

  if (fd < 0)
    return NULL;
  self = g_new (MillNetSsh, 1);
  *self = (MillNetSsh){ .identity = g_steal_pointer (&identity),
                        .session = ssh_new (),
                        .fd = fd,
                        .usual_stall_ms = stall_ms,
                        .stop_fd = eventfd (0, EFD_CLOEXEC) };
  if (!start_session (self, &login, cancellable, error))
    g_clear_pointer (&self, free_session);
  return self;
}
