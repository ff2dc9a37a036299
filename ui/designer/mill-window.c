#include "config.h"

#include "mill-palette.h"
#include "mill-problems.h"
#include "mill-properties-dialog.h"
#include "mill-step-dialog.h"
#include "mill-window-private.h"

#include <glib/gi18n-lib.h>

#define ZOOM_STEP 1.25

G_DEFINE_FINAL_TYPE (MillWindow, mill_window, ADW_TYPE_APPLICATION_WINDOW)

static void
set_enabled (MillWindow *self, const char *action, gboolean is_enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), action)), is_enabled);
}

static void
update_actions (MillWindow *self)
{
  gboolean has_step = mill_canvas_get_selected_step (self->canvas) != NULL;
  gboolean has_steps = mill_document_get_graph (self->document)->nodes->len > 0;
  gboolean is_running = mill_runner_get_state (self->runner) == MILL_RUN_STATE_RUNNING;

  set_enabled (self, "undo", mill_document_can_undo (self->document));
  set_enabled (self, "redo", mill_document_can_redo (self->document));
  set_enabled (self, "edit", has_step);
  set_enabled (self, "preview", has_steps);
  set_enabled (self, "run", has_steps && !is_running);
  set_enabled (self, "stop", is_running);
  gtk_stack_set_visible_child_name (self->run_buttons, is_running ? "stop" : "run");
  gtk_widget_set_visible (self->welcome, !has_steps);
  gtk_widget_set_visible (self->zoom_controls, has_steps);
}

static void
update_title (MillWindow *self)
{
  const char *path = mill_document_get_graph (self->document)->path;
  g_autofree char *name = mill_document_dup_title (self->document);
  g_autofree char *title
      = g_strconcat (mill_document_is_modified (self->document) ? "• " : "", name, NULL);
  g_autofree char *place = mill_ui_dup_folder_name (path);

  gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_title (self->title, title);
  if (mill_document_is_import (self->document))
    adw_window_title_set_subtitle (self->title,
                                   _ ("Imported from PDI. Saving makes a Rowmill file."));
  else
    adw_window_title_set_subtitle (self->title, path ? place : "");
}

/* While it shows, the preview follows the selected step. */
static void
update_preview (MillWindow *self)
{
  const char *step = mill_canvas_get_selected_step (self->canvas);
  gboolean is_showing
      = gtk_widget_get_visible (self->panel)
        && gtk_stack_get_visible_child (self->panel_pages) == GTK_WIDGET (self->preview);

  gtk_label_set_text (self->panel_title, is_showing && step ? step : "");
  if (is_showing && step != NULL)
    mill_preview_show (self->preview, mill_document_get_graph (self->document), step);
  else
    mill_preview_clear (self->preview, _ ("Select a step to see its rows."));
}

static void
show_panel (MillWindow *self, const char *page)
{
  g_signal_handlers_block_by_func (self->panel_pages, update_preview, self);
  gtk_stack_set_visible_child_name (self->panel_pages, page);
  g_signal_handlers_unblock_by_func (self->panel_pages, update_preview, self);
  gtk_widget_show (self->panel);
  update_preview (self);
}

static void
on_runner_changed (MillWindow *self)
{
  MillRun *run = mill_runner_get_run (self->runner);
  MillRunState state = mill_runner_get_state (self->runner);
  double progress = run ? mill_run_get_progress (run) : 0;

  mill_canvas_show_run (self->canvas, run, state);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), state == MILL_RUN_STATE_RUNNING);
  if (progress < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, progress);

  if (state == self->shown_state)
    return;
  self->shown_state = state;
  update_actions (self);
  if (state == MILL_RUN_STATE_RUNNING || state == MILL_RUN_STATE_FAILED)
    show_panel (self, "log");
  if (state == MILL_RUN_STATE_FAILED && mill_run_get_failed_step (run) != NULL)
    mill_canvas_select_step (self->canvas, mill_run_get_failed_step (run));
  if (state != MILL_RUN_STATE_RUNNING && self->is_closing)
    gtk_window_close (GTK_WINDOW (self));
}

typedef struct
{
  MillTransformation *graph;
  GHashTable *problems;
} Check;

static void
check_free (gpointer data)
{
  Check *check = data;

  mill_transformation_free (check->graph);
  g_clear_pointer (&check->problems, g_hash_table_unref);
  g_free (check);
}

static gboolean
find_problems (gpointer data, GCancellable *cancellable, GError **error)
{
  Check *check = data;

  check->problems = mill_problems_find (check->graph, cancellable);
  return TRUE;
}

static void
on_checked (gpointer window, gpointer check, const GError *error)
{
  mill_canvas_show_problems (MILL_WINDOW (window)->canvas, ((Check *) check)->problems);
}

static void
check_steps (gpointer window)
{
  MillWindow *self = window;
  Check *check = g_new0 (Check, 1);

  check->graph = mill_document_dup_graph (self->document);
  mill_job_start (self->checking, find_problems, check, check_free);
}

/* A missing file may have been made while the user was elsewhere. */
static void
on_active_changed (MillWindow *self)
{
  if (self->checking != NULL && gtk_window_is_active (GTK_WINDOW (self)))
    mill_job_schedule (self->checking, check_steps);
}

static void
on_document_changed (MillWindow *self, gboolean bears_on_rows)
{
  update_title (self);
  update_actions (self);
  mill_window_schedule_backup (self);
  if (!bears_on_rows)
    return;
  mill_job_schedule (self->checking, check_steps);
  mill_runner_forget (self->runner);
  update_preview (self);
}

static void
on_selection_changed (MillWindow *self)
{
  update_actions (self);
  update_preview (self);
}

static void
on_zoom_changed (MillWindow *self)
{
  g_autofree char *label = NULL;
  double zoom;

  g_object_get (self->canvas, "zoom", &zoom, NULL);
  /* Translators: how large the canvas is shown, in percent. */
  label = g_strdup_printf (_ ("%.0f%%"), zoom * 100);
  gtk_button_set_label (self->zoom_button, label);
}

static void
on_palette_activated (MillWindow *self, GtkWidget *row)
{
  mill_canvas_add_step (self->canvas, gtk_widget_get_name (row));
}

/* The start page covers the canvas. */
static gboolean
on_step_dropped (MillWindow *self, const GValue *id)
{
  mill_canvas_add_step (self->canvas, gtk_string_object_get_string (g_value_get_object (id)));
  return TRUE;
}

static void
on_step_accepted (MillWindow *self, const MillTransformation *graph, const char *name)
{
  mill_document_apply (self->document, mill_transformation_copy (graph));
  mill_canvas_select_step (self->canvas, name);
}

static void
explain_missing_step (MillWindow *self, const MillNode *node)
{
  g_autoptr (GString) body = g_string_new (NULL);

  g_string_printf (
      body,
      _ ("No plugin has the step “%s”, so it cannot be edited or run. It keeps its settings when you save."),
      node->step_id);
  for (guint i = 0; i < node->unsupported->len; i++)
    g_string_append_printf (body, "\n\n%s", (const char *) node->unsupported->pdata[i]);
  mill_window_show_error (self, _ ("Step Not Installed"), body->str);
}

static void
edit_step (MillWindow *self)
{
  const MillTransformation *graph = mill_document_get_graph (self->document);
  const char *step = mill_canvas_get_selected_step (self->canvas);
  g_autoptr (MillEditedStep) edited = mill_edited_step_new (graph, step, NULL);
  MillStepDialog *dialog;

  if (edited == NULL)
    {
      explain_missing_step (self, mill_graph_find_node (graph, step));
      return;
    }
  dialog = mill_step_dialog_new (GTK_WINDOW (self), edited);
  g_signal_connect_object (dialog, "accepted", G_CALLBACK (on_step_accepted), self,
                           G_CONNECT_SWAPPED);
  mill_window_back_up_dialog (self, dialog);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
edit_properties (MillWindow *self)
{
  gtk_window_present (mill_properties_dialog_new (GTK_WINDOW (self), self->document));
}

static void
undo (MillWindow *self)
{
  mill_document_undo (self->document);
}

static void
redo (MillWindow *self)
{
  mill_document_redo (self->document);
}

static void
run (MillWindow *self)
{
  mill_runner_start (self->runner, mill_document_get_graph (self->document));
}

static void
stop (MillWindow *self)
{
  mill_runner_stop (self->runner);
}

static void
show_preview (MillWindow *self)
{
  show_panel (self, "preview");
}

static void
show_log (MillWindow *self)
{
  show_panel (self, "log");
}

static void
hide_panel (MillWindow *self)
{
  gtk_widget_hide (self->panel);
  update_preview (self);
}

static char *
dup_manual_path (void)
{
  const char *folder = g_getenv ("ROWMILL_MANUAL_DIR");

  return g_build_filename (folder ? folder : DOCDIR, "designer.md", NULL);
}

static void
on_help_launched (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (MillWindow) self = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  g_autofree char *body = NULL;

  if (g_app_info_launch_default_for_uri_finish (result, &error) || self->document == NULL)
    return;
  path = dup_manual_path ();
  body = g_strconcat (error->message, "\n\n", path, NULL);
  mill_window_show_error (self, _ ("Could Not Open the Manual"), body);
}

static void
show_help (MillWindow *self)
{
  g_autofree char *path = dup_manual_path ();
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);
  g_autoptr (GdkAppLaunchContext) context
      = gdk_display_get_app_launch_context (gtk_widget_get_display (GTK_WIDGET (self)));

  g_app_info_launch_default_for_uri_async (uri, G_APP_LAUNCH_CONTEXT (context), NULL,
                                           on_help_launched, g_object_ref (self));
}

static void
zoom_in (MillWindow *self)
{
  mill_canvas_zoom_by (self->canvas, ZOOM_STEP);
}

static void
zoom_out (MillWindow *self)
{
  mill_canvas_zoom_by (self->canvas, 1 / ZOOM_STEP);
}

static void
zoom_normal (MillWindow *self)
{
  g_object_set (self->canvas, "zoom", 1.0, NULL);
}

static void
zoom_to_fit (MillWindow *self)
{
  mill_canvas_zoom_to_fit (self->canvas);
}

static const struct
{
  const char *name;
  void (*activate) (MillWindow *self);
} actions[] = {
  { "open", mill_window_choose_and_open },
  { "save", mill_window_save },
  { "save-as", mill_window_save_as },
  { "undo", undo },
  { "redo", redo },
  { "edit", edit_step },
  { "properties", edit_properties },
  { "run", run },
  { "stop", stop },
  { "preview", show_preview },
  { "log", show_log },
  { "hide-panel", hide_panel },
  { "help", show_help },
  { "zoom-in", zoom_in },
  { "zoom-out", zoom_out },
  { "zoom-normal", zoom_normal },
  { "zoom-to-fit", zoom_to_fit },
};

static void
mill_window_dispose (GObject *object)
{
  MillWindow *self = MILL_WINDOW (object);

  if (self->document != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->document, self);
      g_signal_handlers_disconnect_by_data (self->canvas, self);
      g_signal_handlers_disconnect_by_data (self->panel_pages, self);
    }
  g_queue_clear_full (&self->files_to_open, g_object_unref);
  g_clear_pointer (&self->opening, mill_job_close);
  g_clear_pointer (&self->saving, mill_job_close);
  g_clear_pointer (&self->checking, mill_job_close);
  mill_window_recover_dispose (self);
  g_clear_object (&self->runner);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (mill_window_parent_class)->dispose (object);
}

static void
mill_window_class_init (MillWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mill_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = mill_window_close_request;

  g_type_ensure (MILL_TYPE_CANVAS);
  g_type_ensure (GTK_TYPE_STRING_OBJECT);
  gtk_widget_class_set_template_from_resource (widget_class, MILL_RESOURCE_PATH "/mill-window.ui");
  gtk_widget_class_bind_template_child (widget_class, MillWindow, title);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, palette);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, canvas);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, welcome);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, recent);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, zoom_controls);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, zoom_button);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, run_buttons);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, waiting);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, divider);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, panel);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, panel_pages);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, panel_title);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, preview);
  gtk_widget_class_bind_template_child (widget_class, MillWindow, log);
  gtk_widget_class_bind_template_callback (widget_class, on_palette_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_active_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_step_dropped);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_zoom_changed);
  gtk_widget_class_bind_template_callback (widget_class, mill_window_toast);
}

static void
mill_window_init (MillWindow *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new (actions[i].name, NULL);

      g_signal_connect_swapped (action, "activate", G_CALLBACK (actions[i].activate), self);
      g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
    }

  gtk_widget_init_template (GTK_WIDGET (self));
  self->document = g_object_new (MILL_TYPE_DOCUMENT, NULL);
  self->runner = mill_runner_new (self->log);
  self->backup = mill_backup_new ();
  self->checking = mill_job_new (self, on_checked);
  mill_canvas_set_document (self->canvas, self->document);
  mill_palette_fill (self->palette);
  mill_window_open_init (self);
  mill_window_save_init (self);

  g_signal_connect_swapped (self->document, "changed", G_CALLBACK (on_document_changed), self);
  g_signal_connect_swapped (self->runner, "changed", G_CALLBACK (on_runner_changed), self);
  g_signal_connect_swapped (self->panel_pages, "notify::visible-child", G_CALLBACK (update_preview),
                            self);
  on_document_changed (self, TRUE);
  on_zoom_changed (self);
}

MillWindow *
mill_window_new (GtkApplication *application)
{
  MillWindow *self = g_object_new (MILL_TYPE_WINDOW, "application", application, NULL);
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();

  /* A dialog then holds up only its own window. */
  gtk_window_group_add_window (group, GTK_WINDOW (self));
  return self;
}

void
mill_window_toast (MillWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast = adw_toast_new (markup);

  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

void
mill_window_show_error (MillWindow *self, const char *heading, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  gtk_window_present (GTK_WINDOW (mill_ui_new_message (self, heading, valid, _ ("_Close"))));
}
