#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "mill-avro-print-java.h"
#include "mill-text.h"

void
mill_avro_java_append_string (MillBuffer *out, const guint8 *text, gsize size_bytes)
{
  static const char letters[] = {
    ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'
  };
  const guint8 *plain = text, *const end = text + size_bytes;

  mill_buffer_append_byte (out, '"');
  for (const guint8 *at = text; at < end; at++)
    {
      /* U+0080 to U+009F, and U+2000 to U+20FF. */
      const gboolean is_wide = (*at == 0xc2 && at[1] < 0xa0) || (*at == 0xe2 && at[1] < 0x84);

      if (*at >= 0x20 && *at != '"' && *at != '\\' && *at != 0x7f && !is_wide)
        continue;

      const gunichar code = is_wide ? g_utf8_get_char ((const char *) at) : *at;
      char escape[6] = { '\\', code < sizeof letters && letters[code] ? letters[code] : 'u' };

      for (guint i = 0; i < 4; i++)
        escape[5 - i] = "0123456789ABCDEF"[(code >> 4 * i) & 15];
      mill_buffer_append (out, plain, (gsize) (at - plain));
      mill_buffer_append (out, escape, escape[1] == 'u' ? 6 : 2);
      plain = at + g_utf8_skip[*at];
    }
  mill_buffer_append (out, plain, (gsize) (end - plain));
  mill_buffer_append_byte (out, '"');
}

/* Takes the digits of a number's text, less the zeros around them, and returns the power of ten of
 * the first. */
static int
split_real (const char *text, char *digits, gsize *n_digits)
{
  int exponent = -1;
  gboolean is_fraction = FALSE;

  *n_digits = 0;
  for (; *text && *text != 'e'; text++)
    if (!g_ascii_isdigit (*text))
      is_fraction |= *text == '.';
    else if (*text == '0' && *n_digits == 0)
      exponent -= is_fraction;
    else
      {
        digits[(*n_digits)++] = *text;
        exponent += !is_fraction;
      }
  while (*n_digits > 1 && digits[*n_digits - 1] == '0')
    --*n_digits;
  return exponent + (*text ? (int) g_ascii_strtoll (text + 1, NULL, 10) : 0);
}

void
mill_avro_java_restyle_real (MillBuffer *out, gsize start, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE] = "", digits[G_ASCII_DTOSTR_BUF_SIZE];
  gsize n_digits;

  if (value == 0 || (fabs (value) >= 1e-3 && fabs (value) < 1e7))
    return;
  memcpy (text, out->data + start, out->size_bytes - start);

  int exponent = split_real (text, digits, &n_digits);

  /* There are two digits at least, and they are the nearest: 4.9E-324, where 5e-324 would do. */
  if (n_digits == 1)
    exponent = split_real (g_ascii_formatd (text, sizeof text, "%.1e", value), digits, &n_digits);
  if (n_digits == 1)
    digits[n_digits++] = '0';

  out->size_bytes = start + (value < 0);
  mill_buffer_append (out, digits, 1);
  mill_buffer_append_byte (out, '.');
  mill_buffer_append (out, digits + 1, n_digits - 1);
  mill_buffer_append_byte (out, 'E');
  mill_text_append_integer (out, exponent);
}

static int
compare_keys (const MillAvroJavaEntry *a, const MillAvroJavaEntry *b)
{
  if (a->key_bytes != b->key_bytes)
    return a->key_bytes < b->key_bytes ? -1 : 1;
  return memcmp (a->key, b->key, a->key_bytes);
}

static int
order_by_key (const void *x, const void *y)
{
  const MillAvroJavaEntry *a = x, *b = y;
  const int order = compare_keys (a, b);

  return order ? order : (a->key > b->key) - (a->key < b->key);
}

static int
order_by_hash (const void *x, const void *y)
{
  const MillAvroJavaEntry *a = x, *b = y;

  if (a->hash != b->hash)
    return a->hash < b->hash ? -1 : 1;
  return (a->key > b->key) - (a->key < b->key);
}

gsize
mill_avro_java_order_map (MillAvroJavaEntry *entries, gsize n_entries, gsize n_expected)
{
  gsize n_distinct = 1, n_buckets = 1;

  if (n_entries < 2)
    return n_entries;
  qsort (entries, n_entries, sizeof *entries, order_by_key);
  for (gsize i = 1; i < n_entries; i++)
    if (compare_keys (&entries[n_distinct - 1], &entries[i]) == 0)
      entries[n_distinct - 1].value = entries[i].value;
    else
      entries[n_distinct++] = entries[i];

  while (n_buckets < n_expected || n_buckets * 3 / 4 < n_distinct)
    n_buckets *= 2;
  for (MillAvroJavaEntry *entry = entries; entry < entries + n_distinct; entry++)
    {
      guint32 hash = 0;

      for (gsize i = 0; i < entry->key_bytes; i++)
        hash = hash * 31 + (guint32) (gint8) entry->key[i];
      entry->hash = (hash ^ hash >> 16) & (guint32) (n_buckets - 1);
    }
  qsort (entries, n_distinct, sizeof *entries, order_by_hash);
  return n_distinct;
}
