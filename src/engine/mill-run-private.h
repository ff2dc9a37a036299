#pragma once

#include <stdatomic.h>

#include "mill-convert.h"
#include "mill-output.h"
#include "mill-run.h"
#include "mill-step-private.h"
#include "mill-variables.h"

G_BEGIN_DECLS

/* The inside of the runner. A stage is a step's place in a run, and a link is an enabled hop.
 *
 * A function here that returns FALSE and takes no GError has stored the error in the run. The first
 * such error is the run's result, whatever the steps before the failing one make of it. */

typedef struct
{
  guint column;
  /* NULL if the column fits as it is. */
  MillConverter *converter;
} MillFitting;

typedef struct
{
  const MillHop *hop;
  MillStage *from;
  MillStage *to;
  /* The columns that come along it, once they are known. */
  MillLayout *layout;
  /* A MillFitting for each input column of @to, or NULL if that has this very layout. */
  GArray *fittings;
} MillLink;

typedef enum
{
  /* It has no part in this run. */
  MILL_STAGE_UNUSED,
  MILL_STAGE_RUNS,
  /* Rows go around the step. */
  MILL_STAGE_BYPASSED,
} MillStageRole;

/* A stage only moves forward, and may leave phases out. */
typedef enum
{
  MILL_STAGE_PLANNED,
  MILL_STAGE_DESCRIBED,
  MILL_STAGE_STARTED,
  /* A source whose turn has come. */
  MILL_STAGE_PRODUCING,
  /* It has had all its rows. */
  MILL_STAGE_ENDED,
  /* It has published since it ended. */
  MILL_STAGE_PUBLISHED,
  /* Its input ended before it was started. */
  MILL_STAGE_PASSED_OVER,
} MillStagePhase;

struct _MillStage
{
  MillRun *run;
  const MillNode *node;
  MillStep *step;
  GPtrArray *inputs;
  /* The links out, without @error_link. */
  GPtrArray *outputs;
  MillLink *error_link;

  MillStageRole role;
  MillStagePhase phase;
  /* Those of the step, from when it is described or queried. NULL if it never runs. */
  const MillStepClass *methods;

  /* It gets no more rows: it said so, nobody wants its output, or it has no part. */
  gboolean has_enough;
  /* The step itself said MILL_ERROR_ENOUGH. */
  gboolean has_refused;
  /* Rows that came from here have been turned away further on. */
  gboolean has_lost_rows;

  MillLayout *input_layout;
  MillLayout *layout;
  MillLayout *reject_layout;
  MillBatch *rejects;
  guint next_output;

  _Atomic guint64 counts[MILL_COUNT_REJECTED + 1];

  /* Under the run's report lock. */
  guint64 n_warnings;
  GQueue last_warnings;
  /* Where the step has set a limit of its own. */
  gboolean limits_warnings;
  gint64 n_warnings_left;
  guint64 n_warnings_over;
  GPtrArray *faults;
  GHashTable *faults_by_column[MILL_FAULT_NOT_UTF8 + 1];

  /* From 0 to 1, or negative if it is not known. It counts where @is_source is set. */
  _Atomic double progress;
  _Atomic gboolean is_source;
};

static inline gboolean
mill_stage_was_started (const MillStage *stage)
{
  return stage->phase >= MILL_STAGE_STARTED && stage->phase != MILL_STAGE_PASSED_OVER;
}

typedef enum
{
  MILL_MODE_EXECUTE,
  /* The rows that leave the target. */
  MILL_MODE_OUTPUT,
  /* The rows that enter it. */
  MILL_MODE_INPUT,
  /* The same, and the target gets its settings. */
  MILL_MODE_QUERY,
} MillMode;

typedef struct _MillRunFiles MillRunFiles;

struct _MillRun
{
  MillTransformation *graph;
  char *folder;
  MillVariables *variables;
  /* The names of the settings that take no variables. */
  GHashTable *literal_settings;
  gboolean is_all_literal;
  gboolean hides_step_names;
  guint n_threads;
  GTimeZone *zone;

  /* A stage for each node, by name. The table never changes, so any thread may look in it. */
  GHashTable *stages;
  GPtrArray *links;
  /* The active stages, each after all that lead to it. */
  GPtrArray *order;
  MillRunFiles *files;

  gboolean has_begun;
  MillMode mode;
  MillStage *target;
  /* NULL once it has had enough. */
  MillBatchFunc sink;
  gpointer sink_data;
  GCancellable *cancellable;
  gboolean is_describing;
  GError *error;

  const char *_Atomic failed_step;
  _Atomic gboolean has_checkpoints;
  _Atomic gboolean should_finish;

  GMutex report_lock;
  MillWarningFunc warn;
  gpointer warn_data;
  GDestroyNotify free_warn_data;
  gboolean caps_warnings;
};

/* mill-run.c */

/* Takes @error as the run's result unless it has one, blames @stage if that is not NULL, and
 * returns FALSE. */
gboolean mill_run_fail (MillRun *run, MillStage *stage, GError *error);

/* mill-run-plan.c: links the stages, picks the active ones, and makes and checks their steps. */
gboolean mill_run_plan (MillRun *run);

/* mill-stage-settings.c: gives a step's settings their final values. */
gboolean mill_stage_prepare_settings (MillStage *stage, gboolean must_be_complete, GError **error);

/* mill-run-files.c */

/* Refuses an output that is also an input or another output, as far as the settings tell. */
gboolean mill_run_check_files (MillRun *run);

/* The same for an input that becomes known later. */
gboolean mill_stage_check_input (MillStage *stage, const char *location);

/* Takes a finished @output, to publish it with all others at the next checkpoint. */
void mill_stage_hand_over (MillStage *stage, MillOutput *output);
gboolean mill_run_publish_files (MillRun *run);
void mill_run_files_free (MillRunFiles *files);

/* mill-run-flow.c */

/* Takes a planned run from the first description to the last checkpoint. */
gboolean mill_run_drive (MillRun *run);

/* From a source's @produce: makes every step emit what it holds, and publishes nothing. */
gboolean mill_step_flush_run (MillStep *self, GError **error);

/* Describes and starts each stage whose input columns have become known. */
gboolean mill_run_advance (MillRun *run);

/* mill-stage-rows.c */

/* Judges what a method returned, and takes @error. MILL_ERROR_ENOUGH closes the stage. */
gboolean mill_stage_settle (MillStage *stage, gboolean ok, GError *error);
gboolean mill_stage_set_layout (MillStage *stage, MillLayout *layout);
gboolean mill_link_send (MillLink *link, MillBatch *batch);

/* Whether a later step or the run's caller still wants what the stage emits. */
gboolean mill_stage_has_takers (const MillStage *stage);

/* What a call from the step returns: the run's error, MILL_ERROR_ENOUGH if nobody wants its rows
 * any more, or success. */
gboolean mill_stage_answer (MillStage *stage, GError **error);

/* mill-step-outputs.c: whether the stage leads to, or is, an output that is written directly. One
 * that writes a file does not count, since each flush costs it a sync. */
gboolean mill_stage_feeds_stream (MillStage *stage);

/* mill-link.c */

void mill_link_free (MillLink *link);

/* Fixes the stage's input layout, if a link has brought one, and fits each such link to it. */
gboolean mill_stage_join_inputs (MillStage *stage, GError **error);

/* @batch in the input layout of the link's target. */
MillBatch *mill_link_convert (MillLink *link, MillBatch *batch, GError **error);

/* mill-stage-rejects.c */

void mill_stage_describe_rejects (MillStage *stage);
gboolean mill_stage_flush_rejects (MillStage *stage);

/* mill-run-report.c */

void mill_run_print_warning (const char *step, const char *message, gpointer unused);

/* Reports and frees the counts of faults and the warnings that were held back. */
void mill_stage_finish_reports (MillStage *stage);

G_END_DECLS
