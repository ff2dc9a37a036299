/* Parses with date masks: collect what the text says, build a moment from it, then check that all
 * that was said is true of that moment. 31 February fails there, as does a wrong weekday. */

#include "config.h"

#include "mill-date-mask-private.h"

#include "mill-zone.h"

/* A year of two digits is one of the hundred from this one on. It is fixed, so that the same text
 * gives the same date in any year. */
#define FIRST_SHORT_YEAR 1950

/* What the text says, by pattern letter. */
typedef struct
{
  guint64 letters;
  gint64 values['z' - 'A' + 1];
  MillScan abbreviation;
} Claims;

static gboolean
has_claim (const Claims *claims, char letter)
{
  return (claims->letters >> (letter - 'A')) & 1;
}

static gint64
get_claim (const Claims *claims, char letter, gint64 fallback)
{
  return has_claim (claims, letter) ? claims->values[letter - 'A'] : fallback;
}

static gboolean
add_claim (Claims *claims, char letter, gint64 value)
{
  if (get_claim (claims, letter, value) != value)
    return FALSE;
  claims->letters |= G_GUINT64_CONSTANT (1) << (letter - 'A');
  claims->values[letter - 'A'] = value;
  return TRUE;
}

static gboolean
take_number (const MillDateMask *mask, const MillDatePart *part, MillScan *text, Claims *claims)
{
  const gboolean is_year = part->letter == 'y' || part->letter == 'Y';
  const gboolean is_negative = is_year && !mask->has_era && mill_scan_take (text, '-');
  const int most_digits
      = part->is_before_digits ? part->count : MAX (part->count, MILL_YEAR_DIGITS);
  gint64 value;
  const int n_digits = mill_scan_take_digits (text, MIN (most_digits, 18), &value);

  /* Under `yyyy`, nobody means the year 24 by `24`. */
  const int fewest_digits = part->is_before_digits || part->is_after_digits ? part->count
                            : is_year && !mask->has_era                     ? MIN (part->count, 4)
                                                                            : 1;

  if (n_digits < fewest_digits || value >= 1000000000)
    return FALSE;
  if (is_year && n_digits == 2 && !is_negative
      && (part->count == 2 || (part->count == 1 && !mask->has_era)))
    value = FIRST_SHORT_YEAR + (value + 100 - FIRST_SHORT_YEAR % 100) % 100;

  /* With no week to go with it, `YYYY` is a slip for `yyyy`. */
  return add_claim (claims, is_year && !mask->has_week ? 'y' : part->letter,
                    is_negative ? -value : value);
}

/* Takes a whole name or its first three letters, or `Sept`. */
static gboolean
take_name (const MillDatePart *part, MillScan *text, Claims *claims)
{
  const char *const *names = mill_date_mask_get_names (part->letter);

  for (int i = 0; names[i] != NULL; i++)
    {
      const char start[] = { names[i][0], names[i][1], names[i][2], '\0' };

      if (mill_scan_take_word (text, names[i])
          || (part->letter == 'M' && i == 8 && mill_scan_take_word (text, "Sept"))
          || mill_scan_take_word (text, start))
        return add_claim (claims, part->letter, i + mill_date_mask_get_first_named (part->letter));
    }
  return FALSE;
}

static gboolean
take_zone (MillScan *text, Claims *claims, MillMoment *moment)
{
  if (mill_moment_take_offset (moment, text))
    return TRUE;
  claims->abbreviation.next = text->next;
  while (!mill_scan_is_done (text) && g_ascii_isalpha (*text->next))
    text->next++;
  claims->abbreviation.end = text->next;
  return !mill_scan_is_done (&claims->abbreviation);
}

static gboolean
take_parts (const MillDateMask *mask, MillScan text, Claims *claims, MillMoment *moment)
{
  /* The text is trimmed, and one run of spaces stands for any in the mask. */
  const char *after_spaces = text.next;

  for (guint i = 0; i < mask->parts->len; i++)
    {
      const MillDatePart *part = &g_array_index (mask->parts, MillDatePart, i);
      gboolean is_taken;

      if (part->kind == MILL_PART_LITERAL && g_ascii_isspace (part->letter))
        {
          is_taken = mill_scan_take_spaces (&text) || text.next == after_spaces
                     || mill_scan_is_done (&text);
          after_spaces = text.next;
        }
      else if (part->kind == MILL_PART_LITERAL)
        is_taken = mill_scan_take (&text, part->letter);
      else if (part->kind == MILL_PART_NUMBER)
        is_taken = take_number (mask, part, &text, claims);
      else if (part->kind == MILL_PART_NAME)
        is_taken = take_name (part, &text, claims);
      else if (part->kind == MILL_PART_FRACTION)
        is_taken
            = mill_moment_take_fraction (moment, &text, part->is_before_digits ? part->count : 9);
      else
        is_taken = take_zone (&text, claims, moment);
      if (!is_taken)
        return FALSE;
    }
  return mill_scan_is_done (&text);
}

/* The day of the week that is claimed, counted from Sunday. */
static gint64
get_claimed_weekday (const Claims *claims)
{
  return get_claim (claims, 'E', get_claim (claims, 'u', 7)) % 7;
}

static gint64
build_days (const Claims *claims)
{
  const gint64 year_of_era = get_claim (claims, 'y', get_claim (claims, 'Y', 1970));
  const gint64 year = get_claim (claims, 'G', 1) ? year_of_era : 1 - year_of_era;
  const guint month = (guint) CLAMP (get_claim (claims, 'M', 1), 1, 12);

  if (has_claim (claims, 'D'))
    return mill_calendar_get_days ((MillCivilDate){ year, 1, 1 }) + get_claim (claims, 'D', 1) - 1;
  if (has_claim (claims, 'w') && !has_claim (claims, 'd'))
    return mill_date_mask_get_sunday (mill_calendar_get_days ((MillCivilDate){ year, 1, 1 }))
           + 7 * (get_claim (claims, 'w', 1) - 1) + get_claimed_weekday (claims);

  const gint64 first = mill_calendar_get_days ((MillCivilDate){ year, month, 1 });

  if (has_claim (claims, 'd') || !(has_claim (claims, 'W') || has_claim (claims, 'F')))
    return first + get_claim (claims, 'd', 1) - 1;

  const gint64 in_first_week = mill_date_mask_get_sunday (first) + get_claimed_weekday (claims);

  if (has_claim (claims, 'W'))
    return in_first_week + 7 * (get_claim (claims, 'W', 1) - 1);
  return in_first_week + 7 * (get_claim (claims, 'F', 1) - (in_first_week >= first));
}

static void
build_time (const Claims *claims, MillMoment *moment)
{
  const gint64 hour_of_half = get_claim (claims, 'h', get_claim (claims, 'K', 0)) % 12;
  const gint64 hour = get_claim (
      claims, 'H', get_claim (claims, 'k', hour_of_half + 12 * get_claim (claims, 'a', 0)));

  moment->has_time = has_claim (claims, 'H') || has_claim (claims, 'k') || has_claim (claims, 'h')
                     || has_claim (claims, 'K');
  moment->second_of_day = (gint32) (hour % 24 * 3600 + get_claim (claims, 'm', 0) % 60 * 60
                                    + get_claim (claims, 's', 0) % 60);
}

/* The zone's own letters come first, since several zones share some, such as CST and IST. */
static gboolean
resolve_abbreviation (MillScan abbreviation, GTimeZone *zone, MillMoment *moment)
{
  static const struct
  {
    const char *name;
    int hours;
  } known[] = {
    { "HST", -10 }, { "AKST", -9 }, { "AKDT", -8 }, { "PST", -8 },  { "PDT", -7 }, { "MST", -7 },
    { "MDT", -6 },  { "CST", -6 },  { "CDT", -5 },  { "EST", -5 },  { "EDT", -4 }, { "WET", 0 },
    { "WEST", 1 },  { "BST", 1 },   { "CET", 1 },   { "CEST", 2 },  { "EET", 2 },  { "EEST", 3 },
    { "SAST", 2 },  { "MSK", 3 },   { "HKT", 8 },   { "AWST", 8 },  { "JST", 9 },  { "KST", 9 },
    { "AEST", 10 }, { "AEDT", 11 }, { "NZST", 12 }, { "NZDT", 13 },
  };

  moment->has_offset = TRUE;
  for (gint64 day = -1; day <= 1; day += 2)
    {
      const gint64 near = mill_moment_get_wall_seconds (moment) + day * MILL_SECONDS_PER_DAY;

      moment->offset_seconds = mill_zone_get_offset_seconds (zone, near);

      const gint64 instant = mill_moment_get_wall_seconds (moment) - moment->offset_seconds;

      if (mill_zone_get_offset_seconds (zone, instant) == moment->offset_seconds
          && mill_scan_is_word (abbreviation, mill_zone_get_abbreviation (zone, instant)))
        return TRUE;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (mill_scan_is_word (abbreviation, known[i].name))
      {
        moment->offset_seconds = known[i].hours * 3600;
        return TRUE;
      }
  return FALSE;
}

gboolean
mill_date_mask_parse (const MillDateMask *mask, MillScan text, GTimeZone *zone, MillMoment *moment)
{
  Claims claims;

  claims.letters = 0;
  claims.abbreviation = (MillScan){ 0 };
  *moment = (MillMoment){ 0 };
  if (!take_parts (mask, text, &claims, moment))
    return FALSE;
  moment->epoch_days = build_days (&claims);
  build_time (&claims, moment);

  const MillCivilDate date = mill_calendar_get_date (moment->epoch_days);

  for (guint64 letters = claims.letters; letters != 0; letters &= letters - 1)
    {
      const int index = __builtin_ctzll (letters);

      if (mill_date_mask_get_value (mask, (char) ('A' + index), moment, date)
          != claims.values[index])
        return FALSE;
    }
  return claims.abbreviation.next == NULL
         || resolve_abbreviation (claims.abbreviation, zone, moment);
}
