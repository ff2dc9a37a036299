/* Follows the columns' paths through a schema, and emits the operations that mark what they find.
 */

#include "config.h"

#include "mill-avro-compiler-private.h"
#include "mill-limits.h"

/* How many of a column's origins are tried for one to share. */
#define MAX_SHARED_ORIGINS 32

/* Wants that take the same step. */
typedef struct
{
  const MillAvroPathSegment *step;
  gint64 index;
  GArray *wants;
} Group;

static const MillAvroColumn *
get_column (const MillAvroEmitter *emitter, MillAvroWant want)
{
  return mill_avro_projection_get_column (emitter->compiler->plan->projection, want.column);
}

static gboolean
has_flag (const MillAvroEmitter *emitter, MillAvroPathFlags flag)
{
  return (emitter->compiler->options->path_flags & flag) != 0;
}

/* NULL at the end of the path. */
static const MillAvroPathSegment *
get_step (const MillAvroEmitter *emitter, MillAvroWant want)
{
  const MillAvroPath *path = get_column (emitter, want)->path;

  return want.step < path->n_steps ? &path->steps[want.step] : NULL;
}

static MillAvroWant
get_want (const GArray *wants, guint index)
{
  return g_array_index (wants, MillAvroWant, index);
}

static void
add_want (GArray **wants, MillAvroWant want, guint n_steps)
{
  if (!*wants)
    *wants = g_array_new (FALSE, FALSE, sizeof want);
  want.step += n_steps;
  g_array_append_val (*wants, want);
}

static void
free_group (gpointer group)
{
  g_array_unref (((Group *) group)->wants);
  g_free (group);
}

/* Adds @want, past its step, to the group of that @identity. */
static Group *
add_to_group (GHashTable *groups,
              char *identity,
              const MillAvroPathSegment *step,
              MillAvroWant want)
{
  Group *group = g_hash_table_lookup (groups, identity);

  if (group)
    g_free (identity);
  else
    g_hash_table_insert (groups, identity, group = g_new0 (Group, 1));
  group->step = step;
  add_want (&group->wants, want, 1);
  return group;
}

static GHashTable *
new_groups (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_group);
}

static void
note_dead_end (MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *type)
{
  MillAvroReach *reach = &emitter->compiler->reaches[want.column];

  if (!reach->type || want.step > reach->step
      || (want.step == reach->step
          && (reach->type->kind == MILL_AVRO_NULL
              || (type->kind == MILL_AVRO_RECORD && reach->type->kind != MILL_AVRO_RECORD))))
    reach->step = want.step, reach->type = type;
}

static MillAvroLookupRule *
get_rule (MillAvroCompiler *compiler, const MillAvroPathSegment *step)
{
  MillAvroLookupRule *rule = g_hash_table_lookup (compiler->rules, step);

  if (!rule)
    {
      rule = g_new0 (MillAvroLookupRule, 1);
      rule->step = step;
      rule->names = g_hash_table_new (g_str_hash, g_str_equal);
      g_hash_table_insert (compiler->rules, (gpointer) step, rule);
      g_ptr_array_add (compiler->plan->lookup_rules, rule);
    }
  return rule;
}

static void
add_origin (MillAvroEmitter *emitter, MillAvroWant want, MillAvroOrigin origin)
{
  origin.is_encoded = (get_column (emitter, want)->flags & MILL_AVRO_ENCODED) != 0;
  origin.branch_name = origin.type == emitter->branch ? emitter->branch_name : NULL;
  emitter->compiler->reaches[want.column].has_arrived = TRUE;
  mill_avro_compiler_add_origin (emitter->compiler, want.column, origin);
}

/* Whether the same bytes give the same value in both. */
static gboolean
is_read_alike (const MillAvroType *a, const MillAvroType *b)
{
  return a == b
         || (a->kind <= MILL_AVRO_STRING && a->kind == b->kind && a->wire == b->wire
             && a->logical == b->logical && a->is_marked == b->is_marked
             && a->calendar == b->calendar && a->precision == b->precision && a->scale == b->scale
             && a->declared->scale == b->declared->scale);
}

/* The first origin of @want's column that another branch can share for a value of @type. */
static const MillAvroOrigin *
find_like_origin (const MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *type)
{
  const GArray *origins = emitter->compiler->plan->origins[want.column];

  for (guint i = 0; i < MIN (origins->len, MAX_SHARED_ORIGINS); i++)
    {
      const MillAvroOrigin *origin = &g_array_index (origins, MillAvroOrigin, i);

      if (origin->n_sharing > 0 && is_read_alike (origin->type, type))
        return origin;
    }
  return NULL;
}

/* A row takes one branch, so branches that give the same columns the same type mark one slot. Then
 * a row of marks does not grow with the branches of a union. */
static guint32
find_shared_slot (const MillAvroEmitter *emitter, const GArray *wants, const MillAvroType *type)
{
  const MillAvroOrigin *first = find_like_origin (emitter, get_want (wants, 0), type);

  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroOrigin *own = find_like_origin (emitter, get_want (wants, i), type);

      if (!first || !own || own->slot != first->slot || own->n_sharing != wants->len)
        return MILL_AVRO_NO_SLOT;
    }
  return first ? first->slot : MILL_AVRO_NO_SLOT;
}

/* Gives the columns of @wants a slot, which holds a value of @type. */
static guint32
add_slot (MillAvroEmitter *emitter,
          GArray *wants,
          const MillAvroType *type,
          gboolean is_optional,
          gboolean is_json)
{
  if (!wants)
    return MILL_AVRO_NO_SLOT;

  const gboolean may_share = emitter->is_conditional && !is_json;
  guint32 slot = may_share ? find_shared_slot (emitter, wants, type) : MILL_AVRO_NO_SLOT;

  if (slot != MILL_AVRO_NO_SLOT)
    {
      mill_avro_emit_note_slot (emitter, slot);
      return slot;
    }
  slot = mill_avro_emit_new_slot (emitter);
  for (guint i = 0; i < wants->len; i++)
    add_origin (emitter, get_want (wants, i),
                (MillAvroOrigin){ slot, type, !is_optional && !emitter->is_conditional, is_json,
                                  .n_sharing = may_share ? wants->len : 0 });
  return slot;
}

/* Sorts @wants into those that end at a value of @type and those that go on into it. */
static void
split_wants (MillAvroEmitter *emitter,
             const MillAvroType *type,
             GArray *wants,
             GArray **ending,
             GArray **going_on)
{
  const gboolean is_single = type->kind <= MILL_AVRO_ENUM;

  for (guint i = 0; wants && i < wants->len; i++)
    {
      const MillAvroWant want = get_want (wants, i);
      const MillAvroColumn *column = get_column (emitter, want);
      const gboolean is_ignored = is_single && has_flag (emitter, MILL_AVRO_LENIENT_STEPS)
                                  && column->value_level == emitter->level
                                  && !(column->flags & MILL_AVRO_ONLY_FIELDS);

      if (get_step (emitter, want) && !(is_ignored && type->kind != MILL_AVRO_NULL))
        {
          if (is_single)
            note_dead_end (emitter, want, type);
          else
            add_want (going_on, want, 0);
        }
      else if (type->kind == MILL_AVRO_NULL || mill_avro_column_leaves_out (column, type))
        emitter->compiler->reaches[want.column].has_arrived = TRUE;
      else
        add_want (ending, want, 0);
    }
}

/* A routine for the rows of the same level that does not always run. */
static const MillAvroRoutine *
compile_routine (MillAvroEmitter *parent, const MillAvroType *type, GArray *wants)
{
  MillAvroEmitter emitter = { parent->compiler, .level = parent->level, .is_conditional = TRUE };

  if (!wants)
    return mill_avro_compiler_get_skip (parent->compiler, type);
  mill_avro_compile (&emitter, type, wants);
  return mill_avro_emit_finish (&emitter);
}

/* The same for a branch of the union @type. */
static const MillAvroRoutine *
compile_branch (MillAvroEmitter *parent, const MillAvroType *type, guint index, GArray *wants)
{
  MillAvroEmitter emitter = { parent->compiler, .level = parent->level, .is_conditional = TRUE };

  if (!wants)
    return mill_avro_compiler_get_skip (parent->compiler, type->branches[index]);
  mill_avro_emit_branch (&emitter, type, index);
  mill_avro_compile (&emitter, type->branches[index], wants);
  return mill_avro_emit_finish (&emitter);
}

static Group *
find_field_group (const MillAvroEmitter *emitter, GHashTable *groups, const char *name)
{
  Group *group = g_hash_table_lookup (groups, name);
  const char *cut
      = has_flag (emitter, MILL_AVRO_SHORT_FIELD_NAMES) ? strstr (name, "_delimiter_") : NULL;
  g_autofree char *short_name = cut ? g_strndup (name, (gsize) (cut - name)) : NULL;

  return group || !short_name ? group : g_hash_table_lookup (groups, short_name);
}

/* Any field may be the one that a row's lookup names. */
static void
peek_at_field (MillAvroEmitter *emitter, const MillAvroField *field, GHashTable *lookups)
{
  GHashTableIter iter;
  Group *group;

  g_hash_table_iter_init (&iter, lookups);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &group))
    {
      MillAvroCase *match = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroCase, 1));
      const MillAvroRoutine *routine = compile_routine (emitter, field->type, group->wants);
      MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_PEEK);

      match->key = field->name;
      match->key_bytes = strlen (field->name);
      op->cases = match;
      op->operand = group->step->number + 1;
      op->routine = routine;
    }
}

static void
compile_record (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GHashTable) named = new_groups ();
  g_autoptr (GHashTable) lookups = new_groups ();

  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = get_want (wants, i);
      const MillAvroPathSegment *step = get_step (emitter, want);

      note_dead_end (emitter, want, type);
      if (step->key)
        add_to_group (named, g_strdup (step->key), step, want);
      else if (step->parts)
        {
          MillAvroLookupRule *rule = get_rule (emitter->compiler, step);

          add_to_group (lookups, g_strdup_printf ("%u", step->number), step, want);
          rule->takes_any |= emitter->compiler->options->allow_missing_lookups;
          for (guint j = 0; j < type->declared->n_members; j++)
            g_hash_table_add (rule->names, (gpointer) type->declared->fields[j].name);
        }
    }

  mill_avro_emit_enter (emitter);
  for (guint i = 0; i < type->n_members; i++)
    {
      const MillAvroField *field = &type->fields[i];
      const Group *group = field->name ? find_field_group (emitter, named, field->name) : NULL;

      if (field->name)
        peek_at_field (emitter, field, lookups);
      mill_avro_compile (emitter, field->type, group ? group->wants : NULL);
    }
  emitter->depth--;
}

static gboolean may_have_member (const MillAvroType *type, const char *name);

/* Whether @step names a field of the records in an array that stands for a map. */
static gboolean
names_entry_field (const MillAvroType *type, const MillAvroPathSegment *step, const char *name)
{
  return mill_avro_type_is_entry_array (type) && step && g_strcmp0 (step->key, name) == 0
         && !may_have_member (mill_avro_type_get_element (type), name);
}

static void
emit_expansion (MillAvroEmitter *emitter, const MillAvroType *type, const Group *group)
{
  MillAvroEmitter element = { emitter->compiler, .level = group->step->number };
  MillAvroTable *table = &emitter->compiler->plan->tables[element.level];
  g_autoptr (GArray) keys = NULL;
  g_autoptr (GArray) values = NULL;

  for (guint i = 0; i < group->wants->len; i++)
    {
      const MillAvroWant want = get_want (group->wants, i);
      const MillAvroPathSegment *step = get_step (emitter, want);

      if (step && step->kind == MILL_AVRO_PATH_AT_INDEX)
        {
          if (table->index_slot == MILL_AVRO_NO_SLOT)
            table->index_slot = table->n_slots++;
          if (!emitter->compiler->reaches[want.column].has_arrived)
            add_origin (emitter, want, (MillAvroOrigin){ .slot = table->index_slot });
        }
      else if (names_entry_field (type, step, "key"))
        add_want (&keys, want, 1);
      else if (!step || step->kind != MILL_AVRO_PATH_AT_KEY)
        add_want (&values, want, names_entry_field (type, step, "value"));
      else if (mill_avro_type_is_keyed (type))
        add_want (&keys, want, 1);
      else
        note_dead_end (emitter, want, type);
    }

  /* Another branch of a union may fill rows of the same level. */
  element.is_conditional = emitter->is_conditional;
  if (mill_avro_type_is_entry_array (type))
    mill_avro_emit_enter (&element);
  if (mill_avro_type_is_keyed (type))
    mill_avro_emit_value (&element, mill_avro_get_key_type (type),
                          add_slot (&element, keys, mill_avro_get_key_type (type), FALSE, FALSE));
  mill_avro_compile (&element, mill_avro_type_get_element (type), values);
  mill_avro_emit_expansion (emitter, &element);
}

static void
fill_case (MillAvroEmitter *emitter,
           const MillAvroType *type,
           const Group *group,
           MillAvroCase *pick)
{
  GArray *marked = emitter->compiler->marked;
  const guint first = marked->len;

  pick->routine = compile_routine (emitter, mill_avro_type_get_element (type), group->wants);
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
            const Group *const *groups,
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
  const MillAvroPathSegment *step = get_step (emitter, want);
  const gboolean is_map = mill_avro_type_is_keyed (type);
  gint64 index;

  note_dead_end (emitter, want, type);
  if ((get_column (emitter, want)->flags & MILL_AVRO_ONLY_FIELDS)
      || step->kind == MILL_AVRO_PATH_JSON)
    return;

  if (step->parts)
    {
      MillAvroLookupRule *rule = get_rule (emitter->compiler, step);

      *(is_map ? &rule->takes_any : &rule->takes_index) = TRUE;
      add_to_group (passes, g_strdup_printf ("$%u", step->number), step, want);
    }
  else if (step->kind == MILL_AVRO_PATH_EXPAND || step->kind == MILL_AVRO_PATH_LIST)
    add_to_group (passes, g_strdup_printf ("*%u", step->number), step, want);
  else if (step->kind == MILL_AVRO_PATH_BLANK)
    add_to_group (picks, g_strdup (""), step, want)->index = G_MININT64;
  else if (is_map)
    add_to_group (picks, g_strconcat ("=", step->key, NULL), step, want);
  else if (mill_avro_key_to_index (step->key, strlen (step->key), &index)
           && (index >= 0 || has_flag (emitter, MILL_AVRO_LENIENT_STEPS)))
    add_to_group (picks, g_strdup_printf ("%" G_GINT64_FORMAT, index), step, want)->index = index;
}

static void
emit_pass (MillAvroEmitter *emitter, const MillAvroType *type, const Group *group)
{
  mill_avro_emit_enter (emitter);
  if (group->step->parts)
    emit_picks (emitter, type, &group, 1);
  else
    emit_expansion (emitter, type, group);
  emitter->depth--;
}

static void
compile_collection (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GHashTable) picks = new_groups ();
  g_autoptr (GHashTable) passes = new_groups ();

  for (guint i = 0; i < wants->len; i++)
    group_element (emitter, type, get_want (wants, i), picks, passes);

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
      emit_picks (emitter, type, (const Group *const *) known->pdata, known->len);
      emitter->depth--;
    }
  else if (!own)
    mill_avro_emit_skip (emitter, type);
}

/* The number of steps from @want on that spell the name of @branch, or 0. */
static guint
match_branch (const MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *branch)
{
  const MillAvroPathSegment *step = get_step (emitter, want);
  const char *rest = mill_avro_type_get_label (branch);

  if (step && step->key && g_strcmp0 (step->key, branch->name) == 0)
    return 1;
  for (guint n = 1;
       (step = get_step (emitter, want)) && step->key && g_str_has_prefix (rest, step->key);
       n++, want.step++)
    {
      rest += strlen (step->key);
      if (!*rest)
        return n;
      if (*rest++ != '.')
        break;
    }
  return 0;
}

/* Whether @want names one of the union's branches. A union of null and one record or map stays
 * transparent, since the name may as well be a field or key. */
static gboolean
goes_by_type (const MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *declared)
{
  const MillAvroType *named = NULL;
  guint n_values = 0;

  if (!emitter->compiler->options->unions_by_type || declared->kind != MILL_AVRO_UNION)
    return FALSE;
  for (guint i = 0; i < declared->n_members; i++)
    if (declared->branches[i]->kind != MILL_AVRO_NULL)
      {
        n_values++;
        if (match_branch (emitter, want, declared->branches[i]))
          named = declared->branches[i];
      }
  return named
         && (n_values > 1
             || (!mill_avro_type_is_keyed (named)
                 && (named->kind != MILL_AVRO_RECORD
                     || mill_avro_type_find_member (named, get_step (emitter, want)->key) < 0)));
}

static GArray *
new_branch_wants (MillAvroEmitter *emitter,
                  const MillAvroType *type,
                  const MillAvroType *branch,
                  GArray *wants)
{
  GArray *own = NULL;

  emitter->compiler->effort += wants->len / 64;
  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = get_want (wants, i);
      guint n_steps = 0;

      if (!goes_by_type (emitter, want, type->declared)
          || (n_steps = match_branch (emitter, want, branch)))
        add_want (&own, want, n_steps);
    }
  return own;
}

/* Many wants and many branches must not take their product in time: a record then gets only the
 * wants that name one of its fields, from @by_key, and those that name none, from @others. */
static void
index_wants (MillAvroEmitter *emitter,
             const MillAvroType *type,
             GArray *wants,
             GHashTable *by_key,
             GArray **others)
{
  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = get_want (wants, i);
      const MillAvroPathSegment *step = get_step (emitter, want);

      if (!step || !step->key || step->names_branch || goes_by_type (emitter, want, type->declared))
        add_want (others, want, 0);
      else
        add_to_group (by_key, g_strdup (step->key), step,
                      (MillAvroWant){ want.column, want.step - 1 });
    }
}

static GArray *
new_record_wants (MillAvroEmitter *emitter,
                  const MillAvroType *type,
                  const MillAvroType *record,
                  GHashTable *by_key,
                  GArray *others)
{
  GArray *own = others ? new_branch_wants (emitter, type, record, others) : NULL;

  for (guint i = 0; i < record->n_members; i++)
    {
      const Group *group = record->fields[i].name
                               ? find_field_group (emitter, by_key, record->fields[i].name)
                               : NULL;

      for (guint j = 0; group && j < group->wants->len; j++)
        add_want (&own, get_want (group->wants, j), 0);
    }
  return own;
}

/* Whether `@type` can mean a field or key of @type's one branch. */
static gboolean
may_have_member (const MillAvroType *type, const char *name)
{
  const MillAvroType *only = type = type->declared;

  for (guint i = 0, n_values = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    if (type->branches[i]->kind != MILL_AVRO_NULL)
      only = n_values++ == 0 ? type->branches[i] : type;
  return mill_avro_type_is_keyed (only)
         || (only->kind == MILL_AVRO_RECORD && mill_avro_type_find_member (only, name) >= 0);
}

/* Whether @want takes a value of @type as a whole, in a pass of its own: for a nested column, for
 * the name of its branch, or for the JSON text that it holds. */
static gboolean
takes_own_pass (const MillAvroEmitter *emitter, const MillAvroType *type, MillAvroWant want)
{
  const MillAvroPathSegment *step = get_step (emitter, want);

  if (step && step->kind == MILL_AVRO_PATH_JSON)
    return (type->kind == MILL_AVRO_STRING || type->kind == MILL_AVRO_BYTES)
           && (type->logical == MILL_AVRO_PLAIN || type->logical == MILL_AVRO_TEXT);
  return step ? step->names_branch && !may_have_member (type, step->key)
              : get_column (emitter, want)->tree != NULL;
}

static gboolean
has_own_pass (const MillAvroEmitter *emitter, const MillAvroType *type, const GArray *wants)
{
  for (guint i = 0; wants && i < wants->len; i++)
    if (takes_own_pass (emitter, type, get_want (wants, i)))
      return TRUE;
  return FALSE;
}

/* Every pass but the last goes back to the start of the value. */
static void
compile_own_passes (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GArray) others = NULL;
  g_autoptr (GArray) in_json = NULL;

  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = get_want (wants, i);
      const MillAvroPathSegment *step = get_step (emitter, want);
      MillAvroEmitter peek = { emitter->compiler, .level = emitter->level,
                               .is_conditional = emitter->is_conditional };

      if (!takes_own_pass (emitter, type, want))
        {
          add_want (&others, want, 0);
          continue;
        }
      if (step && step->kind == MILL_AVRO_PATH_JSON)
        {
          add_want (&in_json, want, 1);
          continue;
        }
      if (step)
        mill_avro_compile_branch_name (&peek, type, want.column);
      else if (others || in_json || i + 1 < wants->len)
        mill_avro_compile_tree (&peek, type, want.column);
      else
        {
          mill_avro_compile_tree (emitter, type, want.column);
          return;
        }
      mill_avro_emit (emitter, MILL_AVRO_OP_PEEK)->routine = mill_avro_emit_finish (&peek);
    }
  if (in_json)
    mill_avro_compile_json (emitter, in_json);
  mill_avro_compile (emitter, type, others);
}

static void
compile_union (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  const MillAvroType *optional = mill_avro_get_optional_value (type);

  if (optional || type->is_implicit)
    {
      g_autoptr (GArray) own
          = new_branch_wants (emitter, type, optional ? optional : type->branches[0], wants);
      g_autoptr (GArray) ending = NULL;

      if (!optional)
        {
          mill_avro_emit_branch (emitter, type, 0);
          mill_avro_compile (emitter, type->branches[0], own);
          emitter->branch = NULL;
          return;
        }
      if (!has_own_pass (emitter, optional, own))
        {
          split_wants (emitter, optional, own, &ending, NULL);
          mill_avro_emit_value (emitter, type, add_slot (emitter, ending, optional, TRUE, FALSE));
          return;
        }
    }

  MillAvroCase *cases = mill_avro_compiler_new_cases (emitter->compiler, type);
  g_autoptr (GHashTable) by_key = new_groups ();
  g_autoptr (GArray) others = NULL;

  index_wants (emitter, type, wants, by_key, &others);
  for (guint i = 0, n_records = 0; i < type->n_members; i++)
    {
      /* The first record sees all, so that a wrong name is explained by its fields. */
      g_autoptr (GArray) own
          = type->branches[i]->kind == MILL_AVRO_RECORD && n_records++ > 0
                ? new_record_wants (emitter, type, type->branches[i], by_key, others)
                : new_branch_wants (emitter, type, type->branches[i], wants);

      if (type->branches[i]->kind == MILL_AVRO_NULL)
        split_wants (emitter, type->branches[i], own, NULL, NULL);
      else
        cases[i].routine = compile_branch (emitter, type, i, own);
    }
  mill_avro_emit_union (emitter, type, cases);
}

static void
compile_container (MillAvroEmitter *emitter,
                   const MillAvroType *type,
                   GArray *ending,
                   GArray *going_on)
{
  const guint32 slot = add_slot (emitter, ending, type, FALSE, mill_avro_type_is_container (type));

  if (ending)
    mill_avro_emit (emitter, MILL_AVRO_OP_MARK)->slot = slot;
  if (!going_on)
    mill_avro_emit_skip (emitter, type);
  else if (type->kind == MILL_AVRO_RECORD)
    compile_record (emitter, type, going_on);
  else
    compile_collection (emitter, type, going_on);
  if (ending)
    mill_avro_emit (emitter, MILL_AVRO_OP_SPAN)->slot = slot;
}

void
mill_avro_compile_whole (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GArray) whole = NULL;
  g_autoptr (GArray) others = NULL;

  for (guint i = 0; i < wants->len; i++)
    add_want (i == 0 ? &whole : &others, get_want (wants, i), 0);

  const guint32 slot = add_slot (emitter, whole, type, FALSE, TRUE);

  mill_avro_emit_new_slot (emitter);
  mill_avro_emit (emitter, MILL_AVRO_OP_MARK)->slot = slot;
  mill_avro_compile (emitter, type, others);

  MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_SPAN);

  op->slot = slot;
  op->size = 1;
}

void
mill_avro_compile (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GArray) ending = NULL;
  g_autoptr (GArray) going_on = NULL;

  if (!wants || type->kind == MILL_AVRO_MISMATCH)
    mill_avro_emit_skip (emitter, type);
  else if (emitter->compiler->effort++ > MILL_LIMIT_PLAN_OPERATIONS
           || g_cancellable_is_cancelled (emitter->compiler->options->cancellable))
    return;
  else if (has_own_pass (emitter, type, wants))
    compile_own_passes (emitter, type, wants);
  else if (type->kind == MILL_AVRO_UNION)
    compile_union (emitter, type, wants);
  else if (type->kind == MILL_AVRO_CONSTANT)
    mill_avro_emit_constant (emitter, type, compile_routine (emitter, type->item, wants));
  else
    {
      split_wants (emitter, type, wants, &ending, &going_on);
      if (type->kind > MILL_AVRO_ENUM)
        compile_container (emitter, type, ending, going_on);
      else if (type->kind != MILL_AVRO_NULL)
        mill_avro_emit_value (emitter, type, add_slot (emitter, ending, type, FALSE, FALSE));
    }
}
