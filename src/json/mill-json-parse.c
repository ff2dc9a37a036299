#include "config.h"

#include "mill-json.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-limits.h"

/* Checks the text before json-glib builds its nodes. On failure @pos is at the fault. */
typedef struct
{
  /* In valid UTF-8 that ends with its only NUL. */
  const char *pos;
  guint depth;
} Scanner;

#define JSON_SPACE " \t\r\n"

/* The code of a `\uXXXX` at @pos, or -1. */
static int
read_code (const char *pos)
{
  int code = 0;

  if (!g_str_has_prefix (pos, "\\u"))
    return -1;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (pos[i]))
        return -1;
      code = code * 16 + g_ascii_xdigit_value (pos[i]);
    }
  return code;
}

static gboolean
scan_escape (Scanner *scanner, GError **error)
{
  const int code = read_code (scanner->pos);

  if (scanner->pos[1] && strchr ("\"\\/bfnrt", scanner->pos[1]))
    scanner->pos += 2;
  else if (code < 0)
    return mill_fail (error, _ ("JSON has no such escape; write a backslash as \\\\"));
  else if (code == 0)
    return mill_fail (error, _ ("a text cannot hold \\u0000"));
  else if ((code & 0xf800) != 0xd800)
    scanner->pos += 6;
  else if (code < 0xdc00 && (read_code (scanner->pos + 6) & 0xfc00) == 0xdc00)
    scanner->pos += 12;
  else
    return mill_fail (error, _ ("this escape is half of a surrogate pair"));
  return TRUE;
}

static gboolean
scan_string (Scanner *scanner, GError **error)
{
  const char *start = scanner->pos++;

  while (*(scanner->pos += strcspn (scanner->pos, "\"\\\n")) == '\\')
    if (!scan_escape (scanner, error))
      return FALSE;
  if (*scanner->pos != '"')
    {
      scanner->pos = start;
      return mill_fail (error, _ ("this text has no closing quote on its line"));
    }

  scanner->pos++;
  return TRUE;
}

static gboolean
scan_word (Scanner *scanner, GError **error)
{
  static const char *const literals[] = { "true", "false", "null", NULL };
  const gsize size_bytes = strcspn (scanner->pos, JSON_SPACE ",:[]{}\"");
  g_autofree char *word = g_strndup (scanner->pos, size_bytes);

  if (!g_strv_contains (literals, word))
    {
      const char *digits = word + (*word == '-');
      char *end;

      g_ascii_strtod (word, &end);
      /* json-glib would take 010 as octal and 0x10 as hexadecimal. */
      if (*end || !g_ascii_isdigit (*digits) || (*digits == '0' && !strchr (".eE", digits[1])))
        return mill_fail_quoting (error, _ ("%s is not JSON; text goes in straight double quotes"),
                                  word);
      if (strpbrk (word, ".eE")
              ? errno == ERANGE
              : !g_ascii_string_to_signed (word, 10, G_MININT64, G_MAXINT64, NULL, NULL))
        return mill_fail_quoting (error, _ ("the number %s does not fit in 64 bits"), word);
    }
  scanner->pos += size_bytes;
  return TRUE;
}

static char
peek (Scanner *scanner)
{
  scanner->pos += strspn (scanner->pos, JSON_SPACE);
  return *scanner->pos;
}

static gboolean
fail_expecting (Scanner *scanner, const char *message, GError **error)
{
  if (*scanner->pos == '/' || *scanner->pos == '#')
    message = _ ("JSON has no comments");
  return mill_fail (error, "%s", *scanner->pos ? message : _ ("the text ends too early"));
}

static gboolean
scan_name (Scanner *scanner, GHashTable *names, GError **error)
{
  const char *start = scanner->pos;
  g_autofree char *name = NULL;

  if (*start != '"')
    return fail_expecting (scanner, _ ("a member's name belongs here, in straight double quotes"),
                           error);
  if (!scan_string (scanner, error))
    return FALSE;
  name = g_strndup (start + 1, (gsize) (scanner->pos - start - 2));
  if (!g_hash_table_add (names, g_strdup (name)))
    {
      scanner->pos = start;
      return mill_fail_quoting (error, _ ("the member %s comes twice"), name);
    }
  if (peek (scanner) != ':')
    return fail_expecting (scanner, _ ("a colon belongs here"), error);
  scanner->pos++;
  return TRUE;
}

static gboolean scan_value (Scanner *scanner, GError **error);

static gboolean
scan_container (Scanner *scanner, GError **error)
{
  const char close = *scanner->pos == '{' ? '}' : ']';
  g_autoptr (GHashTable) names
      = close == '}' ? g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) : NULL;

  if (++scanner->depth > MILL_LIMIT_DOCUMENT_DEPTH)
    return mill_fail (error, _ ("the nesting passes the limit of %d levels"),
                      MILL_LIMIT_DOCUMENT_DEPTH);

  for (scanner->pos++; peek (scanner) != close;)
    {
      const char *comma;

      if ((names && !scan_name (scanner, names, error)) || !scan_value (scanner, error))
        return FALSE;
      if (peek (scanner) == close)
        break;
      if (*scanner->pos != ',')
        return fail_expecting (
            scanner, names ? _ ("a comma or } belongs here") : _ ("a comma or ] belongs here"),
            error);
      comma = scanner->pos++;
      if (peek (scanner) == close)
        {
          scanner->pos = comma;
          return mill_fail (error, _ ("JSON has no comma after the last item"));
        }
    }
  scanner->pos++;
  scanner->depth--;
  return TRUE;
}

static gboolean
scan_value (Scanner *scanner, GError **error)
{
  const char first = peek (scanner);

  if (first == '{' || first == '[')
    return scan_container (scanner, error);
  if (first == '"')
    return scan_string (scanner, error);
  if (!first || strchr (",:]}/#", first))
    return fail_expecting (scanner, _ ("a value belongs here"), error);
  return scan_word (scanner, error);
}

static gboolean
scan (Scanner *scanner, GError **error)
{
  return scan_value (scanner, error)
         && (!peek (scanner)
             || fail_expecting (scanner, _ ("there is more text after the end of the JSON"),
                                error));
}

static void
add_position (GError **error, const char *text, const char *fault)
{
  guint line = 1, column = 1;

  for (; text < fault; text = g_utf8_next_char (text))
    {
      line += *text == '\n';
      column = *text == '\n' ? 1 : column + 1;
    }
  g_prefix_error (error, _ ("line %u, column %u: "), line, column);
}

static JsonNode *
parse_scanned (const char *text, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) fault = NULL;

  if (json_parser_load_from_data (parser, text, -1, &fault))
    return json_node_copy (json_parser_get_root (parser));
  mill_fail (error, "%s", fault->message);
  return NULL;
}

JsonNode *
mill_json_parse (const char *text, gsize size_bytes, GError **error)
{
  const gsize mark_bytes = size_bytes >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  g_autofree char *body = g_strndup (size_bytes ? text + mark_bytes : "", size_bytes - mark_bytes);
  Scanner scanner = { body };
  const char *invalid;

  if (!g_utf8_validate_len (body, size_bytes - mark_bytes, &invalid))
    {
      mill_fail (error, _ ("the text is not UTF-8; save it in that encoding"));
      add_position (error, body, invalid);
      return NULL;
    }
  if (!scan (&scanner, error))
    {
      add_position (error, body, scanner.pos);
      return NULL;
    }
  return parse_scanned (body, error);
}
