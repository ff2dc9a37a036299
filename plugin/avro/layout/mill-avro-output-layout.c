#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-discovery.h"
#include "mill-avro-nesting.h"
#include "mill-avro-output-layout.h"
#include "mill-avro-remember.h"
#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-message.h"
#include "mill-printer.h"
#include "mill-storage.h"

static const char *
get_cell (const MillAvroOutputLayout *output, guint column, const char *name)
{
  return mill_table_get (output->table, g_array_index (output->lines, guint, column), name);
}

static gboolean
fail_in_line (const MillAvroOutputLayout *output, guint column, GError **error)
{
  g_autofree char *path = mill_message_escape (get_cell (output, column, "path"), -1);

  g_prefix_error (error, _ ("field %u, path %s: "),
                  g_array_index (output->lines, guint, column) + 1, path);
  return FALSE;
}

static gboolean
finish_projection (MillAvroOutputLayout *output, GError **error)
{
  return (!output->where || mill_avro_where_add_paths (output->where, output->projection, error))
         && mill_avro_projection_finish (output->projection, output->options->siblings, error);
}

static gboolean
parse_table (MillAvroOutputLayout *output, GError **error)
{
  const MillTable *table = output->table;

  g_clear_pointer (&output->projection, mill_avro_projection_free);
  output->projection = mill_avro_projection_new ();
  g_array_set_size (output->lines, 0);
  for (guint line = 0; line < mill_table_get_n_lines (table); line++)
    {
      const char *text = mill_table_get (table, line, "path");

      if (!*text && !*mill_table_get (table, line, "name"))
        continue;
      g_array_append_val (output->lines, line);

      MillAvroPath *path = mill_avro_path_parse (
          text, mill_table_get (table, line, "indexed-values"), output->scope, error);
      if (!path || !mill_avro_projection_add (output->projection, path, 0, error))
        return fail_in_line (output, output->lines->len - 1, error);
    }
  output->has_default_columns = output->lines->len == 0 && !output->options->json_style;
  if (output->options->json_style && output->lines->len > 0)
    return mill_fail (error, _ ("json-style gives each whole record, so there can be no fields"));
  if (output->options->json_style)
    mill_avro_projection_add (output->projection, g_new0 (MillAvroPath, 1), MILL_AVRO_WHOLE, NULL);
  return finish_projection (output, error);
}

MillAvroOutputLayout *
mill_avro_output_layout_new (const MillAvroLayoutOptions *options,
                             const MillAvroScope *scope,
                             MillStep *step,
                             GCancellable *cancellable,
                             GError **error)
{
  g_autoptr (MillAvroOutputLayout) output = g_new0 (MillAvroOutputLayout, 1);

  output->options = options;
  output->scope = scope;
  output->step = step;
  output->schemas = mill_avro_schema_set_new (options, cancellable);
  output->table = mill_table_copy (options->fields);
  output->lines = g_array_new (FALSE, FALSE, sizeof (guint));
  if (options->where && *options->where
      && !(output->where = mill_avro_where_new (options, scope, step, error)))
    return NULL;
  return parse_table (output, error) ? g_steal_pointer (&output) : NULL;
}

void
mill_avro_output_layout_free (MillAvroOutputLayout *output)
{
  mill_avro_schema_set_free (output->schemas);
  mill_table_unref (output->table);
  g_clear_pointer (&output->where, mill_avro_where_free);
  g_clear_pointer (&output->projection, mill_avro_projection_free);
  g_clear_pointer (&output->expected, mill_avro_projection_free);
  g_clear_pointer (&output->columns, g_hash_table_unref);
  g_clear_pointer (&output->layout, mill_layout_unref);
  g_array_unref (output->lines);
  g_free (output->type_sources);
  g_free (output);
}

gboolean
mill_avro_output_layout_has_type (const MillAvroOutputLayout *output, guint column)
{
  return !output->has_default_columns && *get_cell (output, column, "type");
}

static gboolean
is_date_with_time (const MillAvroOutputLayout *output, guint column)
{
  return output->options->dates_have_time
         && g_ascii_strcasecmp (get_cell (output, column, "type"), "Date") == 0;
}

gboolean
mill_avro_output_layout_needs_schema (const MillAvroOutputLayout *output)
{
  for (guint i = 0; i < output->lines->len; i++)
    if (!mill_avro_output_layout_has_type (output, i) || is_date_with_time (output, i))
      return TRUE;
  return output->has_default_columns || output->where;
}

/* @natural is NULL where no schema gives a value. */
static MillField *
new_field (const MillAvroOutputLayout *output,
           const char *name,
           MillRowType type,
           const char *mask,
           const MillField *natural,
           gboolean may_change)
{
  /* The widest decimal has no fixed scale, which Parquet and Arrow can hold only as text. */
  const gboolean keeps_scale = may_change && output->schemas->has_subject && natural
                               && type == natural->type
                               && mill_storage_is_fixed_decimal (natural->storage);
  const gboolean widens = may_change && natural && natural->n_children == 0 && !keeps_scale
                          && !mill_storage_counts_nanos (natural->storage);
  MillField *field = mill_field_new_typed (name, type, mask, widens ? NULL : natural);

  if (keeps_scale)
    field->length = field->storage == MILL_STORAGE_DECIMAL128 ? MILL_DECIMAL128_DIGITS
                                                              : MILL_DECIMAL256_DIGITS;
  if (widens && type == natural->type && (type == MILL_ROW_TIME || type == MILL_ROW_TIMESTAMP))
    {
      field->scale = natural->scale;
      field->is_local = natural->is_local;
    }
  if (widens && type == natural->type)
    {
      field->is_json = natural->is_json;
      field->tags = g_strdupv (natural->tags);
    }
  if (may_change)
    g_clear_pointer (&field->domain, g_strfreev);
  for (guint i = 0; may_change && i < field->n_children; i++)
    {
      g_autoptr (MillField) child = field->children[i];

      field->children[i] = new_field (output, child->name, child->type, "", child, TRUE);
    }
  return field;
}

gboolean
mill_avro_check_conversion (const MillAvroLayoutOptions *options,
                            const MillField *natural,
                            const MillField *field,
                            GTimeZone *zone,
                            GError **error)
{
  if (mill_storage_is_nested (field->storage))
    return TRUE;
  if (natural && !options->allows_any_type && !mill_row_type_converts (natural->type, field->type))
    {
      g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS,
                   _ ("a value of type %s cannot be converted to %s"),
                   mill_row_type_names[natural->type], mill_row_type_names[field->type]);
      return FALSE;
    }

  g_autoptr (MillPrinter) printer = mill_printer_new (field, zone, error);
  g_autoptr (MillConverter) converter
      = printer && natural ? mill_converter_new (natural, field, zone, error) : NULL;
  return printer && (converter || !natural);
}

static const MillField *
get_natural (const GArray *naturals, guint column)
{
  return g_array_index (naturals, MillAvroNatural, column).field;
}

/* The MillAvroNatural of each column. Only one with no Type is nested. */
static GArray *
new_naturals (MillAvroOutputLayout *output, gboolean allow_missing, GError **error)
{
  GArray *naturals = mill_avro_schema_set_new_naturals (output->schemas, output->projection,
                                                        allow_missing, error);

  if (!naturals)
    return NULL;
  for (guint i = 0; i < naturals->len; i++)
    g_array_index (naturals, MillAvroNatural, i).may_nest
        = !output->options->flatten && !mill_avro_output_layout_has_type (output, i);
  mill_avro_nest_columns (output->schemas, output->projection, naturals, output->step);

  output->type_sources = g_new0 (const char *, naturals->len);
  for (guint i = 0; i < naturals->len; i++)
    {
      const MillAvroNatural *natural = &g_array_index (naturals, MillAvroNatural, i);

      if (mill_avro_output_layout_has_type (output, i))
        continue;
      output->type_sources[i] = natural->widest;
      mill_avro_warn_of_clash (output->schemas,
                               mill_avro_projection_get_column (output->projection, i), NULL,
                               natural->clashing, output->step);
    }
  return naturals;
}

static MillAvroListMode
get_list_mode (const MillAvroOutputLayout *output)
{
  return output->options->flatten ? MILL_AVRO_LIST_COLUMNS : MILL_AVRO_LIST_ROOT_FIELDS;
}

static gboolean
add_table_column (MillAvroOutputLayout *output,
                  guint column,
                  const MillField *natural,
                  gboolean may_change,
                  GError **error)
{
  const char *name = get_cell (output, column, "name"),
             *type_name = get_cell (output, column, "type");
  g_autofree char *own_name = mill_avro_path_dup_name (
      mill_avro_projection_get_column (output->projection, column)->path);
  MillRowType type = natural ? natural->type : MILL_ROW_STRING;

  if (*type_name && !mill_row_type_parse (type_name, &type, error))
    return FALSE;
  if (is_date_with_time (output, column)
      && !(natural && (natural->type == MILL_ROW_DATE || natural->storage == MILL_STORAGE_INT32)))
    type = MILL_ROW_TIMESTAMP;

  g_autoptr (MillField) field
      = new_field (output, *name ? name : own_name, type, get_cell (output, column, "format"),
                   natural, may_change);
  field->is_local |= mill_field_type_is_local (type_name);
  if (!mill_avro_check_conversion (output->options, natural, field,
                                   mill_step_get_timezone (output->step), error))
    return FALSE;
  mill_layout_add (output->layout, g_steal_pointer (&field));
  return TRUE;
}

static gboolean
add_default_columns (MillAvroOutputLayout *output, gboolean may_change, GError **error)
{
  g_autoptr (MillAvroListing) listing
      = mill_avro_schema_set_list (output->schemas, output->step, get_list_mode (output), error);
  g_autoptr (GArray) naturals = NULL;

  g_clear_pointer (&output->projection, mill_avro_projection_free);
  if (!listing
      || !(output->projection = mill_avro_projection_new_for_listing (listing, TRUE, error))
      || !finish_projection (output, error) || !(naturals = new_naturals (output, TRUE, error)))
    return FALSE;

  if (!output->options->flatten
      && (output->options->on_missing_field || output->options->on_extra_field))
    {
      g_autoptr (MillAvroListing) flat
          = mill_avro_schema_set_list (output->schemas, NULL, MILL_AVRO_LIST_COLUMNS, error);

      if (!flat || !(output->expected = mill_avro_projection_new_for_listing (flat, TRUE, error)))
        return FALSE;
    }

  output->columns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < naturals->len; i++)
    {
      const MillAvroEntry *entry = listing->entries->pdata[i];
      const MillField *natural = get_natural (naturals, i);

      mill_layout_add (output->layout,
                       new_field (output, entry->name, natural ? natural->type : MILL_ROW_STRING,
                                  "", natural, may_change));
      g_hash_table_insert (output->columns, g_strdup (entry->path), GUINT_TO_POINTER (i + 1));
    }
  return TRUE;
}

static gboolean
discover_fields (MillAvroOutputLayout *output, GError **error)
{
  const GPtrArray *roots = output->schemas->roots;

  for (guint i = 0; i < roots->len; i++)
    mill_avro_discover_fields (output->table, roots->pdata[i], output->options->discovery);
  if (roots->len > 0 && mill_table_get_n_lines (output->table) == 0)
    return mill_fail (
        error, _ ("Druid's discovery finds no field in this schema; name some in flattenSpec"));
  return parse_table (output, error);
}

gboolean
mill_avro_output_layout_fix (MillAvroOutputLayout *output,
                             gboolean may_change,
                             MillLayout *layout,
                             GError **error)
{
  output->layout = mill_layout_ref (layout);
  output->first_column = mill_layout_get_n_fields (layout);
  if (output->options->discovery && !discover_fields (output, error))
    return FALSE;
  if (output->has_default_columns)
    return add_default_columns (output, may_change, error);
  if (output->options->json_style)
    {
      mill_layout_add (layout, mill_field_new (output->options->json_name, MILL_STORAGE_UTF8));
      return TRUE;
    }

  /* Where schemas come with the rows, a path that one lacks is that row's fault. */
  g_autoptr (GArray) naturals = new_naturals (output, may_change, error);
  for (guint i = 0; naturals && i < naturals->len; i++)
    if (!add_table_column (output, i, get_natural (naturals, i), may_change, error))
      return fail_in_line (output, i, error);
  return naturals != NULL;
}

gboolean
mill_avro_output_layout_fix_datums (MillAvroOutputLayout *output, MillLayout *layout)
{
  const GPtrArray *schemas = output->schemas->schemas;
  MillField *field = output->has_default_columns && !output->options->discovery && schemas->len == 1
                             && mill_layout_get_n_fields (layout) == 0
                         ? mill_avro_remember_datums (schemas->pdata[0], output->schemas->header)
                         : NULL;

  if (!field)
    return FALSE;
  output->layout = mill_layout_ref (layout);
  output->has_default_columns = FALSE;
  output->gives_datums = TRUE;
  mill_avro_projection_add (output->projection, g_new0 (MillAvroPath, 1),
                            MILL_AVRO_WHOLE | MILL_AVRO_ENCODED, NULL);
  mill_layout_add (layout, field);
  return TRUE;
}

/* Whether the default column for @entry holds @natural's values. */
static gboolean
has_column_for (const MillAvroOutputLayout *output,
                const MillAvroEntry *entry,
                const MillField *natural)
{
  const guint column = GPOINTER_TO_UINT (g_hash_table_lookup (output->columns, entry->path));

  if (column == 0
      || (mill_avro_projection_get_column (output->projection, column - 1)->flags & ~entry->flags))
    return FALSE;

  /* What lies in a nested column is for the plan to check. */
  if (mill_avro_projection_get_column (output->projection, column - 1)->tree)
    return TRUE;

  const MillField *field
      = mill_layout_get_field (output->layout, output->first_column + column - 1);
  g_autoptr (MillField) merged = mill_field_new_merged (field, natural);
  return merged->type == field->type;
}

static gboolean
check_default_columns (const MillAvroOutputLayout *output, MillAvroSchema *schema, GError **error)
{
  g_autoptr (MillAvroSchemaSet) alone
      = mill_avro_schema_set_new (output->options, output->schemas->cancellable);

  mill_avro_schema_set_add (alone, schema, NULL);

  g_autoptr (MillAvroListing) listing
      = mill_avro_schema_set_list (alone, NULL, get_list_mode (output), error);
  g_autoptr (MillAvroProjection) own
      = listing ? mill_avro_projection_new_for_listing (listing, TRUE, error) : NULL;
  g_autoptr (GArray) naturals
      = own ? mill_avro_schema_set_new_naturals (alone, own, TRUE, error) : NULL;

  for (guint i = 0; naturals && i < naturals->len; i++)
    {
      const MillAvroEntry *entry = listing->entries->pdata[i];
      const MillField *natural = get_natural (naturals, i);

      if (!natural || has_column_for (output, entry, natural))
        continue;

      g_autofree char *path = mill_message_quote (entry->path, -1);
      g_set_error (
          error, MILL_ERROR, MILL_ERROR_FAILED,
          _ ("its schema has the %s field %s, which the columns of the first schema would lose; list the fields to read, or give a reader's schema"),
          mill_row_type_names[natural->type], path);
      return FALSE;
    }
  return naturals != NULL;
}

static gboolean
check_discovered (const MillAvroOutputLayout *output, const MillAvroSchema *schema, GError **error)
{
  g_autoptr (MillTable) fields = mill_table_copy (output->table);
  const guint n_lines = mill_table_get_n_lines (fields);

  mill_avro_discover_fields (fields, schema->root, output->options->discovery);
  if (mill_table_get_n_lines (fields) == n_lines)
    return TRUE;

  g_autofree char *name = mill_message_quote (mill_table_get (fields, n_lines, "name"), -1);

  g_set_error (
      error, MILL_ERROR, MILL_ERROR_FAILED,
      _ ("its schema has the field %s, which discovery did not find in the first schema; name it in flattenSpec, or give a reader's schema"),
      name);
  return FALSE;
}

gboolean
mill_avro_output_layout_check_schema (const MillAvroOutputLayout *output,
                                      MillAvroSchema *schema,
                                      GError **error)
{
  if (mill_avro_schema_set_contains (output->schemas, schema))
    return TRUE;
  if (output->gives_datums)
    {
      g_set_error_literal (
          error, MILL_ERROR, MILL_ERROR_FAILED,
          _ ("its schema is not that of the records that are being copied; give a reader's schema"));
      return FALSE;
    }
  if (output->has_default_columns && !check_default_columns (output, schema, error))
    return FALSE;
  return !output->options->discovery || check_discovered (output, schema, error);
}
