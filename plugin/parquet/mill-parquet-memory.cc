/* libparquet keeps each column of a row group in one buffer, which it doubles. Arrow's allocators
 * grow a buffer by copying it, so it is held three times over. Here a large buffer is a mapping of
 * huge pages, which grows in place. */

#include "config.h"

#include "mill-parquet-memory.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>

namespace
{

/* The buffers of single pages stay below it, and malloc() reuses those. */
constexpr int64_t LARGE_BYTES = 4 * 1024 * 1024;

class Pool final : public arrow::ProxyMemoryPool
{
public:
  Pool () : ProxyMemoryPool (arrow::system_memory_pool ()) {}

  arrow::Status
  Allocate (int64_t size, int64_t alignment, uint8_t **out) override
  {
    if (size < LARGE_BYTES)
      return ProxyMemoryPool::Allocate (size, alignment, out);
    return adopt (mmap (nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                  size, out);
  }

  arrow::Status
  Reallocate (int64_t old_size, int64_t size, int64_t alignment, uint8_t **buffer) override
  {
    uint8_t *const old = *buffer;

    if (old_size >= LARGE_BYTES && size >= LARGE_BYTES)
      return adopt (mremap (old, old_size, size, MREMAP_MAYMOVE), size, buffer);
    ARROW_RETURN_NOT_OK (Allocate (size, alignment, buffer));
    memcpy (*buffer, old, std::min (old_size, size));
    Free (old, old_size, alignment);
    return arrow::Status::OK ();
  }

  void
  Free (uint8_t *buffer, int64_t size, int64_t alignment) override
  {
    if (size < LARGE_BYTES)
      ProxyMemoryPool::Free (buffer, size, alignment);
    else
      munmap (buffer, size);
  }

private:
  static arrow::Status
  adopt (void *mapping, int64_t size, uint8_t **out)
  {
    if (mapping == MAP_FAILED)
      return arrow::Status::OutOfMemory ("no memory for ", size, " bytes");
    madvise (mapping, size, MADV_HUGEPAGE);
    *out = static_cast<uint8_t *> (mapping);
    return arrow::Status::OK ();
  }
};

} // namespace

arrow::MemoryPool *
mill_parquet_get_memory_pool ()
{
  static Pool pool;

  return &pool;
}
