#include "config.h"

#include "mill-properties-dialog.h"

#include "mill-notice.h"
#include "mill-table-editor.h"
#include "mill-zone.h"

#include <glib/gi18n-lib.h>

struct _MillPropertiesDialog
{
  AdwWindow parent_instance;

  GtkEditable *name;
  GtkEditable *description;
  GtkEditable *timezone;
  MillTableEditor *parameters;
  MillNotice *notice;

  MillDocument *document;
  gboolean has_changes;
};

G_DEFINE_FINAL_TYPE (MillPropertiesDialog, mill_properties_dialog, ADW_TYPE_WINDOW)

static const MillSetting parameter_columns[] = {
  { "name", N_ ("Parameter") },
  { "default", N_ ("Default value") },
  { "description", N_ ("Description") },
  { NULL },
};

static const MillSetting parameters_setting = {
  "parameters",
  N_ ("Parameters"),
  N_ ("Settings use a parameter as ${NAME}. The designer runs with its default value, and “rowmill run --param” gives it another."),
  MILL_SETTING_TABLE,
  .columns = parameter_columns,
};

static char *
dup_or_null (const char *text)
{
  return *text ? g_strdup (text) : NULL;
}

static void
take_text (char **member, GtkEditable *entry)
{
  g_free (*member);
  *member = dup_or_null (gtk_editable_get_text (entry));
}

static gboolean
take_parameters (MillPropertiesDialog *self, MillTransformation *graph, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (MillTable) table = NULL;

  g_object_get (self->parameters, "table", &table, NULL);
  g_ptr_array_set_size (graph->parameters, 0);
  for (guint i = 0; i < mill_table_get_n_lines (table); i++)
    {
      MillParameter *parameter
          = mill_graph_add_parameter (graph, mill_table_get (table, i, "name"));

      parameter->default_value = dup_or_null (mill_table_get (table, i, "default"));
      parameter->description = dup_or_null (mill_table_get (table, i, "description"));
      if (*g_strstrip (parameter->name) == '\0' || !g_hash_table_add (names, parameter->name))
        {
          g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                       _ ("the parameter in line %u needs a name of its own"), i + 1);
          return FALSE;
        }
    }
  return TRUE;
}

static void
accept_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MillPropertiesDialog *self = MILL_PROPERTIES_DIALOG (widget);
  g_autoptr (MillTransformation) graph = mill_document_dup_graph (self->document);
  g_autoptr (GError) error = NULL;
  g_autoptr (GTimeZone) zone = mill_zone_new (gtk_editable_get_text (self->timezone), &error);

  if (zone == NULL || !take_parameters (self, graph, &error))
    {
      mill_notice_fail (self->notice, error->message);
      return;
    }
  take_text (&graph->name, self->name);
  take_text (&graph->description, self->description);
  take_text (&graph->timezone, self->timezone);
  mill_document_apply (self->document, g_steal_pointer (&graph));
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
cancel_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_window_destroy (GTK_WINDOW (widget));
}

static void
on_changed (MillPropertiesDialog *self)
{
  self->has_changes = TRUE;
}

static gboolean
mill_properties_dialog_close_request (GtkWindow *window)
{
  if (MILL_PROPERTIES_DIALOG (window)->has_changes)
    mill_ui_ask_to_discard (window, _ ("The parameters and properties stay as they were."));
  return MILL_PROPERTIES_DIALOG (window)->has_changes;
}

static void
mill_properties_dialog_finalize (GObject *object)
{
  g_clear_object (&MILL_PROPERTIES_DIALOG (object)->document);
  G_OBJECT_CLASS (mill_properties_dialog_parent_class)->finalize (object);
}

static void
mill_properties_dialog_class_init (MillPropertiesDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mill_properties_dialog_finalize;
  GTK_WINDOW_CLASS (klass)->close_request = mill_properties_dialog_close_request;
  gtk_widget_class_install_action (widget_class, "dialog.accept", NULL, accept_action);
  gtk_widget_class_install_action (widget_class, "dialog.cancel", NULL, cancel_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_RESOURCE_PATH "/mill-properties-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, MillPropertiesDialog, name);
  gtk_widget_class_bind_template_child (widget_class, MillPropertiesDialog, description);
  gtk_widget_class_bind_template_child (widget_class, MillPropertiesDialog, timezone);
  gtk_widget_class_bind_template_child (widget_class, MillPropertiesDialog, parameters);
  gtk_widget_class_bind_template_child (widget_class, MillPropertiesDialog, notice);
}

static void
mill_properties_dialog_init (MillPropertiesDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mill_table_editor_set_up (self->parameters, &parameters_setting, NULL);
}

GtkWindow *
mill_properties_dialog_new (GtkWindow *parent, MillDocument *document)
{
  MillPropertiesDialog *self
      = g_object_new (MILL_TYPE_PROPERTIES_DIALOG, "transient-for", parent, NULL);
  const MillTransformation *graph = mill_document_get_graph (document);
  g_autoptr (MillTable) table = mill_table_new ();

  self->document = g_object_ref (document);
  gtk_editable_set_text (self->name, graph->name ? graph->name : "");
  gtk_editable_set_text (self->description, graph->description ? graph->description : "");
  gtk_editable_set_text (self->timezone, graph->timezone ? graph->timezone : "");
  for (guint i = 0; i < graph->parameters->len; i++)
    {
      const MillParameter *parameter = graph->parameters->pdata[i];

      mill_table_add (table, "name", parameter->name, "default", parameter->default_value,
                      "description", parameter->description, NULL);
    }
  g_object_set (self->parameters, "table", table, NULL);
  g_signal_connect_swapped (self->parameters, "notify::table", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (self->name, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (self->description, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (self->timezone, "changed", G_CALLBACK (on_changed), self);
  return GTK_WINDOW (self);
}
