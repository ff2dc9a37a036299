#pragma once

#include "mill-notation.h"

G_BEGIN_DECLS

/* Memory that is kept from one value to the next. All zeros is empty. */
typedef struct
{
  MillNumeral numeral;
  MillDecimal decimal;
} MillParseScratch;

/* Appends the value that @text stands for to a @column of the notation's field, which is no String,
 * and a Binary only with a mask. Blank text is null, or no bytes. On failure it appends nothing. */
MillOutcome mill_parse_value (const MillNotation *notation,
                              MillScan text,
                              MillParseScratch *scratch,
                              MillColumn *column);

G_END_DECLS
