/* Within one segment each value's position depends on the one before. Running each operation over
 * four segments in turn overlaps those latencies, and shares the branches. This is the fast path:
 * an operation that it does not cover runs on each lane alone, in mill-avro-scan.c.
 *
 * A lane that has no value where the others have one, in a shorter array or another branch, is
 * idle. It reads the zeros that lead the bytes and marks a row that nothing links to, so the loops
 * need no test for it. */

#include "config.h"

#include "mill-avro-scan-private.h"
#include "mill-limits.h"

#ifdef __AVX2__
#define LOCKSTEP mill_avro_avx2_lockstep
#else
#define LOCKSTEP mill_avro_portable_lockstep
#endif

/* A set of lanes has the top bit of a byte for each, so that one subtraction compares four counts.
 */
#define ALL_LANES 0x80808080U
#define LANE(i) (0x80U << 8 * (i))
#define HAS_LANE(lanes, i) (((lanes) &LANE (i)) != 0)

/* A count or a branch that takes one byte is below this. */
#define SHORT_COUNT 64

/* A collection that leaves the fast path is scanned again, so the work could double at each level.
 */
#define MAX_NESTING 4

/* The widest row in which a branch may have idle lanes. */
#define MAX_SPARE_SLOTS 2048

G_STATIC_ASSERT (MILL_AVRO_LEAD_BYTES >= MILL_AVRO_PADDING_BYTES);

/* Where the lanes are within their records. */
typedef struct
{
  MillAvroScan *scan;
  MillAvroScanCursor *cursors;
  /* The row that idle lanes mark in a branch. */
  guint32 *spare_row;
  const MillAvroTable *table;
  /* The lanes that are not idle. */
  guint active;
  /* The records and collections around the routine, and the routines. */
  guint depth;
  guint nesting;
} Context;

static gboolean
pass_compound (const Context *context, const MillAvroOp *op, gsize *at, guint32 *const *rows);

/* Returns FALSE, and leaves the lanes where they were, if any needs the slow path. */
ALWAYS_INLINE gboolean
pass_usual_values (const guint8 *base,
                   const MillAvroOp *op,
                   gsize *at,
                   guint32 *const *rows,
                   const guint code)
{
  /* The copy stays in registers, where a mark that is stored cannot change it. */
  const MillAvroOp copy = *op;
  DeferredChecks checks = { 0 };
  gsize next[N_LANES];

  EACH_LANE (i) next[i] = pass_usual_value (base, &copy, at[i], rows[i], &checks, code);
  if (G_UNLIKELY (needs_slow_path (checks, &copy, code)))
    return FALSE;
  EACH_LANE (i) at[i] = next[i];
  return TRUE;
}

/* Runs one operation on each of the lanes in @active alone. */
G_GNUC_NO_INLINE static gboolean
run_apart (const Context *context,
           guint active,
           const MillAvroOp *op,
           gsize *at,
           guint32 *const *rows)
{
  MillAvroOp deeper = *op;

  deeper.depth += context->depth;
  for (guint i = 0; i < N_LANES; i++)
    if (HAS_LANE (active, i)
        && (at[i]
            = mill_avro_scan_step (context->scan, &context->cursors[i], &deeper, at[i], rows[i]))
               > context->cursors[i].end)
      return FALSE;
  return TRUE;
}

/* Puts the idle lanes back to the first zero, and returns whether the others are within bounds. */
ALWAYS_INLINE gboolean
check_lanes (const Context *context, guint active, gsize *at)
{
  EACH_LANE (i)
  {
    at[i] &= -(gsize) HAS_LANE (active, i);
    if (G_UNLIKELY (at[i] > context->cursors[i].end))
      return FALSE;
  }
  return TRUE;
}

/* Runs a routine once. The lanes are within bounds before it, and need a check after it. With
 * @only_usual it fails at anything but a usual value, and so makes no call. */
ALWAYS_INLINE gboolean
run_routine (const Context *context,
             const guint8 *base,
             const MillAvroOp *op,
             gsize *at,
             guint32 *const *rows,
             const gboolean only_usual)
{
  for (;; op++)
    {
      switch (op->code)
        {
#define CASE(code)                                                                                 \
  case code:                                                                                       \
    if (pass_usual_values (base, op, at, rows, code))                                              \
      continue;                                                                                    \
    break;
          VALUE_CASES (CASE)
#undef CASE

        case MILL_AVRO_OP_END:
          return TRUE;
        case MILL_AVRO_OP_CHECK:
          if (only_usual || !check_lanes (context, context->active, at))
            return FALSE;
          continue;
        default:
          break;
        }
      if (only_usual)
        return FALSE;

      /* Through copies, so that the originals can stay in registers. */
      gsize apart[N_LANES];
      guint32 *rows_apart[N_LANES];

      EACH_LANE (i) apart[i] = at[i], rows_apart[i] = rows[i];
      if (!pass_compound (context, op, apart, rows_apart))
        return FALSE;
      EACH_LANE (i) at[i] = apart[i] & -(gsize) HAS_LANE (context->active, i);
    }
}

static inline Context
enter (const Context *outer, const MillAvroOp *op, const MillAvroRoutine *routine, guint active)
{
  return (Context){ outer->scan,
                    outer->cursors,
                    outer->spare_row,
                    routine->table ? routine->table : outer->table,
                    active,
                    outer->depth + op->depth,
                    outer->nesting + 1 };
}

static inline gboolean
may_enter (const Context *context, const MillAvroOp *op, const MillAvroRoutine *routine)
{
  return context->nesting < MAX_NESTING
         && context->depth + op->depth + routine->depth <= MILL_LIMIT_VALUE_DEPTH;
}

/* Runs the routine of @op on the @counts items of each lane, and moves @starts past them. All lanes
 * make the @most turns, so there is one loop exit to predict in the place of four. */
ALWAYS_INLINE gboolean
pass_items (const Context *outer,
            const MillAvroOp *op,
            const gsize *counts,
            gsize most,
            gsize *starts,
            guint32 **rows,
            const gboolean only_usual)
{
  const guint8 *const base = outer->scan->base;
  const gsize stride = op->routine->table ? op->routine->table->n_slots : 0;
  Context context = enter (outer, op, op->routine, 0);
  gsize at[N_LANES], ends[SHORT_COUNT][N_LANES];
  guint32 n_left = ALL_LANES;

  EACH_LANE (i) at[i] = ends[0][i] = starts[i], n_left |= (guint32) counts[i] << 8 * i;
  for (gsize n_done = 0; n_done < most; n_done++)
    {
      EACH_LANE (i)
      {
        at[i] &= -(gsize) (n_done < counts[i]);
        if (G_UNLIKELY (at[i] > context.cursors[i].end))
          return FALSE;
      }
      n_left -= ALL_LANES >> 7;
      context.active = n_left & ALL_LANES;
      if (!run_routine (&context, base, op->routine->ops, at, rows, only_usual))
        return FALSE;
      EACH_LANE (i) ends[n_done + 1][i] = at[i], rows[i] += stride;
    }
  EACH_LANE (i) starts[i] = ends[counts[i]][i];
  return TRUE;
}

/* Makes @most rows for each lane's items, and links @rows to them. */
ALWAYS_INLINE gboolean
add_item_rows (MillAvroScan *scan,
               const MillAvroOp *op,
               const gsize *counts,
               gsize most,
               guint32 *const *rows,
               guint32 **item_rows)
{
  const MillAvroTable *table = op->routine->table;
  const gsize first = scan->tables[op->size].size_bytes / sizeof (guint32),
              lane_slots = most * table->n_slots;

  /* The rows that are made in vain must not use up the limit. */
  if (first + N_LANES * lane_slots > MILL_LIMIT_EXPANDED_CELLS / 8)
    return FALSE;

  guint32 *marks = mill_avro_scan_add_rows (scan, op->size, N_LANES * most);
  EACH_LANE (i)
  {
    rows[i][table->link_slot] = (guint32) (first + i * lane_slots);
    rows[i][table->link_slot + 1] = (guint32) counts[i];
    item_rows[i] = marks + i * lane_slots;
  }
  for (gsize index = 0; table->index_slot != MILL_AVRO_NO_SLOT && index < most; index++)
    EACH_LANE (i) item_rows[i][index * table->n_slots + table->index_slot] = (guint32) index + 1;
  return TRUE;
}

/* Passes a collection in each lane, if each is one short block. Otherwise it returns FALSE, and
 * leaves the lanes where they were. Idle lanes stand on a zero, and so have no items. */
ALWAYS_INLINE gboolean
pass_short_collections (const Context *context,
                        const MillAvroOp *op,
                        gsize *at,
                        guint32 *const *rows,
                        const gboolean only_usual)
{
  const guint8 *const base = context->scan->base;
  gsize counts[N_LANES], next[N_LANES], most = 0, unusual = 0;
  guint32 *item_rows[N_LANES];

  EACH_LANE (i)
  {
    next[i] = at[i] & -(gsize) HAS_LANE (context->active, i);
    if (G_UNLIKELY (next[i] >= context->cursors[i].end))
      return FALSE;
    unusual |= base[next[i]] & 0x81;
    counts[i] = base[next[i]] / 2;
    most = MAX (most, counts[i]);
    next[i] += counts[i] > 0;
    item_rows[i] = rows[i];
  }
  if (unusual
      || (op->code == MILL_AVRO_OP_EXPAND
          && !add_item_rows (context->scan, op, counts, most, rows, item_rows))
      || !pass_items (context, op, counts, most, next, item_rows, only_usual))
    return FALSE;

  EACH_LANE (i)
  if (G_UNLIKELY (next[i] >= context->cursors[i].end || base[next[i]] != 0))
    return FALSE;
  EACH_LANE (i) at[i] = next[i] + 1;
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
pass_any_collections (const Context *context, const MillAvroOp *op, gsize *at, guint32 *const *rows)
{
  return pass_short_collections (context, op, at, rows, FALSE);
}

/* The commonest collections have items of a few single values. Their loop keeps all in registers.
 */
G_GNUC_NO_INLINE static gboolean
pass_flat_collections (const Context *context,
                       const MillAvroOp *op,
                       gsize *at,
                       guint32 *const *rows)
{
  return pass_short_collections (context, op, at, rows, TRUE);
}

/* Runs @routine once on the lanes in @active, after @n_skipped bytes. */
G_GNUC_NO_INLINE static gboolean
pass_branch (const Context *outer,
             const MillAvroOp *op,
             const MillAvroRoutine *routine,
             guint active,
             gsize n_skipped,
             gsize *starts,
             guint32 *const *all_rows)
{
  const Context context = enter (outer, op, routine, active);
  gsize at[N_LANES];
  guint32 *rows[N_LANES];

  EACH_LANE (i)
  {
    at[i] = starts[i] + n_skipped;
    rows[i] = HAS_LANE (active, i) ? all_rows[i] : context.spare_row;
  }
  if (!check_lanes (&context, active, at)
      || !run_routine (&context, context.scan->base, routine->ops, at, rows, FALSE)
      || !check_lanes (&context, active, at))
    return FALSE;
  EACH_LANE (i) starts[i] = HAS_LANE (active, i) ? at[i] : starts[i];
  return TRUE;
}

/* The lanes that take one branch go through it together. */
G_GNUC_NO_INLINE static gboolean
pass_unions (const Context *context, const MillAvroOp *op, gsize *at, guint32 *const *rows)
{
  guint bytes[N_LANES];

  if (!check_lanes (context, context->active, at))
    return FALSE;
  EACH_LANE (i) bytes[i] = context->scan->base[at[i]];

  for (guint left = context->active, same; left != 0; left &= ~same)
    {
      const guint byte = bytes[__builtin_ctz (left) / 8];
      const gboolean is_short = (byte & 0x81) == 0 && byte / 2 < op->size;
      const MillAvroRoutine *routine = is_short ? op->cases[byte / 2].routine : NULL;

      same = 0;
      EACH_LANE (i) same |= bytes[i] == byte ? LANE (i) : 0;
      same &= left;
      if (is_short && !routine)
        {
          EACH_LANE (i) at[i] += HAS_LANE (same, i);
        }
      else if (is_short && (same & (same - 1)) != 0 && may_enter (context, op, routine)
                   ? !pass_branch (context, op, routine, same, 1, at, rows)
                   : !run_apart (context, same, op, at, rows))
        return FALSE;
    }
  return check_lanes (context, context->active, at);
}

/* Passes a string or bytes in each lane, if no length takes more than two bytes. Otherwise it
 * returns FALSE, and leaves the lanes where they were. */
G_GNUC_NO_INLINE static gboolean
pass_longer_bytes (const Context *context, const MillAvroOp *op, gsize *at, guint32 *const *rows)
{
  const guint8 *const base = context->scan->base;
  const gsize is_optional = op->code >> 1 & 1, is_marked = op->code & 1;
  gsize next[N_LANES], longest = context->scan->longest_bytes, unusual = 0;

  EACH_LANE (i)
  {
    const gsize from = at[i] & -(gsize) HAS_LANE (context->active, i), start = from + is_optional;
    const gsize branch = base[from] & -is_optional;
    const gsize there = -(gsize) (!is_optional || branch == op->present_byte);
    const gsize low = base[start] & there, n_more = low >> 7, high = base[start + 1] & -n_more;
    const gsize length = ((low & 0x7f) | high << 7) / 2;

    next[i] = start + ((1 + n_more + length) & there);
    unusual
        |= (branch & ~(gsize) 2) | (low & 1) | (high & 0x80) | (next[i] > context->cursors[i].end);
    longest = MAX (longest, length);
    if (is_marked)
      rows[i][op->slot] = (guint32) (start & there);
  }
  if (unusual)
    return FALSE;
  if (is_marked)
    context->scan->longest_bytes = longest;
  EACH_LANE (i) at[i] = next[i];
  return TRUE;
}

/* Any operation that is not one on single values, or has left their fast path. It fails only if a
 * lane is damaged. */
G_GNUC_NO_INLINE static gboolean
pass_compound (const Context *context, const MillAvroOp *op, gsize *at, guint32 *const *rows)
{
  const gboolean has_company = (context->active & (context->active - 1)) != 0;
  const gboolean has_spare_row = context->table->n_slots <= MAX_SPARE_SLOTS;
  const gboolean is_collection = op->code == MILL_AVRO_OP_EACH || op->code == MILL_AVRO_OP_EXPAND;

  if (op->code / 4 == MILL_AVRO_SHAPE_BYTES && pass_longer_bytes (context, op, at, rows))
    return TRUE;
  if (op->code == MILL_AVRO_OP_UNION && has_company && has_spare_row)
    return pass_unions (context, op, at, rows);

  /* What takes no bytes is counted against a limit, which the slow path does. */
  if ((is_collection || op->code == MILL_AVRO_OP_CALL) && has_company && op->routine->takes_bytes
      && may_enter (context, op, op->routine))
    {
      gint64 n_empty[N_LANES];

      if (!is_collection && has_spare_row)
        return pass_branch (context, op, op->routine, context->active, 0, at, rows);
      /* After one long string, more are likely, and each would cost a second scan. */
      if (is_collection && op->routine->is_flat && context->scan->longest_bytes == 0
          && pass_flat_collections (context, op, at, rows))
        return TRUE;
      EACH_LANE (i) n_empty[i] = context->cursors[i].n_empty;
      if (is_collection && pass_any_collections (context, op, at, rows))
        return TRUE;
      EACH_LANE (i) context->cursors[i].n_empty = n_empty[i];
    }
  return run_apart (context, context->active, op, at, rows);
}

gboolean
LOCKSTEP (MillAvroScan *scan, MillAvroScanCursor *cursors, gint64 count)
{
  const MillAvroRoutine *const root = scan->plan->root;
  const guint8 *const base = scan->base;
  const gsize stride = root->table->n_slots;
  guint32 spare_row[MAX_SPARE_SLOTS], *rows[N_LANES];
  const Context context = { scan, cursors, spare_row, root->table, ALL_LANES };
  gsize at[N_LANES];

  EACH_LANE (i) at[i] = cursors[i].at, rows[i] = cursors[i].row;
  do
    {
      if (!run_routine (&context, base, root->ops, at, rows, FALSE)
          || !check_lanes (&context, ALL_LANES, at))
        return FALSE;
      EACH_LANE (i) rows[i] += stride;
    }
  while (--count > 0);
  EACH_LANE (i) cursors[i].at = at[i], cursors[i].row = rows[i];
  return TRUE;
}
