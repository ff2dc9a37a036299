#pragma once

#include "mill-avro-options.h"
#include "mill-avro-schema-cache.h"
#include "mill-avro-schema-set.h"

G_BEGIN_DECLS

/* The writers' schemas of framed messages, by id: those of the settings, and then the registry's.
 */
typedef struct _MillAvroSchemaById MillAvroSchemaById;

/* @options must outlive the result. @reader may be NULL; a single-object message may have been
 * written with it. */
MillAvroSchemaById *mill_avro_schema_by_id_new (const MillAvroOptions *options,
                                                MillAvroSchemaCache *schema_cache,
                                                MillAvroSchema *reader,
                                                GCancellable *cancellable,
                                                GError **error);
void mill_avro_schema_by_id_free (MillAvroSchemaById *by_id);

/* Adds the schemas of the settings to @set. */
void mill_avro_schema_by_id_list_given (const MillAvroSchemaById *by_id, MillAvroSchemaSet *set);

/* Adds the versions of the subject that the settings name, if the registry has it. */
gboolean mill_avro_schema_by_id_list_subject (MillAvroSchemaById *by_id,
                                              MillAvroSchemaSet *set,
                                              GError **error);

/* As the next function, for a message that is to decide the columns. If @set is empty, it gets the
 * versions of that id's subject. */
MillAvroSchema *mill_avro_schema_by_id_list (MillAvroSchemaById *by_id,
                                             const MillAvroId *id,
                                             MillAvroSchemaSet *set,
                                             GError **error);

/* An unknown id is a MILL_ERROR_DATA, but only once another id has been found. */
MillAvroSchema *
mill_avro_schema_by_id_get (MillAvroSchemaById *by_id, const MillAvroId *id, GError **error);

/* Call when messages arrive: an id that the registry did not know may have been given out since. */
void mill_avro_schema_by_id_forget_unknown (MillAvroSchemaById *by_id);

G_END_DECLS
