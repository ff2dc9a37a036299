/* Opening transformations, and data files that a step's dialog has laid claim to. */

#include "config.h"

#include "mill-edit.h"
#include "mill-kettle.h"
#include "mill-plugin.h"
#include "mill-recent.h"
#include "mill-step-dialog.h"
#include "mill-step-settings.h"
#include "mill-window-private.h"

#include <glib/gi18n-lib.h>

#define HEAD_BYTES 16
/* PDI's steps are this much smaller than ours, and are placed that much closer. */
#define PDI_SPREAD 1.5
/* What a lone step needs. The rest of the window goes to the rows of its file. */
#define LONE_STEP_HEIGHT 200

/* A step that reads a kind of file. */
typedef struct
{
  const MillStepInfo *info;
  const MillStepDialogClass *claim;
} Reader;

typedef struct
{
  GFile *file;
  GArray *readers;
  /* One of these is the result. */
  const Reader *reader;
  MillTransformation *graph;
  char *checksum;
} Opening;

static GArray *
list_readers (void)
{
  g_autoptr (GPtrArray) steps = mill_plugin_list_steps ();
  GArray *readers = g_array_new (FALSE, FALSE, sizeof (Reader));

  for (guint i = 0; i < steps->len; i++)
    {
      const MillStepInfo *info = steps->pdata[i];
      Reader reader = { info, g_type_class_ref (mill_step_dialog_find_type (info->id)) };

      if (reader.claim->file_setting != NULL)
        g_array_append_val (readers, reader);
    }
  return readers;
}

static void
opening_free (gpointer data)
{
  Opening *opening = data;

  g_object_unref (opening->file);
  g_array_unref (opening->readers);
  g_clear_pointer (&opening->graph, mill_transformation_free);
  g_free (opening->checksum);
  g_free (opening);
}

/* Only a regular file is looked into: a pipe would wait for its writer, and lose what was read. */
static void
read_head (GFile *file, char *head, GCancellable *cancellable)
{
  g_autoptr (GFileInputStream) stream = NULL;

  if (g_file_is_native (file)
      && g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, cancellable) == G_FILE_TYPE_REGULAR)
    stream = g_file_read (file, cancellable, NULL);
  if (stream != NULL)
    g_input_stream_read_all (G_INPUT_STREAM (stream), head, HEAD_BYTES, NULL, cancellable, NULL);
}

static gboolean
read_file (gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *opening = data;
  const char *path = g_file_peek_path (opening->file);
  g_autofree char *name = g_file_get_basename (opening->file);
  g_autofree char *lower_name = g_ascii_strdown (name, -1);
  char head[HEAD_BYTES + 1] = "";

  read_head (opening->file, head, cancellable);
  for (guint i = 0; i < opening->readers->len; i++)
    {
      const Reader *reader = &g_array_index (opening->readers, Reader, i);

      if (g_str_has_suffix (lower_name, reader->claim->file_suffix)
          || g_str_has_prefix (head, reader->claim->file_magic))
        {
          opening->reader = reader;
          return TRUE;
        }
    }

  if (path == NULL)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                           _ ("a transformation must be a local file"));
      return FALSE;
    }
  /* First, so that a change in between is noticed at the next save. */
  opening->checksum = mill_document_compute_checksum (path);
  opening->graph = mill_kettle_open (path, error);
  if (opening->graph == NULL)
    return FALSE;
  mill_edit_arrange (opening->graph, mill_kettle_is_ktr (path) ? PDI_SPREAD : 1);
  return TRUE;
}

static char *
dup_stem (GFile *file)
{
  g_autofree char *basename = g_file_get_basename (file);
  char *stem = g_filename_display_name (basename);
  char *ending = strrchr (stem, '.');

  if (ending != NULL && ending != stem)
    *ending = '\0';
  return stem;
}

static void
add_reader (MillWindow *self, const Reader *reader, GFile *file)
{
  MillTransformation *graph = mill_document_dup_graph (self->document);
  g_autoptr (MillStep) step = mill_plugin_new_step (reader->info->id, NULL);
  g_autoptr (GFile) folder = mill_ui_dup_folder (graph->path);
  g_autofree char *location = mill_ui_dup_location (file, folder);
  g_autofree char *title = dup_stem (file);
  MillNode *node = mill_edit_add_step (graph, reader->info->id, title, NULL);
  g_autofree char *name = g_strdup (node->name);

  mill_step_set_from_text (step, reader->claim->file_setting, location, NULL);
  mill_node_set_settings (node, step);
  /* Someone who only looks into a file has no work to be asked about. */
  if (mill_document_is_blank (self->document))
    {
      mill_document_reset (self->document, graph, NULL);
      gtk_paned_set_position (self->divider, LONE_STEP_HEIGHT);
    }
  else
    mill_document_apply (self->document, graph);
  mill_canvas_select_step (self->canvas, name);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.preview", NULL);
}

static void
show_transformation (MillWindow *self, Opening *opening)
{
  MillWindow *window = self;
  guint n_unusable = 0;

  for (guint i = 0; i < opening->graph->nodes->len; i++)
    {
      const MillNode *node = opening->graph->nodes->pdata[i];

      n_unusable += node->unsupported->len > 0 || mill_edit_find_info (node->step_id) == NULL;
    }

  if (!mill_document_is_blank (self->document))
    window = mill_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  mill_document_reset (window->document, g_steal_pointer (&opening->graph), opening->checksum);
  gtk_window_present (GTK_WINDOW (window));
  if (n_unusable > 0)
    {
      g_autofree char *text = g_strdup_printf (
          g_dngettext (GETTEXT_PACKAGE, "%u marked step cannot run. Open it to see why.",
                       "%u marked steps cannot run. Open them to see why.", n_unusable),
          n_unusable);

      mill_window_toast (window, text);
    }
}

static void
open_next (MillWindow *self)
{
  Opening *opening;

  if (mill_job_is_busy (self->opening) || g_queue_is_empty (&self->files_to_open))
    return;
  opening = g_new0 (Opening, 1);
  opening->file = g_queue_pop_head (&self->files_to_open);
  opening->readers = list_readers ();
  mill_job_start (self->opening, read_file, opening, opening_free);
}

static void
on_read (gpointer owner, gpointer data, const GError *error)
{
  MillWindow *self = owner;
  Opening *opening = data;

  if (error != NULL)
    mill_window_show_error (self, _ ("Could Not Open the File"), error->message);
  else if (opening->reader != NULL)
    add_reader (self, opening->reader, opening->file);
  else
    show_transformation (self, opening);
  if (error == NULL)
    mill_recent_add (opening->file);
  open_next (self);
}

static void
stop_opening (MillWindow *self)
{
  g_queue_clear_full (&self->files_to_open, g_object_unref);
  mill_job_cancel (self->opening);
}

static gboolean
on_files_dropped (MillWindow *self, const GValue *value)
{
  for (const GSList *item = g_value_get_boxed (value); item; item = item->next)
    mill_window_open (self, item->data);
  return TRUE;
}

static void
on_chosen (gpointer window, GFile *file)
{
  if (file != NULL)
    mill_window_open (window, file);
}

static void
on_recent_activated (MillWindow *self, GtkWidget *row)
{
  g_autoptr (GFile) file = g_file_new_for_uri (gtk_widget_get_name (row));

  mill_window_open (self, file);
}

void
mill_window_open_init (MillWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  mill_recent_show_in (self->recent);
  g_signal_connect_swapped (self->recent, "row-activated", G_CALLBACK (on_recent_activated), self);
  self->opening = mill_job_new (self, on_read);
  g_object_bind_property (self->opening, "busy", self->waiting, "visible", G_BINDING_SYNC_CREATE);
  g_signal_connect_swapped (self->waiting, "clicked", G_CALLBACK (stop_opening), self);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_files_dropped), self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (target));
}

void
mill_window_open (MillWindow *self, GFile *file)
{
  g_queue_push_tail (&self->files_to_open, g_object_ref (file));
  open_next (self);
}

void
mill_window_choose_and_open (MillWindow *self)
{
  g_autoptr (GFile) folder = mill_ui_dup_folder (mill_document_get_graph (self->document)->path);
  GtkFileChooser *chooser
      = mill_ui_new_chooser (self, _ ("Open"), GTK_FILE_CHOOSER_ACTION_OPEN, folder, on_chosen);
  g_autoptr (GArray) readers = list_readers ();
  g_autoptr (GtkFileFilter) known = gtk_file_filter_new ();
  g_autoptr (GtkFileFilter) all = gtk_file_filter_new ();

  gtk_file_filter_set_name (known, _ ("Transformations and Data Files"));
  gtk_file_filter_add_suffix (known, "json");
  gtk_file_filter_add_suffix (known, "ktr");
  for (guint i = 0; i < readers->len; i++)
    gtk_file_filter_add_suffix (known, g_array_index (readers, Reader, i).claim->file_suffix + 1);
  gtk_file_filter_set_name (all, _ ("All Files"));
  gtk_file_filter_add_pattern (all, "*");
  gtk_file_chooser_add_filter (chooser, known);
  gtk_file_chooser_add_filter (chooser, all);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}
