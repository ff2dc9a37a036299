/* Keeping a copy of unsaved work, and offering the copies that a crash has left. */

#include "config.h"

#include "mill-window-private.h"

#include <glib/gi18n-lib.h>

/* The most time that the copy lags behind. */
#define BACKUP_DELAY_MS 500

/* What has been done in a step's dialog counts too, since that is where most of the work is. */
static void
back_up (gpointer data)
{
  MillWindow *self = data;
  g_autoptr (MillTransformation) graph = self->edited ? mill_edited_step_dup_graph (self->edited)
                                                      : mill_document_dup_graph (self->document);

  self->backup_timer = 0;
  mill_backup_update (self->backup,
                      mill_document_is_saved_as (self->document, graph) ? NULL
                                                                        : g_steal_pointer (&graph),
                      mill_document_get_checksum (self->document));
}

void
mill_window_schedule_backup (MillWindow *self)
{
  if (self->backup_timer == 0 && self->backup != NULL)
    self->backup_timer = g_timeout_add_once (BACKUP_DELAY_MS, back_up, self);
}

static void
on_dialog_closed (MillWindow *self)
{
  g_clear_object (&self->edited);
  mill_window_schedule_backup (self);
}

void
mill_window_back_up_dialog (MillWindow *self, MillStepDialog *dialog)
{
  g_set_object (&self->edited, mill_step_dialog_get_edited_step (dialog));
  g_signal_connect_object (mill_edited_step_get_step (self->edited), "notify",
                           G_CALLBACK (mill_window_schedule_backup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (dialog, "unmap", G_CALLBACK (on_dialog_closed), self, G_CONNECT_SWAPPED);
}

static void
discard (MillBackup *backup)
{
  mill_backup_update (backup, NULL, NULL);
  mill_backup_free (backup);
}

void
mill_window_recover_dispose (MillWindow *self)
{
  g_clear_handle_id (&self->backup_timer, g_source_remove);
  g_clear_pointer (&self->backup, discard);
  g_clear_pointer (&self->abandoned, g_ptr_array_unref);
  g_clear_object (&self->edited);
}

/* The window takes the copy over, so that there is no moment without one. */
static void
recover (MillWindow *self, MillBackup *backup, MillRecovered *work)
{
  const char *path = mill_document_get_graph (self->document)->path;
  const gboolean is_same_file = path != NULL && g_strcmp0 (path, work->graph->path) == 0
                                && !mill_document_is_modified (self->document);
  MillWindow *window = is_same_file || mill_document_is_blank (self->document)
                           ? self
                           : mill_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  discard (window->backup);
  window->backup = backup;
  mill_document_recover (window->document, g_steal_pointer (&work->graph), work->checksum);
  gtk_window_present (GTK_WINDOW (window));
}

static void offer_next (MillWindow *self);

static void
on_answered (GObject *dialog, const char *response, MillWindow *self)
{
  MillBackup *backup;

  if (self->abandoned == NULL)
    return;
  backup = g_ptr_array_steal_index (self->abandoned, 0);
  if (g_str_equal (response, "recover"))
    recover (self, backup, g_object_get_data (dialog, "work"));
  else if (g_str_equal (response, "discard"))
    discard (backup);
  else
    mill_backup_free (backup);
  offer_next (self);
}

static char *
describe (const MillRecovered *work)
{
  g_autofree char *title = mill_document_dup_title_of (work->graph);
  g_autofree char *time = work->time ? g_date_time_format (work->time, "%x %R") : NULL;
  g_autofree char *text = g_strdup_printf (
      /* Translators: a file's name, then a date and time. */
      _ ("The designer ended before “%s” was saved. Its last change was at %s."), title,
      time ? time : "?");

  if (!work->lacks_secrets)
    return g_steal_pointer (&text);
  return g_strconcat (text, "\n\n",
                      _ ("Passwords and other secrets that were typed in were not kept."), NULL);
}

static void
offer_next (MillWindow *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *body = NULL;
  AdwMessageDialog *dialog;
  MillRecovered *work;

  if (self->abandoned->len == 0)
    return;
  work = mill_backup_read (self->abandoned->pdata[0], &error);
  body = work ? describe (work) : g_utf8_make_valid (error->message, -1);
  dialog = mill_ui_new_message (
      self, work ? _ ("Recover Unsaved Work?") : _ ("Could Not Recover Unsaved Work"), body,
      _ ("_Not Now"));
  adw_message_dialog_add_response (dialog, "discard", _ ("_Discard"));
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (work != NULL)
    {
      g_object_set_data_full (G_OBJECT (dialog), "work", work,
                              (GDestroyNotify) mill_recovered_free);
      adw_message_dialog_add_response (dialog, "recover", _ ("_Recover"));
      adw_message_dialog_set_response_appearance (dialog, "recover", ADW_RESPONSE_SUGGESTED);
      adw_message_dialog_set_default_response (dialog, "recover");
    }
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_answered), self, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
mill_window_offer_recovery (MillWindow *self)
{
  self->abandoned = mill_backup_claim_abandoned ();
  offer_next (self);
}
