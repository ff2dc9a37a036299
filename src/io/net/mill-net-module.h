#pragma once

#include "mill-source.h"

G_BEGIN_DECLS

/* mill_source_open() and mill_location_expand() for a remote location. */

MillSource *mill_net_source_open (const char *location, GCancellable *cancellable, GError **error);

gboolean mill_net_expand (const char *location,
                          GPtrArray *files,
                          GPtrArray *unread,
                          GCancellable *cancellable,
                          GError **error);

G_END_DECLS
