#pragma once

#include "mill-avro-scan.h"
#include "mill-avro-wire.h"

G_BEGIN_DECLS

/* What the scan of one segment (mill-avro-scan.c) and of several (mill-avro-lockstep.c) share. */

#define ALWAYS_INLINE static inline __attribute__ ((always_inline))

#define N_LANES 4
#define EACH_LANE(i) _Pragma ("GCC unroll 4") for (guint i = 0; i < N_LANES; i++)

/* The bits of any number of values of one operation, joined so that one test serves them all. */
typedef struct
{
  guint64 branches;
  guint64 values;
} DeferredChecks;

/* The usual forms of a value, with no branch. If needs_slow_path() then says so, its result and
 * mark do not count. Where an optional value is null, @there is 0 and masks what was read in its
 * place. */
ALWAYS_INLINE gsize
pass_usual_value (const guint8 *base,
                  const MillAvroOp *op,
                  gsize at,
                  guint32 *row,
                  DeferredChecks *checks,
                  const guint code)
{
  const gboolean is_optional = code & 2, is_marked = code & 1;
  const gsize start = at + (is_optional ? 1 : 0), branch = is_optional ? base[at] : 0;
  const gsize there = is_optional ? ((branch ^ op->present_byte) >> 1) - 1 : G_MAXSIZE;
  gsize size_bytes = op->size;

  checks->branches |= branch;
  if (code / 4 == MILL_AVRO_SHAPE_LONG || code / 4 == MILL_AVRO_SHAPE_INT)
    {
      const guint64 word = mill_avro_load_word (base + start) & there,
                    ends = ~word & MILL_AVRO_MORE_BITS;
      const gsize last_bit = mill_avro_find_first_bit (ends);

      checks->values |= code / 4 == MILL_AVRO_SHAPE_INT ? word & (ends ^ (ends - 1)) : last_bit;
      size_bytes = last_bit / 8 + 1;
    }
  else if (code / 4 == MILL_AVRO_SHAPE_BYTES)
    {
      const gsize length = base[start];

      checks->values |= length & there;
      size_bytes = 1 + length / 2;
    }
  else if (code / 4 == MILL_AVRO_SHAPE_SMALL)
    {
      const gsize byte = base[start];

      /* The low bit is the byte's own. Those above the byte are set if it has reached the bound. */
      checks->values |= (op->bound - (gsize) 1 - byte) & there & ~(gsize) 1;
      checks->values |= byte & there;
      size_bytes = 1;
    }

  if (is_marked)
    row[op->slot] = (guint32) (start & there);
  return start + (size_bytes & there);
}

ALWAYS_INLINE gboolean
needs_slow_path (DeferredChecks checks, const MillAvroOp *op, const guint code)
{
  /* A long of over eight bytes. An int past its 32 bits, which end at bit 35 of its bytes. A length
   * that is negative or takes two bytes. */
  const guint64 bad_bits = code / 4 == MILL_AVRO_SHAPE_LONG    ? 64
                           : code / 4 == MILL_AVRO_SHAPE_INT   ? G_MAXUINT64 << 36
                           : code / 4 == MILL_AVRO_SHAPE_BYTES ? 0x81
                                                               : G_MAXUINT64 << 8 | op->odd_bits;

  return ((checks.branches & ~(guint64) 2) | (checks.values & bad_bits)) != 0;
}

/* A case for each operation on a single value, in which its code is a constant. */
#define SHAPE_CASES(CASE, shape)                                                                   \
  CASE (4 * (shape)) CASE (4 * (shape) + 1) CASE (4 * (shape) + 2) CASE (4 * (shape) + 3)
#define VALUE_CASES(CASE)                                                                          \
  SHAPE_CASES (CASE, MILL_AVRO_SHAPE_LONG)                                                         \
  SHAPE_CASES (CASE, MILL_AVRO_SHAPE_INT)                                                          \
  SHAPE_CASES (CASE, MILL_AVRO_SHAPE_BYTES)                                                        \
  SHAPE_CASES (CASE, MILL_AVRO_SHAPE_FIXED) SHAPE_CASES (CASE, MILL_AVRO_SHAPE_SMALL)

/* Runs any operation but END and CHECK on @cursor, with every check. */
gsize mill_avro_scan_step (MillAvroScan *scan,
                           MillAvroScanCursor *cursor,
                           const MillAvroOp *op,
                           gsize at,
                           guint32 *row);

/* Runs MILL_AVRO_OP_JSON on the scan's cursor. Text that is not JSON is no failure here. */
gboolean
mill_avro_scan_json (MillAvroScan *scan, const MillAvroJsonLevel *level, gsize at, guint32 *row);

void mill_avro_scan_grow_table (MillBuffer *table, gsize n_bytes);

static inline guint32 *
mill_avro_scan_add_rows (MillAvroScan *scan, guint level, gsize n_rows)
{
  MillBuffer *table = &scan->tables[level];
  const gsize n_bytes = n_rows * scan->plan->tables[level].n_slots * sizeof (guint32);

  if (G_UNLIKELY (table->capacity_bytes - table->size_bytes <= n_bytes))
    mill_avro_scan_grow_table (table, n_bytes);
  table->size_bytes += n_bytes;
  return (gpointer) (table->data + table->size_bytes - n_bytes);
}

/* Scans @count records of each of N_LANES @cursors. If any is damaged, it fails, and the cursors
 * stay where they were. */
gboolean
mill_avro_portable_lockstep (MillAvroScan *scan, MillAvroScanCursor *cursors, gint64 count);

/* The same source, compiled for AVX2. Only on x86-64. */
gboolean mill_avro_avx2_lockstep (MillAvroScan *scan, MillAvroScanCursor *cursors, gint64 count);

G_END_DECLS
