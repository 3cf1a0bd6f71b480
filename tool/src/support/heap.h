// Clang follows pointers all over a few hundred megabytes, which in pages of 4 kB costs a tenth of
// its time. These are hints that suit glibc's malloc, and are harmless with any other.
#pragma once

#include <array>
#include <cstddef>

namespace cuctor {

/// For a block that is not written yet.
void advise_huge_pages(void* block, std::size_t size);

/// While it lives, most of what this thread allocates is in huge pages, if the kernel has them.
class HugePages {
 public:
  HugePages();
  ~HugePages();
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;

 private:
  /// The first byte of each advised block, which keeps malloc from unmapping the free rest.
  std::array<void*, 10> anchors_{};
};

/// Gives the pages of freed memory back to the kernel.
void release_free_pages();

}  // namespace cuctor
