#pragma once

#include <avro.h>

#include "mill-buffer.h"

G_BEGIN_DECLS

/* One Avro value as a tree, which avro-c walks and encodes. Unlike avro-c's generic values it
 * allocates nothing from one value to the next, and needs no schema that avro-c can parse.
 *
 * Nodes are known by their numbers, and the root is 0. Each node must be set before encoding. */

typedef struct
{
  avro_type_t type;
  union
  {
    /* Of a boolean, int, long or enum; or the branch of a union. */
    gint64 integer;
    float narrow;
    double wide;
    /* The number of bytes, or of children. */
    gsize size;
  };
  union
  {
    /* The first child; or, of an AVRO_FIXED, the first of its bytes among the datum's. */
    gsize first;
    const guint8 *bytes;
  };
} MillAvroDatumNode;

/* All zeros is a new one. */
typedef struct
{
  avro_value_iface_t methods;
  MillBuffer nodes;
  MillBuffer bytes;
  gsize lent_bytes;
  avro_writer_t writer;
} MillAvroDatum;

/* Leaves only the root. */
void mill_avro_datum_reset (MillAvroDatum *datum);
void mill_avro_datum_clear (MillAvroDatum *datum);

/* Appends the binary encoding to @out. */
gboolean mill_avro_datum_encode (MillAvroDatum *datum, MillBuffer *out, GError **error);

static inline MillAvroDatumNode *
mill_avro_datum_get_node (const MillAvroDatum *datum, gsize node)
{
  return (MillAvroDatumNode *) (gpointer) datum->nodes.data + node;
}

/* Also for AVRO_NULL. */
static inline void
mill_avro_datum_set_integer (MillAvroDatum *datum, gsize node, avro_type_t type, gint64 value)
{
  *mill_avro_datum_get_node (datum, node) = (MillAvroDatumNode){ type, .integer = value };
}

static inline void
mill_avro_datum_set_float (MillAvroDatum *datum, gsize node, float value)
{
  *mill_avro_datum_get_node (datum, node) = (MillAvroDatumNode){ AVRO_FLOAT, .narrow = value };
}

static inline void
mill_avro_datum_set_double (MillAvroDatum *datum, gsize node, double value)
{
  *mill_avro_datum_get_node (datum, node) = (MillAvroDatumNode){ AVRO_DOUBLE, .wide = value };
}

/* Bytes or a string, which must last until the datum is encoded. */
static inline void
mill_avro_datum_lend_bytes (MillAvroDatum *datum, gsize node, const guint8 *bytes, gsize size_bytes)
{
  *mill_avro_datum_get_node (datum, node)
      = (MillAvroDatumNode){ AVRO_BYTES, .size = size_bytes, .bytes = bytes };
  datum->lent_bytes += size_bytes;
}

/* A value whose encoding has been appended to the datum's @bytes, from @start on. */
static inline void
mill_avro_datum_set_encoded (MillAvroDatum *datum, gsize node, gsize start)
{
  *mill_avro_datum_get_node (datum, node)
      = (MillAvroDatumNode){ AVRO_FIXED, .size = datum->bytes.size_bytes - start, .first = start };
}

/* Makes @node an AVRO_RECORD or AVRO_ARRAY, and returns the first of its children. A map is an
 * array of records of a key and a value, which has the same bytes and keeps a key with U+0000. */
static inline gsize
mill_avro_datum_set_children (MillAvroDatum *datum, gsize node, avro_type_t type, gsize n_children)
{
  const gsize first = datum->nodes.size_bytes / sizeof (MillAvroDatumNode);

  mill_buffer_reserve (&datum->nodes, n_children * sizeof (MillAvroDatumNode));
  datum->nodes.size_bytes += n_children * sizeof (MillAvroDatumNode);
  *mill_avro_datum_get_node (datum, node)
      = (MillAvroDatumNode){ type, .size = n_children, .first = first };
  return first;
}

/* Makes @node a union, and returns the node of its value. */
static inline gsize
mill_avro_datum_set_branch (MillAvroDatum *datum, gsize node, guint branch)
{
  const gsize value = mill_avro_datum_set_children (datum, node, AVRO_UNION, 1);

  mill_avro_datum_get_node (datum, node)->integer = branch;
  return value;
}

/* For trying a branch: the datum's extent, and a return to it. */
typedef struct
{
  gsize node_bytes;
  gsize text_bytes;
} MillAvroDatumMark;

static inline MillAvroDatumMark
mill_avro_datum_get_mark (const MillAvroDatum *datum)
{
  return (MillAvroDatumMark){ datum->nodes.size_bytes, datum->bytes.size_bytes };
}

static inline void
mill_avro_datum_rewind (MillAvroDatum *datum, MillAvroDatumMark mark)
{
  datum->nodes.size_bytes = mark.node_bytes;
  datum->bytes.size_bytes = mark.text_bytes;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillAvroDatum, mill_avro_datum_clear)

G_END_DECLS
