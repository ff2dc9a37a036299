/* The default text of dates, times and timestamps. */

#include "config.h"

#include "mill-text.h"

#include "mill-text-write.h"
#include "mill-zone.h"

#define LONGEST_TEXT_BYTES 48

void
mill_text_append_date (MillBuffer *out, gint64 epoch_days)
{
  mill_buffer_set_end (
      out, mill_text_write_date (mill_buffer_reserve (out, LONGEST_TEXT_BYTES), epoch_days));
}

void
mill_text_append_time (MillBuffer *out, gint64 ticks, int n_places)
{
  const guint64 hundred_hours = 100 * 3600;
  guint8 *end = mill_buffer_reserve (out, LONGEST_TEXT_BYTES);
  gint64 fraction;
  guint64 seconds = (guint64) mill_split_ticks (ticks, n_places, &fraction);

  if (G_UNLIKELY (ticks < 0))
    {
      *end++ = '-';
      seconds = -seconds - (fraction != 0);
      fraction = fraction != 0 ? mill_get_ticks_per_second (n_places) - fraction : 0;
    }
  if (G_UNLIKELY (seconds >= hundred_hours))
    {
      end = mill_digits_write (end, seconds / hundred_hours);
      seconds %= hundred_hours;
    }
  end = mill_text_write_time (end, (guint32) seconds, (guint32) fraction, n_places);
  mill_buffer_set_end (out, end);
}

void
mill_text_append_timestamp (MillBuffer *out, gint64 ticks, int n_places, GTimeZone *zone)
{
  gint64 fraction;
  gint64 second_of_day;
  const gint64 seconds = mill_split_ticks (ticks, n_places, &fraction);
  const gboolean has_offset = !mill_zone_is_utc (zone);
  const gint32 offset_seconds = has_offset ? mill_zone_get_offset_seconds (zone, seconds) : 0;
  const gint64 days
      = mill_divide_down (seconds + offset_seconds, MILL_SECONDS_PER_DAY, &second_of_day);
  guint8 *end = mill_text_write_date (mill_buffer_reserve (out, LONGEST_TEXT_BYTES), days);

  *end++ = ' ';
  mill_buffer_set_end (
      out, mill_text_write_time (end, (guint32) second_of_day, (guint32) fraction, n_places));
  if (has_offset)
    mill_text_append_offset (out, offset_seconds);
}

void
mill_text_append_offset (MillBuffer *out, gint32 offset_seconds)
{
  const guint32 size = (guint32) ABS ((gint64) offset_seconds);
  guint8 *end = mill_buffer_reserve (out, LONGEST_TEXT_BYTES);

  *end++ = offset_seconds < 0 ? '-' : '+';
  if (size < 10 * 3600)
    *end++ = '0';
  end = mill_text_write_two_pairs (mill_digits_write (end, size / 3600), size / 60 % 60, size % 60,
                                   ':');
  mill_buffer_set_end (out, size % 60 != 0 ? end : end - 3);
}
