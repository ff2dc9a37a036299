#include "config.h"

#include "mill-avro-kernels.h"
#include "mill-avro-wire.h"

#ifdef MILL_AVRO_BMI2
#include <immintrin.h>
#define KERNELS mill_avro_bmi2_kernels
#else
#define KERNELS mill_avro_portable_kernels
#endif

#define UNROLLED _Pragma ("GCC unroll 4")

/* A value of up to this many bytes is moved with one copy of that size. */
#define SHORT_BYTES 32

#define VECTOR(type) type __attribute__ ((vector_size (32), aligned (1), may_alias))
typedef VECTOR (guint32) Ints;
typedef VECTOR (guint64) Longs;

static inline void
copy_short (guint8 *to, const guint8 *from)
{
  *(Longs *) to = *(const Longs *) from;
}

/* Joins the low seven bits of each byte of @word, up to the first that is marked in @ends. */
static inline guint64
squeeze (guint64 word, guint64 ends)
{
  const guint64 mask = (ends ^ (ends - 1)) & ~MILL_AVRO_MORE_BITS;

#ifdef MILL_AVRO_BMI2
  return _pext_u64 (word, mask);
#else
  word &= mask;
  word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
  word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
  return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
#endif
}

/* The zigzag bits of an int, which are all in its first word however it is written. */
static inline guint32
load_int_bits (const guint8 *at)
{
  const guint64 word = mill_avro_load_word (at);

  return (guint32) squeeze (word, ~word & MILL_AVRO_MORE_BITS);
}

static inline guint64
load_long_bits (const guint8 *at)
{
  const guint64 word = mill_avro_load_word (at), ends = ~word & MILL_AVRO_MORE_BITS;
  const guint64 bits = squeeze (word, ends);

  if (G_LIKELY (ends != 0))
    return bits;
  return bits | (guint64) (at[8] & 0x7f) << 56 | (guint64) (at[9] & at[8] >> 7) << 63;
}

static gboolean
find_present (MillAvroMarks marks, guint n, guint8 *bits)
{
  guint absent = 0;

  for (gsize i = 0; i < n; i += 8)
    {
      guint byte = 0;

      if (G_LIKELY (n - i >= 8))
#pragma GCC unroll 8
        for (gsize j = 0; j < 8; j++)
          byte = 2 * byte + (mill_avro_get_mark (marks, i + 7 - j) == 0);
      else
        for (gsize j = n; j-- > i;)
          byte = 2 * byte + (mill_avro_get_mark (marks, j) == 0);
      bits[i / 8] = (guint8) ~byte;
      absent |= byte;
    }
  return absent == 0;
}

/* These two undo the zigzag coding in a loop of its own, which runs on into the buffer's slack. */

static void
gather_ints (const guint8 *base, MillAvroMarks marks, guint n, gint32 *out)
{
  UNROLLED for (gsize i = 0; i < n; i++) out[i]
      = (gint32) load_int_bits (base + mill_avro_get_mark (marks, i));
  for (Ints *bits = (Ints *) out; (gint32 *) bits < out + n; bits++)
    *bits = (*bits >> 1) ^ -(*bits & 1);
}

static void
gather_longs (const guint8 *base, MillAvroMarks marks, guint n, gint64 *out)
{
  UNROLLED for (gsize i = 0; i < n; i++) out[i]
      = (gint64) load_long_bits (base + mill_avro_get_mark (marks, i));
  for (Longs *bits = (Longs *) out; (gint64 *) bits < out + n; bits++)
    *bits = (*bits >> 1) ^ -(*bits & 1);
}

static void
gather_floats (const guint8 *base, MillAvroMarks marks, guint n, guint8 *out)
{
  UNROLLED for (gsize i = 0; i < n; i++)
      memcpy (out + 4 * i, base + mill_avro_get_mark (marks, i), 4);
}

static void
gather_doubles (const guint8 *base, MillAvroMarks marks, guint n, guint8 *out)
{
  UNROLLED for (gsize i = 0; i < n; i++)
      memcpy (out + 8 * i, base + mill_avro_get_mark (marks, i), 8);
}

static void
gather_booleans (const guint8 *base, MillAvroMarks marks, guint n, guint8 *bits)
{
  for (gsize i = 0; i < n; i += 8)
    {
      guint byte = 0;

      if (G_LIKELY (n - i >= 8))
#pragma GCC unroll 8
        for (gsize j = 0; j < 8; j++)
          byte = 2 * byte + base[mill_avro_get_mark (marks, i + 7 - j)];
      else
        for (gsize j = n; j-- > i;)
          byte = 2 * byte + base[mill_avro_get_mark (marks, j)];
      bits[i / 8] = (guint8) byte;
    }
}

static gboolean
gather_short_decimals (const guint8 *base, MillAvroMarks marks, guint n, gint64 *out)
{
  for (gsize i = 0; i < n; i++)
    {
      const guint8 *at = base + mill_avro_get_mark (marks, i);
      const guint twice_length = *at;

      if (G_UNLIKELY (twice_length > 16))
        return FALSE;

      /* Big-endian, so the value is the top of the swapped word. No bytes is 0. */
      const gint64 word
          = (gint64) GUINT64_FROM_BE (mill_avro_load_word (at + 1)) & -(gint64) (twice_length > 0);
      out[2 * i] = word >> ((64 - 4 * twice_length) & 63);
      out[2 * i + 1] = word >> 63;
    }
  return TRUE;
}

/* Appends strings from the @first on, for as long as their length takes one byte. Returns the one
 * at which it stopped. Apart from its caller, the loop keeps all it needs in registers. */
G_GNUC_NO_INLINE static gsize
gather_short_strings (const guint8 *base,
                      MillAvroMarks marks,
                      gsize first,
                      gsize n,
                      guint8 *data,
                      gint32 *ends)
{
  gsize end = (gsize) (ends + first)[-1];

  UNROLLED for (gsize i = first; i < n; i++)
  {
    const guint8 *at = base + mill_avro_get_mark (marks, i);
    const gsize twice_length = *at;

    copy_short (data + end, at + 1);
    if (G_UNLIKELY (twice_length > 2 * SHORT_BYTES))
      {
        if (twice_length >= 0x80)
          return i;
        copy_short (data + end + SHORT_BYTES, at + 1 + SHORT_BYTES);
      }
    ends[i] = (gint32) (end += twice_length / 2);
  }
  return n;
}

static void
gather_strings (const guint8 *base, MillAvroMarks marks, guint n, MillBuffer *data, gint32 *ends)
{
  for (gsize i = 0; i < n; i++)
    {
      const guint8 *at = base + mill_avro_get_mark (marks, i);
      gsize size_bytes;

      if (*at < 0x80)
        {
          mill_buffer_reserve (data, (n - i) * 2 * SHORT_BYTES);
          i = gather_short_strings (base, marks, i, n, data->data, ends) - 1;
          data->size_bytes = (gsize) ends[i];
          continue;
        }

      const guint8 *bytes = mill_avro_take_bytes (&at, &size_bytes);
      mill_buffer_append (data, bytes, size_bytes);
      ends[i] = (gint32) data->size_bytes;
    }
}

static void
gather_symbols (const guint8 *base,
                MillAvroMarks marks,
                guint n,
                const MillAvroSymbols *symbols,
                MillBuffer *data,
                gint32 *ends)
{
  const guint8 *const text = symbols->text.data;
  const guint32 *const offsets = symbols->offsets;
  gsize end = data->size_bytes;

  mill_buffer_reserve (data, (gsize) n * SHORT_BYTES);

  guint8 *start = data->data;
  for (gsize i = 0; i < n; i++)
    {
      const gsize mark = mill_avro_get_mark (marks, i);
      const guint32 *symbol
          = offsets + (G_LIKELY (base[mark] < 0x80) ? base[mark] : load_int_bits (base + mark)) / 2;
      const gsize size_bytes = (symbol[1] - symbol[0]) & -(guint32) (mark != 0);

      if (G_LIKELY (size_bytes <= SHORT_BYTES))
        copy_short (start + end, text + symbol[0]);
      else
        {
          data->size_bytes = end;
          memcpy (mill_buffer_reserve (data, size_bytes + (n - i) * SHORT_BYTES), text + symbol[0],
                  size_bytes);
          start = data->data;
        }
      ends[i] = (gint32) (end += size_bytes);
    }
  data->size_bytes = end;
}

const MillAvroKernels KERNELS = {
  .find_present = find_present,
  .ints = gather_ints,
  .longs = gather_longs,
  .floats = gather_floats,
  .doubles = gather_doubles,
  .booleans = gather_booleans,
  .short_decimals = gather_short_decimals,
  .strings = gather_strings,
  .symbols = gather_symbols,
};
