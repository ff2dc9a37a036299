#include "config.h"

#include "mill-step-dialog.h"

#include "mill-form.h"
#include "mill-notice.h"
#include "mill-preview.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  AdwWindowTitle *title;
  GtkEditable *name;
  GtkWidget *switcher;
  GtkStack *pages;
  MillNotice *name_notice;
  MillNotice *load_notice;
  MillNotice *import_notice;

  MillEditedStep *edited;
  GHashTable *claimed;
  /* The transformation's text when the dialog opened, to tell whether closing loses anything. */
  char *original;
} MillStepDialogPrivate;

G_DEFINE_TYPE_WITH_PRIVATE (MillStepDialog, mill_step_dialog, ADW_TYPE_WINDOW)

#define PRIVATE(self)                                                                              \
  ((MillStepDialogPrivate *) mill_step_dialog_get_instance_private (MILL_STEP_DIALOG (self)))

static guint accepted_signal;

/* The edited transformation. The step keeps its old name if the new one is refused. */
static MillTransformation *
dup_result (MillStepDialog *self, char **name, GError **error)
{
  MillStepDialogPrivate *priv = PRIVATE (self);
  g_autofree char *typed = g_strstrip (g_strdup (gtk_editable_get_text (priv->name)));
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));
  GtkWidget *spin = focus ? gtk_widget_get_ancestor (focus, GTK_TYPE_SPIN_BUTTON) : NULL;
  MillTransformation *graph;
  MillNode *node;

  if (spin != NULL)
    gtk_spin_button_update (GTK_SPIN_BUTTON (spin));
  graph = mill_edited_step_dup_graph (priv->edited);
  node = mill_graph_find_node (graph, mill_edited_step_get_node (priv->edited)->name);
  mill_graph_rename_node (graph, node, typed, error);
  if (name != NULL)
    *name = g_strdup (node->name);
  return graph;
}

static char *
dup_result_text (MillStepDialog *self)
{
  g_autoptr (MillTransformation) graph = dup_result (self, NULL, NULL);

  return mill_graph_to_json (graph);
}

static void
accept_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MillStepDialog *self = MILL_STEP_DIALOG (widget);
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;
  g_autoptr (MillTransformation) graph = dup_result (self, &name, &error);

  if (error != NULL)
    {
      mill_notice_fail (PRIVATE (self)->name_notice, error->message);
      gtk_widget_add_css_class (GTK_WIDGET (PRIVATE (self)->name), "error");
      gtk_widget_grab_focus (GTK_WIDGET (PRIVATE (self)->name));
      return;
    }
  g_signal_emit (self, accepted_signal, 0, graph, name);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
cancel_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_window_destroy (GTK_WINDOW (widget));
}

static void
preview_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *name = NULL;
  g_autoptr (MillTransformation) graph = dup_result (MILL_STEP_DIALOG (widget), &name, NULL);
  g_autofree char *title = g_strdup_printf (_ ("Preview of %s"), name);
  MillPreview *preview = g_object_new (MILL_TYPE_PREVIEW, NULL);

  mill_preview_show (preview, graph, name);
  mill_ui_present_viewer (widget, title, GTK_WIDGET (preview), 960);
}

static void
page_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (GtkSelectionModel) pages = gtk_stack_get_pages (PRIVATE (widget)->pages);

  if (g_variant_get_uint32 (parameter) < g_list_model_get_n_items (G_LIST_MODEL (pages)))
    gtk_selection_model_select_item (pages, g_variant_get_uint32 (parameter), TRUE);
}

static void
on_name_changed (MillStepDialog *self)
{
  mill_notice_fail (PRIVATE (self)->name_notice, NULL);
  gtk_widget_remove_css_class (GTK_WIDGET (PRIVATE (self)->name), "error");
}

static void
on_run_anyway (MillStepDialog *self)
{
  g_ptr_array_set_size (mill_edited_step_get_node (PRIVATE (self)->edited)->unsupported, 0);
  mill_notice_warn (PRIVATE (self)->import_notice, NULL);
}

static void
show_notices (MillStepDialog *self)
{
  MillStepDialogPrivate *priv = PRIVATE (self);
  const GPtrArray *unsupported = mill_edited_step_get_node (priv->edited)->unsupported;
  const char *problems = mill_edited_step_get_load_problems (priv->edited);
  g_autoptr (GString) text = g_string_new (NULL);

  if (unsupported->len > 0)
    g_string_assign (text,
                     _ ("This step does not run, because Rowmill lacks some of what it uses:"));
  for (guint i = 0; i < unsupported->len; i++)
    g_string_append_printf (text, "\n• %s", (const char *) unsupported->pdata[i]);
  mill_notice_warn (priv->import_notice, text->str);

  if (*problems == '\0')
    return;
  g_string_printf (text, "%s\n%s", _ ("Some saved settings cannot be shown, and OK drops them:"),
                   problems);
  mill_notice_warn (priv->load_notice, text->str);
}

/* Cancel says what it does. Escape is too easily pressed to lose work by. */
static gboolean
mill_step_dialog_close_request (GtkWindow *window)
{
  g_autofree char *present = dup_result_text (MILL_STEP_DIALOG (window));

  if (g_str_equal (present, PRIVATE (window)->original))
    return FALSE;

  mill_ui_ask_to_discard (window, _ ("The step goes back to the settings that it had."));
  return TRUE;
}

static void
mill_step_dialog_build (MillStepDialog *self)
{
  mill_step_dialog_add_the_rest (self, _ ("Settings"));
}

static void
mill_step_dialog_finalize (GObject *object)
{
  g_clear_object (&PRIVATE (object)->edited);
  g_hash_table_unref (PRIVATE (object)->claimed);
  g_free (PRIVATE (object)->original);
  G_OBJECT_CLASS (mill_step_dialog_parent_class)->finalize (object);
}

static void
mill_step_dialog_class_init (MillStepDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mill_step_dialog_finalize;
  GTK_WINDOW_CLASS (klass)->close_request = mill_step_dialog_close_request;
  klass->build = mill_step_dialog_build;
  accepted_signal = g_signal_new ("accepted", MILL_TYPE_STEP_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_STRING);

  gtk_widget_class_install_action (widget_class, "dialog.accept", NULL, accept_action);
  gtk_widget_class_install_action (widget_class, "dialog.cancel", NULL, cancel_action);
  gtk_widget_class_install_action (widget_class, "dialog.preview", NULL, preview_action);
  gtk_widget_class_install_action (widget_class, "dialog.page", "u", page_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F5, 0, "dialog.preview", NULL);
  for (guint i = 0; i < 9; i++)
    gtk_widget_class_add_binding_action (widget_class, GDK_KEY_1 + i, GDK_ALT_MASK, "dialog.page",
                                         "u", i);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_RESOURCE_PATH "/mill-step-dialog.ui");
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, title);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, name);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, switcher);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, pages);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, name_notice);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, load_notice);
  gtk_widget_class_bind_template_child_private (widget_class, MillStepDialog, import_notice);
  gtk_widget_class_bind_template_callback (widget_class, on_name_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_run_anyway);
}

static void
mill_step_dialog_init (MillStepDialog *self)
{
  PRIVATE (self)->claimed = g_hash_table_new (NULL, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}

MillStepDialog *
mill_step_dialog_new (GtkWindow *parent, MillEditedStep *edited)
{
  const MillStepInfo *info = mill_step_get_info (mill_edited_step_get_step (edited));
  MillStepDialog *self
      = g_object_new (mill_step_dialog_find_type (info->id), "transient-for", parent, "title",
                      mill_edited_step_translate (edited, info->title), NULL);
  MillStepDialogPrivate *priv = PRIVATE (self);
  GtkWidget *first;

  priv->edited = g_object_ref (edited);
  adw_window_title_set_title (priv->title, gtk_window_get_title (GTK_WINDOW (self)));
  adw_window_title_set_subtitle (priv->title, mill_edited_step_translate (edited, info->summary));
  gtk_editable_set_text (priv->name, mill_edited_step_get_node (edited)->name);
  show_notices (self);
  MILL_STEP_DIALOG_GET_CLASS (self)->build (self);

  first = gtk_widget_get_first_child (GTK_WIDGET (priv->pages));
  gtk_widget_set_visible (priv->switcher, first && gtk_widget_get_next_sibling (first));
  if (first == NULL)
    gtk_window_set_default_size (GTK_WINDOW (self), 640, -1);
  gtk_window_set_focus (GTK_WINDOW (self), NULL);
  gtk_widget_grab_focus (GTK_WIDGET (priv->name));
  priv->original = dup_result_text (self);
  return self;
}

MillEditedStep *
mill_step_dialog_get_edited_step (MillStepDialog *self)
{
  return PRIVATE (self)->edited;
}

void
mill_step_dialog_add_page (MillStepDialog *self, GtkWidget *page, const char *title)
{
  gtk_stack_add_titled (PRIVATE (self)->pages, page, NULL, title);
}

const MillSetting *
mill_step_dialog_claim (MillStepDialog *self, const char *name)
{
  const MillSetting *setting = mill_edited_step_find_setting (PRIVATE (self)->edited, name);

  g_return_val_if_fail (setting != NULL, NULL);
  g_hash_table_add (PRIVATE (self)->claimed, (gpointer) setting);
  return setting;
}

GtkWidget *
mill_step_dialog_new_row (MillStepDialog *self, const char *name)
{
  return mill_form_new_row (PRIVATE (self)->edited, mill_step_dialog_claim (self, name));
}

void
mill_step_dialog_set_up_table (MillStepDialog *self, MillTableEditor *editor, const char *name)
{
  mill_table_editor_set_up (editor, mill_step_dialog_claim (self, name), PRIVATE (self)->edited);
}

static gboolean
needs_place (MillStepDialog *self, const MillSetting *setting)
{
  JsonObject *saved = mill_edited_step_get_node (PRIVATE (self)->edited)->settings;

  return !g_hash_table_contains (PRIVATE (self)->claimed, setting)
         && (!(setting->flags & MILL_SETTING_HIDDEN)
             || json_object_has_member (saved, setting->name));
}

static void
add_table_page (MillStepDialog *self, const MillSetting *setting)
{
  MillStepDialogPrivate *priv = PRIVATE (self);
  GtkWidget *editor = g_object_new (MILL_TYPE_TABLE_EDITOR, NULL);

  mill_step_dialog_set_up_table (self, MILL_TABLE_EDITOR (editor), setting->name);
  mill_step_dialog_add_page (self, editor,
                             mill_edited_step_translate (priv->edited, setting->label));
  mill_form_show_if_applies (priv->edited, setting, gtk_stack_get_page (priv->pages, editor));
}

/* A heading goes when its last row does. */
static void
follow_rows (GtkWidget *row, GParamSpec *property, GtkWidget *group)
{
  GtkWidget *each = gtk_widget_get_first_child (gtk_widget_get_parent (row));

  while (each != NULL && !gtk_widget_get_visible (each))
    each = gtk_widget_get_next_sibling (each);
  gtk_widget_set_visible (group, each != NULL);
}

/* Settings with no group come first. */
static AdwPreferencesGroup *
ensure_group (GtkBox *form, const char *title)
{
  GtkWidget *group = gtk_widget_get_first_child (GTK_WIDGET (form));

  while (group != NULL && !g_str_equal (gtk_widget_get_name (group), title))
    group = gtk_widget_get_next_sibling (group);
  if (group == NULL)
    {
      g_autofree char *markup = g_markup_escape_text (title, -1);

      group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "name", title, "title", markup, NULL);
      if (*title == '\0')
        gtk_box_prepend (form, group);
      else
        gtk_box_append (form, group);
    }
  return ADW_PREFERENCES_GROUP (group);
}

static void
add_row (MillStepDialog *self, GtkBox *form, const MillSetting *setting)
{
  MillEditedStep *edited = PRIVATE (self)->edited;
  AdwPreferencesGroup *group = ensure_group (
      form, mill_edited_step_translate (edited, setting->group ? setting->group->title : NULL));
  GtkWidget *row = mill_step_dialog_new_row (self, setting->name);

  adw_preferences_group_add (group, row);
  mill_form_show_if_applies (edited, setting, row);
  g_signal_connect (row, "notify::visible", G_CALLBACK (follow_rows), group);
  follow_rows (row, NULL, GTK_WIDGET (group));
}

void
mill_step_dialog_add_the_rest (MillStepDialog *self, const char *title)
{
  MillEditedStep *edited = PRIVATE (self)->edited;
  const MillSetting *settings = mill_step_get_info (mill_edited_step_get_step (edited))->settings;
  GtkWidget *form = NULL;

  for (const MillSetting *s = settings; s && s->name; s++)
    {
      if (!needs_place (self, s))
        continue;
      if (s->kind == MILL_SETTING_TABLE)
        {
          add_table_page (self, s);
          continue;
        }
      if (form == NULL)
        {
          form = gtk_box_new (GTK_ORIENTATION_VERTICAL, 18);
          mill_step_dialog_add_page (self, mill_ui_new_form_page (form), title);
        }
      add_row (self, GTK_BOX (form), s);
    }
}
