#include "config.h"

#include "leaks.h"
#include "tests.h"

#include <fcntl.h>
#include <glib/gstdio.h>

static void
test_opens_avro_by_content (void)
{
  GtkWidget *window;

  g_assert_cmpint (g_rename ("orders.avro", "part-00000"), ==, 0);
  window = open_window ("part-00000");
  find_text (find_id (window, "preview"), "SPRING");
  find_text (window, "12 rows");

  /* Looking is no work to be asked about. */
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (GTK_WINDOW (window));
  WAIT_UNTIL (window == NULL);
}

static void
test_opens_a_pipe (void)
{
  g_autofree char *bytes = NULL;
  gsize size_bytes;
  GtkWidget *window;
  int writer;

  g_assert_cmpint (mkfifo ("pipe.avro", 0600), ==, 0);
  window = open_window ("pipe.avro");
  find_step (window, "pipe");

  /* Opening fails until the preview waits at the other end. */
  WAIT_UNTIL ((writer = g_open ("pipe.avro", O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0)) >= 0);
  g_assert_true (g_file_get_contents ("orders.avro", &bytes, &size_bytes, NULL));
  g_assert_cmpint (write (writer, bytes, size_bytes), ==, size_bytes);
  g_close (writer, NULL);
  find_text (window, "12 rows");

  press (window, "Run");
  press (window, "Stop");
  WAIT_UNTIL (shows (window, "Stopped"));
}

static void
test_reports_a_bad_file (void)
{
  GtkWidget *window;

  write_file ("bad.json", "{\"rowmill\": 1, \"steps\": [");
  window = open_window ("bad.json");
  g_assert_true (shows (find_dialog (window), "bad.json"));
  answer (window, "Close");
  g_assert_true (shows (window, "Start a Transformation"));
}

static void
test_missing_plugin_survives (void)
{
  GtkWidget *window
      = open_text ("t.json", "{'rowmill': 1, 'steps': [{'name': 'Odd', 'type': 'not-here',"
                             "'settings': {'deep': [{'kept': 'whole'}]}}]}");
  g_autofree char *saved = NULL;

  g_assert_true (gtk_widget_has_css_class (find_step (window, "Odd"), "unusable"));
  g_assert_true (shows (edit_step (window, "Odd"), "not-here"));
  answer (window, "Close");
  drag_step (window, "Odd", 80, 0);
  save (window, NULL);

  saved = read_file ("t.json");
  g_assert_true (
      g_regex_match_simple ("\"x\": 80.*\"deep\":.*\"kept\": \"whole\"", saved, G_REGEX_DOTALL, 0));
}

static void
test_ktr_is_left_alone (void)
{
  const char *ktr = "<transformation><info><name>old</name></info>"
                    "<step><name>Plain</name><type>Dummy</type></step>"
                    "<step><name>Script</name><type>ScriptValueMod</type></step></transformation>";
  GtkWidget *window = open_text ("old.ktr", ktr);
  g_autofree char *after = NULL;

  g_assert_false (gtk_widget_has_css_class (find_step (window, "Plain"), "unusable"));
  g_assert_true (gtk_widget_has_css_class (find_step (window, "Script"), "unusable"));
  leaks_check_before_chooser ();
  press (window, "Save");
  choose_file (window, "other.ktr");
  answer (window, "Close");
  g_assert_false (g_file_test ("other.ktr", G_FILE_TEST_EXISTS));

  save (window, "old.json");
  after = read_file ("old.ktr");
  g_assert_cmpstr (after, ==, ktr);
  g_assert_true (
      gtk_widget_has_css_class (find_step (open_window ("old.json"), "Script"), "unusable"));
}

static void
test_locations_follow_save_as (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 1, 'steps': ["
      "{'name': 'A', 'type': 'csv-input', 'settings': {'source': ['a.csv', 'sub/b.csv']}},"
      "{'name': 'B', 'type': 'csv-input', 'settings': {'source': ['${DIR}/c.csv']}}]}");
  g_autofree char *saved = NULL;

  g_assert_cmpint (g_mkdir ("sub", 0700), ==, 0);
  write_file ("a.csv", "n\n1\n");
  write_file ("sub/b.csv", "n\n2\n");
  drag_step (window, "A", 0, 40);
  leaks_check_before_chooser ();
  act (window, "win.save-as");
  choose_file (window, "sub/t.json");
  g_assert_true (shows (find_dialog (window), "B: ${DIR}/c.csv"));
  answer (window, "Close");
  saved = read_file ("sub/t.json");
  g_assert_nonnull (strstr (saved, "\"b.csv\""));
  expect_output ("rowmill preview sub/t.json --step A --to csv", "n\n1\n2\n");

  /* So do those of the states before the move. */
  press (window, "Undo");
  press (window, "Preview");
  expect_rows (find_id (window, "preview"), "1\n2\n");
}

static void
test_asks_before_closing (void)
{
  GtkWidget *window = open_text ("t.json", "{'rowmill': 1}");
  g_autofree char *saved = NULL;

  press (find_id (window, "palette"), "Dummy");
  gtk_window_close (GTK_WINDOW (window));
  answer (window, "Cancel");
  find_step (window, "Dummy");

  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (GTK_WINDOW (window));
  answer (window, "Save");
  WAIT_UNTIL (window == NULL);
  saved = read_file ("t.json");
  g_assert_nonnull (strstr (saved, "\"dummy\""));
}

static void
test_asks_for_a_name (void)
{
  GtkWidget *window = open_window ("orders.avro");

  find_step (window, "orders");
  leaks_check_before_chooser ();
  act (window, "win.save");
  choose_file (window, "stock/new.json");
  find_text (window, "new.json");
  expect_output (
      "sh -c 'rowmill preview stock/new.json --step orders --to csv | cut -d, -f1 | head -2'",
      "id\n1001\n");
}

void
add_file_tests (void)
{
  driver_add_test ("/files/opens-avro-by-its-content", test_opens_avro_by_content);
  driver_add_test ("/files/opens-a-pipe", test_opens_a_pipe);
  driver_add_test ("/files/reports-a-bad-file", test_reports_a_bad_file);
  driver_add_test ("/files/keeps-a-step-with-no-plugin", test_missing_plugin_survives);
  driver_add_test ("/files/asks-before-closing", test_asks_before_closing);
  driver_add_test ("/files/never-writes-a-ktr", test_ktr_is_left_alone);
  driver_add_test ("/files/locations-follow-save-as", test_locations_follow_save_as);
  driver_add_test ("/files/asks-for-a-new-name", test_asks_for_a_name);
}
