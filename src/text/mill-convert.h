#pragma once

#include "mill-column.h"

G_BEGIN_DECLS

/* Converts values from one field's type and storage to another's. One thread uses it at a time.
 *
 * Text is parsed with the target's mask and symbols, or else the source's, and printed likewise.
 * A pair of types with no sensible conversion is no error here: each of its values fails. */
typedef struct _MillConverter MillConverter;

/* Whether any value of @from can become a @to. */
MILL_INTERNAL gboolean mill_row_type_converts (MillRowType from, MillRowType to);

/* Copies what it needs of the fields. Fails with MILL_ERROR_SETTINGS on a bad mask or zone. */
MILL_INTERNAL MillConverter *
mill_converter_new (const MillField *from, const MillField *to, GTimeZone *zone, GError **error);
MILL_INTERNAL void mill_converter_free (MillConverter *converter);

/* An Integer that the target Number cannot hold then becomes the nearest one, and does not fail. */
MILL_INTERNAL void mill_converter_allow_rounding (MillConverter *converter);

/* Appends each row of @from to @to. A value that does not convert becomes null, and its row in
 * @from is appended to @failed_rows, an array of `guint32`. */
MILL_INTERNAL void mill_converter_append (MillConverter *converter,
                                          const MillColumn *from,
                                          MillColumn *to,
                                          GArray *failed_rows);

/* Says why @row failed, quoting its value: `“31/02/2024” is not a Date of the form dd/MM/yyyy`. */
MILL_INTERNAL char *
mill_converter_explain (MillConverter *converter, const MillColumn *from, gsize row);

/* Whether @row failed as text that does not have the form of the target Date or Timestamp. */
MILL_INTERNAL gboolean mill_converter_is_unmatched_date (MillConverter *converter,
                                                         const MillColumn *from,
                                                         gsize row);

/* @reason, and how to get null in a step that has the setting `field-error`. */
MILL_INTERNAL char *mill_converter_advise_null (const char *reason);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillConverter, mill_converter_free)

G_END_DECLS
