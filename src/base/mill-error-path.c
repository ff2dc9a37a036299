#include "config.h"

#include <string.h>

#include "mill-error-path.h"
#include "mill-message.h"

/* A longer path keeps its outer part. */
#define MAX_PATH_CHARACTERS 160
#define MAX_NAME_BYTES 80

static void
prepend (GString **error_path,
         const char *before,
         const char *text,
         gsize size_bytes,
         const char *after)
{
  g_autofree char *escaped = mill_message_escape (text, (gssize) MIN (size_bytes, MAX_NAME_BYTES));

  if (!*error_path)
    *error_path = g_string_new (NULL);
  g_string_prepend (*error_path, after);
  g_string_prepend (*error_path, escaped);
  g_string_prepend (*error_path, before);
}

void
mill_error_path_prepend_field (GString **error_path, const char *name)
{
  prepend (error_path, ".", name, strlen (name), "");
}

void
mill_error_path_prepend_index (GString **error_path, gint64 index)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, index);

  prepend (error_path, "[", text, strlen (text), "]");
}

void
mill_error_path_prepend_key (GString **error_path, const char *key, gsize size_bytes)
{
  prepend (error_path, "[", key, size_bytes, "]");
}

void
mill_error_path_finish (GString **error_path, GError **error)
{
  if (!*error_path)
    return;

  g_autofree char *text = g_string_free (g_steal_pointer (error_path), FALSE);
  const gboolean is_long = g_utf8_strlen (text, -1) > MAX_PATH_CHARACTERS;

  if (is_long)
    *g_utf8_offset_to_pointer (text, MAX_PATH_CHARACTERS) = '\0';
  g_prefix_error (error, "%s%s: ", text + (text[0] == '.'), is_long ? "…" : "");
}
