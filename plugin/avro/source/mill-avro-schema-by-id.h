#pragma once

#include "mill-avro-schema-cache.h"
#include "mill-avro-settings.h"

G_BEGIN_DECLS

/* The writers' schemas of framed messages, by id: those of the settings, and then the registry's.
 */
typedef struct _MillAvroSchemaById MillAvroSchemaById;

/* @settings must outlive the result. @reader may be NULL; a single-object message may have been
 * written with it. */
MillAvroSchemaById *mill_avro_schema_by_id_new (const MillAvroSettings *settings,
                                                MillAvroSchemaCache *schema_cache,
                                                MillAvroSchema *reader,
                                                GCancellable *cancellable,
                                                GError **error);
void mill_avro_schema_by_id_free (MillAvroSchemaById *writers);

/* Adds the schemas of the settings to @known, an array of MillAvroKnown. */
void mill_avro_schema_by_id_list_given (const MillAvroSchemaById *writers, GArray *known);

/* An unknown id is a MILL_ERROR_DATA, but only once another id has been found. */
MillAvroSchema *
mill_avro_schema_by_id_get (MillAvroSchemaById *writers, const MillAvroId *id, GError **error);

/* Call when messages arrive: an id that the registry did not know may have been given out since. */
void mill_avro_schema_by_id_forget_unknown (MillAvroSchemaById *writers);

G_END_DECLS
