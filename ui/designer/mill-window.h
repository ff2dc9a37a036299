#pragma once

#include "mill-ui.h"

G_BEGIN_DECLS

/* The window of one transformation. */
#define MILL_TYPE_WINDOW (mill_window_get_type ())
G_DECLARE_FINAL_TYPE (MillWindow, mill_window, MILL, WINDOW, AdwApplicationWindow)

MillWindow *mill_window_new (GtkApplication *application);

/* A transformation opens here if the window is blank, and else in a new one. A data file becomes a
 * step that reads it, with its preview showing. */
void mill_window_open (MillWindow *self, GFile *file);

/* Asks about any unsaved work that a crash has left. Call it once, when the window shows. */
void mill_window_offer_recovery (MillWindow *self);

G_END_DECLS
