#include "config.h"

#include "mill-variables.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-limits.h"

/* For values whose own variables are expanded. PDI goes about as deep. */
#define MAX_DEPTH 50

/* Values that each hold two variables would otherwise take 2^50 steps. */
#define MAX_LOOKUPS 100000

/* Where a dialect departs from plain `${NAME}`. */
typedef struct
{
  /* `%%NAME%%` and `$[0D,0A]`. */
  gboolean has_other_forms;
  gboolean expands_values;
  /* An unknown variable stays as text, and is no error. */
  gboolean keeps_unknown;
  /* A parameter that is given an empty value takes its default, and with none is empty. */
  gboolean takes_empty_as_unset;
  /* The variable that holds the step's name, or NULL. */
  const char *step_variable;
} Dialect;

struct _MillVariables
{
  Dialect dialect;
  GHashTable *given;
  GHashTable *defaults;

  GMutex lock;
  GHashTable *used;
  GStringChunk *expanded;
};

/* One text on its way through expansion. */
typedef struct
{
  MillVariables *variables;
  const char *step;
  guint depth;
  guint n_lookups;
} Expansion;

/* Where a variable stands in a URL. */
typedef enum
{
  OUTSIDE_USERINFO,
  /* It is all or part of the user or of the password. */
  IN_CREDENTIAL,
  /* No colon is written around it, so its value may be `user:password`. */
  IN_USERINFO,
} UrlPlace;

/* What ends a URL's authority, or a URL in the midst of other text. */
#define AUTHORITY_ENDS "/?#\" \t\r\n"

static void
put (GHashTable *table, const char *name, const char *value)
{
  g_hash_table_insert (table, g_strdup (name), g_strdup (value));
}

static void
add_pdi_internals (GHashTable *table, const MillTransformation *graph)
{
  static const char *const constants[][2] = {
    { "Internal.Transformation.Repository.Directory", "/" },
    { "Internal.Step.CopyNr", "0" },
    { "Internal.Step.Unique.Number", "0" },
    { "Internal.Step.Unique.Count", "1" },
    { "Internal.Step.Partition.ID", "" },
    { "Internal.Step.Partition.Number", "0" },
    { "Internal.Kettle.Version", PACKAGE_STRING },
    { "Internal.Kettle.Build.Version", PACKAGE_VERSION },
    { "Internal.Kettle.Build.Date", "" },
  };
  g_autofree char *folder = graph->path ? g_path_get_dirname (graph->path) : g_get_current_dir ();
  g_autofree char *name = graph->path ? g_path_get_basename (graph->path) : g_strdup ("");
  g_autofree char *uri = g_filename_to_uri (folder, NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (constants); i++)
    put (table, constants[i][0], constants[i][1]);
  put (table, "Internal.Transformation.Filename.Directory", uri);
  put (table, "Internal.Entry.Current.Directory", uri);
  put (table, "Internal.Transformation.Filename.Name", name);
  put (table, "Internal.Transformation.Name", graph->name ? graph->name : "");
}

MillVariables *
mill_variables_new (const MillTransformation *graph)
{
  MillVariables *variables = g_new0 (MillVariables, 1);

  variables->given = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  variables->defaults = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  variables->used = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  variables->expanded = g_string_chunk_new (256);
  g_mutex_init (&variables->lock);

  if (graph->has_pdi_variables)
    {
      variables->dialect = (Dialect){ TRUE, TRUE, TRUE, TRUE, "Internal.Step.Name" };
      add_pdi_internals (variables->defaults, graph);
    }
  for (guint i = 0; i < graph->parameters->len; i++)
    {
      const MillParameter *parameter = graph->parameters->pdata[i];

      put (variables->defaults, parameter->name, parameter->default_value);
    }
  return variables;
}

void
mill_variables_free (MillVariables *variables)
{
  g_hash_table_unref (variables->given);
  g_hash_table_unref (variables->defaults);
  g_hash_table_unref (variables->used);
  g_string_chunk_free (variables->expanded);
  g_mutex_clear (&variables->lock);
  g_free (variables);
}

void
mill_variables_set (MillVariables *variables, const char *name, const char *value)
{
  put (variables->given, name, value);
}

static const char *
look_up (MillVariables *variables, const char *step, const char *name)
{
  const gboolean is_optional = variables->dialect.takes_empty_as_unset
                               && g_hash_table_contains (variables->defaults, name);
  const char *value = g_hash_table_lookup (variables->given, name);

  g_mutex_lock (&variables->lock);
  g_hash_table_add (variables->used, g_strdup (name));
  g_mutex_unlock (&variables->lock);

  if (g_strcmp0 (name, variables->dialect.step_variable) == 0)
    return step;
  if (!value || (is_optional && !*value))
    value = g_hash_table_lookup (variables->defaults, name);
  if (!value)
    value = g_getenv (name);
  return !value && is_optional ? "" : value;
}

static gboolean
fail_undefined (MillVariables *variables, const char *name, GError **error)
{
  g_autofree const char **given
      = (const char **) g_hash_table_get_keys_as_array (variables->given, NULL);
  g_autofree const char **declared
      = (const char **) g_hash_table_get_keys_as_array (variables->defaults, NULL);

  if (g_hash_table_contains (variables->defaults, name))
    return mill_fail_quoting (error, _ ("the parameter %s has no default, so it needs a value"),
                              name);
  return mill_fail_unknown (error, _ ("the variable %s is not set"), name,
                            *declared ? declared : given);
}

/* @before is the text so far. In @after the variables are still names, so that no value decides
 * where the host starts. */
static UrlPlace
find_url_place (const GString *before, const char *after)
{
  const gsize n_ahead = strcspn (after, AUTHORITY_ENDS);
  const char *at = memrchr (after, '@', n_ahead);
  gsize start = before->len;

  if (!at)
    return OUTSIDE_USERINFO;
  while (start > 0 && !strchr (AUTHORITY_ENDS, before->str[start - 1]))
    start--;

  g_autofree char *head = g_ascii_strdown (before->str, (gssize) start);

  /* Messages hide the password of a URL that lacks a slash, too. */
  if (strchr (before->str + start, ':'))
    return g_str_has_suffix (head, "://") || g_str_has_suffix (head, ":/") ? IN_CREDENTIAL
                                                                           : OUTSIDE_USERINFO;
  if (!g_str_has_suffix (head, "://"))
    return OUTSIDE_USERINFO;
  if (memchr (after, ':', (gsize) (at - after)))
    return IN_CREDENTIAL;
  /* These have no user, so the value is the start of a name with an `@` in it. */
  return g_regex_match_simple ("(file|s3[an]?)://$", head, G_REGEX_RAW, 0) ? OUTSIDE_USERINFO
                                                                           : IN_USERINFO;
}

static char *expand (Expansion *expansion, const char *text, GError **error);

static char *
substitute (Expansion *expansion,
            const char *text,
            const char *open,
            const char *close,
            GError **error)
{
  const Dialect *dialect = &expansion->variables->dialect;
  g_autoptr (GString) out = g_string_new (NULL);
  const char *start, *end;

  while ((start = strstr (text, open)) && (end = strstr (start + 2, close)))
    {
      g_autofree char *name = g_strndup (start + 2, (gsize) (end - start - 2));
      const char *value = look_up (expansion->variables, expansion->step, name);
      g_autofree char *again = NULL;

      g_string_append_len (out, text, start - text);
      text = end + strlen (close);

      const UrlPlace place = find_url_place (out, text);

      if (!value && !dialect->keeps_unknown)
        {
          fail_undefined (expansion->variables, name, error);
          return NULL;
        }
      if (value && dialect->expands_values)
        {
          if (++expansion->depth > MAX_DEPTH || ++expansion->n_lookups > MAX_LOOKUPS
              || out->len > MILL_LIMIT_TRANSFORMATION_BYTES)
            {
              mill_fail_quoting (
                  error, _ ("the variable %s refers to itself, or to too many others"), name);
              return NULL;
            }
          /* Once it is escaped, a later pass would not see the variables in it. */
          value = again = place == OUTSIDE_USERINFO
                              ? substitute (expansion, value, open, close, error)
                              : expand (expansion, value, error);
          if (!value)
            return NULL;
          expansion->depth--;
        }

      if (!value)
        g_string_append_len (out, start, text - start);
      else if (place == OUTSIDE_USERINFO)
        g_string_append (out, value);
      else
        g_string_append_uri_escaped (out, value, place == IN_USERINFO ? ":" : NULL, FALSE);
    }
  g_string_append (out, text);
  return g_string_free (g_steal_pointer (&out), FALSE);
}

static gboolean
append_hex_codes (const GMatchInfo *match, GString *out, gpointer unused)
{
  g_autofree char *list = g_match_info_fetch (match, 1);
  g_auto (GStrv) codes = g_strsplit (list, ",", -1);

  for (char **code = codes; *code; code++)
    g_string_append_unichar (out, (gunichar) g_ascii_strtoull (*code, NULL, 16));
  return FALSE;
}

/* `$[0D,0A]` is a line end. Code 0 would cut the text short, so it stays as it is written. */
static char *
substitute_hex_codes (const char *text)
{
  g_autoptr (GRegex) codes = NULL;

  if (!strstr (text, "$["))
    return g_strdup (text);
  codes = g_regex_new ("\\$\\[((0?[1-9a-f]|[1-9a-f][0-9a-f])(,(?2))*)\\]",
                       G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval (codes, text, -1, 0, 0, append_hex_codes, NULL, NULL);
}

static char *
expand (Expansion *expansion, const char *text, GError **error)
{
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;

  if (!expansion->variables->dialect.has_other_forms)
    return substitute (expansion, text, "${", "}", error);
  if (!(first = substitute (expansion, text, "%%", "%%", error))
      || !(second = substitute (expansion, first, "${", "}", error)))
    return NULL;
  return substitute_hex_codes (second);
}

char *
mill_variables_expand (MillVariables *variables, const char *step, const char *text, GError **error)
{
  return expand (&(Expansion){ variables, step }, text, error);
}

const char *
mill_variables_get (MillVariables *variables, const char *step, const char *name)
{
  const char *value = look_up (variables, step, name);
  g_autofree char *expanded = NULL;

  if (!value || !variables->dialect.expands_values
      || !(expanded = mill_variables_expand (variables, step, value, NULL)))
    return value;
  g_mutex_lock (&variables->lock);
  value = g_string_chunk_insert_const (variables->expanded, expanded);
  g_mutex_unlock (&variables->lock);
  return value;
}

gboolean
mill_variables_is_used (MillVariables *variables, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&variables->lock);

  return g_hash_table_contains (variables->used, name)
         || g_hash_table_contains (variables->defaults, name);
}
