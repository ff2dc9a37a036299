#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-input-private.h"
#include "mill-limits.h"
#include "mill-storage.h"

#define AT(member) G_STRUCT_OFFSET (MillAvroInput, settings.member)
#define CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })
#define LABELS(...) .choice_labels = ((const char *const[]){ __VA_ARGS__, NULL })

static const MillSetting field_columns[] = {
  { "path", N_ ("Avro path"), N_ ("Where the value stands in a record."),
    .flags = MILL_SETTING_VERBATIM },
  { "indexed-values", N_ ("Indexed values"),
    N_ ("What goes in the path’s brackets: an index, a key, * or ${variable}."),
    .flags = MILL_SETTING_VERBATIM },
  { "name", N_ ("Name"), N_ ("The column’s name.") },
  { "type", N_ ("Type"), N_ ("The column’s type, if it is not the value’s own."),
    MILL_SETTING_CHOICE, .choices = mill_field_type_names },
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

#define WHEN(...) ((const MillSettingCondition[]){ __VA_ARGS__, { NULL } })
#define ONE_OF(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const MillSettingGroup reading = { N_ ("Reading") };
static const MillSettingGroup json_datums
    = { N_ ("Reading"), WHEN ({ "format", ONE_OF ("json-datum") }) };
static const MillSettingGroup avro_files
    = { N_ ("Reading"), WHEN ({ "format", ONE_OF ("avro-file", "alternate-schema") }) };
static const MillSettingGroup own_schema
    = { N_ ("Reading"),
        WHEN ({ "format" }, { "schema" }, { "schema-text" }, { "schema-field" }, { "framing" }) };
static const MillSettingGroup from_field
    = { N_ ("Reading"), WHEN ({ "source-field" }, { "schema-field" }) };
static const MillSettingGroup columns = { N_ ("Columns and Rows") };
static const MillSettingGroup expansions
    = { N_ ("Columns and Rows"), WHEN ({ "fields" }, { "druid-spec" }) };
static const MillSettingGroup faults = { N_ ("Faults") };
static const MillSettingGroup binary_datums
    = { N_ ("Framed Messages"), WHEN ({ "format", ONE_OF ("binary-datum") }, { "source-field" }) };
static const MillSettingGroup framed = { N_ ("Framed Messages"), WHEN ({ "framing" }) };
static const MillSettingGroup confluent
    = { N_ ("Framed Messages"), WHEN ({ "framing", ONE_OF ("confluent") }) };
static const MillSettingGroup registry_url
    = { N_ ("Schema Registry"),
        WHEN ({ "framing", ONE_OF ("confluent", "schema-repo") }, { "druid-spec" }) };
static const MillSettingGroup registry
    = { N_ ("Schema Registry"), WHEN ({ "registry" }, { "druid-spec" }) };

static const MillSetting settings[] = {
  { "format", N_ ("Format"), N_ ("What the data is."), MILL_SETTING_CHOICE, AT (format),
    CHOICES ("avro-file", "alternate-schema", "binary-datum", "json-datum"),
    LABELS (N_ ("Avro file"),
            N_ ("Avro file (use alternate schema)"),
            N_ ("Binary datum"),
            N_ ("JSON datum")) },
  { "datum-style", N_ ("Style of JSON datums"),
    N_ ("Avro’s JSON encoding, or plain JSON with dates and decimals as text and bytes in base64."),
    MILL_SETTING_CHOICE, AT (datum_style), CHOICES ("none", "avro", "plain"),
    LABELS (N_ ("Not stated"), N_ ("Avro’s JSON encoding"), N_ ("Plain JSON")),
    .group = &json_datums },
  { "source", N_ ("Source"), N_ ("The files, folders, globs or URLs to read."), MILL_SETTING_LIST,
    AT (source), MILL_SETTING_INPUT_LOCATION },
  { "source-field", N_ ("Source field"), N_ ("The incoming field that gives the data."),
    MILL_SETTING_TEXT, AT (source_field), MILL_SETTING_FIELD_NAME },
  { "source-field-holds", N_ ("Source field holds"),
    N_ ("Whether that field has the data itself or its location. With `auto`, a String is the location of an Avro file."),
    MILL_SETTING_CHOICE, AT (source_field_holds), CHOICES ("auto", "data", "location"),
    LABELS (N_ ("Automatic"), N_ ("The data itself"), N_ ("A location")) },
  { "schema", N_ ("Schema"),
    N_ ("A schema file: the reader’s for an Avro file or framed messages, the writer’s for datums."),
    MILL_SETTING_TEXT, AT (schema), MILL_SETTING_INPUT_LOCATION },
  { "schema-text", N_ ("Schema text"), N_ ("The schema itself, in the place of a file."),
    MILL_SETTING_TEXT, AT (schema_text), MILL_SETTING_MULTILINE | MILL_SETTING_VERBATIM },
  { "schema-field", N_ ("Schema field"), N_ ("The incoming field that gives the schema."),
    MILL_SETTING_TEXT, AT (schema_field), MILL_SETTING_FIELD_NAME },
  { "schema-field-holds", N_ ("Schema field holds"),
    N_ ("Whether that field has the schema’s text or its location."), MILL_SETTING_CHOICE,
    AT (schema_field_holds), CHOICES ("text", "location"),
    LABELS (N_ ("The schema’s text"), N_ ("A location")) },
  { "schema-imports", N_ ("Further schema files"),
    N_ ("Schema files whose named types the schema uses."), MILL_SETTING_LIST, AT (schema_imports),
    MILL_SETTING_INPUT_LOCATION, .group = &own_schema },
  { "fields", N_ ("Avro fields"),
    N_ ("The columns. With none, every value of a record is in some column."), MILL_SETTING_TABLE,
    AT (layout.fields), MILL_SETTING_SUGGESTED, .columns = field_columns },
  { "where", N_ ("Where"),
    N_ ("Keeps only the rows that meet a condition as in SQL, such as: ship.city = 'Oslo' and total > 100"),
    MILL_SETTING_TEXT, AT (layout.where), MILL_SETTING_VERBATIM, .group = &reading },
  { "pass-through", N_ ("Pass through fields from previous step"),
    N_ ("Puts the incoming fields before the step’s own, on every row."), MILL_SETTING_BOOLEAN,
    G_STRUCT_OFFSET (MillAvroInput, pass_through) },
  { "pass-field", N_ ("Field to pass through"),
    N_ ("Puts this one incoming field before the step’s own, on every row."), MILL_SETTING_TEXT,
    G_STRUCT_OFFSET (MillAvroInput, pass_field), MILL_SETTING_FIELD_NAME | MILL_SETTING_HIDDEN,
    .group = &columns },
  { "allow-missing", N_ ("Allow null values for missing paths or fields"),
    N_ ("A path that the schema lacks gives null, not an error."), MILL_SETTING_BOOLEAN,
    AT (layout.allow_missing) },
  { "lookups", N_ ("Lookup fields"),
    N_ ("Incoming fields whose values fill in the variables of paths."), MILL_SETTING_TABLE,
    AT (lookups), MILL_SETTING_SUGGESTED, .columns = lookup_columns },
  { "drop-empty", N_ ("Drop empty collections"),
    N_ ("An empty array or map under [*] gives no row, not one of nulls."), MILL_SETTING_BOOLEAN,
    AT (drop_empty), .group = &expansions },
  { "siblings", N_ ("Expansions side by side"),
    N_ ("How to combine expansions of which neither holds the other."), MILL_SETTING_CHOICE,
    AT (layout.siblings), CHOICES ("refuse", "cross", "zip"),
    LABELS (N_ ("Refuse them"), N_ ("Every combination"), N_ ("Pairs by position")),
    .group = &expansions },
  { "flatten", N_ ("Flat columns"),
    N_ ("Records give dotted columns, and arrays and maps JSON text, in the place of nested columns."),
    MILL_SETTING_BOOLEAN, AT (layout.flatten), MILL_SETTING_ON_IN_VERSION_1, .group = &columns },
  { "unions-by-type", N_ ("Unions by type"),
    N_ ("A path can name one branch of a union, as in u.int."), MILL_SETTING_BOOLEAN,
    AT (layout.unions_by_type), .group = &columns },
  { "binary-as-string", N_ ("Binary as string"), N_ ("Reads bytes and fixed as UTF-8 text."),
    MILL_SETTING_BOOLEAN, AT (binary_as_string), .group = &columns },
  { "raw-logical-types", N_ ("Raw logical types"),
    N_ ("Gives the number or bytes behind a date, time or decimal."), MILL_SETTING_BOOLEAN,
    AT (raw_logical_types), .group = &columns },
  { "json-style", N_ ("Records as JSON"),
    N_ ("Gives each whole record as JSON text in this style, in the column “json”."),
    MILL_SETTING_CHOICE, AT (layout.json_style), CHOICES ("none", "plain", "avro", "streams"),
    LABELS (N_ ("No"), N_ ("Plain JSON"), N_ ("Avro’s JSON encoding"), N_ ("As IBM Streams")),
    .group = &columns },
  { "on-error", N_ ("Damaged data"), N_ ("What a damaged block or message does to the run."),
    MILL_SETTING_CHOICE, AT (on_error), CHOICES ("fail", "skip"),
    LABELS (N_ ("Fail the run"), N_ ("Skip and report it")), .group = &faults },
  { "field-error", N_ ("Values that do not convert"),
    N_ ("What becomes of such a value. With `auto` the run fails, but text that does not match a date’s mask is null."),
    MILL_SETTING_CHOICE, AT (field_error), CHOICES ("auto", "null", "skip", "fail"),
    LABELS (N_ ("Automatic"), N_ ("Make them null"), N_ ("Skip their rows"), N_ ("Fail the run")),
    .group = &faults },
  { "replace-invalid-utf8", N_ ("Replace bytes that are not UTF-8"),
    N_ ("In a string they become U+FFFD, where else it does not convert."), MILL_SETTING_BOOLEAN,
    AT (replace_invalid_utf8), .group = &faults },
  { "on-missing-field", N_ ("Fields that the data lacks"),
    N_ ("What to do about a schema that lacks a field of the reader’s schema or of the columns."),
    MILL_SETTING_CHOICE, AT (layout.on_missing_field), CHOICES ("accept", "warn", "fail"),
    LABELS (N_ ("Accept"), N_ ("Warn"), N_ ("Fail the run")), .group = &faults },
  { "on-extra-field", N_ ("Fields beyond the expected ones"),
    N_ ("What to do about a schema that has a field which the reader’s schema or the columns lack."),
    MILL_SETTING_CHOICE, AT (layout.on_extra_field), CHOICES ("accept", "warn", "fail"),
    LABELS (N_ ("Accept"), N_ ("Warn"), N_ ("Fail the run")), .group = &faults },
  { "max-field-length", N_ ("Longest value"),
    N_ ("A String or Binary of more bytes counts as a value that does not convert; 0 is any length."),
    MILL_SETTING_INTEGER, AT (max_field_length), .group = &faults },
  { "max-warnings", N_ ("Most warnings"),
    N_ ("Further warnings are only counted; -1 leaves that to the run."), MILL_SETTING_INTEGER,
    AT (max_warnings), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64, .group = &faults },
  { "source-info", N_ ("Source info"),
    N_ ("Adds the columns source_path, block_offset and record_number."), MILL_SETTING_BOOLEAN,
    AT (source_info), .group = &columns },
  { "split", N_ ("Split"),
    N_ ("START:LENGTH; reads only the blocks that belong to this range of bytes."),
    MILL_SETTING_TEXT, AT (split), .group = &avro_files },
  { "share", N_ ("Share"),
    N_ ("K/N; reads the part of the source that falls to copy K of N, counted from 0."),
    MILL_SETTING_TEXT, AT (share), MILL_SETTING_HIDDEN, .group = &reading },
  { "keep-encoding", N_ ("Keep the encoding"),
    N_ ("Where nothing speaks against it, the one column has each record’s bytes, for Avro output to copy."),
    MILL_SETTING_BOOLEAN, AT (keep_encoding), MILL_SETTING_HIDDEN },
  { "columns-from", N_ ("Columns from"),
    N_ ("Avro files whose schemas decide the columns, in the place of the source’s."),
    MILL_SETTING_LIST, AT (columns_from), MILL_SETTING_INPUT_LOCATION | MILL_SETTING_HIDDEN,
    .group = &reading },
  { "table-roots", N_ ("Table roots"),
    N_ ("The folders or globs in which the files of the source were found."), MILL_SETTING_LIST,
    AT (table_roots), MILL_SETTING_INPUT_LOCATION | MILL_SETTING_HIDDEN, .group = &reading },
  { "limit", N_ ("Row limit"), N_ ("Stops after this many rows; -1 is all."), MILL_SETTING_INTEGER,
    AT (limit), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64, .group = &reading },
  { "max-block-size", N_ ("Largest block"),
    N_ ("The most bytes that a block or message may have once it is decompressed."),
    MILL_SETTING_INTEGER, AT (max_block_size), .initial = "1073741824", .minimum = 1,
    .maximum = MILL_LIMIT_BLOCK_BYTES_CEILING, .group = &reading },
  { "allow-remote", N_ ("Remote locations from fields"),
    N_ ("A location that comes from an incoming field may be a URL."), MILL_SETTING_BOOLEAN,
    AT (allow_remote), .group = &from_field },
  { "framing", N_ ("Framing"), N_ ("What stands before each binary datum and names its schema."),
    MILL_SETTING_CHOICE, AT (framing),
    CHOICES ("none", "confluent", "single-object", "druid-inline", "schema-repo"),
    LABELS (N_ ("None"),
            N_ ("Confluent"),
            N_ ("Single-object encoding"),
            N_ ("Druid’s inline schemas"),
            N_ ("Schema-repo")),
    .group = &binary_datums },
  { "schema-id-field", N_ ("Schema id field"),
    N_ ("The incoming field with Confluent’s header __value_schema_id or __key_schema_id."),
    MILL_SETTING_TEXT, AT (schema_id_field), MILL_SETTING_FIELD_NAME, .group = &confluent },
  { "writer-schemas", N_ ("Writers’ schema files"),
    N_ ("Files or folders with the schemas of framed messages; 12.avsc has the id 12."),
    MILL_SETTING_LIST, AT (writer_schemas), MILL_SETTING_INPUT_LOCATION, .group = &framed },
  { "schema-ids", N_ ("Writers’ schemas"), N_ ("The schemas of framed messages, by id."),
    MILL_SETTING_TABLE, AT (schema_ids), .columns = id_columns, .group = &framed },
  { "registry", N_ ("Schema registry"),
    N_ ("The schema registry’s URL, or several with commas between them."), MILL_SETTING_TEXT,
    AT (registry.urls), .group = &registry_url },
  { "registry-subject", N_ ("Subject"),
    N_ ("The subject of the messages, whose versions give the columns. It may name a context."),
    MILL_SETTING_TEXT, AT (registry.subject), .group = &registry },
  { "registry-credentials", N_ ("Registry credentials"),
    N_ ("USER:PASSWORD for basic authentication."), MILL_SETTING_TEXT, AT (registry.credentials),
    MILL_SETTING_SECRET, .group = &registry },
  { "registry-token", N_ ("Registry token"), N_ ("A bearer token."), MILL_SETTING_TEXT,
    AT (registry.token), MILL_SETTING_SECRET, .group = &registry },
  { "registry-headers", N_ ("Further headers"),
    N_ ("NAME: VALUE, to send with each request to the registry."), MILL_SETTING_LIST,
    AT (registry.headers),
    .secret_lines = (const char *const[]){ "*auth*", "*cookie*", "*key*", "*password*", "*secret*",
                                           "*token*", NULL },
    .group = &registry },
  { "registry-ca", N_ ("Registry certificates"),
    N_ ("A PEM file of certificates to trust in the place of the system’s."), MILL_SETTING_TEXT,
    AT (registry.ca_file), MILL_SETTING_INPUT_LOCATION, .group = &registry },
  { "registry-timeout", N_ ("Registry time-out"),
    N_ ("How many milliseconds to wait for an answer."), MILL_SETTING_INTEGER,
    AT (registry.timeout_ms), .initial = "60000", .minimum = 1, .maximum = 3600000,
    .group = &registry },
  { "registry-retries", N_ ("Registry retries"),
    N_ ("How often to ask again while the registry is down or busy."), MILL_SETTING_INTEGER,
    AT (registry.n_retries), .initial = "3", .maximum = 1000000, .group = &registry },
  { "registry-retry-wait", N_ ("Wait before a retry"),
    N_ ("The most milliseconds to wait before the first retry. It doubles for each further one."),
    MILL_SETTING_INTEGER, AT (registry.retry_wait_ms), .initial = "1000", .maximum = 3600000,
    .group = &registry },
  { "druid-spec", N_ ("Druid spec"),
    N_ ("A file with Druid’s inputFormat or ingestion spec, which sets up the format and the fields."),
    MILL_SETTING_TEXT, G_STRUCT_OFFSET (MillAvroInput, druid_spec), MILL_SETTING_INPUT_LOCATION,
    .group = &reading },
  { "pdi", N_ ("Behave as PDI"), N_ ("Keeps the quirks of Pentaho’s current or legacy step."),
    MILL_SETTING_CHOICE, G_STRUCT_OFFSET (MillAvroInput, pdi), MILL_SETTING_HIDDEN,
    CHOICES ("none", "current", "legacy"),
    LABELS (N_ ("No"), N_ ("The current step"), N_ ("The legacy step")), .group = &reading },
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
