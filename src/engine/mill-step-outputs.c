#include "config.h"

#include "mill-step-outputs.h"

#include "mill-output.h"
#include "mill-run-private.h"

static gboolean
is_output (const MillStage *stage)
{
  return stage->step && stage->run->mode == MILL_MODE_EXECUTE
         && (mill_step_get_info (stage->step)->flags & MILL_STEP_WRITES);
}

/* Empty if the output writes to no location. */
static const char *
get_location (const MillStage *output)
{
  for (const MillSetting *setting = mill_step_get_info (output->step)->settings;
       setting && setting->name; setting++)
    if (setting->kind == MILL_SETTING_TEXT && (setting->flags & MILL_SETTING_OUTPUT_LOCATION))
      return MILL_SETTING_VALUE (char *, output->step, setting);
  return "";
}

/* The outputs among @start and the stages after it. */
static GPtrArray *
list_outputs (MillStage *start, gboolean follows_error_hops)
{
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);
  GPtrArray *outputs = g_ptr_array_new ();

  g_hash_table_add (reached, start);
  for (guint i = 0; i < start->run->order->len; i++)
    {
      MillStage *stage = start->run->order->pdata[i];

      if (!g_hash_table_contains (reached, stage))
        continue;
      if (is_output (stage))
        g_ptr_array_add (outputs, stage);
      for (guint j = 0; j < stage->outputs->len; j++)
        g_hash_table_add (reached, ((MillLink *) stage->outputs->pdata[j])->to);
      if (follows_error_hops && stage->error_link)
        g_hash_table_add (reached, stage->error_link->to);
    }
  return outputs;
}

gboolean
mill_step_leads_to_output (MillStep *self)
{
  g_autoptr (GPtrArray) outputs = list_outputs (mill_step_get_stage (self), FALSE);

  return outputs->len > 0;
}

void
mill_step_forgo_acknowledging (MillStep *self)
{
  mill_step_get_stage (self)->has_lost_rows = TRUE;
}

char *
mill_step_dup_published_file (MillStep *self)
{
  g_autoptr (GPtrArray) outputs = list_outputs (mill_step_get_stage (self), FALSE);
  char *path = NULL;

  for (guint i = 0; !path && i < outputs->len; i++)
    {
      const char *location = get_location (outputs->pdata[i]);

      if (*location && !mill_output_location_is_stream (location))
        path = mill_output_dup_last_numbered (location);
    }
  return path;
}

gboolean
mill_stage_feeds_stream (MillStage *stage)
{
  g_autoptr (GPtrArray) outputs = list_outputs (stage, TRUE);

  if (is_output (stage))
    return mill_output_location_is_stream (get_location (stage));
  for (guint i = 0; i < outputs->len; i++)
    if (mill_output_location_is_stream (get_location (outputs->pdata[i])))
      return TRUE;
  return FALSE;
}
