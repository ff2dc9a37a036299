#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-avro-embedded-json.h"
#include "mill-avro-list.h"
#include "mill-avro-value.h"
#include "mill-message.h"
#include "mill-text.h"

typedef struct
{
  MillAvroReading *reading;
  const MillAvroScan *scan;
  const MillAvroColumn *column;
  /* Where it is set, the elements' offsets are all that is wanted. */
  GArray *elements;
  MillBuffer *out;
  /* The result's. */
  const MillField *field;
  MillBuffer scratch;
  MillDecimal element, literal;
  /* The values so far: how many, and their least, most or sum, which is kept @exact unless the
   * result is a Number. The mean and the squares are Welford's. */
  gint64 count;
  MillDecimal exact;
  double real, mean, squares;
} List;

/* Where a column's value stands in @row, or NULL if it has none. */
static const MillAvroOrigin *
find_origin (const List *list, guint column, const guint32 *row)
{
  const GArray *origins = list->scan->plan->origins[column];

  for (guint i = 0; i < origins->len; i++)
    if (row[g_array_index (origins, MillAvroOrigin, i).slot] != 0)
      return &g_array_index (origins, MillAvroOrigin, i);
  return NULL;
}

/* Appends the JSON text of a column's value in @row. Returns FALSE if it has none. */
static gboolean
print_column (List *list, guint column, const guint32 *row, MillBuffer *out)
{
  const MillAvroOrigin *origin = find_origin (list, column, row);

  if (origin && origin->type)
    mill_avro_print (&list->reading->printer, origin->type, origin->branch_name,
                     list->scan->base + row[origin->slot], out);
  else if (origin)
    mill_text_append_integer (out, row[origin->slot] - 1);
  return origin != NULL;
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

/* Decimals are in quotes. */
static gboolean
parse_number (const char *text, MillDecimal *value)
{
  const gsize quotes = text[0] == '"';

  return mill_decimal_parse (value, text + quotes, strlen (text) - 2 * quotes);
}

static gboolean
passes (List *list, const MillAvroLevel *level, const guint32 *row)
{
  const MillAvroPathSegment *filter = level->filter;
  const char *text = get_text (list, level->probe, row);

  if (filter->test == MILL_AVRO_TEST_PRESENT)
    return text != NULL;
  text = text ? text : "null";

  const gboolean is_equal = strcmp (text, filter->literal) == 0
                            || (filter->literal[0] != '"' && parse_number (text, &list->element)
                                && parse_number (filter->literal, &list->literal)
                                && mill_decimal_compare (&list->element, &list->literal) == 0);
  return is_equal == (filter->test == MILL_AVRO_TEST_EQUAL);
}

static void
add_real (List *list, double value)
{
  const MillAvroFunction function = list->column->path->function;
  const double distance = value - list->mean;

  if (function != MILL_AVRO_MIN && function != MILL_AVRO_MAX)
    list->real += value;
  else if (list->count == 0 || isnan (value)
           || (function == MILL_AVRO_MIN ? value < list->real : value > list->real))
    list->real = value;
  list->mean += distance / (double) ++list->count;
  list->squares += distance * (value - list->mean);
}

/* Of the list's element. */
static void
add_exact (List *list)
{
  const MillAvroFunction function = list->column->path->function;
  const MillDecimal before = list->exact;

  if (list->count > 0 && function == MILL_AVRO_SUM)
    mill_decimal_add (&list->exact, &list->element);
  else if (list->count == 0
           || mill_decimal_compare (&list->element, &list->exact)
                  == (function == MILL_AVRO_MIN ? -1 : 1))
    {
      list->exact = list->element;
      list->element = before;
    }
  list->count++;
}

/* Sets the list's element to a value in JSON text, which may be anything. */
static gboolean
parse_embedded (List *list, const MillAvroOrigin *origin, const guint8 *at)
{
  MillAvroPrinter *printer = &list->reading->printer;

  list->scratch.size_bytes = 0;
  mill_avro_print (printer, origin->type, NULL, at, &list->scratch);
  mill_buffer_append_byte (&list->scratch, '\0');
  if (!printer->fault && !parse_number ((const char *) list->scratch.data, &list->element))
    printer->fault = _ ("the list has a value that is not a number");
  return !printer->fault;
}

static void
add_number (List *list, const MillAvroOrigin *origin, guint32 mark)
{
  const MillAvroFunction function = list->column->path->function;
  const char **fault = &list->reading->printer.fault;
  const guint8 *at = origin->type ? list->scan->base + mark : NULL;
  gint64 integer;

  if (origin->type && origin->field->type == MILL_ROW_NUMBER)
    {
      const double value = mill_avro_value_take_real (origin->type, &at);

      add_real (list,
                origin->type->kind == MILL_AVRO_FLOAT ? mill_widen_float ((float) value) : value);
      return;
    }
  if (!origin->type)
    mill_decimal_set_integer (&list->element, mark - 1);
  else if (mill_avro_type_is_embedded_json (origin->type))
    {
      if (!parse_embedded (list, origin, at))
        return;
    }
  else if ((*fault = mill_avro_value_take_decimal (origin->type, &at, &list->element)))
    return;
  if (list->field->type != MILL_ROW_NUMBER)
    {
      add_exact (list);
      return;
    }

  const double value = mill_decimal_get_number (&list->element, MILL_STORAGE_FLOAT64);

  if (function != MILL_AVRO_AVG && function != MILL_AVRO_STDDEV
      && origin->field->type == MILL_ROW_INTEGER
      && mill_decimal_get_unscaled (&list->element, &integer) && (__int128) value != integer)
    *fault = _ ("the list mixes floats with a long that has more digits than a Number holds");
  add_real (list, value);
}

/* Text that is not JSON stands as one element, and is the fault of the whole list. The origins of a
 * path with `json()` end with one for such text. */
static void
check_text (List *list, const guint32 *row)
{
  const GArray *origins = list->scan->plan->origins[list->reading->column];

  if (origins->len == 0
      || g_array_index (origins, MillAvroOrigin, origins->len - 1).type
             != &mill_avro_json_text_type)
    return;

  const MillAvroOrigin *origin = find_origin (list, list->reading->column, row);

  if (origin && origin->type == &mill_avro_json_text_type)
    get_text (list, list->reading->column, row);
}

static void
add_element (List *list, const guint32 *row)
{
  const MillAvroOrigin *origin;

  if (list->column->path->function == MILL_AVRO_LENGTH)
    list->count++;
  else if (list->column->path->function == MILL_AVRO_NO_FUNCTION)
    {
      mill_buffer_append_byte (list->out, list->count++ ? ',' : '[');
      if (!print_column (list, list->reading->column, row, list->out))
        mill_buffer_append_text (list->out, "null");
    }
  else if ((origin = find_origin (list, list->reading->column, row)))
    add_number (list, origin, row[origin->slot]);
}

/* Adds the elements under @row, which is one of the level @parent. Returns
 * FALSE if the outermost collection is absent. */
static gboolean
collect (List *list, guint parent, const guint32 *row)
{
  const MillAvroProjection *projection = list->scan->plan->projection;
  guint number = list->column->value_level;

  while (mill_avro_projection_get_level (projection, number)->parent != parent)
    number = mill_avro_projection_get_level (projection, number)->parent;

  const MillAvroLevel *level = mill_avro_projection_get_level (projection, number);
  const MillAvroTable *table = &list->scan->plan->tables[number];
  const guint32 *link = row + table->link_slot,
                *marks = mill_avro_scan_get_marks (list->scan, number);

  for (guint32 i = 0, at = link[0]; i < link[1] && !list->reading->printer.fault;
       i++, at += table->n_slots)
    {
      if (level->filter && !passes (list, level, marks + at))
        continue;
      if (number == list->column->value_level)
        check_text (list, marks + at);
      if (number != list->column->value_level)
        collect (list, number, marks + at);
      else if (list->out && list->field)
        add_element (list, marks + at);
      else
        g_array_append_val (list->elements, at);
    }
  return link[0] != 0;
}

static void
append_exact (List *list, guint row, MillColumn *out)
{
  if (mill_decimal_store (&list->exact, list->field, out) == MILL_OUTCOME_DONE)
    return;
  list->scratch.size_bytes = 0;
  mill_decimal_append_text (&list->exact, &list->scratch);

  g_autofree char *value
      = mill_message_quote ((const char *) list->scratch.data, (gssize) list->scratch.size_bytes);

  mill_avro_reading_add_fault (
      list->reading, row, MILL_AVRO_FAULT_UNCONVERTED,
      g_strdup_printf (list->field->type == MILL_ROW_INTEGER
                           ? _ ("%s is out of range for an Integer; the type BigNumber holds it")
                           : _ ("%s has more digits than the column holds"),
                       value));
  mill_column_append_nulls (out, 1);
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
    mill_avro_reading_add_fault (list->reading, row, MILL_AVRO_FAULT_UNCONVERTED,
                                 g_strdup (printer->fault));
  if (printer->fault || (list->count == 0 && function != MILL_AVRO_LENGTH))
    mill_column_append_nulls (out, 1);
  else if (function == MILL_AVRO_LENGTH)
    mill_column_append_integer (out, list->count);
  else if (list->field->type != MILL_ROW_NUMBER)
    append_exact (list, row, out);
  else
    mill_column_append_number (out, function == MILL_AVRO_AVG      ? list->real / n
                                    : function == MILL_AVRO_STDDEV ? sqrt (list->squares / n)
                                                                   : list->real);
  printer->fault = NULL;
  printer->has_repaired = FALSE;
}

static void
clear_list (List *list)
{
  mill_buffer_clear (&list->scratch);
  mill_decimal_clear (&list->element);
  mill_decimal_clear (&list->literal);
  mill_decimal_clear (&list->exact);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (List, clear_list)

void
mill_avro_list_read (MillAvroReading *reading,
                     const MillAvroScan *scan,
                     MillAvroMarkRows rows,
                     const MillField *field,
                     MillColumn *out)
{
  const MillAvroColumn *column
      = mill_avro_projection_get_column (scan->plan->projection, reading->column);
  const guint32 *marks = mill_avro_scan_get_marks (scan, column->row_level);
  g_auto (List) list = { reading, scan, column, NULL, &out->data, field };

  for (guint i = 0; i < rows.n; i++)
    {
      list.count = 0;
      list.real = list.mean = list.squares = 0;
      if (collect (&list, column->row_level, marks + rows.offsets[i]))
        append_result (&list, i, out);
      else
        mill_column_append_nulls (out, 1);
    }
}

gboolean
mill_avro_list_find (MillAvroReading *reading,
                     const MillAvroScan *scan,
                     guint row,
                     guint32 offset,
                     GArray *elements)
{
  const MillAvroColumn *column
      = mill_avro_projection_get_column (scan->plan->projection, reading->column);
  g_auto (List) list = { reading, scan, column, g_array_set_size (elements, 0) };
  const gboolean is_there = collect (&list, column->row_level,
                                     mill_avro_scan_get_marks (scan, column->row_level) + offset);
  const char *fault = g_steal_pointer (&reading->printer.fault);

  reading->printer.has_repaired = FALSE;
  if (!fault)
    return is_there;
  reading->node = NULL;
  mill_avro_reading_add_fault (reading, row, MILL_AVRO_FAULT_UNCONVERTED, g_strdup (fault));
  g_array_set_size (elements, 0);
  return FALSE;
}
