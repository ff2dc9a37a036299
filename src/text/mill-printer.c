#include "config.h"

#include "mill-printer.h"

#include "mill-json-printer.h"
#include "mill-notation.h"
#include "mill-storage.h"
#include "mill-text.h"

typedef void (*PrintFunc) (MillPrinter *printer,
                           const MillColumn *column,
                           gsize row,
                           MillBuffer *out);

struct _MillPrinter
{
  PrintFunc print;
  /* What @print builds on, where the field has a mask or a symbol. */
  PrintFunc print_default;
  MillNotation notation;
  MillBuffer text;
  MillJsonPrinter *nested;
};

static void
print_text (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  gsize size_bytes;
  const guint8 *text = mill_column_get_bytes (column, row, &size_bytes);

  mill_buffer_append (out, text, size_bytes);
}

static void
print_integer (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_text_append_integer (out, mill_column_get_integer (column, row));
}

static void
print_number (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  if (column->storage == MILL_STORAGE_FLOAT32)
    mill_text_append_float (out, (float) mill_column_get_number (column, row));
  else
    mill_text_append_double (out, mill_column_get_number (column, row));
}

static void
print_decimal (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  const gsize n_words = mill_storages[column->storage].width_bytes / sizeof (guint64);
  const guint64 *words = (gconstpointer) column->values.data;

  mill_text_append_decimal_words (out, words + row * n_words, n_words,
                                  printer->notation.field->scale);
}

static void
print_boolean (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_buffer_append_text (out, printer->notation.words[!mill_column_get_boolean (column, row)]);
}

static void
print_binary (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  gsize size_bytes;
  const guint8 *bytes = mill_column_get_bytes (column, row, &size_bytes);

  mill_text_append_base64 (out, bytes, size_bytes);
}

static void
print_hex (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  gsize size_bytes;
  const guint8 *bytes = mill_column_get_bytes (column, row, &size_bytes);

  mill_text_append_hex (out, bytes, size_bytes);
}

static void
print_date (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_text_append_date (out, mill_column_get_integer (column, row));
}

static void
print_ticks (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  const MillField *field = printer->notation.field;
  gint64 ticks = mill_column_get_integer (column, row);
  int n_places = mill_storages[column->storage].n_places;

  for (; n_places - 3 >= MAX (field->scale, 3) && ticks % 1000 == 0; n_places -= 3)
    ticks /= 1000;
  if (field->type == MILL_ROW_TIME)
    mill_text_append_time (out, ticks, n_places);
  else
    mill_text_append_timestamp (out, ticks, n_places,
                                field->is_local ? NULL : printer->notation.zone);
}

/* The result lasts until the next call. */
static MillScan
get_default_text (MillPrinter *printer, const MillColumn *column, gsize row)
{
  printer->text.size_bytes = 0;
  printer->print_default (printer, column, row, &printer->text);
  return mill_scan_buffer (&printer->text);
}

static void
print_with_point (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  for (MillScan text = get_default_text (printer, column, row); !mill_scan_is_done (&text);
       text.next++)
    if (*text.next == '.')
      mill_buffer_append_text (out, printer->notation.style.point);
    else
      mill_buffer_append_byte (out, (guint8) *text.next);
}

static void
print_masked_exact (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_number_mask_print_decimal (printer->notation.number_mask,
                                  get_default_text (printer, column, row), out);
}

static void
print_masked_number (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  double value = mill_column_get_number (column, row);

  if (column->storage == MILL_STORAGE_FLOAT32)
    value = mill_widen_float ((float) value);
  mill_number_mask_print_double (printer->notation.number_mask, value, out);
}

/* No mask can show a Time that lies outside the day. */
static void
print_masked_moment (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  const MillNotation *notation = &printer->notation;
  MillMoment moment;

  if (mill_moment_load (&moment, notation->field, mill_column_get_integer (column, row),
                        notation->zone))
    mill_date_mask_print (notation->date_mask, &moment, notation->zone, out);
  else
    printer->print_default (printer, column, row, out);
}

static void
print_nested (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_json_printer_append_cell (printer->nested, column, row, out);
}

MillPrinter *
mill_printer_new (const MillField *field, GTimeZone *zone, GError **error)
{
  static const PrintFunc defaults[] = {
    [MILL_ROW_STRING] = print_text,     [MILL_ROW_INTEGER] = print_integer,
    [MILL_ROW_NUMBER] = print_number,   [MILL_ROW_BIG_NUMBER] = print_decimal,
    [MILL_ROW_BOOLEAN] = print_boolean, [MILL_ROW_BINARY] = print_binary,
    [MILL_ROW_DATE] = print_date,       [MILL_ROW_TIME] = print_ticks,
    [MILL_ROW_TIMESTAMP] = print_ticks,
  };
  g_autoptr (MillPrinter) printer = g_new0 (MillPrinter, 1);
  MillNotation *notation = &printer->notation;

  if (!mill_notation_init (notation, field, zone, error))
    return NULL;
  if (mill_storage_is_nested (field->storage))
    {
      printer->print = print_nested;
      printer->nested = mill_json_printer_new (field, notation->zone, error);
      return printer->nested != NULL ? g_steal_pointer (&printer) : NULL;
    }

  printer->print_default
      = field->storage == MILL_STORAGE_DECIMAL_TEXT ? print_text : defaults[field->type];
  if (notation->date_mask != NULL)
    printer->print = print_masked_moment;
  else if (notation->bytes_mask == MILL_BYTES_HEX)
    printer->print = print_hex;
  else if (notation->number_mask != NULL)
    printer->print = field->type == MILL_ROW_NUMBER ? print_masked_number : print_masked_exact;
  else if (mill_row_type_is_numeric (field->type) && !g_str_equal (notation->style.point, "."))
    printer->print = print_with_point;
  else
    printer->print = printer->print_default;
  return g_steal_pointer (&printer);
}

void
mill_printer_free (MillPrinter *printer)
{
  if (printer == NULL)
    return;
  mill_notation_clear (&printer->notation);
  mill_buffer_clear (&printer->text);
  mill_json_printer_free (printer->nested);
  g_free (printer);
}

void
mill_printer_append (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out)
{
  printer->print (printer, column, row, out);
}

gboolean
mill_printer_is_plain (const MillPrinter *printer)
{
  const MillField *field = printer->notation.field;

  if (printer->print != printer->print_default)
    return FALSE;
  if (printer->print == print_boolean)
    return field->mask == NULL;
  if (field->type == MILL_ROW_TIMESTAMP && !field->is_local && printer->notation.zone != NULL)
    return FALSE;
  return printer->print != print_ticks
         || MAX (field->scale, 3) >= mill_storages[field->storage].n_places;
}
