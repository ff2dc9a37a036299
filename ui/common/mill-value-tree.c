#include "config.h"

#include "mill-value-tree.h"

#include "mill-message.h"
#include "mill-printer.h"

#include <glib/gi18n-lib.h>

#define MAX_TEXT_BYTES 2000
/* The tree opens level by level, as long as that gives no more rows than this. */
#define MAX_OPEN_ROWS 40

/* One value at any depth, which is also the list of the values in it. */
G_DECLARE_FINAL_TYPE (MillValueNode, mill_value_node, MILL, VALUE_NODE, GObject)

struct _MillValueNode
{
  GObject parent_instance;

  /* These keep the field and the column alive. */
  MillBatch *batch;
  GTimeZone *zone;

  char *name;
  /* A Union's node stands for its live branch, whose name this is. */
  const char *branch;
  const MillField *field;
  const MillColumn *column;
  gsize row;
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (MillValueNode,
                               mill_value_node,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static gboolean
is_null (MillValueNode *self)
{
  return mill_column_is_null (self->column, self->row);
}

/* Takes @name. */
static MillValueNode *
new_node (MillValueNode *within,
          char *name,
          const MillField *field,
          const MillColumn *column,
          gsize row)
{
  MillValueNode *self = g_object_new (mill_value_node_get_type (), NULL);

  self->batch = mill_batch_ref (within->batch);
  self->zone = g_time_zone_ref (within->zone);
  self->name = name;
  self->row = row;
  while (field->type == MILL_ROW_UNION && !mill_column_is_null (column, row))
    {
      const guint branch = mill_column_get_branch (column, row);

      field = field->children[branch];
      column = column->children[branch];
      self->branch = field->name;
    }
  self->field = field;
  self->column = column;
  return self;
}

static GType
get_item_type (GListModel *model)
{
  return mill_value_node_get_type ();
}

static guint
get_n_items (GListModel *model)
{
  MillValueNode *self = MILL_VALUE_NODE (model);
  gsize n_items = self->field->n_children;

  if (is_null (self))
    return 0;
  if (mill_storage_is_collection (self->field->storage))
    mill_column_get_elements (self->column, self->row, &n_items);
  return (guint) n_items;
}

static char *
dup_key (const MillColumn *keys, gsize row)
{
  gsize size_bytes;
  const guint8 *key = mill_column_get_bytes (keys, row, &size_bytes);

  return mill_message_quote ((const char *) key, (gssize) size_bytes);
}

static gpointer
get_item (GListModel *model, guint position)
{
  MillValueNode *self = MILL_VALUE_NODE (model);
  MillField *const *fields = self->field->children;
  MillColumn *const *columns = self->column->children;
  gsize n_elements;
  gsize row;

  if (position >= get_n_items (model))
    return NULL;
  if (self->field->type == MILL_ROW_RECORD)
    return new_node (self, mill_message_escape (fields[position]->name, -1), fields[position],
                     columns[position], self->row);
  row = mill_column_get_elements (self->column, self->row, &n_elements) + position;
  if (self->field->type == MILL_ROW_LIST)
    return new_node (self, g_strdup_printf ("[%u]", position), fields[0], columns[0], row);
  return new_node (self, dup_key (columns[0], row), fields[1], columns[1], row);
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
mill_value_node_finalize (GObject *object)
{
  MillValueNode *self = MILL_VALUE_NODE (object);

  mill_batch_unref (self->batch);
  g_time_zone_unref (self->zone);
  g_free (self->name);
  G_OBJECT_CLASS (mill_value_node_parent_class)->finalize (object);
}

static void
mill_value_node_class_init (MillValueNodeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_value_node_finalize;
}

static void
mill_value_node_init (MillValueNode *self)
{
}

static char *
dup_value (MillValueNode *self)
{
  g_autoptr (MillPrinter) printer = NULL;
  MillBuffer text = { 0 };
  char *value;

  if (is_null (self))
    return g_strdup (_ ("null"));
  if (mill_storage_is_nested (self->field->storage)
      || (printer = mill_printer_new (self->field, self->zone, NULL)) == NULL)
    return g_strdup ("");
  mill_printer_append (printer, self->column, self->row, &text);
  mill_buffer_append_byte (&text, '\0');
  value = mill_ui_dup_one_line ((const char *) text.data, text.size_bytes - 1, MAX_TEXT_BYTES);
  mill_buffer_clear (&text);
  return value;
}

static char *
dup_type (MillValueNode *self)
{
  const guint n_items = get_n_items (G_LIST_MODEL (self));
  GString *text = g_string_new (self->branch);

  g_string_append_printf (text, "%s%s", self->branch ? " · " : "",
                          mill_row_type_names[self->field->type]);
  if (mill_storage_is_collection (self->field->storage) && !is_null (self))
    {
      g_string_append (text, " · ");
      g_string_append_printf (
          text, g_dngettext (GETTEXT_PACKAGE, "%u element", "%u elements", n_items), n_items);
    }
  return g_string_free (text, FALSE);
}

static void
setup_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_START, NULL);
  GtkWidget *value = mill_ui_new_name_label ();
  GtkWidget *type = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_START, NULL);

  g_object_set (value, "hexpand", TRUE, "selectable", TRUE, "focusable", FALSE, NULL);
  gtk_widget_add_css_class (name, "heading");
  gtk_widget_add_css_class (type, "dim-label");
  gtk_box_append (box, name);
  gtk_box_append (box, value);
  gtk_box_append (box, type);
  gtk_list_item_set_child (item, g_object_new (GTK_TYPE_TREE_EXPANDER, "child", box, NULL));
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkTreeExpander *expander = GTK_TREE_EXPANDER (gtk_list_item_get_child (item));
  GtkWidget *name = gtk_widget_get_first_child (gtk_tree_expander_get_child (expander));
  GtkWidget *value = gtk_widget_get_next_sibling (name);
  g_autoptr (MillValueNode) node = gtk_tree_list_row_get_item (gtk_list_item_get_item (item));
  g_autofree char *text = dup_value (node);
  g_autofree char *type = dup_type (node);

  gtk_tree_expander_set_list_row (expander, gtk_list_item_get_item (item));
  gtk_label_set_text (GTK_LABEL (name), node->name);
  gtk_label_set_text (GTK_LABEL (value), text);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_next_sibling (value)), type);
  mill_ui_set_css_class (value, "null", is_null (node));
}

static void
on_activate (GtkListView *list, guint position)
{
  g_autoptr (GtkTreeListRow) row
      = g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (list)), position);

  gtk_tree_list_row_set_expanded (row, !gtk_tree_list_row_get_expanded (row));
}

static GListModel *
dup_children (gpointer node, gpointer unused)
{
  return get_n_items (node) > 0 ? g_object_ref (node) : NULL;
}

/* Returns whether a row of that depth was opened. */
static gboolean
open_level (GtkTreeListModel *tree, guint depth)
{
  gboolean has_opened = FALSE;

  for (guint i = 0; i < MIN (g_list_model_get_n_items (G_LIST_MODEL (tree)), MAX_OPEN_ROWS); i++)
    {
      g_autoptr (GtkTreeListRow) row = gtk_tree_list_model_get_row (tree, i);
      g_autoptr (GListModel) node = gtk_tree_list_row_get_item (row);

      if (gtk_tree_list_row_get_depth (row) != depth
          || (g_list_model_get_n_items (G_LIST_MODEL (tree)) > 1
              && g_list_model_get_n_items (G_LIST_MODEL (tree)) + get_n_items (node)
                     > MAX_OPEN_ROWS))
        continue;
      gtk_tree_list_row_set_expanded (row, TRUE);
      has_opened = TRUE;
    }
  return has_opened;
}

void
mill_value_tree_present (gpointer widget,
                         MillBatch *batch,
                         guint row,
                         guint column,
                         GTimeZone *zone)
{
  g_autofree char *title = g_strdup_printf (_ ("Row %u"), row + 1);
  GListStore *top = g_list_store_new (mill_value_node_get_type ());
  GtkTreeListModel *tree
      = gtk_tree_list_model_new (G_LIST_MODEL (top), FALSE, FALSE, dup_children, NULL, NULL);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkWidget *list;

  for (guint i = 0; i < batch->n_columns; i++)
    if (column == MILL_WHOLE_ROW || column == i)
      {
        const MillField *field = mill_layout_get_field (batch->layout, i);
        g_autoptr (MillValueNode) node
            = new_node (&(MillValueNode){ .batch = batch, .zone = zone },
                        mill_message_escape (field->name, -1), field, batch->columns[i], row);

        g_list_store_append (top, node);
      }
  for (guint depth = 0; open_level (tree, depth);)
    depth++;
  g_signal_connect (factory, "setup", G_CALLBACK (setup_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  list = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (tree))),
                            factory);
  gtk_widget_add_css_class (list, "value-tree");
  mill_ui_set_label (list, title);
  g_signal_connect (list, "activate", G_CALLBACK (on_activate), NULL);
  mill_ui_present_viewer (
      widget, title, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "vexpand", TRUE, NULL),
      620);
}
