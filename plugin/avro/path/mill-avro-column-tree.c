#include "config.h"

#include "mill-avro-column-tree.h"
#include "mill-avro-logical.h"
#include "mill-field-merger.h"
#include "mill-limits.h"

/* The types that may be visited for each schema, each counted for every route to it. */
#define MAX_VISITS (MILL_LIMIT_PLAN_OPERATIONS / 8)

#define MAX_TAGS G_MAXUINT8

typedef struct
{
  const MillAvroTreeOptions *options;
  /* The records that the walk is inside of. */
  GHashTable *open;
  guint max_depth;
  gint64 nodes_left;
  gint64 visits_left;
  /* It only counts, and drops each subtree at once: a heap that stays small halves the time. */
  gboolean is_trial;
  gboolean was_cut;
} Builder;

/* Types, grouped by a name, in the order in which the names first stand. */
typedef struct
{
  GPtrArray *names;
  GHashTable *types;
} Groups;

/* Where a node stands. */
typedef struct
{
  const char *name;
  guint depth;
  /* As a column or a record's member, which can have siblings. */
  gboolean is_member;
} Place;

static void
groups_init (Groups *groups)
{
  groups->names = g_ptr_array_new ();
  groups->types
      = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
}

static void
groups_clear (Groups *groups)
{
  g_ptr_array_unref (groups->names);
  g_hash_table_unref (groups->types);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Groups, groups_clear)

static GArray *
new_types (void)
{
  return g_array_new (FALSE, FALSE, sizeof (MillAvroPlacedType));
}

static MillAvroPlacedType
get_type (const GArray *types, guint index)
{
  return g_array_index (types, MillAvroPlacedType, index);
}

static GArray *
get_group (Groups *groups, const char *name)
{
  GArray *types = g_hash_table_lookup (groups->types, name);

  if (!types)
    {
      g_ptr_array_add (groups->names, (gpointer) name);
      g_hash_table_insert (groups->types, (gpointer) name, types = new_types ());
    }
  return types;
}

/* Adds what a value of @type can be, apart from null. */
static void
add_branches (Builder *builder, GArray *types, const MillAvroType *type, guint schema)
{
  type = type->declared;
  builder->visits_left--;
  if (type->kind == MILL_AVRO_UNION)
    for (guint i = 0; i < type->n_members; i++)
      add_branches (builder, types, type->branches[i], schema);
  else if (type->kind != MILL_AVRO_NULL)
    g_array_append_vals (types, &(MillAvroPlacedType){ type, schema }, 1);
}

static MillAvroNode *
new_node (Builder *builder, MillAvroNodeKind kind, MillField *field)
{
  MillAvroNode *node = g_new0 (MillAvroNode, 1);

  builder->nodes_left--;
  node->kind = kind;
  node->field = field;
  return node;
}

static void
free_node (gpointer data)
{
  MillAvroNode *node = data;

  g_clear_pointer (&node->children, g_ptr_array_unref);
  g_clear_pointer (&node->members, g_hash_table_unref);
  g_free (node);
}

static void
add_member (MillAvroNode *node, const char *name, guint index)
{
  if (!node->members)
    node->members = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_insert (node->members, g_strdup (name), GUINT_TO_POINTER (index + 1));
}

/* @key is NULL for a child that schemas do not name. */
static MillAvroNode *
add_child (MillAvroNode *node, const char *key, MillAvroNode *child)
{
  if (!node->children)
    node->children = g_ptr_array_new_with_free_func (free_node);
  if (key)
    add_member (node, key, node->children->len);
  g_ptr_array_add (node->children, child);
  mill_field_add_child (node->field, child->field);
  child->parent = node;
  return child;
}

static gboolean
has_offset (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_RECORD && type->logical == MILL_AVRO_TIMESTAMP;
}

/* One of DataRush's timestamps stays a record where its offset can have no column beside it. */
static gboolean
is_single (const MillAvroType *type, Place place)
{
  return !mill_avro_type_is_container (type) && (place.is_member || !has_offset (type));
}

static MillAvroNode *
new_value (Builder *builder, const GArray *types, Place place)
{
  MillAvroNode *node = new_node (builder, MILL_AVRO_NODE_VALUE, NULL);
  g_autoptr (MillFieldMerger) merger = mill_field_merger_new ();

  for (guint i = 0; i < types->len; i++)
    mill_field_merger_add (merger, mill_avro_logical_new_field (get_type (types, i).type, ""),
                           get_type (types, i).schema);
  node->field = mill_field_merger_finish (merger, node->clashing);
  if (!node->field)
    node->field = mill_field_new ("", MILL_STORAGE_UTF8);
  mill_field_set_name (node->field, place.name);
  return node;
}

static MillAvroNode *
new_json (Builder *builder, Place place)
{
  MillAvroNode *node
      = new_node (builder, MILL_AVRO_NODE_VALUE, mill_field_new (place.name, MILL_STORAGE_UTF8));

  node->field->is_json = TRUE;
  return node;
}

static MillAvroNode *build (Builder *builder, const GArray *types, Place place);

static gboolean
has_room (const Builder *builder)
{
  return builder->nodes_left >= 0 && builder->visits_left >= 0;
}

static void
add_offset (Builder *builder, MillAvroNode *record, MillAvroNode *member, const GArray *types)
{
  for (guint i = 0; member->kind == MILL_AVRO_NODE_VALUE && !member->offset && i < types->len; i++)
    if (has_offset (get_type (types, i).type))
      {
        g_autofree char *name = g_strconcat (member->field->name, ".offsetSecs", NULL);

        member->offset = add_child (
            record, NULL,
            new_node (builder, MILL_AVRO_NODE_VALUE, mill_field_new (name, MILL_STORAGE_INT32)));
      }
}

static MillAvroNode *
new_record (Builder *builder, const GArray *types, Place place)
{
  MillAvroNode *node
      = new_node (builder, MILL_AVRO_NODE_RECORD, mill_field_new (place.name, MILL_STORAGE_STRUCT));
  g_auto (Groups) members;

  groups_init (&members);
  for (guint i = 0; i < types->len && has_room (builder); i++)
    {
      const MillAvroPlacedType record = get_type (types, i);

      g_hash_table_add (builder->open, (gpointer) record.type);
      for (guint j = 0; j < record.type->n_members; j++)
        add_branches (builder, get_group (&members, record.type->fields[j].name),
                      record.type->fields[j].type, record.schema);
    }
  for (guint i = 0; i < members.names->len && has_room (builder); i++)
    {
      const char *name = members.names->pdata[i];
      const GArray *own = get_group (&members, name);
      MillAvroNode *member = build (builder, own, (Place){ name, place.depth + 1, TRUE });

      add_offset (builder, node, add_child (node, name, member), own);
    }
  for (guint i = 0; i < types->len; i++)
    g_hash_table_remove (builder->open, get_type (types, i).type);
  return node;
}

static MillAvroNode *
new_collection (Builder *builder, const GArray *types, Place place)
{
  const gboolean is_map = mill_avro_type_is_keyed (get_type (types, 0).type);
  MillAvroNode *node
      = new_node (builder, is_map ? MILL_AVRO_NODE_MAP : MILL_AVRO_NODE_ARRAY,
                  mill_field_new (place.name, is_map ? MILL_STORAGE_MAP : MILL_STORAGE_LIST));
  g_autoptr (GArray) items = new_types ();

  for (guint i = 0; i < types->len; i++)
    add_branches (builder, items, mill_avro_type_get_element (get_type (types, i).type),
                  get_type (types, i).schema);
  if (is_map)
    add_child (node, NULL,
               new_node (builder, MILL_AVRO_NODE_VALUE, mill_field_new ("key", MILL_STORAGE_UTF8)));
  /* In Arrow, a map's entries are a level of their own. */
  add_child (
      node, NULL,
      build (builder, items, (Place){ is_map ? "value" : "item", place.depth + 1 + is_map }));
  return node;
}

/* For types that are not branches of one union. */
static MillAvroNode *
new_merged (Builder *builder, const GArray *types, Place place)
{
  gboolean is_recursive = FALSE;

  for (guint i = 0; i < types->len; i++)
    {
      const MillAvroType *type = get_type (types, i).type;

      if (is_single (type, place) || type->kind != get_type (types, 0).type->kind
          || type->is_marked != get_type (types, 0).type->is_marked)
        return new_value (builder, types, place);
      is_recursive |= g_hash_table_contains (builder->open, type);
    }
  if (types->len == 0)
    return new_value (builder, types, place);
  builder->was_cut |= !is_recursive && place.depth >= builder->max_depth;
  if (is_recursive || place.depth >= builder->max_depth)
    return new_json (builder, place);

  MillAvroNode *node = get_type (types, 0).type->kind == MILL_AVRO_RECORD
                           ? new_record (builder, types, place)
                           : new_collection (builder, types, place);

  if (!builder->is_trial)
    return node;
  mill_avro_tree_free (node);
  builder->nodes_left++;
  return new_json (builder, place);
}

static const char *
get_short_name (Groups *branches, const char *label)
{
  const char *name = get_type (get_group (branches, label), 0).type->name;

  return name ? name : label;
}

static MillAvroNode *
new_union (Builder *builder, Groups *branches, Place place)
{
  MillAvroNode *node
      = new_node (builder, MILL_AVRO_NODE_UNION, mill_field_new (place.name, MILL_STORAGE_UNION));
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) ambiguous = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < branches->names->len; i++)
    {
      gpointer name = (gpointer) get_short_name (branches, branches->names->pdata[i]);

      if (!g_hash_table_add (seen, name))
        g_hash_table_add (ambiguous, name);
    }
  for (guint i = 0; i < branches->names->len && has_room (builder); i++)
    {
      const char *label = branches->names->pdata[i], *name = get_short_name (branches, label);
      const Place own = { g_hash_table_contains (ambiguous, name) ? label : name, place.depth + 1 };

      add_child (node, label, new_merged (builder, get_group (branches, label), own));
    }
  return node;
}

/* Whether @field holds every value of the single @types exactly, and as what it is. */
static gboolean
is_common_type (const MillField *field, const GArray *types)
{
  for (guint i = 0; i < types->len; i++)
    {
      g_autoptr (MillField) own = mill_avro_logical_new_field (get_type (types, i).type, "");

      if (field->type == MILL_ROW_STRING
              ? own->type != MILL_ROW_STRING
              : field->type == MILL_ROW_NUMBER && own->storage == MILL_STORAGE_INT64)
        return FALSE;
    }
  return TRUE;
}

/* One column for all the branches, or NULL if no type holds them. */
static MillAvroNode *
new_tagged_value (Builder *builder, const GArray *types, const Groups *branches, Place place)
{
  if (builder->options->keeps_unions || branches->names->len > MAX_TAGS)
    return NULL;

  MillAvroNode *node = new_value (builder, types, place);

  if (!is_common_type (node->field, types))
    {
      mill_avro_tree_free (node);
      return NULL;
    }
  node->field->tags = g_new0 (char *, branches->names->len + 1);
  for (guint i = 0; i < branches->names->len; i++)
    add_member (node, node->field->tags[i] = g_strdup (branches->names->pdata[i]), i);
  return node;
}

static MillAvroNode *
build (Builder *builder, const GArray *types, Place place)
{
  gboolean is_union = FALSE, are_single = TRUE, are_alike = TRUE;

  for (guint i = 0; i < types->len; i++)
    {
      const MillAvroPlacedType each = get_type (types, i), before = get_type (types, i ? i - 1 : 0);

      is_union |= each.schema == before.schema
                  && strcmp (mill_avro_type_get_label (each.type),
                             mill_avro_type_get_label (before.type))
                         != 0;
      are_single &= is_single (each.type, place);
      are_alike &= !is_single (each.type, place) && each.type->kind == before.type->kind;
    }
  if (!is_union && (are_single || are_alike))
    return new_merged (builder, types, place);

  g_auto (Groups) branches;

  groups_init (&branches);
  for (guint i = 0; i < types->len; i++)
    g_array_append_vals (get_group (&branches, mill_avro_type_get_label (get_type (types, i).type)),
                         &g_array_index (types, MillAvroPlacedType, i), 1);

  MillAvroNode *tagged = are_single ? new_tagged_value (builder, types, &branches, place) : NULL;
  return tagged ? tagged : new_union (builder, &branches, place);
}

/* Makes the trees down to @max_depth, and returns whether they have at most @max_nodes. */
static gboolean
build_all (Builder *builder,
           GArray *const *types,
           guint n_columns,
           guint max_depth,
           gint64 max_nodes,
           MillAvroNode **trees)
{
  guint n_schemas = 1;

  for (guint i = 0; i < n_columns; i++)
    if (types[i]->len > 0)
      n_schemas = MAX (n_schemas, get_type (types[i], types[i]->len - 1).schema + 1);
  *builder = (Builder){
    builder->options, builder->open, max_depth, max_nodes, (gint64) MAX_VISITS * n_schemas,
    builder->is_trial
  };

  for (guint i = 0; i < n_columns && has_room (builder); i++)
    {
      g_autoptr (GArray) own = new_types ();

      for (guint j = 0; j < types[i]->len; j++)
        add_branches (builder, own, get_type (types[i], j).type, get_type (types[i], j).schema);
      g_clear_pointer (&trees[i], mill_avro_tree_free);
      trees[i] = build (builder, own, (Place){ "", 0, TRUE });
    }
  return has_room (builder);
}

/* The depth at which trees are cut: the limit, unless they would have too many nodes. */
static guint
find_cut (Builder *builder, GArray *const *types, guint n_columns, MillAvroNode **trees)
{
  guint fitting = 0;

  if (build_all (builder, types, n_columns, MILL_LIMIT_COLUMN_DEPTH, MILL_LIMIT_COLUMNS + n_columns,
                 trees))
    return MILL_LIMIT_COLUMN_DEPTH;
  /* Double the depth, then halve the gap: shallow trees are the cheap ones. */
  for (guint too_deep = MILL_LIMIT_COLUMN_DEPTH; fitting + 1 < too_deep;)
    {
      const guint depth = MIN (2 * fitting + 1, (fitting + too_deep) / 2);

      if (build_all (builder, types, n_columns, depth, MILL_LIMIT_COLUMNS_WHEN_CUT + n_columns,
                     trees))
        fitting = depth;
      else
        too_deep = depth;
    }
  return fitting;
}

MillAvroNode **
mill_avro_trees_new (GArray *const *types,
                     guint n_columns,
                     const MillAvroTreeOptions *options,
                     guint *cut_depth)
{
  MillAvroNode **trees = g_new0 (MillAvroNode *, n_columns + 1);
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  Builder builder = { options, open };

  for (guint i = 0; options->enclosing && i < options->enclosing->len; i++)
    g_hash_table_add (open, options->enclosing->pdata[i]);
  if (!build_all (&builder, types, n_columns, MILL_LIMIT_COLUMN_DEPTH,
                  MILL_LIMIT_COLUMNS_WHEN_CUT + n_columns, trees))
    {
      const guint fitting
          = find_cut (&(Builder){ options, open, .is_trial = TRUE }, types, n_columns, trees);

      /* At the depth 0, the trees grow only with the schemas' text. */
      build_all (&builder, types, n_columns, fitting, G_MAXINT64, trees);
    }
  *cut_depth = builder.was_cut ? builder.max_depth + 1 : 0;
  return trees;
}

void
mill_avro_tree_free (MillAvroNode *root)
{
  mill_field_free (root->field);
  free_node (root);
}

char *
mill_avro_node_dup_path (const MillAvroNode *node)
{
  GString *path = g_string_new (NULL);

  for (; node->parent; node = node->parent)
    if (node->parent->kind == MILL_AVRO_NODE_RECORD)
      g_string_prepend_c (g_string_prepend (path, node->field->name), '.');
    else if (node->parent->kind == MILL_AVRO_NODE_MAP
             && node == mill_avro_node_get_child (node->parent, 0))
      g_string_prepend (path, "[:].@key");
    else if (node->parent->kind != MILL_AVRO_NODE_UNION)
      g_string_prepend (path, "[:]");
  return g_string_free (path, FALSE);
}
