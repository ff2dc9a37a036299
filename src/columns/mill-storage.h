#pragma once

#include "mill-field.h"

G_BEGIN_DECLS

#define MILL_DECIMAL128_DIGITS 38
#define MILL_DECIMAL256_DIGITS 76

typedef struct
{
  MillRowType type;
  guint8 width_bytes;
  guint8 has_offsets;
  /* The places of a second that one tick of a Time or Timestamp stands for. */
  guint8 n_places;
  /* The most digits of an Integer, or of a decimal of fixed width. */
  guint8 n_digits;
} MillStorageInfo;

/* Indexed by MillStorage. */
G_GNUC_INTERNAL extern const MillStorageInfo mill_storages[];

/* What a field's Type can ask for, ended by NULL: the row types that a user can choose, and
 * `LocalTimestamp`. */
MILL_INTERNAL extern const char *const mill_field_type_names[];

/* Whether that Type asks for a Timestamp that is local. */
MILL_INTERNAL gboolean mill_field_type_is_local (const char *name);

static inline gboolean
mill_storage_is_fixed_decimal (MillStorage storage)
{
  return storage == MILL_STORAGE_DECIMAL128 || storage == MILL_STORAGE_DECIMAL256;
}

static inline gboolean
mill_storage_counts_nanos (MillStorage storage)
{
  return storage == MILL_STORAGE_TIMESTAMP_NANOS || storage == MILL_STORAGE_TIME64_NANOS;
}

G_END_DECLS
