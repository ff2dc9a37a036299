#include "config.h"

#include "rowmill-avro.h"

#include "mill-avro-generate.h"
#include "mill-avro-listing.h"
#include "mill-avro-logical.h"
#include "mill-avro-writable.h"

static MillAvroSchema *
parse (const char *schema, GError **error)
{
  const MillAvroSchemaText text = { "schema", schema, strlen (schema) };

  return mill_avro_schema_parse (&text, NULL, 0, 0, error);
}

char *
mill_avro_cleanse_name (const char *name)
{
  g_return_val_if_fail (name, NULL);

  return mill_avro_dup_valid_name (name);
}

char *
mill_avro_generate_schema (const MillLayout *layout,
                           const char *record_name,
                           MillAvroGenerateFlags flags,
                           GError **error)
{
  g_return_val_if_fail (layout && record_name, NULL);

  const guint n_columns = mill_layout_get_n_fields (layout);
  g_autofree MillAvroFieldRequest *requests = g_new0 (MillAvroFieldRequest, n_columns);

  for (guint i = 0; i < n_columns; i++)
    requests[i].field = mill_layout_get_field (layout, i);
  return mill_avro_generate (requests, n_columns, record_name, "", flags, error);
}

/* What stands at a path that ends on nulls alone is a String, as in Avro Input. */
static MillField *
new_column (const MillAvroEntry *entry)
{
  MillField *merged = NULL;

  for (guint i = 0; i < entry->types->len; i++)
    {
      const MillAvroType *whole = entry->types->pdata[i];

      for (guint j = 0; j < mill_avro_type_count_choices (whole); j++)
        {
          const MillAvroType *type = mill_avro_type_get_choice (whole, j);

          if (type->kind == MILL_AVRO_NULL
              || ((entry->flags & MILL_AVRO_NO_RECORDS) && type->kind == MILL_AVRO_RECORD
                  && mill_avro_type_is_container (type)))
            continue;

          g_autoptr (MillField) before = merged;
          g_autoptr (MillField) own = mill_avro_logical_new_field (type, entry->name);

          merged = before ? mill_field_new_merged (before, own) : g_steal_pointer (&own);
        }
    }
  return merged ? merged : mill_field_new (entry->name, MILL_STORAGE_UTF8);
}

MillLayout *
mill_avro_determine_layout (const char *schema, GError **error)
{
  g_return_val_if_fail (schema, NULL);

  g_autoptr (MillAvroSchema) parsed = parse (schema, error);
  g_autoptr (MillAvroListing) listing
      = parsed
            ? mill_avro_listing_new (&parsed->root, 1, MILL_AVRO_LIST_COLUMNS, FALSE, NULL, error)
            : NULL;
  MillLayout *layout = listing ? mill_layout_new () : NULL;

  for (guint i = 0; listing && i < listing->entries->len; i++)
    mill_layout_add (layout, new_column (listing->entries->pdata[i]));
  return layout;
}

gboolean
mill_avro_is_writable (const MillField *field, const char *schema, GError **error)
{
  g_return_val_if_fail (field && schema, FALSE);

  g_autoptr (MillAvroSchema) parsed = parse (schema, error);

  return parsed && mill_avro_type_takes (parsed->root, field);
}

gboolean
mill_avro_is_nullable (const char *schema, GError **error)
{
  g_return_val_if_fail (schema, FALSE);

  g_autoptr (MillAvroSchema) parsed = parse (schema, error);

  return parsed && mill_avro_type_find_null_branch (parsed->root) >= 0;
}
