#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-schema-set.h"
#include "mill-limits.h"

MillAvroSchemaSet *
mill_avro_schema_set_new (const MillAvroLayoutOptions *options, GCancellable *cancellable)
{
  MillAvroSchemaSet *set = g_new (MillAvroSchemaSet, 1);

  *set = (MillAvroSchemaSet){
    .options = options,
    .cancellable = cancellable,
    .schemas = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_schema_unref),
    .names = g_ptr_array_new_with_free_func (g_free),
    .roots = g_ptr_array_new (),
    .texts = g_hash_table_new (g_bytes_hash, g_bytes_equal),
  };
  return set;
}

void
mill_avro_schema_set_free (MillAvroSchemaSet *set)
{
  g_hash_table_unref (set->texts);
  g_ptr_array_unref (set->roots);
  g_ptr_array_unref (set->names);
  g_ptr_array_unref (set->schemas);
  g_free (set);
}

gboolean
mill_avro_schema_set_contains (const MillAvroSchemaSet *set, const MillAvroSchema *schema)
{
  /* Most files have the schema of the one before, which saves hashing its text. */
  return (set->schemas->len > 0 && set->schemas->pdata[set->schemas->len - 1] == schema)
         || g_hash_table_contains (set->texts, schema->text);
}

void
mill_avro_schema_set_add (MillAvroSchemaSet *set, MillAvroSchema *schema, const char *name)
{
  if (mill_avro_schema_set_contains (set, schema))
    return;
  g_hash_table_add (set->texts, schema->text);
  g_ptr_array_add (set->schemas, mill_avro_schema_ref (schema));
  g_ptr_array_add (set->names, g_strdup (name));
  g_ptr_array_add (set->roots, (gpointer) schema->root);
}

MillAvroListing *
mill_avro_schema_set_list (const MillAvroSchemaSet *set,
                           MillStep *step,
                           MillAvroListMode mode,
                           GError **error)
{
  MillAvroListing *listing
      = mill_avro_listing_new ((const MillAvroType *const *) set->roots->pdata, set->roots->len,
                               mode, set->options->unions_by_type, set->cancellable, error);

  if (step && listing && listing->cut_depth > 0)
    mill_step_warn (
        step,
        _ ("the schema unfolds past the limit of %d columns or is too deep, so whatever lies below depth %u is JSON text"),
        MILL_LIMIT_COLUMNS, listing->cut_depth);
  return listing;
}

MillAvroPlan *
mill_avro_schema_set_compile (const MillAvroSchemaSet *set,
                              MillAvroSchema *schema,
                              const MillAvroProjection *projection,
                              gboolean allow_missing,
                              GError **error)
{
  const MillAvroLayoutOptions *options = set->options;
  const MillAvroPlanOptions plan_options = {
    .allow_missing = allow_missing || options->allow_missing || options->on_missing_field,
    .allow_missing_lookups = options->allow_missing,
    .unions_by_type = options->unions_by_type,
    .path_flags = options->path_flags,
    .cancellable = set->cancellable,
  };

  g_autoptr (MillAvroPlan) plan = mill_avro_plan_new (schema, projection, &plan_options, error);

  /* A cancelled compilation stops half-way. */
  if (plan && g_cancellable_set_error_if_cancelled (set->cancellable, error))
    return NULL;
  return g_steal_pointer (&plan);
}

static void
free_field (gpointer field)
{
  mill_field_free (field);
}

GPtrArray *
mill_avro_schema_set_new_fields (const MillAvroSchemaSet *set,
                                 const MillAvroProjection *projection,
                                 gboolean allow_missing,
                                 GPtrArray *types,
                                 GError **error)
{
  g_autoptr (GPtrArray) fields = g_ptr_array_new_with_free_func (free_field);

  g_ptr_array_set_size (fields, (gint) projection->n_outputs);
  for (guint i = 0; i < set->schemas->len; i++)
    {
      g_autoptr (MillAvroPlan) plan = mill_avro_schema_set_compile (
          set, set->schemas->pdata[i], projection, allow_missing, error);

      if (!plan)
        {
          if (set->names->pdata[i])
            g_prefix_error (error, "%s: ", (const char *) set->names->pdata[i]);
          return NULL;
        }
      for (guint j = 0; j < fields->len; j++)
        {
          g_autoptr (MillField) before = fields->pdata[j];
          g_autoptr (MillField) own = mill_avro_plan_new_field (plan, j);

          for (guint k = 0; types && k < plan->origins[j]->len; k++)
            if (g_array_index (plan->origins[j], MillAvroOrigin, k).type)
              g_ptr_array_add (types,
                               (gpointer) g_array_index (plan->origins[j], MillAvroOrigin, k).type);
          fields->pdata[j] = before && own ? mill_field_new_merged (before, own)
                             : own         ? g_steal_pointer (&own)
                                           : g_steal_pointer (&before);
        }
    }
  return g_steal_pointer (&fields);
}

MillAvroProjection *
mill_avro_projection_new_for_listing (const MillAvroListing *listing,
                                      gboolean is_default,
                                      GError **error)
{
  g_autoptr (MillAvroProjection) projection = mill_avro_projection_new ();

  for (guint i = 0; i < listing->entries->len; i++)
    {
      const MillAvroEntry *entry = listing->entries->pdata[i];
      MillAvroPath *path = mill_avro_path_parse (entry->path, "", &(MillAvroScope){ 0 }, error);

      if (!path
          || !mill_avro_projection_add (projection, path, is_default ? entry->flags : 0, error))
        return NULL;
    }
  return g_steal_pointer (&projection);
}
