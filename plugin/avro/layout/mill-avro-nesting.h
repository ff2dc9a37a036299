#pragma once

#include "mill-avro-schema-set.h"

G_BEGIN_DECLS

/* Gives nested columns to the paths that end on structure or on a union, and to lists.
 *
 * @naturals is what mill_avro_schema_set_new_naturals() gave for @projection. Only the columns with
 * @may_nest change: each gets its tree in @projection, and its nested field in @naturals. Warnings
 * go through @step, which may be NULL. */
void mill_avro_nest_columns (const MillAvroSchemaSet *set,
                             MillAvroProjection *projection,
                             GArray *naturals,
                             MillStep *step);

/* Warns that two files have types at @node, or else at the end of @column's path, that meet only as
 * String; if they do. */
void mill_avro_warn_of_clash (const MillAvroSchemaSet *set,
                              const MillAvroColumn *column,
                              const MillAvroNode *node,
                              const guint clashing[2],
                              MillStep *step);

G_END_DECLS
