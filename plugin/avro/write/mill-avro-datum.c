#include "config.h"

#include "mill-avro-datum.h"

#include "mill-error.h"

/* A long, which no node's own bytes pass. An array has two, but the second is the one byte 0. */
#define MAX_NODE_BYTES 11

/* avro-c hands the methods back to each of them, which is how they find the datum. */
#define NODE(self) ((const MillAvroDatumNode *) (self))
#define DATUM(iface) ((const MillAvroDatum *) (iface))

static avro_type_t
get_type (const avro_value_iface_t *iface, const void *self)
{
  return NODE (self)->type;
}

static int
get_null (const avro_value_iface_t *iface, const void *self)
{
  return 0;
}

static int
get_int (const avro_value_iface_t *iface, const void *self, int *out)
{
  *out = (int) NODE (self)->integer;
  return 0;
}

static int
get_long (const avro_value_iface_t *iface, const void *self, int64_t *out)
{
  *out = NODE (self)->integer;
  return 0;
}

static int
get_float (const avro_value_iface_t *iface, const void *self, float *out)
{
  *out = NODE (self)->narrow;
  return 0;
}

static int
get_double (const avro_value_iface_t *iface, const void *self, double *out)
{
  *out = NODE (self)->wide;
  return 0;
}

static int
get_bytes (const avro_value_iface_t *iface, const void *self, const void **bytes, size_t *size)
{
  *bytes = NODE (self)->bytes;
  *size = NODE (self)->size;
  return 0;
}

static int
get_fixed (const avro_value_iface_t *iface, const void *self, const void **bytes, size_t *size)
{
  *bytes = DATUM (iface)->bytes.data + NODE (self)->first;
  *size = NODE (self)->size;
  return 0;
}

static int
get_size (const avro_value_iface_t *iface, const void *self, size_t *size)
{
  *size = NODE (self)->size;
  return 0;
}

static int
get_by_index (const avro_value_iface_t *iface,
              const void *self,
              size_t index,
              avro_value_t *child,
              const char **name)
{
  child->iface = (avro_value_iface_t *) iface;
  child->self = mill_avro_datum_get_node (DATUM (iface), NODE (self)->first + index);
  return 0;
}

static int
get_current_branch (const avro_value_iface_t *iface, const void *self, avro_value_t *branch)
{
  return get_by_index (iface, self, 0, branch, NULL);
}

static const avro_value_iface_t methods = {
  .get_type = get_type,
  .get_boolean = get_int,
  .get_bytes = get_bytes,
  .get_double = get_double,
  .get_float = get_float,
  .get_int = get_int,
  .get_long = get_long,
  .get_null = get_null,
  .get_fixed = get_fixed,
  .get_size = get_size,
  .get_by_index = get_by_index,
  .get_discriminant = get_int,
  .get_current_branch = get_current_branch,
};

void
mill_avro_datum_reset (MillAvroDatum *datum)
{
  mill_avro_datum_rewind (datum, (MillAvroDatumMark){ 0 });
  datum->lent_bytes = 0;
  mill_buffer_reserve (&datum->bytes, 1);
  mill_buffer_reserve (&datum->nodes, sizeof (MillAvroDatumNode));
  datum->nodes.size_bytes = sizeof (MillAvroDatumNode);
}

void
mill_avro_datum_clear (MillAvroDatum *datum)
{
  mill_buffer_clear (&datum->nodes);
  mill_buffer_clear (&datum->bytes);
  g_clear_pointer (&datum->writer, avro_writer_free);
}

gboolean
mill_avro_datum_encode (MillAvroDatum *datum, MillBuffer *out, GError **error)
{
  const gsize most_bytes = datum->nodes.size_bytes / sizeof (MillAvroDatumNode) * MAX_NODE_BYTES
                           + datum->bytes.size_bytes + datum->lent_bytes;
  const char *room = (const char *) mill_buffer_reserve (out, most_bytes);
  avro_value_t root = { &datum->methods, mill_avro_datum_get_node (datum, 0) };

  if (!datum->writer)
    {
      datum->methods = methods;
      if (!(datum->writer = avro_writer_memory (NULL, 0)))
        g_error ("out of memory");
    }
  avro_writer_memory_set_dest (datum->writer, room, (int64_t) most_bytes);
  if (avro_value_write (datum->writer, &root) != 0)
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED, "avro-c: %s", avro_strerror ());
      return FALSE;
    }
  out->size_bytes += (gsize) avro_writer_tell (datum->writer);
  return TRUE;
}
