#pragma once

#include "mill-document.h"
#include "mill-step-view.h"

G_BEGIN_DECLS

/* Shows and edits the steps and hops of a document, inside a scrolled window. It emits
 * `selection-changed`, and `refused` with the reason why an edit cannot be made. Editing and
 * previewing a step are left to the actions `win.edit` and `win.preview`. */
#define MILL_TYPE_CANVAS (mill_canvas_get_type ())
G_DECLARE_FINAL_TYPE (MillCanvas, mill_canvas, MILL, CANVAS, GtkWidget)

/* Call once. */
void mill_canvas_set_document (MillCanvas *self, MillDocument *document);

/* Of several selected steps, the one that has the keyboard. NULL if none is selected. */
const char *mill_canvas_get_selected_step (MillCanvas *self);

/* Also gives it the keyboard, and scrolls to it. */
void mill_canvas_select_step (MillCanvas *self, const char *name);
void mill_canvas_add_step (MillCanvas *self, const char *step_id);

/* The property `zoom` is a factor. */
void mill_canvas_zoom_by (MillCanvas *self, double factor);
void mill_canvas_zoom_to_fit (MillCanvas *self);

/* @problems is from a step's name to what is wrong with it. */
void mill_canvas_show_problems (MillCanvas *self, GHashTable *problems);

/* @run may be NULL. */
void mill_canvas_show_run (MillCanvas *self, MillRun *run, MillRunState state);

G_END_DECLS
