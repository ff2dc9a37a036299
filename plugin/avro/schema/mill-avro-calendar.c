#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-calendar.h"
#include "mill-calendar.h"
#include "mill-zone.h"

/* Days since 1970: of 1582-10-15, and of 1 March in the Julian calendar's year 0. */
#define FIRST_GREGORIAN_DAY (-141427)
#define JULIAN_START_DAY (-719470)

/* Seconds since 1970: of the start of 1900, and of two days in 2030 that are half a year apart. */
#define START_OF_1900 G_GINT64_CONSTANT (-2208988800)
#define JANUARY_2030 1894665600
#define JULY_2030 1910304000

MillAvroCalendar *
mill_avro_calendar_copy (const MillAvroCalendar *calendar)
{
  MillAvroCalendar *copy = g_memdup2 (calendar, sizeof *calendar);

  copy->zone_name = g_strdup (calendar->zone_name);
  copy->zone = calendar->zone_name ? mill_zone_new (calendar->zone_name, NULL) : NULL;
  return copy;
}

void
mill_avro_calendar_free (MillAvroCalendar *calendar)
{
  g_clear_pointer (&calendar->zone, g_time_zone_unref);
  g_free (calendar->zone_name);
  g_free (calendar);
}

GBytes *
mill_avro_schema_text_new_identity (const MillAvroSchemaText *text)
{
  const MillAvroCalendar *calendar = text->calendar;
  GString *identity = g_string_new_len (text->text, (gssize) text->size_bytes);

  /* No schema's text ends so. */
  if (calendar)
    g_string_append_printf (identity, "\n%d %d %d %c%s.", calendar->is_julian,
                            calendar->is_wall_clock, calendar->has_old_zone_rules,
                            calendar->zone_name ? '=' : '-',
                            calendar->zone_name ? calendar->zone_name : "");
  return g_string_free_to_bytes (identity);
}

gboolean
mill_avro_calendar_affects (const MillAvroCalendar *calendar, const MillAvroType *type)
{
  return !type->is_marked
         && (type->logical == MILL_AVRO_TIMESTAMP
             || (type->logical == MILL_AVRO_DATE && calendar->is_julian));
}

gint64
mill_avro_calendar_get_first_right (const MillAvroType *type)
{
  return type->logical == MILL_AVRO_DATE ? FIRST_GREGORIAN_DAY
                                         : START_OF_1900 * mill_get_ticks_per_second (type->scale);
}

/* The day that has the same year, month and day in the Gregorian calendar. A 29 February that only
 * the Julian has becomes 1 March, as in Spark and Hive. */
static gint64
rebase_days (gint64 days)
{
  gint64 day_of_cycle;

  if (days >= FIRST_GREGORIAN_DAY)
    return days;

  const gint64 cycle = mill_divide_down (days - JULIAN_START_DAY, 4 * 365 + 1, &day_of_cycle);
  const gint64 year = MIN (day_of_cycle / 365, 3);

  return mill_calendar_get_days ((MillCivilDate){ 4 * cycle + year, 3, 1 }) + day_of_cycle
         - 365 * year;
}

static gint32
get_written_offset (const MillAvroCalendar *calendar, GTimeZone *zone, gint64 seconds)
{
  if (seconds >= START_OF_1900 || !calendar->has_old_zone_rules)
    return mill_zone_get_offset_seconds (zone, seconds);

  const gint32 winter = mill_zone_get_offset_seconds (zone, JANUARY_2030),
               summer = mill_zone_get_offset_seconds (zone, JULY_2030);
  return MIN (winter, summer);
}

const char *
mill_avro_calendar_correct (const MillAvroType *type, GTimeZone *run_zone, gint64 *value)
{
  const MillAvroCalendar *calendar = type->calendar;
  GTimeZone *zone = calendar->zone_name ? calendar->zone : run_zone;
  gint64 fraction, second_of_day;

  if (type->logical == MILL_AVRO_DATE)
    {
      *value = rebase_days (*value);
      return NULL;
    }

  gint64 seconds = mill_split_ticks (*value, type->scale, &fraction);
  if (seconds >= START_OF_1900 && !calendar->is_wall_clock)
    return NULL;
  if (calendar->zone_name && !zone)
    return _ (
        "the file’s header names a time zone that is not known here; with raw-logical-types (--raw-logical-types) it gives the stored number");

  seconds += get_written_offset (calendar, zone, seconds);
  if (calendar->is_julian)
    {
      const gint64 days = mill_divide_down (seconds, MILL_SECONDS_PER_DAY, &second_of_day);

      seconds = rebase_days (days) * MILL_SECONDS_PER_DAY + second_of_day;
    }
  /* A reader's schema may ask for an instant where the writer meant a local timestamp. */
  if (type->logical == MILL_AVRO_TIMESTAMP)
    mill_zone_find_instant (calendar->is_wall_clock ? run_zone : zone, seconds, &seconds);

  const __int128 ticks = (__int128) seconds * mill_get_ticks_per_second (type->scale) + fraction;
  *value = (gint64) ticks;
  return ticks == *value ? NULL : _ ("a timestamp is out of range");
}
