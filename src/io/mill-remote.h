#pragma once

#include "mill-http.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* All that uses libcurl or libssh is in a module of its own, whose source is in net/: loading
 * their thirty libraries takes longer than reading a small file. */
typedef struct
{
  void (*init) (void);
  GBytes *(*http_get) (const char *url,
                       const MillHttpOptions *options,
                       guint *status,
                       GCancellable *cancellable,
                       GError **error);
  MillSource *(*open) (const char *location, GCancellable *cancellable, GError **error);
  gboolean (*expand) (const char *location,
                      GPtrArray *files,
                      GPtrArray *unread,
                      GCancellable *cancellable,
                      GError **error);
} MillRemote;

/* The module's one symbol. */
MILL_INTERNAL extern const MillRemote mill_net_module;

/* Loads the module on first use. */
const MillRemote *mill_remote_get (GError **error);

G_END_DECLS
