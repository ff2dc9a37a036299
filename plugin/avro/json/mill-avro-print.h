#pragma once

#include "mill-avro-schema.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_AVRO_STYLE_NONE,
  /* Values as their columns would show them, and no wrappers around unions. */
  MILL_AVRO_STYLE_PLAIN,
  /* The specification's JSON encoding. */
  MILL_AVRO_STYLE_AVRO,
  /* What Java prints for a record, as Streams' AvroToJSON operator does. */
  MILL_AVRO_STYLE_STREAMS,
} MillAvroStyle;

/* Prints checked bytes as JSON text. One thread uses it at a time. */
typedef struct
{
  MillAvroStyle style;
  GTimeZone *zone;
  /* Bytes of a string that are not UTF-8 become U+FFFD. Else they are a @fault. */
  gboolean replaces_invalid_utf8;
  /* The end of the bytes. */
  const guint8 *end;
  /* These two stay set until the caller resets them. With a @fault, the text is not whole. */
  gboolean has_repaired;
  const char *fault;

  /*< private >*/
  MillBuffer *out;
  MillBuffer positions;
  MillBuffer scratch;
  MillJsonReader json;
  MillBuffer key;
} MillAvroPrinter;

/* Appends the value at @at to @out. @branch_name is NULL, or what the member `@type` of a record
 * shall be in plain style. */
void mill_avro_print (MillAvroPrinter *printer,
                      const MillAvroType *type,
                      const char *branch_name,
                      const guint8 *at,
                      MillBuffer *out);

/* The same for what a path finds after `json()`, but a string has no quotes or escapes. */
void mill_avro_print_embedded (MillAvroPrinter *printer,
                               const MillAvroType *type,
                               const guint8 *at,
                               MillBuffer *out);

void mill_avro_printer_clear (MillAvroPrinter *printer);

G_END_DECLS
