#pragma once

#include "mill-avro-output-layout.h"
#include "mill-avro-piece.h"

G_BEGIN_DECLS

/* The programs that fill the columns of a fixed output layout, by schema. */
typedef struct _MillAvroPlanCache MillAvroPlanCache;

/* With @keeps_all it forgets none, which suits schemas that are all kept anyway. */
MillAvroPlanCache *
mill_avro_plan_cache_new (const MillAvroOutputLayout *output, guint n_workers, gboolean keeps_all);
void mill_avro_plan_cache_free (MillAvroPlanCache *plans);

/* @reader and @partition may be NULL. The cache keeps the result at least until the next but one
 * call. */
MillAvroProgram *mill_avro_plan_cache_get (MillAvroPlanCache *plans,
                                           MillAvroSchema *writer,
                                           MillAvroSchema *reader,
                                           const char *partition,
                                           GError **error);

G_END_DECLS
