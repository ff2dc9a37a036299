/* Walks the schema with the columns, and makes a slot for each place. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binder.h"
#include "mill-avro-logical.h"
#include "mill-avro-writable.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-message.h"

/* More are looked up in a table. */
#define FEW_SYMBOLS 16

typedef MillAvroBinder Binder;
typedef MillAvroSlot Slot;
typedef MillAvroClaim Claim;
typedef const MillAvroBoundColumn Source;

void
mill_avro_slot_free (Slot *slot)
{
  g_clear_pointer (&slot->encoder, mill_avro_scalar_encoder_free);
  mill_buffer_clear (&slot->constant);
  g_ptr_array_unref (slot->children);
  g_ptr_array_unref (slot->sources);
  g_free (slot->tag_children);
  g_free (slot);
}

/* @source may be NULL. */
Slot *
mill_avro_slot_new (Binder *binder, MillAvroSlotKind kind, const MillAvroType *type, Source *source)
{
  Slot *slot = g_new (Slot, 1);

  binder->n_slots++;
  *slot = (Slot){ kind,
                  -1,
                  mill_avro_type_find_null_branch (type),
                  .source = source,
                  .children = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_slot_free),
                  .type = type,
                  .sources = g_ptr_array_new () };
  if (source)
    g_ptr_array_add (slot->sources, (gpointer) source);
  return slot;
}

Slot *
mill_avro_binder_fail_unwritable (const Binder *binder,
                                  const MillAvroType *type,
                                  Claim claim,
                                  GError **error)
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
  g_autoptr (MillAvroSlot) slot
      = mill_avro_slot_new (binder, MILL_AVRO_SLOT_ABSENT, field->type, NULL);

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
  g_autoptr (MillAvroSlot) slot = mill_avro_slot_new (binder, MILL_AVRO_SLOT_RECORD, type, record);

  for (guint i = 0; claims && i < type->n_members; i++)
    {
      const Claim claim = g_array_index (claims, Claim, i);
      Slot *child = !claim.source && !claim.inner
                        ? bind_absent (binder, &type->fields[i], error)
                        : mill_avro_bind_value (binder, type->fields[i].type, claim, error);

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
  g_autoptr (MillAvroSlot) slot = mill_avro_slot_new (binder, MILL_AVRO_SLOT_SCALAR, type, source);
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
  g_autoptr (MillAvroSlot) slot
      = mill_avro_slot_new (binder, MILL_AVRO_SLOT_COLLECTION, type, source);
  const gboolean is_map = source->field->type == MILL_ROW_MAP;
  Slot *child = mill_avro_bind_value (
      binder, is_map ? mill_avro_type_get_element (type) : type->item,
      (Claim){ mill_avro_binder_get_child (binder, source, is_map) }, error);

  if (!child)
    return NULL;
  slot->helper = is_map ? mill_avro_binder_get_child (binder, source, 0) : NULL;
  g_ptr_array_add (slot->children, child);
  if (is_map && type->kind == MILL_AVRO_ARRAY)
    {
      if (!(child = bind_keys (binder, type->item->fields[0].type, slot->helper, error)))
        return NULL;
      g_ptr_array_add (slot->children, child);
    }
  return g_steal_pointer (&slot);
}

MillAvroFit
mill_avro_binder_get_fit (const Binder *binder, const MillAvroType *type, Claim claim)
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
  static const MillAvroSlotKind kinds[MILL_AVRO_MISMATCH + 1] = {
    [MILL_AVRO_BOOLEAN] = MILL_AVRO_SLOT_BOOLEAN, [MILL_AVRO_INT] = MILL_AVRO_SLOT_INT32,
    [MILL_AVRO_LONG] = MILL_AVRO_SLOT_INT64,      [MILL_AVRO_FLOAT] = MILL_AVRO_SLOT_FLOAT,
    [MILL_AVRO_DOUBLE] = MILL_AVRO_SLOT_DOUBLE,   [MILL_AVRO_BYTES] = MILL_AVRO_SLOT_BYTES,
    [MILL_AVRO_STRING] = MILL_AVRO_SLOT_BYTES,
  };

  if (type->kind == MILL_AVRO_NULL)
    return MILL_AVRO_SLOT_NULL;
  if (mill_avro_type_is_container (type))
    return MILL_AVRO_SLOT_JSON;
  if (type->kind == MILL_AVRO_ENUM && type->n_members <= FEW_SYMBOLS
      && field->type == MILL_ROW_STRING)
    return MILL_AVRO_SLOT_ENUM;
  if (type->kind == MILL_AVRO_BYTES && type->logical == MILL_AVRO_DECIMAL
      && field->storage == MILL_STORAGE_DECIMAL128 && field->scale == type->scale)
    return MILL_AVRO_SLOT_DECIMAL;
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
  g_autoptr (MillAvroSlot) slot
      = mill_avro_slot_new (binder, choose_scalar_kind (binder, type, field), type, claim.source);

  for (guint i = 0; claim.inner && i < claim.inner->len && !slot->helper; i++)
    {
      const MillAvroName name = g_array_index (claim.inner, MillAvroName, i);

      if (type->kind == MILL_AVRO_RECORD && type->logical == MILL_AVRO_TIMESTAMP
          && g_str_equal (name.rest, "offsetSecs") && name.source->field->type == MILL_ROW_INTEGER)
        g_ptr_array_add (slot->sources, (gpointer) (slot->helper = name.source));
    }
  slot->bound = 1;
  for (int i = 0; i < MIN (type->precision, 18); i++)
    slot->bound *= 10;
  if (slot->kind >= MILL_AVRO_SLOT_ENUM && slot->kind <= MILL_AVRO_SLOT_SCALAR
      && !(slot->encoder
           = mill_avro_scalar_encoder_new (type, field, &binder->binding->json.options, error)))
    return NULL;
  return g_steal_pointer (&slot);
}

Slot *
mill_avro_binder_fail_limit (GError **error)
{
  mill_fail (error, _ ("the columns unfold the schema past the limit of %d places or %d levels"),
             MILL_AVRO_MAX_SLOTS, MILL_LIMIT_VALUE_DEPTH / 2);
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
    return mill_avro_bind_members (binder, type, claim.source, error);
  if (field && field->is_json && !claim.inner && can_be_container (type))
    return mill_avro_slot_new (binder, MILL_AVRO_SLOT_JSON, type, claim.source);
  if (type->kind == MILL_AVRO_UNION)
    return mill_avro_bind_union (binder, type, claim, record, error);
  if (takes_names (type, claim))
    return bind_record (binder, type, claim.inner, record, error);
  if (!field
      || (type->kind != MILL_AVRO_NULL
          && mill_avro_binder_get_fit (binder, type, claim) == MILL_AVRO_FIT_NONE))
    return mill_avro_binder_fail_unwritable (binder, type, record ? (Claim){ record } : claim,
                                             error);
  if (type->item && mill_storage_is_collection (field->storage))
    return bind_collection (binder, type, claim.source, error);
  return bind_scalar (binder, type, claim, error);
}

/* The members of a Record have the rows of their parent, so they are bound as dotted names are. */
Slot *
mill_avro_bind_value (Binder *binder, const MillAvroType *type, Claim claim, GError **error)
{
  Source *record = claim.source && claim.source->field->type == MILL_ROW_RECORD
                           && !mill_avro_claim_is_side_by_side (type, claim)
                       ? claim.source
                       : NULL;
  g_auto (MillAvroClaim) members = { 0 };

  if (binder->n_slots > MILL_AVRO_MAX_SLOTS || binder->depth >= MILL_LIMIT_VALUE_DEPTH / 2)
    return mill_avro_binder_fail_limit (error);
  if (record)
    {
      mill_avro_claim_add (&members, NULL, NULL);
      for (guint i = 0; i < record->field->n_children; i++)
        mill_avro_claim_add (&members, mill_avro_binder_get_child (binder, record, i),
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
  for (guint i = 0; i < binding->n_sources; i++)
    {
      Source *source = &binding->sources[i];

      if (source->parent >= 0
          && g_hash_table_contains (binder->covered, &binding->sources[source->parent]))
        g_hash_table_add (binder->covered, (gpointer) source);
      is_taken[i] |= g_hash_table_contains (binder->covered, source);
    }
  for (guint i = binding->n_sources; i-- > 0;)
    if (is_taken[i] && binding->sources[i].parent >= 0)
      is_taken[binding->sources[i].parent] = TRUE;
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
  g_autoptr (GHashTable) covered = g_hash_table_new (NULL, NULL);
  Binder binder = { binding, origin, origin != MILL_AVRO_SCHEMA_SUPPLIED, .hints = hints,
                    .covered = covered };

  binding->json
      = (MillAvroJsonEncoder){ MILL_AVRO_DATUM_STYLE_PLAIN, *options, .never_guesses = TRUE };
  binding->json.options.checks_utf8 = TRUE;
  list_sources (binding, layout);

  g_auto (MillAvroClaim) claim
      = mill_avro_claim_root (root, binding->sources, mill_layout_get_n_fields (layout));

  binding->root = mill_avro_bind_value (&binder, root, claim, error);
  return binding->root && check_all_taken (&binder, error) ? g_steal_pointer (&binding) : NULL;
}

void
mill_avro_binding_free (MillAvroBinding *binding)
{
  g_clear_pointer (&binding->root, mill_avro_slot_free);
  g_free (binding->sources);
  mill_avro_json_encoder_clear (&binding->json);
  mill_avro_datum_clear (&binding->datum);
  g_free (binding);
}
