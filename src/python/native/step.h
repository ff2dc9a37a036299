#pragma once

/* One wheel serves Python 3.10 and every later one. */
#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <rowmill-embed.h>
#include <stdbool.h>
#include <unistd.h>

#define SCHEMA_CAPSULE "arrow_schema"
#define ARRAY_CAPSULE "arrow_array"
#define STREAM_CAPSULE "arrow_array_stream"

/* The rows that a step is given: a stream, or else one array. */
typedef struct
{
  struct ArrowSchema schema;
  struct ArrowArrayStream stream;
  struct ArrowArray array;
} Input;

/* One run of a step. */
typedef struct
{
  PyObject base;
  MillEmbed *embed;
  /* The child of a fork has none of the run's threads. */
  pid_t process;
  Input input;
  /* A `rowmill._files.Files`, or NULL. */
  PyObject *files;
  /* What a signal, a warning or a file object has raised, and its text. */
  PyObject *exception;
  PyObject *reason;
  bool is_from_signal;
  int64_t next_check_ms;
} Step;

/* module.c */

extern PyObject *data_warning;

/* These take what they are given. */
PyObject *new_schema_capsule (struct ArrowSchema *schema);
PyObject *new_array_capsule (struct ArrowArray *array);
PyObject *new_stream_capsule (struct ArrowArrayStream *stream);

/* input.c */

/* Takes the content of a stream's capsule, or of a pair of a schema's and an array's. */
bool input_take (Input *input, PyObject *capsules);
void input_clear (Input *input);

/* Opens a step whose input is @input. A lone column is given the name `message`. */
MillEmbed *input_open_step (Input *input, MillEmbedOptions options);

/* Pushes the next batch, or ends the input. It needs no GIL. */
void input_feed (Input *input, MillEmbed *embed);

PyObject *export_messages (PyObject *module, PyObject *list);

/* files.c */

/* Their data is the Step. */
extern const MillEmbedFiles file_callbacks;

/* wait.c */

typedef MillEmbedStatus (*WaitFunc) (MillEmbed *embed, int timeout_ms, void *data);

MillEmbedStatus wait_for_rows (MillEmbed *embed, int timeout_ms, void *unused);

/* Calls @func until it has an answer. Meanwhile it feeds the step, and lets Python have its signals
 * and the step's warnings. Call it without the GIL. */
MillEmbedStatus step_wait (Step *step, WaitFunc func, void *data);

/* Takes Python's current exception, which the step then fails with. Returns its text. */
const char *step_keep_exception (Step *step);

/* Ends the run, and issues its last warnings. It needs the GIL. */
void step_stop (Step *step);

PyObject *export_stream (PyObject *described, PyObject *begin_reading);
