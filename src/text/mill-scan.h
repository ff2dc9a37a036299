#pragma once

#include <glib.h>
#include <string.h>

G_BEGIN_DECLS

/* Text that is being parsed: valid UTF-8, with no NUL at its end. A function that takes something
 * moves past it, and stays where it is if that is not there. */
typedef struct
{
  const char *next;
  const char *end;
} MillScan;

static inline gsize
mill_scan_count_left (const MillScan *scan)
{
  return (gsize) (scan->end - scan->next);
}

static inline gboolean
mill_scan_is_done (const MillScan *scan)
{
  return scan->next == scan->end;
}

static inline gboolean
mill_scan_is_at_digit (const MillScan *scan)
{
  return scan->next < scan->end && *scan->next >= '0' && *scan->next <= '9';
}

/* Takes ASCII letters in either case, as does mill_scan_take_word(). */
static inline gboolean
mill_scan_take (MillScan *scan, char c)
{
  const gboolean is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';

  if (mill_scan_is_done (scan) || (*scan->next != c && !(is_letter && (*scan->next ^ 0x20) == c)))
    return FALSE;
  scan->next++;
  return TRUE;
}

static inline gboolean
mill_scan_take_word (MillScan *scan, const char *word)
{
  MillScan ahead = *scan;

  for (; *word != '\0'; word++)
    if (!mill_scan_take (&ahead, *word))
      return FALSE;
  *scan = ahead;
  return TRUE;
}

/* Whether @word is all that is left. */
static inline gboolean
mill_scan_is_word (MillScan scan, const char *word)
{
  return mill_scan_take_word (&scan, word) && mill_scan_is_done (&scan);
}

/* Returns 1 or -1, or 0 if there is no sign. */
static inline int
mill_scan_take_sign (MillScan *scan)
{
  return mill_scan_take (scan, '-') ? -1 : mill_scan_take (scan, '+') ? 1 : 0;
}

/* Takes up to @most_digits, which is 18 at most, and returns how many there were. */
static inline int
mill_scan_take_digits (MillScan *scan, int most_digits, gint64 *value)
{
  gint64 sum = 0;
  int n_digits = 0;

  for (; n_digits < most_digits && mill_scan_is_at_digit (scan); n_digits++)
    sum = sum * 10 + (*scan->next++ - '0');
  *value = sum;
  return n_digits;
}

/* Spaces include those that do not break, which spreadsheets put in numbers and times. */
static inline gboolean
mill_scan_is_space (const char *character)
{
  if ((guint8) *character < 0x80)
    return g_ascii_isspace (*character);
  return g_unichar_isspace (g_utf8_get_char (character));
}

static inline gboolean
mill_scan_take_spaces (MillScan *scan)
{
  const char *const start = scan->next;

  while (scan->next < scan->end && mill_scan_is_space (scan->next))
    scan->next = g_utf8_next_char (scan->next);
  return scan->next != start;
}

/* Drops the spaces at both ends. */
static inline void
mill_scan_trim (MillScan *scan)
{
  mill_scan_take_spaces (scan);
  while (scan->next < scan->end)
    {
      const char *last
          = (guint8) scan->end[-1] < 0x80 ? scan->end - 1 : g_utf8_prev_char (scan->end);

      if (!mill_scan_is_space (last))
        return;
      scan->end = last;
    }
}

G_END_DECLS
