#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Passes over one value by following its type, with every check made at once. It is the plain
 * counterpart of the scan, which only says that bytes are damaged: this says where and how. It
 * also finds the end of a datum in a stream. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  /* Whether messages speak of a block or of a datum. */
  gboolean is_block;
  /* After a failure: whether more bytes could have mended it. */
  gboolean is_cut_short;

  /*< private >*/
  guint depth;
  gint64 n_empty;
  GString *error_path;
} MillAvroWalk;

/* Errors are MILL_ERROR_DATA, and start with the path. */
gboolean mill_avro_walk (MillAvroWalk *walk, const MillAvroType *type, GError **error);

G_END_DECLS
