/* Object container files, each of which has its writer's schema in its header. */

#include "config.h"

#include "mill-avro-files.h"
#include "mill-fail.h"

/* A file of up to this size takes one read, so walking its blocks costs next to nothing. */
#define SMALL_FILE_BYTES (64 * 1024)

static const char *
get_name (const MillAvroContainer *container)
{
  return mill_source_get_name (container->window.source);
}

static MillAvroContainer *
open_container (const MillAvroSource *source, MillSource *bytes, GError **error)
{
  return mill_avro_container_open (bytes, (gsize) source->options->max_block_size,
                                   source->cancellable, error);
}

static MillAvroSchema *
get_writer (MillAvroSource *source, const MillAvroContainer *container, GError **error)
{
  MillAvroSchema *writer
      = mill_avro_schema_cache_parse_header (source->schema_cache, source->header_schema_name,
                                             container->schema, container->metadata, error);

  if (!writer)
    mill_fail_at (error, get_name (container));
  return writer;
}

/* Lists the containers that were joined to the first. Damage ends the list, and is left for reading
 * to report. A failed read is not, since the next one may succeed. */
static gboolean
list_joined (MillAvroSource *source,
             const MillAvroFile *file,
             MillAvroContainer *container,
             MillAvroSchemaSet *set,
             GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (mill_source_get_size_bytes (container->window.source) > SMALL_FILE_BYTES
      && mill_avro_container_ends_in_marker (container, &failure))
    return TRUE;
  for (MillAvroSchema *writer; !failure;)
    {
      while (mill_avro_container_next (container, &(MillAvroBlock){ 0 }, &failure)
             == MILL_AVRO_FOUND_BLOCK)
        continue;
      if (failure || !container->has_next || !mill_avro_container_open_next (container, &failure)
          || !(writer = get_writer (source, container, &failure)))
        break;
      mill_avro_files_add_schema (source, file, writer, get_name (container), set);
    }
  if (!failure || g_error_matches (failure, MILL_ERROR, MILL_ERROR_DATA))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
list_file (MillAvroSource *source, const MillAvroFile *file, MillAvroSchemaSet *set, GError **error)
{
  if (g_hash_table_contains (source->kept_open, file->location))
    return TRUE;

  GError *failure = NULL;
  g_autoptr (MillSource) bytes = mill_avro_file_open (file, source->cancellable, &failure);
  g_autoptr (MillAvroContainer) container = bytes ? open_container (source, bytes, &failure) : NULL;
  MillAvroSchema *writer = container ? get_writer (source, container, &failure) : NULL;

  if (!container && mill_avro_strays_add (&(MillAvroStrays){ 0 }, file, bytes, source->cancellable))
    {
      g_error_free (failure);
      return TRUE;
    }
  if (writer && !set->header)
    set->header = g_ptr_array_ref (container->metadata);
  if (writer)
    mill_avro_files_add_schema (source, file, writer, get_name (container), set);
  if (writer && mill_source_is_random_access (bytes) && mill_source_can_reopen (bytes)
      && !list_joined (source, file, container, set, error))
    return FALSE;
  if (bytes && !mill_source_can_reopen (bytes))
    {
      /* What was read of a pipe is gone, so the fault of its header cannot wait. */
      if (!container)
        {
          g_propagate_error (error, failure);
          return FALSE;
        }
      g_hash_table_insert (source->kept_open, g_strdup (file->location),
                           g_steal_pointer (&container));
    }
  return writer || mill_avro_source_defer_fault (source, failure, error);
}

/* Keeps to the bytes that `split` or `share` names. */
static gboolean
set_range (const MillAvroSource *source, MillAvroContainer *container, GError **error)
{
  const gint64 size_bytes = mill_source_get_size_bytes (container->window.source);
  gint64 start, length, copy, n_copies;

  if (mill_avro_options_get_split (source->options, &start, &length))
    return mill_avro_container_set_split (container, start, length, error);
  if (size_bytes < 0 || !mill_avro_options_get_share (source->options, &copy, &n_copies))
    return TRUE;
  length = size_bytes / n_copies + 1;
  return mill_avro_container_set_split (container, copy * length, length, error);
}

/* Reads the current container of @file, and those that follow it. */
static gboolean
read_containers (MillAvroSource *source,
                 const MillAvroFile *file,
                 MillAvroContainer *container,
                 GError **error)
{
  GError *failure = NULL;

  do
    {
      MillAvroSchema *writer = get_writer (source, container, &failure);
      MillAvroProgram *program = writer ? mill_avro_source_get_program (
                                     source, writer, file->schema, get_name (container), &failure)
                                        : NULL;

      if (writer && !program)
        mill_fail_at (&failure, get_name (container));
      if (!program)
        break;
      if (!mill_avro_scheduler_add_container (source->scheduler, container, program, file->row,
                                              error))
        return FALSE;
    }
  while (container->has_next && mill_avro_container_open_next (container, &failure));
  return !failure || mill_avro_source_report_fault (source, file->row, failure, error);
}

gboolean
mill_avro_container_source_read_file (MillAvroSource *source,
                                      const MillAvroFile *file,
                                      GError **error)
{
  g_autoptr (MillAvroContainer) container = mill_avro_files_steal_open (source, file);
  GError *failure = NULL;

  if (!container)
    {
      g_autoptr (MillSource) bytes = mill_avro_file_open (file, source->cancellable, &failure);

      container = bytes ? open_container (source, bytes, &failure) : NULL;
      if (!container && mill_avro_strays_add (&source->strays, file, bytes, source->cancellable))
        {
          g_error_free (failure);
          return TRUE;
        }
    }

  if ((!container || mill_source_get_size_bytes (container->window.source) < 0)
      && mill_avro_files_is_another_copys (source, file))
    {
      g_clear_error (&failure);
      return TRUE;
    }
  if (!container)
    return mill_avro_source_report_fault (source, file->row, failure, error);
  return set_range (source, container, error) && read_containers (source, file, container, error);
}

static gboolean
list_schemas (MillAvroSource *source,
              const MillAvroRows *rows,
              MillAvroSchemaSet *set,
              GError **error)
{
  return mill_avro_files_list_schemas (source, rows, list_file, set, error);
}

static gboolean
read_rows (MillAvroSource *source, const MillAvroRows *rows, GError **error)
{
  return mill_avro_files_read (source, rows, mill_avro_container_source_read_file, error);
}

const MillAvroSourceFuncs mill_avro_container_source = { list_schemas, read_rows };
