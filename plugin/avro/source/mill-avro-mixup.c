/* Notices a field that holds locations but is read as data, or the reverse. This only words advice:
 * what is read never depends on it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-mixup.h"

#define MAX_LOCATION_BYTES 4096

typedef enum
{
  SEEMS_UNCLEAR,
  SEEMS_LOCATION,
  SEEMS_DATA,
} Appearance;

static Appearance
judge_value (const guint8 *bytes, gsize size_bytes)
{
  g_autofree char *text = g_strndup ((const char *) bytes, MIN (size_bytes, MAX_LOCATION_BYTES));

  /* Binary, or JSON. */
  if (strlen (text) != size_bytes || !g_utf8_validate (text, -1, NULL)
      || g_regex_match_simple ("[\\x01-\\x1f]|^ *[{[\"].*\"", text, 0, 0))
    return SEEMS_DATA;
  return g_regex_match_simple ("^[^{[\"].*(/|\\.[A-Za-z]\\w*$)|^/", text, 0, 0) ? SEEMS_LOCATION
                                                                                : SEEMS_UNCLEAR;
}

static Appearance
judge_column (const MillBatch *batch, const MillMember *column)
{
  for (gsize row = 0; column && row < batch->n_rows; row++)
    {
      gsize size_bytes;
      const guint8 *bytes
          = mill_column_get_bytes (mill_member_get_column (column, batch), row, &size_bytes);

      if (size_bytes > 0)
        return judge_value (bytes, size_bytes);
    }
  return SEEMS_UNCLEAR;
}

const char *
mill_avro_source_find_mixup (const MillAvroSource *source, const MillBatch *batch)
{
  const Appearance schema = judge_column (batch, source->schema_column);
  const Appearance data = judge_column (batch, source->data_column);
  const gboolean takes_text = source->options->schema_field_holds == MILL_AVRO_HOLDS_ITSELF;

  if (schema == SEEMS_LOCATION && takes_text)
    return _ (
        "the schema field seems to hold locations; if so, set schema-field-holds to `location`");
  if (schema == SEEMS_DATA && !takes_text)
    return _ (
        "the schema field seems to hold the schema itself; if so, set schema-field-holds to `text`");
  if (data == SEEMS_LOCATION && !source->has_locations)
    return _ (
        "the source field seems to hold locations; if so, set source-field-holds to `location`");
  if (data == SEEMS_DATA && source->has_locations)
    return _ (
        "the source field seems to hold the data itself; if so, set source-field-holds to `data`");
  return NULL;
}
