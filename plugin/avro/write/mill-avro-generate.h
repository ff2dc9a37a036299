#pragma once

#include "rowmill-avro.h"

G_BEGIN_DECLS

/* Makes a schema for columns. */

/* The types that a user can ask for, ended by NULL. */
extern const char *const mill_avro_field_request_types[];

/* What the field for one column shall be. */
typedef struct
{
  const MillField *field;
  /* One of the types above, or NULL for the one that holds every value of @field. */
  const char *type;
  /* Of a `decimal`. With a precision of 0, both are those of @field. */
  int precision;
  int scale;
  gboolean is_required;
  /* The field that the column remembers, which then decides; or NULL. */
  const char *remembered;
} MillAvroFieldRequest;

char *mill_avro_dup_valid_name (const char *name);

gboolean mill_avro_check_record_name (const char *record_name, GError **error);

/* Returns JSON text. @doc may be empty. Errors are MILL_ERROR_SETTINGS. */
char *mill_avro_generate (const MillAvroFieldRequest *requests,
                          guint n_requests,
                          const char *record_name,
                          const char *doc,
                          MillAvroGenerateFlags flags,
                          GError **error);

/* Whether the column @name is the `offsetSecs` of a DataRush timestamp; then returns the name of
 * that timestamp's column. */
char *mill_avro_dup_offset_owner (const char *name);

G_END_DECLS
