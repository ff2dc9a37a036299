#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* A row for a preferences group, bound to a setting of the edited step that is not a table. The
 * row's widget name is the setting's. */
GtkWidget *mill_form_new_row (MillEditedStep *edited, const MillSetting *setting);

/* Keeps the property `visible` of @target true only while @setting applies or is set. */
void
mill_form_show_if_applies (MillEditedStep *edited, const MillSetting *setting, gpointer target);

G_END_DECLS
