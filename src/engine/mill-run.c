/* The run as its caller sees it. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <sched.h>

#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-run-extra.h"
#include "mill-run-private.h"
#include "mill-zone.h"

/* The incoming rows that a query sees. */
#define QUERY_SAMPLE_ROWS 100

static void
free_stage (gpointer data)
{
  MillStage *stage = data;

  g_clear_object (&stage->step);
  g_ptr_array_unref (stage->inputs);
  g_ptr_array_unref (stage->outputs);
  g_clear_pointer (&stage->input_layout, mill_layout_unref);
  g_clear_pointer (&stage->layout, mill_layout_unref);
  g_clear_pointer (&stage->reject_layout, mill_layout_unref);
  g_clear_pointer (&stage->rejects, mill_batch_unref);
  g_free (stage);
}

MillRun *
mill_run_new (const MillTransformation *transformation)
{
  g_return_val_if_fail (transformation, NULL);

  MillRun *run = g_atomic_rc_box_new0 (MillRun);

  run->graph = mill_transformation_copy (transformation);
  run->folder = run->graph->path ? g_path_get_dirname (run->graph->path) : NULL;
  run->variables = mill_variables_new (run->graph);
  run->literal_settings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->stages = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_stage);
  run->links = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_link_free);
  run->order = g_ptr_array_new ();
  run->warn = mill_run_print_warning;
  run->caps_warnings = TRUE;
  g_mutex_init (&run->report_lock);

  for (guint i = 0; i < run->graph->nodes->len; i++)
    {
      MillStage *stage = g_new0 (MillStage, 1);

      stage->run = run;
      stage->node = run->graph->nodes->pdata[i];
      stage->inputs = g_ptr_array_new ();
      stage->outputs = g_ptr_array_new ();
      g_hash_table_insert (run->stages, stage->node->name, stage);
    }
  return run;
}

MillRun *
mill_run_ref (MillRun *run)
{
  return g_atomic_rc_box_acquire (run);
}

static void
clear_run (gpointer data)
{
  MillRun *run = data;

  if (run->free_warn_data)
    run->free_warn_data (run->warn_data);
  g_mutex_clear (&run->report_lock);
  g_clear_pointer (&run->files, mill_run_files_free);
  g_ptr_array_unref (run->order);
  g_ptr_array_unref (run->links);
  g_hash_table_unref (run->stages);
  g_clear_pointer (&run->zone, g_time_zone_unref);
  g_hash_table_unref (run->literal_settings);
  mill_variables_free (run->variables);
  g_free (run->folder);
  mill_transformation_free (run->graph);
}

void
mill_run_unref (MillRun *run)
{
  g_atomic_rc_box_release_full (run, clear_run);
}

void
mill_run_set_variable (MillRun *run, const char *name, const char *value)
{
  g_return_if_fail (name && !run->has_begun);

  mill_variables_set (run->variables, name, value);
}

gboolean
mill_run_uses_variable (MillRun *run, const char *name)
{
  return mill_variables_is_used (run->variables, name);
}

void
mill_run_set_step (MillRun *run, const char *name, MillStep *step)
{
  MillStage *stage = g_hash_table_lookup (run->stages, name);

  g_return_if_fail (stage && !stage->step && !run->has_begun);

  stage->step = step;
}

void
mill_run_keep_literal (MillRun *run, const char *setting)
{
  if (setting)
    g_hash_table_add (run->literal_settings, g_strdup (setting));
  else
    run->is_all_literal = TRUE;
}

void
mill_run_hide_step_names (MillRun *run)
{
  run->hides_step_names = TRUE;
}

void
mill_run_set_n_threads (MillRun *run, guint n_threads)
{
  g_return_if_fail (!run->has_begun);

  run->n_threads = n_threads;
}

gboolean
mill_run_set_timezone (MillRun *run, const char *name, GError **error)
{
  GTimeZone *zone = mill_zone_new (name, error);

  if (!zone)
    return FALSE;
  g_clear_pointer (&run->zone, g_time_zone_unref);
  run->zone = zone;
  return TRUE;
}

gboolean
mill_run_fail (MillRun *run, MillStage *stage, GError *error)
{
  if (run->error)
    {
      g_clear_error (&error);
      return FALSE;
    }

  if (!error)
    error = g_error_new (MILL_ERROR, MILL_ERROR_FAILED, _ ("the step failed and gave no reason"));
  if (stage && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      if (!run->hides_step_names)
        mill_fail_at (&error, stage->node->name);
      run->failed_step = stage->node->name;
    }
  run->error = error;
  return FALSE;
}

/* The cores that this process may use, which GLib 2.74 does not look at. */
static guint
count_cores (void)
{
  cpu_set_t cores;

  if (sched_getaffinity (0, sizeof cores, &cores) == 0)
    return (guint) CPU_COUNT (&cores);
  return g_get_num_processors ();
}

static gboolean
begin (MillRun *run, MillMode mode, const char *target, GCancellable *cancellable)
{
  GError *error = NULL;

  run->has_begun = TRUE;
  run->mode = mode;
  run->cancellable = cancellable;
  if (run->n_threads == 0)
    run->n_threads = count_cores ();

  if (!run->zone && !mill_run_set_timezone (run, run->graph->timezone, &error))
    {
      mill_fail_at (&error, "timezone");
      return mill_run_fail (run, NULL, error);
    }
  if (target && !mill_graph_require_node (run->graph, target, &error))
    return mill_run_fail (run, NULL, error);
  run->target = target ? g_hash_table_lookup (run->stages, target) : NULL;
  return mill_run_plan (run);
}

static gboolean
end (MillRun *run, GError **error)
{
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (stage->methods && stage->methods->stop)
        stage->methods->stop (stage->step);
      g_clear_object (&stage->step);
      mill_stage_finish_reports (stage);
    }

  g_clear_pointer (&run->files, mill_run_files_free);
  run->cancellable = NULL;
  if (!run->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&run->error));
  return FALSE;
}

gboolean
mill_run_execute (MillRun *run, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (!run->has_begun, FALSE);

  if (begin (run, MILL_MODE_EXECUTE, NULL, cancellable))
    mill_run_drive (run);
  return end (run, error);
}

gboolean
mill_run_read (MillRun *run,
               const char *step,
               MillBatchFunc func,
               gpointer user_data,
               GCancellable *cancellable,
               GError **error)
{
  g_return_val_if_fail (!run->has_begun && step && func, FALSE);

  run->sink = func;
  run->sink_data = user_data;
  if (begin (run, MILL_MODE_OUTPUT, step, cancellable))
    mill_run_drive (run);
  return end (run, error);
}

typedef struct
{
  MillBatch *rows;
  gsize max_rows;
} Sample;

static gboolean
add_to_sample (MillBatch *batch, gpointer user_data, GError **error)
{
  Sample *sample = user_data;
  gsize n_rows;

  if (!sample->rows)
    sample->rows = mill_batch_new (batch->layout);
  else if (sample->rows->n_rows > 0
           && mill_batch_get_size_bytes (sample->rows) + mill_batch_get_size_bytes (batch)
                  > MILL_LIMIT_BLOCK_BYTES)
    return mill_fail (error, _ ("a preview holds at most %lld bytes; ask for fewer rows"),
                      MILL_LIMIT_BLOCK_BYTES);

  n_rows = MIN (batch->n_rows, sample->max_rows - sample->rows->n_rows);
  for (guint i = 0; n_rows > 0 && i < batch->n_columns; i++)
    mill_column_append_range (sample->rows->columns[i], batch->columns[i], 0, n_rows);
  sample->rows->n_rows += n_rows;
  if (sample->rows->n_rows < sample->max_rows)
    return TRUE;
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_ENOUGH, "the preview has its rows");
  return FALSE;
}

/* The result is NULL for a query of a step that no hop leads to. */
static MillBatch *
take_sample (MillRun *run,
             MillMode mode,
             const char *step,
             gsize max_rows,
             GCancellable *cancellable)
{
  Sample sample = { NULL, max_rows };

  run->sink = add_to_sample;
  run->sink_data = &sample;
  if (begin (run, mode, step, cancellable)
      && (mode != MILL_MODE_QUERY || run->target->inputs->len > 0))
    mill_run_drive (run);
  run->sink = NULL;
  run->sink_data = NULL;
  return sample.rows;
}

MillBatch *
mill_run_preview (MillRun *run,
                  const char *step,
                  gsize max_rows,
                  GCancellable *cancellable,
                  GError **error)
{
  g_return_val_if_fail (!run->has_begun && step, NULL);

  g_autoptr (MillBatch) rows = take_sample (run, MILL_MODE_OUTPUT, step, max_rows, cancellable);

  return end (run, error) ? g_steal_pointer (&rows) : NULL;
}

MillBatch *
mill_run_preview_input (MillRun *run,
                        const char *step,
                        gsize max_rows,
                        GCancellable *cancellable,
                        GError **error)
{
  g_return_val_if_fail (!run->has_begun && step, NULL);

  g_autoptr (MillBatch) rows = take_sample (run, MILL_MODE_INPUT, step, max_rows, cancellable);

  return end (run, error) ? g_steal_pointer (&rows) : NULL;
}

MillTable *
mill_run_query (MillRun *run,
                const char *step,
                const char *name,
                const char *argument,
                GCancellable *cancellable,
                GError **error)
{
  g_return_val_if_fail (!run->has_begun && step && name, NULL);

  g_autoptr (MillBatch) sample
      = take_sample (run, MILL_MODE_QUERY, step, QUERY_SAMPLE_ROWS, cancellable);
  g_autoptr (MillTable) answer = NULL;

  if (!run->error)
    {
      MillStage *stage = run->target;
      const MillStepClass *step_class = MILL_STEP_GET_CLASS (stage->step);
      GError *fault = NULL;

      stage->methods = step_class;
      if (step_class->query)
        answer = step_class->query (stage->step, name, argument ? argument : "", sample,
                                    cancellable, &fault);
      if (!answer && !fault)
        mill_fail_quoting (&fault, _ ("this step has no answer to the query %s"), name);
      if (!answer)
        mill_run_fail (run, stage, fault);
    }
  return end (run, error) ? g_steal_pointer (&answer) : NULL;
}

guint64
mill_run_get_count (MillRun *run, const char *step, MillCount count)
{
  g_return_val_if_fail (step && count <= MILL_COUNT_REJECTED, 0);

  const MillStage *stage = g_hash_table_lookup (run->stages, step);

  return stage ? stage->counts[count] : 0;
}

double
mill_run_get_progress (MillRun *run)
{
  GHashTableIter iter;
  gpointer value;
  double sum = 0;
  guint n_sources = 0;

  g_hash_table_iter_init (&iter, run->stages);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    {
      const MillStage *stage = value;
      const double progress = stage->progress;

      if (!stage->is_source)
        continue;
      if (progress < 0)
        return -1;
      sum += progress;
      n_sources++;
    }
  return n_sources > 0 ? sum / n_sources : -1;
}

const char *
mill_run_get_failed_step (MillRun *run)
{
  return run->failed_step;
}

gboolean
mill_run_finish (MillRun *run)
{
  if (!run->has_checkpoints)
    return FALSE;
  run->should_finish = TRUE;
  return TRUE;
}
