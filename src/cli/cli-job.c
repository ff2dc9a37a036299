#include "config.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "mill-fail.h"
#include "mill-json.h"
#include "mill-message.h"
#include "mill-run-extra.h"
#include "mill-step-settings.h"

#define MAX_THREADS 1024

CliJob *
cli_job_new (void)
{
  CliJob *job = g_new0 (CliJob, 1);

  job->graph = mill_transformation_new ();
  job->flags = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  job->literals = g_ptr_array_new_with_free_func (g_free);
  return job;
}

void
cli_job_free (CliJob *job)
{
  mill_transformation_free (job->graph);
  g_strfreev (job->arguments);
  g_strfreev (job->variables);
  g_free (job->timezone);
  g_free (job->threads);
  g_free (job->to);
  g_free (job->output);
  g_free (job->codec);
  g_free (job->output_schema);
  g_array_unref (job->flags);
  g_ptr_array_unref (job->literals);
  g_free (job);
}

gboolean
cli_job_set_location (CliJob *job,
                      MillStep *step,
                      const char *setting,
                      const char *location,
                      GError **error)
{
  if (!*location)
    return mill_fail (error, _ ("a file's name cannot be empty"));
  g_ptr_array_add (job->literals, g_strdup (setting));
  return mill_step_set_from_text (step, setting, location, error);
}

static gboolean
set_variables (MillRun *run, char **pairs, GError **error)
{
  for (; pairs && *pairs; pairs++)
    {
      const char *equals = strchr (*pairs, '=');
      g_autofree char *name = NULL;

      if (!equals || equals == *pairs)
        return mill_fail_quoting (error, _ ("%s is not of the form NAME=VALUE"), *pairs);
      name = g_strndup (*pairs, (gsize) (equals - *pairs));
      mill_run_set_variable (run, name, equals + 1);
    }
  return TRUE;
}

static void
warn (const char *step, const char *message, gpointer user_data)
{
  const CliJob *job = user_data;
  g_autofree char *line = job->names_steps ? g_strconcat (step, ": ", message, NULL) : NULL;
  g_autofree char *escaped = mill_message_escape (line ? line : message, -1);

  cli_say (_ ("warning: %s"), escaped);
}

MillRun *
cli_job_new_run (CliJob *job, GError **error)
{
  g_autoptr (MillRun) run = mill_run_new (job->graph);
  guint64 n_threads = 0;

  if (!set_variables (run, job->variables, error)
      || !cli_flags_parse_number ("--threads", job->threads, MAX_THREADS, &n_threads, error))
    return NULL;
  if (job->timezone && !mill_run_set_timezone (run, job->timezone, error))
    {
      mill_fail_at (error, "--timezone");
      return NULL;
    }
  for (guint i = 0; i < job->literals->len; i++)
    mill_run_keep_literal (run, job->literals->pdata[i]);
  if (!job->names_steps)
    mill_run_hide_step_names (run);
  mill_run_set_n_threads (run, (guint) n_threads);
  mill_run_set_warning_func (run, warn, job, NULL);
  mill_run_cap_warnings (run);
  return g_steal_pointer (&run);
}

static void
note_file (const MillSetting *setting, JsonNode *value, gpointer user_data)
{
  *(gboolean *) user_data = g_strcmp0 (mill_json_get_string (value), "-") != 0;
}

/* Rows on a terminal, or on their way to a pager, would get mixed up with a progress bar. */
static gboolean
may_show_rows (const MillTransformation *graph)
{
  struct stat out;

  if (!isatty (STDOUT_FILENO) && fstat (STDOUT_FILENO, &out) == 0 && !S_ISFIFO (out.st_mode))
    return FALSE;
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      g_autoptr (MillStep) step = mill_node_new_step (graph->nodes->pdata[i], NULL);
      gboolean writes_file = FALSE;

      mill_node_foreach_value (graph->nodes->pdata[i], MILL_SETTING_OUTPUT_LOCATION, note_file,
                               &writes_file);
      if (step && (mill_step_get_info (step)->flags & MILL_STEP_WRITES) && !writes_file)
        return TRUE;
    }
  return FALSE;
}

GCancellable *
cli_job_begin (CliJob *job, MillRun *run, gboolean may_show_progress)
{
  g_autoptr (GPtrArray) order = NULL;

  if (may_show_progress && isatty (STDERR_FILENO) && !may_show_rows (job->graph))
    order = mill_graph_sort_nodes (job->graph, NULL);
  return cli_watch_start (run, order && order->len ? ((MillNode *) order->pdata[0])->name : NULL);
}

gboolean
cli_job_end (CliJob *job, MillRun *run, GError **error)
{
  cli_watch_stop ();

  /* Only a run that got to its end has asked for all that it needs. */
  for (char **pair = job->variables; !*error && job->names_steps && pair && *pair; pair++)
    {
      g_autofree char *name = g_strndup (*pair, strcspn (*pair, "="));
      g_autofree char *quoted = mill_message_quote (name, -1);

      if (!mill_run_uses_variable (run, name))
        cli_say (_ ("warning: the parameter %s is not declared, and no step that ran uses it"),
                 quoted);
    }
  return !*error;
}

gboolean
cli_job_execute (CliJob *job, GError **error)
{
  g_autoptr (MillRun) run = cli_job_new_run (job, error);

  if (!run)
    return FALSE;
  mill_run_execute (run, cli_job_begin (job, run, TRUE), error);
  return cli_job_end (job, run, error);
}
