#include "config.h"

#include <glib/gi18n-lib.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-message.h"
#include "mill-step-settings.h"

void
cli_flags_add (CliJob *job, const GOptionEntry *entry)
{
  g_array_append_vals (job->flags, entry, 1);
}

void
cli_flags_add_text (CliJob *job,
                    const char *name,
                    char **value,
                    const char *placeholder,
                    const char *help)
{
  cli_flags_add (job,
                 &(GOptionEntry){ name, 0, 0, G_OPTION_ARG_FILENAME, value, help, placeholder });
}

void
cli_flags_add_list (CliJob *job,
                    const char *name,
                    GStrv *values,
                    const char *placeholder,
                    const char *help)
{
  cli_flags_add (
      job, &(GOptionEntry){ name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, values, help, placeholder });
}

void
cli_flags_add_for_run (CliJob *job, const char *variable_flag)
{
  cli_flags_add_list (job, variable_flag, &job->variables, _ ("NAME=VALUE"),
                      _ ("The value of ${NAME}. May be repeated."));
  cli_flags_add_text (job, "timezone", &job->timezone, _ ("ZONE"),
                      _ ("The zone of instants as text, such as Europe/Berlin."));
  cli_flags_add_text (job, "threads", &job->threads, "N",
                      _ ("The number of threads. The default is one for each core."));
}

gboolean
cli_point_to_help (const char *command, GError **error)
{
  g_autoptr (GError) fault = g_steal_pointer (error);
  g_autofree char *line = g_strjoin (" ", PACKAGE, command, NULL);

  return mill_fail (error, _ ("%s\nSee “%s --help”."), fault->message, line);
}

static gboolean
fail_to_parse (const CliJob *job, char **argv, const GError *fault, GError **error)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new_null_terminated (job->flags->len, g_free, TRUE);

  for (guint i = 0; i < job->flags->len; i++)
    g_ptr_array_add (
        known, g_strconcat ("--", g_array_index (job->flags, GOptionEntry, i).long_name, NULL));

  /* GLib's message ends with the word that it does not know. */
  for (char **word = argv; fault->code == G_OPTION_ERROR_UNKNOWN_OPTION && *word; word++)
    if (**word == '-' && (*word)[1] && g_str_has_suffix (fault->message, *word))
      {
        g_autofree char *flag = g_strndup (*word, strcspn (*word, "="));

        return mill_fail_unknown (error, _ ("there is no flag %s"), flag,
                                  (const char *const *) known->pdata);
      }
  return mill_fail (error, "%s", fault->message);
}

gboolean
cli_flags_parse (CliJob *job,
                 char **argv,
                 const char *usage,
                 const char *summary,
                 const char *examples,
                 GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (usage);
  g_autofree char *program = g_strconcat (PACKAGE " ", argv[0], NULL);
  g_autofree char *description = g_strconcat (_ ("Examples:"), "\n", examples, NULL);
  g_auto (GStrv) words = g_strdupv (argv);
  g_autoptr (GError) fault = NULL;

  cli_flags_add_list (job, G_OPTION_REMAINING, &job->arguments, NULL, NULL);
  g_set_prgname (program);
  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  g_option_context_add_main_entries (context, (GOptionEntry *) (gpointer) job->flags->data, NULL);
  if (!g_option_context_parse_strv (context, &words, &fault))
    {
      fail_to_parse (job, argv, fault, error);
      return cli_point_to_help (argv[0], error);
    }

  if (!job->arguments)
    job->arguments = g_new0 (char *, 1);
  return TRUE;
}

gboolean
cli_flags_parse_number (const char *flag,
                        const char *text,
                        guint64 maximum,
                        guint64 *value,
                        GError **error)
{
  g_autofree char *quoted = NULL;

  if (!text || g_ascii_string_to_unsigned (text, 10, 0, maximum, value, NULL))
    return TRUE;
  quoted = mill_message_quote (text, -1);
  return mill_fail (error, _ ("%s: %s is not a whole number from 0 to %llu"), flag, quoted,
                    (unsigned long long) maximum);
}

gboolean
cli_flags_check_secret (const char *text, GError **error)
{
  return mill_setting_is_reference (text)
         || mill_fail (
             error,
             _ ("other users can see a command line; put the secret in the environment, and give '${NAME}' here"));
}

gboolean
cli_flags_require_source (const CliJob *job, GError **error)
{
  return *job->arguments
         || mill_fail (
             error, _ ("name a source: a file, a folder, a glob, a URL, or - for standard input"));
}
