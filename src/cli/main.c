#include "config.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli.h"
#include "mill-fail.h"

enum
{
  EXIT_BAD_RUN = 1,
  EXIT_BAD_SETTINGS = 2,
};

/* Pan has exit codes of its own. */
static gboolean
cli_pan_and_exit (char **argv, GError **error)
{
  const int status = cli_pan (argv);

  cli_watch_resend_signal ();
  exit (status);
}

static const struct
{
  const char *name;
  gboolean (*run) (char **argv, GError **error);
  const char *summary;
} commands[] = {
  { "read", cli_read, N_ ("Print the rows of Avro data") },
  { "json", cli_json, N_ ("Print whole records as JSON, one on each line") },
  { "fields", cli_fields, N_ ("List the paths that a file or schema has") },
  { "info", cli_info, N_ ("Show a file's schema, codec, metadata and counts") },
  { "run", cli_run, N_ ("Run a transformation") },
  { "preview", cli_preview, N_ ("Show the first rows out of one step, and write nothing") },
  { "pan", cli_pan_and_exit, N_ ("Run a transformation with the options of PDI's Pan") },
  { "steps", cli_steps, N_ ("List the installed steps, or one step's settings") },
};

static GString *
new_help (void)
{
  GString *text = g_string_new (_ (
      "Usage:\n  rowmill COMMAND [ARGUMENT...]\n\nRowmill turns Avro into typed rows.\n\nCommands:\n"));

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "  %-9s%s\n", commands[i].name, _ (commands[i].summary));
  g_string_append_printf (
      text, "\n%s\n%s\n%s\n", _ ("Examples:"),
      "  rowmill read orders.avro\n"
      "  rowmill read orders/ --field id --field 'items[*].sku' -o items.csv\n"
      "  rowmill run nightly.json --param DAY=2024-05-01\n",
      _ ("“rowmill COMMAND --help” lists a command's flags, and “rowmill --version” gives the version."));
  return text;
}

static gboolean
dispatch (char **argv, GError **error)
{
  const char *names[G_N_ELEMENTS (commands) + 1] = { NULL };
  char *help_argv[] = { argv[1], (char *) "--help", NULL };
  g_autoptr (GString) text = NULL;

  if (g_str_equal (argv[0], "help") && argv[1] && !g_str_equal (argv[1], "help"))
    argv = help_argv;
  if (g_str_equal (argv[0], "--version"))
    text = g_string_new (PACKAGE " " PACKAGE_VERSION "\n");
  else if (g_strv_contains ((const char *[]){ "help", "--help", "-h", NULL }, argv[0]))
    text = new_help ();
  if (text)
    return cli_output_print (text, NULL, error);

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      if (g_str_equal (argv[0], commands[i].name))
        return commands[i].run (argv, error);
      names[i] = commands[i].name;
    }
  if (g_file_test (argv[0], G_FILE_TEST_IS_REGULAR))
    return mill_fail_quoting (
        error, _ ("%s is a file; put a command before it, such as read or run"), argv[0]);
  mill_fail_unknown (error, _ ("there is no command %s"), argv[0], names);
  return cli_point_to_help (NULL, error);
}

/* GLib would end the process by a signal. Outputs have no name yet, so they vanish. */
static void
exit_without_memory (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  if (strstr (message, "failed to allocate") == NULL)
    {
      g_log_default_handler (domain, level, message, NULL);
      return;
    }
  fprintf (stderr, "%s: %s\n", PACKAGE,
           _ ("there is not enough memory; fewer --threads need less"));
  _exit (EXIT_BAD_RUN);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* Only messages follow the locale: it changes no value. */
  setlocale (LC_MESSAGES, "");
  setlocale (LC_CTYPE, "");
  /* A closed pipe and a file size limit become errors of the write, so that outputs are tidied. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, exit_without_memory, NULL);
#ifdef __GLIBC__
  /* Giving each job's buffers back to the system took a quarter of the time on messages. */
  mallopt (M_MMAP_THRESHOLD, 4 * 1024 * 1024);
  mallopt (M_TRIM_THRESHOLD, 8 * 1024 * 1024);
#endif

  if (argc < 2)
    {
      g_autoptr (GString) help = new_help ();

      fputs (help->str, stderr);
      return EXIT_BAD_SETTINGS;
    }
  if (dispatch (argv + 1, &error) || g_error_matches (error, MILL_ERROR, MILL_ERROR_ENOUGH))
    return EXIT_SUCCESS;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    cli_watch_resend_signal ();
  cli_say ("%s", error->message);
  cli_watch_resend_signal ();
  return g_error_matches (error, MILL_ERROR, MILL_ERROR_SETTINGS) ? EXIT_BAD_SETTINGS
                                                                  : EXIT_BAD_RUN;
}
