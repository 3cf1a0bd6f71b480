#include "buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "address.h"

namespace cuctor::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// From here on, the faults of small pages cost more than clearing a huge one.
bool is_mapped(std::size_t capacity) { return capacity >= huge_page / 8; }

}  // namespace

Pages::~Pages() {
  if (is_mapped(capacity_)) {
    munmap(data_, capacity_);
  } else {
    std::free(data_);
  }
}

void Pages::grow(std::size_t size) {
  std::size_t capacity = std::max(size, 2 * capacity_);
  void* data = nullptr;
  if (is_mapped(capacity)) {
    capacity = align_up(capacity, huge_page);
    data = is_mapped(capacity_) ? mremap(data_, capacity_, capacity, MREMAP_MAYMOVE)
                                : mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
    madvise(data, capacity, MADV_HUGEPAGE);
  } else {
    data = std::calloc(capacity, 1);
    if (data == nullptr) throw std::bad_alloc();
  }
  if (data_ != nullptr && !is_mapped(capacity_)) {
    std::memcpy(data, data_, capacity_);
    std::free(data_);
  }
  data_ = data;
  capacity_ = capacity;
}

}  // namespace cuctor::detail
