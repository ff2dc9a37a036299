#pragma once

#include "mill-avro-column-reader.h"
#include "mill-avro-row-selection.h"

G_BEGIN_DECLS

/* Appends @rows of the reading's column, whose path has `[:]` or a filter: the JSON
 * list of its values, or their function. Lists inside lists are flattened. */
void mill_avro_list_read (MillAvroReading *reading,
                          const MillAvroScan *scan,
                          MillAvroMarkRows rows,
                          const MillField *field,
                          MillColumn *out);

/* Sets @elements, an array of `guint32`, to the offsets of the elements that such a path finds
 * under one row, whose number is @row. Returns FALSE if the collection is absent. */
gboolean mill_avro_list_find (MillAvroReading *reading,
                              const MillAvroScan *scan,
                              guint row,
                              guint32 offset,
                              GArray *elements);

G_END_DECLS
