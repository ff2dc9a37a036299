#include "config.h"

#include "mill-avro-cache.h"
#include "mill-avro-calendar.h"
#include "mill-avro-container.h"
#include "mill-avro-marks.h"
#include "mill-avro-schema-cache.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-location.h"

struct _MillAvroSchemaCache
{
  MillAvroParseFlags flags;
  /* MillAvroSchemaText, which own their strings. */
  GArray *imports;
  MillAvroCache *by_text;
  MillAvroCache *by_location;
};

static void
clear_import (gpointer data)
{
  MillAvroSchemaText *import = data;

  g_free ((char *) import->name);
  g_free ((char *) import->text);
}

static gboolean
add_imports (MillAvroSchemaCache *cache,
             const char *const *locations,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

  for (; *locations; locations++)
    if (!mill_location_expand (*locations, files, cancellable, error))
      return FALSE;

  for (guint i = 0; i < files->len; i++)
    {
      GBytes *bytes
          = mill_location_load (files->pdata[i], MILL_LIMIT_SCHEMA_BYTES, cancellable, error);
      MillAvroSchemaText import = { 0 };

      if (!bytes)
        return FALSE;
      import.name = mill_location_dup_display_name (files->pdata[i]);
      import.text = g_bytes_unref_to_data (bytes, &import.size_bytes);
      g_array_append_val (cache->imports, import);
    }
  return TRUE;
}

MillAvroSchemaCache *
mill_avro_schema_cache_new (const char *const *imports,
                            MillAvroParseFlags flags,
                            GCancellable *cancellable,
                            GError **error)
{
  MillAvroSchemaCache *cache = g_new0 (MillAvroSchemaCache, 1);

  cache->flags = flags;
  cache->imports = g_array_new (FALSE, FALSE, sizeof (MillAvroSchemaText));
  g_array_set_clear_func (cache->imports, clear_import);
  cache->by_text
      = mill_avro_cache_new (MILL_AVRO_CACHE_BYTES, (GDestroyNotify) mill_avro_schema_unref);
  cache->by_location
      = mill_avro_cache_new (MILL_AVRO_CACHE_BYTES, (GDestroyNotify) mill_avro_schema_unref);
  if (!add_imports (cache, imports, cancellable, error))
    g_clear_pointer (&cache, mill_avro_schema_cache_free);
  return cache;
}

void
mill_avro_schema_cache_free (MillAvroSchemaCache *cache)
{
  g_array_unref (cache->imports);
  mill_avro_cache_free (cache->by_text);
  mill_avro_cache_free (cache->by_location);
  g_free (cache);
}

static MillAvroSchema *
parse (MillAvroSchemaCache *cache, const MillAvroSchemaText *text, GError **error)
{
  g_autoptr (GBytes) identity = text->calendar ? mill_avro_schema_text_new_identity (text) : NULL;
  gsize key_bytes = text->size_bytes;
  const char *key = identity ? g_bytes_get_data (identity, &key_bytes) : text->text;
  MillAvroSchema *schema = mill_avro_cache_get (cache->by_text, key, key_bytes);

  if (schema)
    return schema;
  schema = mill_avro_schema_parse (text, (gconstpointer) cache->imports->data, cache->imports->len,
                                   cache->flags, error);
  if (schema)
    mill_avro_cache_add (cache->by_text, key, key_bytes, schema, schema->text_bytes);
  return schema;
}

MillAvroSchema *
mill_avro_schema_cache_parse (MillAvroSchemaCache *cache,
                              const char *name,
                              const char *text,
                              gsize size_bytes,
                              GError **error)
{
  return parse (cache, &(MillAvroSchemaText){ name, text, size_bytes }, error);
}

MillAvroSchema *
mill_avro_schema_cache_parse_header (MillAvroSchemaCache *cache,
                                     const char *name,
                                     GBytes *text,
                                     const GPtrArray *metadata,
                                     GError **error)
{
  g_autoptr (MillAvroCalendar) calendar = mill_avro_marks_read_header (metadata);

  return parse (cache,
                &(MillAvroSchemaText){ name, g_bytes_get_data (text, NULL), g_bytes_get_size (text),
                                       calendar },
                error);
}

MillAvroSchema *
mill_avro_schema_cache_parse_setting (MillAvroSchemaCache *cache,
                                      const char *name,
                                      const char *text,
                                      GError **error)
{
  g_autoptr (GError) failure = NULL;
  MillAvroSchema *schema
      = mill_avro_schema_cache_parse (cache, name, text, strlen (text), &failure);

  if (!schema)
    mill_fail (error, "%s", failure->message);
  return schema;
}

MillAvroSchema *
mill_avro_schema_cache_load (MillAvroSchemaCache *cache,
                             const char *location,
                             GCancellable *cancellable,
                             GError **error)
{
  MillAvroSchema *schema = mill_avro_cache_get (cache->by_location, location, strlen (location));

  if (schema)
    return schema;

  g_autoptr (GBytes) text = mill_avro_load_schema_text (location, NULL, cancellable, error);
  g_autofree char *name = mill_location_dup_display_name (location);
  if (text
      && (schema = mill_avro_schema_cache_parse (cache, name, g_bytes_get_data (text, NULL),
                                                 g_bytes_get_size (text), error)))
    mill_avro_cache_add (cache->by_location, location, strlen (location),
                         mill_avro_schema_ref (schema), schema->text_bytes);
  return schema;
}
