#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-error-path.h"
#include "mill-error.h"
#include "mill-json-reader.h"
#include "mill-limits.h"
#include "mill-message.h"

typedef struct
{
  MillJsonReader *json;
  const char *end;
  GError **error;
  GString *error_path;
} Parser;

/* Each parse function returns the position after what it read, or NULL. */

static const char *
fail (Parser *parser, const char *at, const char *message)
{
  parser->json->fault = at;
  parser->json->is_cut_short = at >= parser->end;
  g_set_error_literal (parser->error, MILL_ERROR, MILL_ERROR_DATA,
                       at >= parser->end ? _ ("the JSON text ends too early") : message);
  return NULL;
}

static const char *
fail_unexpected (Parser *parser, const char *at, const char *expected)
{
  /* An open comment, or the start of a word, may yet be completed. */
  const gsize left = (gsize) (parser->end - at);
  const gboolean may_go_on = left < strlen ("-Infinity") || (at[0] == '/' && at[1] == '*');
  const char *line_end = memchr (at, '\n', MIN (left, 20));
  g_autofree char *found
      = mill_message_quote (at, line_end ? line_end - at : (gssize) MIN (left, 20));
  /* Translators: the first %s is something like “a value”, the second is quoted text. */
  g_autofree char *message
      = g_strdup_printf (_ ("expected %s in the JSON text, found %s"), expected, found);

  fail (parser, at,
        left > 0 && parser->json->refuses_comments && (*at == '/' || *at == '#')
            ? _ ("JSON has no comments")
            : message);
  parser->json->is_cut_short = may_go_on;
  return NULL;
}

static const char *
skip_long_space (const char *at, const char *end, gboolean refuses_comments)
{
  while (at < end)
    {
      const char *close;

      if (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
      else if (end - at >= 3 && memcmp (at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
      else if (*at != '/' || end - at < 2 || refuses_comments)
        break;
      else if (at[1] == '/')
        at = (close = memchr (at, '\n', (gsize) (end - at))) ? close : end;
      else if (at[1] == '*' && (close = memmem (at + 2, (gsize) (end - at - 2), "*/", 2)))
        at = close + 2;
      else
        break;
    }
  return at;
}

const char *
mill_json_skip_space (const char *at, const char *end)
{
  return skip_long_space (at, end, FALSE);
}

static inline const char *
skip_space (const Parser *parser, const char *at)
{
  const char *const end = parser->end;

  at += at < end && *at == ' ';
  if (G_LIKELY (at < end && (signed char) *at > ' ' && *at != '/'))
    return at;
  return skip_long_space (at, end, parser->json->refuses_comments);
}

static inline MillJsonNode *
add_node (Parser *parser, MillJsonKind kind, const char *text, gsize length)
{
  MillBuffer *nodes = &parser->json->nodes;
  MillJsonNode *node = (gpointer) mill_buffer_reserve (nodes, sizeof *node);

  nodes->size_bytes += sizeof *node;
  *node = (MillJsonNode){ text, (guint32) length, 1, (guint8) kind, FALSE };
  return node;
}

static const char *
parse_escape (Parser *parser, const char *at)
{
  if (at + 1 == parser->end)
    return fail (parser, parser->end, NULL);
  if (at[1] != 'u')
    return at[1] != '\0' && strchr ("\"\\/bfnrt", at[1])
               ? at + 2
               : fail (parser, at, _ ("JSON has no such escape; write a backslash as \\\\"));
  for (int i = 2; i < 6; i++)
    if (at + i == parser->end || !g_ascii_isxdigit (at[i]))
      return fail (parser, at + i, _ ("\\u needs four hexadecimal digits"));
  return at + 6;
}

static inline const char *
parse_string (Parser *parser, const char *quote)
{
  const char *at = quote + 1;
  gboolean has_escapes = FALSE;

  while ((at = mill_json_find_special (at, parser->end)) == parser->end || *at != '"')
    {
      if (at == parser->end || *at == '\n')
        return fail (parser, at, _ ("a JSON string is not closed on its line"));
      if (!(at = parse_escape (parser, at)))
        return NULL;
      has_escapes = TRUE;
    }
  add_node (parser, MILL_JSON_STRING, quote + 1, (gsize) (at - quote - 1))->has_escapes
      = has_escapes;
  return at + 1;
}

static inline const char *
parse_digits (Parser *parser, const char *start)
{
  const char *at = start;

  while (at < parser->end && (guchar) (*at - '0') < 10)
    at++;
  return at > start ? at : fail_unexpected (parser, at, _ ("a digit"));
}

static const char *
parse_number (Parser *parser, const char *start)
{
  const char *const end = parser->end;
  const char *at = parse_digits (parser, start + (*start == '-'));
  const char *const integer_end = at;

  if (at && at < end && *at == '.')
    at = parse_digits (parser, at + 1);
  if (at && at < end && (*at | 0x20) == 'e')
    at = parse_digits (parser, at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-')));
  if (at)
    add_node (parser, at == integer_end ? MILL_JSON_INTEGER : MILL_JSON_REAL, start,
              (gsize) (at - start));
  return at;
}

static const char *
parse_word (Parser *parser, const char *at)
{
  static const struct
  {
    const char *text;
    gsize length;
    MillJsonKind kind;
  } words[] = {
    { "null", 4, MILL_JSON_NULL },     { "true", 4, MILL_JSON_TRUE },
    { "false", 5, MILL_JSON_FALSE },   { "NaN", 3, MILL_JSON_REAL },
    { "Infinity", 8, MILL_JSON_REAL }, { "-Infinity", 9, MILL_JSON_REAL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if ((gsize) (parser->end - at) >= words[i].length && *at == words[i].text[0]
        && memcmp (at, words[i].text, words[i].length) == 0)
      {
        add_node (parser, words[i].kind, at, words[i].length);
        return at + words[i].length;
      }
  if (parser->end - at >= 2 && (memcmp (at, "\xff\xfe", 2) == 0 || memcmp (at, "\xfe\xff", 2) == 0))
    return fail (parser, at, _ ("the text is UTF-16; save it as UTF-8"));
  return fail_unexpected (parser, at, _ ("a value"));
}

static const char *parse_container (Parser *parser, const char *at, guint depth);

static inline const char *
parse_value (Parser *parser, const char *at, guint depth)
{
  at = skip_space (parser, at);
  if (at == parser->end)
    return fail (parser, at, NULL);
  if (*at == '"')
    return parse_string (parser, at);
  if (*at == '{' || *at == '[')
    return parse_container (parser, at, depth + 1);
  if ((guchar) (*at - '0') < 10 || (*at == '-' && (at + 1 == parser->end || at[1] != 'I')))
    return parse_number (parser, at);
  return parse_word (parser, at);
}

static inline const char *
parse_member_name (Parser *parser, const char *at)
{
  at = skip_space (parser, at);
  if (at == parser->end || *at != '"')
    return fail_unexpected (parser, at, _ ("a name in straight double quotes"));
  if (!(at = parse_string (parser, at)))
    return NULL;
  at = skip_space (parser, at);
  return at < parser->end && *at == ':' ? at + 1 : fail_unexpected (parser, at, "“:”");
}

/* Adds the child that failed to the path. For a member, @name_offset is that of its name's node. */
static const char *
fail_child (Parser *parser, gboolean is_member, gsize name_offset, guint32 index)
{
  if (is_member)
    {
      g_autofree char *name
          = mill_json_node_dup_string ((gconstpointer) (parser->json->nodes.data + name_offset));
      mill_error_path_prepend_field (&parser->error_path, name);
    }
  else
    mill_error_path_prepend_index (&parser->error_path, index);
  return NULL;
}

static const char *
parse_container (Parser *parser, const char *at, guint depth)
{
  const gboolean is_object = *at == '{';
  const char close = is_object ? '}' : ']';
  MillBuffer *nodes = &parser->json->nodes;
  const gsize first = nodes->size_bytes;
  const char *next = NULL;
  guint32 length = 0;

  if (depth > MILL_LIMIT_DOCUMENT_DEPTH)
    {
      g_autofree char *message = g_strdup_printf (
          _ ("the JSON text nests deeper than the limit of %d levels"), MILL_LIMIT_DOCUMENT_DEPTH);
      return fail (parser, at, message);
    }

  add_node (parser, is_object ? MILL_JSON_OBJECT : MILL_JSON_ARRAY, at, 0);
  at = skip_space (parser, at + 1);
  for (; at == parser->end || *at != close; length++)
    {
      if (length > 0 && (at == parser->end || *at++ != ','))
        return fail_unexpected (parser, at - (at != parser->end),
                                is_object ? _ ("“,” or “}”") : _ ("“,” or “]”"));
      if (length > 0 && (next = skip_space (parser, at)) < parser->end && *next == close)
        return fail (parser, at - 1, _ ("JSON has no comma after the last item"));
      at = length > 0 ? next : at;

      const gsize child = nodes->size_bytes;
      if (is_object && !(at = parse_member_name (parser, at)))
        return NULL;
      if (!(at = parse_value (parser, at, depth)))
        return fail_child (parser, is_object, child, length);
      at = skip_space (parser, at);
    }

  MillJsonNode *node = (gpointer) (nodes->data + first);
  node->length = length;
  node->n_nodes = (guint32) ((nodes->size_bytes - first) / sizeof *node);
  return at + 1;
}

const MillJsonNode *
mill_json_read (MillJsonReader *json, const char **cursor, const char *end, GError **error)
{
  Parser parser = { json, end, error };

  json->nodes.size_bytes = 0;
  json->is_cut_short = FALSE;

  const char *after = parse_value (&parser, *cursor, 0);
  if (!after)
    {
      mill_error_path_finish (&parser.error_path, error);
      return NULL;
    }
  *cursor = after;
  return (gconstpointer) json->nodes.data;
}

const MillJsonNode *
mill_json_read_whole (MillJsonReader *json, const char *text, gsize size_bytes, GError **error)
{
  Parser parser = { json, text + size_bytes, error };
  const MillJsonNode *root = mill_json_read (json, &text, parser.end, error);

  if (root && (text = skip_space (&parser, text)) != parser.end)
    {
      fail_unexpected (&parser, text, _ ("nothing after the first value"));
      return NULL;
    }
  return root;
}

void
mill_json_reader_clear (MillJsonReader *json)
{
  mill_buffer_clear (&json->nodes);
}

void
mill_json_prefix_error (GError **error, const char *text, guint64 first_line, const char *at)
{
  unsigned long long line = first_line, column = 1;

  if (at - text >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0)
    text += 3;
  for (; text < at; text++)
    {
      column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
      line += *text == '\n';
    }
  g_prefix_error (error, _ ("line %llu, column %llu: "), line, column);
}

static gunichar
read_hex (const char *at)
{
  gunichar value = 0;

  for (int i = 0; i < 4; i++)
    value = value * 16 + (gunichar) (at[i] <= '9' ? at[i] - '0' : (at[i] | 0x20) - 'a' + 10);
  return value;
}

void
mill_json_node_append_string (const MillJsonNode *string, MillBuffer *out)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *at = string->text, *const end = at + string->length;

  if (!string->has_escapes)
    {
      mill_buffer_append (out, at, string->length);
      return;
    }

  /* No escape is shorter than what it stands for. */
  char *to = (char *) mill_buffer_reserve (out, string->length);
  while (at < end)
    if (*at != '\\')
      *to++ = *at++;
    else if (at[1] != 'u')
      {
        *to++ = meanings[strchr (letters, at[1]) - letters];
        at += 2;
      }
    else
      {
        gunichar code = read_hex (at + 2);

        at += 6;
        if (code >> 10 == 0xd800 >> 10 && end - at >= 6 && at[0] == '\\' && at[1] == 'u'
            && read_hex (at + 2) >> 10 == 0xdc00 >> 10)
          {
            code = 0x10000 + ((code & 0x3ff) << 10) + (read_hex (at + 2) & 0x3ff);
            at += 6;
          }
        if (code >= 0xd800 && code <= 0xdfff)
          *to++ = '\xff';
        else
          to += g_unichar_to_utf8 (code, to);
      }
  mill_buffer_set_end (out, to);
}

char *
mill_json_node_dup_string (const MillJsonNode *string)
{
  g_auto (MillBuffer) text = { 0 };

  if (!string->has_escapes)
    return g_utf8_make_valid (string->text, string->length);
  mill_json_node_append_string (string, &text);
  return g_utf8_make_valid ((const char *) text.data, (gssize) text.size_bytes);
}

gboolean
mill_json_node_is_standard (const MillJsonNode *node)
{
  if (node->kind == MILL_JSON_INTEGER || node->kind == MILL_JSON_REAL)
    {
      const guint32 first = node->text[0] == '-';

      return node->text[first] == '0'
                 ? first + 1 == node->length || !g_ascii_isdigit (node->text[first + 1])
                 : g_ascii_isdigit (node->text[first]);
    }
  if (node->kind != MILL_JSON_STRING)
    return TRUE;
  for (guint32 i = 0; i < node->length; i++)
    if ((guchar) node->text[i] < ' ')
      return FALSE;
  return g_utf8_validate_len (node->text, node->length, NULL);
}

char *
mill_json_node_describe (const MillJsonNode *node)
{
  if (node->kind == MILL_JSON_OBJECT)
    return g_strdup (_ ("an object"));
  if (node->kind == MILL_JSON_ARRAY)
    return g_strdup (_ ("a list"));
  if (node->kind == MILL_JSON_STRING)
    return mill_message_quote (node->text, node->length);
  return g_strndup (node->text, MIN (node->length, 60));
}

gboolean
mill_json_node_equals (const MillJsonNode *string, const char *text)
{
  if (!string->has_escapes)
    return strlen (text) == string->length && memcmp (text, string->text, string->length) == 0;

  g_autofree char *plain = mill_json_node_dup_string (string);
  return strcmp (plain, text) == 0;
}

const MillJsonNode *
mill_json_node_get_member (const MillJsonNode *object, const char *name)
{
  const MillJsonNode *found = NULL, *key = object + 1;

  if (object->kind != MILL_JSON_OBJECT)
    return NULL;
  for (guint32 i = 0; i < object->length; i++, key = mill_json_node_next (key + 1))
    if (mill_json_node_equals (key, name))
      found = key + 1;
  return found;
}

gboolean
mill_json_node_get_integer (const MillJsonNode *node, gint64 *value)
{
  double real;

  if (node->kind == MILL_JSON_INTEGER)
    {
      const gboolean is_negative = node->text[0] == '-';
      guint64 size = 0;

      for (guint32 i = is_negative; i < node->length; i++)
        if (__builtin_mul_overflow (size, 10, &size)
            || __builtin_add_overflow (size, node->text[i] - '0', &size))
          return FALSE;
      *value = (gint64) (is_negative ? -size : size);
      return size <= (guint64) G_MAXINT64 + is_negative;
    }

  /* Some writers spell 5 as 5.0. Up to 15 digits, a double tells whether it is whole. */
  if (node->kind != MILL_JSON_REAL || node->length > 16
      || !mill_json_parse_double (node->text, node->length, &real) || !(fabs (real) < 1e15)
      || real != trunc (real))
    return FALSE;
  *value = (gint64) real;
  return TRUE;
}
