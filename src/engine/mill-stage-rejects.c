/* Rejected rows, which gather in a batch and leave by the error hop. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-run-private.h"

enum
{
  COUNT,
  DESCRIPTION,
  FIELD,
  CODE,
  N_ERROR_COLUMNS,
};

/* NULL if the hop leaves the column out. */
static const char *
get_column_name (const MillHop *hop, int column)
{
  const char *const names[] = {
    [COUNT] = hop->count_column,
    [DESCRIPTION] = hop->description_column ? hop->description_column : "error_description",
    [FIELD] = hop->field_column ? hop->field_column : "error_field",
    [CODE] = hop->code_column,
  };

  return names[column] && *names[column] ? names[column] : NULL;
}

void
mill_step_set_reject_layout (MillStep *self, MillLayout *layout)
{
  MillStage *stage = mill_step_get_stage (self);

  g_return_if_fail (stage && layout && !stage->reject_layout);

  stage->reject_layout = mill_layout_ref (layout);
}

void
mill_stage_describe_rejects (MillStage *stage)
{
  MillLink *link = stage->error_link;

  if (!stage->reject_layout)
    stage->reject_layout
        = stage->input_layout ? mill_layout_ref (stage->input_layout) : mill_layout_new ();
  if (!link)
    return;

  link->layout = mill_layout_copy (stage->reject_layout);
  for (int i = 0; i < N_ERROR_COLUMNS; i++)
    if (get_column_name (link->hop, i))
      mill_layout_add (link->layout,
                       mill_field_new (get_column_name (link->hop, i),
                                       i == COUNT ? MILL_STORAGE_INT64 : MILL_STORAGE_UTF8));
}

gboolean
mill_stage_flush_rejects (MillStage *stage)
{
  g_autoptr (MillBatch) rejects = g_steal_pointer (&stage->rejects);

  return !rejects || mill_link_send (stage->error_link, rejects);
}

static void
append_text (MillColumn *column, const char *text)
{
  g_autofree char *valid = text ? g_utf8_make_valid (text, -1) : NULL;

  if (valid)
    mill_column_append_bytes (column, valid, strlen (valid));
  else
    mill_column_append_nulls (column, 1);
}

static void
append_reject (MillStage *stage,
               const MillBatch *batch,
               gsize row,
               const char *column,
               const char *reason)
{
  const MillHop *hop = stage->error_link->hop;
  const char *const texts[] = { [DESCRIPTION] = reason, [FIELD] = column, [CODE] = hop->code };
  guint index;

  if (!stage->rejects)
    stage->rejects = mill_batch_new (stage->error_link->layout);

  for (index = 0; index < mill_layout_get_n_fields (stage->reject_layout); index++)
    if (batch)
      mill_column_append_range (stage->rejects->columns[index], batch->columns[index], row, 1);
    else
      mill_column_append_nulls (stage->rejects->columns[index], 1);

  if (get_column_name (hop, COUNT))
    mill_column_append_integer (stage->rejects->columns[index++], 1);
  for (int i = DESCRIPTION; i < N_ERROR_COLUMNS; i++)
    if (get_column_name (hop, i))
      append_text (stage->rejects->columns[index++], texts[i]);
  stage->rejects->n_rows++;
}

gboolean
mill_step_reject (MillStep *self,
                  const MillBatch *batch,
                  gsize row,
                  const char *column,
                  const char *reason,
                  GError **error)
{
  MillStage *stage = mill_step_get_stage (self);

  g_return_val_if_fail (stage && mill_stage_was_started (stage) && reason, FALSE);
  g_return_val_if_fail (!batch || row < batch->n_rows, FALSE);

  const MillLink *link = stage->error_link;
  const guint64 n_rejected = ++stage->counts[MILL_COUNT_REJECTED];
  GError *fault = NULL;

  if (stage->run->error || g_cancellable_set_error_if_cancelled (stage->run->cancellable, &fault))
    mill_run_fail (stage->run, NULL, fault);
  else if (!link)
    mill_step_warn (self, "%s", reason);
  else if (link->hop->max_errors > 0 && n_rejected > (guint64) link->hop->max_errors)
    mill_run_fail (
        stage->run, stage,
        g_error_new (MILL_ERROR, MILL_ERROR_FAILED,
                     _ ("more rows were rejected than the error hop's limit of %lld; the last: %s"),
                     (long long) link->hop->max_errors, reason));
  else if (!link->to->has_enough)
    {
      append_reject (stage, batch, row, column, reason);
      if (mill_batch_is_full (stage->rejects))
        mill_stage_flush_rejects (stage);
    }
  return mill_stage_answer (stage, error);
}
