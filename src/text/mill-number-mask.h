#pragma once

#include "mill-numeral.h"

G_BEGIN_DECLS

/* A pattern of Java's DecimalFormat, with its symbols. One thread uses it at a time. */
typedef struct _MillNumberMask MillNumberMask;

MillNumberMask *mill_number_mask_new (const char *pattern,
                                      const char *point,
                                      const char *separator,
                                      const char *currency,
                                      GError **error);
void mill_number_mask_free (MillNumberMask *mask);

/* Each of these appends a number as the mask has it, rounded half to even. */

/* @text is the default text of an Integer or BigNumber, and is not in @out. */
void mill_number_mask_print_decimal (MillNumberMask *mask, MillScan text, MillBuffer *out);
void mill_number_mask_print_double (MillNumberMask *mask, double value, MillBuffer *out);

/* Reads all of @text, which is trimmed. As in Java, it may have any number of digits and places. */
gboolean mill_number_mask_parse (const MillNumberMask *mask, MillScan text, MillNumeral *numeral);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillNumberMask, mill_number_mask_free)

G_END_DECLS
