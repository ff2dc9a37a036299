#pragma once

#include "mill-printer.h"

G_BEGIN_DECLS

/* Prints the values of a field of any type as JSON. One thread uses it at a time. */
typedef struct _MillJsonPrinter MillJsonPrinter;

MILL_INTERNAL MillJsonPrinter *
mill_json_printer_new (const MillField *field, GTimeZone *zone, GError **error);
MILL_INTERNAL void mill_json_printer_free (MillJsonPrinter *printer);

/* Names and scales can make text outgrow its column without bound. So a printer gives up, inside a
 * value, once its buffer has more than this, which is also more than any column takes. */
#define MILL_JSON_PRINTER_MOST_BYTES G_MAXINT32

/* The row may be null. */
MILL_INTERNAL void mill_json_printer_append (MillJsonPrinter *printer,
                                             const MillColumn *column,
                                             gsize row,
                                             MillBuffer *out);

/* The text of a row that is not null, for a cell: the same, but a Union's single value has no
 * quotes. */
void mill_json_printer_append_cell (MillJsonPrinter *printer,
                                    const MillColumn *column,
                                    gsize row,
                                    MillBuffer *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillJsonPrinter, mill_json_printer_free)

G_END_DECLS
