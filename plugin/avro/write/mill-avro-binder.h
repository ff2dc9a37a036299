#pragma once

#include "mill-avro-binding-private.h"
#include "mill-avro-writable.h"
#include "mill-limits.h"

G_BEGIN_DECLS

/* What the files that make a binding share. */

/* Unions of records inside unions of records multiply them. */
#define MILL_AVRO_MAX_SLOTS (MILL_LIMIT_PLAN_OPERATIONS / 8)

typedef struct
{
  MillAvroBinding *binding;
  MillAvroSchemaOrigin origin;
  /* The schema was made for these columns, or the branch is known: a place takes any column that
   * the host can convert for it. */
  gboolean converts;
  guint n_slots, depth;
  GHashTable *hints;
  /* The sources that need no place of their own, nor do their children. */
  GHashTable *covered;
} MillAvroBinder;

static inline const MillAvroBoundColumn *
mill_avro_binder_get_child (const MillAvroBinder *binder,
                            const MillAvroBoundColumn *source,
                            guint index)
{
  return &binder->binding->sources[source->first_child + index];
}

/* mill-avro-binding-names.c: which source is meant for which field. */

typedef struct
{
  const MillAvroBoundColumn *source;
  /* What is left of its dotted name. */
  const char *rest;
} MillAvroName;

/* The sources for one value. */
typedef struct
{
  /* The one that is named as the value is, or NULL. */
  const MillAvroBoundColumn *source;
  /* The MillAvroName of each that goes on below it; NULL if there is none. */
  GArray *inner;
} MillAvroClaim;

/* With no @source, it only makes sure that there is a list of names. */
void
mill_avro_claim_add (MillAvroClaim *claim, const MillAvroBoundColumn *source, const char *rest);
void mill_avro_claim_clear (MillAvroClaim *claim);

/* The claim of the root on the first @n_columns of @sources. */
MillAvroClaim mill_avro_claim_root (const MillAvroType *root,
                                    const MillAvroBoundColumn *sources,
                                    guint n_columns);

/* A MillAvroClaim for each field of @record. For a source that has no place, @hints may get the
 * nearest name of a field. */
GArray *mill_avro_claim_fields (const MillAvroBinding *binding,
                                const MillAvroType *record,
                                const GArray *names,
                                GHashTable *hints,
                                GError **error);

/* Its path from the column, in quotes. */
char *mill_avro_binding_quote_source (const MillAvroBinding *binding,
                                      const MillAvroBoundColumn *source);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillAvroClaim, mill_avro_claim_clear)

/* mill-avro-binding.c */

MillAvroSlot *mill_avro_slot_new (MillAvroBinder *binder,
                                  MillAvroSlotKind kind,
                                  const MillAvroType *type,
                                  const MillAvroBoundColumn *source);
void mill_avro_slot_free (MillAvroSlot *slot);

/* @type is no union. */
MillAvroFit mill_avro_binder_get_fit (const MillAvroBinder *binder,
                                      const MillAvroType *type,
                                      MillAvroClaim claim);

MillAvroSlot *mill_avro_bind_value (MillAvroBinder *binder,
                                    const MillAvroType *type,
                                    MillAvroClaim claim,
                                    GError **error);

/* These return NULL. */
MillAvroSlot *mill_avro_binder_fail_unwritable (const MillAvroBinder *binder,
                                                const MillAvroType *type,
                                                MillAvroClaim claim,
                                                GError **error);
MillAvroSlot *mill_avro_binder_fail_limit (GError **error);

/* mill-avro-binding-union.c */

gboolean mill_avro_claim_is_side_by_side (const MillAvroType *type, MillAvroClaim claim);

/* @source is a Union. */
MillAvroSlot *mill_avro_bind_members (MillAvroBinder *binder,
                                      const MillAvroType *type,
                                      const MillAvroBoundColumn *source,
                                      GError **error);

/* @type is a union. @record is the Record whose members have joined the names of @claim, or NULL.
 */
MillAvroSlot *mill_avro_bind_union (MillAvroBinder *binder,
                                    const MillAvroType *type,
                                    MillAvroClaim claim,
                                    const MillAvroBoundColumn *record,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSlot, mill_avro_slot_free)

G_END_DECLS
