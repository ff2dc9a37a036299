#pragma once

/* Runs one step inside another program. Rows go in and out as Arrow's C structs, and everything
 * else as UTF-8 text or JSON. The manual's page on Arrow has an example.
 *
 * The step runs on a thread of its own, which starts with the first call that waits. No call
 * prints or exits. One thread at a time makes the calls, but any may cancel. */

#include <stddef.h>
#include <stdint.h>

#include "mill-arrow-abi.h"

#ifdef __cplusplus
extern "C"
{
#endif

#ifndef MILL_API
#define MILL_API __attribute__ ((visibility ("default")))
#endif

  typedef struct _MillEmbed MillEmbed;

  typedef enum
  {
    /* The call has its answer. */
    MILL_EMBED_OK,
    /* A pull gave rows, or rejected rows. */
    MILL_EMBED_ROWS,
    MILL_EMBED_REJECTS,
    /* The step has taken all that was pushed, and has nothing to give. Push or flush. */
    MILL_EMBED_NEEDS_INPUT,
    /* There is no answer yet. Make the same call again. */
    MILL_EMBED_TIMEOUT,
    /* The step has ended with success, and all its rows were pulled. */
    MILL_EMBED_END,
    /* The step has stopped, and mill_embed_get_error() says why. */
    MILL_EMBED_FAILED,
  } MillEmbedStatus;

  typedef enum
  {
    MILL_EMBED_ERROR_NONE,
    /* A setting, the incoming schema or a call is wrong. */
    MILL_EMBED_ERROR_SETTINGS,
    /* The input is damaged or passes a limit. */
    MILL_EMBED_ERROR_DATA,
    /* Any other fault, such as a missing file. */
    MILL_EMBED_ERROR_FAILED,
    MILL_EMBED_ERROR_CANCELLED,
  } MillEmbedError;

  typedef enum
  {
    /* A bad row is rejected, as by an error hop, and the step goes on. */
    MILL_EMBED_ERROR_HOP = 1 << 0,
    /* `${NAME}` in a setting is only text. Paths still take variables. */
    MILL_EMBED_LITERAL_SETTINGS = 1 << 1,
    /* A decimal may have more digits than its type, and a time may lie outside the day. Arrow
     * forbids both, so this is for a caller that reads the buffers itself. */
    MILL_EMBED_ANY_VALUE = 1 << 2,
  } MillEmbedFlags;

/* As a timeout. */
#define MILL_EMBED_FOREVER (-1)

  typedef struct
  {
    /* Whatever the caller needs to read and close it. */
    void *handle;
    /* -1 if it is not known. */
    int64_t size_bytes;
    /* Not 0 if it cannot be opened a second time, as with a pipe. */
    int is_read_once;
  } MillEmbedFile;

  typedef enum
  {
    MILL_EMBED_IS_FOLDER,
    MILL_EMBED_IS_FILE,
    MILL_EMBED_IS_MISSING,
  } MillEmbedFileKind;

  /* @name is written as in a location, which is that of its folder, a slash and @name. */
  typedef void (*MillEmbedAddFunc) (void *list, const char *name, int is_folder);

  /**
   * MillEmbedFiles:
   * @handles: Whether the caller reads this location, which has a scheme other than `file`. NULL is
   *   yes to all. Rowmill reads the rest itself.
   * @list: Returns the MillEmbedFileKind of @location and, for a folder, calls @add for all that is
   *   in it. Rowmill applies its own rules for folders and globs. If it is NULL, all are files.
   * @open: Fills in @file, and returns 0.
   * @read: Returns how many bytes it has read at @offset, which is 0 only at the end. No read
   * starts before the end of the one before it.
   * @get_error: Why the last callback failed.
   *
   * Lets the caller supply the bytes of locations. A result of -1 is a fault. The callbacks run on
   * the caller's own thread, inside the calls that wait and mill_embed_close().
   */
  typedef struct
  {
    int (*handles) (void *data, const char *location);
    int (*list) (void *data, const char *location, MillEmbedAddFunc add, void *list);
    int (*open) (void *data, const char *location, MillEmbedFile *file);
    int64_t (*read) (void *data, void *handle, int64_t offset, void *buffer, size_t size_bytes);
    void (*close) (void *data, void *handle);
    const char *(*get_error) (void *data);
  } MillEmbedFiles;

  /**
   * MillEmbedOptions:
   * @size: `sizeof (MillEmbedOptions)`, so that later releases can add members.
   * @step: The step's id, such as `avro-input`.
   * @settings: A JSON object, as in a transformation file. A line of a table of paths may also be a
   *   string: `PATH` or `NAME[:TYPE[:MASK]]=PATH`.
   * @literals: Names of settings and their values in turn, ended by NULL. `${` is only text in such
   * a setting, and a location may be any bytes. A list gets an item for each pair.
   * @input: The schema of the batches to push, a struct; or NULL for a step that is a source.
   * @variables: Names and values in turn, ended by NULL.
   * @timezone: Such as `Europe/Berlin`. UTC by default.
   * @n_threads: 0 is one for each core.
   * @flags: Any of MillEmbedFlags.
   * @files_data: The first argument of the callbacks of @files.
   *
   * Any member but @size and @step may be NULL or 0. All is copied, except what @files_data points
   * to.
   */
  typedef struct
  {
    size_t size;
    const char *step;
    const char *settings;
    const char *const *literals;
    const struct ArrowSchema *input;
    const char *const *variables;
    const char *timezone;
    uint32_t n_threads;
    uint32_t flags;
    const MillEmbedFiles *files;
    void *files_data;
  } MillEmbedOptions;

  /* Never NULL, and reads nothing. If the options are wrong, the next call fails. */
  MILL_API MillEmbed *mill_embed_open (const MillEmbedOptions *options);

  /* Cancels the step, waits for its threads, and discards what an output has not published. Schemas
   * and batches that the caller has got stay valid until it releases them. */
  MILL_API void mill_embed_close (MillEmbed *embed);

  /* Any thread may call it, until the close begins. The step stops, and calls fail from then on
   * with
   * @reason, which may be NULL. */
  MILL_API void mill_embed_cancel (MillEmbed *embed, const char *reason);

  /* Text that a call returns lasts until the close, unless the call says otherwise. */

  /* The first fault. @message, which may be NULL, is safe to show on a terminal. */
  MILL_API MillEmbedError mill_embed_get_error (MillEmbed *embed, const char **message);

  /* Takes the oldest warning, or returns NULL. It lasts until the next is taken. Of many, there are
   * the first 20, a count and the last 5. All have come once the step has ended or failed. */
  MILL_API const char *mill_embed_next_warning (MillEmbed *embed);

  /* The step's own declaration, as a JSON object: `id`, `title`, `summary` and `settings`. Each of
   * those has `name`, `label`, `help`, `kind`, `flags` and `default`, and by its kind `choices`,
   * `minimum` and `maximum`, or `columns`. It may have `choice-labels`, `secret-lines`, the title
   * of its `group`, and `applies-if`, as `mill-setting.h` explains. NULL if there is no such step.
   */
  MILL_API const char *mill_embed_get_declaration (MillEmbed *embed);

  /* The calls that wait do so for at most @timeout_ms. */

  /* Works out the columns, and reads no row of a source. Where they depend on incoming rows, it
   * returns MILL_EMBED_NEEDS_INPUT until it has got enough of those, or a flush. The caller
   * releases both schemas, either of which may be NULL. @rejects is only filled in with
   * MILL_EMBED_ERROR_HOP: the incoming columns, then the reason and the name of the column at
   * fault. */
  MILL_API MillEmbedStatus mill_embed_describe (MillEmbed *embed,
                                                int timeout_ms,
                                                struct ArrowSchema *rows,
                                                struct ArrowSchema *rejects);

  /* What Arrow's types do not tell, as a JSON array with an object for each column: `name`, `type`,
   * `storage` (Arrow's format without its parameters) and, where it has them, `mask`, `length`,
   * `precision`, `scale`, `local`, `json` and `children`. NULL until the columns are known. */
  MILL_API const char *mill_embed_get_columns (MillEmbed *embed);

  /* Checks and copies @batch, which has the incoming schema and stays the caller's. It does not
   * wait, so to bound memory, pull until MILL_EMBED_NEEDS_INPUT before the next push. Returns
   * MILL_EMBED_OK or MILL_EMBED_FAILED. */
  MILL_API MillEmbedStatus mill_embed_push (MillEmbed *embed, const struct ArrowArray *batch);

  /* Makes the step hold nothing back: by the next MILL_EMBED_NEEDS_INPUT, pulls have given all that
   * the rows so far yield. With @is_last the input ends, so pulls go on to MILL_EMBED_END, and an
   * output publishes its file. */
  MILL_API void mill_embed_flush (MillEmbed *embed, int is_last);

  /* Gives the next batch of rows or of rejects, which is never empty and which the caller releases.
   * The step stays at most 16 batches or about 8 MiB ahead. A fault comes after the rows before it.
   * If @batch is NULL, it only says what the next pull will give. */
  MILL_API MillEmbedStatus mill_embed_pull (MillEmbed *embed,
                                            int timeout_ms,
                                            struct ArrowArray *batch);

  /* Either of these two takes the place of describing and pulling, so each question needs an open
   * of its own. @answer is a JSON array of objects whose members are strings. */

  /* Asks the step, whose settings need not be complete. The query `fields` is Get fields. The rows
   * that were pushed before are its sample. @argument may be NULL. */
  MILL_API MillEmbedStatus mill_embed_query (MillEmbed *embed,
                                             const char *name,
                                             const char *argument,
                                             int timeout_ms,
                                             const char **answer);

  /* The files that a folder, glob or URL stands for: each one's `location`, its `name` in messages
   * and its `size`, which is -1 if it is not known. */
  MILL_API MillEmbedStatus mill_embed_list_files (MillEmbed *embed,
                                                  const char *location,
                                                  int timeout_ms,
                                                  const char **answer);

  /* Returns the step for a stream to describe or, with @wants_rows, to pull from. */
  typedef MillEmbed *(*MillEmbedStreamFunc) (void *data, int wants_rows);

  /**
   * mill_embed_export_stream:
   * @get: Called by each `get_schema` and `get_next`. It may first wait in a way that suits the
   *   program, or push more input. If it is NULL, @data is the MillEmbed.
   * @release: Called with @data when the stream is released. May be NULL.
   *
   * Gives a step's rows as an Arrow C stream. A fault is `EINVAL` for the settings or the data,
   * `ECANCELED`, or else `EIO`. The input ends where the step needs more of it, and a rejected row
   * is a fault.
   */
  MILL_API void mill_embed_export_stream (MillEmbedStreamFunc get,
                                          void (*release) (void *data),
                                          void *data,
                                          struct ArrowArrayStream *out);

#ifdef __cplusplus
}
#endif
