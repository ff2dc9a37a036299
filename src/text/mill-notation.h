#pragma once

#include "mill-date-mask.h"
#include "mill-epoch.h"
#include "mill-number-mask.h"

G_BEGIN_DECLS

typedef enum
{
  /* Prints as base64, and takes text as the bytes that it is. */
  MILL_BYTES_UNMASKED,
  MILL_BYTES_BASE64,
  MILL_BYTES_HEX,
} MillBytesMask;

/* How a field's values are written as text: its mask, symbols and zone, checked and compiled. The
 * printer and the parser each hold one. Of the masks, only the one for the field's type is set. */
typedef struct
{
  MillField *field;
  /* NULL for UTC. */
  GTimeZone *zone;
  /* For numbers with no mask. */
  MillNumeralStyle style;
  MillNumberMask *number_mask;
  MillDateMask *date_mask;
  /* Such a mask says how a count is read or made. The field's values print as with none. */
  MillEpochUnit epoch_unit;
  MillBytesMask bytes_mask;
  /* The words for true and for false. */
  char **words;
} MillNotation;

/* Fills a @notation that is all zeros. It has to be cleared even if this fails. */
gboolean mill_notation_init (MillNotation *notation,
                             const MillField *field,
                             GTimeZone *zone,
                             GError **error);
void mill_notation_clear (MillNotation *notation);

static inline gboolean
mill_row_type_is_numeric (MillRowType type)
{
  return type == MILL_ROW_INTEGER || type == MILL_ROW_NUMBER || type == MILL_ROW_BIG_NUMBER;
}

static inline gboolean
mill_row_type_is_temporal (MillRowType type)
{
  return type == MILL_ROW_DATE || type == MILL_ROW_TIME || type == MILL_ROW_TIMESTAMP;
}

G_END_DECLS
