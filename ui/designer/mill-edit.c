#include "config.h"

#include "mill-edit.h"

#include "mill-fail.h"
#include "mill-json.h"
#include "mill-location.h"
#include "mill-plugin.h"
#include "mill-ui.h"

#include <glib/gi18n-lib.h>

#define FIRST_POSITION 64
#define COLUMN_WIDTH 176
#define ROW_HEIGHT 128
#define MAX_POSITION 100000

const MillStepInfo *
mill_edit_find_info (const char *step_id)
{
  g_autoptr (MillStep) step = mill_plugin_new_step (step_id, NULL);

  return step ? mill_step_get_info (step) : NULL;
}

void
mill_edit_place (MillNode *node, int x, int y)
{
  node->x = CLAMP (x, 0, MAX_POSITION);
  node->y = CLAMP (y, 0, MAX_POSITION);
}

static gboolean
is_taken (const MillTransformation *graph, int x, int y)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const MillNode *node = graph->nodes->pdata[i];

      if (ABS (node->x - x) < COLUMN_WIDTH * 3 / 4 && ABS (node->y - y) < ROW_HEIGHT * 3 / 4)
        return TRUE;
    }
  return FALSE;
}

/* @name, with a number if @graph has it. That number is new to @other too. */
static char *
dup_unused_name (const MillTransformation *graph, const MillTransformation *other, const char *name)
{
  char *unused = g_strdup (name);

  for (guint n = 2;
       mill_graph_find_node (graph, unused) || (n > 2 && mill_graph_find_node (other, unused)); n++)
    {
      g_free (unused);
      unused = g_strdup_printf ("%s %u", name, n);
    }
  return unused;
}

MillNode *
mill_edit_add_step (MillTransformation *graph,
                    const char *step_id,
                    const char *name,
                    const MillNode *beside)
{
  g_autofree char *unique = dup_unused_name (graph, graph, name);
  MillNode *node;
  int x = FIRST_POSITION;
  int y = FIRST_POSITION;

  if (beside == NULL && graph->nodes->len > 0)
    beside = graph->nodes->pdata[graph->nodes->len - 1];
  if (beside != NULL)
    {
      x = beside->x + COLUMN_WIDTH;
      y = beside->y;
    }
  while (is_taken (graph, x, y))
    y += ROW_HEIGHT;

  node = mill_graph_add_node (graph, unique, step_id);
  mill_edit_place (node, x, y);
  return node;
}

static void
retarget (const MillSetting *setting, JsonNode *value, gpointer data)
{
  const MillHop *onward = data;

  if (g_strcmp0 (mill_json_get_string (value), onward->to) == 0)
    json_node_set_string (value, onward->from);
}

gboolean
mill_edit_insert_step (MillTransformation *graph,
                       const char *step,
                       const char *from,
                       const char *to,
                       GError **error)
{
  MillHop *hop = mill_graph_find_hop (graph, from, to);
  MillHop *onward;
  guint index;

  for (guint i = 0; i < graph->hops->len; i++)
    {
      const MillHop *other = graph->hops->pdata[i];

      if (g_str_equal (other->from, step) || g_str_equal (other->to, step))
        return mill_fail_quoting (error, _ ("%s has hops of its own"), step);
    }
  if (!mill_graph_check_hop (graph, from, step, FALSE, error))
    return FALSE;

  /* The first half keeps the hop's settings, and the second its place among the inputs of @to. */
  onward = mill_graph_add_hop (graph, step, to);
  g_ptr_array_find (graph->hops, hop, &index);
  g_ptr_array_insert (graph->hops, (int) index + 1,
                      g_ptr_array_steal_index (graph->hops, graph->hops->len - 1));
  g_free (hop->to);
  hop->to = g_strdup (step);
  if (!hop->is_error)
    mill_node_foreach_value (mill_graph_find_node (graph, from), MILL_SETTING_STEP_NAME, retarget,
                             onward);
  return TRUE;
}

void
mill_edit_drop_unused (MillTransformation *graph)
{
  g_autofree char *text = mill_graph_to_json (graph);

  g_clear_pointer (&graph->name, g_free);
  g_clear_pointer (&graph->description, g_free);
  g_clear_pointer (&graph->timezone, g_free);
  for (guint i = graph->parameters->len; i-- > 0;)
    {
      const char *name = ((const MillParameter *) graph->parameters->pdata[i])->name;
      g_autofree char *ours = g_strconcat ("${", name, "}", NULL);
      g_autofree char *pdis = g_strconcat ("%%", name, "%%", NULL);

      if (strstr (text, ours) == NULL && strstr (text, pdis) == NULL)
        g_ptr_array_remove_index (graph->parameters, i);
    }
}

static gboolean
overlaps (const MillTransformation *graph, const MillTransformation *part, int dy)
{
  for (guint i = 0; i < part->nodes->len; i++)
    {
      const MillNode *node = part->nodes->pdata[i];

      if (is_taken (graph, node->x, node->y + dy))
        return TRUE;
    }
  return FALSE;
}

static gboolean
have_one_name (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const MillParameter *) a)->name, ((const MillParameter *) b)->name);
}

void
mill_edit_merge (MillTransformation *graph, MillTransformation *part)
{
  int dy = 0;

  while (overlaps (graph, part, dy))
    dy += ROW_HEIGHT;
  for (guint i = 0; i < part->nodes->len; i++)
    {
      MillNode *node = part->nodes->pdata[i];
      g_autofree char *name = dup_unused_name (graph, part, node->name);

      mill_graph_rename_node (part, node, name, NULL);
      mill_edit_place (node, node->x, node->y + dy);
    }

  while (part->nodes->len > 0)
    g_ptr_array_add (graph->nodes, g_ptr_array_steal_index (part->nodes, 0));
  while (part->hops->len > 0)
    g_ptr_array_add (graph->hops, g_ptr_array_steal_index (part->hops, 0));
  for (guint i = 0; i < part->parameters->len;)
    if (g_ptr_array_find_with_equal_func (graph->parameters, part->parameters->pdata[i],
                                          have_one_name, NULL))
      i++;
    else
      g_ptr_array_add (graph->parameters, g_ptr_array_steal_index (part->parameters, i));
}

/* Puts each step to the right of those that lead to it. */
static void
lay_out (MillTransformation *graph)
{
  g_autoptr (GPtrArray) sorted = mill_graph_sort_nodes (graph, NULL);
  const GPtrArray *order = sorted ? sorted : graph->nodes;

  for (guint i = 0; i < order->len; i++)
    {
      MillNode *node = order->pdata[i];
      int x = FIRST_POSITION;
      int y = FIRST_POSITION;

      for (guint h = 0; h < graph->hops->len; h++)
        {
          const MillHop *hop = graph->hops->pdata[h];
          const MillNode *from
              = g_str_equal (hop->to, node->name) ? mill_graph_find_node (graph, hop->from) : NULL;

          if (from != NULL && from->x + COLUMN_WIDTH > x)
            {
              x = from->x + COLUMN_WIDTH;
              y = from->y;
            }
        }
      while (is_taken (graph, x, y))
        y += ROW_HEIGHT;
      mill_edit_place (node, x, y);
    }
}

void
mill_edit_arrange (MillTransformation *graph, double spread)
{
  guint n_unplaced = 0;

  for (guint i = 0; i < graph->nodes->len; i++)
    {
      MillNode *node = graph->nodes->pdata[i];

      mill_edit_place (node, (int) CLAMP (node->x * spread, 0, MAX_POSITION),
                       (int) CLAMP (node->y * spread, 0, MAX_POSITION));
      n_unplaced += node->x == 0 && node->y == 0;
    }
  if (n_unplaced < 2)
    return;

  for (guint i = 0; i < graph->nodes->len; i++)
    ((MillNode *) graph->nodes->pdata[i])->y = -ROW_HEIGHT;
  lay_out (graph);
}

typedef struct
{
  GFile *from;
  GFile *to;
  const MillNode *node;
  GString *doubts;
} Move;

static void
add_doubt (const Move *move, const char *text)
{
  if (move->doubts != NULL)
    g_string_append_printf (move->doubts, "\n%s: %s", move->node->name, text);
}

static void
move_location (const MillSetting *setting, JsonNode *value, gpointer data)
{
  const Move *move = data;
  const char *text
      = json_node_get_value_type (value) == G_TYPE_STRING ? json_node_get_string (value) : "";
  g_autofree char *resolved = mill_location_resolve (text, g_file_peek_path (move->from));

  if (g_str_has_prefix (text, "${") || g_str_has_prefix (text, "%%"))
    add_doubt (move, text);
  else if (!g_str_equal (resolved, text))
    {
      g_autoptr (GFile) file = g_file_new_for_path (resolved);
      g_autofree char *location = mill_ui_dup_location (file, move->to);

      json_node_set_string (value, location);
    }
}

gboolean
mill_edit_relocate (MillTransformation *graph, const char *path, GString *doubts)
{
  g_autoptr (GFile) from = mill_ui_dup_folder (graph->path);
  g_autoptr (GFile) to = mill_ui_dup_folder (path);
  g_autofree char *old_path = graph->path;

  graph->path = g_strdup (path);
  if (g_file_equal (from, to))
    return FALSE;

  for (guint i = 0; i < graph->nodes->len; i++)
    {
      Move move = { from, to, graph->nodes->pdata[i], doubts };

      if (mill_edit_find_info (move.node->step_id) == NULL)
        add_doubt (&move, _ ("any location, since the step is not installed"));
      mill_node_foreach_value (move.node,
                               MILL_SETTING_INPUT_LOCATION | MILL_SETTING_OUTPUT_LOCATION,
                               move_location, &move);
    }
  return TRUE;
}
