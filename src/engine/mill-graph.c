/* A transformation in memory: making, copying and changing it. */

#include "config.h"

#include "mill-graph.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-json.h"
#include "mill-plugin.h"
#include "mill-step-settings.h"

static void
free_node (gpointer data)
{
  MillNode *node = data;

  g_free (node->name);
  g_free (node->step_id);
  json_object_unref (node->settings);
  g_ptr_array_unref (node->unsupported);
  g_free (node);
}

static void
free_hop (gpointer data)
{
  MillHop *hop = data;

  g_free (hop->from);
  g_free (hop->to);
  g_free (hop->count_column);
  g_free (hop->description_column);
  g_free (hop->field_column);
  g_free (hop->code_column);
  g_free (hop->code);
  g_free (hop);
}

static void
free_parameter (gpointer data)
{
  MillParameter *parameter = data;

  g_free (parameter->name);
  g_free (parameter->default_value);
  g_free (parameter->description);
  g_free (parameter);
}

MillTransformation *
mill_transformation_new (void)
{
  MillTransformation *graph = g_new0 (MillTransformation, 1);

  graph->nodes = g_ptr_array_new_with_free_func (free_node);
  graph->hops = g_ptr_array_new_with_free_func (free_hop);
  graph->parameters = g_ptr_array_new_with_free_func (free_parameter);
  return graph;
}

void
mill_transformation_free (MillTransformation *transformation)
{
  if (!transformation)
    return;
  g_free (transformation->name);
  g_free (transformation->description);
  g_free (transformation->timezone);
  g_free (transformation->path);
  g_ptr_array_unref (transformation->nodes);
  g_ptr_array_unref (transformation->hops);
  g_ptr_array_unref (transformation->parameters);
  g_free (transformation);
}

static gpointer
copy_text (gconstpointer text, gpointer unused)
{
  return g_strdup (text);
}

static gpointer
copy_node (gconstpointer data, gpointer unused)
{
  MillNode *node = g_memdup2 (data, sizeof (MillNode));

  node->name = g_strdup (node->name);
  node->step_id = g_strdup (node->step_id);
  node->settings = mill_json_copy_object (node->settings);
  node->unsupported = g_ptr_array_copy (node->unsupported, copy_text, NULL);
  return node;
}

static gpointer
copy_hop (gconstpointer data, gpointer unused)
{
  MillHop *hop = g_memdup2 (data, sizeof (MillHop));

  hop->from = g_strdup (hop->from);
  hop->to = g_strdup (hop->to);
  hop->count_column = g_strdup (hop->count_column);
  hop->description_column = g_strdup (hop->description_column);
  hop->field_column = g_strdup (hop->field_column);
  hop->code_column = g_strdup (hop->code_column);
  hop->code = g_strdup (hop->code);
  return hop;
}

static gpointer
copy_parameter (gconstpointer data, gpointer unused)
{
  MillParameter *parameter = g_memdup2 (data, sizeof (MillParameter));

  parameter->name = g_strdup (parameter->name);
  parameter->default_value = g_strdup (parameter->default_value);
  parameter->description = g_strdup (parameter->description);
  return parameter;
}

MillTransformation *
mill_transformation_copy (const MillTransformation *transformation)
{
  MillTransformation *copy = g_memdup2 (transformation, sizeof *transformation);

  copy->name = g_strdup (copy->name);
  copy->description = g_strdup (copy->description);
  copy->timezone = g_strdup (copy->timezone);
  copy->path = g_strdup (copy->path);
  copy->nodes = g_ptr_array_copy (copy->nodes, copy_node, NULL);
  copy->hops = g_ptr_array_copy (copy->hops, copy_hop, NULL);
  copy->parameters = g_ptr_array_copy (copy->parameters, copy_parameter, NULL);
  return copy;
}

void
mill_transformation_add_step (MillTransformation *transformation, const char *name, MillStep *step)
{
  g_return_if_fail (!mill_graph_find_node (transformation, name));

  mill_node_set_settings (mill_graph_add_node (transformation, name, mill_step_get_info (step)->id),
                          step);
}

void
mill_transformation_add_hop (MillTransformation *transformation, const char *from, const char *to)
{
  mill_graph_add_hop (transformation, from, to);
}

MillNode *
mill_graph_add_node (MillTransformation *graph, const char *name, const char *step_id)
{
  MillNode *node = g_new0 (MillNode, 1);

  node->name = g_strdup (name);
  node->step_id = g_strdup (step_id);
  node->settings = json_object_new ();
  node->unsupported = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (graph->nodes, node);
  return node;
}

MillHop *
mill_graph_add_hop (MillTransformation *graph, const char *from, const char *to)
{
  MillHop *hop = g_new0 (MillHop, 1);

  hop->from = g_strdup (from);
  hop->to = g_strdup (to);
  g_ptr_array_add (graph->hops, hop);
  return hop;
}

MillParameter *
mill_graph_add_parameter (MillTransformation *graph, const char *name)
{
  MillParameter *parameter = g_new0 (MillParameter, 1);

  parameter->name = g_strdup (name);
  g_ptr_array_add (graph->parameters, parameter);
  return parameter;
}

MillNode *
mill_graph_find_node (const MillTransformation *graph, const char *name)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      MillNode *node = graph->nodes->pdata[i];

      if (g_strcmp0 (node->name, name) == 0)
        return node;
    }
  return NULL;
}

MillNode *
mill_graph_require_node (const MillTransformation *graph, const char *name, GError **error)
{
  MillNode *node = mill_graph_find_node (graph, name);
  g_autofree const char **names = NULL;

  if (node)
    return node;
  names = g_new0 (const char *, graph->nodes->len + 1);
  for (guint i = 0; i < graph->nodes->len; i++)
    names[i] = ((const MillNode *) graph->nodes->pdata[i])->name;
  mill_fail_unknown (error, _ ("there is no step named %s"), name, names);
  return NULL;
}

MillHop *
mill_graph_find_hop (const MillTransformation *graph, const char *from, const char *to)
{
  for (guint i = 0; i < graph->hops->len; i++)
    {
      MillHop *hop = graph->hops->pdata[i];

      if (g_str_equal (hop->from, from) && g_str_equal (hop->to, to))
        return hop;
    }
  return NULL;
}

typedef struct
{
  MillSettingFlags flag;
  MillValueFunc func;
  gpointer user_data;
} Visitor;

static void visit_members (const Visitor *visitor, const MillSetting *settings, JsonObject *object);

static void
visit_named_item (const Visitor *visitor, const MillSetting *setting, const char *item)
{
  const char *secret = mill_setting_find_secret (setting, item);
  g_autoptr (JsonNode) value = secret ? json_node_init_string (json_node_alloc (), secret) : NULL;

  if (value)
    visitor->func (setting, value, visitor->user_data);
}

static void
visit_value (const Visitor *visitor, const MillSetting *setting, JsonNode *value)
{
  if (JSON_NODE_HOLDS_ARRAY (value))
    for (guint i = 0; i < json_array_get_length (json_node_get_array (value)); i++)
      visit_value (visitor, setting, json_array_get_element (json_node_get_array (value), i));
  else if (JSON_NODE_HOLDS_OBJECT (value))
    visit_members (visitor, setting->columns, json_node_get_object (value));
  else if (setting->kind == MILL_SETTING_LIST && setting->secret_lines
           && visitor->flag == MILL_SETTING_SECRET)
    visit_named_item (visitor, setting, mill_json_get_string (value) ?: "");
  else if (JSON_NODE_HOLDS_VALUE (value) && (setting->flags & visitor->flag))
    visitor->func (setting, value, visitor->user_data);
}

static void
visit_members (const Visitor *visitor, const MillSetting *settings, JsonObject *object)
{
  for (const MillSetting *setting = settings; setting && setting->name; setting++)
    if (json_object_has_member (object, setting->name))
      {
        const char *line = mill_json_get_string (json_object_get_member (object, settings->name));
        MillSetting member = *setting;

        if (line && mill_setting_is_secret_line (setting, line))
          member.flags |= MILL_SETTING_SECRET;
        visit_value (visitor, &member, json_object_get_member (object, setting->name));
      }
}

void
mill_node_foreach_value (const MillNode *node,
                         MillSettingFlags flag,
                         MillValueFunc func,
                         gpointer user_data)
{
  g_autoptr (MillStep) step = mill_plugin_new_step (node->step_id, NULL);

  if (step)
    visit_members (&(Visitor){ flag, func, user_data }, mill_step_get_info (step)->settings,
                   node->settings);
}

typedef struct
{
  const char *before;
  const char *after;
} Renaming;

static void
rename_in_setting (const MillSetting *setting, JsonNode *text, gpointer user_data)
{
  const Renaming *renaming = user_data;

  if (g_strcmp0 (mill_json_get_string (text), renaming->before) == 0)
    json_node_set_string (text, renaming->after);
}

static void
rename_in_settings (MillTransformation *graph, const char *before, const char *after)
{
  Renaming renaming = { before, after };

  for (guint i = 0; i < graph->nodes->len; i++)
    mill_node_foreach_value (graph->nodes->pdata[i], MILL_SETTING_STEP_NAME, rename_in_setting,
                             &renaming);
}

static void
rename_in_text (char **text, const char *before, const char *after)
{
  if (!g_str_equal (*text, before))
    return;
  g_free (*text);
  *text = g_strdup (after);
}

gboolean
mill_graph_rename_node (MillTransformation *graph, MillNode *node, const char *name, GError **error)
{
  const MillNode *owner = mill_graph_find_node (graph, name);
  g_autofree char *before = NULL;

  if (!*name)
    return mill_fail (error, _ ("a step needs a name"));
  if (owner)
    return owner == node || mill_fail_quoting (error, _ ("another step is named %s"), name);

  before = node->name;
  node->name = g_strdup (name);
  for (guint i = 0; i < graph->hops->len; i++)
    {
      MillHop *hop = graph->hops->pdata[i];

      rename_in_text (&hop->from, before, name);
      rename_in_text (&hop->to, before, name);
    }
  rename_in_settings (graph, before, name);
  return TRUE;
}

void
mill_graph_remove_node (MillTransformation *graph, MillNode *node)
{
  for (guint i = graph->hops->len; i-- > 0;)
    {
      const MillHop *hop = graph->hops->pdata[i];

      if (g_str_equal (hop->from, node->name) || g_str_equal (hop->to, node->name))
        g_ptr_array_remove_index (graph->hops, i);
    }
  g_ptr_array_remove (graph->nodes, node);
}

MillStep *
mill_node_new_step (const MillNode *node, GError **error)
{
  g_autoptr (MillStep) step = mill_plugin_new_step (node->step_id, error);

  if (!step || !mill_step_load_settings (step, node->settings, error))
    return NULL;
  return g_steal_pointer (&step);
}

void
mill_node_set_settings (MillNode *node, MillStep *step)
{
  json_object_unref (node->settings);
  node->settings = mill_step_save_settings (step);
}
