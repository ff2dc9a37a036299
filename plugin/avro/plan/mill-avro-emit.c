#include "config.h"

#include "mill-avro-compiler-private.h"
#include "mill-avro-logical.h"

/* A record that is only passed over is written into its parent's routine while the plan is small.
 * Beyond that it is called, so that reused types never unfold. */
#define MAX_INLINE_DEPTH 4
#define MAX_INLINE_EFFORT 20000

/* The most that a value's operation moves on without a check: a branch, a length and 63 bytes. */
#define MAX_STEP_BYTES 65

const MillAvroType mill_avro_key_type
    = { .kind = MILL_AVRO_STRING, .wire = MILL_AVRO_STRING, .declared = &mill_avro_key_type };

gpointer
mill_avro_compiler_keep (MillAvroCompiler *compiler, gpointer memory)
{
  g_ptr_array_add (compiler->plan->memory, memory);
  return memory;
}

MillAvroCase *
mill_avro_compiler_new_cases (MillAvroCompiler *compiler, const MillAvroType *type)
{
  return mill_avro_compiler_keep (compiler, g_new0 (MillAvroCase, type->n_members + 1));
}

static void
clear_origin (gpointer origin)
{
  mill_field_free (((MillAvroOrigin *) origin)->field);
}

const MillField *
mill_avro_compiler_add_origin (MillAvroCompiler *compiler, guint number, MillAvroOrigin origin)
{
  if (origin.is_encoded)
    origin.field = mill_field_new ("", MILL_STORAGE_BINARY);
  else if (origin.is_json)
    origin.field = mill_field_new ("", MILL_STORAGE_UTF8);
  else if (!origin.type)
    origin.field = mill_field_new ("", MILL_STORAGE_INT64);
  else if (!mill_avro_type_is_container (origin.type))
    origin.field = mill_avro_logical_new_field (origin.type, "");
  compiler->effort++;

  GArray **origins = &compiler->plan->origins[number];

  if ((*origins)->len == 0)
    g_array_set_clear_func (*origins = g_array_new (FALSE, FALSE, sizeof origin), clear_origin);
  g_array_append_val (*origins, origin);
  return origin.field;
}

MillAvroOp *
mill_avro_emit (MillAvroEmitter *emitter, guint code)
{
  const MillAvroOp op = { .code = (guint8) code, .depth = (guint16) emitter->depth };

  /* All of these check before they read. */
  if (code == MILL_AVRO_OP_CHECK || code >= MILL_AVRO_OP_UNION)
    emitter->unchecked_bytes = 0;
  emitter->compiler->effort++;
  mill_buffer_append (&emitter->ops, &op, sizeof op);
  return (MillAvroOp *) (gpointer) (emitter->ops.data + emitter->ops.size_bytes) - 1;
}

static void
finish_into (MillAvroEmitter *emitter, MillAvroRoutine *routine)
{
  mill_avro_emit (emitter, MILL_AVRO_OP_END);
  routine->ops = mill_avro_compiler_keep (emitter->compiler, emitter->ops.data);
  routine->depth = emitter->max_depth;

  routine->is_flat = TRUE;
  for (const MillAvroOp *op = routine->ops; op->code != MILL_AVRO_OP_END; op++)
    {
      const gboolean is_value = op->code < MILL_AVRO_OP_END;

      routine->is_flat &= is_value;
      routine->takes_bytes |= is_value
                                  ? op->code / 4 != MILL_AVRO_SHAPE_FIXED || op->size > 0
                                  : op->code == MILL_AVRO_OP_UNION || op->code == MILL_AVRO_OP_EACH
                                        || op->code == MILL_AVRO_OP_EXPAND;
    }
}

MillAvroRoutine *
mill_avro_emit_finish (MillAvroEmitter *emitter)
{
  MillAvroRoutine *routine
      = mill_avro_compiler_keep (emitter->compiler, g_new0 (MillAvroRoutine, 1));

  finish_into (emitter, routine);
  return routine;
}

void
mill_avro_emit_enter (MillAvroEmitter *emitter)
{
  emitter->depth++;
  emitter->max_depth = MAX (emitter->max_depth, emitter->depth);
}

void
mill_avro_emit_branch (MillAvroEmitter *emitter, const MillAvroType *type, guint index)
{
  const MillAvroType *branch = type->branches[index];

  if (type->declared->n_record_branches < 2 || branch->kind != MILL_AVRO_RECORD
      || branch->logical != MILL_AVRO_PLAIN)
    return;
  emitter->branch = branch;
  emitter->branch_name = mill_avro_union_get_branch_name (type, index);
}

void
mill_avro_emit_note_slot (MillAvroEmitter *emitter, guint32 slot)
{
  const guint32 pair[] = { emitter->level, slot };

  g_array_append_vals (emitter->compiler->marked, pair, 2);
}

guint32
mill_avro_emit_new_slot (MillAvroEmitter *emitter)
{
  const guint32 slot = emitter->compiler->plan->tables[emitter->level].n_slots++;

  mill_avro_emit_note_slot (emitter, slot);
  return slot;
}

void
mill_avro_emit_presence (MillAvroEmitter *emitter, guint32 slot)
{
  static const MillAvroType nothing = { .kind = MILL_AVRO_FIXED, .wire = MILL_AVRO_FIXED };

  mill_avro_emit_value (emitter, &nothing, slot);
}

void
mill_avro_emit_union (MillAvroEmitter *emitter, const MillAvroType *type, const MillAvroCase *cases)
{
  MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_UNION);

  op->size = type->n_members;
  op->cases = cases;
}

void
mill_avro_emit_constant (MillAvroEmitter *emitter,
                         const MillAvroType *type,
                         const MillAvroRoutine *routine)
{
  MillBuffer *constants = &emitter->compiler->plan->constants;
  MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_CONSTANT);

  op->routine = routine;
  op->size = (guint32) constants->size_bytes;
  emitter->compiler->effort += type->size_bytes / 64;
  /* One more byte, so that the plan has constants even if this one takes none. */
  mill_buffer_append (constants, type->constant, type->size_bytes);
  mill_buffer_append_byte (constants, 0);
}

void
mill_avro_emit_note_link (MillAvroEmitter *emitter, guint level)
{
  const guint32 slot = emitter->compiler->plan->tables[level].link_slot;

  mill_avro_emit_note_slot (emitter, slot);
  mill_avro_emit_note_slot (emitter, slot + 1);
}

void
mill_avro_emit_expansion (MillAvroEmitter *emitter, MillAvroEmitter *element)
{
  const MillAvroTable *table = &emitter->compiler->plan->tables[element->level];
  MillAvroRoutine *routine = mill_avro_emit_finish (element);
  MillAvroOp *op = mill_avro_emit (emitter, MILL_AVRO_OP_EXPAND);

  routine->table = table;
  op->routine = routine;
  op->size = element->level;
  mill_avro_emit_note_link (emitter, element->level);
}

const MillAvroType *
mill_avro_get_optional_value (const MillAvroType *type)
{
  if (type->kind != MILL_AVRO_UNION || type->n_members != 2)
    return NULL;

  const guint null = type->branches[1]->kind == MILL_AVRO_NULL;
  const MillAvroType *value = type->branches[1 - null];
  return type->branches[null]->kind == MILL_AVRO_NULL && value->kind > MILL_AVRO_NULL
                 && value->kind <= MILL_AVRO_ENUM
             ? value
             : NULL;
}

static MillAvroShape
get_shape (const MillAvroType *type)
{
  switch (type->wire)
    {
    case MILL_AVRO_LONG:
      return MILL_AVRO_SHAPE_LONG;
    case MILL_AVRO_INT:
      return MILL_AVRO_SHAPE_INT;
    case MILL_AVRO_BYTES:
    case MILL_AVRO_STRING:
      return MILL_AVRO_SHAPE_BYTES;
    case MILL_AVRO_BOOLEAN:
    case MILL_AVRO_ENUM:
      return MILL_AVRO_SHAPE_SMALL;
    default:
      return MILL_AVRO_SHAPE_FIXED;
    }
}

/* The first byte that needs a closer look. */
static guint8
get_bound (const MillAvroType *type)
{
  guint n = 0;

  if (type->wire != MILL_AVRO_ENUM)
    return 2;
  while (n < MIN (type->n_members, 64) && type->symbols[n])
    n++;
  return (guint8) (2 * n);
}

void
mill_avro_emit_value (MillAvroEmitter *emitter, const MillAvroType *type, guint32 slot)
{
  const MillAvroType *optional = mill_avro_get_optional_value (type),
                     *value = optional ? optional : type;
  const gsize size_bytes = value->wire == MILL_AVRO_FLOAT    ? 4
                           : value->wire == MILL_AVRO_DOUBLE ? 8
                                                             : value->size_bytes;
  const gsize step_bytes
      = get_shape (value) == MILL_AVRO_SHAPE_BYTES ? MAX_STEP_BYTES : 9 + size_bytes;

  /* A fixed may be longer than the padding. It reads nothing, and the next operation checks. */
  if (emitter->unchecked_bytes + MAX_STEP_BYTES > MILL_AVRO_PADDING_BYTES - MAX_STEP_BYTES)
    mill_avro_emit (emitter, MILL_AVRO_OP_CHECK);
  emitter->unchecked_bytes += step_bytes;

  MillAvroOp *op = mill_avro_emit (
      emitter, MILL_AVRO_OP_VALUE (get_shape (value), optional != NULL, slot != MILL_AVRO_NO_SLOT));
  op->present_byte = optional && type->branches[1] == optional ? 2 : 0;
  op->bound = get_bound (value);
  op->odd_bits = value->wire == MILL_AVRO_ENUM;
  op->slot = slot;
  op->size = (guint32) size_bytes;
  op->type = value;
}

const MillAvroRoutine *
mill_avro_compiler_get_skip (MillAvroCompiler *compiler, const MillAvroType *type)
{
  MillAvroRoutine *routine = g_hash_table_lookup (compiler->skips, type);

  if (!routine)
    {
      routine = mill_avro_compiler_keep (compiler, g_new0 (MillAvroRoutine, 1));
      g_hash_table_insert (compiler->skips, (gpointer) type, routine);
      g_ptr_array_add (compiler->unwritten, (gpointer) type);
    }
  return routine;
}

static void
skip_fields (MillAvroEmitter *emitter, const MillAvroType *type)
{
  mill_avro_emit_enter (emitter);
  for (guint i = 0; i < type->n_members; i++)
    mill_avro_emit_skip (emitter, type->fields[i].type);
  emitter->depth--;
}

static void
skip_union (MillAvroEmitter *emitter, const MillAvroType *type)
{
  MillAvroCase *cases = mill_avro_compiler_new_cases (emitter->compiler, type);

  for (guint i = 0; i < type->n_members; i++)
    if (type->branches[i]->kind != MILL_AVRO_NULL)
      cases[i].routine = mill_avro_compiler_get_skip (emitter->compiler, type->branches[i]);
  emitter->compiler->effort += type->n_members;
  mill_avro_emit_union (emitter, type, cases);
}

static void
skip_collection (MillAvroEmitter *emitter, const MillAvroType *type)
{
  MillAvroEmitter entry = { emitter->compiler };
  const MillAvroRoutine *routine;

  if (type->kind == MILL_AVRO_MAP)
    {
      mill_avro_emit_value (&entry, &mill_avro_key_type, MILL_AVRO_NO_SLOT);
      mill_avro_emit_skip (&entry, type->item);
      routine = mill_avro_emit_finish (&entry);
    }
  else
    routine = mill_avro_compiler_get_skip (emitter->compiler, type->item);

  mill_avro_emit_enter (emitter);
  mill_avro_emit (emitter, MILL_AVRO_OP_EACH)->routine = routine;
  emitter->depth--;
}

void
mill_avro_emit_skip (MillAvroEmitter *emitter, const MillAvroType *type)
{
  MillAvroCompiler *compiler = emitter->compiler;

  compiler->effort++;
  if (type->kind == MILL_AVRO_NULL || type->kind == MILL_AVRO_CONSTANT)
    return;
  if (type->kind <= MILL_AVRO_ENUM || mill_avro_get_optional_value (type))
    mill_avro_emit_value (emitter, type, MILL_AVRO_NO_SLOT);
  else if (type->kind == MILL_AVRO_MISMATCH)
    mill_avro_emit (emitter, MILL_AVRO_OP_FAIL);
  else if (type->is_implicit)
    mill_avro_emit_skip (emitter, type->branches[0]);
  else if (type->kind == MILL_AVRO_UNION)
    skip_union (emitter, type);
  else if (type->kind != MILL_AVRO_RECORD)
    skip_collection (emitter, type);
  else if (compiler->n_inlined < MAX_INLINE_DEPTH && compiler->effort < MAX_INLINE_EFFORT)
    {
      compiler->n_inlined++;
      skip_fields (emitter, type);
      compiler->n_inlined--;
    }
  else
    mill_avro_emit (emitter, MILL_AVRO_OP_CALL)->routine
        = mill_avro_compiler_get_skip (compiler, type);
}

void
mill_avro_compiler_write_skips (MillAvroCompiler *compiler)
{
  while (compiler->unwritten->len > 0)
    {
      const MillAvroType *type
          = g_ptr_array_steal_index (compiler->unwritten, compiler->unwritten->len - 1);
      MillAvroEmitter emitter = { compiler };

      if (type->kind == MILL_AVRO_RECORD)
        skip_fields (&emitter, type);
      else
        mill_avro_emit_skip (&emitter, type);
      finish_into (&emitter, g_hash_table_lookup (compiler->skips, type));
    }
}
