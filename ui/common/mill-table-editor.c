#include "config.h"

#include "mill-table-editor.h"

#include "mill-line-column.h"
#include "mill-notice.h"

#include <glib/gi18n-lib.h>

struct _MillTableEditor
{
  GtkBox parent_instance;

  MillNotice *notice;
  GtkColumnView *view;
  GtkLabel *placeholder;
  GtkLabel *count;
  GtkWidget *waiting;
  GtkWidget *get_fields;

  const MillSetting *setting;
  MillEditedStep *edited;
  GListStore *lines;
  GtkSelectionModel *selection;
  MillJob *job;
  /* The answer to Get fields, while the user is asked what to do with it. */
  MillTable *found;
  /* The lines are just as Get fields left them, so it may replace them without asking. */
  gboolean is_as_found;
};

G_DEFINE_FINAL_TYPE (MillTableEditor, mill_table_editor, GTK_TYPE_BOX)

static GParamSpec *table_property;
static guint edited_signal;

static guint
get_n_lines (MillTableEditor *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->lines));
}

static MillLine *
get_line (MillTableEditor *self, guint position)
{
  g_autoptr (MillLine) line = g_list_model_get_item (G_LIST_MODEL (self->lines), position);

  return line;
}

static MillLine *
new_line (MillTableEditor *self, const MillTable *table, guint index)
{
  MillLine *line = g_object_new (MILL_TYPE_LINE, NULL);

  for (const MillSetting *column = self->setting->columns; column->name; column++)
    mill_line_set (line, column->name, MILL_CELL_VALUE,
                   mill_table_get (table, index, column->name));
  return line;
}

static MillTable *
dup_table (MillTableEditor *self)
{
  MillTable *table = mill_table_new ();

  for (guint i = 0; i < get_n_lines (self); i++)
    {
      MillLine *line = get_line (self, i);
      const MillSetting *column = self->setting->columns;
      guint index;

      if (mill_line_is_blank (line))
        continue;
      index = mill_table_add (table, column->name, NULL, NULL);
      for (; column->name; column++)
        mill_table_set (table, index, column->name,
                        mill_line_get (line, column->name, MILL_CELL_VALUE));
    }
  return table;
}

/* With @keep, only the lines whose first cell is new are added to those that are there. */
static void
load_lines (MillTableEditor *self, const MillTable *table, gboolean keep)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  const char *key = self->setting->columns[0].name;
  guint n_kept = keep ? get_n_lines (self) : 0;

  for (guint i = 0; i < n_kept; i++)
    g_hash_table_add (known, (gpointer) mill_line_get (get_line (self, i), key, MILL_CELL_VALUE));
  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    if (!g_hash_table_contains (known, mill_table_get (table, i, key)))
      g_ptr_array_add (added, new_line (self, table, i));
  g_list_store_splice (self->lines, n_kept, get_n_lines (self) - n_kept, added->pdata, added->len);
}

static void
on_edited (MillTableEditor *self)
{

  self->is_as_found = FALSE;
  g_object_notify_by_pspec (G_OBJECT (self), table_property);
}

static void
on_cell_edited (gpointer owner, MillLine *line, const char *column)
{
  g_signal_emit (owner, edited_signal, g_quark_try_string (column), line);
  on_edited (owner);
}

static void
update_controls (MillTableEditor *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  gboolean any = !gtk_bitset_is_empty (selected);
  guint n_lines = get_n_lines (self);
  g_autofree char *number = mill_ui_format_count (n_lines);
  g_autofree char *count
      = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s line", "%s lines", n_lines), number);

  gtk_widget_action_set_enabled (widget, "table.remove", any);
  gtk_widget_action_set_enabled (widget, "table.up", any && !gtk_bitset_contains (selected, 0));
  gtk_widget_action_set_enabled (widget, "table.down",
                                 any && !gtk_bitset_contains (selected, n_lines - 1));
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder), n_lines == 0);
  gtk_label_set_text (self->count, n_lines ? count : "");
}

static void
select_line (MillTableEditor *self, guint position)
{
  gtk_selection_model_select_item (self->selection, position, TRUE);
  mill_ui_scroll_to_row (self->view, position);
}

static void
add_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (MillLine) line = g_object_new (MILL_TYPE_LINE, NULL);

  g_list_store_append (self->lines, line);
  select_line (self, get_n_lines (self) - 1);
  g_signal_emit_by_name (line, "focus");
}

static void
remove_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_object_unref);
  guint first = gtk_bitset_get_minimum (selected);
  guint last = gtk_bitset_get_maximum (selected);

  for (guint i = first; i <= last; i++)
    if (!gtk_bitset_contains (selected, i))
      g_ptr_array_add (kept, g_object_ref (get_line (self, i)));
  g_list_store_splice (self->lines, first, last - first + 1, kept->pdata, kept->len);
  if (get_n_lines (self) > 0)
    select_line (self, MIN (first, get_n_lines (self) - 1));
  on_edited (self);
}

/* The selection model follows lines that one change takes out and puts back. */
static void
move_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GPtrArray) moved = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean up = g_str_equal (name, "table.up");
  guint first = gtk_bitset_get_minimum (selected) - up;
  guint last = gtk_bitset_get_maximum (selected) + !up;

  for (guint i = first; i <= last; i++)
    g_ptr_array_add (moved, g_object_ref (get_line (self, i)));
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
  mill_ui_scroll_to_row (self->view, up ? first : last);
  on_edited (self);
}

static void
take_found (MillTableEditor *self, const char *response)
{
  g_autoptr (MillTable) found = g_steal_pointer (&self->found);
  gboolean keep = g_str_equal (response, "add");

  if (found == NULL || g_str_equal (response, "cancel"))
    return;
  load_lines (self, found, keep);
  on_edited (self);
  self->is_as_found = !keep;
}

static void
ask_about_found (MillTableEditor *self)
{
  guint n_found = mill_table_get_n_lines (self->found);
  g_autofree char *number = mill_ui_format_count (n_found);
  g_autofree char *body = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE,
                   "%s field was found. Replacing the table loses your changes to it.",
                   "%s fields were found. Replacing the table loses your changes to it.", n_found),
      number);
  AdwMessageDialog *dialog
      = mill_ui_new_message (self, _ ("Replace the Lines?"), body, _ ("_Cancel"));

  adw_message_dialog_add_responses (dialog, "replace", _ ("_Replace"), "add", _ ("_Add New"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "add");
  g_signal_connect_object (dialog, "response", G_CALLBACK (take_found), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_found (gpointer owner, gpointer data, const GError *error)
{
  MillTableEditor *self = owner;
  MillAnswer *answer = data;
  g_autoptr (MillTable) present = dup_table (self);

  if (error != NULL || mill_table_get_n_lines (answer->table) == 0)
    {
      mill_notice_fail (self->notice, error ? error->message : _ ("No fields were found."));
      return;
    }

  mill_notice_warn (self->notice, answer->warnings->str);
  g_clear_pointer (&self->found, mill_table_unref);
  self->found = mill_table_ref (answer->table);
  if (self->is_as_found || mill_table_get_n_lines (present) == 0)
    take_found (self, "replace");
  else
    ask_about_found (self);
}

static void
get_fields (MillTableEditor *self)
{
  mill_notice_warn (self->notice, NULL);
  mill_edited_step_query (self->edited, self->job, self->setting->name, "");
}

static void
cancel_get_fields (MillTableEditor *self)
{
  mill_job_cancel (self->job);
}

static void
mill_table_editor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_take_boxed (value, dup_table (MILL_TABLE_EDITOR (object)));
}

static void
mill_table_editor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  load_lines (MILL_TABLE_EDITOR (object), g_value_get_boxed (value), FALSE);
}

static void
mill_table_editor_dispose (GObject *object)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (object);

  if (self->selection != NULL)
    g_signal_handlers_disconnect_by_data (self->selection, self);
  g_clear_pointer (&self->job, mill_job_close);
  G_OBJECT_CLASS (mill_table_editor_parent_class)->dispose (object);
  g_clear_pointer (&self->found, mill_table_unref);
  g_clear_object (&self->selection);
  g_clear_object (&self->edited);
}

static void
mill_table_editor_class_init (MillTableEditorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = mill_table_editor_get_property;
  object_class->set_property = mill_table_editor_set_property;
  object_class->dispose = mill_table_editor_dispose;
  table_property = g_param_spec_boxed ("table", NULL, NULL, MILL_TYPE_TABLE, G_PARAM_READWRITE);
  g_object_class_install_property (object_class, 1, table_property);
  edited_signal
      = g_signal_new ("edited", MILL_TYPE_TABLE_EDITOR, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0,
                      NULL, NULL, NULL, G_TYPE_NONE, 1, MILL_TYPE_LINE);

  gtk_widget_class_install_action (widget_class, "table.add", NULL, add_action);
  gtk_widget_class_install_action (widget_class, "table.remove", NULL, remove_action);
  gtk_widget_class_install_action (widget_class, "table.up", NULL, move_action);
  gtk_widget_class_install_action (widget_class, "table.down", NULL, move_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_CONTROL_MASK, "table.add",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Delete, 0, "table.remove", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Delete, GDK_ALT_MASK, "table.remove",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Up, GDK_ALT_MASK, "table.up", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Down, GDK_ALT_MASK, "table.down",
                                       NULL);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_RESOURCE_PATH "/mill-table-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, notice);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, view);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, placeholder);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, count);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, waiting);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, get_fields);
  gtk_widget_class_bind_template_callback (widget_class, get_fields);
  gtk_widget_class_bind_template_callback (widget_class, cancel_get_fields);
}

static void
mill_table_editor_init (MillTableEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->lines = g_list_store_new (MILL_TYPE_LINE);
  self->selection = GTK_SELECTION_MODEL (gtk_multi_selection_new (G_LIST_MODEL (self->lines)));
  self->job = mill_job_new (self, on_found);

  g_object_bind_property (self->job, "busy", self->waiting, "visible", G_BINDING_SYNC_CREATE);
  g_signal_connect_swapped (self->selection, "items-changed", G_CALLBACK (update_controls), self);
  g_signal_connect_swapped (self->selection, "selection-changed", G_CALLBACK (update_controls),
                            self);
  update_controls (self);
}

static gboolean
is_column_used (MillTableEditor *self, const char *name)
{
  for (guint i = 0; i < get_n_lines (self); i++)
    if (*mill_line_get (get_line (self, i), name, MILL_CELL_VALUE) != '\0')
      return TRUE;
  return FALSE;
}

void
mill_table_editor_set_up (MillTableEditor *self, const MillSetting *setting, MillEditedStep *edited)
{
  g_autoptr (GtkColumnViewColumn) numbers = mill_line_column_new_numbers ();

  self->setting = setting;
  g_set_object (&self->edited, edited);
  gtk_widget_set_name (GTK_WIDGET (self), setting->name);
  mill_ui_set_label (self->view, mill_edited_step_translate (edited, setting->label));
  mill_table_editor_set_placeholder (self, mill_edited_step_translate (edited, setting->help));
  gtk_widget_set_visible (self->get_fields, (setting->flags & MILL_SETTING_SUGGESTED) != 0);
  if (edited != NULL && mill_edited_step_find_setting (edited, setting->name) == setting)
    g_object_bind_property (mill_edited_step_get_step (edited), setting->name, self, "table",
                            G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);

  gtk_column_view_append_column (self->view, numbers);
  for (const MillSetting *s = setting->columns; s->name; s++)
    if (!(s->flags & MILL_SETTING_HIDDEN) || is_column_used (self, s->name))
      {
        g_autoptr (GtkColumnViewColumn) column
            = mill_line_column_new (s, edited, s == setting->columns, on_cell_edited, self);

        g_object_set_data (G_OBJECT (column), "name", (gpointer) s->name);
        gtk_column_view_append_column (self->view, column);
      }
  gtk_column_view_set_model (self->view, self->selection);
}

void
mill_table_editor_set_placeholder (MillTableEditor *self, const char *text)
{
  gtk_label_set_text (self->placeholder, text);
}

GtkColumnViewColumn *
mill_table_editor_get_column (MillTableEditor *self, const char *name)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GObject) column = g_list_model_get_item (columns, i);

      if (g_strcmp0 (g_object_get_data (column, "name"), name) == 0)
        return GTK_COLUMN_VIEW_COLUMN (column);
    }
  return NULL;
}

static gboolean
are_lines_alike (gconstpointer a, gconstpointer b, gpointer columns)
{
  for (const MillSetting *column = columns; column->name; column++)
    if (!g_str_equal (mill_line_get ((MillLine *) a, column->name, MILL_CELL_VALUE),
                      mill_line_get ((MillLine *) b, column->name, MILL_CELL_VALUE)))
      return FALSE;
  return TRUE;
}

void
mill_table_editor_add (MillTableEditor *self, const MillTable *table, guint index)
{
  g_autoptr (MillLine) line = new_line (self, table, index);
  guint position = get_n_lines (self);

  if (!g_list_store_find_with_equal_func_full (self->lines, line, are_lines_alike,
                                               (gpointer) self->setting->columns, &position))
    {
      g_list_store_append (self->lines, line);
      on_edited (self);
    }
  select_line (self, position);
}

void
mill_table_editor_annotate (MillTableEditor *self,
                            const char *column,
                            MillCellPart part,
                            const MillTable *remarks,
                            const char *from)
{
  guint n_remarks = remarks ? mill_table_get_n_lines (remarks) : 0;

  for (guint i = 0, index = 0; i < get_n_lines (self); i++)
    {
      MillLine *line = get_line (self, i);
      gboolean has_remark = !mill_line_is_blank (line) && index < n_remarks;

      mill_line_set (line, column, part, has_remark ? mill_table_get (remarks, index++, from) : "");
    }
}
