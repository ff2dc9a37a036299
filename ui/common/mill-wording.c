#include "config.h"

#include "mill-wording.h"

#include "mill-plugin.h"
#include "mill-step-settings.h"

#include <glib/gi18n-lib.h>

#define NAME "[a-z][a-z0-9]*(?:-[a-z0-9]+)*"

/* Quoted text is the user's, and is passed over. A flag goes with the space before it. */
#define MENTION                                                                                    \
  "(?:“[^”]*”|„[^“]*“|«[^»]*»)(*SKIP)(*FAIL)"                                       \
  "| \\(--" NAME "(?:=[^)]*)?\\)"                                                                  \
  "|`(?<sure>" NAME ")`"                                                                           \
  "|(?<![\\w./-])(?:(?<flagged>" NAME ")(?= \\(--\\k<flagged>\\))"                                 \
  "|(?<first>(?:^|(?<=\\d: ))" NAME ")(?=: |, \\w+ \\d)"                                           \
  "|(?<bare>[a-z0-9]+(?:-[a-z0-9]+)+)(?![\\w/-]|\\.\\w))"

typedef struct
{
  const MillStepInfo *info;
  /* The setting that was named last. A choice or a column is most likely one of its own. */
  const MillSetting *last;
} Mentions;

const char *
mill_wording_get_choice_label (const char *domain, const MillSetting *setting, const char *word)
{
  for (guint i = 0; setting->choice_labels && setting->choices[i]; i++)
    if (g_str_equal (setting->choices[i], word))
      return g_dgettext (domain, setting->choice_labels[i]);
  return word;
}

static const char *
find_within (const Mentions *mentions, const MillSetting *setting, const char *name)
{
  const char *domain = mentions->info->gettext_domain;
  const MillSetting *column = mill_setting_find (setting->columns, name, NULL);

  if (column != NULL)
    return g_dgettext (domain, column->label);
  if (setting->choices != NULL && g_strv_contains (setting->choices, name))
    return mill_wording_get_choice_label (domain, setting, name);
  return NULL;
}

static const char *
find_label (Mentions *mentions, const char *name, gboolean is_place)
{
  const MillSetting *settings = mentions->info->settings;
  const char *label = mentions->last ? find_within (mentions, mentions->last, name) : NULL;
  const MillSetting *named = mill_setting_find (settings, name, NULL);

  /* Further on, what stands before a colon is as likely to be a field of the data. */
  if (label != NULL || (is_place && mentions->last != NULL))
    return label;
  if (named != NULL)
    {
      mentions->last = named;
      return g_dgettext (mentions->info->gettext_domain, named->label);
    }
  for (const MillSetting *s = settings; !is_place && label == NULL && s && s->name; s++)
    label = find_within (mentions, s, name);
  return label;
}

static gboolean
replace_mention (const GMatchInfo *match, GString *out, gpointer data)
{
  static const char *const groups[] = { "first", "sure", "flagged", "bare" };
  Mentions *mentions = data;
  g_autofree char *whole = g_match_info_fetch (match, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    {
      g_autofree char *name = g_match_info_fetch_named (match, groups[i]);
      const gboolean is_place = i == 0;
      const char *label = NULL;

      if (name == NULL || *name == '\0')
        continue;
      if (!is_place || out->len == 0 || mentions->last != NULL)
        label = find_label (mentions, name, is_place);
      if (label == NULL || is_place)
        g_string_append (out, label ? label : whole);
      else
        /* Translators: the quotes around a dialog's label in a message. */
        g_string_append_printf (out, C_ ("label", "“%s”"), label);
    }
  return FALSE;
}

char *
mill_wording_for_step (const MillStepInfo *info, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_autoptr (GRegex) mention = NULL;

  if (info == NULL || *valid == '\0')
    return g_steal_pointer (&valid);
  mention = g_regex_new (MENTION, 0, 0, NULL);
  return g_regex_replace_eval (mention, valid, -1, 0, 0, replace_mention, &(Mentions){ info },
                               NULL);
}

static char *
reword_line (const MillTransformation *graph, const char *line)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const MillNode *node = graph->nodes->pdata[i];
      g_autofree char *prefix = g_strconcat (node->name, ": ", NULL);
      g_autoptr (MillStep) step
          = g_str_has_prefix (line, prefix) ? mill_plugin_new_step (node->step_id, NULL) : NULL;
      g_autofree char *rest
          = step ? mill_wording_for_step (mill_step_get_info (step), line + strlen (prefix)) : NULL;

      if (rest != NULL)
        return g_strconcat (prefix, rest, NULL);
    }
  return g_utf8_make_valid (line, -1);
}

char *
mill_wording_for_graph (const MillTransformation *graph, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line; line++)
    {
      g_autofree char *before = *line;

      *line = reword_line (graph, before);
    }
  return g_strjoinv ("\n", lines);
}
