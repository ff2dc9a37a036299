#pragma once

#include "mill-avro-column-reader.h"
#include "mill-avro-row-selection.h"

G_BEGIN_DECLS

/* Appends the selection's rows of the reading's column, whose path has `[:]` or a filter: the JSON
 * list of its values, or their function. Lists inside lists are flattened. */
void mill_avro_list_read (MillAvroReading *reading,
                          const MillAvroRowSelection *selection,
                          const MillField *field,
                          MillColumn *out);

G_END_DECLS
