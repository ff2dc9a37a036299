#pragma once

#include "mill-graph.h"
#include "mill-run.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* A step on the canvas: a square tile at the top, with its name and row counts under it. */
#define MILL_TYPE_STEP_VIEW (mill_step_view_get_type ())
G_DECLARE_FINAL_TYPE (MillStepView, mill_step_view, MILL, STEP_VIEW, GtkWidget)

#define MILL_TILE_SIZE 52
#define MILL_STEP_VIEW_WIDTH 124

typedef enum
{
  MILL_RUN_STATE_NONE,
  MILL_RUN_STATE_RUNNING,
  MILL_RUN_STATE_FINISHED,
  MILL_RUN_STATE_STOPPED,
  MILL_RUN_STATE_FAILED,
} MillRunState;

void mill_step_view_show_node (MillStepView *self, const MillNode *node);

/* Marks the step for what is wrong with its settings. @problem may be NULL. */
void mill_step_view_show_problem (MillStepView *self, const char *problem);
const char *mill_step_view_get_name (MillStepView *self);

/* @run may be NULL. */
void mill_step_view_show_run (MillStepView *self, MillRun *run, MillRunState state);

/* The step's own icon if the theme or the designer has it, or else a general one. */
const char *mill_step_view_get_icon_name (const MillStepInfo *info);

G_END_DECLS
