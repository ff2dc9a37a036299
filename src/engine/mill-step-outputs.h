#pragma once

#include "mill-step.h"

G_BEGIN_DECLS

/* What a source with checkpoints can ask about the steps that write its rows. */

/* Whether its rows lead to a step that writes, by hops that are not error hops. Never so in a
 * preview. */
MILL_INTERNAL gboolean mill_step_leads_to_output (MillStep *self);

/* Says that this run of the source has nothing to acknowledge, so nobody is warned if a later step
 * stops taking its rows. */
MILL_INTERNAL void mill_step_forgo_acknowledging (MillStep *self);

/* A numbered file that such a step has published, in this run or an earlier one, or NULL. */
MILL_INTERNAL char *mill_step_dup_published_file (MillStep *self);

/* From @produce, when no rows are coming: hands on what is on its way to standard output, a pipe or
 * a device, where a reader is waiting. It publishes and acknowledges nothing. */
MILL_INTERNAL gboolean mill_step_flush_streams (MillStep *self, GError **error);

G_END_DECLS
