/* `@type`. A branch's name is a constant of the plan, and so is gathered like any string. */

#include "config.h"

#include "mill-avro-compiler-private.h"
#include "mill-avro-wire.h"

static void
emit_name (MillAvroEmitter *emitter, const char *name, guint column)
{
  MillAvroEmitter text = { emitter->compiler, .level = emitter->level };
  const MillAvroOrigin origin = { mill_avro_emit_new_slot (&text), &mill_avro_key_type };
  g_auto (MillBuffer) bytes = { 0 };

  mill_avro_compiler_add_origin (emitter->compiler, column, origin);
  mill_avro_emit_value (&text, origin.type, origin.slot);
  mill_avro_append_long (&bytes, (gint64) strlen (name));
  mill_buffer_append_text (&bytes, name);
  mill_avro_emit_constant (
      emitter, &(MillAvroType){ .constant = bytes.data, .size_bytes = bytes.size_bytes },
      mill_avro_emit_finish (&text));
}

/* @name is the one that @type has in its union, or NULL. */
static void
compile_name (MillAvroEmitter *emitter, const MillAvroType *type, const char *name, guint column)
{
  if (type->kind == MILL_AVRO_CONSTANT)
    {
      MillAvroEmitter value = { emitter->compiler, .level = emitter->level };

      compile_name (&value, type->item, NULL, column);
      mill_avro_emit_constant (emitter, type, mill_avro_emit_finish (&value));
    }
  else if (type->is_implicit)
    compile_name (emitter, type->branches[0], mill_avro_union_get_branch_name (type, 0), column);
  else if (type->kind == MILL_AVRO_UNION)
    {
      MillAvroCase *cases = mill_avro_compiler_new_cases (emitter->compiler, type);

      for (guint i = 0; i < type->n_members; i++)
        {
          MillAvroEmitter branch = { emitter->compiler, .level = emitter->level };

          compile_name (&branch, type->branches[i], mill_avro_union_get_branch_name (type, i),
                        column);
          cases[i].routine = mill_avro_emit_finish (&branch);
        }
      mill_avro_emit_union (emitter, type, cases);
    }
  else if (type->kind != MILL_AVRO_NULL && type->kind != MILL_AVRO_MISMATCH)
    emit_name (emitter,
               name         ? name
               : type->name ? type->name
                            : mill_avro_kind_get_name (type->kind),
               column);
}

void
mill_avro_compile_branch_name (MillAvroEmitter *emitter, const MillAvroType *type, guint column)
{
  emitter->compiler->reaches[column].has_arrived = TRUE;
  compile_name (emitter, type, NULL, column);
}
