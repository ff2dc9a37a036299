#include "config.h"

#include "mill-avro-derive.h"

MillAvroSchema *
mill_avro_schema_new_from (MillAvroSchema *base)
{
  MillAvroSchema *schema = mill_avro_schema_new ();

  g_ptr_array_add (schema->parents, mill_avro_schema_ref (base));
  schema->root = base->root;
  schema->text = g_bytes_ref (base->text);
  schema->text_bytes = base->text_bytes;
  return schema;
}

MillAvroType *
mill_avro_schema_copy_type (MillAvroSchema *schema,
                            const MillAvroType *type,
                            const MillAvroField *added,
                            guint n_added)
{
  MillAvroType *copy = mill_avro_schema_add_type (schema, type->kind);

  *copy = *type;
  copy->declared = copy;
  if (type->kind == MILL_AVRO_UNION)
    copy->branches = mill_avro_schema_keep (
        schema, g_memdup2 (type->branches, type->n_members * sizeof (gpointer)));
  if (type->kind != MILL_AVRO_RECORD)
    return copy;

  MillAvroField *fields
      = mill_avro_schema_keep (schema, g_new0 (MillAvroField, type->n_members + n_added + 1));

  copy->fields = fields;
  copy->n_members += n_added;
  for (guint i = 0; i < copy->n_members; i++)
    fields[i] = i < type->n_members ? type->fields[i] : added[i - type->n_members];
  if (n_added > 0)
    copy->members = NULL;
  return copy;
}
