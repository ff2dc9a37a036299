#include "config.h"

#include "mill-kafka-rows.h"

#include <glib/gi18n-lib.h>

#include "mill-kafka-client.h"
#include "mill-message.h"
#include "mill-row-place.h"
#include "mill-utf8.h"

enum
{
  KEY,
  VALUE,
  TOPIC,
  PARTITION,
  OFFSET,
  TIMESTAMP,
  FIRST_HEADER
};

static void
add_bytes_field (MillLayout *layout, const char *name, gboolean is_text)
{
  mill_layout_add (layout,
                   mill_field_new (name, is_text ? MILL_STORAGE_UTF8 : MILL_STORAGE_BINARY));
}

static void
add_place_field (MillLayout *layout, const char *name, MillStorage storage)
{
  MillField *field = mill_field_new (name, storage);

  mill_field_mark_as_place (field, name);
  mill_layout_add (layout, field);
}

MillLayout *
mill_kafka_layout_new (const MillKafkaSettings *settings, gboolean is_raw)
{
  MillLayout *layout = mill_layout_new ();

  add_bytes_field (layout, "key", !is_raw && settings->key_type == MILL_KAFKA_STRING);
  add_bytes_field (layout, "value", !is_raw && settings->value_type == MILL_KAFKA_STRING);
  add_place_field (layout, "topic", MILL_STORAGE_UTF8);
  add_place_field (layout, "partition", MILL_STORAGE_INT32);
  add_place_field (layout, "offset", MILL_STORAGE_INT64);
  mill_layout_add (layout, mill_field_new ("timestamp", MILL_STORAGE_TIMESTAMP_MILLIS));
  for (guint i = 0; i < mill_table_get_n_lines (settings->headers); i++)
    {
      const char *name = mill_table_get (settings->headers, i, "name");

      add_bytes_field (
          layout, *name ? name : mill_table_get (settings->headers, i, "header"),
          !is_raw && g_str_equal (mill_table_get (settings->headers, i, "type"), "String"));
    }
  if (*settings->tombstone_field)
    mill_layout_add (layout, mill_field_new (settings->tombstone_field, MILL_STORAGE_BOOLEAN));
  return layout;
}

typedef struct
{
  /* NULL for a null, which is not the same as no bytes. */
  const void *data;
  size_t size_bytes;
} Bytes;

typedef struct
{
  const MillKafkaSettings *settings;
  const rd_kafka_message_t *message;
  rd_kafka_headers_t *headers;
  /* The column after the headers. */
  guint end;
} Row;

/* The key, the value or a header. For another column, a null. */
static Bytes
get_bytes (const Row *row, guint column)
{
  Bytes bytes = { 0 };

  if (column == KEY)
    return (Bytes){ row->message->key, row->message->key_len };
  if (column == VALUE)
    return (Bytes){ row->message->payload, row->message->len };
  if (column >= FIRST_HEADER && row->headers)
    rd_kafka_header_get_last (
        row->headers, mill_table_get (row->settings->headers, column - FIRST_HEADER, "header"),
        &bytes.data, &bytes.size_bytes);
  return bytes;
}

static void
append_bytes (MillColumn *column, Bytes bytes, gboolean repairs)
{
  g_auto (MillBuffer) repaired = { 0 };

  if (!bytes.data)
    mill_column_append_nulls (column, 1);
  else if (!repairs || column->storage == MILL_STORAGE_BINARY)
    mill_column_append_bytes (column, bytes.data, bytes.size_bytes);
  else
    {
      mill_utf8_append_repaired (&repaired, bytes.data, bytes.size_bytes);
      mill_column_append_bytes (column, repaired.data, repaired.size_bytes);
    }
}

static void
append_row (MillBatch *batch, const Row *row, gboolean repairs)
{
  const rd_kafka_message_t *message = row->message;
  const char *topic = rd_kafka_topic_name (message->rkt);
  const gint64 timestamp = rd_kafka_message_timestamp (message, NULL);

  append_bytes (batch->columns[KEY], get_bytes (row, KEY), repairs);
  append_bytes (batch->columns[VALUE], get_bytes (row, VALUE), repairs);
  mill_column_append_bytes (batch->columns[TOPIC], topic, strlen (topic));
  mill_column_append_integer (batch->columns[PARTITION], message->partition);
  mill_column_append_integer (batch->columns[OFFSET], message->offset);
  if (timestamp == -1)
    mill_column_append_nulls (batch->columns[TIMESTAMP], 1);
  else
    mill_column_append_integer (batch->columns[TIMESTAMP], timestamp);
  for (guint i = FIRST_HEADER; i < row->end; i++)
    append_bytes (batch->columns[i], get_bytes (row, i), repairs);
  if (*row->settings->tombstone_field)
    mill_column_append_boolean (batch->columns[row->end], !message->payload);
  batch->n_rows++;
}

static char *
describe_fault (const rd_kafka_message_t *message, const char *fault)
{
  g_autofree char *partition
      = mill_kafka_describe_partition (rd_kafka_topic_name (message->rkt), message->partition);
  g_autofree char *place
      = g_strdup_printf (_ ("%s, offset %lld"), partition, (long long) message->offset);

  return g_strconcat (place, ": ", fault, NULL);
}

static gboolean
reject (MillStep *step, const Row *row, const char *column, const char *fault, GError **error)
{
  g_autofree char *reason = describe_fault (row->message, fault);

  if (!mill_step_has_error_hop (step))
    {
      g_set_error_literal (error, MILL_ERROR, MILL_ERROR_DATA, reason);
      return FALSE;
    }

  g_autoptr (MillLayout) layout = mill_kafka_layout_new (row->settings, TRUE);
  g_autoptr (MillBatch) raw = mill_batch_new (layout);

  append_row (raw, row, FALSE);
  return mill_step_reject (step, raw, 0, column, reason, error);
}

static gboolean
reject_text (MillStep *step, const Row *row, const char *column, GError **error)
{
  g_autofree char *name = mill_message_quote (column, -1);
  g_autofree char *fault = g_strdup_printf (
      _ ("%s is not UTF-8; give it the type Binary, or set replace-invalid-utf8"), name);

  return reject (step, row, column, fault, error);
}

gboolean
mill_kafka_append_row (MillStep *step,
                       const MillKafkaSettings *settings,
                       MillBatch *batch,
                       const rd_kafka_message_t *message,
                       GError **error)
{
  Row row = { settings, message, NULL, batch->n_columns - (*settings->tombstone_field != '\0') };
  const rd_kafka_resp_err_t code = row.end > FIRST_HEADER
                                       ? rd_kafka_message_headers (message, &row.headers)
                                       : RD_KAFKA_RESP_ERR_NO_ERROR;
  gboolean repairs = FALSE;

  if (code && code != RD_KAFKA_RESP_ERR__NOENT)
    return reject (step, &row, NULL, rd_kafka_err2str (code), error);
  for (guint i = 0; i < row.end; i++)
    {
      const Bytes text
          = batch->columns[i]->storage == MILL_STORAGE_UTF8 ? get_bytes (&row, i) : (Bytes){ 0 };

      if (!text.data || mill_utf8_is_valid (text.data, text.size_bytes))
        continue;

      const char *name = mill_layout_get_field (batch->layout, i)->name;
      g_autofree char *example = mill_message_quote (text.data, (gssize) text.size_bytes);

      if (!settings->replace_invalid_utf8)
        return reject_text (step, &row, name, error);
      mill_step_count_faults (step, name, MILL_FAULT_NOT_UTF8, 1, example);
      repairs = TRUE;
    }
  append_row (batch, &row, repairs);
  return TRUE;
}
