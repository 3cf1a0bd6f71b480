#include "platform/array_extents.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <unordered_map>

namespace cuctor::detail {
namespace {

using Sizes = std::unordered_map<const void*, std::size_t>;

std::mutex mutex;
std::atomic<Sizes*> recorded{nullptr};

template <class Action>
void if_recording(Action action) {
  if (recorded.load(std::memory_order_relaxed) == nullptr) return;
  const std::lock_guard lock(mutex);
  if (Sizes* sizes = recorded.load()) action(*sizes);
}

void* remember(void* allocation, std::size_t size) noexcept {
  try {
    if_recording([&](Sizes& sizes) { sizes[allocation] = size; });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // An array that goes unrecorded is refused by name, should an object own it.
  }
  return allocation;
}

void* forget(void* allocation) noexcept {
  if_recording([&](Sizes& sizes) { sizes.erase(allocation); });
  return allocation;
}

}  // namespace

void start_recording_arrays() {
  const std::lock_guard lock(mutex);
  if (recorded.load() == nullptr) recorded.store(new Sizes);
}

void stop_recording_arrays() {
  const std::lock_guard lock(mutex);
  delete recorded.exchange(nullptr);
}

std::optional<std::size_t> array_extent(const void* first, const v1::Element& element) {
  std::optional<std::size_t> extent;
  if_recording([&](const Sizes& sizes) {
    if (const auto found = sizes.find(first); found != sizes.end()) {
      extent = found->second / element.size;
      return;
    }
    // Elements with a destructor follow a cookie that holds their count.
    const std::size_t cookie = std::max(sizeof(std::size_t), element.alignment);
    const auto found = sizes.find(static_cast<const char*>(first) - cookie);
    if (found == sizes.end() || found->second < cookie) return;
    const std::size_t count = static_cast<const std::size_t*>(first)[-1];
    if (count * element.size == found->second - cookie) extent = count;
  });
  return extent;
}

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void* __real__Znam(std::size_t);
void* __real__ZnamRKSt9nothrow_t(std::size_t, const std::nothrow_t&);
void* __real__ZnamSt11align_val_t(std::size_t, std::align_val_t);
void* __real__ZnamSt11align_val_tRKSt9nothrow_t(std::size_t, std::align_val_t,
                                                const std::nothrow_t&);
void __real__ZdaPv(void*);
void __real__ZdaPvm(void*, std::size_t);
void __real__ZdaPvSt11align_val_t(void*, std::align_val_t);
void __real__ZdaPvmSt11align_val_t(void*, std::size_t, std::align_val_t);

void* __wrap__Znam(std::size_t size) { return remember(__real__Znam(size), size); }

void* __wrap__ZnamRKSt9nothrow_t(std::size_t size, const std::nothrow_t& tag) {
  return remember(__real__ZnamRKSt9nothrow_t(size, tag), size);
}

void* __wrap__ZnamSt11align_val_t(std::size_t size, std::align_val_t alignment) {
  return remember(__real__ZnamSt11align_val_t(size, alignment), size);
}

void* __wrap__ZnamSt11align_val_tRKSt9nothrow_t(std::size_t size, std::align_val_t alignment,
                                                const std::nothrow_t& tag) {
  return remember(__real__ZnamSt11align_val_tRKSt9nothrow_t(size, alignment, tag), size);
}

void __wrap__ZdaPv(void* allocation) { __real__ZdaPv(forget(allocation)); }

void __wrap__ZdaPvm(void* allocation, std::size_t size) {
  __real__ZdaPvm(forget(allocation), size);
}

void __wrap__ZdaPvSt11align_val_t(void* allocation, std::align_val_t alignment) {
  __real__ZdaPvSt11align_val_t(forget(allocation), alignment);
}

void __wrap__ZdaPvmSt11align_val_t(void* allocation, std::size_t size, std::align_val_t alignment) {
  __real__ZdaPvmSt11align_val_t(forget(allocation), size, alignment);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace cuctor::detail
