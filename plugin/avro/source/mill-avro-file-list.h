#pragma once

#include "mill-avro-schema.h"
#include "mill-source.h"
#include "mill-step.h"

G_BEGIN_DECLS

/* One file to read. With neither @bytes nor a @failure, it has yet to be opened. */
typedef struct
{
  char *location;
  /* The `key=value` folders that were entered on the way to it, with slashes between; or NULL. */
  char *partition;
  /* It was found in a folder or by a glob, and not named. */
  gboolean is_listed;

  guint index;
  guint n_files;
  MillSource *bytes;
  GError *failure;
  /* The incoming row that it belongs to, and the schema of that row or the settings, if any. */
  guint32 row;
  MillAvroSchema *schema;
} MillAvroFile;

/* The MillAvroFile of each file that @locations stand for; none is opened. A file that is named
 * counts as found in the first of @roots that it lies below. Both lists end with NULL. Subfolders
 * that stay unread are named in a warning of @step. */
GArray *mill_avro_file_list_new (char *const *locations,
                                 char *const *roots,
                                 MillStep *step,
                                 GCancellable *cancellable,
                                 GError **error);

MillSource *
mill_avro_file_open (const MillAvroFile *file, GCancellable *cancellable, GError **error);

/* The files that folders of containers commonly have beside them. */
typedef struct
{
  guint n_empty;
  guint n_schemas;
} MillAvroStrays;

/* For a file whose @bytes, which may be NULL, did not open as a container: whether to pass over it.
 * Then it counts among @strays. */
gboolean mill_avro_strays_add (MillAvroStrays *strays,
                               const MillAvroFile *file,
                               MillSource *bytes,
                               GCancellable *cancellable);

/* After the last of @n_files: reports the count, and fails if there were only schemas. */
gboolean mill_avro_strays_report (const MillAvroStrays *strays,
                                  guint n_files,
                                  MillStep *step,
                                  GError **error);

G_END_DECLS
