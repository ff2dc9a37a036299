#pragma once

#include <gio/gio.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* Each text may be NULL. */
typedef struct
{
  const char *accept;
  const char *user;
  const char *password;
  const char *bearer_token;
  /* Lines such as `Name: value`, ended by NULL. They follow no redirect to another server. */
  const char *const *headers;
  /* Certificates to trust in the place of the system's. */
  const char *ca_file;
  /* For the whole request, and for its body. 0 is no limit. */
  guint timeout_ms;
  gsize max_bytes;
} MillHttpOptions;

/* One GET, with no retry. Returns the body of any answer, whose @status it sets. An error that may
 * pass, such as a refused connection or a time-out, is G_IO_ERROR_TIMED_OUT or
 * G_IO_ERROR_CONNECTION_REFUSED. No error names the URL. */
MILL_INTERNAL GBytes *mill_http_get (const char *url,
                                     const MillHttpOptions *options,
                                     guint *status,
                                     GCancellable *cancellable,
                                     GError **error);

G_END_DECLS
