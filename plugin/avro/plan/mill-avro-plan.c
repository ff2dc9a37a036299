#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-compiler-private.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"

/* Stands for the array of a column until that has an origin. */
static const GArray no_origins;

static void
free_rule (gpointer rule)
{
  g_hash_table_unref (((MillAvroLookupRule *) rule)->names);
  g_free (rule);
}

static MillAvroPlan *
new_empty_plan (MillAvroSchema *schema, const MillAvroProjection *projection)
{
  MillAvroPlan *plan = g_new0 (MillAvroPlan, 1);

  plan->schema = mill_avro_schema_ref (schema);
  plan->projection = projection;
  plan->n_columns = projection->columns->len;
  plan->memory = g_ptr_array_new_with_free_func (g_free);
  plan->lookup_rules = g_ptr_array_new_with_free_func (free_rule);
  plan->n_origins = plan->n_columns + projection->n_nodes;
  plan->origins = g_new (GArray *, plan->n_origins);
  for (guint i = 0; i < plan->n_origins; i++)
    plan->origins[i] = (GArray *) &no_origins;

  plan->tables = g_new0 (MillAvroTable, projection->levels->len);
  for (guint i = 0; i < projection->levels->len; i++)
    {
      MillAvroTable *parent = &plan->tables[mill_avro_projection_get_level (projection, i)->parent];

      plan->tables[i].index_slot = MILL_AVRO_NO_SLOT;
      plan->tables[i].link_slot = parent->n_slots;
      parent->n_slots += i > 0 ? 2 : 0;
    }
  return plan;
}

void
mill_avro_plan_free (MillAvroPlan *plan)
{
  for (guint i = 0; i < plan->n_origins; i++)
    if (plan->origins[i]->len > 0)
      g_array_unref (plan->origins[i]);
  g_free (plan->origins);
  g_free (plan->tables);
  mill_buffer_clear (&plan->constants);
  g_ptr_array_unref (plan->lookup_rules);
  g_ptr_array_unref (plan->memory);
  mill_avro_schema_unref (plan->schema);
  g_free (plan);
}

static char *
explain_missing_field (const MillAvroPath *path, const MillAvroReach *reach)
{
  const MillAvroPathSegment *step = &path->steps[reach->step];
  g_autofree const char **names = mill_avro_type_list_members (reach->type);
  g_autofree char *quoted = mill_message_quote (step->key, -1);
  const char *nearest = mill_message_find_nearest (step->key, names);
  g_autoptr (GString) right = g_string_new (NULL);

  if (!nearest)
    {
      for (guint i = 0; names[i] && i <= 8; i++)
        g_string_append_printf (right, "%s%s", i ? ", " : "", i < 8 ? names[i] : "…");

      g_autofree char *known = mill_message_escape (right->str, -1);
      return g_strdup_printf (
          _ ("the schema has no field %s there, only: %s; with allow-missing (--allow-missing) it gives null"),
          quoted, known);
    }

  for (guint i = 0; i < path->n_steps; i++)
    if (i == reach->step)
      mill_avro_path_append_name (right, nearest);
    else
      g_string_append (right, path->steps[i].text + (i == 0 && path->steps[i].text[0] == '.'));

  g_autofree char *suggestion = mill_message_escape (right->str, -1);
  return g_strdup_printf (_ ("the schema has no field %s there; did you mean %s?"), quoted,
                          suggestion);
}

static char *
explain_missing (const MillAvroPath *path, const MillAvroReach *reach)
{
  if (!reach->type)
    return g_strdup (_ ("the schema has no value there"));

  const MillAvroPathSegment *step = &path->steps[reach->step];
  g_autofree char *before = mill_avro_path_describe (path, reach->step);
  g_autofree char *type = mill_avro_type_describe (reach->type);
  g_autofree char *quoted = mill_message_quote (step->text + (step->text[0] == '.'), -1);

  if (step->key && reach->type->kind == MILL_AVRO_RECORD)
    return explain_missing_field (path, reach);
  if (step->kind == MILL_AVRO_PATH_AT_KEY)
    return g_strdup (_ ("an array has no @key; its positions are @index"));
  if (reach->type->kind == MILL_AVRO_ARRAY && step->text[0] == '.')
    return g_strdup_printf (
        _ ("%s is an array; did you mean %s[*] for every element, or %s[0] for the first?"), before,
        before, before);
  if (reach->type->kind == MILL_AVRO_ARRAY)
    return g_strdup_printf (_ ("%s is an array, and %s is not an index from 0 up, [*] or [:]"),
                            before, quoted);
  return g_strdup_printf (_ ("%s is of type %s, which has no %s"), before, type, quoted);
}

static char *
check_function (const MillAvroPlan *plan, guint column, MillAvroFunction function)
{
  for (guint i = 0; function > MILL_AVRO_LENGTH && i < plan->origins[column]->len; i++)
    {
      const MillRowType type = g_array_index (plan->origins[column], MillAvroOrigin, i).field->type;

      if (type != MILL_ROW_INTEGER && type != MILL_ROW_NUMBER && type != MILL_ROW_BIG_NUMBER)
        return g_strdup_printf (_ ("its function needs numbers, not values of type %s"),
                                mill_row_type_names[type]);
    }
  return NULL;
}

static gboolean
check_columns (const MillAvroCompiler *compiler, GError **error)
{
  for (guint i = 0; i < compiler->plan->n_columns; i++)
    {
      const MillAvroPath *path
          = mill_avro_projection_get_column (compiler->plan->projection, i)->path;
      const MillAvroReach *reach = &compiler->reaches[i];
      g_autofree char *reason
          = reach->has_arrived || compiler->options->allow_missing || path->n_steps == 0
                ? check_function (compiler->plan, i, path->function)
                : explain_missing (path, reach);
      g_autofree char *text = reason ? mill_avro_path_describe (path, path->n_steps) : NULL;

      if (reason)
        {
          g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS, _ ("path %s: %s"), text, reason);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
check_nothing_lost (const MillAvroCompiler *compiler, GError **error)
{
  const MillAvroLoss *loss = &compiler->loss;

  if (!loss->type)
    return TRUE;

  const MillAvroPath *path
      = mill_avro_projection_get_column (compiler->plan->projection, loss->column)->path;
  g_autofree char *column = mill_avro_path_describe (path, path->n_steps);
  g_autofree char *node = mill_avro_node_dup_path (loss->node);
  g_autofree char *whole = g_strconcat (column, node, loss->member ? "." : "", loss->member, NULL);
  g_autofree char *quoted = mill_message_quote (whole, -1);
  g_autofree char *type = mill_avro_type_describe (loss->type);

  g_set_error (
      error, MILL_ERROR, MILL_ERROR_FAILED,
      _ ("its schema has %s of type %s, which the columns of the first schema would lose; give a reader's schema, or read the column as JSON text with the type String"),
      quoted, type);
  return FALSE;
}

/* Whether a column that may be missing starts with a field that the root lacks. Over files with
 * many different fields most do, and cost nothing further. */
static gboolean
is_plainly_missing (const MillAvroCompiler *compiler, guint column)
{
  const MillAvroType *root = compiler->plan->schema->root->declared;
  const MillAvroPath *path
      = mill_avro_projection_get_column (compiler->plan->projection, column)->path;

  return compiler->options->allow_missing && !compiler->options->path_flags
         && root->kind == MILL_AVRO_RECORD && path->n_steps > 0 && path->steps[0].key
         && !path->steps[0].names_branch
         && mill_avro_type_find_member (root, path->steps[0].key) < 0;
}

static void
compile_root (MillAvroCompiler *compiler)
{
  MillAvroPlan *plan = compiler->plan;
  MillAvroEmitter emitter = { compiler };
  g_autoptr (GArray) wants = g_array_new (FALSE, FALSE, sizeof (MillAvroWant));

  for (MillAvroWant want = { 0 }; want.column < plan->n_columns; want.column++)
    if (!is_plainly_missing (compiler, want.column))
      g_array_append_val (wants, want);
  if (plan->n_columns > 0
      && mill_avro_projection_get_column (plan->projection, 0)->flags & MILL_AVRO_WHOLE)
    mill_avro_compile_whole (&emitter, plan->schema->root, wants);
  else
    mill_avro_compile (&emitter, plan->schema->root, wants);

  MillAvroRoutine *root = mill_avro_emit_finish (&emitter);
  root->table = &plan->tables[0];
  plan->root = root;
  plan->skip = mill_avro_compiler_get_skip (compiler, plan->schema->root);

  /* A row's offset is what tells it from the next. */
  for (guint i = 0; i < plan->projection->levels->len; i++)
    plan->tables[i].n_slots = MAX (plan->tables[i].n_slots, 1);
}

MillAvroPlan *
mill_avro_plan_new (MillAvroSchema *schema,
                    const MillAvroProjection *projection,
                    const MillAvroPlanOptions *options,
                    GError **error)
{
  g_autoptr (MillAvroPlan) plan = new_empty_plan (schema, projection);
  g_autofree MillAvroReach *reaches = g_new0 (MillAvroReach, plan->n_columns + 1);
  g_autoptr (GHashTable) skips = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) rules = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) unwritten = g_ptr_array_new ();
  g_autoptr (GArray) marked = g_array_new (FALSE, FALSE, sizeof (guint32));
  MillAvroCompiler compiler = { plan, options, reaches, skips, unwritten, rules, marked };

  compile_root (&compiler);
  if (compiler.effort > MILL_LIMIT_PLAN_OPERATIONS)
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_DATA,
          _ ("the paths lead through so many branches that the plan passes the limit of %d operations; name fewer or shorter paths"),
          MILL_LIMIT_PLAN_OPERATIONS);
      return NULL;
    }
  mill_avro_compiler_write_skips (&compiler);
  return check_nothing_lost (&compiler, error) && check_columns (&compiler, error)
             ? g_steal_pointer (&plan)
             : NULL;
}

static MillField *
new_merged_field (const GArray *origins)
{
  MillField *merged = NULL;

  for (guint i = 0; i < origins->len; i++)
    {
      const MillField *field = g_array_index (origins, MillAvroOrigin, i).field;
      g_autoptr (MillField) before = merged;

      merged = before ? mill_field_new_merged (before, field) : mill_field_copy (field);
    }
  return merged;
}

/* For the least, the most or the sum of values of @element. */
static MillField *
new_aggregate_field (const MillField *element, MillAvroFunction function)
{
  /* The digits of the most elements that a list has. */
  const int n_more_digits = 10;

  if (element->type != MILL_ROW_INTEGER && element->type != MILL_ROW_BIG_NUMBER)
    return mill_field_new ("", MILL_STORAGE_FLOAT64);
  if (function != MILL_AVRO_SUM || element->storage == MILL_STORAGE_DECIMAL_TEXT)
    return mill_field_copy (element);
  if (element->type == MILL_ROW_INTEGER)
    return mill_field_new ("", MILL_STORAGE_INT64);
  return mill_field_new_decimal ("", element->length + n_more_digits, element->scale);
}

MillField *
mill_avro_plan_new_field (const MillAvroPlan *plan, guint index)
{
  const MillAvroColumn *column = mill_avro_projection_get_column (plan->projection, index);
  const MillAvroFunction function = column->path->function;

  if (column->value_level == column->row_level)
    return new_merged_field (plan->origins[index]);
  if (function == MILL_AVRO_NO_FUNCTION)
    return mill_field_new ("", MILL_STORAGE_UTF8);
  if (function == MILL_AVRO_LENGTH)
    return mill_field_new ("", MILL_STORAGE_INT64);
  if (function == MILL_AVRO_AVG || function == MILL_AVRO_STDDEV)
    return mill_field_new ("", MILL_STORAGE_FLOAT64);

  g_autoptr (MillField) element = new_merged_field (plan->origins[index]);
  return element ? new_aggregate_field (element, function) : NULL;
}
