/* A value first gets the row type that its Avro type has, with the host's converter. The functions
 * named put_ then see to ranges, units and lengths. */

#include "config.h"

#include "mill-avro-scalar-encoder.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-logical.h"
#include "mill-avro-wire.h"
#include "mill-calendar.h"
#include "mill-convert.h"
#include "mill-decimal.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"
#include "mill-moment.h"
#include "mill-printer.h"
#include "mill-text.h"
#include "mill-zone.h"

typedef enum
{
  FITS,
  DOES_NOT_FIT,
  WOULD_CHANGE,
} Verdict;

struct _MillAvroScalarEncoder
{
  /* That of the current value. */
  const MillAvroType *type;
  MillAvroEncodeOptions options;
  MillField *field;
  /* What the put_ functions get. */
  MillField *staged;
  /* NULL where @field needs no conversion, or where that cannot change a value unnoticed. */
  MillConverter *there, *back;
  /* One row each: as it came, converted, and converted back. */
  MillColumn *given, *converted, *returned;
  GArray *failed_rows;
  MillDecimal decimal, other_decimal;
  MillBuffer bytes;
};

/* Where a value comes from and goes to. */
typedef struct
{
  const MillColumn *column;
  gsize row;
  MillAvroScalar *value;
} Cell;

static MillField *
new_staged (const MillAvroType *type, const MillField *field)
{
  g_autoptr (MillField) own = mill_avro_logical_new_field_to_write (type, field);

  if (own->type == field->type && own->type != MILL_ROW_NUMBER)
    {
      MillField *staged = mill_field_copy (field);

      staged->is_local = own->is_local;
      return staged;
    }
  if ((own->type == MILL_ROW_BIG_NUMBER && field->type == MILL_ROW_INTEGER)
      || (own->type == MILL_ROW_INTEGER && field->type == MILL_ROW_BIG_NUMBER))
    return mill_field_copy (field);
  /* The converter would cut off the places of a number that becomes an Integer. */
  if (own->type == MILL_ROW_BIG_NUMBER
      || (own->type == MILL_ROW_INTEGER && field->type <= MILL_ROW_BIG_NUMBER))
    return mill_field_new (field->name, MILL_STORAGE_DECIMAL_TEXT);
  return g_steal_pointer (&own);
}

MillAvroScalarEncoder *
mill_avro_scalar_encoder_new (const MillAvroType *type,
                              const MillField *field,
                              const MillAvroEncodeOptions *options,
                              GError **error)
{
  g_autoptr (MillAvroScalarEncoder) encoder = g_new0 (MillAvroScalarEncoder, 1);

  encoder->options = *options;
  encoder->field = mill_field_copy (field);
  encoder->staged = new_staged (type, field);
  if (mill_field_is_stored_like (field, encoder->staged))
    return g_steal_pointer (&encoder);

  encoder->given = mill_column_new (field->storage);
  encoder->converted = mill_column_new (encoder->staged->storage);
  encoder->returned = mill_column_new (field->storage);
  encoder->failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (!(encoder->there = mill_converter_new (field, encoder->staged, options->zone, error)))
    return NULL;
  /* The way back shows whether that changed the value. */
  mill_converter_allow_rounding (encoder->there);
  if (!options->may_round && field->type != MILL_ROW_STRING
      && encoder->staged->type != MILL_ROW_STRING
      && !(encoder->back = mill_converter_new (encoder->staged, field, options->zone, error)))
    return NULL;
  return g_steal_pointer (&encoder);
}

void
mill_avro_scalar_encoder_free (MillAvroScalarEncoder *encoder)
{
  mill_field_free (encoder->field);
  mill_field_free (encoder->staged);
  mill_converter_free (encoder->there);
  mill_converter_free (encoder->back);
  g_clear_pointer (&encoder->given, mill_column_unref);
  g_clear_pointer (&encoder->converted, mill_column_unref);
  g_clear_pointer (&encoder->returned, mill_column_unref);
  g_clear_pointer (&encoder->failed_rows, g_array_unref);
  mill_decimal_clear (&encoder->decimal);
  mill_decimal_clear (&encoder->other_decimal);
  mill_buffer_clear (&encoder->bytes);
  g_free (encoder);
}

static gboolean
has_returned_the_same (MillAvroScalarEncoder *encoder)
{
  const MillStorage storage = encoder->field->storage;

  if (mill_column_is_null (encoder->returned, 0))
    return FALSE;
  if (storage == MILL_STORAGE_BOOLEAN)
    return TRUE;
  /* A float comes back by its shortest text, but may also be the very same number. */
  if (encoder->field->type == MILL_ROW_NUMBER)
    {
      const double given = mill_column_get_number (encoder->given, 0);

      return given != given || given == mill_column_get_number (encoder->returned, 0)
             || (encoder->staged->type == MILL_ROW_NUMBER
                 && given == mill_column_get_number (encoder->converted, 0));
    }
  if (storage != MILL_STORAGE_DECIMAL_TEXT)
    return memcmp (encoder->given->values.data, encoder->returned->values.data,
                   mill_storage_get_width_bytes (storage))
           == 0;

  mill_decimal_load (&encoder->decimal, encoder->given, 0, 0);
  mill_decimal_load (&encoder->other_decimal, encoder->returned, 0, 0);
  return mill_decimal_compare (&encoder->decimal, &encoder->other_decimal) == 0;
}

static MillScan
get_text (Cell cell)
{
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (cell.column, cell.row, &size_bytes);
  MillScan scan = { text, text + size_bytes };

  mill_scan_trim (&scan);
  return scan;
}

/* Text has no way back. The converter takes from a timestamp's text only the parts that it needs.
 */
static gboolean
has_lost_part_of_text (const MillAvroScalarEncoder *encoder)
{
  const MillField *staged = encoder->staged;
  MillMoment moment;

  if (encoder->options.may_round || encoder->field->type != MILL_ROW_STRING || encoder->field->mask
      || !(staged->type == MILL_ROW_DATE || staged->type == MILL_ROW_TIME || staged->is_local)
      || mill_moment_parse (&moment, get_text ((Cell){ encoder->given }), staged->type)
             != MILL_OUTCOME_DONE)
    return FALSE;
  if (staged->type == MILL_ROW_DATE)
    return moment.second_of_day != 0 || moment.nanosecond != 0;
  return moment.offset_seconds != 0 || (staged->type == MILL_ROW_TIME && moment.epoch_days != 0);
}

/* Points @cell at the converted value. */
static Verdict
convert (MillAvroScalarEncoder *encoder, Cell *cell)
{
  g_array_set_size (encoder->failed_rows, 0);
  mill_column_truncate (encoder->given, 0);
  mill_column_truncate (encoder->converted, 0);
  mill_column_append_range (encoder->given, cell->column, cell->row, 1);
  mill_converter_append (encoder->there, encoder->given, encoder->converted, encoder->failed_rows);
  cell->column = encoder->converted;
  cell->row = 0;
  if (mill_column_is_null (encoder->converted, 0))
    return DOES_NOT_FIT;
  if (!encoder->back)
    return has_lost_part_of_text (encoder) ? WOULD_CHANGE : FITS;

  mill_column_truncate (encoder->returned, 0);
  mill_converter_append (encoder->back, encoder->converted, encoder->returned,
                         encoder->failed_rows);
  return has_returned_the_same (encoder) ? FITS : WOULD_CHANGE;
}

static Verdict
put_bytes (const MillAvroType *type, Cell cell, const guint8 *bytes, gsize size_bytes)
{
  cell.value->bytes = bytes;
  cell.value->size_bytes = size_bytes;
  return type->kind != MILL_AVRO_FIXED || size_bytes == type->size_bytes ? FITS : DOES_NOT_FIT;
}

/* The fields of a record of ints and longs. */
static Verdict
put_members (MillAvroScalarEncoder *encoder, Cell cell, const gint64 *members)
{
  encoder->bytes.size_bytes = 0;
  for (guint i = 0; i < encoder->type->n_members; i++)
    {
      if (encoder->type->fields[i].type->kind == MILL_AVRO_INT && members[i] != (gint32) members[i])
        return DOES_NOT_FIT;
      mill_avro_append_long (&encoder->bytes, members[i]);
    }
  return put_bytes (encoder->type, cell, encoder->bytes.data, encoder->bytes.size_bytes);
}

/* The type is an int or long, or a DataRush record of one. */
static Verdict
put_integer (MillAvroScalarEncoder *encoder, Cell cell, gint64 value)
{
  if (encoder->type->kind == MILL_AVRO_RECORD)
    return put_members (encoder, cell, (gint64[3]){ value });
  cell.value->integer = value;
  return encoder->type->kind == MILL_AVRO_LONG || value == (gint32) value ? FITS : DOES_NOT_FIT;
}

static Verdict
put_decimal (MillAvroScalarEncoder *encoder, Cell cell)
{
  const MillAvroType *type = encoder->type;
  const gboolean is_big = type->logical == MILL_AVRO_BIG_DECIMAL;
  MillDecimal *decimal = &encoder->decimal;
  gint64 integer;

  mill_decimal_load (decimal, cell.column, cell.row, encoder->staged->scale);
  if (!is_big
      && !mill_decimal_rescale (decimal, type->logical == MILL_AVRO_DECIMAL ? type->scale : 0,
                                MILL_ROUND_HALF_AWAY_FROM_ZERO)
      && !encoder->options.may_round)
    return WOULD_CHANGE;
  if (type->kind <= MILL_AVRO_LONG)
    return mill_decimal_get_unscaled (decimal, &integer) ? put_integer (encoder, cell, integer)
                                                         : DOES_NOT_FIT;
  if (!mill_decimal_fits (decimal, type->precision == 0
                                       ? MILL_LIMIT_DECIMAL_DIGITS
                                       : MIN (type->precision, MILL_LIMIT_DECIMAL_DIGITS))
      || type->size_bytes > MILL_LIMIT_BLOCK_BYTES)
    return DOES_NOT_FIT;

  encoder->bytes.size_bytes = 0;
  mill_decimal_append_bytes (decimal, type->size_bytes, &encoder->bytes);
  if (is_big)
    {
      /* Its bytes hold the unscaled value as Avro bytes, and then the scale as an Avro int. A
       * record may have them the other way round. */
      mill_avro_insert_long (&encoder->bytes, 0, (gint64) encoder->bytes.size_bytes);
      mill_avro_insert_long (&encoder->bytes,
                             type->kind == MILL_AVRO_RECORD
                                     && type->fields[0].type->kind == MILL_AVRO_INT
                                 ? 0
                                 : encoder->bytes.size_bytes,
                             decimal->scale);
    }
  return put_bytes (type, cell, encoder->bytes.data, encoder->bytes.size_bytes);
}

static int
count_places (MillStorage storage)
{
  if (storage == MILL_STORAGE_TIME32_MILLIS || storage == MILL_STORAGE_TIMESTAMP_MILLIS)
    return 3;
  return storage == MILL_STORAGE_TIMESTAMP_NANOS || storage == MILL_STORAGE_TIME64_NANOS ? 9 : 6;
}

static Verdict
put_count (MillAvroScalarEncoder *encoder, Cell cell, gint64 ticks, int n_places)
{
  gint64 rest;

  for (; n_places < encoder->type->scale; n_places += 3)
    if (__builtin_mul_overflow (ticks, 1000, &ticks))
      return DOES_NOT_FIT;
  for (; n_places > encoder->type->scale; n_places -= 3)
    {
      ticks = mill_divide_down (ticks, 1000, &rest);
      if (rest != 0 && !encoder->options.may_round)
        return WOULD_CHANGE;
    }
  return put_integer (encoder, cell, ticks);
}

static Verdict
put_ticks (MillAvroScalarEncoder *encoder, Cell cell)
{
  return put_count (encoder, cell, mill_column_get_integer (cell.column, cell.row),
                    count_places (cell.column->storage));
}

/* The groups of @pattern, a regular expression for all of a row's text; or NULL. */
static GStrv
match (GRegex **compiled, const char *pattern, const MillColumn *column, gsize row)
{
  g_autoptr (GMatchInfo) found = NULL;
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (column, row, &size_bytes);

  if (g_once_init_enter (compiled))
    g_once_init_leave (compiled, g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                                              G_REGEX_MATCH_ANCHORED, NULL));
  return g_regex_match_full (*compiled, text, (gssize) size_bytes, 0, 0, &found, NULL)
             ? g_match_info_fetch_all (found)
             : NULL;
}

/* A group that took no part is 0. */
static gint64
get_group (GStrv groups, guint index)
{
  return index < g_strv_length (groups) ? g_ascii_strtoll (groups[index], NULL, 10) : 0;
}

/* Debezium's time from MySQL is a span, such as `-838:59:59.000000`. */
static Verdict
put_time_outside_day (MillAvroScalarEncoder *encoder, Cell cell)
{
  static GRegex *regex;
  g_auto (GStrv) groups = match (&regex, "(-?)(\\d{2,6}):([0-5]\\d):([0-5]\\d)(?:\\.(\\d{1,9}))?$",
                                 encoder->given, 0);

  if (!groups)
    return DOES_NOT_FIT;

  const gint64 seconds
      = get_group (groups, 2) * 3600 + get_group (groups, 3) * 60 + get_group (groups, 4);
  gint64 nanoseconds = get_group (groups, 5);

  for (gsize i = groups[5] ? strlen (groups[5]) : 9; i < 9; i++)
    nanoseconds *= 10;
  nanoseconds += seconds * mill_get_ticks_per_second (9);
  return put_count (encoder, cell, *groups[1] ? -nanoseconds : nanoseconds, 9);
}

/* The offset that a timestamp's text ends with, or else that of the zone. */
static gint64
find_offset_seconds (const MillAvroScalarEncoder *encoder, gint64 epoch_seconds)
{
  static GRegex *regex;
  g_auto (GStrv) groups
      = encoder->field->type == MILL_ROW_STRING
            ? match (&regex, ".*:.*([-+])(\\d\\d):(\\d\\d)(?::(\\d\\d))?$", encoder->given, 0)
            : NULL;

  if (!groups)
    return mill_zone_get_offset_seconds (encoder->options.zone, epoch_seconds);
  return (*groups[1] == '-' ? -1 : 1)
         * (get_group (groups, 2) * 3600 + get_group (groups, 3) * 60 + get_group (groups, 4));
}

static Verdict
put_datarush_timestamp (MillAvroScalarEncoder *encoder, Cell cell, const gint64 *offset_seconds)
{
  const int n_places = count_places (cell.column->storage);
  const char *const *names = mill_avro_get_datarush_members (MILL_AVRO_TIMESTAMP);
  gint64 members[3], fields[3];

  members[0]
      = mill_split_ticks (mill_column_get_integer (cell.column, cell.row), n_places, &members[1]);
  members[1] *= mill_get_ticks_per_second (9) / mill_get_ticks_per_second (n_places);
  members[2] = offset_seconds ? *offset_seconds : find_offset_seconds (encoder, members[0]);
  for (guint i = 0; i < 3; i++)
    fields[mill_avro_type_find_member (encoder->type, names[i])] = members[i];
  return put_members (encoder, cell, fields);
}

/* ISO 8601. Avro keeps months, days and milliseconds apart, in 32 bits each. */
static Verdict
put_duration (MillAvroScalarEncoder *encoder, Cell cell)
{
  static GRegex *regex;
  g_auto (GStrv) groups = match (&regex,
                                 "P(?=.)(?:(\\d{1,10})Y)?(?:(\\d{1,10})M)?(?:(\\d{1,10})W)?"
                                 "(?:(\\d{1,10})D)?(?:T(?=.)(?:(\\d{1,10})H)?(?:(\\d{1,10})M)?"
                                 "(?:(\\d{1,10})(?:\\.(\\d)(\\d)?(\\d)?0*)?S)?)?$",
                                 cell.column, cell.row);
  static const struct
  {
    guint part;
    gint64 factor;
  } units[] = { { 0, 12 },    { 0, 1 },    { 1, 7 },   { 1, 1 },  { 2, 3600000 },
                { 2, 60000 }, { 2, 1000 }, { 2, 100 }, { 2, 10 }, { 2, 1 } };
  guint32 parts[3] = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (!groups
        || __builtin_add_overflow (parts[units[i].part],
                                   get_group (groups, i + 1) * units[i].factor,
                                   &parts[units[i].part]))
      return DOES_NOT_FIT;
  encoder->bytes.size_bytes = 0;
  mill_buffer_append (&encoder->bytes, parts, sizeof parts);
  return put_bytes (encoder->type, cell, encoder->bytes.data, sizeof parts);
}

/* The bytes of a fixed take the place of the text. */
static Verdict
put_uuid (const MillAvroType *type, Cell cell, guint8 *bytes)
{
  const char *text = (const char *) bytes;

  if (!g_uuid_string_is_valid (text))
    return DOES_NOT_FIT;
  if (type->kind == MILL_AVRO_STRING)
    return put_bytes (type, cell, (const guint8 *) text, strlen (text));
  for (gsize i = 0; i < type->size_bytes; i++, text += 2)
    {
      text += *text == '-';
      bytes[i] = (guint8) (g_ascii_xdigit_value (text[0]) * 16 + g_ascii_xdigit_value (text[1]));
    }
  return put_bytes (type, cell, bytes, type->size_bytes);
}

static Verdict
put_text (MillAvroScalarEncoder *encoder, Cell cell)
{
  gsize size_bytes;
  const guint8 *bytes = mill_column_get_bytes (cell.column, cell.row, &size_bytes);

  if (encoder->type->logical == MILL_AVRO_DURATION)
    return put_duration (encoder, cell);
  if ((encoder->type->logical == MILL_AVRO_PLAIN || encoder->type->is_marked)
      && encoder->type->kind != MILL_AVRO_ENUM)
    return put_bytes (encoder->type, cell, bytes, size_bytes);
  if (memchr (bytes, '\0', size_bytes))
    return DOES_NOT_FIT;

  encoder->bytes.size_bytes = 0;
  mill_buffer_append (&encoder->bytes, bytes, size_bytes);
  mill_buffer_append_byte (&encoder->bytes, '\0');
  if (encoder->type->logical == MILL_AVRO_UUID)
    return put_uuid (encoder->type, cell, encoder->bytes.data);

  const int symbol = mill_avro_type_find_member (encoder->type, (const char *) encoder->bytes.data);

  cell.value->integer = symbol;
  return symbol >= 0 ? FITS : DOES_NOT_FIT;
}

/* ISO 8601, from a Timestamp or its default text. Other text stays as it is. */
static Verdict
put_timestamp_text (MillAvroScalarEncoder *encoder, Cell cell)
{
  const gsize date_bytes = strlen ("2024-01-02");
  MillBuffer *text = &encoder->bytes;
  gsize size_bytes;

  text->size_bytes = 0;
  if (encoder->staged->type == MILL_ROW_STRING)
    {
      const guint8 *given = mill_column_get_bytes (cell.column, cell.row, &size_bytes);

      if (size_bytes <= date_bytes || given[date_bytes] != ' ')
        return put_bytes (encoder->type, cell, given, size_bytes);
      mill_buffer_append (text, given, size_bytes);
    }
  else
    {
      const gint64 ticks = mill_column_get_integer (cell.column, cell.row);
      const int n_places = count_places (cell.column->storage);

      mill_text_append_timestamp (text, ticks, n_places, NULL);
      if (ticks % mill_get_ticks_per_second (n_places) == 0)
        text->size_bytes -= 1 + (gsize) n_places;
    }

  guint8 *time = memchr (text->data, ' ', text->size_bytes);
  const gsize time_bytes = (gsize) (text->data + text->size_bytes - time);

  *time = 'T';
  if (encoder->type->logical == MILL_AVRO_TIMESTAMP && g_ascii_isdigit (time[time_bytes - 1])
      && !memchr (time, '+', time_bytes) && !memchr (time, '-', time_bytes))
    mill_buffer_append_byte (text, 'Z');
  return put_bytes (encoder->type, cell, text->data, text->size_bytes);
}

static Verdict
put (MillAvroScalarEncoder *encoder, Cell cell, const gint64 *offset_seconds)
{
  const MillAvroType *type = encoder->type;
  const Verdict verdict = encoder->there ? convert (encoder, &cell) : FITS;

  if (verdict == DOES_NOT_FIT && type->is_marked && type->logical == MILL_AVRO_TIME
      && encoder->field->type == MILL_ROW_STRING)
    return put_time_outside_day (encoder, cell);
  if (verdict != FITS)
    return verdict;
  if (encoder->staged->type == MILL_ROW_BINARY)
    return put_text (encoder, cell);
  if (type->logical == MILL_AVRO_DECIMAL || type->logical == MILL_AVRO_BIG_DECIMAL)
    return put_decimal (encoder, cell);
  if (mill_avro_type_is_timestamp_text (type))
    return put_timestamp_text (encoder, cell);
  switch (encoder->staged->type)
    {
    case MILL_ROW_BOOLEAN:
      cell.value->integer = mill_column_get_boolean (cell.column, cell.row);
      return FITS;
    case MILL_ROW_NUMBER:
      cell.value->number = mill_column_get_number (cell.column, cell.row);
      return FITS;
    case MILL_ROW_INTEGER:
    case MILL_ROW_DATE:
      return put_integer (encoder, cell, mill_column_get_integer (cell.column, cell.row));
    case MILL_ROW_BIG_NUMBER:
      return put_decimal (encoder, cell);
    case MILL_ROW_TIME:
      return put_ticks (encoder, cell);
    case MILL_ROW_TIMESTAMP:
      return type->kind == MILL_AVRO_RECORD ? put_datarush_timestamp (encoder, cell, offset_seconds)
                                            : put_ticks (encoder, cell);
    default:
      return put_text (encoder, cell);
    }
}

static void
complain (const MillAvroScalarEncoder *encoder, Cell cell, Verdict verdict, GError **error)
{
  g_autoptr (MillField) plain = mill_field_copy (encoder->field);
  g_autofree char *description = mill_avro_type_describe (encoder->type);
  g_autofree char *type = mill_message_escape (description, -1);
  g_auto (MillBuffer) text = { 0 };

  /* A mask could hide the very places that are at fault. */
  g_clear_pointer (&plain->mask, g_free);

  g_autoptr (MillPrinter) printer = mill_printer_new (plain, encoder->options.zone, error);

  if (!printer)
    return;
  mill_buffer_reserve (&text, 1);
  mill_printer_append (printer, cell.column, cell.row, &text);

  g_autofree char *value = mill_message_quote ((const char *) text.data, (gssize) text.size_bytes);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               verdict == WOULD_CHANGE && encoder->options.can_round
                   ? _ ("%s cannot be written exactly as %s; choose a wider type, or set `round`")
                   : _ ("%s is not a value of type %s"),
               value, type);
}

gboolean
mill_avro_scalar_encoder_get (MillAvroScalarEncoder *encoder,
                              const MillAvroType *type,
                              const MillColumn *column,
                              const MillColumn *offsets,
                              gsize row,
                              MillAvroScalar *value,
                              GError **error)
{
  const Cell cell = { column, row, value };
  const gboolean has_offset = offsets && !mill_column_is_null (offsets, row);
  const gint64 offset_seconds = has_offset ? mill_column_get_integer (offsets, row) : 0;

  encoder->type = type;

  const Verdict verdict = put (encoder, cell, has_offset ? &offset_seconds : NULL);

  if (verdict != FITS && error)
    complain (encoder, cell, verdict, error);
  return verdict == FITS;
}

void
mill_avro_scalar_append (const MillAvroScalar *value, const MillAvroType *type, MillBuffer *out)
{
  switch (type->kind)
    {
    case MILL_AVRO_BOOLEAN:
      mill_buffer_append_byte (out, value->integer != 0);
      break;
    case MILL_AVRO_FLOAT:
      mill_buffer_append (out, &(float){ (float) value->number }, sizeof (float));
      break;
    case MILL_AVRO_DOUBLE:
      mill_buffer_append (out, &value->number, sizeof (double));
      break;
    case MILL_AVRO_BYTES:
    case MILL_AVRO_STRING:
      mill_avro_append_long (out, (gint64) value->size_bytes);
      G_GNUC_FALLTHROUGH;
    case MILL_AVRO_FIXED:
    case MILL_AVRO_RECORD:
      mill_buffer_append (out, value->bytes, value->size_bytes);
      break;
    default:
      mill_avro_append_long (out, value->integer);
    }
}
