#include "config.h"

#include "mill-net-transfer.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "mill-error.h"
#include "mill-location.h"
#include "mill-message.h"

#define DEFAULT_STALL_MS 30000
#define MAX_REDIRECTS 10
#define MAX_IDLE_MULTIS 4

/* One turn of libcurl delivers at most a hundred of these, and it has a turn only when all that it
 * delivered is used up. That bounds the memory. */
#define RECEIVE_BYTES (128 * 1024L)

#define SHA256_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

struct _MillNetTransfer
{
  CURLM *multi;
  CURL *easy;
  struct curl_slist *headers;
  guint stall_ms;
  MillNetAnswer answer;

  GByteArray *received;
  gsize n_consumed;
  gboolean is_done;
  CURLcode result;
  char reason[CURL_ERROR_SIZE];
};

/* A multi handle keeps its connections and parsed certificates for the next transfer. */
static GQueue idle_multis;
static pid_t idle_owner;
G_LOCK_DEFINE_STATIC (idle_multis);

void
mill_net_transfer_init (void)
{
  curl_global_init (CURL_GLOBAL_DEFAULT);
}

static CURLM *
take_multi (void)
{
  G_LOCK (idle_multis);
  /* After a fork the connections are the parent's, and even closing them would write to them. */
  if (idle_owner != getpid ())
    g_queue_clear (&idle_multis);
  idle_owner = getpid ();

  CURLM *multi = g_queue_pop_head (&idle_multis);

  G_UNLOCK (idle_multis);
  return multi ?: curl_multi_init ();
}

static void
release_multi (CURLM *multi)
{
  G_LOCK (idle_multis);
  g_queue_push_head (&idle_multis, multi);
  multi = idle_multis.length > MAX_IDLE_MULTIS ? g_queue_pop_tail (&idle_multis) : NULL;
  G_UNLOCK (idle_multis);
  if (multi != NULL)
    curl_multi_cleanup (multi);
}

const char *
mill_net_getenv (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

gboolean
mill_net_getenv_number (const char *name, guint min, guint *number, GError **error)
{
  const char *text = mill_net_getenv (name);
  guint64 value = *number;

  if (text != NULL && !g_ascii_string_to_unsigned (text, 10, min, G_MAXINT, &value, NULL))
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("the variable %s must be a whole number from %u up"), name, min);
      return FALSE;
    }
  *number = (guint) value;
  return TRUE;
}

gboolean
mill_net_get_stall_ms (guint *stall_ms, GError **error)
{
  *stall_ms = DEFAULT_STALL_MS;
  return mill_net_getenv_number ("ROWMILL_TIMEOUT_MS", 1, stall_ms, error);
}

void
mill_net_fail_stalled (GError **error, guint stall_ms)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("the server sent nothing for %u ms"),
               stall_ms);
}

gboolean
mill_net_fail_changed (GError **error)
{
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                       _ ("the file changed on the server while it was read"));
  return FALSE;
}

gboolean
mill_net_error_may_pass (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT)
         || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED);
}

static GIOErrorEnum
classify (CURLcode code)
{
  switch (code)
    {
    case CURLE_OPERATION_TIMEDOUT:
      return G_IO_ERROR_TIMED_OUT;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
      return G_IO_ERROR_CONNECTION_REFUSED;
    default:
      return G_IO_ERROR_FAILED;
    }
}

static void
fail_transfer (MillNetTransfer *self, GError **error)
{
  g_autofree char *reason
      = mill_message_escape (*self->reason ? self->reason : curl_easy_strerror (self->result), -1);

  g_set_error_literal (error, G_IO_ERROR, classify (self->result), reason);
}

static size_t
receive (char *data, size_t one, size_t size_bytes, void *user_data)
{
  MillNetTransfer *self = user_data;

  g_byte_array_append (self->received, (const guint8 *) data, size_bytes);
  return size_bytes;
}

static gboolean
add_header (MillNetTransfer *self, const char *start, const char *value, GError **error)
{
  if (value == NULL)
    return TRUE;
  for (const char *p = value; *p != '\0'; p++)
    if (g_ascii_iscntrl (*p))
      {
        g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                     _ ("the value for the header %.*s has a line break or another control "
                        "character"),
                     (int) strcspn (start, ":"), start);
        return FALSE;
      }

  g_autofree char *line = g_strconcat (start, value, NULL);

  self->headers = curl_slist_append (self->headers, line);
  return TRUE;
}

/* The proxy for HTTP is not meant for other protocols. */
static void
set_up_connection (CURL *easy)
{
  curl_easy_setopt (easy, CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt (easy, CURLOPT_PROXY,
                    mill_net_getenv ("all_proxy") ?: mill_net_getenv ("ALL_PROXY") ?: "");
  curl_easy_setopt (easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
}

static gboolean
set_up_http (MillNetTransfer *self, const MillNetRequest *request, GError **error)
{
  const char *ca_file = request->ca_file ?: mill_net_getenv ("ROWMILL_CA_FILE");
  const gboolean is_signed = request->aws_region != NULL && request->user != NULL;

  /* HTTP/2 gains nothing for one stream, and its window lets a server run 32 MiB ahead. */
  curl_easy_setopt (self->easy, CURLOPT_HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
  curl_easy_setopt (self->easy, CURLOPT_USERAGENT, PACKAGE "/" PACKAGE_VERSION);
  if (ca_file != NULL)
    {
      curl_easy_setopt (self->easy, CURLOPT_CAINFO, ca_file);
      curl_easy_setopt (self->easy, CURLOPT_CAPATH, NULL);
    }
  if (is_signed)
    {
      g_autofree char *signing = g_strdup_printf ("aws:amz:%s:s3", request->aws_region);

      curl_easy_setopt (self->easy, CURLOPT_AWS_SIGV4, signing);
    }
  for (const char *const *line = request->headers; line != NULL && *line != NULL; line++)
    {
      g_autofree char *start = g_strndup (*line, strcspn (*line, ":"));

      if (!add_header (self, start, *line + strlen (start), error))
        return FALSE;
    }

  /* S3 demands the hash of the payload, which libcurl 7.88 signs if it is given but never adds. */
  return add_header (self, "x-amz-content-sha256: ", is_signed ? SHA256_OF_NOTHING : NULL, error)
         && add_header (self, "x-amz-security-token: ", request->aws_token, error)
         && add_header (self, "Accept: ", request->accept, error)
         && add_header (self, "Authorization: Bearer ", request->bearer_token, error);
}

static MillNetTransfer *
new_transfer (const MillNetRequest *request, GError **error)
{
  g_autoptr (MillNetTransfer) self = g_new0 (MillNetTransfer, 1);
  CURL *easy = self->easy = curl_easy_init ();

  self->multi = take_multi ();
  self->received = g_byte_array_new ();
  self->stall_ms = request->timeout_ms;
  if (request->timeout_ms == 0 && !mill_net_get_stall_ms (&self->stall_ms, error))
    return NULL;

  curl_easy_setopt (easy, CURLOPT_URL, request->url);
  curl_easy_setopt (easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt (easy, CURLOPT_USERNAME, request->user);
  curl_easy_setopt (easy, CURLOPT_PASSWORD, request->password);
  curl_easy_setopt (easy, CURLOPT_RANGE, request->range);
  curl_easy_setopt (easy, CURLOPT_NOBODY, (long) request->has_no_body);
  curl_easy_setopt (easy, CURLOPT_FILETIME, 1L);
  /* To S3, `..` is a name like any other. */
  curl_easy_setopt (easy, CURLOPT_PATH_AS_IS, (long) (request->aws_region != NULL));
  curl_easy_setopt (easy, CURLOPT_CONNECTTIMEOUT_MS, (long) self->stall_ms);
  curl_easy_setopt (easy, CURLOPT_TIMEOUT_MS, (long) request->timeout_ms);
  curl_easy_setopt (easy, CURLOPT_NOSIGNAL, 1L);
  /* Cancelling does not wait for the look-up of a name. */
  curl_easy_setopt (easy, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt (easy, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
  curl_easy_setopt (easy, CURLOPT_ERRORBUFFER, self->reason);
  curl_easy_setopt (easy, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt (easy, CURLOPT_WRITEDATA, self);
  if (request->only_connects)
    set_up_connection (easy);
  else if (!set_up_http (self, request, error))
    return NULL;
  curl_easy_setopt (easy, CURLOPT_HTTPHEADER, self->headers);
  curl_multi_add_handle (self->multi, easy);
  return g_steal_pointer (&self);
}

void
mill_net_transfer_free (MillNetTransfer *self)
{
  curl_multi_remove_handle (self->multi, self->easy);
  curl_easy_cleanup (self->easy);
  release_multi (self->multi);
  curl_slist_free_all (self->headers);
  g_byte_array_unref (self->received);
  g_free (self);
}

static void
take_turn (MillNetTransfer *self)
{
  int n;
  const CURLMcode code = curl_multi_perform (self->multi, &n);
  const CURLMsg *message = curl_multi_info_read (self->multi, &n);

  self->is_done = code != CURLM_OK || message != NULL;
  if (self->is_done)
    self->result = message != NULL ? message->data.result : CURLE_OUT_OF_MEMORY;
}

/* libcurl's own limit on a stall would also count the time in which nobody asked for bytes. */
static gboolean
wait_for_bytes (MillNetTransfer *self, GCancellable *cancellable, GError **error)
{
  const gint64 deadline = g_get_monotonic_time () + self->stall_ms * G_TIME_SPAN_MILLISECOND;

  while (self->received->len == 0 && !self->is_done)
    {
      const gint64 left_ms = (deadline - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;
      GPollFD cancel = { -1 };

      if (left_ms < 0)
        {
          mill_net_fail_stalled (error, self->stall_ms);
          return FALSE;
        }

      const gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &cancel);

      curl_multi_poll (self->multi, &(struct curl_waitfd){ cancel.fd, CURL_WAIT_POLLIN },
                       can_cancel, (int) MIN (left_ms + 1, 1000), NULL);
      if (can_cancel)
        g_cancellable_release_fd (cancellable);
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      take_turn (self);
    }
  return TRUE;
}

gssize
mill_net_transfer_peek (MillNetTransfer *self,
                        gboolean waits,
                        const guint8 **data,
                        GCancellable *cancellable,
                        GError **error)
{
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  if (self->n_consumed == self->received->len)
    {
      g_byte_array_set_size (self->received, self->n_consumed = 0);
      if (!self->is_done)
        take_turn (self);
      if (waits && !wait_for_bytes (self, cancellable, error))
        return -1;
    }
  if (self->received->len == 0 && self->result != CURLE_OK)
    {
      fail_transfer (self, error);
      return -1;
    }
  *data = self->received->len > 0 ? self->received->data + self->n_consumed : (const guint8 *) "";
  return (gssize) (self->received->len - self->n_consumed);
}

void
mill_net_transfer_consume (MillNetTransfer *self, gsize size_bytes)
{
  self->n_consumed += size_bytes;
}

GBytes *
mill_net_transfer_load (MillNetTransfer *self,
                        gsize max_bytes,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GString) body = g_string_new (NULL);
  const guint8 *data;
  gssize n;

  while ((n = mill_net_transfer_peek (self, TRUE, &data, cancellable, error)) > 0)
    {
      if ((gsize) n > max_bytes - body->len)
        {
          g_autofree char *limit = g_format_size_full (max_bytes, G_FORMAT_SIZE_IEC_UNITS);

          g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                       _ ("the server’s answer is larger than the limit of %s"), limit);
          return NULL;
        }
      g_string_append_len (body, (const char *) data, n);
      mill_net_transfer_consume (self, (gsize) n);
    }
  return n < 0 ? NULL : g_string_free_to_bytes (g_steal_pointer (&body));
}

const MillNetAnswer *
mill_net_transfer_get_answer (const MillNetTransfer *self)
{
  return &self->answer;
}

char *
mill_net_transfer_dup_header (MillNetTransfer *self, const char *name)
{
  struct curl_header *header;

  return curl_easy_header (self->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
             ? g_strdup (header->value)
             : NULL;
}

static MillNetTransfer *
start_once (const MillNetRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillNetTransfer) self = new_transfer (request, error);
  curl_off_t length = -1, modified = -1, retry_after = 0;
  const guint8 *data;
  long status = 0;

  if (self == NULL || mill_net_transfer_peek (self, TRUE, &data, cancellable, error) < 0)
    return NULL;
  curl_easy_getinfo (self->easy, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo (self->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  curl_easy_getinfo (self->easy, CURLINFO_FILETIME_T, &modified);
  curl_easy_getinfo (self->easy, CURLINFO_RETRY_AFTER, &retry_after);
  self->answer = (MillNetAnswer){ (guint) status, length, modified, retry_after ?: -1 };
  return g_steal_pointer (&self);
}

/* libcurl looks the name up and tries its addresses in a way that can be cancelled and that works
 * after a fork, which GResolver's thread pool does not. */
int
mill_net_connect (GUri *uri, int port, GCancellable *cancellable, GError **error)
{
  g_autofree char *url
      = g_uri_join (G_URI_FLAGS_ENCODED, "http", NULL, g_uri_get_host (uri), port, "", NULL, NULL);
  g_autoptr (MillNetTransfer) self
      = start_once (&(MillNetRequest){ .url = url, .only_connects = TRUE }, cancellable, error);
  curl_socket_t connected = CURL_SOCKET_BAD;

  if (self == NULL)
    return -1;
  curl_easy_getinfo (self->easy, CURLINFO_ACTIVESOCKET, &connected);

  const int fd = fcntl (connected, F_DUPFD_CLOEXEC, 0);

  if (fd < 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED, g_strerror (errno));
  return fd;
}

/* Escapes what people leave bare, such as a space, and keeps the escapes that are there. */
static GUri *
parse_url (GUri *base, const char *text)
{
  g_autofree char *escaped = g_uri_escape_string (text, "%:/?#[]@!$&'()*+,;=", FALSE);
  GUri *uri = g_uri_parse_relative (
      base, escaped, G_URI_FLAGS_ENCODED | G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_PARSE_RELAXED,
      NULL);

  if (uri != NULL && *(g_uri_get_host (uri) ?: "") == '\0')
    g_clear_pointer (&uri, g_uri_unref);
  return uri;
}

static gboolean
is_same_server (GUri *from, GUri *to)
{
  const int usual = g_str_equal (g_uri_get_scheme (to), "https") ? 443 : 80;

  return g_str_equal (g_uri_get_scheme (from), g_uri_get_scheme (to))
         && g_ascii_strcasecmp (g_uri_get_host (from), g_uri_get_host (to)) == 0
         && (g_uri_get_port (from) < 0 ? usual : g_uri_get_port (from))
                == (g_uri_get_port (to) < 0 ? usual : g_uri_get_port (to));
}

static GUri *
check_redirect (GUri *from, const char *location, guint n_redirects, GError **error)
{
  g_autoptr (GUri) to = parse_url (from, location);

  if (n_redirects == MAX_REDIRECTS)
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("the server redirects more often than the limit of %d times"), MAX_REDIRECTS);
  else if (to == NULL
           || !(g_str_equal (g_uri_get_scheme (to), "https")
                || g_str_equal (g_uri_get_scheme (to), g_uri_get_scheme (from))))
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("the server redirects to something that is not an %s URL, which is refused"),
                 g_uri_get_scheme (from));
  else
    return g_steal_pointer (&to);
  return NULL;
}

char *
mill_net_unescape (const char *text)
{
  return g_uri_unescape_string (text, NULL) ?: g_strdup (text);
}

GUri *
mill_net_parse_url (const char *url, GError **error)
{
  gsize size_bytes;
  const char *password = mill_location_find_password (url, &size_bytes);
  /* A parser would end the host inside such a password, and send the rest of it as the path. */
  const gboolean is_cut = password != NULL && strcspn (password, "/?#") < size_bytes;
  GUri *uri = is_cut ? NULL : parse_url (NULL, url);

  if (uri == NULL)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                         _ ("this is not a valid URL; in a password, write “/”, “?” and “#” as "
                            "%2F, %3F and %23"));
  return uri;
}

/* Redirects are followed here, where it is plain which server gets the credentials. */
MillNetTransfer *
mill_net_transfer_start (const MillNetRequest *request, GCancellable *cancellable, GError **error)
{
  if (request->aws_region != NULL)
    return start_once (request, cancellable, error);

  g_autoptr (GUri) uri = mill_net_parse_url (request->url, error);

  if (uri == NULL)
    return NULL;

  g_autofree char *user = mill_net_unescape (g_uri_get_user (uri));
  g_autofree char *password = mill_net_unescape (g_uri_get_password (uri));
  MillNetRequest hop = *request;

  if (hop.user == NULL)
    {
      hop.user = user;
      hop.password = password ?: hop.password;
    }
  for (guint n_redirects = 0;; n_redirects++)
    {
      g_autofree char *url
          = g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO | G_URI_HIDE_FRAGMENT);

      hop.url = url;

      g_autoptr (MillNetTransfer) self = start_once (&hop, cancellable, error);
      g_autofree char *location = self != NULL && self->answer.status / 100 == 3
                                      ? mill_net_transfer_dup_header (self, "Location")
                                      : NULL;

      if (location == NULL)
        return g_steal_pointer (&self);

      g_autoptr (GUri) from = g_steal_pointer (&uri);

      if ((uri = check_redirect (from, location, n_redirects, error)) == NULL)
        return NULL;
      if (!is_same_server (from, uri))
        {
          hop.user = hop.password = hop.bearer_token = NULL;
          hop.headers = NULL;
        }
    }
}
