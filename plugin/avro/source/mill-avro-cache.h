#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Values by a key of bytes. Beyond its bounds it forgets those that were used least lately. */
typedef struct _MillAvroCache MillAvroCache;

MillAvroCache *mill_avro_cache_new (GDestroyNotify free_value);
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
