#include "config.h"

#include "mill-avro-want.h"

/* How many of a column's origins are tried for one to share. */
#define MAX_SHARED_ORIGINS 32

void
mill_avro_wants_add (GArray **wants, MillAvroWant want, guint n_steps)
{
  if (!*wants)
    *wants = g_array_new (FALSE, FALSE, sizeof want);
  want.step += n_steps;
  g_array_append_val (*wants, want);
}

static void
free_group (gpointer group)
{
  g_array_unref (((MillAvroGroup *) group)->wants);
  g_free (group);
}

MillAvroGroup *
mill_avro_groups_add (GHashTable *groups,
                      char *identity,
                      const MillAvroPathSegment *step,
                      MillAvroWant want)
{
  MillAvroGroup *group = g_hash_table_lookup (groups, identity);

  if (group)
    g_free (identity);
  else
    g_hash_table_insert (groups, identity, group = g_new0 (MillAvroGroup, 1));
  group->step = step;
  mill_avro_wants_add (&group->wants, want, 1);
  return group;
}

GHashTable *
mill_avro_groups_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_group);
}

void
mill_avro_want_note_dead_end (MillAvroEmitter *emitter, MillAvroWant want, const MillAvroType *type)
{
  MillAvroReach *reach = &emitter->compiler->reaches[want.column];

  if (!reach->type || want.step > reach->step
      || (want.step == reach->step
          && (reach->type->kind == MILL_AVRO_NULL
              || (type->kind == MILL_AVRO_RECORD && reach->type->kind != MILL_AVRO_RECORD))))
    reach->step = want.step, reach->type = type;
}

MillAvroLookupRule *
mill_avro_compiler_get_rule (MillAvroCompiler *compiler, const MillAvroPathSegment *step)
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

void
mill_avro_want_add_origin (MillAvroEmitter *emitter, MillAvroWant want, MillAvroOrigin origin)
{
  origin.is_encoded = (mill_avro_want_get_column (emitter, want)->flags & MILL_AVRO_ENCODED) != 0;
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
  const MillAvroOrigin *first = find_like_origin (emitter, mill_avro_wants_get (wants, 0), type);

  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroOrigin *own = find_like_origin (emitter, mill_avro_wants_get (wants, i), type);

      if (!first || !own || own->slot != first->slot || own->n_sharing != wants->len)
        return MILL_AVRO_NO_SLOT;
    }
  return first ? first->slot : MILL_AVRO_NO_SLOT;
}

guint32
mill_avro_wants_add_slot (MillAvroEmitter *emitter,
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
    mill_avro_want_add_origin (emitter, mill_avro_wants_get (wants, i),
                               (MillAvroOrigin){ slot, type,
                                                 !is_optional && !emitter->is_conditional, is_json,
                                                 .n_sharing = may_share ? wants->len : 0 });
  return slot;
}

void
mill_avro_wants_split (MillAvroEmitter *emitter,
                       const MillAvroType *type,
                       GArray *wants,
                       GArray **ending,
                       GArray **going_on)
{
  const gboolean is_single = type->kind <= MILL_AVRO_ENUM;

  for (guint i = 0; wants && i < wants->len; i++)
    {
      const MillAvroWant want = mill_avro_wants_get (wants, i);
      const MillAvroColumn *column = mill_avro_want_get_column (emitter, want);
      const gboolean is_ignored
          = is_single && mill_avro_emitter_has_flag (emitter, MILL_AVRO_LENIENT_STEPS)
            && column->value_level == emitter->level && !(column->flags & MILL_AVRO_ONLY_FIELDS);

      if (mill_avro_want_get_step (emitter, want) && !(is_ignored && type->kind != MILL_AVRO_NULL))
        {
          if (is_single)
            mill_avro_want_note_dead_end (emitter, want, type);
          else
            mill_avro_wants_add (going_on, want, 0);
        }
      else if (type->kind == MILL_AVRO_NULL || mill_avro_column_leaves_out (column, type))
        emitter->compiler->reaches[want.column].has_arrived = TRUE;
      else
        mill_avro_wants_add (ending, want, 0);
    }
}

gboolean
mill_avro_may_have_member (const MillAvroType *type, const char *name)
{
  const MillAvroType *only = type = type->declared;

  for (guint i = 0, n_values = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    if (type->branches[i]->kind != MILL_AVRO_NULL)
      only = n_values++ == 0 ? type->branches[i] : type;
  return mill_avro_type_is_keyed (only)
         || (only->kind == MILL_AVRO_RECORD && mill_avro_type_find_member (only, name) >= 0);
}

const MillAvroRoutine *
mill_avro_compile_routine (MillAvroEmitter *parent, const MillAvroType *type, GArray *wants)
{
  MillAvroEmitter emitter = { parent->compiler, .level = parent->level, .is_conditional = TRUE };

  if (!wants)
    return mill_avro_compiler_get_skip (parent->compiler, type);
  mill_avro_compile (&emitter, type, wants);
  return mill_avro_emit_finish (&emitter);
}
