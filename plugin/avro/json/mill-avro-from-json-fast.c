/* Each function takes the position of a value, which is before the end and after any space. It
 * returns the position after the value, which may be a little past the end, or NULL. */

#include "config.h"

#include "mill-avro-from-json-private.h"
#include "mill-avro-wire.h"

/* Deeper values are left to the parser, which has the limit. */
#define MAX_DEPTH 64

/* Text of up to this many bytes is moved with one copy of that size. */
#define SHORT_BYTES 48

/* More are looked up in a table. */
#define FEW_SYMBOLS 16

#define ONES G_GUINT64_CONSTANT (0x0101010101010101)

typedef struct
{
  MillAvroJsonEncoder *encoder;
  MillAvroDatumStyle style;
  const char *end;
  MillBuffer *out;
  guint depth;
} Transcoder;

static inline const char *transcode (Transcoder *self, const MillAvroType *type, const char *at);

static inline const char *
skip_space (const Transcoder *self, const char *at)
{
  for (; at < self->end; at++)
    if (G_LIKELY ((guchar) *at > ' ') || (*at != ' ' && *at != '\n' && *at != '\t' && *at != '\r'))
      return at;
  return NULL;
}

/* Passes @sign and the space around it. Something must follow. */
static inline const char *
pass_sign (const Transcoder *self, const char *at, char sign)
{
  if (G_UNLIKELY (*at != sign) && (!(at = skip_space (self, at)) || *at != sign))
    return NULL;
  return skip_space (self, at + 1 + (at[1] == ' '));
}

static inline const char *
pass_close (const Transcoder *self, const char *at, char sign)
{
  return (at = skip_space (self, at)) && *at == sign ? at + 1 : NULL;
}

/* How many of the eight bytes of @word, from its first, are digits. */
static inline gsize
count_digits (guint64 word)
{
  const guint64 values = word ^ ONES * '0';

  return mill_avro_find_first_bit ((values | (values + ONES * 0x76)) & ONES * 0x80) / 8;
}

/* The number that the first @n digits of @word spell, where @n is 1 to 8. */
static inline guint64
join_digits (guint64 word, gsize n)
{
  word = (word & ONES * 0x0f) << (64 - 8 * n);
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return (word * 10000 + (word >> 32)) & 0xffffffff;
}

static inline guint64
load_word (const char *at)
{
  return mill_avro_load_word ((const guint8 *) at);
}

/* Through the parser and its nodes. */
static const char *
transcode_slowly (Transcoder *self, const MillAvroType *type, const char *at)
{
  const MillJsonNode *node = *at == '{' || *at == '['
                                 ? NULL
                                 : mill_json_read (&self->encoder->reader, &at, self->end, NULL);
  const char *fault;

  return node && mill_avro_json_encode_node (self->encoder, type, node, self->out, &fault, NULL)
             ? at
             : NULL;
}

static inline const char *
transcode_integer (Transcoder *self, const MillAvroType *type, const char *start)
{
  static const guint32 powers[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000 };
  const char *at = start + (*start == '-');
  const gsize n = count_digits (load_word (at)),
              n_more = n == 8 ? count_digits (load_word (at + 8)) : 0;

  if (G_UNLIKELY (n == 0 || n_more == 8 || at + n + n_more > self->end))
    return transcode_slowly (self, type, start);

  guint64 size = join_digits (load_word (at), n);
  if (n_more > 0)
    size = size * powers[n_more] + join_digits (load_word (at + 8), n_more);
  at += n + n_more;
  if (G_UNLIKELY (*at == '.' || (*at | 0x20) == 'e'
                  || (type->kind == MILL_AVRO_INT && size > G_MAXINT32)))
    return transcode_slowly (self, type, start);
  mill_avro_append_long (self->out, *start == '-' ? -(gint64) size : (gint64) size);
  return at;
}

/* There must be one at least. */
static inline const char *
pass_digits (const Transcoder *self, const char *start)
{
  const char *at = start;
  gsize n;

  do
    at += n = count_digits (load_word (at));
  while (n == 8 && at < self->end);
  return at > start && at <= self->end ? at : NULL;
}

static const char *
transcode_real (Transcoder *self, const MillAvroType *type, const char *start)
{
  const char *at = pass_digits (self, start + (*start == '-'));
  gpointer to = mill_buffer_reserve (self->out, sizeof (double));
  const gboolean is_float = type->kind == MILL_AVRO_FLOAT;
  union
  {
    double wide;
    float narrow;
  } value = { 0 };

  if (at && *at == '.')
    at = pass_digits (self, at + 1);
  if (!at || (*at | 0x20) == 'e')
    return transcode_slowly (self, type, start);
  if (!(is_float ? mill_json_parse_float (start, (gsize) (at - start), &value.narrow)
                 : mill_json_parse_double (start, (gsize) (at - start), &value.wide)))
    return NULL;
  memcpy (to, &value, sizeof value);
  self->out->size_bytes += is_float ? sizeof (float) : sizeof (double);
  return at;
}

/* The closing quote of a string with no escapes, or NULL. */
static inline const char *
find_plain_end (const Transcoder *self, const char *at)
{
  if (G_UNLIKELY (*at != '"'))
    return NULL;
  at = mill_json_find_special (at + 1, self->end);
  return at < self->end && *at == '"' ? at : NULL;
}

static inline const char *
transcode_string (Transcoder *self, const MillAvroType *type, const char *at)
{
  const char *quote = find_plain_end (self, at);

  if (!quote || G_UNLIKELY (self->encoder->options.checks_utf8))
    return transcode_slowly (self, type, at);

  const gsize size_bytes = (gsize) (quote - at - 1);

  mill_avro_append_long (self->out, (gint64) size_bytes);
  if (size_bytes > SHORT_BYTES)
    mill_buffer_append (self->out, at + 1, size_bytes);
  else
    {
      memcpy (mill_buffer_reserve (self->out, SHORT_BYTES), at + 1, SHORT_BYTES);
      self->out->size_bytes += size_bytes;
    }
  return quote + 1;
}

static inline guint
get_nibble (guchar hex_digit)
{
  return (hex_digit & 0xf) + 9 * (hex_digit >> 6);
}

/* Short bytes, such as a decimal's, whose only escapes are those of the form \u00XX. */
static const char *
transcode_bytes (Transcoder *self, const MillAvroType *type, const char *start)
{
  guint8 *to = mill_buffer_reserve (self->out, 1 + SHORT_BYTES), n = 0;
  const guchar *at = (const guchar *) start + 1;

  for (; *start == '"' && (const char *) at < self->end && n < SHORT_BYTES; n++)
    if (*at == '"')
      {
        if (type->logical == MILL_AVRO_DECIMAL && self->style == MILL_AVRO_DATUM_STYLE_NONE
            && mill_avro_decimal_looks_plain (type, to + 1, n))
          return NULL;
        to[0] = 2 * n;
        self->out->size_bytes += 1 + n;
        return (const char *) at + 1;
      }
    else if (*at >= ' ' && *at < 0x80 && *at != '\\')
      to[1 + n] = *at++;
    else if ((*at & 0xfe) == 0xc2 && (at[1] & 0xc0) == 0x80)
      to[1 + n] = (guint8) (at[0] << 6 | (at[1] & 0x3f)), at += 2;
    else if (memcmp (at, "\\u00", 4) == 0 && g_ascii_isxdigit (at[4]) && g_ascii_isxdigit (at[5]))
      to[1 + n] = (guint8) (get_nibble (at[4]) << 4 | get_nibble (at[5])), at += 6;
    else
      break;
  return transcode_slowly (self, type, start);
}

/* Passes @name in quotes. It has no character that needs an escape. */
static inline const char *
pass_name (const Transcoder *self, const char *at, const char *name, gsize size_bytes)
{
  if ((gsize) (self->end - at) < size_bytes + 2 || at[size_bytes + 1] != '"' || *at != '"')
    return NULL;
  /* Two comparisons of a fixed size, which overlap, cover most names with no call or loop. */
  const char *const text = at + 1, *const end = text + size_bytes;
  const gboolean is_same
      = size_bytes >= 4 && size_bytes <= 8
            ? memcmp (text, name, 4) == 0 && memcmp (end - 4, name + size_bytes - 4, 4) == 0
        : size_bytes >= 2 && size_bytes <= 4
            ? memcmp (text, name, 2) == 0 && memcmp (end - 2, name + size_bytes - 2, 2) == 0
            : memcmp (text, name, size_bytes) == 0;

  return is_same ? end + 1 : NULL;
}

/* Whether the string from @start to its closing @quote, which has no escapes, is @name. */
static inline gboolean
spells (const char *start, const char *quote, const char *name)
{
  for (start++; start < quote && *name && *start == *name; start++)
    name++;
  return start == quote && !*name;
}

static const char *
transcode_enum (Transcoder *self, const MillAvroType *type, const char *start)
{
  const char *quote = type->n_members <= FEW_SYMBOLS ? find_plain_end (self, start) : NULL;

  for (guint i = 0; quote && i < type->n_members; i++)
    if (spells (start, quote, type->symbols[i]))
      {
        mill_avro_append_long (self->out, i);
        return quote + 1;
      }
  return transcode_slowly (self, type, start);
}

static const char *
transcode_record (Transcoder *self, const MillAvroType *type, const char *at)
{
  const MillAvroField *const end = type->fields + type->n_members;
  char sign = '{';

  if (type->n_members == 0)
    return (at = pass_sign (self, at, '{')) ? pass_close (self, at, '}') : NULL;
  for (const MillAvroField *field = type->fields; field < end; field++, sign = ',')
    if (!field->plain_name_bytes || !(at = pass_sign (self, at, sign))
        || !(at = pass_name (self, at, field->name, field->plain_name_bytes))
        || !(at = pass_sign (self, at, ':')) || !(at = transcode (self, field->type, at)))
      return NULL;
  return pass_close (self, at, '}');
}

static const char *
transcode_collection (Transcoder *self, const MillAvroType *type, const char *at)
{
  static const MillAvroType key = { .kind = MILL_AVRO_STRING, .declared = &key };
  const gboolean is_map = type->kind == MILL_AVRO_MAP;
  const char close = is_map ? '}' : ']', *after = NULL;
  const gsize start = self->out->size_bytes;
  gint64 count = 0;

  if (!(at = pass_sign (self, at, is_map ? '{' : '[')))
    return NULL;
  for (; !(after = pass_close (self, at, close)); count++)
    if ((count > 0 && !(at = pass_sign (self, at, ',')))
        || (is_map
            && !((at = transcode_string (self, &key, at)) && (at = pass_sign (self, at, ':'))))
        || !(at = transcode (self, type->item, at)))
      return NULL;
  if (count > 0)
    mill_avro_insert_long (self->out, start, count);
  mill_buffer_append_byte (self->out, 0);
  return after;
}

static const char *
transcode_union (Transcoder *self, const MillAvroType *type, const char *start)
{
  const char *at, *name, *quote;

  if (*start != '{' || self->style == MILL_AVRO_DATUM_STYLE_PLAIN)
    {
      /* With no wrapper, the only choice that needs no trial is between null and one other. */
      if (type->n_members != 2
          || (type->branches[0]->kind == MILL_AVRO_NULL)
                 == (type->branches[1]->kind == MILL_AVRO_NULL))
        return transcode_slowly (self, type, start);

      const guint index = (type->branches[1]->kind == MILL_AVRO_NULL) == (*start == 'n');
      mill_avro_append_long (self->out, index);
      return transcode (self, type->branches[index], start);
    }

  if (!(name = pass_sign (self, start, '{')) || !(quote = find_plain_end (self, name))
      || !(at = pass_sign (self, quote + 1, ':')))
    return NULL;
  for (guint i = 0; i < type->n_members; i++)
    if (spells (name, quote, mill_avro_type_get_label (type->branches[i])))
      {
        mill_avro_append_long (self->out, i);
        return (at = transcode (self, type->branches[i], at)) ? pass_close (self, at, '}') : NULL;
      }
  return NULL;
}

G_GNUC_NO_INLINE static const char *
transcode_nested (Transcoder *self, const MillAvroType *type, const char *at)
{
  if (++self->depth > MAX_DEPTH)
    return NULL;
  at = type->kind == MILL_AVRO_RECORD  ? transcode_record (self, type, at)
       : type->kind == MILL_AVRO_UNION ? transcode_union (self, type, at)
                                       : transcode_collection (self, type, at);
  self->depth--;
  return at;
}

static inline __attribute__ ((always_inline)) const char *
transcode (Transcoder *self, const MillAvroType *type, const char *at)
{
  if (G_UNLIKELY (self->style == MILL_AVRO_DATUM_STYLE_PLAIN)
      && (type->logical != MILL_AVRO_PLAIN || type->is_marked || type->kind == MILL_AVRO_BYTES))
    return transcode_slowly (self, type, at);

  switch (type->kind)
    {
    case MILL_AVRO_NULL:
      return memcmp (at, "null", 4) == 0 ? at + 4 : NULL;
    case MILL_AVRO_BOOLEAN:
      mill_buffer_append_byte (self->out, *at == 't');
      return memcmp (at, "true", 4) == 0 ? at + 4 : memcmp (at, "false", 5) == 0 ? at + 5 : NULL;
    case MILL_AVRO_INT:
    case MILL_AVRO_LONG:
      return transcode_integer (self, type, at);
    case MILL_AVRO_FLOAT:
    case MILL_AVRO_DOUBLE:
      return transcode_real (self, type, at);
    case MILL_AVRO_STRING:
      return transcode_string (self, type, at);
    case MILL_AVRO_ENUM:
      return transcode_enum (self, type, at);
    case MILL_AVRO_BYTES:
      return transcode_bytes (self, type, at);
    case MILL_AVRO_FIXED:
      return transcode_slowly (self, type, at);
    default:
      return transcode_nested (self, type, at);
    }
}

const char *
mill_avro_json_encode_fast (MillAvroJsonEncoder *encoder,
                            const MillAvroType *type,
                            const char *text,
                            const char *end,
                            MillBuffer *out)
{
  Transcoder self = { encoder, encoder->style, end, out };
  const gsize start = out->size_bytes;
  const char *at = skip_space (&self, text);

  if (at && (at = transcode (&self, type, at)) && at <= end)
    return at;
  out->size_bytes = start;
  return NULL;
}
