#include "config.h"

#include "mill-member.h"

#include "mill-flatten.h"

typedef struct
{
  /* The fields that a name could stand for, under their dotted names, and the way to each. */
  MillLayout *names;
  GPtrArray *members;
} Candidates;

static MillMember *
new_member (const MillMember *parent, guint index, const MillField *field)
{
  const guint depth = parent != NULL ? parent->depth : 0;
  MillMember *member = g_malloc0 (sizeof *member + (depth + 1) * sizeof (guint));

  for (guint i = 0; i < depth; i++)
    member->indexes[i] = parent->indexes[i];
  member->indexes[depth] = index;
  member->depth = depth + 1;
  member->field = field;
  return member;
}

static MillMember *
new_branch_member (const MillMember *parent)
{
  static MillField *field;
  MillMember *member = g_memdup2 (parent, sizeof *parent + parent->depth * sizeof (guint));

  if (g_once_init_enter (&field))
    g_once_init_leave (&field, mill_field_new (MILL_BRANCH_MEMBER, MILL_STORAGE_UTF8));
  member->field = field;
  member->branches = parent->field;
  return member;
}

static void
add_candidate (Candidates *candidates, const char *name, MillMember *member)
{
  mill_layout_add (candidates->names, mill_field_new (name, MILL_STORAGE_UTF8));
  g_ptr_array_add (candidates->members, member);
}

/* Only the records that @name leads into are opened, so the work does not grow with the others. */
static void
open_candidates (Candidates *candidates, const char *name)
{
  for (guint i = 0; i < candidates->members->len; i++)
    {
      const MillMember *parent = candidates->members->pdata[i];
      const char *prefix = mill_layout_get_field (candidates->names, i)->name;
      const gsize length = strlen (prefix);

      if (mill_storage_is_collection (parent->field->storage)
          || g_ascii_strncasecmp (name, prefix, length) != 0 || name[length] != '.')
        continue;
      for (guint j = 0; j < parent->field->n_children; j++)
        {
          const MillField *child = parent->field->children[j];
          g_autofree char *dotted = g_strconcat (prefix, ".", child->name, NULL);

          add_candidate (candidates, dotted, new_member (parent, j, child));
        }
      if (parent->field->storage == MILL_STORAGE_UNION)
        {
          g_autofree char *dotted = g_strconcat (prefix, "." MILL_BRANCH_MEMBER, NULL);

          add_candidate (candidates, dotted, new_branch_member (parent));
        }
    }
}

MillMember *
mill_member_find (const MillLayout *layout, const char *name, GError **error)
{
  int index = mill_layout_find (layout, name, NULL);

  if (index >= 0)
    return new_member (NULL, (guint) index, mill_layout_get_field (layout, (guint) index));

  g_autoptr (MillLayout) names = mill_layout_new ();
  g_autoptr (GPtrArray) members = g_ptr_array_new_with_free_func (g_free);
  Candidates candidates = { names, members };

  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    {
      const MillField *field = mill_layout_get_field (layout, i);

      add_candidate (&candidates, field->name, new_member (NULL, i, field));
    }
  open_candidates (&candidates, name);
  index = mill_layout_find (names, name, error);
  return index >= 0 ? g_ptr_array_steal_index (members, (guint) index) : NULL;
}

char *
mill_member_dup_name (const MillMember *member, const MillLayout *layout)
{
  const MillField *field = mill_layout_get_field (layout, member->indexes[0]);
  GString *name = g_string_new (field->name);

  for (guint i = 1; i < member->depth; i++)
    {
      field = field->children[member->indexes[i]];
      g_string_append_printf (name, ".%s", field->name);
    }
  if (member->branches != NULL)
    g_string_append (name, "." MILL_BRANCH_MEMBER);
  return g_string_free (name, FALSE);
}

static MillColumn *
new_branch_names (const MillField *field, const MillColumn *column)
{
  MillColumn *names = mill_column_new (MILL_STORAGE_UTF8);

  for (gsize row = 0; row < column->n_rows; row++)
    if (mill_column_is_null (column, row))
      mill_column_append_nulls (names, 1);
    else
      {
        const char *name = field->children[mill_column_get_branch (column, row)]->name;

        mill_column_append_bytes (names, name, strlen (name));
      }
  return names;
}

MillColumn *
mill_member_ref_column (const MillMember *member, const MillBatch *batch)
{
  MillColumn *column = mill_member_get_column (member, batch);

  return member->branches != NULL ? new_branch_names (member->branches, column)
                                  : mill_column_ref (column);
}
