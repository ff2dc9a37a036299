#include "config.h"

#include "mill-zone.h"

#include <glib/gi18n-lib.h>

#include "mill-calendar.h"
#include "mill-error.h"
#include "mill-message.h"

#define SECONDS_PER_ERA ((gint64) MILL_DAYS_PER_ERA * MILL_SECONDS_PER_DAY)

/* GLib applies a zone's rule for summer time only up to the year 2999. A later instant takes the
 * offset of the same date in the era from 2370 to 2770. No zone has a change before 1570. */
#define FIRST_SECOND (-SECONDS_PER_ERA)
#define END_SECOND (2 * SECONDS_PER_ERA)

/* The start of summer time in 1996. */
#define IRISH_RULE_START 828234000

/* The instants from @start to before @end, which have one offset. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint32 offset_seconds;
  const char *abbreviation;
} Span;

/* For each thread, a table from a zone to the spans met so far, in order. GLib walks through all of
 * a zone's changes for each instant. */
static GPrivate known_spans = G_PRIVATE_INIT ((GDestroyNotify) g_hash_table_unref);

/* `+2`, `+02:00`, `UTC+0200` or `GMT+2`. The sign is ISO 8601's and Java's, east being positive:
 * GLib would read the last two the other way round, as POSIX does. */
static GTimeZone *
new_fixed_zone (const char *name)
{
  g_autoptr (GRegex) regex = g_regex_new ("^(?:UTC|GMT)?([-+])([01]?[0-9])(?::?([0-5][0-9]))?$",
                                          G_REGEX_CASELESS, 0, NULL);
  g_auto (GStrv) parts = g_regex_split (regex, name, 0);

  if (g_strv_length (parts) < 4)
    return NULL;

  const gint64 minutes
      = 60 * g_ascii_strtoll (parts[2], NULL, 10) + g_ascii_strtoll (parts[3], NULL, 10);

  return g_time_zone_new_offset ((gint32) (*parts[1] == '-' ? -60 * minutes : 60 * minutes));
}

/* GLib also takes a file's path, the machine's `localtime`, and a POSIX rule such as `CET+1`, which
 * means an hour west. */
static gboolean
is_database_name (const char *name)
{
  return g_regex_match_simple ("^([A-Z][A-Za-z_-]*(/[A-Za-z0-9_+-]+)*|[A-Z]ST[0-9][A-Z]DT|GMT0)$",
                               name, 0, 0);
}

GTimeZone *
mill_zone_new (const char *name, GError **error)
{
  GTimeZone *zone = NULL;

  if (name == NULL || *name == '\0' || g_ascii_strcasecmp (name, "UTC") == 0
      || g_ascii_strcasecmp (name, "Z") == 0)
    return g_time_zone_new_utc ();
  if (g_str_is_ascii (name))
    zone = is_database_name (name) ? g_time_zone_new_identifier (name) : new_fixed_zone (name);
  if (zone == NULL)
    {
      g_autofree char *quoted = mill_message_quote (name, -1);

      g_set_error (
          error, MILL_ERROR, MILL_ERROR_SETTINGS,
          _ ("%s is not a time zone; give a name such as Europe/Berlin or UTC, or an offset such as +02:00"),
          quoted);
    }
  return zone;
}

gboolean
mill_zone_is_utc (GTimeZone *zone)
{
  const char *name = zone != NULL ? g_time_zone_get_identifier (zone) : "UTC";

  return strcmp (name, "UTC") == 0 || strcmp (name, "Etc/UTC") == 0;
}

static GArray *
get_spans (GTimeZone *zone)
{
  GHashTable *table = g_private_get (&known_spans);

  if (table == NULL)
    {
      table = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) g_time_zone_unref,
                                     (GDestroyNotify) g_array_unref);
      g_private_set (&known_spans, table);
    }

  GArray *spans = g_hash_table_lookup (table, zone);

  if (spans == NULL)
    {
      spans = g_array_new (FALSE, FALSE, sizeof (Span));
      g_hash_table_insert (table, g_time_zone_ref (zone), spans);
    }
  return spans;
}

/* The first instant from @low to @high that lies in @interval or a later one, or else @high. */
static gint64
find_interval_start (GTimeZone *zone, int interval, gint64 low, gint64 high)
{
  while (low < high)
    {
      const gint64 middle = low + (high - low) / 2;

      if (g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, middle) >= interval)
        high = middle;
      else
        low = middle + 1;
    }
  return low;
}

static Span
ask_for_span (GTimeZone *zone, gint64 seconds)
{
  const int interval = g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, seconds);

  return (Span){
    .start = find_interval_start (zone, interval, FIRST_SECOND, seconds),
    .end = find_interval_start (zone, interval + 1, seconds, END_SECOND),
    .offset_seconds = g_time_zone_get_offset (zone, interval),
    .abbreviation = g_time_zone_get_abbreviation (zone, interval),
  };
}

/* Ireland's rule makes winter the exception, with an offset of 0, which GLib takes for a missing
 * one and replaces by two hours. This is the same rule with summer as the exception. */
static GTimeZone *
get_irish_rule (void)
{
  static GTimeZone *rule;

  if (g_once_init_enter (&rule))
    g_once_init_leave (&rule, g_time_zone_new_identifier ("GMT0IST,M3.5.0/1,M10.5.0"));
  return rule;
}

static Span
find_span (GTimeZone *zone, gint64 seconds)
{
  const char *const irish_names[] = { "Europe/Dublin", "Eire", NULL };

  if (seconds >= IRISH_RULE_START
      && g_strv_contains (irish_names, g_time_zone_get_identifier (zone)))
    return ask_for_span (get_irish_rule (), seconds);
  return ask_for_span (zone, seconds);
}

static const Span *
get_span (GTimeZone *zone, gint64 epoch_seconds)
{
  const gint64 seconds = epoch_seconds < END_SECOND
                             ? MAX (epoch_seconds, FIRST_SECOND)
                             : SECONDS_PER_ERA + epoch_seconds % SECONDS_PER_ERA;
  GArray *spans = get_spans (zone);
  const Span *known = (gconstpointer) spans->data;
  guint low = 0;

  /* Finds the first span that ends later, with no branch on the data. */
  for (guint n_left = spans->len; n_left > 0; n_left /= 2)
    low += known[low + n_left / 2].end <= seconds ? (n_left + 1) / 2 : 0;
  if (low < spans->len && known[low].start <= seconds)
    return &known[low];

  const Span span = find_span (zone, seconds);

  g_array_insert_val (spans, low, span);
  return &g_array_index (spans, Span, low);
}

gint32
mill_zone_get_offset_seconds (GTimeZone *zone, gint64 epoch_seconds)
{
  return zone == NULL ? 0 : get_span (zone, epoch_seconds)->offset_seconds;
}

const char *
mill_zone_get_abbreviation (GTimeZone *zone, gint64 epoch_seconds)
{
  return zone == NULL ? "UTC" : get_span (zone, epoch_seconds)->abbreviation;
}

gboolean
mill_zone_find_instant (GTimeZone *zone, gint64 wall_seconds, gint64 *epoch_seconds)
{
  /* No offset is as long as a day, and no zone changes twice in two days. */
  const gint32 before = mill_zone_get_offset_seconds (zone, wall_seconds - MILL_SECONDS_PER_DAY);
  const gint32 after = mill_zone_get_offset_seconds (zone, wall_seconds + MILL_SECONDS_PER_DAY);

  *epoch_seconds = wall_seconds - after;
  if (before == after || mill_zone_get_offset_seconds (zone, *epoch_seconds) == after)
    return TRUE;
  *epoch_seconds = wall_seconds - before;
  return mill_zone_get_offset_seconds (zone, *epoch_seconds) == before;
}
