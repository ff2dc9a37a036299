/* Gives json-glib's nodes for what the exact reader has read, and refuses what they cannot hold. */

#include "config.h"

#include "mill-json.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-json-reader.h"
#include "mill-utf8.h"

typedef const MillJsonNode Node;

/* In these functions, *@fault is where the text is wrong. */
static JsonNode *convert (Node *node, const char **fault, GError **error);

static char *
dup_text (Node *string, const char **fault, GError **error)
{
  g_auto (MillBuffer) text = { 0 };

  mill_json_node_append_string (string, &text);
  mill_buffer_append_byte (&text, '\0');
  *fault = mill_json_node_get_start (string);
  if (strlen ((const char *) text.data) + 1 < text.size_bytes)
    mill_fail (error, _ ("a text cannot hold \\u0000"));
  else if (!mill_utf8_is_valid (text.data, text.size_bytes))
    mill_fail (error, _ ("this text has half of a surrogate pair"));
  else
    return g_strdup ((const char *) text.data);
  return NULL;
}

static JsonNode *
convert_number (Node *node, const char **fault, GError **error)
{
  g_autofree char *text = g_strndup (node->text, node->length);
  gint64 integer;
  double real;

  *fault = node->text;
  if (!mill_json_node_is_standard (node))
    mill_fail_quoting (error, _ ("%s is not JSON; text goes in straight double quotes"), text);
  else if (node->kind == MILL_JSON_INTEGER && mill_json_node_get_integer (node, &integer))
    return json_node_init_int (json_node_alloc (), integer);
  else if (node->kind == MILL_JSON_REAL && mill_json_parse_double (text, node->length, &real))
    return json_node_init_double (json_node_alloc (), real);
  else
    mill_fail_quoting (error, _ ("the number %s does not fit in 64 bits"), text);
  return NULL;
}

static JsonNode *
convert_array (Node *node, const char **fault, GError **error)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (Node *item = node + 1; item < mill_json_node_next (node); item = mill_json_node_next (item))
    {
      JsonNode *element = convert (item, fault, error);

      if (!element)
        return NULL;
      json_array_add_element (array, element);
    }
  return json_node_init_array (json_node_alloc (), array);
}

static JsonNode *
convert_object (Node *node, const char **fault, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();

  for (Node *key = node + 1; key < mill_json_node_next (node); key = mill_json_node_next (key + 1))
    {
      g_autofree char *name = dup_text (key, fault, error);
      JsonNode *member = NULL;

      if (name && json_object_has_member (object, name))
        mill_fail_quoting (error, _ ("the member %s comes twice"), name);
      else if (name)
        member = convert (key + 1, fault, error);
      if (!member)
        return NULL;
      json_object_set_member (object, name, member);
    }
  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
convert (Node *node, const char **fault, GError **error)
{
  g_autofree char *text = NULL;

  switch (node->kind)
    {
    case MILL_JSON_NULL:
      return json_node_init_null (json_node_alloc ());
    case MILL_JSON_FALSE:
    case MILL_JSON_TRUE:
      return json_node_init_boolean (json_node_alloc (), node->kind == MILL_JSON_TRUE);
    case MILL_JSON_STRING:
      text = dup_text (node, fault, error);
      return text ? json_node_init_string (json_node_alloc (), text) : NULL;
    case MILL_JSON_ARRAY:
      return convert_array (node, fault, error);
    case MILL_JSON_OBJECT:
      return convert_object (node, fault, error);
    default:
      return convert_number (node, fault, error);
    }
}

JsonNode *
mill_json_parse (const char *text, gsize size_bytes, GError **error)
{
  g_auto (MillJsonReader) reader = { .refuses_comments = TRUE };
  g_autoptr (GError) failure = NULL;
  JsonNode *result = NULL;
  Node *root;

  if (size_bytes == 0)
    text = "";
  if (!g_utf8_validate_len (text, size_bytes, &reader.fault))
    mill_fail (&failure, _ ("the text is not UTF-8; save it in that encoding"));
  else if ((root = mill_json_read_whole (&reader, text, size_bytes, &failure))
           && (result = convert (root, &reader.fault, &failure)))
    return result;
  mill_json_prefix_error (&failure, text, 1, reader.fault);
  mill_fail (error, "%s", failure->message);
  return NULL;
}
