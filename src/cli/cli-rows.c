/* Prints rows that the command already has, as it prints any others. */

#include "config.h"

#include "cli.h"
#include "mill-callback-step.h"
#include "mill-run-extra.h"

#define STEP_NAME "rows"

gboolean
cli_rows_print (CliJob *job, MillBatch *rows, GError **error)
{
  g_autoptr (MillTransformation) before = job->graph;
  g_autoptr (MillRun) run = NULL;

  job->names_steps = FALSE;
  job->graph = mill_transformation_new ();
  job->graph->timezone = g_strdup (before->timezone);
  mill_graph_add_node (job->graph, STEP_NAME, "");
  if (!cli_output_add_step (job, STEP_NAME, NULL, error) || !(run = cli_job_new_run (job, error)))
    return FALSE;
  mill_run_set_step (run, STEP_NAME, mill_callback_step_new_for_batch (rows));
  mill_run_execute (run, cli_job_begin (job, run, FALSE), error);
  return cli_job_end (job, run, error);
}
