/* A file on HTTP or S3 as a stream. It is put together from as many transfers as it takes, each of
 * which must show the same file as those before. */

#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-io-private.h"
#include "mill-net-client.h"
#include "mill-net-module.h"
#include "mill-net-sftp.h"

/* The first request is for the header, and the next for a preview or a small split. A reader that
 * goes on after that is sent all the rest. */
#define HEAD_BYTES (32 * 1024LL)
#define SAMPLE_BYTES (2 * 1024 * 1024LL)

/* A shorter step forward is not worth a new connection. */
#define SEEK_BYTES (256 * 1024LL)

typedef struct
{
  MillSource source;
  MillNetClient *client;

  /* What is known of the file: NULL or -1 until an answer tells. */
  char *etag;
  gint64 modified_seconds;
  gint64 total_bytes;
  /* The end of the last byte that came. */
  gint64 reached;
  /* For a server that sends neither ranges nor a sign of change: the sum of all before @reached,
   * and that of what the present transfer has repeated of it. */
  GChecksum *sum;
  GChecksum *repeated_sum;
  /* Where a transfer ended that could as well have been broken, or -1. */
  gint64 doubtful_end;

  MillNetTransfer *transfer;
  /* The offset that it was asked for, and that of its next byte. */
  gint64 first;
  gint64 position;
  gboolean is_range;
  gboolean has_sure_end;
  /* Where the run of bytes began that is being read. */
  gint64 run_start;
} NetSource;

/* Learns @known from @told, or compares the two. */
static gboolean
agrees (gint64 *known, gint64 told)
{
  if (*known == -1)
    *known = told;
  return told == -1 || told == *known;
}

static gboolean
check_file (NetSource *self, MillNetTransfer *transfer, gint64 total_bytes, GError **error)
{
  g_autofree char *etag = mill_net_transfer_dup_header (transfer, "ETag");

  if (self->etag == NULL)
    self->etag = g_strdup (etag);
  return ((etag == NULL || g_str_equal (etag, self->etag))
          && agrees (&self->modified_seconds,
                     mill_net_transfer_get_answer (transfer)->modified_seconds)
          && agrees (&self->total_bytes, total_bytes)
          && (total_bytes < 0 || total_bytes >= self->reached))
         || mill_net_fail_changed (error);
}

/* What is missing, or a star, is -1. */
static void
parse_content_range (MillNetTransfer *transfer, gint64 *first, gint64 *total_bytes)
{
  g_autofree char *text = mill_net_transfer_dup_header (transfer, "Content-Range");
  const char *slash = text ? strchr (text, '/') : NULL;

  *first = *total_bytes = -1;
  if (slash == NULL || g_ascii_strncasecmp (text, "bytes ", 6) != 0)
    return;
  if (g_ascii_isdigit (text[6]))
    *first = g_ascii_strtoll (text + 6, NULL, 10);
  if (g_ascii_isdigit (slash[1]))
    *total_bytes = g_ascii_strtoll (slash + 1, NULL, 10);
}

static gboolean
accept_answer (NetSource *self, MillNetTransfer *transfer, GError **error)
{
  const MillNetAnswer *answer = mill_net_transfer_get_answer (transfer);
  g_autofree char *coding = mill_net_transfer_dup_header (transfer, "Transfer-Encoding");
  gint64 total_bytes = answer->length_bytes;

  self->position = 0;
  self->is_range = answer->status != 200;
  self->has_sure_end = !self->is_range && (total_bytes >= 0 || coding != NULL);
  if (self->is_range)
    parse_content_range (transfer, &self->position, &total_bytes);
  if (answer->status == 416)
    {
      /* The file ends before the range, so it is empty or its size was not known. */
      total_bytes = total_bytes < 0 ? self->first : total_bytes;
      self->position = self->first;
      return (total_bytes >= self->reached && total_bytes <= self->first
              && agrees (&self->total_bytes, total_bytes))
             || mill_net_fail_changed (error);
    }
  if (self->position < 0 || self->position > self->first)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_FAILED,
                           _ ("the server sent another range of bytes than was asked for"));
      return FALSE;
    }
  if (!check_file (self, transfer, total_bytes, error))
    return FALSE;
  if (self->reached == 0 && self->sum == NULL && !self->is_range && self->etag == NULL
      && self->modified_seconds == -1)
    {
      self->sum = g_checksum_new (G_CHECKSUM_MD5);
      self->repeated_sum = g_checksum_new (G_CHECKSUM_MD5);
    }
  return TRUE;
}

static char *
dup_range (const NetSource *self, gint64 offset)
{
  const gint64 size_bytes = offset == 0 ? HEAD_BYTES : self->run_start + SAMPLE_BYTES - offset;

  if (self->sum != NULL)
    return NULL;
  if (size_bytes <= 0)
    return g_strdup_printf ("%" G_GINT64_FORMAT "-", offset);
  return g_strdup_printf ("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, offset,
                          offset + size_bytes - 1);
}

static gboolean
start_transfer (NetSource *self, gint64 offset, GCancellable *cancellable, GError **error)
{
  g_autofree char *range = dup_range (self, offset);

  if (self->sum != NULL)
    g_checksum_reset (self->repeated_sum);
  self->first = offset;
  self->transfer = mill_net_client_start (self->client, NULL, range, FALSE, cancellable, error);
  return self->transfer != NULL && accept_answer (self, self->transfer, error);
}

static void
drop_transfer (NetSource *self)
{
  g_clear_pointer (&self->transfer, mill_net_transfer_free);
}

/* A transfer has ended without an error. Unless that shows where the file ends, another follows. */
static gboolean
end_transfer (NetSource *self, GError **error)
{
  const gboolean is_doubtful = !self->is_range && !self->has_sure_end && self->total_bytes < 0;

  drop_transfer (self);
  /* Where only the closing of the connection marks the end, it takes two that agree. */
  if (self->has_sure_end || (is_doubtful && self->position == self->doubtful_end))
    return (self->position >= self->reached && agrees (&self->total_bytes, self->position))
           || mill_net_fail_changed (error);
  if (is_doubtful && self->position == self->reached)
    self->doubtful_end = self->position;
  else if (self->position <= self->first)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED,
                           _ ("the server’s answer ended early"));
      return FALSE;
    }
  return TRUE;
}

/* Moves on by @size_bytes, which are either all new or all repeated. */
static gboolean
consume (NetSource *self, const guint8 *data, gsize size_bytes, GError **error)
{
  const gboolean is_new = self->position >= self->reached;

  if (self->sum != NULL)
    g_checksum_update (is_new ? self->sum : self->repeated_sum, data, (gssize) size_bytes);
  mill_net_transfer_consume (self->transfer, size_bytes);
  self->position += (gint64) size_bytes;
  if (is_new)
    {
      self->reached = self->position;
      self->doubtful_end = -1;
      self->client->n_failures = 0;
    }
  else if (self->sum != NULL && self->position == self->reached)
    {
      /* Reading a sum closes it. */
      g_autoptr (GChecksum) sum = g_checksum_copy (self->sum);

      return g_str_equal (g_checksum_get_string (sum), g_checksum_get_string (self->repeated_sum))
             || mill_net_fail_changed (error);
    }
  return TRUE;
}

static gboolean
is_at_end (const NetSource *self, gint64 offset)
{
  return self->total_bytes >= 0 && offset >= self->total_bytes;
}

/* One try at some bytes from @offset. Returns 0 at the end and, unless it @waits, if none are
 * there. */
static gssize
pull (NetSource *self,
      gint64 offset,
      guint8 *buffer,
      gsize max_bytes,
      gboolean waits,
      GCancellable *cancellable,
      GError **error)
{
  while (!is_at_end (self, offset) && (waits || self->transfer != NULL))
    {
      if (self->transfer == NULL)
        {
          if (!start_transfer (self, offset, cancellable, error))
            return -1;
          continue;
        }

      /* The head is waited for, since only a finished transfer leaves its connection to the next.
       */
      const gboolean must_wait = waits || (self->is_range && self->first == 0);
      const guint8 *data;
      gint64 n = mill_net_transfer_peek (self->transfer, must_wait, &data, cancellable, error);

      if (n < 0 || (n == 0 && !must_wait))
        return n;
      if (n == 0)
        {
          if (!end_transfer (self, error))
            return -1;
          continue;
        }

      const gboolean is_wanted = self->position == offset;

      if (is_wanted)
        memcpy (buffer, data, n = MIN (n, (gint64) max_bytes));
      else
        n = MIN (n, (self->position < self->reached ? self->reached : offset) - self->position);
      if (!consume (self, data, (gsize) n, error))
        return -1;
      if (is_wanted)
        return n;
    }
  return 0;
}

static gssize
read_remote (MillSource *source,
             gint64 offset,
             guint8 *buffer,
             gsize min_bytes,
             gsize max_bytes,
             GCancellable *cancellable,
             GError **error)
{
  NetSource *self = (NetSource *) source;
  gsize done = 0;

  g_return_val_if_fail (offset >= self->reached || is_at_end (self, offset), -1);

  if (self->is_range && offset - self->reached > SEEK_BYTES)
    {
      drop_transfer (self);
      self->run_start = MIN (offset, G_MAXINT64 - SAMPLE_BYTES);
    }
  while (done < max_bytes)
    {
      GError *failure = NULL;
      const gssize n = pull (self, offset + (gint64) done, buffer + done, max_bytes - done,
                             done < min_bytes, cancellable, &failure);

      if (n == 0)
        break;
      if (n > 0)
        {
          done += (gsize) n;
          continue;
        }
      drop_transfer (self);
      if (!mill_net_client_recover (self->client, failure, cancellable, error))
        return -1;
    }
  return (gssize) done;
}

static void
close_remote (MillSource *source)
{
  NetSource *self = (NetSource *) source;

  drop_transfer (self);
  g_clear_pointer (&self->client, mill_net_client_free);
  g_clear_pointer (&self->sum, g_checksum_free);
  g_clear_pointer (&self->repeated_sum, g_checksum_free);
  g_free (self->etag);
}

static gboolean
start_source (NetSource *self, const char *location, GCancellable *cancellable, GError **error)
{
  GError *failure = NULL;

  if ((self->client = mill_net_client_new (location, error)) == NULL)
    return FALSE;
  if (mill_net_client_names_folder (self->client))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, g_strerror (EISDIR));
      return FALSE;
    }
  while (!start_transfer (self, 0, cancellable, &failure))
    {
      drop_transfer (self);
      if (!mill_net_client_recover (self->client, g_steal_pointer (&failure), cancellable, error))
        return FALSE;
    }
  self->source.size_bytes = self->total_bytes;
  return TRUE;
}

MillSource *
mill_net_source_open (const char *location, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (g_uri_peek_scheme (location), "sftp"))
    return mill_net_sftp_open (location, cancellable, error);

  NetSource *self = mill_source_alloc (sizeof *self, location);
  g_autoptr (MillSource) source = &self->source;

  source->read = read_remote;
  source->close = close_remote;
  source->can_reopen = TRUE;
  self->modified_seconds = self->total_bytes = self->doubtful_end = -1;
  if (start_source (self, location, cancellable, error))
    return g_steal_pointer (&source);
  g_prefix_error (error, "%s: ", source->name);
  return NULL;
}
