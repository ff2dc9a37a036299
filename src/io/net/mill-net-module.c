#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-net-module.h"
#include "mill-net-transfer.h"
#include "mill-remote.h"

static GBytes *
http_get (const char *url,
          const MillHttpOptions *options,
          guint *status,
          GCancellable *cancellable,
          GError **error)
{
  const MillNetRequest request = {
    .url = url,
    .user = options->user,
    .password = options->password,
    .bearer_token = options->bearer_token,
    .accept = options->accept,
    .headers = options->headers,
    .ca_file = options->ca_file,
    .timeout_ms = options->timeout_ms,
  };
  const char *scheme = g_uri_peek_scheme (url);

  if (g_strcmp0 (scheme, "http") != 0 && g_strcmp0 (scheme, "https") != 0)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                           _ ("the URL must start with http:// or https://"));
      return NULL;
    }

  g_autoptr (MillNetTransfer) transfer = mill_net_transfer_start (&request, cancellable, error);

  if (transfer == NULL)
    return NULL;
  *status = mill_net_transfer_get_answer (transfer)->status;
  return mill_net_transfer_load (transfer, options->max_bytes ?: G_MAXSSIZE, cancellable, error);
}

const MillRemote mill_net_module = {
  .init = mill_net_transfer_init,
  .http_get = http_get,
  .open = mill_net_source_open,
  .expand = mill_net_expand,
};
