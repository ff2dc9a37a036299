#include "config.h"

#include "mill-avro-discovery.h"

static gboolean
is_single (const MillAvroType *type)
{
  return type->kind >= MILL_AVRO_BOOLEAN && type->kind <= MILL_AVRO_ENUM;
}

/* A single value or an array of those, perhaps in a union with null. */
static gboolean
is_simple (const MillAvroType *type)
{
  if (type->kind == MILL_AVRO_UNION && type->n_members == 2)
    for (guint i = 0; i < 2; i++)
      if (type->branches[i]->kind == MILL_AVRO_NULL)
        return is_simple (type->branches[1 - i]);
  return is_single (type->kind == MILL_AVRO_ARRAY ? type->item : type);
}

void
mill_avro_discover_fields (MillTable *fields, const MillAvroType *root, MillAvroDiscovery discovery)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint line = 0; line < mill_table_get_n_lines (fields); line++)
    g_hash_table_add (names, g_strdup (mill_table_get (fields, line, "name")));
  for (guint i = 0; root->kind == MILL_AVRO_RECORD && i < root->n_members; i++)
    {
      const MillAvroField *field = &root->fields[i];
      g_autoptr (GString) path = g_string_new (NULL);

      mill_avro_path_append_name (path, field->name);
      if ((discovery == MILL_AVRO_DISCOVER_ALL || is_simple (field->type))
          && !g_hash_table_contains (names, field->name))
        mill_table_add (fields, "path", path->str, "name", field->name, NULL);
    }
}
