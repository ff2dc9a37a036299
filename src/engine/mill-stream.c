/* An embedded step's rows as an Arrow C stream. */

#include "config.h"

#include "mill-stream.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "mill-embed-private.h"

typedef struct
{
  MillEmbedStreamFunc get;
  GDestroyNotify release;
  gpointer data;
  const char *message;
} Stream;

static MillEmbed *
get_embed (const Stream *self, gboolean wants_rows)
{
  return self->get ? self->get (self->data, wants_rows) : self->data;
}

static int
report (Stream *self, MillEmbed *embed)
{
  static const int codes[] = {
    [MILL_EMBED_ERROR_NONE] = EIO,
    [MILL_EMBED_ERROR_SETTINGS] = EINVAL,
    [MILL_EMBED_ERROR_DATA] = EINVAL,
    [MILL_EMBED_ERROR_FAILED] = EIO,
    [MILL_EMBED_ERROR_CANCELLED] = ECANCELED,
  };

  return codes[mill_embed_get_error (embed, &self->message)];
}

static int
get_schema (struct ArrowArrayStream *arrow, struct ArrowSchema *out)
{
  MillEmbed *embed = get_embed (arrow->private_data, FALSE);
  MillEmbedStatus status;

  while ((status = mill_embed_describe (embed, MILL_EMBED_FOREVER, out, NULL))
         == MILL_EMBED_NEEDS_INPUT)
    mill_embed_flush (embed, TRUE);
  return status == MILL_EMBED_OK ? 0 : report (arrow->private_data, embed);
}

static int
get_next (struct ArrowArrayStream *arrow, struct ArrowArray *out)
{
  MillEmbed *embed = get_embed (arrow->private_data, TRUE);

  for (;;)
    switch (mill_embed_pull (embed, MILL_EMBED_FOREVER, out))
      {
      case MILL_EMBED_NEEDS_INPUT:
        mill_embed_flush (embed, TRUE);
        break;
      case MILL_EMBED_REJECTS:
        out->release (out);
        mill_embed_fail (
            embed,
            g_error_new_literal (MILL_ERROR, MILL_ERROR_DATA,
                                 _ ("a row was rejected, and an Arrow stream has no error hop")));
        break;
      case MILL_EMBED_FAILED:
        return report (arrow->private_data, embed);
      default:
        return 0;
      }
}

static const char *
get_last_error (struct ArrowArrayStream *arrow)
{
  return ((const Stream *) arrow->private_data)->message;
}

static void
release_stream (struct ArrowArrayStream *arrow)
{
  g_autofree Stream *self = arrow->private_data;

  if (self->release)
    self->release (self->data);
  arrow->release = NULL;
}

void
mill_embed_export_stream (MillEmbedStreamFunc get,
                          void (*release) (void *data),
                          void *data,
                          struct ArrowArrayStream *out)
{
  const Stream self = { get, release, data };

  *out = (struct ArrowArrayStream){ get_schema, get_next, get_last_error, release_stream,
                                    g_memdup2 (&self, sizeof self) };
}

/* A whole transformation in the place of one step. */
typedef struct
{
  MillEmbed *embed;
  GCancellable *cancellable;
  gulong handler;
} RunExport;

static MillEmbed *
get_run (gpointer data, int wants_rows)
{
  return ((const RunExport *) data)->embed;
}

static void
release_run (gpointer data)
{
  g_autofree RunExport *self = data;

  g_cancellable_disconnect (self->cancellable, self->handler);
  g_clear_object (&self->cancellable);
  mill_embed_close (self->embed);
}

static void
interrupt (GCancellable *cancellable, gpointer embed)
{
  mill_embed_interrupt (embed);
}

void
mill_run_export_stream (MillRun *run,
                        const char *step,
                        GCancellable *cancellable,
                        struct ArrowArrayStream *out)
{
  g_return_if_fail (!run->has_begun && step && out);

  RunExport *self = g_new0 (RunExport, 1);

  self->embed = mill_embed_new ();
  self->embed->run = mill_run_ref (run);
  self->embed->step_name = g_strdup (step);
  self->embed->task = mill_embed_task_read;
  if (g_set_object (&self->cancellable, cancellable))
    self->handler = g_cancellable_connect (cancellable, G_CALLBACK (interrupt), self->embed, NULL);
  mill_embed_export_stream (get_run, release_run, self, out);
}
