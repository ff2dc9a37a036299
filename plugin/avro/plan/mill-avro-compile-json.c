/* Compiles what follows `json()` in the columns' paths. No schema says what is there, so the steps
 * stay as they are, for the scan to take. */

#include "config.h"

#include "mill-avro-embedded-json.h"
#include "mill-avro-want.h"

static void
add_origin (MillAvroEmitter *emitter, MillAvroWant want, MillAvroOrigin origin)
{
  const MillAvroColumn *column = mill_avro_want_get_column (emitter, want);
  const guint number = column->tree ? column->tree->number : want.column;

  origin.is_json = origin.type != NULL;
  emitter->compiler->reaches[want.column].has_arrived = TRUE;
  mill_avro_compiler_add_origin (emitter->compiler, number, origin);
  if (origin.type && column->path->function > MILL_AVRO_LENGTH)
    {
      GArray *origins = emitter->compiler->plan->origins[number];
      MillField **field = &g_array_index (origins, MillAvroOrigin, origins->len - 1).field;

      mill_field_free (*field);
      *field = mill_field_new ("", MILL_STORAGE_DECIMAL_TEXT);
    }
}

/* The column's last steps, from @want on, are all keys; or they are `@index` or `@key`. */
static MillAvroJsonTarget
compile_target (MillAvroEmitter *emitter, MillAvroWant want, const MillAvroJsonLevel *level)
{
  const MillAvroPath *path = mill_avro_want_get_column (emitter, want)->path;
  MillAvroJsonTarget target
      = { path->steps + want.step, path->n_steps - want.step, MILL_AVRO_NO_SLOT };
  MillAvroTable *table = &emitter->compiler->plan->tables[emitter->level];

  if (target.n_steps > 0 && target.steps->kind == MILL_AVRO_PATH_AT_INDEX)
    {
      if (table->index_slot == MILL_AVRO_NO_SLOT)
        table->index_slot = table->n_slots++;
      if (!emitter->compiler->reaches[want.column].has_arrived)
        add_origin (emitter, want, (MillAvroOrigin){ .slot = table->index_slot });
      return target;
    }
  target.slot = mill_avro_emit_new_slot (emitter);
  add_origin (emitter, want, (MillAvroOrigin){ target.slot, &mill_avro_json_value_type });
  add_origin (emitter, want, (MillAvroOrigin){ level->fault_slot, &mill_avro_json_text_type });
  return target;
}

/* The number of steps from @want on before a `[*]` or a list, or else before the end. */
static guint
count_keys (const MillAvroPath *path, MillAvroWant want)
{
  guint n = 0;

  while (want.step + n < path->n_steps && path->steps[want.step + n].kind != MILL_AVRO_PATH_EXPAND
         && path->steps[want.step + n].kind != MILL_AVRO_PATH_LIST)
    n++;
  return n;
}

static void compile_level (MillAvroEmitter *emitter,
                           const GArray *wants,
                           gboolean is_root,
                           MillAvroJsonLevel *level);

/* Compiles the level that the first of @wants goes on to, and takes all that go there out of them.
 */
static void
compile_inner (MillAvroEmitter *emitter, GArray *wants, MillAvroJsonLevel *inner)
{
  const MillAvroWant first = g_array_index (wants, MillAvroWant, 0);
  const MillAvroPath *path = mill_avro_want_get_column (emitter, first)->path;
  g_autoptr (GArray) own = g_array_new (FALSE, FALSE, sizeof (MillAvroWant));
  guint n_left = 0;

  inner->steps = path->steps + first.step;
  inner->n_steps = count_keys (path, first);
  inner->number = inner->steps[inner->n_steps].number;
  for (guint i = 0; i < wants->len; i++)
    {
      MillAvroWant want = g_array_index (wants, MillAvroWant, i);

      path = mill_avro_want_get_column (emitter, want)->path;

      const guint end = want.step + count_keys (path, want);

      if (path->steps[end].number == inner->number)
        g_array_append_vals (own, &(MillAvroWant){ want.column, end + 1 }, 1);
      else
        g_array_index (wants, MillAvroWant, n_left++) = want;
    }
  g_array_set_size (wants, n_left);
  mill_avro_emit_note_link (emitter, inner->number);
  compile_level (&(MillAvroEmitter){ emitter->compiler, .level = inner->number }, own, FALSE,
                 inner);
}

static void
compile_level (MillAvroEmitter *emitter,
               const GArray *wants,
               gboolean is_root,
               MillAvroJsonLevel *level)
{
  MillAvroJsonTarget *targets
      = mill_avro_compiler_keep (emitter->compiler, g_new (MillAvroJsonTarget, wants->len));
  MillAvroJsonLevel *inner
      = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroJsonLevel, wants->len));
  g_autoptr (GArray) going_on = g_array_new (FALSE, FALSE, sizeof (MillAvroWant));

  level->targets = targets;
  level->inner = inner;
  level->fault_slot = mill_avro_emit_new_slot (emitter);
  for (guint i = 0; i < wants->len; i++)
    {
      const MillAvroWant want = g_array_index (wants, MillAvroWant, i);
      const MillAvroPath *path = mill_avro_want_get_column (emitter, want)->path;

      if (want.step + count_keys (path, want) < path->n_steps)
        g_array_append_val (going_on, want);
      else if (!is_root || want.step < path->n_steps)
        targets[level->n_targets++] = compile_target (emitter, want, level);
      else
        {
          /* A number at the end of the text would run on into the bytes that follow. */
          targets[level->n_targets]
              = (MillAvroJsonTarget){ .slot = mill_avro_emit_new_slot (emitter),
                                      .is_whole_text = TRUE };
          add_origin (
              emitter, want,
              (MillAvroOrigin){ targets[level->n_targets++].slot, &mill_avro_json_text_type });
        }
    }
  while (going_on->len > 0)
    compile_inner (emitter, going_on, &inner[level->n_inner++]);
}

void
mill_avro_compile_json (MillAvroEmitter *emitter, const GArray *wants)
{
  MillAvroJsonLevel *level
      = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroJsonLevel, 1));

  compile_level (emitter, wants, TRUE, level);
  mill_avro_emit (emitter, MILL_AVRO_OP_JSON)->json = level;
}
