#pragma once

#include "mill-avro-binding.h"
#include "mill-avro-datum.h"
#include "mill-avro-from-json.h"

G_BEGIN_DECLS

typedef enum
{
  /* No column: @constant encodes the field's default, or null. */
  MILL_AVRO_SLOT_ABSENT,
  /* One column each. A LEAF may have a second, with the offsets of DataRush's timestamps. */
  MILL_AVRO_SLOT_NULL,
  MILL_AVRO_SLOT_LEAF,
  MILL_AVRO_SLOT_JSON,
  /* A child for each field. */
  MILL_AVRO_SLOT_RECORD,
  /* A child for each branch that can be written, the best first. */
  MILL_AVRO_SLOT_UNION,
} MillAvroSlotKind;

/* One place of the schema. */
typedef struct
{
  MillAvroSlotKind kind;
  const MillAvroType *type;
  MillBuffer constant;
  MillAvroScalarEncoder *leaf;
  GPtrArray *children;
  /* The index of each column that it or a slot below it takes, as a `guint`. */
  GArray *columns;
  /* Its place in the union above, and the place of null in its own or -1. */
  guint branch;
  int null_branch;
} MillAvroSlot;

struct _MillAvroBinding
{
  MillAvroSlot *root;
  MillAvroJsonEncoder json;
  MillBuffer encoded;
  MillAvroDatum datum;
};

G_END_DECLS
