/* An embedded step's run: a transformation in which the caller stands before and after the step. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-arrow-import.h"
#include "mill-callback-step.h"
#include "mill-embed-private.h"
#include "mill-fail.h"
#include "mill-json.h"
#include "mill-limits.h"
#include "mill-location.h"
#include "mill-message.h"
#include "mill-plugin.h"
#include "mill-run-extra.h"

/* The run waits once either is reached. */
#define MAX_QUEUED_BATCHES 16
#define MAX_QUEUED_BYTES (8 * MILL_BATCH_BYTES)

#define MAX_THREADS 1024

/* No step has a blank in its id, which is its name here. */
#define INPUT "incoming rows"
#define ROWS "outgoing rows"
#define REJECTS "rejected rows"

/* Returns FALSE once the input has ended. *@batch is NULL for a flush. */
static gboolean
take_input (MillEmbed *embed, MillBatch **batch)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);

  while (embed->inputs.length == 0 && !embed->has_all_input
         && !g_cancellable_is_cancelled (embed->cancellable))
    {
      embed->waits_for_input = TRUE;
      g_cond_broadcast (&embed->changed);
      g_cond_wait (&embed->changed, &embed->lock);
      embed->waits_for_input = FALSE;
    }
  if (embed->inputs.length == 0)
    return FALSE;
  *batch = g_queue_pop_head (&embed->inputs);
  return TRUE;
}

static gboolean
emit_input (MillStep *step, gpointer data, GError **error)
{
  MillEmbed *embed = data;

  for (MillBatch *next; take_input (embed, &next);)
    {
      g_autoptr (MillBatch) batch = next;

      if (batch ? !mill_step_emit (step, batch, error) : !mill_step_flush_run (step, error))
        return FALSE;
    }
  return !g_cancellable_set_error_if_cancelled (embed->cancellable, error);
}

/* A caller that waits for the columns pulls nothing, so the run must get that far. */
static gboolean
has_room (const MillEmbed *embed)
{
  return !embed->is_described
         || (embed->wants_rows && embed->outputs.length < MAX_QUEUED_BATCHES
             && embed->output_bytes < MAX_QUEUED_BYTES);
}

static gboolean
add_output (MillEmbed *embed, MillBatch *batch, gboolean is_rejects, GError **error)
{
  MillLayout **layout = is_rejects ? &embed->reject_layout : &embed->layout;

  g_mutex_lock (&embed->lock);
  if (!*layout)
    *layout = mill_layout_ref (batch->layout);
  embed->is_described
      = embed->layout && (embed->reject_layout || !(embed->flags & MILL_EMBED_ERROR_HOP));
  if (batch->n_rows > 0 && !embed->error)
    {
      const MillEmbedOutput output = { mill_batch_ref (batch), is_rejects };

      g_queue_push_tail (&embed->outputs, g_memdup2 (&output, sizeof output));
      embed->output_bytes += mill_batch_get_size_bytes (batch);
    }
  g_cond_broadcast (&embed->changed);
  while (!has_room (embed) && !g_cancellable_is_cancelled (embed->cancellable))
    g_cond_wait (&embed->changed, &embed->lock);
  g_mutex_unlock (&embed->lock);
  return !g_cancellable_set_error_if_cancelled (embed->cancellable, error);
}

static gboolean
add_rows (MillBatch *emitted, gpointer data, GError **error)
{
  MillEmbed *embed = data;
  MillStage *stage = g_hash_table_lookup (embed->run->stages, embed->step_name);
  g_autoptr (MillBatch) batch
      = (embed->flags & MILL_EMBED_ANY_VALUE)
            ? mill_batch_ref (emitted)
            : mill_embed_fit_batch (stage, emitted, (embed->flags & MILL_EMBED_ERROR_HOP) != 0,
                                    error);

  return batch && add_output (embed, batch, FALSE, error);
}

static gboolean
add_rejects (MillBatch *batch, gpointer data, GError **error)
{
  return add_output (data, batch, TRUE, error);
}

static void
add_warning (const char *step, const char *message, gpointer data)
{
  MillEmbed *embed = data;

  g_mutex_lock (&embed->lock);
  g_queue_push_tail (&embed->warnings, mill_message_escape (message, -1));
  g_mutex_unlock (&embed->lock);
}

static gboolean
load_settings (MillStep *step, const MillEmbedOptions *options, GError **error)
{
  const char *text = options->settings ?: "{}";
  g_autoptr (JsonNode) settings = mill_json_parse (text, strlen (text), error);

  if (!settings)
    return mill_fail_at (error, "settings");
  if (!JSON_NODE_HOLDS_OBJECT (settings))
    return mill_fail (error, _ ("the settings must be a JSON object"));
  if (!mill_step_load_settings (step, json_node_get_object (settings), error))
    return FALSE;
  for (const char *const *pair = options->literals; pair && pair[0] && pair[1]; pair += 2)
    if (!mill_step_set_from_text (step, pair[0], pair[1], error))
      return FALSE;
  return TRUE;
}

static MillRun *
new_run (MillEmbed *embed, MillStep *step)
{
  g_autoptr (MillTransformation) graph = mill_transformation_new ();
  const gboolean has_error_hop = (embed->flags & MILL_EMBED_ERROR_HOP) != 0;
  const char *name = embed->step_name;

  mill_graph_add_node (graph, name, embed->info->id);
  mill_graph_add_node (graph, ROWS, "");
  mill_graph_add_hop (graph, name, ROWS);
  if (embed->importer)
    {
      mill_graph_add_node (graph, INPUT, "");
      mill_graph_add_hop (graph, INPUT, name);
    }
  if (has_error_hop)
    {
      mill_graph_add_node (graph, REJECTS, "");
      mill_graph_add_hop (graph, name, REJECTS)->is_error = TRUE;
    }

  MillRun *run = mill_run_new (graph);

  mill_run_set_step (run, name, g_object_ref (step));
  mill_run_set_step (run, ROWS, mill_callback_step_new_sink (add_rows, embed));
  if (embed->importer)
    mill_run_set_step (run, INPUT,
                       mill_callback_step_new_source (
                           mill_arrow_importer_get_layout (embed->importer), emit_input, embed));
  if (has_error_hop)
    mill_run_set_step (run, REJECTS, mill_callback_step_new_sink (add_rejects, embed));
  return run;
}

static gboolean
set_up_run (MillEmbed *embed, const MillEmbedOptions *options, GError **error)
{
  MillRun *run = embed->run;

  mill_run_hide_step_names (run);
  mill_run_set_warning_func (run, add_warning, embed, NULL);
  mill_run_cap_warnings (run);
  if (embed->flags & MILL_EMBED_LITERAL_SETTINGS)
    mill_run_keep_literal (run, NULL);
  for (const char *const *pair = options->literals; pair && pair[0] && pair[1]; pair += 2)
    mill_run_keep_literal (run, pair[0]);
  for (const char *const *pair = options->variables; pair && pair[0] && pair[1]; pair += 2)
    mill_run_set_variable (run, pair[0], pair[1]);

  if (options->n_threads > MAX_THREADS)
    return mill_fail (error, _ ("threads: %u is more than %d"), options->n_threads, MAX_THREADS);
  mill_run_set_n_threads (run, options->n_threads);
  return mill_run_set_timezone (run, options->timezone, error) || mill_fail_at (error, "timezone");
}

gboolean
mill_embed_set_up (MillEmbed *embed, const MillEmbedOptions *options, GError **error)
{
  g_autoptr (MillStep) step = NULL;

  if (!options || options->size != sizeof *options)
    return mill_fail (error, _ ("the size of the options is not one that this Rowmill knows"));
  if (!(step = mill_plugin_new_step (options->step ?: "", error)))
    return FALSE;
  embed->info = mill_step_get_info (step);
  embed->step_name = g_strdup (embed->info->id);
  embed->flags = options->flags;
  if (!load_settings (step, options, error)
      || (options->input && !(embed->importer = mill_arrow_importer_new (options->input, error))))
    return FALSE;

  if (options->files)
    {
      if (!options->files->open || !options->files->read)
        return mill_fail (error, _ ("the callbacks for files need both open and read"));
      mill_embed_attach_files (embed, options->files, options->files_data);
    }
  embed->run = new_run (embed, step);
  return set_up_run (embed, options, error);
}

gboolean
mill_embed_task_execute (MillEmbed *embed, GError **error)
{
  return mill_run_execute (embed->run, embed->cancellable, error);
}

gboolean
mill_embed_task_read (MillEmbed *embed, GError **error)
{
  return mill_run_read (embed->run, embed->step_name, add_rows, embed, embed->cancellable, error);
}

gboolean
mill_embed_task_query (MillEmbed *embed, GError **error)
{
  g_autoptr (MillTable) answer = mill_run_query (embed->run, embed->step_name, embed->query,
                                                 embed->argument, embed->cancellable, error);

  embed->answer = answer ? mill_embed_print_table (answer) : NULL;
  return answer != NULL;
}

/* JSON cannot hold a path that is not UTF-8, but it can hold that path's URL. */
static char *
dup_utf8_location (const char *location)
{
  if (g_utf8_validate (location, -1, NULL))
    return g_strdup (location);
  if (mill_location_is_remote (location))
    return g_utf8_make_valid (location, -1);

  g_autofree char *path = g_canonicalize_filename (location, NULL);

  return g_filename_to_uri (path, NULL, NULL);
}

gboolean
mill_embed_task_list_files (MillEmbed *embed, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (MillTable) answer = mill_table_new ();
  g_autoptr (GPtrArray) unread = g_ptr_array_new_with_free_func (g_free);

  if (!mill_location_expand_table (embed->argument, files, unread, embed->cancellable, error))
    return FALSE;
  for (guint i = 0; i < files->len; i++)
    {
      g_autoptr (MillSource) file = mill_source_open (files->pdata[i], embed->cancellable, error);

      if (!file)
        return FALSE;

      g_autofree char *location = dup_utf8_location (files->pdata[i]);
      g_autofree char *name = mill_location_dup_display_name (location);
      g_autofree char *size
          = g_strdup_printf ("%" G_GINT64_FORMAT, mill_source_get_size_bytes (file));

      mill_table_add (answer, "location", location, "name", name, "size", size, NULL);
    }
  embed->answer = mill_embed_print_table (answer);
  return TRUE;
}
