#pragma once

#include "mill-avro-decoder.h"
#include "mill-avro-gather.h"

G_BEGIN_DECLS

/* Applies `where` to a selection, before any of its output columns is gathered. Each decoder has
 * its own. */
typedef struct _MillAvroRowFilter MillAvroRowFilter;

MillAvroRowFilter *mill_avro_row_filter_new (const MillAvroDecoding *decoding);
void mill_avro_row_filter_free (MillAvroRowFilter *filter);

/* Gathers the values that are tested, of the rows that are new. Their faults go to @reading. */
void mill_avro_row_filter_gather (MillAvroRowFilter *filter,
                                  MillAvroGather *gather,
                                  MillAvroReading *reading,
                                  const MillAvroRowSelection *selection);

/* Then leaves the rows that pass in @selection, and also those that have a fault in @faults, which
 * are in the order of their rows and get the new numbers. */
gboolean mill_avro_row_filter_apply (MillAvroRowFilter *filter,
                                     MillAvroRowSelection *selection,
                                     GArray *faults,
                                     GError **error);

/* Whether the row of a null message passes. */
gboolean mill_avro_row_filter_passes_null (const MillAvroRowFilter *filter);

G_END_DECLS
