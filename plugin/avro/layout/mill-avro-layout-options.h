#pragma once

#include "mill-avro-print.h"
#include "mill-avro-projection.h"
#include "mill-avro-resolve.h"
#include "mill-table.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_AVRO_FIELD_ACCEPT,
  MILL_AVRO_FIELD_WARN,
  MILL_AVRO_FIELD_FAIL,
} MillAvroFieldAction;

/* Which of the root's fields get a column beside those of the field table. */
typedef enum
{
  MILL_AVRO_DISCOVER_NONE,
  MILL_AVRO_DISCOVER_SIMPLE,
  MILL_AVRO_DISCOVER_ALL,
} MillAvroDiscovery;

/* What decides the columns and the plans. */
typedef struct
{
  /* These are settings of Avro Input, which explains each. */
  MillTable *fields;
  char *where;
  gboolean allow_missing;
  MillAvroSiblings siblings;
  gboolean unions_by_type;
  gboolean flatten;
  MillAvroStyle json_style;
  MillAvroFieldAction on_missing_field;
  MillAvroFieldAction on_extra_field;

  /* The name of the one column under @json_style. */
  const char *json_name;
  MillAvroDiscovery discovery;
  /* A field that a file lacks is null even if another file has a default for it. */
  gboolean ignores_defaults;
  /* The Type Date is a Timestamp, unless the value counts days. */
  gboolean dates_have_time;
  /* A Type that a value's own never converts to fails value by value, not before the run. */
  gboolean allows_any_type;
  MillAvroPathFlags path_flags;
  MillAvroResolveFlags resolve_flags;
} MillAvroLayoutOptions;

G_END_DECLS
