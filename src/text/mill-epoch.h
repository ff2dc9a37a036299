#pragma once

#include "mill-decimal.h"

G_BEGIN_DECLS

/* Dates, times and timestamps as counts: since 1970 or, for a Time, since midnight. */

typedef enum
{
  MILL_EPOCH_NONE,
  MILL_EPOCH_DAYS,
  MILL_EPOCH_SECONDS,
  MILL_EPOCH_MILLIS,
  MILL_EPOCH_MICROS,
  MILL_EPOCH_NANOS,
} MillEpochUnit;

/* The unit that a mask such as `epoch-micros` names. @mask may be NULL. */
MillEpochUnit mill_epoch_unit_find (const char *mask);
const char *mill_epoch_unit_get_mask (MillEpochUnit unit);

/* Whether @count stands for a time in the years 1 to 9999. */
gboolean mill_epoch_is_plausible (gint64 count, MillEpochUnit unit);

/* Appends what @count stands for to a Date, Time or Timestamp column, if it fits. @zone says which
 * day an instant belongs to. Afterwards @count is spent. */
MillOutcome mill_epoch_store (MillDecimal *count,
                              MillEpochUnit unit,
                              const MillField *field,
                              GTimeZone *zone,
                              MillColumn *column);

/* The other way: the whole units in @value of @field. */
MillOutcome mill_epoch_count (gint64 value,
                              const MillField *field,
                              MillEpochUnit unit,
                              GTimeZone *zone,
                              gint64 *count);

/* Appends @ticks of @n_places to a Time or Timestamp column, in its own unit. */
MillOutcome mill_epoch_store_ticks (MillColumn *column, gint64 ticks, int n_places);

G_END_DECLS
