/* The canvas and the start page, worked with real keys and a real pointer. */

#include "config.h"

#include "events.h"
#include "tests.h"

#include <glib/gstdio.h>

/* Orders go to a filter, whose big ones go on to the end. A further step stands apart. */
static GtkWidget *
open_chain (void)
{
  return open_text (
      "t.json",
      "{'rowmill': 2, 'parameters': [{'name': 'UNUSED'}], 'steps': ["
      "{'name': 'In', 'type': 'avro-input', 'x': 40, 'y': 40, 'settings': {'source': 'orders.avro',"
      "  'fields': [{'path': 'id'}, {'path': 'status'}], 'limit': 2}},"
      "{'name': 'End', 'type': 'dummy', 'x': 520, 'y': 40},"
      "{'name': 'Pick', 'type': 'select-values', 'x': 280, 'y': 200,"
      "  'settings': {'fields': [{'name': 'status'}]}}],"
      "'hops': [{'from': 'In', 'to': 'End'}]}");
}

static GtkWidget *
find_tile (GtkWidget *window, const char *step)
{
  return find_id (find_step (window, step), "icon");
}

static gboolean
has_class (GtkWidget *window, const char *step, const char *name)
{
  return gtk_widget_has_css_class (find_step (window, step), name);
}

static void
test_drops_a_step_on_a_hop (void)
{
  GtkWidget *window = open_chain ();
  GtkWidget *hop = find_text (window, "Hop from In to End");

  press_at (find_tile (window, "Pick"), 20, 20);
  move_to (hop, -60, 0);
  g_assert_true (gtk_widget_has_css_class (hop, "target"));
  take_screenshots ("drop-on-hop");
  release ();
  find_text (window, "Hop from In to Pick");
  save (window, NULL);
  expect_output ("rowmill preview t.json --step End --to csv", "status\nSENT\nSENT\n");

  send_keys (window, "ctrl+z");
  drag_onto (find_text (find_id (window, "palette"), "Dummy"),
             find_text (window, "Hop from In to End"));
  find_text (window, "Hop from Dummy to End");

  drag_onto (find_text (find_id (window, "palette"), "Data grid"),
             find_text (window, "Hop from Dummy to End"));
  WAIT_UNTIL (shows (window, "Not inserted into the hop"));
  find_text (window, "Hop from Dummy to End");
}

static void
test_a_filter_follows_an_insertion (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 2, 'steps': ["
      "{'name': 'If', 'type': 'filter-rows', 'x': 40, 'y': 40, 'settings': {'true-to': 'End'}},"
      "{'name': 'End', 'type': 'dummy', 'x': 520, 'y': 40},"
      "{'name': 'New', 'type': 'dummy', 'x': 280, 'y': 200}],"
      "'hops': [{'from': 'If', 'to': 'End'}]}");
  g_autofree char *saved = NULL;

  drag_onto (find_tile (window, "New"), find_text (window, "Hop from If to End"));
  save (window, NULL);
  saved = read_file ("t.json");
  g_assert_nonnull (strstr (saved, "\"true-to\": \"New\""));
}

static void
test_several_steps (void)
{
  GtkWidget *window = open_chain ();
  GtkWidget *canvas = find_id (window, "canvas");
  g_autofree char *saved = NULL;
  g_autofree char *copied = NULL;

  find_step (window, "In");
  press_at (canvas, 20, 20);
  move_to (canvas, 700, 160);
  take_screenshots ("rubber-band");
  release ();
  g_assert_true (has_class (window, "In", "selected") && has_class (window, "End", "selected"));
  g_assert_false (has_class (window, "Pick", "selected"));

  press_at (find_tile (window, "End"), 20, 20);
  move_to (find_tile (window, "End"), 20 + 32, 20);
  release ();
  send_keys (window, "Down ctrl+c ctrl+v");
  find_text (canvas, "Hop from In 2 to End 2");
  copied = read_clipboard (window);
  g_assert_null (strstr (copied, "UNUSED"));
  save (window, NULL);
  saved = read_file ("t.json");
  g_assert_true (g_regex_match_simple (
      "\"In\".*?\"x\": 72,\\s*\"y\": 56.*\"x\": 552,\\s*\"y\": 56.*\"x\": 280", saved,
      G_REGEX_DOTALL, 0));
  expect_output ("rowmill preview t.json --step 'End 2' --to csv",
                 "id,status\n1001,SENT\n1002,SENT\n");

  click_with (find_tile (window, "Pick"), "ctrl");
  click_with (find_tile (window, "In 2"), "ctrl");
  send_keys (window, "Delete");
  g_assert_false (shows (canvas, "Pick") || shows (canvas, "End 2"));
  g_assert_true (shows (canvas, "In 2"));
  send_keys (window, "ctrl+a Delete");
  find_text (window, "Start a Transformation");

  /* In another folder, the copy still reads the same file. */
  window = open_text ("stock/other.json", "{'rowmill': 2}");
  send_keys (window, "ctrl+v");
  find_step (window, "End");
  save (window, NULL);
  expect_output ("rowmill preview stock/other.json --step End --to csv",
                 "id,status\n1001,SENT\n1002,SENT\n");
}

static void
expect_mark (GtkWidget *window, const char *step, const char *part)
{
  WAIT_UNTIL (has_class (window, step, "unusable"));
  g_assert_nonnull (strstr (gtk_widget_get_tooltip_text (find_tile (window, step)), part));
}

static void
test_marks_wrong_steps (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 2, 'steps': ["
      "{'name': 'Good', 'type': 'avro-input', 'settings': {'source': 'orders.avro'}},"
      "{'name': 'Typo', 'type': 'select-values', 'settings': {'fields': [{'name': 'staus'}]}},"
      "{'name': 'Empty', 'type': 'avro-input'}, {'name': 'Alone', 'type': 'select-values'},"
      "{'name': 'Gone', 'type': 'csv-input', 'settings': {'source': 'gone.csv'}},"
      "{'name': 'Piped', 'type': 'avro-input', 'settings': {'source': '-'}}],"
      "'hops': [{'from': 'Good', 'to': 'Typo'}]}");
  GtkWidget *dialog;

  expect_mark (window, "Typo", "status");
  expect_mark (window, "Empty", "nothing to read");
  expect_mark (window, "Alone", "no hop");
  expect_mark (window, "Gone", "gone.csv");
  g_assert_false (has_class (window, "Good", "unusable")
                  || has_class (window, "Piped", "unusable"));
  move_to (find_tile (window, "Empty"), 20, 20);
  take_screenshots ("marks");

  dialog = edit_step (window, "Empty");
  type_in (find_id (dialog, "source"), "orders.avro");
  press_ok (dialog);
  WAIT_UNTIL (!has_class (window, "Empty", "unusable"));
}

static void
test_lists_recent_files (void)
{
  GtkWidget *window;

  open_text ("<b>&.json", "{'rowmill': 2, 'steps': [{'name': 'Mine', 'type': 'dummy'}]}");
  open_text ("gone.json", "{'rowmill': 2}");
  find_step (open_window ("orders.avro"), "orders");
  g_assert_cmpint (g_unlink ("gone.json"), ==, 0);

  window = open_window (NULL);
  find_text (window, "orders.avro");
  g_assert_false (shows (window, "gone.json"));
  take_screenshots ("start-page");
  click (find_text (window, "<b>&.json"));
  find_step (window, "Mine");
}

static void
test_help_opens_the_manual (void)
{
  g_autoptr (GAppInfo) viewer = g_app_info_create_from_commandline (
      "sh -c 'head -1 \"$0\" > part && mv part opened'", "Viewer", G_APP_INFO_CREATE_NONE, NULL);
  g_autofree char *type = g_content_type_guess ("designer.md", NULL, 0, NULL);
  g_autofree char *opened = NULL;

  g_assert_true (g_app_info_set_as_default_for_type (viewer, type, NULL));
  send_keys (open_window (NULL), "F1");
  WAIT_UNTIL (g_file_test ("opened", G_FILE_TEST_EXISTS));
  opened = read_file ("opened");
  g_assert_cmpstr (opened, ==, "# The designer\n");
}

void
add_canvas_tests (void)
{
  driver_add_test ("/canvas/inserts-a-step-that-is-dropped-on-a-hop", test_drops_a_step_on_a_hop);
  driver_add_test ("/canvas/a-filter-follows-an-insertion", test_a_filter_follows_an_insertion);
  driver_add_test ("/canvas/moves-copies-and-deletes-several-steps", test_several_steps);
  driver_add_test ("/canvas/marks-wrong-steps", test_marks_wrong_steps);
  driver_add_test ("/canvas/lists-recent-files", test_lists_recent_files);
  driver_add_test ("/canvas/help-opens-the-manual", test_help_opens_the_manual);
}
