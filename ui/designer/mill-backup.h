#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* A copy of one window's unsaved work, with no secret, in the user's state folder. Its owner holds
 * a lock on it, so a copy that nobody has locked was left by a crash. */
typedef struct _MillBackup MillBackup;

/* What a copy holds. */
typedef struct
{
  MillTransformation *graph;
  /* That of the file which the work started from, or NULL. */
  char *checksum;
  gboolean lacks_secrets;
  GDateTime *time;
} MillRecovered;

MillBackup *mill_backup_new (void);

/* Takes over every copy that a crash has left. */
GPtrArray *mill_backup_claim_abandoned (void);

/* Takes @graph, and writes it on a thread. NULL removes the copy. @checksum may be NULL. */
void mill_backup_update (MillBackup *self, MillTransformation *graph, const char *checksum);

MillRecovered *mill_backup_read (MillBackup *self, GError **error);
void mill_recovered_free (MillRecovered *recovered);

/* Waits for what is being written. A copy that is there stays, for the next start to find. */
void mill_backup_free (MillBackup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillBackup, mill_backup_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillRecovered, mill_recovered_free)

G_END_DECLS
