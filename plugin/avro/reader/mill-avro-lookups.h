#pragma once

#include "mill-avro-projection.h"
#include "mill-batch.h"
#include "mill-table.h"

G_BEGIN_DECLS

/* The lookup fields of Avro Input: incoming values that fill in the keys of paths. */
typedef struct _MillAvroLookups MillAvroLookups;

/* @input is NULL if no hop leads to the step. Errors are MILL_ERROR_SETTINGS. */
MillAvroLookups *mill_avro_lookups_new (const MillTable *table,
                                        const MillLayout *input,
                                        GTimeZone *zone,
                                        GError **error);
void mill_avro_lookups_free (MillAvroLookups *lookups);

/* The names of the variables that it sets, ended by NULL. */
const char *const *mill_avro_lookups_get_variables (const MillAvroLookups *lookups);

/* A String column for each of the projection's operands, or NULL if it has none. */
GPtrArray *mill_avro_lookups_new_operands (MillAvroLookups *lookups,
                                           const MillAvroProjection *projection,
                                           const MillBatch *input);

G_END_DECLS
