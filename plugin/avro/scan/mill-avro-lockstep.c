/* Within one segment each value's position waits for the one before. Running each operation over
 * several segments in turn overlaps those waits, and lets them share their branches. Whatever is
 * unusual goes to the scan of one segment, an operation at a time. */

#include "config.h"

#include "mill-avro-scan-private.h"
#include "mill-limits.h"

#ifdef MILL_AVRO_BMI2
#define LOCKSTEP mill_avro_bmi2_lockstep
#else
#define LOCKSTEP mill_avro_portable_lockstep
#endif

/* Returns FALSE, and leaves the lanes where they were, if any is unusual. */
ALWAYS_INLINE gboolean
pass_usual_values (const guint8 *base,
                   const MillAvroOp *op,
                   gsize *at,
                   guint32 *const *rows,
                   const guint code)
{
  /* The copy stays in registers, where a mark that is stored cannot change it. */
  const MillAvroOp copy = *op;
  Doubts doubts = { 0 };
  gsize next[N_LANES];

  EACH_LANE (i) next[i] = pass_usual_value (base, &copy, at[i], rows[i], &doubts, code);
  if (G_UNLIKELY (is_unusual (doubts, &copy, code)))
    return FALSE;
  EACH_LANE (i) at[i] = next[i];
  return TRUE;
}

#define PASS_USUAL(code)                                                                           \
  case code:                                                                                       \
    if (pass_usual_values (base, op, at, rows, code))                                              \
      continue;                                                                                    \
    break;

/* Runs one operation on each lane that has more than @n_done of its @counts, or on all. */
G_GNUC_NO_INLINE static gboolean
run_apart (MillAvroScan *scan,
           MillAvroScanCursor *lanes,
           const MillAvroOp *op,
           gsize *at,
           guint32 *const *rows,
           const gsize *counts,
           gsize n_done)
{
  for (guint i = 0; i < N_LANES; i++)
    if ((!counts || counts[i] > n_done)
        && (at[i] = mill_avro_scan_step (scan, &lanes[i], op, at[i], rows[i])) > lanes[i].end)
      return FALSE;
  return TRUE;
}

/* A count that takes one byte is below this. */
#define SHORT_COUNT 64

/* Runs a flat @routine on the @counts items of each lane, and moves @starts past them. All lanes
 * make the @most turns; one that has no item left reads the zeros that lead the bytes, and marks
 * rows that nothing links to. So there is one loop's end to foresee, in the place of four. */
ALWAYS_INLINE gboolean
pass_items (MillAvroScan *scan,
            MillAvroScanCursor *lanes,
            const MillAvroRoutine *routine,
            const gsize *counts,
            gsize most,
            gsize *starts,
            guint32 **rows)
{
  const guint8 *const base = scan->base;
  const gsize stride = routine->table ? routine->table->n_slots : 0;
  gsize at[N_LANES], apart[N_LANES], ends[SHORT_COUNT][N_LANES], n_done = 0;

  EACH_LANE (i) at[i] = ends[0][i] = starts[i];
  for (; n_done < most; n_done++)
    {
      EACH_LANE (i)
      {
        at[i] &= -(gsize) (n_done < counts[i]);
        if (G_UNLIKELY (at[i] > lanes[i].end))
          return FALSE;
      }
      for (const MillAvroOp *op = routine->ops; op->code != MILL_AVRO_OP_END; op++)
        {
          switch (op->code)
            {
              VALUE_CASES (PASS_USUAL)
            default:
              __builtin_unreachable ();
            }
          EACH_LANE (i) apart[i] = at[i];
          if (!run_apart (scan, lanes, op, apart,
                          (guint32 *[]){ rows[0], rows[1], rows[2], rows[3] }, counts, n_done))
            return FALSE;
          EACH_LANE (i) at[i] = apart[i];
        }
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

/* Passes a collection in each lane, if each is one short block of flat items. Otherwise it returns
 * FALSE, and leaves the lanes where they were. */
G_GNUC_NO_INLINE static gboolean
pass_usual_collections (MillAvroScan *scan,
                        MillAvroScanCursor *lanes,
                        const MillAvroOp *op,
                        gsize *at,
                        guint32 *const *rows)
{
  const guint8 *const base = scan->base;
  gsize counts[N_LANES], next[N_LANES], most = 0, unusual = 0;
  guint32 *item_rows[N_LANES];

  EACH_LANE (i)
  {
    if (G_UNLIKELY (at[i] >= lanes[i].end))
      return FALSE;
    unusual |= base[at[i]] & 0x81;
    counts[i] = base[at[i]] / 2;
    most = MAX (most, counts[i]);
    next[i] = at[i] + (counts[i] > 0);
    item_rows[i] = rows[i];
  }
  if (unusual || op->depth + op->routine->depth > MILL_LIMIT_VALUE_DEPTH
      || (op->code == MILL_AVRO_OP_EXPAND
          && !add_item_rows (scan, op, counts, most, rows, item_rows))
      || !pass_items (scan, lanes, op->routine, counts, most, next, item_rows))
    return FALSE;

  EACH_LANE (i) if (G_UNLIKELY (next[i] >= lanes[i].end || base[next[i]] != 0)) return FALSE;
  EACH_LANE (i) at[i] = next[i] + 1;
  return TRUE;
}

gboolean
LOCKSTEP (MillAvroScan *scan, MillAvroScanCursor *lanes, gint64 count)
{
  const MillAvroOp *const first = scan->plan->root->ops;
  const guint8 *const base = scan->base;
  const gsize stride = scan->plan->root->table->n_slots;
  guint32 *rows[N_LANES], *rows_apart[N_LANES];
  gsize at[N_LANES], apart[N_LANES];

  EACH_LANE (i) at[i] = lanes[i].at, rows[i] = lanes[i].row;

  for (const MillAvroOp *op = first;; op++)
    {
      switch (op->code)
        {
          VALUE_CASES (PASS_USUAL)

        case MILL_AVRO_OP_END:
        case MILL_AVRO_OP_CHECK:
          EACH_LANE (i) if (G_UNLIKELY (at[i] > lanes[i].end)) return FALSE;
          if (op->code == MILL_AVRO_OP_CHECK)
            continue;
          EACH_LANE (i) rows[i] += stride;
          op = first - 1;
          if (--count > 0)
            continue;
          EACH_LANE (i) lanes[i].at = at[i], lanes[i].row = rows[i];
          return TRUE;
        default:
          break;
        }

      /* Through copies, so that the originals can stay in registers. */
      EACH_LANE (i) apart[i] = at[i], rows_apart[i] = rows[i];
      if (!((op->code == MILL_AVRO_OP_EACH || op->code == MILL_AVRO_OP_EXPAND)
            && op->routine->is_flat && pass_usual_collections (scan, lanes, op, apart, rows_apart))
          && !run_apart (scan, lanes, op, apart, rows_apart, NULL, 0))
        return FALSE;
      EACH_LANE (i) at[i] = apart[i];
    }
}
