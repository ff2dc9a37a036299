#include "config.h"

#include "mill-net-client.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-limits.h"

#define DEFAULT_RETRIES 6
#define DEFAULT_FIRST_WAIT_MS 250
#define MAX_WAIT_MS 60000
#define MAX_EXCUSE_BYTES (64 * 1024)

MillNetClient *
mill_net_client_new (const char *location, GError **error)
{
  g_autoptr (MillNetClient) self = g_new0 (MillNetClient, 1);
  const char *scheme = g_uri_peek_scheme (location);

  self->location = g_strdup (location);
  self->is_sftp = g_str_equal (scheme, "sftp");
  self->max_retries = DEFAULT_RETRIES;
  self->first_wait_ms = DEFAULT_FIRST_WAIT_MS;
  if (!mill_net_getenv_number ("ROWMILL_RETRIES", 0, &self->max_retries, error)
      || !mill_net_getenv_number ("ROWMILL_RETRY_WAIT_MS", 0, &self->first_wait_ms, error))
    return NULL;
  if (mill_location_is_s3 (location))
    return (self->bucket = mill_net_bucket_new (location, error)) ? g_steal_pointer (&self) : NULL;
  if (self->is_sftp || g_str_equal (scheme, "http") || g_str_equal (scheme, "https"))
    return g_steal_pointer (&self);
  g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
               _ ("%s URLs cannot be read, only file, http, https, sftp and s3"), scheme);
  return NULL;
}

void
mill_net_client_free (MillNetClient *self)
{
  g_clear_pointer (&self->bucket, mill_net_bucket_free);
  g_free (self->location);
  g_free (self);
}

gboolean
mill_net_client_names_folder (const MillNetClient *self)
{
  return (self->is_sftp || self->bucket != NULL)
         && (g_str_has_suffix (self->location, "/")
             || strchr (strstr (self->location, "://") + 3, '/') == NULL);
}

static GIOErrorEnum
classify (guint status)
{
  if (status == 404 || status == 410)
    return G_IO_ERROR_NOT_FOUND;
  if (status == 401 || status == 403)
    return G_IO_ERROR_PERMISSION_DENIED;
  if (status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505))
    return G_IO_ERROR_CONNECTION_REFUSED;
  return G_IO_ERROR_FAILED;
}

/* Of the body only S3's code is shown: the rest may repeat the request, with its secrets. */
static void
fail_with_status (MillNetClient *self,
                  MillNetTransfer *transfer,
                  GCancellable *cancellable,
                  GError **error)
{
  const MillNetAnswer *answer = mill_net_transfer_get_answer (transfer);
  const GIOErrorEnum code = classify (answer->status);
  g_autoptr (GBytes) body = mill_net_transfer_load (transfer, MAX_EXCUSE_BYTES, cancellable, NULL);
  g_autofree char *word = body ? mill_net_s3_dup_error_code (body) : NULL;
  g_autofree char *status = g_strdup_printf ("%u%s%s", answer->status, word ? " " : "", word ?: "");

  self->retry_after_seconds = answer->retry_after_seconds;
  if (code == G_IO_ERROR_NOT_FOUND)
    g_set_error (error, G_IO_ERROR, code, _ ("the server has no such file (status %s)"), status);
  else if (code != G_IO_ERROR_PERMISSION_DENIED)
    g_set_error (error, G_IO_ERROR, code, _ ("the request failed (status %s)"), status);
  else if (self->bucket != NULL && self->bucket->access_key == NULL)
    g_set_error (error, G_IO_ERROR, code,
                 _ ("the server denies access (status %s), and AWS_ACCESS_KEY_ID is not set"),
                 status);
  else
    g_set_error (error, G_IO_ERROR, code, _ ("the server denies access (status %s)"), status);
}

MillNetTransfer *
mill_net_client_start (MillNetClient *self,
                       const char *target,
                       const char *range,
                       gboolean has_no_body,
                       GCancellable *cancellable,
                       GError **error)
{
  const MillNetRequest request
      = { .url = self->location, .range = range, .has_no_body = has_no_body };
  g_autoptr (MillNetTransfer) transfer
      = self->bucket ? mill_net_bucket_start (self->bucket, target, &request, cancellable, error)
                     : mill_net_transfer_start (&request, cancellable, error);

  if (transfer == NULL)
    return NULL;

  const guint status = mill_net_transfer_get_answer (transfer)->status;

  if (status == 200 || (range != NULL && (status == 206 || status == 416)))
    return g_steal_pointer (&transfer);
  fail_with_status (self, transfer, cancellable, error);
  return NULL;
}

gboolean
mill_net_client_recover (MillNetClient *self,
                         GError *failure,
                         GCancellable *cancellable,
                         GError **error)
{
  if (!mill_net_error_may_pass (failure) || self->max_retries == 0)
    {
      g_propagate_error (error, failure);
      return FALSE;
    }

  g_autoptr (GError) last = failure;

  if (self->n_failures >= self->max_retries)
    {
      g_set_error (error, last->domain, last->code, _ ("%u tries failed, the last with: %s"),
                   self->n_failures + 1, last->message);
      return FALSE;
    }

  /* Chance keeps the readers of many splits from all coming back at once. */
  const double backoff_ms = (double) ((guint64) self->first_wait_ms << MIN (self->n_failures, 20))
                            * g_random_double_range (0.75, 1.25);
  const double wait_ms = MAX (backoff_ms, 1000.0 * (double) self->retry_after_seconds);

  self->n_failures++;
  self->retry_after_seconds = 0;
  return mill_io_wait (-1, 0, (int) MIN (wait_ms, MAX_WAIT_MS), cancellable, error) >= 0;
}

GBytes *
mill_net_client_load (MillNetClient *self,
                      const char *target,
                      gboolean has_no_body,
                      GCancellable *cancellable,
                      GError **error)
{
  GError *failure;

  self->n_failures = 0;
  do
    {
      failure = NULL;

      g_autoptr (MillNetTransfer) transfer
          = mill_net_client_start (self, target, NULL, has_no_body, cancellable, &failure);
      GBytes *body = transfer ? mill_net_transfer_load (transfer, MILL_LIMIT_LISTING_BYTES,
                                                        cancellable, &failure)
                              : NULL;

      if (body != NULL)
        return body;
    }
  while (mill_net_client_recover (self, failure, cancellable, error));
  return NULL;
}
