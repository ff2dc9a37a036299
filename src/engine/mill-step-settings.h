#pragma once

#include <json-glib/json-glib.h>

#include "mill-step.h"

G_BEGIN_DECLS

/* A step's settings as text and as saved JSON. Errors are MILL_ERROR_SETTINGS and name the
 * setting. */

/* The one of @settings (or of a table's columns) that is called @name, or NULL. */
MILL_INTERNAL const MillSetting *
mill_setting_find (const MillSetting *settings, const char *name, GError **error);

/* Whether @text may be saved or shown as a secret's value: it is `${NAME}`, or two of those around
 * a colon. */
MILL_INTERNAL gboolean mill_setting_is_reference (const char *text);

/* Whether a table's @column holds a secret in the line whose first cell is @name. */
MILL_INTERNAL gboolean mill_setting_is_secret_line (const MillSetting *column, const char *name);

/* The part of @text, a value or a list's item, that is a secret; or NULL. */
MILL_INTERNAL const char *mill_setting_find_secret (const MillSetting *setting, const char *text);

/* The one spelling of a cell's value: @text itself or a static string. NULL if it is no value of
 * that column. */
MILL_INTERNAL const char *
mill_setting_spell_cell (const MillSetting *column, const char *text, GError **error);

/* Sets a setting that is not a table from text as on a command line. A list gets one more item. */
MILL_INTERNAL gboolean mill_step_set_from_text (MillStep *step,
                                                const char *name,
                                                const char *text,
                                                GError **error);

/* A list is an array of strings, and a table an array of objects without their empty cells. An
 * unknown member is an error that suggests the nearest. */
MILL_INTERNAL gboolean mill_step_load_settings (MillStep *step,
                                                JsonObject *settings,
                                                GError **error);

/* The settings that differ from their defaults, in declared order. */
MILL_INTERNAL JsonObject *mill_step_save_settings (MillStep *step);

G_END_DECLS
