#pragma once

#include "mill-avro-schema-set.h"

G_BEGIN_DECLS

/* Answers what forms and commands ask about schemas: Get fields, the tree, and whether the field
 * table is right. @name and @argument are those of MillStepClass.query. Where an answer needs a
 * schema and there is none, the error is @no_schema. */
MillTable *mill_avro_query (const MillAvroSchemaSet *schemas,
                            const MillAvroScope *scope,
                            MillStep *step,
                            const char *name,
                            const char *argument,
                            const char *no_schema,
                            GError **error);

G_END_DECLS
