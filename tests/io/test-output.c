#include "config.h"

#include <fcntl.h>

#include "mill-error.h"
#include "mill-output.h"
#include "scratch.h"

static MillOutput *
start_file (const char *path, MillOutputFlags flags, const char *text)
{
  g_autoptr (GError) error = NULL;
  MillOutput *output = mill_output_open (path, flags, &error);

  g_assert_no_error (error);
  g_assert_true (mill_output_write (output, text, strlen (text), NULL, NULL));
  return output;
}

static void
write_file (const char *path, MillOutputFlags flags, const char *text)
{
  g_autoptr (MillOutput) output = start_file (path, flags, text);

  g_assert_true (mill_output_publish (output, NULL));
}

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  g_assert_cmpstr (text, ==, expected);
}

static guint
count_files (void)
{
  g_autoptr (GDir) dir = g_dir_open (".", 0, NULL);
  guint n = 0;

  while (g_dir_read_name (dir) != NULL)
    n++;
  return n;
}

static void
test_whole_or_nothing (void)
{
  int probe = open (".", O_TMPFILE | O_WRONLY, 0600);

  put_file ("f", "old");

  MillOutput *output = start_file ("f", 0, "new");

  assert_holds ("f", "old");
  /* What SIGKILL would leave. */
  g_assert_cmpuint (count_files (), ==, probe >= 0 ? 1 : 2);
  mill_output_free (output);
  assert_holds ("f", "old");
  write_file ("f", 0, "new");
  assert_holds ("f", "new");
  g_assert_cmpuint (count_files (), ==, 1);
  if (probe >= 0)
    close (probe);
}

static void
test_mode_and_links (void)
{
  struct stat info;

  umask (022);
  put_file ("d/real", "old");
  g_assert_no_errno (chmod ("d/real", 0660));
  g_assert_no_errno (symlink ("real", "d/link"));
  g_assert_no_errno (symlink ("d/future", "dangling"));
  write_file ("d/link", 0, "new");
  write_file ("dangling", 0, "made");
  assert_holds ("d/real", "new");
  assert_holds ("d/future", "made");
  g_assert_no_errno (stat ("d/real", &info));
  g_assert_cmpint (info.st_mode & 0777, ==, 0660);
  g_assert_no_errno (stat ("d/future", &info));
  g_assert_cmpint (info.st_mode & 0777, ==, 0644);
}

static void
test_append (void)
{
  write_file ("a/b/f", MILL_OUTPUT_APPEND | MILL_OUTPUT_MAKE_FOLDERS, "1");

  g_autoptr (MillOutput) slower = start_file ("a/b/f", MILL_OUTPUT_APPEND, "3");

  write_file ("a/b/f", MILL_OUTPUT_APPEND, "2");
  g_assert_true (mill_output_publish (slower, NULL));
  assert_holds ("a/b/f", "123");
}

static void
test_refusals (void)
{
  g_autoptr (MillOutput) slower = start_file ("f", MILL_OUTPUT_KEEP, "2");

  write_file ("f", MILL_OUTPUT_KEEP, "1");
  g_assert_false (mill_output_publish (slower, NULL));
  g_assert_null (mill_output_open ("f", MILL_OUTPUT_KEEP, NULL));
  assert_holds ("f", "1");
  g_assert_null (mill_output_open (".", 0, NULL));
  g_assert_null (mill_output_open ("new/", 0, NULL));
  g_assert_null (mill_output_open ("missing/f", 0, NULL));
  g_assert_null (mill_output_open ("s3://bucket/f", MILL_OUTPUT_MAKE_FOLDERS, NULL));
  g_assert_no_errno (symlink ("loop", "loop"));
  g_assert_null (mill_output_open ("loop", 0, NULL));
}

static void
test_numbered (void)
{
  write_file ("f.csv", MILL_OUTPUT_NUMBERED, "1");
  put_file ("f-000041.csv", "");
  put_file ("f-000099.tsv", "");
  write_file ("f.csv", MILL_OUTPUT_NUMBERED, "2");
  write_file ("bare", MILL_OUTPUT_NUMBERED, "3");
  assert_holds ("f-000001.csv", "1");
  assert_holds ("f-000042.csv", "2");
  assert_holds ("bare-000001", "3");
}

static void
test_pipe (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *much = g_malloc0 (4 << 20);

  g_assert_no_errno (mkfifo ("p", 0600));

  g_autoptr (MillOutput) output = mill_output_open ("p", 0, NULL);
  int reader = open ("p", O_RDONLY | O_NONBLOCK);
  GThread *thread = g_thread_new ("cancel", cancel_soon, cancellable);

  g_assert_false (mill_output_write (output, much, 4 << 20, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
  g_clear_error (&error);
  close (reader);
  g_assert_false (mill_output_write (output, "x", 1, NULL, &error));
  g_assert_error (error, MILL_ERROR, MILL_ERROR_ENOUGH);
}

static void
test_full_disk (void)
{
  g_autoptr (MillOutput) output = mill_output_open ("/dev/full", 0, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (mill_output_write (output, "x", 1, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/io/output/appears-whole-or-not-at-all", test_whole_or_nothing);
  add_test ("/io/output/keeps-mode-and-links", test_mode_and_links);
  add_test ("/io/output/appends-and-loses-nothing", test_append);
  add_test ("/io/output/refuses-bad-targets", test_refusals);
  add_test ("/io/output/numbers-files", test_numbered);
  add_test ("/io/output/writes-to-a-pipe", test_pipe);
  add_test ("/io/output/reports-a-full-disk", test_full_disk);
  return g_test_run ();
}
