/* What the pointer and the keys do in a table editor. Its cells are entries, which would take every
 * click and key for themselves, so these controllers see events first. */

#include "config.h"

#include "mill-line-column.h"
#include "mill-table-editor-private.h"
#include "mill-value-editor.h"

#define NO_LINE GTK_INVALID_LIST_POSITION

static GtkWidget *
get_focus (MillTableEditor *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root ? gtk_root_get_focus (root) : NULL;

  return focus && gtk_widget_is_ancestor (focus, GTK_WIDGET (self)) ? focus : NULL;
}

const MillSetting *
mill_table_editor_get_focus_column (MillTableEditor *self)
{
  const MillSetting *column = NULL;

  mill_line_column_locate (get_focus (self), &column);
  return column;
}

void
mill_table_editor_select (MillTableEditor *self, guint first, guint n_lines)
{
  const guint n_all = mill_table_editor_get_n_lines (self);

  if (n_all == 0)
    return;
  self->anchor = self->cursor = MIN (first, n_all - 1);
  gtk_selection_model_select_range (self->selection, self->anchor, n_lines, TRUE);
  mill_ui_scroll_to_row (self->view, self->anchor);
}

void
mill_table_editor_focus (MillTableEditor *self, guint position, const MillSetting *column)
{
  const guint n_lines = mill_table_editor_get_n_lines (self);

  if (n_lines == 0)
    {
      gtk_widget_grab_focus (self->scroller);
      return;
    }
  self->cursor = MIN (position, n_lines - 1);
  mill_ui_scroll_to_row (self->view, self->cursor);
  g_signal_emit_by_name (mill_table_editor_get_line (self, self->cursor), "focus", column);
}

/* Remove and Move act on the selection, so it follows the keyboard. */
void
mill_table_editor_follow_focus (gpointer data, guint position)
{
  MillTableEditor *self = data;

  self->typed_line = NULL;
  if (position != self->cursor && !gtk_selection_model_is_selected (self->selection, position))
    mill_table_editor_select (self, position, 1);
  self->cursor = position;
}

static void
extend_to (MillTableEditor *self, guint position)
{
  const guint anchor = MIN (self->anchor, mill_table_editor_get_n_lines (self) - 1);
  const guint first = MIN (anchor, position);

  mill_table_editor_focus (self, position, NULL);
  gtk_selection_model_select_range (self->selection, first, MAX (anchor, position) - first + 1,
                                    TRUE);
}

static void
toggle (MillTableEditor *self, guint position)
{
  self->anchor = position;
  mill_table_editor_focus (self, position, NULL);
  if (gtk_selection_model_is_selected (self->selection, position))
    gtk_selection_model_unselect_item (self->selection, position);
  else
    gtk_selection_model_select_item (self->selection, position, FALSE);
}

static GtkWidget *
pick (MillTableEditor *self, double x, double y)
{
  return gtk_widget_pick (GTK_WIDGET (self->view), x, y, GTK_PICK_DEFAULT);
}

static void
on_drag_begin (GtkGesture *gesture, double x, double y, MillTableEditor *self)
{
  const GdkModifierType keys
      = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  GtkWidget *picked = pick (self, x, y);
  const MillSetting *column = NULL;
  const guint position = self->pressed = mill_line_column_locate (picked, &column);

  if (position == NO_LINE)
    {
      if (GTK_IS_LIST_VIEW (picked))
        gtk_widget_grab_focus (self->scroller);
      return;
    }

  if (keys & GDK_SHIFT_MASK)
    extend_to (self, position);
  else if (keys & GDK_CONTROL_MASK)
    toggle (self, position);
  else
    {
      /* What is chosen in one of the selected lines goes to them all. */
      if (column == NULL || column->kind == MILL_SETTING_TEXT
          || column->kind == MILL_SETTING_INTEGER
          || !gtk_selection_model_is_selected (self->selection, position))
        mill_table_editor_select (self, position, 1);
      if (column != NULL)
        return;
      mill_table_editor_focus (self, position, NULL);
    }
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

/* A drag that leaves its line selects lines, and no longer text. */
static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, MillTableEditor *self)
{
  graphene_rect_t rows;
  guint position;
  double x, y;

  if (self->pressed == NO_LINE
      || (gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture))
          & GDK_CONTROL_MASK)
      || !gtk_widget_compute_bounds (gtk_widget_get_last_child (GTK_WIDGET (self->view)),
                                     GTK_WIDGET (self->view), &rows))
    return;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (y + dy < rows.origin.y)
    position = MAX (self->cursor, 1) - 1;
  else if (y + dy >= rows.origin.y + rows.size.height)
    position = MIN (self->cursor + 1, mill_table_editor_get_n_lines (self) - 1);
  else
    position = mill_line_column_locate (pick (self, x, y + dy), NULL);
  if (position == NO_LINE || position == self->cursor)
    return;
  gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
  extend_to (self, position);
}

static void
show_menu (MillTableEditor *self, GtkWidget *from, double x, double y)
{
  gtk_widget_translate_coordinates (from, GTK_WIDGET (self), x, y, &x, &y);
  gtk_popover_set_pointing_to (self->menu, &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  gtk_popover_popup (self->menu);
}

static gboolean
has_selected_text (GtkWidget *widget)
{
  return GTK_IS_TEXT (widget)
         && gtk_editable_get_selection_bounds (GTK_EDITABLE (widget), NULL, NULL);
}

static void
on_secondary_pressed (GtkGesture *gesture, int n_presses, double x, double y, MillTableEditor *self)
{
  GtkWidget *picked = pick (self, x, y);
  const guint position = mill_line_column_locate (picked, NULL);

  if (picked == get_focus (self) && has_selected_text (picked))
    return;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  if (position != NO_LINE && !gtk_selection_model_is_selected (self->selection, position))
    mill_table_editor_select (self, position, 1);
  if (position != NO_LINE)
    mill_table_editor_focus (self, position, NULL);
  show_menu (self, GTK_WIDGET (self->view), x, y);
}

/* The keys. Each function returns FALSE to leave its key to the cell. */

static gboolean
step_cursor (MillTableEditor *self, int n_lines, gboolean extends)
{
  GtkWidget *focus = get_focus (self);
  GtkWidget *editor = focus ? gtk_widget_get_ancestor (focus, MILL_TYPE_VALUE_EDITOR) : NULL;
  const MillSetting *column = NULL;
  const guint from = mill_line_column_locate (focus, &column);
  guint to;

  if (from == NO_LINE || (editor && mill_value_editor_is_completing (MILL_VALUE_EDITOR (editor))))
    return FALSE;
  to = CLAMP ((gint64) from + n_lines, 0, mill_table_editor_get_n_lines (self) - 1);
  if (extends)
    extend_to (self, to);
  else
    {
      mill_table_editor_select (self, to, 1);
      mill_table_editor_focus (self, to, column);
    }
  return TRUE;
}

static gboolean
on_move_key (GtkWidget *widget, GVariant *n_lines, gpointer unused)
{
  return step_cursor (MILL_TABLE_EDITOR (widget), g_variant_get_int32 (n_lines), FALSE);
}

static gboolean
on_extend_key (GtkWidget *widget, GVariant *n_lines, gpointer unused)
{
  return step_cursor (MILL_TABLE_EDITOR (widget), g_variant_get_int32 (n_lines), TRUE);
}

/* In a cell, it takes the text first, and the lines once all the text is selected. */
static gboolean
on_select_all_key (GtkWidget *widget, GVariant *unused, gpointer unused_data)
{
  GtkWidget *focus = get_focus (MILL_TABLE_EDITOR (widget));
  int start, end;

  if (GTK_IS_TEXT (focus))
    {
      gtk_editable_get_selection_bounds (GTK_EDITABLE (focus), &start, &end);
      if (end - start < gtk_text_get_text_length (GTK_TEXT (focus)))
        return FALSE;
    }
  return gtk_widget_activate_action (widget, "table.select-all", NULL);
}

static gboolean
on_action_key (GtkWidget *widget, GVariant *action, gpointer unused)
{
  return gtk_widget_activate_action (widget, g_variant_get_string (action, NULL), NULL);
}

static gboolean
on_copy_key (GtkWidget *widget, GVariant *action, gpointer unused)
{
  return !has_selected_text (get_focus (MILL_TABLE_EDITOR (widget)))
         && on_action_key (widget, action, NULL);
}

static gboolean
on_menu_key (GtkWidget *widget, GVariant *unused, gpointer unused_data)
{
  GtkWidget *focus = get_focus (MILL_TABLE_EDITOR (widget));

  if (focus == NULL || has_selected_text (focus))
    return FALSE;
  show_menu (MILL_TABLE_EDITOR (widget), focus, 12, MIN (gtk_widget_get_height (focus), 30));
  return TRUE;
}

typedef struct
{
  const char *trigger;
  GtkShortcutFunc func;
  /* In GVariant's text form. */
  const char *argument;
} Key;

static const Key keys[] = {
  { "Up|KP_Up", on_move_key, "-1" },
  { "Down|KP_Down", on_move_key, "1" },
  { "Page_Up", on_move_key, "-10" },
  { "Page_Down", on_move_key, "10" },
  { "<Control>Home", on_move_key, "-2147483647" },
  { "<Control>End", on_move_key, "2147483647" },
  { "<Shift>Up|<Shift>KP_Up", on_extend_key, "-1" },
  { "<Shift>Down|<Shift>KP_Down", on_extend_key, "1" },
  { "<Shift>Page_Up", on_extend_key, "-10" },
  { "<Shift>Page_Down", on_extend_key, "10" },
  { "<Control><Shift>Home", on_extend_key, "-2147483647" },
  { "<Control><Shift>End", on_extend_key, "2147483647" },
  { "<Control>a", on_select_all_key, "0" },
  { "Menu|<Shift>F10", on_menu_key, "0" },
  { "<Control>c", on_copy_key, "'table.copy'" },
  { "<Control>x", on_copy_key, "'table.cut'" },
  { "<Control>v|<Shift>Insert", on_action_key, "'table.paste'" },
  { "<Control>n", on_action_key, "'table.add'" },
  { "<Alt>Delete", on_action_key, "'table.remove'" },
  { "<Alt>Up", on_action_key, "'table.up'" },
  { "<Alt>Down", on_action_key, "'table.down'" },
  { NULL },
};

static const Key history_keys[] = {
  { "<Control>z", on_action_key, "'table.undo'" },
  { "<Control><Shift>z|<Control>y", on_action_key, "'table.redo'" },
  { NULL },
};

static void
add_keys (MillTableEditor *self, const Key *key, GtkPropagationPhase phase, GtkShortcutScope scope)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (controller, phase);
  gtk_shortcut_controller_set_scope (GTK_SHORTCUT_CONTROLLER (controller), scope);
  for (; key->trigger; key++)
    {
      GtkShortcut *shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (key->trigger),
                                                gtk_callback_action_new (key->func, NULL, NULL));
      g_autoptr (GVariant) argument = g_variant_parse (NULL, key->argument, NULL, NULL, NULL);

      gtk_shortcut_set_arguments (shortcut, argument);
      gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller), shortcut);
    }
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

static gpointer
add_gesture (MillTableEditor *self, GtkGesture *gesture, guint button)
{
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (gesture), button);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (gesture), GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self->view), GTK_EVENT_CONTROLLER (gesture));
  return gesture;
}

void
mill_table_input_init (MillTableEditor *self)
{
  GtkGesture *drag = add_gesture (self, gtk_gesture_drag_new (), GDK_BUTTON_PRIMARY);

  self->cursor = NO_LINE;
  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (add_gesture (self, gtk_gesture_click_new (), GDK_BUTTON_SECONDARY), "pressed",
                    G_CALLBACK (on_secondary_pressed), self);
  add_keys (self, keys, GTK_PHASE_CAPTURE, GTK_SHORTCUT_SCOPE_LOCAL);
  add_keys (self, history_keys, GTK_PHASE_CAPTURE, GTK_SHORTCUT_SCOPE_LOCAL);
  /* Other widgets of the window add lines too, and that is undone from where the keyboard is. */
  add_keys (self, history_keys, GTK_PHASE_BUBBLE, GTK_SHORTCUT_SCOPE_GLOBAL);
}
