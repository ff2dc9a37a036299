#include "config.h"

#include "mill-numeral.h"

#include <math.h>
#include <stdlib.h>

#include "mill-shortest.h"
#include "mill-text-write.h"
#include "mill-text.h"

const MillNumeralStyle mill_numeral_plain_style = { .point = "." };

void
mill_numeral_clear (MillNumeral *numeral)
{
  mill_buffer_clear (&numeral->digits);
}

/* Returns how many digits there were, zeros in front included. There is room for them. */
static inline gint64
take_digits (MillNumeral *numeral, MillScan *text)
{
  MillScan scan = *text;
  guint8 *out = numeral->digits.data + numeral->digits.size_bytes;

  if (numeral->digits.size_bytes == 0)
    while (mill_scan_take (&scan, '0'))
      ;
  while (mill_scan_is_at_digit (&scan))
    *out++ = (guint8) *scan.next++;
  mill_buffer_set_end (&numeral->digits, out);

  const gint64 n_digits = scan.next - text->next;

  text->next = scan.next;
  return n_digits;
}

static gboolean
take_separator (MillScan *text, const char *separator)
{
  if (mill_scan_is_space (separator))
    return mill_scan_take_spaces (text);
  return mill_scan_take_word (text, separator);
}

/* Takes the groups after a first one of @n_first digits. */
static gboolean
take_groups (MillNumeral *numeral, MillScan *text, gint64 n_first, const MillNumeralStyle *style)
{
  const gboolean may_lead = n_first > 0 && n_first <= style->group_size
                            && (style->is_padded || numeral->digits.size_bytes == (gsize) n_first);

  while (take_separator (text, style->separator))
    if (!may_lead || take_digits (numeral, text) != style->group_size)
      return FALSE;
  return TRUE;
}

gboolean
mill_numeral_parse (MillNumeral *numeral, MillScan text, const MillNumeralStyle *style)
{
  numeral->digits.size_bytes = 0;
  mill_buffer_reserve (&numeral->digits, mill_scan_count_left (&text));
  numeral->is_negative = mill_scan_take_sign (&text) < 0;

  const gint64 n_whole = take_digits (numeral, &text);

  if (style->separator != NULL && !take_groups (numeral, &text, n_whole, style))
    return FALSE;

  const gint64 n_places
      = mill_scan_take_word (&text, style->point) ? take_digits (numeral, &text) : 0;

  numeral->exponent = -n_places;
  if (mill_scan_take (&text, 'e'))
    {
      const int sign = mill_scan_take_sign (&text);
      gint64 power;

      if (mill_scan_take_digits (&text, 18, &power) == 0)
        return FALSE;
      numeral->exponent += sign < 0 ? -power : power;
    }
  return n_whole + n_places > 0 && mill_scan_is_done (&text);
}

/* The value of the first @n_digits, which are 19 at most, with zeros after the last one held. */
static inline guint64
read_digits (const MillNumeral *numeral, gsize n_digits)
{
  guint64 value = 0;

  for (gsize i = 0; i < n_digits; i++)
    value = value * 10 + (i < numeral->digits.size_bytes ? numeral->digits.data[i] - '0' : 0);
  return value;
}

MillOutcome
mill_numeral_get_integer (const MillNumeral *numeral, gint64 *value)
{
  const gint64 n_held = (gint64) numeral->digits.size_bytes;
  const gint64 n_whole = n_held == 0 ? 0 : MAX (n_held + numeral->exponent, 0);

  if (n_whole > 19)
    return MILL_OUTCOME_OUT_OF_RANGE;
  for (gint64 i = n_whole; i < n_held; i++)
    if (numeral->digits.data[i] != '0')
      return MILL_OUTCOME_MALFORMED;

  const guint64 magnitude = read_digits (numeral, (gsize) n_whole);

  if (magnitude > (guint64) G_MAXINT64 + (numeral->is_negative != 0))
    return MILL_OUTCOME_OUT_OF_RANGE;
  *value = (gint64) (numeral->is_negative ? -magnitude : magnitude);
  return MILL_OUTCOME_DONE;
}

/* Those that a double holds exactly. */
static const double powers[] = {
  1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

static double
get_magnitude (MillNumeral *numeral, MillStorage storage)
{
  const gsize n_digits = numeral->digits.size_bytes;
  const gint64 exponent = numeral->exponent;

  if (n_digits == 0)
    return 0;

  /* Both operands are exact, so the one operation rounds correctly. */
  if (storage == MILL_STORAGE_FLOAT64 && n_digits <= 15
      && ABS (exponent) < (gint64) G_N_ELEMENTS (powers))
    {
      const double whole = (double) read_digits (numeral, n_digits);

      return exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
    }

  /* With no point in it, the text means the same in every locale. */
  mill_buffer_append_byte (&numeral->digits, 'e');
  mill_text_append_integer (&numeral->digits, exponent);
  mill_buffer_append_byte (&numeral->digits, '\0');
  numeral->digits.size_bytes = n_digits;

  const char *text = (const char *) numeral->digits.data;

  return storage == MILL_STORAGE_FLOAT32 ? strtof (text, NULL) : strtod (text, NULL);
}

double
mill_numeral_get_number (MillNumeral *numeral, MillStorage storage)
{
  const double magnitude = get_magnitude (numeral, storage);

  return numeral->is_negative ? -magnitude : magnitude;
}

double
mill_widen_float (float value)
{
  char text[MILL_SHORTEST_BYTES + 1];
  guint32 digits;
  int n_places;

  if (mill_text_find_shortest_float (value, &digits, &n_places))
    return copysign (digits / powers[n_places], value);
  if (value == 0 || !isfinite (value))
    return value;
  *mill_shortest_write (text, value, TRUE) = '\0';
  return g_ascii_strtod (text, NULL);
}
