#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

/* What the streams style takes from Java: the text of GenericData.toString() in Avro 1.10. */

/* Valid UTF-8, with its quotes. */
void mill_avro_java_append_string (MillBuffer *out, const guint8 *text, gsize size_bytes);

/* Rewrites the default text of a finite number, which stands in @out from @start to its end. */
void mill_avro_java_restyle_real (MillBuffer *out, gsize start, double value);

typedef struct
{
  const guint8 *key;
  gsize key_bytes;
  const guint8 *value;

  /*< private >*/
  guint32 hash;
} MillAvroJavaEntry;

/* Puts a map's entries in the order of a HashMap that was made for @n_expected, and returns how
 * many are left: of two with one key, the last value stays. The keys lie in the order of the data.
 */
gsize mill_avro_java_order_map (MillAvroJavaEntry *entries, gsize n_entries, gsize n_expected);

G_END_DECLS
