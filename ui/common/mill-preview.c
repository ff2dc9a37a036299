#include "config.h"

#include "mill-preview.h"

#include "mill-edited-step.h"
#include "mill-line-column.h"
#include "mill-notice.h"
#include "mill-picker.h"
#include "mill-rows.h"
#include "mill-run.h"
#include "mill-value-tree.h"

#include <glib/gi18n-lib.h>

/* A column view makes a widget for every column of up to 200 rows, so wide rows come in pages. */
#define COLUMNS_PER_PAGE 30
#define MAX_ROWS 1000000
#define MAX_BYTES_WITHOUT_TOOLTIP 24

struct _MillPreview
{
  GtkBox parent_instance;

  MillNotice *notice;
  GtkStack *stack;
  GtkColumnView *view;
  GtkLabel *message;
  GtkLabel *failure;
  GtkLabel *summary;
  GtkWidget *waiting;
  GtkWidget *pager;
  GtkMenuButton *page;
  MillPicker *columns;
  GtkPopover *menu;

  MillJob *job;
  MillTransformation *graph;
  char *step;
  guint first_rows;
  guint max_rows;
  MillRows *rows;
  guint first_column;
  /* The value under the pointer when the menu was opened. */
  char *menu_value;
  guint menu_row;
  guint menu_column;
};

G_DEFINE_FINAL_TYPE (MillPreview, mill_preview, GTK_TYPE_BOX)

typedef struct
{
  MillRun *run;
  char *step;
  MillTransformation *graph;
  guint max_rows;
  MillRows *rows;
  GString *warnings;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  mill_run_unref (request->run);
  g_free (request->step);
  mill_transformation_free (request->graph);
  g_clear_object (&request->rows);
  g_string_free (request->warnings, TRUE);
  g_free (request);
}

static gboolean
read_rows (gpointer data, GCancellable *cancellable, GError **error)
{
  Request *request = data;
  /* One row beyond those that are shown tells whether there are more. */
  g_autoptr (MillBatch) batch
      = mill_run_preview (request->run, request->step, request->max_rows + 1, cancellable, error);

  if (batch != NULL)
    request->rows = mill_rows_new (batch, request->max_rows, request->graph->timezone, error);
  mill_reword (request->graph, request->warnings, error);
  return request->rows != NULL;
}

static guint
get_n_columns (MillPreview *self)
{
  return self->rows ? mill_layout_get_n_fields (mill_rows_get_layout (self->rows)) : 0;
}

static char *
dup_summary (MillPreview *self)
{
  guint n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->rows));
  g_autofree char *number = mill_ui_format_count (n_rows);

  return g_strdup_printf (
      mill_rows_has_more (self->rows)
          ? g_dngettext (GETTEXT_PACKAGE, "The first %s row", "The first %s rows", n_rows)
          : g_dngettext (GETTEXT_PACKAGE, "%s row", "%s rows", n_rows),
      number);
}

static void
update_controls (MillPreview *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  guint n_columns = get_n_columns (self);
  guint end = MIN (self->first_column + COLUMNS_PER_PAGE, n_columns);
  g_autofree char *summary = self->rows ? dup_summary (self) : g_strdup ("");
  g_autofree char *page
      = g_strdup_printf (_ ("Columns %u–%u of %u"), self->first_column + 1, end, n_columns);

  gtk_label_set_text (self->summary, summary);
  gtk_menu_button_set_label (self->page, page);
  gtk_widget_set_visible (self->pager, n_columns > COLUMNS_PER_PAGE);
  gtk_widget_action_set_enabled (widget, "preview.previous", self->first_column > 0);
  gtk_widget_action_set_enabled (widget, "preview.next", end < n_columns);
  gtk_widget_action_set_enabled (widget, "preview.copy", self->rows != NULL);
  gtk_widget_action_set_enabled (widget, "preview.open", FALSE);
  gtk_widget_action_set_enabled (widget, "preview.refresh", self->graph != NULL);
  gtk_widget_action_set_enabled (widget, "preview.more",
                                 self->rows && mill_rows_has_more (self->rows)
                                     && self->max_rows < MAX_ROWS);
}

/* GTK has no public way to style part of a column's title, so this finds the labels. */
static void
style_titles (GtkWidget *widget)
{
  const char *title = GTK_IS_LABEL (widget) ? gtk_label_get_text (GTK_LABEL (widget)) : "";
  const char *type = strchr (title, '\n');

  if (type != NULL)
    {
      g_autofree char *description
          = g_strdup_printf ("%d -1 weight normal, %d -1 foreground-alpha 40000",
                             (int) (type - title), (int) (type - title));
      g_autoptr (PangoAttrList) attributes = pango_attr_list_from_string (description);

      gtk_label_set_attributes (GTK_LABEL (widget), attributes);
      gtk_label_set_ellipsize (GTK_LABEL (widget), PANGO_ELLIPSIZE_MIDDLE);
      mill_ui_set_tooltip (widget, title);
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    style_titles (child);
}

static void
show_rows (MillPreview *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);
  g_autoptr (GtkMultiSelection) selection = NULL;

  gtk_column_view_set_model (self->view, NULL);
  for (guint i = g_list_model_get_n_items (columns); i > 1; i--)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i - 1);

      gtk_column_view_remove_column (self->view, column);
    }

  if (self->rows != NULL)
    {
      if (self->first_column >= get_n_columns (self))
        self->first_column = 0;
      for (guint i = self->first_column;
           i < MIN (self->first_column + COLUMNS_PER_PAGE, get_n_columns (self)); i++)
        {
          g_autoptr (GtkColumnViewColumn) column
              = mill_rows_new_view_column (self->rows, i, GTK_WIDGET (self->view));

          gtk_column_view_append_column (self->view, column);
        }
      style_titles (gtk_widget_get_first_child (GTK_WIDGET (self->view)));
      selection = gtk_multi_selection_new (G_LIST_MODEL (g_object_ref (self->rows)));
      gtk_column_view_set_model (self->view, GTK_SELECTION_MODEL (selection));
      gtk_stack_set_visible_child_name (self->stack, "rows");
    }
  update_controls (self);
}

static void
show_text (MillPreview *self, GtkLabel *label, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  g_clear_object (&self->rows);
  show_rows (self);
  mill_notice_warn (self->notice, NULL);
  gtk_label_set_text (label, valid);
  gtk_stack_set_visible_child_name (self->stack, label == self->failure ? "failure" : "message");
}

static void
on_rows (gpointer owner, gpointer data, const GError *error)
{
  MillPreview *self = owner;
  Request *request = data;
  guint n_shown = self->rows ? g_list_model_get_n_items (G_LIST_MODEL (self->rows)) : 0;
  gboolean is_more = request->max_rows > self->max_rows;

  self->max_rows = request->max_rows;
  if (error != NULL)
    show_text (self, self->failure, error->message);
  else
    {
      g_set_object (&self->rows, request->rows);
      show_rows (self);
      if (is_more && n_shown < g_list_model_get_n_items (G_LIST_MODEL (self->rows)))
        mill_ui_scroll_to_row (self->view, n_shown);
    }
  mill_notice_warn (self->notice, request->warnings->str);
}

static void
start_reading (MillPreview *self, guint max_rows)
{
  Request *request = g_new0 (Request, 1);

  request->run = mill_run_new (self->graph);
  request->step = g_strdup (self->step);
  request->graph = mill_transformation_copy (self->graph);
  request->max_rows = max_rows;
  request->warnings = g_string_new (NULL);
  mill_run_set_warning_func (request->run, mill_collect_warning, request->warnings, NULL);
  if (self->rows == NULL)
    show_text (self, self->message, _ ("Reading…"));
  mill_job_start (self->job, read_rows, request, request_free);
}

static void
read_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);

  start_reading (self, self->max_rows * (g_str_equal (name, "preview.more") ? 10 : 1));
}

static void
stop_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);

  mill_job_cancel (self->job);
  show_text (self, self->message, _ ("The preview was stopped."));
}

static void
show_page (MillPreview *self)
{
  show_rows (self);
  gtk_adjustment_set_value (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view)), 0);
}

static void
page_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);

  if (g_str_equal (name, "preview.next"))
    self->first_column += COLUMNS_PER_PAGE;
  else
    self->first_column -= MIN (self->first_column, COLUMNS_PER_PAGE);
  show_page (self);
}

static const char *
get_column_name (MillPreview *self, guint column)
{
  return mill_layout_get_field (mill_rows_get_layout (self->rows), column)->name;
}

static void
offer_columns (MillPreview *self)
{
  g_autofree const char **names = g_new0 (const char *, get_n_columns (self) + 1);

  for (guint i = 0; i < get_n_columns (self); i++)
    names[i] = get_column_name (self, i);
  mill_picker_offer (self->columns, names, NULL);
}

static void
go_to_column (MillPreview *self, const char *name)
{
  for (guint i = 0; i < get_n_columns (self); i++)
    if (g_str_equal (get_column_name (self, i), name))
      self->first_column = i;
  show_page (self);
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);
  g_autoptr (GtkBitset) selected
      = gtk_selection_model_get_selection (gtk_column_view_get_model (self->view));
  g_autofree char *text = mill_rows_dup_tab_separated (self->rows, selected);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
}

static void
copy_value_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  const char *value = MILL_PREVIEW (widget)->menu_value;

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), value ? value : "");
}

/* Whether there is a cell at this point of the view, and which. */
static gboolean
find_cell (MillPreview *self, double x, double y, guint *row, guint *column)
{
  GtkWidget *cell = gtk_widget_pick (GTK_WIDGET (self->view), x, y, GTK_PICK_DEFAULT);

  if (!GTK_IS_INSCRIPTION (cell))
    return FALSE;
  *row = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (cell), "row"));
  *column = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (cell), "column"));
  return TRUE;
}

static void
on_click (MillPreview *self, int n_presses, double x, double y)
{
  guint row, column;

  if (n_presses == 2 && find_cell (self, x, y, &row, &column)
      && mill_rows_is_nested (self->rows, row, column))
    mill_rows_open (self->rows, row, column, GTK_WIDGET (self));
}

static void
open_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);

  mill_rows_open (self->rows, self->menu_row, self->menu_column, widget);
}

/* The keyboard selects rows and not cells, so it opens the whole row. */
static void
open_row_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MillPreview *self = MILL_PREVIEW (widget);
  g_autoptr (GtkBitset) selected
      = gtk_selection_model_get_selection (gtk_column_view_get_model (self->view));

  if (!gtk_bitset_is_empty (selected))
    mill_rows_open (self->rows, gtk_bitset_get_minimum (selected), MILL_WHOLE_ROW, widget);
}

static void
on_secondary_click (MillPreview *self, int n_presses, double x, double y)
{
  GtkSelectionModel *selection = gtk_column_view_get_model (self->view);
  guint row, column;

  if (!find_cell (self, x, y, &row, &column))
    return;
  if (!gtk_selection_model_is_selected (selection, row))
    gtk_selection_model_select_item (selection, row, TRUE);
  g_free (self->menu_value);
  self->menu_value = mill_rows_dup_value (self->rows, row, column);
  self->menu_row = row;
  self->menu_column = column;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "preview.open",
                                 mill_rows_is_nested (self->rows, row, column));
  gtk_widget_translate_coordinates (GTK_WIDGET (self->view), GTK_WIDGET (self), x, y, &x, &y);
  gtk_popover_set_pointing_to (self->menu, &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  gtk_popover_popup (self->menu);
}

static gboolean
on_query_tooltip (MillPreview *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autofree char *label = NULL;
  g_autofree char *folded = NULL;
  guint row, column;

  if (by_keyboard || !find_cell (self, x, y, &row, &column))
    return FALSE;
  label = mill_rows_dup_label (self->rows, row, column);
  if (label == NULL || strlen (label) <= MAX_BYTES_WITHOUT_TOOLTIP)
    return FALSE;
  folded = mill_ui_fold_tooltip (label);
  gtk_tooltip_set_text (tooltip, folded);
  return TRUE;
}

static void
mill_preview_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MILL_PREVIEW (object)->first_rows = g_value_get_uint (value);
}

static void
mill_preview_dispose (GObject *object)
{
  MillPreview *self = MILL_PREVIEW (object);

  g_clear_pointer (&self->job, mill_job_close);
  g_clear_pointer (&self->graph, mill_transformation_free);
  g_clear_pointer (&self->step, g_free);
  g_clear_pointer (&self->menu_value, g_free);
  g_clear_object (&self->rows);
  G_OBJECT_CLASS (mill_preview_parent_class)->dispose (object);
}

static void
mill_preview_class_init (MillPreviewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = mill_preview_set_property;
  object_class->dispose = mill_preview_dispose;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_uint ("first-rows", NULL, NULL, 1, MAX_ROWS, 100,
                                                      G_PARAM_WRITABLE | G_PARAM_CONSTRUCT));

  gtk_widget_class_install_action (widget_class, "preview.refresh", NULL, read_action);
  gtk_widget_class_install_action (widget_class, "preview.more", NULL, read_action);
  gtk_widget_class_install_action (widget_class, "preview.stop", NULL, stop_action);
  gtk_widget_class_install_action (widget_class, "preview.previous", NULL, page_action);
  gtk_widget_class_install_action (widget_class, "preview.next", NULL, page_action);
  gtk_widget_class_install_action (widget_class, "preview.copy", NULL, copy_action);
  gtk_widget_class_install_action (widget_class, "preview.copy-value", NULL, copy_value_action);
  gtk_widget_class_install_action (widget_class, "preview.open", NULL, open_action);
  gtk_widget_class_install_action (widget_class, "preview.open-row", NULL, open_row_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "preview.copy",
                                       NULL);

  g_type_ensure (MILL_TYPE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, MILL_RESOURCE_PATH "/mill-preview.ui");
  gtk_widget_class_bind_template_child (widget_class, MillPreview, notice);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, stack);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, view);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, message);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, failure);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, summary);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, waiting);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, pager);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, page);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, columns);
  gtk_widget_class_bind_template_child (widget_class, MillPreview, menu);
  gtk_widget_class_bind_template_callback (widget_class, offer_columns);
  gtk_widget_class_bind_template_callback (widget_class, go_to_column);
  gtk_widget_class_bind_template_callback (widget_class, on_click);
  gtk_widget_class_bind_template_callback (widget_class, on_secondary_click);
  gtk_widget_class_bind_template_callback (widget_class, on_query_tooltip);
}

static void
mill_preview_init (MillPreview *self)
{
  g_autoptr (GtkColumnViewColumn) numbers = mill_line_column_new_numbers ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = mill_job_new (self, on_rows);
  g_object_bind_property (self->job, "busy", self->waiting, "visible", G_BINDING_SYNC_CREATE);
  gtk_column_view_append_column (self->view, numbers);
  update_controls (self);
}

void
mill_preview_show (MillPreview *self, const MillTransformation *graph, const char *step)
{
  if (g_strcmp0 (self->step, step) != 0)
    {
      mill_preview_clear (self, "");
      self->step = g_strdup (step);
    }
  g_clear_pointer (&self->graph, mill_transformation_free);
  self->graph = mill_transformation_copy (graph);
  self->max_rows = self->first_rows;
  start_reading (self, self->max_rows);
}

void
mill_preview_clear (MillPreview *self, const char *message)
{
  mill_job_cancel (self->job);
  g_clear_pointer (&self->graph, mill_transformation_free);
  g_clear_pointer (&self->step, g_free);
  self->first_column = 0;
  show_text (self, self->message, message);
}
