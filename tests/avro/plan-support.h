#pragma once

#include "mill-avro-plan.h"

/* A plan, and the projection that it needs. */
typedef struct
{
  MillAvroProjection *projection;
  MillAvroPlan *plan;
  GError *error;
} Compiled;

/* In @schema, single quotes stand for double ones. @paths has spaces between them. With @nests, the
 * first gets a nested column. */
Compiled compile (const char *schema, const char *paths, gboolean nests);
void compiled_clear (Compiled *compiled);

const MillAvroOrigin *get_origin (const Compiled *compiled, guint column, guint index);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Compiled, compiled_clear)
