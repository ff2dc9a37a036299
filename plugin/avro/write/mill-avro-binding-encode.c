/* Fills a binding's slots from one row. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binding-private.h"
#include "mill-error.h"
#include "mill-message.h"

typedef const MillAvroSlot Slot;

typedef struct
{
  MillAvroBinding *binding;
  MillColumn *const *columns;
  gsize row;
  guint fault;
} Row;

/* @error is NULL while a union's branch is only being tried. */
static gboolean fill (Row *row, Slot *slot, gsize node, GError **error);

static guint
get_column (Slot *slot, guint index)
{
  return g_array_index (slot->columns, guint, index);
}

static guint
count_values (const Row *row, Slot *slot)
{
  guint n_values = 0;

  for (guint i = 0; i < slot->columns->len; i++)
    n_values += !mill_column_is_null (row->columns[get_column (slot, i)], row->row);
  return n_values;
}

static gboolean
fail (Row *row, Slot *slot, gboolean is_null, GError **error)
{
  if (!error)
    return FALSE;

  g_autofree char *description = mill_avro_type_describe (slot->type);
  g_autofree char *type = mill_message_escape (description, -1);

  row->fault = slot->columns->len > 0 ? get_column (slot, 0) : 0;
  g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
               is_null ? _ ("it is null, which the type %s does not allow")
                       : _ ("the row has values that no one value of type %s can hold"),
               type);
  return FALSE;
}

/* Takes the first branch that has a place for each value, and that they all fit. */
static gboolean
fill_union (Row *row, Slot *slot, gsize node, GError **error)
{
  MillAvroDatum *datum = &row->binding->datum;
  const MillAvroDatumMark mark = mill_avro_datum_get_mark (datum);
  const guint n_values = count_values (row, slot);
  Slot *first = NULL;

  if (n_values == 0 && slot->null_branch >= 0)
    {
      mill_avro_datum_set_null_branch (datum, node, (guint) slot->null_branch);
      return TRUE;
    }
  for (guint i = 0; i < slot->children->len; i++)
    {
      Slot *child = slot->children->pdata[i];

      if (slot->children->len == 1)
        return fill (row, child, mill_avro_datum_set_branch (datum, node, child->branch), error);
      if (count_values (row, child) < n_values)
        continue;
      if (fill (row, child, mill_avro_datum_set_branch (datum, node, child->branch), NULL))
        return TRUE;
      mill_avro_datum_rewind (datum, mark);
      first = first ? first : child;
    }
  if (first && error)
    return fill (row, first, mill_avro_datum_set_branch (datum, node, first->branch), error);
  return fail (row, slot, FALSE, error);
}

static gboolean
fill_value (Row *row, Slot *slot, gsize node, GError **error)
{
  MillAvroBinding *binding = row->binding;
  const MillColumn *column = row->columns[get_column (slot, 0)];
  gsize size_bytes;

  row->fault = get_column (slot, 0);
  if (slot->kind == MILL_AVRO_SLOT_NULL)
    {
      mill_avro_datum_set_integer (&binding->datum, node, AVRO_NULL, 0);
      return mill_column_is_null (column, row->row) || fail (row, slot, FALSE, error);
    }
  if (mill_column_is_null (column, row->row))
    return fail (row, slot, TRUE, error);
  binding->encoded.size_bytes = 0;
  if (slot->kind == MILL_AVRO_SLOT_LEAF)
    {
      MillAvroScalar value;

      if (!mill_avro_scalar_encoder_get (slot->leaf, slot->type, column,
                                         slot->columns->len > 1 ? row->columns[get_column (slot, 1)]
                                                                : NULL,
                                         row->row, &value, error))
        return FALSE;
      mill_avro_scalar_append (&value, slot->type, &binding->encoded);
    }
  else
    {
      const char *text = (const char *) mill_column_get_bytes (column, row->row, &size_bytes);

      if (!mill_avro_json_encode_text (&binding->json, slot->type, text, size_bytes,
                                       &binding->encoded, error))
        return FALSE;
    }
  mill_avro_datum_set_bytes (&binding->datum, node, AVRO_FIXED, binding->encoded.data,
                             binding->encoded.size_bytes);
  return TRUE;
}

static gboolean
fill (Row *row, Slot *slot, gsize node, GError **error)
{
  MillAvroDatum *datum = &row->binding->datum;

  if (slot->kind == MILL_AVRO_SLOT_UNION)
    return fill_union (row, slot, node, error);
  if (slot->kind == MILL_AVRO_SLOT_ABSENT)
    {
      mill_avro_datum_set_bytes (datum, node, AVRO_FIXED, slot->constant.data,
                                 slot->constant.size_bytes);
      return TRUE;
    }
  if (slot->kind != MILL_AVRO_SLOT_RECORD)
    return fill_value (row, slot, node, error);

  const gsize first = mill_avro_datum_set_children (datum, node, AVRO_RECORD, slot->children->len);

  for (guint i = 0; i < slot->children->len; i++)
    if (!fill (row, slot->children->pdata[i], first + i, error))
      return FALSE;
  return TRUE;
}

gboolean
mill_avro_binding_encode (MillAvroBinding *binding,
                          MillColumn *const *columns,
                          gsize row,
                          MillBuffer *out,
                          guint *fault,
                          GError **error)
{
  Row state = { binding, columns, row };

  mill_avro_datum_reset (&binding->datum);
  if (fill (&state, binding->root, 0, error))
    return mill_avro_datum_encode (&binding->datum, out, error);
  *fault = state.fault;
  return FALSE;
}
