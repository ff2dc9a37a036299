#pragma once

#include "mill-avro-where.h"

G_BEGIN_DECLS

/* The columns that a reader gives: what the field table or the schemas make of them. */
typedef struct
{
  /* The caller adds to it until the columns are fixed. */
  MillAvroSchemaSet *schemas;
  MillAvroProjection *projection;
  /* NULL if every row is wanted. */
  MillAvroWhere *where;
  /* Where default columns are nested and their fields are checked: the paths of those fields. */
  MillAvroProjection *expected;
  /* There is no field table. */
  gboolean has_default_columns;
  /* For each column: the file whose type it has where others differ, or NULL. It may be NULL. */
  const char **type_sources;

  /*< private >*/
  const MillAvroLayoutOptions *options;
  const MillAvroScope *scope;
  MillStep *step;
  /* The field table with what discovery adds, and the line of it behind each column. */
  MillTable *table;
  GArray *lines;
  /* For default columns: from each path to its column, plus one. */
  GHashTable *columns;
  MillLayout *layout;
  guint first_column;
  gboolean gives_datums;
} MillAvroOutputLayout;

/* Parses the field table. The arguments must outlive the result. Errors are MILL_ERROR_SETTINGS. */
MillAvroOutputLayout *mill_avro_output_layout_new (const MillAvroLayoutOptions *options,
                                                   const MillAvroScope *scope,
                                                   MillStep *step,
                                                   GCancellable *cancellable,
                                                   GError **error);
void mill_avro_output_layout_free (MillAvroOutputLayout *output);

/* Whether the columns depend on a schema: there is no field table, a line has no type, or rows are
 * tested. */
gboolean mill_avro_output_layout_needs_schema (const MillAvroOutputLayout *output);

/* Fixes the columns, once, and adds them to @layout. If @may_change, other schemas may follow. */
gboolean mill_avro_output_layout_fix (MillAvroOutputLayout *output,
                                      gboolean may_change,
                                      MillLayout *layout,
                                      GError **error);

/* In the place of that, where there is one schema and no field table: fixes one column, of each
 * record's bytes, which remembers the schema and the first header. Returns FALSE, and does
 * nothing, if that cannot be. */
gboolean mill_avro_output_layout_fix_datums (MillAvroOutputLayout *output, MillLayout *layout);

/* Whether the field table gives @column a Type. */
gboolean mill_avro_output_layout_has_type (const MillAvroOutputLayout *output, guint column);

/* A MILL_ERROR_FAILED if the fixed columns, which nobody chose, would lose something of @schema. It
 * may have come later than they did, or from a file that was replaced since. */
gboolean mill_avro_output_layout_check_schema (const MillAvroOutputLayout *output,
                                               MillAvroSchema *schema,
                                               GError **error);

/* Finds a bad type or mask before any row moves. @natural may be NULL. */
gboolean mill_avro_check_conversion (const MillAvroLayoutOptions *options,
                                     const MillField *natural,
                                     const MillField *field,
                                     GTimeZone *zone,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroOutputLayout, mill_avro_output_layout_free)

G_END_DECLS
