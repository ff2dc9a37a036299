#include "config.h"

#include <string.h>

#include "mill-avro-cache.h"

/* What any entry counts for, however small. */
#define ENTRY_BYTES 2048

typedef struct
{
  const guint8 *key;
  gsize key_bytes;
  gpointer value;
  gsize size_bytes;
  GList link;
} Entry;

struct _MillAvroCache
{
  GHashTable *entries;
  /* The latest first. */
  GQueue order;
  gsize size_bytes;
  gsize max_bytes;
  GDestroyNotify free_value;
};

static guint
hash_entry (gconstpointer data)
{
  const Entry *entry = data;
  guint64 hash = entry->key_bytes, word;

  /* A word at a time: a schema's text may come with every row. */
  for (gsize at = 0; at < entry->key_bytes; at += sizeof word)
    {
      word = 0;
      memcpy (&word, entry->key + at, MIN (sizeof word, entry->key_bytes - at));
      hash = ((hash << 5 | hash >> 59) ^ word) * 0x9e3779b97f4a7c15;
    }
  return (guint) (hash >> 32);
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  const Entry *x = a, *y = b;

  return x->key_bytes == y->key_bytes
         && (x->key_bytes == 0 || memcmp (x->key, y->key, x->key_bytes) == 0);
}

MillAvroCache *
mill_avro_cache_new (gsize max_bytes, GDestroyNotify free_value)
{
  MillAvroCache *cache = g_new0 (MillAvroCache, 1);

  cache->entries = g_hash_table_new (hash_entry, entries_equal);
  cache->max_bytes = max_bytes;
  cache->free_value = free_value;
  return cache;
}

static void
forget_oldest (MillAvroCache *cache)
{
  Entry *entry = g_queue_pop_tail_link (&cache->order)->data;

  g_hash_table_remove (cache->entries, entry);
  cache->size_bytes -= entry->size_bytes;
  cache->free_value (entry->value);
  g_free ((gpointer) entry->key);
  g_free (entry);
}

void
mill_avro_cache_free (MillAvroCache *cache)
{
  while (cache->order.length > 0)
    forget_oldest (cache);
  g_hash_table_unref (cache->entries);
  g_free (cache);
}

gpointer
mill_avro_cache_get (MillAvroCache *cache, gconstpointer key, gsize key_bytes)
{
  const Entry wanted = { key, key_bytes };
  Entry *entry = g_queue_peek_head (&cache->order);

  if (entry && entries_equal (entry, &wanted))
    return entry->value;
  if (!(entry = g_hash_table_lookup (cache->entries, &wanted)))
    return NULL;
  g_queue_unlink (&cache->order, &entry->link);
  g_queue_push_head_link (&cache->order, &entry->link);
  return entry->value;
}

void
mill_avro_cache_add (MillAvroCache *cache,
                     gconstpointer key,
                     gsize key_bytes,
                     gpointer value,
                     gsize value_bytes)
{
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ g_memdup2 (key, key_bytes),
                    key_bytes,
                    value,
                    ENTRY_BYTES + key_bytes + value_bytes,
                    { .data = entry } };
  g_hash_table_add (cache->entries, entry);
  g_queue_push_head_link (&cache->order, &entry->link);
  cache->size_bytes += entry->size_bytes;
  while (cache->size_bytes > cache->max_bytes && cache->order.length > 2)
    forget_oldest (cache);
}
