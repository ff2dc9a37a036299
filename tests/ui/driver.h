#pragma once

#include "mill-ui.h"

G_BEGIN_DECLS

/* Works the designer's widgets as a user would, on an X server of its own. Whatever looks for a
 * widget or a text waits for it, and fails the test if it never comes. */

/* Call before anything of GTK's. A child of the tests shares their X server and their home. */
void driver_start (gboolean is_child);
void driver_stop (void);

/* Runs the main loop once. Fails, naming @what, if the test has made no headway for long. */
void driver_spin (const char *what, gint64 since_us);

#define WAIT_UNTIL(condition)                                                                      \
  for (gint64 since_us = g_get_monotonic_time (); !(condition);)                                   \
  driver_spin (G_STRLOC ": " #condition, since_us)

/* Each test has a folder with a copy of the examples, which is the current one. */
void driver_add_test (const char *path, GTestFunc func);

/* Starts the designer, on @file unless that is NULL. */
GtkWidget *open_window (const char *file);

/* The window in front of @parent. */
GtkWidget *find_dialog (GtkWidget *parent);
gboolean has_dialog (GtkWidget *parent);

/* These see only what is on the screen. An id is a widget's name or its id in a template. */
GPtrArray *list_widgets (GtkWidget *root, GType type);
GtkWidget *find_type (GtkWidget *root, GType type);
GtkWidget *find_id (GtkWidget *root, const char *id);
GtkWidget *find_text (GtkWidget *root, const char *text);
gboolean shows (GtkWidget *root, const char *part);

/* Presses the button or row that has this label or tooltip. */
void press (GtkWidget *root, const char *text);

/* Presses a button of the message in front of @parent. */
void answer (GtkWidget *parent, const char *text);
void type_in (GtkWidget *editor, const char *text);

/* Opens the list of @editor, and takes a word from it. */
void pick (GtkWidget *editor, const char *word);
void act (GtkWidget *widget, const char *action);

/* Gives @name to the Save As dialog in front of @window. */
void choose_file (GtkWidget *window, const char *name);

/* The canvas. */
GtkWidget *find_step (GtkWidget *window, const char *name);
void select_step (GtkWidget *window, const char *name);
GtkWidget *edit_step (GtkWidget *window, const char *name);
/* Also checks that the dialog is freed. */
void press_ok (GtkWidget *dialog);
void drag_step (GtkWidget *window, const char *name, double dx, double dy);
void draw_hop (GtkWidget *window, const char *from, const char *to);

/* Tables. Lines and columns count from 0, without the column of line numbers. */
GtkWidget *find_cell (GtkWidget *root, guint line, guint column);
guint count_lines (GtkWidget *root);

/* Waits for a table to read as @expected: a line for each row, `|` between cells, `∅` for null. */
void expect_rows (GtkWidget *root, const char *expected);

G_END_DECLS
