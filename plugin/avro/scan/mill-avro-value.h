#pragma once

#include "mill-avro-schema.h"
#include "mill-decimal.h"

G_BEGIN_DECLS

/* Reads single values from checked bytes, and moves the cursor past them. A function that returns
 * a string returns NULL, or says why the value has no reading. */

/* Of a bytes, string or fixed. */
const guint8 *
mill_avro_value_take_bytes (const MillAvroType *type, const guint8 **cursor, gsize *size_bytes);

/* Of a float or double, also one that is promoted. */
double mill_avro_value_take_real (const MillAvroType *type, const guint8 **cursor);

/* The members of one of DataRush's records, in the order of mill_avro_get_datarush_members(). */
void
mill_avro_value_take_members (const MillAvroType *type, const guint8 **cursor, gint64 members[3]);

/* Of a plain int or long, or of any kind of decimal. */
const char *mill_avro_value_take_decimal (const MillAvroType *type,
                                          const guint8 **cursor,
                                          MillDecimal *decimal);

/* Of an int or long that is a date, time or timestamp, corrected for its calendar. Or of a string
 * that is a timestamp, in ticks of @n_text_places. @zone is the run's. */
const char *mill_avro_value_take_ticks (const MillAvroType *type,
                                        const guint8 **cursor,
                                        GTimeZone *zone,
                                        int n_text_places,
                                        gint64 *ticks);

/* The default text of a value whose logical type is neither PLAIN nor TEXT, nor a uuid in a string.
 */
const char *mill_avro_value_append_text (const MillAvroType *type,
                                         const guint8 **cursor,
                                         GTimeZone *zone,
                                         MillBuffer *out);

/* The default text of any single value, as the key of an array that stands for a map. */
const char *mill_avro_value_append_key (const MillAvroType *type,
                                        const guint8 **cursor,
                                        GTimeZone *zone,
                                        MillBuffer *out);

G_END_DECLS
