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
  /* The metadata of the first container, or NULL. The set owns a reference. */
  GPtrArray *header;
  /* It has all the versions of a registry's subject. */
  gboolean has_subject;

  /*< private >*/
  GHashTable *texts;
} MillAvroSchemaSet;

/* What one column gives by itself, over all the schemas. */
typedef struct
{
  /* It holds the values of all; or is NULL if none gives a value. */
  MillField *field;
  /* MillAvroPlacedType: what its path ends on. */
  GArray *types;
  /* Two schemas whose types meet only as String, or else the same number twice. */
  guint clashing[2];
  /* Where the files differ, the one whose type the others are converted to; or NULL. */
  const char *widest;
  /* For the caller to set before mill_avro_nest_columns(). */
  gboolean may_nest;
} MillAvroNatural;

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

/* A MillAvroNatural for each of @projection's columns. */
GArray *mill_avro_schema_set_new_naturals (const MillAvroSchemaSet *set,
                                           const MillAvroProjection *projection,
                                           gboolean allow_missing,
                                           GError **error);

/* Says that whatever lies below @depth is JSON text. */
void mill_avro_warn_of_cut (MillStep *step, guint depth);

/* The projection of a listing's entries, whose steps it takes. With @is_default, they are default
 * columns. */
MillAvroProjection *mill_avro_projection_new_for_listing (MillAvroListing *listing,
                                                          gboolean is_default,
                                                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSchemaSet, mill_avro_schema_set_free)

G_END_DECLS
