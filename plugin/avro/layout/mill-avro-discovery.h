#pragma once

#include "mill-avro-layout-options.h"

G_BEGIN_DECLS

/* Adds a line to @fields for each of @root's fields that @discovery finds and that no line is named
 * after. */
void mill_avro_discover_fields (MillTable *fields,
                                const MillAvroType *root,
                                MillAvroDiscovery discovery);

G_END_DECLS
