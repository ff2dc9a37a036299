/* Finds the branches of a union that columns can be written as. */

#include "config.h"

#include "mill-avro-binder.h"
#include "mill-flatten.h"

typedef MillAvroBinder Binder;
typedef MillAvroSlot Slot;
typedef MillAvroClaim Claim;
typedef const MillAvroBoundColumn Source;

/* With @is_known, the rows say when it is this branch. */
static Slot *
bind_branch (Binder *binder,
             const MillAvroType *type,
             guint index,
             Claim claim,
             gboolean is_known,
             GError **error)
{
  const gboolean converted = binder->converts;

  binder->converts |= is_known;

  Slot *slot = mill_avro_bind_value (binder, type->branches[index], claim, error);

  binder->converts = converted;
  if (slot)
    slot->branch = (int) index;
  return slot;
}

/* From each name that a branch goes by to its index plus one. */
static GHashTable *
new_branch_table (const MillAvroType *type)
{
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < type->n_members; i++)
    for (const char *const *alias = type->branches[i]->aliases; alias && *alias; alias++)
      g_hash_table_insert (table, (gpointer) *alias, GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < type->n_members; i++)
    {
      g_hash_table_insert (table, (gpointer) type->branch_names[i], GUINT_TO_POINTER (i + 1));
      g_hash_table_insert (table, (gpointer) mill_avro_type_get_label (type->branches[i]),
                           GUINT_TO_POINTER (i + 1));
    }
  return table;
}

static int
look_up_branch (GHashTable *table, const char *name)
{
  return table ? GPOINTER_TO_INT (g_hash_table_lookup (table, name)) - 1 : -1;
}

/* A member goes to the branch of its name. Failing that, it goes where its type fits; but one of
 * several records has nothing else to tell it by. */
Slot *
mill_avro_bind_members (Binder *binder, const MillAvroType *type, Source *source, GError **error)
{
  g_autoptr (MillAvroSlot) slot = mill_avro_slot_new (binder, MILL_AVRO_SLOT_MEMBERS, type, source);
  g_autoptr (GHashTable) branches = type->kind == MILL_AVRO_UNION ? new_branch_table (type) : NULL;
  const gboolean needs_names = mill_field_has_several_records (source->field);

  for (guint i = 0; i < source->field->n_children; i++)
    {
      const Claim claim = { mill_avro_binder_get_child (binder, source, i) };
      const MillField *member = claim.source->field;
      int index = look_up_branch (branches, member->name);
      Slot *child;

      /* A generated union has null and then the members, but may have had to rename them. */
      if (index < 0 && branches && binder->origin != MILL_AVRO_SCHEMA_SUPPLIED
          && type->n_members == source->field->n_children + 1 && slot->null_branch == 0)
        index = (int) i + 1;
      if (index >= 0)
        child = bind_branch (binder, type, (guint) index, claim, FALSE, error);
      else if (needs_names && member->type == MILL_ROW_RECORD)
        child = mill_avro_binder_fail_unwritable (binder, type, claim, error);
      else if (!binder->converts)
        child = mill_avro_bind_value (binder, type, claim, error);
      /* Records side by side share the column, and this member may be only another's. */
      else if (!(child = mill_avro_bind_value (binder, type, claim, NULL)))
        {
          child = mill_avro_slot_new (binder, MILL_AVRO_SLOT_NULL, type, claim.source);
          g_hash_table_add (binder->covered, (gpointer) claim.source);
        }
      if (!child)
        return NULL;
      g_ptr_array_add (slot->children, child);
    }
  return g_steal_pointer (&slot);
}

/* Takes the column `@type` out of @names, which may be NULL. */
static Source *
steal_branch_column (GArray *names)
{
  for (guint i = 0; names && i < names->len; i++)
    {
      const MillAvroName name = g_array_index (names, MillAvroName, i);

      if (g_str_equal (name.rest, MILL_BRANCH_MEMBER)
          && name.source->field->type == MILL_ROW_STRING)
        {
          g_array_remove_index (names, i);
          return name.source;
        }
    }
  return NULL;
}

/* Where a source has tags, each leads to the branch of that name, however well its type fits. */
static void
bind_tags (Binder *binder, Slot *slot, Claim claim)
{
  g_autoptr (GHashTable) branches = new_branch_table (slot->type);
  char **tags = claim.source->field->tags;

  slot->tagged = claim.source;
  slot->tag_children = g_new0 (Slot *, G_MAXUINT8 + 1);
  for (guint tag = 1; tag <= G_MAXUINT8 && tags[tag - 1]; tag++)
    {
      const int index = look_up_branch (branches, tags[tag - 1]);
      Slot *child
          = index < 0 ? NULL : bind_branch (binder, slot->type, (guint) index, claim, TRUE, NULL);

      if (!child)
        continue;
      child->fit = MILL_AVRO_FIT_NONE;
      g_ptr_array_add (slot->children, slot->tag_children[tag] = child);
    }
}

/* Whether the records of a union have columns side by side, and its other branches a nested column
 * beside those. The default columns of a root are like that. */
gboolean
mill_avro_claim_is_side_by_side (const MillAvroType *type, Claim claim)
{
  return claim.source && claim.inner && type->kind == MILL_AVRO_UNION
         && (claim.source->field->type == MILL_ROW_UNION
             || (claim.source->field->type == MILL_ROW_RECORD && type->n_record_branches > 1));
}

/* The nested column repeats the records that are side by side, and has the offset of a DataRush
 * timestamp among its own members. */
static void
cover_copies (Binder *binder, Claim claim)
{
  g_hash_table_add (binder->covered, (gpointer) claim.source);
  for (guint i = 0; i < claim.inner->len; i++)
    if (g_str_equal (g_array_index (claim.inner, MillAvroName, i).rest, "offsetSecs"))
      g_hash_table_add (binder->covered,
                        (gpointer) g_array_index (claim.inner, MillAvroName, i).source);
}

/* The part of @claim that is meant for one branch. */
static Claim
narrow_claim (const Binder *binder, const MillAvroType *type, guint index, Claim claim)
{
  if (!mill_avro_claim_is_side_by_side (type, claim))
    return claim;

  const MillField *field = claim.source->field;

  if (field->type == MILL_ROW_RECORD && type->branches[index]->kind == MILL_AVRO_RECORD
      && type->branches[index]->n_members == field->n_children)
    return (Claim){ claim.source };
  /* The nested column may have that record too. */
  if (type->branches[index]->kind == MILL_AVRO_RECORD
      && mill_avro_type_is_container (type->branches[index])
      && type->branches[index]->n_members > 0)
    return (Claim){ NULL, claim.inner };
  for (guint i = 0; field->type == MILL_ROW_UNION && i < field->n_children; i++)
    if (g_str_equal (field->children[i]->name, type->branch_names[index]))
      return (Claim){ mill_avro_binder_get_child (binder, claim.source, i) };
  return (Claim){ NULL, claim.inner };
}

/* A branch that cannot be written is left out, and the first of them leaves a @complaint. */
static void
bind_branches (Binder *binder, Slot *slot, Claim claim, GError **complaint)
{
  const MillAvroType *type = slot->type;
  const gboolean converted = binder->converts;
  g_autofree MillAvroFit *fits = g_new (MillAvroFit, type->n_members + 1);

  binder->converts |= slot->helper != NULL;
  for (guint i = 0; i < type->n_members; i++)
    fits[i] = mill_avro_binder_get_fit (binder, type->branches[i],
                                        narrow_claim (binder, type, i, claim));
  for (MillAvroFit fit = 0; fit < MILL_AVRO_FIT_NONE; fit++)
    for (guint i = 0; i < type->n_members && binder->n_slots <= MILL_AVRO_MAX_SLOTS; i++)
      {
        Slot *child = fits[i] != fit
                          ? NULL
                          : bind_branch (binder, type, i, narrow_claim (binder, type, i, claim),
                                         FALSE, *complaint ? NULL : complaint);

        if (!child)
          continue;
        child->fit = fit;
        g_ptr_array_add (slot->children, child);
      }
  binder->converts = converted;
}

Slot *
mill_avro_bind_union (Binder *binder,
                      const MillAvroType *type,
                      Claim claim,
                      Source *record,
                      GError **error)
{
  g_autoptr (MillAvroSlot) slot = mill_avro_slot_new (binder, MILL_AVRO_SLOT_UNION, type, record);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  g_autoptr (GError) complaint = NULL;

  if ((slot->helper = steal_branch_column (claim.inner)))
    g_ptr_array_add (slot->sources, (gpointer) slot->helper);
  if (mill_avro_claim_is_side_by_side (type, claim))
    cover_copies (binder, claim);
  slot->doubts_null
      = binder->origin == MILL_AVRO_SCHEMA_REMEMBERED && !record && !slot->helper && claim.inner;
  bind_branches (binder, slot, claim, &complaint);
  if (claim.source && claim.source->field->tags && type->n_members > 1 + (slot->null_branch >= 0))
    bind_tags (binder, slot, claim);
  if (binder->n_slots > MILL_AVRO_MAX_SLOTS)
    return mill_avro_binder_fail_limit (error);

  for (guint i = 0; i < slot->children->len; i++)
    {
      const GPtrArray *sources = ((Slot *) slot->children->pdata[i])->sources;

      for (guint j = 0; j < sources->len; j++)
        if (g_hash_table_add (taken, sources->pdata[j]))
          g_ptr_array_add (slot->sources, sources->pdata[j]);
    }
  /* One source then tells null from a value, which is the usual case and has a fast path. */
  if (!record && slot->sources->len == 1 && slot->sources->pdata[0] == claim.source)
    slot->source = claim.source;
  if (slot->children->len > 0)
    return g_steal_pointer (&slot);

  if (slot->null_branch >= 0 && type->n_members == 1 && claim.source)
    return mill_avro_slot_new (binder, MILL_AVRO_SLOT_NULL, type, claim.source);
  if (!complaint)
    return mill_avro_binder_fail_unwritable (binder, type, record ? (Claim){ record } : claim,
                                             error);
  g_propagate_error (error, g_steal_pointer (&complaint));
  return NULL;
}
