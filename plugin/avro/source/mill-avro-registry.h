#pragma once

#include <gio/gio.h>

#include "mill-avro-framing.h"
#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* A client of Confluent's Schema Registry, or of a schema-repo server. It caches nothing. */
typedef struct _MillAvroRegistry MillAvroRegistry;

/* A text that is not set is empty. */
typedef struct
{
  /* With commas between them. */
  char *urls;
  char *subject;
  /* USER:PASSWORD */
  char *credentials;
  char *token;
  char *ca_file;
  gint64 timeout_ms;
  gint64 n_retries;
  gint64 retry_wait_ms;
} MillAvroRegistrySettings;

/* @settings must outlive the result. Errors are MILL_ERROR_SETTINGS. */
MillAvroRegistry *mill_avro_registry_new (const MillAvroRegistrySettings *settings,
                                          MillAvroFraming framing,
                                          GError **error);
void mill_avro_registry_free (MillAvroRegistry *registry);

/* An array of MillAvroSchemaText: the schemas that the one of @id refers to, each after those that
 * it needs, and last that one itself. The error is a MILL_ERROR_DATA only where the registry has
 * answered that @id is no Avro schema of its own. */
GArray *mill_avro_registry_fetch (MillAvroRegistry *registry,
                                  const MillAvroId *id,
                                  GCancellable *cancellable,
                                  GError **error);

G_END_DECLS
