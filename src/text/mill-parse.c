#include "config.h"

#include "mill-parse.h"

#include <math.h>

static MillOutcome
parse_not_finite (MillScan text, MillColumn *column)
{
  const int sign = mill_scan_take_sign (&text);

  if (mill_scan_is_word (text, "NaN"))
    mill_column_append_number (column, NAN);
  else if (mill_scan_is_word (text, "Infinity") || mill_scan_is_word (text, "Inf")
           || mill_scan_is_word (text, "∞"))
    mill_column_append_number (column, sign < 0 ? -INFINITY : INFINITY);
  else
    return MILL_OUTCOME_MALFORMED;
  return MILL_OUTCOME_DONE;
}

static MillOutcome
store_numeral (MillParseScratch *scratch, const MillField *field, MillColumn *column)
{
  if (field->type == MILL_ROW_INTEGER)
    {
      gint64 value;
      const MillOutcome outcome = mill_numeral_get_integer (&scratch->numeral, &value);

      return outcome == MILL_OUTCOME_DONE ? mill_store_integer (column, value) : outcome;
    }
  if (field->type == MILL_ROW_NUMBER)
    {
      const double value = mill_numeral_get_number (&scratch->numeral, field->storage);

      if (isinf (value))
        return MILL_OUTCOME_OUT_OF_RANGE;
      mill_column_append_number (column, value);
      return MILL_OUTCOME_DONE;
    }
  if (!mill_decimal_set_numeral (&scratch->decimal, &scratch->numeral))
    return MILL_OUTCOME_OUT_OF_RANGE;
  return mill_decimal_store (&scratch->decimal, field, column);
}

static MillOutcome
parse_number (const MillNotation *notation,
              MillScan text,
              MillParseScratch *scratch,
              MillColumn *column)
{
  if (notation->number_mask != NULL
          ? mill_number_mask_parse (notation->number_mask, text, &scratch->numeral)
          : mill_numeral_parse (&scratch->numeral, text, &notation->style))
    return store_numeral (scratch, notation->field, column);
  return notation->field->type == MILL_ROW_NUMBER ? parse_not_finite (text, column)
                                                  : MILL_OUTCOME_MALFORMED;
}

static MillOutcome
parse_count (const MillNotation *notation,
             MillScan text,
             MillParseScratch *scratch,
             MillColumn *column)
{
  if (!mill_numeral_parse (&scratch->numeral, text, &mill_numeral_plain_style))
    return MILL_OUTCOME_MALFORMED;
  if (!mill_decimal_set_numeral (&scratch->decimal, &scratch->numeral))
    return MILL_OUTCOME_OUT_OF_RANGE;
  return mill_epoch_store (&scratch->decimal, notation->epoch_unit, notation->field, notation->zone,
                           column);
}

/* Of RFC 4648's two alphabets, or -1. */
static int
get_base64_digit (char c)
{
  if (g_ascii_isalpha (c))
    return g_ascii_isupper (c) ? c - 'A' : c - 'a' + 26;
  if (g_ascii_isdigit (c))
    return c - '0' + 52;
  return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

/* Spaces and line ends may stand anywhere. GLib's decoder would pass over any wrong character. */
static MillOutcome
parse_bytes (MillBytesMask mask, MillScan text, MillColumn *column)
{
  const guint digit_bits = mask == MILL_BYTES_HEX ? 4 : 6;
  guint8 *out = mill_buffer_reserve (&column->data, mill_scan_count_left (&text));
  guint bits = 0;
  guint n_bits = 0;

  if (mask == MILL_BYTES_HEX && !mill_scan_take_word (&text, "0x"))
    mill_scan_take_word (&text, "\\x");
  for (int i = 0; mask == MILL_BYTES_BASE64 && i < 2; i++)
    text.end -= !mill_scan_is_done (&text) && text.end[-1] == '=';
  for (; !mill_scan_is_done (&text); text.next++)
    {
      const int digit = mask == MILL_BYTES_HEX ? g_ascii_xdigit_value (*text.next)
                                               : get_base64_digit (*text.next);

      if (digit < 0 && g_ascii_isspace (*text.next))
        continue;
      if (digit < 0)
        return MILL_OUTCOME_MALFORMED;
      bits = bits << digit_bits | (guint) digit;
      n_bits += digit_bits;
      if (n_bits >= 8)
        *out++ = (guint8) (bits >> (n_bits -= 8));
    }
  if (n_bits >= digit_bits)
    return MILL_OUTCOME_MALFORMED;
  if (out - column->data.data > G_MAXINT32)
    return MILL_OUTCOME_OUT_OF_RANGE;
  mill_buffer_set_end (&column->data, out);
  *(gint32 *) mill_column_reserve (column, 1) = (gint32) column->data.size_bytes;
  mill_column_commit (column, 1, NULL);
  return MILL_OUTCOME_DONE;
}

/* A mask's words may be of any script, so letter case is Unicode's. */
static gboolean
is_word_in_any_case (MillScan text, const char *word)
{
  for (; *word != '\0' && !mill_scan_is_done (&text); word = g_utf8_next_char (word))
    {
      if (g_unichar_tolower (g_utf8_get_char (word))
          != g_unichar_tolower (g_utf8_get_char (text.next)))
        return FALSE;
      text.next = g_utf8_next_char (text.next);
    }
  return *word == '\0' && mill_scan_is_done (&text);
}

static MillOutcome
parse_boolean (const MillNotation *notation, MillScan text, MillColumn *column)
{
  static const char *const usual[] = { "true", "false", "y", "n", "1", "0", "yes", "no", "t", "f" };

  for (gsize i = 0; i < 2 && notation->field->mask != NULL; i++)
    if (is_word_in_any_case (text, notation->words[i]))
      {
        mill_column_append_boolean (column, i == 0);
        return MILL_OUTCOME_DONE;
      }
  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    if (mill_scan_is_word (text, usual[i]))
      {
        mill_column_append_boolean (column, i % 2 == 0);
        return MILL_OUTCOME_DONE;
      }
  return MILL_OUTCOME_MALFORMED;
}

/* Milliseconds since 1970 have 13 digits from 2001 to 2286. Other lengths are too easily seconds,
 * or a date with no separators. */
static gboolean
parse_epoch_milliseconds (MillScan text, MillMoment *moment)
{
  static const MillField instant
      = { .type = MILL_ROW_TIMESTAMP, .storage = MILL_STORAGE_TIMESTAMP_MILLIS };
  gint64 milliseconds;

  return mill_scan_count_left (&text) == 13
         && mill_scan_take_digits (&text, 13, &milliseconds) == 13
         && mill_moment_load (moment, &instant, milliseconds, NULL);
}

static MillOutcome
parse_moment (const MillNotation *notation, MillScan text, MillColumn *column)
{
  const MillField *field = notation->field;
  MillOutcome outcome = MILL_OUTCOME_DONE;
  MillMoment moment;

  if (notation->date_mask != NULL)
    {
      if (!mill_date_mask_parse (notation->date_mask, text, notation->zone, &moment))
        return MILL_OUTCOME_MALFORMED;
    }
  else if (field->type != MILL_ROW_TIMESTAMP || !parse_epoch_milliseconds (text, &moment))
    outcome = mill_moment_parse (&moment, text, field->type);
  return outcome == MILL_OUTCOME_DONE ? mill_moment_store (&moment, field, notation->zone, column)
                                      : outcome;
}

MillOutcome
mill_parse_value (const MillNotation *notation,
                  MillScan text,
                  MillParseScratch *scratch,
                  MillColumn *column)
{
  mill_scan_trim (&text);
  if (notation->field->type == MILL_ROW_BINARY)
    return parse_bytes (notation->bytes_mask, text, column);
  if (mill_scan_is_done (&text))
    {
      mill_column_append_nulls (column, 1);
      return MILL_OUTCOME_DONE;
    }
  if (mill_row_type_is_numeric (notation->field->type))
    return parse_number (notation, text, scratch, column);
  if (notation->field->type == MILL_ROW_BOOLEAN)
    return parse_boolean (notation, text, column);
  if (notation->epoch_unit != MILL_EPOCH_NONE)
    return parse_count (notation, text, scratch, column);
  return parse_moment (notation, text, column);
}
