#pragma once

#include "mill-avro-schema-set.h"
#include "mill-where.h"

G_BEGIN_DECLS

/* The setting `where`: the paths that it tests, their types, and the partitions that it rules out.
 * Errors are MILL_ERROR_SETTINGS. */
typedef struct _MillAvroWhere MillAvroWhere;

/* The arguments must outlive the result. */
MillAvroWhere *mill_avro_where_new (const MillAvroLayoutOptions *options,
                                    const MillAvroScope *scope,
                                    MillStep *step,
                                    GError **error);
void mill_avro_where_free (MillAvroWhere *where);
const MillWhere *mill_avro_where_get_expression (const MillAvroWhere *where);

/* Adds its paths to @projection, which has all its outputs and is not finished. */
gboolean mill_avro_where_add_paths (const MillAvroWhere *where,
                                    MillAvroProjection *projection,
                                    GError **error);

/* A path that some of @schemas lack is null in their rows, but one that all lack is a mistake. */
gboolean mill_avro_where_check_paths (const MillAvroWhere *where,
                                      const MillAvroSchemaSet *schemas,
                                      GError **error);

/* Adds a field for each path to @layout, and checks the expression against them. If @may_change,
 * other schemas may follow. */
gboolean mill_avro_where_add_fields (const MillAvroWhere *where,
                                     const MillAvroSchemaSet *schemas,
                                     gboolean may_change,
                                     MillLayout *layout,
                                     GError **error);

/* FALSE if no row of a file in @partition can pass, going by its keys alone. */
gboolean mill_avro_where_may_match (MillAvroWhere *where, const char *partition);
gboolean mill_avro_where_has_ruled_out (const MillAvroWhere *where);

/* Where @schema has a field with a key's name, that field counts, and the folders say nothing.
 * Returns whether partitions may have been ruled out wrongly for lack of this knowledge. */
gboolean mill_avro_where_note_schema (MillAvroWhere *where, const MillAvroSchema *schema);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroWhere, mill_avro_where_free)

G_END_DECLS
