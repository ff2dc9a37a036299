#pragma once

#include "mill-edited-step.h"
#include "mill-table-editor.h"

G_BEGIN_DECLS

#define MILL_TYPE_STEP_DIALOG (mill_step_dialog_get_type ())
MILL_INTERNAL
G_DECLARE_DERIVABLE_TYPE (MillStepDialog, mill_step_dialog, MILL, STEP_DIALOG, AdwWindow)

/**
 * MillStepDialogClass:
 * @build: Adds the pages. The default makes them all from the step's declaration.
 * @file_setting: For a step that reads a kind of file that the designer should open, the setting
 *   that takes its location. Otherwise NULL.
 * @file_suffix: How the names of those files end.
 * @file_magic: How their contents start, for those that are named otherwise.
 *
 * The dialog of one step: its name, Preview, OK, Cancel and some pages. `accepted` brings the
 * edited MillTransformation, which the handler copies, and the step's name in it.
 */
struct _MillStepDialogClass
{
  AdwWindowClass parent_class;

  void (*build) (MillStepDialog *self);
  const char *file_setting;
  const char *file_suffix;
  const char *file_magic;
};

/* A step's own dialog is a module, ID.so, that defines this function to return its subclass.
 * Modules are found in the folders of ROWMILL_DIALOG_PATH and then in the installed one. */
MILL_INTERNAL GType mill_dialog_module_get_type (void);

/* The class that edits steps of this id: the module's, or else the default. */
MILL_INTERNAL GType mill_step_dialog_find_type (const char *step_id);

MILL_INTERNAL MillStepDialog *mill_step_dialog_new (GtkWindow *parent, MillEditedStep *edited);

/* For @build. */

MILL_INTERNAL MillEditedStep *mill_step_dialog_get_edited_step (MillStepDialog *self);
MILL_INTERNAL void
mill_step_dialog_add_page (MillStepDialog *self, GtkWidget *page, const char *title);

/* Each of these takes a setting off the list of those that still need a place. A row is for a
 * preferences group. */
MILL_INTERNAL const MillSetting *mill_step_dialog_claim (MillStepDialog *self, const char *name);
MILL_INTERNAL GtkWidget *mill_step_dialog_new_row (MillStepDialog *self, const char *name);
MILL_INTERNAL void
mill_step_dialog_set_up_table (MillStepDialog *self, MillTableEditor *editor, const char *name);

/* Adds the settings that remain: a page called @title, and one for each table. */
MILL_INTERNAL void mill_step_dialog_add_the_rest (MillStepDialog *self, const char *title);

G_END_DECLS
