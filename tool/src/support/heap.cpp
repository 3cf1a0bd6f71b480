#include "support/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace cuctor {
namespace {

/// Just under the most that malloc can be told to take from a heap, and not to map on its own.
constexpr int block_size = 31 << 20;

}  // namespace

void advise_huge_pages(void* block, std::size_t size) {
  const uintptr_t into_page = reinterpret_cast<uintptr_t>(block) % getpagesize();
  madvise(static_cast<char*>(block) - into_page, size, MADV_HUGEPAGE);
}

HugePages::HugePages() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, block_size + (1 << 20));
#endif
  for (void*& block : anchors_) {
    block = std::malloc(block_size);
    if (block == nullptr) break;
    advise_huge_pages(block, block_size);
  }
  for (void*& block : anchors_) {
    if (void* shrunk = std::realloc(block, 1)) block = shrunk;
  }
}

HugePages::~HugePages() {
  for (void* anchor : anchors_) std::free(anchor);
}

void release_free_pages() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace cuctor
