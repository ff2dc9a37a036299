#pragma once

#include "mill-avro-schema.h"
#include "mill-field.h"

G_BEGIN_DECLS

/* What a type's values mean beyond their encoding. */

/* Sets the logical type that @json gives a primitive or fixed. One that is unknown or does not fit
 * is ignored, as the specification asks. */
void mill_avro_logical_read (MillAvroType *type, const MillJsonNode *json);

/* Sets the logical type of a record that has exactly the members of one of DataRush's. */
void mill_avro_logical_detect_datarush (MillAvroType *record);

/* The column that holds values of @type as they are. A container gives JSON text. */
MillField *mill_avro_logical_new_field (const MillAvroType *type, const char *name);

/* The same, with no mask, as the target for values of @given. A marked type also takes what it
 * stores, such as a number for a timestamp; then this is the column of the bare type. */
MillField *mill_avro_logical_new_field_to_write (const MillAvroType *type, const MillField *given);

G_END_DECLS
