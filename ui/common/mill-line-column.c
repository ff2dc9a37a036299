#include "config.h"

#include "mill-line-column.h"

#include "mill-value-editor.h"

#define MAX_FITTED_WIDTH 720
#define ENTRY_PADDING 22
#define BUTTON_WIDTH 28

typedef struct
{
  const MillSetting *setting;
  MillEditedStep *edited;
  MillCellOwner owner;
} Column;

/* One widget of the view, which shows different lines as the view scrolls. */
typedef struct
{
  Column column;
  GtkListItem *item;
  /* NULL for a line's number. */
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
take_focus (Cell *cell, const MillSetting *column)
{
  if (column == cell->column.setting)
    gtk_widget_grab_focus (gtk_list_item_get_child (cell->item));
}

static void
on_text_changed (Cell *cell)
{
  const MillSetting *setting = cell->column.setting;
  g_autofree char *text = g_strdup (mill_value_editor_get_text (cell->editor));

  if (cell->line != NULL
      && !g_str_equal (text, mill_line_get (cell->line, setting->name, MILL_CELL_VALUE)))
    cell->column.owner.edited (cell->column.owner.self, gtk_list_item_get_position (cell->item),
                               setting, text);
}

static void
on_focus_entered (Cell *cell)
{
  if (cell->line != NULL)
    cell->column.owner.focused (cell->column.owner.self, gtk_list_item_get_position (cell->item));
}

static gboolean
position_to_number (GBinding *binding, const GValue *from, GValue *to, gpointer unused)
{
  g_value_take_string (to, g_strdup_printf ("%u", g_value_get_uint (from) + 1));
  return TRUE;
}

/* Unlike a label, an inscription can take the keyboard. */
static GtkWidget *
new_focusable_number (GtkListItem *item)
{
  GtkWidget *number = g_object_new (GTK_TYPE_INSCRIPTION, "xalign", 1.0, "min-chars", 4,
                                    "nat-chars", 4, "focusable", TRUE, NULL);

  gtk_widget_add_css_class (number, "line-number");
  g_object_bind_property_full (item, "position", number, "text", G_BINDING_SYNC_CREATE,
                               position_to_number, NULL, NULL, NULL);
  return number;
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
  Cell *cell = g_new0 (Cell, 1);
  GtkEventController *focus = gtk_event_controller_focus_new ();
  GtkWidget *child;

  cell->column = *column;
  cell->item = item;
  if (column->setting != NULL)
    {
      cell->editor = mill_value_editor_new (column->setting, column->edited, TRUE);
      g_signal_connect_swapped (cell->editor, "notify::text", G_CALLBACK (on_text_changed), cell);
    }
  child = cell->editor ? GTK_WIDGET (cell->editor) : new_focusable_number (item);
  g_object_set_data_full (G_OBJECT (child), "cell", cell, g_free);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (on_focus_entered), cell);
  gtk_widget_add_controller (child, focus);
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, child);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  Cell *cell = g_object_get_data (G_OBJECT (gtk_list_item_get_child (item)), "cell");

  cell->line = g_object_ref (gtk_list_item_get_item (item));
  g_signal_connect_swapped (cell->line, "focus", G_CALLBACK (take_focus), cell);
  if (cell->editor == NULL)
    return;
  show_line (cell);
  g_signal_connect_swapped (cell->line, "changed", G_CALLBACK (show_line), cell);
}

static void
unbind_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  Cell *cell = g_object_get_data (G_OBJECT (gtk_list_item_get_child (item)), "cell");

  g_signal_handlers_disconnect_by_data (cell->line, cell);
  g_clear_object (&cell->line);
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
guess_width (const MillSetting *setting, const char *title)
{
  int title_width = 24 + 7 * (int) g_utf8_strlen (title, -1);

  if (setting->flags & (MILL_SETTING_INPUT_LOCATION | MILL_SETTING_OUTPUT_LOCATION))
    return 280;
  if (setting->kind == MILL_SETTING_BOOLEAN || setting->kind == MILL_SETTING_INTEGER)
    return MAX (64, title_width);
  if (setting->flags & (MILL_SETTING_MASK | MILL_SETTING_FIELD_NAME))
    return MAX (160, title_width);
  return MAX (120, title_width);
}

GtkColumnViewColumn *
mill_line_column_new (const MillSetting *setting,
                      MillEditedStep *edited,
                      const MillCellOwner *owner)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  const char *title = setting ? mill_edited_step_translate (edited, setting->label) : "#";
  const Column description = { setting, edited, *owner };
  Column *data = g_memdup2 (&description, sizeof description);
  GtkColumnViewColumn *column;

  g_object_set_data_full (G_OBJECT (factory), "column", data, g_free);
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), data);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cell), NULL);

  column = gtk_column_view_column_new (title, factory);
  if (setting == NULL)
    return column;
  gtk_column_view_column_set_resizable (column, TRUE);
  gtk_column_view_column_set_expand (column, setting->kind == MILL_SETTING_TEXT);
  gtk_column_view_column_set_fixed_width (column, guess_width (setting, title));
  return column;
}

void
mill_line_column_fit (GtkColumnViewColumn *column, const MillSetting *setting, GListModel *lines)
{
  GtkWidget *view = GTK_WIDGET (gtk_column_view_column_get_column_view (column));
  g_autofree char *longest = g_strdup ("");
  int width;

  for (guint i = 0; i < g_list_model_get_n_items (lines); i++)
    {
      g_autoptr (MillLine) line = g_list_model_get_item (lines, i);
      const char *note = mill_line_get (line, setting->name, MILL_CELL_NOTE);
      g_autofree char *text
          = g_strdup_printf ("%.200s%.*s", mill_line_get (line, setting->name, MILL_CELL_VALUE),
                             MILL_NOTE_CHARS, note);

      if (strlen (text) > strlen (longest))
        {
          g_free (longest);
          longest = g_utf8_make_valid (text, -1);
        }
    }
  /* The margin is for a shorter text with wider letters. */
  width = mill_ui_measure_text (view, longest, FALSE) * 21 / 20 + ENTRY_PADDING
          + (setting->flags & (MILL_SETTING_MASK | MILL_SETTING_FIELD_NAME) ? BUTTON_WIDTH : 0);
  if (MIN (width, MAX_FITTED_WIDTH) > gtk_column_view_column_get_fixed_width (column))
    gtk_column_view_column_set_fixed_width (column, MIN (width, MAX_FITTED_WIDTH));
}

guint
mill_line_column_locate (GtkWidget *widget, const MillSetting **column)
{
  const Cell *cell = NULL;

  /* The separators belong to the view's own widgets around a cell. */
  while (widget != NULL
         && g_strv_contains ((const char *const[]){ "row", "cell", NULL },
                             gtk_widget_get_css_name (widget)))
    widget = gtk_widget_get_first_child (widget);
  for (; widget != NULL && cell == NULL; widget = gtk_widget_get_parent (widget))
    cell = g_object_get_data (G_OBJECT (widget), "cell");
  if (cell == NULL || cell->line == NULL)
    return GTK_INVALID_LIST_POSITION;
  if (column != NULL)
    *column = cell->column.setting;
  return gtk_list_item_get_position (cell->item);
}
