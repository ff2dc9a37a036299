#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* A row for a preferences group, bound to a setting of the edited step that is not a table. The
 * row's widget name is the setting's. */
GtkWidget *mill_form_new_row (MillEditedStep *edited, const MillSetting *setting);

G_END_DECLS
