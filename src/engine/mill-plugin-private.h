#pragma once

#include "mill-plugin.h"

G_BEGIN_DECLS

/* Whether a manifest says that a build may lack the step @id. mill_plugin_new_step() then fails
 * with a message on how to get it. */
MILL_INTERNAL gboolean mill_plugin_is_optional_step (const char *id);

G_END_DECLS
