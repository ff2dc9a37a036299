/* The canonical form is never held as text: each piece goes straight into the checksum. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-fingerprint.h"
#include "mill-error.h"
#include "mill-limits.h"

/* The fingerprint of no bytes, and the polynomial. */
#define EMPTY G_GUINT64_CONSTANT (0xc15d213aa4d7a795)

typedef struct
{
  MillAvroFingerprint sums;
  /* The full names that have been defined. */
  GHashTable *defined;
  gboolean is_too_deep;
} Form;

static void
add_bytes (guint64 *sum, gconstpointer bytes, gsize size_bytes)
{
  for (gsize i = 0; i < size_bytes; i++)
    {
      *sum ^= ((const guint8 *) bytes)[i];
      for (guint bit = 0; bit < 8; bit++)
        *sum = (*sum >> 1) ^ (EMPTY & -(*sum & 1));
    }
}

static void
put (Form *form, const char *text)
{
  add_bytes (&form->sums.canonical, text, strlen (text));
}

static void
put_quoted (Form *form, const char *before, const char *text)
{
  put (form, before);
  put (form, "\"");
  put (form, text);
  put (form, "\"");
}

static void put_type (Form *form, const MillAvroType *type, guint depth);

static void
put_definition (Form *form, const MillAvroType *type, guint depth)
{
  put_quoted (form, "{\"name\":", type->full_name);
  put_quoted (form, ",\"type\":", mill_avro_kind_get_name (type->kind));
  if (type->kind == MILL_AVRO_FIXED)
    {
      g_autofree char *size = g_strdup_printf (",\"size\":%zu}", type->size_bytes);

      put (form, size);
      return;
    }

  put (form, type->kind == MILL_AVRO_ENUM ? ",\"symbols\":[" : ",\"fields\":[");
  for (guint i = 0; i < type->n_members; i++)
    if (type->kind == MILL_AVRO_ENUM)
      put_quoted (form, i ? "," : "", type->symbols[i]);
    else
      {
        put_quoted (form, i ? ",{\"name\":" : "{\"name\":", type->fields[i].name);
        put (form, ",\"type\":");
        put_type (form, type->fields[i].type, depth + 1);
        put (form, "}");
      }
  put (form, "]}");
}

static void
put_type (Form *form, const MillAvroType *type, guint depth)
{
  const int logical[] = { (int) type->logical, type->scale };

  /* Names that are used before their definitions nest deeper than the schema's text does. */
  if ((form->is_too_deep |= depth > MILL_LIMIT_VALUE_DEPTH))
    return;
  add_bytes (&form->sums.logical, logical, sizeof logical);

  if (type->kind <= MILL_AVRO_STRING)
    put_quoted (form, "", mill_avro_kind_get_name (type->kind));
  else if (type->kind == MILL_AVRO_UNION)
    {
      put (form, "[");
      for (guint i = 0; i < type->n_members; i++)
        {
          put (form, i ? "," : "");
          put_type (form, type->branches[i], depth + 1);
        }
      put (form, "]");
    }
  else if (type->kind == MILL_AVRO_ARRAY || type->kind == MILL_AVRO_MAP)
    {
      put_quoted (form, "{\"type\":", mill_avro_kind_get_name (type->kind));
      put (form, type->kind == MILL_AVRO_ARRAY ? ",\"items\":" : ",\"values\":");
      put_type (form, type->item, depth + 1);
      put (form, "}");
    }
  else if (g_hash_table_add (form->defined, (gpointer) type->full_name))
    put_definition (form, type, depth);
  else
    put_quoted (form, "", type->full_name);
}

gboolean
mill_avro_fingerprint (const MillAvroSchema *schema,
                       MillAvroFingerprint *fingerprint,
                       GError **error)
{
  g_autoptr (GHashTable) defined = g_hash_table_new (g_str_hash, g_str_equal);
  Form form = { { EMPTY, EMPTY }, defined };

  put_type (&form, schema->root, 0);
  *fingerprint = form.sums;
  if (form.is_too_deep)
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA,
                 _ ("the schema's canonical form nests deeper than the limit of %d"),
                 MILL_LIMIT_VALUE_DEPTH);
  return !form.is_too_deep;
}
