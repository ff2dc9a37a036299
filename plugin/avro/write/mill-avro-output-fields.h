#pragma once

#include "mill-avro-generate.h"
#include "mill-batch.h"
#include "mill-setting.h"

G_BEGIN_DECLS

/* Avro Output's table of fields: which columns are written, and as what. */

extern const MillSetting mill_avro_output_field_columns[];

typedef struct
{
  /* The columns under the names that they are written with, and a request for each. */
  MillLayout *layout;
  MillAvroFieldRequest *requests;

  /*< private >*/
  /* The MillMember of each line of the table. */
  GPtrArray *members;
  /* For each, NULL or a column of the one value that replaces its nulls. */
  GPtrArray *fillers;
} MillAvroOutputFields;

/* An empty @table stands for every column of @input. Errors are MILL_ERROR_SETTINGS. */
MillAvroOutputFields *mill_avro_output_fields_new (const MillTable *table,
                                                   const MillLayout *input,
                                                   gboolean has_schema,
                                                   GTimeZone *zone,
                                                   GError **error);
void mill_avro_output_fields_free (MillAvroOutputFields *fields);

/* The rows of @input in the layout of @fields. */
MillBatch *mill_avro_output_fields_select (const MillAvroOutputFields *fields,
                                           const MillBatch *input);

/* The name that one of the columns has in @input. */
char *mill_avro_output_fields_dup_source_name (const MillAvroOutputFields *fields,
                                               const MillLayout *input,
                                               guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroOutputFields, mill_avro_output_fields_free)

G_END_DECLS
