#pragma once

#include "mill-output.h"
#include "mill-step.h"

G_BEGIN_DECLS

#define MILL_TYPE_OUTPUT_STEP (mill_output_step_get_type ())
#define MILL_OUTPUT_STEP(object)                                                                   \
  G_TYPE_CHECK_INSTANCE_CAST (object, MILL_TYPE_OUTPUT_STEP, MillOutputStep)
#define MILL_IS_OUTPUT_STEP(object) G_TYPE_CHECK_INSTANCE_TYPE (object, MILL_TYPE_OUTPUT_STEP)
#define MILL_OUTPUT_STEP_CLASS(klass)                                                              \
  G_TYPE_CHECK_CLASS_CAST (klass, MILL_TYPE_OUTPUT_STEP, MillOutputStepClass)
#define MILL_OUTPUT_STEP_GET_CLASS(object)                                                         \
  G_TYPE_INSTANCE_GET_CLASS (object, MILL_TYPE_OUTPUT_STEP, MillOutputStepClass)

/**
 * MillOutputFormat:
 * @name: The word for `--to`. A step with several formats has a setting `format` of these words.
 * @extensions: With their dots, and ended by NULL.
 * @is_binary: It is not for a terminal.
 * @is_flat: It has no nested columns, so a source may as well give flat ones.
 */
typedef struct
{
  const char *name;
  const char *extensions[3];
  gboolean is_binary;
  gboolean is_flat;
} MillOutputFormat;

/**
 * MillOutputStep:
 * @added_row_bytes: What the subclass adds to each row in memory, such as constants in the place of
 *   nulls. It then gets batches in slices that keep the sum small.
 * @output: The open file or stream, or NULL. For the subclass to read, as is @is_broken.
 * @is_broken: A write has failed, so more would leave a gap.
 *
 * The base class of steps that write their rows to a file. It opens the file, starts a numbered one
 * after each checkpoint, and hands finished ones to the run, which publishes them together. What is
 * written directly, such as a pipe, stays open over checkpoints and so has one header.
 *
 * The first members hold the settings below. A subclass lists those that it offers.
 */
typedef struct
{
  MillStep parent_instance;

  char *file;
  gboolean append;
  gboolean keep_existing;
  gboolean make_folders;
  gboolean skip_empty;

  gsize added_row_bytes;
  MillOutput *output;
  gboolean is_broken;

  /*< private >*/
  gboolean has_rows;
} MillOutputStep;

/* clang-format off */
#define MILL_OUTPUT_STEP_FILE \
  { "file", N_ ("File"), N_ ("Where to write; - is standard output."), MILL_SETTING_TEXT, \
    G_STRUCT_OFFSET (MillOutputStep, file), MILL_SETTING_OUTPUT_LOCATION | MILL_SETTING_REQUIRED }
#define MILL_OUTPUT_STEP_APPEND \
  { "append", N_ ("Append"), N_ ("Adds the rows to the end of the file."), MILL_SETTING_BOOLEAN, \
    G_STRUCT_OFFSET (MillOutputStep, append) }
#define MILL_OUTPUT_STEP_KEEP_EXISTING \
  { "keep-existing", N_ ("Keep an existing file"), N_ ("Fails if the file is already there."), \
    MILL_SETTING_BOOLEAN, G_STRUCT_OFFSET (MillOutputStep, keep_existing) }
#define MILL_OUTPUT_STEP_MAKE_FOLDERS \
  { "make-folders", N_ ("Make folders"), N_ ("Makes the file’s folder if it is missing."), \
    MILL_SETTING_BOOLEAN, G_STRUCT_OFFSET (MillOutputStep, make_folders) }
#define MILL_OUTPUT_STEP_SKIP_EMPTY \
  { "skip-empty", N_ ("Skip if empty"), N_ ("With no rows, no file is made or replaced."), \
    MILL_SETTING_BOOLEAN, G_STRUCT_OFFSET (MillOutputStep, skip_empty) }
/* clang-format on */

/**
 * MillOutputStepClass:
 * @formats: What it writes, ended by one with no name.
 * @open_file: Starts a file on `output`, with any header.
 * @write_rows: Writes a batch, or holds it. Returns a new reference to the rows to pass on, which
 *   are those that it did not reject.
 * @flush_file: Writes out what it holds. With @is_end no more rows come to this file, so any footer
 *   follows.
 * @close_file: Frees what @open_file made, even if that failed. `output` is still there.
 *
 * A subclass has these, and its own `check` and `describe`. If it overrides `start` or `stop`, it
 * chains up.
 */
typedef struct
{
  MillStepClass parent_class;

  const MillOutputFormat *formats;

  gboolean (*open_file) (MillOutputStep *self, GCancellable *cancellable, GError **error);
  MillBatch *(*write_rows) (MillOutputStep *self,
                            MillBatch *batch,
                            GCancellable *cancellable,
                            GError **error);
  gboolean (*flush_file) (MillOutputStep *self,
                          gboolean is_end,
                          GCancellable *cancellable,
                          GError **error);
  void (*close_file) (MillOutputStep *self);
} MillOutputStepClass;

MILL_INTERNAL GType mill_output_step_get_type (void);

/* Writes one more file, such as a schema, which appears together with the first file of rows. */
MILL_INTERNAL gboolean mill_output_step_write_side_file (MillOutputStep *self,
                                                         const char *location,
                                                         const char *text,
                                                         GCancellable *cancellable,
                                                         GError **error);

/* For a format with Arrow's types: the rows of @batch whose decimals and times are in their range.
 * The others take the error hop, or else fail the run. */
MILL_INTERNAL MillBatch *
mill_output_step_fit_to_arrow (MillOutputStep *self, MillBatch *batch, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillOutputStep, g_object_unref)

G_END_DECLS
