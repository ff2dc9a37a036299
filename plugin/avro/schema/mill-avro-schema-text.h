#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* Types back into text that stands alone, with every attribute that they were parsed with. Each
 * named type is defined where it is first used. Two of one name become one if they are alike, and
 * else the later gets a number. Of a resolved type, the reader's is written.
 *
 * These return NULL if the text would nest too deep for a schema, or pass @max_bytes. */

char *mill_avro_type_to_text (const MillAvroType *type, gsize max_bytes);

/* The object of a field with no name, for a record of any namespace. @field may lack its @json.
 * With @adds_null, the type is a union with null. */
char *mill_avro_field_to_text (const MillAvroField *field, gboolean adds_null, gsize max_bytes);

/* Whether the two have the same names, structure and attributes. */
gboolean mill_avro_types_are_alike (const MillAvroType *a, const MillAvroType *b);

G_END_DECLS
