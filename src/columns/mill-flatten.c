#include "config.h"

#include "mill-flatten.h"

/* The nested fields are numbered in the order in which they are reached, each after its parent. */
typedef struct
{
  const MillField *field;
  /* -1 for a column. */
  int parent;
  guint index;
} Source;

/* One flat column: the numbers of its sources, of which a row has at most one. */
typedef struct
{
  GArray *sources;
  /* It names the live branches of its sources, which are Unions. */
  gboolean names_branch;
} Output;

struct _MillFlattener
{
  MillLayout *nested;
  MillLayout *flat;
  GArray *sources;
  GArray *outputs;
};

/* What stands under one dotted name. */
typedef struct
{
  GArray *values;
  GArray *ambiguous_unions;
  /* The names of the members in order, and from each to its sources. */
  GPtrArray *names;
  GHashTable *members;
} Group;

gboolean
mill_field_has_several_records (const MillField *field)
{
  guint n_records = 0;

  for (guint i = 0; field->storage == MILL_STORAGE_UNION && i < field->n_children; i++)
    n_records += field->children[i]->storage == MILL_STORAGE_STRUCT || field->children[i]->is_json;
  return n_records > 1;
}

static GArray *
new_numbers (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint));
}

static const Source *
get_source (const MillFlattener *self, const GArray *numbers, guint index)
{
  return &g_array_index (self->sources, Source, g_array_index (numbers, guint, index));
}

static guint
add_source (MillFlattener *self, const MillField *field, int parent, guint index)
{
  g_array_append_vals (self->sources, &(Source){ field, parent, index }, 1);
  return self->sources->len - 1;
}

static void
add_to_group (MillFlattener *self, Group *group, guint number)
{
  const MillField *field = g_array_index (self->sources, Source, number).field;

  if (field->n_children == 0 || mill_storage_is_collection (field->storage))
    {
      g_array_append_val (group->values, number);
      return;
    }
  if (mill_field_has_several_records (field))
    g_array_append_val (group->ambiguous_unions, number);

  for (guint i = 0; i < field->n_children; i++)
    {
      const guint child = add_source (self, field->children[i], (int) number, i);
      char *name = field->children[i]->name;

      if (field->storage == MILL_STORAGE_UNION)
        {
          add_to_group (self, group, child);
          continue;
        }
      if (!g_hash_table_contains (group->members, name))
        {
          g_ptr_array_add (group->names, name);
          g_hash_table_insert (group->members, name, new_numbers ());
        }
      g_array_append_val (g_hash_table_lookup (group->members, name), child);
    }
}

static void
add_output (MillFlattener *self, const char *name, GArray *sources, gboolean names_branch)
{
  const gboolean is_shared = !names_branch && sources->len == 1;
  MillField *field
      = is_shared ? mill_field_copy (get_source (self, sources, 0)->field)
                  : mill_field_new (name, names_branch ? MILL_STORAGE_UTF8 : MILL_STORAGE_UNION);

  mill_field_set_name (field, name);
  for (guint i = 0; !is_shared && !names_branch && i < sources->len; i++)
    {
      const Source *source = get_source (self, sources, i);

      mill_field_add_child (field, mill_field_copy (source->field));
    }
  mill_layout_add (self->flat, field);
  g_array_append_vals (self->outputs, &(Output){ g_array_ref (sources), names_branch }, 1);
}

static void
add_outputs (MillFlattener *self, const char *name, const GArray *sources)
{
  g_autoptr (GArray) values = new_numbers ();
  g_autoptr (GArray) ambiguous_unions = new_numbers ();
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GHashTable) members
      = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  Group group = { values, ambiguous_unions, names, members };

  for (guint i = 0; i < sources->len; i++)
    add_to_group (self, &group, g_array_index (sources, guint, i));
  if (values->len > 0)
    add_output (self, name, values, FALSE);
  if (ambiguous_unions->len > 0)
    {
      g_autofree char *dotted = g_strconcat (name, "." MILL_BRANCH_MEMBER, NULL);

      add_output (self, dotted, ambiguous_unions, TRUE);
    }
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *dotted = g_strconcat (name, ".", names->pdata[i], NULL);

      add_outputs (self, dotted, g_hash_table_lookup (members, names->pdata[i]));
    }
}

static void
clear_output (gpointer output)
{
  g_array_unref (((Output *) output)->sources);
}

MillFlattener *
mill_flattener_new (const MillLayout *layout)
{
  MillFlattener *self = g_new (MillFlattener, 1);

  self->nested = mill_layout_ref ((MillLayout *) layout);
  self->flat = mill_layout_new ();
  self->sources = g_array_new (FALSE, FALSE, sizeof (Source));
  self->outputs = g_array_new (FALSE, FALSE, sizeof (Output));
  g_array_set_clear_func (self->outputs, clear_output);
  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    {
      const MillField *field = mill_layout_get_field (layout, i);
      g_autoptr (GArray) sources = new_numbers ();

      g_array_append_vals (sources, &(guint){ add_source (self, field, -1, i) }, 1);
      add_outputs (self, field->name, sources);
    }
  return self;
}

void
mill_flattener_free (MillFlattener *self)
{
  g_array_unref (self->outputs);
  g_array_unref (self->sources);
  mill_layout_unref (self->flat);
  mill_layout_unref (self->nested);
  g_free (self);
}

MillLayout *
mill_flattener_get_layout (const MillFlattener *self)
{
  return self->flat;
}

static void
append_branch_name (const MillFlattener *self,
                    const GArray *unions,
                    MillColumn *const *columns,
                    gsize row,
                    MillColumn *out)
{
  for (guint i = 0; i < unions->len; i++)
    {
      const MillColumn *column = columns[g_array_index (unions, guint, i)];

      if (mill_column_is_null (column, row))
        continue;

      const MillField *field = get_source (self, unions, i)->field;
      const char *name = field->children[mill_column_get_branch (column, row)]->name;

      mill_column_append_bytes (out, name, strlen (name));
      return;
    }
  mill_column_append_nulls (out, 1);
}

static void
share_branches (const GArray *sources, MillColumn *const *columns, gsize n_rows, MillColumn *out)
{
  g_autofree guint8 *validity = g_malloc0 (n_rows / 8 + 1);

  for (guint i = 0; i < sources->len; i++)
    {
      mill_column_unref (out->children[i]);
      out->children[i] = mill_column_ref (columns[g_array_index (sources, guint, i)]);
      for (gsize byte = 0; byte < (n_rows + 7) / 8; byte++)
        validity[byte] |= out->children[i]->validity.data[byte];
    }
  mill_column_commit (out, n_rows, validity);
}

MillBatch *
mill_flattener_apply (const MillFlattener *self, const MillBatch *batch)
{
  g_autofree MillColumn **columns = g_new0 (MillColumn *, self->sources->len + 1);
  MillBatch *flat = mill_batch_new (self->flat);

  for (guint i = 0; i < self->sources->len; i++)
    {
      const Source *source = &g_array_index (self->sources, Source, i);

      columns[i] = (source->parent < 0 ? batch->columns
                                       : columns[source->parent]->children)[source->index];
    }
  for (guint i = 0; i < flat->n_columns; i++)
    {
      const Output *output = &g_array_index (self->outputs, Output, i);

      if (output->names_branch)
        for (gsize row = 0; row < batch->n_rows; row++)
          append_branch_name (self, output->sources, columns, row, flat->columns[i]);
      else if (output->sources->len > 1)
        share_branches (output->sources, columns, batch->n_rows, flat->columns[i]);
      else
        mill_batch_share_column (flat, i, columns[g_array_index (output->sources, guint, 0)]);
    }
  flat->n_rows = batch->n_rows;
  return flat;
}
