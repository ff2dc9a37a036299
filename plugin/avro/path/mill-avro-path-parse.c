#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-path.h"
#include "mill-error.h"
#include "mill-flatten.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-text.h"

typedef struct
{
  const MillAvroScope *scope;
  /* The indexed values, and the brackets that were met and could be filled. */
  GPtrArray *values;
  guint n_brackets;
  /* Brackets in quotes name fields, so they are filled only where the path has no others. */
  gboolean fills_quoted;
  GError **error;
} Parser;

static gboolean
parse_steps (Parser *parser, MillAvroPath *path, const char *at, gboolean in_filter);

static gboolean
fail (Parser *parser, const char *message)
{
  g_set_error_literal (parser->error, MILL_ERROR, MILL_ERROR_SETTINGS, message);
  return FALSE;
}

static gboolean
fail_unsupported (Parser *parser, const char *text)
{
  g_autofree char *quoted = mill_message_quote (text, -1);

  g_set_error (parser->error, MILL_ERROR, MILL_ERROR_SETTINGS,
               _ ("the expression %s is not supported"), quoted);
  return FALSE;
}

static gboolean
is_quote (char c)
{
  return c == '\'' || c == '"';
}

/* After the closing quote, or NULL. */
static const char *
skip_quoted (const char *at)
{
  const char quote = *at++;

  for (; *at && *at != quote; at++)
    at += at[0] == '\\' && at[1];
  return *at ? at + 1 : NULL;
}

static char *
unquote (const char *at)
{
  const char *end = skip_quoted (at) - 1;
  GString *text = g_string_new (NULL);

  for (at++; at < end; at++)
    g_string_append_c (text, *(at += *at == '\\'));
  return g_string_free (text, FALSE);
}

static gboolean
is_one_quoted (const char *text)
{
  const char *end = is_quote (*text) ? skip_quoted (text) : NULL;

  return end && !*end;
}

/* The first of @stops that is outside a variable, or the end. */
static const char *
find_plain (const char *at, const char *stops)
{
  for (const char *close; *at && !strchr (stops, *at); at++)
    if (at[0] == '$' && at[1] == '{' && (close = strchr (at, '}')))
      at = close;
  return at;
}

/* The first of @stops that is outside quotes and inner brackets, or the end. */
static const char *
find_outer (const char *at, const char *stops)
{
  for (guint depth = 0; *at && (depth > 0 || !strchr (stops, *at));)
    {
      const char *after = is_quote (*at) ? skip_quoted (at) : NULL;

      depth += (*at == '[') - (*at == ']' && depth > 0);
      at = after ? after : at + 1;
    }
  return at;
}

static MillAvroPathSegment *
add_step (MillAvroPath *path, MillAvroPathSegmentKind kind, char *text)
{
  path->steps = g_renew (MillAvroPathSegment, path->steps, path->n_steps + 1);
  path->steps[path->n_steps] = (MillAvroPathSegment){ .kind = kind, .text = text };
  return &path->steps[path->n_steps++];
}

/* Puts in the variables that are the same for every row, and leaves the lookups as parts. */
static gboolean
set_key (Parser *parser, MillAvroPathSegment *step, const char *at)
{
  const MillAvroScope *scope = parser->scope;
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_autoptr (GString) literal = g_string_new (NULL);
  gboolean has_lookup = FALSE;

  for (const char *open, *close; (open = strstr (at, "${")); at = close + 1)
    {
      if (!(close = strchr (open, '}')))
        {
          if (scope->flags & MILL_AVRO_LENIENT_VARIABLES)
            break;
          return fail (parser, _ ("“${” is not closed"));
        }

      g_autofree char *name = g_strndup (open + 2, (gsize) (close - open - 2));
      const char *value;

      if (scope->flags & MILL_AVRO_LENIENT_VARIABLES)
        g_strdelimit (name, ".", '_');
      g_string_append_len (literal, at, open - at);
      if (scope->lookups && g_strv_contains (scope->lookups, name))
        {
          g_strv_builder_add_many (parts, literal->str, name, NULL);
          g_string_truncate (literal, 0);
          has_lookup = TRUE;
        }
      else if (scope->get_variable && (value = scope->get_variable (scope->user_data, name)))
        g_string_append (literal, value);
      else if (scope->flags & MILL_AVRO_LENIENT_VARIABLES)
        g_string_append_printf (literal, "${%s}", name);
      else
        {
          g_autofree char *quoted = mill_message_quote (name, -1);

          g_set_error (parser->error, MILL_ERROR, MILL_ERROR_SETTINGS,
                       _ ("the variable %s is not defined; give it a value, or a lookup field"),
                       quoted);
          return FALSE;
        }
    }

  g_string_append (literal, at);
  g_strv_builder_add (parts, literal->str);
  if (has_lookup)
    step->parts = g_strv_builder_end (parts);
  else
    step->key = g_strdup (literal->str);
  return TRUE;
}

static gboolean
set_literal (MillAvroPathSegment *step, const char *text)
{
  char *end = NULL;

  if (is_one_quoted (text))
    {
      g_autofree char *plain = unquote (text);
      MillBuffer json = { 0 };

      mill_text_append_json_string (&json, (const guint8 *) plain, strlen (plain));
      mill_buffer_append_byte (&json, '\0');
      step->literal = (char *) json.data;
      return TRUE;
    }
  step->literal = g_strdup (text);
  g_ascii_strtod (text, &end);
  return (*text && !*end) || g_str_equal (text, "true") || g_str_equal (text, "false")
         || g_str_equal (text, "null");
}

/* `?(@.a)`, `?(@.a == 'x')` or `?(@.a != 1)`, as the last step of @path. */
static gboolean
parse_filter (Parser *parser, MillAvroPath *path, const char *text)
{
  MillAvroPathSegment *step = &path->steps[path->n_steps - 1];

  if (!g_str_has_suffix (text, ")"))
    return fail_unsupported (parser, text);

  g_autofree char *test = g_strstrip (g_strndup (text + 2, strlen (text) - 3));
  const char *rest = find_outer (test, " =!<>&|(");
  g_autofree char *operand = g_strndup (test, (gsize) (rest - test));

  rest += strspn (rest, " ");
  if (operand[0] != '@' || (operand[1] && !strchr (".[", operand[1])))
    return fail_unsupported (parser, text);
  if (*rest)
    {
      step->test = rest[0] == '=' ? MILL_AVRO_TEST_EQUAL : MILL_AVRO_TEST_UNEQUAL;
      if (!strchr ("=!", rest[0]) || rest[1] != '='
          || !set_literal (step, rest + 2 + strspn (rest + 2, " ")))
        return fail_unsupported (parser, text);
    }

  step->probe = g_new0 (MillAvroPath, 1);
  for (guint i = 0; i < path->n_steps; i++)
    {
      MillAvroPathSegment *copy
          = add_step (step->probe, path->steps[i].kind, g_strdup (path->steps[i].text));

      copy->key = g_strdup (path->steps[i].key);
      copy->parts = g_strdupv (path->steps[i].parts);
    }
  return parse_steps (parser, step->probe, operand + 1, TRUE);
}

static gboolean
has_literal_keys (const Parser *parser)
{
  return (parser->scope->flags & MILL_AVRO_LITERAL_KEYS) != 0;
}

static gboolean
add_bracket (Parser *parser, MillAvroPath *path, const char *content, gboolean in_filter)
{
  g_autofree char *word = g_strstrip (g_strdup (content));
  MillAvroPathSegment *step
      = add_step (path, MILL_AVRO_PATH_KEY, g_strconcat ("[", content, "]", NULL));

  if (!*word)
    step->kind = MILL_AVRO_PATH_BLANK;
  else if (g_str_equal (word, "*"))
    step->kind = MILL_AVRO_PATH_EXPAND;
  else if (!has_literal_keys (parser) && (g_str_equal (word, ":") || g_str_has_prefix (word, "?(")))
    step->kind = MILL_AVRO_PATH_LIST;
  else if (!has_literal_keys (parser) && is_one_quoted (word))
    step->key = unquote (word);
  else if (!has_literal_keys (parser) && is_quote (*word))
    return skip_quoted (word) ? fail_unsupported (parser, step->text)
                              : fail (parser, _ ("a quote is not closed"));
  else
    return set_key (parser, step, content);

  if (in_filter && (step->kind == MILL_AVRO_PATH_EXPAND || step->kind == MILL_AVRO_PATH_LIST))
    return fail (parser, _ ("a filter can only test one value of each element"));
  return *word != '?' || parse_filter (parser, path, word);
}

/* Returns the position after the bracket, or NULL. */
static const char *
parse_bracket (Parser *parser, MillAvroPath *path, const char *at, gboolean in_filter)
{
  const char *first = at + 1 + strspn (at + 1, " ");
  const gboolean is_filter = !has_literal_keys (parser) && g_str_has_prefix (first, "?(");
  const gboolean is_quoted = !has_literal_keys (parser) && is_quote (*first);
  const char *close = is_filter || is_quoted ? find_outer (first, "]") : find_plain (first, "]");

  if (!*close)
    {
      fail (parser, _ ("“[” is not closed"));
      return NULL;
    }

  g_autofree char *written = g_strndup (at + 1, (gsize) (close - at - 1));
  const char *content = written;
  if (!in_filter && !is_filter && (!is_quoted || parser->fills_quoted))
    {
      const guint index = parser->values->len == 1 ? 0 : parser->n_brackets;

      if (index < parser->values->len)
        content = parser->values->pdata[index];
      parser->n_brackets++;
    }
  return add_bracket (parser, path, content, in_filter) ? close + 1 : NULL;
}

static gboolean
set_function (Parser *parser, MillAvroPath *path, const char *call)
{
  static const char *const calls[] = { "length()", "min()", "max()", "sum()", "avg()", "stddev()" };
  gboolean has_list = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    if (g_str_equal (call, calls[i]))
      path->function = MILL_AVRO_LENGTH + i;
  for (guint i = 0; i < path->n_steps; i++)
    has_list |= path->steps[i].kind == MILL_AVRO_PATH_LIST;
  if (!has_list)
    add_step (path, MILL_AVRO_PATH_LIST, g_strdup ("[:]"));
  return path->function || fail_unsupported (parser, call);
}

static gboolean
add_json (Parser *parser, MillAvroPath *path)
{
  for (guint i = 0; i < path->n_steps; i++)
    if (path->steps[i].kind == MILL_AVRO_PATH_JSON)
      return fail (parser, _ ("a path can have json() only once"));
  add_step (path, MILL_AVRO_PATH_JSON, g_strdup (".json()"));
  return TRUE;
}

static gboolean
add_name (Parser *parser, MillAvroPath *path, const char *name, gboolean is_last)
{
  if (!*name)
    return fail (
        parser,
        _ ("a name is missing after a dot; put a name that has dots in quotes, as in ['a.b']"));
  if (!has_literal_keys (parser) && g_str_equal (name, "json()"))
    return add_json (parser, path);
  if (!has_literal_keys (parser) && strchr (name, '(') && g_str_has_suffix (name, ")"))
    return is_last ? set_function (parser, path, name) : fail_unsupported (parser, name);

  MillAvroPathSegment *step = add_step (path, MILL_AVRO_PATH_KEY, g_strconcat (".", name, NULL));
  step->names_branch = is_last && g_str_equal (name, MILL_BRANCH_MEMBER);
  if (!g_str_equal (name, "@index") && !g_str_equal (name, "@key"))
    return set_key (parser, step, name);

  step->kind = name[1] == 'i' ? MILL_AVRO_PATH_AT_INDEX : MILL_AVRO_PATH_AT_KEY;
  if (!is_last || path->n_steps < 2
      || (step[-1].kind != MILL_AVRO_PATH_EXPAND && step[-1].kind != MILL_AVRO_PATH_LIST))
    return fail (parser, _ ("@index and @key can only end a path, right after [*] or [:]"));
  return TRUE;
}

/* @at is empty, or starts with a dot or bracket. */
static gboolean
parse_steps (Parser *parser, MillAvroPath *path, const char *at, gboolean in_filter)
{
  while (*at)
    {
      if (path->n_steps >= MILL_LIMIT_PATH_STEPS)
        {
          g_set_error (parser->error, MILL_ERROR, MILL_ERROR_SETTINGS,
                       _ ("the path has more than the limit of %d steps"), MILL_LIMIT_PATH_STEPS);
          return FALSE;
        }

      at += at[0] == '.' && at[1] == '[';
      if (*at == '[')
        {
          if (!(at = parse_bracket (parser, path, at, in_filter)))
            return FALSE;
          continue;
        }
      if (*at != '.')
        return fail (parser, _ ("only a dot or another bracket may follow “]”"));
      if (at[1] == '.')
        return fail_unsupported (parser, "..");

      const char *end = find_plain (at + 1, ".[");
      g_autofree char *name = g_strndup (at + 1, (gsize) (end - at - 1));
      if (!add_name (parser, path, name, !*end))
        return FALSE;
      at = end;
    }
  return TRUE;
}

static GPtrArray *
split_values (const char *text)
{
  GPtrArray *values = g_ptr_array_new_with_free_func (g_free);

  for (const char *at = text + strspn (text, " "); *at || values->len > 0; at++)
    {
      const char *first = at + strspn (at, " "),
                 *after = is_quote (*first) ? skip_quoted (first) : NULL;

      at = find_plain (after ? after : first, ",");
      g_ptr_array_add (values, g_strchomp (g_strndup (first, (gsize) (at - first))));
      if (!*at)
        break;
    }
  return values;
}

static MillAvroPath *
parse_path (Parser *parser, const char *text)
{
  g_autoptr (MillAvroPath) path = g_new0 (MillAvroPath, 1);
  const gboolean has_root = text[0] == '$' && (!text[1] || strchr (".[", text[1]));
  g_autofree char *steps = has_root ? g_strdup (text + 1) : g_strconcat (".", text, NULL);

  if (!*text)
    fail (parser, _ ("the path is empty; “$” stands for the whole value"));
  else if (parse_steps (parser, path, steps, FALSE))
    return g_steal_pointer (&path);
  return NULL;
}

MillAvroPath *
mill_avro_path_parse (const char *text,
                      const char *indexed_values,
                      const MillAvroScope *scope,
                      GError **error)
{
  g_autoptr (GPtrArray) values = split_values (indexed_values);
  g_autofree char *trimmed = g_strstrip (g_strdup (text));
  Parser parser = { .scope = scope, .values = values, .error = error };
  g_autoptr (MillAvroPath) path = parse_path (&parser, trimmed);

  if (path && values->len > 0 && parser.n_brackets == 0)
    {
      mill_avro_path_free (path);
      parser.fills_quoted = TRUE;
      path = parse_path (&parser, trimmed);
    }
  if (path && values->len > parser.n_brackets)
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_SETTINGS,
          _ ("there are more indexed values (%u) than brackets in the path (%u); put a key that has a comma in quotes"),
          values->len, parser.n_brackets);
      return NULL;
    }
  return g_steal_pointer (&path);
}
