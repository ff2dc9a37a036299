/* What a table editor does to its selected lines. */

#include "config.h"

#include "mill-table-editor-private.h"
#include "mill-value-editor.h"

#include <glib/gi18n-lib.h>

static void
add_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (MillLine) line = g_object_new (MILL_TYPE_LINE, NULL);
  guint position = g_str_equal (name, "table.insert") ? gtk_bitset_get_minimum (selected)
                                                      : mill_table_editor_get_n_lines (self);

  g_list_store_insert (self->lines, position, line);
  mill_table_editor_select (self, position, 1);
  mill_table_editor_focus (self, position, self->columns->pdata[0]);
  mill_table_editor_commit (self);
}

static void
remove_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_object_unref);
  const gboolean keeps_selected = g_str_equal (name, "table.keep");
  const guint n_lines = mill_table_editor_get_n_lines (self);
  const guint next = keeps_selected ? 0 : gtk_bitset_get_minimum (selected);

  for (guint i = 0; i < n_lines; i++)
    if (gtk_bitset_contains (selected, i) == keeps_selected)
      g_ptr_array_add (kept, g_object_ref (mill_table_editor_get_line (self, i)));
  gtk_widget_grab_focus (self->scroller);
  g_list_store_splice (self->lines, 0, n_lines, kept->pdata, kept->len);
  mill_table_editor_select (self, next, keeps_selected ? kept->len : 1);
  mill_table_editor_focus (self, next, NULL);
  mill_table_editor_commit (self);
}

/* The selection model follows lines that one change takes out and puts back. */
static void
move_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GPtrArray) moved = g_ptr_array_new_with_free_func (g_object_unref);
  const MillSetting *focus_column = mill_table_editor_get_focus_column (self);
  gboolean up = g_str_equal (name, "table.up");
  guint first = gtk_bitset_get_minimum (selected) - up;
  guint last = gtk_bitset_get_maximum (selected) + !up;

  for (guint i = first; i <= last; i++)
    g_ptr_array_add (moved, g_object_ref (mill_table_editor_get_line (self, i)));
  for (guint step = 1; step < moved->len; step++)
    {
      guint from = up ? step : moved->len - 1 - step;
      guint to = up ? from - 1 : from + 1;
      gpointer line = moved->pdata[from];

      if (!gtk_bitset_contains (selected, first + from))
        continue;
      moved->pdata[from] = moved->pdata[to];
      moved->pdata[to] = line;
    }
  g_list_store_splice (self->lines, first, moved->len, moved->pdata, moved->len);
  self->anchor = up ? first : last;
  mill_table_editor_focus (self, self->anchor, focus_column);
  mill_table_editor_commit (self);
}

static void
select_all_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);

  mill_table_editor_focus (self, self->cursor == GTK_INVALID_LIST_POSITION ? 0 : self->cursor,
                           NULL);
  gtk_selection_model_select_all (self->selection);
}

static void
fill_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  const char *text;
  guint column;

  g_variant_get (parameter, "(u&s)", &column, &text);
  mill_table_editor_fill (self, self->columns->pdata[column], text);
}

static void
on_fill_answered (AdwMessageDialog *dialog, const char *response, MillTableEditor *self)
{
  MillValueEditor *editor = MILL_VALUE_EDITOR (adw_message_dialog_get_extra_child (dialog));

  mill_table_editor_fill (self, g_object_get_data (G_OBJECT (dialog), "column"),
                          mill_value_editor_get_text (editor));
}

static void
ask_and_fill_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  const MillSetting *column = self->columns->pdata[g_variant_get_uint32 (parameter)];
  MillValueEditor *editor = mill_value_editor_new (column, self->edited, FALSE);
  AdwMessageDialog *dialog = mill_ui_new_message (
      self, mill_edited_step_translate (self->edited, column->label),
      mill_edited_step_translate (self->edited, column->help), _ ("_Cancel"));

  gtk_entry_set_activates_default (GTK_ENTRY (gtk_widget_get_first_child (GTK_WIDGET (editor))),
                                   TRUE);
  adw_message_dialog_set_extra_child (dialog, GTK_WIDGET (editor));
  adw_message_dialog_add_response (dialog, "set", _ ("_Set"));
  adw_message_dialog_set_response_appearance (dialog, "set", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "set");
  g_object_set_data (G_OBJECT (dialog), "column", (gpointer) column);
  g_signal_connect_object (dialog, "response::set", G_CALLBACK (on_fill_answered), self, 0);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (GTK_WIDGET (editor));
}

void
mill_table_actions_class_init (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.add", NULL, add_action);
  gtk_widget_class_install_action (widget_class, "table.insert", NULL, add_action);
  gtk_widget_class_install_action (widget_class, "table.remove", NULL, remove_action);
  gtk_widget_class_install_action (widget_class, "table.keep", NULL, remove_action);
  gtk_widget_class_install_action (widget_class, "table.up", NULL, move_action);
  gtk_widget_class_install_action (widget_class, "table.down", NULL, move_action);
  gtk_widget_class_install_action (widget_class, "table.select-all", NULL, select_all_action);
  gtk_widget_class_install_action (widget_class, "table.fill", "(us)", fill_action);
  gtk_widget_class_install_action (widget_class, "table.ask-and-fill", "u", ask_and_fill_action);
  /* An entry takes this key first. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Delete, 0, "table.remove", NULL);
}

void
mill_table_actions_update (MillTableEditor *self)
{
  static const char *const need_selection[]
      = { "table.insert", "table.remove", "table.keep",        "table.cut",
          "table.copy",   "table.fill",   "table.ask-and-fill" };
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  const gboolean any = !gtk_bitset_is_empty (selected);
  const guint n_lines = mill_table_editor_get_n_lines (self);

  for (gsize i = 0; i < G_N_ELEMENTS (need_selection); i++)
    gtk_widget_action_set_enabled (widget, need_selection[i], any);
  gtk_widget_action_set_enabled (widget, "table.up", any && !gtk_bitset_contains (selected, 0));
  gtk_widget_action_set_enabled (widget, "table.down",
                                 any && !gtk_bitset_contains (selected, n_lines - 1));
  gtk_widget_action_set_enabled (widget, "table.undo", self->present > 0);
  gtk_widget_action_set_enabled (widget, "table.redo", self->present + 1 < self->history->len);
}

static void
add_value (GMenu *menu, const char *label, guint column, const char *text)
{
  g_autoptr (GMenuItem) item = mill_ui_new_menu_item (label);

  g_menu_item_set_action_and_target (item, "table.fill", "(us)", column, text);
  g_menu_append_item (menu, item);
}

/* @column is the last of those that are shown. */
void
mill_table_actions_add_column (MillTableEditor *self, const MillSetting *column)
{
  const guint index = self->columns->len - 1;
  g_autoptr (GMenu) values = g_menu_new ();
  g_autoptr (GMenuItem) item = NULL;
  g_autofree char *label = NULL;

  if (column->kind == MILL_SETTING_BOOLEAN)
    {
      add_value (values, _ ("Yes"), index, "true");
      add_value (values, _ ("No"), index, "");
    }
  else if (column->kind == MILL_SETTING_CHOICE)
    {
      add_value (values, _ ("Default"), index, "");
      for (const char *const *word = column->choices; *word; word++)
        add_value (values, mill_edited_step_get_choice_label (self->edited, column, *word), index,
                   *word);
    }

  if (g_menu_model_get_n_items (G_MENU_MODEL (values)) > 0)
    {
      item = mill_ui_new_menu_item (mill_edited_step_translate (self->edited, column->label));
      g_menu_item_set_submenu (item, G_MENU_MODEL (values));
    }
  else
    {
      label = g_strconcat (mill_edited_step_translate (self->edited, column->label), "…", NULL);
      item = mill_ui_new_menu_item (label);
      g_menu_item_set_action_and_target (item, "table.ask-and-fill", "u", index);
    }
  g_menu_append_item (self->fill_menu, item);
}
