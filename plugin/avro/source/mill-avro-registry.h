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
  GStrv headers;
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

/* The rest only helps to choose columns. What the registry does not have or will not tell is no
 * error, but one that is down is. */

/* Sets *@subject to the one subject that has @id, or to NULL if there are more or none. */
gboolean mill_avro_registry_find_subject (MillAvroRegistry *registry,
                                          const MillAvroId *id,
                                          char **subject,
                                          GCancellable *cancellable,
                                          GError **error);

/* @texts are as those of mill_avro_registry_fetch(). @id is NULL if that function would refuse
 * them. */
typedef void (*MillAvroVersionFunc) (const GArray *texts, const MillAvroId *id, gpointer user_data);

/* Calls @func for each Avro version of @subject, the oldest first. */
gboolean mill_avro_registry_fetch_versions (MillAvroRegistry *registry,
                                            const char *subject,
                                            MillAvroVersionFunc func,
                                            gpointer user_data,
                                            GCancellable *cancellable,
                                            GError **error);

G_END_DECLS
