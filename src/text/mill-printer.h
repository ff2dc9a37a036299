#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* Gives the text of a field's values: by its mask, or the default text of its type. That of a
 * nested value is JSON, and that of a Union is its live value's. One thread
 * uses it at a time. */
typedef struct _MillPrinter MillPrinter;

/* Copies what it needs of @field. Fails with MILL_ERROR_SETTINGS on a bad mask or zone. */
MILL_INTERNAL MillPrinter *
mill_printer_new (const MillField *field, GTimeZone *zone, GError **error);
MILL_INTERNAL void mill_printer_free (MillPrinter *printer);

/* Appends the text of a row that is not null. */
MILL_INTERNAL void
mill_printer_append (MillPrinter *printer, const MillColumn *column, gsize row, MillBuffer *out);

/* Whether the text follows from the storage alone: no mask, symbol or zone changes it, and times
 * have all their places. */
gboolean mill_printer_is_plain (const MillPrinter *printer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillPrinter, mill_printer_free)

G_END_DECLS
