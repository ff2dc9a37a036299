/* Everything that is checked before a row moves. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-message.h"
#include "mill-plugin.h"
#include "mill-run-extra.h"
#include "mill-run-private.h"

static MillStage *
get_stage (MillRun *run, const char *name)
{
  return g_hash_table_lookup (run->stages, name);
}

/* A disabled hop switches off whatever depends on it: a step whose every incoming hop is disabled
 * or comes from such a step, and a source whose every hop is disabled. */
static gboolean
is_switched_off (MillStage *stage)
{
  const GPtrArray *hops = stage->run->graph->hops;
  gboolean has_in = FALSE, has_out = FALSE, has_live_out = FALSE;

  for (guint i = 0; i < hops->len; i++)
    {
      const MillHop *hop = hops->pdata[i];

      has_in |= g_str_equal (hop->to, stage->node->name);
      if (g_str_equal (hop->from, stage->node->name))
        {
          has_out = TRUE;
          has_live_out |= !hop->is_disabled;
        }
    }
  if (has_in)
    return stage->inputs->len == 0;
  return has_out && !has_live_out && stage != stage->run->target;
}

static void
link_outputs (MillStage *stage)
{
  MillRun *run = stage->run;

  for (guint i = 0; i < run->graph->hops->len; i++)
    {
      const MillHop *hop = run->graph->hops->pdata[i];
      MillLink *link;

      if (hop->is_disabled || !g_str_equal (hop->from, stage->node->name))
        continue;
      link = g_new (MillLink, 1);
      *link = (MillLink){ .hop = hop, .from = stage, .to = get_stage (run, hop->to) };
      g_ptr_array_add (run->links, link);
      g_ptr_array_add (link->to->inputs, link);
      if (hop->is_error)
        stage->error_link = link;
      else
        g_ptr_array_add (stage->outputs, link);
    }
}

static gboolean
leads_to_active_stage (const MillStage *stage)
{
  for (guint i = 0; i < stage->outputs->len; i++)
    if (((const MillLink *) stage->outputs->pdata[i])->to->role != MILL_STAGE_UNUSED)
      return TRUE;
  return stage->error_link && stage->error_link->to->role != MILL_STAGE_UNUSED;
}

/* A stage that only follows the active ones keeps its links, so that the steps before it act as
 * they would in a whole run. */
static void
pick_stages (MillRun *run, const GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++)
    {
      MillStage *stage = get_stage (run, ((const MillNode *) nodes->pdata[i])->name);

      if (!is_switched_off (stage))
        link_outputs (stage);
    }

  for (guint i = nodes->len; i-- > 0;)
    {
      MillStage *stage = get_stage (run, ((const MillNode *) nodes->pdata[i])->name);
      const gboolean is_active = run->target ? stage == run->target || leads_to_active_stage (stage)
                                             : !is_switched_off (stage);

      stage->role = is_active ? MILL_STAGE_RUNS : MILL_STAGE_UNUSED;
      stage->has_enough = !is_active;
      if (is_active)
        g_ptr_array_insert (run->order, 0, stage);
    }
}

static gboolean
should_bypass (const MillStage *stage)
{
  const MillRun *run = stage->run;
  g_autoptr (MillStep) step = NULL;

  if (run->mode == MILL_MODE_EXECUTE)
    return FALSE;
  if (stage == run->target && run->mode != MILL_MODE_OUTPUT)
    return TRUE;
  step = stage->step ? g_object_ref (stage->step)
                     : mill_plugin_new_step (stage->node->step_id, NULL);
  return step && (mill_step_get_info (step)->flags & MILL_STEP_WRITES);
}

static gboolean
check_supported (MillRun *run)
{
  g_autoptr (GString) list = g_string_new (NULL);
  GError *error = NULL;

  for (guint i = 0; i < run->graph->nodes->len; i++)
    {
      const MillNode *node = run->graph->nodes->pdata[i];
      const MillStage *stage = get_stage (run, node->name);

      for (guint j = 0; stage->role == MILL_STAGE_RUNS && j < node->unsupported->len; j++)
        {
          g_autofree char *line
              = g_strconcat (node->name, ": ", (char *) node->unsupported->pdata[j], NULL);
          g_autofree char *escaped = mill_message_escape (line, -1);

          g_string_append_printf (list, "\n  %s", escaped);
          if (!run->failed_step)
            run->failed_step = node->name;
        }
    }
  if (list->len == 0)
    return TRUE;
  mill_fail (&error, _ ("the transformation needs what Rowmill does not have:%s"), list->str);
  return mill_run_fail (run, NULL, error);
}

static gboolean
make_step (MillStage *stage, gboolean must_be_complete, GError **error)
{
  if (!stage->step && !(stage->step = mill_node_new_step (stage->node, error)))
    return FALSE;
  mill_step_set_stage (stage->step, stage);
  return mill_stage_prepare_settings (stage, must_be_complete, error);
}

static gboolean
check_stage (MillStage *stage, GError **error)
{
  const gboolean has_input = stage->inputs->len > 0;
  const MillStepClass *step_class;

  if (stage == stage->run->target && stage->run->mode == MILL_MODE_QUERY)
    return make_step (stage, FALSE, error);
  if (is_switched_off (stage))
    return mill_fail (error, _ ("a disabled hop keeps all rows from this step"));
  if (stage->role == MILL_STAGE_BYPASSED)
    return has_input || mill_fail (error, _ ("no hop leads to this step"));
  if (!make_step (stage, TRUE, error))
    return FALSE;

  step_class = MILL_STEP_GET_CLASS (stage->step);
  if (has_input && !step_class->process)
    return mill_fail (error, _ ("this step takes no input, but a hop leads to it"));
  if (!has_input && !step_class->produce)
    return mill_fail (error, _ ("this step needs input, but no hop leads to it"));
  stage->is_source = !has_input;
  return !step_class->check || step_class->check (stage->step, error);
}

gboolean
mill_run_plan (MillRun *run)
{
  GError *error = NULL;
  g_autoptr (GPtrArray) nodes = mill_graph_sort_nodes (run->graph, &error);

  if (!nodes)
    return mill_run_fail (run, NULL, error);
  pick_stages (run, nodes);
  if (run->order->len == 0)
    {
      mill_fail (&error, _ ("the transformation has no step to run"));
      return mill_run_fail (run, NULL, error);
    }

  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      if (should_bypass (stage))
        stage->role = MILL_STAGE_BYPASSED;
    }
  if (!check_supported (run))
    return FALSE;
  for (guint i = 0; i < run->order->len; i++)
    if (!check_stage (run->order->pdata[i], &error))
      return mill_run_fail (run, run->order->pdata[i], error);
  return mill_run_check_files (run);
}

void
mill_run_check_steps (MillRun *run, MillWarningFunc func, gpointer user_data)
{
  g_autoptr (GPtrArray) nodes = mill_graph_sort_nodes (run->graph, NULL);

  if (nodes)
    pick_stages (run, nodes);
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];
      g_autoptr (GError) error = NULL;

      if (!check_stage (stage, &error) && error)
        func (stage->node->name, error->message, user_data);
    }
}
