#include "config.h"

#include "mill-avro-output-schema.h"

#include "mill-avro-container.h"
#include "mill-avro-remember.h"
#include "mill-avro-schema-text.h"
#include "mill-avro-validate.h"
#include "mill-fail.h"
#include "mill-json-document.h"
#include "mill-limits.h"
#include "mill-location.h"

#define DEFAULT_RECORD_NAME "Row"

void
mill_avro_output_schema_clear (MillAvroOutputSchema *self)
{
  g_clear_pointer (&self->binding, mill_avro_binding_free);
  g_clear_pointer (&self->schema, mill_avro_schema_unref);
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->metadata, g_ptr_array_unref);
}

static gboolean
parse (MillAvroOutputSchema *self, const MillAvroSchemaText *text, GError **error)
{
  g_autoptr (GError) fault = NULL;

  g_clear_pointer (&self->schema, mill_avro_schema_unref);
  self->schema = mill_avro_schema_parse (text, NULL, 0, 0, &fault);
  return self->schema || mill_fail (error, "%s", fault->message);
}

/* The text goes into the header with no comments or byte order mark, which other readers refuse. */
static gboolean
use_supplied (MillAvroOutputSchema *self, const MillAvroSchemaText *text, GError **error)
{
  g_auto (MillBuffer) standard = { 0 };

  if (!parse (self, text, error) || !mill_avro_validate (self->schema, text->name, FALSE, error))
    return FALSE;
  mill_json_write (self->schema->json, 0, &standard);
  self->text = g_strndup ((const char *) standard.data, standard.size_bytes);
  return TRUE;
}

/* A schema that came with data stays as it is if Java opens such a file, and else is mended. */
static gboolean
use_inherited (MillAvroOutputSchema *self, const MillAvroSchemaText *text, GError **error)
{
  g_auto (MillJsonReader) reader = { .refuses_comments = TRUE };

  if (!parse (self, text, error))
    return FALSE;
  g_free (self->text);
  self->text = text->text[0] != '\xef'
                       && mill_json_read_whole (&reader, text->text, text->size_bytes, NULL)
                       && mill_avro_validate (self->schema, text->name, TRUE, NULL)
                   ? g_strndup (text->text, text->size_bytes)
                   : NULL;
  if (self->text)
    return TRUE;

  self->text = mill_avro_type_to_text (self->schema->root, MILL_LIMIT_SCHEMA_BYTES);
  return (!self->text
          || parse (self, &(MillAvroSchemaText){ text->name, self->text, strlen (self->text) },
                    error))
         && mill_avro_validate (self->schema, text->name, TRUE, error)
         && (self->text || use_supplied (self, text, error));
}

static gboolean
use_own_text (MillAvroOutputSchema *self, const char *text, GError **error)
{
  return use_inherited (self, &(MillAvroSchemaText){ "schema", text, strlen (text) }, error);
}

static gboolean
use_file (MillAvroOutputSchema *self,
          const char *location,
          GCancellable *cancellable,
          GError **error)
{
  gboolean is_header = FALSE;
  g_autoptr (GBytes) bytes = mill_avro_load_schema_text (location, &is_header, cancellable, error);
  g_autofree char *name = mill_location_dup_display_name (location);
  MillAvroSchemaText text = { name };

  if (!bytes)
    return FALSE;
  text.text = g_bytes_get_size (bytes) > 0 ? g_bytes_get_data (bytes, &text.size_bytes) : "";
  return (is_header ? use_inherited : use_supplied) (self, &text, error);
}

static gboolean
bind_columns (MillAvroOutputSchema *self,
              const MillAvroOutputFields *fields,
              MillAvroSchemaOrigin origin,
              const MillAvroEncodeOptions *options,
              GError **error)
{
  self->binding
      = mill_avro_binding_new (self->schema->root, fields->layout, origin, options, error);
  return self->binding != NULL;
}

/* Whether the settings leave the type of a column to what it remembers. */
static gboolean
may_recall (const MillAvroSchemaSettings *settings, const MillAvroFieldRequest *request)
{
  return !request->type && !request->is_required
         && !(settings->flags & MILL_AVRO_GENERATE_DATARUSH);
}

static const char *
recall_root (const MillAvroSchemaSettings *settings, const MillAvroOutputFields *fields)
{
  for (guint i = 0; i < mill_layout_get_n_fields (fields->layout); i++)
    if (!may_recall (settings, &fields->requests[i]))
      return NULL;
  return *settings->record_name || *settings->doc ? NULL : mill_avro_recall_root (fields->layout);
}

/* A record of the columns. With @recalls, those that remember their field have that. */
static gboolean
generate (MillAvroOutputSchema *self,
          const MillAvroSchemaSettings *settings,
          const MillAvroOutputFields *fields,
          gboolean recalls,
          GError **error)
{
  const guint n_columns = mill_layout_get_n_fields (fields->layout);
  g_autofree MillAvroFieldRequest *requests
      = g_memdup2 (fields->requests, n_columns * sizeof *requests);
  const char *name = *settings->record_name ? settings->record_name : NULL;

  for (guint i = 0; recalls && i < n_columns; i++)
    {
      const char *own_name = mill_avro_recall_record_name (requests[i].field);

      if (may_recall (settings, &requests[i]))
        requests[i].remembered = mill_avro_recall_field (requests[i].field);
      if (!name && own_name && mill_avro_check_record_name (own_name, NULL))
        name = own_name;
    }

  g_autofree char *text
      = mill_avro_generate (requests, n_columns, name ? name : DEFAULT_RECORD_NAME, settings->doc,
                            settings->flags, error);

  return text && use_own_text (self, text, error);
}

static gboolean
remembers_a_field (const MillLayout *layout)
{
  for (guint i = 0; i < mill_layout_get_n_fields (layout); i++)
    if (mill_avro_recall_field (mill_layout_get_field (layout, i)))
      return TRUE;
  return FALSE;
}

gboolean
mill_avro_output_schema_init (MillAvroOutputSchema *self,
                              const MillAvroSchemaSettings *settings,
                              const MillAvroOutputFields *fields,
                              const MillAvroEncodeOptions *options,
                              GCancellable *cancellable,
                              GError **error)
{
  const MillAvroSchemaText supplied = { "schema-text", settings->text, strlen (settings->text) };
  const char *text;

  self->metadata = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  if (*settings->location || *settings->text)
    return (*settings->text ? use_supplied (self, &supplied, error)
                            : use_file (self, settings->location, cancellable, error))
           && bind_columns (self, fields, MILL_AVRO_SCHEMA_SUPPLIED, options, error);
  if ((text = mill_avro_recall_datums (fields->layout, self->metadata)))
    return use_own_text (self, text, error);
  if ((text = recall_root (settings, fields)))
    return use_own_text (self, text, error)
           && bind_columns (self, fields, MILL_AVRO_SCHEMA_REMEMBERED, options, error);

  const gboolean recalls = remembers_a_field (fields->layout);

  return generate (self, settings, fields, recalls, error)
         && bind_columns (self, fields,
                          recalls ? MILL_AVRO_SCHEMA_REMEMBERED : MILL_AVRO_SCHEMA_GENERATED,
                          options, error);
}
