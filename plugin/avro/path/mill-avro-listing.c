/* Walks the tree of paths. A node of it is a path with the set of types that can stand there: those
 * of all the files, and of all the branches of unions on the way. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-listing.h"
#include "mill-error.h"
#include "mill-flatten.h"
#include "mill-limits.h"

/* Deeper records are JSON text in any listing. A path may take twice the steps. */
#define MAX_DEPTH (MILL_LIMIT_PATH_STEPS / 2)

/* What the names and paths of one listing may take together. */
#define MAX_TEXT_BYTES (64 * 1024 * 1024)

/* The types that one listing may visit, each counted for every route to it. A plan has operations
 * for each route, and must stay within its own limit. */
#define MAX_VISITS (MILL_LIMIT_PLAN_OPERATIONS / 8)

typedef struct
{
  MillAvroListMode mode;
  gboolean unions_by_type;
  guint max_depth;
  /* The records that the walk is inside of. */
  GHashTable *open;
  gsize max_visits;
  GCancellable *cancellable;
  gsize max_entries;
  /* NULL while the walk only counts. */
  GPtrArray *entries;
  gsize n_entries;
  gsize text_bytes;
  gsize n_visits;
  /* Whether anything lay below max_depth. */
  gboolean was_cut;
} Lister;

/* A node before it is visited. */
typedef struct
{
  const char *name;
  /* For the elements of an array or map, what goes in the brackets. */
  const char *index;
  const char *doc;
  /* One for each route through unions, so a type may stand more than once. */
  GPtrArray *types;
  /* It is `@type`. */
  gboolean names_branch;
} Child;

/* A node while it is visited. The root has no parent. */
typedef struct _Place
{
  const struct _Place *parent;
  Child child;
  guint depth;
  /* About the length of its path. */
  gsize path_bytes;
} Place;

typedef struct
{
  GArray *children;
  GHashTable *by_name;
  /* The records whose fields are among the children. */
  GPtrArray *opened;
  gboolean has_value;
  gboolean has_whole_record;
} Node;

/* The type of `@type`. */
static const MillAvroType branch_name
    = { .kind = MILL_AVRO_STRING, .wire = MILL_AVRO_STRING, .declared = &branch_name };

static void
free_entry (gpointer data)
{
  MillAvroEntry *entry = data;

  g_free (entry->path);
  g_clear_pointer (&entry->steps, mill_avro_path_free);
  g_free (entry->name);
  g_free (entry->indexed_values);
  g_free (entry->label);
  g_ptr_array_unref (entry->types);
  g_free (entry);
}

static void
clear_child (gpointer child)
{
  g_ptr_array_unref (((Child *) child)->types);
}

static void
clear_node (Node *node)
{
  g_clear_pointer (&node->children, g_array_unref);
  g_clear_pointer (&node->by_name, g_hash_table_unref);
  g_clear_pointer (&node->opened, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Node, clear_node)

static void
add_child (Node *node,
           const char *name,
           const char *index,
           const char *doc,
           const MillAvroType *type)
{
  if (!node->children)
    {
      node->children = g_array_new (FALSE, FALSE, sizeof (Child));
      g_array_set_clear_func (node->children, clear_child);
      node->by_name = g_hash_table_new (g_str_hash, g_str_equal);
    }

  /* Names are valid UTF-8, so these keys are no name's. */
  const gboolean names_branch = type == &branch_name;
  const char *key = names_branch                  ? "\xfd"
                    : name                        ? name
                    : g_strcmp0 (index, "0") == 0 ? "\xfe"
                                                  : "\xff";
  GPtrArray *types = g_hash_table_lookup (node->by_name, key);
  if (!types)
    {
      const Child child
          = { name, index, doc ? doc : type->doc, types = g_ptr_array_new (), names_branch };

      g_array_append_val (node->children, child);
      g_hash_table_insert (node->by_name, (gpointer) key, types);
    }
  g_ptr_array_add (types, (gpointer) type->declared);
}

static gboolean
goes_by_type (const Lister *lister, const MillAvroType *type)
{
  guint n_values = 0;

  for (guint i = 0; lister->unions_by_type && i < type->n_members; i++)
    n_values += type->branches[i]->kind != MILL_AVRO_NULL;
  return n_values > 1;
}

static void
open_record (Lister *lister, Node *node, const MillAvroType *type)
{
  if (!node->opened)
    node->opened = g_ptr_array_new ();
  if (lister->n_visits > lister->max_visits)
    return;
  g_ptr_array_add (node->opened, (gpointer) type->declared);
  lister->n_visits += type->n_members;
  for (guint i = 0; i < type->n_members; i++)
    add_child (node, type->fields[i].name, NULL, type->fields[i].doc, type->fields[i].type);
}

static void open_type (Lister *lister, Node *node, const MillAvroType *type, gboolean may_descend);

static void
open_union (Lister *lister, Node *node, const MillAvroType *type, gboolean may_descend)
{
  const gboolean by_type = may_descend && goes_by_type (lister, type);

  if (may_descend && !by_type && type->declared->n_record_branches > 1)
    add_child (node, MILL_BRANCH_MEMBER, NULL, NULL, &branch_name);
  for (guint i = 0; i < type->n_members; i++)
    if (!by_type)
      open_type (lister, node, type->branches[i], may_descend);
    else if (type->branches[i]->kind != MILL_AVRO_NULL)
      add_child (node, mill_avro_union_get_branch_name (type, i), NULL, NULL, type->branches[i]);
}

static void
open_type (Lister *lister, Node *node, const MillAvroType *type, gboolean may_descend)
{
  const gboolean is_record = type->kind == MILL_AVRO_RECORD;

  lister->n_visits++;
  if (type->kind == MILL_AVRO_UNION)
    open_union (lister, node, type, may_descend);
  else if (!mill_avro_type_is_container (type))
    {
      node->has_value |= type->kind != MILL_AVRO_NULL;
      if (is_record && type->logical == MILL_AVRO_TIMESTAMP)
        {
          const MillAvroField *offset
              = &type->fields[mill_avro_type_find_member (type, "offsetSecs")];
          add_child (node, offset->name, NULL, offset->doc, offset->type);
        }
    }
  else if (is_record ? type->n_members == 0 || g_hash_table_contains (lister->open, type->declared)
                     : lister->mode <= MILL_AVRO_LIST_COLUMNS)
    node->has_value = TRUE, node->has_whole_record |= is_record;
  else if (!may_descend)
    node->has_value = lister->was_cut = TRUE, node->has_whole_record |= is_record;
  else if (is_record)
    open_record (lister, node, type);
  else
    add_child (node, NULL, mill_avro_type_is_keyed (type) ? MILL_AVRO_ANY_KEY : "0", NULL,
               mill_avro_type_get_element (type));
}

static void
open_node (Lister *lister, Node *node, const Place *place)
{
  for (guint i = 0; i < place->child.types->len; i++)
    open_type (lister, node, place->child.types->pdata[i], place->depth < lister->max_depth);
}

static Place
get_child_place (const Place *parent, const Node *node, guint index)
{
  const Child *child = &g_array_index (node->children, Child, index);

  return (Place){ parent, *child, parent->depth + 1,
                  parent->path_bytes + 1 + strlen (child->name ? child->name : child->index) };
}

static void
append_step (GString *path, const Child *child)
{
  if (child->names_branch)
    g_string_append_printf (path, "%s%s", path->len ? "." : "", child->name);
  else if (child->name)
    mill_avro_path_append_name (path, child->name);
  else
    g_string_append_printf (path, "[%s]", child->index);
}

/* An entry's path, name and indexed values, while they are made. */
typedef struct
{
  GString *path, *name, *indexes;
  MillAvroPathSegment *steps;
} Spelling;

static void
spell (Spelling *spelling, const Place *place)
{
  if (!place->parent)
    return;
  spell (spelling, place->parent);

  const Child *child = &place->child;
  const gsize start = spelling->path->len;
  GString *list = child->name ? spelling->name : spelling->indexes;

  append_step (spelling->path, child);
  if (list->len > 0)
    g_string_append_c (list, child->name ? '.' : ',');
  g_string_append (list, child->name ? child->name : child->index);
  spelling->steps[place->depth - 1] = (MillAvroPathSegment){
    .text = g_strdup (spelling->path->str + start),
    .key = g_strdup (child->name ? child->name : child->index),
    .names_branch = child->names_branch,
  };
}

static void
keep_entry (GPtrArray *entries, const Place *place, const Node *node)
{
  const Child *child = &place->child;
  MillAvroEntry *entry = g_new0 (MillAvroEntry, 1);
  Spelling spelling = { g_string_new (NULL), g_string_new (NULL), g_string_new (NULL),
                        g_new (MillAvroPathSegment, place->depth) };

  spell (&spelling, place);
  entry->steps = g_memdup2 (&(MillAvroPath){ spelling.steps, place->depth }, sizeof (MillAvroPath));
  entry->path
      = g_string_free (g_string_append (spelling.path, spelling.path->len ? "" : "$"), FALSE);
  entry->name = g_string_free (
      g_string_append (spelling.name, spelling.name->len ? "" : MILL_AVRO_ROOT_NAME), FALSE);
  entry->indexed_values = g_string_free (spelling.indexes, FALSE);
  entry->label = child->index ? g_strconcat ("[", child->index, "]", NULL)
                              : g_strdup (child->name ? child->name : "$");
  entry->depth = place->depth;
  entry->doc = child->doc;
  entry->types = g_ptr_array_ref (child->types);
  entry->flags = MILL_AVRO_ONLY_FIELDS | (node->has_whole_record ? 0 : MILL_AVRO_NO_RECORDS);
  entry->has_children = node->children != NULL;
  g_ptr_array_add (entries, entry);
}

/* Fails once the listing is too large, or cancelled. */
static gboolean
list_below (Lister *lister, const Place *place)
{
  g_auto (Node) node = { 0 };
  gboolean fits = TRUE;

  open_node (lister, &node, place);
  if (node.has_value || !node.children || (lister->mode == MILL_AVRO_LIST_TREE && place->depth > 0))
    {
      lister->n_entries++;
      if (lister->entries)
        keep_entry (lister->entries, place, &node);
    }
  lister->text_bytes += place->path_bytes;
  if (lister->n_entries > lister->max_entries || lister->text_bytes > MAX_TEXT_BYTES
      || lister->n_visits > lister->max_visits || g_cancellable_is_cancelled (lister->cancellable))
    return FALSE;

  for (guint i = 0; node.opened && i < node.opened->len; i++)
    g_hash_table_add (lister->open, node.opened->pdata[i]);
  for (guint i = 0; fits && node.children && i < node.children->len; i++)
    {
      const Place child = get_child_place (place, &node, i);

      fits = list_below (lister, &child);
    }
  for (guint i = 0; node.opened && i < node.opened->len; i++)
    g_hash_table_remove (lister->open, node.opened->pdata[i]);
  return fits;
}

static gboolean
walk (Lister *lister, GPtrArray *roots, guint max_depth, GPtrArray *entries)
{
  lister->max_depth = max_depth;
  lister->entries = entries;
  lister->n_entries = lister->text_bytes = lister->n_visits = 0;
  lister->was_cut = FALSE;
  return list_below (lister, &(Place){ .child.types = roots });
}

/* The depth to which a schema is listed that is too large; or 0 if even its root is. */
static guint
find_cut (Lister *lister, GPtrArray *roots)
{
  guint fitting = 1;

  if (!walk (lister, roots, fitting, NULL))
    return 0;
  lister->max_entries = MIN (lister->n_entries + MILL_LIMIT_COLUMNS_WHEN_CUT, MILL_LIMIT_COLUMNS);
  lister->max_visits
      = lister->n_visits + lister->max_visits / (MILL_LIMIT_COLUMNS / MILL_LIMIT_COLUMNS_WHEN_CUT);

  /* Double the depth, then halve the gap: shallow walks are the cheap ones. */
  for (guint too_deep = MAX_DEPTH; fitting + 1 < too_deep;)
    {
      const guint depth = MIN (2 * fitting + 1, (fitting + too_deep) / 2);

      *(walk (lister, roots, depth, NULL) ? &fitting : &too_deep) = depth;
    }
  return fitting;
}

static GPtrArray *
new_root_types (const MillAvroType *const *roots, guint n_roots)
{
  GPtrArray *types = g_ptr_array_new ();

  for (guint i = 0; i < n_roots; i++)
    g_ptr_array_add (types, (gpointer) roots[i]);
  return types;
}

static MillAvroListing *
new_listing (void)
{
  MillAvroListing *listing = g_new0 (MillAvroListing, 1);

  listing->entries = g_ptr_array_new_with_free_func (free_entry);
  return listing;
}

MillAvroListing *
mill_avro_listing_new (const MillAvroType *const *roots,
                       guint n_roots,
                       MillAvroListMode mode,
                       gboolean unions_by_type,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (MillAvroListing) listing = new_listing ();
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  Lister lister = { .mode = mode,
                    .unions_by_type = unions_by_type,
                    .open = open,
                    .max_visits = MAX_VISITS * (gsize) n_roots,
                    .cancellable = cancellable,
                    .max_entries = MILL_LIMIT_COLUMNS };
  g_autoptr (GPtrArray) types = new_root_types (roots, n_roots);
  guint fitting = mode == MILL_AVRO_LIST_ROOT_FIELDS ? 1 : MAX_DEPTH;

  if (!walk (&lister, types, fitting, NULL))
    fitting = find_cut (&lister, types);
  if (n_roots > 0 && fitting > 0)
    walk (&lister, types, fitting, listing->entries);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (fitting == 0)
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_DATA,
          _ ("the schema has more fields than the limit of %d columns; name the ones to read"),
          MILL_LIMIT_COLUMNS);
      return NULL;
    }
  listing->cut_depth = lister.was_cut && mode != MILL_AVRO_LIST_ROOT_FIELDS ? fitting : 0;
  return g_steal_pointer (&listing);
}

static gboolean
leads_to (const char *prefix, const char *path)
{
  return g_str_has_prefix (path, prefix) && strchr (".[", path[strlen (prefix)]);
}

/* Goes down from @place, which is spelt @spelt, to @path, and lists what lies there. */
static void
list_children (Lister *lister, const Place *place, GString *spelt, const char *path)
{
  const gboolean has_arrived = strcmp (spelt->str, path) == 0;
  const gsize length = spelt->len;
  g_auto (Node) node = { 0 };

  open_node (lister, &node, place);
  if (has_arrived && place->depth == 0 && (node.has_value || !node.children))
    keep_entry (lister->entries, place, &(Node){ 0 });
  for (guint i = 0; node.children && i < node.children->len; i++)
    {
      const Place child = get_child_place (place, &node, i);
      g_auto (Node) below = { 0 };

      append_step (g_string_truncate (spelt, length), &child.child);
      if (has_arrived)
        {
          open_node (lister, &below, &child);
          keep_entry (lister->entries, &child, &below);
        }
      else if (leads_to (spelt->str, path))
        {
          list_children (lister, &child, spelt, path);
          return;
        }
    }
}

MillAvroListing *
mill_avro_listing_new_children (const MillAvroType *const *roots,
                                guint n_roots,
                                const char *path,
                                gboolean unions_by_type)
{
  MillAvroListing *listing = new_listing ();
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) types = new_root_types (roots, n_roots);
  g_autoptr (GString) spelt = g_string_new (NULL);
  Lister lister
      = { MILL_AVRO_LIST_TREE,        unions_by_type, MAX_DEPTH, open, MILL_LIMIT_PLAN_OPERATIONS,
          .entries = listing->entries };

  if (n_roots > 0)
    list_children (&lister, &(Place){ .child.types = types }, spelt, path);
  return listing;
}

void
mill_avro_listing_free (MillAvroListing *listing)
{
  g_ptr_array_unref (listing->entries);
  g_free (listing);
}
