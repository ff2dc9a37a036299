#include "config.h"

#include "mill-form.h"

#include "mill-list-editor.h"
#include "mill-step-settings.h"
#include "mill-table-editor.h"
#include "mill-value-editor.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

#define EDITOR_WIDTH 460
#define NARROW_EDITOR_WIDTH 220
#define MAX_ITEMS_AS_ENTRIES 12

/* The last whole number that a spin button's double holds exactly. */
#define MAX_SPIN (G_GINT64_CONSTANT (1) << 53)

static void
bind (MillEditedStep *edited, const MillSetting *setting, gpointer editor, const char *property)
{
  g_object_bind_property (mill_edited_step_get_step (edited), setting->name, editor, property,
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

static GtkWidget *
new_switch (MillEditedStep *edited, const MillSetting *setting)
{
  GtkWidget *editor = gtk_switch_new ();

  bind (edited, setting, editor, "active");
  return editor;
}

static GtkWidget *
new_spin_button (MillEditedStep *edited, const MillSetting *setting)
{
  gboolean is_open = setting->minimum == 0 && setting->maximum == 0;
  GtkWidget *editor = gtk_spin_button_new_with_range (
      (double) MAX (setting->minimum, -MAX_SPIN),
      (double) (is_open ? MAX_SPIN : MIN (setting->maximum, MAX_SPIN)), 1);

  g_object_set (editor, "width-chars", 11, "max-width-chars", 11, "width-request",
                NARROW_EDITOR_WIDTH, NULL);
  bind (edited, setting, editor, "value");
  return editor;
}

static gboolean
position_to_choice (GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
  g_value_set_enum (to, (int) g_value_get_uint (from));
  return g_value_get_uint (from) != GTK_INVALID_LIST_POSITION;
}

static GtkWidget *
new_drop_down (MillEditedStep *edited, const MillSetting *setting)
{
  GtkStringList *labels = gtk_string_list_new (NULL);
  GtkWidget *editor;

  for (const char *const *word = setting->choices; *word; word++)
    gtk_string_list_append (labels, mill_edited_step_get_choice_label (edited, setting, *word));
  editor = gtk_drop_down_new (G_LIST_MODEL (labels), NULL);
  gtk_widget_set_size_request (editor, NARROW_EDITOR_WIDTH, -1);
  g_object_bind_property_full (mill_edited_step_get_step (edited), setting->name, editor,
                               "selected", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, NULL,
                               position_to_choice, NULL, NULL);
  return editor;
}

static GtkWidget *
new_text_view (MillEditedStep *edited, const MillSetting *setting)
{
  GtkWidget *view = g_object_new (GTK_TYPE_TEXT_VIEW, "monospace", TRUE, "accepts-tab", FALSE,
                                  "wrap-mode", GTK_WRAP_WORD_CHAR, "top-margin", 6, "bottom-margin",
                                  6, "left-margin", 6, "right-margin", 6, NULL);

  mill_ui_set_label (view, mill_edited_step_translate (edited, setting->label));
  bind (edited, setting, gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), "text");
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "has-frame", TRUE, "height-request",
                       132, "width-request", EDITOR_WIDTH, NULL);
}

static void
check_secret (MillValueEditor *editor)
{
  const char *text = mill_value_editor_get_text (editor);

  mill_value_editor_set_remarks (
      editor, _ ("A variable, such as ${PASSWORD}"), "",
      *text && !mill_setting_is_reference (text)
          ? _ ("A secret is never saved. Write ${NAME} here, and set NAME in the environment.")
          : "");
}

static GtkWidget *
new_entry (MillEditedStep *edited, const MillSetting *setting)
{
  MillValueEditor *editor = mill_value_editor_new (setting, edited, FALSE);

  if (setting->flags & MILL_SETTING_SECRET)
    {
      g_signal_connect (editor, "notify::text", G_CALLBACK (check_secret), NULL);
      check_secret (editor);
    }
  else if (setting->flags & MILL_SETTING_REQUIRED)
    mill_value_editor_set_remarks (editor, _ ("Required"), "", "");
  gtk_widget_set_size_request (GTK_WIDGET (editor), EDITOR_WIDTH, -1);
  bind (edited, setting, editor, "text");
  return GTK_WIDGET (editor);
}

static gboolean
list_to_table (GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
  MillTable *table = mill_table_new ();

  for (char **item = g_value_get_boxed (from); item && *item; item++)
    mill_table_add (table, "item", *item, NULL);
  g_value_take_boxed (to, table);
  return TRUE;
}

static gboolean
table_to_list (GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
  const MillTable *table = g_value_get_boxed (from);
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    g_strv_builder_add (items, mill_table_get (table, i, "item"));
  g_value_take_boxed (to, g_strv_builder_end (items));
  return TRUE;
}

/* A table of one column, which makes widgets only for the lines near those in view. */
static GtkWidget *
new_long_list (MillEditedStep *edited, const MillSetting *setting)
{
  MillTableEditor *editor = g_object_new (MILL_TYPE_TABLE_EDITOR, "width-request", EDITOR_WIDTH,
                                          "height-request", 320, "vexpand", FALSE, NULL);
  MillSetting *table = g_new0 (MillSetting, 3);

  table[0] = (MillSetting){ setting->name, setting->label, setting->help, MILL_SETTING_TABLE,
                            .columns = &table[1] };
  table[1]
      = (MillSetting){ "item", setting->label, .flags = setting->flags & ~MILL_SETTING_HIDDEN };
  g_object_set_data_full (G_OBJECT (editor), "setting", table, g_free);
  gtk_widget_add_css_class (GTK_WIDGET (editor), "frame");
  mill_table_editor_set_up (editor, table, edited);
  g_object_bind_property_full (mill_edited_step_get_step (edited), setting->name, editor, "table",
                               G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, list_to_table,
                               table_to_list, NULL, NULL);
  return GTK_WIDGET (editor);
}

static GtkWidget *
new_list (MillEditedStep *edited, const MillSetting *setting)
{
  g_auto (GStrv) items = NULL;
  GtkWidget *editor;

  g_object_get (mill_edited_step_get_step (edited), setting->name, &items, NULL);
  if (g_strv_length (items) > MAX_ITEMS_AS_ENTRIES)
    return new_long_list (edited, setting);

  editor = mill_list_editor_new (setting, edited);

  gtk_widget_set_size_request (editor, EDITOR_WIDTH, -1);
  bind (edited, setting, editor, "items");
  return editor;
}

static GtkWidget *
new_editor (MillEditedStep *edited, const MillSetting *setting)
{
  switch (setting->kind)
    {
    case MILL_SETTING_BOOLEAN:
      return new_switch (edited, setting);
    case MILL_SETTING_INTEGER:
      return new_spin_button (edited, setting);
    case MILL_SETTING_CHOICE:
      return new_drop_down (edited, setting);
    case MILL_SETTING_LIST:
      return new_list (edited, setting);
    default:
      return setting->flags & MILL_SETTING_MULTILINE ? new_text_view (edited, setting)
                                                     : new_entry (edited, setting);
    }
}

GtkWidget *
mill_form_new_row (MillEditedStep *edited, const MillSetting *setting)
{
  AdwActionRow *row
      = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "name", setting->name, NULL);
  GtkWidget *editor = new_editor (edited, setting);
  g_autofree char *help
      = mill_wording_for_step (mill_step_get_info (mill_edited_step_get_step (edited)),
                               mill_edited_step_translate (edited, setting->help));
  const char *label = mill_edited_step_translate (edited, setting->label);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), label);
  adw_action_row_set_subtitle (row, help);
  g_object_set (editor, "valign", GTK_ALIGN_CENTER, "hexpand", FALSE, "margin-top", 8,
                "margin-bottom", 8, NULL);
  mill_ui_set_label (editor, label);
  adw_action_row_add_suffix (row, editor);
  if (setting->kind == MILL_SETTING_BOOLEAN)
    adw_action_row_set_activatable_widget (row, editor);
  else
    gtk_widget_set_focusable (GTK_WIDGET (row), FALSE);
  return GTK_WIDGET (row);
}

static char *
dup_value (MillStep *step, const MillSetting *setting)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (step), setting->name, &value);
  switch (setting->kind)
    {
    case MILL_SETTING_CHOICE:
      return g_strdup (setting->choices[g_value_get_enum (&value)]);
    case MILL_SETTING_BOOLEAN:
      return g_strdup (g_value_get_boolean (&value) ? "true" : "false");
    case MILL_SETTING_TEXT:
      return g_value_dup_string (&value);
    default:
      return g_strdup_value_contents (&value);
    }
}

static gboolean
is_set (MillStep *step, const MillSetting *setting)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (step), setting->name, &value);
  if (setting->kind == MILL_SETTING_TABLE)
    return mill_table_get_n_lines (g_value_get_boxed (&value)) > 0;
  if (setting->kind == MILL_SETTING_LIST)
    return !g_strv_equal (g_value_get_boxed (&value),
                          (const char *const[]){ setting->initial, NULL });
  return !g_param_value_defaults (
      g_object_class_find_property (G_OBJECT_GET_CLASS (step), setting->name), &value);
}

static gboolean
holds (MillStep *step, const MillSettingCondition *condition)
{
  const MillSetting *setting
      = mill_setting_find (mill_step_get_info (step)->settings, condition->setting, NULL);
  g_autofree char *value = NULL;

  g_return_val_if_fail (setting != NULL, TRUE);
  if (condition->values == NULL)
    return is_set (step, setting);
  value = dup_value (step, setting);
  return g_strv_contains (condition->values, value);
}

/* A setting that is being changed back to its default does not vanish under the user's hands. */
static void
update_visibility (MillStep *step, GParamSpec *changed, GObject *target)
{
  const MillSetting *setting = g_object_get_data (target, "setting");
  gboolean is_shown
      = is_set (step, setting) || (changed != NULL && g_str_equal (changed->name, setting->name));

  for (const MillSettingCondition *each = setting->group->applies_if; each->setting; each++)
    is_shown |= holds (step, each);
  g_object_set (target, "visible", is_shown, NULL);
}

void
mill_form_show_if_applies (MillEditedStep *edited, const MillSetting *setting, gpointer target)
{
  MillStep *step = mill_edited_step_get_step (edited);

  if (setting->group == NULL || setting->group->applies_if == NULL)
    return;
  g_object_set_data (target, "setting", (gpointer) setting);
  g_signal_connect_object (step, "notify", G_CALLBACK (update_visibility), target, 0);
  update_visibility (step, NULL, target);
}
