#include "config.h"

#include "mill-avro-where.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-partition.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-message.h"
#include "mill-storage.h"

typedef struct
{
  const char *path;
  const char *indexed_values;
  /* The Type and the mask of its line in the field table, or else String and none. */
  MillRowType type;
  const char *mask;
  gboolean is_local;
  /* The expression has that line's name, and not only its path. */
  gboolean is_named;
  gboolean is_in_json, is_list, has_function;
  /* The folder key that it may stand for, or NULL. */
  char *key;
} Operand;

struct _MillAvroWhere
{
  const MillAvroLayoutOptions *options;
  const MillAvroScope *scope;
  MillStep *step;
  GTimeZone *zone;
  MillWhere *expression;
  Operand *operands;
  guint n_operands;
  /* The files of a partition come together. */
  char *last_partition;
  gboolean last_may_match;
  gboolean has_ruled_out;
};

static gboolean
fail_at_operand (const MillAvroWhere *self, guint index, GError **error)
{
  mill_where_fail_at_path (self->expression, index, error);
  return mill_fail_at (error, "where");
}

static MillAvroPath *
parse_path (const MillAvroWhere *self, guint index, GError **error)
{
  const Operand *operand = &self->operands[index];

  return mill_avro_path_parse (operand->path, operand->indexed_values, self->scope, error);
}

/* Returns the first line with @text in @column, or -1. */
static int
find_line (const MillTable *table, const char *column, const char *text)
{
  for (guint line = 0; line < mill_table_get_n_lines (table); line++)
    if (g_str_equal (mill_table_get (table, line, column), text))
      return (int) line;
  return -1;
}

static gboolean
init_operand (MillAvroWhere *self, guint index, GError **error)
{
  const MillTable *table = self->options->fields;
  const char *text = mill_where_get_path (self->expression, index);
  const int named = find_line (table, "name", text);
  const int line = named >= 0 ? named : find_line (table, "path", text);
  Operand *operand = &self->operands[index];

  *operand = (Operand){ text, "", MILL_ROW_STRING, "", .is_named = named >= 0 };
  if (named >= 0)
    {
      operand->path = mill_table_get (table, (guint) line, "path");
      operand->indexed_values = mill_table_get (table, (guint) line, "indexed-values");
    }
  if (line >= 0
      && mill_row_type_parse (mill_table_get (table, (guint) line, "type"), &operand->type, NULL))
    {
      operand->mask = mill_table_get (table, (guint) line, "format");
      operand->is_local = mill_field_type_is_local (mill_table_get (table, (guint) line, "type"));
    }

  g_autoptr (MillAvroPath) path = parse_path (self, index, error);

  for (guint i = 0; path && i < path->n_steps; i++)
    operand->is_in_json |= path->steps[i].kind == MILL_AVRO_PATH_JSON;
  /* JSON text has no schema, so there the literals tell the type. */
  if (operand->is_in_json && operand->type == MILL_ROW_STRING
      && mill_where_get_uses (self->expression, index) == MILL_WHERE_MEETS_NUMBER)
    {
      operand->type = MILL_ROW_BIG_NUMBER;
      operand->mask = "";
    }
  operand->has_function = path && path->function != MILL_AVRO_NO_FUNCTION;
  for (guint i = 0; path && i < path->n_steps; i++)
    operand->is_list |= path->steps[i].kind == MILL_AVRO_PATH_LIST;
  if (path && path->n_steps == 1 && !operand->has_function)
    operand->key = g_strdup (path->steps[0].key);
  return path != NULL;
}

MillAvroWhere *
mill_avro_where_new (const MillAvroLayoutOptions *options,
                     const MillAvroScope *scope,
                     MillStep *step,
                     GError **error)
{
  g_autoptr (MillAvroWhere) self = g_new (MillAvroWhere, 1);

  *self = (MillAvroWhere){ options, scope, step, mill_step_get_timezone (step) };
  self->expression
      = mill_where_parse (options->where, scope->get_variable, scope->user_data, error);
  if (!self->expression)
    {
      mill_fail_at (error, "where");
      return NULL;
    }
  self->n_operands = mill_where_get_n_paths (self->expression);
  self->operands = g_new0 (Operand, self->n_operands);
  for (guint i = 0; i < self->n_operands; i++)
    if (!init_operand (self, i, error))
      {
        fail_at_operand (self, i, error);
        return NULL;
      }
  return g_steal_pointer (&self);
}

void
mill_avro_where_free (MillAvroWhere *self)
{
  for (guint i = 0; i < self->n_operands; i++)
    g_free (self->operands[i].key);
  g_free (self->operands);
  g_clear_pointer (&self->expression, mill_where_free);
  g_free (self->last_partition);
  g_free (self);
}

const MillWhere *
mill_avro_where_get_expression (const MillAvroWhere *self)
{
  return self->expression;
}

gboolean
mill_avro_where_add_paths (const MillAvroWhere *self,
                           MillAvroProjection *projection,
                           GError **error)
{
  for (guint i = 0; i < self->n_operands; i++)
    if (!mill_avro_projection_add_tested (projection, parse_path (self, i, NULL), error))
      return fail_at_operand (self, i, error);
  return TRUE;
}

/* The types. */

/* The MillAvroNatural of the operands from @first to before @end. */
static GArray *
new_naturals (const MillAvroWhere *self,
              const MillAvroSchemaSet *schemas,
              guint first,
              guint end,
              gboolean allow_missing,
              GError **error)
{
  g_autoptr (MillAvroProjection) projection = mill_avro_projection_new ();

  for (guint i = first; i < end; i++)
    if (!mill_avro_projection_add (projection, parse_path (self, i, NULL), 0, error))
      return NULL;
  if (!mill_avro_projection_finish (projection, MILL_AVRO_SIBLINGS_CROSS, error))
    return NULL;
  return mill_avro_schema_set_new_naturals (schemas, projection, allow_missing, error);
}

/* A Type that only prints a value, or that the expression has not asked for by name, must not
 * change how the value compares. But text may have no other way to be a number or a date. */
static MillField *
new_field (const Operand *operand, const MillField *natural, gboolean may_change)
{
  const gboolean is_text = !natural || natural->type == MILL_ROW_STRING;
  const gboolean has_type = operand->type != MILL_ROW_STRING && (is_text || operand->is_named);
  const MillRowType type = has_type || !natural ? operand->type : natural->type;
  const gboolean widens = may_change && natural && !mill_storage_counts_nanos (natural->storage);
  MillField *field
      = mill_field_new_typed ("", type, has_type ? operand->mask : "", widens ? NULL : natural);

  field->is_local
      = (has_type && operand->is_local) || (natural && natural->type == type && natural->is_local);
  return field;
}

gboolean
mill_avro_where_check_paths (const MillAvroWhere *self,
                             const MillAvroSchemaSet *schemas,
                             GError **error)
{
  g_autoptr (GArray) naturals = new_naturals (self, schemas, 0, self->n_operands, TRUE, NULL);

  for (guint i = 0; i < self->n_operands; i++)
    {
      if (naturals && g_array_index (naturals, MillAvroNatural, i).field)
        continue;

      g_autoptr (GArray) strict = new_naturals (self, schemas, i, i + 1, FALSE, error);

      if (!strict)
        return fail_at_operand (self, i, error);
    }
  return TRUE;
}

/* The storage of a path that ends only on records, arrays or maps; else UTF8. Such a value is
 * gathered as JSON text, which will do for `is null` but must not be compared. */
static MillStorage
get_nesting (const Operand *operand, const GArray *types)
{
  MillStorage storage = operand->is_list ? MILL_STORAGE_LIST : MILL_STORAGE_UTF8;

  if (operand->has_function)
    return MILL_STORAGE_UTF8;
  for (guint i = 0; !operand->is_list && !operand->is_in_json && i < types->len; i++)
    {
      const MillAvroType *type = g_array_index (types, MillAvroPlacedType, i).type;

      if (!mill_avro_type_is_container (type))
        return MILL_STORAGE_UTF8;
      storage = type->kind == MILL_AVRO_RECORD ? MILL_STORAGE_STRUCT
                : type->kind == MILL_AVRO_MAP  ? MILL_STORAGE_MAP
                                               : MILL_STORAGE_LIST;
    }
  return storage;
}

static void
warn_of_number_as_text (const MillAvroWhere *self, guint index)
{
  g_autofree char *path = mill_message_quote (mill_where_get_path (self->expression, index), -1);

  if (mill_where_get_uses (self->expression, index) & MILL_WHERE_MEETS_NUMBER)
    mill_step_warn (
        self->step,
        _ ("where: %s is a String, in which 09 is not 9, and 10 comes before 9; give it a Type in the field table, or put the number in quotes"),
        path);
}

gboolean
mill_avro_where_add_fields (const MillAvroWhere *self,
                            const MillAvroSchemaSet *schemas,
                            gboolean may_change,
                            MillLayout *layout,
                            GError **error)
{
  g_autoptr (GArray) naturals = new_naturals (self, schemas, 0, self->n_operands, TRUE, error);
  g_autoptr (GPtrArray) fields = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_field_free);

  if (!naturals)
    return mill_fail_at (error, "where");
  for (guint i = 0; i < self->n_operands; i++)
    {
      const MillAvroNatural *natural = &g_array_index (naturals, MillAvroNatural, i);
      const MillStorage nesting = get_nesting (&self->operands[i], natural->types);
      MillField *field = new_field (&self->operands[i], natural->field, may_change);
      g_autofree char *name
          = g_strconcat ("where ", mill_where_get_path (self->expression, i), NULL);

      mill_field_set_name (field, name);
      mill_layout_add (layout, field);
      g_ptr_array_add (fields, mill_storage_is_nested (nesting) ? mill_field_new (name, nesting)
                                                                : mill_field_copy (field));
      if (natural->field && ((MillField *) fields->pdata[i])->type == MILL_ROW_STRING)
        warn_of_number_as_text (self, i);
    }

  g_autoptr (MillFilter) trial = mill_where_compile (
      self->expression, (const MillField **) fields->pdata, self->zone, error);

  return trial || mill_fail_at (error, "where");
}

/* Partitions. */

/* The one value of @operand's key among @pairs, or NULL if the folders do not tell it. */
static MillColumn *
new_key_column (const MillAvroWhere *self,
                const Operand *operand,
                const MillField *field,
                const GPtrArray *pairs)
{
  g_autoptr (MillField) string = mill_field_new ("", MILL_STORAGE_UTF8);
  g_autoptr (MillColumn) texts = mill_column_new (MILL_STORAGE_UTF8);

  for (guint i = 0; operand->key && i < pairs->len; i += 2)
    if (g_str_equal (pairs->pdata[i], operand->key) && pairs->pdata[i + 1])
      mill_column_append_bytes (texts, pairs->pdata[i + 1], strlen (pairs->pdata[i + 1]));
    else if (g_str_equal (pairs->pdata[i], operand->key))
      mill_column_append_nulls (texts, 1);
  if (texts->n_rows != 1 || field->type == MILL_ROW_STRING)
    return texts->n_rows == 1 ? g_steal_pointer (&texts) : NULL;

  g_autoptr (MillConverter) converter = mill_converter_new (string, field, self->zone, NULL);
  g_autoptr (MillColumn) values = mill_column_new (field->storage);
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));

  if (converter)
    mill_converter_append (converter, texts, values, failed);
  return converter && failed->len == 0 ? g_steal_pointer (&values) : NULL;
}

/* A fault is left for the rows to report. */
static gboolean
test_partition (const MillAvroWhere *self, const char *partition)
{
  g_autoptr (GPtrArray) pairs = mill_avro_partition_parse (partition);
  g_autofree MillField **fields = g_new (MillField *, self->n_operands);
  g_autofree MillColumn **columns = g_new (MillColumn *, self->n_operands);
  guint32 row;

  for (guint i = 0; i < self->n_operands; i++)
    {
      fields[i] = new_field (&self->operands[i], NULL, FALSE);
      if (!(columns[i] = new_key_column (self, &self->operands[i], fields[i], pairs)))
        g_clear_pointer (&fields[i], mill_field_free);
    }

  g_autoptr (MillFilter) filter
      = mill_where_compile (self->expression, (const MillField *const *) fields, self->zone, NULL);
  const gboolean may_match = !filter || mill_filter_select (filter, columns, 1, &row, NULL) != 0;

  for (guint i = 0; i < self->n_operands; i++)
    {
      g_clear_pointer (&fields[i], mill_field_free);
      g_clear_pointer (&columns[i], mill_column_unref);
    }
  return may_match;
}

gboolean
mill_avro_where_may_match (MillAvroWhere *self, const char *partition)
{
  if (g_strcmp0 (partition, self->last_partition) != 0)
    {
      g_free (self->last_partition);
      self->last_partition = g_strdup (partition);
      self->last_may_match = test_partition (self, partition);
    }
  self->has_ruled_out |= !self->last_may_match;
  return self->last_may_match;
}

gboolean
mill_avro_where_has_ruled_out (const MillAvroWhere *self)
{
  return self->has_ruled_out;
}

/* A map may have any key. */
static gboolean
may_have_field (const MillAvroType *type, const char *name)
{
  for (guint i = 0; type->kind == MILL_AVRO_UNION && i < type->n_members; i++)
    if (may_have_field (type->branches[i], name))
      return TRUE;
  return type->kind == MILL_AVRO_MAP
         || (type->kind == MILL_AVRO_RECORD && mill_avro_type_find_member (type, name) >= 0);
}

gboolean
mill_avro_where_note_schema (MillAvroWhere *self, const MillAvroSchema *schema)
{
  gboolean is_news = FALSE;

  for (Operand *operand = self->operands; operand < self->operands + self->n_operands; operand++)
    if (operand->key && may_have_field (schema->root, operand->key))
      {
        g_clear_pointer (&operand->key, g_free);
        g_clear_pointer (&self->last_partition, g_free);
        is_news = self->has_ruled_out;
      }
  return is_news;
}
