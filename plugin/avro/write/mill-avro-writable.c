#include "config.h"

#include "mill-avro-writable.h"

#include "mill-avro-logical.h"

static gboolean
is_number (MillRowType type)
{
  return type == MILL_ROW_INTEGER || type == MILL_ROW_NUMBER || type == MILL_ROW_BIG_NUMBER;
}

MillAvroFit
mill_avro_type_get_fit (const MillAvroType *type, const MillField *field)
{
  if (type->kind == MILL_AVRO_NULL)
    return MILL_AVRO_FIT_NONE;
  if (field->type == MILL_ROW_MAP && mill_avro_type_is_entry_array (type))
    return MILL_AVRO_FIT_SAME_TYPE;
  if (field->type == MILL_ROW_RECORD || mill_storage_is_collection (field->storage))
    return type->kind
                   == (field->type == MILL_ROW_RECORD ? MILL_AVRO_RECORD
                       : field->type == MILL_ROW_LIST ? MILL_AVRO_ARRAY
                                                      : MILL_AVRO_MAP)
               ? MILL_AVRO_FIT_SAME_STORAGE
               : MILL_AVRO_FIT_NONE;
  if (mill_avro_type_is_container (type))
    return field->type == MILL_ROW_STRING ? MILL_AVRO_FIT_CONVERTED : MILL_AVRO_FIT_NONE;

  g_autoptr (MillField) own = mill_avro_logical_new_field_to_write (type, field);

  if (mill_field_is_stored_like (own, field) && !own->domain == !field->domain)
    return MILL_AVRO_FIT_SAME_STORAGE;
  if (own->type == field->type)
    return MILL_AVRO_FIT_SAME_TYPE;
  return is_number (field->type) && is_number (own->type) && own->type != MILL_ROW_INTEGER
             ? MILL_AVRO_FIT_CONVERTED
             : MILL_AVRO_FIT_NONE;
}

gboolean
mill_avro_type_is_stored_like (const MillAvroType *type, const MillField *field)
{
  const gboolean is_count = (type->kind == MILL_AVRO_INT || type->kind == MILL_AVRO_LONG)
                            && type->logical >= MILL_AVRO_DATE
                            && type->logical <= MILL_AVRO_LOCAL_TIMESTAMP;

  if (type->kind == MILL_AVRO_NULL || type->kind > MILL_AVRO_STRING
      || (type->logical != MILL_AVRO_PLAIN && !is_count))
    return FALSE;

  g_autoptr (MillField) own = mill_avro_logical_new_field (type, "");

  return mill_field_is_stored_like (own, field)
         && (!is_count
             || mill_storage_get_width_bytes (own->storage)
                    == (type->kind == MILL_AVRO_INT ? 4 : 8));
}

gboolean
mill_avro_type_takes (const MillAvroType *type, const MillField *field)
{
  if (field->type == MILL_ROW_UNION)
    {
      guint n_taken = 0;

      while (n_taken < field->n_children && mill_avro_type_takes (type, field->children[n_taken]))
        n_taken++;
      return n_taken == field->n_children;
    }
  for (guint i = 0; i < mill_avro_type_count_choices (type); i++)
    if (mill_avro_type_get_fit (mill_avro_type_get_choice (type, i), field) != MILL_AVRO_FIT_NONE)
      return TRUE;
  return FALSE;
}
