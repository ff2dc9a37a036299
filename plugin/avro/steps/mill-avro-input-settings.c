#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-input-private.h"
#include "mill-limits.h"

#define AT(member) G_STRUCT_OFFSET (MillAvroInput, settings.member)
#define CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })

static const MillSetting field_columns[] = {
  { "path", N_ ("Avro path"), N_ ("Where the value stands in a record."),
    .flags = MILL_SETTING_VERBATIM },
  { "indexed-values", N_ ("Indexed values"),
    N_ ("What goes in the path’s brackets: an index, a key, * or ${variable}."),
    .flags = MILL_SETTING_VERBATIM },
  { "name", N_ ("Name"), N_ ("The column’s name.") },
  { "type", N_ ("Type"), N_ ("The column’s type, if it is not the value’s own."),
    MILL_SETTING_CHOICE, .choices = mill_row_type_names },
  { "format", N_ ("Format"), N_ ("A mask for parsing and printing."), .flags = MILL_SETTING_MASK },
  { 0 },
};

static const MillSetting lookup_columns[] = {
  { "name", N_ ("Name"), N_ ("The incoming field."), .flags = MILL_SETTING_FIELD_NAME },
  { "variable", N_ ("Variable"), N_ ("The variable that has the field’s value in paths."),
    .flags = MILL_SETTING_VERBATIM },
  { "default", N_ ("Default value"), N_ ("The value where the field is null.") },
  { 0 },
};

static const MillSetting id_columns[] = {
  { "id", N_ ("Id"), N_ ("The number that a message names its schema by.") },
  { "schema", N_ ("Schema text"), N_ ("The schema itself."), .flags = MILL_SETTING_VERBATIM },
  { 0 },
};

G_STATIC_ASSERT (MILL_LIMIT_BLOCK_BYTES == 1073741824);

static const MillSetting settings[] = {
  { "format", N_ ("Format"), N_ ("What the data is."), MILL_SETTING_CHOICE, AT (format),
    CHOICES ("avro-file", "alternate-schema", "binary-datum", "json-datum") },
  { "datum-style", N_ ("Style of JSON datums"),
    N_ ("Avro’s JSON encoding, or plain JSON with dates and decimals as text and bytes in base64."),
    MILL_SETTING_CHOICE, AT (datum_style), CHOICES ("none", "avro", "plain") },
  { "source", N_ ("Source"), N_ ("The files, folders, globs or URLs to read."), MILL_SETTING_LIST,
    AT (source), MILL_SETTING_INPUT_LOCATION },
  { "source-field", N_ ("Source field"), N_ ("The incoming field that gives the data."),
    MILL_SETTING_TEXT, AT (source_field), MILL_SETTING_FIELD_NAME },
  { "source-field-holds", N_ ("Source field holds"),
    N_ ("Whether that field has the data itself or its location."), MILL_SETTING_CHOICE,
    AT (source_field_holds), CHOICES ("data", "location") },
  { "schema", N_ ("Schema"),
    N_ ("A schema file: the reader’s for an Avro file or framed messages, the writer’s for datums."),
    MILL_SETTING_TEXT, AT (schema), MILL_SETTING_INPUT_LOCATION },
  { "schema-text", N_ ("Schema text"), N_ ("The schema itself, in the place of a file."),
    MILL_SETTING_TEXT, AT (schema_text), MILL_SETTING_MULTILINE | MILL_SETTING_VERBATIM },
  { "schema-field", N_ ("Schema field"), N_ ("The incoming field that gives the schema."),
    MILL_SETTING_TEXT, AT (schema_field), MILL_SETTING_FIELD_NAME },
  { "schema-field-holds", N_ ("Schema field holds"),
    N_ ("Whether that field has the schema’s text or its location."), MILL_SETTING_CHOICE,
    AT (schema_field_holds), CHOICES ("text", "location") },
  { "schema-imports", N_ ("Further schema files"),
    N_ ("Schema files whose named types the schema uses."), MILL_SETTING_LIST, AT (schema_imports),
    MILL_SETTING_INPUT_LOCATION },
  { "fields", N_ ("Avro fields"),
    N_ ("The columns. With none, every value of a record is in some column."), MILL_SETTING_TABLE,
    AT (fields), MILL_SETTING_SUGGESTED, .columns = field_columns },
  { "pass-through", N_ ("Pass through fields from previous step"),
    N_ ("Puts the incoming fields before the step’s own, on every row."), MILL_SETTING_BOOLEAN,
    AT (pass_through) },
  { "allow-missing", N_ ("Allow null values for missing paths or fields"),
    N_ ("A path that the schema lacks gives null, not an error."), MILL_SETTING_BOOLEAN,
    AT (allow_missing) },
  { "lookups", N_ ("Lookup fields"),
    N_ ("Incoming fields whose values fill in the variables of paths."), MILL_SETTING_TABLE,
    AT (lookups), MILL_SETTING_SUGGESTED, .columns = lookup_columns },
  { "drop-empty", N_ ("Drop empty collections"),
    N_ ("An empty array or map under [*] gives no row, not one of nulls."), MILL_SETTING_BOOLEAN,
    AT (drop_empty) },
  { "siblings", N_ ("Expansions side by side"),
    N_ ("How to combine expansions of which neither holds the other."), MILL_SETTING_CHOICE,
    AT (siblings), CHOICES ("refuse", "cross", "zip") },
  { "unions-by-type", N_ ("Unions by type"),
    N_ ("A path can name one branch of a union, as in u.int."), MILL_SETTING_BOOLEAN,
    AT (unions_by_type) },
  { "binary-as-string", N_ ("Binary as string"), N_ ("Reads bytes and fixed as UTF-8 text."),
    MILL_SETTING_BOOLEAN, AT (binary_as_string) },
  { "raw-logical-types", N_ ("Raw logical types"),
    N_ ("Gives the number or bytes behind a date, time or decimal."), MILL_SETTING_BOOLEAN,
    AT (raw_logical_types) },
  { "json-style", N_ ("Records as JSON"),
    N_ ("Gives each whole record as JSON text in this style, in the column “json”."),
    MILL_SETTING_CHOICE, AT (json_style), CHOICES ("none", "plain", "avro", "streams") },
  { "on-error", N_ ("Damaged data"), N_ ("What a damaged block or message does to the run."),
    MILL_SETTING_CHOICE, AT (on_error), CHOICES ("fail", "skip") },
  { "field-error", N_ ("Values that do not convert"),
    N_ ("What becomes of such a value. With auto the run fails, but text that does not match a date’s mask is null."),
    MILL_SETTING_CHOICE, AT (field_error), CHOICES ("auto", "null", "skip", "fail") },
  { "replace-invalid-utf8", N_ ("Replace bytes that are not UTF-8"),
    N_ ("In a string they become U+FFFD, where else it does not convert."), MILL_SETTING_BOOLEAN,
    AT (replace_invalid_utf8) },
  { "on-missing-field", N_ ("Fields that the data lacks"),
    N_ ("What to do about a schema that lacks a field of the reader’s schema or of the columns."),
    MILL_SETTING_CHOICE, AT (on_missing_field), CHOICES ("accept", "warn", "fail") },
  { "on-extra-field", N_ ("Fields beyond the expected ones"),
    N_ ("What to do about a schema that has a field which the reader’s schema or the columns lack."),
    MILL_SETTING_CHOICE, AT (on_extra_field), CHOICES ("accept", "warn", "fail") },
  { "max-field-length", N_ ("Longest value"),
    N_ ("A String or Binary of more bytes counts as a value that does not convert; 0 is any length."),
    MILL_SETTING_INTEGER, AT (max_field_length) },
  { "max-warnings", N_ ("Most warnings"),
    N_ ("Further warnings are only counted; -1 leaves that to the run."), MILL_SETTING_INTEGER,
    AT (max_warnings), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64 },
  { "source-info", N_ ("Source info"),
    N_ ("Adds the columns source_path, block_offset and record_number."), MILL_SETTING_BOOLEAN,
    AT (source_info) },
  { "split", N_ ("Split"),
    N_ ("START:LENGTH; reads only the blocks that belong to this range of bytes."),
    MILL_SETTING_TEXT, AT (split) },
  { "columns-from", N_ ("Columns from"),
    N_ ("Avro files whose schemas decide the columns, in the place of the source’s."),
    MILL_SETTING_LIST, AT (columns_from), MILL_SETTING_INPUT_LOCATION | MILL_SETTING_HIDDEN },
  { "limit", N_ ("Row limit"), N_ ("Stops after this many rows; -1 is all."), MILL_SETTING_INTEGER,
    AT (limit), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64 },
  { "max-block-size", N_ ("Largest block"),
    N_ ("The most bytes that a block or message may have once it is decompressed."),
    MILL_SETTING_INTEGER, AT (max_block_size), .initial = "1073741824", .minimum = 1,
    .maximum = MILL_LIMIT_BLOCK_BYTES_CEILING },
  { "allow-remote", N_ ("Remote locations from fields"),
    N_ ("A location that comes from an incoming field may be a URL."), MILL_SETTING_BOOLEAN,
    AT (allow_remote) },
  { "framing", N_ ("Framing"), N_ ("What stands before each binary datum and names its schema."),
    MILL_SETTING_CHOICE, AT (framing),
    CHOICES ("none", "confluent", "single-object", "druid-inline", "schema-repo") },
  { "schema-id-field", N_ ("Schema id field"),
    N_ ("The incoming field with Confluent’s header __value_schema_id or __key_schema_id."),
    MILL_SETTING_TEXT, AT (schema_id_field), MILL_SETTING_FIELD_NAME },
  { "writer-schemas", N_ ("Writers’ schema files"),
    N_ ("Files or folders with the schemas of framed messages; 12.avsc has the id 12."),
    MILL_SETTING_LIST, AT (writer_schemas), MILL_SETTING_INPUT_LOCATION },
  { "schema-ids", N_ ("Writers’ schemas"), N_ ("The schemas of framed messages, by id."),
    MILL_SETTING_TABLE, AT (schema_ids), .columns = id_columns },
  { "registry", N_ ("Schema registry"),
    N_ ("The schema registry’s URL, or several with commas between them."), MILL_SETTING_TEXT,
    AT (registry.urls) },
  { "registry-subject", N_ ("Subject"),
    N_ ("The subject whose ids the messages have, for schema-repo or a Confluent context."),
    MILL_SETTING_TEXT, AT (registry.subject) },
  { "registry-credentials", N_ ("Registry credentials"),
    N_ ("USER:PASSWORD for basic authentication."), MILL_SETTING_TEXT, AT (registry.credentials),
    MILL_SETTING_SECRET },
  { "registry-token", N_ ("Registry token"), N_ ("A bearer token."), MILL_SETTING_TEXT,
    AT (registry.token), MILL_SETTING_SECRET },
  { "registry-ca", N_ ("Registry certificates"),
    N_ ("A PEM file of certificates to trust in the place of the system’s."), MILL_SETTING_TEXT,
    AT (registry.ca_file), MILL_SETTING_INPUT_LOCATION },
  { "registry-timeout", N_ ("Registry time-out"),
    N_ ("How many milliseconds to wait for an answer."), MILL_SETTING_INTEGER,
    AT (registry.timeout_ms), .initial = "60000", .minimum = 1, .maximum = 3600000 },
  { "registry-retries", N_ ("Registry retries"),
    N_ ("How often to ask again while the registry is down or busy."), MILL_SETTING_INTEGER,
    AT (registry.n_retries), .initial = "3", .maximum = 1000000 },
  { "registry-retry-wait", N_ ("Wait before a retry"),
    N_ ("The most milliseconds to wait before the first retry. It doubles for each further one."),
    MILL_SETTING_INTEGER, AT (registry.retry_wait_ms), .initial = "1000", .maximum = 3600000 },
  { "druid-spec", N_ ("Druid spec"),
    N_ ("A file with Druid’s inputFormat or ingestion spec, which sets up the format and the fields."),
    MILL_SETTING_TEXT, AT (druid_spec), MILL_SETTING_INPUT_LOCATION },
  { "pdi", N_ ("Behave as PDI"), N_ ("Keeps the quirks of Pentaho’s current or legacy step."),
    MILL_SETTING_CHOICE, AT (pdi), MILL_SETTING_HIDDEN, CHOICES ("none", "current", "legacy") },
  { 0 },
};

const MillStepInfo mill_avro_input_info = {
  .id = "avro-input",
  .title = N_ ("Avro input"),
  .summary = N_ ("Reads Avro files, binary datums or JSON datums into typed rows."),
  .category = N_ ("Input"),
  .icon_name = "rowmill-avro-input-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .settings = settings,
};

static gboolean
parse_split (MillAvroInput *self)
{
  g_auto (GStrv) parts = g_strsplit (self->settings.split, ":", 3);

  return g_strv_length (parts) == 2
         && g_ascii_string_to_signed (parts[0], 10, 0, G_MAXINT64, &self->split_start, NULL)
         && g_ascii_string_to_signed (parts[1], 10, 0, G_MAXINT64, &self->split_length, NULL);
}

static const char *
find_framing_complaint (const MillAvroSettings *s)
{
  const gboolean has_writers = s->writer_schemas[0] || mill_table_get_n_lines (s->schema_ids) > 0;
  const gboolean has_registry = *s->registry.urls != '\0';
  const gboolean takes_registry
      = s->framing == MILL_AVRO_FRAMING_CONFLUENT || s->framing == MILL_AVRO_FRAMING_SCHEMA_REPO;

  if (has_registry && !takes_registry)
    return _ ("registry needs the framing confluent or schema-repo, which is never guessed");
  if (*s->schema_id_field
      && (s->framing != MILL_AVRO_FRAMING_CONFLUENT || !*s->source_field
          || s->source_field_holds != MILL_AVRO_HOLDS_ITSELF))
    return _ ("schema-id-field needs the framing confluent, and messages from source-field");
  if (!s->framing)
    return has_writers ? _ ("writer-schemas and schema-ids need a framing") : NULL;
  if (s->format == MILL_AVRO_FORMAT_JSON_DATUM)
    return _ ("framed messages are binary, so the format cannot be json-datum");
  if (!has_writers && !has_registry
      && !(s->framing == MILL_AVRO_FRAMING_SINGLE_OBJECT && (*s->schema || *s->schema_text)))
    return takes_registry
               ? _ ("this framing needs the writers’ schemas; set registry or writer-schemas")
               : _ ("this framing needs the writers’ schemas; set writer-schemas");
  if (has_registry && s->framing == MILL_AVRO_FRAMING_SCHEMA_REPO && !*s->registry.subject)
    return _ ("schema-repo counts ids by subject; set registry-subject");
  if (*s->registry.credentials && (*s->registry.token || !strchr (s->registry.credentials, ':')))
    return _ ("registry-credentials must be USER:PASSWORD, and does not go with registry-token");
  return NULL;
}

static const char *
find_complaint (MillAvroInput *self)
{
  const MillAvroSettings *s = &self->settings;
  const int n_schemas
      = (*s->schema && !(s->pdi && *s->schema_field)) + !!*s->schema_text + !!*s->schema_field;

  if (!s->source[0] && !*s->source_field)
    return _ ("there is nothing to read; set source or source-field");
  if (s->source[0] && *s->source_field)
    return _ ("both source and source-field are set, and the data can come from only one");
  if (*s->druid_spec && !self->has_applied_spec)
    return s->framing || s->format != MILL_AVRO_FORMAT_FILE || s->json_style
                   || mill_table_get_n_lines (s->fields)
               ? _ ("druid-spec sets the format, the framing and the fields; leave those out")
               : NULL;
  if (s->datum_style == MILL_AVRO_DATUM_STYLE_PLAIN && s->format == MILL_AVRO_FORMAT_JSON_DATUM
      && s->raw_logical_types)
    return _ ("the plain style has no raw values; leave out raw-logical-types");
  if (n_schemas > 1)
    return _ ("more than one of schema, schema-text and schema-field is set");
  if (n_schemas == 0 && !s->framing && s->format != MILL_AVRO_FORMAT_FILE
      && !(s->pdi == MILL_AVRO_PDI_LEGACY && s->source[0]))
    return _ ("this format needs a schema; set schema (--schema), schema-text or schema-field");
  if ((*s->source_field || *s->schema_field) && !mill_step_has_input (self->step))
    return _ ("source-field and schema-field need a hop that brings rows to this step");
  if (*s->split && !mill_avro_input_reads_containers (self))
    return _ ("split needs Avro files, since datums have no sync markers");
  if (*s->split && !parse_split (self))
    return _ ("split must be two numbers of bytes, as in 0:1048576");
  return find_framing_complaint (s);
}

gboolean
mill_avro_input_check (MillStep *step, GError **error)
{
  const char *complaint = find_complaint (MILL_AVRO_INPUT (step));

  if (complaint)
    g_set_error_literal (error, MILL_ERROR, MILL_ERROR_SETTINGS, complaint);
  return complaint == NULL;
}
