#pragma once

#include "mill-avro-binding.h"
#include "mill-avro-datum.h"
#include "mill-avro-from-json.h"

G_BEGIN_DECLS

/* A column, or a child of one at any depth. */
typedef struct
{
  const MillField *field;
  /* The number of the source above it, or -1; and its place there, or in the layout. */
  int parent;
  guint index;
  /* The number of its first child. The others follow. */
  guint first_child;
  /* In the current batch. */
  const MillColumn *column;
} MillAvroBoundColumn;

typedef enum
{
  /* No source: @constant encodes the field's default, or null. */
  MILL_AVRO_SLOT_ABSENT,
  MILL_AVRO_SLOT_NULL,
  /* The source has the values as Avro has them, and they need no check. */
  MILL_AVRO_SLOT_INT32,
  MILL_AVRO_SLOT_INT64,
  MILL_AVRO_SLOT_FLOAT,
  MILL_AVRO_SLOT_DOUBLE,
  MILL_AVRO_SLOT_BOOLEAN,
  MILL_AVRO_SLOT_BYTES,
  /* The source goes through @encoder. @helper has the offsets of DataRush's timestamps. */
  MILL_AVRO_SLOT_SCALAR,
  MILL_AVRO_SLOT_JSON,
  /* A child for each field. The source, if there is one, is a Record. */
  MILL_AVRO_SLOT_RECORD,
  /* The source is a List or a Map, and the first child takes its items or values. @helper has
   * the keys. A second child takes those, where they have a type of their own. */
  MILL_AVRO_SLOT_COLLECTION,
  /* The source is a Union, and there is a child for each of its members. */
  MILL_AVRO_SLOT_MEMBERS,
  /* A child for each branch that can be written, the best first. The source, if there is one, says
   * whether the value is null. @helper is the column `@type`. */
  MILL_AVRO_SLOT_UNION,
} MillAvroSlotKind;

/* One place of the schema. */
typedef struct _MillAvroSlot
{
  MillAvroSlotKind kind;
  /* Its place in the union above, or -1; and the place of null in its own type, or -1. */
  int branch;
  int null_branch;
  /* The source is a Record, and dotted names lead into it from outside too. */
  gboolean has_outsiders;
  const MillAvroBoundColumn *source, *helper;
  GPtrArray *children;
  const MillAvroType *type;
  /* Each MillAvroBoundColumn that it takes, or that a slot below it takes from the same row. */
  GPtrArray *sources;
  MillAvroScalarEncoder *encoder;
  MillBuffer constant;
  /* As a branch: how well its source suits it. */
  guint fit;
  /* Of a UNION: a source that has tags, and the child for each tag or NULL. */
  const MillAvroBoundColumn *tagged;
  struct _MillAvroSlot **tag_children;
} MillAvroSlot;

struct _MillAvroBinding
{
  MillAvroBoundColumn *sources;
  guint n_sources;
  MillAvroSlot *root;
  MillAvroJsonEncoder json;
  MillAvroDatum datum;
};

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

G_END_DECLS
