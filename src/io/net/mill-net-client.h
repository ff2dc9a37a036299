#pragma once

#include "mill-net-s3.h"

G_BEGIN_DECLS

/* Reaches one remote location, and knows when to try again. Its errors do not name the location. */
typedef struct
{
  char *location;
  /* NULL unless it is on S3. */
  MillNetBucket *bucket;
  gboolean is_sftp;

  guint max_retries;
  guint first_wait_ms;
  /* Failures in a row: whoever makes progress sets it to 0. */
  guint n_failures;
  gint64 retry_after_seconds;
} MillNetClient;

MillNetClient *mill_net_client_new (const char *location, GError **error);
void mill_net_client_free (MillNetClient *client);

/* Whether the location is a folder by its form alone. HTTP has none. */
gboolean mill_net_client_names_folder (const MillNetClient *client);

/* One try over HTTP. The target is NULL for the location itself, or on S3 a `?query`.
 * Any HTTP status but 200, 206 and 416 is an error. */
MillNetTransfer *mill_net_client_start (MillNetClient *client,
                                        const char *target,
                                        const char *range,
                                        gboolean has_no_body,
                                        GCancellable *cancellable,
                                        GError **error);

/* Takes @failure. Waits and returns TRUE if another try is due. */
gboolean mill_net_client_recover (MillNetClient *client,
                                  GError *failure,
                                  GCancellable *cancellable,
                                  GError **error);

/* A whole answer, in as many tries as it takes. */
GBytes *mill_net_client_load (MillNetClient *client,
                              const char *target,
                              gboolean has_no_body,
                              GCancellable *cancellable,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillNetClient, mill_net_client_free)

G_END_DECLS
