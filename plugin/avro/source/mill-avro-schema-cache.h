#pragma once

#include <gio/gio.h>

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* The schemas that a step meets, each parsed once while it is in use. */
typedef struct _MillAvroSchemaCache MillAvroSchemaCache;

/* Reads the files at the locations of @imports, whose named types every schema may use. */
MillAvroSchemaCache *mill_avro_schema_cache_new (const char *const *imports,
                                                 MillAvroParseFlags flags,
                                                 GCancellable *cancellable,
                                                 GError **error);
void mill_avro_schema_cache_free (MillAvroSchemaCache *cache);

/* The cache keeps the results at least until the next but one call. @name is for messages. */
MillAvroSchema *mill_avro_schema_cache_parse (MillAvroSchemaCache *cache,
                                              const char *name,
                                              const char *text,
                                              gsize size_bytes,
                                              GError **error);
/* For the schema of a container's header, whose other entries are @metadata. */
MillAvroSchema *mill_avro_schema_cache_parse_header (MillAvroSchemaCache *cache,
                                                     const char *name,
                                                     GBytes *text,
                                                     const GPtrArray *metadata,
                                                     GError **error);
/* For the text of a setting, whose faults are MILL_ERROR_SETTINGS. */
MillAvroSchema *mill_avro_schema_cache_parse_setting (MillAvroSchemaCache *cache,
                                                      const char *name,
                                                      const char *text,
                                                      GError **error);
MillAvroSchema *mill_avro_schema_cache_load (MillAvroSchemaCache *cache,
                                             const char *location,
                                             GCancellable *cancellable,
                                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSchemaCache, mill_avro_schema_cache_free)

G_END_DECLS
