#pragma once

#include "mill-backup.h"
#include "mill-canvas.h"
#include "mill-job.h"
#include "mill-preview.h"
#include "mill-runner.h"
#include "mill-step-dialog.h"
#include "mill-window.h"

G_BEGIN_DECLS

struct _MillWindow
{
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  GtkListBox *palette;
  MillCanvas *canvas;
  GtkWidget *welcome;
  GtkListBox *recent;
  GtkWidget *zoom_controls;
  GtkButton *zoom_button;
  GtkStack *run_buttons;
  GtkProgressBar *progress;
  GtkWidget *waiting;
  GtkPaned *divider;
  GtkWidget *panel;
  GtkStack *panel_pages;
  GtkLabel *panel_title;
  MillPreview *preview;
  GtkTextView *log;

  MillDocument *document;
  MillRunner *runner;
  MillRunState shown_state;
  MillJob *opening;
  MillJob *saving;
  MillJob *checking;
  /* Files that wait for the one that is being opened. */
  GQueue files_to_open;
  /* The user has asked to close, and the window waits for a save or for the run to stop. */
  gboolean is_closing;
  gboolean may_discard;

  MillBackup *backup;
  guint backup_timer;
  /* The step whose dialog is open, or NULL. */
  MillEditedStep *edited;
  /* The copies that a crash has left, while the user is asked about them. */
  GPtrArray *abandoned;
};

/* mill-window.c */

/* @text is not markup. */
void mill_window_toast (MillWindow *self, const char *text);
void mill_window_show_error (MillWindow *self, const char *heading, const char *message);

/* mill-window-open.c */

void mill_window_open_init (MillWindow *self);
void mill_window_choose_and_open (MillWindow *self);

/* mill-window-recover.c */

void mill_window_schedule_backup (MillWindow *self);
void mill_window_back_up_dialog (MillWindow *self, MillStepDialog *dialog);
void mill_window_recover_dispose (MillWindow *self);

/* mill-window-save.c */

void mill_window_save_init (MillWindow *self);
void mill_window_save (MillWindow *self);
void mill_window_save_as (MillWindow *self);
gboolean mill_window_close_request (GtkWindow *window);

G_END_DECLS
