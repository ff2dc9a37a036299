#pragma once

#include "mill-column.h"
#include "mill-outcome.h"
#include "mill-scan.h"

G_BEGIN_DECLS

/* A number as text spells it: @digits, which have no zero in front
 * and are none for 0, times ten to the @exponent. All zeros is a numeral, and it can be used again.
 */
typedef struct
{
  gboolean is_negative;
  MillBuffer digits;
  gint64 exponent;
} MillNumeral;

typedef struct
{
  const char *point;
  /* NULL where digits may not be grouped. They never have to be. */
  const char *separator;
  int group_size;
  /* Whether the first group may start with a zero. Otherwise `0,125` has a decimal comma. */
  gboolean is_padded;
} MillNumeralStyle;

/* That of the default text. */
G_GNUC_INTERNAL extern const MillNumeralStyle mill_numeral_plain_style;

void mill_numeral_clear (MillNumeral *numeral);

/* Reads all of @text: a sign, digits, a point and an exponent, of which only a digit must be there.
 */
gboolean mill_numeral_parse (MillNumeral *numeral, MillScan text, const MillNumeralStyle *style);

/* One with places that are not zeros is MALFORMED. */
MillOutcome mill_numeral_get_integer (const MillNumeral *numeral, gint64 *value);

/* The nearest value of a Number's @storage, which is infinite if there is none. */
double mill_numeral_get_number (MillNumeral *numeral, MillStorage storage);

/* The double that the shortest text of @value reads as: 1.1 for the float 1.1. */
MILL_INTERNAL double mill_widen_float (float value);

/* Appends @value to a column of one integer, if its storage is wide enough. */
static inline MillOutcome
mill_store_integer (MillColumn *column, gint64 value)
{
  if (value != (gint32) value && mill_storage_get_width_bytes (column->storage) == sizeof (gint32))
    return MILL_OUTCOME_OUT_OF_RANGE;
  mill_column_append_integer (column, value);
  return MILL_OUTCOME_DONE;
}

static inline MillScan
mill_scan_buffer (const MillBuffer *buffer)
{
  return (MillScan){ (const char *) buffer->data,
                     (const char *) buffer->data + buffer->size_bytes };
}

G_END_DECLS
