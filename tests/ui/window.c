#include "config.h"

#include "mill-job.h"
#include "mill-plugin.h"
#include "tests.h"

/* A source that gives three rows, and then waits until it is cancelled. */
G_DECLARE_FINAL_TYPE (TestStall, test_stall, TEST, STALL, MillStep)

struct _TestStall
{
  MillStep parent_instance;
};

G_DEFINE_FINAL_TYPE (TestStall, test_stall, MILL_TYPE_STEP)

static int n_stalled;

static gboolean
stall_describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  g_autoptr (MillLayout) layout = mill_layout_new ();

  mill_layout_add (layout, mill_field_new ("n", MILL_STORAGE_INT64));
  g_object_set_data_full (G_OBJECT (step), "batch", mill_batch_new (layout),
                          (GDestroyNotify) mill_batch_unref);
  return mill_step_set_layout (step, layout, error);
}

static gboolean
stall_produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillBatch *batch = g_object_get_data (G_OBJECT (step), "batch");

  batch->n_rows = 3;
  mill_column_append_nulls (batch->columns[0], batch->n_rows);
  mill_step_warn (step, "<b>slow</b> today");
  if (!mill_step_emit (step, batch, error))
    return FALSE;

  g_atomic_int_inc (&n_stalled);
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_usleep (5000);
  g_atomic_int_add (&n_stalled, -1);
  return FALSE;
}

static void
test_stall_class_init (TestStallClass *klass)
{
  static const MillStepInfo info = { .id = "stall", .title = "Stall" };

  mill_step_class_set_info (MILL_STEP_CLASS (klass), &info);
  MILL_STEP_CLASS (klass)->describe = stall_describe;
  MILL_STEP_CLASS (klass)->produce = stall_produce;
}

static void
test_stall_init (TestStall *self)
{
}

static void
test_edits_and_undoes (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 1, 'steps': [{'name': 'A', 'type': 'dummy'}, {'name': 'B', 'type': 'dummy'}]}");
  GtkWidget *canvas = find_id (window, "canvas");
  g_autofree char *saved = NULL;

  draw_hop (window, "A", "B");
  draw_hop (window, "B", "A");
  WAIT_UNTIL (shows (window, "loop"));
  gtk_widget_grab_focus (find_text (canvas, "Hop from A to B"));
  act (canvas, "canvas.error-hop");
  act (canvas, "canvas.edit-error-hop");
  type_in (find_id (find_dialog (window), "max_errors"), "7");
  answer (window, "OK");

  select_step (window, "B");
  act (canvas, "canvas.rename");
  type_in (find_dialog (window), "A");
  g_assert_true (shows (find_dialog (window), "another step"));
  type_in (find_dialog (window), "<i>C</i> & D");
  answer (window, "Rename");
  find_text (canvas, "Error hop from A to <i>C</i> & D");
  save (window, NULL);
  saved = read_file ("t.json");
  g_assert_true (g_regex_match_simple (
      "\"to\": \"<i>C</i> & D\",\\s*\"error\": true.*\"max-errors\": 7", saved, G_REGEX_DOTALL, 0));

  act (canvas, "canvas.delete");
  g_assert_false (shows (canvas, "<i>C"));
  press (window, "Undo");
  find_step (window, "<i>C</i> & D");
  find_text (window, "t.json");
  press (window, "Undo");
  find_text (canvas, "Error hop from A to B");
  press (window, "Redo");
  find_step (window, "<i>C</i> & D");
}

static void
test_preview_cells (void)
{
  GtkWidget *window = open_text (
      "t.json", "{'rowmill': 1, 'steps': [{'name': 'Grid', 'type': 'data-grid', 'settings': {"
                "'fields': [{'name': '<u>s'}, {'name': 'n', 'type': 'Integer'}],"
                "'rows': [',-1', '\\'\\',', 'null,3', '<b>x</b>,4', '=1+1,5', 'a\\tb,6']}},"
                "{'name': 'Out', 'type': 'text-output', 'settings': {'file': 'out.csv'}}],"
                "'hops': [{'from': 'Grid', 'to': 'Out'}]}");
  g_autofree char *pasted = NULL;
  GtkWidget *preview;

  select_step (window, "Out");
  press (window, "Preview");
  preview = find_id (window, "preview");
  expect_rows (preview, "∅|-1\n|∅\nnull|3\n<b>x</b>|4\n=1+1|5\na\\tb|6\n");
  find_text (preview, "<u>s\nString");
  g_assert_cmpfloat (gtk_inscription_get_xalign (GTK_INSCRIPTION (find_cell (preview, 0, 0))), ==,
                     0);
  g_assert_cmpfloat (gtk_inscription_get_xalign (GTK_INSCRIPTION (find_cell (preview, 0, 1))), ==,
                     1);
  g_assert_false (g_file_test ("out.csv", G_FILE_TEST_EXISTS));

  press (preview, "Copy Rows");
  pasted = read_clipboard (window);
  g_assert_cmpstr (pasted, ==, "<u>s\tn\n\t-1\n\t\nnull\t3\n<b>x</b>\t4\n'=1+1\t5\n\"a\tb\"\t6\n");

  press (window, "Run");
  WAIT_UNTIL (shows (window, "Finished"));
  find_text (find_step (window, "Out"), "6 rows");
  g_assert_true (g_file_test ("out.csv", G_FILE_TEST_EXISTS));
}

static void
test_parameters_and_more_rows (void)
{
  GtkWidget *window = open_text (
      "t.json",
      "{'rowmill': 1, 'steps': [{'name': 'In', 'type': 'csv-input', 'settings': {'source': '${WHICH}.csv'}}]}");
  g_autoptr (GString) csv = g_string_new ("n\n");
  GtkWidget *dialog;

  for (int i = 0; i < 150; i++)
    g_string_append_printf (csv, "%d\n", i);
  write_file ("long.csv", csv->str);

  press (window, "Run");
  WAIT_UNTIL (gtk_widget_has_css_class (find_step (window, "In"), "failed"));
  g_assert_true (shows (find_id (window, "log"), "WHICH"));
  g_assert_true (gtk_widget_has_css_class (find_step (window, "In"), "selected"));

  act (window, "win.properties");
  dialog = find_dialog (window);
  press (dialog, "Add Line");
  type_in (find_cell (dialog, 0, 1), "long");
  press (dialog, "OK");
  WAIT_UNTIL (shows (dialog, "needs a name"));
  type_in (find_cell (dialog, 0, 0), "WHICH");
  gtk_window_close (GTK_WINDOW (dialog));
  answer (dialog, "Keep Editing");
  press_ok (dialog);
  g_assert_false (gtk_widget_has_css_class (find_step (window, "In"), "failed"));

  select_step (window, "In");
  press (window, "Preview");
  find_text (window, "The first 100 rows");
  press (window, "More Rows");
  find_text (window, "150 rows");
  g_assert_false (shows (window, "More Rows"));
}

static void
test_waits_can_be_stopped (void)
{
  GtkWidget *window
      = open_text ("t.json", "{'rowmill': 1, 'steps': [{'name': 'Slow', 'type': 'stall'}]}");

  select_step (window, "Slow");
  press (window, "Preview");
  WAIT_UNTIL (g_atomic_int_get (&n_stalled) == 1);
  press (find_id (window, "preview"), "Stop");
  WAIT_UNTIL (g_atomic_int_get (&n_stalled) == 0);

  press (window, "Run");
  find_text (find_step (window, "Slow"), "3 rows");
  WAIT_UNTIL (shows (window, "Slow: <b>slow</b> today"));
  press (window, "Stop");
  WAIT_UNTIL (shows (window, "Stopped"));

  press (window, "Run");
  WAIT_UNTIL (g_atomic_int_get (&n_stalled) == 1);
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (GTK_WINDOW (window));
  answer (window, "Stop and Close");
  WAIT_UNTIL (window == NULL);
  g_assert_cmpint (g_atomic_int_get (&n_stalled), ==, 0);
}

static int n_questions_freed;

static gboolean
succeed (gpointer data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static void
count_freed (gpointer data)
{
  g_atomic_int_inc (&n_questions_freed);
}

static void
note_answer (gpointer answers, gpointer data, const GError *error)
{
  g_string_append (answers, data);
}

static void
test_stale_answers_are_dropped (void)
{
  g_autoptr (GString) answers = g_string_new (NULL);
  MillJob *job = mill_job_new (answers, note_answer);

  mill_job_start (job, succeed, "old", count_freed);
  mill_job_start (job, succeed, "new", count_freed);
  WAIT_UNTIL (g_atomic_int_get (&n_questions_freed) == 2);
  mill_job_start (job, succeed, "late", count_freed);
  mill_job_close (job);
  WAIT_UNTIL (g_atomic_int_get (&n_questions_freed) == 3);
  g_assert_cmpstr (answers->str, ==, "new");
}

void
add_window_tests (void)
{
  mill_plugin_register_step (test_stall_get_type ());
  driver_add_test ("/window/edits-and-undoes", test_edits_and_undoes);
  driver_add_test ("/window/previews-values-as-they-are", test_preview_cells);
  driver_add_test ("/window/runs-with-parameters", test_parameters_and_more_rows);
  driver_add_test ("/window/waits-can-be-stopped", test_waits_can_be_stopped);
  driver_add_test ("/window/drops-stale-answers", test_stale_answers_are_dropped);
}
