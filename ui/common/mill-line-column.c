#include "config.h"

#include "mill-line-column.h"

#include "mill-value-editor.h"

typedef struct
{
  const MillSetting *setting;
  MillEditedStep *edited;
  gboolean is_first;
  MillCellFunc on_edit;
  gpointer owner;
} Column;

/* One widget of the view, which shows different lines as the view scrolls. */
typedef struct
{
  Column column;
  GtkListItem *item;
  MillValueEditor *editor;
  MillLine *line;
} Cell;

static void
show_line (Cell *cell)
{
  const char *name = cell->column.setting->name;
  const char *type = mill_line_get (cell->line, "type", MILL_CELL_VALUE);

  mill_value_editor_set_text (cell->editor, mill_line_get (cell->line, name, MILL_CELL_VALUE));
  mill_value_editor_set_remarks (cell->editor,
                                 mill_line_get (cell->line, name, MILL_CELL_PLACEHOLDER),
                                 mill_line_get (cell->line, name, MILL_CELL_NOTE),
                                 mill_line_get (cell->line, name, MILL_CELL_ERROR));
  if (cell->column.setting->flags & MILL_SETTING_MASK)
    mill_value_editor_set_row_type (
        cell->editor, *type ? type : mill_line_get (cell->line, "type", MILL_CELL_PLACEHOLDER));
}

static void
take_focus (Cell *cell)
{
  gtk_widget_grab_focus (GTK_WIDGET (cell->editor));
}

static void
on_text_changed (Cell *cell)
{
  if (cell->line != NULL
      && mill_line_set (cell->line, cell->column.setting->name, MILL_CELL_VALUE,
                        mill_value_editor_get_text (cell->editor)))
    cell->column.on_edit (cell->column.owner, cell->line, cell->column.setting->name);
}

/* Remove and Move act on the selection, so it follows the keyboard. */
static void
on_focus_entered (Cell *cell)
{
  if (cell->line != NULL && !gtk_list_item_get_selected (cell->item))
    gtk_widget_activate_action (GTK_WIDGET (cell->editor), "list.select-item", "(ubb)",
                                gtk_list_item_get_position (cell->item), FALSE, FALSE);
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
  Cell *cell = g_new0 (Cell, 1);
  GtkEventController *focus = gtk_event_controller_focus_new ();

  cell->column = *column;
  cell->item = item;
  cell->editor = mill_value_editor_new (column->setting, column->edited, TRUE);
  g_object_set_data_full (G_OBJECT (cell->editor), "cell", cell, g_free);
  g_signal_connect_swapped (cell->editor, "notify::text", G_CALLBACK (on_text_changed), cell);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (on_focus_entered), cell);
  gtk_widget_add_controller (GTK_WIDGET (cell->editor), focus);
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, GTK_WIDGET (cell->editor));
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  Cell *cell = g_object_get_data (G_OBJECT (gtk_list_item_get_child (item)), "cell");

  cell->line = g_object_ref (gtk_list_item_get_item (item));
  show_line (cell);
  g_signal_connect_swapped (cell->line, "changed", G_CALLBACK (show_line), cell);
  if (cell->column.is_first)
    g_signal_connect_swapped (cell->line, "focus", G_CALLBACK (take_focus), cell);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  Cell *cell = g_object_get_data (G_OBJECT (gtk_list_item_get_child (item)), "cell");

  g_signal_handlers_disconnect_by_data (cell->line, cell);
  g_clear_object (&cell->line);
}

static gboolean
position_to_number (GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
  g_value_take_string (to, g_strdup_printf ("%u", g_value_get_uint (from) + 1));
  return TRUE;
}

static void
setup_number (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 2, NULL);

  gtk_widget_add_css_class (label, "line-number");
  g_object_bind_property_full (item, "position", label, "label", G_BINDING_SYNC_CREATE,
                               position_to_number, NULL, NULL, NULL);
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, label);
}

GtkColumnViewColumn *
mill_line_column_new_numbers (void)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  g_signal_connect (factory, "setup", G_CALLBACK (setup_number), NULL);
  return gtk_column_view_column_new ("#", factory);
}

static int
guess_width (const MillSetting *setting, const char *title, gboolean is_first)
{
  int title_width = 24 + 7 * (int) g_utf8_strlen (title, -1);

  if (setting->flags & (MILL_SETTING_INPUT_LOCATION | MILL_SETTING_OUTPUT_LOCATION))
    return 280;
  if (setting->kind == MILL_SETTING_BOOLEAN || setting->kind == MILL_SETTING_INTEGER)
    return MAX (64, title_width);
  if (is_first || (setting->flags & MILL_SETTING_MASK))
    return MAX (160, title_width);
  return MAX (120, title_width);
}

GtkColumnViewColumn *
mill_line_column_new (const MillSetting *setting,
                      MillEditedStep *edited,
                      gboolean is_first,
                      MillCellFunc on_edit,
                      gpointer owner)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  const char *title = mill_edited_step_translate (edited, setting->label);
  const Column description = { setting, edited, is_first, on_edit, owner };
  Column *data = g_memdup2 (&description, sizeof description);
  GtkColumnViewColumn *column;

  g_object_set_data_full (G_OBJECT (factory), "column", data, g_free);
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), data);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), NULL);

  column = gtk_column_view_column_new (title, factory);
  gtk_column_view_column_set_resizable (column, TRUE);
  gtk_column_view_column_set_expand (column, setting->kind == MILL_SETTING_TEXT);
  gtk_column_view_column_set_fixed_width (column, guess_width (setting, title, is_first));
  return column;
}
