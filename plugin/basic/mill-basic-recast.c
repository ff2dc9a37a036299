#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-basic-recast.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-message.h"

typedef struct
{
  guint source;
  /* NULL where the column is shared as it is. */
  MillConverter *converter;
  gboolean rounds;
} Part;

struct _MillBasicRecast
{
  MillLayout *to;
  Part *parts;
  /* Counts the values that become null, if they may. */
  MillStep *counter;
};

void
mill_basic_read_trim (const char *choice, gboolean *trims_left, gboolean *trims_right)
{
  *trims_left = g_str_equal (choice, "left") || g_str_equal (choice, "both");
  *trims_right = g_str_equal (choice, "right") || g_str_equal (choice, "both");
}

const char *
mill_basic_read_tab (const char *text)
{
  return g_ascii_strcasecmp (text, "tab") == 0 || g_str_equal (text, "\\t") ? "\t" : text;
}

MillTable *
mill_basic_list_incoming (MillStep *step,
                          const char *name,
                          const char *argument,
                          MillBatch *sample,
                          GCancellable *cancellable,
                          GError **error)
{
  MillTable *table;

  if (sample == NULL)
    {
      mill_fail (error, _ ("no hop leads to this step, so it has no incoming fields"));
      return NULL;
    }
  table = mill_table_new ();
  for (guint i = 0; i < sample->n_columns; i++)
    mill_table_add (table, "name", mill_layout_get_field (sample->layout, i)->name, NULL);
  return table;
}

static void
take_cell (char **member, const MillTable *table, guint line, const char *column)
{
  const char *cell = mill_table_get (table, line, column);

  if (*cell == '\0')
    return;
  g_free (*member);
  *member = g_strdup (cell);
}

static gboolean
has_notation (const MillTable *table, guint line)
{
  static const char *const columns[] = { "format", "decimal", "grouping", "currency", "timezone" };

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    if (*mill_table_get (table, line, columns[i]) != '\0')
      return TRUE;
  return FALSE;
}

MillField *
mill_basic_field_new (const MillTable *table,
                      guint line,
                      const char *name,
                      const MillField *from,
                      GError **error)
{
  const char *type_name = mill_table_get (table, line, "type");
  MillRowType type = from != NULL ? from->type : MILL_ROW_STRING;
  MillField *field;

  if (*type_name != '\0' && !mill_row_type_parse (type_name, &type, error))
    return NULL;

  if (from != NULL && from->type == type)
    field = mill_field_copy (from);
  else
    field = mill_field_new_typed (name, type, mill_table_get (table, line, "format"), from);
  mill_field_set_name (field, name);
  field->is_local |= mill_field_type_is_local (type_name);
  if (mill_storage_is_nested (field->storage) && has_notation (table, line))
    {
      mill_field_free (field);
      mill_fail_quoting (error, _ ("%s is nested, so it takes no format; name one of its members"),
                         name);
      return NULL;
    }
  take_cell (&field->mask, table, line, "format");
  take_cell (&field->decimal_symbol, table, line, "decimal");
  take_cell (&field->grouping_symbol, table, line, "grouping");
  take_cell (&field->currency_symbol, table, line, "currency");
  take_cell (&field->timezone, table, line, "timezone");
  return field;
}

gboolean
mill_basic_add_text_fields (const MillTable *table,
                            MillLayout *text,
                            MillLayout *typed,
                            GError **error)
{
  for (guint line = 0; line < mill_table_get_n_lines (table); line++)
    {
      const char *name = mill_table_get (table, line, "name");
      MillField *field;

      if (*name == '\0')
        return mill_fail (error, _ ("fields: line %u has no name"), line + 1);
      field = mill_basic_field_new (table, line, name, NULL, error);
      if (field == NULL)
        return FALSE;
      mill_layout_add (typed, field);
      mill_layout_add (text, mill_field_new (name, MILL_STORAGE_UTF8));
    }
  return TRUE;
}

MillMember *
mill_basic_find_text_field (const MillLayout *layout,
                            const char *setting,
                            const char *name,
                            GError **error)
{
  g_autofree MillMember *member = mill_member_find (layout, name, error);

  if (member != NULL && mill_member_get_column_type (member) == MILL_ROW_STRING)
    return g_steal_pointer (&member);
  if (member != NULL)
    mill_fail (error, _ ("the field must be a String"));
  g_prefix_error (error, "%s: ", setting);
  return NULL;
}

char *
mill_basic_dup_text (const MillBatch *batch, const MillMember *member, gsize row)
{
  gsize size_bytes = 0;
  const void *text = "";

  if (member != NULL)
    text = mill_column_get_bytes (mill_member_get_column (member, batch), row, &size_bytes);
  return g_strndup (text, size_bytes);
}

static void
clear_fault (gpointer fault)
{
  g_free (((MillBasicFault *) fault)->reason);
}

GArray *
mill_basic_faults_new (void)
{
  GArray *faults = g_array_new (FALSE, FALSE, sizeof (MillBasicFault));

  g_array_set_clear_func (faults, clear_fault);
  return faults;
}

MillBatch *
mill_basic_drop_faults (MillBatch *batch, const GArray *faults)
{
  g_autofree guint32 *kept = NULL;
  gsize n_kept = 0;
  guint next = 0;

  if (faults->len == 0)
    return mill_batch_ref (batch);

  kept = g_new (guint32, batch->n_rows);
  for (guint32 row = 0; row < batch->n_rows; row++)
    {
      if (next < faults->len && g_array_index (faults, MillBasicFault, next).row == row)
        next++;
      else
        kept[n_kept++] = row;
    }
  return mill_batch_new_rows (batch, kept, n_kept);
}

static gboolean
prepare_part (Part *part,
              const MillField *from,
              const MillField *to,
              GTimeZone *zone,
              GError **error)
{
  if (from->type == to->type && mill_field_is_stored_like (from, to))
    return TRUE;
  if (!mill_row_type_converts (from->type, to->type))
    return mill_fail (error, _ ("the type %s does not convert to %s"),
                      mill_row_type_names[from->type], mill_row_type_names[to->type]);
  part->converter = mill_converter_new (from, to, zone, error);
  return part->converter != NULL;
}

MillBasicRecast *
mill_basic_recast_new (MillLayout *from,
                       MillLayout *to,
                       const guint *sources,
                       GTimeZone *zone,
                       GError **error)
{
  g_autoptr (MillBasicRecast) recast = g_new0 (MillBasicRecast, 1);

  recast->to = mill_layout_ref (to);
  recast->parts = g_new0 (Part, mill_layout_get_n_fields (to));
  for (guint i = 0; i < mill_layout_get_n_fields (to); i++)
    {
      const MillField *field = mill_layout_get_field (to, i);
      Part *part = &recast->parts[i];

      part->source = sources != NULL ? sources[i] : i;
      if (!prepare_part (part, mill_layout_get_field (from, part->source), field, zone, error))
        {
          g_autofree char *name = mill_message_quote (field->name, -1);

          g_prefix_error (error, _ ("field %s: "), name);
          return NULL;
        }
    }
  return g_steal_pointer (&recast);
}

void
mill_basic_recast_free (MillBasicRecast *recast)
{
  for (guint i = 0; i < mill_layout_get_n_fields (recast->to); i++)
    g_clear_pointer (&recast->parts[i].converter, mill_converter_free);
  g_free (recast->parts);
  mill_layout_unref (recast->to);
  g_free (recast);
}

void
mill_basic_recast_allow_nulls (MillBasicRecast *recast, MillStep *step)
{
  recast->counter = step;
}

void
mill_basic_recast_round (MillBasicRecast *recast, guint index)
{
  Part *part = &recast->parts[index];

  part->rounds = TRUE;
  if (part->converter != NULL)
    mill_converter_allow_rounding (part->converter);
}

/* A half goes up, as with Java's Math.round(). */
static MillColumn *
new_rounded (const MillColumn *numbers)
{
  MillColumn *rounded = mill_column_new (numbers->storage);

  for (gsize row = 0; row < numbers->n_rows; row++)
    {
      const double value = mill_column_get_number (numbers, row);

      if (mill_column_is_null (numbers, row))
        mill_column_append_nulls (rounded, 1);
      else
        mill_column_append_number (rounded, floor (value) + (value - floor (value) >= 0.5));
    }
  return rounded;
}

static int
compare_faults (gconstpointer a, gconstpointer b)
{
  const guint32 first = ((const MillBasicFault *) a)->row;
  const guint32 second = ((const MillBasicFault *) b)->row;

  return (first > second) - (first < second);
}

MillBatch *
mill_basic_recast_apply (MillBasicRecast *recast, MillBatch *from, GArray *faults)
{
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *is_faulty = g_malloc0 (from->n_rows + 1);
  MillBatch *to = mill_batch_new (recast->to);

  for (guint i = 0; i < faults->len; i++)
    is_faulty[g_array_index (faults, MillBasicFault, i).row] = TRUE;

  for (guint i = 0; i < to->n_columns; i++)
    {
      const Part *part = &recast->parts[i];
      MillColumn *source = from->columns[part->source];
      g_autoptr (MillColumn) column
          = part->rounds
                    && mill_layout_get_field (from->layout, part->source)->type == MILL_ROW_NUMBER
                ? new_rounded (source)
                : mill_column_ref (source);

      if (part->converter == NULL)
        {
          mill_batch_share_column (to, i, column);
          continue;
        }

      g_array_set_size (failed, 0);
      mill_converter_append (part->converter, column, to->columns[i], failed);
      for (guint j = 0; j < failed->len; j++)
        {
          MillBasicFault fault = { .row = g_array_index (failed, guint32, j) };

          if (is_faulty[fault.row])
            continue;
          if (recast->counter != NULL)
            {
              g_autofree char *example
                  = j == 0 ? mill_converter_explain (part->converter, column, fault.row) : NULL;

              mill_step_count_faults (recast->counter, mill_layout_get_field (to->layout, i)->name,
                                      MILL_FAULT_MADE_NULL, 1, example);
              continue;
            }
          is_faulty[fault.row] = TRUE;
          fault.column = mill_layout_get_field (from->layout, part->source)->name;
          fault.reason = mill_converter_explain (part->converter, column, fault.row);
          g_array_append_val (faults, fault);
        }
    }
  g_array_sort (faults, compare_faults);
  to->n_rows = from->n_rows;
  return to;
}
