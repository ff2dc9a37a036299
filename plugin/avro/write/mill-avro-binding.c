/* Walks the schema with the columns, and makes a slot for each place. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binding-private.h"
#include "mill-avro-logical.h"
#include "mill-avro-writable.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-flatten.h"
#include "mill-limits.h"
#include "mill-message.h"

/* Unions of records inside unions of records multiply them. */
#define MAX_SLOTS (MILL_LIMIT_PLAN_OPERATIONS / 8)

typedef MillAvroSlot Slot;
typedef MillAvroClaim Claim;
typedef const MillAvroBoundColumn Source;

typedef struct
{
  MillAvroBinding *binding;
  MillAvroSchemaOrigin origin;
  /* The schema was made for these columns, or the branch is known: a place takes any column that
   * the host can convert for it. */
  gboolean converts;
  guint n_slots, depth;
  GHashTable *hints;
} Binder;

static Slot *bind_value (Binder *binder, const MillAvroType *type, Claim claim, GError **error);

static void
free_slot (Slot *slot)
{
  g_clear_pointer (&slot->encoder, mill_avro_scalar_encoder_free);
  mill_buffer_clear (&slot->constant);
  g_ptr_array_unref (slot->children);
  g_ptr_array_unref (slot->sources);
  g_free (slot->tag_children);
  g_free (slot);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Slot, free_slot)

/* @source may be NULL. */
static Slot *
new_slot (Binder *binder, MillAvroSlotKind kind, const MillAvroType *type, Source *source)
{
  Slot *slot = g_new (Slot, 1);

  binder->n_slots++;
  *slot = (Slot){ kind,
                  -1,
                  mill_avro_type_find_null_branch (type),
                  .source = source,
                  .children = g_ptr_array_new_with_free_func ((GDestroyNotify) free_slot),
                  .type = type,
                  .sources = g_ptr_array_new () };
  if (source)
    g_ptr_array_add (slot->sources, (gpointer) source);
  return slot;
}

static Source *
get_child (const Binder *binder, Source *source, guint index)
{
  return &binder->binding->sources[source->first_child + index];
}

static Slot *
fail_unwritable (const Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  Source *source = claim.source ? claim.source
                   : claim.inner && claim.inner->len > 0
                       ? g_array_index (claim.inner, MillAvroName, 0).source
                       : NULL;
  g_autofree char *name = source ? mill_avro_binding_quote_source (binder->binding, source) : NULL;
  g_autofree char *description = mill_avro_type_describe (type);
  g_autofree char *escaped = mill_message_escape (description, -1);

  if (source)
    mill_fail (error, _ ("the column %s, of type %s, cannot be written as %s"), name,
               mill_row_type_names[source->field->type], escaped);
  else
    mill_fail (error, _ ("no column has a value for the schema’s %s"), escaped);
  return NULL;
}

static Slot *
bind_absent (Binder *binder, const MillAvroField *field, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_ABSENT, field->type, NULL);

  if (field->default_value ? mill_avro_encode_default (field, &slot->constant, NULL)
                           : mill_avro_encode_null (field->type, &slot->constant))
    return g_steal_pointer (&slot);
  mill_fail_quoting (
      error, _ ("the schema’s field %s has no column, no default and no null branch"), field->name);
  return NULL;
}

static gboolean
takes_names (const MillAvroType *type, Claim claim)
{
  return claim.inner && type->kind == MILL_AVRO_RECORD
         && (type->logical == MILL_AVRO_PLAIN || !claim.source);
}

/* @record is the Record that the names are members of, or NULL. */
static Slot *
bind_record (Binder *binder,
             const MillAvroType *type,
             const GArray *names,
             Source *record,
             GError **error)
{
  g_autoptr (GArray) claims
      = mill_avro_claim_fields (binder->binding, type, names, binder->hints, error);
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_RECORD, type, record);

  for (guint i = 0; claims && i < type->n_members; i++)
    {
      const Claim claim = g_array_index (claims, Claim, i);
      Slot *child = !claim.source && !claim.inner
                        ? bind_absent (binder, &type->fields[i], error)
                        : bind_value (binder, type->fields[i].type, claim, error);

      if (!child)
        return NULL;
      g_ptr_array_add (slot->children, child);
      g_ptr_array_extend (slot->sources, child->sources, NULL, NULL);
    }
  return claims ? g_steal_pointer (&slot) : NULL;
}

/* A Map's keys are text, and an array that stands for a map has them in a type of its own. */
static Slot *
bind_keys (Binder *binder, const MillAvroType *type, Source *source, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_SCALAR, type, source);
  g_autoptr (MillField) text = mill_field_new (source->field->name, MILL_STORAGE_UTF8);

  if (type->logical == MILL_AVRO_PLAIN
      && (type->kind == MILL_AVRO_BYTES || type->kind == MILL_AVRO_FIXED))
    text->mask = g_strdup ("base64");
  slot->encoder = mill_avro_scalar_encoder_new (type, text, &binder->binding->json.options, error);
  return slot->encoder ? g_steal_pointer (&slot) : NULL;
}

static Slot *
bind_collection (Binder *binder, const MillAvroType *type, Source *source, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_COLLECTION, type, source);
  const gboolean is_map = source->field->type == MILL_ROW_MAP;
  Slot *child = bind_value (binder, is_map ? mill_avro_type_get_element (type) : type->item,
                            (Claim){ get_child (binder, source, is_map) }, error);

  if (!child)
    return NULL;
  slot->helper = is_map ? get_child (binder, source, 0) : NULL;
  g_ptr_array_add (slot->children, child);
  if (is_map && type->kind == MILL_AVRO_ARRAY)
    {
      if (!(child = bind_keys (binder, type->item->fields[0].type, slot->helper, error)))
        return NULL;
      g_ptr_array_add (slot->children, child);
    }
  return g_steal_pointer (&slot);
}

static MillAvroFit
get_fit (const Binder *binder, const MillAvroType *type, Claim claim)
{
  if (takes_names (type, claim))
    return MILL_AVRO_FIT_SAME_STORAGE;
  if (!claim.source || type->kind == MILL_AVRO_NULL)
    return MILL_AVRO_FIT_NONE;

  const MillField *field = claim.source->field;
  const MillAvroFit fit = mill_avro_type_get_fit (type, field);

  if (fit != MILL_AVRO_FIT_NONE || !binder->converts || mill_avro_type_is_container (type)
      || mill_storage_is_nested (field->storage))
    return fit;

  g_autoptr (MillField) own = mill_avro_logical_new_field (type, "");

  return mill_row_type_converts (field->type, own->type) ? MILL_AVRO_FIT_CONVERTED : fit;
}

static MillAvroSlotKind
choose_scalar_kind (const Binder *binder, const MillAvroType *type, const MillField *field)
{
  static const MillAvroSlotKind kinds[] = {
    [MILL_AVRO_BOOLEAN] = MILL_AVRO_SLOT_BOOLEAN, [MILL_AVRO_INT] = MILL_AVRO_SLOT_INT32,
    [MILL_AVRO_LONG] = MILL_AVRO_SLOT_INT64,      [MILL_AVRO_FLOAT] = MILL_AVRO_SLOT_FLOAT,
    [MILL_AVRO_DOUBLE] = MILL_AVRO_SLOT_DOUBLE,   [MILL_AVRO_BYTES] = MILL_AVRO_SLOT_BYTES,
    [MILL_AVRO_STRING] = MILL_AVRO_SLOT_BYTES,
  };

  if (type->kind == MILL_AVRO_NULL)
    return MILL_AVRO_SLOT_NULL;
  if (mill_avro_type_is_container (type))
    return MILL_AVRO_SLOT_JSON;
  /* Text that was read as a uuid goes back as it came, whatever it is. */
  return mill_avro_type_is_stored_like (type, field)
                 || (type->kind == MILL_AVRO_STRING && type->logical == MILL_AVRO_UUID
                     && binder->origin == MILL_AVRO_SCHEMA_REMEMBERED
                     && field->type == MILL_ROW_STRING)
             ? kinds[type->kind]
             : MILL_AVRO_SLOT_SCALAR;
}

static Slot *
bind_scalar (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  const MillField *field = claim.source->field;
  g_autoptr (Slot) slot
      = new_slot (binder, choose_scalar_kind (binder, type, field), type, claim.source);

  for (guint i = 0; claim.inner && i < claim.inner->len && !slot->helper; i++)
    {
      const MillAvroName name = g_array_index (claim.inner, MillAvroName, i);

      if (type->kind == MILL_AVRO_RECORD && type->logical == MILL_AVRO_TIMESTAMP
          && g_str_equal (name.rest, "offsetSecs") && name.source->field->type == MILL_ROW_INTEGER)
        g_ptr_array_add (slot->sources, (gpointer) (slot->helper = name.source));
    }
  if (slot->kind == MILL_AVRO_SLOT_SCALAR
      && !(slot->encoder
           = mill_avro_scalar_encoder_new (type, field, &binder->binding->json.options, error)))
    return NULL;
  return g_steal_pointer (&slot);
}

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

  Slot *slot = bind_value (binder, type->branches[index], claim, error);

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
static Slot *
bind_members (Binder *binder, const MillAvroType *type, Source *source, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_MEMBERS, type, source);
  g_autoptr (GHashTable) branches = type->kind == MILL_AVRO_UNION ? new_branch_table (type) : NULL;
  const gboolean needs_names = mill_field_has_several_records (source->field);

  for (guint i = 0; i < source->field->n_children; i++)
    {
      const Claim claim = { get_child (binder, source, i) };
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
        child = fail_unwritable (binder, type, claim, error);
      else
        child = bind_value (binder, type, claim, error);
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

      if (g_str_equal (name.rest, MILL_AVRO_BRANCH_MEMBER)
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

/* A branch that cannot be written is left out, and the first of them leaves a @complaint. */
static void
bind_branches (Binder *binder, Slot *slot, Claim claim, GError **complaint)
{
  const MillAvroType *type = slot->type;
  const gboolean converted = binder->converts;
  g_autofree MillAvroFit *fits = g_new (MillAvroFit, type->n_members + 1);

  binder->converts |= slot->helper != NULL;
  for (guint i = 0; i < type->n_members; i++)
    fits[i] = get_fit (binder, type->branches[i], claim);
  for (MillAvroFit fit = 0; fit < MILL_AVRO_FIT_NONE; fit++)
    for (guint i = 0; i < type->n_members && binder->n_slots <= MAX_SLOTS; i++)
      {
        Slot *child = fits[i] != fit ? NULL
                                     : bind_branch (binder, type, i, claim, FALSE,
                                                    *complaint ? NULL : complaint);

        if (!child)
          continue;
        child->fit = fit;
        g_ptr_array_add (slot->children, child);
      }
  binder->converts = converted;
}

static Slot *
fail_limit (GError **error)
{
  mill_fail (error, _ ("the columns unfold the schema past the limit of %d places or %d levels"),
             MAX_SLOTS, MILL_LIMIT_VALUE_DEPTH / 2);
  return NULL;
}

static Slot *
bind_union (Binder *binder, const MillAvroType *type, Claim claim, Source *record, GError **error)
{
  g_autoptr (Slot) slot = new_slot (binder, MILL_AVRO_SLOT_UNION, type, record);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  g_autoptr (GError) complaint = NULL;

  if ((slot->helper = steal_branch_column (claim.inner)))
    g_ptr_array_add (slot->sources, (gpointer) slot->helper);
  bind_branches (binder, slot, claim, &complaint);
  if (claim.source && claim.source->field->tags && type->n_members > 1 + (slot->null_branch >= 0))
    bind_tags (binder, slot, claim);
  if (binder->n_slots > MAX_SLOTS)
    return fail_limit (error);

  for (guint i = 0; i < slot->children->len; i++)
    {
      const GPtrArray *sources = ((Slot *) slot->children->pdata[i])->sources;

      for (guint j = 0; j < sources->len; j++)
        if (g_hash_table_add (taken, sources->pdata[j]))
          g_ptr_array_add (slot->sources, sources->pdata[j]);
    }
  /* One source then tells null from a value, which is the usual case and has a fast path. */
  if (!record && slot->sources->len == 1 && claim.source)
    slot->source = claim.source;
  if (slot->children->len > 0)
    return g_steal_pointer (&slot);

  if (slot->null_branch >= 0 && type->n_members == 1 && claim.source)
    return new_slot (binder, MILL_AVRO_SLOT_NULL, type, claim.source);
  if (!complaint)
    return fail_unwritable (binder, type, record ? (Claim){ record } : claim, error);
  g_propagate_error (error, g_steal_pointer (&complaint));
  return NULL;
}

static gboolean
can_be_container (const MillAvroType *type)
{
  for (guint i = 0; i < mill_avro_type_count_choices (type); i++)
    if (mill_avro_type_is_container (mill_avro_type_get_choice (type, i)))
      return TRUE;
  return FALSE;
}

/* @record is the Record whose members have joined the names of @claim, or NULL. */
static Slot *
bind_claim (Binder *binder, const MillAvroType *type, Claim claim, Source *record, GError **error)
{
  const MillField *field = claim.source ? claim.source->field : NULL;

  if (field && field->type == MILL_ROW_UNION && !claim.inner)
    return bind_members (binder, type, claim.source, error);
  if (field && field->is_json && !claim.inner && can_be_container (type))
    return new_slot (binder, MILL_AVRO_SLOT_JSON, type, claim.source);
  if (type->kind == MILL_AVRO_UNION)
    return bind_union (binder, type, claim, record, error);
  if (takes_names (type, claim))
    return bind_record (binder, type, claim.inner, record, error);
  if (!field
      || (type->kind != MILL_AVRO_NULL && get_fit (binder, type, claim) == MILL_AVRO_FIT_NONE))
    return fail_unwritable (binder, type, record ? (Claim){ record } : claim, error);
  if (type->item && mill_storage_is_collection (field->storage))
    return bind_collection (binder, type, claim.source, error);
  return bind_scalar (binder, type, claim, error);
}

/* The members of a Record have the rows of their parent, so they are bound as dotted names are. */
static Slot *
bind_value (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  Source *record
      = claim.source && claim.source->field->type == MILL_ROW_RECORD ? claim.source : NULL;
  g_auto (MillAvroClaim) members = { 0 };

  if (binder->n_slots > MAX_SLOTS || binder->depth >= MILL_LIMIT_VALUE_DEPTH / 2)
    return fail_limit (error);
  if (record)
    {
      mill_avro_claim_add (&members, NULL, NULL);
      for (guint i = 0; i < record->field->n_children; i++)
        mill_avro_claim_add (&members, get_child (binder, record, i),
                             record->field->children[i]->name);
      if (claim.inner)
        g_array_append_vals (members.inner, claim.inner->data, claim.inner->len);
    }

  binder->depth++;

  Slot *slot = bind_claim (binder, type, record ? members : claim, record, error);

  binder->depth--;
  if (slot && record)
    slot->has_outsiders = claim.inner != NULL;
  return slot;
}

static void
mark_taken (const MillAvroBinding *binding, const Slot *slot, gboolean *is_taken)
{
  if (slot->source)
    is_taken[slot->source - binding->sources] = TRUE;
  if (slot->helper)
    is_taken[slot->helper - binding->sources] = TRUE;
  for (guint i = 0; i < slot->children->len; i++)
    mark_taken (binding, slot->children->pdata[i], is_taken);
}

static gboolean
check_all_taken (const Binder *binder, GError **error)
{
  const MillAvroBinding *binding = binder->binding;
  g_autofree gboolean *is_taken = g_new0 (gboolean, binding->n_sources + 1);
  guint first = 0;

  mark_taken (binding, binding->root, is_taken);
  while (first < binding->n_sources && is_taken[first])
    first++;
  if (first == binding->n_sources)
    return TRUE;

  g_autofree char *name = mill_avro_binding_quote_source (binding, &binding->sources[first]);
  const char *nearest = g_hash_table_lookup (binder->hints, &binding->sources[first]);
  g_autofree char *hint = nearest ? mill_message_escape (nearest, -1) : NULL;

  if (hint)
    return mill_fail (error, _ ("the schema has no field %s; did you mean “%s”?"), name, hint);
  return mill_fail (
      error,
      _ ("the schema has no place for the column %s; to leave it out, list the others in fields"),
      name);
}

/* Breadth first, so that a parent comes before its children, and those stand together. */
static void
list_sources (MillAvroBinding *binding, const MillLayout *layout)
{
  GArray *sources = g_array_new (TRUE, FALSE, sizeof (MillAvroBoundColumn));

  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    g_array_append_vals (sources,
                         &(MillAvroBoundColumn){ mill_layout_get_field (layout, i), -1, i }, 1);
  for (guint i = 0; i < sources->len; i++)
    {
      const MillField *field = g_array_index (sources, MillAvroBoundColumn, i).field;

      g_array_index (sources, MillAvroBoundColumn, i).first_child = sources->len;
      for (guint j = 0; j < field->n_children; j++)
        g_array_append_vals (sources, &(MillAvroBoundColumn){ field->children[j], (int) i, j }, 1);
    }
  binding->n_sources = sources->len;
  binding->sources = (gpointer) g_array_free (sources, FALSE);
}

MillAvroBinding *
mill_avro_binding_new (const MillAvroType *root,
                       const MillLayout *layout,
                       MillAvroSchemaOrigin origin,
                       const MillAvroEncodeOptions *options,
                       GError **error)
{
  g_autoptr (MillAvroBinding) binding = g_new0 (MillAvroBinding, 1);
  g_autoptr (GHashTable) hints = g_hash_table_new (NULL, NULL);
  Binder binder = { binding, origin, origin != MILL_AVRO_SCHEMA_SUPPLIED, .hints = hints };

  binding->json
      = (MillAvroJsonEncoder){ MILL_AVRO_DATUM_STYLE_PLAIN, *options, .never_guesses = TRUE };
  list_sources (binding, layout);

  g_auto (MillAvroClaim) claim
      = mill_avro_claim_root (root, binding->sources, mill_layout_get_n_fields (layout));

  binding->root = bind_value (&binder, root, claim, error);
  return binding->root && check_all_taken (&binder, error) ? g_steal_pointer (&binding) : NULL;
}

void
mill_avro_binding_free (MillAvroBinding *binding)
{
  g_clear_pointer (&binding->root, free_slot);
  g_free (binding->sources);
  mill_avro_json_encoder_clear (&binding->json);
  mill_avro_datum_clear (&binding->datum);
  g_free (binding);
}
