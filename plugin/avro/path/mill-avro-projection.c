#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-projection.h"
#include "mill-error.h"
#include "mill-limits.h"

static void
clear_level (gpointer level)
{
  g_free (((MillAvroLevel *) level)->text);
}

static void
clear_column (gpointer column)
{
  g_clear_pointer (&((MillAvroColumn *) column)->tree, mill_avro_tree_free);
}

MillAvroProjection *
mill_avro_projection_new (void)
{
  MillAvroProjection *projection = g_new0 (MillAvroProjection, 1);

  projection->columns = g_array_new (FALSE, TRUE, sizeof (MillAvroColumn));
  g_array_set_clear_func (projection->columns, clear_column);
  projection->levels = g_array_new (FALSE, TRUE, sizeof (MillAvroLevel));
  g_array_set_clear_func (projection->levels, clear_level);
  g_array_set_size (projection->levels, 1);
  projection->operands = g_ptr_array_new ();
  projection->paths = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_avro_path_free);
  projection->numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return projection;
}

void
mill_avro_projection_free (MillAvroProjection *projection)
{
  g_array_unref (projection->columns);
  g_array_unref (projection->levels);
  g_ptr_array_unref (projection->operands);
  g_ptr_array_unref (projection->paths);
  g_hash_table_unref (projection->numbers);
  g_free (projection);
}

/* The number that @identity has been given, which is @next if it is new. */
static guint
intern (MillAvroProjection *projection, const char *identity, guint next)
{
  gpointer number;

  if (g_hash_table_lookup_extended (projection->numbers, identity, NULL, &number))
    return GPOINTER_TO_UINT (number);
  g_hash_table_insert (projection->numbers, g_strdup (identity), GUINT_TO_POINTER (next));
  return next;
}

static void
number_operand (MillAvroProjection *projection, MillAvroPathSegment *step)
{
  g_autoptr (GString) identity = g_string_new ("$");

  for (char **part = step->parts; *part; part++)
    g_string_append_printf (identity, "%zu:%s", strlen (*part), *part);
  step->number = intern (projection, identity->str, projection->operands->len);
  if (step->number == projection->operands->len)
    g_ptr_array_add (projection->operands, step->parts);
}

/* The same text for steps that find the same, however they are written. */
static void
append_identity (GString *identity, const MillAvroPathSegment *step)
{
  const char *text = step->key ? step->key : step->kind == MILL_AVRO_PATH_LIST ? step->text : "";

  g_string_append_printf (identity, "%d,%d,%zu:%s", step->kind,
                          step->parts ? (int) step->number : -1, strlen (text), text);
}

static gboolean
add_column (MillAvroProjection *projection,
            MillAvroPath *path,
            MillAvroWantFlags flags,
            GError **error)
{
  g_autoptr (GString) identity = g_string_new (NULL);
  MillAvroColumn column = { .path = path, .flags = flags };

  for (guint i = 0; i < path->n_steps; i++)
    {
      MillAvroPathSegment *step = &path->steps[i];
      const gboolean is_list = step->kind == MILL_AVRO_PATH_LIST;

      if (step->parts)
        number_operand (projection, step);
      append_identity (identity, step);
      if (step->kind != MILL_AVRO_PATH_EXPAND && !is_list)
        continue;
      if (!is_list && column.value_level != column.row_level)
        {
          g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                               _ ("[*] cannot follow [:] or a filter, which give one row"));
          return FALSE;
        }

      step->number = intern (projection, identity->str, projection->levels->len);
      if (step->number == projection->levels->len)
        {
          const MillAvroLevel level
              = { column.value_level, is_list, mill_avro_path_describe (path, i + 1),
                  step->probe ? step : NULL };
          g_array_append_val (projection->levels, level);
        }
      column.value_level = step->number;
      if (!is_list)
        column.row_level = step->number;
    }
  g_array_append_val (projection->columns, column);
  return TRUE;
}

gboolean
mill_avro_projection_add (MillAvroProjection *projection,
                          MillAvroPath *path,
                          MillAvroWantFlags flags,
                          GError **error)
{
  g_ptr_array_add (projection->paths, path);
  if (!add_column (projection, path, flags, error))
    return FALSE;
  if (++projection->n_outputs > MILL_LIMIT_COLUMNS)
    g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                 _ ("there are more than the limit of %d columns"), MILL_LIMIT_COLUMNS);
  else if (projection->levels->len > MILL_LIMIT_EXPANSIONS + 1)
    g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                 _ ("there are more than the limit of %d expansions and lists"),
                 MILL_LIMIT_EXPANSIONS);
  else
    return TRUE;
  return FALSE;
}

gboolean
mill_avro_projection_add_tested (MillAvroProjection *projection, MillAvroPath *path, GError **error)
{
  const guint n_levels = projection->levels->len;

  g_ptr_array_add (projection->paths, path);
  if (!add_column (projection, path, 0, error))
    return FALSE;
  if (mill_avro_projection_get_column (projection, projection->columns->len - 1)->row_level
      >= n_levels)
    {
      g_set_error_literal (
          error, MILL_ERROR, MILL_ERROR_SETTINGS,
          _ ("no column expands this [*]; to ask about any element, write a[?(@.b == 'x')].length() > 0"));
      return FALSE;
    }
  projection->n_tested++;
  return TRUE;
}

gboolean
mill_avro_projection_finish (MillAvroProjection *projection,
                             MillAvroSiblings siblings,
                             GError **error)
{
  g_autofree guint *children = g_new0 (guint, projection->levels->len);

  for (guint i = 1; i < projection->levels->len; i++)
    {
      MillAvroLevel *level = &g_array_index (projection->levels, MillAvroLevel, i);

      /* A probe has only the levels of its filter, so it adds none. */
      level->probe = projection->columns->len;
      if (level->filter && !add_column (projection, level->filter->probe, 0, error))
        return FALSE;
      if (level->is_list)
        continue;
      if (children[level->parent] && siblings == MILL_AVRO_SIBLINGS_REFUSE)
        {
          g_set_error (
              error, MILL_ERROR, MILL_ERROR_SETTINGS,
              _ ("%s and %s are expanded side by side; set siblings (--siblings) to `cross` for every combination, or to `zip` for pairs by position"),
              mill_avro_projection_get_level (projection, children[level->parent])->text,
              level->text);
          return FALSE;
        }
      children[level->parent] = i;
    }
  return TRUE;
}

static void
number_nodes (MillAvroProjection *projection, MillAvroNode *node, guint level)
{
  node->number = projection->columns->len + projection->n_nodes++;
  if (node->kind == MILL_AVRO_NODE_ARRAY || node->kind == MILL_AVRO_NODE_MAP)
    {
      g_array_append_vals (projection->levels, &(MillAvroLevel){ level, TRUE }, 1);
      level = node->level = projection->levels->len - 1;
    }
  for (guint i = 0; i < node->field->n_children; i++)
    number_nodes (projection, node->children->pdata[i], level);
}

void
mill_avro_projection_nest (MillAvroProjection *projection, guint index, MillAvroNode *tree)
{
  MillAvroColumn *column = &g_array_index (projection->columns, MillAvroColumn, index);

  column->tree = tree;
  number_nodes (projection, tree, column->value_level);
}
