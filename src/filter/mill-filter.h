#pragma once

#include "mill-condition.h"

G_BEGIN_DECLS

/* Conditions and the logic between them, which pick rows. One thread uses it at a time. */
typedef struct _MillFilter MillFilter;

/* In the order of their binding, loosest first. */
typedef enum
{
  MILL_LOGIC_OR = 1,
  MILL_LOGIC_XOR,
  MILL_LOGIC_AND,
  MILL_LOGIC_NOT,
  /* Stands for a condition in a list of operators. */
  MILL_LOGIC_CONDITION,
} MillLogic;

MILL_INTERNAL MillFilter *mill_filter_new (void);
MILL_INTERNAL void mill_filter_free (MillFilter *filter);

/* A filter is built in postfix order. It takes @condition, and puts @place before its errors. */
MILL_INTERNAL void
mill_filter_add_condition (MillFilter *filter, MillCondition *condition, const char *place);
MILL_INTERNAL void mill_filter_add_logic (MillFilter *filter, MillLogic logic);

/* Tests the first @n_rows of @columns. Puts those that may be true in @rows, in order, and returns
 * their number, or -1 after an error. @rows has room for all. */
MILL_INTERNAL gssize mill_filter_select (MillFilter *filter,
                                         MillColumn *const *columns,
                                         gsize n_rows,
                                         guint32 *rows,
                                         GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillFilter, mill_filter_free)

G_END_DECLS
