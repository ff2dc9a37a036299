#pragma once

#include "mill-moment.h"

G_BEGIN_DECLS

/* A pattern of Java's SimpleDateFormat, with English names and the weeks of the United States. `S`
 * stands for a place of the second, not for a count of milliseconds. */
typedef struct _MillDateMask MillDateMask;

MillDateMask *mill_date_mask_new (const char *pattern, GError **error);
void mill_date_mask_free (MillDateMask *mask);

/* @zone, which may be NULL, gives the letters for `z`. */
void mill_date_mask_print (const MillDateMask *mask,
                           const MillMoment *moment,
                           GTimeZone *zone,
                           MillBuffer *out);

/* Reads all of @text, which is trimmed. Each part has to be true of the result. */
gboolean
mill_date_mask_parse (const MillDateMask *mask, MillScan text, GTimeZone *zone, MillMoment *moment);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillDateMask, mill_date_mask_free)

G_END_DECLS
