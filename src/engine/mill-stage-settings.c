/* Turns settings as they are written into what a step works with: variables get their values, then
 * locations are resolved, then the result is checked. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-location.h"
#include "mill-run-private.h"

static char *
prepare_text (MillStage *stage, const MillSetting *setting, const char *text, GError **error)
{
  MillRun *run = stage->run;
  g_autofree char *value
      = (setting->flags & (MILL_SETTING_VERBATIM | MILL_SETTING_STEP_NAME)) || run->is_all_literal
                || g_hash_table_contains (run->literal_settings, setting->name)
            ? g_strdup (text)
            : mill_variables_expand (run->variables, stage->node->name, text, error);

  if (!value)
    return NULL;
  if (*value && (setting->flags & (MILL_SETTING_INPUT_LOCATION | MILL_SETTING_OUTPUT_LOCATION)))
    return mill_location_resolve (value, run->folder);
  /* Only a file's name may be any bytes. */
  if (!g_utf8_validate (value, -1, NULL))
    {
      mill_fail (error, _ ("the value, with its variables, is not UTF-8"));
      return NULL;
    }
  return g_steal_pointer (&value);
}

static gboolean
check_text (MillStage *stage, const MillSetting *setting, const char *text, GError **error)
{
  const MillHop *hop;

  if (!*text)
    return !(setting->flags & MILL_SETTING_REQUIRED)
           || mill_fail (error, _ ("a value is required"));
  if (!(setting->flags & MILL_SETTING_STEP_NAME))
    return TRUE;
  hop = mill_graph_find_hop (stage->run->graph, stage->node->name, text);
  if (hop && !hop->is_error)
    return TRUE;
  return mill_graph_require_node (stage->run->graph, text, error)
         && mill_fail_quoting (error, _ ("no hop leads from this step to %s"), text);
}

static gboolean
replace_text (MillStage *stage,
              const MillSetting *setting,
              char **text,
              gboolean must_be_complete,
              GError **error)
{
  char *value = prepare_text (stage, setting, *text, error);

  if (!value)
    return FALSE;
  g_free (*text);
  *text = value;
  return !must_be_complete || check_text (stage, setting, value, error);
}

static gboolean
prepare_cell (MillStage *stage,
              MillTable *table,
              guint line,
              const MillSetting *column,
              gboolean must_be_complete,
              GError **error)
{
  g_autofree char *text = g_strdup (mill_table_get (table, line, column->name));
  const char *spelled;

  if (!replace_text (stage, column, &text, must_be_complete, error))
    return FALSE;
  spelled = mill_setting_spell_cell (column, text, must_be_complete ? error : NULL);
  mill_table_set (table, line, column->name, spelled ? spelled : text);
  return spelled || !must_be_complete;
}

static gboolean
prepare_setting (MillStage *stage,
                 const MillSetting *setting,
                 gboolean must_be_complete,
                 GError **error)
{
  gboolean is_empty = FALSE;

  if (setting->kind == MILL_SETTING_TEXT)
    return replace_text (stage, setting, &MILL_SETTING_VALUE (char *, stage->step, setting),
                         must_be_complete, error);

  if (setting->kind == MILL_SETTING_LIST)
    {
      GStrv list = MILL_SETTING_VALUE (GStrv, stage->step, setting);

      is_empty = !*list;
      for (; *list; list++)
        if (!replace_text (stage, setting, list, must_be_complete, error))
          return FALSE;
    }
  else if (setting->kind == MILL_SETTING_TABLE)
    {
      /* It was loaded for this step alone, so it may still change. */
      MillTable *table = MILL_SETTING_VALUE (MillTable *, stage->step, setting);

      is_empty = mill_table_get_n_lines (table) == 0;
      for (guint line = 0; line < mill_table_get_n_lines (table); line++)
        for (const MillSetting *column = setting->columns; column->name; column++)
          {
            MillSetting cell = *column;

            cell.flags |= setting->flags & MILL_SETTING_VERBATIM;
            if (!prepare_cell (stage, table, line, &cell, must_be_complete, error))
              {
                mill_fail_at (error, column->name);
                return mill_fail_at_line (error, line);
              }
          }
    }
  return !is_empty || !must_be_complete || check_text (stage, setting, "", error);
}

gboolean
mill_stage_prepare_settings (MillStage *stage, gboolean must_be_complete, GError **error)
{
  for (const MillSetting *setting = mill_step_get_info (stage->step)->settings;
       setting && setting->name; setting++)
    if (!prepare_setting (stage, setting, must_be_complete, error))
      return mill_fail_at (error, setting->name);
  return TRUE;
}
