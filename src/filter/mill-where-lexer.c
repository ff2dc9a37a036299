#include "config.h"

#include "mill-where-lexer.h"

#include <glib/gi18n-lib.h>

static gboolean
is_space (const char *at)
{
  return g_unichar_isspace (g_utf8_get_char (at));
}

/* Old files have names with `-` and `$`, and an expression has no arithmetic. */
static gboolean
is_in_name (const char *at)
{
  return *at & 0x80 ? !is_space (at) : g_ascii_isalnum (*at) || (*at && strchr ("_-$@.", *at));
}

/* Each of these returns the end of what starts at @at, or NULL if it is never closed. */

static const char *
skip_variable (const char *at)
{
  const char *close = strchr (at, '}');

  return close ? close + 1 : NULL;
}

/* Inside a path, quotes follow the path's rule: a backslash takes the next character. */
static const char *
skip_brackets (const char *at)
{
  gsize depth = 0;
  char quote = '\0';

  for (; *at; at++)
    if (quote && *at == '\\' && at[1])
      at++;
    else if (quote)
      quote = (char) (*at == quote ? '\0' : quote);
    else if (*at == '\'' || *at == '"')
      quote = *at;
    else if (*at == '[')
      depth++;
    else if (*at == ']' && --depth == 0)
      return at + 1;
  return NULL;
}

static const char *
skip_path (const char *at)
{
  gboolean has_dot = FALSE;

  while (at)
    if (*at == '[')
      at = skip_brackets (at);
    else if (at[0] == '$' && at[1] == '{')
      at = skip_variable (at);
    else if (has_dot && at[0] == '(' && at[1] == ')')
      at += 2;
    else if (is_in_name (at))
      {
        has_dot |= *at == '.';
        at = g_utf8_next_char (at);
      }
    else
      break;
  return at;
}

static const char *
skip_text (const char *at)
{
  while (at && *at == '\'')
    {
      at = strchr (at + 1, '\'');
      at = at ? at + 1 : NULL;
    }
  return at;
}

/* Returns NULL if no number starts here. */
static const char *
skip_number (const char *at)
{
  const char *digits = at + (*at == '-' || *at == '+');

  if (!g_ascii_isdigit (digits[*digits == '.']))
    return NULL;
  at = digits + strspn (digits, G_CSET_DIGITS);
  if (*at == '.')
    at += 1 + strspn (at + 1, G_CSET_DIGITS);
  if (*at != 'e' && *at != 'E')
    return at;
  digits = at + 1 + (at[1] == '-' || at[1] == '+');
  return g_ascii_isdigit (*digits) ? digits + strspn (digits, G_CSET_DIGITS) : at;
}

static const char *
skip_symbol (const char *at)
{
  static const char *const symbols[]
      = { "<=", ">=", "<>", "!=", "==", "<", ">", "=", "(", ")", "," };

  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (g_str_has_prefix (at, symbols[i]))
      return at + strlen (symbols[i]);
  return NULL;
}

const char *
mill_token_read (MillToken *token, const char *at)
{
  while (is_space (at))
    at = g_utf8_next_char (at);
  *token = (MillToken){ MILL_TOKEN_END, at, at };
  if (!*at)
    return NULL;

  token->kind = MILL_TOKEN_SYMBOL;
  if ((token->end = skip_symbol (at)))
    return NULL;

  token->kind = MILL_TOKEN_NUMBER;
  if ((token->end = skip_number (at)))
    return is_in_name (token->end) || *token->end == ':' || *token->end == '/'
               ? _ ("a value that is no plain number goes in single quotes")
               : NULL;

  token->kind = MILL_TOKEN_TEXT;
  if (*at == '\'')
    return (token->end = skip_text (at)) ? NULL : _ ("this quote is never closed");
  if (*at == '"' || *at == '`' || g_str_has_prefix (at, "‘") || g_str_has_prefix (at, "“"))
    return _ ("text goes in single quotes, and an unusual name in brackets: ['first name']");

  token->kind = MILL_TOKEN_WORD;
  if (!(token->end = skip_path (at)))
    return _ ("a bracket in this path is never closed");
  if (g_str_has_prefix (at, "${") && token->end == skip_variable (at))
    token->kind = MILL_TOKEN_VARIABLE;
  return token->end == at || *at == '-'
             ? _ ("this sign has no meaning here; tests are joined by “and” and “or”")
             : NULL;
}

gboolean
mill_token_is (const MillToken *token, const char *word)
{
  return (gsize) (token->end - token->start) == strlen (word)
         && g_ascii_strncasecmp (token->start, word, strlen (word)) == 0;
}
