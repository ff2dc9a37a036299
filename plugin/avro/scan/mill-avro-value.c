#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-calendar.h"
#include "mill-avro-value.h"
#include "mill-avro-wire.h"
#include "mill-calendar.h"
#include "mill-limits.h"
#include "mill-moment.h"
#include "mill-text.h"
#include "mill-utf8.h"
#include "mill-zone.h"

const guint8 *
mill_avro_value_take_bytes (const MillAvroType *type, const guint8 **cursor, gsize *size_bytes)
{
  if (type->wire != MILL_AVRO_FIXED)
    return mill_avro_take_bytes (cursor, size_bytes);
  *size_bytes = type->size_bytes;
  *cursor += type->size_bytes;
  return *cursor - type->size_bytes;
}

double
mill_avro_value_take_real (const MillAvroType *type, const guint8 **cursor)
{
  double wide;
  float narrow;

  if (type->wire == MILL_AVRO_DOUBLE)
    {
      memcpy (&wide, *cursor, sizeof wide);
      *cursor += sizeof wide;
      return wide;
    }
  if (type->wire == MILL_AVRO_FLOAT)
    {
      memcpy (&narrow, *cursor, sizeof narrow);
      *cursor += sizeof narrow;
      return narrow;
    }

  const gint64 integer = mill_avro_take_long (cursor);
  return type->kind == MILL_AVRO_FLOAT ? (double) (float) integer : (double) integer;
}

void
mill_avro_value_take_members (const MillAvroType *type, const guint8 **cursor, gint64 members[3])
{
  members[0] = members[1] = members[2] = 0;
  for (guint i = 0; i < type->n_members; i++)
    {
      const char initial = type->fields[i].name[0];

      /* subsecNanos and offsetSecs; any other member is the first. */
      members[initial == 's' ? 1 : initial == 'o' ? 2 : 0] = mill_avro_take_long (cursor);
    }
}

static const char *
set_decimal (MillDecimal *decimal, const guint8 *bytes, gsize size_bytes, gint64 scale)
{
  /* A fixed pads with the sign. */
  while (size_bytes > 1 && bytes[0] == (bytes[1] & 0x80 ? 0xff : 0))
    bytes++, size_bytes--;

  /* A byte holds 2.41 digits. */
  if (size_bytes > MILL_LIMIT_DECIMAL_DIGITS * 100 / 241 || scale > MILL_LIMIT_DECIMAL_DIGITS
      || scale < -MILL_LIMIT_DECIMAL_DIGITS)
    return _ ("a decimal has more digits than the limit of 200,000");
  mill_decimal_set_bytes (decimal, bytes, size_bytes, (int) scale);
  return NULL;
}

G_STATIC_ASSERT (MILL_LIMIT_DECIMAL_DIGITS == 200000);

/* Its bytes hold the unscaled value as Avro bytes, and then the scale as an Avro int. */
static const char *
set_big_decimal (MillDecimal *decimal, const guint8 *at, gsize size_bytes)
{
  const guint8 *const end = at + size_bytes;
  gint64 length, scale;

  if (mill_avro_read_long (&at, end, &length) == MILL_AVRO_WIRE_OK && length >= 0
      && length < end - at)
    {
      const guint8 *after = at + length;

      if (mill_avro_read_long (&after, end, &scale) == MILL_AVRO_WIRE_OK && after == end)
        return set_decimal (decimal, at, (gsize) length, scale);
    }
  return _ ("the bytes of a big-decimal are not a value followed by a scale");
}

/* A record of an int, which is the scale, and of bytes. */
static const char *
take_decimal_record (const MillAvroType *type, const guint8 **cursor, MillDecimal *decimal)
{
  const gboolean is_scale_first = type->fields[0].type->kind == MILL_AVRO_INT;
  const gint64 first = is_scale_first ? mill_avro_take_long (cursor) : 0;
  gsize size_bytes;
  const guint8 *bytes = mill_avro_take_bytes (cursor, &size_bytes);

  return set_decimal (decimal, bytes, size_bytes,
                      is_scale_first ? first : mill_avro_take_long (cursor));
}

const char *
mill_avro_value_take_decimal (const MillAvroType *type, const guint8 **cursor, MillDecimal *decimal)
{
  gsize size_bytes;

  if (type->logical == MILL_AVRO_PLAIN)
    {
      mill_decimal_set_integer (decimal, mill_avro_take_long (cursor));
      return NULL;
    }
  if (type->kind == MILL_AVRO_RECORD)
    return take_decimal_record (type, cursor, decimal);

  const guint8 *bytes = mill_avro_value_take_bytes (type, cursor, &size_bytes);
  return type->logical == MILL_AVRO_DECIMAL ? set_decimal (decimal, bytes, size_bytes, type->scale)
                                            : set_big_decimal (decimal, bytes, size_bytes);
}

static const char *
append_decimal (const MillAvroType *type, const guint8 **cursor, MillBuffer *out)
{
  g_auto (MillDecimal) decimal = { 0 };
  const char *fault = mill_avro_value_take_decimal (type, cursor, &decimal);

  if (!fault)
    mill_decimal_append_text (&decimal, out);
  return fault;
}

static void
append_uuid (MillBuffer *out, const guint8 *bytes)
{
  guint8 *to = mill_buffer_reserve (out, 36);

  for (guint i = 0; i < 16; i++)
    {
      if (i == 4 || i == 6 || i == 8 || i == 10)
        *to++ = '-';
      *to++ = "0123456789abcdef"[bytes[i] >> 4];
      *to++ = "0123456789abcdef"[bytes[i] & 15];
    }
  mill_buffer_set_end (out, to);
}

/* Months, days and milliseconds do not convert into each other, so all three always stand. */
static void
append_duration (MillBuffer *out, const guint8 *bytes)
{
  guint32 parts[3];
  char text[48];

  memcpy (parts, bytes, sizeof parts);
  g_snprintf (text, sizeof text, "P%uM%uDT%u.%03uS", parts[0], parts[1], parts[2] / 1000,
              parts[2] % 1000);
  mill_buffer_append_text (out, text);
}

/* Inside JSON text the offset has no column of its own, so a timestamp that has one is written in
 * that offset, and else in the zone's. */
static const char *
append_datarush_timestamp (MillBuffer *out, const gint64 members[3], GTimeZone *zone)
{
  const gint64 offset = members[2] ? members[2] : mill_zone_get_offset_seconds (zone, members[0]);
  const gint64 below_millis = (members[1] % 1000000 + 1000000) % 1000000;
  gint64 millis;
  char text[8];

  if (__builtin_mul_overflow (members[0], 1000, &millis)
      || __builtin_add_overflow (millis, offset * 1000 + (members[1] - below_millis) / 1000000,
                                 &millis))
    return _ ("a timestamp is out of range");

  mill_text_append_timestamp (out, millis, 3, NULL);
  g_snprintf (text, sizeof text, "%06d", (int) below_millis);
  mill_buffer_append_text (out, text);
  if (offset != 0 || !mill_zone_is_utc (zone))
    mill_text_append_offset (out, (gint32) offset);
  return NULL;
}

static const char *
take_timestamp_text (const MillAvroType *type, const guint8 **cursor, int n_places, gint64 *ticks)
{
  const gint64 per_second = mill_get_ticks_per_second (n_places);
  const gint64 tick_nanoseconds = mill_get_ticks_per_second (9) / per_second;
  gsize size_bytes;
  const guint8 *text = mill_avro_take_bytes (cursor, &size_bytes);
  MillMoment moment;

  if (!mill_utf8_is_valid (text, size_bytes)
      || mill_moment_parse (&moment,
                            (MillScan){ (const char *) text, (const char *) text + size_bytes },
                            MILL_ROW_TIMESTAMP)
             != MILL_OUTCOME_DONE)
    return _ ("it is not a timestamp in ISO 8601; the type String keeps its text");
  if (moment.nanosecond % tick_nanoseconds != 0)
    return _ (
        "it has more than six places; the type Timestamp with the mask epoch-nanos keeps nine, and String its text");
  if (type->logical != MILL_AVRO_TIMESTAMP && moment.offset_seconds != 0)
    return _ (
        "it has an offset, which a local timestamp would lose; the type String keeps its text");

  const __int128 wide
      = (__int128) (mill_moment_get_wall_seconds (&moment) - moment.offset_seconds) * per_second
        + moment.nanosecond / tick_nanoseconds;

  *ticks = (gint64) wide;
  return wide == *ticks ? NULL : _ ("a timestamp is out of range");
}

const char *
mill_avro_value_take_ticks (const MillAvroType *type,
                            const guint8 **cursor,
                            GTimeZone *zone,
                            int n_text_places,
                            gint64 *ticks)
{
  if (type->kind == MILL_AVRO_STRING)
    return take_timestamp_text (type, cursor, n_text_places, ticks);
  *ticks = mill_avro_take_long (cursor);
  return type->calendar ? mill_avro_calendar_correct (type, zone, ticks) : NULL;
}

static const char *
append_temporal (const MillAvroType *type, const guint8 **cursor, GTimeZone *zone, MillBuffer *out)
{
  const char *fault;
  gint64 members[3];

  if (type->kind == MILL_AVRO_RECORD)
    mill_avro_value_take_members (type, cursor, members);
  else if ((fault = mill_avro_value_take_ticks (type, cursor, zone, type->scale, members)))
    return fault;

  if (type->logical == MILL_AVRO_DATE)
    mill_text_append_date (out, members[0]);
  else if (type->logical == MILL_AVRO_TIME)
    mill_text_append_time (out, members[0], type->scale);
  else if (type->kind == MILL_AVRO_RECORD)
    return append_datarush_timestamp (out, members, zone);
  else
    mill_text_append_timestamp (out, members[0], type->scale,
                                type->logical == MILL_AVRO_TIMESTAMP ? zone : NULL);
  return NULL;
}

const char *
mill_avro_value_append_text (const MillAvroType *type,
                             const guint8 **cursor,
                             GTimeZone *zone,
                             MillBuffer *out)
{
  gsize size_bytes;

  if (type->logical >= MILL_AVRO_DATE)
    return append_temporal (type, cursor, zone, out);
  if (type->logical == MILL_AVRO_DECIMAL || type->logical == MILL_AVRO_BIG_DECIMAL)
    return append_decimal (type, cursor, out);

  const guint8 *bytes = mill_avro_value_take_bytes (type, cursor, &size_bytes);
  if (type->logical == MILL_AVRO_UUID)
    append_uuid (out, bytes);
  else
    append_duration (out, bytes);
  return NULL;
}

const char *
mill_avro_value_append_key (const MillAvroType *type,
                            const guint8 **cursor,
                            GTimeZone *zone,
                            MillBuffer *out)
{
  const gboolean is_text = type->kind == MILL_AVRO_STRING || type->logical == MILL_AVRO_TEXT;
  gsize size_bytes;

  if (!is_text && type->logical != MILL_AVRO_PLAIN)
    return mill_avro_value_append_text (type, cursor, zone, out);
  if (type->kind == MILL_AVRO_BOOLEAN)
    mill_buffer_append_text (out, *(*cursor)++ ? "true" : "false");
  else if (type->kind <= MILL_AVRO_LONG)
    mill_text_append_integer (out, mill_avro_take_long (cursor));
  else if (type->kind == MILL_AVRO_FLOAT)
    mill_text_append_float (out, (float) mill_avro_value_take_real (type, cursor));
  else if (type->kind == MILL_AVRO_DOUBLE)
    mill_text_append_double (out, mill_avro_value_take_real (type, cursor));
  else if (type->kind == MILL_AVRO_ENUM)
    mill_buffer_append_text (out, type->symbols[mill_avro_take_long (cursor)]);
  else
    {
      const guint8 *bytes = mill_avro_value_take_bytes (type, cursor, &size_bytes);

      if (is_text)
        mill_buffer_append (out, bytes, size_bytes);
      else
        mill_text_append_base64 (out, bytes, size_bytes);
    }
  return NULL;
}
