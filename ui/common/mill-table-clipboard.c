/* Cutting, copying and pasting the lines of a table editor, as tab-separated text. */

#include "config.h"

#include "mill-fail.h"
#include "mill-step-settings.h"
#include "mill-table-editor-private.h"
#include "mill-tsv.h"

#include <glib/gi18n-lib.h>

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < mill_table_editor_get_n_lines (self); i++)
    {
      if (!gtk_selection_model_is_selected (self->selection, i))
        continue;
      for (guint c = 0; c < self->columns->len; c++)
        {
          const MillSetting *column = self->columns->pdata[c];

          mill_tsv_append_cell (
              text, c,
              mill_line_get (mill_table_editor_get_line (self, i), column->name, MILL_CELL_VALUE),
              column->kind != MILL_SETTING_INTEGER);
        }
      g_string_append_c (text, '\n');
    }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text->str);
  if (g_str_equal (name, "table.cut"))
    gtk_widget_activate_action (widget, "table.remove", NULL);
}

static gboolean
are_alike (const char *typed, const char *wanted)
{
  g_autofree char *a = g_strstrip (g_utf8_casefold (typed, -1));
  g_autofree char *b = g_utf8_casefold (wanted, -1);

  return g_str_equal (a, b);
}

static gpointer
find_titled (MillTableEditor *self, const char *title)
{
  for (guint c = 0; c < self->columns->len; c++)
    {
      const MillSetting *column = self->columns->pdata[c];

      if (are_alike (title, column->name) || are_alike (title, column->label)
          || are_alike (title, mill_edited_step_translate (self->edited, column->label)))
        return self->columns->pdata[c];
    }
  return NULL;
}

/* The columns that @row names, or NULL unless it is a header: two or more different titles. */
static GPtrArray *
read_header (MillTableEditor *self, char **row)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();

  for (; *row && (**row || row[1]); row++)
    {
      gpointer column = find_titled (self, *row);

      if (column == NULL || g_ptr_array_find (columns, column, NULL))
        return NULL;
      g_ptr_array_add (columns, column);
    }
  return columns->len > 1 ? g_steal_pointer (&columns) : NULL;
}

/* Takes the header off @rows, with the empty rows and titles above it. Returns the column for each
 * cell of a row, which without a header are those from @first on. */
static GPtrArray *
map_columns (MillTableEditor *self, GPtrArray *rows, guint first)
{
  GPtrArray *columns;

  for (guint i = 0; i < rows->len; i++)
    {
      char **row = rows->pdata[i];

      if ((columns = read_header (self, row)) != NULL)
        {
          g_ptr_array_remove_range (rows, 0, i + 1);
          return columns;
        }
      if (row[1] != NULL && *row[1] != '\0')
        break;
    }
  columns = g_ptr_array_copy (self->columns, NULL, NULL);
  return g_ptr_array_remove_range (columns, 0, first);
}

/* A choice or a boolean as the table keeps it. NULL if @text is none of the column's values. */
static const char *
spell (MillTableEditor *self, const MillSetting *column, char *text, GError **error)
{
  if (column->kind == MILL_SETTING_TEXT || strstr (text, "${") != NULL)
    return text;
  g_strstrip (text);
  for (const char *const *word = column->choices; word && *word; word++)
    if (are_alike (text, mill_edited_step_get_choice_label (self->edited, column, *word)))
      return *word;
  return mill_setting_spell_cell (column, text, error);
}

static gboolean
read_row (MillTableEditor *self, char **row, GPtrArray *columns, MillTable *table, GError **error)
{
  const guint line = mill_table_add (table, self->setting->columns->name, NULL, NULL);

  for (guint c = 0; row[c] != NULL; c++)
    {
      const MillSetting *column = c < columns->len ? columns->pdata[c] : NULL;
      const char *text = column ? spell (self, column, row[c], error) : NULL;

      if (text != NULL)
        mill_table_set (table, line, column->name, text);
      else if (column != NULL)
        return mill_fail_at (error, mill_edited_step_translate (self->edited, column->label));
      else if (*row[c] != '\0')
        return mill_fail_quoting (error, _ ("the table has no column left for %s"), row[c]);
    }
  return TRUE;
}

/* Below the selection, or in the place of a blank line that ends it. */
static void
insert_lines (MillTableEditor *self, const MillTable *table)
{
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);
  const gboolean has_selection = !gtk_bitset_is_empty (selected);
  const guint end = has_selection ? gtk_bitset_get_maximum (selected) + 1
                                  : mill_table_editor_get_n_lines (self);
  const guint n_replaced
      = has_selection && mill_line_is_blank (mill_table_editor_get_line (self, end - 1));

  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    {
      g_autoptr (MillLine) line = mill_table_editor_new_line (self, table, i);

      if (!mill_line_is_blank (line))
        g_ptr_array_add (added, g_steal_pointer (&line));
    }
  if (added->len == 0)
    return;
  g_list_store_splice (self->lines, end - n_replaced, n_replaced, added->pdata, added->len);
  mill_table_editor_select (self, end - n_replaced, added->len);
  mill_table_editor_focus (self, end - n_replaced, NULL);
}

/* From the line that has the keyboard down. Only the cells that @rows has change. */
static void
overwrite_cells (MillTableEditor *self, const MillTable *table, GPtrArray *rows, GPtrArray *columns)
{
  for (guint i = 0; i < rows->len; i++)
    {
      if (self->cursor + i == mill_table_editor_get_n_lines (self))
        {
          g_autoptr (MillLine) line = g_object_new (MILL_TYPE_LINE, NULL);

          g_list_store_append (self->lines, line);
        }
      for (guint c = 0; c < MIN (g_strv_length (rows->pdata[i]), columns->len); c++)
        {
          const MillSetting *column = columns->pdata[c];

          mill_table_editor_set_cell (self, mill_table_editor_get_line (self, self->cursor + i),
                                      column, mill_table_get (table, i, column->name));
        }
    }
}

static void
paste_rows (MillTableEditor *self, GPtrArray *rows)
{
  g_autoptr (MillTable) table = mill_table_new ();
  g_autoptr (GPtrArray) columns = NULL;
  g_autoptr (GError) error = NULL;
  const guint n_rows = rows->len;
  guint first = 0;

  g_ptr_array_find (self->columns, mill_table_editor_get_focus_column (self), &first);
  columns = map_columns (self, rows, first);
  for (guint i = 0; i < rows->len; i++)
    if (!read_row (self, rows->pdata[i], columns, table, &error))
      {
        g_prefix_error (&error, _ ("Nothing was pasted. Row %u of the text: "),
                        n_rows - rows->len + i + 1);
        mill_notice_fail (self->notice, error->message);
        return;
      }

  mill_notice_warn (self->notice, NULL);
  if (first == 0)
    insert_lines (self, table);
  else
    overwrite_cells (self, table, rows, columns);
  mill_table_editor_commit (self);
}

static void
on_text (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (MillTableEditor) self = data;
  g_autofree char *text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
  g_autofree char *valid = g_utf8_make_valid (text ? text : "", -1);
  g_autoptr (GPtrArray) rows = mill_tsv_parse (valid);
  GtkWidget *focus;

  if (rows->len == 0 || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));
  if (GTK_IS_TEXT (focus) && rows->len == 1 && g_strv_length (rows->pdata[0]) == 1)
    g_signal_emit_by_name (focus, "paste-clipboard");
  else
    paste_rows (self, rows);
}

static void
paste_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (widget), NULL, on_text,
                                 g_object_ref (widget));
}

void
mill_table_clipboard_class_init (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.cut", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "table.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "table.paste", NULL, paste_action);
}
