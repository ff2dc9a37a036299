#include "config.h"

#include "mill-layout.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-limits.h"
#include "mill-message.h"

#define MOST_NAMES_LISTED 12

struct _MillLayout
{
  GPtrArray *fields;
  /* From a field's own name to its index. */
  GHashTable *indexes;
  /* From a name that was repeated to the last suffix given to it. */
  GHashTable *suffixes;
  /* The fields with all their children. */
  gsize n_parts;
};

MillLayout *
mill_layout_new (void)
{
  MillLayout *layout = g_atomic_rc_box_new0 (MillLayout);

  layout->fields = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_field_free);
  layout->indexes = g_hash_table_new (g_str_hash, g_str_equal);
  layout->suffixes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return layout;
}

MillLayout *
mill_layout_copy (const MillLayout *layout)
{
  MillLayout *copy = mill_layout_new ();

  for (guint i = 0; i < layout->fields->len; i++)
    mill_layout_add (copy, mill_field_copy (layout->fields->pdata[i]));
  return copy;
}

MillLayout *
mill_layout_ref (MillLayout *layout)
{
  return g_atomic_rc_box_acquire (layout);
}

static void
clear_layout (gpointer data)
{
  MillLayout *layout = data;

  g_hash_table_unref (layout->suffixes);
  g_hash_table_unref (layout->indexes);
  g_ptr_array_unref (layout->fields);
}

void
mill_layout_unref (MillLayout *layout)
{
  g_atomic_rc_box_release_full (layout, clear_layout);
}

static void
give_free_name (MillLayout *layout, MillField *field)
{
  char *base = g_steal_pointer (&field->name);
  guint suffix = GPOINTER_TO_UINT (g_hash_table_lookup (layout->suffixes, base));

  do
    {
      g_free (field->name);
      field->name = g_strdup_printf ("%s_%u", base, ++suffix);
    }
  while (g_hash_table_contains (layout->indexes, field->name));
  g_hash_table_insert (layout->suffixes, base, GUINT_TO_POINTER (suffix));
}

static gsize
count_parts (const MillField *field)
{
  gsize n_parts = 1;

  for (guint i = 0; i < field->n_children; i++)
    n_parts += count_parts (field->children[i]);
  return n_parts;
}

void
mill_layout_add (MillLayout *layout, MillField *field)
{
  g_return_if_fail (field->name != NULL);

  if (g_hash_table_contains (layout->indexes, field->name))
    give_free_name (layout, field);
  g_hash_table_insert (layout->indexes, field->name, GUINT_TO_POINTER (layout->fields->len));
  g_ptr_array_add (layout->fields, field);
  layout->n_parts += count_parts (field);
}

gsize
mill_layout_get_batch_bytes (const MillLayout *layout)
{
  return CLAMP (layout->n_parts * MILL_BATCH_COLUMN_BYTES, MILL_BATCH_BYTES, MILL_WIDE_BATCH_BYTES);
}

guint
mill_layout_get_n_fields (const MillLayout *layout)
{
  return layout->fields->len;
}

const MillField *
mill_layout_get_field (const MillLayout *layout, guint index)
{
  g_return_val_if_fail (index < layout->fields->len, NULL);

  return layout->fields->pdata[index];
}

static char *
fold_case (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  return g_utf8_casefold (valid, -1);
}

static int
find_only_in_any_case (const MillLayout *layout, const char *name)
{
  g_autofree char *wanted = fold_case (name);
  int found = -1;

  for (guint i = 0; i < layout->fields->len; i++)
    {
      g_autofree char *folded = fold_case (mill_layout_get_field (layout, i)->name);

      if (!g_str_equal (folded, wanted))
        continue;
      if (found >= 0)
        return -1;
      found = (int) i;
    }
  return found;
}

static char *
explain_missing (const MillLayout *layout, const char *name)
{
  const guint n_fields = layout->fields->len;
  g_autofree const char **names = g_new0 (const char *, n_fields + 1);
  g_autofree char *quoted = mill_message_quote (name, -1);

  for (guint i = 0; i < n_fields; i++)
    names[i] = mill_layout_get_field (layout, i)->name;

  const char *nearest = mill_message_find_nearest (name, names);

  if (nearest != NULL)
    {
      g_autofree char *suggestion = mill_message_quote (nearest, -1);

      return g_strdup_printf (_ ("there is no field %s; did you mean %s?"), quoted, suggestion);
    }
  if (n_fields == 0 || n_fields > MOST_NAMES_LISTED)
    return g_strdup_printf (_ ("there is no field %s"), quoted);

  g_autofree char *joined = g_strjoinv (", ", (char **) names);
  g_autofree char *listed = mill_message_escape (joined, -1);

  return g_strdup_printf (_ ("there is no field %s; the fields are %s"), quoted, listed);
}

int
mill_layout_find (const MillLayout *layout, const char *name, GError **error)
{
  gpointer exact;

  if (g_hash_table_lookup_extended (layout->indexes, name, NULL, &exact))
    return GPOINTER_TO_INT (exact);

  const int index = find_only_in_any_case (layout, name);

  if (index < 0 && error != NULL)
    {
      g_autofree char *message = explain_missing (layout, name);

      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS, message);
    }
  return index;
}
