/* Walks the tree of paths. A node of it is a path with the set of types that can stand there: those
 * of all the files, and of all the branches of unions on the way. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-listing.h"
#include "mill-error.h"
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
} Child;

typedef struct
{
  GArray *children;
  GHashTable *by_name;
  /* The records whose fields are among the children. */
  GPtrArray *opened;
  gboolean has_value;
  gboolean has_whole_record;
} Node;

static void
free_entry (gpointer data)
{
  MillAvroEntry *entry = data;

  g_free (entry->path);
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
  const char *key = name ? name : g_strcmp0 (index, "0") == 0 ? "\xfe" : "\xff";
  GPtrArray *types = g_hash_table_lookup (node->by_name, key);
  if (!types)
    {
      const Child child = { name, index, doc ? doc : type->doc, types = g_ptr_array_new () };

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

/* A branch's short name, unless another has it too. */
static const char *
get_branch_name (const MillAvroType *type, const MillAvroType *branch)
{
  if (!branch->name)
    return mill_avro_type_get_label (branch);
  for (guint i = 0; i < type->n_members; i++)
    if (type->branches[i] != branch && g_strcmp0 (type->branches[i]->name, branch->name) == 0)
      return branch->full_name;
  return branch->name;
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

static void
open_type (Lister *lister, Node *node, const MillAvroType *type, gboolean may_descend)
{
  const gboolean is_record = type->kind == MILL_AVRO_RECORD;

  lister->n_visits++;
  if (type->kind == MILL_AVRO_UNION)
    for (guint i = 0, by_type = may_descend && goes_by_type (lister, type); i < type->n_members;
         i++)
      {
        if (!by_type)
          open_type (lister, node, type->branches[i], may_descend);
        else if (type->branches[i]->kind != MILL_AVRO_NULL)
          add_child (node, get_branch_name (type, type->branches[i]), NULL, NULL,
                     type->branches[i]);
      }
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
                     : lister->mode == MILL_AVRO_LIST_COLUMNS)
    node->has_value = TRUE, node->has_whole_record |= is_record;
  else if (!may_descend)
    node->has_value = lister->was_cut = TRUE, node->has_whole_record |= is_record;
  else if (is_record)
    open_record (lister, node, type);
  else
    add_child (node, NULL, type->kind == MILL_AVRO_MAP ? MILL_AVRO_ANY_KEY : "0", NULL, type->item);
}

static void
open_node (Lister *lister, Node *node, const MillAvroEntry *entry)
{
  for (guint i = 0; i < entry->types->len; i++)
    open_type (lister, node, entry->types->pdata[i], entry->depth < lister->max_depth);
}

static MillAvroEntry *
new_root_entry (const MillAvroType *const *roots, guint n_roots)
{
  MillAvroEntry *entry = g_new0 (MillAvroEntry, 1);

  entry->path = g_strdup ("");
  entry->name = g_strdup ("");
  entry->indexed_values = g_strdup ("");
  entry->types = g_ptr_array_new ();
  for (guint i = 0; i < n_roots; i++)
    g_ptr_array_add (entry->types, (gpointer) roots[i]);
  return entry;
}

static MillAvroEntry *
new_child_entry (const MillAvroEntry *parent, const Child *child)
{
  MillAvroEntry *entry = g_new0 (MillAvroEntry, 1);
  GString *path = g_string_new (parent->path);

  if (child->name)
    {
      mill_avro_path_append_name (path, child->name);
      entry->label = g_strdup (child->name);
      entry->name = g_strconcat (parent->name, *parent->name ? "." : "", child->name, NULL);
      entry->indexed_values = g_strdup (parent->indexed_values);
    }
  else
    {
      entry->label = g_strconcat ("[", child->index, "]", NULL);
      g_string_append (path, entry->label);
      entry->name = g_strdup (parent->name);
      entry->indexed_values = g_strconcat (parent->indexed_values,
                                           *parent->indexed_values ? "," : "", child->index, NULL);
    }
  entry->path = g_string_free (path, FALSE);
  entry->depth = parent->depth + 1;
  entry->doc = child->doc;
  entry->types = g_ptr_array_ref (child->types);
  return entry;
}

static void
keep_entry (GPtrArray *entries, const MillAvroEntry *entry, const Node *node)
{
  MillAvroEntry *copy = g_memdup2 (entry, sizeof *entry);

  copy->path = g_strdup (*entry->path ? entry->path : "$");
  copy->name = g_strdup (*entry->name ? entry->name : MILL_AVRO_ROOT_NAME);
  copy->indexed_values = g_strdup (entry->indexed_values);
  copy->label = g_strdup (entry->label ? entry->label : "$");
  copy->flags = MILL_AVRO_ONLY_FIELDS | (node->has_whole_record ? 0 : MILL_AVRO_NO_RECORDS);
  copy->has_children = node->children != NULL;
  g_ptr_array_ref (copy->types);
  g_ptr_array_add (entries, copy);
}

/* Fails once the listing is too large, or cancelled. */
static gboolean
list_below (Lister *lister, const MillAvroEntry *entry)
{
  g_auto (Node) node = { 0 };
  gboolean fits = TRUE;

  open_node (lister, &node, entry);
  if (node.has_value || !node.children || (lister->mode == MILL_AVRO_LIST_TREE && entry->depth > 0))
    {
      lister->n_entries++;
      if (lister->entries)
        keep_entry (lister->entries, entry, &node);
    }
  lister->text_bytes += strlen (entry->path);
  if (lister->n_entries > MILL_LIMIT_COLUMNS || lister->text_bytes > MAX_TEXT_BYTES
      || lister->n_visits > lister->max_visits || g_cancellable_is_cancelled (lister->cancellable))
    return FALSE;

  for (guint i = 0; node.opened && i < node.opened->len; i++)
    g_hash_table_add (lister->open, node.opened->pdata[i]);
  for (guint i = 0; fits && node.children && i < node.children->len; i++)
    {
      MillAvroEntry *child = new_child_entry (entry, &g_array_index (node.children, Child, i));

      fits = list_below (lister, child);
      free_entry (child);
    }
  for (guint i = 0; node.opened && i < node.opened->len; i++)
    g_hash_table_remove (lister->open, node.opened->pdata[i]);
  return fits;
}

static gboolean
walk (Lister *lister, const MillAvroEntry *root, guint max_depth, GPtrArray *entries)
{
  *lister = (Lister){ lister->mode,       lister->unions_by_type, max_depth, lister->open,
                      lister->max_visits, lister->cancellable,    entries };
  return list_below (lister, root);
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
                    .cancellable = cancellable };
  MillAvroEntry *root = new_root_entry (roots, n_roots);
  guint fitting = MAX_DEPTH;

  if (n_roots > 0 && !walk (&lister, root, fitting, listing->entries))
    {
      /* Double the depth, then halve the gap: shallow walks are the cheap ones. */
      guint too_deep = MAX_DEPTH;

      for (fitting = 0; fitting + 1 < too_deep;)
        {
          const guint depth = MIN (2 * fitting + 1, (fitting + too_deep) / 2);
          *(walk (&lister, root, depth, NULL) ? &fitting : &too_deep) = depth;
        }
      g_ptr_array_set_size (listing->entries, 0);
      walk (&lister, root, fitting, listing->entries);
    }
  free_entry (root);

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
  listing->cut_depth = lister.was_cut ? fitting : 0;
  return g_steal_pointer (&listing);
}

static gboolean
leads_to (const char *prefix, const char *path)
{
  return g_str_has_prefix (path, prefix) && strchr (".[", path[strlen (prefix)]);
}

MillAvroListing *
mill_avro_listing_new_children (const MillAvroType *const *roots,
                                guint n_roots,
                                const char *path,
                                gboolean unions_by_type)
{
  MillAvroListing *listing = new_listing ();
  g_autoptr (GHashTable) open = g_hash_table_new (NULL, NULL);
  Lister lister
      = { MILL_AVRO_LIST_TREE, unions_by_type, MAX_DEPTH, open, MILL_LIMIT_PLAN_OPERATIONS };

  for (MillAvroEntry *entry = new_root_entry (roots, n_roots), *next; entry; entry = next)
    {
      const gboolean has_arrived = strcmp (entry->path, path) == 0;
      g_auto (Node) node = { 0 };

      next = NULL;
      open_node (&lister, &node, entry);
      if (has_arrived && entry->depth == 0 && n_roots > 0 && (node.has_value || !node.children))
        keep_entry (listing->entries, entry, &(Node){ 0 });
      for (guint i = 0; !next && node.children && i < node.children->len; i++)
        {
          MillAvroEntry *child = new_child_entry (entry, &g_array_index (node.children, Child, i));
          g_auto (Node) below = { 0 };

          if (has_arrived)
            {
              open_node (&lister, &below, child);
              keep_entry (listing->entries, child, &below);
            }
          if (!has_arrived && leads_to (child->path, path))
            next = child;
          else
            free_entry (child);
        }
      free_entry (entry);
    }
  return listing;
}

void
mill_avro_listing_free (MillAvroListing *listing)
{
  g_ptr_array_unref (listing->entries);
  g_free (listing);
}
