/* A flattenSpec as a field table. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-druid.h"
#include "mill-fail.h"
#include "mill-message.h"

#define QUOTED "(?:'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\")"

/* One step of JsonPath that means the same in our paths, or a wildcard. */
#define STEP                                                                                       \
  "\\G(?:(?<wildcard>\\.?\\[\\s*\\*\\s*\\]|\\.\\*)|\\.?\\[\\s*(?:\\d+|" QUOTED "|\\?\\((?:" QUOTED \
  "|\\[[^]]*\\]|[^]])*+)\\s*\\]|\\.(?![@*])(?:(?!\\$\\{)[^.[])++)"

typedef const MillJsonNode Node;

static char *
translate_path (const char *expression, GError **error)
{
  g_autoptr (GRegex) step = g_regex_new (STEP, 0, 0, NULL);
  g_autofree char *trimmed = g_strstrip (g_strdup (expression));
  g_autofree char *steps
      = *trimmed == '$' ? g_strdup (trimmed + 1) : g_strconcat (".", trimmed, NULL);
  g_autoptr (GString) path = g_string_new ("$");

  for (int at = 0, end; steps[at]; at = end)
    {
      g_autoptr (GMatchInfo) match = NULL;

      if (!g_regex_match_full (step, steps, -1, at, 0, &match, NULL))
        {
          mill_fail_quoting (error, _ ("the expression %s is not supported"), steps + at);
          return NULL;
        }

      g_autofree char *wildcard = g_match_info_fetch_named (match, "wildcard");

      g_match_info_fetch_pos (match, 0, NULL, &end);
      if (wildcard && *wildcard)
        g_string_append (path, "[:]");
      else
        g_string_append_len (path, steps + at, end - at);
    }

  g_autoptr (MillAvroPath) parsed
      = mill_avro_path_parse (path->str, "", &(MillAvroScope){ 0 }, error);

  return parsed ? g_strdup (path->str) : NULL;
}

static char *
dup_root_path (const char *name)
{
  GString *path = g_string_new (NULL);

  mill_avro_path_append_name (path, name);
  return g_string_free (path, FALSE);
}

static char *
dup_tree_path (Node *entry, GError **error)
{
  Node *nodes = mill_json_node_get_member (entry, "nodes");

  if (!nodes || nodes->kind != MILL_JSON_ARRAY || nodes->length != 1
      || nodes[1].kind != MILL_JSON_STRING)
    {
      mill_fail (error, _ ("on Avro, as in Druid, a “tree” must have exactly one node"));
      return NULL;
    }

  g_autofree char *node = mill_json_node_dup_string (nodes + 1);

  return dup_root_path (node);
}

static char *
dup_entry_path (Node *entry, const char *name, GError **error)
{
  static const char *const members[] = { "type", "name", "expr", "nodes", NULL };
  static const char *const types[] = { "root", "path", "tree", NULL };
  g_autofree char *type = NULL, *expression = NULL;

  if (entry->kind == MILL_JSON_STRING)
    return dup_root_path (name);
  if (!mill_avro_druid_check_members (entry, members, error)
      || !mill_avro_druid_dup_text (entry, "type", FALSE, &type, error)
      || !mill_avro_druid_dup_text (entry, "expr", g_strcmp0 (type, "path") == 0, &expression,
                                    error))
    return NULL;
  if (!type || g_str_equal (type, "root"))
    return dup_root_path (expression && *expression ? expression : name);
  if (g_str_equal (type, "path"))
    return translate_path (expression, error);
  if (g_str_equal (type, "tree"))
    return dup_tree_path (entry, error);
  mill_fail_unknown (error, _ ("the type %s is not supported"), type, types);
  return NULL;
}

static gboolean
add_entry (MillTable *fields, GHashTable *names, Node *entry, GError **error)
{
  g_autofree char *name = NULL, *path = NULL;

  if (entry->kind == MILL_JSON_STRING)
    name = mill_json_node_dup_string (entry);
  else if (!mill_avro_druid_dup_text (entry, "name", TRUE, &name, error))
    return FALSE;
  if (!g_hash_table_add (names, g_strdup (name)))
    return mill_fail_quoting (error, _ ("another field has the name %s too"), name);
  if (!(path = dup_entry_path (entry, name, error)))
    return FALSE;
  mill_table_add (fields, "path", path, "name", name, NULL);
  return TRUE;
}

MillTable *
mill_avro_druid_new_fields (Node *entries, GError **error)
{
  g_autoptr (MillTable) fields = mill_table_new ();
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Node *entry = entries ? entries + 1 : NULL;

  for (guint i = 0; entries && i < entries->length; i++, entry = mill_json_node_next (entry))
    if (!add_entry (fields, names, entry, error))
      {
        g_prefix_error (error, _ ("field %u: "), i + 1);
        return NULL;
      }
  return g_steal_pointer (&fields);
}
