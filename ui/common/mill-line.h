#pragma once

#include "mill-table.h"

G_BEGIN_DECLS

/* A line of a table that is being edited. It emits `changed`, and `focus` with a MillSetting to ask
 * that cell, or with NULL its number, to take the keyboard. */
#define MILL_TYPE_LINE (mill_line_get_type ())
G_DECLARE_FINAL_TYPE (MillLine, mill_line, MILL, LINE, GObject)

/* The texts of a cell. Only the value is saved; see mill_value_editor_set_remarks(). */
typedef enum
{
  MILL_CELL_VALUE,
  MILL_CELL_PLACEHOLDER,
  MILL_CELL_NOTE,
  MILL_CELL_ERROR,
} MillCellPart;

/* Never NULL. @column is in static memory. */
MILL_INTERNAL const char *mill_line_get (MillLine *self, const char *column, MillCellPart part);

/* Returns whether that changed anything. */
MILL_INTERNAL gboolean mill_line_set (MillLine *self,
                                      const char *column,
                                      MillCellPart part,
                                      const char *text);

gboolean mill_line_is_blank (MillLine *self);

G_END_DECLS
