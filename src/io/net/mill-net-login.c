#include "config.h"

#include "mill-net-login.h"

#include <glib/gi18n-lib.h>
#include <stdbool.h>

#include "mill-net-transfer.h"

/* As in OpenSSH, signatures with SHA-1 are not among them. */
#define RSA_ALGORITHMS "rsa-sha2-512,rsa-sha2-256"
#define HOST_KEY_ALGORITHMS                                                                        \
  "ssh-ed25519,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521," RSA_ALGORITHMS

/* A server may send prompts without end. */
#define MAX_PROMPT_ROUNDS 4

static char *
dup_usual_path (const char *name)
{
  return g_build_filename (g_get_home_dir (), ".ssh", name, NULL);
}

static char *
dup_known_hosts_path (void)
{
  return g_strdup (mill_net_getenv ("ROWMILL_SSH_KNOWN_HOSTS")) ?: dup_usual_path ("known_hosts");
}

char *
mill_net_login_dup_digest (const MillNetLogin *self)
{
  const char *const parts[] = { self->host,
                                self->user,
                                self->password,
                                g_getenv ("ROWMILL_SSH_KNOWN_HOSTS"),
                                g_getenv ("ROWMILL_SSH_KEY"),
                                g_getenv ("ROWMILL_SSH_PASSPHRASE"),
                                g_getenv ("SSH_AUTH_SOCK") };
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (sum, (const guchar *) &self->port, sizeof self->port);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_checksum_update (sum, (const guchar *) (parts[i] ?: ""),
                       (gssize) strlen (parts[i] ?: "") + 1);
  return g_strdup (g_checksum_get_string (sum));
}

static void
free_entry (gpointer entry)
{
  ssh_knownhosts_entry_free (entry);
}

/* The entries of known_hosts for the server: those that revoke a key, or the others. libssh's own
 * look-up passes over the first kind, and refuses a host with `_` in its name. */
static GPtrArray *
find_host_keys (const MillNetLogin *self, gboolean are_revoked)
{
  GPtrArray *entries = g_ptr_array_new_with_free_func (free_entry);
  g_autofree char *path = dup_known_hosts_path ();
  g_autofree char *host = g_ascii_strdown (self->host, -1);
  g_autofree char *server = self->port == MILL_NET_SSH_PORT
                                ? g_strdup (host)
                                : g_strdup_printf ("[%s]:%d", host, self->port);
  g_autofree char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);

  g_auto (GStrv) lines = g_strsplit (text ? g_strdelimit (text, "\t\r", ' ') : "", "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      const char *marker = are_revoked ? "@revoked " : "";
      const char *rest
          = g_str_has_prefix (g_strstrip (*line), marker) ? *line + strlen (marker) : "";
      struct ssh_knownhosts_entry *entry = NULL;

      if (strchr ("#@", *rest) == NULL
          && ssh_known_hosts_parse_line (server, rest, &entry) == SSH_OK)
        g_ptr_array_add (entries, entry);
    }
  return entries;
}

void
mill_net_login_set_up (const MillNetLogin *self, ssh_session session)
{
  g_autoptr (GPtrArray) known = find_host_keys (self, FALSE);
  g_autoptr (GString) algorithms = g_string_new (HOST_KEY_ALGORITHMS);

  /* Of the server's keys, it is to show one that is known. */
  for (guint i = 0; i < known->len; i++)
    {
      const struct ssh_knownhosts_entry *entry = known->pdata[i];
      const enum ssh_keytypes_e type = ssh_key_type (entry->publickey);
      const char *name = type == SSH_KEYTYPE_RSA ? RSA_ALGORITHMS : ssh_key_type_to_char (type);

      if (name != NULL && strstr (HOST_KEY_ALGORITHMS, name) != NULL)
        g_string_prepend (g_string_prepend_c (algorithms, ','), name);
    }
  ssh_options_set (session, SSH_OPTIONS_HOSTKEYS, algorithms->str);
  ssh_options_set (session, SSH_OPTIONS_PROCESS_CONFIG, &(bool){ false });
  ssh_options_set (session, SSH_OPTIONS_USER, self->user);
}

static gboolean
has_key (gconstpointer entry, gconstpointer key)
{
  return ssh_key_cmp (((const struct ssh_knownhosts_entry *) entry)->publickey, (ssh_key) key,
                      SSH_KEY_CMP_PUBLIC)
         == 0;
}

static gboolean
verify_host (const MillNetLogin *self, ssh_session session, GError **error)
{
  g_autofree char *path = dup_known_hosts_path ();
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GPtrArray) known = find_host_keys (self, FALSE);
  g_autoptr (GPtrArray) revoked = find_host_keys (self, TRUE);
  ssh_key key = NULL;

  if (ssh_get_server_publickey (session, &key) != SSH_OK)
    return FALSE;

  const gboolean is_known = g_ptr_array_find_with_equal_func (known, key, has_key, NULL);
  const gboolean is_revoked = g_ptr_array_find_with_equal_func (revoked, key, has_key, NULL);

  ssh_key_free (key);
  if (is_revoked)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("the server’s host key is revoked in %s"),
                 name);
  else if (is_known)
    return TRUE;
  else if (known->len > 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("the server’s host key is not the one in %s"), name);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("the server’s host key is not in %s; connect once with sftp to add it, or set "
                    "ROWMILL_SSH_KNOWN_HOSTS"),
                 name);
  return FALSE;
}

/* Each of these returns an SSH_AUTH_ constant. */

static int
try_key (ssh_session session, const char *path)
{
  ssh_key key = NULL;
  /* With no passphrase at all, OpenSSL would ask for one on the terminal. */
  const char *passphrase = mill_net_getenv ("ROWMILL_SSH_PASSPHRASE") ?: "";
  const int result = ssh_pki_import_privkey_file (path, passphrase, NULL, NULL, &key) == SSH_OK
                         ? ssh_userauth_publickey (session, NULL, key)
                         : SSH_AUTH_DENIED;

  ssh_key_free (key);
  return result;
}

static int
try_keys (const MillNetLogin *self, ssh_session session)
{
  static const char *const names[] = { "id_ed25519", "id_ecdsa", "id_rsa" };
  const char *chosen = mill_net_getenv ("ROWMILL_SSH_KEY");
  int result = SSH_AUTH_DENIED;

  if (chosen != NULL)
    return try_key (session, chosen);
  for (gsize i = 0; result == SSH_AUTH_DENIED && i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = dup_usual_path (names[i]);

      result = try_key (session, path);
    }
  return result;
}

static int
try_password (const MillNetLogin *self, ssh_session session)
{
  return self->password ? ssh_userauth_password (session, NULL, self->password) : SSH_AUTH_DENIED;
}

/* Servers that check passwords with PAM ask for them in this way. */
static int
try_prompts (const MillNetLogin *self, ssh_session session)
{
  int result = self->password ? ssh_userauth_kbdint (session, NULL, NULL) : SSH_AUTH_DENIED;

  for (guint round = 0; result == SSH_AUTH_INFO && round < MAX_PROMPT_ROUNDS; round++)
    {
      if (ssh_userauth_kbdint_getnprompts (session) == 1)
        ssh_userauth_kbdint_setanswer (session, 0, self->password);
      result = ssh_userauth_kbdint (session, NULL, NULL);
    }
  return result;
}

static int
try_agent (const MillNetLogin *self, ssh_session session)
{
  return mill_net_getenv ("SSH_AUTH_SOCK") ? ssh_userauth_agent (session, NULL) : SSH_AUTH_DENIED;
}

static int
authenticate (const MillNetLogin *self, ssh_session session)
{
  static const struct
  {
    int method;
    int (*attempt) (const MillNetLogin *self, ssh_session session);
  } ways[] = {
    { SSH_AUTH_METHOD_PUBLICKEY, try_keys },
    { SSH_AUTH_METHOD_PASSWORD, try_password },
    { SSH_AUTH_METHOD_INTERACTIVE, try_prompts },
    { SSH_AUTH_METHOD_PUBLICKEY, try_agent },
  };
  guint tried = 0;
  int result = ssh_userauth_none (session, NULL);

  /* A server that wants two proofs offers the second method only after the first. */
  for (guint i = 0; i < G_N_ELEMENTS (ways);)
    if (result == SSH_AUTH_SUCCESS || result == SSH_AUTH_ERROR)
      break;
    else if ((tried & (1U << i)) || !(ssh_userauth_list (session, NULL) & ways[i].method))
      i++;
    else
      {
        result = ways[i].attempt (self, session);
        tried |= 1U << i;
        i = 0;
      }
  return result;
}

gboolean
mill_net_login_run (const MillNetLogin *self, ssh_session session, GError **refusal)
{
  if (!verify_host (self, session, refusal))
    return FALSE;

  const int result = authenticate (self, session);

  if (result == SSH_AUTH_SUCCESS)
    return TRUE;
  /* A server that hangs up after too many tries has refused too. More could lock the account. */
  if (result != SSH_AUTH_ERROR || strstr (ssh_get_error (session), "SSH_MSG_DISCONNECT") != NULL)
    g_set_error_literal (refusal, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                         _ ("the server refuses the login; check the user, and the password or "
                            "ROWMILL_SSH_KEY and ROWMILL_SSH_PASSPHRASE"));
  return FALSE;
}
