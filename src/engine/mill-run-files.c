/* The files that a run writes: no output may be an input or another output, and all are published
 * together. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-location.h"
#include "mill-message.h"
#include "mill-run-files.h"
#include "mill-run-private.h"
#include "mill-target.h"

typedef struct
{
  /* NULL where the run's caller writes. */
  MillStage *stage;
  char *location;
  MillTarget *target;
} Writing;

struct _MillRunFiles
{
  GArray *writings;
  /* The outputs that wait for the next checkpoint, and the stage of each. */
  GPtrArray *finished;
  GPtrArray *owners;
};

typedef gboolean (*LocationFunc) (MillStage *stage, const char *location);

static void
clear_writing (gpointer writing)
{
  g_free (((Writing *) writing)->location);
  mill_target_free (((Writing *) writing)->target);
}

static MillRunFiles *
require_files (MillRun *run)
{
  if (run->files != NULL)
    return run->files;
  run->files = g_new (MillRunFiles, 1);
  run->files->writings = g_array_new (FALSE, FALSE, sizeof (Writing));
  g_array_set_clear_func (run->files->writings, clear_writing);
  run->files->finished = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_output_free);
  run->files->owners = g_ptr_array_new ();
  return run->files;
}

/* Returns FALSE if outputs can share @location. */
static gboolean
add_writing (MillRun *run, MillStage *stage, const char *location)
{
  MillTarget *target = mill_target_new (location);
  const Writing writing = { stage, target != NULL ? g_strdup (location) : NULL, target };

  if (target != NULL)
    g_array_append_val (require_files (run)->writings, writing);
  return target != NULL;
}

void
mill_run_reserve_output (MillRun *run, const char *location)
{
  g_return_if_fail (!run->has_begun);

  add_writing (run, NULL, location);
}

void
mill_run_files_free (MillRunFiles *files)
{
  g_array_unref (files->writings);
  g_ptr_array_unref (files->finished);
  g_ptr_array_unref (files->owners);
  g_free (files);
}

static char *
quote_location (const char *location)
{
  g_autofree char *name = g_str_equal (location, "-") ? g_strdup (_ ("standard output"))
                                                      : mill_location_dup_display_name (location);

  return mill_message_escape (name, -1);
}

G_GNUC_PRINTF (3, 4)
static gboolean
refuse (MillRun *run, const Writing *output, const char *format, ...)
{
  g_autofree char *name = quote_location (output->location);
  GError *error;
  va_list arguments;

  va_start (arguments, format);
  error = g_error_new_valist (MILL_ERROR, MILL_ERROR_SETTINGS, format, arguments);
  va_end (arguments);
  mill_fail_at (&error, name);
  return mill_run_fail (run, output->stage, error);
}

static gboolean
add_output (MillStage *stage, const char *location)
{
  GArray *writings = stage->run->files->writings;

  if (!add_writing (stage->run, stage, location))
    return TRUE;

  const Writing *added = &g_array_index (writings, Writing, writings->len - 1);

  for (guint i = 0; i + 1 < writings->len; i++)
    {
      const Writing *earlier = &g_array_index (writings, Writing, i);
      g_autofree char *name = NULL;

      if (!mill_target_equal (earlier->target, added->target))
        continue;
      name = mill_message_quote (earlier->stage ? earlier->stage->node->name : "", -1);
      return refuse (stage->run, added, _ ("the step %s already writes there"), name);
    }
  return TRUE;
}

static gboolean
check_input (MillRun *run, const char *location, const char *refusal)
{
  for (guint i = 0; i < run->files->writings->len; i++)
    {
      const Writing *output = &g_array_index (run->files->writings, Writing, i);
      const MillTargetUse use = mill_target_find_use (output->target, location, run->cancellable);
      g_autofree char *name = NULL;

      if (use == MILL_TARGET_IS_INPUT)
        return refuse (run, output, "%s", refusal);
      if (use == MILL_TARGET_NOT_READ)
        continue;
      name = quote_location (location);
      return refuse (run, output,
                     _ ("the output would be among the inputs in %s; write it elsewhere"), name);
    }
  return TRUE;
}

gboolean
mill_stage_check_input (MillStage *stage, const char *location)
{
  return (mill_step_get_info (stage->step)->flags & MILL_STEP_ONLY_LISTS)
         || check_input (stage->run, location,
                         _ ("the output is also an input; write to another file"));
}

static gboolean
visit_table (MillStage *stage, const MillSetting *setting, MillSettingFlags flag, LocationFunc func)
{
  const MillTable *table = MILL_SETTING_VALUE (MillTable *, stage->step, setting);

  for (const MillSetting *column = setting->columns; column->name; column++)
    for (guint line = 0; (column->flags & flag) && line < mill_table_get_n_lines (table); line++)
      if (!func (stage, mill_table_get (table, line, column->name)))
        return FALSE;
  return TRUE;
}

static gboolean
visit_setting (MillStage *stage,
               const MillSetting *setting,
               MillSettingFlags flag,
               LocationFunc func)
{
  if (setting->kind == MILL_SETTING_TABLE)
    return visit_table (stage, setting, flag, func);
  if (!(setting->flags & flag))
    return TRUE;
  if (setting->kind == MILL_SETTING_TEXT)
    return func (stage, MILL_SETTING_VALUE (char *, stage->step, setting));
  for (char **each = MILL_SETTING_VALUE (GStrv, stage->step, setting); *each; each++)
    if (!func (stage, *each))
      return FALSE;
  return TRUE;
}

/* Calls @func for each value, of any step, whose setting has @flag. */
static gboolean
visit_locations (MillRun *run, MillSettingFlags flag, LocationFunc func)
{
  for (guint i = 0; i < run->order->len; i++)
    {
      MillStage *stage = run->order->pdata[i];

      for (const MillSetting *setting
           = stage->step ? mill_step_get_info (stage->step)->settings : NULL;
           setting && setting->name; setting++)
        if (!visit_setting (stage, setting, flag, func))
          return FALSE;
    }
  return TRUE;
}

gboolean
mill_run_check_files (MillRun *run)
{
  require_files (run);
  return (run->mode != MILL_MODE_EXECUTE
          || visit_locations (run, MILL_SETTING_OUTPUT_LOCATION, add_output))
         && (run->graph->path == NULL
             || check_input (run, run->graph->path,
                             _ ("the output is the transformation’s own file")))
         && visit_locations (run, MILL_SETTING_INPUT_LOCATION, mill_stage_check_input);
}

void
mill_stage_hand_over (MillStage *stage, MillOutput *output)
{
  g_ptr_array_add (stage->run->files->finished, output);
  g_ptr_array_add (stage->run->files->owners, stage);
}

gboolean
mill_run_publish_files (MillRun *run)
{
  MillRunFiles *files = run->files;
  MillOutput *failed = NULL;
  GError *error = NULL;
  guint index;

  if (!mill_output_publish_all ((MillOutput **) files->finished->pdata, files->finished->len,
                                &failed, run->cancellable, &error))
    return mill_run_fail (
        run,
        g_ptr_array_find (files->finished, failed, &index) ? files->owners->pdata[index] : NULL,
        error);
  g_ptr_array_set_size (files->finished, 0);
  g_ptr_array_set_size (files->owners, 0);
  return TRUE;
}
