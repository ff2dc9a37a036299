#include "config.h"

#include "mill-fail.h"

#include <glib/gi18n-lib.h>

#include "mill-message.h"

gboolean
mill_fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (MILL_ERROR, MILL_ERROR_SETTINGS, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
mill_fail_quoting (GError **error, const char *format, const char *text)
{
  g_autofree char *quoted = mill_message_quote (text, -1);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
  return mill_fail (error, format, quoted);
#pragma GCC diagnostic pop
}

gboolean
mill_fail_unknown (GError **error, const char *format, const char *name, const char *const *known)
{
  const char *nearest = known ? mill_message_find_nearest (name, known) : NULL;
  g_autoptr (GError) plain = NULL;
  g_autofree char *quoted = NULL;

  if (!nearest)
    return mill_fail_quoting (error, format, name);
  mill_fail_quoting (&plain, format, name);
  quoted = mill_message_quote (nearest, -1);
  /* Translators: an error message, then the name that was probably meant. */
  return mill_fail (error, _ ("%s; did you mean %s?"), plain->message, quoted);
}

gboolean
mill_fail_at (GError **error, const char *place)
{
  g_autofree char *escaped = mill_message_escape (place, -1);

  g_prefix_error (error, "%s: ", escaped);
  return FALSE;
}
