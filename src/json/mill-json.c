#include "config.h"

#include "mill-json.h"

#include <math.h>

#include "mill-json-document.h"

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

char *
mill_json_print (JsonNode *node)
{
  g_autofree char *text = json_to_string (node, FALSE);
  g_auto (MillJsonReader) reader = { 0 };
  g_auto (MillBuffer) out = { 0 };
  const MillJsonNode *root = mill_json_read_whole (&reader, text, strlen (text), NULL);

  /* Only what nests too deep for the reader has no layout. */
  if (!root)
    return g_steal_pointer (&text);
  mill_json_write (root, MILL_JSON_INDENT | MILL_JSON_DOUBLES, &out);
  mill_buffer_append_byte (&out, '\n');
  return g_strndup ((const char *) out.data, out.size_bytes);
}
