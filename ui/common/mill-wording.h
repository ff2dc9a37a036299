#pragma once

#include "mill-graph.h"

G_BEGIN_DECLS

/* Messages name settings and choices as files and commands spell them. These functions put the
 * labels of the dialogs in their place. They recognise a name:
 *
 * - in backticks, or before its flag in brackets, such as `schema (--schema)`;
 * - with a hyphen in it, outside quotes and file names;
 * - at the start, before a colon, as is a table's column after its line. */

/* @info may be NULL. */
MILL_INTERNAL char *mill_wording_for_step (const MillStepInfo *info, const char *message);

/* For each line of @text that starts with the name of a step of @graph. */
MILL_INTERNAL char *mill_wording_for_graph (const MillTransformation *graph, const char *text);

/* The translated label of the choice @word, or else @word itself. */
MILL_INTERNAL const char *
mill_wording_get_choice_label (const char *domain, const MillSetting *setting, const char *word);

G_END_DECLS
