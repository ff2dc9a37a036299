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
  /* The source must be null. */
  MILL_AVRO_SLOT_NULL,
  /* The source has the values as Avro has them, and they need no check. */
  MILL_AVRO_SLOT_INT32,
  MILL_AVRO_SLOT_INT64,
  MILL_AVRO_SLOT_FLOAT,
  MILL_AVRO_SLOT_DOUBLE,
  MILL_AVRO_SLOT_BOOLEAN,
  MILL_AVRO_SLOT_BYTES,
  /* As SCALAR, with a fast path for the usual values. */
  MILL_AVRO_SLOT_ENUM,
  MILL_AVRO_SLOT_DECIMAL,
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
  /* Of a UNION: columns that are all null may have come from a record of nulls. */
  gboolean doubts_null;
  const MillAvroBoundColumn *source, *helper;
  GPtrArray *children;
  const MillAvroType *type;
  /* Each MillAvroBoundColumn that it takes, or that a slot below it takes from the same row. */
  GPtrArray *sources;
  MillAvroScalarEncoder *encoder;
  MillBuffer constant;
  /* Of a DECIMAL: the unscaled values whose size is below this fit. */
  gint64 bound;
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

G_END_DECLS
