#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-lookups.h"
#include "mill-error.h"
#include "mill-member.h"
#include "mill-printer.h"

typedef struct
{
  MillMember *member;
  /* Its values in the batch whose operands are being made. */
  MillColumn *column;
  /* Stands in for a null. NULL if nothing does. */
  const char *fallback;
  MillPrinter *printer;
} Lookup;

struct _MillAvroLookups
{
  GArray *lookups;
  GPtrArray *variables;
};

static void
clear_lookup (gpointer lookup)
{
  g_free (((Lookup *) lookup)->member);
  mill_printer_free (((Lookup *) lookup)->printer);
}

static gboolean
add_line (MillAvroLookups *lookups,
          const MillTable *table,
          guint line,
          const MillLayout *input,
          GTimeZone *zone,
          GError **error)
{
  const char *name = mill_table_get (table, line, "name"),
             *variable = mill_table_get (table, line, "variable");
  const char *fallback = mill_table_get (table, line, "default");

  /* Get fields lists every incoming field, and the user names a variable for some. */
  if (!*variable)
    return TRUE;
  if (!input)
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                           _ ("no hop brings rows to this step"));
      return FALSE;
    }

  g_autofree MillMember *member = mill_member_find (input, name, error);
  Lookup lookup = { .fallback = *fallback ? fallback : NULL };
  if (!member || !(lookup.printer = mill_printer_new (member->field, zone, error)))
    return FALSE;
  lookup.member = g_steal_pointer (&member);

  /* Users also write the variable as they do in a path. */
  const gboolean has_braces = g_str_has_prefix (variable, "${") && g_str_has_suffix (variable, "}");
  char *bare = has_braces ? g_strndup (variable + 2, strlen (variable) - 3) : g_strdup (variable);
  g_array_append_val (lookups->lookups, lookup);
  g_ptr_array_add (lookups->variables, bare);
  return TRUE;
}

MillAvroLookups *
mill_avro_lookups_new (const MillTable *table,
                       const MillLayout *input,
                       GTimeZone *zone,
                       GError **error)
{
  MillAvroLookups *lookups = g_new (MillAvroLookups, 1);

  lookups->lookups = g_array_new (FALSE, FALSE, sizeof (Lookup));
  g_array_set_clear_func (lookups->lookups, clear_lookup);
  lookups->variables = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  for (guint line = 0; line < mill_table_get_n_lines (table); line++)
    if (!add_line (lookups, table, line, input, zone, error))
      {
        g_prefix_error (error, _ ("lookups, line %u: "), line + 1);
        mill_avro_lookups_free (lookups);
        return NULL;
      }
  return lookups;
}

void
mill_avro_lookups_free (MillAvroLookups *lookups)
{
  g_array_unref (lookups->lookups);
  g_ptr_array_unref (lookups->variables);
  g_free (lookups);
}

const char *const *
mill_avro_lookups_get_variables (const MillAvroLookups *lookups)
{
  return (const char *const *) lookups->variables->pdata;
}

/* Of two lines for one variable, the later counts. */
static const Lookup *
find_lookup (const MillAvroLookups *lookups, const char *variable)
{
  guint i = lookups->variables->len - 1;

  while (strcmp (lookups->variables->pdata[i], variable) != 0)
    i--;
  return &g_array_index (lookups->lookups, Lookup, i);
}

/* Returns FALSE if a lookup is null and has no default. */
static gboolean
append_key (const MillAvroLookups *lookups, char **parts, gsize row, MillBuffer *out)
{
  for (mill_buffer_append_text (out, *parts++); *parts; parts += 2)
    {
      const Lookup *lookup = find_lookup (lookups, parts[0]);
      const MillColumn *column = lookup->column;

      if (!mill_column_is_null (column, row))
        mill_printer_append (lookup->printer, column, row, out);
      else if (lookup->fallback)
        mill_buffer_append_text (out, lookup->fallback);
      else
        return FALSE;
      mill_buffer_append_text (out, parts[1]);
    }
  return TRUE;
}

static gboolean
has_nulls (const MillColumn *column)
{
  for (gsize row = 0; row < column->n_rows; row++)
    if (mill_column_is_null (column, row))
      return TRUE;
  return FALSE;
}

static MillColumn *
new_operand (const MillAvroLookups *lookups, char **parts, const MillBatch *input)
{
  MillColumn *first = find_lookup (lookups, parts[1])->column;
  g_auto (MillBuffer) key = { 0 };

  if (!*parts[0] && !*parts[2] && !parts[3] && first->storage == MILL_STORAGE_UTF8
      && !has_nulls (first))
    return mill_column_ref (first);

  MillColumn *operand = mill_column_new (MILL_STORAGE_UTF8);
  for (gsize row = 0; row < input->n_rows; row++)
    {
      key.size_bytes = 0;
      if (append_key (lookups, parts, row, &key))
        mill_column_append_bytes (operand, key.data, key.size_bytes);
      else
        mill_column_append_nulls (operand, 1);
    }
  return operand;
}

GPtrArray *
mill_avro_lookups_new_operands (MillAvroLookups *lookups,
                                const MillAvroProjection *projection,
                                const MillBatch *input)
{
  if (projection->operands->len == 0)
    return NULL;

  g_autoptr (GPtrArray) columns
      = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_column_unref);
  for (guint i = 0; i < lookups->lookups->len; i++)
    {
      Lookup *lookup = &g_array_index (lookups->lookups, Lookup, i);

      g_ptr_array_add (columns, lookup->column = mill_member_ref_column (lookup->member, input));
    }

  GPtrArray *operands = g_ptr_array_new_with_free_func ((GDestroyNotify) mill_column_unref);
  for (guint i = 0; i < projection->operands->len; i++)
    g_ptr_array_add (operands, new_operand (lookups, projection->operands->pdata[i], input));
  return operands;
}
