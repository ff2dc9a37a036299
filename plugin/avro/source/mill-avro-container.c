#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-container.h"
#include "mill-avro-wire.h"
#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"

#define SEARCH_BYTES (64 * 1024)

/* Beyond this size a block's data is not worth reading along with its header. */
#define SMALL_BLOCK_BYTES 4096

static gboolean
fail (GError **error, const char *message)
{
  g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, message);
  return FALSE;
}

static const guint8 *
peek_exactly (MillAvroContainer *container,
              gint64 offset,
              gsize size_bytes,
              const char *cut_message,
              GError **error)
{
  const gint64 total = mill_source_get_size_bytes (container->window.source);
  const guint8 *bytes = (const guint8 *) "";
  gsize n = 0;

  if (total < 0 || (offset <= total && size_bytes <= (gsize) (total - offset)))
    bytes = mill_avro_window_peek (&container->window, offset, size_bytes, &n, error);
  if (bytes && n < size_bytes)
    {
      fail (error, _ (cut_message));
      return NULL;
    }
  return bytes;
}

/* Asks for no byte that it does not need, so that a pipe's last block does not wait for the next.
 */
static gboolean
read_long (MillAvroContainer *container,
           gint64 *offset,
           gint64 *value,
           const char *cut_message,
           GError **error)
{
  for (gsize wanted = 1, n;; wanted = n + 1)
    {
      const guint8 *start = mill_avro_window_peek (&container->window, *offset, wanted, &n, error),
                   *at = start;

      if (!start)
        return FALSE;

      const MillAvroWireStatus status = mill_avro_read_long (&at, start + n, value);
      *offset += at - start;
      if (status == MILL_AVRO_WIRE_OK)
        return TRUE;
      if (status == MILL_AVRO_WIRE_OVERFLOW || n < wanted)
        return fail (error, status == MILL_AVRO_WIRE_OVERFLOW
                                ? _ ("a count or size has more than 64 bits")
                                : _ (cut_message));
    }
}

#define HEADER_CUT N_ ("the file ends inside its header, so it was cut short")
#define BLOCK_CUT                                                                                  \
  N_ ("the file ends inside this block, so it was cut short or the block's size is damaged")

static GBytes *
read_header_bytes (MillAvroContainer *container,
                   gsize max_bytes,
                   gboolean is_schema,
                   GError **error)
{
  gint64 size_bytes;

  if (!read_long (container, &container->offset, &size_bytes, HEADER_CUT, error))
    return NULL;
  if (size_bytes < 0)
    fail (error, _ ("the header is damaged: an entry has a negative length"));
  else if (is_schema && size_bytes > MILL_LIMIT_SCHEMA_BYTES)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the schema text is longer than the limit of %d MiB"),
                 (int) (MILL_LIMIT_SCHEMA_BYTES >> 20));
  else if ((gsize) size_bytes > max_bytes)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the header is larger than the limit of %d MiB"),
                 (int) (MILL_LIMIT_HEADER_BYTES >> 20));
  else
    {
      const guint8 *bytes
          = peek_exactly (container, container->offset, (gsize) size_bytes, HEADER_CUT, error);

      container->offset += size_bytes;
      return bytes ? g_bytes_new (bytes, (gsize) size_bytes) : NULL;
    }
  return NULL;
}

static gboolean
bytes_equal (GBytes *bytes, const char *text)
{
  return g_bytes_get_size (bytes) == strlen (text)
         && memcmp (g_bytes_get_data (bytes, NULL), text, strlen (text)) == 0;
}

static gboolean
set_codec (MillAvroContainer *container, GBytes *name, GError **error)
{
  for (guint i = 0; mill_avro_codec_names[i]; i++)
    if (bytes_equal (name, mill_avro_codec_names[i]))
      {
        container->codec = i;
        return TRUE;
      }

  g_autofree char *quoted
      = mill_message_quote (g_bytes_get_size (name) ? g_bytes_get_data (name, NULL) : "",
                            (gssize) g_bytes_get_size (name));
  g_autofree char *known = g_strjoinv (", ", (char **) mill_avro_codec_names);
  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("the codec %s is not known; Avro's codecs are %s"), quoted, known);
  return FALSE;
}

static gboolean
read_header_entry (MillAvroContainer *container, GError **error)
{
  /* Each entry also counts for what it takes in memory. */
  const gint64 room = MILL_LIMIT_HEADER_BYTES - (container->offset - container->start)
                      - 64 * (gint64) container->metadata->len;
  g_autoptr (GBytes) key = read_header_bytes (container, (gsize) MAX (room, 0), FALSE, error);
  const gboolean is_schema = key && bytes_equal (key, "avro.schema");
  g_autoptr (GBytes) value
      = key ? read_header_bytes (container, (gsize) MAX (room, 0), is_schema, error) : NULL;

  if (!value)
    return FALSE;
  if (room <= 0)
    return fail (error, _ ("the header has more entries than the limit on its size allows"));
  if (bytes_equal (key, "avro.codec"))
    return set_codec (container, value, error);
  if (is_schema)
    {
      g_clear_pointer (&container->schema, g_bytes_unref);
      container->schema = g_steal_pointer (&value);
      return TRUE;
    }
  g_ptr_array_add (container->metadata, g_steal_pointer (&key));
  g_ptr_array_add (container->metadata, g_steal_pointer (&value));
  return TRUE;
}

static gboolean
check_magic (MillAvroContainer *container, GError **error)
{
  gsize n;
  const guint8 *bytes = mill_avro_window_peek (&container->window, 0, 4, &n, error);

  if (!bytes || (n >= 4 && memcmp (bytes, "Obj\1", 4) == 0))
    return bytes != NULL;
  if (n == 0)
    return fail (error, _ ("the file is empty, and an Avro file has at least a header"));
  if (n < 4 && memcmp (bytes, "Obj", n) == 0)
    return fail (error, _ (HEADER_CUT));
  if (n >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b)
    return fail (
        error,
        _ ("this is a gzip file; give it a name that ends in .gz, or unpack it first, as in: zcat FILE | rowmill read -"));
  if (n >= 4 && memcmp (bytes, "PAR1", 4) == 0)
    return fail (error, _ ("this is a Parquet file, not an Avro file"));
  if (bytes[0] == '{' || bytes[0] == '[')
    return fail (
        error,
        _ ("this is JSON, not an Avro file; a schema goes in schema (--schema), and JSON datums need format (--format) set to json-datum"));
  return fail (
      error,
      _ ("this is not an Avro file, which starts with “Obj”; bare datums need format (--format) set to binary-datum, and their schema"));
}

static gboolean
read_header (MillAvroContainer *container, GError **error)
{
  gint64 count, size_bytes;

  container->offset = container->start + 4;
  do
    {
      if (!read_long (container, &container->offset, &count, HEADER_CUT, error)
          || (count < 0
              && !read_long (container, &container->offset, &size_bytes, HEADER_CUT, error)))
        return FALSE;
      for (guint64 i = count < 0 ? -(guint64) count : (guint64) count; i > 0; i--)
        if (!read_header_entry (container, error))
          return FALSE;
    }
  while (count != 0);

  const guint8 *sync
      = peek_exactly (container, container->offset, MILL_AVRO_SYNC_BYTES, HEADER_CUT, error);
  if (!sync)
    return FALSE;
  memcpy (container->sync, sync, MILL_AVRO_SYNC_BYTES);
  container->offset += MILL_AVRO_SYNC_BYTES;
  return container->schema || fail (error, _ ("the header has no schema"));
}

MillAvroContainer *
mill_avro_container_open (MillSource *source,
                          gsize max_block_bytes,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (MillAvroContainer) container = g_new0 (MillAvroContainer, 1);
  g_autoptr (GError) failure = NULL;

  mill_avro_window_init (&container->window, source, cancellable);
  container->metadata = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  container->max_block_bytes = max_block_bytes;
  container->split_end = G_MAXINT64;
  if (check_magic (container, &failure) && read_header (container, &failure))
    return g_steal_pointer (&container);

  if (g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    g_prefix_error (&failure, "%s: ", mill_source_get_name (source));
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

static void
add_to_checksum (GChecksum *checksum, GBytes *bytes)
{
  gsize size_bytes;
  const guint8 *data = g_bytes_get_data (bytes, &size_bytes);

  g_checksum_update (checksum, (const guint8 *) &size_bytes, sizeof size_bytes);
  g_checksum_update (checksum, data, (gssize) size_bytes);
}

static char *
dup_header_checksum (const MillAvroContainer *container)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  add_to_checksum (checksum, container->schema);
  for (guint i = 0; i < container->metadata->len; i++)
    add_to_checksum (checksum, container->metadata->pdata[i]);
  return g_strconcat (mill_avro_codec_names[container->codec], g_checksum_get_string (checksum),
                      NULL);
}

static gboolean
has_split_marker (const MillAvroContainer *container)
{
  return container->split_header
         && memcmp (container->sync, container->split_sync, MILL_AVRO_SYNC_BYTES) == 0;
}

gboolean
mill_avro_container_open_next (MillAvroContainer *container, GError **error)
{
  g_autoptr (GError) failure = NULL;

  container->window.keep_from = container->start = container->offset;
  container->has_next = FALSE;
  container->codec = 0;
  g_clear_pointer (&container->schema, g_bytes_unref);
  g_ptr_array_unref (container->metadata);
  container->metadata = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  if (read_header (container, &failure))
    {
      g_autofree char *header
          = has_split_marker (container) ? dup_header_checksum (container) : NULL;

      if (!header || g_str_equal (header, container->split_header))
        return TRUE;
      g_set_error_literal (
          &failure, MILL_ERROR, MILL_ERROR_FAILED,
          _ ("it has the first one's sync marker but another header, so the file cannot be split"));
    }
  g_propagate_prefixed_error (
      error, g_steal_pointer (&failure), _ ("%s: the container at byte %lld: "),
      mill_source_get_name (container->window.source), (long long) container->start);
  return FALSE;
}

gboolean
mill_avro_container_ends_in_marker (MillAvroContainer *container, GError **error)
{
  const gint64 offset
      = mill_source_get_size_bytes (container->window.source) - MILL_AVRO_SYNC_BYTES;
  const guint8 *last = peek_exactly (container, offset, MILL_AVRO_SYNC_BYTES, BLOCK_CUT, error);

  return last && memcmp (last, container->sync, MILL_AVRO_SYNC_BYTES) == 0;
}

void
mill_avro_container_free (MillAvroContainer *container)
{
  g_free (container->split_header);
  mill_avro_window_clear (&container->window);
  g_clear_pointer (&container->schema, g_bytes_unref);
  g_ptr_array_unref (container->metadata);
  g_free (container);
}

/* Reads the count and size at the block's offset, and checks the marker that they lead to. */
static gboolean
read_block (MillAvroContainer *container, MillAvroBlock *block, GError **error)
{
  /* A codec may add a little to what it cannot shrink. */
  const gsize max_bytes = container->max_block_bytes
                          + (container->codec ? container->max_block_bytes / 32 + 1024 : 0);
  gint64 offset = block->offset, count, size_bytes;

  block->n_records = block->data_offset = -1;
  if (!read_long (container, &offset, &count, BLOCK_CUT, error)
      || !read_long (container, &offset, &size_bytes, BLOCK_CUT, error))
    return FALSE;
  if (count < 0 || size_bytes < 0)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("it declares %lld records in %lld bytes"),
                   (long long) count, (long long) size_bytes);
      return FALSE;
    }
  if ((gsize) size_bytes > max_bytes)
    return mill_avro_fail_block_limit (container->max_block_bytes, error);

  block->n_records = count;
  block->data_offset = offset;
  block->data_bytes = (gsize) size_bytes;
  container->window.ahead_bytes
      = size_bytes < SMALL_BLOCK_BYTES ? SEARCH_BYTES : 2 * MILL_AVRO_MAX_LONG_BYTES;

  const guint8 *sync
      = peek_exactly (container, offset + size_bytes, MILL_AVRO_SYNC_BYTES, BLOCK_CUT, error);
  return sync
         && (memcmp (sync, container->sync, MILL_AVRO_SYNC_BYTES) == 0
             || fail (
                 error,
                 _ ("the sync marker after it is not the header's, so the marker or the block's size is damaged")));
}

MillAvroFound
mill_avro_container_next (MillAvroContainer *container, MillAvroBlock *block, GError **error)
{
  const guint8 *bytes;
  gsize n;

  if (container->offset - MILL_AVRO_SYNC_BYTES >= container->split_end
      && has_split_marker (container))
    return MILL_AVRO_FOUND_END;
  if (!(bytes = mill_avro_window_peek (&container->window, container->offset, 1, &n, error)))
    return MILL_AVRO_FOUND_ERROR;

  /* No block starts as a header does: its count would be negative. */
  if (n > 0 && bytes[0] == 'O'
      && !(bytes = mill_avro_window_peek (&container->window, container->offset, 4, &n, error)))
    return MILL_AVRO_FOUND_ERROR;
  container->has_next = n >= 4 && memcmp (bytes, "Obj\1", 4) == 0;
  if (n == 0 || container->has_next)
    return MILL_AVRO_FOUND_END;

  block->number = ++container->n_blocks;
  block->offset = container->offset;
  if (!read_block (container, block, error))
    return MILL_AVRO_FOUND_ERROR;
  container->offset = block->data_offset + (gint64) block->data_bytes + MILL_AVRO_SYNC_BYTES;
  return MILL_AVRO_FOUND_BLOCK;
}

/* Sets *@found to the offset after the first marker that starts from @from on and before @before;
 * or, with @is_found FALSE, to where the search ended. */
static gboolean
find_marker (MillAvroContainer *container,
             gint64 from,
             gint64 before,
             gboolean forgets,
             gboolean *is_found,
             gint64 *found,
             GError **error)
{
  container->window.ahead_bytes = SEARCH_BYTES;
  for (gsize n;; from += (gint64) n - (MILL_AVRO_SYNC_BYTES - 1))
    {
      if (forgets)
        container->window.keep_from = from;

      const guint8 *bytes
          = mill_avro_window_peek (&container->window, from, MILL_AVRO_SYNC_BYTES, &n, error);
      if (!bytes)
        return FALSE;

      const guint8 *hit = memmem (bytes, n, container->sync, MILL_AVRO_SYNC_BYTES);
      *is_found = hit && from + (hit - bytes) < before;
      *found = from + (hit ? hit - bytes + MILL_AVRO_SYNC_BYTES : (gint64) n);
      if (hit || n < MILL_AVRO_SYNC_BYTES || *found - (MILL_AVRO_SYNC_BYTES - 1) >= before)
        return TRUE;
    }
}

gboolean
mill_avro_container_set_split (MillAvroContainer *container,
                               gint64 start,
                               gint64 length,
                               GError **error)
{
  const gint64 total = mill_source_get_size_bytes (container->window.source);
  gboolean is_found = FALSE;

  container->split_end = start + MIN (length, G_MAXINT64 - start);
  container->split_header = dup_header_checksum (container);
  memcpy (container->split_sync, container->sync, MILL_AVRO_SYNC_BYTES);

  /* The header's own marker counts, but not a copy of it in the metadata. */
  if (start <= container->offset - MILL_AVRO_SYNC_BYTES)
    return TRUE;
  if ((total < 0 || start < total)
      && !find_marker (container, MAX (start, container->offset), container->split_end, TRUE,
                       &is_found, &container->offset, error))
    return FALSE;
  if (!is_found)
    container->split_end = 0;
  return TRUE;
}

gboolean
mill_avro_container_recover (MillAvroContainer *container,
                             const MillAvroBlock *block,
                             gint64 *offset,
                             GError **error)
{
  MillAvroBlock next
      = { .offset = block->data_offset + (gint64) block->data_bytes + MILL_AVRO_SYNC_BYTES };
  gboolean is_found;

  /* If only the marker is damaged, a whole block follows it. No other split can find that one. */
  if (block->data_offset >= 0 && read_block (container, &next, NULL))
    {
      if (!find_marker (container, block->offset, next.offset, FALSE, &is_found, offset, error))
        return FALSE;
      if (!is_found)
        {
          container->offset = *offset = next.offset;
          container->split_end = MAX (container->split_end, next.offset - MILL_AVRO_SYNC_BYTES + 1);
          return TRUE;
        }
    }

  if (!find_marker (container, block->offset, G_MAXINT64, TRUE, &is_found, offset, error))
    return FALSE;
  container->offset = *offset;
  return TRUE;
}

GBytes *
mill_avro_load_schema_text (const char *location,
                            gboolean *is_header,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (MillSource) source = mill_source_open (location, cancellable, error);
  MillAvroWindow window;
  GBytes *text = NULL;
  gsize n = 0;

  if (!source)
    return NULL;
  mill_avro_window_init (&window, source, cancellable);

  /* One byte too many is enough for the parser to name the limit. */
  const guint8 *bytes = mill_avro_window_peek (&window, 0, MILL_LIMIT_SCHEMA_BYTES + 1, &n, error);
  if (bytes)
    text = g_bytes_new (bytes, n);
  mill_avro_window_clear (&window);
  if (n < 4 || memcmp (g_bytes_get_data (text, NULL), "Obj\1", 4) != 0)
    return text;

  if (is_header)
    *is_header = TRUE;

  g_autoptr (GBytes) start = text;
  g_autoptr (MillSource) header = mill_source_new_for_bytes (mill_source_get_name (source), start);
  g_autoptr (MillAvroContainer) container
      = mill_avro_container_open (header, 0, cancellable, error);
  return container ? g_bytes_ref (container->schema) : NULL;
}
