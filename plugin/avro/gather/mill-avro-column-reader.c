#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-calendar.h"
#include "mill-avro-column-reader.h"
#include "mill-avro-embedded-json.h"
#include "mill-avro-value.h"
#include "mill-avro-wire.h"
#include "mill-cpu.h"
#include "mill-message.h"
#include "mill-utf8.h"

static void
clear_fault (gpointer fault)
{
  g_free (((MillAvroFault *) fault)->reason);
}

void
mill_avro_reading_init (MillAvroReading *reading, MillAvroStyle style, GTimeZone *zone)
{
  *reading = (MillAvroReading){ .kernels = &mill_avro_portable_kernels,
                                .printer = { .style = style, .zone = zone } };
#ifdef __x86_64__
  if (mill_cpu_has_avx2 ())
    reading->kernels = &mill_avro_avx2_kernels;
#endif
  reading->faults = g_array_new (FALSE, FALSE, sizeof (MillAvroFault));
  g_array_set_clear_func (reading->faults, clear_fault);
}

void
mill_avro_reading_clear (MillAvroReading *reading)
{
  mill_avro_printer_clear (&reading->printer);
  g_array_unref (reading->faults);
}

void
mill_avro_reading_add_fault (MillAvroReading *reading,
                             guint row,
                             MillAvroFaultKind kind,
                             char *reason)
{
  const MillAvroFault fault = { row, reading->column, reading->node, kind, reason };

  g_array_append_val (reading->faults, fault);
}

gboolean
mill_avro_reading_loses_row (const MillAvroReading *reading, MillAvroFaultKind kind)
{
  if (reading->field_error == MILL_AVRO_FIELD_ERROR_AUTO)
    return kind == MILL_AVRO_FAULT_UNCONVERTED;
  return reading->field_error != MILL_AVRO_FIELD_ERROR_NULL && kind != MILL_AVRO_FAULT_REPAIRED;
}

static void
append_failed (MillAvroReading *reading, guint row, char *reason, MillColumn *out)
{
  mill_avro_reading_add_fault (reading, row, MILL_AVRO_FAULT_UNCONVERTED, reason);
  mill_column_append_nulls (out, 1);
}

void
mill_avro_reading_end_printed (MillAvroReading *reading, guint row, MillColumn *out)
{
  MillAvroPrinter *printer = &reading->printer;
  gint32 *end = mill_column_reserve (out, 1);

  if (out->data.size_bytes > G_MAXINT32)
    printer->fault = _ ("the text of a value is longer than the limit of 2 GiB");
  if (G_UNLIKELY (printer->fault))
    {
      out->data.size_bytes = (gsize) end[-1];
      append_failed (reading, row, g_strdup (printer->fault), out);
    }
  else
    {
      *end = (gint32) out->data.size_bytes;
      mill_column_commit (out, 1, NULL);
      if (G_UNLIKELY (printer->has_repaired))
        mill_avro_reading_add_fault (reading, row, MILL_AVRO_FAULT_REPAIRED, NULL);
    }
  printer->fault = NULL;
  printer->has_repaired = FALSE;
}

/* The reading of any type, one value at a time. */

static void
append_binary_decimal (const MillAvroType *type,
                       MillAvroReading *reading,
                       guint row,
                       const guint8 *at,
                       MillColumn *out)
{
  const gsize width = mill_storage_get_width_bytes (out->storage);
  const guint8 *start = at;
  gsize size_bytes;
  const guint8 *bytes = mill_avro_value_take_bytes (type, &at, &size_bytes);
  const guint8 sign = size_bytes > 0 && bytes[0] >= 0x80 ? 0xff : 0;

  while (size_bytes > width && bytes[0] == sign && (bytes[1] & 0x80) == (sign & 0x80))
    bytes++, size_bytes--;
  if (size_bytes > width)
    {
      g_auto (MillBuffer) text = { 0 };
      const char *fault = mill_avro_value_append_text (type, &start, NULL, &text);
      g_autofree char *quoted
          = fault ? NULL : mill_message_quote ((const char *) text.data, (gssize) text.size_bytes);

      append_failed (reading, row,
                     fault ? g_strdup (fault)
                           : g_strdup_printf (_ ("%s has far more digits than its precision of %d"),
                                              quoted, type->precision),
                     out);
      return;
    }

  guint8 *value = memset (mill_column_reserve (out, 1), sign, width);
  for (gsize i = 0; i < size_bytes; i++)
    value[i] = bytes[size_bytes - 1 - i];
  mill_column_commit (out, 1, NULL);
}

static void
append_datarush (const MillAvroType *type,
                 MillAvroReading *reading,
                 guint row,
                 const guint8 *at,
                 MillColumn *out)
{
  gint64 members[3];

  mill_avro_value_take_members (type, &at, members);

  const __int128 ticks = type->logical == MILL_AVRO_TIMESTAMP
                             ? (__int128) members[0] * 1000000000 + members[1]
                             : members[0];
  if (type->logical == MILL_AVRO_TIMESTAMP ? ticks == (gint64) ticks : ticks == (gint32) ticks)
    mill_column_append_integer (out, (gint64) ticks);
  else
    append_failed (
        reading, row,
        g_strdup_printf (
            _ ("%s is %lld, which is outside the range of its column; read the record's members by their paths"),
            mill_avro_get_datarush_members (type->logical)[0], (long long) members[0]),
        out);
}

static void
append_ticks (const MillAvroType *type,
              MillAvroReading *reading,
              guint row,
              const guint8 *at,
              MillColumn *out)
{
  const guint8 *start = at;
  gsize size_bytes;
  gint64 ticks;
  const char *fault = mill_avro_value_take_ticks (
      type, &at, reading->printer.zone,
      out->storage == MILL_STORAGE_TIMESTAMP_NANOS ? 9 : type->scale, &ticks);

  if (!fault)
    mill_column_append_integer (out, ticks);
  else if (type->kind != MILL_AVRO_STRING)
    append_failed (reading, row, g_strdup (fault), out);
  else
    {
      const guint8 *text = mill_avro_take_bytes (&start, &size_bytes);
      g_autofree char *quoted = mill_message_quote ((const char *) text, (gssize) size_bytes);

      append_failed (reading, row, g_strconcat (quoted, ": ", fault, NULL), out);
    }
}

static void
append_bytes (const MillAvroType *type,
              MillAvroReading *reading,
              guint row,
              const guint8 *at,
              MillColumn *out)
{
  gsize size_bytes;
  const guint8 *bytes = mill_avro_value_take_bytes (type, &at, &size_bytes);

  if (out->storage == MILL_STORAGE_BINARY || mill_utf8_is_valid (bytes, size_bytes))
    mill_buffer_append (&out->data, bytes, size_bytes);
  else if (reading->printer.replaces_invalid_utf8)
    reading->printer.has_repaired = mill_utf8_append_repaired (&out->data, bytes, size_bytes);
  else
    {
      g_autofree char *quoted = mill_message_quote ((const char *) bytes, (gssize) size_bytes);

      append_failed (
          reading, row,
          g_strdup_printf (
              _ ("%s is not UTF-8; the type Binary keeps its bytes, and replace-invalid-utf8 (--replace-invalid-utf8) puts U+FFFD for the wrong ones"),
              quoted),
          out);
      return;
    }
  mill_avro_reading_end_printed (reading, row, out);
}

static void
append_value (const MillAvroOrigin *origin,
              MillAvroReading *reading,
              guint row,
              const guint8 *at,
              MillColumn *out)
{
  const MillAvroType *type = origin->type;

  if (origin->is_json)
    {
      if (mill_avro_type_is_embedded_json (type))
        mill_avro_print_embedded (&reading->printer, type, at, &out->data);
      else
        mill_avro_print (&reading->printer, type, origin->branch_name, at, &out->data);
      mill_avro_reading_end_printed (reading, row, out);
    }
  else if (type->kind == MILL_AVRO_RECORD && !type->is_marked)
    append_datarush (type, reading, row, at, out);
  else if (type->calendar
           || (mill_avro_type_is_timestamp_text (type) && !mill_storage_has_offsets (out->storage)))
    append_ticks (type, reading, row, at, out);
  else if (origin->field->type == MILL_ROW_NUMBER)
    mill_column_append_number (out, mill_avro_value_take_real (type, &at));
  else if (!mill_storage_has_offsets (out->storage))
    append_binary_decimal (type, reading, row, at, out);
  else if (type->logical == MILL_AVRO_PLAIN || type->logical == MILL_AVRO_TEXT
           || type->kind == MILL_AVRO_STRING)
    append_bytes (type, reading, row, at, out);
  else
    {
      reading->printer.fault = mill_avro_value_append_text (type, &at, NULL, &out->data);
      mill_avro_reading_end_printed (reading, row, out);
    }
}

/* The readers. @validity is NULL if no mark is 0. */

#define READER(name)                                                                               \
  static void name (const MillAvroColumnReader *reader, MillAvroReading *reading,                  \
                    MillAvroMarks marks, guint n, const guint8 *validity, MillColumn *out)

READER (read_any)
{
  for (guint i = 0; i < n; i++)
    if (mill_avro_get_mark (marks, i) == 0)
      mill_column_append_nulls (out, 1);
    else
      append_value (reader->origin, reading, i, reading->base + mill_avro_get_mark (marks, i), out);
}

/* Records that follow each other in a block are copied together. */
READER (read_encoded)
{
  gint32 *ends = mill_column_reserve (out, n);
  gsize start = 0, end = 0;

  mill_buffer_reserve (&out->data, 1);
  for (guint i = 0; i < n; i++)
    {
      const guint32 *mark = marks.slots + marks.rows[i];

      if (mark[0] != end)
        {
          mill_buffer_append (&out->data, reading->base + start, end - start);
          start = mark[0];
        }
      end = mark[1];
      ends[i] = (gint32) (out->data.size_bytes + end - start);
    }
  mill_buffer_append (&out->data, reading->base + start, end - start);
  mill_column_commit (out, n, validity);
}

READER (read_positions)
{
  gint64 *values = mill_column_reserve (out, n);

  for (guint i = 0; i < n; i++)
    values[i] = MAX (mill_avro_get_mark (marks, i), 1) - 1;
  mill_column_commit (out, n, validity);
}

READER (read_numbers)
{
  const MillAvroKernels *kernels = reading->kernels;
  gpointer values = mill_column_reserve (out, n);

  if (out->storage == MILL_STORAGE_FLOAT64)
    kernels->doubles (reading->base, marks, n, values);
  else if (out->storage == MILL_STORAGE_FLOAT32)
    kernels->floats (reading->base, marks, n, values);
  else if (mill_storage_get_width_bytes (out->storage) == 4)
    kernels->ints (reading->base, marks, n, values);
  else
    kernels->longs (reading->base, marks, n, values);
  mill_column_commit (out, n, validity);
}

/* Only values before 1900 need it, so the usual kernel goes first. */
READER (read_rarely_corrected)
{
  const MillAvroType *type = reader->origin->type;
  const gint64 first_right = mill_avro_calendar_get_first_right (type);
  const gsize first = out->n_rows;
  gboolean are_right = TRUE;

  read_numbers (reader, reading, marks, n, validity, out);
  for (guint i = 0; i < n; i++)
    are_right &= mill_column_get_integer (out, first + i) >= first_right;
  if (G_LIKELY (are_right))
    return;
  mill_column_truncate (out, first);
  read_any (reader, reading, marks, n, validity, out);
}

READER (read_booleans)
{
  guint8 bits[MILL_AVRO_SELECTION_ROWS / 8];

  reading->kernels->booleans (reading->base, marks, n, bits);
  mill_column_append_bits (out, n, bits, validity);
}

READER (read_decimals)
{
  if (reading->kernels->short_decimals (reading->base, marks, n, mill_column_reserve (out, n)))
    mill_column_commit (out, n, validity);
  else
    read_any (reader, reading, marks, n, validity, out);
}

READER (read_strings)
{
  gint32 *ends = mill_column_reserve (out, n);

  reading->kernels->strings (reading->base, marks, n, &out->data, ends);
  if (out->storage == MILL_STORAGE_BINARY
      || G_LIKELY (mill_utf8_values_are_valid (out->data.data, ends - 1, n)))
    mill_column_commit (out, n, validity);
  else
    {
      out->data.size_bytes = (gsize) ends[-1];
      read_any (reader, reading, marks, n, validity, out);
    }
}

READER (read_symbols)
{
  reading->kernels->symbols (reading->base, marks, n, &reader->symbols, &out->data,
                             mill_column_reserve (out, n));
  mill_column_commit (out, n, validity);
}

static void
fill_symbols (MillAvroSymbols *symbols, const MillAvroType *type)
{
  symbols->offsets = g_new0 (guint32, type->n_members + 2);
  mill_buffer_reserve (&symbols->text, 1);
  for (guint i = 0; i < type->n_members; i++)
    {
      mill_buffer_append_text (&symbols->text, type->symbols[i] ? type->symbols[i] : "");
      symbols->offsets[i + 1] = (guint32) symbols->text.size_bytes;
    }
}

void
mill_avro_column_reader_init (MillAvroColumnReader *reader, const MillAvroOrigin *origin)
{
  const MillAvroType *type = origin->type;

  *reader = (MillAvroColumnReader){ .origin = origin, .read = type ? read_any : read_positions };
  if (origin->is_encoded)
    reader->read = read_encoded;
  if (!type || origin->is_json || mill_avro_type_is_timestamp_text (type))
    return;

  if (type->calendar)
    reader->read = type->calendar->is_wall_clock ? read_any : read_rarely_corrected;
  else if (type->kind == MILL_AVRO_BOOLEAN)
    reader->read = read_booleans;
  else if (type->kind <= MILL_AVRO_LONG
           || (type->kind <= MILL_AVRO_DOUBLE && type->wire == type->kind))
    reader->read = read_numbers;
  else if (type->kind == MILL_AVRO_STRING
           || (type->kind == MILL_AVRO_BYTES
               && (type->logical == MILL_AVRO_PLAIN || type->logical == MILL_AVRO_TEXT)))
    reader->read = read_strings;
  else if (type->kind == MILL_AVRO_BYTES && origin->field->storage == MILL_STORAGE_DECIMAL128)
    reader->read = read_decimals;
  else if (type->kind == MILL_AVRO_ENUM)
    {
      reader->read = read_symbols;
      fill_symbols (&reader->symbols, type);
    }
}

void
mill_avro_column_reader_clear (MillAvroColumnReader *reader)
{
  mill_buffer_clear (&reader->symbols.text);
  g_free (reader->symbols.offsets);
}

void
mill_avro_column_reader_read (const MillAvroColumnReader *reader,
                              MillAvroReading *reading,
                              MillAvroMarks marks,
                              guint n,
                              gboolean has_gaps,
                              MillColumn *out)
{
  guint8 validity[MILL_AVRO_SELECTION_ROWS / 8];
  const gboolean is_full = !has_gaps || reading->kernels->find_present (marks, n, validity);

  reader->read (reader, reading, marks, n, is_full ? NULL : validity, out);
}
