#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

/* The default text of single values, appended to @out. No locale applies. */

MILL_INTERNAL void mill_text_append_integer (MillBuffer *out, gint64 value);

/* The shortest digits that read back, always with a point or an exponent; or `NaN`, `Infinity` or
 * `-Infinity`. Sizes under 0.0001 or from 1e+16 on have the exponent. */
MILL_INTERNAL void mill_text_append_double (MillBuffer *out, double value);
MILL_INTERNAL void mill_text_append_float (MillBuffer *out, float value);

/* The words of a DECIMAL128 or DECIMAL256 value, lowest first, divided by ten to the @scale. */
MILL_INTERNAL void
mill_text_append_decimal_words (MillBuffer *out, const guint64 *words, gsize n_words, int scale);

/* Divides the digits from @start to @end by ten to the @scale, and returns their new end. There is
 * room for that. */
guint8 *mill_text_place_point (guint8 *start, guint8 *end, int scale);

/* These take any value. @n_places is 3, 6 or 9, and is also the unit of @ticks. A year outside
 * 0 to 9999 has a sign, and a time outside the day has a sign or more than 23 hours. */
MILL_INTERNAL void mill_text_append_date (MillBuffer *out, gint64 epoch_days);
MILL_INTERNAL void mill_text_append_time (MillBuffer *out, gint64 ticks, int n_places);

/* @zone is NULL for a local timestamp. Outside UTC, the offset follows. */
MILL_INTERNAL void
mill_text_append_timestamp (MillBuffer *out, gint64 ticks, int n_places, GTimeZone *zone);

/* `+02:00`, with seconds if it has any. */
MILL_INTERNAL void mill_text_append_offset (MillBuffer *out, gint32 offset_seconds);

MILL_INTERNAL void mill_text_append_base64 (MillBuffer *out, const guint8 *bytes, gsize size_bytes);
void mill_text_append_hex (MillBuffer *out, const guint8 *bytes, gsize size_bytes);

/* Valid UTF-8 as a JSON string, with its quotes. */
MILL_INTERNAL void
mill_text_append_json_string (MillBuffer *out, const guint8 *text, gsize size_bytes);

G_END_DECLS
