#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-nesting.h"
#include "mill-avro-output-layout.h"
#include "mill-avro-queries.h"
#include "mill-fail.h"

#define MAX_SEARCH_RESULTS 500

static char *
describe_types (const GPtrArray *types)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < types->len; i++)
    {
      const MillAvroType *type = types->pdata[i];

      for (guint j = 0; j < (type->kind == MILL_AVRO_UNION ? type->n_members : 1); j++)
        {
          char *one
              = mill_avro_type_describe (type->kind == MILL_AVRO_UNION ? type->branches[j] : type);

          if (g_hash_table_add (seen, one))
            g_string_append_printf (text, "%s%s", text->len ? " | " : "", one);
        }
    }
  return g_string_free (text, FALSE);
}

static const char *
get_type_name (const MillField *natural)
{
  return mill_row_type_names[natural ? natural->type : MILL_ROW_STRING];
}

static MillTable *
new_table_for_listing (const MillAvroSchemaSet *schemas,
                       MillAvroListing *listing,
                       gboolean is_tree,
                       GError **error)
{
  g_autoptr (MillAvroProjection) projection
      = listing ? mill_avro_projection_new_for_listing (listing, FALSE, error) : NULL;
  g_autoptr (GArray) naturals
      = projection ? mill_avro_schema_set_new_naturals (schemas, projection, TRUE, error) : NULL;
  g_autoptr (MillLayout) names = mill_layout_new ();

  if (!naturals)
    return NULL;

  MillTable *table = mill_table_new ();
  for (guint i = 0; i < naturals->len; i++)
    {
      const MillAvroEntry *entry = listing->entries->pdata[i];
      const MillField *natural = g_array_index (naturals, MillAvroNatural, i).field;
      g_autofree char *avro_type = describe_types (entry->types);
      /* A line that is made of it must have no Type, or it would give JSON text. */
      const gboolean is_nested = is_tree && entry->has_children && !schemas->options->flatten
                                 && (!natural || natural->type == MILL_ROW_STRING);

      /* A layout makes the names distinct. */
      mill_layout_add (names, mill_field_new (entry->name, MILL_STORAGE_UTF8));
      mill_table_add (table, "path", entry->path, "avro-type", avro_type, "indexed-values",
                      entry->indexed_values, "name",
                      is_tree ? entry->name : mill_layout_get_field (names, i)->name, "type",
                      is_nested ? "" : get_type_name (natural), NULL);
      if (is_tree)
        {
          mill_table_set (table, i, "label", entry->label);
          mill_table_set (table, i, "doc", entry->doc);
          mill_table_set (table, i, "has-children", entry->has_children ? "true" : "");
        }
    }
  return table;
}

static gboolean
holds_text (const char *text, const char *folded)
{
  g_autofree char *own = text ? g_utf8_casefold (text, -1) : NULL;

  return own && strstr (own, folded);
}

static MillAvroListing *
search (const MillAvroSchemaSet *schemas, const char *text, GError **error)
{
  MillAvroListing *listing = mill_avro_schema_set_list (schemas, NULL, MILL_AVRO_LIST_TREE, error);
  g_autofree char *folded = g_utf8_casefold (text, -1);
  guint n_found = 0;

  for (guint i = 0; listing && i < listing->entries->len && n_found < MAX_SEARCH_RESULTS; i++)
    {
      gpointer *entries = listing->entries->pdata;
      MillAvroEntry *entry = entries[i];

      if (holds_text (entry->path, folded) || holds_text (entry->doc, folded))
        {
          entries[i] = entries[n_found];
          entries[n_found++] = entry;
        }
    }
  if (listing)
    g_ptr_array_set_size (listing->entries, (gint) n_found);
  return listing;
}

/* Puts what one line of the field table gives, or why it is wrong, in the same line of @answer. */
static gboolean
check_line (const MillAvroSchemaSet *schemas,
            const MillAvroScope *scope,
            GTimeZone *zone,
            guint line,
            MillTable *answer,
            GError **error)
{
  const MillAvroLayoutOptions *options = schemas->options;
  const char *type_name = mill_table_get (options->fields, line, "type");
  g_autoptr (MillAvroProjection) projection = mill_avro_projection_new ();
  g_autoptr (GPtrArray) types = g_ptr_array_new ();
  g_autoptr (GArray) naturals = NULL;
  MillAvroPath *path = mill_avro_path_parse (
      mill_table_get (options->fields, line, "path"),
      mill_table_get (options->fields, line, "indexed-values"), scope, error);

  if (!path || !mill_avro_projection_add (projection, path, 0, error)
      || !mill_avro_projection_finish (projection, MILL_AVRO_SIBLINGS_CROSS, error)
      || !(naturals = mill_avro_schema_set_new_naturals (schemas, projection, FALSE, error)))
    return FALSE;

  MillAvroNatural *found = &g_array_index (naturals, MillAvroNatural, 0);

  for (guint i = 0; i < found->types->len; i++)
    g_ptr_array_add (types, (gpointer) g_array_index (found->types, MillAvroPlacedType, i).type);
  found->may_nest = !options->flatten && !*type_name;
  mill_avro_nest_columns (schemas, projection, naturals, NULL);

  const MillField *natural = found->field;
  g_autofree char *avro_type = describe_types (types);
  MillRowType type = natural ? natural->type : MILL_ROW_STRING;

  mill_table_set (answer, line, "avro-type", avro_type);
  mill_table_set (answer, line, "type", get_type_name (natural));
  if (*type_name && !mill_row_type_parse (type_name, &type, error))
    return FALSE;

  g_autoptr (MillField) field
      = mill_field_new_typed ("", type, mill_table_get (options->fields, line, "format"), natural);
  return mill_avro_check_conversion (options, natural, field, zone, error);
}

static MillTable *
check_fields (const MillAvroSchemaSet *schemas,
              const MillAvroScope *scope,
              GTimeZone *zone,
              GError **error)
{
  g_autoptr (MillTable) answer = mill_table_new ();

  for (guint line = 0; line < mill_table_get_n_lines (schemas->options->fields); line++)
    {
      g_autoptr (GError) failure = NULL;

      if (g_cancellable_set_error_if_cancelled (schemas->cancellable, error))
        return NULL;
      mill_table_add (answer, "avro-type", "", "type", "", NULL);
      check_line (schemas, scope, zone, line, answer, &failure);
      mill_table_set (answer, line, "error", failure ? failure->message : "");
    }
  return g_steal_pointer (&answer);
}

/* One file for each schema: what columns-from needs. */
static MillTable *
list_schema_files (const MillAvroSchemaSet *schemas)
{
  MillTable *table = mill_table_new ();

  for (guint i = 0; i < schemas->names->len; i++)
    if (schemas->names->pdata[i])
      mill_table_add (table, "name", schemas->names->pdata[i], NULL);
  return table;
}

MillTable *
mill_avro_query (const MillAvroSchemaSet *schemas,
                 const MillAvroScope *scope,
                 MillStep *step,
                 const char *name,
                 const char *argument,
                 const char *no_schema,
                 GError **error)
{
  g_autoptr (MillAvroListing) listing = NULL;

  if (g_str_equal (name, "check-fields"))
    return check_fields (schemas, scope, mill_step_get_timezone (step), error);
  if (g_str_equal (name, "schema-files"))
    return list_schema_files (schemas);

  if (schemas->roots->len == 0)
    mill_fail (error, "%s", no_schema);
  else if (g_str_equal (name, "fields"))
    listing = mill_avro_schema_set_list (schemas, step, MILL_AVRO_LIST_LEAVES, error);
  else if (g_str_equal (name, "children"))
    listing = mill_avro_listing_new_children ((const MillAvroType *const *) schemas->roots->pdata,
                                              schemas->roots->len, argument ?: "",
                                              schemas->options->unions_by_type);
  else if (g_str_equal (name, "search"))
    listing = search (schemas, argument ?: "", error);
  else
    mill_fail (error, _ ("there is no query “%s”"), name);
  return new_table_for_listing (schemas, listing, !g_str_equal (name, "fields"), error);
}
