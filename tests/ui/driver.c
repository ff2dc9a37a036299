#include "config.h"

#include "driver.h"

#include "leaks.h"
#include "mill-application.h"
#include "mill-step-view.h"

#include <signal.h>
#include <sys/prctl.h>

#define PATIENCE_US (60 * G_USEC_PER_SEC)

static GSubprocess *server;
static GApplication *application;
static char *home;

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static void
start_server (void)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GDataInputStream) output = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *number = NULL;
  g_autofree char *display = NULL;

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  server
      = g_subprocess_launcher_spawn (launcher, &error, "Xvfb", "-displayfd", "1", "-screen", "0",
                                     "1280x800x24", "-nolisten", "tcp", "-extension", "GLX", NULL);
  g_assert_no_error (error);
  output = g_data_input_stream_new (g_subprocess_get_stdout_pipe (server));
  number = g_data_input_stream_read_line (output, NULL, NULL, &error);
  g_assert_nonnull (number);
  display = g_strconcat (":", number, NULL);
  g_setenv ("DISPLAY", display, TRUE);
}

static void
run_command (const char *const *argv)
{
  int status;

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
}

void
driver_start (gboolean is_child)
{
  static const char *const environment[][2] = {
    { "GDK_BACKEND", "x11" },
    { "GSK_RENDERER", "cairo" },
    { "GTK_A11Y", "test" },
    { "GDK_DEBUG", "gl-disable" },
    { "GSETTINGS_BACKEND", "memory" },
    { "GIO_USE_VFS", "local" },
    { "LC_ALL", "C.UTF-8" },
    { "GIO_USE_VOLUME_MONITOR", "unix" },
    { "DBUS_SESSION_BUS_ADDRESS", "disabled:" },
    { "ADW_DISABLE_PORTAL", "1" },
  };

  home = is_child ? g_strdup (g_getenv ("XDG_DATA_HOME"))
                  : g_dir_make_tmp ("rowmill-ui-XXXXXX", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (environment); i++)
    g_setenv (environment[i][0], environment[i][1], TRUE);
  g_setenv ("XDG_DATA_HOME", home, TRUE);
  g_setenv ("XDG_STATE_HOME", home, TRUE);
  g_setenv ("XDG_CONFIG_HOME", home, TRUE);
  if (!is_child)
    start_server ();

  application = mill_application_new ();
  g_assert_true (g_application_register (application, NULL, NULL));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
                FALSE, NULL);
  /* GTK 4.8 leaks a date whenever it looks for recent files that are too old. */
  g_object_set (gtk_settings_get_default (), "gtk-recent-files-max-age", -1, NULL);
  /* GIO's first look at the MIME types leaks, and would otherwise come with the first icon. */
  g_free (g_content_type_guess ("icon.svg", NULL, 0, NULL));
  leaks_start_counting ();
}

/* The server lasts until the process ends, since GTK exits when it loses its display. */
void
driver_stop (void)
{
  run_command ((const char *[]){ "rm", "-rf", home, NULL });
}

void
driver_spin (const char *what, gint64 since_us)
{
  if (g_get_monotonic_time () - since_us > PATIENCE_US)
    g_error ("waited in vain for %s", what);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (10000);
}

static void
run_test (gconstpointer func)
{
  g_autofree char *folder = g_build_filename (home, "XXXXXX", NULL);
  g_autofree char *examples = g_test_build_filename (G_TEST_DIST, "data", "examples", ".", NULL);
  g_autoptr (GList) windows = NULL;

  g_assert_cmpint (chdir (g_mkdtemp (folder)), ==, 0);
  run_command ((const char *[]){ "cp", "-r", "--no-preserve=mode", examples, ".", NULL });
  ((GTestFunc) func) ();

  /* A window that outlives its end is a leak that the sanitizer would take for GTK's. */
  windows = g_list_copy (gtk_application_get_windows (GTK_APPLICATION (application)));
  for (GList *window = windows; window; window = window->next)
    {
      g_object_add_weak_pointer (window->data, &window->data);
      gtk_window_destroy (window->data);
      WAIT_UNTIL (window->data == NULL);
    }
  WAIT_UNTIL (g_list_model_get_n_items (gtk_window_get_toplevels ()) == 0);
}

void
driver_add_test (const char *path, GTestFunc func)
{
  g_test_add_data_func (path, (gconstpointer) func, run_test);
}

GtkWidget *
open_window (const char *file)
{
  g_autoptr (GFile) location = file ? g_file_new_for_commandline_arg (file) : NULL;
  GtkWidget *window;

  if (location != NULL)
    g_application_open (application, &location, 1, "");
  else
    g_application_activate (application);
  window = gtk_application_get_windows (GTK_APPLICATION (application))->data;
  WAIT_UNTIL (gtk_widget_get_width (window) > 0);
  return window;
}

static GtkWidget *
look_for_dialog (GtkWidget *parent)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (const GList *window = windows; window; window = window->next)
    if (gtk_window_get_transient_for (window->data) == GTK_WINDOW (parent)
        && gtk_widget_get_mapped (window->data))
      return window->data;
  return NULL;
}

GtkWidget *
find_dialog (GtkWidget *parent)
{
  WAIT_UNTIL (has_dialog (parent));
  return look_for_dialog (parent);
}

gboolean
has_dialog (GtkWidget *parent)
{
  return look_for_dialog (parent) != NULL;
}

typedef gboolean (*Match) (GtkWidget *widget, gconstpointer wanted);

static void
collect (GtkWidget *widget, Match match, gconstpointer wanted, GPtrArray *found)
{
  if (!gtk_widget_get_mapped (widget))
    return;
  if (match (widget, wanted))
    g_ptr_array_add (found, widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    collect (child, match, wanted, found);
}

static GtkWidget *
look_for (GtkWidget *root, Match match, gconstpointer wanted)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new ();

  collect (root, match, wanted, found);
  return found->len > 0 ? found->pdata[0] : NULL;
}

static GtkWidget *
find (GtkWidget *root, Match match, gconstpointer wanted, const char *what)
{
  for (gint64 since_us = g_get_monotonic_time (); !look_for (root, match, wanted);)
    driver_spin (what, since_us);
  return look_for (root, match, wanted);
}

/* As it reads, without the invisible places where a line may end. Lasts until the next call. */
static const char *
get_text (GtkWidget *widget)
{
  static GString *text;

  if (!GTK_IS_LABEL (widget))
    return GTK_IS_INSCRIPTION (widget) ? gtk_inscription_get_text (GTK_INSCRIPTION (widget)) : NULL;
  text = g_string_assign (text ? text : g_string_new (NULL),
                          gtk_label_get_text (GTK_LABEL (widget)));
  g_string_replace (text, "\u200b", "", 0);
  return text->str;
}

static gboolean
has_type (GtkWidget *widget, gconstpointer type)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (widget, *(const GType *) type);
}

static gboolean
has_id (GtkWidget *widget, gconstpointer id)
{
  return g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), id) == 0
         || g_str_equal (gtk_widget_get_name (widget), id);
}

static gboolean
has_text (GtkWidget *widget, gconstpointer text)
{
  return gtk_widget_is_sensitive (widget)
         && (g_strcmp0 (get_text (widget), text) == 0
             || g_strcmp0 (gtk_widget_get_tooltip_text (widget), text) == 0);
}

static gboolean
has_part (GtkWidget *widget, gconstpointer part)
{
  g_autofree char *text = NULL;

  if (GTK_IS_TEXT_VIEW (widget))
    g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &text, NULL);
  else
    text = g_strdup (get_text (widget));
  return text != NULL && strstr (text, part) != NULL;
}

static gboolean
has_css_name (GtkWidget *widget, gconstpointer name)
{
  return g_str_equal (gtk_widget_get_css_name (widget), name);
}

GPtrArray *
list_widgets (GtkWidget *root, GType type)
{
  GPtrArray *found = g_ptr_array_new ();

  collect (root, has_type, &type, found);
  return found;
}

GtkWidget *
find_type (GtkWidget *root, GType type)
{
  return find (root, has_type, &type, g_type_name (type));
}

GtkWidget *
find_id (GtkWidget *root, const char *id)
{
  return find (root, has_id, id, id);
}

GtkWidget *
find_text (GtkWidget *root, const char *text)
{
  return find (root, has_text, text, text);
}

gboolean
shows (GtkWidget *root, const char *part)
{
  return look_for (root, has_part, part) != NULL;
}

void
press (GtkWidget *root, const char *text)
{
  GtkWidget *widget = find_text (root, text);

  while (!GTK_IS_BUTTON (widget) && !GTK_IS_CHECK_BUTTON (widget) && !has_css_name (widget, "row"))
    widget = gtk_widget_get_parent (widget);
  if (GTK_IS_BUTTON (widget))
    g_signal_emit_by_name (widget, "clicked");
  else
    g_assert_true (gtk_widget_activate (widget));
}

void
answer (GtkWidget *parent, const char *text)
{
  press (find_dialog (parent), text);
}

void
type_in (GtkWidget *editor, const char *text)
{
  gtk_editable_set_text (GTK_EDITABLE (find_type (editor, GTK_TYPE_TEXT)), text);
}

void
pick (GtkWidget *editor, const char *word)
{
  g_signal_emit_by_name (find_type (editor, GTK_TYPE_TOGGLE_BUTTON), "clicked");
  press (find_type (editor, GTK_TYPE_POPOVER), word);
}

void
act (GtkWidget *widget, const char *action)
{
  g_assert_true (gtk_widget_activate_action (widget, action, NULL));
}

void
choose_file (GtkWidget *window, const char *name)
{
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (find_dialog (window));
  g_autofree char *path = g_canonicalize_filename (name, NULL);

  gtk_file_chooser_set_current_name (chooser, path);
  press (GTK_WIDGET (chooser), "Save");
  WAIT_UNTIL (look_for_dialog (window) != (gpointer) chooser);
}

static gboolean
is_step (GtkWidget *widget, gconstpointer name)
{
  return MILL_IS_STEP_VIEW (widget) && gtk_widget_get_width (widget) > 0
         && look_for (widget, has_text, name);
}

GtkWidget *
find_step (GtkWidget *window, const char *name)
{
  return find (window, is_step, name, name);
}

static graphene_point_t
find_center (GtkWidget *window, const char *step, const char *part)
{
  graphene_rect_t bounds;
  graphene_point_t center;

  g_assert_true (gtk_widget_compute_bounds (find_id (find_step (window, step), part),
                                            find_id (window, "canvas"), &bounds));
  graphene_rect_get_center (&bounds, &center);
  return center;
}

static void
drag (GtkWidget *window, graphene_point_t from, double dx, double dy)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (find_id (window, "canvas"));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) gesture = g_list_model_get_item (controllers, i);

      if (!GTK_IS_GESTURE_DRAG (gesture)
          || gtk_gesture_single_get_button (GTK_GESTURE_SINGLE (gesture)) != GDK_BUTTON_PRIMARY)
        continue;
      g_signal_emit_by_name (gesture, "drag-begin", (double) from.x, (double) from.y);
      g_signal_emit_by_name (gesture, "drag-update", dx, dy);
      g_signal_emit_by_name (gesture, "drag-end", dx, dy);
    }
}

void
select_step (GtkWidget *window, const char *name)
{
  drag_step (window, name, 0, 0);
}

GtkWidget *
edit_step (GtkWidget *window, const char *name)
{
  select_step (window, name);
  act (window, "win.edit");
  return find_dialog (window);
}

void
press_ok (GtkWidget *dialog)
{
  g_object_add_weak_pointer (G_OBJECT (dialog), (gpointer *) &dialog);
  press (dialog, "OK");
  WAIT_UNTIL (dialog == NULL);
}

void
drag_step (GtkWidget *window, const char *name, double dx, double dy)
{
  drag (window, find_center (window, name, "icon"), dx, dy);
}

void
draw_hop (GtkWidget *window, const char *from, const char *to)
{
  graphene_point_t port = find_center (window, from, "port");
  graphene_point_t target = find_center (window, to, "icon");

  drag (window, port, target.x - port.x, target.y - port.y);
}

static GtkWidget *
get_child (GtkWidget *parent, guint index)
{
  GtkWidget *child = parent ? gtk_widget_get_first_child (parent) : NULL;

  while (child != NULL && index-- > 0)
    child = gtk_widget_get_next_sibling (child);
  return child;
}

static GtkWidget *
look_for_cell (GtkWidget *root, guint line, guint column)
{
  GtkWidget *row = get_child (look_for (root, has_css_name, "listview"), line);

  return get_child (get_child (row, column + 1), 0);
}

GtkWidget *
find_cell (GtkWidget *root, guint line, guint column)
{
  WAIT_UNTIL (look_for_cell (root, line, column) != NULL);
  return look_for_cell (root, line, column);
}

guint
count_lines (GtkWidget *root)
{
  GtkWidget *view = look_for (root, has_css_name, "columnview");
  GtkSelectionModel *model = view ? gtk_column_view_get_model (GTK_COLUMN_VIEW (view)) : NULL;

  return model ? g_list_model_get_n_items (G_LIST_MODEL (model)) : 0;
}

static char *
dup_rows (GtkWidget *root)
{
  GString *rows = g_string_new (NULL);
  GtkWidget *cell;

  for (guint line = 0; look_for_cell (root, line, 0) != NULL; line++)
    {
      for (guint column = 0; (cell = look_for_cell (root, line, column)) != NULL; column++)
        {
          g_autofree char *text = NULL;

          g_object_get (cell, "text", &text, NULL);
          g_string_append_printf (rows, "%s%s", column ? "|" : "",
                                  gtk_widget_has_css_class (cell, "null") ? "∅"
                                  : text                                  ? text
                                                                          : "");
        }
      g_string_append_c (rows, '\n');
    }
  return g_string_free (rows, FALSE);
}

void
expect_rows (GtkWidget *root, const char *expected)
{
  for (gint64 since_us = g_get_monotonic_time ();;)
    {
      g_autofree char *rows = dup_rows (root);
      g_autofree char *what = g_strdup_printf ("the rows\n%sin the place of\n%s", expected, rows);

      if (g_str_equal (rows, expected))
        return;
      driver_spin (what, since_us);
    }
}
