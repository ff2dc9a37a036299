#pragma once

#include <gio/gio.h>

#include "mill-batch.h"
#include "mill-error.h"
#include "mill-setting.h"

G_BEGIN_DECLS

#define MILL_TYPE_STEP (mill_step_get_type ())
MILL_API
G_DECLARE_DERIVABLE_TYPE (MillStep, mill_step, MILL, STEP, GObject)

typedef enum
{
  /* It changes something outside the run. A preview passes rows around it. */
  MILL_STEP_WRITES = 1 << 0,
  /* It lists its input locations and reads no file there, so an output may lie in one. */
  MILL_STEP_ONLY_LISTS = 1 << 1,
} MillStepFlags;

/**
 * MillStepInfo:
 * @id: What saved files call the step, such as `csv-input`.
 * @title: Marked with N_(), as are @summary and @category.
 * @icon_name: A symbolic icon of the theme or of the designer.
 * @gettext_domain: Translates the texts here and in @settings.
 * @settings: Ended by one with no name. May be NULL.
 *
 * Describes a kind of step, in static memory.
 */
typedef struct
{
  const char *id;
  const char *title;
  const char *summary;
  const char *category;
  const char *icon_name;
  const char *gettext_domain;
  MillStepFlags flags;
  const MillSetting *settings;

  /*< private >*/
  gpointer padding[4];
} MillStepInfo;

/**
 * MillStepClass:
 * @check: Checks the settings alone, with no I/O, before anything else in the run.
 *   mill_step_has_input() and mill_step_has_error_hop() already answer.
 * @describe: Works out the output columns and calls mill_step_set_layout(). @input is NULL if no
 *   hop leads here. It may read, but changes nothing. A step that must see a row first may leave
 *   the call to @process, or at the latest to @flush; the steps after it wait until then. The
 *   default passes @input on.
 * @start: Opens whatever the run needs.
 * @produce: Emits all the rows of a step that no hop leads to. NULL if it needs input.
 * @process: Takes one incoming batch, which is never empty, and emits any number. NULL if the step
 *   takes no input.
 * @flush: Emits or writes out every row that it still holds: at a checkpoint, and with @last once
 *   its input has ended. Whatever can fail for lack of space should fail here.
 * @publish: Makes what it wrote visible and durable, after every step has flushed.
 * @acknowledge: Tells a source's origin that the rows emitted so far are safe, after every step
 *   has published. It is called only if the rows lead to a step that has MILL_STEP_WRITES.
 * @stop: Releases what @describe and @start opened, whether or not they succeeded, and discards
 *   what was not published.
 * @query: Answers a question from a form or command, in the place of @describe and a run. @sample
 *   holds the first incoming rows, perhaps none, or is NULL if no hop leads here. The query named
 *   as a MILL_SETTING_SUGGESTED table gives lines for that table.
 *
 * One step of a transformation. An instance serves one run or query, its settings do not change
 * meanwhile, and one thread calls these methods. Each may be NULL. Rows are pushed: emitting a
 * batch runs the steps after this one before it returns. A step that wants more cores uses threads
 * of its own.
 */
struct _MillStepClass
{
  GObjectClass parent_class;

  gboolean (*check) (MillStep *self, GError **error);
  gboolean (*describe) (MillStep *self,
                        MillLayout *input,
                        GCancellable *cancellable,
                        GError **error);
  gboolean (*start) (MillStep *self, GCancellable *cancellable, GError **error);
  gboolean (*produce) (MillStep *self, GCancellable *cancellable, GError **error);
  gboolean (*process) (MillStep *self, MillBatch *batch, GCancellable *cancellable, GError **error);
  gboolean (*flush) (MillStep *self, gboolean last, GCancellable *cancellable, GError **error);
  gboolean (*publish) (MillStep *self, GCancellable *cancellable, GError **error);
  gboolean (*acknowledge) (MillStep *self, GCancellable *cancellable, GError **error);
  void (*stop) (MillStep *self);
  MillTable *(*query) (MillStep *self,
                       const char *name,
                       const char *argument,
                       MillBatch *sample,
                       GCancellable *cancellable,
                       GError **error);

  /*< private >*/
  const MillStepInfo *info;
  gpointer padding[12];
};

/* Call from class_init. Installs a property for each setting; the base class then stores, defaults
 * and frees their values. */
MILL_API void mill_step_class_set_info (MillStepClass *step_class, const MillStepInfo *info);
MILL_API const MillStepInfo *mill_step_get_info (MillStep *self);

/* What a step can ask of its run. */

MILL_API const char *mill_step_get_name (MillStep *self);
MILL_API gboolean mill_step_has_input (MillStep *self);
MILL_API gboolean mill_step_has_error_hop (MillStep *self);

/* Whether rows are only looked at: nothing is published or acknowledged. */
MILL_API gboolean mill_step_is_preview (MillStep *self);
MILL_API guint mill_step_get_n_threads (MillStep *self);
MILL_API GTimeZone *mill_step_get_timezone (MillStep *self);

/* A parameter or environment variable, or NULL. */
MILL_API const char *mill_step_get_variable (MillStep *self, const char *name);

/* Makes a location that came from a row start at the transformation's folder. If an output of the
 * run is there, the run fails, as the step's next emit tells it. */
MILL_API char *mill_step_resolve_location (MillStep *self, const char *location);

/* Rows out. Call these from the thread that calls the methods. */

/* Fixes the output columns, once. It fails if a later step cannot work with them. */
MILL_API gboolean mill_step_set_layout (MillStep *self, MillLayout *layout, GError **error);

/* Sends @batch along the step's hops, or along the one to @target. The caller keeps its reference.
 */
MILL_API gboolean mill_step_emit (MillStep *self, MillBatch *batch, GError **error);
MILL_API gboolean mill_step_emit_to (MillStep *self,
                                     const char *target,
                                     MillBatch *batch,
                                     GError **error);

/* The columns of rejected rows, before the error's own. They are those of the input, or none,
 * unless @describe sets them before it sets the layout. */
MILL_API void mill_step_set_reject_layout (MillStep *self, MillLayout *layout);

/* Counts a row as rejected, and sends it down the error hop with @reason and the name of the
 * @column at fault, which may be NULL. With no error hop, @reason becomes a warning. @batch has the
 * reject layout, or is NULL for nulls. */
MILL_API gboolean mill_step_reject (MillStep *self,
                                    const MillBatch *batch,
                                    gsize row,
                                    const char *column,
                                    const char *reason,
                                    GError **error);

/* A source that can acknowledge its input says so from @describe, before it sets the layout.
 * Outputs then publish a new numbered file at each checkpoint, and replace none. */
MILL_API void mill_step_announce_checkpoints (MillStep *self);
MILL_API gboolean mill_step_has_checkpoints (MillStep *self);

/* From @produce: flushes and publishes every step, then acknowledges. A run ends with one. While a
 * step holds rows and has no layout yet, it only flushes. */
MILL_API gboolean mill_step_checkpoint (MillStep *self, GError **error);

/* Whether an endless source has been asked to return from @produce, with success. */
MILL_API gboolean mill_step_should_finish (MillStep *self);

/* Reports. Any thread may call these. */

MILL_API void mill_step_warn (MillStep *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

typedef enum
{
  MILL_FAULT_MADE_NULL,   /* a value did not convert, and became null */
  MILL_FAULT_ROW_SKIPPED, /* a value did not convert, and its row was left out */
  MILL_FAULT_NOT_UTF8,    /* bytes of a string became U+FFFD */
} MillFault;

/* Counts faulty values of a column. The run reports each count at its end, with the first
 * @example, which may be NULL. */
MILL_API void mill_step_count_faults (MillStep *self,
                                      const char *column,
                                      MillFault fault,
                                      guint64 n_values,
                                      const char *example);

/* How far a source has got. @total_bytes is -1 if it is not known. */
MILL_API void mill_step_set_progress (MillStep *self, gint64 done_bytes, gint64 total_bytes);

G_END_DECLS
