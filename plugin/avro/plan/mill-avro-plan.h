#pragma once

#include <gio/gio.h>

#include "mill-avro-projection.h"
#include "mill-avro-schema.h"
#include "mill-field.h"

G_BEGIN_DECLS

/* A projection, compiled against one schema.
 *
 * Decoding has two passes. The scan runs the plan's routines over the bytes: it checks all of them,
 * and marks where each wanted value starts. Then each column is gathered from its marks in a loop
 * of its own, in which no value waits for the one before.
 *
 * Marks lie in one table per level, with a row per record or element and a slot per wanted value. A
 * mark is an offset into the bytes; 0 means that the value is absent. Row 0 of each table is all
 * absent. So nulls, unions, reordered fields and repeated parents cost the scan nothing. */

/* How far the scan may run past the end before it checks, and so the zeros that follow the bytes.
 */
#define MILL_AVRO_PADDING_BYTES 2048

/* The shapes of single values, each of which the scan passes without a branch. */
typedef enum
{
  MILL_AVRO_SHAPE_LONG,
  MILL_AVRO_SHAPE_INT,
  MILL_AVRO_SHAPE_BYTES,
  MILL_AVRO_SHAPE_FIXED,
  /* A boolean or an enum. */
  MILL_AVRO_SHAPE_SMALL,
  MILL_AVRO_N_SHAPES,
} MillAvroShape;

/* The operation that passes one value, perhaps in a union with null, and perhaps marks it. */
#define MILL_AVRO_OP_VALUE(shape, is_optional, is_marked)                                          \
  (4 * (shape) + 2 * (is_optional) + (is_marked))

typedef enum
{
  MILL_AVRO_OP_END = MILL_AVRO_OP_VALUE (MILL_AVRO_N_SHAPES, 0, 0),
  /* Fails if the scan is past the end. */
  MILL_AVRO_OP_CHECK,
  /* Marks @slot. SPAN then notes how long the value was; with a @size, it also marks its end in the
   * next slot. */
  MILL_AVRO_OP_MARK,
  MILL_AVRO_OP_SPAN,
  /* Runs the one of @size @cases that the union's branch number names. */
  MILL_AVRO_OP_UNION,
  /* Runs @routine: once; or for each item; or for each item, in a new row of level @size. */
  MILL_AVRO_OP_CALL,
  MILL_AVRO_OP_EACH,
  MILL_AVRO_OP_EXPAND,
  /* Runs, for each item, the one of @size sorted @cases that has its index or key, or else
   * @routine. With an @operand, the one case has that operand's value. */
  MILL_AVRO_OP_PICK,
  /* Runs @routine and goes back. With an @operand, only if that equals the key of the one case. */
  MILL_AVRO_OP_PEEK,
  /* Runs @routine over the plan's constants, from offset @size. */
  MILL_AVRO_OP_CONSTANT,
  /* Marks what @json wants of the text in a string or bytes, and goes back. */
  MILL_AVRO_OP_JSON,
  MILL_AVRO_OP_FAIL,
} MillAvroOpCode;

typedef struct _MillAvroRoutine MillAvroRoutine;

typedef struct
{
  const MillAvroRoutine *routine;
  const char *key;
  gsize key_bytes;
  gint64 index;
  /* The slots that the routine may mark. Where a map repeats a key, the last entry counts. */
  const guint32 *slots;
  guint n_slots;
} MillAvroCase;

/* A value in JSON text, at the end of some keys. */
typedef struct
{
  const MillAvroPathSegment *steps;
  guint n_steps;
  guint32 slot;
  gboolean is_whole_text;
} MillAvroJsonTarget;

/* What is wanted of JSON text; or of each element of the array or object in it that @steps lead to,
 * which has a row in the level @number. */
typedef struct _MillAvroJsonLevel
{
  const MillAvroPathSegment *steps;
  guint n_steps;
  guint number;
  const MillAvroJsonTarget *targets;
  guint n_targets;
  const struct _MillAvroJsonLevel *inner;
  guint n_inner;
  /* Marks a text that is not JSON. */
  guint32 fault_slot;
} MillAvroJsonLevel;

typedef struct
{
  guint8 code;
  /* The byte that starts an optional value that is there. */
  guint8 present_byte;
  /* A SMALL that is below @bound, and has none of @odd_bits, is right as it is. */
  guint8 bound;
  guint8 odd_bits;
  guint32 slot;
  guint32 size;
  /* The records and collections around what it runs, within its routine. */
  guint16 depth;
  /* Counted from 1; 0 is none. */
  guint32 operand;
  const MillAvroType *type;
  const MillAvroRoutine *routine;
  union
  {
    const MillAvroCase *cases;
    const MillAvroJsonLevel *json;
  };
} MillAvroOp;

#define MILL_AVRO_NO_SLOT G_MAXUINT32

typedef struct
{
  guint32 n_slots;
  /* In the parent's row: the slot that holds the offset of the first element's row, which is 0 if
   * the collection is absent, and after it the slot of their number. */
  guint32 link_slot;
  /* The slot that holds an element's position plus one, or MILL_AVRO_NO_SLOT. */
  guint32 index_slot;
} MillAvroTable;

struct _MillAvroRoutine
{
  const MillAvroOp *ops;
  /* The table in whose next row each run marks, or NULL if it stays in its caller's row. */
  const MillAvroTable *table;
  /* How deep it nests without running another. */
  guint32 depth;
  /* It is sure to. */
  gboolean takes_bytes;
  /* It has only operations on single values. */
  gboolean is_flat;
};

/* One place where a column's value may stand. A row has at most one of a column's. */
typedef struct
{
  guint32 slot;
  /* NULL for `@index`. */
  const MillAvroType *type;
  /* It is marked in every row of its table but row 0. */
  gboolean is_always;
  gboolean is_json;
  /* It is the whole root, and is wanted as its bytes. The next slot marks their end. */
  gboolean is_encoded;
  /* For the JSON text of one of a union's several records: the name of its branch. */
  const char *branch_name;
  /* Its branch among the tags of its column, or 0. */
  guint8 tag;
  /* How many columns have its slot, where further branches may mark that too; else 0. */
  guint n_sharing;
  /* The column that holds it as it is; NULL for the record of a nested column. */
  MillField *field;
} MillAvroOrigin;

/* What a lookup's value must be, where it cannot be a map's key. */
typedef struct
{
  const MillAvroPathSegment *step;
  gboolean takes_any;
  gboolean takes_index;
  GHashTable *names;
} MillAvroLookupRule;

typedef struct
{
  gboolean allow_missing;
  /* A lookup may name a field that its record lacks. */
  gboolean allow_missing_lookups;
  gboolean unions_by_type;
  MillAvroPathFlags path_flags;
  GCancellable *cancellable;
} MillAvroPlanOptions;

typedef struct
{
  MillAvroSchema *schema;
  const MillAvroProjection *projection;
  /* Scans one record; and passes over one, marking nothing. */
  const MillAvroRoutine *root;
  const MillAvroRoutine *skip;
  MillAvroTable *tables;
  /* For each column, and then each node of their trees, an array of MillAvroOrigin. */
  GArray **origins;
  MillBuffer constants;
  GPtrArray *lookup_rules;

  /*< private >*/
  guint n_columns;
  guint n_origins;
  GPtrArray *memory;
} MillAvroPlan;

/* The order of a map's cases. */
static inline int
mill_avro_compare_keys (const void *a, gsize a_bytes, const void *b, gsize b_bytes)
{
  if (a_bytes != b_bytes)
    return a_bytes < b_bytes ? -1 : 1;
  return a_bytes ? memcmp (a, b, a_bytes) : 0;
}

/* @projection must outlive the plan's use. A missing path is a MILL_ERROR_SETTINGS, unless it is
 * allowed. */
MillAvroPlan *mill_avro_plan_new (MillAvroSchema *schema,
                                  const MillAvroProjection *projection,
                                  const MillAvroPlanOptions *options,
                                  GError **error);
void mill_avro_plan_free (MillAvroPlan *plan);

/* The field that holds what a column gives without loss, or NULL if it gives only nulls. */
MillField *mill_avro_plan_new_field (const MillAvroPlan *plan, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroPlan, mill_avro_plan_free)

G_END_DECLS
