/* ICU reads the pattern and prints. Parsing uses what ICU found in the pattern, with the parser of
 * all other numbers, which is exact and takes no look-alike for a symbol. */

#include "config.h"

#include "mill-number-mask.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <unicode/unum.h>
#include <unicode/ustring.h>

#include "mill-error.h"
#include "mill-message.h"
#include "mill-text.h"

/* Where a double lies beside its shortest digits. Java rounds the double: 0.15, which is a little
 * less than that, becomes 0.1. ICU rounds the digits, so it gets a rule for ties to suit each case.
 */
typedef enum
{
  AT_DIGITS,
  BELOW_DIGITS,
  ABOVE_DIGITS,
  N_SIDES,
} Side;

/* The text around the digits, trimmed. */
typedef struct
{
  char *prefix;
  char *suffix;
} Affixes;

struct _MillNumberMask
{
  UNumberFormat *formats[N_SIDES];
  char *point;
  char *separator;
  MillNumeralStyle style;
  Affixes positive;
  Affixes negative;
  /* 100 for per cent and 1000 for per mille. It is applied here, not by ICU. */
  int multiplier;

  /* The mask differs from the default text only in its number of places. */
  gboolean is_plain;
  int fewest_places;
  int most_places;

  MillBuffer text;
  MillBuffer utf16;
  MillNumeral shortest;
};

static void
append_pattern_text (GString *out,
                     const char *text,
                     gssize size_bytes,
                     gboolean is_literal,
                     gboolean *is_quoted)
{
  for (gssize i = 0; size_bytes < 0 ? text[i] != '\0' : i < size_bytes; i++)
    if (text[i] == '\'')
      g_string_append (out, "''");
    else
      {
        if (is_literal != *is_quoted)
          g_string_append_c (out, '\'');
        *is_quoted = is_literal;
        g_string_append_c (out, text[i]);
      }
}

/* Gives ICU's spelling of a Java pattern, or NULL if it has no digit or an open quote. What has a
 * meaning to ICU alone is quoted. So is the currency, which ICU would set off with spaces. */
static char *
translate_pattern (const char *pattern, const char *currency, gboolean *has_exponent)
{
  g_autoptr (GString) out = g_string_new (NULL);
  gboolean is_quoted = FALSE;
  gboolean is_out_quoted = FALSE;
  gboolean has_digit = FALSE;

  *has_exponent = FALSE;
  for (const char *next = pattern; *next != '\0'; next++)
    if (*next == '\'' && next[1] == '\'')
      append_pattern_text (out, next++, 1, TRUE, &is_out_quoted);
    else if (*next == '\'')
      is_quoted = !is_quoted;
    else if (!is_quoted && g_str_has_prefix (next, "¤"))
      {
        next += strlen ("¤") - 1;
        if (!g_str_has_prefix (next + 1, "¤"))
          append_pattern_text (out, currency, -1, TRUE, &is_out_quoted);
      }
    else if (!is_quoted && has_digit
             && (g_str_has_prefix (next, "E0") || g_str_has_prefix (next, "E+0")))
      {
        append_pattern_text (out, next++, 2, FALSE, &is_out_quoted);
        *has_exponent = TRUE;
      }
    else
      {
        has_digit |= !is_quoted && (*next == '0' || *next == '#');
        append_pattern_text (out, next, 1, is_quoted || strchr ("123456789@*+E", *next) != NULL,
                             &is_out_quoted);
      }

  if (is_out_quoted)
    g_string_append_c (out, '\'');
  return has_digit && !is_quoted ? g_strdup (out->str) : NULL;
}

static void
set_symbol (UNumberFormat *format, UNumberFormatSymbol symbol, const char *text, UErrorCode *status)
{
  g_autofree UChar *utf16 = g_utf8_to_utf16 (text, -1, NULL, NULL, NULL);

  unum_setSymbol (format, symbol, utf16, -1, status);
}

static char *
dup_affix (const UNumberFormat *format, UNumberFormatTextAttribute attribute)
{
  UErrorCode status = U_ZERO_ERROR;
  const int length = unum_getTextAttribute (format, attribute, NULL, 0, &status);
  g_autofree UChar *utf16 = g_new0 (UChar, length + 1);

  status = U_ZERO_ERROR;
  unum_getTextAttribute (format, attribute, utf16, length + 1, &status);
  return g_utf16_to_utf8 (utf16, -1, NULL, NULL, NULL);
}

static void
trim_affix (char *affix)
{
  MillScan scan = { affix, affix + strlen (affix) };

  mill_scan_trim (&scan);
  memmove (affix, scan.next, mill_scan_count_left (&scan));
  affix[mill_scan_count_left (&scan)] = '\0';
}

/* Where ICU reads the same pattern in another way. */
static void
follow_java (UNumberFormat *format, gboolean has_exponent)
{
  g_autofree char *prefix = dup_affix (format, UNUM_POSITIVE_PREFIX);
  g_autofree char *suffix = dup_affix (format, UNUM_POSITIVE_SUFFIX);
  g_autofree char *negative_prefix = dup_affix (format, UNUM_NEGATIVE_PREFIX);
  g_autofree char *negative_suffix = dup_affix (format, UNUM_NEGATIVE_SUFFIX);
  const int fewest_whole_digits = unum_getAttribute (format, UNUM_MIN_INTEGER_DIGITS);

  /* All groups have the size of the last. */
  unum_setAttribute (format, UNUM_SECONDARY_GROUPING_SIZE, 0);

  /* A negative number keeps its sign, even if both halves of the pattern are the same. */
  if (g_str_equal (prefix, negative_prefix) && g_str_equal (suffix, negative_suffix))
    {
      g_autofree char *with_sign = g_strconcat ("-", prefix, NULL);
      g_autofree UChar *utf16 = g_utf8_to_utf16 (with_sign, -1, NULL, NULL, NULL);

      unum_setTextAttribute (format, UNUM_NEGATIVE_PREFIX, utf16, -1,
                             &(UErrorCode){ U_ZERO_ERROR });
    }

  /* Each `#` of `##0.##E0` counts as a significant digit. */
  if (has_exponent && fewest_whole_digits == 1)
    unum_setAttribute (format, UNUM_MAX_FRACTION_DIGITS,
                       unum_getAttribute (format, UNUM_MAX_FRACTION_DIGITS)
                           + unum_getAttribute (format, UNUM_MAX_INTEGER_DIGITS) - 1);
}

static gboolean
open_formats (MillNumberMask *mask, const char *icu_pattern, gboolean has_exponent)
{
  static const UNumberFormatRoundingMode modes[N_SIDES] = {
    [AT_DIGITS] = UNUM_ROUND_HALFEVEN,
    [BELOW_DIGITS] = UNUM_ROUND_HALFDOWN,
    [ABOVE_DIGITS] = UNUM_ROUND_HALFUP,
  };
  g_autofree UChar *utf16 = g_utf8_to_utf16 (icu_pattern, -1, NULL, NULL, NULL);
  UErrorCode status = utf16 != NULL ? U_ZERO_ERROR : U_INVALID_CHAR_FOUND;

  for (int side = 0; side < N_SIDES && U_SUCCESS (status); side++)
    {
      UNumberFormat *format = unum_open (UNUM_PATTERN_DECIMAL, utf16, -1, "en_US", NULL, &status);

      mask->formats[side] = format;
      set_symbol (format, UNUM_DECIMAL_SEPARATOR_SYMBOL, mask->point, &status);
      set_symbol (format, UNUM_GROUPING_SEPARATOR_SYMBOL, mask->separator, &status);
      if (U_FAILURE (status))
        break;
      unum_setAttribute (format, UNUM_ROUNDING_MODE, modes[side]);
      mask->multiplier = unum_getAttribute (format, UNUM_MULTIPLIER);
      unum_setAttribute (format, UNUM_MULTIPLIER, 1);
      follow_java (format, has_exponent);
    }
  return U_SUCCESS (status);
}

static void
study_pattern (MillNumberMask *mask, gboolean has_exponent)
{
  const UNumberFormat *format = mask->formats[AT_DIGITS];
  const int fewest_whole_digits = unum_getAttribute (format, UNUM_MIN_INTEGER_DIGITS);

  mask->positive.prefix = dup_affix (format, UNUM_POSITIVE_PREFIX);
  mask->positive.suffix = dup_affix (format, UNUM_POSITIVE_SUFFIX);
  mask->negative.prefix = dup_affix (format, UNUM_NEGATIVE_PREFIX);
  mask->negative.suffix = dup_affix (format, UNUM_NEGATIVE_SUFFIX);
  mask->fewest_places = unum_getAttribute (format, UNUM_MIN_FRACTION_DIGITS);
  mask->most_places = unum_getAttribute (format, UNUM_MAX_FRACTION_DIGITS);

  mask->style.point = mask->point;
  mask->style.group_size = unum_getAttribute (format, UNUM_GROUPING_SIZE);
  mask->style.is_padded = fewest_whole_digits > mask->style.group_size;
  if (unum_getAttribute (format, UNUM_GROUPING_USED) && mask->style.group_size > 0)
    mask->style.separator = mask->separator;

  mask->is_plain = !has_exponent && mask->style.separator == NULL && fewest_whole_digits == 1
                   && g_str_equal (mask->point, ".") && g_str_equal (mask->negative.prefix, "-")
                   && *mask->negative.suffix == '\0' && *mask->positive.prefix == '\0'
                   && *mask->positive.suffix == '\0'
                   && !unum_getAttribute (format, UNUM_DECIMAL_ALWAYS_SHOWN);

  trim_affix (mask->positive.prefix);
  trim_affix (mask->positive.suffix);
  trim_affix (mask->negative.prefix);
  trim_affix (mask->negative.suffix);
}

MillNumberMask *
mill_number_mask_new (const char *pattern,
                      const char *point,
                      const char *separator,
                      const char *currency,
                      GError **error)
{
  g_autoptr (MillNumberMask) mask = g_new0 (MillNumberMask, 1);
  g_autofree char *quoted = mill_message_quote (pattern, -1);
  gboolean has_exponent;
  g_autofree char *icu_pattern = translate_pattern (pattern, currency, &has_exponent);

  mask->point = g_strdup (point);
  mask->separator = g_strdup (separator);
  if (icu_pattern == NULL || !open_formats (mask, icu_pattern, has_exponent))
    {
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_SETTINGS,
          _ ("%s is not a number mask such as #,##0.00, which is written with that point and comma whatever the field's symbols are"),
          quoted);
      return NULL;
    }

  study_pattern (mask, has_exponent);
  if (g_strcmp0 (mask->style.separator, point) == 0)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("the mask %s needs a grouping symbol that differs from the decimal symbol"),
                   quoted);
      return NULL;
    }
  return g_steal_pointer (&mask);
}

void
mill_number_mask_free (MillNumberMask *mask)
{
  for (int side = 0; side < N_SIDES; side++)
    g_clear_pointer (&mask->formats[side], unum_close);
  g_free (mask->point);
  g_free (mask->separator);
  g_free (mask->positive.prefix);
  g_free (mask->positive.suffix);
  g_free (mask->negative.prefix);
  g_free (mask->negative.suffix);
  mill_buffer_clear (&mask->text);
  mill_buffer_clear (&mask->utf16);
  mill_numeral_clear (&mask->shortest);
  g_free (mask);
}

static int
get_shift (const MillNumberMask *mask)
{
  return mask->multiplier == 1000 ? 3 : mask->multiplier == 100 ? 2 : 0;
}

/* Rounds the digits from @start to @end, after which there is a NUL, to those before @cut. Fails on
 * a tie and where the number would get longer. */
static gboolean
round_in_place (const char *start, char *cut, const char *end)
{
  if (*cut < '5')
    return TRUE;
  if (*cut == '5' && cut + 1 + strspn (cut + 1, "0") == end)
    return FALSE;
  while (cut > start && *--cut != '-')
    if (*cut == '9')
      *cut = '0';
    else if (*cut != '.')
      {
        ++*cut;
        return TRUE;
      }
  return FALSE;
}

/* Prints most values under a plain mask, such as PDI's defaults, in 40 ns where ICU takes 1,200. */
static gboolean
print_plainly (const MillNumberMask *mask, MillScan text, MillBuffer *out)
{
  if (!mask->is_plain)
    return FALSE;

  const gsize size_bytes = mill_scan_count_left (&text);
  char *start = (char *) mill_buffer_reserve (out, size_bytes + (gsize) mask->fewest_places + 2);
  char *const end = (char *) memcpy (start, text.next, size_bytes) + size_bytes;
  char *point = start + (*start == '-');

  *end = '\0';
  while (g_ascii_isdigit (*point))
    point++;
  if (point < end && (*point != '.' || strchr (point, 'e') != NULL))
    return FALSE;

  gssize n_places = MAX (end - point - 1, 0);

  if (n_places > mask->most_places)
    {
      n_places = mask->most_places;
      if (!round_in_place (start, point + 1 + n_places, end))
        return FALSE;
    }
  while (n_places > mask->fewest_places && point[n_places] == '0')
    n_places--;
  while (n_places < mask->fewest_places)
    point[++n_places] = '0';
  *point = '.';
  mill_buffer_set_end (out, n_places > 0 ? point + 1 + n_places : point);
  return TRUE;
}

/* Prints the digits of @text or, if it has none, @value. */
static void
print_with_icu (MillNumberMask *mask, Side side, MillScan text, double value, MillBuffer *out)
{
  const UNumberFormat *format = mask->formats[side];
  int length = 64;
  UErrorCode status;
  UChar *utf16;

  do
    {
      const int capacity = length;

      status = U_ZERO_ERROR;
      utf16 = (UChar *) (gpointer) mill_buffer_reserve (&mask->utf16,
                                                        (gsize) capacity * sizeof (UChar));
      if (mill_scan_is_done (&text))
        length = unum_formatDouble (format, value, utf16, capacity, NULL, &status);
      else
        length = unum_formatDecimal (format, text.next, (int) mill_scan_count_left (&text), utf16,
                                     capacity, NULL, &status);
    }
  while (status == U_BUFFER_OVERFLOW_ERROR);

  int size_bytes = 0;

  u_strToUTF8 ((char *) mill_buffer_reserve (out, 3 * (gsize) length), 3 * length, &size_bytes,
               utf16, length, &status);
  if (U_FAILURE (status))
    g_error ("ICU could not print a number: %s", u_errorName (status));
  out->size_bytes += (gsize) size_bytes;
}

void
mill_number_mask_print_decimal (MillNumberMask *mask, MillScan text, MillBuffer *out)
{
  if (print_plainly (mask, text, out))
    return;

  mask->text.size_bytes = 0;
  mill_buffer_append (&mask->text, text.next, mill_scan_count_left (&text));
  mill_buffer_append_byte (&mask->text, 'E');
  mill_text_append_integer (&mask->text, get_shift (mask));

  /* ICU reads up to a NUL, whatever length it is told. */
  *mill_buffer_reserve (&mask->text, 1) = '\0';
  print_with_icu (mask, AT_DIGITS, mill_scan_buffer (&mask->text), 0, out);
}

/* @text is the default text of @value. Only digits that end in 5 can make a tie. */
static Side
find_side (MillNumberMask *mask, MillScan text, double value)
{
  if (!mill_numeral_parse (&mask->shortest, text, &mill_numeral_plain_style))
    return AT_DIGITS;

  const guint8 *digits = mask->shortest.digits.data;
  gsize n_digits = mask->shortest.digits.size_bytes;

  while (n_digits > 0 && digits[n_digits - 1] == '0')
    n_digits--;
  if (n_digits == 0 || digits[n_digits - 1] != '5')
    return AT_DIGITS;

  char exact[64];

  g_ascii_formatd (exact, sizeof exact, "%.50e", fabs (value));
  exact[1] = exact[0];
  if (memcmp (exact + 1, digits, n_digits) < 0)
    return BELOW_DIGITS;
  return exact[1 + n_digits + strspn (exact + 1 + n_digits, "0")] == 'e' ? AT_DIGITS : ABOVE_DIGITS;
}

void
mill_number_mask_print_double (MillNumberMask *mask, double value, MillBuffer *out)
{
  /* Java makes a percentage by multiplying the double, which takes 0.075 to exactly 7.5. */
  const double shown = value * mask->multiplier;

  mask->text.size_bytes = 0;
  mill_text_append_double (&mask->text, shown);

  const MillScan text = mill_scan_buffer (&mask->text);

  if (isnan (value))
    mill_buffer_append_text (out, "NaN");
  else if (!print_plainly (mask, text, out))
    print_with_icu (mask, find_side (mask, text, shown), (MillScan){ 0 }, shown, out);
}

static gboolean
strip_affixes (MillScan *text, const Affixes *affixes)
{
  const gsize suffix_bytes = strlen (affixes->suffix);

  if (!mill_scan_take_word (text, affixes->prefix) || mill_scan_count_left (text) < suffix_bytes
      || !mill_scan_is_word ((MillScan){ text->end - suffix_bytes, text->end }, affixes->suffix))
    return FALSE;
  text->end -= suffix_bytes;
  mill_scan_trim (text);
  return TRUE;
}

gboolean
mill_number_mask_parse (const MillNumberMask *mask, MillScan text, MillNumeral *numeral)
{
  MillScan digits = text;

  if (!strip_affixes (&digits, &mask->positive)
      || !mill_numeral_parse (numeral, digits, &mask->style))
    {
      digits = text;
      if (!strip_affixes (&digits, &mask->negative) || mill_scan_take_sign (&digits) != 0
          || !mill_numeral_parse (numeral, digits, &mask->style))
        return FALSE;
      numeral->is_negative = TRUE;
    }
  numeral->exponent -= get_shift (mask);
  return TRUE;
}
