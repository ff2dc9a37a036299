#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-field-spec.h"
#include "mill-json.h"
#include "mill-step-private.h"

static gboolean
set_from_text (MillStep *step, const MillSetting *setting, const char *text, GError **error)
{
  gint64 value;

  if (setting->kind == MILL_SETTING_TABLE)
    return mill_fail (error, _ ("a table cannot be given as one text"));

  if (setting->kind == MILL_SETTING_TEXT)
    g_object_set (step, setting->name, text, NULL);
  else if (setting->kind == MILL_SETTING_LIST)
    {
      GStrv *list = &MILL_SETTING_VALUE (GStrv, step, setting);
      const guint n_items = g_strv_length (*list);

      *list = g_renew (char *, *list, n_items + 2);
      (*list)[n_items] = g_strdup (text);
      (*list)[n_items + 1] = NULL;
      g_object_notify (G_OBJECT (step), setting->name);
    }
  else if (!mill_setting_parse (setting, text, &value, error))
    return FALSE;
  else if (setting->kind == MILL_SETTING_INTEGER)
    g_object_set (step, setting->name, value, NULL);
  else
    g_object_set (step, setting->name, (int) value, NULL);
  return TRUE;
}

gboolean
mill_step_set_from_text (MillStep *step, const char *name, const char *text, GError **error)
{
  const MillSetting *setting = mill_setting_find (mill_step_get_info (step)->settings, name, error);

  return setting && (set_from_text (step, setting, text, error) || mill_fail_at (error, name));
}

/* A number with a point is no text, because its spelling is gone: 1.10 would become 1.1. */
static char *
dup_text (const MillSetting *setting, JsonNode *node, GError **error)
{
  const GType type = json_node_get_value_type (node);

  if (JSON_NODE_HOLDS_NULL (node))
    return g_strdup ("");
  if (type == G_TYPE_STRING)
    return json_node_dup_string (node);
  if (type == G_TYPE_INT64
      || (setting->kind == MILL_SETTING_INTEGER
          && mill_json_get_integer (node, G_MININT64) != G_MININT64))
    return g_strdup_printf ("%" G_GINT64_FORMAT, json_node_get_int (node));
  if (type == G_TYPE_BOOLEAN)
    return g_strdup (json_node_get_boolean (node) ? "true" : "false");
  if (type == G_TYPE_DOUBLE)
    mill_fail (error, _ ("write a whole number, or put the value in quotes"));
  else
    mill_fail (error, _ ("a single value belongs here, not a list or an object"));
  return NULL;
}

static gboolean
load_list (MillStep *step, const MillSetting *setting, JsonNode *node, GError **error)
{
  JsonArray *items = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  const guint n_items = items ? json_array_get_length (items) : 1;
  g_auto (GStrv) list = g_new0 (char *, n_items + 1);

  for (guint i = 0; i < n_items; i++)
    if (!(list[i] = dup_text (setting, items ? json_array_get_element (items, i) : node, error)))
      return FALSE;
  if (!items && !*list[0])
    g_clear_pointer (&list[0], g_free);
  g_object_set (step, setting->name, list, NULL);
  return TRUE;
}

static gboolean
load_line (MillTable *table, const MillSetting *setting, JsonNode *node, GError **error)
{
  if (mill_json_get_string (node) && mill_setting_find (setting->columns, "path", NULL))
    return mill_field_spec_add (table, mill_json_get_string (node), error);

  const guint line = mill_table_add (table, NULL);
  JsonObjectIter iter;
  const char *name;
  JsonNode *cell;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return mill_fail (error, _ ("a line of a table is an object, such as {\"%s\": \"…\"}"),
                      setting->columns[0].name);

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (json_object_iter_next_ordered (&iter, &name, &cell))
    {
      const MillSetting *column = mill_setting_find (setting->columns, name, error);
      g_autofree char *text = NULL;
      const char *spelled;

      if (!column)
        return FALSE;
      if (!(text = dup_text (column, cell, error)))
        return mill_fail_at (error, name);
      /* The runner judges a cell, once its variables have values. */
      spelled = mill_setting_spell_cell (column, text, NULL);
      mill_table_set (table, line, name, spelled ? spelled : text);
    }
  return TRUE;
}

static gboolean
load_table (MillStep *step, const MillSetting *setting, JsonNode *node, GError **error)
{
  g_autoptr (MillTable) table = mill_table_new ();

  if (!JSON_NODE_HOLDS_ARRAY (node))
    return mill_fail (error, _ ("a table is a list of objects, such as [{\"%s\": \"…\"}]"),
                      setting->columns[0].name);
  for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
    if (!load_line (table, setting, json_array_get_element (json_node_get_array (node), i), error))
      return mill_fail_at_line (error, i);
  g_object_set (step, setting->name, table, NULL);
  return TRUE;
}

static gboolean
load_setting (MillStep *step, const MillSetting *setting, JsonNode *node, GError **error)
{
  g_autofree char *text = NULL;

  if (JSON_NODE_HOLDS_NULL (node))
    return TRUE;
  if (setting->kind == MILL_SETTING_LIST)
    return load_list (step, setting, node, error);
  if (setting->kind == MILL_SETTING_TABLE)
    return load_table (step, setting, node, error);
  text = dup_text (setting, node, error);
  return text && set_from_text (step, setting, text, error);
}

gboolean
mill_step_load_settings (MillStep *step, JsonObject *settings, GError **error)
{
  const MillSetting *declared = mill_step_get_info (step)->settings;
  JsonObjectIter iter;
  const char *name;
  JsonNode *node;

  json_object_iter_init_ordered (&iter, settings);
  while (json_object_iter_next_ordered (&iter, &name, &node))
    {
      const MillSetting *setting = mill_setting_find (declared, name, error);

      if (!setting)
        return FALSE;
      if (!load_setting (step, setting, node, error))
        return mill_fail_at (error, name);
    }
  return TRUE;
}

static void
save_list (JsonObject *saved, const MillSetting *setting, const char *const *list)
{
  const char *initial[] = { setting->initial, NULL };
  JsonArray *items;

  if (g_strv_equal (list, initial))
    return;
  items = json_array_new ();
  for (; *list; list++)
    json_array_add_string_element (items, *list);
  json_object_set_array_member (saved, setting->name, items);
}

static void
save_table (JsonObject *saved, const MillSetting *setting, const MillTable *table)
{
  JsonArray *lines;

  if (mill_table_get_n_lines (table) == 0)
    return;
  lines = json_array_new ();
  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    {
      JsonObject *line = json_object_new ();

      for (const MillSetting *column = setting->columns; column->name; column++)
        {
          const char *text = mill_table_get (table, i, column->name);

          if (column->kind == MILL_SETTING_BOOLEAN && g_str_equal (text, "true"))
            json_object_set_boolean_member (line, column->name, TRUE);
          else if (*text)
            json_object_set_string_member (line, column->name, text);
        }
      json_array_add_object_element (lines, line);
    }
  json_object_set_array_member (saved, setting->name, lines);
}

static void
save_setting (JsonObject *saved, MillStep *step, const MillSetting *setting)
{
  const void *value = G_STRUCT_MEMBER_P (step, setting->offset);

  switch (setting->kind)
    {
    case MILL_SETTING_TEXT:
      if (!g_str_equal (*(char *const *) value, setting->initial ? setting->initial : ""))
        json_object_set_string_member (saved, setting->name, *(char *const *) value);
      break;
    case MILL_SETTING_BOOLEAN:
      if (*(const gboolean *) value != mill_setting_get_initial (setting))
        json_object_set_boolean_member (saved, setting->name, *(const gboolean *) value);
      break;
    case MILL_SETTING_INTEGER:
      if (*(const gint64 *) value != mill_setting_get_initial (setting))
        json_object_set_int_member (saved, setting->name, *(const gint64 *) value);
      break;
    case MILL_SETTING_CHOICE:
      if (*(const int *) value != mill_setting_get_initial (setting))
        json_object_set_string_member (saved, setting->name,
                                       setting->choices[*(const int *) value]);
      break;
    case MILL_SETTING_LIST:
      save_list (saved, setting, MILL_SETTING_VALUE (const char *const *, step, setting));
      break;
    case MILL_SETTING_TABLE:
      save_table (saved, setting, MILL_SETTING_VALUE (MillTable *, step, setting));
      break;
    }
}

JsonObject *
mill_step_save_settings (MillStep *step)
{
  JsonObject *saved = json_object_new ();

  for (const MillSetting *setting = mill_step_get_info (step)->settings; setting && setting->name;
       setting++)
    save_setting (saved, step, setting);
  return saved;
}
