#pragma once

#include "mill-edited-step.h"
#include "mill-line.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* Edits the MillTable in its `table` property. Blank lines are no part of that table.
 * `edited::COLUMN` has the MillLine in which the user has changed that cell. `refuses-fill::COLUMN`
 * returns TRUE for a MillLine that is to be left out when that cell is set in all selected lines.
 */
#define MILL_TYPE_TABLE_EDITOR (mill_table_editor_get_type ())
MILL_INTERNAL
G_DECLARE_FINAL_TYPE (MillTableEditor, mill_table_editor, MILL, TABLE_EDITOR, GtkBox)

/* Call once. If @setting is one of the step of @edited, which may be NULL, the editor follows it.
 */
MILL_INTERNAL void mill_table_editor_set_up (MillTableEditor *self,
                                             const MillSetting *setting,
                                             MillEditedStep *edited);

/* What to say while there are no lines. */
MILL_INTERNAL void mill_table_editor_set_placeholder (MillTableEditor *self, const char *text);

/* NULL if the column is not shown. */
MILL_INTERNAL GtkColumnViewColumn *mill_table_editor_get_column (MillTableEditor *self,
                                                                 const char *name);

/* Adds those lines of @table that are not there already, and scrolls to them. */
MILL_INTERNAL void mill_table_editor_add (MillTableEditor *self, const MillTable *table);

/* Blank lines count here. */
MILL_INTERNAL guint mill_table_editor_get_n_lines (MillTableEditor *self);
MILL_INTERNAL MillLine *mill_table_editor_get_line (MillTableEditor *self, guint position);

/* Call after changing the values of lines. Those changes are then one step to undo. */
MILL_INTERNAL void mill_table_editor_commit (MillTableEditor *self);

/* Shows the column @from of @remarks in the cells of @column. @remarks has a line for each of the
 * table's, or is NULL to clear them. */
MILL_INTERNAL void mill_table_editor_annotate (MillTableEditor *self,
                                               const char *column,
                                               MillCellPart part,
                                               const MillTable *remarks,
                                               const char *from);

G_END_DECLS
