#include "config.h"

#include "mill-avro-provenance.h"

#include "mill-avro-remember.h"
#include "mill-avro-schema-text.h"

/* Each column is compared across the schemas, which every run would pay for. */
#define MAX_SCHEMAS 64

typedef enum
{
  FOUND,
  /* The schema has nothing there, so the column is null or has another schema's default. */
  ABSENT,
  /* No single field or item stands behind the column. */
  UNKNOWN,
} Search;

/* Passes a union of null and one other type. */
static const MillAvroType *
unwrap (const MillAvroType *type, gboolean *may_be_null)
{
  const int null_branch = mill_avro_type_find_null_branch (type);

  if (null_branch < 0 || type->n_members != 2)
    return type;
  *may_be_null = TRUE;
  return type->branches[1 - null_branch];
}

/* For an element or the root, @field gets only its type. */
static Search
follow (const MillAvroType *root,
        const MillAvroPath *path,
        MillAvroField *field,
        gboolean *may_be_null)
{
  *field = (MillAvroField){ .type = root };
  for (guint i = 0; i < path->n_steps; i++)
    {
      const MillAvroPathSegment *step = &path->steps[i];
      const MillAvroType *type = unwrap (field->type, may_be_null);

      if (step->names_branch
          || (step->kind != MILL_AVRO_PATH_KEY && step->kind != MILL_AVRO_PATH_EXPAND))
        return UNKNOWN;
      if (type->kind == MILL_AVRO_ARRAY || type->kind == MILL_AVRO_MAP)
        {
          *field = (MillAvroField){ .type = type->item };
          *may_be_null = TRUE;
          continue;
        }
      if (type->kind != MILL_AVRO_RECORD || !step->key || type->logical != MILL_AVRO_PLAIN)
        return UNKNOWN;

      const int index = mill_avro_type_find_member (type, step->key);

      if (index < 0)
        return ABSENT;
      *field = type->fields[index];
    }
  return FOUND;
}

/* The field of the first schema that has one, if the others agree on its type. */
static gboolean
find_field (const MillAvroSchemaSet *set,
            const MillAvroColumn *column,
            MillAvroField *field,
            gboolean *may_be_null)
{
  field->type = NULL;
  for (guint i = 0; i < set->roots->len; i++)
    {
      MillAvroField own;
      const Search search = follow (set->roots->pdata[i], column->path, &own, may_be_null);

      if (search == UNKNOWN
          || (search == FOUND && field->type && !mill_avro_types_are_alike (field->type, own.type)))
        return FALSE;
      if (search == ABSENT)
        *may_be_null = TRUE;
      else if (!field->type)
        *field = own;
    }
  /* The default column of a root union has only some of its branches. */
  return field->type
         && !(column->path->n_steps == 0 && column->flags && field->type->kind == MILL_AVRO_UNION);
}

void
mill_avro_note_provenance (const MillAvroOutputLayout *output, gboolean has_null_rows)
{
  const MillAvroSchemaSet *set = output->schemas;
  const guint n_columns = mill_layout_get_n_fields (output->layout) - output->first_column;

  if (set->schemas->len == 0 || set->schemas->len > MAX_SCHEMAS)
    return;

  const MillAvroSchema *first = set->schemas->pdata[0];
  g_autofree MillField **columns = g_new (MillField *, n_columns + 1);
  gsize budget_bytes = mill_avro_get_remembering_budget (first);

  for (guint i = 0; i < n_columns; i++)
    {
      gboolean may_be_null = has_null_rows;
      MillAvroField field;

      /* Nobody else has the layout yet. */
      columns[i] = (MillField *) mill_layout_get_field (output->layout, output->first_column + i);
      if (!mill_avro_output_layout_has_type (output, i)
          && find_field (set, mill_avro_projection_get_column (output->projection, i), &field,
                         &may_be_null))
        mill_avro_remember_field (columns[i], &field, may_be_null, first->root, &budget_bytes);
    }
  if (output->has_default_columns && set->schemas->len == 1 && !has_null_rows)
    mill_avro_remember_root (columns, n_columns, first);
}
