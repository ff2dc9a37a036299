#pragma once

#include "driver.h"

G_BEGIN_DECLS

/* Real key and pointer events, which xdotool has the X server send. Each function returns once the
 * designer has handled them. */

/* @names are xdotool's, with spaces between them, such as `ctrl+a Delete`. They go to the window
 * of @widget. */
void send_keys (GtkWidget *widget, const char *names);
void send_text (GtkWidget *widget, const char *text);

/* These aim at the middle of a widget, which must be in view. */
void click (GtkWidget *widget);
void click_with (GtkWidget *widget, const char *modifier);
void double_click (GtkWidget *widget);
void right_click (GtkWidget *widget);
void drag_onto (GtkWidget *from, GtkWidget *to);

/* A drag in parts, at points of a widget. */
void press_at (GtkWidget *widget, double x, double y);
void move_to (GtkWidget *widget, double x, double y);
void release (void);

/* How many clicks, drags, keys and texts have been sent. */
guint count_actions (void);

/* With ROWMILL_SCREENSHOTS set to a folder, puts NAME-light.png and NAME-dark.png there, for a
 * person to look at. That needs ImageMagick. */
void take_screenshots (const char *name);

G_END_DECLS
