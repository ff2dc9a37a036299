#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The proleptic Gregorian calendar, with a year 0. Days count from 1970-01-01. */

#define MILL_SECONDS_PER_DAY 86400

/* An era is 400 years, after which dates and weekdays repeat. */
#define MILL_DAYS_PER_ERA 146097

/* The sums below start each year on 1 March, which puts a leap day last. This is the number of days
 * from 0000-03-01 to 1970-01-01. */
#define MILL_DAYS_BEFORE_EPOCH 719468

typedef struct
{
  gint64 year;
  guint month;
  guint day;
} MillCivilDate;

/* Rounds down, so that @remainder is never negative. @divisor is positive. */
static inline gint64
mill_divide_down (gint64 value, gint64 divisor, gint64 *remainder)
{
  /* Flipping a negative value's bits mirrors it about -1/2, where rounding down is symmetric. */
  const guint64 sign = (guint64) (value >> 63);
  const guint64 quotient = (((guint64) value ^ sign) / (guint64) divisor) ^ sign;

  *remainder = (gint64) ((guint64) value - quotient * (guint64) divisor);
  return (gint64) quotient;
}

/* Takes any value. */
static inline MillCivilDate
mill_calendar_get_date (gint64 epoch_days)
{
  gint64 days_left = epoch_days;
  gint64 n_eras = 0;

  /* The sums have 32 bits, which is enough for the first million years. */
  if (G_UNLIKELY (epoch_days < -MILL_DAYS_BEFORE_EPOCH || epoch_days > 365000000))
    n_eras = mill_divide_down (epoch_days, MILL_DAYS_PER_ERA, &days_left);

  /* Counted in quarters of a day, an average century and an average year are whole numbers. */
  const guint32 quarters = 4 * ((guint32) days_left + MILL_DAYS_BEFORE_EPOCH) + 3;
  const guint32 century = quarters / MILL_DAYS_PER_ERA;
  const guint32 quarters_in_century = quarters % MILL_DAYS_PER_ERA | 3;
  const guint32 year = 100 * century + quarters_in_century / 1461;
  const guint32 day_of_year = quarters_in_century % 1461 / 4;

  /* From March on, each five months have 153 days. */
  const guint32 month = (5 * day_of_year + 2) / 153;

  return (MillCivilDate){
    .year = 400 * n_eras + year + (month >= 10),
    .month = month >= 10 ? month - 9 : month + 3,
    .day = day_of_year - (153 * month + 2) / 5 + 1,
  };
}

/* The year has at most 15 digits. A day past the end of its month runs on into the next. */
static inline gint64
mill_calendar_get_days (MillCivilDate date)
{
  gint64 year;
  const gint64 n_eras = mill_divide_down (date.year - (date.month <= 2), 400, &year);
  const gint64 month = date.month <= 2 ? date.month + 9 : date.month - 3;

  return n_eras * MILL_DAYS_PER_ERA + year * 365 + year / 4 - year / 100 + (153 * month + 2) / 5
         + date.day - 1 - MILL_DAYS_BEFORE_EPOCH;
}

/* @n_places is 3, 6 or 9. */
static inline gint64
mill_get_ticks_per_second (int n_places)
{
  return n_places == 3 ? 1000 : n_places == 6 ? 1000000 : 1000000000;
}

/* Splits @ticks into whole seconds, which it returns, and the ticks after them. Each divisor is a
 * constant, which the compiler turns into a multiplication. */
static inline gint64
mill_split_ticks (gint64 ticks, int n_places, gint64 *fraction)
{
  if (n_places == 3)
    return mill_divide_down (ticks, 1000, fraction);
  if (n_places == 6)
    return mill_divide_down (ticks, 1000000, fraction);
  return mill_divide_down (ticks, 1000000000, fraction);
}

G_END_DECLS
