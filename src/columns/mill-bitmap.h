#pragma once

#include "mill-buffer.h"

/* The bitmaps of columns, for this folder alone. The unused bits of a bitmap's last byte are always
 * clear. */

static inline guint64
load_word (const guint8 *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return word;
}

static inline void
end_bitmap (MillBuffer *bitmap, gsize n_bits)
{
  bitmap->size_bytes = (n_bits + 7) / 8;
  if (n_bits % 8 != 0)
    bitmap->data[n_bits / 8] &= (1U << (n_bits % 8)) - 1;
}

static inline void
append_bit (MillBuffer *bitmap, gsize n_held, gboolean is_set)
{
  if (n_held % 8 == 0)
    mill_buffer_append_byte (bitmap, is_set != 0);
  else
    bitmap->data[n_held / 8] |= (is_set != 0) << (n_held % 8);
}

static inline void
append_equal_bits (MillBuffer *bitmap, gsize n_held, gsize n_bits, gboolean are_set)
{
  const gsize n_bytes = (n_bits + 7) / 8;

  memset (mill_buffer_reserve (bitmap, n_bytes), are_set ? 0xff : 0, n_bytes);
  if (are_set && n_held % 8 != 0)
    bitmap->data[n_held / 8] |= 0xff << (n_held % 8);
  end_bitmap (bitmap, n_held + n_bits);
}

/* Moves seven bytes a turn, which leaves room in a word to shift them both ways. Reads no byte of
 * @bits beyond the last one wanted. */
static inline void
append_bits (MillBuffer *bitmap, gsize n_held, const guint8 *bits, gsize first, gsize n_bits)
{
  mill_buffer_reserve (bitmap, (n_bits + 7) / 8);

  const guint in_shift = first % 8;
  const guint out_shift = n_held % 8;
  const guint8 *in = bits + first / 8;
  const guint8 *const in_end = bits + (first + n_bits + 7) / 8;
  guint8 *out = bitmap->data + n_held / 8;

  if (in_shift == 0 && out_shift == 0)
    memcpy (out, in, (gsize) (in_end - in));
  else
    {
      guint64 word = out_shift != 0 ? *out : 0;
      guint64 last = 0;

      for (; in_end - in >= 8; in += 7, out += 7)
        {
          word |= ((load_word (in) >> in_shift) & (G_MAXUINT64 >> 8)) << out_shift;
          memcpy (out, &word, sizeof word);
          word >>= 56;
        }
      memcpy (&last, in, (gsize) (in_end - in));
      word |= (last >> in_shift) << out_shift;
      memcpy (out, &word, sizeof word);
    }
  end_bitmap (bitmap, n_held + n_bits);
}

static inline void
gather_bits (MillBuffer *bitmap,
             gsize n_held,
             const guint8 *bits,
             const guint32 *rows,
             gsize n_rows)
{
  guint64 words[16];

  for (gsize done = 0; done < n_rows; done += 8 * sizeof words)
    {
      const gsize n_bits = MIN (n_rows - done, 8 * sizeof words);

      for (gsize start = 0; start < n_bits; start += 64)
        {
          guint64 word = 0;

          for (gsize i = MIN (start + 64, n_bits); i-- > start;)
            word = word * 2 + ((bits[rows[done + i] / 8] >> (rows[done + i] % 8)) & 1);
          words[start / 64] = word;
        }
      append_bits (bitmap, n_held + done, (const guint8 *) words, 0, n_bits);
    }
}
