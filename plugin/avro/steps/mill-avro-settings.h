#pragma once

#include "mill-avro-decoder.h"
#include "mill-avro-from-json.h"
#include "mill-avro-registry.h"

G_BEGIN_DECLS

/* The settings of Avro Input. mill-avro-input-settings.c declares and explains each. */

typedef enum
{
  MILL_AVRO_FORMAT_FILE,
  MILL_AVRO_FORMAT_ALTERNATE_SCHEMA,
  MILL_AVRO_FORMAT_BINARY_DATUM,
  MILL_AVRO_FORMAT_JSON_DATUM,
} MillAvroFormat;

typedef enum
{
  MILL_AVRO_HOLDS_ITSELF,
  MILL_AVRO_HOLDS_LOCATION,
} MillAvroHolds;

typedef enum
{
  MILL_AVRO_ON_ERROR_FAIL,
  MILL_AVRO_ON_ERROR_SKIP,
} MillAvroOnError;

typedef enum
{
  MILL_AVRO_PDI_NONE,
  MILL_AVRO_PDI_CURRENT,
  MILL_AVRO_PDI_LEGACY,
} MillAvroPdi;

typedef enum
{
  MILL_AVRO_FIELD_ACCEPT,
  MILL_AVRO_FIELD_WARN,
  MILL_AVRO_FIELD_FAIL,
} MillAvroFieldAction;

/* Which of the root's fields get a column beside those of the field table, as in Druid. */
typedef enum
{
  MILL_AVRO_DISCOVER_NONE,
  MILL_AVRO_DISCOVER_SIMPLE,
  MILL_AVRO_DISCOVER_ALL,
} MillAvroDiscovery;

typedef struct
{
  MillAvroFormat format;
  MillAvroDatumStyle datum_style;
  GStrv source;
  char *source_field;
  MillAvroHolds source_field_holds;
  char *schema;
  char *schema_text;
  char *schema_field;
  MillAvroHolds schema_field_holds;
  GStrv schema_imports;
  MillAvroFraming framing;
  char *schema_id_field;
  GStrv writer_schemas;
  MillTable *schema_ids;
  MillAvroRegistrySettings registry;
  MillTable *fields;
  gboolean pass_through;
  gboolean allow_missing;
  MillTable *lookups;
  gboolean drop_empty;
  MillAvroSiblings siblings;
  gboolean unions_by_type;
  gboolean binary_as_string;
  gboolean raw_logical_types;
  MillAvroStyle json_style;
  /* No setting: the name of that column, which belongs to whoever sets it. */
  const char *json_name;
  MillAvroOnError on_error;
  MillAvroFieldError field_error;
  gboolean replace_invalid_utf8;
  MillAvroFieldAction on_missing_field;
  MillAvroFieldAction on_extra_field;
  gint64 max_field_length;
  gint64 max_warnings;
  char *druid_spec;
  /* No setting: the spec says so. */
  MillAvroDiscovery discovery;
  gboolean source_info;
  char *split;
  GStrv columns_from;
  gint64 limit;
  gint64 max_block_size;
  gboolean allow_remote;
  MillAvroPdi pdi;
} MillAvroSettings;

G_END_DECLS
