#include "config.h"

#include "mill-step-view.h"

#include "mill-edit.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

struct _MillStepView
{
  GtkWidget parent_instance;

  GtkImage *icon;
  GtkImage *badge;
  GtkLabel *name;
  GtkLabel *counts;
  GtkWidget *port;

  /* NULL if its plugin is missing. */
  const MillStepInfo *info;
  /* What kind of step it is, and whatever of it Rowmill lacks. */
  char *description;
  gboolean is_unusable;
  char *problem;
  gboolean has_failed;
  gboolean has_finished;
};

G_DEFINE_FINAL_TYPE (MillStepView, mill_step_view, GTK_TYPE_WIDGET)

static void
show_marks (MillStepView *self)
{
  const gboolean has_problem = self->problem != NULL && !self->is_unusable;
  g_autofree char *description
      = g_strconcat (self->description, has_problem ? "\n" : NULL, self->problem, NULL);
  const char *icon = NULL;

  if (self->has_failed)
    icon = "dialog-error-symbolic";
  else if (self->is_unusable || has_problem)
    icon = "dialog-warning-symbolic";
  else if (self->has_finished)
    icon = "emblem-ok-symbolic";
  gtk_image_set_from_icon_name (self->badge, icon);
  gtk_widget_set_visible (GTK_WIDGET (self->badge), icon != NULL);
  mill_ui_set_css_class (self, "failed", self->has_failed);
  mill_ui_set_css_class (self, "unusable", self->is_unusable || has_problem);
  mill_ui_set_tooltip (self->icon, description);
  mill_ui_set_tooltip (self->badge, description);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
}

static void
add_count (GString *text, const char *words, guint64 n)
{
  g_autofree char *number = mill_ui_format_count (n);

  if (text->len > 0)
    g_string_append_c (text, '\n');
  g_string_append (text, words);
  g_string_replace (text, "%s", number, 1);
}

static void
describe_counts (GString *text, MillRun *run, const char *step)
{
  guint64 n_in = mill_run_get_count (run, step, MILL_COUNT_IN);
  guint64 n_out = mill_run_get_count (run, step, MILL_COUNT_OUT);
  guint64 n_rejected = mill_run_get_count (run, step, MILL_COUNT_REJECTED);

  if (n_in == 0 || n_in == n_out)
    add_count (text, g_dngettext (GETTEXT_PACKAGE, "%s row", "%s rows", n_out), n_out);
  else
    {
      /* Translators: the rows that went into a step, that came out, and that it rejected. */
      add_count (text, _ ("%s in"), n_in);
      add_count (text, _ ("%s out"), n_out);
    }
  if (n_rejected > 0)
    add_count (text, _ ("%s rejected"), n_rejected);
}

static void
mill_step_view_dispose (GObject *object)
{
  g_clear_pointer (&MILL_STEP_VIEW (object)->description, g_free);
  g_clear_pointer (&MILL_STEP_VIEW (object)->problem, g_free);
  gtk_widget_dispose_template (GTK_WIDGET (object), MILL_TYPE_STEP_VIEW);
  G_OBJECT_CLASS (mill_step_view_parent_class)->dispose (object);
}

static void
mill_step_view_class_init (MillStepViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mill_step_view_dispose;
  gtk_widget_class_set_css_name (widget_class, "step");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_BUTTON);
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               MILL_RESOURCE_PATH "/mill-step-view.ui");
  gtk_widget_class_bind_template_child_full (widget_class, "box", FALSE, 0);
  gtk_widget_class_bind_template_child (widget_class, MillStepView, icon);
  gtk_widget_class_bind_template_child (widget_class, MillStepView, badge);
  gtk_widget_class_bind_template_child (widget_class, MillStepView, name);
  gtk_widget_class_bind_template_child (widget_class, MillStepView, counts);
  gtk_widget_class_bind_template_child (widget_class, MillStepView, port);
}

static void
mill_step_view_init (MillStepView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_size_request (GTK_WIDGET (self->icon), MILL_TILE_SIZE, MILL_TILE_SIZE);
  gtk_widget_set_cursor_from_name (self->port, "crosshair");
}

void
mill_step_view_show_node (MillStepView *self, const MillNode *node)
{
  const MillStepInfo *info = mill_edit_find_info (node->step_id);
  g_autoptr (GString) description = g_string_new (NULL);

  if (info != NULL)
    g_string_assign (description, g_dgettext (info->gettext_domain, info->title));
  else
    g_string_printf (description, _ ("The step “%s” is not installed."), node->step_id);
  for (guint i = 0; i < node->unsupported->len; i++)
    g_string_append_printf (description, "\n• %s", (const char *) node->unsupported->pdata[i]);

  self->is_unusable = info == NULL || node->unsupported->len > 0;
  self->info = info;
  g_free (self->description);
  self->description = g_strdup (description->str);
  gtk_label_set_text (self->name, node->name);
  gtk_image_set_from_icon_name (self->icon, mill_step_view_get_icon_name (info));
  mill_ui_set_label (self, node->name);
  show_marks (self);
}

void
mill_step_view_show_problem (MillStepView *self, const char *problem)
{
  g_free (self->problem);
  self->problem = problem ? mill_wording_for_step (self->info, problem) : NULL;
  show_marks (self);
}

const char *
mill_step_view_get_name (MillStepView *self)
{
  return gtk_label_get_text (self->name);
}

void
mill_step_view_show_run (MillStepView *self, MillRun *run, MillRunState state)
{
  const char *name = mill_step_view_get_name (self);
  g_autoptr (GString) counts = g_string_new (NULL);

  if (run != NULL)
    describe_counts (counts, run, name);
  gtk_label_set_text (self->counts, counts->str);
  gtk_widget_set_visible (GTK_WIDGET (self->counts), run != NULL);
  self->has_failed = run && state == MILL_RUN_STATE_FAILED
                     && g_strcmp0 (mill_run_get_failed_step (run), name) == 0;
  self->has_finished = run && state == MILL_RUN_STATE_FINISHED;
  show_marks (self);
}

const char *
mill_step_view_get_icon_name (const MillStepInfo *info)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gdk_display_get_default ());

  if (info != NULL && info->icon_name != NULL && gtk_icon_theme_has_icon (theme, info->icon_name))
    return info->icon_name;
  return "application-x-addon-symbolic";
}
