/* Saving, and the questions that come before a window closes. */

#include "config.h"

#include "mill-edit.h"
#include "mill-kettle.h"
#include "mill-recent.h"
#include "mill-window-private.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  MillTransformation *graph;
  gboolean has_moved;
  GString *doubts;
  /* What the file must still have, or NULL; and then what it has been given. */
  char *checksum;
  gboolean has_changed_on_disk;
} Saving;

static void
saving_free (gpointer data)
{
  Saving *saving = data;

  mill_transformation_free (saving->graph);
  g_string_free (saving->doubts, TRUE);
  g_free (saving->checksum);
  g_free (saving);
}

static gboolean
write_file (gpointer data, GCancellable *cancellable, GError **error)
{
  Saving *saving = data;
  const char *path = saving->graph->path;
  g_autofree char *expected = g_steal_pointer (&saving->checksum);
  g_autofree char *present = expected ? mill_document_compute_checksum (path) : NULL;

  saving->has_changed_on_disk
      = g_strcmp0 (present, expected) != 0 && g_file_test (path, G_FILE_TEST_EXISTS);
  if (saving->has_changed_on_disk)
    return TRUE;
  if (!mill_transformation_save (saving->graph, path, error))
    return FALSE;
  saving->checksum = mill_document_compute_checksum (path);
  return TRUE;
}

static void
fail (MillWindow *self, const char *message)
{
  self->is_closing = FALSE;
  mill_window_show_error (self, _ ("Could Not Save"), message);
}

static void save_to (MillWindow *self, const char *path, gboolean overwrites);

static void
on_conflict_answered (MillWindow *self, const char *response)
{
  if (g_str_equal (response, "overwrite"))
    save_to (self, mill_document_get_graph (self->document)->path, TRUE);
  else if (g_str_equal (response, "save-as"))
    mill_window_save_as (self);
  else
    self->is_closing = FALSE;
}

static void
ask_about_conflict (MillWindow *self)
{
  g_autofree char *title = mill_document_dup_title (self->document);
  g_autofree char *body = g_strdup_printf (
      _ ("Something else has changed “%s” since it was opened or saved here. Overwriting it loses those changes."),
      title);
  AdwMessageDialog *dialog
      = mill_ui_new_message (self, _ ("The File Has Changed on Disk"), body, _ ("_Cancel"));

  adw_message_dialog_add_responses (dialog, "overwrite", _ ("_Overwrite"), "save-as",
                                    _ ("Save _As…"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "overwrite", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_conflict_answered), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_written (gpointer owner, gpointer data, const GError *error)
{
  MillWindow *self = owner;
  Saving *saving = data;
  g_autoptr (GFile) file = g_file_new_for_path (saving->graph->path);

  if (error != NULL)
    {
      g_autofree char *message = mill_wording_for_graph (saving->graph, error->message);

      fail (self, message);
      return;
    }
  if (saving->has_changed_on_disk)
    {
      ask_about_conflict (self);
      return;
    }

  mill_recent_add (file);
  mill_document_mark_saved (self->document, saving->graph, saving->checksum);
  if (saving->has_moved && saving->doubts->len > 0)
    {
      g_autofree char *body = g_strconcat (
          _ ("Relative locations now start at the new folder. Those in the settings were adjusted, "
             "except for these, which may now name other files:"),
          "\n", saving->doubts->str, NULL);

      self->is_closing = FALSE;
      mill_window_show_error (self, _ ("Saved in Another Folder"), body);
    }
  else if (self->is_closing)
    gtk_window_close (GTK_WINDOW (self));
  else if (saving->has_moved)
    mill_window_toast (
        self,
        _ ("Locations in settings follow the move. Relative ones in rows start at the new folder."));
}

static void
save_to (MillWindow *self, const char *path, gboolean overwrites)
{
  Saving *saving = g_new0 (Saving, 1);
  gboolean had_folder = mill_document_get_graph (self->document)->path != NULL;

  saving->graph = mill_document_dup_graph (self->document);
  saving->doubts = g_string_new (NULL);
  if (!overwrites)
    saving->checksum = g_strdup (mill_document_get_checksum (self->document));
  saving->has_moved = mill_edit_relocate (saving->graph, path, saving->doubts)
                      && (had_folder || saving->doubts->len > 0);
  mill_job_start (self->saving, write_file, saving, saving_free);
}

static void
on_chosen (gpointer window, GFile *file)
{
  MillWindow *self = window;

  if (file == NULL)
    self->is_closing = FALSE;
  else if (g_file_peek_path (file) == NULL)
    fail (self, _ ("a transformation must be a local file"));
  else if (mill_kettle_is_ktr (g_file_peek_path (file)))
    fail (
        self,
        _ ("Rowmill saves in its own format, and never writes a PDI file. Choose a name that ends in “.json”."));
  else
    /* The chooser has asked before replacing a file. */
    save_to (self, g_file_peek_path (file), TRUE);
}

static char *
suggest_name (MillWindow *self)
{
  const char *path = mill_document_get_graph (self->document)->path;
  /* Translators: the name, without its ending, that Save As suggests for a new file. */
  g_autofree char *name
      = path ? g_filename_display_basename (path) : g_strdup (_ ("transformation"));
  char *ending = strrchr (name, '.');

  if (path != NULL && !mill_document_is_import (self->document))
    return g_steal_pointer (&name);
  if (ending != NULL)
    *ending = '\0';
  return g_strconcat (name, ".json", NULL);
}

static void
on_close_answered (MillWindow *self, const char *response)
{
  self->is_closing = !g_str_equal (response, "cancel");
  if (g_str_equal (response, "save"))
    mill_window_save (self);
  else if (g_str_equal (response, "stop")
           && mill_runner_get_state (self->runner) == MILL_RUN_STATE_RUNNING)
    mill_runner_stop (self->runner);
  else if (self->is_closing)
    {
      self->may_discard |= g_str_equal (response, "discard");
      gtk_window_close (GTK_WINDOW (self));
    }
}

static AdwMessageDialog *
new_question_about_changes (MillWindow *self)
{
  g_autofree char *title = mill_document_dup_title (self->document);
  g_autofree char *body
      = g_strdup_printf (_ ("“%s” has changes that will be lost unless they are saved."), title);
  AdwMessageDialog *dialog = mill_ui_new_message (self, _ ("Save Changes?"), body, _ ("_Cancel"));

  adw_message_dialog_add_responses (dialog, "discard", _ ("_Discard"), "save", _ ("_Save"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  return dialog;
}

static AdwMessageDialog *
new_question_about_run (MillWindow *self)
{
  AdwMessageDialog *dialog = mill_ui_new_message (
      self, _ ("Stop the Run?"),
      _ ("The transformation is still running. The window closes once it has stopped."),
      _ ("_Cancel"));

  adw_message_dialog_add_response (dialog, "stop", _ ("_Stop and Close"));
  adw_message_dialog_set_response_appearance (dialog, "stop", ADW_RESPONSE_DESTRUCTIVE);
  return dialog;
}

void
mill_window_save_init (MillWindow *self)
{
  self->saving = mill_job_new (self, on_written);
}

void
mill_window_save (MillWindow *self)
{
  const char *path = mill_document_get_graph (self->document)->path;

  if (path == NULL || mill_document_is_import (self->document))
    mill_window_save_as (self);
  else if (!mill_job_is_busy (self->saving))
    save_to (self, path, FALSE);
}

void
mill_window_save_as (MillWindow *self)
{
  g_autoptr (GFile) folder = mill_ui_dup_folder (mill_document_get_graph (self->document)->path);
  GtkFileChooser *chooser
      = mill_ui_new_chooser (self, _ ("Save As"), GTK_FILE_CHOOSER_ACTION_SAVE, folder, on_chosen);
  g_autofree char *name = suggest_name (self);

  gtk_file_chooser_set_current_name (chooser, name);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

/* Whatever holds the window up asks to close it again when it has ended. */
gboolean
mill_window_close_request (GtkWindow *window)
{
  MillWindow *self = MILL_WINDOW (window);
  AdwMessageDialog *dialog;

  if (mill_job_is_busy (self->saving))
    {
      self->is_closing = TRUE;
      return TRUE;
    }

  if (mill_runner_get_state (self->runner) == MILL_RUN_STATE_RUNNING)
    dialog = new_question_about_run (self);
  else if (mill_document_is_modified (self->document) && !self->may_discard)
    dialog = new_question_about_changes (self);
  else
    return FALSE;

  self->is_closing = FALSE;
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_close_answered), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return TRUE;
}
