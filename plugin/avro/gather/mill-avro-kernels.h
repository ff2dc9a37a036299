#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* The loops that turn marks into the values of a column, for the types that most data has. The
 * bytes have been checked, and are padded. A mark of 0 points at zeros, and so needs no branch. */

/* The rows that are gathered together: few enough for their bytes to stay in the first cache. */
#define MILL_AVRO_SELECTION_ROWS 256

/* One slot of some rows of a table. */
typedef struct
{
  const guint32 *slots;
  const guint32 *rows;
} MillAvroMarks;

static inline gsize
mill_avro_get_mark (MillAvroMarks marks, gsize index)
{
  return marks.slots[marks.rows[index]];
}

/* An enum's symbols, one after another. */
typedef struct
{
  MillBuffer text;
  guint32 *offsets;
} MillAvroSymbols;

typedef struct
{
  /* Sets one bit for each mark that is not 0, and returns whether all are set. */
  gboolean (*find_present) (MillAvroMarks marks, guint n, guint8 *bits);

  void (*ints) (const guint8 *base, MillAvroMarks marks, guint n, gint32 *out);
  void (*longs) (const guint8 *base, MillAvroMarks marks, guint n, gint64 *out);
  void (*floats) (const guint8 *base, MillAvroMarks marks, guint n, guint8 *out);
  void (*doubles) (const guint8 *base, MillAvroMarks marks, guint n, guint8 *out);
  void (*booleans) (const guint8 *base, MillAvroMarks marks, guint n, guint8 *bits);

  /* Decimals on bytes into 128 bits. Fails if one has more than 8 bytes. */
  gboolean (*short_decimals) (const guint8 *base, MillAvroMarks marks, guint n, gint64 *out);

  /* These append to @data, and write each value's end offset. */
  void (
      *strings) (const guint8 *base, MillAvroMarks marks, guint n, MillBuffer *data, gint32 *ends);
  void (*symbols) (const guint8 *base,
                   MillAvroMarks marks,
                   guint n,
                   const MillAvroSymbols *symbols,
                   MillBuffer *data,
                   gint32 *ends);
} MillAvroKernels;

extern const MillAvroKernels mill_avro_portable_kernels;

/* The same source, compiled for AVX2. Only on x86-64. */
extern const MillAvroKernels mill_avro_avx2_kernels;

G_END_DECLS
