#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* Edits a list setting as its `items` property, an entry for each. Empty entries do not count. */
#define MILL_TYPE_LIST_EDITOR (mill_list_editor_get_type ())
G_DECLARE_FINAL_TYPE (MillListEditor, mill_list_editor, MILL, LIST_EDITOR, GtkBox)

GtkWidget *mill_list_editor_new (const MillSetting *setting, MillEditedStep *edited);

G_END_DECLS
