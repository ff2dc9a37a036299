#include "config.h"

#include "mill-avro-brackets.h"

#include <glib/gi18n-lib.h>

#define QUOTED "(['\"])(?:\\\\.|(?!\\1).)*\\1"
#define FILLABLE "\\[ *(?:" QUOTED "|\\?\\(.*?\\)) *\\](*SKIP)(*FAIL)|\\[([^]]*)\\]"
#define SEPARATOR QUOTED "(*SKIP)(*FAIL)|,"

static GRegex *
get_regex (GRegex **kept, const char *pattern)
{
  if (*kept == NULL)
    *kept = g_regex_new (pattern, 0, 0, NULL);
  return *kept;
}

static GRegex *fillable;
static GRegex *separator;

char *
mill_avro_dup_with_blank_brackets (const char *path)
{
  return g_regex_replace_literal (get_regex (&fillable, FILLABLE), path, -1, 0, "[]", 0, NULL);
}

static const char *
get_value (MillLine *line, const char *column)
{
  return mill_line_get (line, column, MILL_CELL_VALUE);
}

gboolean
mill_avro_line_has_brackets (MillLine *line)
{
  return strchr (get_value (line, "path"), '[') != NULL;
}

/* The same for every spelling of the way to one collection: the first @size_bytes of @path. */
static char *
dup_collection (const char *path, gsize size_bytes)
{
  g_autofree char *start = g_strstrip (g_strndup (path, size_bytes));
  const char *rest = start + (*start == '$' && start[1] != '{');

  return mill_avro_dup_with_blank_brackets (rest + (*rest == '.'));
}

/* For each pair of brackets of a line, the collection before it and what fills it. */
typedef struct
{
  GPtrArray *collections;
  GPtrArray *values;
} Brackets;

static void
brackets_clear (Brackets *brackets)
{
  g_ptr_array_unref (brackets->collections);
  g_ptr_array_unref (brackets->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Brackets, brackets_clear)

static Brackets
read_brackets (const char *path, const char *indexed_values)
{
  Brackets brackets = { g_ptr_array_new_with_free_func (g_free),
                        g_ptr_array_new_null_terminated (1, g_free, TRUE) };
  g_auto (GStrv) values = g_regex_split (get_regex (&separator, SEPARATOR), indexed_values, 0);
  const guint n_values = g_strv_length (values);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (get_regex (&fillable, FILLABLE), path, 0, &match);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      const guint index = n_values == 1 ? 0 : brackets.values->len;
      int start;

      g_match_info_fetch_pos (match, 0, &start, NULL);
      g_ptr_array_add (brackets.collections, dup_collection (path, start));
      g_ptr_array_add (
          brackets.values,
          g_strstrip (index < n_values ? g_strdup (values[index]) : g_match_info_fetch (match, 2)));
    }
  return brackets;
}

static Brackets
read_line (MillLine *line)
{
  return read_brackets (get_value (line, "path"), get_value (line, "indexed-values"));
}

static gboolean
is_one_element (const char *value)
{
  return !g_str_equal (value, "*") && !g_str_equal (value, ":");
}

/* The indexed values with a `*` for each of the collections @expanded, or NULL if they have it. */
static char *
dup_expanded (const Brackets *brackets, GHashTable *expanded)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < brackets->values->len; i++)
    if (g_hash_table_contains (expanded, brackets->collections->pdata[i])
        && is_one_element (brackets->values->pdata[i]))
      {
        g_free (brackets->values->pdata[i]);
        brackets->values->pdata[i] = g_strdup ("*");
        has_changed = TRUE;
      }
  return has_changed ? g_strjoinv (",", (char **) brackets->values->pdata) : NULL;
}

static GHashTable *
new_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
add_down_to (GHashTable *collections, const char *path)
{
  g_auto (Brackets) around = read_brackets (path, "");

  for (guint i = 0; i < around.collections->len; i++)
    g_hash_table_add (collections, g_strdup (around.collections->pdata[i]));
  g_hash_table_add (collections, dup_collection (path, strlen (path)));
}

static GHashTable *
list_expanded (MillTableEditor *table)
{
  GHashTable *collections = new_set ();

  for (guint i = 0; i < mill_table_editor_get_n_lines (table); i++)
    {
      g_auto (Brackets) brackets = read_line (mill_table_editor_get_line (table, i));

      for (guint b = 0; b < brackets.values->len; b++)
        if (g_str_equal (brackets.values->pdata[b], "*"))
          g_hash_table_add (collections, g_strdup (brackets.collections->pdata[b]));
    }
  return collections;
}

/* A line that has the collection as one column now gets its elements, whose type is another. */
static void
enter_if_whole (MillLine *line, const char *collection)
{
  g_autofree char *path = g_strstrip (g_strdup (get_value (line, "path")));
  g_autofree char *own = dup_collection (path, strlen (path));
  g_autofree char *element = g_strconcat (path, "[*]", NULL);

  if (*path == '\0' || !g_str_equal (own, collection))
    return;
  mill_line_set (line, "path", MILL_CELL_VALUE, element);
  mill_line_set (line, "type", MILL_CELL_VALUE, "");
}

gboolean
mill_avro_expand_lines (MillTableEditor *table, const char *path)
{
  g_autofree char *collection = dup_collection (path, strlen (path));
  g_autoptr (GHashTable) expanded = new_set ();
  gboolean has_line = FALSE;

  add_down_to (expanded, path);
  for (guint i = 0; i < mill_table_editor_get_n_lines (table); i++)
    {
      MillLine *line = mill_table_editor_get_line (table, i);

      enter_if_whole (line, collection);

      g_auto (Brackets) brackets = read_line (line);
      g_autofree char *values = dup_expanded (&brackets, expanded);

      has_line
          |= g_ptr_array_find_with_equal_func (brackets.collections, collection, g_str_equal, NULL);
      if (values != NULL)
        mill_line_set (line, "indexed-values", MILL_CELL_VALUE, values);
    }
  return has_line;
}

void
mill_avro_expand_alike (MillTable *added, MillTableEditor *table, const char *path)
{
  g_autoptr (GHashTable) expanded = list_expanded (table);

  if (path != NULL)
    add_down_to (expanded, path);
  for (guint i = 0; i < mill_table_get_n_lines (added); i++)
    {
      g_auto (Brackets) brackets = read_brackets (mill_table_get (added, i, "path"),
                                                  mill_table_get (added, i, "indexed-values"));
      g_autofree char *values = dup_expanded (&brackets, expanded);

      if (values != NULL)
        mill_table_set (added, i, "indexed-values", values);
    }
}

void
mill_avro_note_unexpanded (MillTableEditor *table)
{
  g_autoptr (GHashTable) expanded = list_expanded (table);

  for (guint i = 0; i < mill_table_editor_get_n_lines (table); i++)
    {
      MillLine *line = mill_table_editor_get_line (table, i);
      g_auto (Brackets) brackets = read_line (line);
      g_autofree char *values = dup_expanded (&brackets, expanded);

      /* Translators: beside an index, where other lines give a row for each element. Keep it short.
       */
      mill_line_set (line, "indexed-values", MILL_CELL_NOTE, values ? _ ("not expanded") : "");
    }
}
