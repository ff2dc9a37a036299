#include "config.h"

#include "tests.h"

void
write_file (const char *path, const char *text)
{
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

char *
read_file (const char *path)
{
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

char *
read_clipboard (GtkWidget *widget)
{
  char *text = NULL;

  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (widget), NULL, on_pasted, &text);
  WAIT_UNTIL (text != NULL);
  return text;
}

GtkWidget *
open_text (const char *path, const char *text)
{
  g_autofree char *quoted = g_strdelimit (g_strdup (text), "'", '"');
  g_autofree char *name = g_path_get_basename (path);
  GtkWidget *window;

  write_file (path, quoted);
  window = open_window (path);
  find_text (window, name);
  return window;
}

void
save (GtkWidget *window, const char *name)
{
  press (window, "Save");
  if (name != NULL)
    choose_file (window, name);
  WAIT_UNTIL (!shows (find_id (window, "title"), "•") && !shows (window, "Imported"));
}

void
expect_output (const char *command, const char *expected)
{
  g_autofree char *output = NULL;
  int status;

  g_assert_true (g_spawn_command_line_sync (command, &output, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_cmpstr (output, ==, expected);
}

int
main (int argc, char **argv)
{
  const gboolean is_victim = g_strcmp0 (argv[1], VICTIM_FLAG) == 0;
  int status;

  g_test_init (&argc, &argv, NULL);
  driver_start (is_victim);
  add_avro_dialog_tests ();
  add_canvas_tests ();
  add_dialog_tests ();
  add_lost_work_tests ();
  add_nested_tests ();
  add_table_tests ();
  add_window_tests ();
  add_words_tests ();
  /* Last, as leaks.h explains. */
  add_file_tests ();
  add_crash_test ();
  if (is_victim)
    work_until_killed ();
  status = g_test_run ();
  driver_stop ();
  return status;
}
