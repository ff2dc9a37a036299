#pragma once

#include "mill-avro-plan.h"

G_BEGIN_DECLS

/* What the parts of the compiler share: mill-avro-emit.c writes operations and passes over values,
 * mill-avro-compile.c follows paths, the mill-avro-compile-*.c go on into collections, nested
 * columns, `@type` and `json()`, and mill-avro-plan.c drives both and explains what is missing.
 */

/* A column whose path has been followed up to a step. */
typedef struct
{
  guint column;
  guint step;
} MillAvroWant;

/* How far a column's path got. */
typedef struct
{
  gboolean has_arrived;
  guint step;
  const MillAvroType *type;
} MillAvroReach;

/* Something of a schema for which the tree of a column has no place. */
typedef struct
{
  guint column;
  const MillAvroNode *node;
  /* The name that @node lacks, or NULL. */
  const char *member;
  const MillAvroType *type;
} MillAvroLoss;

typedef struct
{
  MillAvroPlan *plan;
  const MillAvroPlanOptions *options;
  MillAvroReach *reaches;
  /* From a type to the routine that passes over it, and the types whose routines are still empty.
   */
  GHashTable *skips;
  GPtrArray *unwritten;
  /* From a step to its MillAvroLookupRule. */
  GHashTable *rules;
  /* Each slot that an operation marks, after its level. */
  GArray *marked;
  /* Operations and visited types so far. */
  gsize effort;
  /* The records that are being written into their parents. */
  guint n_inlined;
  /* The first, if its type is not NULL. */
  MillAvroLoss loss;
} MillAvroCompiler;

/* A routine while it is written. */
typedef struct
{
  MillAvroCompiler *compiler;
  MillBuffer ops;
  guint level;
  /* It does not run for every row of its level. */
  gboolean is_conditional;
  /* Its rows are the elements of a nested column. */
  gboolean is_element;
  guint depth;
  guint max_depth;
  gsize unchecked_bytes;
  /* The branch that it is compiling of a union of several records, and its name; or NULL. */
  const MillAvroType *branch;
  const char *branch_name;
} MillAvroEmitter;

gpointer mill_avro_compiler_keep (MillAvroCompiler *compiler, gpointer memory);

/* One for each branch of the union @type. */
MillAvroCase *mill_avro_compiler_new_cases (MillAvroCompiler *compiler, const MillAvroType *type);

/* Adds an origin to the column or node of that @number, and returns its field. */
const MillField *
mill_avro_compiler_add_origin (MillAvroCompiler *compiler, guint number, MillAvroOrigin origin);

/* The result is valid until the next operation is emitted. */
MillAvroOp *mill_avro_emit (MillAvroEmitter *emitter, guint code);
MillAvroRoutine *mill_avro_emit_finish (MillAvroEmitter *emitter);

/* The value's type if @type is null and a single value in a union, else NULL. */
const MillAvroType *mill_avro_get_optional_value (const MillAvroType *type);

/* Passes over a single value, or an optional one, and marks @slot unless it is MILL_AVRO_NO_SLOT.
 */
void mill_avro_emit_value (MillAvroEmitter *emitter, const MillAvroType *type, guint32 slot);
void mill_avro_emit_skip (MillAvroEmitter *emitter, const MillAvroType *type);
void mill_avro_emit_enter (MillAvroEmitter *emitter);

/* What follows is that branch of the union @type. */
void mill_avro_emit_branch (MillAvroEmitter *emitter, const MillAvroType *type, guint index);

/* Says that an operation will mark @slot. */
void mill_avro_emit_note_slot (MillAvroEmitter *emitter, guint32 slot);

/* A slot in the emitter's level, which the caller has an operation mark. */
guint32 mill_avro_emit_new_slot (MillAvroEmitter *emitter);

/* Marks @slot, and passes nothing. Unlike MILL_AVRO_OP_MARK it is on the fast path. */
void mill_avro_emit_presence (MillAvroEmitter *emitter, guint32 slot);
void mill_avro_emit_union (MillAvroEmitter *emitter,
                           const MillAvroType *type,
                           const MillAvroCase *cases);

/* Runs @routine over the bytes of the default @type. */
void mill_avro_emit_constant (MillAvroEmitter *emitter,
                              const MillAvroType *type,
                              const MillAvroRoutine *routine);

/* Finishes @element, and runs it for each item of a collection, in a new row of its level. */
void mill_avro_emit_expansion (MillAvroEmitter *emitter, MillAvroEmitter *element);

/* For an operation that fills the rows of @level in another way. */
void mill_avro_emit_note_link (MillAvroEmitter *emitter, guint level);

/* The routine that passes over @type. It may be empty until mill_avro_compiler_write_skips(). */
const MillAvroRoutine *mill_avro_compiler_get_skip (MillAvroCompiler *compiler,
                                                    const MillAvroType *type);
void mill_avro_compiler_write_skips (MillAvroCompiler *compiler);

/* Passes over a value of @type, and marks what @wants, an array of MillAvroWant or NULL, ask for.
 */
void mill_avro_compile (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants);

/* The same, where the first column wants the value's JSON text or its bytes, whatever it is.  */
void mill_avro_compile_whole (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants);

/* Passes over a value of @type, and marks its parts for the tree of @column. */
void mill_avro_compile_tree (MillAvroEmitter *emitter, const MillAvroType *type, guint column);

/* Marks the name of the live branch of a value of @type for @column. It may stop within the value.
 */
void
mill_avro_compile_branch_name (MillAvroEmitter *emitter, const MillAvroType *type, guint column);

/* Marks what @wants, which are past their `json()`, ask for in a string or bytes. It passes
 * nothing. */
void mill_avro_compile_json (MillAvroEmitter *emitter, const GArray *wants);

/* The type of a map's keys. */
extern const MillAvroType mill_avro_key_type;

/* The type of the keys of a map, or of an array that stands for one. */
static inline const MillAvroType *
mill_avro_get_key_type (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_MAP ? &mill_avro_key_type : type->item->fields[0].type;
}

G_END_DECLS
