#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* An LRU cache of values by a key of bytes. */
typedef struct _MillAvroCache MillAvroCache;

/* The usual bound, on a scale on which a schema counts as its text. */
#define MILL_AVRO_CACHE_BYTES (16 * 1024 * 1024)

MillAvroCache *mill_avro_cache_new (gsize max_bytes, GDestroyNotify free_value);
void mill_avro_cache_free (MillAvroCache *cache);

/* The value, or NULL. It lasts at least until the next but one is added. */
gpointer mill_avro_cache_get (MillAvroCache *cache, gconstpointer key, gsize key_bytes);

/* Takes @value, which holds about @value_bytes, for a key that is new. */
void mill_avro_cache_add (MillAvroCache *cache,
                          gconstpointer key,
                          gsize key_bytes,
                          gpointer value,
                          gsize value_bytes);

G_END_DECLS
