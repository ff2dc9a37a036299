/* Fills a binding's slots from one row. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-binding-private.h"
#include "mill-avro-writable.h"
#include "mill-error-path.h"
#include "mill-error.h"
#include "mill-message.h"

typedef const MillAvroSlot Slot;
typedef const MillAvroBoundColumn Source;

typedef struct
{
  MillAvroBinding *binding;
  MillAvroDatum *datum;
  /* NULL while a union's branch is only being tried. */
  GError **error;
  /* After a failure: the source at fault, or later the one above it that the path has reached. */
  Source *fault;
  GString *error_path;
} Filler;

static gboolean fill_other (Filler *filler, Slot *slot, gsize row, gsize node);

static gboolean
fail (Filler *filler, Slot *slot, gboolean is_null)
{
  if (!filler->error)
    return FALSE;

  g_autofree char *description = mill_avro_type_describe (slot->type);
  g_autofree char *type = mill_message_escape (description, -1);

  filler->fault = slot->sources->len > 0 ? slot->sources->pdata[0] : NULL;
  g_set_error (filler->error, MILL_ERROR, MILL_ERROR_DATA,
               is_null ? _ ("it is null, which the type %s does not allow")
                       : _ ("the row has values that no one value of type %s can hold"),
               type);
  return FALSE;
}

static inline gboolean
fill_null (Filler *filler, Slot *slot, gsize node)
{
  if (slot->null_branch >= 0)
    mill_avro_datum_set_integer (filler->datum, node, AVRO_INT32, slot->null_branch);
  else if (slot->type->kind == MILL_AVRO_NULL)
    mill_avro_datum_set_integer (filler->datum, node, AVRO_NULL, 0);
  else
    return fail (filler, slot, TRUE);
  return TRUE;
}

static inline gboolean
fill_symbol (Filler *filler, Slot *slot, gsize row, gsize node)
{
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (slot->source->column, row, &size_bytes);

  for (guint i = 0; i < slot->type->n_members; i++)
    {
      const char *symbol = slot->type->symbols[i];
      gsize n = 0;

      while (n < size_bytes && symbol[n] && symbol[n] == text[n])
        n++;
      if (n == size_bytes && !symbol[n])
        {
          mill_avro_datum_set_integer (filler->datum, node, AVRO_INT32, i);
          return TRUE;
        }
    }
  return fill_other (filler, slot, row, node);
}

static inline gboolean
fill_decimal (Filler *filler, Slot *slot, gsize row, gsize node)
{
  const gint64 *words
      = (const gint64 *) (gconstpointer) slot->source->column->values.data + 2 * row;
  const gint64 value = words[0];
  MillBuffer *bytes = &filler->datum->bytes;
  const gsize start = bytes->size_bytes;

  if (words[1] != value >> 63 || value >= slot->bound || value <= -slot->bound)
    return fill_other (filler, slot, row, node);

  /* Its length, and as few bytes as hold it with its sign, the highest first. */
  const guint n = 8 - (guint) __builtin_clrsbll (value) / 8;
  const guint64 big_endian = GUINT64_TO_BE ((guint64) value << (64 - 8 * n));
  guint8 *to = mill_buffer_reserve (bytes, 1 + sizeof big_endian);

  to[0] = (guint8) (2 * n);
  memcpy (to + 1, &big_endian, sizeof big_endian);
  bytes->size_bytes += 1 + n;
  mill_avro_datum_set_encoded (filler->datum, node, start);
  return TRUE;
}

/* The usual cases are inlined into the loops over fields and elements. */
static inline __attribute__ ((always_inline)) gboolean
fill (Filler *filler, Slot *slot, gsize row, gsize node)
{
  MillAvroDatum *datum = filler->datum;
  const guint8 *bytes;
  gsize size_bytes;

  if (!slot->source)
    return fill_other (filler, slot, row, node);

  const MillColumn *column = slot->source->column;
  gconstpointer values = column->values.data;

  if (mill_column_is_null (column, row))
    return slot->has_outsiders ? fill_other (filler, slot, row, node)
                               : fill_null (filler, slot, node);
  if (slot->kind == MILL_AVRO_SLOT_UNION && slot->sources->len == 1 && slot->children->len == 1)
    {
      slot = slot->children->pdata[0];
      node = mill_avro_datum_set_branch (datum, node, (guint) slot->branch);
    }

  switch (slot->kind)
    {
    case MILL_AVRO_SLOT_INT32:
      mill_avro_datum_set_integer (datum, node, AVRO_INT32, ((const gint32 *) values)[row]);
      return TRUE;
    case MILL_AVRO_SLOT_INT64:
      mill_avro_datum_set_integer (datum, node, AVRO_INT64, ((const gint64 *) values)[row]);
      return TRUE;
    case MILL_AVRO_SLOT_FLOAT:
      mill_avro_datum_set_float (datum, node, ((const float *) values)[row]);
      return TRUE;
    case MILL_AVRO_SLOT_DOUBLE:
      mill_avro_datum_set_double (datum, node, ((const double *) values)[row]);
      return TRUE;
    case MILL_AVRO_SLOT_BOOLEAN:
      mill_avro_datum_set_integer (datum, node, AVRO_BOOLEAN,
                                   mill_column_get_boolean (column, row));
      return TRUE;
    case MILL_AVRO_SLOT_BYTES:
      bytes = mill_column_get_bytes (column, row, &size_bytes);
      mill_avro_datum_lend_bytes (datum, node, bytes, size_bytes);
      return TRUE;
    case MILL_AVRO_SLOT_ENUM:
      return fill_symbol (filler, slot, row, node);
    case MILL_AVRO_SLOT_DECIMAL:
      return fill_decimal (filler, slot, row, node);
    default:
      return fill_other (filler, slot, row, node);
    }
}

static gboolean
fill_branch (Filler *filler, Slot *child, gsize row, gsize node)
{
  if (child->branch >= 0)
    node = mill_avro_datum_set_branch (filler->datum, node, (guint) child->branch);
  return fill (filler, child, row, node);
}

static guint
count_values (Slot *slot, gsize row)
{
  guint n_values = 0;

  for (guint i = 0; i < slot->sources->len; i++)
    n_values += !mill_column_is_null (((Source *) slot->sources->pdata[i])->column, row);
  return n_values;
}

/* Leaves the datum as it was. */
static gboolean
fits (Filler *filler, Slot *child, gsize row, gsize node)
{
  const MillAvroDatumMark mark = mill_avro_datum_get_mark (filler->datum);
  Filler trial = { filler->binding, filler->datum };
  const gboolean ok = fill_branch (&trial, child, row, node);

  mill_avro_datum_rewind (filler->datum, mark);
  return ok;
}

/* Whether it would be a guess to take @first over @second. Between types with no name and no
 * structure, the column's type decides, and the value stays the same. */
static gboolean
are_rivals (Slot *first, Slot *second)
{
  return mill_avro_type_is_container (first->type) || mill_avro_type_is_container (second->type)
         || (first->fit == second->fit && first->type->name && second->type->name);
}

static gboolean
fail_rivals (Filler *filler, Slot *slot, int first, int second)
{
  if (!filler->error)
    return FALSE;

  g_autofree char *one = mill_message_quote (slot->type->branch_names[first], -1);
  g_autofree char *other = mill_message_quote (slot->type->branch_names[second], -1);

  filler->fault = slot->sources->len > 0 ? slot->sources->pdata[0] : NULL;
  g_set_error (
      filler->error, MILL_ERROR, MILL_ERROR_DATA,
      _ ("the row fits both %s and %s of a union; name one in a column “@type” beside the union’s other columns"),
      one, other);
  return FALSE;
}

/* Takes the best branch that has a place for each of the @n_values, and that they all fit. */
static gboolean
fill_best_branch (Filler *filler, Slot *slot, guint n_values, gsize row, gsize node)
{
  Slot *first = NULL, *best = NULL;

  for (guint i = 0; i < slot->children->len; i++)
    {
      Slot *child = slot->children->pdata[i];

      if (child->fit == MILL_AVRO_FIT_NONE || (best && !are_rivals (best, child))
          || count_values (child, row) < n_values)
        continue;
      first = first ? first : child;
      if (!fits (filler, child, row, node))
        continue;
      if (best)
        return fail_rivals (filler, slot, best->branch, child->branch);
      best = child;
    }
  if (best || (first && filler->error))
    return fill_branch (filler, best ? best : first, row, node);
  return fail (filler, slot, FALSE);
}

static gboolean
fill_named_branch (Filler *filler, Slot *slot, guint n_values, gsize row, gsize node)
{
  MillJsonNode name = { .kind = MILL_JSON_STRING };
  gsize size_bytes;

  name.text = (const char *) mill_column_get_bytes (slot->helper->column, row, &size_bytes);
  name.length = (guint32) size_bytes;
  for (guint i = 0; i < slot->children->len; i++)
    {
      Slot *child = slot->children->pdata[i];

      if (mill_json_node_equals (&name, slot->type->branch_names[child->branch])
          || mill_json_node_equals (&name, mill_avro_type_get_label (child->type)))
        return count_values (child, row) < n_values ? fail (filler, slot, FALSE)
                                                    : fill_branch (filler, child, row, node);
    }
  if (n_values == 0 && mill_json_node_equals (&name, "null"))
    return fill_null (filler, slot, node);

  g_autofree char *quoted = mill_json_node_describe (&name);

  filler->fault = slot->helper;
  g_set_error (filler->error, MILL_ERROR, MILL_ERROR_DATA,
               _ ("%s is no branch of the union that these columns can be written as"), quoted);
  return FALSE;
}

static gboolean
fill_null_branch (Filler *filler, Slot *slot, gsize row, gsize node)
{
  for (guint i = 0; slot->doubts_null && i < slot->children->len; i++)
    {
      Slot *child = slot->children->pdata[i];

      if (fits (filler, child, row, node))
        return fail_rivals (filler, slot, slot->null_branch, child->branch);
    }
  return fill_null (filler, slot, node);
}

static gboolean
fill_union (Filler *filler, Slot *slot, gsize row, gsize node)
{
  const gboolean is_record = slot->source && slot->source->field->type == MILL_ROW_RECORD;
  const gboolean is_named = slot->helper && !mill_column_is_null (slot->helper->column, row);
  Slot *tagged
      = slot->tagged ? slot->tag_children[mill_column_get_tag (slot->tagged->column, row)] : NULL;

  if (slot->source && slot->children->len == 1 && !is_named)
    return fill_branch (filler, slot->children->pdata[0], row, node);

  const guint n_values = count_values (slot, row) - is_record - is_named;

  if (tagged && n_values > 0 && count_values (tagged, row) == n_values)
    return fill_branch (filler, tagged, row, node);
  if (is_named)
    return fill_named_branch (filler, slot, n_values, row, node);
  if (n_values == 0 && !is_record && slot->null_branch >= 0)
    return fill_null_branch (filler, slot, row, node);
  if (slot->children->len == 1)
    return fill_branch (filler, slot->children->pdata[0], row, node);
  return fill_best_branch (filler, slot, n_values, row, node);
}

static gboolean
fill_record (Filler *filler, Slot *slot, gsize row, gsize node)
{
  const guint n_fields = slot->children->len;
  const gsize first = mill_avro_datum_set_children (filler->datum, node, AVRO_RECORD, n_fields);

  for (guint i = 0; i < n_fields; i++)
    if (!fill (filler, slot->children->pdata[i], row, first + i))
      return FALSE;
  return TRUE;
}

/* Extends the error's path through Records and Unions, up to a column or an element. */
static void
climb (Filler *filler)
{
  for (Source *parent; filler->fault && filler->fault->parent >= 0; filler->fault = parent)
    {
      parent = &filler->binding->sources[filler->fault->parent];
      if (mill_storage_is_collection (parent->field->storage))
        break;
      if (parent->field->type == MILL_ROW_RECORD)
        mill_error_path_prepend_field (&filler->error_path, filler->fault->field->name);
    }
}

static gboolean
fill_collection (Filler *filler, Slot *slot, gsize row, gsize node)
{
  gsize n_elements, key_bytes = 0;
  const gsize start = mill_column_get_elements (slot->source->column, row, &n_elements);
  const gsize first = mill_avro_datum_set_children (filler->datum, node, AVRO_ARRAY, n_elements);

  for (gsize i = 0; i < n_elements; i++)
    {
      const guint8 *key = slot->helper
                              ? mill_column_get_bytes (slot->helper->column, start + i, &key_bytes)
                              : NULL;

      node = key ? mill_avro_datum_set_children (filler->datum, first + i, AVRO_RECORD, 2)
                 : first + i;
      if (key)
        mill_avro_datum_lend_bytes (filler->datum, node++, key, key_bytes);
      if (G_LIKELY ((slot->children->len == 1
                     || fill (filler, slot->children->pdata[1], start + i, node - 1))
                    && fill (filler, slot->children->pdata[0], start + i, node)))
        continue;
      if (!filler->error)
        return FALSE;

      climb (filler);
      if (key)
        mill_error_path_prepend_key (&filler->error_path, (const char *) key, key_bytes);
      else
        mill_error_path_prepend_index (&filler->error_path, (gint64) i);
      filler->fault = slot->source;
      return FALSE;
    }
  return TRUE;
}

static gboolean
fill_scalar (Filler *filler, Slot *slot, gsize row, gsize node)
{
  MillAvroDatum *datum = filler->datum;
  const gsize start = datum->bytes.size_bytes;
  MillAvroScalar value;

  if (!mill_avro_scalar_encoder_get (slot->encoder, slot->type, slot->source->column,
                                     slot->helper ? slot->helper->column : NULL, row, &value,
                                     filler->error))
    return FALSE;
  if (slot->type->kind == MILL_AVRO_ENUM || slot->type->kind == MILL_AVRO_INT
      || slot->type->kind == MILL_AVRO_LONG)
    mill_avro_datum_set_integer (datum, node, AVRO_INT64, value.integer);
  else
    {
      mill_avro_scalar_append (&value, slot->type, &datum->bytes);
      mill_avro_datum_set_encoded (datum, node, start);
    }
  return TRUE;
}

static gboolean
fill_json (Filler *filler, Slot *slot, gsize row, gsize node)
{
  MillAvroDatum *datum = filler->datum;
  const gsize start = datum->bytes.size_bytes;
  gsize size_bytes;
  const char *text = (const char *) mill_column_get_bytes (slot->source->column, row, &size_bytes);

  if (!mill_avro_json_encode_text (&filler->binding->json, slot->type, text, size_bytes,
                                   &datum->bytes, filler->error))
    return FALSE;
  mill_avro_datum_set_encoded (datum, node, start);
  return TRUE;
}

static gboolean
fill_other (Filler *filler, Slot *slot, gsize row, gsize node)
{
  const gsize start = filler->datum->bytes.size_bytes;

  if (slot->kind == MILL_AVRO_SLOT_ABSENT)
    {
      mill_buffer_append (&filler->datum->bytes, slot->constant.data, slot->constant.size_bytes);
      mill_avro_datum_set_encoded (filler->datum, node, start);
      return TRUE;
    }
  if (!slot->source)
    return (slot->kind == MILL_AVRO_SLOT_RECORD ? fill_record : fill_union) (filler, slot, row,
                                                                             node);

  /* A Record that is null, but beside which other columns have values for the same record. */
  if (G_UNLIKELY (slot->has_outsiders) && mill_column_is_null (slot->source->column, row))
    return count_values (slot, row) > 0 ? fail (filler, slot, FALSE)
                                        : fill_null (filler, slot, node);

  switch (slot->kind)
    {
    case MILL_AVRO_SLOT_ENUM:
    case MILL_AVRO_SLOT_DECIMAL:
    case MILL_AVRO_SLOT_SCALAR:
    case MILL_AVRO_SLOT_JSON:
      filler->fault = slot->source;
      return (slot->encoder ? fill_scalar : fill_json) (filler, slot, row, node);
    case MILL_AVRO_SLOT_RECORD:
      return fill_record (filler, slot, row, node);
    case MILL_AVRO_SLOT_COLLECTION:
      return fill_collection (filler, slot, row, node);
    case MILL_AVRO_SLOT_MEMBERS:
      return fill_branch (filler,
                          slot->children->pdata[mill_column_get_branch (slot->source->column, row)],
                          row, node);
    case MILL_AVRO_SLOT_UNION:
      return fill_union (filler, slot, row, node);
    default:
      return fail (filler, slot, FALSE);
    }
}

void
mill_avro_binding_set_columns (MillAvroBinding *binding, MillColumn *const *columns)
{
  for (MillAvroBoundColumn *each = binding->sources; each < binding->sources + binding->n_sources;
       each++)
    {
      const MillColumn *parent = each->parent < 0 ? NULL : binding->sources[each->parent].column;

      each->column = each->parent < 0                   ? columns[each->index]
                     : parent && parent->n_children > 0 ? parent->children[each->index]
                                                        : NULL;
    }
}

gboolean
mill_avro_binding_encode (MillAvroBinding *binding,
                          gsize row,
                          MillBuffer *out,
                          guint *fault,
                          GError **error)
{
  Filler filler = { binding, &binding->datum, error };

  mill_avro_datum_reset (&binding->datum);
  if (G_LIKELY (fill_branch (&filler, binding->root, row, 0)))
    return mill_avro_datum_encode (&binding->datum, out, error);
  climb (&filler);
  mill_error_path_finish (&filler.error_path, error);
  *fault = filler.fault ? filler.fault->index : 0;
  return FALSE;
}

gboolean
mill_avro_binding_encode_rows (MillAvroBinding *binding,
                               gsize first_row,
                               gsize n_rows,
                               MillBuffer *out)
{
  Slot *root = binding->root;
  Filler filler = { binding, &binding->datum };

  if (root->kind != MILL_AVRO_SLOT_RECORD)
    return FALSE;
  mill_avro_datum_reset (&binding->datum);

  /* A record is just its fields, so the fields of all the rows are encoded as one record. Filling
   * them column by column keeps the branches predictable. */
  const guint n_fields = root->children->len;
  const gsize first
      = mill_avro_datum_set_children (&binding->datum, 0, AVRO_RECORD, n_rows * n_fields);

  for (guint i = 0; i < n_fields; i++)
    {
      Slot *slot = root->children->pdata[i];

      for (gsize row = 0; row < n_rows; row++)
        if (!fill (&filler, slot, first_row + row, first + row * n_fields + i))
          return FALSE;
    }
  return mill_avro_datum_encode (&binding->datum, out, NULL);
}
