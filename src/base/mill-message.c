#include "config.h"

#include "mill-message.h"

#include <string.h>

#define QUOTED_CHARACTERS 60

/* Longer names are not compared: the distance takes quadratic time. */
#define LONGEST_NAME_COMPARED 200

/* Control characters, and those that move or reorder the text around them. */
static gboolean
is_unsafe (gunichar c)
{
  return g_unichar_iscntrl (c) || c == 0x061c || c == 0x200e || c == 0x200f
         || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Appends at most @n_characters, and returns whether that was all. */
static gboolean
append_escaped (GString *out, const char *text, gssize size_bytes, gsize n_characters)
{
  gsize left_bytes = size_bytes < 0 ? strlen (text) : (gsize) size_bytes;

  for (; left_bytes > 0 && n_characters > 0; n_characters--)
    {
      const gunichar c = *text == '\0' ? 0 : g_utf8_get_char_validated (text, (gssize) left_bytes);
      const gboolean is_valid = g_unichar_validate (c);
      const gsize n_bytes = is_valid ? (gsize) g_unichar_to_utf8 (c, NULL) : 1;

      if (!is_valid)
        g_string_append_printf (out, "\\x%02x", (guint8) *text);
      else if (c == '\n')
        g_string_append (out, "\\n");
      else if (c == '\r')
        g_string_append (out, "\\r");
      else if (c == '\t')
        g_string_append (out, "\\t");
      else if (is_unsafe (c))
        g_string_append_printf (out, "\\u%04x", c);
      else
        g_string_append_len (out, text, (gssize) n_bytes);
      text += n_bytes;
      left_bytes -= n_bytes;
    }
  return left_bytes == 0;
}

char *
mill_message_escape (const char *text, gssize size_bytes)
{
  GString *out = g_string_new (NULL);

  append_escaped (out, text, size_bytes, G_MAXSIZE);
  return g_string_free (out, FALSE);
}

char *
mill_message_quote (const char *text, gssize size_bytes)
{
  GString *out = g_string_new ("“");

  if (!append_escaped (out, text, size_bytes, QUOTED_CHARACTERS))
    g_string_append (out, "…");
  return g_string_free (g_string_append (out, "”"), FALSE);
}

typedef struct
{
  gunichar letters[LONGEST_NAME_COMPARED];
  int length;
} Spelling;

static gboolean
spell_in_lower_case (const char *name, Spelling *spelling)
{
  if (!g_utf8_validate (name, -1, NULL))
    return FALSE;
  for (spelling->length = 0; *name != '\0'; name = g_utf8_next_char (name))
    {
      if (spelling->length == LONGEST_NAME_COMPARED)
        return FALSE;
      spelling->letters[spelling->length++] = g_unichar_tolower (g_utf8_get_char (name));
    }
  return TRUE;
}

/* The letters to add, drop, replace or swap with a neighbour, to make @a into @b. */
static int
count_edits (const Spelling *a, const Spelling *b)
{
  int rows[3][LONGEST_NAME_COMPARED + 1] = { 0 };

  for (int j = 0; j <= b->length; j++)
    rows[0][j] = j;
  for (int i = 1; i <= a->length; i++)
    {
      int *row = rows[i % 3];
      const int *above = rows[(i + 2) % 3];
      const int *two_above = rows[(i + 1) % 3];

      row[0] = i;
      for (int j = 1; j <= b->length; j++)
        {
          row[j] = MIN (above[j - 1] + (a->letters[i - 1] != b->letters[j - 1]),
                        MIN (above[j], row[j - 1]) + 1);
          if (i > 1 && j > 1 && a->letters[i - 1] == b->letters[j - 2]
              && a->letters[i - 2] == b->letters[j - 1])
            row[j] = MIN (row[j], two_above[j - 2] + 1);
        }
    }
  return rows[a->length % 3][b->length];
}

const char *
mill_message_find_nearest (const char *wrong, const char *const *names)
{
  const char *nearest = NULL;
  int fewest_edits = G_MAXINT;
  Spelling typed;
  Spelling name;

  if (!spell_in_lower_case (wrong, &typed))
    return NULL;
  for (; *names != NULL; names++)
    {
      if (!spell_in_lower_case (*names, &name))
        continue;

      /* A name is near if about two thirds of it are right. */
      const int most_edits = (MAX (typed.length, name.length) + 1) / 3;

      if (ABS (typed.length - name.length) > most_edits)
        continue;

      const int n_edits = count_edits (&typed, &name);

      if (n_edits <= most_edits && n_edits < fewest_edits)
        {
          nearest = *names;
          fewest_edits = n_edits;
        }
    }
  return nearest;
}
