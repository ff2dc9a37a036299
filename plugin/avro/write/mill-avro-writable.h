#pragma once

#include "mill-avro-schema.h"
#include "mill-field.h"

G_BEGIN_DECLS

/* Which columns can be written as which types. */

/* How well values of a column suit a type that is no union, the best first. */
typedef enum
{
  /* Reading it back gives the column's own storage, or it is the column's enum. */
  MILL_AVRO_FIT_SAME_STORAGE,
  MILL_AVRO_FIT_SAME_TYPE,
  /* One kind of number as another, or a String as the JSON text of a record, array or map. */
  MILL_AVRO_FIT_CONVERTED,
  MILL_AVRO_FIT_NONE,
} MillAvroFit;

MillAvroFit mill_avro_type_get_fit (const MillAvroType *type, const MillField *field);

/* Whether every value of @field is one of @type, a primitive, with no conversion or check. */
gboolean mill_avro_type_is_stored_like (const MillAvroType *type, const MillField *field);

/* Whether @type, or a branch of it, fits at all. What a nested column holds is not looked at. */
gboolean mill_avro_type_takes (const MillAvroType *type, const MillField *field);

/* The branches of a union, or else the type itself. */
static inline guint
mill_avro_type_count_choices (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_UNION ? type->n_members : 1;
}

static inline const MillAvroType *
mill_avro_type_get_choice (const MillAvroType *type, guint index)
{
  return type->kind == MILL_AVRO_UNION ? type->branches[index] : type;
}

G_END_DECLS
