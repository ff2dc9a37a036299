#include "config.h"

#include "mill-parquet-layout.h"

#include <glib/gi18n-lib.h>

#include "mill-fail.h"
#include "mill-message.h"
#include "mill-storage.h"

/* Arrow imports no deeper type, and by default its readers refuse a deeper Parquet schema. */
#define MAX_ARROW_DEPTH 63
#define MAX_PARQUET_DEPTH 99

typedef struct
{
  const char *name;
  guint arrow_depth;
  guint parquet_depth;
} Place;

static gboolean
refuse (const Place *place, const char *reason, GError **error)
{
  g_autofree char *name = mill_message_quote (place->name, -1);

  return mill_fail (error, _ ("field %s: %s; leave it out, or give it the type String"), name,
                    reason);
}

/* Parquet wants a scale from 0 to the precision. */
static gboolean
adapt_decimal (MillField *field, const Place *place, GError **error)
{
  const int most_digits
      = field->storage == MILL_STORAGE_DECIMAL128 ? MILL_DECIMAL128_DIGITS : MILL_DECIMAL256_DIGITS;

  if (field->scale < 0 || field->scale > most_digits)
    return refuse (place, _ ("Parquet has no decimal of this scale"), error);
  field->length = MAX (field->length, field->scale);
  return TRUE;
}

static gboolean
adapt (MillStep *step, MillField *field, const Place *place, GError **error)
{
  const gboolean is_collection = mill_storage_is_collection (field->storage);

  if (place->arrow_depth > MAX_ARROW_DEPTH || place->parquet_depth > MAX_PARQUET_DEPTH)
    return refuse (place, _ ("it lies too deep for Parquet’s readers"), error);
  if (mill_storage_is_nested (field->storage) && field->n_children == 0)
    return refuse (place, _ ("Parquet has no record without fields"), error);
  if (mill_storage_is_fixed_decimal (field->storage))
    return adapt_decimal (field, place, error);
  if (field->storage == MILL_STORAGE_DECIMAL_TEXT)
    {
      g_autofree char *name = mill_message_quote (place->name, -1);

      mill_step_warn (
          step, _ ("field %s has no fixed scale, or over 76 digits, so it is written as text"),
          name);
    }

  for (guint i = 0; i < field->n_children; i++)
    {
      g_autofree char *name = g_strconcat (place->name, is_collection ? "[*]" : ".",
                                           is_collection ? "" : field->children[i]->name, NULL);
      const Place inner = { name, place->arrow_depth + 1 + (field->storage == MILL_STORAGE_MAP),
                            place->parquet_depth + 1 + is_collection };

      if (!adapt (step, field->children[i], &inner, error))
        return FALSE;
    }
  return TRUE;
}

MillLayout *
mill_parquet_layout_new (MillStep *step, const MillLayout *input, GError **error)
{
  g_autoptr (MillLayout) layout = mill_layout_new ();

  for (guint i = 0; i < mill_layout_get_n_fields (input); i++)
    {
      g_autoptr (MillField) field = mill_field_copy (mill_layout_get_field (input, i));

      if (!adapt (step, field, &(Place){ field->name, 1, 1 }, error))
        return NULL;
      mill_layout_add (layout, g_steal_pointer (&field));
    }
  return g_steal_pointer (&layout);
}
