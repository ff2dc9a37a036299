#include "config.h"

#include "mill-json.h"

#include <math.h>

#include "mill-text.h"

const char *
mill_json_get_string (JsonNode *node)
{
  return node && json_node_get_value_type (node) == G_TYPE_STRING ? json_node_get_string (node)
                                                                  : NULL;
}

gint64
mill_json_get_integer (JsonNode *node, gint64 otherwise)
{
  const GType type = json_node_get_value_type (node);
  const char *text = mill_json_get_string (node);
  gint64 number;

  if (type == G_TYPE_INT64)
    return json_node_get_int (node);
  if (type == G_TYPE_DOUBLE)
    {
      const double real = json_node_get_double (node);

      /* From 2^53 on, a double may not be the number that was written. */
      return fabs (real) < 0x1p53 && real == trunc (real) ? (gint64) real : otherwise;
    }
  return text && g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &number, NULL)
             ? number
             : otherwise;
}

static JsonNode *
copy_node (JsonNode *node)
{
  g_auto (GValue) value = G_VALUE_INIT;
  JsonNode *copy = json_node_new (json_node_get_node_type (node));

  if (JSON_NODE_HOLDS_OBJECT (node))
    json_node_take_object (copy, mill_json_copy_object (json_node_get_object (node)));
  else if (JSON_NODE_HOLDS_ARRAY (node))
    {
      JsonArray *from = json_node_get_array (node), *to = json_array_new ();

      for (guint i = 0; i < json_array_get_length (from); i++)
        json_array_add_element (to, copy_node (json_array_get_element (from, i)));
      json_node_take_array (copy, to);
    }
  else if (JSON_NODE_HOLDS_VALUE (node))
    {
      json_node_get_value (node, &value);
      json_node_set_value (copy, &value);
    }
  return copy;
}

JsonObject *
mill_json_copy_object (JsonObject *object)
{
  JsonObject *copy = json_object_new ();
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, &member))
    json_object_set_member (copy, name, copy_node (member));
  return copy;
}

static void print_node (MillBuffer *out, JsonNode *node, guint depth, gboolean is_in_list);

static gboolean
is_container (JsonNode *node)
{
  return JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_ARRAY (node);
}

static void
start_line (MillBuffer *out, guint depth)
{
  mill_buffer_append_byte (out, '\n');
  for (guint i = 0; i < depth; i++)
    mill_buffer_append_text (out, "  ");
}

static void
start_item (MillBuffer *out, guint index, guint depth, gboolean on_one_line)
{
  if (index > 0)
    mill_buffer_append_text (out, on_one_line ? ", " : ",");
  if (!on_one_line)
    start_line (out, depth);
}

static void
print_string (MillBuffer *out, const char *text)
{
  mill_text_append_json_string (out, (const guint8 *) text, strlen (text));
}

static void
print_object (MillBuffer *out, JsonObject *object, guint depth, gboolean is_in_list)
{
  gboolean on_one_line = is_in_list || json_object_get_size (object) == 0;
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, &member))
    on_one_line = on_one_line && !is_container (member);

  mill_buffer_append_byte (out, '{');
  json_object_iter_init_ordered (&iter, object);
  for (guint i = 0; json_object_iter_next_ordered (&iter, &name, &member); i++)
    {
      start_item (out, i, depth + 1, on_one_line);
      print_string (out, name);
      mill_buffer_append_text (out, ": ");
      print_node (out, member, depth + 1, FALSE);
    }
  if (!on_one_line)
    start_line (out, depth);
  mill_buffer_append_byte (out, '}');
}

static void
print_array (MillBuffer *out, JsonArray *array, guint depth)
{
  const guint n_items = json_array_get_length (array);
  const gboolean on_one_line
      = n_items == 0 || (n_items == 1 && !is_container (json_array_get_element (array, 0)));

  mill_buffer_append_byte (out, '[');
  for (guint i = 0; i < n_items; i++)
    {
      start_item (out, i, depth + 1, on_one_line);
      print_node (out, json_array_get_element (array, i), depth + 1, TRUE);
    }
  if (!on_one_line)
    start_line (out, depth);
  mill_buffer_append_byte (out, ']');
}

static void
print_node (MillBuffer *out, JsonNode *node, guint depth, gboolean is_in_list)
{
  const GType type = json_node_get_value_type (node);

  if (JSON_NODE_HOLDS_OBJECT (node))
    print_object (out, json_node_get_object (node), depth, is_in_list);
  else if (JSON_NODE_HOLDS_ARRAY (node))
    print_array (out, json_node_get_array (node), depth);
  else if (type == G_TYPE_STRING)
    print_string (out, json_node_get_string (node));
  else if (type == G_TYPE_INT64)
    mill_text_append_integer (out, json_node_get_int (node));
  else if (type == G_TYPE_DOUBLE)
    mill_text_append_double (out, json_node_get_double (node));
  else if (type == G_TYPE_BOOLEAN)
    mill_buffer_append_text (out, json_node_get_boolean (node) ? "true" : "false");
  else
    mill_buffer_append_text (out, "null");
}

char *
mill_json_print (JsonNode *node)
{
  g_auto (MillBuffer) out = { 0 };

  print_node (&out, node, 0, FALSE);
  mill_buffer_append_byte (&out, '\n');
  return g_strndup ((const char *) out.data, out.size_bytes);
}
