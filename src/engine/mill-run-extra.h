#pragma once

#include "mill-run.h"
#include "mill-step.h"

G_BEGIN_DECLS

/* What Rowmill's own programs can ask of a run, beyond the installed interface. */

/* Gives the function of mill_run_set_warning_func() only what the default one gets: a step's first
 * and last few warnings, and a count of the rest. */
MILL_INTERNAL void mill_run_cap_warnings (MillRun *run);

/* Of the step's further warnings, only @n_warnings are reported, and the rest are counted. -1 gives
 * it the run's own rule again. */
MILL_INTERNAL void mill_step_limit_warnings (MillStep *step, gint64 n_warnings);

/* After a run: whether a parameter has that name, or a step asked for the variable. */
MILL_INTERNAL gboolean mill_run_uses_variable (MillRun *run, const char *name);

/* Takes @step, which runs in the place of one made from the node @name. */
MILL_INTERNAL void mill_run_set_step (MillRun *run, const char *name, MillStep *step);

/* `${NAME}` is only text in each setting of that name, or in all if @setting is NULL. */
MILL_INTERNAL void mill_run_keep_literal (MillRun *run, const char *setting);

/* Errors do not start with the name of the step at fault. */
MILL_INTERNAL void mill_run_hide_step_names (MillRun *run);

/* In the place of running: checks the settings of every step that would run, with no I/O, and
 * tells @func what is wrong with each that fails. */
MILL_INTERNAL void mill_run_check_steps (MillRun *run, MillWarningFunc func, gpointer user_data);

G_END_DECLS
