#include "config.h"

#include "mill-pattern.h"

#include "mill-fail.h"
#include "mill-message.h"

GRegex *
mill_regex_new (const char *pattern, GError **error)
{
  g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", pattern);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GRegex) alone = g_regex_new (pattern, 0, 0, &failure);
  GRegex *regex = alone != NULL ? g_regex_new (whole, 0, 0, &failure) : NULL;

  if (regex == NULL)
    {
      g_autofree char *reason = mill_message_escape (failure->message, -1);

      mill_fail (error, "%s", reason);
    }
  return regex;
}

/* Only the last `%` ever needs to take more, so the time is at most the product of the lengths. */
gboolean
mill_like_matches (const char *pattern,
                   gsize pattern_bytes,
                   const char *text,
                   gsize text_bytes,
                   gboolean is_binary)
{
  const char *const pattern_end = pattern + pattern_bytes, *const text_end = text + text_bytes;
  const char *after_percent = NULL, *taken_end = NULL;

  while (text < text_end)
    {
      const gboolean is_left = pattern < pattern_end;
      const gboolean is_escaped = is_left && *pattern == '\\' && pattern + 1 < pattern_end;

      if (is_left && *pattern == '%')
        {
          after_percent = ++pattern;
          taken_end = text;
          if (pattern == pattern_end)
            return TRUE;
        }
      else if (is_left && *pattern == '_')
        {
          pattern++;
          text = is_binary ? text + 1 : g_utf8_next_char (text);
        }
      else if (is_left && pattern[is_escaped] == *text)
        {
          pattern += 1 + is_escaped;
          text++;
        }
      else if (after_percent)
        {
          pattern = after_percent;
          text = taken_end = is_binary ? taken_end + 1 : g_utf8_next_char (taken_end);
        }
      else
        return FALSE;
    }
  while (pattern < pattern_end && *pattern == '%')
    pattern++;
  return pattern == pattern_end;
}
