/* Matches a type against the tree of a nested column, and emits the operations that mark its parts.
 */

#include "config.h"

#include "mill-avro-compiler-private.h"
#include "mill-limits.h"

/* A node, and the column whose tree it is in. */
typedef struct
{
  guint column;
  const MillAvroNode *node;
} Target;

static void compile_node (MillAvroEmitter *emitter, const MillAvroType *type, Target target);

static Target
get_child (Target target, guint index)
{
  return (Target){ target.column, mill_avro_node_get_child (target.node, index) };
}

/* The tree was made before this schema was met, and has no place for @type or its @member. */
static void
note_loss (MillAvroEmitter *emitter, const MillAvroType *type, const char *member, Target target)
{
  MillAvroCompiler *compiler = emitter->compiler;

  if (!compiler->loss.type)
    compiler->loss = (MillAvroLoss){ target.column, target.node, member, type };
}

static guint32
add_slot (MillAvroEmitter *emitter, const MillAvroType *type, gboolean is_optional, Target target)
{
  const MillField *field = target.node->field;
  const MillAvroOrigin origin = {
    .slot = mill_avro_emit_new_slot (emitter),
    .type = type,
    .is_always = !is_optional && !emitter->is_conditional,
    .is_json = field->is_json || mill_avro_type_is_container (type),
    .branch_name = type == emitter->branch ? emitter->branch_name : NULL,
    .tag
    = field->tags ? (guint8) mill_avro_node_find (target.node, mill_avro_type_get_label (type)) : 0,
  };
  const MillField *own
      = mill_avro_compiler_add_origin (emitter->compiler, target.node->number, origin);

  if (own->type != field->type)
    {
      g_autoptr (MillField) merged = mill_field_new_merged (field, own);

      if (merged->type != field->type)
        note_loss (emitter, type, NULL, target);
    }
  return origin.slot;
}

/* A container that is wanted as JSON text, or one of DataRush's records. */
static void
compile_whole (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  const guint32 slot = add_slot (emitter, type, FALSE, target);

  mill_avro_emit (emitter, MILL_AVRO_OP_MARK)->slot = slot;
  if (!target.node->offset || mill_avro_type_is_container (type))
    mill_avro_emit_skip (emitter, type);
  else
    for (guint i = 0; i < type->n_members; i++)
      {
        if (g_strcmp0 (type->fields[i].name, "offsetSecs") == 0)
          compile_node (emitter, type->fields[i].type,
                        (Target){ target.column, target.node->offset });
        else
          mill_avro_emit_skip (emitter, type->fields[i].type);
      }
  mill_avro_emit (emitter, MILL_AVRO_OP_SPAN)->slot = slot;
}

static void
compile_record (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  MillAvroOrigin origin
      = { .slot = MILL_AVRO_NO_SLOT, .type = type, .is_always = !emitter->is_conditional };

  /* An element's row exists only if the element does. Any other row may stand for no record. */
  if (!origin.is_always || !emitter->is_element)
    mill_avro_emit_presence (emitter, origin.slot = mill_avro_emit_new_slot (emitter));
  mill_avro_compiler_add_origin (emitter->compiler, target.node->number, origin);

  mill_avro_emit_enter (emitter);
  for (guint i = 0; i < type->n_members; i++)
    {
      const MillAvroField *field = &type->fields[i];
      const guint member = field->name ? mill_avro_node_find (target.node, field->name) : 0;

      if (member > 0)
        compile_node (emitter, field->type, get_child (target, member - 1));
      else
        mill_avro_emit_skip (emitter, field->type);
      if (member == 0 && field->name && field->type->kind != MILL_AVRO_NULL)
        note_loss (emitter, field->type, field->name, target);
    }
  emitter->depth--;
}

static void
compile_collection (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  /* Another branch of a union may fill rows of the same level. */
  MillAvroEmitter element = { emitter->compiler, .level = target.node->level,
                              .is_conditional = emitter->is_conditional, .is_element = TRUE };

  if (mill_avro_type_is_entry_array (type))
    mill_avro_emit_enter (&element);
  if (mill_avro_type_is_keyed (type))
    compile_node (&element, mill_avro_get_key_type (type), get_child (target, 0));
  compile_node (&element, mill_avro_type_get_element (type),
                get_child (target, mill_avro_type_is_keyed (type)));
  mill_avro_emit_enter (emitter);
  mill_avro_emit_expansion (emitter, &element);
  emitter->depth--;
}

/* Moves @target from a Union to the child for @branch. Returns FALSE if it has none. */
static gboolean
find_branch (MillAvroEmitter *emitter, const MillAvroType *branch, Target *target)
{
  if (target->node->kind != MILL_AVRO_NODE_UNION)
    return TRUE;

  const guint member = mill_avro_node_find (target->node, mill_avro_type_get_label (branch));

  if (member == 0)
    note_loss (emitter, branch, NULL, *target);
  else
    *target = get_child (*target, member - 1);
  return member > 0;
}

/* @type is a single value, perhaps in a union with null. */
static void
compile_single (MillAvroEmitter *emitter,
                const MillAvroType *type,
                const MillAvroType *value,
                Target target)
{
  if (!find_branch (emitter, value, &target))
    return;
  if (target.node->kind != MILL_AVRO_NODE_VALUE)
    note_loss (emitter, value, NULL, target);
  else
    mill_avro_emit_value (emitter, type, add_slot (emitter, value, type != value, target));
}

static void
compile_container (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  const MillAvroColumn *column
      = mill_avro_projection_get_column (emitter->compiler->plan->projection, target.column);
  const MillAvroNodeKind kind = type->kind == MILL_AVRO_RECORD    ? MILL_AVRO_NODE_RECORD
                                : !mill_avro_type_is_keyed (type) ? MILL_AVRO_NODE_ARRAY
                                                                  : MILL_AVRO_NODE_MAP;

  if (!target.node->parent && mill_avro_column_leaves_out (column, type))
    mill_avro_emit_skip (emitter, type);
  else if (!find_branch (emitter, type, &target))
    return;
  else if (target.node->kind == MILL_AVRO_NODE_VALUE)
    compile_whole (emitter, type, target);
  else if (target.node->kind != kind)
    note_loss (emitter, type, NULL, target);
  else if (kind == MILL_AVRO_NODE_RECORD)
    compile_record (emitter, type, target);
  else
    compile_collection (emitter, type, target);
}

/* A routine for the rows of the same level that does not always run. */
static const MillAvroRoutine *
compile_routine (MillAvroEmitter *parent, const MillAvroType *type, Target target)
{
  MillAvroEmitter emitter = { parent->compiler, .level = parent->level, .is_conditional = TRUE };

  compile_node (&emitter, type, target);
  return mill_avro_emit_finish (&emitter);
}

static void
compile_union (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  MillAvroCase *cases = mill_avro_compiler_new_cases (emitter->compiler, type);

  for (guint i = 0; i < type->n_members; i++)
    if (type->branches[i]->kind != MILL_AVRO_NULL)
      {
        MillAvroEmitter branch
            = { emitter->compiler, .level = emitter->level, .is_conditional = TRUE };

        mill_avro_emit_branch (&branch, type, i);
        compile_node (&branch, type->branches[i], target);
        cases[i].routine = mill_avro_emit_finish (&branch);
      }
  mill_avro_emit_union (emitter, type, cases);
}

static void
compile_node (MillAvroEmitter *emitter, const MillAvroType *type, Target target)
{
  const MillAvroType *value
      = type->kind <= MILL_AVRO_ENUM ? type : mill_avro_get_optional_value (type);

  if (type->kind == MILL_AVRO_NULL || type->kind == MILL_AVRO_MISMATCH)
    mill_avro_emit_skip (emitter, type);
  else if (emitter->compiler->effort++ > MILL_LIMIT_PLAN_OPERATIONS)
    return;
  else if (value)
    compile_single (emitter, type, value, target);
  else if (type->is_implicit)
    {
      mill_avro_emit_branch (emitter, type, 0);
      compile_node (emitter, type->branches[0], target);
      emitter->branch = NULL;
    }
  else if (type->kind == MILL_AVRO_UNION)
    compile_union (emitter, type, target);
  else if (type->kind == MILL_AVRO_CONSTANT)
    mill_avro_emit_constant (emitter, type, compile_routine (emitter, type->item, target));
  else
    compile_container (emitter, type, target);
}

void
mill_avro_compile_tree (MillAvroEmitter *emitter, const MillAvroType *type, guint column)
{
  const MillAvroProjection *projection = emitter->compiler->plan->projection;

  emitter->compiler->reaches[column].has_arrived = TRUE;
  compile_node (emitter, type,
                (Target){ column, mill_avro_projection_get_column (projection, column)->tree });
}
