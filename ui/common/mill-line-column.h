#pragma once

#include "mill-edited-step.h"
#include "mill-line.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* The columns of a view of MillLine items. */

/* Who hears of what the user does in a cell. It is for @edited to change the line. */
typedef struct
{
  gpointer self;
  void (*edited) (gpointer self, guint position, const MillSetting *column, const char *text);
  void (*focused) (gpointer self, guint position);
} MillCellOwner;

/* Edits the cells of @setting. With none it numbers the lines, and a number takes the keyboard on
 * behalf of its whole line. */
GtkColumnViewColumn *mill_line_column_new (const MillSetting *setting,
                                           MillEditedStep *edited,
                                           const MillCellOwner *owner);

/* Numbers the rows of any model. */
GtkColumnViewColumn *mill_line_column_new_numbers (void);

/* Widens @column to hold the longest of its texts in @lines. */
void
mill_line_column_fit (GtkColumnViewColumn *column, const MillSetting *setting, GListModel *lines);

/* The line that @widget is a part of, or GTK_INVALID_LIST_POSITION. @column gets NULL for a line's
 * number. Each may be NULL. */
guint mill_line_column_locate (GtkWidget *widget, const MillSetting **column);

G_END_DECLS
