#include "config.h"

#include "mill-row-place.h"

#include "mill-message.h"

#define KEY "rowmill.place"

void
mill_field_mark_as_place (MillField *field, const char *label)
{
  mill_field_set_metadata (field, KEY, label);
}

/* NULL if a later step has made it another type, or null. */
static char *
dup_value (const MillField *field, const MillColumn *column, gsize row)
{
  gsize size_bytes;

  if (mill_column_is_null (column, row))
    return NULL;
  if (field->type == MILL_ROW_INTEGER)
    return g_strdup_printf ("%" G_GINT64_FORMAT, mill_column_get_integer (column, row));
  if (field->type != MILL_ROW_STRING)
    return NULL;

  const char *text = (const char *) mill_column_get_bytes (column, row, &size_bytes);

  return mill_message_escape (text, (gssize) size_bytes);
}

char *
mill_batch_add_place (const MillBatch *batch, gsize row, const char *name)
{
  GString *text = g_string_new (name);
  gboolean has_place = FALSE;

  for (guint i = 0; batch && i < batch->n_columns; i++)
    {
      const MillField *field = mill_layout_get_field (batch->layout, i);
      const char *label = mill_field_get_metadata (field, KEY);
      g_autofree char *value = label ? dup_value (field, batch->columns[i], row) : NULL;
      g_autofree char *word = value ? mill_message_escape (label, -1) : NULL;

      if (value)
        g_string_append_printf (text, "%s%s %s", has_place ? ", " : " (", word, value);
      has_place |= value != NULL;
    }
  return g_string_free (g_string_append (text, has_place ? ")" : ""), FALSE);
}
