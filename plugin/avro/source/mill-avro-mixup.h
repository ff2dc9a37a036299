#pragma once

#include "mill-avro-source.h"

G_BEGIN_DECLS

/* Advice for the user if, going by their first values in @batch, the fields hold locations but are
 * read as data, or the reverse. Otherwise NULL. */
const char *mill_avro_source_find_mixup (const MillAvroSource *source, const MillBatch *batch);

G_END_DECLS
