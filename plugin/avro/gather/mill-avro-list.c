#include "config.h"

#include <math.h>

#include "mill-avro-list.h"
#include "mill-text.h"

typedef struct
{
  MillAvroReading *reading;
  const MillAvroScan *scan;
  const MillAvroColumn *column;
  /* The levels of the column's lists, innermost first. */
  GArray *levels;
  MillBuffer *out;
  MillBuffer scratch;
  /* The values so far. The mean and the squares are Welford's. */
  gint64 count;
  double least, most, sum, mean, squares;
} List;

/* Appends the JSON text of a column's value in @row. Returns FALSE if it has none. */
static gboolean
print_column (List *list, guint column, const guint32 *row, MillBuffer *out)
{
  const GArray *origins = list->scan->plan->origins[column];

  for (guint i = 0; i < origins->len; i++)
    {
      const MillAvroOrigin *origin = &g_array_index (origins, MillAvroOrigin, i);

      if (row[origin->slot] == 0)
        continue;
      if (origin->type)
        mill_avro_print (&list->reading->printer, origin->type,
                         list->scan->base + row[origin->slot], out);
      else
        mill_text_append_integer (out, row[origin->slot] - 1);
      return TRUE;
    }
  return FALSE;
}

/* The JSON text of a column's value in @row, or NULL. It lasts until the next call. */
static const char *
get_text (List *list, guint column, const guint32 *row)
{
  list->scratch.size_bytes = 0;
  if (!print_column (list, column, row, &list->scratch))
    return NULL;
  mill_buffer_append_byte (&list->scratch, '\0');
  return (const char *) list->scratch.data;
}

/* Decimals and values that are not finite are in quotes. */
static gboolean
parse_number (const char *text, double *value)
{
  const gsize quotes = text[0] == '"';

  return mill_json_parse_double (text + quotes, strlen (text) - 2 * quotes, value);
}

static gboolean
is_whole (const char *text)
{
  return !text[strspn (text, "-0123456789")];
}

static gboolean
passes (List *list, const MillAvroLevel *level, const guint32 *row)
{
  const MillAvroPathSegment *filter = level->filter;
  const char *text = get_text (list, level->probe, row);
  double left, right;

  if (filter->test == MILL_AVRO_TEST_PRESENT)
    return text != NULL;
  text = text ? text : "null";

  /* Whole numbers compare as text, which is exact beyond 53 bits. */
  const gboolean is_equal
      = strcmp (text, filter->literal) == 0
        || (filter->literal[0] != '"' && !(is_whole (text) && is_whole (filter->literal))
            && parse_number (text, &left) && parse_number (filter->literal, &right)
            && left == right);
  return is_equal == (filter->test == MILL_AVRO_TEST_EQUAL);
}

static void
add_number (List *list, double value)
{
  const double distance = value - list->mean;

  list->least = list->count == 0 || value < list->least || isnan (value) ? value : list->least;
  list->most = list->count == 0 || value > list->most || isnan (value) ? value : list->most;
  list->sum += value;
  list->mean += distance / (double) ++list->count;
  list->squares += distance * (value - list->mean);
}

static void
add_element (List *list, const guint32 *row)
{
  const char *text;
  double value;

  if (list->column->path->function == MILL_AVRO_LENGTH)
    list->count++;
  else if (list->column->path->function == MILL_AVRO_NO_FUNCTION)
    {
      mill_buffer_append_byte (list->out, list->count++ ? ',' : '[');
      if (!print_column (list, list->reading->column, row, list->out))
        mill_buffer_append_text (list->out, "null");
    }
  else if ((text = get_text (list, list->reading->column, row)) && parse_number (text, &value))
    add_number (list, value);
}

/* Adds what lies under @row, which belongs to the parent of the list at @depth. Returns FALSE if
 * the collection is absent. */
static gboolean
collect (List *list, guint depth, const guint32 *row)
{
  const guint number = g_array_index (list->levels, guint, depth);
  const MillAvroLevel *level
      = mill_avro_projection_get_level (list->scan->plan->projection, number);
  const MillAvroTable *table = &list->scan->plan->tables[number];
  const guint32 *link = row + table->link_slot,
                *element = mill_avro_scan_get_marks (list->scan, number) + link[0];

  for (guint32 i = 0; i < link[1] && !list->reading->printer.fault; i++, element += table->n_slots)
    {
      if (level->filter && !passes (list, level, element))
        continue;
      if (depth == 0)
        add_element (list, element);
      else
        collect (list, depth - 1, element);
    }
  return link[0] != 0;
}

static void
append_result (List *list, guint row, MillColumn *out)
{
  const MillAvroFunction function = list->column->path->function;
  MillAvroPrinter *printer = &list->reading->printer;
  const double n = (double) list->count;

  if (function == MILL_AVRO_NO_FUNCTION)
    {
      mill_buffer_append_text (list->out, list->count ? "]" : "[]");
      mill_avro_reading_end_printed (list->reading, row, out);
      return;
    }

  if (printer->fault)
    mill_avro_reading_add_fault (list->reading, row, FALSE, g_strdup (printer->fault));
  if (printer->fault || (list->count == 0 && function != MILL_AVRO_LENGTH))
    mill_column_append_nulls (out, 1);
  else if (function == MILL_AVRO_LENGTH)
    mill_column_append_integer (out, list->count);
  else
    mill_column_append_number (out, function == MILL_AVRO_MIN   ? list->least
                                    : function == MILL_AVRO_MAX ? list->most
                                    : function == MILL_AVRO_SUM ? list->sum
                                    : function == MILL_AVRO_AVG ? list->sum / n
                                                                : sqrt (list->squares / n));
  printer->fault = NULL;
  printer->has_repaired = FALSE;
}

void
mill_avro_list_read (MillAvroReading *reading,
                     const MillAvroRowSelection *selection,
                     MillColumn *out)
{
  const MillAvroProjection *projection = selection->scan->plan->projection;
  const MillAvroColumn *column = mill_avro_projection_get_column (projection, reading->column);
  const guint32 *marks = mill_avro_scan_get_marks (selection->scan, column->row_level);
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (guint));
  List list = { reading, selection->scan, column, levels, &out->data };

  for (guint level = column->value_level; level != column->row_level;
       level = mill_avro_projection_get_level (projection, level)->parent)
    g_array_append_val (levels, level);

  for (guint i = 0; i < selection->n_rows; i++)
    {
      list.count = 0;
      list.sum = list.mean = list.squares = 0;
      if (collect (&list, levels->len - 1, marks + selection->rows[column->row_level][i]))
        append_result (&list, i, out);
      else
        mill_column_append_nulls (out, 1);
    }
  mill_buffer_clear (&list.scratch);
}
