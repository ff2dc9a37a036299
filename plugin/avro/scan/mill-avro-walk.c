#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-walk.h"
#include "mill-avro-wire.h"
#include "mill-error-path.h"
#include "mill-error.h"
#include "mill-limits.h"

static gboolean walk_value (MillAvroWalk *walk, const MillAvroType *type, GError **error);

G_GNUC_PRINTF (2, 3)
static gboolean
fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (MILL_ERROR, MILL_ERROR_DATA, format, arguments));
  va_end (arguments);
  return FALSE;
}

static gboolean
fail_cut_short (MillAvroWalk *walk, MillAvroKind kind, GError **error)
{
  walk->is_cut_short = TRUE;
  if (walk->is_block)
    /* Translators: %s is an Avro type, such as “string”. */
    return fail (error, _ ("%s runs past the end of the block"), mill_avro_kind_get_name (kind));
  return fail (error, _ ("%s runs past the end of the data"), mill_avro_kind_get_name (kind));
}

static inline gboolean
read_long (MillAvroWalk *walk, MillAvroKind kind, gint64 *value, GError **error)
{
  switch (mill_avro_read_long (&walk->at, walk->end, value))
    {
    case MILL_AVRO_WIRE_OK:
      return TRUE;
    case MILL_AVRO_WIRE_CUT_SHORT:
      fail_cut_short (walk, kind, error);
      return FALSE;
    default:
      fail (error, _ ("%s has a number of more than 64 bits"), mill_avro_kind_get_name (kind));
      return FALSE;
    }
}

static gboolean
skip (MillAvroWalk *walk, MillAvroKind kind, gint64 size_bytes, GError **error)
{
  if (size_bytes < 0)
    return fail (error, _ ("%s has the negative length %lld"), mill_avro_kind_get_name (kind),
                 (long long) size_bytes);
  if (size_bytes > walk->end - walk->at)
    return fail_cut_short (walk, kind, error);
  walk->at += size_bytes;
  return TRUE;
}

static gboolean
count_empty (MillAvroWalk *walk, gint64 n, GError **error)
{
  if (n > MILL_LIMIT_EMPTY_ITEMS - walk->n_empty)
    return fail (error,
                 _ ("there are more than the limit of %d records or items that take no bytes"),
                 MILL_LIMIT_EMPTY_ITEMS);
  walk->n_empty += n;
  return TRUE;
}

static gboolean
walk_record (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  for (guint i = 0; i < type->n_members; i++)
    if (!walk_value (walk, type->fields[i].type, error))
      {
        mill_error_path_prepend_field (
            &walk->error_path,
            type->fields[i].name ? type->fields[i].name : _ ("(a field that the reader lacks)"));
        return FALSE;
      }
  return TRUE;
}

static gboolean
walk_item (MillAvroWalk *walk, const MillAvroType *type, gint64 index, GError **error)
{
  gint64 key_bytes = -1;

  if (type->kind == MILL_AVRO_MAP
      && !(read_long (walk, MILL_AVRO_MAP, &key_bytes, error)
           && skip (walk, MILL_AVRO_STRING, key_bytes, error)))
    return FALSE;

  const guint8 *start = walk->at;
  if (walk_value (walk, type->item, error))
    return TRUE;
  if (key_bytes >= 0)
    mill_error_path_prepend_key (&walk->error_path, (const char *) start - key_bytes,
                                 (gsize) key_bytes);
  else
    mill_error_path_prepend_index (&walk->error_path, index);
  return FALSE;
}

static gboolean
walk_collection (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  for (gint64 index = 0, count, size_bytes = 0;;)
    {
      if (!read_long (walk, type->kind, &count, error)
          || (count < 0 && !read_long (walk, type->kind, &size_bytes, error)))
        return FALSE;
      if (count == 0)
        return TRUE;
      if (size_bytes < 0 || count == G_MININT64)
        return skip (walk, type->kind, size_bytes < 0 ? size_bytes : count, error);

      for (count = ABS (count); count > 0; count--, index++)
        {
          const guint8 *start = walk->at;

          if (!walk_item (walk, type, index, error))
            return FALSE;
          /* If one takes no bytes, none does. */
          if (walk->at == start)
            {
              if (!count_empty (walk, count, error))
                return FALSE;
              break;
            }
        }
    }
}

static gboolean
walk_nested (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  const guint8 *start = walk->at;

  if (walk->depth == MILL_LIMIT_VALUE_DEPTH)
    return fail (error, _ ("the value nests deeper than the limit of %d levels"),
                 MILL_LIMIT_VALUE_DEPTH);

  walk->depth++;
  const gboolean ok = type->kind == MILL_AVRO_RECORD ? walk_record (walk, type, error)
                                                     : walk_collection (walk, type, error);
  walk->depth--;
  return ok && (walk->at > start || count_empty (walk, 1, error));
}

static gboolean
walk_enum (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  gint64 index;

  if (!read_long (walk, MILL_AVRO_ENUM, &index, error))
    return FALSE;
  if (index < 0 || index >= type->n_members)
    return fail (error, _ ("the enum %s has no symbol number %lld"), type->name, (long long) index);
  return type->symbols[index]
         || fail (error,
                  _ ("the reader's enum %s lacks the writer's symbol “%s”, and has no default"),
                  type->name, type->item->symbols[index]);
}

static gboolean
walk_value (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  gint64 number = 0;

  switch (type->wire)
    {
    case MILL_AVRO_BOOLEAN:
      return skip (walk, type->wire, 1, error)
             && (walk->at[-1] <= 1
                 || fail (error, _ ("a boolean is the byte %d, not 0 or 1"), walk->at[-1]));
    case MILL_AVRO_INT:
      return read_long (walk, type->wire, &number, error)
             && (number == (gint32) number
                 || fail (error, _ ("%lld does not fit in an int"), (long long) number));
    case MILL_AVRO_LONG:
      return read_long (walk, type->wire, &number, error);
    case MILL_AVRO_FLOAT:
      return skip (walk, type->wire, 4, error);
    case MILL_AVRO_DOUBLE:
      return skip (walk, type->wire, 8, error);
    case MILL_AVRO_FIXED:
      return skip (walk, type->wire, (gint64) type->size_bytes, error);
    case MILL_AVRO_BYTES:
    case MILL_AVRO_STRING:
      return read_long (walk, type->wire, &number, error) && skip (walk, type->wire, number, error);
    case MILL_AVRO_ENUM:
      return walk_enum (walk, type, error);
    case MILL_AVRO_UNION:
      if (!type->is_implicit && !read_long (walk, type->wire, &number, error))
        return FALSE;
      if (number < 0 || number >= type->n_members)
        return fail (error, _ ("the union has no branch number %lld"), (long long) number);
      return walk_value (walk, type->branches[number], error);
    case MILL_AVRO_RECORD:
    case MILL_AVRO_ARRAY:
    case MILL_AVRO_MAP:
      return walk_nested (walk, type, error);
    case MILL_AVRO_MISMATCH:
      return fail (error, "%s", type->complaint);
    default:
      return TRUE;
    }
}

gboolean
mill_avro_walk (MillAvroWalk *walk, const MillAvroType *type, GError **error)
{
  if (walk_value (walk, type, error))
    return TRUE;
  mill_error_path_finish (&walk->error_path, error);
  return FALSE;
}
