/* Undo and redo in a table editor. */

#include "config.h"

#include "mill-table-editor-private.h"

#define MAX_HISTORY 100

static gboolean
is_line_same (MillTableEditor *self, guint position, const MillTable *table, guint index)
{
  MillLine *line = mill_table_editor_get_line (self, position);

  for (const MillSetting *column = self->setting->columns; column->name; column++)
    if (!g_str_equal (mill_line_get (line, column->name, MILL_CELL_VALUE),
                      mill_table_get (table, index, column->name)))
      return FALSE;
  return TRUE;
}

/* The lines from @first on, of which the editor has @n_shown and @table has @n_wanted, hold every
 * difference between the two. */
typedef struct
{
  guint first;
  guint n_shown;
  guint n_wanted;
} Difference;

static Difference
compare (MillTableEditor *self, const MillTable *table)
{
  Difference d = { 0, mill_table_editor_get_n_lines (self), mill_table_get_n_lines (table) };

  while (d.n_shown > 0 && d.n_wanted > 0 && is_line_same (self, d.first, table, d.first))
    d = (Difference){ d.first + 1, d.n_shown - 1, d.n_wanted - 1 };
  while (d.n_shown > 0 && d.n_wanted > 0
         && is_line_same (self, d.first + d.n_shown - 1, table, d.first + d.n_wanted - 1))
    d = (Difference){ d.first, d.n_shown - 1, d.n_wanted - 1 };
  return d;
}

/* Lines that stay keep their widgets, and so the keyboard stays where it is. */
static void
restore (MillTableEditor *self, const MillTable *table)
{
  const Difference d = compare (self, table);
  const guint n_kept = MIN (d.n_shown, d.n_wanted);
  const MillSetting *focus_column = mill_table_editor_get_focus_column (self);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = d.first; i < d.first + n_kept; i++)
    for (const MillSetting *column = self->setting->columns; column->name; column++)
      mill_line_set (mill_table_editor_get_line (self, i), column->name, MILL_CELL_VALUE,
                     mill_table_get (table, i, column->name));
  for (guint i = d.first + n_kept; i < d.first + d.n_wanted; i++)
    g_ptr_array_add (added, mill_table_editor_new_line (self, table, i));
  g_list_store_splice (self->lines, d.first + n_kept, d.n_shown - n_kept, added->pdata, added->len);

  mill_table_editor_select (self, d.first, MAX (d.n_wanted, 1));
  mill_table_editor_focus (self, d.first, d.n_wanted == 1 ? focus_column : NULL);
}

static void
travel_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillTableEditor *self = MILL_TABLE_EDITOR (widget);

  self->present += g_str_equal (name, "table.undo") ? -1 : 1;
  self->typed_line = NULL;
  restore (self, self->history->pdata[self->present]);
  mill_table_editor_announce (self);
}

void
mill_table_history_class_init (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.undo", NULL, travel_action);
  gtk_widget_class_install_action (widget_class, "table.redo", NULL, travel_action);
}

void
mill_table_history_reset (MillTableEditor *self)
{
  g_ptr_array_set_size (self->history, 0);
  g_ptr_array_add (self->history, mill_table_editor_dup_table (self, TRUE));
  self->present = 0;
  self->typed_line = NULL;
}

void
mill_table_history_record (MillTableEditor *self, gboolean amends)
{
  Difference d;

  if (amends && self->present > 0)
    g_ptr_array_set_size (self->history, (int) self->present--);
  d = compare (self, self->history->pdata[self->present]);
  if (d.n_shown == 0 && d.n_wanted == 0)
    {
      self->typed_line = NULL;
      return;
    }

  g_ptr_array_set_size (self->history, (int) self->present + 1);
  g_ptr_array_add (self->history, mill_table_editor_dup_table (self, TRUE));
  if (self->history->len > MAX_HISTORY)
    g_ptr_array_remove_index (self->history, 0);
  self->present = self->history->len - 1;
}
