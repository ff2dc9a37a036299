#include "config.h"

#include "mill-avro-pages.h"

#include <glib/gi18n-lib.h>

/* A line of the answer to `children` or `search`. */
G_DECLARE_FINAL_TYPE (MillAvroBranch, mill_avro_branch, MILL_AVRO, BRANCH, GObject)

struct _MillAvroBranch
{
  GObject parent_instance;

  MillAvroSchemaTree *tree;
  MillTable *table;
  guint line;
  /* NULL for a leaf. The job is there once the children have been asked for. */
  GListStore *children;
  MillJob *job;
};

G_DEFINE_FINAL_TYPE (MillAvroBranch, mill_avro_branch, G_TYPE_OBJECT)

struct _MillAvroSchemaTree
{
  GtkBox parent_instance;

  GtkEditable *search;
  GtkListView *list;
  GtkLabel *message;
  GtkWidget *waiting;

  MillEditedStep *edited;
  GListStore *top;
  MillJob *job;
  gboolean shows_matches;

  /* Fetches the fields that are to be added at once, and the collection that they expand. */
  MillJob *adding;
  char *expanded;
  gboolean expands_map;
};

G_DEFINE_FINAL_TYPE (MillAvroSchemaTree, mill_avro_schema_tree, GTK_TYPE_BOX)

static guint picked_signal;
static guint expand_signal;

static void
mill_avro_branch_finalize (GObject *object)
{
  MillAvroBranch *self = MILL_AVRO_BRANCH (object);

  g_clear_pointer (&self->job, mill_job_close);
  g_clear_object (&self->children);
  mill_table_unref (self->table);
  G_OBJECT_CLASS (mill_avro_branch_parent_class)->finalize (object);
}

static void
mill_avro_branch_class_init (MillAvroBranchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_avro_branch_finalize;
}

static void
mill_avro_branch_init (MillAvroBranch *self)
{
}

static const char *
get_cell (MillAvroBranch *branch, const char *column)
{
  return mill_table_get (branch->table, branch->line, column);
}

static void
fill_store (MillAvroSchemaTree *self, GListStore *store, MillTable *table)
{
  g_autoptr (GPtrArray) branches = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; table && i < mill_table_get_n_lines (table); i++)
    {
      MillAvroBranch *branch = g_object_new (mill_avro_branch_get_type (), NULL);

      branch->tree = self;
      branch->table = mill_table_ref (table);
      branch->line = i;
      if (*get_cell (branch, "has-children") != '\0')
        branch->children = g_list_store_new (mill_avro_branch_get_type ());
      g_ptr_array_add (branches, branch);
    }
  g_list_store_splice (store, 0, g_list_model_get_n_items (G_LIST_MODEL (store)), branches->pdata,
                       branches->len);
}

static void
show_message (MillAvroSchemaTree *self, const char *text)
{
  gtk_label_set_text (self->message, text);
  gtk_widget_set_visible (GTK_WIDGET (self->message), *text != '\0');
}

/* Whether a value of this line of an answer may be a record, an array or a map. */
static gboolean
is_kind (const MillTable *table, guint line, const char *kind)
{
  g_auto (GStrv) types = g_strsplit (mill_table_get (table, line, "avro-type"), " | ", -1);

  for (char **type = types; *type; type++)
    if (g_str_has_prefix (*type, kind) && strchr (" ", (*type)[strlen (kind)]) != NULL)
      return *mill_table_get (table, line, "has-children") != '\0';
  return FALSE;
}

static gboolean
is_collection (const MillTable *table, guint line)
{
  return is_kind (table, line, "array") || is_kind (table, line, "map");
}

static void on_expanded (GtkTreeListRow *row);

/* The one child of a collection is its element, and only that has fields to choose from. */
static void
open_only_child (MillAvroBranch *branch)
{
  GListModel *rows = G_LIST_MODEL (gtk_list_view_get_model (branch->tree->list));

  if (g_list_model_get_n_items (G_LIST_MODEL (branch->children)) != 1
      || !is_collection (branch->table, branch->line))
    return;
  for (guint i = 0; i < g_list_model_get_n_items (rows); i++)
    {
      g_autoptr (GtkTreeListRow) row = g_list_model_get_item (rows, i);
      g_autoptr (MillAvroBranch) item = gtk_tree_list_row_get_item (row);
      g_autoptr (GtkTreeListRow) child
          = item == branch ? gtk_tree_list_row_get_child_row (row, 0) : NULL;

      if (child != NULL)
        {
          gtk_tree_list_row_set_expanded (child, TRUE);
          on_expanded (child);
          return;
        }
    }
}

static void
on_children (gpointer owner, gpointer data, const GError *error)
{
  MillAvroBranch *branch = owner;

  if (error == NULL)
    {
      fill_store (branch->tree, branch->children, ((MillAnswer *) data)->table);
      open_only_child (branch);
    }
  else
    g_clear_pointer (&branch->job, mill_job_close);
  show_message (branch->tree, error ? error->message : "");
}

static void
on_expanded (GtkTreeListRow *row)
{
  g_autoptr (MillAvroBranch) branch = gtk_tree_list_row_get_item (row);

  if (!gtk_tree_list_row_get_expanded (row) || branch->job != NULL)
    return;
  branch->job = mill_job_new (branch, on_children);
  mill_edited_step_query (branch->tree->edited, branch->job, "children", get_cell (branch, "path"));
}

static GListModel *
dup_children (gpointer item, gpointer unused)
{
  GListStore *children = MILL_AVRO_BRANCH (item)->children;

  return children ? G_LIST_MODEL (g_object_ref (children)) : NULL;
}

static void
on_top (gpointer owner, gpointer data, const GError *error)
{
  MillAvroSchemaTree *self = owner;
  MillAnswer *answer = data;
  GListModel *rows = G_LIST_MODEL (gtk_list_view_get_model (self->list));

  self->shows_matches = *gtk_editable_get_text (self->search) != '\0';
  fill_store (self, self->top, answer->table);
  if (error != NULL)
    show_message (self, error->message);
  else if (mill_table_get_n_lines (answer->table) == 0)
    show_message (self,
                  self->shows_matches ? _ ("No field matches.") : _ ("The schema has no fields."));
  else
    show_message (self, answer->warnings->str);

  if (!self->shows_matches && g_list_model_get_n_items (rows) == 1)
    {
      g_autoptr (GtkTreeListRow) only = g_list_model_get_item (rows, 0);

      gtk_tree_list_row_set_expanded (only, TRUE);
      on_expanded (only);
    }
}

static void
load_top (MillAvroSchemaTree *self)
{
  const char *text = gtk_editable_get_text (self->search);

  mill_edited_step_query (self->edited, self->job, *text ? "search" : "children", text);
}

static void
on_search_edited (MillAvroSchemaTree *self)
{
  mill_job_schedule (self->job, (MillJobStart) load_top);
}

static void
on_stop (MillAvroSchemaTree *self)
{
  mill_job_cancel (self->job);
  fill_store (self, self->top, NULL);
  show_message (self, _ ("Reading the schema was stopped."));
}

static void
copy_line (MillTable *to, const MillTable *from, guint line)
{
  const guint index = mill_table_add (to, NULL);

  for (const char *const *column = mill_table_get_columns (from); *column; column++)
    mill_table_set (to, index, *column, mill_table_get (from, line, *column));
}

static void
pick (GtkTreeListRow *row)
{
  g_autoptr (MillAvroBranch) branch = gtk_tree_list_row_get_item (row);
  g_autoptr (MillTable) lines = mill_table_new ();

  copy_line (lines, branch->table, branch->line);
  g_signal_emit (branch->tree, picked_signal, 0, lines, NULL);
}

/* A map's entries mean little without their keys. */
static void
add_key (MillTable *lines, const char *map)
{
  g_autofree char *path = g_strconcat (map, "[*].@key", NULL);

  mill_table_add (lines, "path", path, NULL);
}

static void
on_fields (gpointer owner, gpointer data, const GError *error)
{
  MillAvroSchemaTree *self = owner;
  const MillTable *fields = ((MillAnswer *) data)->table;
  g_autoptr (MillTable) lines = mill_table_new ();

  show_message (self, error ? error->message : "");
  if (error != NULL)
    return;
  if (self->expanded != NULL && mill_table_get_n_lines (fields) == 1
      && *mill_table_get (fields, 0, "label") == '[' && is_kind (fields, 0, "record"))
    {
      mill_edited_step_query (self->edited, self->adding, "children",
                              mill_table_get (fields, 0, "path"));
      return;
    }

  if (self->expands_map)
    add_key (lines, self->expanded);
  for (guint i = 0; i < mill_table_get_n_lines (fields); i++)
    copy_line (lines, fields, i);
  g_signal_emit (self, picked_signal, 0, lines, self->expanded);
}

/* Adds a record's fields, or expands a collection. */
static void
pick_contents (GtkTreeListRow *row)
{
  g_autoptr (MillAvroBranch) branch = gtk_tree_list_row_get_item (row);
  MillAvroSchemaTree *self = branch->tree;
  const char *path = get_cell (branch, "path");
  gboolean is_done = branch->children == NULL;

  g_clear_pointer (&self->expanded, g_free);
  self->expands_map = is_kind (branch->table, branch->line, "map");
  if (is_collection (branch->table, branch->line))
    {
      self->expanded = g_strdup (path);
      g_signal_emit (self, expand_signal, 0, path, &is_done);
    }
  if (!is_done)
    mill_edited_step_query (self->edited, self->adding, "children", path);
}

static void
on_activate (MillAvroSchemaTree *self, guint position)
{
  g_autoptr (GtkTreeListRow) row
      = g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (self->list)), position);

  if (gtk_tree_list_row_is_expandable (row))
    gtk_tree_list_row_set_expanded (row, !gtk_tree_list_row_get_expanded (row));
  else
    pick (row);
}

static void
on_add (GtkTreeExpander *expander)
{
  pick (gtk_tree_expander_get_list_row (expander));
}

static void
on_add_contents (GtkTreeExpander *expander)
{
  pick_contents (gtk_tree_expander_get_list_row (expander));
}

static GtkWidget *
new_caption (void)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                   "single-line-mode", TRUE, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_widget_add_css_class (label, "caption");
  return label;
}

static void
add_button (GtkWidget *expander,
            const char *key,
            const char *icon,
            const char *label,
            GCallback func)
{
  GtkWidget *button = mill_ui_new_icon_button (icon, label);

  g_signal_connect_swapped (button, "clicked", func, expander);
  g_object_set_data (G_OBJECT (expander), key, button);
  gtk_box_append (GTK_BOX (gtk_tree_expander_get_child (GTK_TREE_EXPANDER (expander))), button);
}

/* The name has a line to itself, so that nothing competes with a long one. */
static void
setup_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *expander = gtk_tree_expander_new ();
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "hexpand", TRUE, NULL);
  GtkBox *texts
      = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, NULL);

  gtk_box_append (texts, mill_ui_new_name_label ());
  gtk_box_append (texts, new_caption ());
  g_object_set_data (G_OBJECT (expander), "texts", texts);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (texts));
  gtk_tree_expander_set_child (GTK_TREE_EXPANDER (expander), box);
  add_button (expander, "expand", "rowmill-expand-symbolic", _ ("Expand into Rows"),
              G_CALLBACK (on_add_contents));
  add_button (expander, "add-fields", "rowmill-add-all-symbolic", _ ("Add All Its Fields"),
              G_CALLBACK (on_add_contents));
  add_button (expander, "add", "list-add-symbolic", _ ("Add to the Table"), G_CALLBACK (on_add));
  gtk_list_item_set_child (item, expander);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *expander = gtk_list_item_get_child (item);
  GtkTreeListRow *row = gtk_list_item_get_item (item);
  g_autoptr (MillAvroBranch) branch = gtk_tree_list_row_get_item (row);
  gboolean is_match = branch->tree->shows_matches && gtk_tree_list_row_get_depth (row) == 0;
  const char *doc = get_cell (branch, "doc");
  const gboolean expands = is_collection (branch->table, branch->line);
  GtkWidget *texts = g_object_get_data (G_OBJECT (expander), "texts");
  g_autofree char *caption
      = g_strconcat (get_cell (branch, "avro-type"), *doc ? " · " : "", doc, NULL);
  g_autofree char *tooltip
      = g_strdup_printf ("%s (%s)%s%s", get_cell (branch, "path"), get_cell (branch, "avro-type"),
                         *doc ? "\n" : "", doc);

  gtk_tree_expander_set_list_row (GTK_TREE_EXPANDER (expander), row);
  mill_ui_set_name (gtk_widget_get_first_child (texts),
                    get_cell (branch, is_match ? "path" : "label"));
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (texts)), caption);
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (expander), "expand"), expands);
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (expander), "add-fields"),
                          branch->children != NULL && !expands);
  mill_ui_set_tooltip (expander, tooltip);
  g_signal_connect (row, "notify::expanded", G_CALLBACK (on_expanded), NULL);
}

static void
unbind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkTreeExpander *expander = GTK_TREE_EXPANDER (gtk_list_item_get_child (item));

  g_signal_handlers_disconnect_by_func (gtk_tree_expander_get_list_row (expander), on_expanded,
                                        NULL);
  gtk_tree_expander_set_list_row (expander, NULL);
}

static void
mill_avro_schema_tree_dispose (GObject *object)
{
  MillAvroSchemaTree *self = MILL_AVRO_SCHEMA_TREE (object);

  /* The branches go first, and their questions with them. */
  if (self->top != NULL)
    g_list_store_remove_all (self->top);
  g_clear_object (&self->top);
  g_clear_pointer (&self->job, mill_job_close);
  g_clear_pointer (&self->adding, mill_job_close);
  g_clear_pointer (&self->expanded, g_free);
  g_clear_object (&self->edited);
  G_OBJECT_CLASS (mill_avro_schema_tree_parent_class)->dispose (object);
}

static void
mill_avro_schema_tree_class_init (MillAvroSchemaTreeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mill_avro_schema_tree_dispose;
  picked_signal = g_signal_new ("picked", MILL_AVRO_TYPE_SCHEMA_TREE, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_STRING);
  expand_signal = g_signal_new ("expand", MILL_AVRO_TYPE_SCHEMA_TREE, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_BOOLEAN, 1, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_AVRO_RESOURCE_PATH "/mill-avro-schema-tree.ui");
  gtk_widget_class_bind_template_child (widget_class, MillAvroSchemaTree, search);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSchemaTree, list);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSchemaTree, message);
  gtk_widget_class_bind_template_child (widget_class, MillAvroSchemaTree, waiting);
  gtk_widget_class_bind_template_callback (widget_class, on_search_edited);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, setup_row);
  gtk_widget_class_bind_template_callback (widget_class, bind_row);
  gtk_widget_class_bind_template_callback (widget_class, unbind_row);
}

static void
mill_avro_schema_tree_init (MillAvroSchemaTree *self)
{
  g_autoptr (GtkNoSelection) rows = NULL;

  gtk_widget_init_template (GTK_WIDGET (self));
  self->top = g_list_store_new (mill_avro_branch_get_type ());
  self->job = mill_job_new (self, on_top);
  self->adding = mill_job_new (self, on_fields);
  g_object_bind_property (self->job, "busy", self->waiting, "visible", G_BINDING_SYNC_CREATE);

  rows = gtk_no_selection_new (G_LIST_MODEL (gtk_tree_list_model_new (
      G_LIST_MODEL (g_object_ref (self->top)), FALSE, FALSE, dup_children, NULL, NULL)));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (rows));
}

void
mill_avro_schema_tree_load (MillAvroSchemaTree *self, MillEditedStep *edited)
{
  g_set_object (&self->edited, edited);
  fill_store (self, self->top, NULL);
  show_message (self, "");
  load_top (self);
}
