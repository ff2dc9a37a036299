#pragma once

#include "mill-graph.h"
#include "mill-job.h"

G_BEGIN_DECLS

/* One step while a dialog edits it, in a private copy of its transformation. Widgets change the
 * properties of the step, and ask the runner about the result. */
#define MILL_TYPE_EDITED_STEP (mill_edited_step_get_type ())
MILL_INTERNAL
G_DECLARE_FINAL_TYPE (MillEditedStep, mill_edited_step, MILL, EDITED_STEP, GObject)

/* What the job of a query hands to its MillJobDone. */
typedef struct
{
  MillTable *table;
  /* One to a line. */
  GString *warnings;
} MillAnswer;

/* Fails if the step's plugin is missing. */
MILL_INTERNAL MillEditedStep *
mill_edited_step_new (const MillTransformation *graph, const char *name, GError **error);

MILL_INTERNAL MillStep *mill_edited_step_get_step (MillEditedStep *self);
MILL_INTERNAL MillNode *mill_edited_step_get_node (MillEditedStep *self);

/* Why some saved settings could not be taken, one to a line. They are at their defaults. */
MILL_INTERNAL const char *mill_edited_step_get_load_problems (MillEditedStep *self);

/* NULL if the step has no such setting. */
MILL_INTERNAL const MillSetting *mill_edited_step_find_setting (MillEditedStep *self,
                                                                const char *name);

/* Translates a text of the step's declaration. With no edited step, it is one of the designer's
 * own. */
MILL_INTERNAL const char *mill_edited_step_translate (MillEditedStep *self, const char *text);

/* What the user sees for the choice @word of @setting. Any other text is returned as it is. */
MILL_INTERNAL const char *mill_edited_step_get_choice_label (MillEditedStep *self,
                                                             const MillSetting *setting,
                                                             const char *word);

/* The variables that a value of @setting can use, as a table of `name` and `detail`: the
 * parameters, and whatever the handlers of `list-variables` add to it. That signal has the setting
 * and the table. */
MillTable *mill_edited_step_list_variables (MillEditedStep *self, const MillSetting *setting);

/* The transformation with the settings as they are now. */
MILL_INTERNAL MillTransformation *mill_edited_step_dup_graph (MillEditedStep *self);

/* Where relative locations start. */
MILL_INTERNAL GFile *mill_edited_step_dup_folder (MillEditedStep *self);

/* The steps that hops lead to from this one. */
MILL_INTERNAL char **mill_edited_step_dup_targets (MillEditedStep *self);

MILL_INTERNAL void
mill_edited_step_query (MillEditedStep *self, MillJob *job, const char *name, const char *argument);

/* Asks for the names of the incoming fields. The answer's table has the column `name`. */
MILL_INTERNAL void mill_edited_step_query_input (MillEditedStep *self, MillJob *job);

/* A MillWarningFunc that adds a line to the GString @lines. */
MILL_INTERNAL void mill_collect_warning (const char *step, const char *message, gpointer lines);

/* Puts the dialogs' labels into what a run of @graph has reported. @warnings may be NULL. */
MILL_INTERNAL void mill_reword (const MillTransformation *graph, GString *warnings, GError **error);

G_END_DECLS
