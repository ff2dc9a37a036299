#pragma once

#include "mill-file-system.h"
#include "mill-run-private.h"
#include "rowmill-embed.h"

G_BEGIN_DECLS

/* A run pushes its rows and a caller pulls them, so the run has a thread of its own. Two queues
 * stand between them. */

typedef struct
{
  MillBatch *batch;
  gboolean is_rejects;
} MillEmbedOutput;

/* What the run's thread does. */
typedef gboolean (*MillEmbedTask) (MillEmbed *embed, GError **error);

struct _MillEmbed
{
  /* These do not change once the thread has started. @run is NULL if the options were wrong. */
  MillRun *run;
  char *step_name;
  const MillStepInfo *info;
  MillEmbedFlags flags;
  struct _MillArrowImporter *importer;
  MillEmbedFiles files;
  gpointer files_data;
  MillFileSystem file_system;
  GCancellable *cancellable;
  MillEmbedTask task;
  char *query;
  char *argument;
  GThread *thread;

  /* What calls have returned. */
  char *declaration;
  char *columns;
  char *warning;
  char *message;

  /* Both layouts are known, and do not change any more. */
  _Atomic gboolean is_described;
  MillLayout *layout;
  MillLayout *reject_layout;

  /* Guards the rest. Whoever changes any of it signals @changed. */
  GMutex lock;
  GCond changed;

  /* Batches, and NULL for a flush. */
  GQueue inputs;
  gboolean has_all_input;
  gboolean waits_for_input;

  /* Of MillEmbedOutput. */
  GQueue outputs;
  gsize output_bytes;
  gboolean wants_rows;

  GQueue file_requests;
  GQueue warnings;
  char *answer;
  GError *error;
  gboolean has_ended;
};

/* mill-embed.c */

/* With no run yet. */
MillEmbed *mill_embed_new (void);

/* Takes @error as the fault unless there is one, drops the queued rows, and stops the run. */
void mill_embed_fail (MillEmbed *embed, GError *error);

/* Stops the run, and leaves the rows that it has queued. */
void mill_embed_interrupt (MillEmbed *embed);

/* mill-embed-run.c: the run's side. */

gboolean mill_embed_set_up (MillEmbed *embed, const MillEmbedOptions *options, GError **error);

gboolean mill_embed_task_execute (MillEmbed *embed, GError **error);
gboolean mill_embed_task_read (MillEmbed *embed, GError **error);
gboolean mill_embed_task_query (MillEmbed *embed, GError **error);
gboolean mill_embed_task_list_files (MillEmbed *embed, GError **error);

/* mill-embed-files.c */

void mill_embed_attach_files (MillEmbed *embed, const MillEmbedFiles *files, gpointer data);

/* Makes the callback that one of the run's threads waits for, if any does. The caller holds the
 * lock, which is released meanwhile. */
void mill_embed_serve_files (MillEmbed *embed);

/* mill-embed-json.c */

char *mill_embed_print_declaration (const MillStepInfo *info);
char *mill_embed_print_columns (const MillLayout *layout);
char *mill_embed_print_table (const MillTable *table);

/* mill-embed-range.c */

/* @batch, or a copy without the values that Arrow's types cannot hold. Those are treated as the
 * `field-error` of @stage says. Where they would fail the run and @may_reject is set, their rows
 * are rejected. */
MillBatch *
mill_embed_fit_batch (MillStage *stage, MillBatch *batch, gboolean may_reject, GError **error);

G_END_DECLS
