#include "config.h"

#include "mill-moment.h"

#include "mill-calendar.h"
#include "mill-numeral.h"
#include "mill-storage.h"
#include "mill-zone.h"

#define NANOSECONDS_PER_SECOND 1000000000

gboolean
mill_moment_load (MillMoment *moment, const MillField *field, gint64 value, GTimeZone *zone)
{
  if (field->type == MILL_ROW_DATE)
    {
      *moment = (MillMoment){ .epoch_days = value };
      return TRUE;
    }

  const int n_places = mill_storages[field->storage].n_places;
  gint64 fraction;
  gint64 second_of_day;
  const gint64 seconds = mill_split_ticks (value, n_places, &fraction);

  moment->has_time = TRUE;
  moment->has_offset = field->type == MILL_ROW_TIMESTAMP && !field->is_local;
  moment->offset_seconds = moment->has_offset ? mill_zone_get_offset_seconds (zone, seconds) : 0;
  moment->epoch_days
      = mill_divide_down (seconds + moment->offset_seconds, MILL_SECONDS_PER_DAY, &second_of_day);
  moment->second_of_day = (gint32) second_of_day;
  moment->nanosecond
      = (gint32) (fraction * (NANOSECONDS_PER_SECOND / mill_get_ticks_per_second (n_places)));
  return field->type != MILL_ROW_TIME || moment->epoch_days == 0;
}

MillOutcome
mill_moment_store (const MillMoment *moment,
                   const MillField *field,
                   GTimeZone *zone,
                   MillColumn *column)
{
  if (field->type == MILL_ROW_DATE)
    return mill_store_integer (column, moment->epoch_days);

  const gint32 per_second
      = (gint32) mill_get_ticks_per_second (mill_storages[field->storage].n_places);
  const gint32 tick_nanoseconds = NANOSECONDS_PER_SECOND / per_second;
  gint64 seconds = field->type == MILL_ROW_TIME ? moment->second_of_day
                                                : mill_moment_get_wall_seconds (moment);

  if (field->type == MILL_ROW_TIMESTAMP && !field->is_local)
    {
      /* A day whose midnight is skipped starts when the clocks have jumped. */
      if (moment->has_offset)
        seconds -= moment->offset_seconds;
      else if (!mill_zone_find_instant (zone, seconds, &seconds) && moment->has_time)
        return MILL_OUTCOME_SKIPPED_TIME;
    }

  const __int128 ticks = (__int128) seconds * per_second + moment->nanosecond / tick_nanoseconds;

  if (ticks != (gint64) ticks)
    return MILL_OUTCOME_OUT_OF_RANGE;
  if (moment->nanosecond % tick_nanoseconds != 0)
    return MILL_OUTCOME_TOO_PRECISE;
  return mill_store_integer (column, (gint64) ticks);
}

gboolean
mill_moment_take_offset (MillMoment *moment, MillScan *text)
{
  MillScan scan = *text;
  const gboolean is_named
      = mill_scan_take_word (&scan, "UTC") || mill_scan_take_word (&scan, "GMT");
  const int sign = mill_scan_take_sign (&scan);
  gint64 hours = 0;
  gint64 minutes = 0;
  gint64 seconds = 0;

  if (sign == 0 && !is_named && !mill_scan_take (&scan, 'Z'))
    return FALSE;
  if (sign != 0)
    {
      if (mill_scan_take_digits (&scan, 2, &hours) == 0)
        return FALSE;
      if ((mill_scan_take (&scan, ':') || mill_scan_is_at_digit (&scan))
          && mill_scan_take_digits (&scan, 2, &minutes) != 2)
        return FALSE;

      /* Local mean time has seconds. */
      MillScan ahead = scan;
      gint64 digits;

      if (mill_scan_take (&ahead, ':') && mill_scan_take_digits (&ahead, 2, &digits) == 2)
        {
          seconds = digits;
          scan = ahead;
        }
    }
  if (hours > 23 || minutes > 59 || seconds > 59)
    return FALSE;

  moment->has_offset = TRUE;
  moment->offset_seconds = (gint32) (sign * (hours * 3600 + minutes * 60 + seconds));
  *text = scan;
  return TRUE;
}

gboolean
mill_moment_take_fraction (MillMoment *moment, MillScan *text, int most_digits)
{
  gint64 fraction;
  const int n_digits = mill_scan_take_digits (text, MIN (most_digits, 9), &fraction);

  for (int i = n_digits; i < 9; i++)
    fraction *= 10;
  moment->nanosecond = (gint32) fraction;
  return n_digits > 0;
}

/* `2024-01-02`, `2024/1/2`, `20240102` or `+12024-01-02`. With the year first, there is no doubt
 * about the order. */
static gboolean
take_date (MillMoment *moment, MillScan *text)
{
  MillScan scan = *text;
  const int sign = mill_scan_take_sign (&scan);
  gint64 year;
  gint64 month;
  gint64 day;
  const int n_digits = mill_scan_take_digits (&scan, MILL_YEAR_DIGITS, &year);
  const char separator = mill_scan_take (&scan, '-') ? '-' : mill_scan_take (&scan, '/') ? '/' : 0;

  if (separator == 0 && sign == 0 && n_digits == 8)
    {
      day = year % 100;
      month = year / 100 % 100;
      year /= 10000;
    }
  else if (separator == 0 || n_digits < 4 || (n_digits > 4 && sign == 0)
           || mill_scan_take_digits (&scan, 2, &month) == 0 || !mill_scan_take (&scan, separator)
           || mill_scan_take_digits (&scan, 2, &day) == 0)
    return FALSE;

  if (month < 1 || month > 12 || day < 1)
    return FALSE;
  moment->epoch_days = mill_calendar_get_days (
      (MillCivilDate){ sign < 0 ? -year : year, (guint) month, (guint) day });
  if (day > 28 && mill_calendar_get_date (moment->epoch_days).day != day)
    return FALSE;
  *text = scan;
  return TRUE;
}

/* `3:04`, `03:04:05` or `03:04:05.678`; after a `T`, also `0304` or `030405`. */
static MillOutcome
take_time (MillMoment *moment, MillScan *text, gboolean may_be_compact)
{
  gint64 hour;
  gint64 minute;
  gint64 second = 0;
  const int n_hour_digits = mill_scan_take_digits (text, 2, &hour);
  const gboolean has_colons = mill_scan_take (text, ':');

  if (n_hour_digits == 0 || !(has_colons || may_be_compact)
      || mill_scan_take_digits (text, 2, &minute) != 2)
    return MILL_OUTCOME_MALFORMED;
  if (has_colons ? mill_scan_take (text, ':') : mill_scan_is_at_digit (text))
    {
      if (mill_scan_take_digits (text, 2, &second) != 2)
        return MILL_OUTCOME_MALFORMED;
      if (mill_scan_take (text, '.') || mill_scan_take (text, ','))
        {
          if (!mill_moment_take_fraction (moment, text, 9))
            return MILL_OUTCOME_MALFORMED;
          while (mill_scan_take (text, '0'))
            ;
          if (mill_scan_is_at_digit (text))
            return MILL_OUTCOME_TOO_PRECISE;
        }
    }
  if (hour > 23 || minute > 59 || second > 59)
    return MILL_OUTCOME_MALFORMED;
  moment->has_time = TRUE;
  moment->second_of_day = (gint32) (hour * 3600 + minute * 60 + second);
  return MILL_OUTCOME_DONE;
}

MillOutcome
mill_moment_parse (MillMoment *moment, MillScan text, MillRowType type)
{
  *moment = (MillMoment){ 0 };

  const gboolean has_date = take_date (moment, &text);

  if (!has_date && type != MILL_ROW_TIME)
    return MILL_OUTCOME_MALFORMED;
  if (mill_scan_is_done (&text) && type != MILL_ROW_TIME)
    return MILL_OUTCOME_DONE;

  const gboolean has_t = mill_scan_take (&text, 'T');

  if (has_date && !has_t && !mill_scan_take_spaces (&text))
    return MILL_OUTCOME_MALFORMED;

  const MillOutcome outcome = take_time (moment, &text, has_t);

  if (outcome != MILL_OUTCOME_DONE || mill_scan_is_done (&text))
    return outcome;
  mill_scan_take_spaces (&text);
  return mill_moment_take_offset (moment, &text) && mill_scan_is_done (&text)
             ? MILL_OUTCOME_DONE
             : MILL_OUTCOME_MALFORMED;
}
