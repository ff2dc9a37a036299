#include "config.h"

#include "mill-avro-gather.h"
#include "mill-avro-list.h"
#include "mill-convert.h"

/* The way from one origin, or from a list, to its column. */
typedef struct
{
  MillAvroColumnReader reader;
  MillStorage storage;
  /* NULL if the values are stored as the column has them. */
  MillConverter *converter;
} Route;

typedef struct
{
  const MillAvroColumn *column;
  Route *routes;
  guint n_routes;
  /* What a list gives. */
  MillField *list_field;
} Output;

struct _MillAvroGather
{
  Output *outputs;
  guint n_outputs;
  guint n_varying;
  gsize longest_symbol_bytes;
  gboolean rounds_integers;
  /* By storage: values on their way to a converter, and the values of several origins. */
  MillColumn *unconverted[MILL_STORAGE_STRUCT];
  MillColumn *pooled[MILL_STORAGE_STRUCT];
  GArray *failed_rows;
};

static gboolean
is_list (const MillAvroColumn *column)
{
  return column->value_level != column->row_level;
}

static gboolean
init_route (const MillAvroGather *gather,
            Route *route,
            const MillField *from,
            const MillField *to,
            GTimeZone *zone,
            GError **error)
{
  route->storage = from->storage;
  if (mill_field_is_stored_like (from, to))
    return TRUE;
  route->converter = mill_converter_new (from, to, zone, error);
  if (route->converter && gather->rounds_integers)
    mill_converter_allow_rounding (route->converter);
  return route->converter != NULL;
}

/* A string that is wanted as Binary is read as that, so it need not be UTF-8. */
static gboolean
is_read_as_bytes (const MillAvroOrigin *origin, const MillField *to)
{
  return to->type == MILL_ROW_BINARY && !to->mask && origin->type && !origin->is_json
         && (origin->type->logical == MILL_AVRO_TEXT
             || (origin->type->kind == MILL_AVRO_STRING && origin->field->type == MILL_ROW_STRING));
}

static gboolean
init_output (MillAvroGather *gather,
             const MillAvroPlan *plan,
             guint index,
             const MillField *to,
             GTimeZone *zone,
             GError **error)
{
  Output *output = &gather->outputs[index];
  const GArray *origins = plan->origins[index];

  output->column = mill_avro_projection_get_column (plan->projection, index);
  output->n_routes = is_list (output->column) ? 1 : origins->len;
  output->routes = g_new0 (Route, output->n_routes);
  if (is_list (output->column))
    {
      g_autoptr (MillField) own = mill_avro_plan_new_field (plan, index);
      /* A sum that is too large for an Integer goes straight to a BigNumber. */
      const gboolean is_direct
          = !own
            || (output->column->path->function == MILL_AVRO_SUM && own->type == MILL_ROW_INTEGER
                && to->type == MILL_ROW_BIG_NUMBER);

      output->list_field = mill_field_copy (is_direct ? to : own);
      gather->n_varying++;
      return init_route (gather, &output->routes[0], output->list_field, to, zone, error);
    }

  gather->n_varying += mill_storage_has_offsets (to->storage);
  for (guint i = 0; i < origins->len; i++)
    {
      const MillAvroOrigin *origin = &g_array_index (origins, MillAvroOrigin, i);

      for (char **symbol = origin->field->domain; symbol && *symbol; symbol++)
        gather->longest_symbol_bytes = MAX (gather->longest_symbol_bytes, strlen (*symbol));
      mill_avro_column_reader_init (&output->routes[i].reader, origin);
      if (!init_route (gather, &output->routes[i],
                       is_read_as_bytes (origin, to) ? to : origin->field, to, zone, error))
        return FALSE;
    }
  return TRUE;
}

MillAvroGather *
mill_avro_gather_new (const MillAvroPlan *plan,
                      const MillLayout *layout,
                      guint first_column,
                      GTimeZone *zone,
                      gboolean rounds_integers,
                      GError **error)
{
  MillAvroGather *gather = g_new0 (MillAvroGather, 1);

  gather->n_outputs = plan->projection->n_outputs;
  gather->outputs = g_new0 (Output, gather->n_outputs);
  gather->rounds_integers = rounds_integers;
  gather->failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint i = 0; i < gather->n_outputs; i++)
    if (!init_output (gather, plan, i, mill_layout_get_field (layout, first_column + i), zone,
                      error))
      {
        mill_avro_gather_free (gather);
        return NULL;
      }
  return gather;
}

void
mill_avro_gather_free (MillAvroGather *gather)
{
  for (guint i = 0; i < gather->n_outputs; i++)
    {
      for (guint j = 0; j < gather->outputs[i].n_routes; j++)
        {
          mill_avro_column_reader_clear (&gather->outputs[i].routes[j].reader);
          g_clear_pointer (&gather->outputs[i].routes[j].converter, mill_converter_free);
        }
      g_free (gather->outputs[i].routes);
      mill_field_free (gather->outputs[i].list_field);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (gather->pooled); i++)
    {
      g_clear_pointer (&gather->unconverted[i], mill_column_unref);
      g_clear_pointer (&gather->pooled[i], mill_column_unref);
    }
  g_array_unref (gather->failed_rows);
  g_free (gather->outputs);
  g_free (gather);
}

gsize
mill_avro_gather_get_row_bytes (const MillAvroGather *gather, gsize longest_bytes)
{
  return 16 * (gsize) gather->n_outputs
         + gather->n_varying * MAX (MAX (longest_bytes, gather->longest_symbol_bytes), 64);
}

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
begin_route (MillAvroGather *gather, const Route *route, MillColumn *out)
{
  return route->converter ? get_empty (gather->unconverted, route->storage) : out;
}

static void
end_route (MillAvroGather *gather, MillAvroReading *reading, const Route *route, MillColumn *out)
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

      mill_avro_reading_add_fault (reading, row, kind,
                                   i == 0 || mill_avro_reading_loses_row (reading, kind)
                                       ? mill_converter_explain (route->converter, from, row)
                                       : NULL);
    }
}

static void
gather_single (MillAvroGather *gather,
               MillAvroReading *reading,
               const MillAvroRowSelection *selection,
               const Output *output,
               MillColumn *out)
{
  const Route *route = &output->routes[0];
  const MillAvroOrigin *origin = route->reader.origin;
  const guint level = output->column->row_level;
  const MillAvroMarks marks = { mill_avro_scan_get_marks (selection->scan, level) + origin->slot,
                                selection->rows[level] };

  mill_avro_column_reader_read (&route->reader, reading, marks, selection->n_rows,
                                selection->has_gaps || !origin->is_always,
                                begin_route (gather, route, out));
  end_route (gather, reading, route, out);
}

/* Reads each origin's own rows into one pool, and then puts them in order. */
static void
gather_several (MillAvroGather *gather,
                MillAvroReading *reading,
                const MillAvroRowSelection *selection,
                const Output *output,
                MillColumn *out)
{
  const guint32 *table = mill_avro_scan_get_marks (selection->scan, output->column->row_level);
  const guint32 *rows = selection->rows[output->column->row_level];
  MillColumn *pool = get_empty (gather->pooled, out->storage);
  guint32 places[MILL_AVRO_SELECTION_ROWS] = { 0 }, own_rows[MILL_AVRO_SELECTION_ROWS],
          owners[MILL_AVRO_SELECTION_ROWS] = { 0 };

  mill_column_append_nulls (pool, 1);
  for (guint index = 0; index < output->n_routes; index++)
    {
      const Route *route = &output->routes[index];
      const MillAvroMarks marks = { table + route->reader.origin->slot, own_rows };
      const guint first_fault = reading->faults->len;
      guint n = 0;

      for (guint i = 0; i < selection->n_rows; i++)
        {
          owners[n] = i;
          own_rows[n] = rows[i];
          n += marks.slots[rows[i]] != 0;
        }
      if (n == 0)
        continue;
      for (guint i = 0; i < n; i++)
        places[owners[i]] = (guint32) pool->n_rows + i;
      mill_avro_column_reader_read (&route->reader, reading, marks, n, FALSE,
                                    begin_route (gather, route, pool));
      end_route (gather, reading, route, pool);
      for (guint i = first_fault; i < reading->faults->len; i++)
        {
          MillAvroFault *fault = &g_array_index (reading->faults, MillAvroFault, i);
          fault->row = owners[fault->row];
        }
    }
  mill_column_append_rows (out, pool, places, selection->n_rows);
}

void
mill_avro_gather_rows (MillAvroGather *gather,
                       MillAvroReading *reading,
                       const MillAvroRowSelection *selection,
                       MillColumn *const *columns)
{
  for (guint i = 0; i < gather->n_outputs; i++)
    {
      const Output *output = &gather->outputs[i];

      reading->column = i;
      if (is_list (output->column))
        {
          mill_avro_list_read (reading, selection, output->list_field,
                               begin_route (gather, output->routes, columns[i]));
          end_route (gather, reading, output->routes, columns[i]);
        }
      else if (output->n_routes == 1)
        gather_single (gather, reading, selection, output, columns[i]);
      else
        gather_several (gather, reading, selection, output, columns[i]);
    }
}
