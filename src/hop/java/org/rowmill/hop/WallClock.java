package org.rowmill.hop;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.TimeZone;

/**
 * Finds the milliseconds that Hop shows as a given date and time. Avro's calendar is Gregorian for
 * all years. Hop's is that of {@link java.util.Date}: in the JVM's zone, and Julian before 1582.
 */
final class WallClock {
  private static final long DAY = 86_400_000;
  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long LAST_JULIAN_DAY = LocalDate.of(1582, 10, 4).toEpochDay();

  /** Further back, the Julian date of the same name would not fit a long. */
  private static final long FIRST_MILLIS = Long.MIN_VALUE / 100 * 99;

  private final TimeZone zone = TimeZone.getDefault();

  /** The first moment of a day, which is after midnight where the clocks skip that. */
  long ofDay(long day) {
    long midnight = toHopDay(day) * DAY;
    long millis = subtractOffset(midnight);
    if (millis + zone.getOffset(millis) >= midnight + DAY) {
      throw missing("Value.SkippedByZone", LocalDate.ofEpochDay(day));
    }
    return millis;
  }

  /** A reading of a clock, given as if it were in UTC. */
  long ofLocal(long local) {
    long reading = toHopCalendar(local);
    long millis = subtractOffset(reading);
    if (millis + zone.getOffset(millis) != reading) {
      throw missing(
          "Value.SkippedByZone",
          LocalDateTime.ofInstant(Instant.ofEpochMilli(local), ZoneOffset.UTC));
    }
    return millis;
  }

  /** An instant stays itself, except that one before 1582 moves by the days that keep its date. */
  long ofInstant(long millis) {
    if (millis >= (FIRST_GREGORIAN_DAY + 1) * DAY || millis < FIRST_MILLIS) {
      return millis;
    }
    int offset = zone.getOffset(millis);
    return toHopCalendar(millis + offset) - offset;
  }

  private long toHopCalendar(long local) {
    if (local >= FIRST_GREGORIAN_DAY * DAY || local < FIRST_MILLIS) {
      return local;
    }
    return toHopDay(Math.floorDiv(local, DAY)) * DAY + Math.floorMod(local, DAY);
  }

  private long toHopDay(long day) {
    if (day >= FIRST_GREGORIAN_DAY) {
      return day;
    }
    LocalDate date = LocalDate.ofEpochDay(day);
    if (day > LAST_JULIAN_DAY) {
      throw missing("Value.SkippedByCalendar", date);
    }
    // The calendars agree in the third century, and part by a day in three of four others.
    long year = date.getYear() - (date.getMonthValue() <= 2 ? 1 : 0);
    return day + Math.floorDiv(year, 100) - Math.floorDiv(year, 400) - 2;
  }

  /** For a reading that the clocks skip, this gives a moment after the gap. */
  private long subtractOffset(long reading) {
    int guess = zone.getOffset(reading - zone.getRawOffset());
    int offset = zone.getOffset(reading - guess);
    if (offset == guess || zone.getOffset(reading - offset) == offset) {
      return reading - offset;
    }
    return reading - Math.min(guess, offset);
  }

  private DateTimeException missing(String key, Object value) {
    return new DateTimeException(Messages.get(key, value, zone.getID()));
  }
}
