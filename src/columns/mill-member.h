#pragma once

#include "mill-batch.h"

G_BEGIN_DECLS

/* A column, or a member of a Record or Union at any depth below it. Either has a value for each
 * row of a batch. */
typedef struct
{
  /* It belongs to the layout, or is static. */
  const MillField *field;
  /* For `@type`: the Union at the end of the way, whose live branch it names. Else NULL. */
  const MillField *branches;
  /* The column's index, and then that of each member on the way. */
  guint depth;
  guint indexes[];
} MillMember;

/* Finds a column as mill_layout_find() does, or else a member by its dotted name. Free the result
 * with g_free(). */
MILL_INTERNAL MillMember *
mill_member_find (const MillLayout *layout, const char *name, GError **error);

/* Its dotted name, spelled as @layout has it. */
MILL_INTERNAL char *mill_member_dup_name (const MillMember *member, const MillLayout *layout);

/* The column at the end of the way, which for `@type` is the Union. */
static inline MillColumn *
mill_member_get_column (const MillMember *member, const MillBatch *batch)
{
  MillColumn *column = batch->columns[member->indexes[0]];

  for (guint i = 1; i < member->depth; i++)
    column = column->children[member->indexes[i]];
  return column;
}

/* The row type of that column. */
static inline MillRowType
mill_member_get_column_type (const MillMember *member)
{
  return member->branches != NULL ? MILL_ROW_UNION : member->field->type;
}

/* A new reference to the member's values, which for `@type` are made now. */
MILL_INTERNAL MillColumn *mill_member_ref_column (const MillMember *member, const MillBatch *batch);

G_END_DECLS
