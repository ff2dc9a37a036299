#pragma once

#include "mill-arrow-import.h"

G_BEGIN_DECLS

/* The layouts of Arrow's columnar format. */
typedef enum
{
  MILL_ARROW_NULL,
  MILL_ARROW_BITS,
  /* Values of fixed width that need no change. */
  MILL_ARROW_FIXED,
  /* Integers that are widened, or brought to another unit. */
  MILL_ARROW_INTEGERS,
  MILL_ARROW_HALF_FLOATS,
  MILL_ARROW_FIXED_BYTES,
  MILL_ARROW_BYTES,
  MILL_ARROW_BYTE_VIEWS,
  MILL_ARROW_STRUCT,
  MILL_ARROW_LIST,
  MILL_ARROW_LIST_VIEWS,
  MILL_ARROW_FIXED_LIST,
  MILL_ARROW_DENSE_UNION,
  MILL_ARROW_SPARSE_UNION,
  MILL_ARROW_DICTIONARY,
  MILL_ARROW_RUNS,
} MillArrowLayout;

#define MILL_ARROW_N_TYPE_IDS 128

/* How to read one array. */
typedef struct
{
  char *name;
  MillArrowLayout layout;
  /* The bytes of a value, offset or index; or the items of a fixed list. */
  gsize width;
  gboolean is_unsigned;
  /* Multiplies an integer or, if it is negative, divides it. */
  gint64 factor;
  /* The bytes that a null takes in its column. */
  gsize slot_bytes;
  /* As the array has them. A dictionary's values are its one child. */
  GPtrArray *children;
  /* Of a union: for each type id its child, counted from 1. */
  guint8 *branches;
} MillArrowNode;

struct _MillArrowImporter
{
  MillArrowNode *root;
  MillLayout *layout;
};

static inline const MillArrowNode *
mill_arrow_node_get_child (const MillArrowNode *node, guint index)
{
  return node->children->pdata[index];
}

G_END_DECLS
