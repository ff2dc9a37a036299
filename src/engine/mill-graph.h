#pragma once

#include <json-glib/json-glib.h>

#include "mill-transformation.h"

G_BEGIN_DECLS

/* The inside of a transformation, for the programs that edit or import one. Each struct owns what
 * it points to, and a string that is optional may be NULL. */

typedef struct
{
  char *name;
  char *step_id;
  JsonObject *settings;
  int x;
  int y;
  /* Deal rows to the outgoing hops in turn, instead of copying them to each. */
  gboolean distributes;
  /* Sentences that say what an import could not carry over. A step with any refuses to run. */
  GPtrArray *unsupported;
} MillNode;

typedef struct
{
  char *from;
  char *to;
  gboolean is_disabled;
  gboolean is_error;
  /* The columns that an error hop adds, in this order. NULL is the default: `error_description` and
   * `error_field`, and no count or code. An empty name leaves its column out. */
  char *count_column;
  char *description_column;
  char *field_column;
  char *code_column;
  char *code;
  /* The run fails beyond this many rejected rows; 0 is any number. */
  gint64 max_errors;
} MillHop;

typedef struct
{
  char *name;
  char *default_value;
  char *description;
} MillParameter;

struct _MillTransformation
{
  char *name;
  char *description;
  char *timezone;
  /* The absolute path that it was loaded from. Relative locations start at its folder. Not saved.
   */
  char *path;
  /* It came from PDI: an unknown variable stays as text, `%%X%%` is a variable too, values are
   * expanded again, and the `Internal.*` variables are set. */
  gboolean has_pdi_variables;
  GPtrArray *nodes;
  GPtrArray *hops;
  GPtrArray *parameters;
};

MILL_INTERNAL MillNode *
mill_graph_add_node (MillTransformation *graph, const char *name, const char *step_id);
MILL_INTERNAL MillHop *
mill_graph_add_hop (MillTransformation *graph, const char *from, const char *to);
MILL_INTERNAL MillParameter *mill_graph_add_parameter (MillTransformation *graph, const char *name);

/* NULL if there is none. */
MILL_INTERNAL MillNode *mill_graph_find_node (const MillTransformation *graph, const char *name);
MILL_INTERNAL MillHop *
mill_graph_find_hop (const MillTransformation *graph, const char *from, const char *to);

/* Hops, and settings that name the step, follow. Fails if the name is empty or in use. */
MILL_INTERNAL gboolean mill_graph_rename_node (MillTransformation *graph,
                                               MillNode *node,
                                               const char *name,
                                               GError **error);

/* Removes its hops too. */
MILL_INTERNAL void mill_graph_remove_node (MillTransformation *graph, MillNode *node);

/* Fails, saying why, if such a hop would double one, close a loop, lead to a step that takes no
 * input, or be a step's second error hop. */
MILL_INTERNAL gboolean mill_graph_check_hop (const MillTransformation *graph,
                                             const char *from,
                                             const char *to,
                                             gboolean is_error,
                                             GError **error);

/* A step with the node's settings as they are written, to edit; and the way back. */
MILL_INTERNAL MillStep *mill_node_new_step (const MillNode *node, GError **error);
MILL_INTERNAL void mill_node_set_settings (MillNode *node, MillStep *step);

/* Calls @func for each written value, list item and table cell whose declaration has @flag; for
 * none if the step's plugin is missing. */
typedef void (*MillValueFunc) (const MillSetting *setting, JsonNode *value, gpointer user_data);
MILL_INTERNAL void mill_node_foreach_value (const MillNode *node,
                                            MillSettingFlags flag,
                                            MillValueFunc func,
                                            gpointer user_data);

/* The nodes in an order in which every hop, even a disabled one, leads forward, and those that no
 * hop leads to come first. Fails on a doubled name and on any hop that is wrong in itself. */
MILL_INTERNAL GPtrArray *mill_graph_sort_nodes (const MillTransformation *graph, GError **error);

/* Like mill_graph_find_node(), with an error that suggests the nearest name. */
MILL_INTERNAL MillNode *
mill_graph_require_node (const MillTransformation *graph, const char *name, GError **error);

/* Fails, without showing it, if saving would write a secret or the password of a URL. */
MILL_INTERNAL gboolean mill_graph_check_secrets (const MillTransformation *graph, GError **error);

/* The text of the transformation file. */
MILL_INTERNAL char *mill_graph_to_json (const MillTransformation *graph);
MILL_INTERNAL MillTransformation *
mill_graph_from_json (const char *text, gsize size_bytes, GError **error);

G_END_DECLS
