#include "config.h"

#include "mill-epoch.h"

#include "mill-calendar.h"
#include "mill-moment.h"
#include "mill-storage.h"
#include "mill-zone.h"

/* 0001-01-01 and 9999-12-31. */
#define FIRST_DAY (-719162)
#define LAST_DAY 2932896

static const struct
{
  const char *mask;
  int n_places;
  gint64 per_day;
} units[] = {
  [MILL_EPOCH_DAYS] = { "epoch-days", 0, 1 },
  [MILL_EPOCH_SECONDS] = { "epoch-seconds", 0, MILL_SECONDS_PER_DAY },
  [MILL_EPOCH_MILLIS] = { "epoch-millis", 3, MILL_SECONDS_PER_DAY *G_GINT64_CONSTANT (1000) },
  [MILL_EPOCH_MICROS] = { "epoch-micros", 6, MILL_SECONDS_PER_DAY *G_GINT64_CONSTANT (1000000) },
  [MILL_EPOCH_NANOS] = { "epoch-nanos", 9, MILL_SECONDS_PER_DAY *G_GINT64_CONSTANT (1000000000) },
};

MillEpochUnit
mill_epoch_unit_find (const char *mask)
{
  for (MillEpochUnit unit = MILL_EPOCH_DAYS; mask != NULL && unit <= MILL_EPOCH_NANOS; unit++)
    if (g_str_equal (mask, units[unit].mask))
      return unit;
  return MILL_EPOCH_NONE;
}

const char *
mill_epoch_unit_get_mask (MillEpochUnit unit)
{
  return units[unit].mask;
}

gboolean
mill_epoch_is_plausible (gint64 count, MillEpochUnit unit)
{
  return count >= (__int128) FIRST_DAY * units[unit].per_day
         && count < (__int128) (LAST_DAY + 1) * units[unit].per_day;
}

MillOutcome
mill_epoch_store_ticks (MillColumn *column, gint64 ticks, int n_places)
{
  const int n_places_wanted = mill_storages[column->storage].n_places;

  for (; n_places < n_places_wanted; n_places += 3)
    if (__builtin_mul_overflow (ticks, 1000, &ticks))
      return MILL_OUTCOME_OUT_OF_RANGE;
  for (; n_places > n_places_wanted; n_places -= 3, ticks /= 1000)
    if (ticks % 1000 != 0)
      return MILL_OUTCOME_TOO_PRECISE;
  return mill_store_integer (column, ticks);
}

static MillOutcome
store_days (gint64 days, const MillField *field, GTimeZone *zone, MillColumn *column)
{
  if (days != (gint32) days || (field->type == MILL_ROW_TIME && days != 0))
    return MILL_OUTCOME_OUT_OF_RANGE;
  return mill_moment_store (&(MillMoment){ .epoch_days = days }, field, zone, column);
}

MillOutcome
mill_epoch_store (MillDecimal *count,
                  MillEpochUnit unit,
                  const MillField *field,
                  GTimeZone *zone,
                  MillColumn *column)
{
  /* A Date needs the places only to tell on which side of midnight an instant lies. */
  const gboolean is_day_of_instant = field->type == MILL_ROW_DATE && unit != MILL_EPOCH_DAYS;
  const int n_places = unit == MILL_EPOCH_DAYS ? 0
                       : is_day_of_instant     ? MAX (units[unit].n_places, 3)
                                               : mill_storages[field->storage].n_places;
  const gboolean is_exact
      = mill_decimal_rescale (count, n_places - units[unit].n_places, MILL_ROUND_TOWARD_ZERO);
  gint64 ticks;
  gint64 rest;

  if (!mill_decimal_get_unscaled (count, &ticks))
    return MILL_OUTCOME_OUT_OF_RANGE;
  if (is_day_of_instant)
    {
      const gint64 seconds = mill_split_ticks (ticks, n_places, &rest);
      const gint64 wall_seconds = seconds + mill_zone_get_offset_seconds (zone, seconds);

      return mill_store_integer (column,
                                 mill_divide_down (wall_seconds, MILL_SECONDS_PER_DAY, &rest));
    }
  if (!is_exact)
    return MILL_OUTCOME_TOO_PRECISE;
  if (unit == MILL_EPOCH_DAYS)
    return store_days (ticks, field, zone, column);
  if (field->type == MILL_ROW_TIME
      && (ticks < 0 || mill_split_ticks (ticks, n_places, &rest) >= MILL_SECONDS_PER_DAY))
    return MILL_OUTCOME_OUT_OF_RANGE;
  return mill_store_integer (column, ticks);
}

MillOutcome
mill_epoch_count (gint64 value,
                  const MillField *field,
                  MillEpochUnit unit,
                  GTimeZone *zone,
                  gint64 *count)
{
  int n_places = mill_storages[field->storage].n_places;
  MillMoment moment;
  gint64 rest;

  if (unit == MILL_EPOCH_DAYS)
    {
      mill_moment_load (&moment, field, value, zone);
      *count = moment.epoch_days;
      return MILL_OUTCOME_DONE;
    }
  if (field->type == MILL_ROW_DATE)
    mill_zone_find_instant (zone, value * MILL_SECONDS_PER_DAY, &value);
  for (; n_places > units[unit].n_places; n_places -= 3)
    value = mill_divide_down (value, 1000, &rest);
  for (; n_places < units[unit].n_places; n_places += 3)
    if (__builtin_mul_overflow (value, 1000, &value))
      return MILL_OUTCOME_OUT_OF_RANGE;
  *count = value;
  return MILL_OUTCOME_DONE;
}
