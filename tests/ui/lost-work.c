/* The two ways to lose work: a file that has changed on disk, and a crash. */

#include "config.h"

#include "events.h"
#include "leaks.h"
#include "mill-secrets.h"
#include "tests.h"

#include <signal.h>
#include <sys/prctl.h>

#define ONE_STEP "{'rowmill': 2, 'steps': [{'name': 'Old', 'type': 'dummy'}]}"

static gboolean
file_has (const char *path, const char *part)
{
  g_autofree char *text = read_file (path);

  return strstr (text, part) != NULL;
}

static void
test_asks_before_overwriting (void)
{
  GtkWidget *window = open_text ("t.json", ONE_STEP);

  /* Neither its own save nor a new time stamp is a change. */
  for (int i = 0; i < 2; i++)
    {
      click (find_text (find_id (window, "palette"), "Dummy"));
      expect_output ("touch -d yesterday t.json", "");
      send_keys (window, "ctrl+s");
      find_text (window, "t.json");
    }

  write_file ("t.json", "theirs");
  click (find_text (find_id (window, "palette"), "Text output"));
  send_keys (window, "ctrl+s");
  find_text (find_dialog (window), "The File Has Changed on Disk");
  take_screenshots ("changed-on-disk");
  send_keys (find_dialog (window), "Return");
  WAIT_UNTIL (!has_dialog (window));
  g_assert_true (file_has ("t.json", "theirs"));

  send_keys (window, "ctrl+s");
  click (find_text (find_dialog (window), "Overwrite"));
  find_text (window, "t.json");
  g_assert_true (file_has ("t.json", "text-output"));
}

/* The text of all the copies of unsaved work. */
static char *
read_copies (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "rowmill", NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GString *all = g_string_new (NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *text = NULL;

      if (g_str_has_suffix (name, ".unsaved") && g_file_get_contents (path, &text, NULL, NULL))
        g_string_append (all, text);
    }
  return g_string_free (all, FALSE);
}

static gboolean
copies_have (const char *part)
{
  g_autofree char *text = read_copies ();

  return strstr (text, part) != NULL;
}

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* This program again, as a designer that the test can kill. */
static GSubprocess *
start_victim (void)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  return g_subprocess_launcher_spawn (launcher, NULL, "/proc/self/exe", VICTIM_FLAG, NULL);
}

void
work_until_killed (void)
{
  GtkWidget *window = open_text ("t.json", ONE_STEP);
  GtkWidget *dialog;

  /* With more modules built, the end of the palette is out of the pointer's reach. */
  press (find_id (window, "palette"), "Vault");
  send_keys (window, "Return");
  dialog = find_dialog (window);
  click (find_type (find_id (dialog, "password"), GTK_TYPE_TEXT));
  send_text (dialog, "sesame");
  send_keys (dialog, "ctrl+Return");

  /* This dialog stays open. */
  press (find_id (window, "palette"), "Text output");
  send_keys (window, "Return");
  dialog = find_dialog (window);
  click (find_type (find_id (dialog, "file"), GTK_TYPE_TEXT));
  send_text (dialog, "half-done.csv");
  WAIT_UNTIL (copies_have ("half-done.csv"));
  write_file ("ready", "");
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}

static void
crash (void)
{
  g_autoptr (GSubprocess) victim = start_victim ();

  while (!g_file_test ("ready", G_FILE_TEST_EXISTS))
    {
      g_assert_nonnull (g_subprocess_get_identifier (victim));
      driver_spin ("the other designer", g_get_monotonic_time ());
    }
  /* While it lives, its work is its own. */
  g_assert_false (has_dialog (open_window (NULL)));
  g_subprocess_force_exit (victim);
  g_assert_true (g_subprocess_wait (victim, NULL, NULL));
}

static void
test_recovers_from_a_crash (void)
{
  GtkWidget *window;

  /* GTK 4.8 also leaks when another program takes the X selection. */
  leaks_check_before_chooser ();
  crash ();
  g_assert_false (copies_have ("sesame"));

  window = open_window (NULL);
  g_assert_true (shows (find_dialog (window), "“t.json”"));
  g_assert_true (shows (find_dialog (window), "secrets"));
  take_screenshots ("recover");
  click (find_text (find_dialog (window), "Not Now"));

  /* The copy remembers which file it started from. */
  write_file ("t.json", "theirs");
  window = open_window (NULL);
  click (find_text (find_dialog (window), "Recover"));
  find_step (window, "Vault");
  find_text (window, "• t.json");
  send_keys (window, "ctrl+s");
  click (find_text (find_dialog (window), "Overwrite"));
  find_text (window, "t.json");
  g_assert_true (file_has ("t.json", "half-done.csv") && file_has ("t.json", "Old"));
  WAIT_UNTIL (!copies_have ("Old"));
}

static void
test_discarded_work_is_not_kept (void)
{
  GtkWidget *window = open_window (NULL);

  press (find_id (window, "palette"), "Dummy");
  WAIT_UNTIL (copies_have ("Dummy"));
  send_keys (window, "ctrl+w");
  click (find_text (find_dialog (window), "Discard"));
  WAIT_UNTIL (!copies_have ("Dummy"));
}

static void
test_removes_every_kind_of_secret (void)
{
  g_autofree char *text = g_strdelimit (
      g_strdup ("{'rowmill': 2, 'parameters': [{'name': 'KEY', 'default': 'secret1'},"
                "{'name': 'PLAIN', 'default': 'kept1'}], 'steps': ["
                "{'name': 'A', 'type': 'vault', 'settings': {'password': '${KEY}'}},"
                "{'name': 'B', 'type': 'vault', 'settings': {'password': 'secret2'}},"
                "{'name': 'C', 'type': 'not-here', 'settings': {'deep': [{'x': 'kept2',"
                "'y': 'http://me:secret3@127.0.0.1/kept3'}]}}]}"),
      "'", '"');
  g_autoptr (MillTransformation) graph = mill_graph_from_json (text, strlen (text), NULL);
  g_autofree char *left = NULL;

  g_assert_true (mill_secrets_remove (graph));
  left = mill_graph_to_json (graph);
  g_assert_null (strstr (left, "secret"));
  g_assert_true (g_regex_match_simple ("kept1.*\\${KEY}.*kept2.*kept3", left, G_REGEX_DOTALL, 0));
  g_assert_false (mill_secrets_remove (graph));
}

void
add_lost_work_tests (void)
{
  driver_add_test ("/lost-work/asks-before-overwriting-a-changed-file",
                   test_asks_before_overwriting);
  driver_add_test ("/lost-work/keeps-nothing-that-was-discarded", test_discarded_work_is_not_kept);
  g_test_add_func ("/lost-work/removes-every-kind-of-secret", test_removes_every_kind_of_secret);
}

void
add_crash_test (void)
{
  driver_add_test ("/crash/unsaved-work-is-offered-again", test_recovers_from_a_crash);
}
