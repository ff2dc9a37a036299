/* Compiles the steps into an array or map: picks by index or key, and expansions. */

#include "config.h"

#include "mill-avro-want.h"

/* Whether @step names a field of the records in an array that stands for a map. */
static gboolean
names_entry_field (const MillAvroType *type, const MillAvroPathSegment *step, const char *name)
{
  return mill_avro_type_is_entry_array (type) && step && g_strcmp0 (step->key, name) == 0
         && !mill_avro_may_have_member (mill_avro_type_get_element (type), name);
}

static void
emit_expansion (MillAvroEmitter *emitter, const MillAvroType *type, const MillAvroGroup *group)
{
  MillAvroEmitter element = { emitter->compiler, .level = group->step->number };
  MillAvroTable *table = &emitter->compiler->plan->tables[element.level];
  g_autoptr (GArray) keys = NULL;
  g_autoptr (GArray) values = NULL;

  for (guint i = 0; i < group->wants->len; i++)
    {
      const MillAvroWant want = mill_avro_wants_get (group->wants, i);
      const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);

      if (step && step->kind == MILL_AVRO_PATH_AT_INDEX)
        {
          if (table->index_slot == MILL_AVRO_NO_SLOT)
            table->index_slot = table->n_slots++;
          if (!emitter->compiler->reaches[want.column].has_arrived)
            mill_avro_want_add_origin (emitter, want,
                                       (MillAvroOrigin){ .slot = table->index_slot });
        }
      else if (names_entry_field (type, step, "key"))
        mill_avro_wants_add (&keys, want, 1);
      else if (!step || step->kind != MILL_AVRO_PATH_AT_KEY)
        mill_avro_wants_add (&values, want, names_entry_field (type, step, "value"));
      else if (mill_avro_type_is_keyed (type))
        mill_avro_wants_add (&keys, want, 1);
      else
        mill_avro_want_note_dead_end (emitter, want, type);
    }

  /* Another branch of a union may fill rows of the same level. */
  element.is_conditional = emitter->is_conditional;
  if (mill_avro_type_is_entry_array (type))
    mill_avro_emit_enter (&element);
  if (mill_avro_type_is_keyed (type))
    mill_avro_emit_value (
        &element, mill_avro_get_key_type (type),
        mill_avro_wants_add_slot (&element, keys, mill_avro_get_key_type (type), FALSE, FALSE));
  mill_avro_compile (&element, mill_avro_type_get_element (type), values);
  mill_avro_emit_expansion (emitter, &element);
}

static void
fill_case (MillAvroEmitter *emitter,
           const MillAvroType *type,
           const MillAvroGroup *group,
           MillAvroCase *pick)
{
  GArray *marked = emitter->compiler->marked;
  const guint first = marked->len;

  pick->routine
      = mill_avro_compile_routine (emitter, mill_avro_type_get_element (type), group->wants);
  pick->index = group->index;
  pick->key = group->step->key;
  pick->key_bytes = pick->key ? strlen (pick->key) : 0;

  guint32 *slots
      = mill_avro_compiler_keep (emitter->compiler, g_new (guint32, (marked->len - first) / 2 + 1));
  for (guint i = first; i < marked->len; i += 2)
    if (g_array_index (marked, guint32, i) == emitter->level)
      slots[pick->n_slots++] = g_array_index (marked, guint32, i + 1);
  pick->slots = slots;
}

static int
compare_cases (gconstpointer a, gconstpointer b)
{
  const MillAvroCase *x = a, *y = b;

  if (x->index != y->index)
    return x->index < y->index ? -1 : 1;
  return mill_avro_compare_keys (x->key, x->key_bytes, y->key, y->key_bytes);
}

static void
emit_picks (MillAvroEmitter *emitter,
            const MillAvroType *type,
            const MillAvroGroup *const *groups,
            guint n_groups)
{
  MillAvroCase *cases
      = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroCase, n_groups));

  for (guint i = 0; i < n_groups; i++)
    fill_case (emitter, type, groups[i], &cases[i]);
  qsort (cases, n_groups, sizeof *cases, compare_cases);

  MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_PICK);
  op->type = type;
  op->routine = mill_avro_compiler_get_skip (emitter->compiler, mill_avro_type_get_element (type));
  op->cases = cases;
  op->size = n_groups;
  op->operand = groups[0]->step->parts ? groups[0]->step->number + 1 : 0;
}

/* Sorts a want into the picks that are known now, which share one pass over the collection, or
 * into a pass of its own. */
static void
group_element (MillAvroEmitter *emitter,
               const MillAvroType *type,
               MillAvroWant want,
               GHashTable *picks,
               GHashTable *passes)
{
  const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);
  const gboolean is_map = mill_avro_type_is_keyed (type);
  gint64 index;

  mill_avro_want_note_dead_end (emitter, want, type);
  if ((mill_avro_want_get_column (emitter, want)->flags & MILL_AVRO_ONLY_FIELDS)
      || step->kind == MILL_AVRO_PATH_JSON)
    return;

  if (step->parts)
    {
      MillAvroLookupRule *rule = mill_avro_compiler_get_rule (emitter->compiler, step);

      *(is_map ? &rule->takes_any : &rule->takes_index) = TRUE;
      mill_avro_groups_add (passes, g_strdup_printf ("$%u", step->number), step, want);
    }
  else if (step->kind == MILL_AVRO_PATH_EXPAND || step->kind == MILL_AVRO_PATH_LIST)
    mill_avro_groups_add (passes, g_strdup_printf ("*%u", step->number), step, want);
  else if (step->kind == MILL_AVRO_PATH_BLANK)
    mill_avro_groups_add (picks, g_strdup (""), step, want)->index = G_MININT64;
  else if (is_map)
    mill_avro_groups_add (picks, g_strconcat ("=", step->key, NULL), step, want);
  else if (mill_avro_key_to_index (step->key, strlen (step->key), &index)
           && (index >= 0 || mill_avro_emitter_has_flag (emitter, MILL_AVRO_LENIENT_STEPS)))
    mill_avro_groups_add (picks, g_strdup_printf ("%" G_GINT64_FORMAT, index), step, want)->index
        = index;
}

static void
emit_pass (MillAvroEmitter *emitter, const MillAvroType *type, const MillAvroGroup *group)
{
  mill_avro_emit_enter (emitter);
  if (group->step->parts)
    emit_picks (emitter, type, &group, 1);
  else
    emit_expansion (emitter, type, group);
  emitter->depth--;
}

void
mill_avro_compile_collection (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GHashTable) picks = mill_avro_groups_new ();
  g_autoptr (GHashTable) passes = mill_avro_groups_new ();

  for (guint i = 0; i < wants->len; i++)
    group_element (emitter, type, mill_avro_wants_get (wants, i), picks, passes);

  /* Every pass but the last goes back to the start. */
  g_autoptr (GList) own = g_hash_table_get_values (passes);
  for (const GList *pass = own; pass; pass = pass->next)
    if (pass->next || g_hash_table_size (picks) > 0)
      {
        MillAvroEmitter peek = { emitter->compiler, .level = emitter->level,
                                 .is_conditional = emitter->is_conditional };

        emit_pass (&peek, type, pass->data);
        mill_avro_emit (emitter, MILL_AVRO_OP_PEEK)->routine = mill_avro_emit_finish (&peek);
      }
    else
      emit_pass (emitter, type, pass->data);

  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autoptr (GList) values = g_hash_table_get_values (picks);
  for (const GList *value = values; value; value = value->next)
    g_ptr_array_add (known, value->data);
  if (known->len > 0)
    {
      mill_avro_emit_enter (emitter);
      emit_picks (emitter, type, (const MillAvroGroup *const *) known->pdata, known->len);
      emitter->depth--;
    }
  else if (!own)
    mill_avro_emit_skip (emitter, type);
}
