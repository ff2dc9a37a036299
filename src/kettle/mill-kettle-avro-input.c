/* PDI's two Avro Input steps: AvroInputNew, in its three layouts, and the legacy AvroInput. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-kettle-step.h"

/* PDI's numbers. */
enum
{
  FORMAT_AVRO_FILE,
  FORMAT_JSON_DATUM,
  FORMAT_BINARY_DATUM,
  FORMAT_ALTERNATE_SCHEMA,
};

enum
{
  PLACE_FILE,
  PLACE_FIELD,
  PLACE_FIELD_WITH_FILE_NAME,
};

static int
read_number (MillKettleStep *step, const char *tag, int maximum)
{
  const char *text = mill_kettle_xml_text (step->xml, tag);
  const int number = *text != '\0' ? mill_kettle_xml_integer (step->xml, tag, -1) : 0;

  if (number >= 0 && number <= maximum)
    return number;
  mill_kettle_refuse (step, _ ("the value %s of <%s> is not supported"), text, tag);
  return 0;
}

static void
put_source (MillKettleStep *step, int place, const char *source)
{
  if (place == PLACE_FILE && *source != '\0')
    mill_kettle_add_item (step, "source", source);
  if (place != PLACE_FILE)
    mill_kettle_put_text (step->node->settings, "source-field", source);
  if (place == PLACE_FIELD_WITH_FILE_NAME)
    mill_kettle_put_text (step->node->settings, "source-field-holds", "location");
}

/* PDI allows a dot before a bracket, as in `a.[0]`, and `%%X%%` for `${X}`. */
static void
add_field (MillKettleStep *step, GString *path, const MillKettleColumn *column)
{
  JsonObject *line = mill_kettle_add_line (step, "fields");
  const gboolean is_date = column->type == MILL_KETTLE_DATE;
  g_autoptr (GRegex) variable = g_regex_new ("%%([^%]+)%%", 0, 0, NULL);
  g_autofree char *plain_path = NULL;

  g_string_replace (path, ".[", "[", 0);
  plain_path = g_regex_replace (variable, path->str, -1, 0, "${\\1}", 0, NULL);
  mill_kettle_put_text (line, "path", plain_path);
  mill_kettle_put_text (line, "name", column->name);
  /* Only the step sees whether a Date comes from an Avro date, and so has no time of day. */
  mill_kettle_put_text (line, "type", is_date ? "Date" : mill_kettle_get_row_type (column->type));
  /* PDI reads nothing but a date by its mask, and prints with it only in later steps. */
  if (mill_kettle_is_temporal (column->type))
    mill_kettle_put_text (line, "format", column->mask);
  mill_kettle_add_column (step->output, *column);
}

static void
add_lookup (MillKettleStep *step,
            xmlNode *xml,
            const char *name,
            const char *variable,
            const char *default_value)
{
  JsonObject *line = mill_kettle_add_line (step, "lookups");

  mill_kettle_put_text (line, "name", mill_kettle_xml_text (xml, name));
  mill_kettle_put_text (line, "variable", mill_kettle_xml_text (xml, variable));
  mill_kettle_put_text (line, "default", mill_kettle_xml_text (xml, default_value));
}

/* PDI gives null for a value that does not convert, and Java reads any bytes as a string. */
static void
put_lenience (JsonObject *settings)
{
  mill_kettle_put_text (settings, "field-error", "null");
  mill_kettle_put_flag (settings, "replace-invalid-utf8", TRUE);
}

static void
require_fields (MillKettleStep *step)
{
  if (!json_object_has_member (step->node->settings, "fields"))
    mill_kettle_refuse (step,
                        _ ("an empty table of fields is not supported; fill it with Get fields"));
}

/* Spoon has already written the indexed values into the path. At run time, PDI puts them in the
 * place of a final `[0]` only. */
static void
read_field (MillKettleStep *step, xmlNode *xml)
{
  MillKettleColumn column = mill_kettle_read_column (step, xml);
  g_autoptr (GString) path = g_string_new (mill_kettle_xml_text (xml, "path"));
  g_autofree char *index = g_strstrip (g_strdup (mill_kettle_xml_text (xml, "indexed_vals")));

  if (strchr (index, ',') != NULL && strchr (path->str, '[') != NULL)
    mill_kettle_refuse (
        step, _ ("the field %s has several indexed values, which do not work in PDI either"),
        column.name);
  else if (*index != '\0' && g_str_has_suffix (path->str, "[0]"))
    g_string_append_printf (g_string_truncate (path, path->len - 2), "%s]", index);
  column.is_day = column.type == MILL_KETTLE_DATE
                  && g_ascii_strcasecmp (mill_kettle_xml_text (xml, "avro_type"), "Date") == 0;
  add_field (step, path, &column);

  /* The data's own schema decides all of these. */
  mill_kettle_xml_pass_over (xml, "avro_type nullable default sourcetype");
}

void
mill_kettle_import_avro_input (MillKettleStep *step)
{
  static const char *const formats[] = { "", "json-datum", "binary-datum", "alternate-schema" };
  xmlNode *xml = step->xml;
  JsonObject *settings = step->node->settings;
  const gboolean passes_through
      = mill_kettle_xml_flag (xml, "passing_through_fields", FALSE) && step->has_input;
  const int format = read_number (step, "sourceFormat", FORMAT_ALTERNATE_SCHEMA);
  const int schema_place = read_number (step, "schemaLocationType", PLACE_FIELD_WITH_FILE_NAME);
  int place = read_number (step, "dataLocationType", PLACE_FIELD_WITH_FILE_NAME);
  const char *source = mill_kettle_xml_text (xml, "dataLocation");
  const char *schema = mill_kettle_xml_text (xml, "schemaLocation");

  /* Under “Avro file”, a schema is left over from another format; PDI applies it to files only. */
  if (format == FORMAT_AVRO_FILE && (place != PLACE_FILE || schema_place != PLACE_FILE))
    schema = "";
  /* The layouts of 8.0 and 8.1. */
  if (*source == '\0')
    {
      if (mill_kettle_xml_flag (xml, "useStreamField", FALSE))
        place = PLACE_FIELD;
      source = mill_kettle_xml_text (xml, place == PLACE_FIELD ? "stream_fieldname" : "filename");
      if (*schema == '\0' && place == PLACE_FILE)
        schema = mill_kettle_xml_text (xml, "schemaFilename");
    }

  if (format != FORMAT_ALTERNATE_SCHEMA || *schema != '\0')
    mill_kettle_put_text (settings, "format", formats[format]);
  put_source (step, place, source);
  mill_kettle_put_text (settings, schema_place == PLACE_FILE ? "schema" : "schema-field", schema);
  if (passes_through)
    mill_kettle_pass_columns (step);
  MILL_KETTLE_FOR_EACH (field, xml, "fields/field")
  read_field (step, field);
  json_object_set_boolean_member (settings, "pass-through", passes_through);
  mill_kettle_put_flag (settings, "allow-missing",
                        mill_kettle_xml_flag (xml, "allowNullForMissingFields", FALSE));
  MILL_KETTLE_FOR_EACH (lookup, xml, "lookupFields/lookupField")
  add_lookup (step, lookup, "fieldName", "variableName", "defaultValue");
  mill_kettle_put_text (settings, "pdi", "current");
  put_lenience (settings);

  require_fields (step);
  mill_kettle_xml_pass_over (
      xml,
      "isCacheSchemas isDataBinaryEncoded filename schemaFilename useStreamField stream_fieldname");
}

static void
read_legacy_field (MillKettleStep *step, xmlNode *xml)
{
  const MillKettleColumn column = mill_kettle_column (
      mill_kettle_xml_text (xml, "field_name"), mill_kettle_read_type (step, xml, "field_type"));
  g_autoptr (GString) path = g_string_new (mill_kettle_xml_text (xml, "field_path"));

  add_field (step, path, &column);
  /* Here these are the symbols of an enum, which the schema has too. */
  mill_kettle_xml_pass_over (xml, "indexed_vals");
}

void
mill_kettle_import_legacy_avro_input (MillKettleStep *step)
{
  xmlNode *xml = step->xml;
  JsonObject *settings = step->node->settings;
  const gboolean is_in_field = mill_kettle_xml_flag (xml, "avro_in_field", FALSE);
  const char *schema = mill_kettle_xml_text (xml, "schema_filename");

  if (mill_kettle_xml_flag (xml, "json_encoded", FALSE))
    mill_kettle_put_text (settings, "format", "json-datum");
  else if (is_in_field || *schema != '\0')
    mill_kettle_put_text (settings, "format", "binary-datum");
  put_source (step, is_in_field ? PLACE_FIELD : PLACE_FILE,
              mill_kettle_xml_text (xml, is_in_field ? "avro_field_name" : "avro_filename"));
  mill_kettle_put_text (settings, "schema", schema);
  if (is_in_field && mill_kettle_xml_flag (xml, "schema_in_field", FALSE))
    {
      mill_kettle_put_text (settings, "schema-field",
                            mill_kettle_xml_text (xml, "schema_field_name"));
      if (mill_kettle_xml_flag (xml, "schema_in_field_is_path", FALSE))
        mill_kettle_put_text (settings, "schema-field-holds", "location");
    }

  mill_kettle_pass_columns (step);
  MILL_KETTLE_FOR_EACH (field, xml, "avro_fields/avro_field")
  read_legacy_field (step, field);
  json_object_set_boolean_member (settings, "pass-through", step->has_input);
  mill_kettle_put_flag (settings, "allow-missing",
                        mill_kettle_xml_flag (xml, "ignore_missing_fields", FALSE));
  /* The legacy step sets its lookups only when it decodes a field. */
  if (is_in_field)
    MILL_KETTLE_FOR_EACH (lookup, xml, "lookup_fields/lookup_field")
  add_lookup (step, lookup, "lookup_field_name", "variable_name", "default_value");
  mill_kettle_put_flag (settings, "drop-empty", TRUE);
  mill_kettle_put_flag (settings, "raw-logical-types", TRUE);
  mill_kettle_put_text (settings, "pdi", "legacy");
  put_lenience (settings);

  require_fields (step);
  mill_kettle_xml_pass_over (
      xml,
      "cache_schemas avro_filename avro_field_name schema_in_field schema_field_name schema_in_field_is_path");
  if (!is_in_field)
    mill_kettle_xml_pass_over (xml, "lookup_fields");
}
