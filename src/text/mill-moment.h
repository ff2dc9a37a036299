#pragma once

#include "mill-column.h"
#include "mill-outcome.h"
#include "mill-scan.h"

G_BEGIN_DECLS

/* What a calendar and a clock show: a Date, a Time or a Timestamp on its way to or from text or
 * another of the three. All zeros is the start of 1970-01-01. */
typedef struct
{
  gint64 epoch_days;
  gint32 second_of_day;
  gint32 nanosecond;
  gboolean has_time;
  /* With an offset from UTC it is an instant, whatever the zone. */
  gboolean has_offset;
  gint32 offset_seconds;
} MillMoment;

/* The digits that a year may have: those of the last Timestamp. */
#define MILL_YEAR_DIGITS 9

/* What @value of @field shows in @zone. Fails for a Time outside the day. */
gboolean
mill_moment_load (MillMoment *moment, const MillField *field, gint64 value, GTimeZone *zone);

/* Appends it to a Date, Time or Timestamp column, if it fits. Only an instant heeds the offset or,
 * failing that, @zone. */
MillOutcome mill_moment_store (const MillMoment *moment,
                               const MillField *field,
                               GTimeZone *zone,
                               MillColumn *column);

/* Reads all of @text as the default text or ISO 8601. A date must be there, unless @type is Time.
 */
MILL_INTERNAL MillOutcome mill_moment_parse (MillMoment *moment, MillScan text, MillRowType type);

/* Takes `Z`, `UTC` or `GMT`, or `+2`, `+02`, `+0200`, `+02:00` or `+00:53:28`, also after `UTC` or
 * `GMT`. */
gboolean mill_moment_take_offset (MillMoment *moment, MillScan *text);

/* Takes from one to @most_digits places of a second, up to nine. */
gboolean mill_moment_take_fraction (MillMoment *moment, MillScan *text, int most_digits);

static inline gint64
mill_moment_get_wall_seconds (const MillMoment *moment)
{
  return moment->epoch_days * 86400 + moment->second_of_day;
}

G_END_DECLS
