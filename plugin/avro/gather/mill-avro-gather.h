#pragma once

#include "mill-avro-column-reader.h"
#include "mill-avro-row-selection.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* The second pass of decoding: fills a plan's columns from a selection, in the types of a layout.
 * One thread uses it at a time. */
typedef struct _MillAvroGather MillAvroGather;

/* The plan's columns are those of @layout from @first_column on. For @rounds_integers, see
 * mill_converter_allow_rounding(). */
MillAvroGather *mill_avro_gather_new (const MillAvroPlan *plan,
                                      const MillLayout *layout,
                                      guint first_column,
                                      GTimeZone *zone,
                                      gboolean rounds_integers,
                                      GError **error);
void mill_avro_gather_free (MillAvroGather *gather);

/* The most that one row can add to a batch, if no value in the bytes is longer than @longest_bytes.
 */
gsize mill_avro_gather_get_row_bytes (const MillAvroGather *gather, gsize longest_bytes);

/* Appends the selection's rows to @columns, and their faults to the reading's. */
void mill_avro_gather_rows (MillAvroGather *gather,
                            MillAvroReading *reading,
                            const MillAvroRowSelection *selection,
                            MillColumn *const *columns);

G_END_DECLS
