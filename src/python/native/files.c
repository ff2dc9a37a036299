/* The callbacks for sources that are Python's objects. Each calls the method of the same name. */

#include "step.h"

/* Takes @result, a whole number or NULL. */
static int64_t
finish (Step *step, PyObject *result, PyGILState_STATE state)
{
  const int64_t number = result ? PyLong_AsLongLong (result) : -1;

  if (PyErr_Occurred ())
    {
      step->is_from_signal = !PyErr_ExceptionMatches (PyExc_Exception);
      step_keep_exception (step);
    }
  Py_XDECREF (result);
  PyGILState_Release (state);
  return number;
}

static int
handles (void *data, const char *location)
{
  Step *step = data;
  const PyGILState_STATE state = PyGILState_Ensure ();

  return (int) finish (step, PyObject_CallMethod (step->files, "handles", "y", location), state);
}

static int
open_file (void *data, const char *location, MillEmbedFile *file)
{
  Step *step = data;
  const PyGILState_STATE state = PyGILState_Ensure ();
  PyObject *opened = PyObject_CallMethod (step->files, "open", "y", location);
  long long size_bytes = -1;
  PyObject *read;
  const bool ok
      = opened && PyArg_ParseTuple (opened, "OLp", &read, &size_bytes, &file->is_read_once);

  file->handle = ok ? Py_NewRef (read) : NULL;
  file->size_bytes = size_bytes;
  Py_XDECREF (opened);
  return (int) finish (step, ok ? PyLong_FromLong (0) : NULL, state);
}

static int64_t
read_file (void *data, void *read, int64_t offset, void *buffer, size_t size_bytes)
{
  const PyGILState_STATE state = PyGILState_Ensure ();
  PyObject *bytes = PyObject_CallFunction (read, "Ln", (long long) offset, (Py_ssize_t) size_bytes);
  Py_ssize_t n = 0;
  char *start;
  const bool ok = bytes && PyBytes_AsStringAndSize (bytes, &start, &n) == 0;

  /* The library refuses a count that is too large. */
  if (ok && (size_t) n <= size_bytes)
    memcpy (buffer, start, n);
  Py_XDECREF (bytes);
  return finish (data, ok ? PyLong_FromSsize_t (n) : NULL, state);
}

static void
close_file (void *data, void *read)
{
  const PyGILState_STATE state = PyGILState_Ensure ();

  Py_DECREF (read);
  PyGILState_Release (state);
}

static const char *
get_error (void *data)
{
  const Step *step = data;
  const PyGILState_STATE state = PyGILState_Ensure ();
  const char *reason = step->reason ? PyUnicode_AsUTF8AndSize (step->reason, NULL) : NULL;

  PyErr_Clear ();
  PyGILState_Release (state);
  return reason;
}

const MillEmbedFiles file_callbacks
    = { handles, NULL, open_file, read_file, close_file, get_error };
