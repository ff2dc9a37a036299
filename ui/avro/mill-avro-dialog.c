/* The dialog of the step avro-input, and the entry of its module. */

#include "config.h"

#include "mill-avro-pages.h"

#include <glib/gi18n-lib.h>

G_DECLARE_FINAL_TYPE (MillAvroDialog, mill_avro_dialog, MILL_AVRO, DIALOG, MillStepDialog)

struct _MillAvroDialog
{
  MillStepDialog parent_instance;
};

G_DEFINE_FINAL_TYPE (MillAvroDialog, mill_avro_dialog, MILL_TYPE_STEP_DIALOG)

static GtkWidget *
new_lookups_page (MillStepDialog *dialog)
{
  MillTableEditor *editor = g_object_new (MILL_TYPE_TABLE_EDITOR, NULL);

  mill_step_dialog_set_up_table (dialog, editor, "lookups");
  mill_table_editor_set_placeholder (
      editor,
      _ ("A lookup puts an incoming field’s value in a variable, row by row. With the variable "
         "“id”, write ${id} in a path or under Indexed values to pick that key or index."));
  return GTK_WIDGET (editor);
}

static void
list_lookup_variables (MillEditedStep *edited, const MillSetting *setting, MillTable *variables)
{
  g_autoptr (MillTable) lookups = NULL;

  if (!g_str_equal (setting->name, "path") && !g_str_equal (setting->name, "indexed-values"))
    return;
  g_object_get (mill_edited_step_get_step (edited), "lookups", &lookups, NULL);
  for (guint i = 0; i < mill_table_get_n_lines (lookups); i++)
    {
      g_autofree char *detail
          = g_strdup_printf (_ ("Lookup of the field %s"), mill_table_get (lookups, i, "name"));

      if (*mill_table_get (lookups, i, "variable") != '\0')
        mill_table_add (variables, "name", mill_table_get (lookups, i, "variable"), "detail",
                        detail, NULL);
    }
}

static void
mill_avro_dialog_build (MillStepDialog *dialog)
{
  g_signal_connect (mill_step_dialog_get_edited_step (dialog), "list-variables",
                    G_CALLBACK (list_lookup_variables), NULL);
  gtk_window_set_default_size (GTK_WINDOW (dialog), 1200, 730);
  mill_step_dialog_add_page (dialog, mill_ui_new_form_page (mill_avro_source_page_new (dialog)),
                             _ ("Source"));
  mill_step_dialog_add_page (dialog, mill_avro_fields_page_new (dialog), _ ("Avro Fields"));
  mill_step_dialog_add_page (dialog, new_lookups_page (dialog), _ ("Lookup Fields"));
  mill_step_dialog_add_the_rest (dialog, _ ("Options"));
}

static void
mill_avro_dialog_class_init (MillAvroDialogClass *klass)
{
  MillStepDialogClass *dialog_class = MILL_STEP_DIALOG_CLASS (klass);

  dialog_class->build = mill_avro_dialog_build;
  dialog_class->file_setting = "source";
  dialog_class->file_suffix = ".avro";
  dialog_class->file_magic = "Obj\001";
}

static void
mill_avro_dialog_init (MillAvroDialog *self)
{
}

GType
mill_dialog_module_get_type (void)
{
  return mill_avro_dialog_get_type ();
}
