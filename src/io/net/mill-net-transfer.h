#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* One request, whose answer is pulled by the thread that wants it. Nothing else sets up a curl
 * handle. Errors do not name the URL, and mill_net_error_may_pass() tells which deserve a retry. */
typedef struct _MillNetTransfer MillNetTransfer;

/* Each text but the URL may be NULL. */
typedef struct
{
  /* http or https. Its user and password count if @user is NULL. */
  const char *url;
  const char *user;
  const char *password;
  const char *bearer_token;
  const char *accept;
  const char *const *headers;
  const char *ca_file;
  /* `first-last` or `first-`. */
  const char *range;
  /* Makes it a request to S3, which is signed if there is a @user, and follows no redirect. */
  const char *aws_region;
  const char *aws_token;
  gboolean has_no_body;
  /* Sends nothing: see mill_net_connect(). */
  gboolean only_connects;
  /* For the whole transfer, or 0. A stall is limited in any case. */
  guint timeout_ms;
} MillNetRequest;

typedef struct
{
  guint status;
  /* Each is -1 if the server did not tell. */
  gint64 length_bytes;
  gint64 modified_seconds;
  gint64 retry_after_seconds;
} MillNetAnswer;

void mill_net_transfer_init (void);

/* Follows redirects, and returns once the body has started or ended. */
MillNetTransfer *
mill_net_transfer_start (const MillNetRequest *request, GCancellable *cancellable, GError **error);
void mill_net_transfer_free (MillNetTransfer *transfer);

const MillNetAnswer *mill_net_transfer_get_answer (const MillNetTransfer *transfer);
char *mill_net_transfer_dup_header (MillNetTransfer *transfer, const char *name);

/* Points @data at the bytes that have come, and returns their number or -1. That is 0 at the end
 * and, unless it @waits, while there are none. */
gssize mill_net_transfer_peek (MillNetTransfer *transfer,
                               gboolean waits,
                               const guint8 **data,
                               GCancellable *cancellable,
                               GError **error);
void mill_net_transfer_consume (MillNetTransfer *transfer, gsize size_bytes);

/* The rest of the body, followed by a NUL that does not count. */
GBytes *mill_net_transfer_load (MillNetTransfer *transfer,
                                gsize max_bytes,
                                GCancellable *cancellable,
                                GError **error);

/* A TCP connection to the host of @uri, for another protocol. Returns its descriptor, or -1. */
int mill_net_connect (GUri *uri, int port, GCancellable *cancellable, GError **error);

/* The parts of the result still have their escapes. */
GUri *mill_net_parse_url (const char *url, GError **error);

/* Text with a stray `%` stands for itself. NULL gives NULL. */
char *mill_net_unescape (const char *text);

/* How long a server may be silent. */
gboolean mill_net_get_stall_ms (guint *stall_ms, GError **error);
void mill_net_fail_stalled (GError **error, guint stall_ms);
gboolean mill_net_fail_changed (GError **error);

gboolean mill_net_error_may_pass (const GError *error);

/* A variable's value, or NULL if it is empty or not set. */
const char *mill_net_getenv (const char *name);

/* Leaves @number alone if the variable is not set. */
gboolean mill_net_getenv_number (const char *name, guint min, guint *number, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillNetTransfer, mill_net_transfer_free)

G_END_DECLS
