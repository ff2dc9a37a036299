/* The rows that go into a step. */

#include "step.h"

static bool
take_stream (Input *input, PyObject *capsule)
{
  struct ArrowArrayStream *stream = PyCapsule_GetPointer (capsule, STREAM_CAPSULE);

  if (!stream)
    return false;
  input->stream = *stream;
  stream->release = NULL;
  stream = &input->stream;
  if (stream->release && stream->get_schema (stream, &input->schema) == 0)
    return true;

  const char *reason = stream->release ? stream->get_last_error (stream) : NULL;

  PyErr_SetString (PyExc_ValueError, reason ? reason : "the Arrow stream gives no schema");
  return false;
}

bool
input_take (Input *input, PyObject *capsules)
{
  PyObject *first, *second;
  struct ArrowSchema *schema;
  struct ArrowArray *array;

  if (!PyTuple_Check (capsules))
    return take_stream (input, capsules);
  if (!PyArg_ParseTuple (capsules, "OO", &first, &second)
      || !(schema = PyCapsule_GetPointer (first, SCHEMA_CAPSULE))
      || !(array = PyCapsule_GetPointer (second, ARRAY_CAPSULE)))
    return false;
  input->schema = *schema;
  input->array = *array;
  schema->release = NULL;
  array->release = NULL;
  return true;
}

void
input_clear (Input *input)
{
  if (input->schema.release)
    input->schema.release (&input->schema);
  if (input->array.release)
    input->array.release (&input->array);
  if (input->stream.release)
    input->stream.release (&input->stream);
}

static bool
is_lone_column (const Input *input)
{
  return input->schema.release && strcmp (input->schema.format, "+s") != 0;
}

/* The library borrows the struct around a lone column, and never releases it. */

MillEmbed *
input_open_step (Input *input, MillEmbedOptions options)
{
  struct ArrowSchema column = input->schema, *children[] = { &column };
  const struct ArrowSchema rows
      = { "+s", .n_children = 1, .children = children, .release = column.release };

  column.name = "message";
  options.input = is_lone_column (input) ? &rows : &input->schema;
  return mill_embed_open (&options);
}

void
input_feed (Input *input, MillEmbed *embed)
{
  struct ArrowArray *array = &input->array;

  if (input->stream.release && input->stream.get_next (&input->stream, array) != 0)
    {
      *array = (struct ArrowArray){ 0 };
      mill_embed_cancel (embed, input->stream.get_last_error (&input->stream));
    }
  else if (!array->release)
    mill_embed_flush (embed, true);
  else
    {
      const struct ArrowArray rows = { array->length,      .n_buffers = 1,
                                       .n_children = 1,    .buffers = (const void *[]){ NULL },
                                       .children = &array, .release = array->release };

      mill_embed_push (embed, is_lone_column (input) ? &rows : array);
      array->release (array);
    }
}

static void
release_message_schema (struct ArrowSchema *schema)
{
  schema->release = NULL;
}

static void
release_messages (struct ArrowArray *array)
{
  free (array->private_data);
  array->release = NULL;
}

/* One allocation has the list of buffers, and then the buffers themselves. */
typedef struct
{
  const void *buffers[3];
  int64_t offsets[];
} Messages;

PyObject *
export_messages (PyObject *module, PyObject *list)
{
  const Py_ssize_t n_rows = PyTuple_Size (list);
  size_t n_bytes = 0;

  for (Py_ssize_t i = 0; i < n_rows && !PyErr_Occurred (); i++)
    if (PyTuple_GetItem (list, i) != Py_None)
      n_bytes += PyBytes_Size (PyTuple_GetItem (list, i));
  if (PyErr_Occurred ())
    return NULL;

  Messages *self
      = calloc (1, sizeof *self + (n_rows + 1) * sizeof (int64_t) + n_rows / 8 + 1 + n_bytes);

  if (!self)
    return PyErr_NoMemory ();

  uint8_t *validity = (uint8_t *) (self->offsets + n_rows + 1), *data = validity + n_rows / 8 + 1;

  for (Py_ssize_t i = 0; i < n_rows; i++)
    {
      PyObject *item = PyTuple_GetItem (list, i);
      const Py_ssize_t size = item == Py_None ? 0 : PyBytes_Size (item);

      if (size > 0)
        memcpy (data + self->offsets[i], PyBytes_AsString (item), size);
      validity[i / 8] |= (item != Py_None) << (i % 8);
      self->offsets[i + 1] = self->offsets[i] + size;
    }
  memcpy (self->buffers, (const void *[]){ validity, self->offsets, data }, sizeof self->buffers);
  return Py_BuildValue ("NN",
                        new_schema_capsule (&(struct ArrowSchema){
                            "Z", .flags = ARROW_FLAG_NULLABLE, .release = release_message_schema }),
                        new_array_capsule (&(struct ArrowArray){
                            n_rows, -1, .n_buffers = 3, .buffers = self->buffers,
                            .release = release_messages, .private_data = self }));
}
