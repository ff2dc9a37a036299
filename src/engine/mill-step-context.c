/* What a step can ask of its run. */

#include "config.h"

#include "mill-location.h"
#include "mill-run-private.h"

static MillStage *
require_stage (MillStep *self)
{
  MillStage *stage = mill_step_get_stage (self);

  if (!stage)
    g_error ("a step of type %s is not in a run", mill_step_get_info (self)->id);
  return stage;
}

const char *
mill_step_get_name (MillStep *self)
{
  return require_stage (self)->node->name;
}

gboolean
mill_step_has_input (MillStep *self)
{
  return require_stage (self)->inputs->len > 0;
}

gboolean
mill_step_has_error_hop (MillStep *self)
{
  return require_stage (self)->error_link != NULL;
}

gboolean
mill_step_is_preview (MillStep *self)
{
  return require_stage (self)->run->mode != MILL_MODE_EXECUTE;
}

guint
mill_step_get_n_threads (MillStep *self)
{
  return require_stage (self)->run->n_threads;
}

GTimeZone *
mill_step_get_timezone (MillStep *self)
{
  return require_stage (self)->run->zone;
}

const char *
mill_step_get_variable (MillStep *self, const char *name)
{
  const MillStage *stage = require_stage (self);

  return mill_variables_get (stage->run->variables, stage->node->name, name);
}

char *
mill_step_resolve_location (MillStep *self, const char *location)
{
  MillStage *stage = require_stage (self);
  char *resolved = mill_location_resolve (location, stage->run->folder);

  mill_stage_check_input (stage, resolved);
  return resolved;
}

void
mill_step_announce_checkpoints (MillStep *self)
{
  require_stage (self)->run->has_checkpoints = TRUE;
}

gboolean
mill_step_has_checkpoints (MillStep *self)
{
  return require_stage (self)->run->has_checkpoints;
}

gboolean
mill_step_should_finish (MillStep *self)
{
  return require_stage (self)->run->should_finish;
}

void
mill_step_set_progress (MillStep *self, gint64 done_bytes, gint64 total_bytes)
{
  require_stage (self)->progress
      = total_bytes > 0 ? CLAMP ((double) done_bytes / (double) total_bytes, 0, 1) : -1;
}
