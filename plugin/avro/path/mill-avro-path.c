#include "config.h"

#include "mill-avro-path.h"
#include "mill-message.h"

#include <string.h>

void
mill_avro_path_free (MillAvroPath *path)
{
  for (guint i = 0; i < path->n_steps; i++)
    {
      MillAvroPathSegment *step = &path->steps[i];

      g_free (step->text);
      g_free (step->key);
      g_strfreev (step->parts);
      g_free (step->literal);
      g_clear_pointer (&step->probe, mill_avro_path_free);
    }
  g_free (path->steps);
  g_free (path);
}

char *
mill_avro_path_describe (const MillAvroPath *path, guint n_steps)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < n_steps; i++)
    g_string_append (text, path->steps[i].text);
  return mill_message_escape (text->len ? text->str + (text->str[0] == '.') : "$", -1);
}

static const char *
get_name_part (const MillAvroPathSegment *step)
{
  if (step->kind == MILL_AVRO_PATH_AT_INDEX || step->kind == MILL_AVRO_PATH_AT_KEY)
    return step->text + 1;
  return step->key && strcmp (step->key, MILL_AVRO_ANY_KEY) != 0 ? step->key : NULL;
}

char *
mill_avro_path_dup_name (const MillAvroPath *path)
{
  static const char *const functions[] = { NULL, "length", "min", "max", "sum", "avg", "stddev" };
  GString *name = g_string_new (NULL);
  gint64 index;

  for (guint i = 0; i < path->n_steps; i++)
    {
      const char *part = get_name_part (&path->steps[i]);

      if (part && path->steps[i].text[0] == '['
          && mill_avro_key_to_index (part, strlen (part), &index))
        g_string_append_printf (name, "[%s]", part);
      else if (part)
        g_string_append_printf (name, "%s%s", name->len ? "." : "", part);
    }
  if (path->function)
    g_string_append_printf (name, "%s%s", name->len ? "." : "", functions[path->function]);
  if (name->len == 0)
    g_string_append (name, MILL_AVRO_ROOT_NAME);
  return g_string_free (name, FALSE);
}

void
mill_avro_path_append_name (GString *text, const char *name)
{
  const gsize length = strlen (name);

  if (length > 0 && name[0] != '@' && !strpbrk (name, ".[]()=*") && !strstr (name, "${")
      && strcmp (name, "$") != 0 && !g_ascii_isspace (name[0])
      && !g_ascii_isspace (name[length - 1]))
    {
      g_string_append (text, text->len ? "." : "");
      g_string_append (text, name);
      return;
    }

  g_string_append (text, "['");
  for (; *name; name++)
    {
      if (*name == '\'' || *name == '\\')
        g_string_append_c (text, '\\');
      g_string_append_c (text, *name);
    }
  g_string_append (text, "']");
}

gboolean
mill_avro_key_to_index (const char *key, gsize size_bytes, gint64 *index)
{
  const char *end = key + size_bytes;

  while (key < end && *key == ' ')
    key++;
  while (key < end && end[-1] == ' ')
    end--;

  const gboolean is_negative = key < end && *key == '-';
  key += is_negative;
  *index = 0;
  for (const char *at = key; at < end; at++)
    {
      if (!g_ascii_isdigit (*at))
        return FALSE;
      /* An index this large finds nothing, like any larger one. */
      *index = MIN (*index * 10 + (*at - '0'), G_MAXINT64 / 16);
    }
  if (is_negative)
    *index = -*index;
  return key < end;
}
