#pragma once

#include "mill-avro-compiler-private.h"

G_BEGIN_DECLS

/* Sets of wants, as the compiler sorts them on its way down a schema, and the slots in which they
 * end. A set is a GArray of MillAvroWant, or NULL if it is empty. */

/* Wants that take the same step. */
typedef struct
{
  const MillAvroPathSegment *step;
  gint64 index;
  GArray *wants;
} MillAvroGroup;

static inline const MillAvroColumn *
mill_avro_want_get_column (const MillAvroEmitter *emitter, MillAvroWant want)
{
  return mill_avro_projection_get_column (emitter->compiler->plan->projection, want.column);
}

static inline gboolean
mill_avro_emitter_has_flag (const MillAvroEmitter *emitter, MillAvroPathFlags flag)
{
  return (emitter->compiler->options->path_flags & flag) != 0;
}

/* NULL at the end of the path. */
static inline const MillAvroPathSegment *
mill_avro_want_get_step (const MillAvroEmitter *emitter, MillAvroWant want)
{
  const MillAvroPath *path = mill_avro_want_get_column (emitter, want)->path;

  return want.step < path->n_steps ? &path->steps[want.step] : NULL;
}

static inline MillAvroWant
mill_avro_wants_get (const GArray *wants, guint index)
{
  return g_array_index (wants, MillAvroWant, index);
}

void mill_avro_wants_add (GArray **wants, MillAvroWant want, guint n_steps);

/* Adds @want, past its step, to the group of that @identity. */
MillAvroGroup *mill_avro_groups_add (GHashTable *groups,
                                     char *identity,
                                     const MillAvroPathSegment *step,
                                     MillAvroWant want);

GHashTable *mill_avro_groups_new (void);

void mill_avro_want_note_dead_end (MillAvroEmitter *emitter,
                                   MillAvroWant want,
                                   const MillAvroType *type);

MillAvroLookupRule *mill_avro_compiler_get_rule (MillAvroCompiler *compiler,
                                                 const MillAvroPathSegment *step);

void mill_avro_want_add_origin (MillAvroEmitter *emitter, MillAvroWant want, MillAvroOrigin origin);

/* Gives the columns of @wants a slot, which holds a value of @type. */
guint32 mill_avro_wants_add_slot (MillAvroEmitter *emitter,
                                  GArray *wants,
                                  const MillAvroType *type,
                                  gboolean is_optional,
                                  gboolean is_json);

/* Sorts @wants into those that end at a value of @type and those that go on into it. */
void mill_avro_wants_split (MillAvroEmitter *emitter,
                            const MillAvroType *type,
                            GArray *wants,
                            GArray **ending,
                            GArray **going_on);

/* Whether `@type` can mean a field or key of @type's one branch. */
gboolean mill_avro_may_have_member (const MillAvroType *type, const char *name);

/* A routine for the rows of the same level that does not always run. */
const MillAvroRoutine *
mill_avro_compile_routine (MillAvroEmitter *parent, const MillAvroType *type, GArray *wants);

/* For @wants that go on into an array or map. */
void
mill_avro_compile_collection (MillAvroEmitter *emitter, const MillAvroType *type, GArray *wants);

G_END_DECLS
