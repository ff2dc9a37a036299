#include "config.h"

#include "mill-storage.h"

const MillStorageInfo mill_storages[] = {
  [MILL_STORAGE_UTF8] = { MILL_ROW_STRING, .has_offsets = TRUE },
  [MILL_STORAGE_INT32] = { MILL_ROW_INTEGER, 4, .n_digits = 10 },
  [MILL_STORAGE_INT64] = { MILL_ROW_INTEGER, 8, .n_digits = 19 },
  [MILL_STORAGE_FLOAT32] = { MILL_ROW_NUMBER, 4 },
  [MILL_STORAGE_FLOAT64] = { MILL_ROW_NUMBER, 8 },
  [MILL_STORAGE_DECIMAL128] = { MILL_ROW_BIG_NUMBER, 16, .n_digits = MILL_DECIMAL128_DIGITS },
  [MILL_STORAGE_DECIMAL256] = { MILL_ROW_BIG_NUMBER, 32, .n_digits = MILL_DECIMAL256_DIGITS },
  [MILL_STORAGE_DECIMAL_TEXT] = { MILL_ROW_BIG_NUMBER, .has_offsets = TRUE },
  [MILL_STORAGE_BOOLEAN] = { MILL_ROW_BOOLEAN },
  [MILL_STORAGE_BINARY] = { MILL_ROW_BINARY, .has_offsets = TRUE },
  [MILL_STORAGE_DATE32] = { MILL_ROW_DATE, 4 },
  [MILL_STORAGE_TIME32_MILLIS] = { MILL_ROW_TIME, 4, .n_places = 3 },
  [MILL_STORAGE_TIME64_MICROS] = { MILL_ROW_TIME, 8, .n_places = 6 },
  [MILL_STORAGE_TIMESTAMP_MILLIS] = { MILL_ROW_TIMESTAMP, 8, .n_places = 3 },
  [MILL_STORAGE_TIMESTAMP_MICROS] = { MILL_ROW_TIMESTAMP, 8, .n_places = 6 },
  [MILL_STORAGE_TIMESTAMP_NANOS] = { MILL_ROW_TIMESTAMP, 8, .n_places = 9 },
  [MILL_STORAGE_TIME64_NANOS] = { MILL_ROW_TIME, 8, .n_places = 9 },
  [MILL_STORAGE_STRUCT] = { MILL_ROW_RECORD },
  [MILL_STORAGE_LIST] = { MILL_ROW_LIST },
  [MILL_STORAGE_MAP] = { MILL_ROW_MAP },
  [MILL_STORAGE_UNION] = { MILL_ROW_UNION },
};

gsize
mill_storage_get_width_bytes (MillStorage storage)
{
  return mill_storages[storage].width_bytes;
}

gboolean
mill_storage_has_offsets (MillStorage storage)
{
  return mill_storages[storage].has_offsets;
}
