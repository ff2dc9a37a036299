#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

/* How a file's dates and timestamps differ from the specification's. Its header says so. */
struct _MillAvroCalendar
{
  /* Days before 1582-10-15 have the dates of the Julian calendar. */
  gboolean is_julian;
  /* A timestamp stands for what the clocks of the zone showed, and not for an instant. */
  gboolean is_wall_clock;
  /* Before 1900 the zone had today's standard offset, as in `java.util.TimeZone`. */
  gboolean has_old_zone_rules;
  /* NULL if the header names none. Then the run's zone stands in. */
  char *zone_name;
  /* NULL also if the name is unknown. */
  GTimeZone *zone;
};

MillAvroCalendar *mill_avro_calendar_copy (const MillAvroCalendar *calendar);
void mill_avro_calendar_free (MillAvroCalendar *calendar);

/* The text, with what tells its calendar from others. */
GBytes *mill_avro_schema_text_new_identity (const MillAvroSchemaText *text);

/* Whether @type is a date or an instant of the specification's whose values it changes. */
gboolean mill_avro_calendar_affects (const MillAvroCalendar *calendar, const MillAvroType *type);

/* The least stored value of @type from which on none is changed, unless it is a wall clock's. */
gint64 mill_avro_calendar_get_first_right (const MillAvroType *type);

/* Turns a stored @value of @type, which has a calendar, into what the specification would store.
 * Returns NULL, or why it cannot. */
const char *
mill_avro_calendar_correct (const MillAvroType *type, GTimeZone *run_zone, gint64 *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroCalendar, mill_avro_calendar_free)

G_END_DECLS
