/* Follows the columns' paths through a schema, and emits the operations that mark what they find.
 */

#include "config.h"

#include "mill-avro-want.h"
#include "mill-limits.h"

/* The routine for a branch of the union @type. */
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

static MillAvroGroup *
find_field_group (const MillAvroEmitter *emitter, GHashTable *groups, const char *name)
{
  MillAvroGroup *group = g_hash_table_lookup (groups, name);
  const char *cut = mill_avro_emitter_has_flag (emitter, MILL_AVRO_SHORT_FIELD_NAMES)
                        ? strstr (name, "_delimiter_")
                        : NULL;
  g_autofree char *short_name = cut ? g_strndup (name, (gsize) (cut - name)) : NULL;

  return group || !short_name ? group : g_hash_table_lookup (groups, short_name);
}

/* Any field may be the one that a row's lookup names. */
static void
peek_at_field (MillAvroEmitter *emitter, const MillAvroField *field, GHashTable *lookups)
{
  GHashTableIter iter;
  MillAvroGroup *group;

  g_hash_table_iter_init (&iter, lookups);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &group))
    {
      MillAvroCase *match = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroCase, 1));
      const MillAvroRoutine *routine
          = mill_avro_compile_routine (emitter, field->type, group->wants);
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
  g_autoptr (GHashTable) named = mill_avro_groups_new ();
  g_autoptr (GHashTable) lookups = mill_avro_groups_new ();

  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = mill_avro_wants_get (wants, i);
      const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);

      mill_avro_want_note_dead_end (emitter, want, type);
      if (step->key)
        mill_avro_groups_add (named, g_strdup (step->key), step, want);
      else if (step->parts)
        {
          MillAvroLookupRule *rule = mill_avro_compiler_get_rule (emitter->compiler, step);

          mill_avro_groups_add (lookups, g_strdup_printf ("%u", step->number), step, want);
          rule->takes_any |= emitter->compiler->options->allow_missing_lookups;
          for (guint j = 0; j < type->declared->n_members; j++)
            g_hash_table_add (rule->names, (gpointer) type->declared->fields[j].name);
        }
    }

  mill_avro_emit_enter (emitter);
  for (guint i = 0; i < type->n_members; i++)
    {
      const MillAvroField *field = &type->fields[i];
      const MillAvroGroup *group
          = field->name ? find_field_group (emitter, named, field->name) : NULL;

      if (field->name)
        peek_at_field (emitter, field, lookups);
      mill_avro_compile (emitter, field->type, group ? group->wants : NULL);
    }
  emitter->depth--;
}

/* The number of steps from @want on that spell the name of @branch, or 0. */
static guint
match_branch (const MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *branch)
{
  const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);
  const char *rest = mill_avro_type_get_label (branch);

  if (step && step->key && g_strcmp0 (step->key, branch->name) == 0)
    return 1;
  for (guint n = 1; (step = mill_avro_want_get_step (emitter, want)) && step->key
                    && g_str_has_prefix (rest, step->key);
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
                     || mill_avro_type_find_member (named,
                                                    mill_avro_want_get_step (emitter, want)->key)
                            < 0)));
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
      const MillAvroWant want = mill_avro_wants_get (wants, i);
      guint n_steps = 0;

      if (!goes_by_type (emitter, want, type->declared)
          || (n_steps = match_branch (emitter, want, branch)))
        mill_avro_wants_add (&own, want, n_steps);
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
      const MillAvroWant want = mill_avro_wants_get (wants, i);
      const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);

      if (!step || !step->key || step->names_branch || goes_by_type (emitter, want, type->declared))
        mill_avro_wants_add (others, want, 0);
      else
        mill_avro_groups_add (by_key, g_strdup (step->key), step,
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
      const MillAvroGroup *group = record->fields[i].name
                                       ? find_field_group (emitter, by_key, record->fields[i].name)
                                       : NULL;

      for (guint j = 0; group && j < group->wants->len; j++)
        mill_avro_wants_add (&own, mill_avro_wants_get (group->wants, j), 0);
    }
  return own;
}

/* Whether @want takes a value of @type as a whole, in a pass of its own: for a nested column, for
 * the name of its branch, or for the JSON text that it holds. */
static gboolean
takes_own_pass (const MillAvroEmitter *emitter, const MillAvroType *type, MillAvroWant want)
{
  const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);

  if (step && step->kind == MILL_AVRO_PATH_JSON)
    return (type->kind == MILL_AVRO_STRING || type->kind == MILL_AVRO_BYTES)
           && (type->logical == MILL_AVRO_PLAIN || type->logical == MILL_AVRO_TEXT);
  return step ? step->names_branch && !mill_avro_may_have_member (type, step->key)
              : mill_avro_want_get_column (emitter, want)->tree != NULL;
}

static gboolean
has_own_pass (const MillAvroEmitter *emitter, const MillAvroType *type, const GArray *wants)
{
  for (guint i = 0; wants && i < wants->len; i++)
    if (takes_own_pass (emitter, type, mill_avro_wants_get (wants, i)))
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
      const MillAvroWant want = mill_avro_wants_get (wants, i);
      const MillAvroPathSegment *step = mill_avro_want_get_step (emitter, want);
      MillAvroEmitter peek = { emitter->compiler, .level = emitter->level,
                               .is_conditional = emitter->is_conditional };

      if (!takes_own_pass (emitter, type, want))
        {
          mill_avro_wants_add (&others, want, 0);
          continue;
        }
      if (step && step->kind == MILL_AVRO_PATH_JSON)
        {
          mill_avro_wants_add (&in_json, want, 1);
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
          mill_avro_wants_split (emitter, optional, own, &ending, NULL);
          mill_avro_emit_value (emitter, type,
                                mill_avro_wants_add_slot (emitter, ending, optional, TRUE, FALSE));
          return;
        }
    }

  MillAvroCase *cases = mill_avro_compiler_new_cases (emitter->compiler, type);
  g_autoptr (GHashTable) by_key = mill_avro_groups_new ();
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
        mill_avro_wants_split (emitter, type->branches[i], own, NULL, NULL);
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
  const guint32 slot
      = mill_avro_wants_add_slot (emitter, ending, type, FALSE, mill_avro_type_is_container (type));

  if (ending)
    mill_avro_emit (emitter, MILL_AVRO_OP_MARK)->slot = slot;
  if (!going_on)
    mill_avro_emit_skip (emitter, type);
  else if (type->kind == MILL_AVRO_RECORD)
    compile_record (emitter, type, going_on);
  else
    mill_avro_compile_collection (emitter, type, going_on);
  if (ending)
    mill_avro_emit (emitter, MILL_AVRO_OP_SPAN)->slot = slot;
}

void
mill_avro_compile_whole (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants)
{
  g_autoptr (GArray) whole = NULL;
  g_autoptr (GArray) others = NULL;

  for (guint i = 0; i < wants->len; i++)
    mill_avro_wants_add (i == 0 ? &whole : &others, mill_avro_wants_get (wants, i), 0);

  const guint32 slot = mill_avro_wants_add_slot (emitter, whole, type, FALSE, TRUE);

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
    mill_avro_emit_constant (emitter, type, mill_avro_compile_routine (emitter, type->item, wants));
  else
    {
      mill_avro_wants_split (emitter, type, wants, &ending, &going_on);
      if (type->kind > MILL_AVRO_ENUM)
        compile_container (emitter, type, ending, going_on);
      else if (type->kind != MILL_AVRO_NULL)
        mill_avro_emit_value (emitter, type,
                              mill_avro_wants_add_slot (emitter, ending, type, FALSE, FALSE));
    }
}
