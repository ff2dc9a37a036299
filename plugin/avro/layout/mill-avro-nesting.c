#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-nesting.h"
#include "mill-message.h"

void
mill_avro_warn_of_clash (const MillAvroSchemaSet *set,
                         const MillAvroColumn *column,
                         const MillAvroNode *node,
                         const guint clashing[2],
                         MillStep *step)
{
  if (!step || clashing[0] == clashing[1] || !set->names->pdata[clashing[0]]
      || !set->names->pdata[clashing[1]])
    return;

  g_autofree char *path = mill_avro_path_describe (column->path, column->path->n_steps);
  g_autofree char *member = node ? mill_avro_node_dup_path (node) : NULL;
  g_autofree char *escaped = mill_message_escape (member ? member : "", -1);
  g_autofree char *text = g_strconcat (path, escaped, NULL);

  mill_step_warn (
      step, _ ("%s has types in %s and %s that meet only as String, so its column is text"), text,
      (const char *) set->names->pdata[clashing[0]], (const char *) set->names->pdata[clashing[1]]);
}

static void
warn_of_clashes (const MillAvroSchemaSet *set,
                 const MillAvroColumn *column,
                 const MillAvroNode *node,
                 MillStep *step)
{
  mill_avro_warn_of_clash (set, column, node, node->clashing, step);
  for (guint i = 0; i < node->field->n_children; i++)
    warn_of_clashes (set, column, mill_avro_node_get_child (node, i), step);
}

/* The records whose fields are the default columns. */
static GPtrArray *
list_root_records (const MillAvroSchemaSet *set)
{
  GPtrArray *records = g_ptr_array_new ();

  for (guint i = 0; i < set->roots->len; i++)
    {
      const MillAvroType *root = set->roots->pdata[i];

      g_ptr_array_add (records, (gpointer) root->declared);
      for (guint j = 0; root->kind == MILL_AVRO_UNION && j < root->n_members; j++)
        g_ptr_array_add (records, (gpointer) root->branches[j]->declared);
    }
  return records;
}

/* Takes @tree. */
static void
nest_column (MillAvroProjection *projection,
             guint index,
             MillAvroNode *tree,
             MillAvroNatural *natural)
{
  const MillAvroColumn *column = mill_avro_projection_get_column (projection, index);
  const gboolean is_list = column->value_level != column->row_level;
  const gboolean is_flat
      = tree->kind == MILL_AVRO_NODE_VALUE && !tree->field->is_json && !tree->field->tags;

  if (is_list || !is_flat)
    {
      mill_field_free (natural->field);
      natural->field = mill_field_copy (tree->field);
    }
  if (is_list)
    {
      MillField *item = natural->field;

      mill_field_set_name (item, "item");
      mill_field_add_child (natural->field = mill_field_new ("", MILL_STORAGE_LIST), item);
    }
  if (is_flat)
    mill_avro_tree_free (tree);
  else
    mill_avro_projection_nest (projection, index, tree);
}

void
mill_avro_nest_columns (const MillAvroSchemaSet *set,
                        MillAvroProjection *projection,
                        GArray *naturals,
                        MillStep *step)
{
  g_autofree GArray **types = g_new (GArray *, naturals->len + 1);
  g_autofree guint *indexes = g_new (guint, naturals->len + 1);
  g_autoptr (GPtrArray) enclosing = NULL;
  guint n = 0, cut_depth;

  for (guint i = 0; i < naturals->len; i++)
    {
      const MillAvroNatural *natural = &g_array_index (naturals, MillAvroNatural, i);
      const MillAvroColumn *column = mill_avro_projection_get_column (projection, i);

      if (!natural->may_nest || column->path->function != MILL_AVRO_NO_FUNCTION)
        continue;
      if (!enclosing && (column->flags & MILL_AVRO_ONLY_FIELDS) && column->path->n_steps > 0)
        enclosing = list_root_records (set);
      types[n] = natural->types;
      indexes[n++] = i;
    }

  const MillAvroTreeOptions options = { set->options->unions_by_type, enclosing };
  g_autofree MillAvroNode **trees = mill_avro_trees_new (types, n, &options, &cut_depth);

  for (guint i = 0; i < n; i++)
    {
      MillAvroNatural *natural = &g_array_index (naturals, MillAvroNatural, indexes[i]);

      warn_of_clashes (set, mill_avro_projection_get_column (projection, indexes[i]), trees[i],
                       step);
      natural->clashing[1] = natural->clashing[0];
      nest_column (projection, indexes[i], trees[i], natural);
    }
  if (step && cut_depth > 0)
    mill_avro_warn_of_cut (step, cut_depth);
}
