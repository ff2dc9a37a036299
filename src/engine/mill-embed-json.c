/* What an embedded step tells its caller as JSON. */

#include "config.h"

#include "mill-arrow.h"
#include "mill-embed-private.h"
#include "mill-json.h"

static const char *const kind_names[] = {
  [MILL_SETTING_TEXT] = "text",       [MILL_SETTING_LIST] = "list",
  [MILL_SETTING_BOOLEAN] = "boolean", [MILL_SETTING_INTEGER] = "integer",
  [MILL_SETTING_CHOICE] = "choice",   [MILL_SETTING_TABLE] = "table",
};

static const struct
{
  MillSettingFlags flag;
  const char *name;
} flag_names[] = {
  { MILL_SETTING_INPUT_LOCATION, "input-location" },
  { MILL_SETTING_OUTPUT_LOCATION, "output-location" },
  { MILL_SETTING_FIELD_NAME, "field-name" },
  { MILL_SETTING_STEP_NAME, "step-name" },
  { MILL_SETTING_MASK, "mask" },
  { MILL_SETTING_MULTILINE, "multiline" },
  { MILL_SETTING_VERBATIM, "verbatim" },
  { MILL_SETTING_SECRET, "secret" },
  { MILL_SETTING_REQUIRED, "required" },
  { MILL_SETTING_SUGGESTED, "suggested" },
  { MILL_SETTING_HIDDEN, "hidden" },
};

/* Leaves the member out if @text is NULL. */
static void
set_text (JsonObject *object, const char *name, const char *text)
{
  g_autofree char *valid = text ? g_utf8_make_valid (text, -1) : NULL;

  if (valid)
    json_object_set_string_member (object, name, valid);
}

static void
set_translated (JsonObject *object, const char *name, const char *domain, const char *text)
{
  set_text (object, name, text && *text ? g_dgettext (domain, text) : "");
}

/* Takes @array. */
static char *
print_array (JsonArray *array)
{
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_ARRAY);

  json_node_take_array (node, array);
  return mill_json_print (node);
}

/* Leaves the member out if @texts is NULL. */
static void
set_texts (JsonObject *object, const char *name, const char *const *texts)
{
  if (!texts)
    return;

  JsonArray *array = json_array_new ();

  for (; *texts; texts++)
    json_array_add_string_element (array, *texts);
  json_object_set_array_member (object, name, array);
}

static void
add_choice_labels (JsonObject *object, const MillSetting *setting, const char *domain)
{
  JsonArray *labels = json_array_new ();

  for (guint i = 0; setting->choices[i]; i++)
    json_array_add_string_element (labels, g_dgettext (domain, setting->choice_labels[i]));
  json_object_set_array_member (object, "choice-labels", labels);
}

static void
add_group (JsonObject *object, const MillSettingGroup *group, const char *domain)
{
  set_translated (object, "group", domain, group->title);
  if (!group->applies_if)
    return;

  JsonArray *conditions = json_array_new ();

  for (const MillSettingCondition *each = group->applies_if; each->setting; each++)
    {
      JsonObject *condition = json_object_new ();

      set_text (condition, "setting", each->setting);
      set_texts (condition, "values", each->values);
      json_array_add_object_element (conditions, condition);
    }
  json_object_set_array_member (object, "applies-if", conditions);
}

static JsonArray *new_settings (const MillSetting *settings, const char *domain);

static void
add_range (JsonObject *object, const MillSetting *setting, const char *domain)
{
  switch (setting->kind)
    {
    case MILL_SETTING_TEXT:
    case MILL_SETTING_LIST:
      set_text (object, "default", setting->initial ?: "");
      break;
    case MILL_SETTING_BOOLEAN:
      json_object_set_boolean_member (object, "default", mill_setting_get_initial (setting) != 0);
      break;
    case MILL_SETTING_INTEGER:
      json_object_set_int_member (object, "default", mill_setting_get_initial (setting));
      json_object_set_int_member (object, "minimum", setting->minimum);
      json_object_set_int_member (object, "maximum", mill_setting_get_maximum (setting));
      break;
    case MILL_SETTING_CHOICE:
      set_text (object, "default", setting->choices[mill_setting_get_initial (setting)]);
      set_texts (object, "choices", setting->choices);
      if (setting->choice_labels)
        add_choice_labels (object, setting, domain);
      break;
    case MILL_SETTING_TABLE:
      json_object_set_array_member (object, "default", json_array_new ());
      json_object_set_array_member (object, "columns", new_settings (setting->columns, domain));
      break;
    }
}

static JsonArray *
new_settings (const MillSetting *settings, const char *domain)
{
  JsonArray *array = json_array_new ();

  for (const MillSetting *setting = settings; setting && setting->name; setting++)
    {
      JsonObject *object = json_object_new ();
      JsonArray *flags = json_array_new ();

      set_text (object, "name", setting->name);
      set_translated (object, "label", domain, setting->label);
      set_translated (object, "help", domain, setting->help);
      set_text (object, "kind", kind_names[setting->kind]);
      for (gsize i = 0; i < G_N_ELEMENTS (flag_names); i++)
        if (setting->flags & flag_names[i].flag)
          json_array_add_string_element (flags, flag_names[i].name);
      json_object_set_array_member (object, "flags", flags);
      add_range (object, setting, domain);
      set_texts (object, "secret-lines", setting->secret_lines);
      if (setting->group)
        add_group (object, setting->group, domain);
      json_array_add_object_element (array, object);
    }
  return array;
}

char *
mill_embed_print_declaration (const MillStepInfo *info)
{
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_OBJECT);
  JsonObject *object = json_object_new ();

  json_node_take_object (node, object);
  set_text (object, "id", info->id);
  set_translated (object, "title", info->gettext_domain, info->title);
  set_translated (object, "summary", info->gettext_domain, info->summary);
  json_object_set_array_member (object, "settings",
                                new_settings (info->settings, info->gettext_domain));
  return mill_json_print (node);
}

static JsonObject *
new_column (const MillField *field)
{
  JsonObject *object = json_object_new ();

  set_text (object, "name", field->name);
  set_text (object, "type", mill_row_type_names[field->type]);
  set_text (object, "storage", mill_arrow_get_format (field->storage));
  set_text (object, "mask", field->mask);
  if (field->length >= 0)
    json_object_set_int_member (object, "length", field->length);
  if (field->precision >= 0)
    json_object_set_int_member (object, "precision", field->precision);
  if (field->scale != 0)
    json_object_set_int_member (object, "scale", field->scale);
  if (field->is_local)
    json_object_set_boolean_member (object, "local", TRUE);
  if (field->is_json)
    json_object_set_boolean_member (object, "json", TRUE);
  if (field->n_children > 0)
    {
      JsonArray *children = json_array_new ();

      for (guint i = 0; i < field->n_children; i++)
        json_array_add_object_element (children, new_column (field->children[i]));
      json_object_set_array_member (object, "children", children);
    }
  return object;
}

char *
mill_embed_print_columns (const MillLayout *layout)
{
  JsonArray *columns = json_array_new ();

  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    json_array_add_object_element (columns, new_column (mill_layout_get_field (layout, i)));
  return print_array (columns);
}

char *
mill_embed_print_table (const MillTable *table)
{
  JsonArray *lines = json_array_new ();

  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    {
      JsonObject *line = json_object_new ();

      for (const char *const *name = mill_table_get_columns (table); *name; name++)
        set_text (line, *name, mill_table_get (table, i, *name));
      json_array_add_object_element (lines, line);
    }
  return print_array (lines);
}
