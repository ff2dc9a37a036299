/* rowmill._native, which ../rowmill/_native.pyi describes. */

#include "step.h"

PyObject *data_warning;
static PyObject *base_error, *settings_error, *data_error;

/* Arrow's three structs differ in nothing that matters here. */
#define DEFINE_CAPSULE(kind, Struct, name)                                                         \
  static void free_##kind (PyObject *capsule)                                                      \
  {                                                                                                \
    struct Struct *self = PyCapsule_GetPointer (capsule, name);                                    \
                                                                                                   \
    if (self->release)                                                                             \
      self->release (self);                                                                        \
    free (self);                                                                                   \
  }                                                                                                \
                                                                                                   \
  PyObject *new_##kind##_capsule (struct Struct *taken)                                            \
  {                                                                                                \
    struct Struct *self = malloc (sizeof *self);                                                   \
    PyObject *capsule = self ? PyCapsule_New (self, name, free_##kind) : PyErr_NoMemory ();        \
                                                                                                   \
    if (self && capsule)                                                                           \
      *self = *taken;                                                                              \
    else                                                                                           \
      taken->release (taken), free (self);                                                         \
    return capsule;                                                                                \
  }

DEFINE_CAPSULE (schema, ArrowSchema, SCHEMA_CAPSULE)
DEFINE_CAPSULE (array, ArrowArray, ARRAY_CAPSULE)
DEFINE_CAPSULE (stream, ArrowArrayStream, STREAM_CAPSULE)

static PyObject *
raise_error (Step *self)
{
  const char *message;
  const MillEmbedError kind = mill_embed_get_error (self->embed, &message);
  PyObject *type = kind == MILL_EMBED_ERROR_DATA ? data_error : base_error;

  if (self->exception)
    PyErr_SetObject ((PyObject *) Py_TYPE (self->exception), self->exception);
  else
    PyErr_SetString (kind == MILL_EMBED_ERROR_SETTINGS ? settings_error : type, message);
  Py_CLEAR (self->exception);
  return NULL;
}

/* Raises an exception with MILL_EMBED_FAILED. */
static MillEmbedStatus
wait_without_gil (Step *self, WaitFunc func, void *data)
{
  PyThreadState *thread = PyEval_SaveThread ();
  const MillEmbedStatus status = step_wait (self, func, data);

  PyEval_RestoreThread (thread);
  if (status == MILL_EMBED_FAILED)
    raise_error (self);
  return status;
}

/* The strings belong to @list, which holds bytes. */
static int
convert_strings (PyObject *list, void *out)
{
  const Py_ssize_t n = PyList_Size (list);
  const char **strings = n >= 0 ? PyMem_Calloc (n + 1, sizeof *strings) : NULL;

  *(const char ***) out = strings;
  for (Py_ssize_t i = 0; strings && i < n; i++)
    if (PyBytes_AsStringAndSize (PyList_GetItem (list, i), (char **) &strings[i], NULL) < 0)
      return 0;
  return strings != NULL;
}

static PyObject *
step_new (PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
  Step *self = (Step *) PyType_GenericAlloc (type, 0);
  MillEmbedOptions options = { .size = sizeof options, .files_data = self };
  PyObject *files, *input;
  const bool ok = self
                  && PyArg_ParseTuple (arguments, "ssO&O&sIOO", &options.step, &options.settings,
                                       convert_strings, &options.literals, convert_strings,
                                       &options.variables, &options.timezone, &options.n_threads,
                                       &files, &input)
                  && (input == Py_None || input_take (&self->input, input));

  if (ok)
    {
      self->process = getpid ();
      self->files = Py_NewRef (files);
      options.files = files != Py_None ? &file_callbacks : NULL;
      self->embed
          = input != Py_None ? input_open_step (&self->input, options) : mill_embed_open (&options);
    }
  else
    Py_CLEAR (self);
  PyMem_Free ((void *) options.literals);
  PyMem_Free ((void *) options.variables);
  return (PyObject *) self;
}

static void
step_dealloc (Step *self)
{
  PyTypeObject *type = Py_TYPE (self);

  if (self->process == getpid ())
    mill_embed_close (self->embed);
  input_clear (&self->input);
  Py_XDECREF (self->files);
  Py_XDECREF (self->exception);
  Py_XDECREF (self->reason);
  PyObject_Free (self);
  Py_DECREF (type);
}

static MillEmbedStatus
wait_for_columns (MillEmbed *embed, int timeout_ms, void *unused)
{
  return mill_embed_describe (embed, timeout_ms, NULL, NULL);
}

static PyObject *
describe (Step *self, PyObject *unused)
{
  return wait_without_gil (self, wait_for_columns, NULL) == MILL_EMBED_OK
             ? PyUnicode_FromString (mill_embed_get_columns (self->embed))
             : NULL;
}

static PyObject *
export_schema (Step *self, PyObject *unused)
{
  struct ArrowSchema schema;

  return mill_embed_describe (self->embed, 0, &schema, NULL) == MILL_EMBED_OK
             ? new_schema_capsule (&schema)
             : PyErr_Format (base_error, "the step has not been described");
}

static PyObject *
pull (Step *self, PyObject *unused)
{
  struct ArrowArray array;

  if (wait_without_gil (self, wait_for_rows, NULL) == MILL_EMBED_FAILED)
    return NULL;
  if (mill_embed_pull (self->embed, 0, &array) == MILL_EMBED_END)
    Py_RETURN_NONE;
  return array.release ? new_array_capsule (&array) : raise_error (self);
}

static PyObject *
stop (Step *self, PyObject *unused)
{
  step_stop (self);
  Py_RETURN_NONE;
}

typedef struct
{
  /* NULL to list files. */
  const char *name;
  const char *argument;
  const char *answer;
} Question;

static MillEmbedStatus
wait_for_answer (MillEmbed *embed, int timeout_ms, void *data)
{
  Question *question = data;

  return question->name
             ? mill_embed_query (embed, question->name, question->argument, timeout_ms,
                                 &question->answer)
             : mill_embed_list_files (embed, question->argument, timeout_ms, &question->answer);
}

static PyObject *
ask (Step *self, PyObject *arguments)
{
  Question question;

  return PyArg_ParseTuple (arguments, "zy", &question.name, &question.argument)
                 && wait_without_gil (self, wait_for_answer, &question) == MILL_EMBED_OK
             ? PyUnicode_FromString (question.answer)
             : NULL;
}

static PyMethodDef step_methods[] = {
  { "describe", (PyCFunction) describe, METH_NOARGS },
  { "export_schema", (PyCFunction) export_schema, METH_NOARGS },
  { "export_stream", export_stream, METH_O },
  { "pull", (PyCFunction) pull, METH_NOARGS },
  { "stop", (PyCFunction) stop, METH_NOARGS },
  { "ask", (PyCFunction) ask, METH_VARARGS },
  { NULL },
};

static PyType_Slot step_slots[] = {
  { Py_tp_new, step_new },
  { Py_tp_dealloc, step_dealloc },
  { Py_tp_methods, step_methods },
  { 0 },
};

static PyType_Spec step_spec
    = { "rowmill._native.Step", sizeof (Step), 0, Py_TPFLAGS_DEFAULT, step_slots };

static PyMethodDef methods[] = { { "export_messages", export_messages, METH_O }, { NULL } };

static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "rowmill._native", NULL, -1, methods };

PyMODINIT_FUNC PyInit__native (void);

PyMODINIT_FUNC
PyInit__native (void)
{
  PyObject *errors = PyImport_ImportModule ("rowmill._errors");
  const bool ok = errors && (base_error = PyObject_GetAttrString (errors, "Error"))
                  && (settings_error = PyObject_GetAttrString (errors, "SettingsError"))
                  && (data_error = PyObject_GetAttrString (errors, "DataError"))
                  && (data_warning = PyObject_GetAttrString (errors, "DataWarning"));
  PyObject *type = ok ? PyType_FromSpec (&step_spec) : NULL;
  PyObject *module = type ? PyModule_Create (&definition) : NULL;

  if (module && PyModule_AddObjectRef (module, "Step", type) < 0)
    Py_CLEAR (module);
  Py_XDECREF (type);
  Py_XDECREF (errors);
  return module;
}
