#include "config.h"

#include "mill-utf8.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "mill-cpu.h"

#define HIGH_BITS G_GUINT64_CONSTANT (0x8080808080808080)

typedef enum
{
  ALL_ASCII,
  WELL_FORMED,
  ILL_FORMED,
} Verdict;

static inline const guint8 *
skip_ascii (const guint8 *text, const guint8 *end)
{
  for (guint64 word; end - text >= 8; text += 8)
    {
      memcpy (&word, text, sizeof word);
      if ((word & HIGH_BITS) != 0)
        return text + __builtin_ctzll (word & HIGH_BITS) / 8;
    }
  while (text < end && *text < 0x80)
    text++;
  return text;
}

/* Moves past a character that is not ASCII and returns TRUE, or else past the longest start of one,
 * which is a byte at least. The ranges are those of table 3-7 in the Unicode Standard. */
static inline gboolean
skip_sequence (const guint8 **position, const guint8 *end)
{
  const guint8 lead = *(*position)++;
  guint8 lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  guint8 highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

  if (lead < 0xc2 || lead > 0xf4)
    return FALSE;
  for (int n_left = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3; n_left > 0; n_left--)
    {
      if (*position == end || **position < lowest || **position > highest)
        return FALSE;
      ++*position;
      lowest = 0x80;
      highest = 0xbf;
    }
  return TRUE;
}

static Verdict
judge_portably (const guint8 *text, const guint8 *end)
{
  Verdict verdict = ALL_ASCII;

  while ((text = skip_ascii (text, end)) < end)
    {
      if (!skip_sequence (&text, end))
        return ILL_FORMED;
      verdict = WELL_FORMED;
    }
  return verdict;
}

#ifdef __x86_64__

/* The method is Keiser and Lemire's. Nearly every fault shows in two adjacent bytes. Each of three
 * nibbles of such a pair looks up the faults that it could be part of, and a fault is there if all
 * three agree. */
enum
{
  CUT_SHORT = 1 << 0,  /* a lead byte, then no continuation */
  STRAY = 1 << 1,      /* ASCII, then a continuation */
  OVERLONG_2 = 1 << 2, /* C0 or C1 */
  OVERLONG_3 = 1 << 3, /* E0, then 80 to 9F */
  SURROGATE = 1 << 4,  /* ED, then A0 to BF */
  BAD_4_LOW = 1 << 5,  /* F0 or F5 to FF, then 80 to 8F */
  BAD_4_HIGH = 1 << 6, /* F4 to FF, then 90 to BF */
  CONTINUED = 1 << 7,  /* two continuations, which is right only within a longer character */

  ANY_LOW = CUT_SHORT | STRAY | CONTINUED,
  BAD_4 = BAD_4_LOW | BAD_4_HIGH,
  ANY_CONTINUATION = STRAY | OVERLONG_2 | CONTINUED,
};

static const guint8 faults_by_first_high[16] = {
  [0x0 ... 0x7] = STRAY,
  [0x8 ... 0xb] = CONTINUED,
  [0xc] = CUT_SHORT | OVERLONG_2,
  [0xd] = CUT_SHORT,
  [0xe] = CUT_SHORT | OVERLONG_3 | SURROGATE,
  [0xf] = CUT_SHORT | BAD_4,
};

static const guint8 faults_by_first_low[16] = {
  [0x0] = ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4_LOW,
  [0x1] = ANY_LOW | OVERLONG_2,
  [0x2 ... 0x3] = ANY_LOW,
  [0x4] = ANY_LOW | BAD_4_HIGH,
  [0x5 ... 0xc] = ANY_LOW | BAD_4,
  [0xd] = ANY_LOW | BAD_4 | SURROGATE,
  [0xe ... 0xf] = ANY_LOW | BAD_4,
};

static const guint8 faults_by_second_high[16] = {
  [0x0 ... 0x7] = CUT_SHORT,
  [0x8] = ANY_CONTINUATION | OVERLONG_3 | BAD_4_LOW,
  [0x9] = ANY_CONTINUATION | OVERLONG_3 | BAD_4_HIGH,
  [0xa ... 0xb] = ANY_CONTINUATION | SURROGATE | BAD_4_HIGH,
  [0xc ... 0xf] = CUT_SHORT,
};

#define AVX2 __attribute__ ((target ("avx2")))

AVX2 static inline __m256i
load_block (const guint8 *bytes)
{
  return _mm256_loadu_si256 ((gconstpointer) bytes);
}

AVX2 static inline __m256i
look_up (const guint8 *table, __m256i low_nibbles)
{
  return _mm256_shuffle_epi8 (_mm256_broadcastsi128_si256 (_mm_loadu_si128 ((gconstpointer) table)),
                              low_nibbles & _mm256_set1_epi8 (0x0f));
}

/* Not zero if a byte of @block is wrong after the bytes before it. */
AVX2 static inline __m256i
find_faults (__m256i previous, __m256i block)
{
  const __m256i seam = _mm256_permute2x128_si256 (previous, block, 0x21);
  const __m256i back_1 = _mm256_alignr_epi8 (block, seam, 15);
  const __m256i back_2 = _mm256_alignr_epi8 (block, seam, 14);
  const __m256i back_3 = _mm256_alignr_epi8 (block, seam, 13);
  const __m256i faults = look_up (faults_by_first_high, _mm256_srli_epi16 (back_1, 4))
                         & look_up (faults_by_first_low, back_1)
                         & look_up (faults_by_second_high, _mm256_srli_epi16 (block, 4));

  /* The top bit stays set two bytes after E0 or more, and three bytes after F0 or more. */
  const __m256i must_continue = _mm256_subs_epu8 (back_2, _mm256_set1_epi8 (0xe0 - 0x80))
                                | _mm256_subs_epu8 (back_3, _mm256_set1_epi8 (0xf0 - 0x80));

  return faults ^ (must_continue & _mm256_set1_epi8 ((char) CONTINUED));
}

/* There are 32 bytes at least. */
AVX2 static Verdict
judge_with_avx2 (const guint8 *text, const guint8 *end)
{
  while (end - text >= 128
         && _mm256_movemask_epi8 (load_block (text) | load_block (text + 32)
                                  | load_block (text + 64) | load_block (text + 96))
                == 0)
    text += 128;
  while (end - text >= 32 && _mm256_movemask_epi8 (load_block (text)) == 0)
    text += 32;
  if (end - text < 32 && _mm256_movemask_epi8 (load_block (end - 32)) == 0)
    return ALL_ASCII;

  __m256i previous = _mm256_setzero_si256 ();
  __m256i faults = _mm256_setzero_si256 ();
  guint8 last[32] = { 0 };

  for (; end - text >= 32; text += 32)
    {
      const __m256i block = load_block (text);

      faults |= find_faults (previous, block);
      previous = block;
    }

  /* At least one zero follows the text, which shows up a character that is cut off. */
  memcpy (last, text, (gsize) (end - text));
  faults |= find_faults (previous, load_block (last));
  return _mm256_testz_si256 (faults, faults) ? WELL_FORMED : ILL_FORMED;
}

#endif

static inline Verdict
judge (const guint8 *text, gsize size_bytes)
{
  if (size_bytes == 0)
    return ALL_ASCII;
#ifdef __x86_64__
  if (size_bytes >= 32 && mill_cpu_has_avx2 ())
    return judge_with_avx2 (text, text + size_bytes);
#endif
  return judge_portably (text, text + size_bytes);
}

gboolean
mill_utf8_is_valid (const guint8 *text, gsize size_bytes)
{
  return judge (text, size_bytes) != ILL_FORMED;
}

gboolean
mill_utf8_values_are_valid (const guint8 *data, const gint32 *offsets, gsize n_values)
{
  const gint32 end = offsets[n_values];
  const Verdict verdict = judge (data + offsets[0], (gsize) (end - offsets[0]));
  int signs = 0;

  if (verdict != WELL_FORMED)
    return verdict == ALL_ASCII;

  /* The whole is valid, so each value is unless one starts within a character. Empty values at the
   * end have no first byte. As signed bytes, only continuations are below -0x40. */
  while (offsets[n_values - 1] == end)
    n_values--;
#pragma GCC unroll 8
  for (gsize i = 1; i < n_values; i++)
    signs |= (gint8) data[offsets[i]] + 0x40;
  return signs >= 0;
}

gboolean
mill_utf8_append_repaired (MillBuffer *out, const guint8 *text, gsize size_bytes)
{
  if (size_bytes == 0)
    return FALSE;

  const guint8 *const end = text + size_bytes;
  const guint8 *copied = text;
  gboolean is_repaired = FALSE;

  while ((text = skip_ascii (text, end)) < end)
    {
      const guint8 *const start = text;

      if (skip_sequence (&text, end))
        continue;
      mill_buffer_append (out, copied, (gsize) (start - copied));
      mill_buffer_append_text (out, "\xef\xbf\xbd");
      copied = text;
      is_repaired = TRUE;
    }
  mill_buffer_append (out, copied, (gsize) (end - copied));
  return is_repaired;
}
