#include "config.h"

#include "mill-avro-kernels.h"
#include "mill-avro-wire.h"

#ifdef __AVX2__
#include <immintrin.h>
#define KERNELS mill_avro_avx2_kernels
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

/* Decodes the varints that four words start with, as far as those go. BMI2's `pext` would do each
 * in one instruction, but takes hundreds of cycles on AMD before Zen 3, and is no faster elsewhere.
 */
static inline void
decode_words (Longs *words)
{
  const Longs ends = ~*words & MILL_AVRO_MORE_BITS;
  Longs bits = *words & (ends ^ (ends - 1)) & ~MILL_AVRO_MORE_BITS;

#ifdef __AVX2__
  /* Multiplying and adding neighbours joins 7 bits to 14, and those to 28. */
  bits = (Longs) _mm256_madd_epi16 (
      _mm256_maddubs_epi16 (_mm256_set1_epi16 ((short) 0x8001), (__m256i) bits),
      _mm256_set1_epi32 (0x40000001));
#else
  bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
  bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
#endif
  bits = (bits & 0xffffffff) | bits >> 32 << 28;
  *words = (bits >> 1) ^ -(bits & 1);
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

/* These two decode in a loop of its own, which runs on into the buffer's slack. */

static void
gather_ints (const guint8 *base, MillAvroMarks marks, guint n, gint32 *out)
{
  guint64 words[MILL_AVRO_SELECTION_ROWS + 8];

  gather_doubles (base, marks, n, (guint8 *) words);
  memset (words + n, 0, 8 * sizeof *words);
  /* An int's bits are all in its first word, however it is written. */
  for (gsize i = 0; i < n; i += 8)
    {
      Longs low = *(Longs *) (words + i), high = *(Longs *) (words + i + 4);

      decode_words (&low);
      decode_words (&high);
      *(Ints *) (out + i)
          = __builtin_shufflevector ((Ints) low, (Ints) high, 0, 2, 4, 6, 8, 10, 12, 14);
    }
}

static void
gather_longs (const guint8 *base, MillAvroMarks marks, guint n, gint64 *out)
{
  guint64 words[MILL_AVRO_SELECTION_ROWS + 4];
  Longs unended = { 0 };

  gather_doubles (base, marks, n, (guint8 *) words);
  memset (words + n, 0, 4 * sizeof *words);
  for (gsize i = 0; i < n; i += 4)
    {
      Longs four = *(Longs *) (words + i);
      const Longs ends = ~four & MILL_AVRO_MORE_BITS;

      /* The highest bit is set only where there is no end. */
      unended |= (ends - 1) & ~ends;
      decode_words (&four);
      *(Longs *) (out + i) = four;
    }
  if (G_LIKELY ((unended[0] | unended[1] | unended[2] | unended[3]) >> 63 == 0))
    return;

  /* A value of nine or ten bytes has up to eight bits more. They go above those of its first word,
   * and are inverted like them if it is negative. */
  for (gsize i = 0; i < n; i++)
    {
      const guint8 *at = base + mill_avro_get_mark (marks, i);
      const guint64 high = (guint64) (at[8] & 0x7f) << 55 | (guint64) (at[9] & at[8] >> 7) << 62;

      out[i] ^= (gint64) high & -(gint64) ((~words[i] & MILL_AVRO_MORE_BITS) == 0);
    }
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
      const guint8 *at = base + mark;
      const guint32 *symbol
          = offsets + (G_LIKELY (*at < 0x80) ? *at / 2 : mill_avro_take_long (&at));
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
