/* The values of single settings, from text. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-message.h"
#include "mill-step-private.h"

const MillSetting *
mill_setting_find (const MillSetting *settings, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = NULL;

  for (const MillSetting *setting = settings; setting && setting->name; setting++)
    if (g_str_equal (setting->name, name))
      return setting;
  if (!error)
    return NULL;

  names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  for (const MillSetting *setting = settings; setting && setting->name; setting++)
    g_ptr_array_add (names, (gpointer) setting->name);
  mill_fail_unknown (error, _ ("there is no setting %s"), name, (const char *const *) names->pdata);
  return NULL;
}

gint64
mill_setting_get_maximum (const MillSetting *setting)
{
  return setting->maximum == 0 && setting->minimum >= 0 ? G_MAXINT64 : setting->maximum;
}

static gboolean
parse_boolean (const char *text, gint64 *value, GError **error)
{
  static const char *const words[] = { "false", "true", "no", "yes", "n", "y", "0", "1", "" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (text, words[i]) == 0)
      {
        *value = (gint64) i % 2;
        return TRUE;
      }
  return mill_fail_quoting (error, _ ("%s is neither true nor false"), text);
}

static gboolean
parse_integer (const MillSetting *setting, const char *text, gint64 *value, GError **error)
{
  const gint64 maximum = mill_setting_get_maximum (setting);
  g_autofree char *quoted = NULL;

  if (g_ascii_string_to_signed (text, 10, setting->minimum, maximum, value, NULL))
    return TRUE;
  quoted = mill_message_quote (text, -1);
  if (maximum == G_MAXINT64)
    return mill_fail (error, _ ("%s is not a whole number of %lld or more"), quoted,
                      (long long) setting->minimum);
  return mill_fail (error, _ ("%s is not a whole number from %lld to %lld"), quoted,
                    (long long) setting->minimum, (long long) maximum);
}

static gboolean
parse_choice (const MillSetting *setting, const char *text, gint64 *value, GError **error)
{
  g_autofree char *quoted = NULL;
  g_autofree char *choices = NULL;

  for (*value = 0; setting->choices[*value]; ++*value)
    if (g_ascii_strcasecmp (text, setting->choices[*value]) == 0)
      return TRUE;
  quoted = mill_message_quote (text, -1);
  choices = g_strjoinv (", ", (char **) setting->choices);
  return mill_fail (error, _ ("%s is not one of: %s"), quoted, choices);
}

gboolean
mill_setting_parse (const MillSetting *setting, const char *text, gint64 *value, GError **error)
{
  g_autofree char *word = g_strstrip (g_strdup (text));

  if (setting->kind == MILL_SETTING_BOOLEAN)
    return parse_boolean (word, value, error);
  if (setting->kind == MILL_SETTING_INTEGER)
    return parse_integer (setting, word, value, error);
  return parse_choice (setting, word, value, error);
}

gint64
mill_setting_get_initial (const MillSetting *setting)
{
  g_autoptr (GError) error = NULL;
  gint64 value;

  if (setting->initial)
    {
      if (mill_setting_parse (setting, setting->initial, &value, &error))
        return value;
      g_critical ("the default of setting %s: %s", setting->name, error->message);
    }
  return CLAMP (0, setting->minimum, mill_setting_get_maximum (setting));
}

const char *
mill_setting_spell_cell (const MillSetting *column, const char *text, GError **error)
{
  gint64 value;

  if (!*text || column->kind == MILL_SETTING_TEXT || column->kind == MILL_SETTING_LIST)
    return text;
  if (!mill_setting_parse (column, text, &value, error))
    return NULL;
  if (column->kind == MILL_SETTING_BOOLEAN)
    return value ? "true" : "";
  return column->kind == MILL_SETTING_CHOICE ? column->choices[value] : text;
}

gboolean
mill_fail_at_line (GError **error, guint line)
{
  g_prefix_error (error, _ ("line %u: "), line + 1);
  return FALSE;
}

gboolean
mill_setting_is_reference (const char *text)
{
  return g_regex_match_simple ("^\\$\\{[^}]+\\}(:\\$\\{[^}]+\\})?\\z", text, G_REGEX_RAW, 0);
}

gboolean
mill_setting_is_secret_line (const MillSetting *column, const char *name)
{
  if (!column->secret_lines)
    return FALSE;

  g_autofree char *folded = g_strstrip (g_ascii_strdown (name, -1));

  for (const char *const *pattern = column->secret_lines; *pattern; pattern++)
    if (g_pattern_match_simple (*pattern, folded))
      return TRUE;
  return FALSE;
}

const char *
mill_setting_find_secret (const MillSetting *setting, const char *text)
{
  const char *colon = strchr (text, ':');
  g_autofree char *name = colon ? g_strndup (text, (gsize) (colon - text)) : NULL;

  if (setting->flags & MILL_SETTING_SECRET)
    return text;
  return name && mill_setting_is_secret_line (setting, name) ? colon + 1 + strspn (colon + 1, " ")
                                                             : NULL;
}
