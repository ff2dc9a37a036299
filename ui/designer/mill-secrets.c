/* What is a secret is the engine's to say, and it judges only a whole transformation. So all texts
 * are taken out, and put back, by bisection, as far as its check allows. */

#include "config.h"

#include "mill-secrets.h"

#include "mill-json.h"
#include "mill-location.h"
#include "mill-step-settings.h"

/* A text of a setting, or else a parameter's default. */
typedef struct
{
  JsonNode *node;
  MillParameter *parameter;
  char *text;
} Value;

static void
value_clear (gpointer value)
{
  g_free (((Value *) value)->text);
}

static void
put (const Value *value, const char *text)
{
  if (value->node != NULL)
    json_node_set_string (value->node, text);
  else
    {
      g_free (value->parameter->default_value);
      value->parameter->default_value = *text ? g_strdup (text) : NULL;
    }
}

static void collect (JsonNode *node, GArray *values);

static void
collect_members (JsonObject *object, GArray *values)
{
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, &member))
    collect (member, values);
}

static void
collect (JsonNode *node, GArray *values)
{
  if (JSON_NODE_HOLDS_OBJECT (node))
    collect_members (json_node_get_object (node), values);
  else if (JSON_NODE_HOLDS_ARRAY (node))
    for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
      collect (json_array_get_element (json_node_get_array (node), i), values);
  else if (mill_json_get_string (node) != NULL)
    g_array_append_vals (values, &(Value){ node, NULL, json_node_dup_string (node) }, 1);
}

static void
put_back (const MillTransformation *graph, const Value *values, guint n_values)
{
  g_autofree char *without_password = NULL;

  for (guint i = 0; i < n_values; i++)
    put (&values[i], values[i].text);
  if (n_values == 0 || mill_graph_check_secrets (graph, NULL))
    return;

  for (guint i = 0; i < n_values; i++)
    put (&values[i], "");
  if (n_values > 1)
    {
      put_back (graph, values, n_values / 2);
      put_back (graph, values + n_values / 2, n_values - n_values / 2);
      return;
    }
  without_password = mill_location_dup_display_name (values->text);
  put (values, without_password);
  if (!mill_graph_check_secrets (graph, NULL))
    put (values, "");
}

static void
clear_if_literal (const MillSetting *setting, JsonNode *value, gpointer unused)
{
  const char *text = mill_json_get_string (value);

  if (text == NULL || !mill_setting_is_reference (text))
    json_node_set_string (value, "");
}

gboolean
mill_secrets_remove (MillTransformation *graph)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (Value));

  if (mill_graph_check_secrets (graph, NULL))
    return FALSE;

  /* A cell is a secret by the name in its line, so those go while the names are there. Defaults
   * come last, so that of a reference and its parameter's default it is the default that goes. */
  g_array_set_clear_func (values, value_clear);
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const MillNode *node = graph->nodes->pdata[i];

      mill_node_foreach_value (node, MILL_SETTING_SECRET, clear_if_literal, NULL);
      collect_members (node->settings, values);
    }
  for (guint i = 0; i < graph->parameters->len; i++)
    {
      MillParameter *parameter = graph->parameters->pdata[i];

      if (parameter->default_value != NULL)
        g_array_append_vals (values,
                             &(Value){ NULL, parameter, g_strdup (parameter->default_value) }, 1);
    }

  for (guint i = 0; i < values->len; i++)
    put (&g_array_index (values, Value, i), "");
  put_back (graph, (const Value *) (gconstpointer) values->data, values->len);
  return TRUE;
}
