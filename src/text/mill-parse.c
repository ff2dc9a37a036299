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
parse_number (const MillNotation *notation, MillScan text, MillNumeral *numeral, MillColumn *column)
{
  const MillField *field = notation->field;

  if (notation->number_mask != NULL ? !mill_number_mask_parse (notation->number_mask, text, numeral)
                                    : !mill_numeral_parse (numeral, text, &notation->style))
    return field->type == MILL_ROW_NUMBER ? parse_not_finite (text, column)
                                          : MILL_OUTCOME_MALFORMED;

  const MillOutcome outcome = mill_numeral_store (numeral, field, column);

  if (outcome == MILL_OUTCOME_TOO_PRECISE && field->type == MILL_ROW_INTEGER)
    return MILL_OUTCOME_MALFORMED;
  return outcome;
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
                  MillNumeral *scratch,
                  MillColumn *column)
{
  mill_scan_trim (&text);
  if (mill_scan_is_done (&text))
    {
      mill_column_append_nulls (column, 1);
      return MILL_OUTCOME_DONE;
    }
  if (mill_row_type_is_numeric (notation->field->type))
    return parse_number (notation, text, scratch, column);
  if (notation->field->type == MILL_ROW_BOOLEAN)
    return parse_boolean (notation, text, column);
  return parse_moment (notation, text, column);
}
