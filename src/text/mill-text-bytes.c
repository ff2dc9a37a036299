/* Bytes as base64 or hex, and text as a JSON string. */

#include "config.h"

#include "mill-text.h"

#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

void
mill_text_append_base64 (MillBuffer *out, const guint8 *bytes, gsize size_bytes)
{
  if (size_bytes == 0)
    return;

  char *end = (char *) mill_buffer_reserve (out, (size_bytes / 3 + 2) * 4);
  int state = 0;
  int saved = 0;

  end += g_base64_encode_step (bytes, size_bytes, FALSE, end, &state, &saved);
  end += g_base64_encode_close (FALSE, end, &state, &saved);
  mill_buffer_set_end (out, end);
}

void
mill_text_append_hex (MillBuffer *out, const guint8 *bytes, gsize size_bytes)
{
  guint8 *end = mill_buffer_reserve (out, 2 * size_bytes);

  for (gsize i = 0; i < size_bytes; i++)
    {
      *end++ = "0123456789abcdef"[bytes[i] >> 4];
      *end++ = "0123456789abcdef"[bytes[i] & 15];
    }
  mill_buffer_set_end (out, end);
}

/* Sets the top bit of the first byte that is a control character, a quote or a backslash, and maybe
 * of later ones. Flipping bit 1 turns a quote into a space and keeps the controls below it. */
static inline guint64
mark_escapes (guint64 word)
{
  const guint64 below_space_or_quote = (word ^ EACH_BYTE (0x02)) - EACH_BYTE (0x21);
  const guint64 backslash = (word ^ EACH_BYTE ('\\')) - EACH_BYTE (0x01);

  return (below_space_or_quote | backslash) & ~word & EACH_BYTE (0x80);
}

/* Loads from one to seven bytes in at most three reads, and fills the word with a letter. */
static inline guint64
load_tail (const guint8 *text, gsize size_bytes)
{
  const guint64 filling = EACH_BYTE ('a') << (8 * size_bytes);
  guint32 first;
  guint32 last;

  if (size_bytes < 4)
    return filling | text[0] | (guint64) text[size_bytes / 2] << (8 * (size_bytes / 2))
           | (guint64) text[size_bytes - 1] << (8 * (size_bytes - 1));
  memcpy (&first, text, 4);
  memcpy (&last, text + size_bytes - 4, 4);
  return filling | first | (guint64) last << (8 * (size_bytes - 4));
}

/* Copies up to the first byte that needs an escape, and returns how many bytes that is. */
static inline gsize
copy_plain (guint8 *out, const guint8 *text, gsize size_bytes)
{
  for (gsize done = 0; done < size_bytes; done += 8)
    {
      guint64 word;

      if (size_bytes - done >= 8)
        memcpy (&word, text + done, 8);
      else
        word = load_tail (text + done, size_bytes - done);
      memcpy (out + done, &word, 8);

      const guint64 marks = mark_escapes (word);

      if (marks != 0)
        return done + (gsize) __builtin_ctzll (marks) / 8;
    }
  return size_bytes;
}

static guint8 *
write_escape (guint8 *out, guint8 byte)
{
  static const char letters[] = {
    ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n',  ['\f'] = 'f',
    ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\',
  };

  *out++ = '\\';
  if (letters[byte] != '\0')
    {
      *out++ = (guint8) letters[byte];
      return out;
    }
  *out++ = 'u';
  *out++ = '0';
  *out++ = '0';
  *out++ = (guint8) ('0' + byte / 16);
  *out++ = (guint8) "0123456789abcdef"[byte % 16];
  return out;
}

void
mill_text_append_json_string (MillBuffer *out, const guint8 *text, gsize size_bytes)
{
  /* There is always room for the rest as it is, for one escape and for the quotes. */
  const gsize extra_bytes = 8;
  guint8 *end = mill_buffer_reserve (out, size_bytes + extra_bytes);

  *end++ = '"';
  for (;;)
    {
      const gsize n_plain = copy_plain (end, text, size_bytes);

      end += n_plain;
      if (n_plain == size_bytes)
        break;
      mill_buffer_set_end (out, write_escape (end, text[n_plain]));
      text += n_plain + 1;
      size_bytes -= n_plain + 1;
      end = mill_buffer_reserve (out, size_bytes + extra_bytes);
    }
  *end++ = '"';
  mill_buffer_set_end (out, end);
}
