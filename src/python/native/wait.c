/* Waiting for a step in a way that suits Python. Arrow's consumers call from any thread, and some
 * hold the GIL while they do. */

#include "step.h"

#include <time.h>

#define SIGNAL_INTERVAL_MS 50

/* Every Python has it, but the limited API's header leaves it out. */
PyAPI_FUNC (int) PyGILState_Check (void);

const char *
step_keep_exception (Step *step)
{
  PyObject *type, *value, *traceback;

  PyErr_Fetch (&type, &value, &traceback);
  PyErr_NormalizeException (&type, &value, &traceback);
  if (traceback)
    PyException_SetTraceback (value, traceback);
  Py_XDECREF (step->exception);
  Py_XDECREF (step->reason);
  step->exception = value;
  step->reason = PyObject_Repr (value);

  const char *reason = step->reason ? PyUnicode_AsUTF8AndSize (step->reason, NULL) : NULL;

  PyErr_Clear ();
  Py_XDECREF (traceback);
  Py_DECREF (type);
  return reason;
}

/* Fails where a filter turns one into an exception. */
static bool
issue_warnings (Step *step, const char *first)
{
  for (const char *each = first; each; each = mill_embed_next_warning (step->embed))
    if (PyErr_WarnEx (data_warning, each, 1) < 0)
      return false;
  return true;
}

/* Takes the GIL only where there is a reason, since another thread may keep that for 5 ms. */
static bool
attend_to_python (Step *step)
{
  const char *warning = mill_embed_next_warning (step->embed);
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);

  const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;

  if (!Py_IsInitialized () || step->exception
      || !(warning || (now_ms >= step->next_check_ms && PyGILState_GetThisThreadState ())))
    return true;

  const PyGILState_STATE state = PyGILState_Ensure ();

  step->next_check_ms = now_ms + SIGNAL_INTERVAL_MS;
  step->is_from_signal = PyErr_CheckSignals () < 0;

  const bool ok = !step->is_from_signal && issue_warnings (step, warning);

  if (!ok)
    mill_embed_cancel (step->embed, step_keep_exception (step));
  PyGILState_Release (state);
  return ok;
}

MillEmbedStatus
wait_for_rows (MillEmbed *embed, int timeout_ms, void *unused)
{
  return mill_embed_pull (embed, timeout_ms, NULL);
}

MillEmbedStatus
step_wait (Step *step, WaitFunc func, void *data)
{
  for (;;)
    {
      const MillEmbedStatus status = func (step->embed, SIGNAL_INTERVAL_MS, data);

      if (!attend_to_python (step))
        return MILL_EMBED_FAILED;
      if (status == MILL_EMBED_NEEDS_INPUT)
        input_feed (&step->input, step->embed);
      else if (status != MILL_EMBED_TIMEOUT)
        return status;
    }
}

void
step_stop (Step *step)
{
  PyObject *type, *value, *traceback;

  if (step->process != getpid ())
    return;

  /* An exception may be on its way through the consumer. */
  PyErr_Fetch (&type, &value, &traceback);
  mill_embed_cancel (step->embed, NULL);
  mill_embed_pull (step->embed, MILL_EMBED_FOREVER, NULL);
  if (Py_IsInitialized () && !step->reason
      && !issue_warnings (step, mill_embed_next_warning (step->embed)))
    PyErr_WriteUnraisable (NULL);
  PyErr_Restore (type, value, traceback);
}

typedef struct
{
  Step *described;
  /* Returns the Step whose rows to give. */
  PyObject *begin;
  Step *reading;
  /* It stands in for that if @begin raises. */
  Step failed;
} Stream;

static void
begin (Stream *self)
{
  const PyGILState_STATE state = PyGILState_Ensure ();

  if (!(self->reading = (Step *) PyObject_CallNoArgs (self->begin)))
    {
      self->reading = &self->failed;
      self->failed.is_from_signal = !PyErr_ExceptionMatches (PyExc_Exception);
      self->failed.embed = mill_embed_open (
          &(MillEmbedOptions){ .size = sizeof (MillEmbedOptions), .step = "avro-input" });
      mill_embed_cancel (self->failed.embed, step_keep_exception (&self->failed));
    }
  PyGILState_Release (state);
}

/* Takes @exception. */
static int
raise_exception (void *exception)
{
  PyErr_SetObject ((PyObject *) Py_TYPE (exception), exception);
  Py_DECREF (exception);
  return -1;
}

static MillEmbed *
get_step (void *data, int wants_rows)
{
  Stream *self = data;

  if (!wants_rows)
    return self->described->embed;
  if (!self->reading)
    begin (self);

  Step *step = self->reading;

  if (Py_IsInitialized () && PyGILState_Check ())
    {
      /* With subinterpreters the check says yes to every thread. */
      const PyGILState_STATE state = PyGILState_Ensure ();
      PyThreadState *thread = PyEval_SaveThread ();

      step_wait (step, wait_for_rows, NULL);
      PyEval_RestoreThread (thread);
      PyGILState_Release (state);
    }
  else
    step_wait (step, wait_for_rows, NULL);

  /* A stream can only carry an error, so Python raises a signal's exception once it runs again. */
  if (step->exception && step->is_from_signal
      && Py_AddPendingCall (raise_exception, step->exception) == 0)
    step->exception = NULL;
  return step->embed;
}

static void
release_stream (void *data)
{
  Stream *self = data;

  if (!Py_IsInitialized ())
    return;

  const PyGILState_STATE state = PyGILState_Ensure ();

  if (self->reading && self->reading != &self->failed)
    {
      step_stop (self->reading);
      Py_DECREF (self->reading);
    }
  mill_embed_close (self->failed.embed);
  Py_XDECREF (self->failed.exception);
  Py_XDECREF (self->failed.reason);
  Py_DECREF (self->begin);
  Py_DECREF (self->described);
  PyMem_Free (self);
  PyGILState_Release (state);
}

PyObject *
export_stream (PyObject *described, PyObject *begin_reading)
{
  Stream *self = PyMem_Calloc (1, sizeof *self);
  struct ArrowArrayStream stream;

  if (!self)
    return PyErr_NoMemory ();
  self->described = (Step *) Py_NewRef (described);
  self->begin = Py_NewRef (begin_reading);
  mill_embed_export_stream (get_step, release_stream, self, &stream);
  return new_stream_capsule (&stream);
}
