/* The transformation file. One table per kind of object drives both reading and writing. */

#include "config.h"

#include "mill-graph.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-json.h"
#include "mill-limits.h"
#include "mill-location.h"
#include "mill-output.h"
#include "mill-plugin.h"

#define FORMAT_VERSION 2

typedef enum
{
  FORMAT,   /* the version, which is not kept */
  NAME,     /* `char *`, required */
  LABEL,    /* `char *`, left out if NULL or empty */
  TEXT,     /* `char *`, left out if NULL */
  FLAG,     /* `gboolean` */
  POSITION, /* `int` */
  COUNT,    /* `gint64` */
  SETTINGS, /* `JsonObject *` */
  TEXTS,    /* `GPtrArray *` of strings */
  OBJECTS,  /* `GPtrArray *` of structs, which @members describe and @add makes */
} Kind;

typedef struct _Member Member;

struct _Member
{
  const char *name;
  Kind kind;
  gsize offset;
  const Member *members;
  gpointer (*add) (MillTransformation *graph);
};

static gpointer
add_parameter (MillTransformation *graph)
{
  return mill_graph_add_parameter (graph, NULL);
}

static gpointer
add_node (MillTransformation *graph)
{
  return mill_graph_add_node (graph, NULL, NULL);
}

static gpointer
add_hop (MillTransformation *graph)
{
  return mill_graph_add_hop (graph, NULL, NULL);
}

static const Member parameter_members[] = {
  { "name", NAME, offsetof (MillParameter, name) },
  { "default", TEXT, offsetof (MillParameter, default_value) },
  { "description", LABEL, offsetof (MillParameter, description) },
  { NULL },
};

static const Member node_members[] = {
  { "name", NAME, offsetof (MillNode, name) },
  { "type", NAME, offsetof (MillNode, step_id) },
  { "x", POSITION, offsetof (MillNode, x) },
  { "y", POSITION, offsetof (MillNode, y) },
  { "distribute", FLAG, offsetof (MillNode, distributes) },
  { "unsupported", TEXTS, offsetof (MillNode, unsupported) },
  { "settings", SETTINGS, offsetof (MillNode, settings) },
  { NULL },
};

static const Member hop_members[] = {
  { "from", NAME, offsetof (MillHop, from) },
  { "to", NAME, offsetof (MillHop, to) },
  { "disabled", FLAG, offsetof (MillHop, is_disabled) },
  { "error", FLAG, offsetof (MillHop, is_error) },
  { "count-column", TEXT, offsetof (MillHop, count_column) },
  { "description-column", TEXT, offsetof (MillHop, description_column) },
  { "field-column", TEXT, offsetof (MillHop, field_column) },
  { "code-column", TEXT, offsetof (MillHop, code_column) },
  { "code", TEXT, offsetof (MillHop, code) },
  { "max-errors", COUNT, offsetof (MillHop, max_errors) },
  { NULL },
};

static const Member graph_members[] = {
  { "rowmill", FORMAT },
  { "name", LABEL, offsetof (MillTransformation, name) },
  { "description", LABEL, offsetof (MillTransformation, description) },
  { "timezone", LABEL, offsetof (MillTransformation, timezone) },
  { "pdi-variables", FLAG, offsetof (MillTransformation, has_pdi_variables) },
  { "parameters", OBJECTS, offsetof (MillTransformation, parameters), parameter_members,
    add_parameter },
  { "steps", OBJECTS, offsetof (MillTransformation, nodes), node_members, add_node },
  { "hops", OBJECTS, offsetof (MillTransformation, hops), hop_members, add_hop },
  { NULL },
};

static JsonObject *write_object (const Member *members, gconstpointer from);

static void
write_list (JsonObject *object, const Member *member, const GPtrArray *items)
{
  JsonArray *array;

  if (items->len == 0)
    return;
  array = json_array_new ();
  for (guint i = 0; i < items->len; i++)
    if (member->kind == TEXTS)
      json_array_add_string_element (array, items->pdata[i]);
    else
      json_array_add_object_element (array, write_object (member->members, items->pdata[i]));
  json_object_set_array_member (object, member->name, array);
}

static void
write_member (JsonObject *object, const Member *member, gpointer value)
{
  switch (member->kind)
    {
    case FORMAT:
      json_object_set_int_member (object, member->name, FORMAT_VERSION);
      break;
    case NAME:
    case LABEL:
    case TEXT:
      if (*(char **) value && (member->kind != LABEL || **(char **) value))
        json_object_set_string_member (object, member->name, *(char **) value);
      break;
    case FLAG:
      if (*(gboolean *) value)
        json_object_set_boolean_member (object, member->name, TRUE);
      break;
    case POSITION:
      if (*(int *) value != 0)
        json_object_set_int_member (object, member->name, *(int *) value);
      break;
    case COUNT:
      if (*(gint64 *) value != 0)
        json_object_set_int_member (object, member->name, *(gint64 *) value);
      break;
    case SETTINGS:
      if (json_object_get_size (*(JsonObject **) value) > 0)
        json_object_set_object_member (object, member->name,
                                       mill_json_copy_object (*(JsonObject **) value));
      break;
    case TEXTS:
    case OBJECTS:
      write_list (object, member, *(GPtrArray **) value);
      break;
    }
}

static JsonObject *
write_object (const Member *members, gconstpointer from)
{
  JsonObject *object = json_object_new ();

  for (const Member *member = members; member->name; member++)
    write_member (object, member, G_STRUCT_MEMBER_P (from, member->offset));
  return object;
}

char *
mill_graph_to_json (const MillTransformation *graph)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);

  json_node_take_object (root, write_object (graph_members, graph));
  return mill_json_print (root);
}

static gboolean read_object (MillTransformation *graph,
                             const Member *members,
                             JsonNode *node,
                             gpointer to,
                             GError **error);

static gboolean
read_text (JsonNode *node, char **text, GError **error)
{
  if (json_node_get_value_type (node) == G_TYPE_INT64)
    *text = g_strdup_printf ("%" G_GINT64_FORMAT, json_node_get_int (node));
  else
    *text = g_strdup (mill_json_get_string (node));
  return *text || mill_fail (error, _ ("a text in quotes belongs here"));
}

static gboolean
read_list (MillTransformation *graph,
           const Member *member,
           JsonNode *node,
           GPtrArray *items,
           GError **error)
{
  if (!JSON_NODE_HOLDS_ARRAY (node))
    return mill_fail (error, _ ("a list in square brackets belongs here"));

  for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
    {
      JsonNode *item = json_array_get_element (json_node_get_array (node), i);
      char *text = NULL;

      if (member->kind == TEXTS
              ? !read_text (item, &text, error)
              : !read_object (graph, member->members, item, member->add (graph), error))
        {
          g_prefix_error (error, _ ("item %u: "), i + 1);
          return FALSE;
        }
      if (member->kind == TEXTS)
        g_ptr_array_add (items, text);
    }
  return TRUE;
}

static gboolean
read_member (MillTransformation *graph,
             const Member *member,
             JsonNode *node,
             gpointer value,
             GError **error)
{
  const GType type = json_node_get_value_type (node);
  const gint64 number = mill_json_get_integer (node, G_MININT64);

  switch (member->kind)
    {
    case FORMAT:
      break;
    case NAME:
    case LABEL:
    case TEXT:
      return read_text (node, value, error);
    case FLAG:
      if (type != G_TYPE_BOOLEAN)
        return mill_fail (error, _ ("true or false belongs here, without quotes"));
      *(gboolean *) value = json_node_get_boolean (node);
      break;
    case POSITION:
      if (number < G_MININT || number > G_MAXINT)
        return mill_fail (error, _ ("a whole number of at most 32 bits belongs here"));
      *(int *) value = (int) number;
      break;
    case COUNT:
      if (number < 0)
        return mill_fail (error, _ ("a whole number of 0 or more belongs here"));
      *(gint64 *) value = number;
      break;
    case SETTINGS:
      if (!JSON_NODE_HOLDS_OBJECT (node))
        return mill_fail (error, _ ("an object in braces belongs here"));
      json_object_unref (*(JsonObject **) value);
      *(JsonObject **) value = mill_json_copy_object (json_node_get_object (node));
      break;
    case TEXTS:
    case OBJECTS:
      return read_list (graph, member, node, *(GPtrArray **) value, error);
    }
  return TRUE;
}

static gboolean
check_member_names (const Member *members, JsonObject *object, GError **error)
{
  g_autoptr (GPtrArray) known = g_ptr_array_new_null_terminated (16, NULL, TRUE);
  JsonObjectIter iter;
  const char *name;

  for (const Member *member = members; member->name; member++)
    g_ptr_array_add (known, (gpointer) member->name);
  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, NULL))
    if (!g_strv_contains ((const char *const *) known->pdata, name))
      return mill_fail_unknown (error, _ ("the member %s does not belong here"), name,
                                (const char *const *) known->pdata);
  return TRUE;
}

static gboolean
read_object (MillTransformation *graph,
             const Member *members,
             JsonNode *node,
             gpointer to,
             GError **error)
{
  if (!JSON_NODE_HOLDS_OBJECT (node))
    return mill_fail (error, _ ("an object in braces belongs here"));
  if (!check_member_names (members, json_node_get_object (node), error))
    return FALSE;

  for (const Member *member = members; member->name; member++)
    {
      JsonNode *value = json_object_get_member (json_node_get_object (node), member->name);

      if (!value || JSON_NODE_HOLDS_NULL (value))
        {
          if (member->kind == NAME)
            return mill_fail_quoting (error, _ ("the member %s is missing"), member->name);
        }
      else if (!read_member (graph, member, value, G_STRUCT_MEMBER_P (to, member->offset), error))
        return mill_fail_at (error, member->name);
    }
  return TRUE;
}

static gboolean
read_version (JsonNode *root, gint64 *number, GError **error)
{
  JsonNode *version = JSON_NODE_HOLDS_OBJECT (root)
                          ? json_object_get_member (json_node_get_object (root), "rowmill")
                          : NULL;

  *number = version ? mill_json_get_integer (version, 0) : 0;
  if (!version)
    return mill_fail (error, _ ("this is not a Rowmill transformation, which has \"rowmill\": %d"),
                      FORMAT_VERSION);
  if (*number < 1)
    return mill_fail (error, _ ("the member \"rowmill\" must be the format's version, such as %d"),
                      FORMAT_VERSION);
  if (*number > FORMAT_VERSION)
    return mill_fail (
        error,
        _ ("the file has format version %lld, and this Rowmill reads up to version %d; use a newer Rowmill"),
        (long long) *number, FORMAT_VERSION);
  return TRUE;
}

static void
migrate_from_version_1 (MillNode *node)
{
  g_autoptr (MillStep) step = mill_plugin_new_step (node->step_id, NULL);

  for (const MillSetting *setting = step ? mill_step_get_info (step)->settings : NULL;
       setting && setting->name; setting++)
    if ((setting->flags & MILL_SETTING_ON_IN_VERSION_1)
        && !json_object_has_member (node->settings, setting->name))
      json_object_set_boolean_member (node->settings, setting->name, TRUE);
}

MillTransformation *
mill_graph_from_json (const char *text, gsize size_bytes, GError **error)
{
  g_autoptr (JsonNode) root = mill_json_parse (text, size_bytes, error);
  g_autoptr (MillTransformation) graph = mill_transformation_new ();
  gint64 version;

  if (!root || !read_version (root, &version, error)
      || !read_object (graph, graph_members, root, graph, error))
    return NULL;
  for (guint i = 0; version == 1 && i < graph->nodes->len; i++)
    migrate_from_version_1 (graph->nodes->pdata[i]);
  return g_steal_pointer (&graph);
}

MillTransformation *
mill_transformation_load (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes
      = mill_location_load (path, MILL_LIMIT_TRANSFORMATION_BYTES, NULL, error);
  MillTransformation *graph;

  if (!bytes)
    return NULL;
  graph = mill_graph_from_json (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (!graph)
    {
      g_autofree char *name = mill_location_dup_display_name (path);

      mill_fail_at (error, name);
    }
  else if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    graph->path = g_canonicalize_filename (path, NULL);
  return graph;
}

gboolean
mill_transformation_save (const MillTransformation *transformation,
                          const char *path,
                          GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (MillOutput) output = NULL;

  if (!mill_graph_check_secrets (transformation, error))
    return FALSE;
  text = mill_graph_to_json (transformation);
  if (!g_utf8_validate (text, -1, NULL))
    return mill_fail (error, _ ("a name or setting is not UTF-8, so it cannot be saved"));

  output = mill_output_open (path, MILL_OUTPUT_REPLACE, error);
  return output && mill_output_write (output, text, strlen (text), NULL, error)
         && mill_output_publish (output, error);
}
