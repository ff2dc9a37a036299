#pragma once

#include "mill-avro-schema.h"
#include "mill-field.h"

G_BEGIN_DECLS

/* The structure of a nested column: what holds all the types that its path can end on, in all the
 * schemas. Each plan matches its own schema against it. */

typedef enum
{
  /* A single value, or the JSON text of any other. */
  MILL_AVRO_NODE_VALUE,
  MILL_AVRO_NODE_RECORD,
  MILL_AVRO_NODE_ARRAY,
  MILL_AVRO_NODE_MAP,
  MILL_AVRO_NODE_UNION,
} MillAvroNodeKind;

typedef struct _MillAvroNode MillAvroNode;

struct _MillAvroNode
{
  MillAvroNodeKind kind;
  const MillAvroNode *parent;
  /* It holds the values as they are. That of the root owns all the others. */
  MillField *field;
  /* One for each of the field's. */
  GPtrArray *children;
  /* Counted from 1: a record's children by their names; a union's children, or a value's tags, by
   * the labels of the branches. NULL for any other node. */
  GHashTable *members;
  /* For one of DataRush's timestamps in a record: the sibling that holds its offset. */
  const MillAvroNode *offset;

  /* Two schemas whose values meet here only as String; or the same number twice. */
  guint clashing[2];

  /* Set by the projection: its place among a plan's origins, and the level of its elements. */
  guint number;
  guint level;
};

/* A type, and the number of the schema in which it stands. */
typedef struct
{
  const MillAvroType *type;
  guint schema;
} MillAvroPlacedType;

typedef struct
{
  /* Every union of several types is a Union, even if they have a common type. */
  gboolean keeps_unions;
  /* The records that the columns stand in, to which a reference is recursive. May be NULL. */
  const GPtrArray *enclosing;
} MillAvroTreeOptions;

/* Makes a tree for each of @types, an array of MillAvroPlacedType in the order of the schemas.
 * Past the limits on columns and nesting, whatever
 * lies below @cut_depth is JSON text; otherwise that is 0. Free the array alone. */
MillAvroNode **mill_avro_trees_new (GArray *const *types,
                                    guint n_columns,
                                    const MillAvroTreeOptions *options,
                                    guint *cut_depth);
void mill_avro_tree_free (MillAvroNode *root);

/* The way from the root to @node, as the end of a path: `.items[:].sku`. Empty for the root. */
char *mill_avro_node_dup_path (const MillAvroNode *node);

/* The number of a member, from 1; or 0. */
static inline guint
mill_avro_node_find (const MillAvroNode *node, const char *name)
{
  return node->members ? GPOINTER_TO_UINT (g_hash_table_lookup (node->members, name)) : 0;
}

static inline const MillAvroNode *
mill_avro_node_get_child (const MillAvroNode *node, guint index)
{
  return node->children->pdata[index];
}

G_END_DECLS
