#pragma once

#include "mill-edited-step.h"
#include "mill-line.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* The columns of a view of MillLine items. */

typedef void (*MillCellFunc) (gpointer owner, MillLine *line, const char *column);

GtkColumnViewColumn *mill_line_column_new_numbers (void);

/* Edits the cells of @setting, and calls @on_edit with @owner after each change. */
GtkColumnViewColumn *mill_line_column_new (const MillSetting *setting,
                                           MillEditedStep *edited,
                                           gboolean is_first,
                                           MillCellFunc on_edit,
                                           gpointer owner);

G_END_DECLS
