#pragma once

#include "mill-edited-step.h"
#include "mill-ui.h"

G_BEGIN_DECLS

/* The list of variables that opens under an entry while `${` is being completed in it. The
 * keyboard stays in the entry. */
#define MILL_TYPE_COMPLETION (mill_completion_get_type ())
G_DECLARE_FINAL_TYPE (MillCompletion, mill_completion, MILL, COMPLETION, GtkPopover)

/* The caller gives it a parent that holds @entry. */
MillCompletion *mill_completion_new (GtkEntry *entry);

/* Shows those of @variables, a table of `name` and `detail`, that fit what stands before the
 * cursor, or hides if none does. */
void mill_completion_update (MillCompletion *self, const MillTable *variables);

G_END_DECLS
