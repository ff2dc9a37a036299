#pragma once

#include "mill-avro-decoder.h"
#include "mill-avro-from-json.h"
#include "mill-avro-layout-options.h"
#include "mill-avro-registry.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_AVRO_FORMAT_FILE,
  MILL_AVRO_FORMAT_ALTERNATE_SCHEMA,
  MILL_AVRO_FORMAT_BINARY_DATUM,
  MILL_AVRO_FORMAT_JSON_DATUM,
} MillAvroFormat;

typedef enum
{
  MILL_AVRO_FIELD_AUTO,
  MILL_AVRO_FIELD_HAS_DATA,
  MILL_AVRO_FIELD_HAS_LOCATION,
} MillAvroSourceField;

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

/* What a reader does. It does not change once the reader has it. */
typedef struct
{
  MillAvroLayoutOptions layout;

  /* These are settings of Avro Input, which explains each. */
  MillAvroFormat format;
  MillAvroDatumStyle datum_style;
  GStrv source;
  char *source_field;
  MillAvroSourceField source_field_holds;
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
  MillTable *lookups;
  gboolean drop_empty;
  gboolean binary_as_string;
  gboolean raw_logical_types;
  MillAvroOnError on_error;
  MillAvroFieldError field_error;
  gboolean replace_invalid_utf8;
  gint64 max_field_length;
  gint64 max_warnings;
  gboolean source_info;
  gboolean keep_encoding;
  char *split;
  char *share;
  GStrv columns_from;
  GStrv table_roots;
  gint64 limit;
  gint64 max_block_size;
  gboolean allow_remote;

  /* @schema stands in where @schema_field is empty or names no schema. */
  gboolean has_fallback_schema;
  /* The files of @source are read for the first incoming row alone. */
  gboolean reads_files_once;
  /* A file of datums that starts like a container is read as one. */
  gboolean detects_containers;
  /* A long that no double holds becomes the nearest Number. */
  gboolean rounds_integers;

  /*< private >*/
  GPtrArray *texts;
  GPtrArray *tables;
} MillAvroOptions;

/* A copy of @settings that borrows its texts and tables; or with NULL, the defaults. */
MillAvroOptions *mill_avro_options_new (const MillAvroOptions *settings);
void mill_avro_options_free (MillAvroOptions *options);

/* For those who change the copy. The results last as long as it does; the second takes @table. */
char *mill_avro_options_keep_text (MillAvroOptions *options, const char *text);
MillTable *mill_avro_options_keep_table (MillAvroOptions *options, MillTable *table);

/* Whether they agree with each other, and with whether a hop brings rows. */
gboolean
mill_avro_options_check (const MillAvroOptions *options, gboolean has_input, GError **error);

/* The first part of that check: whether they name one source. */
gboolean mill_avro_options_check_source (const MillAvroOptions *options, GError **error);

static inline gboolean
mill_avro_options_reads_containers (const MillAvroOptions *options)
{
  return options->format <= MILL_AVRO_FORMAT_ALTERNATE_SCHEMA && !options->framing;
}

MillAvroParseFlags mill_avro_options_get_parse_flags (const MillAvroOptions *options);

/* These return FALSE if the setting is empty or wrong. */
gboolean
mill_avro_options_get_split (const MillAvroOptions *options, gint64 *start, gint64 *length);
gboolean
mill_avro_options_get_share (const MillAvroOptions *options, gint64 *copy, gint64 *n_copies);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroOptions, mill_avro_options_free)

G_END_DECLS
