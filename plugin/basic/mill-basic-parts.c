#include "config.h"

#include "mill-basic-parts.h"

typedef struct
{
  MillMember *member;
  GHashTable *left_out;
} Part;

struct _MillBasicParts
{
  MillLayout *input;
  MillLayout *layout;
  GArray *parts;
};

static void
clear_part (gpointer part)
{
  g_free (((Part *) part)->member);
  g_hash_table_unref (((Part *) part)->left_out);
}

MillBasicParts *
mill_basic_parts_new (MillLayout *input)
{
  MillBasicParts *self = g_new (MillBasicParts, 1);

  self->input = mill_layout_ref (input);
  self->layout = mill_layout_copy (input);
  self->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  g_array_set_clear_func (self->parts, clear_part);
  return self;
}

void
mill_basic_parts_free (MillBasicParts *self)
{
  g_array_unref (self->parts);
  mill_layout_unref (self->layout);
  mill_layout_unref (self->input);
  g_free (self);
}

static gboolean
loses_members (const MillField *field, GHashTable *left_out)
{
  for (guint i = 0; field->type == MILL_ROW_RECORD && i < field->n_children; i++)
    if (g_hash_table_contains (left_out, field->children[i])
        || loses_members (field->children[i], left_out))
      return TRUE;
  return FALSE;
}

static gboolean
remains (const MillField *field, GHashTable *left_out)
{
  if (g_hash_table_contains (left_out, field))
    return FALSE;
  if (field->type != MILL_ROW_RECORD || field->n_children == 0)
    return TRUE;
  for (guint i = 0; i < field->n_children; i++)
    if (remains (field->children[i], left_out))
      return TRUE;
  return FALSE;
}

/* A Record that loses members also loses its metadata, which describes the whole. */
static MillField *
prune_field (const MillField *field, GHashTable *left_out)
{
  if (!loses_members (field, left_out))
    return mill_field_copy (field);

  MillField *pruned = mill_field_new (field->name, field->storage);

  for (guint i = 0; i < field->n_children; i++)
    if (remains (field->children[i], left_out))
      mill_field_add_child (pruned, prune_field (field->children[i], left_out));
  return pruned;
}

static MillColumn *
prune_column (const MillField *field, MillColumn *column, GHashTable *left_out)
{
  if (!loses_members (field, left_out))
    return mill_column_ref (column);

  MillColumn *pruned = mill_column_new (field->storage);

  pruned->children = g_new (MillColumn *, field->n_children);
  for (guint i = 0; i < field->n_children; i++)
    if (remains (field->children[i], left_out))
      pruned->children[pruned->n_children++]
          = prune_column (field->children[i], column->children[i], left_out);
  mill_column_commit (pruned, column->n_rows, column->validity.data);
  return pruned;
}

int
mill_basic_parts_add (MillBasicParts *self, const MillMember *member, GHashTable *left_out)
{
  if (!remains (member->field, left_out))
    return -1;
  if (member->depth == 1 && member->branches == NULL && !loses_members (member->field, left_out))
    return (int) member->indexes[0];

  const Part part = { g_memdup2 (member, sizeof *member + member->depth * sizeof (guint)),
                      g_hash_table_ref (left_out) };
  g_autofree char *name = mill_member_dup_name (member, self->input);
  MillField *field = prune_field (member->field, left_out);

  mill_field_set_name (field, name);
  mill_layout_add (self->layout, field);
  g_array_append_val (self->parts, part);
  return (int) mill_layout_get_n_fields (self->layout) - 1;
}

MillLayout *
mill_basic_parts_get_layout (const MillBasicParts *self)
{
  return self->layout;
}

MillBatch *
mill_basic_parts_apply (const MillBasicParts *self, MillBatch *input)
{
  if (self->parts->len == 0)
    return mill_batch_ref (input);

  MillBatch *batch = mill_batch_new (self->layout);

  batch->n_rows = input->n_rows;
  for (guint i = 0; i < input->n_columns; i++)
    mill_batch_share_column (batch, i, input->columns[i]);
  for (guint i = 0; i < self->parts->len; i++)
    {
      const Part *part = &g_array_index (self->parts, Part, i);
      g_autoptr (MillColumn) whole = mill_member_ref_column (part->member, input);
      g_autoptr (MillColumn) column = prune_column (part->member->field, whole, part->left_out);

      mill_batch_share_column (batch, input->n_columns + i, column);
    }
  return batch;
}
