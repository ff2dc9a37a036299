#include "config.h"

#include "events.h"

#include <gdk/x11/gdkx.h>

/* A spinner never lets the main loop come to rest. */
#define MAX_ROUNDS 100

static guint n_actions;

static void
on_painted (gboolean *is_painted)
{
  *is_painted = TRUE;
}

/* Motion is handled, and widgets are laid out, only as part of a frame. */
static void
wait_for_frame (GtkWidget *window)
{
  g_autoptr (GdkFrameClock) clock = g_object_ref (gtk_widget_get_frame_clock (window));
  gboolean is_painted = FALSE;
  gulong handler
      = g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_painted), &is_painted);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  WAIT_UNTIL (is_painted || !gtk_widget_get_mapped (window));
  g_signal_handler_disconnect (clock, handler);
}

static void
settle (void)
{
  g_autolist (GtkWidget) windows = NULL;
  int n_rounds = 0;

  gdk_display_sync (gdk_display_get_default ());
  while (g_main_context_pending (NULL) && n_rounds++ < MAX_ROUNDS)
    g_main_context_iteration (NULL, FALSE);
  windows = gtk_window_list_toplevels ();
  g_list_foreach (windows, (GFunc) (GCallback) g_object_ref, NULL);
  for (const GList *window = windows; window; window = window->next)
    if (gtk_widget_get_mapped (window->data))
      wait_for_frame (window->data);
}

static void
on_exit_status (GObject *process, GAsyncResult *result, gpointer has_ended)
{
  g_assert_true (g_subprocess_wait_check_finish (G_SUBPROCESS (process), result, NULL));
  *(gboolean *) has_ended = TRUE;
}

G_GNUC_PRINTF (1, 2)
static void
run (const char *format, ...)
{
  g_autofree char *command = NULL;
  g_auto (GStrv) argv = NULL;
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GError) error = NULL;
  gboolean has_ended = FALSE;
  va_list arguments;

  va_start (arguments, format);
  command = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_assert_true (g_shell_parse_argv (command, NULL, &argv, NULL));
  process = g_subprocess_newv ((const char *const *) argv, G_SUBPROCESS_FLAGS_NONE, &error);
  g_assert_no_error (error);
  g_subprocess_wait_check_async (process, NULL, on_exit_status, &has_ended);
  WAIT_UNTIL (has_ended);
  settle ();
}

static gulong
get_xid (gpointer native)
{
  return gdk_x11_surface_get_xid (gtk_native_get_surface (native));
}

/* There is no window manager to do it. */
static void
activate_window (GtkWidget *widget)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (widget));
  static gulong active;

  settle ();
  if (active == get_xid (window) && gtk_window_is_active (window))
    return;
  active = get_xid (window);
  run ("xdotool windowraise %lu windowfocus %lu", get_xid (window), get_xid (window));
}

void
send_keys (GtkWidget *widget, const char *names)
{
  g_auto (GStrv) each = g_strsplit (names, " ", -1);

  activate_window (widget);
  for (char **name = each; *name; name++, n_actions++)
    run ("xdotool key %s", *name);
}

void
send_text (GtkWidget *widget, const char *text)
{
  g_autofree char *quoted = g_shell_quote (text);

  activate_window (widget);
  run ("xdotool type -- %s", quoted);
  n_actions++;
}

void
move_to (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  double left, top;

  gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y);
  gtk_native_get_surface_transform (native, &left, &top);
  run ("xdotool mousemove --window %lu %d %d", get_xid (native), (int) (x + left), (int) (y + top));
}

static void
aim (GtkWidget *widget)
{
  GtkWidget *list = gtk_widget_get_ancestor (widget, GTK_TYPE_LIST_VIEW);
  graphene_rect_t bounds;

  activate_window (widget);
  g_assert_true (list == NULL
                 || (gtk_widget_compute_bounds (widget, list, &bounds) && bounds.origin.y >= 0
                     && bounds.origin.y < (float) gtk_widget_get_height (list)));
  move_to (widget, gtk_widget_get_width (widget) / 2.0, gtk_widget_get_height (widget) / 2.0);
}

static void
send_clicks (GtkWidget *widget, const char *commands, gboolean is_double)
{
  /* A double click is one however slow the machine, and two single ones are never taken for it. */
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", is_double ? 5000 : 1, NULL);
  aim (widget);
  /* After a new layout, GTK 4.8 takes a pointer at rest on a popover to be on what lies beneath. */
  run ("xdotool mousemove_relative 1 0 %s", commands);
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", 1, NULL);
  n_actions++;
}

void
click (GtkWidget *widget)
{
  send_clicks (widget, "click --delay 0 1", FALSE);
}

void
click_with (GtkWidget *widget, const char *modifier)
{
  g_autofree char *commands
      = g_strdup_printf ("keydown %s click --delay 0 1 keyup %s", modifier, modifier);

  send_clicks (widget, commands, FALSE);
}

void
double_click (GtkWidget *widget)
{
  send_clicks (widget, "click --repeat 2 --delay 10 1", TRUE);
}

void
right_click (GtkWidget *widget)
{
  send_clicks (widget, "click --delay 0 3", FALSE);
}

void
press_at (GtkWidget *widget, double x, double y)
{
  activate_window (widget);
  move_to (widget, x, y);
  run ("xdotool mousedown 1");
  n_actions++;
}

void
release (void)
{
  run ("xdotool mouseup 1");
}

void
drag_onto (GtkWidget *from, GtkWidget *to)
{
  const double x = gtk_widget_get_width (to) / 2.0;
  const double y = gtk_widget_get_height (to) / 2.0;

  press_at (from, gtk_widget_get_width (from) / 2.0, gtk_widget_get_height (from) / 2.0);
  /* The first motion only starts the drag. */
  move_to (to, x + 2, y + 2);
  move_to (to, x + 1, y + 1);
  move_to (to, x, y);
  release ();
}

guint
count_actions (void)
{
  return n_actions;
}

void
take_screenshots (const char *name)
{
  const char *folder = g_getenv ("ROWMILL_SCREENSHOTS");

  for (int is_dark = 1; folder != NULL && is_dark >= 0; is_dark--)
    {
      g_autofree char *path
          = g_strdup_printf ("%s/%s-%s.png", folder, name, is_dark ? "dark" : "light");
      g_autofree char *quoted = g_shell_quote (path);

      adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                          is_dark ? ADW_COLOR_SCHEME_FORCE_DARK
                                                  : ADW_COLOR_SCHEME_DEFAULT);
      /* Colours fade for a moment. */
      run ("sleep 0.6");
      run ("import -window root %s", quoted);
    }
}
