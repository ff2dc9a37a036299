#include "config.h"

#include "mill-convert.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-column-private.h"
#include "mill-error.h"
#include "mill-message.h"
#include "mill-parse.h"
#include "mill-printer.h"
#include "mill-storage.h"
#include "mill-text.h"

/* Appends the value of a row that is not null, or nothing if it fails. */
typedef MillOutcome (*ConvertFunc) (MillConverter *converter,
                                    const MillColumn *from,
                                    gsize row,
                                    MillColumn *to);

struct _MillConverter
{
  /* NULL where the bytes stay as they are. */
  ConvertFunc convert;
  MillField *from;
  /* The target. It has a mask only where text is parsed, or where that says how a number is read.
   */
  MillNotation to;
  /* Prints the source: as the fields say for a String, and else as default text. */
  MillPrinter *printer;
  MillBuffer text;
  MillParseScratch number;
  gboolean rounds_integers;
  /* The last number that was taken for a count in the default unit. */
  gint64 last_count;
  /* Takes the value of a row that is tried again. */
  MillColumn *scratch;
};

/* The result lasts until the next call. */
static MillScan
print_source (MillConverter *converter, const MillColumn *from, gsize row)
{
  converter->text.size_bytes = 0;
  mill_buffer_reserve (&converter->text, 0);
  mill_printer_append (converter->printer, from, row, &converter->text);
  return mill_scan_buffer (&converter->text);
}

static MillOutcome
store_bytes (MillColumn *to, const void *bytes, gsize size_bytes)
{
  if (to->data.size_bytes + size_bytes > G_MAXINT32)
    return MILL_OUTCOME_OUT_OF_RANGE;
  mill_column_append_bytes (to, bytes, size_bytes);
  return MILL_OUTCOME_DONE;
}

static MillOutcome
store_as_number (const MillConverter *converter, gint64 value, MillColumn *to)
{
  const double nearest = to->storage == MILL_STORAGE_FLOAT32 ? (float) value : (double) value;

  if ((nearest >= 0x1p63 || (gint64) nearest != value) && !converter->rounds_integers)
    return MILL_OUTCOME_INEXACT;
  mill_column_append_number (to, nearest);
  return MILL_OUTCOME_DONE;
}

/* What a whole number counts, where it becomes a Date, Time or Timestamp with no mask to say so. */
static MillEpochUnit
get_default_unit (const MillConverter *converter)
{
  return converter->to.field->type == MILL_ROW_DATE
                 && converter->from->storage == MILL_STORAGE_INT32
             ? MILL_EPOCH_DAYS
             : MILL_EPOCH_MILLIS;
}

/* Whether a number can be written in @mask. As milliseconds, one with that many digits would lie on
 * the first two days of 1970, or after the year 2286. */
static gboolean
is_digits_mask (const char *mask)
{
  static const char *const masks[] = { "yyyyMMdd", "yyyyMMddHHmmss", "yyyyMMddHHmmssSSS", NULL };

  return mask != NULL && g_strv_contains (masks, mask);
}

/* Puts the digits of the last count in the converter's text, if they fill the target's mask. */
static gboolean
count_fills_mask (MillConverter *converter)
{
  const MillField *field = converter->to.field;

  if (field->type == MILL_ROW_TIME || !is_digits_mask (field->mask) || converter->last_count < 0)
    return FALSE;
  converter->text.size_bytes = 0;
  mill_text_append_integer (&converter->text, converter->last_count);
  return converter->text.size_bytes == strlen (field->mask);
}

/* Of the converter's decimal. */
static MillOutcome
store_count (MillConverter *converter, MillColumn *to)
{
  MillDecimal *count = &converter->number.decimal;
  MillEpochUnit unit = converter->to.epoch_unit;

  if (unit == MILL_EPOCH_NONE)
    {
      unit = get_default_unit (converter);
      mill_decimal_rescale (count, 0, MILL_ROUND_TOWARD_ZERO);
      if (!mill_decimal_get_unscaled (count, &converter->last_count))
        return MILL_OUTCOME_OUT_OF_RANGE;
      if (count_fills_mask (converter))
        return mill_parse_value (&converter->to, mill_scan_buffer (&converter->text),
                                 &converter->number, to);
      if (converter->to.field->type != MILL_ROW_TIME
          && !mill_epoch_is_plausible (converter->last_count, unit))
        return MILL_OUTCOME_IMPLAUSIBLE;
    }
  return mill_epoch_store (count, unit, converter->to.field, converter->to.zone, to);
}

/* Gives the converter's decimal its meaning in the target's type. */
static MillOutcome
store_decimal (MillConverter *converter, MillColumn *to)
{
  const MillField *field = converter->to.field;
  MillDecimal *decimal = &converter->number.decimal;

  if (mill_row_type_is_temporal (field->type))
    return store_count (converter, to);
  if (field->type == MILL_ROW_BOOLEAN)
    {
      mill_column_append_boolean (to, !mill_decimal_is_zero (decimal));
      return MILL_OUTCOME_DONE;
    }
  if (field->type == MILL_ROW_INTEGER)
    mill_decimal_rescale (decimal, 0, MILL_ROUND_TOWARD_ZERO);
  return mill_decimal_store (decimal, field, to);
}

static MillOutcome
store_whole (MillConverter *converter, gint64 value, MillColumn *to)
{
  if (converter->to.field->type == MILL_ROW_INTEGER)
    return mill_store_integer (to, value);
  if (converter->to.field->type == MILL_ROW_NUMBER)
    return store_as_number (converter, value, to);
  if (converter->to.field->type == MILL_ROW_STRING)
    {
      converter->text.size_bytes = 0;
      mill_text_append_integer (&converter->text, value);
      return store_bytes (to, converter->text.data, converter->text.size_bytes);
    }
  mill_decimal_set_integer (&converter->number.decimal, value);
  return store_decimal (converter, to);
}

static MillOutcome
convert_nothing (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  return MILL_OUTCOME_NO_CONVERSION;
}

static MillOutcome
convert_to_text (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  const MillScan text = print_source (converter, from, row);

  return store_bytes (to, text.next, mill_scan_count_left (&text));
}

static MillOutcome
convert_from_text (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (from, row, &size_bytes);

  if (to->storage == MILL_STORAGE_BINARY && converter->to.bytes_mask == MILL_BYTES_UNMASKED)
    return store_bytes (to, text, size_bytes);
  return mill_parse_value (&converter->to, (MillScan){ text, text + size_bytes },
                           &converter->number, to);
}

static MillOutcome
convert_union (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  return mill_parse_value (&converter->to, print_source (converter, from, row), &converter->number,
                           to);
}

static MillOutcome
convert_boolean (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  return store_whole (converter, mill_column_get_boolean (from, row), to);
}

static MillOutcome
convert_integer (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  return store_whole (converter, mill_column_get_integer (from, row), to);
}

/* With no mask: the days of a Date, or the whole milliseconds of a Time or Timestamp. */
static MillOutcome
convert_to_count (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  MillEpochUnit unit = converter->to.epoch_unit;
  gint64 count;

  if (unit == MILL_EPOCH_NONE)
    unit = converter->from->type == MILL_ROW_DATE ? MILL_EPOCH_DAYS : MILL_EPOCH_MILLIS;

  const MillOutcome outcome = mill_epoch_count (mill_column_get_integer (from, row),
                                                converter->from, unit, converter->to.zone, &count);

  return outcome == MILL_OUTCOME_DONE ? store_whole (converter, count, to) : outcome;
}

static MillOutcome
convert_decimal (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  mill_decimal_load (&converter->number.decimal, from, row, converter->from->scale);
  return store_decimal (converter, to);
}

/* A Number stands for the decimal with its shortest digits. NaN and the infinities have none. */
static MillOutcome
convert_number_exactly (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  MillParseScratch *number = &converter->number;

  if (!mill_numeral_parse (&number->numeral, print_source (converter, from, row),
                           &mill_numeral_plain_style)
      || !mill_decimal_set_numeral (&number->decimal, &number->numeral))
    return MILL_OUTCOME_MALFORMED;
  return store_decimal (converter, to);
}

static MillOutcome
convert_number (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  double value = mill_column_get_number (from, row);

  if (to->storage == MILL_STORAGE_FLOAT64)
    value = mill_widen_float ((float) value);
  else if (to->storage == MILL_STORAGE_FLOAT32)
    {
      if (isfinite (value) && isinf ((float) value))
        return MILL_OUTCOME_OUT_OF_RANGE;
    }
  else if (isnan (value))
    return MILL_OUTCOME_MALFORMED;
  else if (to->storage == MILL_STORAGE_BOOLEAN)
    return store_whole (converter, value != 0, to);
  else if (value >= -0x1p63 && value < 0x1p63)
    return store_whole (converter, (gint64) value, to);
  else
    return MILL_OUTCOME_OUT_OF_RANGE;

  mill_column_append_number (to, value);
  return MILL_OUTCOME_DONE;
}

static MillOutcome
convert_unit (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  return mill_epoch_store_ticks (to, mill_column_get_integer (from, row),
                                 mill_storages[from->storage].n_places);
}

static MillOutcome
convert_moment (MillConverter *converter, const MillColumn *from, gsize row, MillColumn *to)
{
  MillMoment moment;

  if (!mill_moment_load (&moment, converter->from, mill_column_get_integer (from, row),
                         converter->to.zone))
    return MILL_OUTCOME_OUT_OF_RANGE;

  /* Where a Time holds no nanoseconds, they go along with the date. */
  if (to->storage == MILL_STORAGE_TIME64_MICROS)
    moment.nanosecond -= moment.nanosecond % 1000;
  return mill_moment_store (&moment, converter->to.field, converter->to.zone, to);
}

gboolean
mill_row_type_converts (MillRowType from, MillRowType to)
{
  if (from > MILL_ROW_TIMESTAMP || to > MILL_ROW_TIMESTAMP)
    return from == to || to == MILL_ROW_STRING
           || (from == MILL_ROW_UNION && to <= MILL_ROW_TIMESTAMP && to != MILL_ROW_BINARY);
  if (from == to || from == MILL_ROW_STRING || to == MILL_ROW_STRING)
    return TRUE;
  if (from == MILL_ROW_BINARY || to == MILL_ROW_BINARY)
    return FALSE;
  if (mill_row_type_is_numeric (from) || mill_row_type_is_numeric (to))
    return TRUE;
  return from != MILL_ROW_BOOLEAN && to != MILL_ROW_BOOLEAN
         && (from == MILL_ROW_TIMESTAMP || to == MILL_ROW_TIMESTAMP);
}

static ConvertFunc
choose_conversion (const MillField *from, const MillField *to)
{
  const gboolean counts = mill_epoch_unit_find (to->mask) != MILL_EPOCH_NONE;

  if (mill_field_is_stored_like (from, to))
    return NULL;
  if (!mill_row_type_converts (from->type, to->type) || mill_storage_is_nested (to->storage))
    return convert_nothing;
  if (to->type == MILL_ROW_STRING)
    return counts && mill_row_type_is_temporal (from->type) ? convert_to_count : convert_to_text;

  switch (from->type)
    {
    case MILL_ROW_STRING:
      return convert_from_text;
    case MILL_ROW_UNION:
      return convert_union;
    case MILL_ROW_BOOLEAN:
      return convert_boolean;
    case MILL_ROW_BIG_NUMBER:
      return convert_decimal;
    case MILL_ROW_NUMBER:
      return to->type == MILL_ROW_BIG_NUMBER || (counts && mill_row_type_is_temporal (to->type))
                 ? convert_number_exactly
                 : convert_number;
    case MILL_ROW_INTEGER:
      return convert_integer;
    default:
      if (!mill_row_type_is_temporal (to->type))
        return convert_to_count;
      return from->type == to->type && !from->is_local == !to->is_local ? convert_unit
                                                                        : convert_moment;
    }
}

static char *
choose_setting (char *first, char *second)
{
  return first != NULL && *first != '\0' ? first : second;
}

/* A view of @field, which owns nothing, with the zone that the conversion goes by. It has the mask
 * and symbols too if its values are printed or parsed, and else none. */
static MillField
view_field (const MillField *field, const MillField *from, const MillField *to, gboolean has_text)
{
  MillField view = *field;

  view.domain = NULL;
  view.timezone = choose_setting (to->timezone, from->timezone);
  view.mask = has_text ? choose_setting (to->mask, from->mask) : NULL;
  view.decimal_symbol = has_text ? choose_setting (to->decimal_symbol, from->decimal_symbol) : NULL;
  view.grouping_symbol
      = has_text ? choose_setting (to->grouping_symbol, from->grouping_symbol) : NULL;
  view.currency_symbol
      = has_text ? choose_setting (to->currency_symbol, from->currency_symbol) : NULL;
  return view;
}

MillConverter *
mill_converter_new (const MillField *from, const MillField *to, GTimeZone *zone, GError **error)
{
  g_autoptr (MillConverter) converter = g_new0 (MillConverter, 1);
  const MillField source = view_field (from, from, to, to->type == MILL_ROW_STRING);
  MillField target
      = view_field (to, from, to, from->type == MILL_ROW_STRING || from->type == MILL_ROW_UNION);
  /* A String shows a time as that, however its column was read. */
  char *mask = to->type == MILL_ROW_STRING ? to->mask : choose_setting (to->mask, from->mask);

  if (mill_epoch_unit_find (mask) != MILL_EPOCH_NONE
      || (mill_row_type_is_numeric (from->type) && mill_row_type_is_temporal (to->type)
          && is_digits_mask (mask)))
    target.mask = mask;
  converter->convert = choose_conversion (from, &target);
  converter->from = mill_field_copy (&source);
  converter->printer = mill_printer_new (&source, zone, error);
  if (converter->printer == NULL || !mill_notation_init (&converter->to, &target, zone, error))
    return NULL;
  if (from->type == MILL_ROW_STRING && to->type == MILL_ROW_BINARY && to->mask != NULL
      && *to->mask != '\0' && converter->to.bytes_mask == MILL_BYTES_UNMASKED)
    {
      g_autofree char *quoted = mill_message_quote (to->mask, -1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("%s is not a Binary mask; those are base64 and hex"), quoted);
      return NULL;
    }

  /* A mask that only a later step prints with is better refused here, where it was set. */
  if (to->mask != NULL && target.mask == NULL)
    {
      g_autoptr (MillPrinter) printer = mill_printer_new (to, zone, error);

      if (printer == NULL)
        return NULL;
    }
  return g_steal_pointer (&converter);
}

void
mill_converter_free (MillConverter *converter)
{
  if (converter == NULL)
    return;
  mill_field_free (converter->from);
  mill_notation_clear (&converter->to);
  mill_printer_free (converter->printer);
  mill_buffer_clear (&converter->text);
  mill_numeral_clear (&converter->number.numeral);
  mill_decimal_clear (&converter->number.decimal);
  g_clear_pointer (&converter->scratch, mill_column_unref);
  g_free (converter);
}

void
mill_converter_allow_rounding (MillConverter *converter)
{
  converter->rounds_integers = TRUE;
}

/* A whole column at once, for the conversions that every value goes through where schemas may
 * change. Returns FALSE if this is none of them. */
static gboolean
widen (const MillColumn *from, MillColumn *to)
{
  const gconstpointer values = from->values.data;

  if (from->storage == MILL_STORAGE_INT32 && to->storage == MILL_STORAGE_INT64)
    {
      gint64 *out = mill_column_reserve (to, from->n_rows);

      for (gsize row = 0; row < from->n_rows; row++)
        out[row] = ((const gint32 *) values)[row];
    }
  else if (from->storage == MILL_STORAGE_FLOAT32 && to->storage == MILL_STORAGE_FLOAT64)
    {
      double *out = mill_column_reserve (to, from->n_rows);

      for (gsize row = 0; row < from->n_rows; row++)
        out[row] = mill_widen_float (((const float *) values)[row]);
    }
  else
    return FALSE;
  mill_column_commit (to, from->n_rows, from->validity.data);
  return TRUE;
}

void
mill_converter_append (MillConverter *converter,
                       const MillColumn *from,
                       MillColumn *to,
                       GArray *failed_rows)
{
  g_return_if_fail (from->storage == converter->from->storage);
  g_return_if_fail (to->storage == converter->to.field->storage);

  if (converter->convert == NULL)
    {
      mill_column_append_range (to, from, 0, from->n_rows);
      return;
    }
  if (widen (from, to))
    return;
  mill_column_inherit_overflow (to, from);
  for (gsize row = 0; row < from->n_rows; row++)
    if (mill_column_is_null (from, row))
      mill_column_append_nulls (to, 1);
    else if (converter->convert (converter, from, row, to) != MILL_OUTCOME_DONE)
      {
        mill_column_append_nulls (to, 1);
        g_array_append_vals (failed_rows, &(guint32){ (guint32) row }, 1);
      }
}

static MillOutcome
try_again (MillConverter *converter, const MillColumn *from, gsize row)
{
  if (converter->scratch == NULL)
    converter->scratch = mill_column_new (converter->to.field->storage);
  mill_column_truncate (converter->scratch, 0);
  return converter->convert (converter, from, row, converter->scratch);
}

/* Whether text is a number on its way to a Date or Timestamp, with no mask to say what it counts.
 */
static gboolean
is_count_without_unit (MillConverter *converter, const MillColumn *from, gsize row)
{
  const MillField *field = converter->to.field;

  if (converter->from->type != MILL_ROW_STRING || field->mask != NULL
      || (field->type != MILL_ROW_DATE && field->type != MILL_ROW_TIMESTAMP))
    return FALSE;

  MillScan text = print_source (converter, from, row);

  /* Eight digits are a date that is wrong. A count of a time since 1973 has more. */
  mill_scan_trim (&text);
  return mill_scan_count_left (&text) > 8
         && mill_numeral_parse (&converter->number.numeral, text, &mill_numeral_plain_style);
}

gboolean
mill_converter_is_unmatched_date (MillConverter *converter, const MillColumn *from, gsize row)
{
  const MillRowType type = converter->to.field->type;

  return converter->from->type == MILL_ROW_STRING
         && (type == MILL_ROW_DATE || type == MILL_ROW_TIMESTAMP)
         && try_again (converter, from, row) == MILL_OUTCOME_MALFORMED
         && !is_count_without_unit (converter, from, row);
}

char *
mill_converter_advise_null (const char *reason)
{
  return g_strdup_printf (
      _ ("%s; with field-error set to `null` (--field-error=null), such a value becomes null"),
      reason);
}

static const char *
describe_type (MillRowType type)
{
  static const char *const descriptions[] = {
    /* Translators: these complete sentences such as “x is not a Date”. Keep the type's name. */
    [MILL_ROW_STRING] = N_ ("a String"),       [MILL_ROW_INTEGER] = N_ ("an Integer"),
    [MILL_ROW_NUMBER] = N_ ("a Number"),       [MILL_ROW_BIG_NUMBER] = N_ ("a BigNumber"),
    [MILL_ROW_BOOLEAN] = N_ ("a Boolean"),     [MILL_ROW_BINARY] = N_ ("a Binary"),
    [MILL_ROW_DATE] = N_ ("a Date"),           [MILL_ROW_TIME] = N_ ("a Time"),
    [MILL_ROW_TIMESTAMP] = N_ ("a Timestamp"), [MILL_ROW_RECORD] = N_ ("a Record"),
    [MILL_ROW_LIST] = N_ ("a List"),           [MILL_ROW_MAP] = N_ ("a Map"),
    [MILL_ROW_UNION] = N_ ("a Union"),
  };

  return _ (descriptions[type]);
}

static char *
explain_malformed (const MillField *field, const char *value)
{
  static const char *const default_forms[] = {
    [MILL_ROW_BOOLEAN] = "true/false",
    [MILL_ROW_DATE] = "yyyy-MM-dd",
    [MILL_ROW_TIME] = "HH:mm:ss",
    [MILL_ROW_TIMESTAMP] = "yyyy-MM-dd HH:mm:ss",
  };
  const char *form = field->mask != NULL ? field->mask : default_forms[field->type];

  if (form == NULL)
    return g_strdup_printf (_ ("%s is not %s"), value, describe_type (field->type));

  g_autofree char *escaped = mill_message_escape (form, -1);

  return g_strdup_printf (_ ("%s is not %s of the form %s"), value, describe_type (field->type),
                          escaped);
}

static char *
explain_too_precise (const MillConverter *converter, const char *value)
{
  const MillField *field = converter->to.field;
  const int n_places
      = field->type == MILL_ROW_BIG_NUMBER ? field->scale : mill_storages[field->storage].n_places;

  if (field->storage == MILL_STORAGE_TIMESTAMP_MICROS && converter->from->type == MILL_ROW_STRING
      && converter->to.epoch_unit == MILL_EPOCH_NONE)
    return g_strdup_printf (_ ("%s has more than six places; a mask with SSSSSSSSS keeps nine"),
                            value);
  return g_strdup_printf (_ ("%s has more places than the %d that this column holds"), value,
                          n_places);
}

static char *
explain_implausible (const MillConverter *converter, const char *value)
{
  const MillEpochUnit taken = get_default_unit (converter);
  MillEpochUnit unit = taken;

  /* As nanoseconds, every count is within those years. */
  while (!mill_epoch_is_plausible (converter->last_count, unit))
    unit++;
  return g_strdup_printf (
      taken == MILL_EPOCH_DAYS
          ? _ ("%s, as days since 1970, is beyond the years 1 to 9999; the mask %s fits it")
          : _ (
              "%s, as milliseconds since 1970, is beyond the years 1 to 9999; the mask %s fits it"),
      value, mill_epoch_unit_get_mask (unit));
}

char *
mill_converter_explain (MillConverter *converter, const MillColumn *from, gsize row)
{
  g_return_val_if_fail (converter->convert != NULL && row < from->n_rows, NULL);

  const MillField *field = converter->to.field;
  const MillOutcome outcome = try_again (converter, from, row);
  const MillScan text = print_source (converter, from, row);
  g_autofree char *value = mill_message_quote (text.next, (gssize) mill_scan_count_left (&text));

  switch (outcome)
    {
    case MILL_OUTCOME_MALFORMED:
      if (is_count_without_unit (converter, from, row))
        return g_strdup_printf (
            _ ("%s is a number, so it needs a mask that says what it counts, such as epoch-seconds or epoch-micros"),
            value);
      return explain_malformed (field, value);
    case MILL_OUTCOME_OUT_OF_RANGE:
      return g_strdup_printf (_ ("%s is out of range for %s in this column"), value,
                              describe_type (field->type));
    case MILL_OUTCOME_TOO_PRECISE:
      return explain_too_precise (converter, value);
    case MILL_OUTCOME_IMPLAUSIBLE:
      return explain_implausible (converter, value);
    case MILL_OUTCOME_INEXACT:
      return g_strdup_printf (
          _ ("%s has more digits than a Number holds; the type BigNumber keeps them all"), value);
    case MILL_OUTCOME_SKIPPED_TIME:
      return g_strdup_printf (_ ("%s is a time that the clocks skip in %s"), value,
                              g_time_zone_get_identifier (converter->to.zone));
    case MILL_OUTCOME_NO_CONVERSION:
      return g_strdup_printf (_ ("%s is %s, which cannot become %s"), value,
                              describe_type (converter->from->type), describe_type (field->type));
    default:
      /* It converts on its own, so what failed was the room in its column. */
      return g_strdup_printf (_ ("%s would take one column of a batch past 2 GiB"), value);
    }
}
