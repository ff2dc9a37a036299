/* The grammar of `where`, by recursive descent. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-where-lexer.h"
#include "mill-where-private.h"

typedef struct
{
  MillWhere *where;
  MillVariableFunc get_variable;
  gpointer user_data;
  GHashTable *path_indexes;
  MillToken token;
  guint depth;
} Parser;

/* One side of a comparison: a path, or else a value, which is NULL for null. */
typedef struct
{
  const char *place;
  int path;
  char *value;
  gboolean is_number;
} Term;

static void
clear_term (Term *term)
{
  g_free (term->value);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Term, clear_term)

static gboolean
fail (const Parser *parser, const char *fault, GError **error)
{
  mill_fail (error, "%s", fault);
  return mill_where_fail_at_place (parser->where, parser->token.start, error);
}

static gboolean
advance (Parser *parser, GError **error)
{
  const char *fault = mill_token_read (&parser->token, parser->token.end);

  return !fault || fail (parser, fault, error);
}

static gboolean
is_at (const Parser *parser, const char *word)
{
  return mill_token_is (&parser->token, word);
}

static gboolean
expect (Parser *parser, const char *word, GError **error)
{
  if (is_at (parser, word))
    return advance (parser, error);
  mill_fail_quoting (error, _ ("%s is expected"), word);
  return mill_where_fail_at_place (parser->where, parser->token.start, error);
}

static void
add_logic (Parser *parser, MillLogic logic)
{
  g_array_append_vals (parser->where->program, &(MillWhereInstruction){ logic }, 1);
}

/* Returns the list for its values. */
static GPtrArray *
add_condition (Parser *parser, MillTest test, int left, int right, const char *place)
{
  const MillWhereInstruction condition
      = { MILL_LOGIC_CONDITION, test, left, right, g_ptr_array_new_with_free_func (g_free), place };

  g_array_append_vals (parser->where->program, &condition, 1);
  return condition.values;
}

/* Values. */

/* Appends the value of the variable that starts at @at, and returns its end. */
static const char *
append_variable (const Parser *parser, const char *at, GString *value, GError **error)
{
  const char *close = strchr (at, '}');
  g_autofree char *name = g_strndup (at + 2, (gsize) (close - at - 2));
  const char *text = parser->get_variable (parser->user_data, name);

  if (text && g_utf8_validate (text, -1, NULL))
    {
      g_string_append (value, text);
      return close + 1;
    }
  mill_fail_quoting (
      error, text ? _ ("the variable %s is not UTF-8") : _ ("the variable %s is not set"), name);
  mill_where_fail_at_place (parser->where, at, error);
  return NULL;
}

/* What a text or variable stands for. If @literal is not NULL, it gets a byte for each of the
 * result's, which is set for those that a variable has put inside the quotes. */
static char *
dup_value (const Parser *parser, const MillToken *token, GByteArray *literal, GError **error)
{
  g_autoptr (GString) value = g_string_new (NULL);
  const gboolean has_quotes = token->kind == MILL_TOKEN_TEXT;
  const char *end = token->end - has_quotes;

  for (const char *at = token->start + has_quotes; at < end;)
    {
      const gboolean is_variable
          = at[0] == '$' && at[1] == '{' && memchr (at, '}', (gsize) (end - at));
      const guint8 is_literal = is_variable && has_quotes;

      if (!is_variable)
        {
          g_string_append_c (value, *at);
          at += *at == '\'' ? 2 : 1;
        }
      else if (!(at = append_variable (parser, at, value, error)))
        return NULL;
      while (literal && literal->len < value->len)
        g_byte_array_append (literal, &is_literal, 1);
    }
  return g_string_free (g_steal_pointer (&value), FALSE);
}

static gboolean
is_at_one_of (const Parser *parser, const char *const *words)
{
  while (*words && !is_at (parser, *words))
    words++;
  return *words != NULL;
}

#define IS_AT_ONE_OF(parser, ...) is_at_one_of (parser, (const char *const[]){ __VA_ARGS__, NULL })

static int
add_path (Parser *parser, gboolean may_be_value)
{
  const MillToken *token = &parser->token;
  g_autofree char *text = g_strndup (token->start, (gsize) (token->end - token->start));
  GArray *paths = parser->where->paths;
  gpointer index;

  if (g_hash_table_lookup_extended (parser->path_indexes, text, NULL, &index))
    return GPOINTER_TO_INT (index);

  const gboolean is_bare = may_be_value && !strpbrk (text, ".[");
  const MillWherePath path = { g_steal_pointer (&text), token->start, is_bare };

  g_hash_table_insert (parser->path_indexes, path.text, GINT_TO_POINTER (paths->len));
  return (int) g_array_append_vals (paths, &path, 1)->len - 1;
}

static gboolean
parse_term (Parser *parser, Term *term, gboolean is_first, GError **error)
{
  const MillToken *token = &parser->token;
  MillToken next;

  *term = (Term){ token->start, -1 };
  /* SQL's `date '2024-01-02'`. The column's type reads the text all the same. */
  if (IS_AT_ONE_OF (parser, "date", "time", "timestamp") && !mill_token_read (&next, token->end)
      && next.kind == MILL_TOKEN_TEXT)
    parser->token = next;

  if (token->kind == MILL_TOKEN_END || token->kind == MILL_TOKEN_SYMBOL
      || IS_AT_ONE_OF (parser, "and", "or", "not", "in", "is", "like", "between"))
    return fail (parser, _ ("a path or a value is expected"), error);
  if (IS_AT_ONE_OF (parser, "true", "false"))
    term->value = g_ascii_strdown (token->start, token->end - token->start);
  else if (token->kind == MILL_TOKEN_WORD)
    term->path = is_at (parser, "null") ? -1 : add_path (parser, !is_first);
  else if (!(term->value = dup_value (parser, token, NULL, error)))
    return FALSE;
  term->is_number = token->kind != MILL_TOKEN_TEXT && term->value
                    && !mill_token_read (&next, term->value) && next.kind == MILL_TOKEN_NUMBER
                    && !*next.end;
  return advance (parser, error);
}

static void
note_use (Parser *parser, int path, const Term *value)
{
  MillWhereUses *uses = &g_array_index (parser->where->paths, MillWherePath, path).uses;

  if (value->value)
    *uses |= value->is_number ? MILL_WHERE_MEETS_NUMBER : MILL_WHERE_MEETS_TEXT;
}

static gboolean
fail_at_term (const Parser *parser, const Term *term, const char *fault, GError **error)
{
  mill_fail (error, "%s", fault);
  return mill_where_fail_at_place (parser->where, term->place, error);
}

/* Conditions. */

static MillTest
mirror (MillTest test)
{
  if (test == MILL_TEST_LESS || test == MILL_TEST_LESS_OR_EQUAL)
    return test + (MILL_TEST_GREATER - MILL_TEST_LESS);
  if (test == MILL_TEST_GREATER || test == MILL_TEST_GREATER_OR_EQUAL)
    return test - (MILL_TEST_GREATER - MILL_TEST_LESS);
  return test;
}

/* Parses the right side. */
static gboolean
parse_comparison (Parser *parser, const Term *left, MillTest test, GError **error)
{
  g_auto (Term) right = { 0 };

  if (!parse_term (parser, &right, FALSE, error))
    return FALSE;
  if (left->path < 0 && right.path < 0)
    return fail_at_term (parser, left, _ ("one side of a comparison must be a path"), error);

  const Term *path = left->path >= 0 ? left : &right, *other = left->path >= 0 ? &right : left;
  GPtrArray *values = add_condition (parser, path == left ? test : mirror (test), path->path,
                                     other->path, other->place);

  note_use (parser, path->path, other);
  if (other->path < 0)
    g_ptr_array_add (values, g_strdup (other->value));
  return TRUE;
}

static gboolean
parse_between (Parser *parser, const Term *left, GError **error)
{
  if (!parse_comparison (parser, left, MILL_TEST_GREATER_OR_EQUAL, error)
      || !expect (parser, "and", error)
      || !parse_comparison (parser, left, MILL_TEST_LESS_OR_EQUAL, error))
    return FALSE;
  add_logic (parser, MILL_LOGIC_AND);
  return TRUE;
}

static gboolean
parse_in (Parser *parser, const Term *left, GError **error)
{
  GPtrArray *values = add_condition (parser, MILL_TEST_IN, left->path, -1, parser->token.start);

  if (!expect (parser, "(", error))
    return FALSE;
  while (!is_at (parser, ")"))
    {
      g_auto (Term) item = { 0 };

      if ((values->len > 0 && !expect (parser, is_at (parser, "") ? ")" : ",", error))
          || !parse_term (parser, &item, FALSE, error))
        return FALSE;
      if (item.path >= 0)
        return fail_at_term (parser, &item, _ ("a value is expected; text goes in single quotes"),
                             error);
      note_use (parser, left->path, &item);
      g_ptr_array_add (values, g_steal_pointer (&item.value));
    }
  return advance (parser, error);
}

/* The pattern for mill_like_matches(), or NULL if it ends in @escape. */
static char *
translate_pattern (const char *text, const guint8 *literal, gunichar escape)
{
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (const char *at = text; *at; at = g_utf8_next_char (at))
    {
      const gboolean is_escape = !literal[at - text] && g_utf8_get_char (at) == escape;

      if (is_escape && !*(at = g_utf8_next_char (at)))
        return NULL;
      if (is_escape || literal[at - text] || *at == '\\')
        g_string_append_c (pattern, '\\');
      g_string_append_unichar (pattern, g_utf8_get_char (at));
    }
  return g_string_free (g_steal_pointer (&pattern), FALSE);
}

static char *
parse_text (Parser *parser, GByteArray *literal, GError **error)
{
  g_autofree char *text = NULL;

  if (parser->token.kind != MILL_TOKEN_TEXT && parser->token.kind != MILL_TOKEN_VARIABLE)
    fail (parser, _ ("text in single quotes is expected"), error);
  else if ((text = dup_value (parser, &parser->token, literal, error)) && advance (parser, error))
    return g_steal_pointer (&text);
  return NULL;
}

static gboolean
parse_like (Parser *parser, const Term *left, GError **error)
{
  g_autoptr (GByteArray) literal = g_byte_array_new ();
  const Term right = { parser->token.start };
  g_autofree char *text = parse_text (parser, literal, error);
  g_autofree char *escape = NULL;

  if (!text
      || (is_at (parser, "escape")
          && !(advance (parser, error) && (escape = parse_text (parser, NULL, error)))))
    return FALSE;
  if (escape && g_utf8_strlen (escape, -1) != 1)
    return fail_at_term (parser, &right, _ ("“escape” takes one character"), error);

  char *pattern = translate_pattern (text, literal->data, escape ? g_utf8_get_char (escape) : 0);

  if (!pattern)
    return fail_at_term (parser, &right, _ ("the pattern ends in its escape character"), error);
  note_use (parser, left->path, &(Term){ .value = pattern });
  g_ptr_array_add (add_condition (parser, MILL_TEST_LIKE, left->path, -1, left->place), pattern);
  return TRUE;
}

static gboolean
parse_is (Parser *parser, const Term *left, GError **error)
{
  const gboolean has_not = is_at (parser, "not");

  add_condition (parser, has_not ? MILL_TEST_IS_NOT_NULL : MILL_TEST_IS_NULL, left->path, -1,
                 left->place);
  return (!has_not || advance (parser, error)) && expect (parser, "null", error);
}

/* The tests that are words, from the word or its `not` on. */
static gboolean
parse_worded_test (Parser *parser, const Term *left, GError **error)
{
  const gboolean has_not = is_at (parser, "not");
  gboolean (*parse) (Parser *, const Term *, GError **);

  if (has_not && !advance (parser, error))
    return FALSE;
  if (is_at (parser, "between"))
    parse = parse_between;
  else if (left->path < 0)
    return fail_at_term (parser, left, _ ("a path is expected"), error);
  else if (is_at (parser, "in"))
    parse = parse_in;
  else if (is_at (parser, "like"))
    parse = parse_like;
  else if (is_at (parser, "is") && !has_not)
    parse = parse_is;
  else
    return fail (parser, _ ("“in”, “like” or “between” is expected"), error);

  if (!advance (parser, error) || !parse (parser, left, error))
    return FALSE;
  if (has_not)
    add_logic (parser, MILL_LOGIC_NOT);
  return TRUE;
}

/* A term on its own: a Boolean. */
static gboolean
add_truth (Parser *parser, const Term *term, GError **error)
{
  if (term->path >= 0)
    add_condition (parser, MILL_TEST_EQUAL, term->path, -1, term->place);
  else if (g_strcmp0 (term->value, "true") == 0 || g_strcmp0 (term->value, "false") == 0)
    {
      add_condition (parser, MILL_TEST_ALWAYS, -1, -1, term->place);
      if (*term->value == 'f')
        add_logic (parser, MILL_LOGIC_NOT);
    }
  else
    return fail_at_term (parser, term, _ ("a value on its own is no test"), error);
  return TRUE;
}

static gboolean
parse_condition (Parser *parser, GError **error)
{
  static const struct
  {
    const char *symbol;
    MillTest test;
  } comparisons[] = {
    { "=", MILL_TEST_EQUAL },      { "==", MILL_TEST_EQUAL },
    { "<>", MILL_TEST_NOT_EQUAL }, { "!=", MILL_TEST_NOT_EQUAL },
    { "<", MILL_TEST_LESS },       { "<=", MILL_TEST_LESS_OR_EQUAL },
    { ">", MILL_TEST_GREATER },    { ">=", MILL_TEST_GREATER_OR_EQUAL },
  };
  g_auto (Term) left = { 0 };

  if (!parse_term (parser, &left, TRUE, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (comparisons); i++)
    if (is_at (parser, comparisons[i].symbol))
      return advance (parser, error)
             && parse_comparison (parser, &left, comparisons[i].test, error);
  if (IS_AT_ONE_OF (parser, "not", "in", "is", "like", "between"))
    return parse_worded_test (parser, &left, error);
  if (IS_AT_ONE_OF (parser, "and", "or", ")", ""))
    return add_truth (parser, &left, error);
  return fail (parser, _ ("a test is expected: =, <>, <, <=, >, >=, in, between, like or is null"),
               error);
}

/* Logic. */

static gboolean parse_chain (Parser *parser, MillLogic logic, GError **error);

static gboolean
parse_factor (Parser *parser, GError **error)
{
  const gboolean is_not = is_at (parser, "not");

  if (!is_not && !is_at (parser, "("))
    return parse_condition (parser, error);
  if (++parser->depth > MILL_LIMIT_DOCUMENT_DEPTH)
    return fail (parser, _ ("the conditions are nested beyond the limit of 512"), error);
  if (!advance (parser, error)
      || !(is_not ? parse_factor (parser, error)
                  : parse_chain (parser, MILL_LOGIC_OR, error) && expect (parser, ")", error)))
    return FALSE;
  if (is_not)
    add_logic (parser, MILL_LOGIC_NOT);
  parser->depth--;
  return TRUE;
}

/* Parts with `or` between them, each of which is parts with `and` between them. */
static gboolean
parse_chain (Parser *parser, MillLogic logic, GError **error)
{
  const gboolean is_or = logic == MILL_LOGIC_OR;

  for (gboolean is_first = TRUE; is_first || is_at (parser, is_or ? "or" : "and"); is_first = FALSE)
    {
      if ((!is_first && !advance (parser, error))
          || !(is_or ? parse_chain (parser, MILL_LOGIC_AND, error) : parse_factor (parser, error)))
        return FALSE;
      if (!is_first)
        add_logic (parser, logic);
    }
  return TRUE;
}

static void
clear_path (gpointer path)
{
  g_free (((MillWherePath *) path)->text);
}

static void
clear_instruction (gpointer data)
{
  MillWhereInstruction *instruction = data;

  g_clear_pointer (&instruction->values, g_ptr_array_unref);
}

MillWhere *
mill_where_parse (const char *text,
                  MillVariableFunc get_variable,
                  gpointer user_data,
                  GError **error)
{
  g_autoptr (MillWhere) self = g_new0 (MillWhere, 1);
  g_autoptr (GHashTable) path_indexes = g_hash_table_new (g_str_hash, g_str_equal);
  Parser parser = { self, get_variable, user_data, path_indexes };

  parser.token.end = self->text = g_strdup (text);
  self->paths = g_array_new (FALSE, FALSE, sizeof (MillWherePath));
  self->program = g_array_new (FALSE, FALSE, sizeof (MillWhereInstruction));
  g_array_set_clear_func (self->paths, clear_path);
  g_array_set_clear_func (self->program, clear_instruction);

  if (!g_utf8_validate (text, -1, NULL))
    mill_fail_quoting (error, _ ("%s is not UTF-8"), text);
  else if (!advance (&parser, error) || !parse_chain (&parser, MILL_LOGIC_OR, error))
    return NULL;
  else if (is_at (&parser, ")"))
    fail (&parser, _ ("a bracket closes that was never opened"), error);
  else if (parser.token.kind != MILL_TOKEN_END)
    fail (&parser, _ ("“and”, “or” or the end is expected"), error);
  else
    return g_steal_pointer (&self);
  return NULL;
}
