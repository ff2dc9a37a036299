#pragma once

#include "mill-net-client.h"
#include "mill-source.h"

G_BEGIN_DECLS

/* Files and folders on an SFTP server. Each function tries again as its client allows. */

MillSource *mill_net_sftp_open (const char *location, GCancellable *cancellable, GError **error);

/* Returns 1 if the client's location is a folder, 0 if it is something else, or -1. */
int mill_net_sftp_is_folder (MillNetClient *client, GCancellable *cancellable, GError **error);

/* Fills @paths with those in @folder, which has no escapes and no slash in front. That of a folder
 * ends in a slash, and is also put in the set @links if it is a link to one. */
gboolean mill_net_sftp_list (MillNetClient *client,
                             const char *folder,
                             GPtrArray *paths,
                             GHashTable *links,
                             GCancellable *cancellable,
                             GError **error);

G_END_DECLS
