#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* Changes to a transformation that only an editor needs. */

/* Steps are placed on a grid of this size. */
#define MILL_GRID 8

/* NULL if the step's plugin is missing. */
const MillStepInfo *mill_edit_find_info (const char *step_id);

/* Keeps the step on the canvas. */
void mill_edit_place (MillNode *node, int x, int y);

/* Adds a step called @name, with a number if that is taken, in the first free place to the right
 * of @beside. With no @beside, it goes to the right of the last step. */
MillNode *mill_edit_add_step (MillTransformation *graph,
                              const char *step_id,
                              const char *name,
                              const MillNode *beside);

/* Puts @step into the hop from @from to @to. Fails, saying why, and leaves @graph half changed. */
gboolean mill_edit_insert_step (MillTransformation *graph,
                                const char *step,
                                const char *from,
                                const char *to,
                                GError **error);

/* Leaves only the steps, the hops and the parameters that the steps use. */
void mill_edit_drop_unused (MillTransformation *graph);

/* Moves the steps and hops of @part to the end of @graph, under unused names and in a free place,
 * with the parameters that @graph lacks. */
void mill_edit_merge (MillTransformation *graph, MillTransformation *part);

/* Makes the positions of a file fit to show: one that was written by hand has none. Those that it
 * has are multiplied by @spread. */
void mill_edit_arrange (MillTransformation *graph, double spread);

/* Gives @graph a new path, and rewrites its relative locations to name the same files from there.
 * Adds a line to @doubts, which may be NULL, for each that it cannot judge. Returns whether the
 * folder is another. */
gboolean mill_edit_relocate (MillTransformation *graph, const char *path, GString *doubts);

G_END_DECLS
