#include "config.h"

#include "mill-avro-brackets.h"
#include "mill-avro-pages.h"
#include "mill-preview.h"

#include <glib/gi18n-lib.h>

struct _MillAvroFieldsPage
{
  GtkBox parent_instance;

  MillAvroSchemaTree *tree;
  MillTableEditor *table;
  MillPreview *live_rows;
  GtkCheckButton *pass_through;
  GtkCheckButton *allow_missing;

  MillEditedStep *edited;
  MillJob *check;
  /* Nothing is read while another tab shows. These say what to catch up on. */
  gboolean is_tree_stale;
  gboolean is_table_stale;
};

G_DEFINE_FINAL_TYPE (MillAvroFieldsPage, mill_avro_fields_page, GTK_TYPE_BOX)

static void
on_checked (gpointer owner, gpointer data, const GError *error)
{
  MillAvroFieldsPage *self = owner;
  /* If the schema cannot be read, no line is to blame, and the live rows give the reason. */
  const MillTable *remarks = error ? NULL : ((const MillAnswer *) data)->table;

  mill_avro_note_unexpanded (self->table);
  mill_table_editor_annotate (self->table, "path", MILL_CELL_NOTE, remarks, "avro-type");
  mill_table_editor_annotate (self->table, "path", MILL_CELL_ERROR, remarks, "error");
  mill_table_editor_annotate (self->table, "type", MILL_CELL_PLACEHOLDER, remarks, "type");
}

static void
refresh (gpointer owner)
{
  MillAvroFieldsPage *self = owner;
  g_autoptr (MillTransformation) graph = mill_edited_step_dup_graph (self->edited);

  self->is_table_stale = FALSE;
  mill_edited_step_query (self->edited, self->check, "check-fields", "");
  mill_preview_show (self->live_rows, graph, mill_edited_step_get_node (self->edited)->name);
}

static void
on_setting_changed (MillAvroFieldsPage *self, GParamSpec *property)
{
  static const char *const without_bearing_on_schema[]
      = { "fields", "lookups", "pass-through", "allow-missing", NULL };

  self->is_table_stale = TRUE;
  if (!g_strv_contains (without_bearing_on_schema, property->name))
    self->is_tree_stale = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    mill_job_schedule (self->check, refresh);
}

/* With no indexed values a path stands as written, so a cell that is cleared gives null only if the
 * path's brackets are blank too. They come back when the user types on. */
static void
on_indexed_values_edited (MillAvroFieldsPage *self, MillLine *line)
{
  g_autofree char *before = g_object_steal_data (G_OBJECT (line), "path-before");
  const char *path = mill_line_get (line, "path", MILL_CELL_VALUE);
  g_autofree char *blank = mill_avro_dup_with_blank_brackets (before ? before : path);

  if (*mill_line_get (line, "indexed-values", MILL_CELL_VALUE) == '\0')
    {
      g_object_set_data_full (G_OBJECT (line), "path-before", g_strdup (path), g_free);
      mill_line_set (line, "path", MILL_CELL_VALUE, blank);
    }
  else if (before != NULL && g_str_equal (path, blank))
    mill_line_set (line, "path", MILL_CELL_VALUE, before);
}

static gboolean
on_filling_indexed_values (MillAvroFieldsPage *self, MillLine *line)
{
  return !mill_avro_line_has_brackets (line);
}

static void
on_picked (MillAvroFieldsPage *self, MillTable *lines, const char *expanded)
{
  mill_avro_expand_alike (lines, self->table, expanded);
  mill_table_editor_add (self->table, lines);
}

static gboolean
on_expand (MillAvroFieldsPage *self, const char *path)
{
  const gboolean has_line = mill_avro_expand_lines (self->table, path);

  mill_table_editor_commit (self->table);
  return has_line;
}

static void
mill_avro_fields_page_map (GtkWidget *widget)
{
  MillAvroFieldsPage *self = MILL_AVRO_FIELDS_PAGE (widget);

  GTK_WIDGET_CLASS (mill_avro_fields_page_parent_class)->map (widget);
  if (self->is_tree_stale)
    mill_avro_schema_tree_load (self->tree, self->edited);
  if (self->is_table_stale)
    refresh (self);
  self->is_tree_stale = FALSE;
}

static void
mill_avro_fields_page_dispose (GObject *object)
{
  MillAvroFieldsPage *self = MILL_AVRO_FIELDS_PAGE (object);

  g_clear_pointer (&self->check, mill_job_close);
  g_clear_object (&self->edited);
  G_OBJECT_CLASS (mill_avro_fields_page_parent_class)->dispose (object);
}

static void
mill_avro_fields_page_class_init (MillAvroFieldsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mill_avro_fields_page_dispose;
  widget_class->map = mill_avro_fields_page_map;

  g_type_ensure (MILL_AVRO_TYPE_SCHEMA_TREE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_AVRO_RESOURCE_PATH "/mill-avro-fields-page.ui");
  gtk_widget_class_bind_template_child (widget_class, MillAvroFieldsPage, tree);
  gtk_widget_class_bind_template_child (widget_class, MillAvroFieldsPage, table);
  gtk_widget_class_bind_template_child (widget_class, MillAvroFieldsPage, live_rows);
  gtk_widget_class_bind_template_child (widget_class, MillAvroFieldsPage, pass_through);
  gtk_widget_class_bind_template_child (widget_class, MillAvroFieldsPage, allow_missing);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_expand);
  gtk_widget_class_bind_template_callback (widget_class, on_filling_indexed_values);
  gtk_widget_class_bind_template_callback (widget_class, on_indexed_values_edited);
}

static void
mill_avro_fields_page_init (MillAvroFieldsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->check = mill_job_new (self, on_checked);
  self->is_tree_stale = TRUE;
  self->is_table_stale = TRUE;
}

static void
bind_check (MillStepDialog *dialog, GtkCheckButton *check, const char *name)
{
  MillEditedStep *edited = mill_step_dialog_get_edited_step (dialog);
  const MillSetting *setting = mill_step_dialog_claim (dialog, name);

  gtk_widget_set_tooltip_text (GTK_WIDGET (check),
                               mill_edited_step_translate (edited, setting->help));
  g_object_bind_property (mill_edited_step_get_step (edited), name, check, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

static void
set_width (MillAvroFieldsPage *self, const char *name, int width, gboolean expands)
{
  g_object_set (mill_table_editor_get_column (self->table, name), "fixed-width", width, "expand",
                expands, NULL);
}

GtkWidget *
mill_avro_fields_page_new (MillStepDialog *dialog)
{
  MillAvroFieldsPage *self = g_object_new (MILL_AVRO_TYPE_FIELDS_PAGE, NULL);

  self->edited = g_object_ref (mill_step_dialog_get_edited_step (dialog));
  mill_step_dialog_set_up_table (dialog, self->table, "fields");
  mill_table_editor_set_placeholder (self->table,
                                     _ ("With no lines here, every field is read. To choose, press "
                                        "Get Fields or click fields in the schema."));
  gtk_column_view_column_set_title (mill_table_editor_get_column (self->table, "path"),
                                    _ ("Avro path (Avro type)"));
  set_width (self, "path", 240, TRUE);
  set_width (self, "indexed-values", 130, FALSE);
  set_width (self, "name", 140, FALSE);
  set_width (self, "type", 116, FALSE);
  set_width (self, "format", 110, FALSE);
  bind_check (dialog, self->pass_through, "pass-through");
  bind_check (dialog, self->allow_missing, "allow-missing");
  g_signal_connect_object (mill_edited_step_get_step (self->edited), "notify",
                           G_CALLBACK (on_setting_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
