#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* Edits one value as its `text` property, with the help that its setting calls for: Browse, or a
 * list of fields, steps, masks or choices. */
#define MILL_TYPE_VALUE_EDITOR (mill_value_editor_get_type ())
MILL_INTERNAL
G_DECLARE_FINAL_TYPE (MillValueEditor, mill_value_editor, MILL, VALUE_EDITOR, GtkBox)

/* A longer note is cut. */
#define MILL_NOTE_CHARS 16

/* @edited may be NULL if the setting has no flags. A cell is the compact form, for a table. */
MillValueEditor *
mill_value_editor_new (const MillSetting *setting, MillEditedStep *edited, gboolean is_cell);

const char *mill_value_editor_get_text (MillValueEditor *self);
void mill_value_editor_set_text (MillValueEditor *self, const char *text);

/* What an empty value stands for, a few words beside the value, and why the value is wrong. Each
 * may be empty. */
void mill_value_editor_set_remarks (MillValueEditor *self,
                                    const char *placeholder,
                                    const char *note,
                                    const char *error);

/* Whether the list of variables is open, and needs the arrow keys. */
gboolean mill_value_editor_is_completing (MillValueEditor *self);

/* Narrows the masks on offer to those for the row type of this name. */
void mill_value_editor_set_row_type (MillValueEditor *self, const char *name);

G_END_DECLS
