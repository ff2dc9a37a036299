#pragma once

#include "mill-avro-plan.h"

G_BEGIN_DECLS

/* What the parts of the compiler share: mill-avro-emit.c writes operations and passes over values,
 * mill-avro-compile.c follows paths, and mill-avro-plan.c drives both and explains what is missing.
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
} MillAvroCompiler;

/* A routine while it is written. */
typedef struct
{
  MillAvroCompiler *compiler;
  MillBuffer ops;
  guint level;
  /* It does not run for every row of its level. */
  gboolean is_conditional;
  guint depth;
  guint max_depth;
  gsize unchecked_bytes;
} MillAvroEmitter;

gpointer mill_avro_compiler_keep (MillAvroCompiler *compiler, gpointer memory);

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

/* The routine that passes over @type. It may be empty until mill_avro_compiler_write_skips(). */
const MillAvroRoutine *mill_avro_compiler_get_skip (MillAvroCompiler *compiler,
                                                    const MillAvroType *type);
void mill_avro_compiler_write_skips (MillAvroCompiler *compiler);

/* Passes over a value of @type, and marks what @wants, an array of MillAvroWant or NULL, ask for.
 */
void mill_avro_compile (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants);

/* The same, where the columns want the value's JSON text whatever it is. */
void mill_avro_compile_whole (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants);

/* The type of a map's keys. */
extern const MillAvroType mill_avro_key_type;

G_END_DECLS
