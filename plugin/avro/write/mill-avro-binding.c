/* Walks the schema with the names of the columns, which lose a dotted part at each record. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binding-private.h"
#include "mill-avro-generate.h"
#include "mill-avro-logical.h"
#include "mill-avro-writable.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-message.h"

/* Unions of records inside unions of records multiply them. */
#define MAX_SLOTS (MILL_LIMIT_PLAN_OPERATIONS / 8)

typedef MillAvroSlot Slot;

typedef struct
{
  guint column;
  const char *rest;
} Name;

/* The columns for one value. */
typedef struct
{
  /* The one that is named as the value is, or -1. */
  int column;
  /* The Name of each that goes on below it; NULL if there is none. */
  GArray *inner;
} Claim;

typedef struct
{
  MillAvroBinding *binding;
  const MillLayout *layout;
  gboolean converts;
  const MillAvroEncodeOptions *options;
  guint n_slots, depth;
  /* For each column, the nearest name of a field, where it has matched none. */
  const char **hints;
} Binder;

static Slot *bind_value (Binder *binder, const MillAvroType *type, Claim claim, GError **error);

static void
free_slot (Slot *slot)
{
  g_clear_pointer (&slot->leaf, mill_avro_scalar_encoder_free);
  mill_buffer_clear (&slot->constant);
  g_ptr_array_unref (slot->children);
  g_array_unref (slot->columns);
  g_free (slot);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Slot, free_slot)

static Slot *
new_slot (Binder *binder, MillAvroSlotKind kind, const MillAvroType *type)
{
  Slot *slot = g_new0 (Slot, 1);

  binder->n_slots++;
  slot->kind = kind;
  slot->type = type;
  slot->children = g_ptr_array_new_with_free_func ((GDestroyNotify) free_slot);
  slot->columns = g_array_new (FALSE, FALSE, sizeof (guint));
  slot->null_branch = mill_avro_type_find_null_branch (type);
  return slot;
}

static const MillField *
get_field (const Binder *binder, guint column)
{
  return mill_layout_get_field (binder->layout, column);
}

static int
find_field (const MillAvroType *record, const char *name, gboolean cleanses)
{
  int index = mill_avro_type_find_member (record, name);

  for (guint i = 0; index < 0 && i < record->n_members; i++)
    if (*record->fields[i].aliases && g_strv_contains (record->fields[i].aliases, name))
      index = (int) i;
  if (index >= 0 || !cleanses)
    return index;

  g_autofree char *valid = mill_avro_dup_valid_name (name);

  return mill_avro_type_find_member (record, valid);
}

/* Whether a field of @type can have a member @rest. */
static gboolean
can_hold (const MillAvroType *type, const char *rest)
{
  for (guint i = 0; i < mill_avro_type_count_choices (type); i++)
    {
      const MillAvroType *choice = mill_avro_type_get_choice (type, i);

      if (choice->kind == MILL_AVRO_RECORD
          && (choice->logical == MILL_AVRO_PLAIN || mill_avro_type_find_member (choice, rest) >= 0))
        return TRUE;
    }
  return FALSE;
}

/* The field that @name belongs to, or -1. What is left of it goes to @rest, or NULL if it ends
 * there. A name as it is comes first, then a path, then the name cleansed. */
static int
find_place (const MillAvroType *record, const char *name, const char **rest)
{
  const char *const first_dot = strchr (name, '.');
  int index = mill_avro_type_find_member (record, name);

  *rest = NULL;
  for (const char *dot = first_dot; index < 0 && dot && dot > name && dot[1];
       dot = strchr (dot + 1, '.'))
    {
      g_autofree char *start = g_strndup (name, (gsize) (dot - name));
      const int outer = find_field (record, start, dot == first_dot);

      if (outer >= 0 && can_hold (record->fields[outer].type, dot + 1))
        {
          *rest = dot + 1;
          return outer;
        }
    }
  return index >= 0 ? index : find_field (record, name, TRUE);
}

static void
clear_claim (gpointer claim)
{
  g_clear_pointer (&((Claim *) claim)->inner, g_array_unref);
}

static void
add_name (Claim *claim, Name name)
{
  if (!claim->inner)
    claim->inner = g_array_new (FALSE, FALSE, sizeof (Name));
  g_array_append_val (claim->inner, name);
}

/* A Claim for each field of @record. */
static GArray *
share_out (Binder *binder, const MillAvroType *record, const GArray *names, GError **error)
{
  g_autoptr (GArray) claims = g_array_new (FALSE, FALSE, sizeof (Claim));
  gboolean has_hint = FALSE;

  g_array_set_clear_func (claims, clear_claim);
  for (guint i = 0; i < record->n_members; i++)
    g_array_append_vals (claims, &(Claim){ -1 }, 1);
  for (guint i = 0; names && i < names->len; i++)
    {
      const Name name = g_array_index (names, Name, i);
      const char *rest;
      const int index = find_place (record, name.rest, &rest);
      Claim *claim = index < 0 ? NULL : &g_array_index (claims, Claim, index);

      if (!claim && !has_hint)
        {
          g_autofree const char **known = mill_avro_type_list_members (record);

          binder->hints[name.column] = mill_message_find_nearest (name.rest, known);
          has_hint = TRUE;
        }
      else if (claim && rest)
        add_name (claim, (Name){ name.column, rest });
      else if (claim && claim->column < 0)
        claim->column = (int) name.column;
      else if (claim)
        {
          g_autofree char *first = mill_message_quote (get_field (binder, claim->column)->name, -1);
          g_autofree char *second = mill_message_quote (get_field (binder, name.column)->name, -1);
          g_autofree char *valid = mill_message_escape (record->fields[index].name, -1);

          mill_fail (error, _ ("the columns %s and %s both give the Avro name %s; rename one"),
                     first, second, valid);
          return NULL;
        }
    }
  return g_steal_pointer (&claims);
}

static Slot *
bind_absent (Binder *binder, const MillAvroField *field, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_ABSENT, field->type);

  if (field->default_value ? mill_avro_encode_default (field, &slot->constant, NULL)
                           : mill_avro_encode_null (field->type, &slot->constant))
    return g_steal_pointer (&slot);
  mill_fail_quoting (
      error, _ ("the schema’s field %s has no column, no default and no null branch"), field->name);
  return NULL;
}

static Slot *
bind_record (Binder *binder, const MillAvroType *type, const GArray *names, GError **error)
{
  g_autoptr (GArray) claims = share_out (binder, type, names, error);
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_RECORD, type);

  for (guint i = 0; claims && i < type->n_members; i++)
    {
      const Claim claim = g_array_index (claims, Claim, i);
      Slot *child = claim.column < 0 && !claim.inner
                        ? bind_absent (binder, &type->fields[i], error)
                        : bind_value (binder, type->fields[i].type, claim, error);

      if (!child)
        return NULL;
      g_ptr_array_add (slot->children, child);
      g_array_append_vals (slot->columns, child->columns->data, child->columns->len);
    }
  return claims ? g_steal_pointer (&slot) : NULL;
}

static Slot *
fail_unwritable (const Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  g_assert (claim.column >= 0 || claim.inner);

  const MillField *field
      = get_field (binder, claim.column >= 0 ? (guint) claim.column
                                             : g_array_index (claim.inner, Name, 0).column);
  g_autofree char *name = mill_message_quote (field->name, -1);
  g_autofree char *description = mill_avro_type_describe (type);
  g_autofree char *escaped = mill_message_escape (description, -1);

  mill_fail (error, _ ("the column %s, of type %s, cannot be written as %s"), name,
             mill_row_type_names[field->type], escaped);
  return NULL;
}

static MillAvroFit
get_fit (const Binder *binder, const MillAvroType *type, Claim claim)
{
  if (claim.inner && type->kind == MILL_AVRO_RECORD
      && (type->logical == MILL_AVRO_PLAIN || claim.column < 0))
    return MILL_AVRO_FIT_SAME_STORAGE;
  if (claim.column < 0 || type->kind == MILL_AVRO_NULL)
    return MILL_AVRO_FIT_NONE;

  const MillField *field = get_field (binder, (guint) claim.column);
  const MillAvroFit fit = mill_avro_type_get_fit (type, field);
  g_autoptr (MillField) own = mill_avro_logical_new_field (type, "");

  return fit == MILL_AVRO_FIT_NONE && binder->converts
                 && mill_row_type_converts (field->type, own->type)
             ? MILL_AVRO_FIT_CONVERTED
             : fit;
}

static Slot *
bind_column (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  const guint column = (guint) claim.column;
  g_autoptr (Slot) slot = new_slot (binder,
                                    type->kind == MILL_AVRO_NULL         ? MILL_AVRO_SLOT_NULL
                                    : mill_avro_type_is_container (type) ? MILL_AVRO_SLOT_JSON
                                                                         : MILL_AVRO_SLOT_LEAF,
                                    type);

  g_array_append_val (slot->columns, column);
  for (guint i = 0; claim.inner && i < claim.inner->len; i++)
    {
      const Name name = g_array_index (claim.inner, Name, i);

      if (type->kind == MILL_AVRO_RECORD && type->logical == MILL_AVRO_TIMESTAMP
          && slot->columns->len == 1 && g_str_equal (name.rest, "offsetSecs")
          && get_field (binder, name.column)->type == MILL_ROW_INTEGER)
        g_array_append_val (slot->columns, name.column);
    }
  if (slot->kind == MILL_AVRO_SLOT_LEAF
      && !(slot->leaf = mill_avro_scalar_encoder_new (type, get_field (binder, column),
                                                      binder->options, error)))
    return NULL;
  return g_steal_pointer (&slot);
}

/* A branch that cannot be written is left out. If all are, the first of them says why. */
static Slot *
bind_union (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_UNION, type);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  g_autoptr (GError) complaint = NULL;

  for (MillAvroFit fit = 0; fit < MILL_AVRO_FIT_NONE; fit++)
    for (guint i = 0; i < type->n_members; i++)
      {
        if (get_fit (binder, type->branches[i], claim) != fit)
          continue;
        if (binder->n_slots > MAX_SLOTS)
          return bind_value (binder, type->branches[i], claim, error);

        Slot *child = bind_value (binder, type->branches[i], claim, complaint ? NULL : &complaint);

        if (!child)
          continue;
        child->branch = i;
        g_ptr_array_add (slot->children, child);
        for (guint j = 0; j < child->columns->len; j++)
          if (g_hash_table_add (taken, GUINT_TO_POINTER (g_array_index (child->columns, guint, j))))
            g_array_append_val (slot->columns, g_array_index (child->columns, guint, j));
      }

  if (slot->children->len == 0 && slot->null_branch >= 0 && type->n_members == 1
      && claim.column >= 0)
    g_array_append_val (slot->columns, claim.column);
  else if (slot->children->len == 0 && !complaint)
    return fail_unwritable (binder, type, claim, error);
  else if (slot->children->len == 0 || (complaint && binder->n_slots > MAX_SLOTS))
    {
      g_propagate_error (error, g_steal_pointer (&complaint));
      return NULL;
    }
  return g_steal_pointer (&slot);
}

static Slot *
bind_value (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  if (binder->n_slots > MAX_SLOTS || binder->depth >= MILL_LIMIT_VALUE_DEPTH / 2)
    {
      mill_fail (error,
                 _ ("the columns unfold the schema past the limit of %d places or %d levels"),
                 MAX_SLOTS, MILL_LIMIT_VALUE_DEPTH / 2);
      return NULL;
    }
  if (type->kind == MILL_AVRO_UNION)
    return bind_union (binder, type, claim, error);
  if (claim.inner && type->kind == MILL_AVRO_RECORD
      && (type->logical == MILL_AVRO_PLAIN || claim.column < 0))
    {
      binder->depth++;

      Slot *slot = bind_record (binder, type, claim.inner, error);

      binder->depth--;
      return slot;
    }
  if (claim.column >= 0
      && (type->kind == MILL_AVRO_NULL || get_fit (binder, type, claim) != MILL_AVRO_FIT_NONE))
    return bind_column (binder, type, claim, error);
  return fail_unwritable (binder, type, claim, error);
}

/* A root that is no record is the column `field0`. */
static Claim
claim_root (const MillAvroType *root, const MillLayout *layout)
{
  const gboolean is_record = root->kind == MILL_AVRO_RECORD && root->logical == MILL_AVRO_PLAIN;
  Claim claim = { -1, g_array_new (FALSE, FALSE, sizeof (Name)) };

  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    {
      const char *name = mill_layout_get_field (layout, i)->name;

      if (!is_record && g_str_equal (name, "field0"))
        claim.column = (int) i;
      else if (!is_record && g_str_has_prefix (name, "field0."))
        add_name (&claim, (Name){ i, name + strlen ("field0.") });
      else
        add_name (&claim, (Name){ i, name });
    }
  return claim;
}

static gboolean
fail_homeless (const Binder *binder, guint column, GError **error)
{
  g_autofree char *name = mill_message_quote (get_field (binder, column)->name, -1);
  g_autofree char *hint
      = binder->hints[column] ? mill_message_escape (binder->hints[column], -1) : NULL;

  if (hint)
    return mill_fail (error, _ ("the schema has no field %s; did you mean “%s”?"), name, hint);
  return mill_fail (
      error,
      _ ("the schema has no place for the column %s; to leave it out, list the others in fields"),
      name);
}

static gboolean
check_all_taken (const Binder *binder, const Slot *root, GError **error)
{
  const guint n_columns = mill_layout_get_n_fields (binder->layout);
  g_autofree gboolean *is_taken = g_new0 (gboolean, n_columns + 1);

  for (guint i = 0; i < root->columns->len; i++)
    is_taken[g_array_index (root->columns, guint, i)] = TRUE;
  for (guint i = 0; i < n_columns; i++)
    if (!is_taken[i])
      return fail_homeless (binder, i, error);
  return TRUE;
}

MillAvroBinding *
mill_avro_binding_new (const MillAvroType *root,
                       const MillLayout *layout,
                       gboolean converts,
                       const MillAvroEncodeOptions *options,
                       GError **error)
{
  g_autoptr (MillAvroBinding) binding = g_new0 (MillAvroBinding, 1);
  g_autofree const char **hints = g_new0 (const char *, mill_layout_get_n_fields (layout) + 1);
  Binder binder = { binding, layout, converts, options, .hints = hints };
  Claim claim = claim_root (root, layout);

  binding->json = (MillAvroJsonEncoder){ MILL_AVRO_DATUM_STYLE_PLAIN, *options };
  if (mill_layout_get_n_fields (layout) == 0 && root->kind != MILL_AVRO_RECORD)
    mill_fail_quoting (
        error, _ ("the schema’s field %s has no column, no default and no null branch"), "field0");
  else
    binding->root = bind_value (&binder, root, claim, error);
  clear_claim (&claim);
  return binding->root && check_all_taken (&binder, binding->root, error)
             ? g_steal_pointer (&binding)
             : NULL;
}

void
mill_avro_binding_free (MillAvroBinding *binding)
{
  g_clear_pointer (&binding->root, free_slot);
  mill_avro_json_encoder_clear (&binding->json);
  mill_buffer_clear (&binding->encoded);
  mill_avro_datum_clear (&binding->datum);
  g_free (binding);
}
