#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-gather-private.h"
#include "mill-avro-list.h"

static MillColumn *
get_empty (MillColumn **by_storage, MillStorage storage)
{
  if (!by_storage[storage])
    by_storage[storage] = mill_column_new (storage);
  mill_column_truncate (by_storage[storage], 0);
  return by_storage[storage];
}

/* Where a route's values go first. */
static MillColumn *
begin_route (MillAvroGather *gather, const MillAvroRoute *route, MillColumn *out)
{
  return route->converter ? get_empty (gather->unconverted, route->storage) : out;
}

static void
end_route (MillAvroGather *gather, const MillAvroRoute *route, MillColumn *out)
{
  const MillColumn *from = gather->unconverted[route->storage];

  if (!route->converter)
    return;
  g_array_set_size (gather->failed_rows, 0);
  mill_converter_append (route->converter, from, out, gather->failed_rows);
  for (guint i = 0; i < gather->failed_rows->len; i++)
    {
      const guint32 row = g_array_index (gather->failed_rows, guint32, i);
      const MillAvroFaultKind kind = mill_converter_is_unmatched_date (route->converter, from, row)
                                         ? MILL_AVRO_FAULT_UNMATCHED_DATE
                                         : MILL_AVRO_FAULT_UNCONVERTED;

      mill_avro_reading_add_fault (gather->reading, row, kind,
                                   i == 0 || mill_avro_reading_loses_row (gather->reading, kind)
                                       ? mill_converter_explain (route->converter, from, row)
                                       : NULL);
    }
}

/* Makes the last @n values of @out null where they are too long. */
static void
drop_long_values (MillAvroGather *gather, guint n, MillColumn *out)
{
  const gsize first = out->n_rows - n, max_bytes = gather->options.max_field_bytes;
  guint32 dropped[MILL_AVRO_SELECTION_ROWS];
  guint n_dropped = 0;
  gsize size_bytes;

  for (guint i = 0; i < n; i++)
    {
      mill_column_get_bytes (out, first + i, &size_bytes);
      if (size_bytes <= max_bytes)
        continue;
      dropped[n_dropped++] = (guint32) first + i;
      mill_avro_reading_add_fault (
          gather->reading, i, MILL_AVRO_FAULT_UNCONVERTED,
          g_strdup_printf (_ ("it has %zu bytes, and max-field-length is %zu"), size_bytes,
                           max_bytes));
    }
  mill_column_set_nulls (out, dropped, n_dropped);
}

static void
gather_single (MillAvroGather *gather,
               const MillAvroOutput *output,
               MillAvroMarkRows rows,
               MillColumn *out)
{
  const MillAvroRoute *route = &output->routes[0];
  const MillAvroOrigin *origin = route->reader.origin;
  const MillAvroMarks marks
      = { mill_avro_scan_get_marks (gather->scan, output->level) + origin->slot, rows.offsets };

  mill_avro_column_reader_read (&route->reader, gather->reading, marks, rows.n,
                                rows.has_gaps || !origin->is_always,
                                begin_route (gather, route, out));
  end_route (gather, route, out);
  if (origin->tag)
    memset (mill_column_add_tags (out, rows.n), origin->tag, rows.n);
}

/* Reads each origin's own rows into one pool, and then puts them in order. */
static void
gather_several (MillAvroGather *gather,
                const MillAvroOutput *output,
                MillAvroMarkRows rows,
                MillColumn *out)
{
  const guint32 *table = mill_avro_scan_get_marks (gather->scan, output->level);
  GArray *faults = gather->reading->faults;
  MillColumn *pool = get_empty (gather->pooled, out->storage);
  guint32 places[MILL_AVRO_SELECTION_ROWS] = { 0 }, own_rows[MILL_AVRO_SELECTION_ROWS],
          owners[MILL_AVRO_SELECTION_ROWS] = { 0 };

  mill_column_append_nulls (pool, 1);
  for (guint index = 0; index < output->n_routes; index++)
    {
      const MillAvroRoute *route = &output->routes[index];
      const MillAvroOrigin *origin = route->reader.origin;
      const MillAvroMarks marks = { table + origin->slot, own_rows };
      const guint first_fault = faults->len;
      guint n = 0;

      for (guint i = 0; i < rows.n; i++)
        {
          owners[n] = i;
          own_rows[n] = rows.offsets[i];
          n += marks.slots[rows.offsets[i]] != 0;
        }
      if (n == 0)
        continue;
      for (guint i = 0; i < n; i++)
        places[owners[i]] = (guint32) pool->n_rows + i;
      mill_avro_column_reader_read (&route->reader, gather->reading, marks, n, FALSE,
                                    begin_route (gather, route, pool));
      end_route (gather, route, pool);
      if (origin->tag)
        memset (mill_column_add_tags (pool, n), origin->tag, n);
      for (guint i = first_fault; i < faults->len; i++)
        {
          MillAvroFault *fault = &g_array_index (faults, MillAvroFault, i);
          fault->row = owners[fault->row];
        }
    }
  mill_column_append_rows (out, pool, places, rows.n);
}

/* A column of single values, or a leaf of a nested one. */
static void
gather_values (MillAvroGather *gather,
               const MillAvroOutput *output,
               MillAvroMarkRows rows,
               MillColumn *out)
{
  gather->reading->node = output->node;
  if (output->list_field)
    {
      mill_avro_list_read (gather->reading, gather->scan, rows, output->list_field,
                           begin_route (gather, output->routes, out));
      end_route (gather, output->routes, out);
    }
  else if (output->n_routes == 0)
    mill_column_append_nulls (out, rows.n);
  else if (output->n_routes == 1)
    gather_single (gather, output, rows, out);
  else
    gather_several (gather, output, rows, out);

  if (gather->options.max_field_bytes > 0
      && (out->storage == MILL_STORAGE_UTF8 || out->storage == MILL_STORAGE_BINARY))
    drop_long_values (gather, rows.n, out);
}

void
mill_avro_gather_column (MillAvroGather *gather,
                         MillAvroReading *reading,
                         const MillAvroRowSelection *selection,
                         guint index,
                         MillColumn *out)
{
  const MillAvroOutput *output = &gather->outputs[index];

  gather->reading = reading;
  gather->scan = selection->scan;
  reading->column = index;
  output->fill (
      gather, output,
      (MillAvroMarkRows){ selection->rows[output->level], selection->n_rows, selection->has_gaps },
      out);
}

gsize
mill_avro_gather_measure (MillAvroGather *gather, const MillAvroScan *scan)
{
  gsize size_bytes = 0;

  for (guint i = 0; i < gather->n_outputs; i++)
    size_bytes += mill_avro_output_measure (&gather->outputs[i], scan, scan->longest_bytes);
  return size_bytes;
}

static gboolean
init_route (const MillAvroGather *gather,
            MillAvroRoute *route,
            const MillField *from,
            const MillField *to,
            GError **error)
{
  route->storage = from->storage;
  if (mill_field_is_stored_like (from, to))
    return TRUE;
  route->converter = mill_converter_new (from, to, gather->options.zone, error);
  if (route->converter && gather->options.rounds_integers)
    mill_converter_allow_rounding (route->converter);
  return route->converter != NULL;
}

/* A view of the field that @origin is read as, on its way to @to. A string that is wanted as Binary
 * need not be UTF-8. One that is marked as a timestamp stays as it is written for a String, and
 * keeps nine places for a column that has them. */
static MillField
view_as_read (const MillAvroOrigin *origin, const MillField *to)
{
  MillField view = *origin->field;

  if (!origin->type || origin->is_json)
    return view;
  if ((to->type == MILL_ROW_BINARY || to->type == MILL_ROW_STRING) && !to->mask
      && (origin->type->logical == MILL_AVRO_TEXT || origin->type->kind == MILL_AVRO_STRING))
    return *to;
  if (mill_avro_type_is_timestamp_text (origin->type)
      && to->storage == MILL_STORAGE_TIMESTAMP_NANOS)
    view.storage = to->storage;
  return view;
}

static gboolean
init_values (const MillAvroGather *gather, MillAvroOutput *output, GError **error)
{
  output->fill = gather_values;
  output->n_routes = output->origins->len;
  output->routes = g_new0 (MillAvroRoute, output->n_routes);
  for (guint i = 0; i < output->n_routes; i++)
    {
      const MillAvroOrigin *origin = &g_array_index (output->origins, MillAvroOrigin, i);
      const MillField from = view_as_read (origin, output->field);

      output->text_bytes = MAX (output->text_bytes, (gsize) MAX (origin->field->scale, 0));
      for (char **symbol = origin->field->domain; symbol && *symbol; symbol++)
        output->text_bytes = MAX (output->text_bytes, strlen (*symbol));
      mill_avro_column_reader_init (&output->routes[i].reader, origin);
      if (!init_route (gather, &output->routes[i], &from, output->field, error))
        return FALSE;
    }
  return TRUE;
}

/* For a list that gives JSON text or a function's value. */
static gboolean
init_flat_list (const MillAvroGather *gather, MillAvroOutput *output, guint index, GError **error)
{
  const MillAvroPath *path
      = mill_avro_projection_get_column (gather->plan->projection, index)->path;
  g_autoptr (MillField) own = mill_avro_plan_new_field (gather->plan, index);
  /* A sum that is too large for an Integer goes straight to a BigNumber. */
  const gboolean is_direct = !own
                             || (path->function == MILL_AVRO_SUM && own->type == MILL_ROW_INTEGER
                                 && output->field->type == MILL_ROW_BIG_NUMBER);

  output->fill = gather_values;
  output->list_field = mill_field_copy (is_direct ? output->field : own);
  output->n_routes = 1;
  output->routes = g_new0 (MillAvroRoute, 1);
  return init_route (gather, output->routes, output->list_field, output->field, error);
}

/* The output has its field and level. With no @node, its values are those of the column @index. */
static gboolean
init_node (const MillAvroGather *gather,
           MillAvroOutput *output,
           guint index,
           const MillAvroNode *node,
           GError **error)
{
  output->node = node;
  output->origins = gather->plan->origins[node ? node->number : index];
  if (!node || node->kind == MILL_AVRO_NODE_VALUE)
    return init_values (gather, output, error);

  output->fill = node->kind == MILL_AVRO_NODE_RECORD  ? mill_avro_gather_record
                 : node->kind == MILL_AVRO_NODE_UNION ? mill_avro_gather_union
                                                      : mill_avro_gather_collection;
  output->element_level
      = mill_storage_is_collection (output->field->storage) ? node->level : output->level;
  output->children = g_new0 (MillAvroOutput, output->field->n_children);
  for (guint i = 0; i < output->field->n_children; i++)
    {
      output->children[i]
          = (MillAvroOutput){ .field = output->field->children[i], .level = output->element_level };
      if (!init_node (gather, &output->children[i], index, mill_avro_node_get_child (node, i),
                      error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
init_output (MillAvroGather *gather, guint index, const MillField *field, GError **error)
{
  const MillAvroColumn *column = mill_avro_projection_get_column (gather->plan->projection, index);
  MillAvroOutput *output = &gather->outputs[index];

  *output = (MillAvroOutput){ .field = field,
                              .level = column->row_level,
                              .element_level = column->value_level };
  if (column->value_level == column->row_level)
    return init_node (gather, output, index, column->tree, error);
  if (field->storage != MILL_STORAGE_LIST)
    return init_flat_list (gather, output, index, error);

  output->fill = mill_avro_gather_list;
  output->children = g_new (MillAvroOutput, 1);
  output->children[0]
      = (MillAvroOutput){ .field = field->children[0], .level = column->value_level };
  return init_node (gather, output->children, index, column->tree, error);
}

MillAvroGather *
mill_avro_gather_new (const MillAvroPlan *plan,
                      const MillLayout *layout,
                      guint first_column,
                      const MillAvroGatherOptions *options,
                      GError **error)
{
  MillAvroGather *gather = g_new0 (MillAvroGather, 1);

  gather->plan = plan;
  gather->options = *options;
  gather->layout = mill_layout_ref ((MillLayout *) layout);
  gather->n_outputs = plan->projection->n_outputs + plan->projection->n_tested;
  gather->outputs = g_new0 (MillAvroOutput, gather->n_outputs);
  gather->failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint i = 0; i < gather->n_outputs; i++)
    if (!init_output (gather, i, mill_layout_get_field (layout, first_column + i), error))
      {
        mill_avro_gather_free (gather);
        return NULL;
      }
  return gather;
}

static void
free_outputs (MillAvroOutput *outputs, guint n_outputs)
{
  for (MillAvroOutput *output = outputs; n_outputs-- > 0; output++)
    {
      for (guint i = 0; i < output->n_routes; i++)
        {
          mill_avro_column_reader_clear (&output->routes[i].reader);
          g_clear_pointer (&output->routes[i].converter, mill_converter_free);
        }
      g_free (output->routes);
      mill_field_free (output->list_field);
      if (output->children)
        free_outputs (output->children, output->field->n_children);
    }
  g_free (outputs);
}

void
mill_avro_gather_free (MillAvroGather *gather)
{
  free_outputs (gather->outputs, gather->n_outputs);
  for (gsize i = 0; i < G_N_ELEMENTS (gather->pooled); i++)
    {
      g_clear_pointer (&gather->unconverted[i], mill_column_unref);
      g_clear_pointer (&gather->pooled[i], mill_column_unref);
    }
  g_array_unref (gather->failed_rows);
  mill_layout_unref (gather->layout);
  g_free (gather);
}
