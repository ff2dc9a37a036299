#pragma once

#include <adwaita.h>

#include "mill-api.h"

G_BEGIN_DECLS

/* Small things that the designer and the dialog modules both need. */

#define MILL_RESOURCE_PATH "/org/rowmill/Designer"

/* Call once GTK has started. Loads the style sheet and the icons. */
MILL_INTERNAL void mill_ui_init (void);

/* Gives a widget that has no text its name for assistive technology. */
MILL_INTERNAL void mill_ui_set_label (gpointer widget, const char *label);
MILL_INTERNAL void mill_ui_set_css_class (gpointer widget, const char *name, gboolean is_set);

/* @text in lines of a readable length, and cut if there are many: GTK 4.8 makes a tooltip as large
 * as its text. The second function gives that to @widget. */
MILL_INTERNAL char *mill_ui_fold_tooltip (const char *text);
MILL_INTERNAL void mill_ui_set_tooltip (gpointer widget, const char *text);

/* A flat button, with @label as its tooltip. */
MILL_INTERNAL GtkWidget *mill_ui_new_icon_button (const char *icon_name, const char *label);

/* Scrolls @content, at a width that suits rows of settings. */
MILL_INTERNAL GtkWidget *mill_ui_new_form_page (GtkWidget *content);

/* In pixels, in the font of @widget. */
int mill_ui_measure_text (GtkWidget *widget, const char *text, gboolean is_bold);

/* An item with no action, in whose @label an underscore is only that. */
MILL_INTERNAL GMenuItem *mill_ui_new_menu_item (const char *label);

/* A label for a dotted name, which takes more lines rather than lose a part. */
MILL_INTERNAL GtkWidget *mill_ui_new_name_label (void);
MILL_INTERNAL void mill_ui_set_name (GtkWidget *name_label, const char *name);

void mill_ui_scroll_to_row (GtkColumnView *view, guint position);

/* A message on the window of @widget. Its texts are not markup. The caller adds responses after
 * the first, which is `cancel` and has @close_label, and presents it. */
MILL_INTERNAL AdwMessageDialog *mill_ui_new_message (gpointer widget,
                                                     const char *heading,
                                                     const char *body,
                                                     const char *close_label);

/* Destroys @window if the user agrees to lose its changes. */
MILL_INTERNAL void mill_ui_ask_to_discard (GtkWindow *window, const char *outcome);

/* Shows @content in a window that Escape closes, in front of that of @widget. */
void mill_ui_present_viewer (gpointer widget, const char *title, GtkWidget *content, int width);

/* @text on one line, with control characters escaped, and cut after @max_bytes. */
char *mill_ui_dup_one_line (const char *text, gsize size_bytes, gsize max_bytes);

/* @file is NULL if the user chose none. */
typedef void (*MillFileFunc) (gpointer widget, GFile *file);

/* A chooser on the window of @widget, starting in @folder, which may be NULL. The caller shows it,
 * and it frees itself after calling @func. */
MILL_INTERNAL GtkFileChooser *mill_ui_new_chooser (gpointer widget,
                                                   const char *title,
                                                   GtkFileChooserAction action,
                                                   GFile *folder,
                                                   MillFileFunc func);

/* Where the relative locations of a transformation start. @path is NULL until it is saved. */
MILL_INTERNAL GFile *mill_ui_dup_folder (const char *path);

/* The same for people to read, with ~ for their home. */
MILL_INTERNAL char *mill_ui_dup_folder_name (const char *path);

/* The location of @file for a transformation in @folder: relative if it is inside. */
MILL_INTERNAL char *mill_ui_dup_location (GFile *file, GFile *folder);

/* @n with the locale's grouping of digits. */
MILL_INTERNAL char *mill_ui_format_count (guint64 n);

G_END_DECLS
