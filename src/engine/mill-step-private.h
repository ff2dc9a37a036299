#pragma once

#include "mill-step-settings.h"

G_BEGIN_DECLS

typedef struct _MillStage MillStage;

/* The member of @step that holds a setting. */
#define MILL_SETTING_VALUE(type, step, setting) G_STRUCT_MEMBER (type, step, (setting)->offset)

/* The step's place in a run, or NULL while it is only being edited. */
MillStage *mill_step_get_stage (MillStep *self);
void mill_step_set_stage (MillStep *self, MillStage *stage);

/* Reads a boolean, an integer or the index of a choice. */
gboolean
mill_setting_parse (const MillSetting *setting, const char *text, gint64 *value, GError **error);

/* The default of a setting of those kinds. */
gint64 mill_setting_get_initial (const MillSetting *setting);
gint64 mill_setting_get_maximum (const MillSetting *setting);

/* Puts the number of a table's line, counted from 0, before an error. Returns FALSE. */
gboolean mill_fail_at_line (GError **error, guint line);

G_END_DECLS
