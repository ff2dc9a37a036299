#include "config.h"

#include "mill-ui.h"

#include "mill-message.h"
#include "mill-notice.h"
#include "mill-preview.h"
#include "mill-table-editor.h"

#include <glib/gi18n-lib.h>

#define TOOLTIP_COLUMNS 80
#define TOOLTIP_LINES 16

void
mill_ui_init (void)
{
  GdkDisplay *display = gdk_display_get_default ();
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (style, MILL_RESOURCE_PATH "/rowmill.css");
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_icon_theme_add_resource_path (gtk_icon_theme_get_for_display (display),
                                    MILL_RESOURCE_PATH "/icons");

  g_type_ensure (MILL_TYPE_NOTICE);
  g_type_ensure (MILL_TYPE_PREVIEW);
  g_type_ensure (MILL_TYPE_TABLE_EDITOR);
}

void
mill_ui_set_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

void
mill_ui_set_css_class (gpointer widget, const char *name, gboolean is_set)
{
  if (is_set)
    gtk_widget_add_css_class (widget, name);
  else
    gtk_widget_remove_css_class (widget, name);
}

/* After the last space that fits, or else in the middle of a word. */
static const char *
find_line_end (const char *line)
{
  const char *end = line;
  const char *after_space = NULL;

  for (int n = 0; n < TOOLTIP_COLUMNS; n++, end = g_utf8_next_char (end))
    {
      if (*end == '\0' || *end == '\n')
        return end;
      if (*end == ' ')
        after_space = end + 1;
    }
  return after_space && *end != '\0' && *end != '\n' ? after_space : end;
}

char *
mill_ui_fold_tooltip (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *folded = g_string_new (NULL);
  const char *line = valid;

  for (int n = 0; *line != '\0' && n < TOOLTIP_LINES; n++)
    {
      const char *end = find_line_end (line);

      g_string_append_printf (folded, "%s%.*s", n > 0 ? "\n" : "", (int) (end - line), line);
      line = end + (*end == '\n');
    }
  if (*line != '\0')
    g_string_append (folded, "…");
  return g_string_free (folded, FALSE);
}

void
mill_ui_set_tooltip (gpointer widget, const char *text)
{
  g_autofree char *folded = mill_ui_fold_tooltip (text);

  gtk_widget_set_tooltip_text (widget, folded);
}

GtkWidget *
mill_ui_new_icon_button (const char *icon_name, const char *label)
{
  GtkWidget *button = gtk_button_new_from_icon_name (icon_name);

  gtk_widget_add_css_class (button, "flat");
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_widget_set_tooltip_text (button, label);
  mill_ui_set_label (button, label);
  return button;
}

GtkWidget *
mill_ui_new_form_page (GtkWidget *content)
{
  GtkWidget *clamp = g_object_new (ADW_TYPE_CLAMP, "maximum-size", 900, "tightening-threshold", 860,
                                   "child", content, NULL);
  GtkWidget *viewport
      = g_object_new (GTK_TYPE_VIEWPORT, "scroll-to-focus", TRUE, "child", clamp, NULL);

  gtk_widget_add_css_class (content, "form");
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child",
                       viewport, NULL);
}

int
mill_ui_measure_text (GtkWidget *widget, const char *text, gboolean is_bold)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) bold = pango_attr_list_from_string ("0 -1 weight bold");
  int width;

  pango_layout_set_attributes (layout, is_bold ? bold : NULL);
  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

GMenuItem *
mill_ui_new_menu_item (const char *label)
{
  g_autoptr (GString) escaped = g_string_new (label);

  g_string_replace (escaped, "_", "__", 0);
  return g_menu_item_new (escaped->str, NULL);
}

GtkWidget *
mill_ui_new_name_label (void)
{
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  return g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "lines", 4, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                       "attributes", attributes, NULL);
}

/* A zero-width space lets a line end after a dot or an underscore. */
void
mill_ui_set_name (GtkWidget *name_label, const char *name)
{
  g_autoptr (GString) text = g_string_new (name);

  g_string_replace (text, ".", ".\u200b", 0);
  g_string_replace (text, "_", "_\u200b", 0);
  gtk_label_set_text (GTK_LABEL (name_label), text->str);
}

void
mill_ui_scroll_to_row (GtkColumnView *view, guint position)
{
  /* Before GTK 4.12, only the list inside a column view can be told to scroll. */
  gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (view)), "list.scroll-to-item",
                              "u", position);
}

/* An answer may close the parent, which GTK still looks at when it frees the message. */
static void
keep_parent (GtkWindow *dialog)
{
  GtkWindow *parent = gtk_window_get_transient_for (dialog);

  if (parent != NULL)
    g_object_set_data_full (G_OBJECT (dialog), "parent", g_object_ref (parent), g_object_unref);
}

AdwMessageDialog *
mill_ui_new_message (gpointer widget,
                     const char *heading,
                     const char *body,
                     const char *close_label)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)), heading, body));

  adw_message_dialog_add_response (dialog, "cancel", close_label);
  adw_message_dialog_set_close_response (dialog, "cancel");
  adw_message_dialog_set_default_response (dialog, "cancel");
  g_signal_connect (dialog, "response", G_CALLBACK (keep_parent), NULL);
  return dialog;
}

void
mill_ui_ask_to_discard (GtkWindow *window, const char *outcome)
{
  AdwMessageDialog *dialog
      = mill_ui_new_message (window, _ ("Discard the Changes?"), outcome, _ ("_Keep Editing"));

  adw_message_dialog_add_response (dialog, "discard", _ ("_Discard"));
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (dialog, "response::discard", G_CALLBACK (gtk_window_destroy), window,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
mill_ui_present_viewer (gpointer widget, const char *title, GtkWidget *content, int width)
{
  g_autoptr (GtkBuilder) builder
      = gtk_builder_new_from_resource (MILL_RESOURCE_PATH "/mill-viewer.ui");
  GObject *window = gtk_builder_get_object (builder, "window");

  g_object_set (window, "title", title, "transient-for", gtk_widget_get_root (widget),
                "default-width", width, NULL);
  gtk_box_append (GTK_BOX (gtk_builder_get_object (builder, "box")), content);
  gtk_window_present (GTK_WINDOW (window));
}

char *
mill_ui_dup_one_line (const char *text, gsize size_bytes, gsize max_bytes)
{
  g_autofree char *start = NULL;

  if (size_bytes <= max_bytes)
    return mill_message_escape (text, (gssize) size_bytes);
  start = mill_message_escape (text, g_utf8_prev_char (text + max_bytes) - text);
  return g_strconcat (start, "…", NULL);
}

typedef struct
{
  GtkWidget *widget;
  MillFileFunc func;
} Choice;

static void
on_chosen (GtkFileChooser *chooser, int response, Choice *choice)
{
  g_autoptr (GFile) file
      = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (choice->widget != NULL)
    choice->func (choice->widget, file);
  g_clear_weak_pointer (&choice->widget);
  g_free (choice);
  g_object_unref (chooser);
}

GtkFileChooser *
mill_ui_new_chooser (gpointer widget,
                     const char *title,
                     GtkFileChooserAction action,
                     GFile *folder,
                     MillFileFunc func)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (widget)), action, NULL, NULL);
  Choice *choice = g_new0 (Choice, 1);

  g_set_weak_pointer (&choice->widget, widget);
  choice->func = func;
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  if (folder != NULL)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (chooser), folder, NULL);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chosen), choice);
  return GTK_FILE_CHOOSER (chooser);
}

GFile *
mill_ui_dup_folder (const char *path)
{
  g_autofree char *folder = path ? g_path_get_dirname (path) : g_get_current_dir ();

  return g_file_new_for_path (folder);
}

char *
mill_ui_dup_folder_name (const char *path)
{
  g_autoptr (GFile) folder = mill_ui_dup_folder (path);
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  g_autofree char *inside = g_file_get_relative_path (home, folder);
  g_autofree char *name = inside ? g_build_filename ("~", inside, NULL) : g_file_get_path (folder);

  return g_filename_display_name (name);
}

char *
mill_ui_dup_location (GFile *file, GFile *folder)
{
  g_autofree char *relative = folder ? g_file_get_relative_path (folder, file) : NULL;
  const char *path = relative ? relative : g_file_peek_path (file);

  /* Settings are UTF-8, `-` is standard input and `${` a variable. A URI can spell any name. */
  if (path == NULL || !g_utf8_validate (path, -1, NULL) || g_str_equal (path, "-")
      || strstr (path, "${"))
    return g_file_get_uri (file);
  return g_strdup (path);
}

char *
mill_ui_format_count (guint64 n)
{
  return g_strdup_printf ("%'" G_GUINT64_FORMAT, n);
}
