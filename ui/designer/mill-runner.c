#include "config.h"

#include "mill-runner.h"

#include "mill-job.h"
#include "mill-wording.h"

#include <glib/gi18n-lib.h>

#define TICK_MS 100
#define MAX_WARNINGS 2000

/* What the worker and the main thread share. */
typedef struct
{
  MillRun *run;
  MillTransformation *graph;
  GAsyncQueue *warnings;
  guint64 n_warnings;
} Work;

struct _MillRunner
{
  GObject parent_instance;

  GtkTextView *log;
  MillJob *job;
  MillRun *run;
  GAsyncQueue *warnings;
  GPtrArray *step_names;
  MillRunState state;
  gboolean was_asked_to_stop;
  gint64 start_us;
  guint timer;
};

G_DEFINE_FINAL_TYPE (MillRunner, mill_runner, G_TYPE_OBJECT)

static guint changed_signal;

static void
work_free (gpointer data)
{
  Work *work = data;

  mill_run_unref (work->run);
  mill_transformation_free (work->graph);
  g_async_queue_unref (work->warnings);
  g_free (work);
}

static void
queue_warning (const char *step, const char *message, gpointer data)
{
  Work *work = data;
  g_autofree char *text = NULL;

  if (++work->n_warnings > MAX_WARNINGS)
    return;
  text = step ? g_strconcat (step, ": ", message, NULL) : g_strdup (message);
  g_async_queue_push (work->warnings, mill_wording_for_graph (work->graph, text));
}

static gboolean
execute (gpointer data, GCancellable *cancellable, GError **error)
{
  return mill_run_execute (((Work *) data)->run, cancellable, error);
}

static void write_line (MillRunner *self, const char *tag, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

static void
write_line (MillRunner *self, const char *tag, const char *format, ...)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->log);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *clock = g_date_time_format (now, "%T\t");
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  GtkTextIter end;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  valid = g_utf8_make_valid (text, -1);

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (!gtk_text_iter_is_start (&end))
    gtk_text_buffer_insert (buffer, &end, "\n", -1);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, clock, -1, "clock", NULL);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, valid, -1, tag, NULL);
  gtk_text_view_scroll_mark_onscreen (self->log, gtk_text_buffer_get_mark (buffer, "end"));
}

static void
write_warnings (MillRunner *self)
{
  char *warning;

  while ((warning = g_async_queue_try_pop (self->warnings)) != NULL)
    {
      write_line (self, "warning", "%s", warning);
      g_free (warning);
    }
}

static void
write_counts (MillRunner *self)
{
  for (guint i = 0; i < self->step_names->len; i++)
    {
      const char *step = self->step_names->pdata[i];
      g_autofree char *n_in
          = mill_ui_format_count (mill_run_get_count (self->run, step, MILL_COUNT_IN));
      g_autofree char *n_out
          = mill_ui_format_count (mill_run_get_count (self->run, step, MILL_COUNT_OUT));
      g_autofree char *n_rejected
          = mill_ui_format_count (mill_run_get_count (self->run, step, MILL_COUNT_REJECTED));

      /* Translators: a step's name, and three numbers of rows. */
      write_line (self, NULL, _ ("%s: %s in, %s out, %s rejected"), step, n_in, n_out, n_rejected);
    }
}

static void
spot_standard_output (const MillSetting *setting, JsonNode *value, gpointer is_found)
{
  if (json_node_get_value_type (value) == G_TYPE_STRING
      && g_str_equal (json_node_get_string (value), "-"))
    *(gboolean *) is_found = TRUE;
}

/* Someone who started the designer from the desktop would look for those rows in vain. */
static void
mention_standard_output (MillRunner *self, const MillTransformation *graph)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      const MillNode *node = graph->nodes->pdata[i];
      gboolean is_found = FALSE;

      mill_node_foreach_value (node, MILL_SETTING_OUTPUT_LOCATION, spot_standard_output, &is_found);
      if (is_found)
        write_line (self, NULL,
                    _ ("%s writes to standard output. Preview the step to see its rows here."),
                    node->name);
    }
}

static void
set_state (MillRunner *self, MillRunState state)
{
  self->state = state;
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
on_tick (gpointer data)
{
  write_warnings (data);
  set_state (data, MILL_RUN_STATE_RUNNING);
  return G_SOURCE_CONTINUE;
}

static void
on_done (gpointer owner, gpointer data, const GError *error)
{
  g_autoptr (MillRunner) self = g_object_ref (owner);
  const Work *work = data;
  double seconds = (double) (g_get_monotonic_time () - self->start_us) / G_USEC_PER_SEC;

  g_clear_handle_id (&self->timer, g_source_remove);
  write_warnings (self);
  if (work->n_warnings > MAX_WARNINGS)
    {
      g_autofree char *n_left_out = mill_ui_format_count (work->n_warnings - MAX_WARNINGS);

      write_line (self, "warning", _ ("Further warnings, which are not shown: %s"), n_left_out);
    }

  if (error == NULL)
    {
      write_counts (self);
      write_line (self, "outcome", _ ("Finished in %.2f s."), seconds);
      set_state (self, MILL_RUN_STATE_FINISHED);
    }
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      write_line (self, "outcome", _ ("Stopped after %.2f s."), seconds);
      set_state (self, MILL_RUN_STATE_STOPPED);
    }
  else
    {
      g_autofree char *message = mill_wording_for_graph (work->graph, error->message);

      write_line (self, "error", "%s", message);
      write_line (self, "outcome", _ ("Failed after %.2f s."), seconds);
      set_state (self, MILL_RUN_STATE_FAILED);
    }
}

/* Text tags know no style sheet, so they take their colors from it anew. */
static void
color_tags (GtkTextView *log)
{
  static const char *const colors[][2]
      = { { "warning", "warning_color" }, { "error", "error_color" } };
  GtkTextTagTable *tags = gtk_text_buffer_get_tag_table (gtk_text_view_get_buffer (log));
  GdkRGBA color;

  for (gsize i = 0; i < G_N_ELEMENTS (colors); i++)
    if (gtk_style_context_lookup_color (gtk_widget_get_style_context (GTK_WIDGET (log)),
                                        colors[i][1], &color))
      g_object_set (gtk_text_tag_table_lookup (tags, colors[i][0]), "foreground-rgba", &color,
                    NULL);
}

static void
mill_runner_finalize (GObject *object)
{
  MillRunner *self = MILL_RUNNER (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  mill_job_close (self->job);
  g_clear_pointer (&self->run, mill_run_unref);
  g_async_queue_unref (self->warnings);
  g_ptr_array_unref (self->step_names);
  G_OBJECT_CLASS (mill_runner_parent_class)->finalize (object);
}

static void
mill_runner_class_init (MillRunnerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_runner_finalize;
  changed_signal = g_signal_new ("changed", MILL_TYPE_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
mill_runner_init (MillRunner *self)
{
  self->job = mill_job_new (self, on_done);
  self->warnings = g_async_queue_new_full (g_free);
  self->step_names = g_ptr_array_new_with_free_func (g_free);
}

MillRunner *
mill_runner_new (GtkTextView *log)
{
  MillRunner *self = g_object_new (MILL_TYPE_RUNNER, NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (log);
  GtkTextIter end;

  self->log = log;
  gtk_text_buffer_create_tag (buffer, "clock", "foreground", "#8a8a8a", "font-features", "tnum",
                              NULL);
  gtk_text_buffer_create_tag (buffer, "outcome", "weight", PANGO_WEIGHT_BOLD, NULL);
  gtk_text_buffer_create_tag (buffer, "warning", NULL);
  gtk_text_buffer_create_tag (buffer, "error", NULL);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_create_mark (buffer, "end", &end, FALSE);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (color_tags), log, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

void
mill_runner_start (MillRunner *self, const MillTransformation *graph)
{
  Work *work = g_new0 (Work, 1);

  g_clear_pointer (&self->run, mill_run_unref);
  self->run = mill_run_new (graph);
  self->was_asked_to_stop = FALSE;
  self->start_us = g_get_monotonic_time ();
  g_ptr_array_set_size (self->step_names, 0);
  for (guint i = 0; i < graph->nodes->len; i++)
    g_ptr_array_add (self->step_names, g_strdup (((MillNode *) graph->nodes->pdata[i])->name));

  work->run = mill_run_ref (self->run);
  work->graph = mill_transformation_copy (graph);
  work->warnings = g_async_queue_ref (self->warnings);
  mill_run_set_warning_func (self->run, queue_warning, work, NULL);
  mill_job_start (self->job, execute, work, work_free);

  color_tags (self->log);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->log), "", 0);
  write_line (self, NULL, "%s", _ ("Started."));
  mention_standard_output (self, graph);
  self->timer = g_timeout_add (TICK_MS, on_tick, self);
  set_state (self, MILL_RUN_STATE_RUNNING);
}

void
mill_runner_stop (MillRunner *self)
{
  if (!self->was_asked_to_stop && mill_run_finish (self->run))
    write_line (self, NULL, "%s",
                _ ("Ending at a checkpoint. Press Stop again to cancel at once."));
  else
    mill_job_interrupt (self->job);
  self->was_asked_to_stop = TRUE;
}

void
mill_runner_forget (MillRunner *self)
{
  if (self->state == MILL_RUN_STATE_RUNNING)
    return;
  g_clear_pointer (&self->run, mill_run_unref);
  set_state (self, MILL_RUN_STATE_NONE);
}

MillRunState
mill_runner_get_state (MillRunner *self)
{
  return self->state;
}

MillRun *
mill_runner_get_run (MillRunner *self)
{
  return self->run;
}
