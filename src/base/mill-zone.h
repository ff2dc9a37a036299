#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

/* A zone from a name such as `Europe/Berlin`, `UTC` or `+02:00`. NULL or empty is UTC. Fails with
 * MILL_ERROR_SETTINGS. */
MILL_INTERNAL GTimeZone *mill_zone_new (const char *name, GError **error);

/* What the clocks of @zone add to UTC at an instant of any year. @zone may be NULL for UTC. */
MILL_INTERNAL gint32 mill_zone_get_offset_seconds (GTimeZone *zone, gint64 epoch_seconds);

/* Such as `CEST`, or `+03` where the zone has no letters for it. It lasts as long as @zone. */
MILL_INTERNAL const char *mill_zone_get_abbreviation (GTimeZone *zone, gint64 epoch_seconds);

/* Finds the instant at which the clocks of @zone show @wall_seconds: the later one if they show it
 * twice. If they skip it, returns FALSE, with the instant at which they would have shown it had
 * they not been put forward. */
MILL_INTERNAL gboolean mill_zone_find_instant (GTimeZone *zone,
                                               gint64 wall_seconds,
                                               gint64 *epoch_seconds);

/* Whether it is UTC by name, or NULL. */
MILL_INTERNAL gboolean mill_zone_is_utc (GTimeZone *zone);

G_END_DECLS
