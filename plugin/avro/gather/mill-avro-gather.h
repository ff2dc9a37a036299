#pragma once

#include "mill-avro-column-reader.h"
#include "mill-avro-row-selection.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* The second pass of decoding: fills a plan's columns from a selection, in the types of a layout.
 * One thread uses it at a time. */
typedef struct _MillAvroGather MillAvroGather;

typedef struct
{
  GTimeZone *zone;
  /* See mill_converter_allow_rounding(). */
  gboolean rounds_integers;
  /* A longer String or Binary does not convert. 0 is any length. */
  gsize max_field_bytes;
} MillAvroGatherOptions;

/* The plan's columns are those of @layout from @first_column on. */
MillAvroGather *mill_avro_gather_new (const MillAvroPlan *plan,
                                      const MillLayout *layout,
                                      guint first_column,
                                      const MillAvroGatherOptions *options,
                                      GError **error);
void mill_avro_gather_free (MillAvroGather *gather);

/* Call after each scan. Returns about the most that one row adds to a batch. */
gsize mill_avro_gather_measure (MillAvroGather *gather, const MillAvroScan *scan);

/* Appends the selection's rows of the plan's column @index to @out, and their faults to the
 * reading's. */
void mill_avro_gather_column (MillAvroGather *gather,
                              MillAvroReading *reading,
                              const MillAvroRowSelection *selection,
                              guint index,
                              MillColumn *out);

G_END_DECLS
