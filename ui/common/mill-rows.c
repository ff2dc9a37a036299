#include "config.h"

#include "mill-rows.h"

#include "mill-message.h"
#include "mill-printer.h"
#include "mill-tsv.h"
#include "mill-value-tree.h"
#include "mill-zone.h"

#include <glib/gi18n-lib.h>

#define MAX_LABEL_BYTES 400
#define MIN_COLUMN_WIDTH 64
#define MAX_VALUE_WIDTH 300
#define MAX_TITLE_WIDTH 720
#define CELL_PADDING 26
#define N_ROWS_TO_MEASURE 100

struct _MillRows
{
  GObject parent_instance;

  MillBatch *batch;
  guint n_rows;
  GTimeZone *zone;
  GPtrArray *printers;
  MillBuffer text;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return MILL_ROWS (model)->n_rows;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (MillRows,
                               mill_rows,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
mill_rows_finalize (GObject *object)
{
  MillRows *self = MILL_ROWS (object);

  g_clear_pointer (&self->batch, mill_batch_unref);
  g_clear_pointer (&self->zone, g_time_zone_unref);
  g_ptr_array_unref (self->printers);
  mill_buffer_clear (&self->text);
  G_OBJECT_CLASS (mill_rows_parent_class)->finalize (object);
}

static void
mill_rows_class_init (MillRowsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_rows_finalize;
}

static void
mill_rows_init (MillRows *self)
{
  self->printers = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_printer_free);
}

MillRows *
mill_rows_new (MillBatch *batch, gsize max_rows, const char *timezone, GError **error)
{
  g_autoptr (MillRows) self = g_object_new (MILL_TYPE_ROWS, NULL);
  g_autoptr (GTimeZone) zone = mill_zone_new (timezone, error);

  if (zone == NULL)
    return NULL;

  self->batch = mill_batch_ref (batch);
  self->zone = g_time_zone_ref (zone);
  self->n_rows = MIN (batch->n_rows, max_rows);
  for (guint i = 0; i < batch->n_columns; i++)
    {
      MillPrinter *printer
          = mill_printer_new (mill_layout_get_field (batch->layout, i), zone, error);

      if (printer == NULL)
        return NULL;
      g_ptr_array_add (self->printers, printer);
    }
  return g_steal_pointer (&self);
}

const MillLayout *
mill_rows_get_layout (MillRows *self)
{
  return self->batch->layout;
}

gboolean
mill_rows_has_more (MillRows *self)
{
  return self->batch->n_rows > self->n_rows;
}

/* NULL for a null. The text lasts until the next call. */
static const char *
print (MillRows *self, guint row, guint column, gsize *size_bytes)
{
  const MillColumn *values = self->batch->columns[column];

  if (mill_column_is_null (values, row))
    return NULL;
  self->text.size_bytes = 0;
  mill_printer_append (self->printers->pdata[column], values, row, &self->text);
  *size_bytes = self->text.size_bytes;
  mill_buffer_append_byte (&self->text, '\0');
  return (const char *) self->text.data;
}

char *
mill_rows_dup_value (MillRows *self, guint row, guint column)
{
  gsize size_bytes;
  const char *text = print (self, row, column, &size_bytes);

  return text ? g_utf8_make_valid (text, (gssize) size_bytes) : NULL;
}

char *
mill_rows_dup_label (MillRows *self, guint row, guint column)
{
  gsize size_bytes;
  const char *text = print (self, row, column, &size_bytes);

  return text ? mill_ui_dup_one_line (text, size_bytes, MAX_LABEL_BYTES) : NULL;
}

gboolean
mill_rows_is_nested (MillRows *self, guint row, guint column)
{
  const MillColumn *values = self->batch->columns[column];

  return mill_storage_is_nested (values->storage) && !mill_column_is_null (values, row);
}

void
mill_rows_open (MillRows *self, guint row, guint column, GtkWidget *view)
{
  mill_value_tree_present (view, self->batch, row, column, self->zone);
}

static MillRowType
get_live_type (MillRows *self, guint row, guint column)
{
  const MillField *field = mill_layout_get_field (self->batch->layout, column);
  const MillColumn *values = self->batch->columns[column];

  if (field->type == MILL_ROW_UNION && !mill_column_is_null (values, row))
    field = field->children[mill_column_get_branch (values, row)];
  return field->type;
}

char *
mill_rows_dup_tab_separated (MillRows *self, GtkBitset *selected)
{
  const MillLayout *layout = self->batch->layout;
  GString *out = g_string_new (NULL);

  for (guint column = 0; column < self->batch->n_columns; column++)
    mill_tsv_append_cell (out, column, mill_layout_get_field (layout, column)->name, TRUE);
  g_string_append_c (out, '\n');

  for (guint row = 0; row < self->n_rows; row++)
    {
      if (!gtk_bitset_is_empty (selected) && !gtk_bitset_contains (selected, row))
        continue;
      for (guint column = 0; column < self->batch->n_columns; column++)
        {
          g_autofree char *text = mill_rows_dup_value (self, row, column);
          const MillRowType type = get_live_type (self, row, column);

          mill_tsv_append_cell (out, column, text, type == MILL_ROW_STRING);
        }
      g_string_append_c (out, '\n');
    }
  return g_string_free (out, FALSE);
}

static gboolean
is_number (const MillField *field)
{
  return field->type == MILL_ROW_INTEGER || field->type == MILL_ROW_NUMBER
         || field->type == MILL_ROW_BIG_NUMBER;
}

static void
setup_cell (GtkListItemFactory *factory, GtkListItem *item, MillRows *self)
{
  gpointer column = g_object_get_data (G_OBJECT (factory), "column");
  const MillField *field = mill_layout_get_field (self->batch->layout, GPOINTER_TO_UINT (column));
  GtkWidget *cell
      = g_object_new (GTK_TYPE_INSCRIPTION, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                      "xalign", is_number (field) ? 1.0 : 0.0, NULL);

  g_object_set_data (G_OBJECT (cell), "column", column);
  gtk_widget_add_css_class (cell, "cell");
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, cell);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, MillRows *self)
{
  GtkWidget *cell = gtk_list_item_get_child (item);
  guint row = gtk_list_item_get_position (item);
  guint column = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (factory), "column"));
  g_autofree char *label = mill_rows_dup_label (self, row, column);

  g_object_set_data (G_OBJECT (cell), "row", GUINT_TO_POINTER (row));
  /* Translators: what a cell with no value shows. */
  gtk_inscription_set_text (GTK_INSCRIPTION (cell), label ? label : _ ("null"));
  mill_ui_set_css_class (cell, "null", label == NULL);
  mill_ui_set_css_class (cell, "nested", mill_rows_is_nested (self, row, column));
  gtk_widget_set_cursor_from_name (cell,
                                   mill_rows_is_nested (self, row, column) ? "zoom-in" : NULL);
}

/* That of the longest of the first values, with a margin for one that has wider letters. */
static int
measure_values (MillRows *self, guint column, GtkWidget *view)
{
  g_autofree char *longest = g_strdup ("");

  for (guint row = 0; row < MIN (self->n_rows, N_ROWS_TO_MEASURE); row++)
    {
      g_autofree char *label = mill_rows_dup_label (self, row, column);

      if (label != NULL && g_utf8_strlen (label, -1) > g_utf8_strlen (longest, -1))
        {
          g_free (longest);
          longest = g_steal_pointer (&label);
        }
    }
  return mill_ui_measure_text (view, longest, FALSE) * 21 / 20;
}

GtkColumnViewColumn *
mill_rows_new_view_column (MillRows *self, guint column, GtkWidget *view)
{
  const MillField *field = mill_layout_get_field (self->batch->layout, column);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autofree char *name = mill_message_escape (field->name, -1);
  g_autofree char *title = g_strconcat (name, "\n", mill_row_type_names[field->type], NULL);
  int title_width = MIN (mill_ui_measure_text (view, title, TRUE), MAX_TITLE_WIDTH);
  int values_width = MIN (measure_values (self, column, view), MAX_VALUE_WIDTH);
  GtkColumnViewColumn *result;

  g_object_set_data (G_OBJECT (factory), "column", GUINT_TO_POINTER (column));
  g_object_set_data_full (G_OBJECT (factory), "rows", g_object_ref (self), g_object_unref);
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cell), self);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), self);

  result = gtk_column_view_column_new (title, factory);
  gtk_column_view_column_set_resizable (result, TRUE);
  gtk_column_view_column_set_fixed_width (
      result, MAX (MAX (title_width, values_width) + CELL_PADDING, MIN_COLUMN_WIDTH));
  return result;
}
