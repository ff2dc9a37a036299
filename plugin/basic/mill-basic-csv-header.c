#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-csv-header.h"
#include "mill-error.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-message.h"

/* A column with no name is called by its place. */
static GStrv
dup_names (const MillCsvRecord *first, gboolean is_header)
{
  GStrv names = g_new0 (char *, first->n_cells + 1);

  for (guint i = 0; i < first->n_cells; i++)
    {
      const MillCsvCell *cell = &first->cells[i];
      g_autofree char *name
          = g_strstrip (g_strndup (first->text + cell->offset, is_header ? cell->size_bytes : 0));

      names[i] = *name != '\0' ? g_steal_pointer (&name) : g_strdup_printf ("field_%u", i + 1);
    }
  return names;
}

MillTable *
mill_csv_header_list_fields (const MillCsvRecord *first, gboolean is_header, GError **error)
{
  g_auto (GStrv) names = NULL;
  guint n_fields = first->n_cells;
  MillTable *fields;

  /* A separator at the end of the header starts no column. */
  while (is_header && n_fields > 1 && first->cells[n_fields - 1].size_bytes == 0)
    n_fields--;
  if (n_fields > MILL_LIMIT_COLUMNS)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                   _ ("there are more columns than the limit of %d"), MILL_LIMIT_COLUMNS);
      return NULL;
    }

  names = dup_names (first, is_header);
  fields = mill_table_new ();
  for (guint i = 0; i < n_fields; i++)
    mill_table_add (fields, "name", names[i], NULL);
  return fields;
}

/* What stays of a name when letter case, the kind of spaces and Unicode's forms are set aside. */
static char *
dup_folded (const char *name)
{
  g_autofree char *normal = g_utf8_normalize (name, -1, G_NORMALIZE_NFKC);

  return g_strstrip (g_utf8_casefold (normal != NULL ? normal : name, -1));
}

static const char *
get_wanted (const MillTable *fields, guint line)
{
  const char *column = mill_table_get (fields, line, "column");

  return *column != '\0' ? column : mill_table_get (fields, line, "name");
}

/* Gives each field that has no cell yet the first free one of its name. */
static void
match_names (GStrv names,
             const MillTable *fields,
             char *(*dup_key) (const char *),
             guint *cells,
             gboolean *is_taken)
{
  const guint n_names = g_strv_length (names);
  g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint *nexts = g_new0 (guint, n_names + 1);

  /* Columns of one name form a chain. Its links count from 1. */
  for (guint i = n_names; i > 0; i--)
    if (!is_taken[i - 1])
      {
        char *key = dup_key (names[i - 1]);

        nexts[i] = GPOINTER_TO_UINT (g_hash_table_lookup (firsts, key));
        g_hash_table_insert (firsts, key, GUINT_TO_POINTER (i));
      }

  for (guint line = 0; line < mill_table_get_n_lines (fields); line++)
    {
      g_autofree char *key = dup_key (get_wanted (fields, line));
      const guint link = GPOINTER_TO_UINT (g_hash_table_lookup (firsts, key));

      if (cells[line] != G_MAXUINT || link == 0)
        continue;
      cells[line] = link - 1;
      is_taken[link - 1] = TRUE;
      /* The last of its name stays, for any field that reads it again. */
      if (nexts[link] != 0)
        g_hash_table_insert (firsts, g_steal_pointer (&key), GUINT_TO_POINTER (nexts[link]));
    }
}

static gboolean
fail_on_missing (GStrv names, const char *wanted, gboolean has_match, GError **error)
{
  const char *nearest = mill_message_find_nearest (wanted, (const char *const *) names);
  g_autofree char *quoted = mill_message_quote (wanted, -1);
  g_autofree char *joined = g_strjoinv (" | ", names);
  g_autofree char *shown = mill_message_quote (nearest != NULL ? nearest : joined, -1);

  if (nearest != NULL)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the header has no column %s; the nearest is %s"), quoted, shown);
  else if (has_match)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("the header has no column %s, only %s"),
                 quoted, shown);
  else
    g_set_error (
        error, MILL_ERROR, MILL_ERROR_DATA,
        _ ("the header has no column %s, only %s; check `separator`, and set skip-lines if a title comes first"),
        quoted, shown);
  return FALSE;
}

static gboolean
match_header (const MillCsvRecord *first,
              const MillTable *fields,
              MillCsvMatch match,
              guint *cells,
              gboolean *is_taken,
              GError **error)
{
  g_auto (GStrv) names = dup_names (first, TRUE);
  gboolean has_match = FALSE;
  guint next = 0;

  match_names (names, fields, g_strdup, cells, is_taken);
  match_names (names, fields, dup_folded, cells, is_taken);
  for (guint i = 0; i < first->n_cells; i++)
    has_match |= is_taken[i];

  for (guint line = 0; line < mill_table_get_n_lines (fields); line++)
    {
      if (cells[line] != G_MAXUINT)
        continue;
      if (match != MILL_CSV_BY_NAME_THEN_POSITION)
        return fail_on_missing (names, get_wanted (fields, line), has_match, error);
      while (next < first->n_cells && is_taken[next])
        next++;
      if (next < first->n_cells)
        cells[line] = next++;
    }

  for (guint i = 0; match == MILL_CSV_BY_NAME_ALL && i < first->n_cells; i++)
    if (!is_taken[i] && first->cells[i].size_bytes > 0)
      {
        g_autofree char *quoted = mill_message_quote (names[i], -1);

        g_set_error (
            error, MILL_ERROR, MILL_ERROR_DATA,
            _ ("the first file has no column %s, which would be lost; list the columns to read in `fields`"),
            quoted);
        return FALSE;
      }
  return TRUE;
}

gboolean
mill_csv_header_match (const MillCsvRecord *first,
                       const MillTable *fields,
                       MillCsvMatch match,
                       guint *cells,
                       GError **error)
{
  g_autofree gboolean *is_taken = g_new0 (gboolean, first->n_cells + 1);

  for (guint line = 0; line < mill_table_get_n_lines (fields); line++)
    {
      const char *column = mill_table_get (fields, line, "column");
      guint64 place;

      if (match != MILL_CSV_BY_POSITION)
        cells[line] = G_MAXUINT;
      else if (*column == '\0')
        cells[line] = line;
      else if (g_ascii_string_to_unsigned (column, 10, 1, MILL_LIMIT_COLUMNS, &place, NULL))
        cells[line] = (guint) place - 1;
      else
        return mill_fail (error, _ ("fields: line %u: with no header, `column` is a number from 1"),
                          line + 1);
    }
  return match == MILL_CSV_BY_POSITION
         || match_header (first, fields, match, cells, is_taken, error);
}
