/* A value first gets the row type that its Avro type has, with the host's converter. The functions
 * named put_ then see to ranges, units and lengths. */

#include "config.h"

#include "mill-avro-scalar-encoder.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-logical.h"
#include "mill-avro-unscaled.h"
#include "mill-calendar.h"
#include "mill-convert.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"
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
  const MillAvroType *type;
  const MillAvroWriteOptions *options;
  MillField *field;
  /* What the put_ functions get. */
  MillField *staged;
  /* NULL where @field needs no conversion, or where that cannot change a value unnoticed. */
  MillConverter *there, *back;
  /* One row each: as it came, converted, and converted back. */
  MillColumn *given, *converted, *returned;
  GArray *failed_rows;
  MillAvroUnscaled decimal, other_decimal;
  MillBuffer bytes;
  /* Encodes the two parts of a big-decimal. */
  MillAvroDatum inner;
};

/* Where a value comes from and goes to. */
typedef struct
{
  const MillColumn *column;
  gsize row;
  MillAvroDatum *datum;
  gsize node;
} Cell;

static MillField *
new_staged (const MillAvroType *type, const MillField *field)
{
  g_autoptr (MillField) own = mill_avro_logical_new_field (type, field->name);

  if (own->type == field->type && own->type != MILL_ROW_NUMBER)
    {
      MillField *staged = mill_field_copy (field);

      staged->is_local = own->is_local;
      return staged;
    }
  /* The converter would cut off the places of a number that becomes an Integer. */
  if (own->type == MILL_ROW_BIG_NUMBER
      || (own->type == MILL_ROW_INTEGER && field->type <= MILL_ROW_BIG_NUMBER))
    return mill_field_new (field->name, MILL_STORAGE_DECIMAL_TEXT);
  return g_steal_pointer (&own);
}

MillAvroScalarEncoder *
mill_avro_scalar_encoder_new (const MillAvroType *type,
                              const MillField *field,
                              const MillAvroWriteOptions *options,
                              GError **error)
{
  g_autoptr (MillAvroScalarEncoder) leaf = g_new0 (MillAvroScalarEncoder, 1);

  leaf->type = type;
  leaf->options = options;
  leaf->field = mill_field_copy (field);
  leaf->staged = new_staged (type, field);
  if (mill_field_is_stored_like (field, leaf->staged))
    return g_steal_pointer (&leaf);

  leaf->given = mill_column_new (field->storage);
  leaf->converted = mill_column_new (leaf->staged->storage);
  leaf->returned = mill_column_new (field->storage);
  leaf->failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (!(leaf->there = mill_converter_new (field, leaf->staged, options->zone, error)))
    return NULL;
  if (!options->may_round && field->type != MILL_ROW_STRING && leaf->staged->type != MILL_ROW_STRING
      && !(leaf->back = mill_converter_new (leaf->staged, field, options->zone, error)))
    return NULL;
  return g_steal_pointer (&leaf);
}

void
mill_avro_scalar_encoder_free (MillAvroScalarEncoder *leaf)
{
  mill_field_free (leaf->field);
  mill_field_free (leaf->staged);
  mill_converter_free (leaf->there);
  mill_converter_free (leaf->back);
  g_clear_pointer (&leaf->given, mill_column_unref);
  g_clear_pointer (&leaf->converted, mill_column_unref);
  g_clear_pointer (&leaf->returned, mill_column_unref);
  g_clear_pointer (&leaf->failed_rows, g_array_unref);
  mill_avro_unscaled_clear (&leaf->decimal);
  mill_avro_unscaled_clear (&leaf->other_decimal);
  mill_buffer_clear (&leaf->bytes);
  mill_avro_datum_clear (&leaf->inner);
  g_free (leaf);
}

static void
load_decimal (MillAvroScalarEncoder *leaf,
              const MillColumn *column,
              gsize row,
              MillAvroUnscaled *decimal)
{
  const gsize width_bytes = mill_storage_get_width_bytes (column->storage);
  gsize size_bytes;

  if (width_bytes == 0)
    {
      const guint8 *text = mill_column_get_bytes (column, row, &size_bytes);

      mill_avro_unscaled_load (decimal, text, size_bytes);
      return;
    }
  leaf->bytes.size_bytes = 0;
  mill_text_append_decimal_words (&leaf->bytes,
                                  (gconstpointer) (column->values.data + row * width_bytes),
                                  width_bytes / sizeof (guint64), leaf->staged->scale);
  mill_avro_unscaled_load (decimal, leaf->bytes.data, leaf->bytes.size_bytes);
}

static gboolean
has_returned_the_same (MillAvroScalarEncoder *leaf)
{
  const MillStorage storage = leaf->field->storage;
  const MillBuffer *digits = &leaf->decimal.digits, *other_digits = &leaf->other_decimal.digits;

  if (mill_column_is_null (leaf->returned, 0))
    return FALSE;
  if (storage == MILL_STORAGE_BOOLEAN)
    return TRUE;
  /* A float comes back by its shortest text, but may also be the very same number. */
  if (leaf->field->type == MILL_ROW_NUMBER)
    {
      const double given = mill_column_get_number (leaf->given, 0);

      return given != given || given == mill_column_get_number (leaf->returned, 0)
             || (leaf->staged->type == MILL_ROW_NUMBER
                 && given == mill_column_get_number (leaf->converted, 0));
    }
  if (storage != MILL_STORAGE_DECIMAL_TEXT)
    return memcmp (leaf->given->values.data, leaf->returned->values.data,
                   mill_storage_get_width_bytes (storage))
           == 0;

  load_decimal (leaf, leaf->given, 0, &leaf->decimal);
  load_decimal (leaf, leaf->returned, 0, &leaf->other_decimal);
  return mill_avro_unscaled_set_scale (&leaf->decimal, leaf->other_decimal.scale)
         && digits->size_bytes == other_digits->size_bytes
         && memcmp (digits->data, other_digits->data, digits->size_bytes) == 0;
}

/* Points @cell at the converted value. */
static Verdict
convert (MillAvroScalarEncoder *leaf, Cell *cell)
{
  g_array_set_size (leaf->failed_rows, 0);
  mill_column_truncate (leaf->given, 0);
  mill_column_truncate (leaf->converted, 0);
  mill_column_append_range (leaf->given, cell->column, cell->row, 1);
  mill_converter_append (leaf->there, leaf->given, leaf->converted, leaf->failed_rows);
  cell->column = leaf->converted;
  cell->row = 0;
  if (mill_column_is_null (leaf->converted, 0))
    return DOES_NOT_FIT;
  if (!leaf->back)
    return FITS;

  mill_column_truncate (leaf->returned, 0);
  mill_converter_append (leaf->back, leaf->converted, leaf->returned, leaf->failed_rows);
  return has_returned_the_same (leaf) ? FITS : WOULD_CHANGE;
}

/* @type is an int or long, or a DataRush record of one. */
static Verdict
put_integer (const MillAvroType *type, Cell cell, gint64 value)
{
  if (type->kind == MILL_AVRO_RECORD)
    {
      type = type->fields[0].type;
      cell.node = mill_avro_datum_set_children (cell.datum, cell.node, AVRO_RECORD, 1);
    }
  mill_avro_datum_set_integer (cell.datum, cell.node,
                               type->kind == MILL_AVRO_INT ? AVRO_INT32 : AVRO_INT64, value);
  return type->kind == MILL_AVRO_LONG || value == (gint32) value ? FITS : DOES_NOT_FIT;
}

static Verdict
put_bytes (const MillAvroType *type, Cell cell, const guint8 *bytes, gsize size_bytes)
{
  mill_avro_datum_set_bytes (cell.datum, cell.node,
                             type->kind == MILL_AVRO_FIXED   ? AVRO_FIXED
                             : type->kind == MILL_AVRO_BYTES ? AVRO_BYTES
                                                             : AVRO_STRING,
                             bytes, size_bytes);
  return type->kind != MILL_AVRO_FIXED || size_bytes == type->size_bytes ? FITS : DOES_NOT_FIT;
}

/* Its bytes hold the unscaled value as Avro bytes, and then the scale as an Avro int. */
static gboolean
wrap_big_decimal (MillAvroScalarEncoder *leaf)
{
  MillAvroDatum *inner = &leaf->inner;

  mill_avro_datum_reset (inner);

  const gsize first = mill_avro_datum_set_children (inner, 0, AVRO_RECORD, 2);

  mill_avro_datum_set_bytes (inner, first, AVRO_BYTES, leaf->bytes.data, leaf->bytes.size_bytes);
  mill_avro_datum_set_integer (inner, first + 1, AVRO_INT32, (gint64) leaf->decimal.scale);
  leaf->bytes.size_bytes = 0;
  return mill_avro_datum_encode (inner, &leaf->bytes, NULL);
}

static Verdict
put_decimal (MillAvroScalarEncoder *leaf, Cell cell)
{
  const MillAvroType *type = leaf->type;
  const gboolean is_big = type->logical == MILL_AVRO_BIG_DECIMAL;
  MillAvroUnscaled *decimal = &leaf->decimal;
  gint64 integer;

  load_decimal (leaf, cell.column, cell.row, decimal);
  if (!is_big && !mill_avro_unscaled_set_scale (decimal, (gsize) type->scale)
      && !leaf->options->may_round)
    return WOULD_CHANGE;
  if (type->logical == MILL_AVRO_PLAIN)
    return mill_avro_unscaled_get_integer (decimal, &integer) ? put_integer (type, cell, integer)
                                                              : DOES_NOT_FIT;
  if (decimal->digits.size_bytes > MILL_LIMIT_DECIMAL_DIGITS
      || (!is_big && decimal->digits.size_bytes > (gsize) type->precision)
      || type->size_bytes > MILL_LIMIT_BLOCK_BYTES)
    return DOES_NOT_FIT;

  leaf->bytes.size_bytes = 0;
  mill_avro_unscaled_append (decimal, type->size_bytes, &leaf->bytes);
  if (is_big && !wrap_big_decimal (leaf))
    return DOES_NOT_FIT;
  return put_bytes (type, cell, leaf->bytes.data, leaf->bytes.size_bytes);
}

static int
count_places (MillStorage storage)
{
  if (storage == MILL_STORAGE_TIME32_MILLIS || storage == MILL_STORAGE_TIMESTAMP_MILLIS)
    return 3;
  return storage == MILL_STORAGE_TIMESTAMP_NANOS ? 9 : 6;
}

static Verdict
put_ticks (const MillAvroScalarEncoder *leaf, Cell cell)
{
  gint64 ticks = mill_column_get_integer (cell.column, cell.row), rest;
  int n_places = count_places (cell.column->storage);

  for (; n_places < leaf->type->scale; n_places += 3)
    if (__builtin_mul_overflow (ticks, 1000, &ticks))
      return DOES_NOT_FIT;
  for (; n_places > leaf->type->scale; n_places -= 3)
    {
      ticks = mill_divide_down (ticks, 1000, &rest);
      if (rest != 0 && !leaf->options->may_round)
        return WOULD_CHANGE;
    }
  return put_integer (leaf->type, cell, ticks);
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

/* The offset that a timestamp's text ends with, or else that of the zone. */
static gint64
find_offset_seconds (const MillAvroScalarEncoder *leaf, gint64 epoch_seconds)
{
  static GRegex *regex;
  g_auto (GStrv) groups
      = leaf->field->type == MILL_ROW_STRING
            ? match (&regex, ".*:.*([-+])(\\d\\d):(\\d\\d)(?::(\\d\\d))?$", leaf->given, 0)
            : NULL;

  if (!groups)
    return mill_zone_get_offset_seconds (leaf->options->zone, epoch_seconds);
  return (*groups[1] == '-' ? -1 : 1)
         * (get_group (groups, 2) * 3600 + get_group (groups, 3) * 60 + get_group (groups, 4));
}

static Verdict
put_datarush_timestamp (const MillAvroScalarEncoder *leaf, Cell cell, const gint64 *offset_seconds)
{
  const int n_places = count_places (cell.column->storage);
  const gsize first = mill_avro_datum_set_children (cell.datum, cell.node, AVRO_RECORD, 3);
  const char *const *names = mill_avro_get_datarush_members (MILL_AVRO_TIMESTAMP);
  gint64 members[3];

  members[0]
      = mill_split_ticks (mill_column_get_integer (cell.column, cell.row), n_places, &members[1]);
  members[1] *= mill_get_ticks_per_second (9) / mill_get_ticks_per_second (n_places);
  members[2] = offset_seconds ? *offset_seconds : find_offset_seconds (leaf, members[0]);
  for (guint i = 0; i < 3; i++)
    {
      const int index = mill_avro_type_find_member (leaf->type, names[i]);

      cell.node = first + (gsize) index;
      if (put_integer (leaf->type->fields[index].type, cell, members[i]) != FITS)
        return DOES_NOT_FIT;
    }
  return FITS;
}

/* ISO 8601. Avro keeps months, days and milliseconds apart, in 32 bits each. */
static Verdict
put_duration (const MillAvroScalarEncoder *leaf, Cell cell)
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
  return put_bytes (leaf->type, cell, (const guint8 *) parts, sizeof parts);
}

static Verdict
put_uuid (const MillAvroType *type, Cell cell, const char *text)
{
  guint8 bytes[16];

  if (!g_uuid_string_is_valid (text))
    return DOES_NOT_FIT;
  if (type->kind == MILL_AVRO_STRING)
    return put_bytes (type, cell, (const guint8 *) text, strlen (text));
  for (gsize i = 0; i < sizeof bytes; i++, text += 2)
    {
      text += *text == '-';
      bytes[i] = (guint8) (g_ascii_xdigit_value (text[0]) * 16 + g_ascii_xdigit_value (text[1]));
    }
  return put_bytes (type, cell, bytes, sizeof bytes);
}

static Verdict
put_text (MillAvroScalarEncoder *leaf, Cell cell)
{
  gsize size_bytes;
  const guint8 *bytes = mill_column_get_bytes (cell.column, cell.row, &size_bytes);

  if (leaf->type->logical == MILL_AVRO_DURATION)
    return put_duration (leaf, cell);
  if (leaf->type->logical == MILL_AVRO_PLAIN && leaf->type->kind != MILL_AVRO_ENUM)
    return put_bytes (leaf->type, cell, bytes, size_bytes);
  if (memchr (bytes, '\0', size_bytes))
    return DOES_NOT_FIT;

  leaf->bytes.size_bytes = 0;
  mill_buffer_append (&leaf->bytes, bytes, size_bytes);
  mill_buffer_append_byte (&leaf->bytes, '\0');
  if (leaf->type->logical == MILL_AVRO_UUID)
    return put_uuid (leaf->type, cell, (const char *) leaf->bytes.data);

  const int symbol = mill_avro_type_find_member (leaf->type, (const char *) leaf->bytes.data);

  mill_avro_datum_set_integer (cell.datum, cell.node, AVRO_ENUM, symbol);
  return symbol >= 0 ? FITS : DOES_NOT_FIT;
}

static Verdict
put (MillAvroScalarEncoder *leaf, Cell cell, const gint64 *offset_seconds)
{
  const MillAvroType *type = leaf->type;
  const Verdict verdict = leaf->there ? convert (leaf, &cell) : FITS;

  if (verdict != FITS)
    return verdict;
  switch (leaf->staged->type)
    {
    case MILL_ROW_BOOLEAN:
      mill_avro_datum_set_integer (cell.datum, cell.node, AVRO_BOOLEAN,
                                   mill_column_get_boolean (cell.column, cell.row));
      return FITS;
    case MILL_ROW_NUMBER:
      mill_avro_datum_set_number (cell.datum, cell.node,
                                  type->kind == MILL_AVRO_FLOAT ? AVRO_FLOAT : AVRO_DOUBLE,
                                  mill_column_get_number (cell.column, cell.row));
      return FITS;
    case MILL_ROW_INTEGER:
    case MILL_ROW_DATE:
      return put_integer (type, cell, mill_column_get_integer (cell.column, cell.row));
    case MILL_ROW_BIG_NUMBER:
      return put_decimal (leaf, cell);
    case MILL_ROW_TIME:
      return put_ticks (leaf, cell);
    case MILL_ROW_TIMESTAMP:
      return type->kind == MILL_AVRO_RECORD ? put_datarush_timestamp (leaf, cell, offset_seconds)
                                            : put_ticks (leaf, cell);
    default:
      return put_text (leaf, cell);
    }
}

static void
complain (const MillAvroScalarEncoder *leaf, Cell cell, Verdict verdict, GError **error)
{
  g_autoptr (MillField) plain = mill_field_copy (leaf->field);
  g_autofree char *description = mill_avro_type_describe (leaf->type);
  g_autofree char *type = mill_message_escape (description, -1);
  g_auto (MillBuffer) text = { 0 };

  /* A mask could hide the very places that are at fault. */
  g_clear_pointer (&plain->mask, g_free);

  g_autoptr (MillPrinter) printer = mill_printer_new (plain, leaf->options->zone, error);

  if (!printer)
    return;
  mill_buffer_reserve (&text, 1);
  mill_printer_append (printer, cell.column, cell.row, &text);

  g_autofree char *value = mill_message_quote ((const char *) text.data, (gssize) text.size_bytes);

  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               verdict == WOULD_CHANGE
                   ? _ ("%s cannot be written exactly as %s; choose a wider type, or set round")
                   : _ ("%s is not a value of type %s"),
               value, type);
}

gboolean
mill_avro_scalar_encoder_put (MillAvroScalarEncoder *leaf,
                              const MillColumn *column,
                              const MillColumn *offsets,
                              gsize row,
                              MillAvroDatum *datum,
                              gsize node,
                              GError **error)
{
  const Cell cell = { column, row, datum, node };
  const gboolean has_offset = offsets && !mill_column_is_null (offsets, row);
  const gint64 offset_seconds = has_offset ? mill_column_get_integer (offsets, row) : 0;
  const Verdict verdict = put (leaf, cell, has_offset ? &offset_seconds : NULL);

  if (verdict != FITS && error)
    complain (leaf, cell, verdict, error);
  return verdict == FITS;
}
