#pragma once

#include "mill-notation.h"

G_BEGIN_DECLS

/* Appends the value that @text stands for to a @column of the notation's field, which is neither
 * String nor Binary. Blank text is null. On failure it appends nothing. */
MillOutcome mill_parse_value (const MillNotation *notation,
                              MillScan text,
                              MillNumeral *scratch,
                              MillColumn *column);

G_END_DECLS
