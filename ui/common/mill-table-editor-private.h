#pragma once

#include "mill-notice.h"
#include "mill-table-editor.h"

G_BEGIN_DECLS

struct _MillTableEditor
{
  GtkBox parent_instance;

  MillNotice *notice;
  GtkWidget *scroller;
  GtkColumnView *view;
  GtkLabel *placeholder;
  GtkLabel *count;
  GtkWidget *waiting;
  GtkWidget *get_fields;
  GtkPopover *menu;
  GMenu *fill_menu;

  const MillSetting *setting;
  MillEditedStep *edited;
  /* The MillSetting of each column that is shown. */
  GPtrArray *columns;
  GListStore *lines;
  GtkSelectionModel *selection;

  /* The line that has the keyboard, and the one from which Shift selects. */
  guint cursor;
  guint anchor;
  /* The line on which a drag began, or GTK_INVALID_LIST_POSITION. */
  guint pressed;

  /* A MillTable, with its blank lines, for each state that undo and redo can reach. */
  GPtrArray *history;
  guint present;
  /* The cell that is being typed in. All its changes are one step to undo. */
  gconstpointer typed_line;
  const MillSetting *typed_column;

  MillJob *job;
  /* The answer to Get fields, while the user is asked what to do with it. */
  MillTable *found;
  /* The lines are just as Get fields left them, so it may replace them without asking. */
  gboolean is_as_found;
};

/* mill-table-editor.c */

MillLine *mill_table_editor_new_line (MillTableEditor *self, const MillTable *table, guint index);
MillTable *mill_table_editor_dup_table (MillTableEditor *self, gboolean with_blank_lines);

/* Changes a cell as the user would, and leaves the commit to the caller. */
void mill_table_editor_set_cell (MillTableEditor *self,
                                 MillLine *line,
                                 const MillSetting *column,
                                 const char *text);

/* Sets that cell in each selected line that takes it, and commits. */
void mill_table_editor_fill (MillTableEditor *self, const MillSetting *column, const char *text);

/* Tells the owner and the controls that the lines have changed. */
void mill_table_editor_announce (MillTableEditor *self);

/* mill-table-history.c */

void mill_table_history_class_init (GtkWidgetClass *widget_class);
void mill_table_history_reset (MillTableEditor *self);

/* Adds the present lines as a state, or with @amends puts them in the place of the last. */
void mill_table_history_record (MillTableEditor *self, gboolean amends);

/* mill-table-input.c: the pointer, the keys and the selection. */

void mill_table_input_init (MillTableEditor *self);

/* Selects these lines, and scrolls to them. */
void mill_table_editor_select (MillTableEditor *self, guint first, guint n_lines);

/* Gives the keyboard to a cell, or to the line's number if @column is NULL. */
void mill_table_editor_focus (MillTableEditor *self, guint position, const MillSetting *column);
void mill_table_editor_follow_focus (gpointer self, guint position);

/* The column whose cell has the keyboard, or NULL. */
const MillSetting *mill_table_editor_get_focus_column (MillTableEditor *self);

/* mill-table-actions.c: what is done to the selected lines. */

void mill_table_actions_class_init (GtkWidgetClass *widget_class);
void mill_table_actions_update (MillTableEditor *self);
void mill_table_actions_add_column (MillTableEditor *self, const MillSetting *column);

/* mill-table-clipboard.c */

void mill_table_clipboard_class_init (GtkWidgetClass *widget_class);

G_END_DECLS
