#include "config.h"

#include "mill-tsv.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Apostrophes before it count too, so that adding one can be undone. */
static gboolean
looks_like_formula (const char *text)
{
  text += strspn (text, "'");
  return *text != '\0' && strchr ("=+-@\t\r", *text) != NULL;
}

void
mill_tsv_append_cell (GString *out, guint column, const char *text, gboolean is_string)
{
  g_autoptr (GString) cell = g_string_new (text);

  if (is_string && looks_like_formula (cell->str))
    g_string_prepend_c (cell, '\'');
  if (strpbrk (cell->str, "\t\r\n\"") != NULL)
    {
      g_string_replace (cell, "\"", "\"\"", 0);
      g_string_prepend_c (cell, '"');
      g_string_append_c (cell, '"');
    }
  if (column > 0)
    g_string_append_c (out, '\t');
  g_string_append (out, cell->str);
}

static void
add_cell (GStrvBuilder *row, const GMatchInfo *match)
{
  g_autofree char *quoted = g_match_info_fetch (match, 1);
  g_autofree char *bare = g_match_info_fetch (match, 2);
  g_autoptr (GString) cell = g_string_new (quoted);

  g_string_replace (cell, "\"\"", "\"", 0);
  g_string_append (cell, bare);
  g_strv_builder_add (row, cell->str + (cell->str[0] == '\'' && looks_like_formula (cell->str)));
}

GPtrArray *
mill_tsv_parse (const char *text)
{
  /* Quotes enclose a cell only if they enclose all of it. */
  g_autoptr (GRegex) cells = g_regex_new (
      "(?:\"((?:[^\"]++|\"\")*+)\"|([^\t\r\n]*+))(\t|\r\n|\n|\r)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) ended
      = g_string_new (text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? 3 : 0));
  g_autoptr (GStrvBuilder) row = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  if (ended->len > 0 && ended->str[ended->len - 1] != '\n')
    g_string_append_c (ended, '\n');
  for (g_regex_match (cells, ended->str, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *separator = g_match_info_fetch (match, 3);

      add_cell (row, match);
      if (*separator != '\t')
        g_ptr_array_add (rows, g_strv_builder_end (row));
    }
  return rows;
}
