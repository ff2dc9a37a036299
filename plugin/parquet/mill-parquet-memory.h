#pragma once

#include <arrow/memory_pool.h>

/* The allocator for libparquet. It lasts for good, and any thread may use it. C++ only. */
arrow::MemoryPool *mill_parquet_get_memory_pool ();
