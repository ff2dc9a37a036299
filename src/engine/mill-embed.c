/* An embedded step as its caller sees it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-arrow-import.h"
#include "mill-arrow.h"
#include "mill-embed-private.h"
#include "mill-fail.h"
#include "mill-message.h"

/* Says, under the lock, what a call that waits would return now. */
typedef MillEmbedStatus (*Check) (const MillEmbed *embed);

MillEmbed *
mill_embed_new (void)
{
  MillEmbed *embed = g_new0 (MillEmbed, 1);

  embed->cancellable = g_cancellable_new ();
  g_mutex_init (&embed->lock);
  g_cond_init (&embed->changed);
  return embed;
}

MillEmbed *
mill_embed_open (const MillEmbedOptions *options)
{
  MillEmbed *embed = mill_embed_new ();
  GError *error = NULL;

  if (!mill_embed_set_up (embed, options, &error))
    mill_embed_fail (embed, error);
  return embed;
}

static void
free_input (gpointer batch)
{
  g_clear_pointer (&batch, mill_batch_unref);
}

static void
free_output (gpointer data)
{
  MillEmbedOutput *output = data;

  mill_batch_unref (output->batch);
  g_free (output);
}

void
mill_embed_interrupt (MillEmbed *embed)
{
  g_cancellable_cancel (embed->cancellable);
  g_mutex_lock (&embed->lock);
  g_cond_broadcast (&embed->changed);
  g_mutex_unlock (&embed->lock);
}

void
mill_embed_fail (MillEmbed *embed, GError *error)
{
  g_mutex_lock (&embed->lock);
  if (!embed->error)
    embed->error = g_steal_pointer (&error);
  g_queue_clear_full (&embed->outputs, free_output);
  embed->has_ended |= !embed->thread;
  g_mutex_unlock (&embed->lock);
  g_clear_error (&error);
  mill_embed_interrupt (embed);
}

static MillEmbedStatus
refuse_call (MillEmbed *embed, const char *reason)
{
  mill_embed_fail (embed, g_error_new_literal (MILL_ERROR, MILL_ERROR_SETTINGS, reason));
  return MILL_EMBED_FAILED;
}

void
mill_embed_cancel (MillEmbed *embed, const char *reason)
{
  mill_embed_fail (embed, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                               reason ? reason : _ ("the step was cancelled")));
}

static gpointer
run_task (gpointer data)
{
  MillEmbed *embed = data;
  g_autoptr (GError) error = NULL;

  embed->task (embed, &error);

  g_mutex_lock (&embed->lock);
  if (!embed->error)
    embed->error = g_steal_pointer (&error);
  embed->has_ended = TRUE;
  g_cond_broadcast (&embed->changed);
  g_mutex_unlock (&embed->lock);
  return NULL;
}

/* The caller holds the lock. */
static MillEmbedStatus
wait_for (MillEmbed *embed, Check check, int timeout_ms)
{
  const gint64 end_time = g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND;

  if (!embed->thread && !embed->has_ended)
    {
      embed->task = embed->task ?: mill_embed_task_execute;
      embed->thread = g_thread_try_new ("mill-embed", run_task, embed, &embed->error);
      embed->has_ended = !embed->thread;
    }
  for (;;)
    {
      mill_embed_serve_files (embed);

      const MillEmbedStatus status = check (embed);

      if (status != MILL_EMBED_TIMEOUT || (timeout_ms >= 0 && g_get_monotonic_time () >= end_time))
        return status;
      if (embed->file_requests.length > 0)
        continue;
      if (timeout_ms < 0)
        g_cond_wait (&embed->changed, &embed->lock);
      else
        g_cond_wait_until (&embed->changed, &embed->lock, end_time);
    }
}

static MillEmbedStatus
check_end (const MillEmbed *embed)
{
  if (embed->has_ended)
    return embed->error ? MILL_EMBED_FAILED : MILL_EMBED_END;
  if (embed->waits_for_input && embed->inputs.length == 0 && !embed->has_all_input && !embed->error)
    return MILL_EMBED_NEEDS_INPUT;
  return MILL_EMBED_TIMEOUT;
}

void
mill_embed_close (MillEmbed *embed)
{
  if (!embed)
    return;

  mill_embed_cancel (embed, NULL);
  g_mutex_lock (&embed->lock);
  wait_for (embed, check_end, MILL_EMBED_FOREVER);
  g_mutex_unlock (&embed->lock);
  g_clear_pointer (&embed->thread, g_thread_join);

  g_queue_clear_full (&embed->inputs, free_input);
  g_queue_clear_full (&embed->warnings, g_free);
  g_clear_pointer (&embed->run, mill_run_unref);
  g_clear_pointer (&embed->importer, mill_arrow_importer_free);
  g_clear_pointer (&embed->layout, mill_layout_unref);
  g_clear_pointer (&embed->reject_layout, mill_layout_unref);
  g_object_unref (embed->cancellable);
  g_error_free (embed->error);
  g_free (embed->step_name);
  g_free (embed->query);
  g_free (embed->argument);
  g_free (embed->declaration);
  g_free (embed->columns);
  g_free (embed->warning);
  g_free (embed->message);
  g_free (embed->answer);
  g_cond_clear (&embed->changed);
  g_mutex_clear (&embed->lock);
  g_free (embed);
}

MillEmbedError
mill_embed_get_error (MillEmbed *embed, const char **message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);
  const GError *error = embed->error;

  if (error && !embed->message)
    embed->message = mill_message_escape (error->message, -1);
  if (message)
    *message = embed->message;

  if (!error)
    return MILL_EMBED_ERROR_NONE;
  if (g_error_matches (error, MILL_ERROR, MILL_ERROR_SETTINGS))
    return MILL_EMBED_ERROR_SETTINGS;
  if (g_error_matches (error, MILL_ERROR, MILL_ERROR_DATA))
    return MILL_EMBED_ERROR_DATA;
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? MILL_EMBED_ERROR_CANCELLED
                                                                   : MILL_EMBED_ERROR_FAILED;
}

const char *
mill_embed_next_warning (MillEmbed *embed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);

  g_free (embed->warning);
  embed->warning = g_queue_pop_head (&embed->warnings);
  return embed->warning;
}

const char *
mill_embed_get_declaration (MillEmbed *embed)
{
  if (embed->info && !embed->declaration)
    embed->declaration = mill_embed_print_declaration (embed->info);
  return embed->declaration;
}

static MillEmbedStatus
check_layout (const MillEmbed *embed)
{
  return embed->is_described ? MILL_EMBED_OK : check_end (embed);
}

static MillEmbedStatus
refuse_second_task (MillEmbed *embed)
{
  return refuse_call (embed, _ ("each query needs an open of its own, and so do the rows"));
}

MillEmbedStatus
mill_embed_describe (MillEmbed *embed,
                     int timeout_ms,
                     struct ArrowSchema *rows,
                     struct ArrowSchema *rejects)
{
  if (embed->query)
    return refuse_second_task (embed);
  if (!embed->is_described)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);
      const MillEmbedStatus status = wait_for (embed, check_layout, timeout_ms);

      if (status != MILL_EMBED_OK)
        return status;
    }
  if (rows)
    mill_arrow_export_layout (embed->layout, embed->run->zone, rows);
  if (rejects && embed->reject_layout)
    mill_arrow_export_layout (embed->reject_layout, embed->run->zone, rejects);
  return MILL_EMBED_OK;
}

const char *
mill_embed_get_columns (MillEmbed *embed)
{
  if (embed->is_described && !embed->columns)
    embed->columns = mill_embed_print_columns (embed->layout);
  return embed->columns;
}

/* Takes @batch, which is NULL for a flush. */
static void
add_input (MillEmbed *embed, MillBatch *batch)
{
  g_mutex_lock (&embed->lock);
  if (embed->has_ended)
    free_input (batch);
  else
    g_queue_push_tail (&embed->inputs, batch);
  g_cond_broadcast (&embed->changed);
  g_mutex_unlock (&embed->lock);
}

MillEmbedStatus
mill_embed_push (MillEmbed *embed, const struct ArrowArray *batch)
{
  g_autoptr (GPtrArray) copies = g_ptr_array_new_with_free_func (free_input);
  GError *error = NULL;

  if (!embed->importer)
    return refuse_call (embed, _ ("rows were pushed, but the step was opened with no input"));
  if (embed->has_all_input)
    return refuse_call (embed, _ ("rows were pushed after the end of the input"));
  if (!mill_arrow_importer_copy (embed->importer, batch, copies, &error))
    {
      mill_embed_fail (embed, error);
      return MILL_EMBED_FAILED;
    }
  for (guint i = 0; i < copies->len; i++)
    add_input (embed, g_steal_pointer (&copies->pdata[i]));
  return MILL_EMBED_OK;
}

void
mill_embed_flush (MillEmbed *embed, int is_last)
{
  if (!is_last)
    {
      add_input (embed, NULL);
      return;
    }
  g_mutex_lock (&embed->lock);
  embed->has_all_input = TRUE;
  g_cond_broadcast (&embed->changed);
  g_mutex_unlock (&embed->lock);
}

static MillEmbedStatus
check_output (const MillEmbed *embed)
{
  const MillEmbedOutput *next = embed->outputs.head ? embed->outputs.head->data : NULL;

  if (!next)
    return check_end (embed);
  return next->is_rejects ? MILL_EMBED_REJECTS : MILL_EMBED_ROWS;
}

MillEmbedStatus
mill_embed_pull (MillEmbed *embed, int timeout_ms, struct ArrowArray *batch)
{
  MillEmbedOutput *output = NULL;
  MillEmbedStatus status;

  if (batch)
    *batch = (struct ArrowArray){ 0 };
  if (embed->query)
    return refuse_second_task (embed);

  g_mutex_lock (&embed->lock);
  if (!embed->wants_rows)
    g_cond_broadcast (&embed->changed);
  embed->wants_rows = TRUE;
  status = wait_for (embed, check_output, timeout_ms);
  if (batch && (output = g_queue_pop_head (&embed->outputs)))
    {
      embed->output_bytes -= mill_batch_get_size_bytes (output->batch);
      g_cond_broadcast (&embed->changed);
    }
  g_mutex_unlock (&embed->lock);

  if (output)
    {
      mill_arrow_export_batch (output->batch, batch);
      free_output (output);
    }
  return status;
}

static MillEmbedStatus
ask (MillEmbed *embed,
     MillEmbedTask task,
     const char *name,
     const char *argument,
     int timeout_ms,
     const char **answer)
{
  *answer = NULL;
  if (!embed->task)
    {
      embed->task = task;
      embed->query = g_strdup (name);
      embed->argument = g_strdup (argument);
      mill_embed_flush (embed, TRUE);
    }
  if (embed->task != task || !g_str_equal (embed->query, name)
      || !g_str_equal (embed->argument, argument))
    return refuse_second_task (embed);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&embed->lock);
  const MillEmbedStatus status = wait_for (embed, check_end, timeout_ms);

  if (status != MILL_EMBED_END)
    return status;
  *answer = embed->answer;
  return MILL_EMBED_OK;
}

MillEmbedStatus
mill_embed_query (MillEmbed *embed,
                  const char *name,
                  const char *argument,
                  int timeout_ms,
                  const char **answer)
{
  return ask (embed, mill_embed_task_query, name ?: "", argument ?: "", timeout_ms, answer);
}

MillEmbedStatus
mill_embed_list_files (MillEmbed *embed, const char *location, int timeout_ms, const char **answer)
{
  return ask (embed, mill_embed_task_list_files, "", location ?: "", timeout_ms, answer);
}
