#include "config.h"

#include "mill-kafka-start.h"

#include <glib/gi18n-lib.h>

#include "mill-convert.h"
#include "mill-fail.h"
#include "mill-kafka-requests.h"
#include "mill-location.h"
#include "mill-message.h"

static gboolean
parse_time (const char *text, GTimeZone *zone, gint64 *time_ms)
{
  g_autoptr (MillField) from = mill_field_new ("start", MILL_STORAGE_UTF8);
  g_autoptr (MillField) to = mill_field_new ("start", MILL_STORAGE_TIMESTAMP_MILLIS);
  g_autoptr (MillConverter) converter = mill_converter_new (from, to, zone, NULL);
  g_autoptr (MillColumn) texts = mill_column_new (from->storage);
  g_autoptr (MillColumn) times = mill_column_new (to->storage);
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));

  mill_column_append_bytes (texts, text, strlen (text));
  mill_converter_append (converter, texts, times, failed);
  *time_ms = mill_column_get_integer (times, 0);
  return !mill_column_is_null (times, 0);
}

gboolean
mill_kafka_start_parse (MillKafkaStart *start, const char *text, GTimeZone *zone, GError **error)
{
  g_autofree char *word = g_strstrip (g_ascii_strdown (text, -1));
  gint64 value;

  if (!*word || g_str_equal (word, "earliest"))
    *start = (MillKafkaStart){ MILL_KAFKA_START_EARLIEST };
  else if (g_str_equal (word, "latest"))
    *start = (MillKafkaStart){ MILL_KAFKA_START_LAST, 0 };
  else if (g_ascii_string_to_signed (word, 10, -G_MAXINT64, G_MAXINT64, &value, NULL))
    *start = (MillKafkaStart){ *word == '-' ? MILL_KAFKA_START_LAST : MILL_KAFKA_START_OFFSET,
                               ABS (value) };
  else if (parse_time (text, zone, &value))
    *start
        = (MillKafkaStart){ value > 0 ? MILL_KAFKA_START_TIME : MILL_KAFKA_START_EARLIEST, value };
  else
    return mill_fail_quoting (
        error,
        _ ("start: %s is not earliest, latest, an offset, -N for the last N, or a time such as 2024-05-01 09:00:00"),
        text);
  return TRUE;
}

/* Returns -1 for a text that is no partition's number. */
static int
parse_partition (const char *text)
{
  g_autofree char *digits = g_strstrip (g_strdup (text));
  guint64 id;

  return g_ascii_string_to_unsigned (digits, 10, 0, G_MAXINT32, &id, NULL) ? (int) id : -1;
}

gboolean
mill_kafka_check_partitions (const MillKafkaSettings *settings, GError **error)
{
  for (GStrv text = settings->partitions; *text; text++)
    if (parse_partition (*text) < 0)
      return mill_fail_quoting (error, _ ("partitions: %s is not the number of a partition"),
                                *text);
  return !*settings->partitions || !*settings->group
         || mill_fail (error, _ ("a group shares out the partitions itself, so name none with it"));
}

MillKafkaList *
mill_kafka_choose_partitions (const MillKafkaSettings *settings,
                              const char *topic,
                              int first,
                              int n_partitions,
                              GError **error)
{
  g_autoptr (MillKafkaList) list = rd_kafka_topic_partition_list_new (n_partitions);
  g_autofree char *escaped = mill_message_escape (topic, -1);

  if (!*settings->partitions)
    rd_kafka_topic_partition_list_add_range (list, topic, first, n_partitions - 1);
  for (GStrv text = settings->partitions; *text; text++)
    {
      const int id = parse_partition (*text);

      if (id >= n_partitions)
        {
          mill_fail (error, _ ("topic %s has no partition %d; its last is %d"), escaped, id,
                     n_partitions - 1);
          return NULL;
        }
      if (id >= first && !rd_kafka_topic_partition_list_find (list, topic, id))
        rd_kafka_topic_partition_list_add (list, topic, id);
    }
  return g_steal_pointer (&list);
}

gboolean
mill_kafka_start_locate (MillKafkaClient *client,
                         const MillKafkaStart *start,
                         MillKafkaList *list,
                         GError **error)
{
  g_autoptr (MillKafkaList) found = mill_kafka_find_offsets (
      client, list, start->kind == MILL_KAFKA_START_TIME ? start->value : RD_KAFKA_OFFSET_BEGINNING,
      error);
  gboolean is_reached = FALSE;

  /* A partition that is shorter than others has nothing from the offset on. If all are, it is a
   * gap. */
  for (int i = 0; i < list->cnt; i++)
    is_reached |= list->elems[i].offset >= start->value;
  for (int i = 0; found && i < list->cnt; i++)
    {
      int64_t *offset = &list->elems[i].offset;

      if (start->kind == MILL_KAFKA_START_OFFSET)
        *offset = is_reached ? MIN (*offset, start->value) : start->value;
      else if (start->kind == MILL_KAFKA_START_LAST)
        *offset = MAX (*offset - start->value, found->elems[i].offset);
      else if (found->elems[i].offset >= 0)
        *offset = found->elems[i].offset;
    }
  return found != NULL;
}

/* A consumer's partitions seem to end where the first open transaction begins. Only for an offset
 * beyond that does it take a second connection to learn the true ends. */
static MillKafkaList *
find_ends (MillKafkaClient *client, const MillKafkaList *list, GError **error)
{
  g_autoptr (MillKafkaList) ends
      = mill_kafka_find_offsets (client, list, RD_KAFKA_OFFSET_END, error);

  for (int i = 0; ends && i < list->cnt; i++)
    if (list->elems[i].offset > ends->elems[i].offset)
      {
        g_autoptr (MillKafkaClient) other = mill_kafka_client_connect_uncommitted (client, error);

        return other ? mill_kafka_find_offsets (other, list, RD_KAFKA_OFFSET_END, error) : NULL;
      }
  return g_steal_pointer (&ends);
}

static gboolean
report_gap (MillKafkaClient *client,
            const rd_kafka_topic_partition_t *item,
            long long first,
            long long end,
            GError **error)
{
  g_autofree char *place = mill_kafka_describe_partition (item->topic, item->partition);
  g_autofree char *gap = g_strdup_printf (
      item->offset < first
          ? _ (
              "%s: reading should start at offset %lld, but the messages before %lld have been deleted")
          : _ ("%s: reading should start at offset %lld, but the partition ends at %lld"),
      place, (long long) item->offset, item->offset < first ? first : end);
  const gboolean skips = client->settings->on_gap == MILL_KAFKA_GAP_SKIP;

  if (skips)
    mill_step_warn (client->step, "%s", gap);
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_FAILED,
                 _ ("%s; with on-gap set to `skip`, reading goes on at its earliest message"), gap);
  return skips;
}

gboolean
mill_kafka_start_check_range (MillKafkaClient *client, MillKafkaList *list, GError **error)
{
  g_autoptr (MillKafkaList) firsts
      = mill_kafka_find_offsets (client, list, RD_KAFKA_OFFSET_BEGINNING, error);
  g_autoptr (MillKafkaList) ends = firsts ? find_ends (client, list, error) : NULL;

  for (int i = 0; ends && i < list->cnt; i++)
    {
      rd_kafka_topic_partition_t *item = &list->elems[i];
      const gint64 first = firsts->elems[i].offset, end = ends->elems[i].offset;

      if (item->offset >= first && item->offset <= end)
        continue;
      if (item->offset >= 0 && !report_gap (client, item, first, end, error))
        return FALSE;
      item->offset = first;
    }
  return ends != NULL;
}

gboolean
mill_kafka_start_report_expiry (MillKafkaClient *client,
                                GStrv topics,
                                const char *file,
                                gboolean is_gap,
                                GError **error)
{
  g_autofree char *group = mill_kafka_client_describe_group (client);
  g_autofree char *joined = g_strjoinv (", ", topics);
  g_autofree char *names = mill_message_escape (joined, -1);
  g_autofree char *name = mill_location_dup_display_name (file);
  g_autofree char *gap = g_strdup_printf (
      _ ("%s has no offsets for %s, though an earlier run wrote %s; if they have expired, rows will be left out or repeated"),
      group, names, name);
  const gboolean skips = !is_gap || client->settings->on_gap == MILL_KAFKA_GAP_SKIP;

  if (skips)
    mill_step_warn (client->step, "%s", gap);
  else
    g_set_error (
        error, MILL_ERROR, MILL_ERROR_FAILED,
        _ ("%s. To go on, set `start` to where those files end and on-gap to `skip`, or move them away"),
        gap);
  return skips;
}
