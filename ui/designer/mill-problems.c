#include "config.h"

#include "mill-problems.h"

#include "mill-edit.h"
#include "mill-json.h"
#include "mill-location.h"
#include "mill-run-extra.h"

typedef struct
{
  const MillTransformation *graph;
  gboolean lists_files;
  gboolean is_local;
} Inputs;

static void
add_problem (const char *step, const char *message, gpointer problems)
{
  g_hash_table_insert (problems, g_strdup (step), g_strdup (message));
}

static void
ignore_warning (const char *step, const char *message, gpointer unused)
{
}

/* Looking into a pipe or standard input would use it up. A file that is missing does no harm.
 * A setting that names a single file brings further settings, among which may be a URL. */
static void
judge_location (const MillSetting *setting, JsonNode *value, gpointer data)
{
  Inputs *inputs = data;
  const char *text = mill_json_get_string (value);
  g_autofree char *folder = inputs->graph->path ? g_path_get_dirname (inputs->graph->path) : NULL;
  g_autofree char *path = mill_location_resolve (text ? text : "", folder);

  inputs->lists_files |= setting->kind == MILL_SETTING_LIST;
  inputs->is_local &= setting->kind == MILL_SETTING_LIST && !g_str_equal (path, "-")
                      && strchr (path, ':') == NULL
                      && (g_file_test (path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)
                          || !g_file_test (path, G_FILE_TEST_EXISTS));
}

static gboolean
takes_locations (const MillStepInfo *info)
{
  for (const MillSetting *setting = info->settings; setting && setting->name; setting++)
    if (setting->flags & MILL_SETTING_INPUT_LOCATION)
      return TRUE;
  return FALSE;
}

/* Merely opening a transformation must not reach the network. So a step is asked for its columns
 * only if it reads a list of local files, or takes no location and gets rows from such steps. A URL
 * or a variable anywhere in its settings rules it out. */
static gboolean
may_describe (const MillTransformation *graph, const MillNode *node, GHashTable *described)
{
  const MillStepInfo *info = mill_edit_find_info (node->step_id);
  g_autoptr (JsonNode) settings = json_node_init_object (json_node_alloc (), node->settings);
  g_autofree char *text = mill_json_print (settings);
  Inputs inputs = { graph, FALSE, TRUE };
  gboolean has_input = FALSE;

  if (info == NULL || (info->flags & MILL_STEP_WRITES) || node->unsupported->len > 0
      || g_regex_match_simple (":/|\\$\\{|%%", text, G_REGEX_RAW, 0))
    return FALSE;
  for (guint i = 0; i < graph->hops->len; i++)
    {
      const MillHop *hop = graph->hops->pdata[i];

      if (!g_str_equal (hop->to, node->name))
        continue;
      if (hop->is_disabled || !g_hash_table_contains (described, hop->from))
        return FALSE;
      has_input = TRUE;
    }
  if (has_input)
    return !takes_locations (info);
  mill_node_foreach_value (node, MILL_SETTING_INPUT_LOCATION, judge_location, &inputs);
  return inputs.lists_files && inputs.is_local;
}

static gboolean
describe (const MillTransformation *graph,
          const char *step,
          GHashTable *problems,
          GCancellable *cancellable)
{
  g_autoptr (MillRun) run = mill_run_new (graph);
  g_autoptr (MillBatch) no_rows = NULL;
  g_autoptr (GError) error = NULL;

  mill_run_hide_step_names (run);
  mill_run_set_warning_func (run, ignore_warning, NULL, NULL);
  no_rows = mill_run_preview (run, step, 0, cancellable, &error);
  if (no_rows == NULL && mill_run_get_failed_step (run) != NULL)
    add_problem (mill_run_get_failed_step (run), error->message, problems);
  return no_rows != NULL;
}

GHashTable *
mill_problems_find (const MillTransformation *graph, GCancellable *cancellable)
{
  GHashTable *problems = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) described = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) nodes = mill_graph_sort_nodes (graph, NULL);
  g_autoptr (MillRun) run = mill_run_new (graph);

  mill_run_set_warning_func (run, ignore_warning, NULL, NULL);
  mill_run_check_steps (run, add_problem, problems);
  for (guint i = 0; nodes && i < nodes->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const MillNode *node = nodes->pdata[i];

      if (!g_hash_table_contains (problems, node->name) && may_describe (graph, node, described)
          && describe (graph, node->name, problems, cancellable))
        g_hash_table_add (described, node->name);
    }
  return problems;
}
