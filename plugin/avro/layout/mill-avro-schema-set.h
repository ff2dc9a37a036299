#pragma once

#include "mill-avro-defaults.h"
#include "mill-avro-layout-options.h"
#include "mill-avro-listing.h"
#include "mill-avro-plan.h"
#include "mill-step.h"

G_BEGIN_DECLS

/* The schemas that decide the columns, each once, in the order in which they were met. */
typedef struct
{
  const MillAvroLayoutOptions *options;
  GCancellable *cancellable;
  GPtrArray *schemas;
  /* For each schema, the first file that has it, or NULL; and its root. */
  GPtrArray *names;
  GPtrArray *roots;
  MillAvroDefaults *defaults;

  /*< private >*/
  GHashTable *texts;
} MillAvroSchemaSet;

/* What became of a column whose type differs between files. A name is NULL if there is none. */
typedef struct
{
  /* Two files whose types meet only as String. */
  const char *clashing[2];
  /* Or the file whose type the others are converted to. */
  const char *widest;
} MillAvroMerging;

/* The arguments must outlive the result. */
MillAvroSchemaSet *mill_avro_schema_set_new (const MillAvroLayoutOptions *options,
                                             GCancellable *cancellable);
void mill_avro_schema_set_free (MillAvroSchemaSet *set);

void mill_avro_schema_set_add (MillAvroSchemaSet *set, MillAvroSchema *schema, const char *name);
gboolean mill_avro_schema_set_contains (const MillAvroSchemaSet *set, const MillAvroSchema *schema);

/* Lists the paths of all the schemas. If that has to stop short, it warns through @step, which may
 * be NULL. */
MillAvroListing *mill_avro_schema_set_list (const MillAvroSchemaSet *set,
                                            MillStep *step,
                                            MillAvroListMode mode,
                                            GError **error);

/* Compiles @schema, which need not be in the set, under the set's options. With @allow_missing, it
 * need not have every path. */
MillAvroPlan *mill_avro_schema_set_compile (const MillAvroSchemaSet *set,
                                            MillAvroSchema *schema,
                                            const MillAvroProjection *projection,
                                            gboolean allow_missing,
                                            GError **error);

/* For each of @projection's columns, the MillField that holds its values from all the schemas, or
 * NULL if none gives a value. The Avro types that the paths end on are added to @types, and
 * @mergings gets an element for each column; either may be NULL. */
GPtrArray *mill_avro_schema_set_new_fields (const MillAvroSchemaSet *set,
                                            const MillAvroProjection *projection,
                                            gboolean allow_missing,
                                            GPtrArray *types,
                                            MillAvroMerging *mergings,
                                            GError **error);

/* The projection of a listing's entries. With @is_default, they are default columns. */
MillAvroProjection *mill_avro_projection_new_for_listing (const MillAvroListing *listing,
                                                          gboolean is_default,
                                                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSchemaSet, mill_avro_schema_set_free)

G_END_DECLS
