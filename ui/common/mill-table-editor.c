#include "config.h"

#include "mill-line-column.h"
#include "mill-table-editor-private.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

G_DEFINE_FINAL_TYPE (MillTableEditor, mill_table_editor, GTK_TYPE_BOX)

static GParamSpec *table_property;
static guint edited_signal;
static guint refuses_fill_signal;

guint
mill_table_editor_get_n_lines (MillTableEditor *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->lines));
}

MillLine *
mill_table_editor_get_line (MillTableEditor *self, guint position)
{
  g_autoptr (MillLine) line = g_list_model_get_item (G_LIST_MODEL (self->lines), position);

  return line;
}

MillLine *
mill_table_editor_new_line (MillTableEditor *self, const MillTable *table, guint index)
{
  MillLine *line = g_object_new (MILL_TYPE_LINE, NULL);

  for (const MillSetting *column = self->setting->columns; column->name; column++)
    mill_line_set (line, column->name, MILL_CELL_VALUE,
                   mill_table_get (table, index, column->name));
  return line;
}

MillTable *
mill_table_editor_dup_table (MillTableEditor *self, gboolean with_blank_lines)
{
  MillTable *table = mill_table_new ();

  for (guint i = 0; i < mill_table_editor_get_n_lines (self); i++)
    {
      MillLine *line = mill_table_editor_get_line (self, i);
      const MillSetting *column = self->setting->columns;
      guint index;

      if (!with_blank_lines && mill_line_is_blank (line))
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
  guint n_kept = keep ? mill_table_editor_get_n_lines (self) : 0;

  for (guint i = 0; i < n_kept; i++)
    g_hash_table_add (known, (gpointer) mill_line_get (mill_table_editor_get_line (self, i), key,
                                                       MILL_CELL_VALUE));
  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    if (!g_hash_table_contains (known, mill_table_get (table, i, key)))
      g_ptr_array_add (added, mill_table_editor_new_line (self, table, i));
  g_list_store_splice (self->lines, n_kept, mill_table_editor_get_n_lines (self) - n_kept,
                       added->pdata, added->len);
}

static void
update_controls (MillTableEditor *self)
{
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  const guint n_lines = mill_table_editor_get_n_lines (self);
  g_autofree char *number = mill_ui_format_count (n_lines);
  g_autofree char *n_selected = mill_ui_format_count (gtk_bitset_get_size (selected));
  g_autofree char *count
      = gtk_bitset_get_size (selected) > 1
            /* Translators: how many of a table's lines are selected, as in “4 of 168 selected”. */
            ? g_strdup_printf (_ ("%s of %s selected"), n_selected, number)
            : g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s line", "%s lines", n_lines),
                               number);

  mill_table_actions_update (self);
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder), n_lines == 0);
  gtk_label_set_text (self->count, n_lines ? count : "");
}

void
mill_table_editor_announce (MillTableEditor *self)
{
  self->is_as_found = FALSE;
  update_controls (self);
  g_object_notify_by_pspec (G_OBJECT (self), table_property);
}

/* An entry cannot shorten its text with an ellipsis, so a column grows to hold the longest. */
static void
fit_columns (MillTableEditor *self)
{
  for (guint c = 0; c < self->columns->len; c++)
    {
      const MillSetting *column = self->columns->pdata[c];

      if (column->kind == MILL_SETTING_TEXT)
        mill_line_column_fit (mill_table_editor_get_column (self, column->name), column,
                              G_LIST_MODEL (self->lines));
    }
}

void
mill_table_editor_commit (MillTableEditor *self)
{
  self->typed_line = NULL;
  mill_table_history_record (self, FALSE);
  fit_columns (self);
  mill_table_editor_announce (self);
}

void
mill_table_editor_set_cell (MillTableEditor *self,
                            MillLine *line,
                            const MillSetting *column,
                            const char *text)
{
  if (mill_line_set (line, column->name, MILL_CELL_VALUE, text))
    g_signal_emit (self, edited_signal, g_quark_from_string (column->name), line);
}

void
mill_table_editor_fill (MillTableEditor *self, const MillSetting *column, const char *text)
{
  for (guint i = 0; i < mill_table_editor_get_n_lines (self); i++)
    {
      MillLine *line = mill_table_editor_get_line (self, i);
      gboolean refuses = FALSE;

      if (!gtk_selection_model_is_selected (self->selection, i))
        continue;
      g_signal_emit (self, refuses_fill_signal, g_quark_from_string (column->name), line, &refuses);
      if (!refuses || *text == '\0')
        mill_table_editor_set_cell (self, line, column, text);
    }
  mill_table_editor_commit (self);
}

static void
on_cell_edited (gpointer owner, guint position, const MillSetting *column, const char *text)
{
  MillTableEditor *self = owner;
  MillLine *line = mill_table_editor_get_line (self, position);
  const gboolean is_same_cell = self->typed_line == line && self->typed_column == column;

  if (column->kind == MILL_SETTING_CHOICE || column->kind == MILL_SETTING_BOOLEAN)
    {
      if (!gtk_selection_model_is_selected (self->selection, position))
        mill_table_editor_select (self, position, 1);
      mill_table_editor_fill (self, column, text);
      return;
    }
  self->typed_line = line;
  self->typed_column = column;
  mill_table_editor_set_cell (self, line, column, text);
  mill_table_history_record (self, is_same_cell);
  mill_table_editor_announce (self);
}

static void
take_found (MillTableEditor *self, const char *response)
{
  g_autoptr (MillTable) found = g_steal_pointer (&self->found);
  gboolean keep = g_str_equal (response, "add");

  if (found == NULL || g_str_equal (response, "cancel"))
    return;
  load_lines (self, found, keep);
  mill_table_editor_commit (self);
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
  g_autoptr (MillTable) present = mill_table_editor_dup_table (self, FALSE);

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
  g_value_take_boxed (value, mill_table_editor_dup_table (MILL_TABLE_EDITOR (object), FALSE));
}

static void
mill_table_editor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (object);

  load_lines (self, g_value_get_boxed (value), FALSE);
  mill_table_history_reset (self);
  fit_columns (self);
  update_controls (self);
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
  g_clear_pointer (&self->history, g_ptr_array_unref);
  g_clear_pointer (&self->columns, g_ptr_array_unref);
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
  refuses_fill_signal = g_signal_new (
      "refuses-fill", MILL_TYPE_TABLE_EDITOR, G_SIGNAL_RUN_LAST | G_SIGNAL_DETAILED, 0,
      g_signal_accumulator_true_handled, NULL, NULL, G_TYPE_BOOLEAN, 1, MILL_TYPE_LINE);

  mill_table_actions_class_init (widget_class);
  mill_table_clipboard_class_init (widget_class);
  mill_table_history_class_init (widget_class);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_RESOURCE_PATH "/mill-table-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, notice);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, view);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, scroller);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, menu);
  gtk_widget_class_bind_template_child (widget_class, MillTableEditor, fill_menu);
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
  self->columns = g_ptr_array_new ();
  self->history = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_table_unref);
  mill_table_history_reset (self);
  mill_table_input_init (self);

  g_object_bind_property (self->job, "busy", self->waiting, "visible", G_BINDING_SYNC_CREATE);
  g_signal_connect_swapped (self->selection, "items-changed", G_CALLBACK (update_controls), self);
  g_signal_connect_swapped (self->selection, "selection-changed", G_CALLBACK (update_controls),
                            self);
  update_controls (self);
}

static gboolean
is_column_used (MillTableEditor *self, const char *name)
{
  for (guint i = 0; i < mill_table_editor_get_n_lines (self); i++)
    if (*mill_line_get (mill_table_editor_get_line (self, i), name, MILL_CELL_VALUE) != '\0')
      return TRUE;
  return FALSE;
}

void
mill_table_editor_set_up (MillTableEditor *self, const MillSetting *setting, MillEditedStep *edited)
{
  const MillCellOwner owner = { self, on_cell_edited, mill_table_editor_follow_focus };
  g_autoptr (GtkColumnViewColumn) numbers = mill_line_column_new (NULL, NULL, &owner);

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
        g_autoptr (GtkColumnViewColumn) column = mill_line_column_new (s, edited, &owner);

        g_object_set_data (G_OBJECT (column), "name", (gpointer) s->name);
        gtk_column_view_append_column (self->view, column);
        g_ptr_array_add (self->columns, (gpointer) s);
        mill_table_actions_add_column (self, s);
      }
  fit_columns (self);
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
mill_table_editor_add (MillTableEditor *self, const MillTable *table)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);
  const guint end = mill_table_editor_get_n_lines (self);
  guint position = end;

  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    {
      g_autoptr (MillLine) line = mill_table_editor_new_line (self, table, i);

      if (!g_list_store_find_with_equal_func_full (self->lines, line, are_lines_alike,
                                                   (gpointer) self->setting->columns, &position))
        g_ptr_array_add (added, g_steal_pointer (&line));
    }
  g_list_store_splice (self->lines, end, 0, added->pdata, added->len);
  mill_table_editor_select (self, added->len > 0 ? end : position, MAX (added->len, 1));
  mill_table_editor_commit (self);
}

void
mill_table_editor_annotate (MillTableEditor *self,
                            const char *column,
                            MillCellPart part,
                            const MillTable *remarks,
                            const char *from)
{
  const MillStepInfo *info = mill_step_get_info (mill_edited_step_get_step (self->edited));
  guint n_remarks = remarks ? mill_table_get_n_lines (remarks) : 0;

  for (guint i = 0, index = 0; i < mill_table_editor_get_n_lines (self); i++)
    {
      MillLine *line = mill_table_editor_get_line (self, i);
      gboolean has_remark = !mill_line_is_blank (line) && index < n_remarks;
      const char *remark = has_remark ? mill_table_get (remarks, index++, from) : "";
      g_autofree char *reworded
          = mill_wording_for_step (part == MILL_CELL_ERROR ? info : NULL, remark);

      mill_line_set (line, column, part, reworded);
    }
  if (part == MILL_CELL_NOTE && self->typed_line == NULL)
    fit_columns (self);
}
