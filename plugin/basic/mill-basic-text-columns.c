#include "config.h"

#include "mill-basic-text-columns.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-recast.h"
#include "mill-fail.h"
#include "mill-flatten.h"
#include "mill-limits.h"
#include "mill-member.h"

struct _MillTextColumns
{
  /* Of MillWriterColumn. */
  GArray *specs;
  /* With a field table: a MillMember for each line, and the layout of those. */
  GPtrArray *members;
  MillLayout *picked;
  /* NULL if there is nothing to dissolve. */
  MillFlattener *flattener;
};

static void
clear_spec (gpointer spec)
{
  g_clear_pointer (&((MillWriterColumn *) spec)->field, mill_field_free);
}

gboolean
mill_text_check_symbol (const char *setting, const char *text, GError **error)
{
  return strlen (text) <= MILL_LIMIT_TEXT_SYMBOL_BYTES
         || mill_fail (error, _ ("%s: it is longer than the limit of %d bytes"), setting,
                       MILL_LIMIT_TEXT_SYMBOL_BYTES);
}

static gboolean
has_members (const MillField *field)
{
  return field->type == MILL_ROW_RECORD || field->type == MILL_ROW_UNION;
}

static MillFlattener *
new_flattener (const MillLayout *layout)
{
  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    if (has_members (mill_layout_get_field (layout, i)))
      return mill_flattener_new (layout);
  return NULL;
}

/* Takes @field. */
static void
add_spec (MillTextColumns *self, MillWriterColumn spec, MillField *field)
{
  spec.source = self->specs->len;
  spec.field = field;
  g_array_append_val (self->specs, spec);
}

static void
add_specs (MillTextColumns *self, MillWriterColumn spec, const MillLayout *layout)
{
  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    add_spec (self, spec, mill_field_copy (mill_layout_get_field (layout, i)));
}

static gboolean
read_options (const MillTable *fields,
              guint line,
              const MillField *from,
              MillWriterColumn *spec,
              GError **error)
{
  const char *null_text = mill_table_get (fields, line, "null-text");
  const char *length = mill_table_get (fields, line, "length");

  spec->null_text = *null_text != '\0' ? null_text : spec->null_text;
  spec->length = *length != '\0' ? (int) g_ascii_strtoll (length, NULL, 10) : -1;
  mill_basic_read_trim (mill_table_get (fields, line, "trim"), &spec->trims_left,
                        &spec->trims_right);
  if (from->type != MILL_ROW_STRING && (spec->length >= 0 || spec->trims_left || spec->trims_right))
    return mill_fail (error, _ ("`trim` and `length` are for a String; other types take a mask"));
  return mill_text_check_symbol ("null-text", null_text, error);
}

static gboolean
add_line (MillTextColumns *self,
          const MillTable *fields,
          guint line,
          const MillLayout *input,
          MillWriterColumn spec,
          gboolean is_flat,
          GError **error)
{
  MillMember *member = mill_member_find (input, mill_table_get (fields, line, "name"), error);

  if (member == NULL)
    return FALSE;
  g_ptr_array_add (self->members, member);

  g_autofree char *name = mill_member_dup_name (member, input);
  g_autoptr (MillField) field = mill_basic_field_new (fields, line, name, member->field, error);

  if (field == NULL || !read_options (fields, line, member->field, &spec, error))
    return FALSE;
  mill_layout_add (self->picked, mill_field_copy (field));
  if (!is_flat || !has_members (field))
    {
      /* What is cut is no longer JSON. */
      field->is_json &= spec.length < 0;
      add_spec (self, spec, g_steal_pointer (&field));
      return TRUE;
    }

  g_autoptr (MillLayout) alone = mill_layout_new ();

  mill_layout_add (alone, g_steal_pointer (&field));

  g_autoptr (MillFlattener) flattener = mill_flattener_new (alone);

  add_specs (self, spec, mill_flattener_get_layout (flattener));
  return TRUE;
}

/* JSON has one notation for these, whatever the mask that they were read by. */
static void
use_json_notation (MillField *field)
{
  if (field->type != MILL_ROW_INTEGER && field->type != MILL_ROW_NUMBER
      && field->type != MILL_ROW_BOOLEAN)
    return;
  g_clear_pointer (&field->mask, g_free);
  g_clear_pointer (&field->decimal_symbol, g_free);
  g_clear_pointer (&field->grouping_symbol, g_free);
}

MillTextColumns *
mill_text_columns_new (const MillTable *fields,
                       MillLayout *input,
                       const char *null_text,
                       MillWriterStyle *style,
                       GError **error)
{
  const gboolean is_flat = style->format != MILL_WRITER_JSONL && style->format != MILL_WRITER_LINES;
  const MillWriterColumn plain = { .null_text = null_text, .length = -1 };
  const guint n_lines = mill_table_get_n_lines (fields);
  g_autoptr (MillTextColumns) self = g_new0 (MillTextColumns, 1);

  self->specs = g_array_new (FALSE, FALSE, sizeof (MillWriterColumn));
  g_array_set_clear_func (self->specs, clear_spec);
  self->members = g_ptr_array_new_with_free_func (g_free);
  self->picked = n_lines > 0 ? mill_layout_new () : mill_layout_ref (input);
  for (guint line = 0; line < n_lines; line++)
    if (!add_line (self, fields, line, input, plain, is_flat, error))
      {
        g_prefix_error (error, _ ("fields: line %u: "), line + 1);
        return NULL;
      }
  self->flattener = is_flat ? new_flattener (self->picked) : NULL;
  if (n_lines == 0)
    add_specs (self, plain,
               self->flattener != NULL ? mill_flattener_get_layout (self->flattener) : input);

  style->columns = (MillWriterColumn *) (gpointer) self->specs->data;
  style->n_columns = self->specs->len;
  for (guint i = 0; style->format == MILL_WRITER_JSONL && i < style->n_columns; i++)
    use_json_notation (style->columns[i].field);
  return g_steal_pointer (&self);
}

void
mill_text_columns_free (MillTextColumns *self)
{
  g_array_unref (self->specs);
  g_ptr_array_unref (self->members);
  g_clear_pointer (&self->flattener, mill_flattener_free);
  mill_layout_unref (self->picked);
  g_free (self);
}

MillBatch *
mill_text_columns_select (const MillTextColumns *self, MillBatch *input)
{
  g_autoptr (MillBatch) picked
      = self->members->len > 0 ? mill_batch_new (self->picked) : mill_batch_ref (input);

  for (guint i = 0; i < self->members->len; i++)
    {
      g_autoptr (MillColumn) column = mill_member_ref_column (self->members->pdata[i], input);

      mill_batch_share_column (picked, i, column);
      picked->n_rows = input->n_rows;
    }
  return self->flattener != NULL ? mill_flattener_apply (self->flattener, picked)
                                 : g_steal_pointer (&picked);
}
