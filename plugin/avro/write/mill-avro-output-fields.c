#include "config.h"

#include "mill-avro-output-fields.h"

#include <glib/gi18n-lib.h>

#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-limits.h"
#include "mill-member.h"
#include "mill-message.h"

const MillSetting mill_avro_output_field_columns[] = {
  { "name", N_ ("Name"), N_ ("The incoming field."),
    .flags = MILL_SETTING_FIELD_NAME | MILL_SETTING_REQUIRED },
  { "path", N_ ("Avro path"), N_ ("Where it goes in the record, if not under its own name.") },
  { "type", N_ ("Avro type"), N_ ("Its type in a generated schema, if not the column’s own."),
    MILL_SETTING_CHOICE, .choices = mill_avro_field_request_types },
  { "precision", N_ ("Precision"), N_ ("The digits of a decimal."), MILL_SETTING_INTEGER,
    .maximum = MILL_LIMIT_DECIMAL_DIGITS },
  { "scale", N_ ("Scale"), N_ ("The places of a decimal."), MILL_SETTING_INTEGER,
    .maximum = MILL_LIMIT_DECIMAL_DIGITS },
  { "required", N_ ("Required"), N_ ("A generated schema does not allow null here."),
    MILL_SETTING_BOOLEAN },
  { "if-null", N_ ("If null"), N_ ("A value to write in the place of null.") },
  { 0 },
};

static void
free_filler (gpointer column)
{
  if (column)
    mill_column_unref (column);
}

static MillColumn *
new_filler (const MillField *field, const char *text, GTimeZone *zone, GError **error)
{
  if (mill_storage_is_nested (field->storage))
    {
      mill_fail (error, _ ("if-null cannot give a value of type %s"),
                 mill_row_type_names[field->type]);
      return NULL;
    }

  g_autoptr (MillField) string = mill_field_new ("", MILL_STORAGE_UTF8);
  g_autoptr (MillConverter) converter = mill_converter_new (string, field, zone, error);
  g_autoptr (MillColumn) given = mill_column_new (MILL_STORAGE_UTF8);
  g_autoptr (MillColumn) value = mill_column_new (field->storage);
  g_autoptr (GArray) failed_rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  if (!converter)
    return NULL;
  mill_column_append_bytes (given, text, strlen (text));
  mill_converter_append (converter, given, value, failed_rows);
  if (failed_rows->len == 0)
    return g_steal_pointer (&value);

  g_autofree char *reason = mill_converter_explain (converter, given, 0);

  mill_fail (error, "if-null: %s", reason);
  return NULL;
}

static gboolean
read_line (MillAvroOutputFields *fields,
           const MillTable *table,
           guint line,
           const MillLayout *input,
           GTimeZone *zone,
           GError **error)
{
  MillMember *member = mill_member_find (input, mill_table_get (table, line, "name"), error);
  const char *path = mill_table_get (table, line, "path");
  const char *type = mill_table_get (table, line, "type");
  const char *filler = mill_table_get (table, line, "if-null");

  if (!member)
    return FALSE;
  g_ptr_array_add (fields->members, member);

  const MillField *field = member->field;
  g_autofree char *name = mill_member_dup_name (member, input);
  MillField *renamed = mill_field_copy (field);

  path = *path ? path : name;
  mill_field_set_name (renamed, path);
  mill_layout_add (fields->layout, renamed);
  fields->requests[line] = (MillAvroFieldRequest){
    .field = mill_layout_get_field (fields->layout, line),
    .type = *type ? type : NULL,
    .precision = (int) g_ascii_strtoll (mill_table_get (table, line, "precision"), NULL, 10),
    .scale = (int) g_ascii_strtoll (mill_table_get (table, line, "scale"), NULL, 10),
    .is_required = *mill_table_get (table, line, "required") != '\0',
  };
  if (!g_str_equal (fields->requests[line].field->name, path))
    return mill_fail_quoting (error, _ ("another line has the path %s too"), path);
  if (fields->requests[line].precision > 0 && !*type)
    fields->requests[line].type = "decimal";
  return !*filler || (fields->fillers->pdata[line] = new_filler (field, filler, zone, error));
}

MillAvroOutputFields *
mill_avro_output_fields_new (const MillTable *table,
                             const MillLayout *input,
                             gboolean has_schema,
                             GTimeZone *zone,
                             GError **error)
{
  g_autoptr (MillAvroOutputFields) fields = g_new0 (MillAvroOutputFields, 1);
  const guint n_lines = mill_table_get_n_lines (table);
  const guint n_columns = n_lines > 0 ? n_lines : mill_layout_get_n_fields (input);

  fields->layout = n_lines > 0 ? mill_layout_new () : mill_layout_copy (input);
  fields->requests = g_new0 (MillAvroFieldRequest, n_columns);
  fields->members = g_ptr_array_new_with_free_func (g_free);
  fields->fillers = g_ptr_array_new_with_free_func (free_filler);
  g_ptr_array_set_size (fields->fillers, (int) n_columns);
  for (guint i = 0; n_lines == 0 && i < n_columns; i++)
    fields->requests[i].field = mill_layout_get_field (fields->layout, i);

  for (guint i = 0; i < n_lines; i++)
    if (!read_line (fields, table, i, input, zone, error)
        || (has_schema && (fields->requests[i].type || fields->requests[i].is_required)
            && !mill_fail (
                error,
                _ ("the schema decides this field’s type; leave type, precision and required empty"))))
      {
        g_autofree char *name = mill_message_escape (mill_table_get (table, i, "name"), -1);

        mill_fail_at (error, name);
        mill_fail_at (error, "fields");
        return NULL;
      }
  return g_steal_pointer (&fields);
}

void
mill_avro_output_fields_free (MillAvroOutputFields *fields)
{
  mill_layout_unref (fields->layout);
  g_free (fields->requests);
  g_ptr_array_unref (fields->members);
  g_ptr_array_unref (fields->fillers);
  g_free (fields);
}

char *
mill_avro_output_fields_dup_source_name (const MillAvroOutputFields *fields,
                                         const MillLayout *input,
                                         guint index)
{
  return fields->members->len > 0 ? mill_member_dup_name (fields->members->pdata[index], input)
                                  : g_strdup (mill_layout_get_field (input, index)->name);
}

MillBatch *
mill_avro_output_fields_select (const MillAvroOutputFields *fields, const MillBatch *input)
{
  MillBatch *batch = mill_batch_new (fields->layout);

  batch->n_rows = input->n_rows;
  for (guint i = 0; i < batch->n_columns; i++)
    {
      g_autoptr (MillColumn) source
          = fields->members->len > 0 ? mill_member_ref_column (fields->members->pdata[i], input)
                                     : mill_column_ref (input->columns[i]);
      const MillColumn *filler = fields->fillers->pdata[i];

      if (!filler)
        mill_batch_share_column (batch, i, source);
      for (gsize row = 0; filler && row < input->n_rows; row++)
        if (mill_column_is_null (source, row))
          mill_column_append_range (batch->columns[i], filler, 0, 1);
        else
          mill_column_append_range (batch->columns[i], source, row, 1);
    }
  return batch;
}
