#pragma once

#include "mill-batch.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* The rows of a batch as a list model, and their text. The items are empty: a position is a row. */
#define MILL_TYPE_ROWS (mill_rows_get_type ())
G_DECLARE_FINAL_TYPE (MillRows, mill_rows, MILL, ROWS, GObject)

/* Shows at most @max_rows of @batch. Any thread may call this. */
MillRows *mill_rows_new (MillBatch *batch, gsize max_rows, const char *timezone, GError **error);

const MillLayout *mill_rows_get_layout (MillRows *self);
gboolean mill_rows_has_more (MillRows *self);

/* The whole text of a value, or NULL for a null. */
char *mill_rows_dup_value (MillRows *self, guint row, guint column);

/* The same on one line, with control characters escaped, and cut where it is very long. */
char *mill_rows_dup_label (MillRows *self, guint row, guint column);

/* Whether the cell has values inside it, which the second function shows as a tree. */
gboolean mill_rows_is_nested (MillRows *self, guint row, guint column);
void mill_rows_open (MillRows *self, guint row, guint column, GtkWidget *view);

/* The header and the @selected rows, or all if that is empty, to paste into a spreadsheet. */
char *mill_rows_dup_tab_separated (MillRows *self, GtkBitset *selected);

/* A column for a view of these rows. Each cell has its position in the data `row` and `column`. */
GtkColumnViewColumn *mill_rows_new_view_column (MillRows *self, guint column, GtkWidget *view);

G_END_DECLS
