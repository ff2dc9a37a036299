/* Compiles date masks, and prints with them. */

#include "config.h"

#include "mill-date-mask-private.h"

#include <glib/gi18n-lib.h>

#include "mill-digits.h"
#include "mill-error.h"
#include "mill-message.h"
#include "mill-zone.h"

#define LETTERS "GyYMLwWDdFEuaHkKhmsSzZX"

static MillDatePartKind
get_kind (char letter, int count)
{
  if (strchr ("GEa", letter) != NULL || (letter == 'M' && count >= 3))
    return MILL_PART_NAME;
  if (strchr ("zZX", letter) != NULL)
    return MILL_PART_ZONE;
  return letter == 'S' ? MILL_PART_FRACTION : MILL_PART_NUMBER;
}

static gboolean
has_digits (const MillDatePart *part)
{
  return part->kind == MILL_PART_NUMBER || part->kind == MILL_PART_FRACTION;
}

static void
add_letters (MillDateMask *mask, char letter, int count)
{
  /* English has one form of a month's name. */
  MillDatePart part = { .letter = letter == 'L' ? 'M' : letter, .count = count };

  part.kind = get_kind (part.letter, count);
  if (mask->parts->len > 0)
    {
      MillDatePart *previous = &g_array_index (mask->parts, MillDatePart, mask->parts->len - 1);

      previous->is_before_digits = has_digits (&part);
      part.is_after_digits = has_digits (previous);
    }
  mask->has_era |= letter == 'G';
  mask->has_week |= letter == 'w';
  g_array_append_val (mask->parts, part);
}

/* Returns what is wrong, or NULL. */
static char *
compile (MillDateMask *mask, const char *pattern)
{
  gboolean is_quoted = FALSE;
  gboolean has_letters = FALSE;

  for (const char *next = pattern; *next != '\0';)
    {
      const char c = *next;

      if (c == '\'' && next[1] != '\'')
        {
          is_quoted = !is_quoted;
          next++;
        }
      else if (is_quoted || !g_ascii_isalpha (c))
        {
          g_array_append_vals (mask->parts, &(MillDatePart){ MILL_PART_LITERAL, c }, 1);
          next += c == '\'' ? 2 : 1;
        }
      else
        {
          const int count = (int) strspn (next, (const char[]){ c, '\0' });

          if (strchr (LETTERS, c) == NULL)
            return g_strdup_printf (
                _ ("the letter %c has no meaning; put text in single quotes, as in '%c'"), c, c);
          if (c == 'X' && count > 3)
            return g_strdup (_ ("an offset is X, XX or XXX"));
          if (c == 'S' && count > 9)
            return g_strdup (_ ("a second has nine places at most"));
          add_letters (mask, c, count);
          has_letters = TRUE;
          next += count;
        }
    }
  if (is_quoted)
    return g_strdup (_ ("a quote is not closed"));
  return has_letters ? NULL : g_strdup (_ ("it has no letters such as those of yyyy-MM-dd"));
}

MillDateMask *
mill_date_mask_new (const char *pattern, GError **error)
{
  g_autoptr (MillDateMask) mask = g_new0 (MillDateMask, 1);

  mask->parts = g_array_new (FALSE, FALSE, sizeof (MillDatePart));

  g_autofree char *fault = compile (mask, pattern);

  if (fault != NULL)
    {
      g_autofree char *quoted = mill_message_quote (pattern, -1);

      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS, _ ("%s is not a date mask: %s"), quoted,
                   fault);
      return NULL;
    }
  return g_steal_pointer (&mask);
}

void
mill_date_mask_free (MillDateMask *mask)
{
  g_array_unref (mask->parts);
  g_free (mask);
}

const char *const *
mill_date_mask_get_names (char letter)
{
  static const char *const months[] = {
    "January", "February",  "March",   "April",    "May",      "June", "July",
    "August",  "September", "October", "November", "December", NULL,
  };
  static const char *const days[] = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", NULL,
  };
  static const char *const eras[] = { "BC", "AD", NULL };
  static const char *const halves[] = { "AM", "PM", NULL };

  return letter == 'M' ? months : letter == 'E' ? days : letter == 'G' ? eras : halves;
}

static gint64
get_year_of_era (const MillDateMask *mask, gint64 year)
{
  return mask->has_era && year < 1 ? 1 - year : year;
}

static gint64
get_day_of_year (gint64 epoch_days, gint64 year)
{
  return epoch_days - mill_calendar_get_days ((MillCivilDate){ year, 1, 1 }) + 1;
}

/* The first week of a year or month is the one with its first day, so a week belongs to the year of
 * its Saturday. */
static gint64
get_week_value (const MillDateMask *mask, char letter, gint64 epoch_days, MillCivilDate date)
{
  const gint64 saturday = mill_date_mask_get_sunday (epoch_days) + 6;
  const gint64 week_year = mill_calendar_get_date (saturday).year;

  switch (letter)
    {
    case 'Y':
      return get_year_of_era (mask, week_year);
    case 'w':
      return (get_day_of_year (saturday, week_year) + 6) / 7;
    case 'W':
      return (date.day + saturday - epoch_days + 6) / 7;
    default:
      return (epoch_days - saturday + 12) % 7 + 1;
    }
}

gint64
mill_date_mask_get_value (const MillDateMask *mask,
                          char letter,
                          const MillMoment *moment,
                          MillCivilDate date)
{
  const int hour = moment->second_of_day / 3600;

  switch (letter)
    {
    case 'G':
      return date.year >= 1;
    case 'y':
      return get_year_of_era (mask, date.year);
    case 'M':
      return date.month;
    case 'd':
      return date.day;
    case 'D':
      return get_day_of_year (moment->epoch_days, date.year);
    case 'F':
      return (date.day + 6) / 7;
    case 'a':
      return hour / 12;
    case 'H':
      return hour;
    case 'k':
      return (hour + 23) % 24 + 1;
    case 'K':
      return hour % 12;
    case 'h':
      return (hour + 11) % 12 + 1;
    case 'm':
      return moment->second_of_day / 60 % 60;
    case 's':
      return moment->second_of_day % 60;
    default:
      return get_week_value (mask, letter, moment->epoch_days, date);
    }
}

static void
append_padded (MillBuffer *out, gint64 value, int n_digits)
{
  guint64 magnitude;
  guint8 *start = mill_digits_write_sign (mill_buffer_reserve (out, 24 + (gsize) n_digits), value,
                                          &magnitude);
  int n_zeros = n_digits - 1;

  for (guint64 rest = magnitude; rest >= 10; rest /= 10)
    n_zeros--;
  for (; n_zeros > 0; n_zeros--)
    *start++ = '0';
  mill_buffer_set_end (out, mill_digits_write (start, magnitude));
}

static void
append_number (MillBuffer *out, const MillDatePart *part, gint64 value)
{
  if (part->count == 2 && (part->letter == 'y' || part->letter == 'Y'))
    value = ABS (value) % 100;
  if (part->count == 2 && value >= 0 && value < 100)
    mill_buffer_set_end (
        out, mill_digits_store (mill_buffer_reserve (out, 2), mill_digits_fours[value] >> 16, 2));
  else
    append_padded (out, value, part->count);
}

static void
append_name (MillBuffer *out, const MillDatePart *part, gint64 value)
{
  const char *name = mill_date_mask_get_names (
      part->letter)[value - mill_date_mask_get_first_named (part->letter)];
  const gsize length = strlen (name);

  mill_buffer_append (out, name, part->count < 4 ? MIN (length, 3) : length);
}

static void
append_fraction (MillBuffer *out, const MillDatePart *part, guint32 nanosecond)
{
  guint8 *start = mill_buffer_reserve (out, 9);

  *start = (guint8) ('0' + nanosecond / 100000000);
  mill_digits_write_padded (start + 1, nanosecond % 100000000, 8);
  mill_buffer_set_end (out, start + part->count);
}

static void
append_zone (MillBuffer *out, const MillDatePart *part, const MillMoment *moment, GTimeZone *zone)
{
  const int minutes = ABS (moment->offset_seconds) / 60;

  if (part->letter == 'X' && moment->offset_seconds == 0)
    {
      mill_buffer_append_byte (out, 'Z');
      return;
    }
  if (part->letter == 'z')
    {
      const char *name = mill_zone_get_abbreviation (moment->has_offset ? zone : NULL,
                                                     mill_moment_get_wall_seconds (moment)
                                                         - moment->offset_seconds);

      mill_buffer_append_text (out, g_ascii_isalpha (*name) ? name : "GMT");
      if (g_ascii_isalpha (*name))
        return;
    }

  mill_buffer_append_byte (out, moment->offset_seconds < 0 ? '-' : '+');
  append_padded (out, minutes / 60, 2);
  if (part->letter == 'z' || (part->letter == 'X' && part->count == 3))
    mill_buffer_append_byte (out, ':');
  if (part->letter != 'X' || part->count > 1)
    append_padded (out, minutes % 60, 2);
}

void
mill_date_mask_print (const MillDateMask *mask,
                      const MillMoment *moment,
                      GTimeZone *zone,
                      MillBuffer *out)
{
  const MillCivilDate date = mill_calendar_get_date (moment->epoch_days);

  for (guint i = 0; i < mask->parts->len; i++)
    {
      const MillDatePart *part = &g_array_index (mask->parts, MillDatePart, i);

      if (part->kind == MILL_PART_LITERAL)
        mill_buffer_append_byte (out, (guint8) part->letter);
      else if (part->kind == MILL_PART_NUMBER)
        append_number (out, part, mill_date_mask_get_value (mask, part->letter, moment, date));
      else if (part->kind == MILL_PART_NAME)
        append_name (out, part, mill_date_mask_get_value (mask, part->letter, moment, date));
      else if (part->kind == MILL_PART_FRACTION)
        append_fraction (out, part, (guint32) moment->nanosecond);
      else
        append_zone (out, part, moment, zone);
    }
}
