#include "platform/allocations.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>

#include "platform/loader.h"

namespace cuctor::detail {
namespace {

/// The records must not come from the operator that they record.
template <class T>
struct Malloc {
  using value_type = T;

  Malloc() = default;
  template <class Other>
  explicit Malloc(const Malloc<Other>& /*unused*/) {}

  T* allocate(std::size_t count) {
    if (void* memory = std::malloc(count * sizeof(T))) return static_cast<T*>(memory);
    throw std::bad_alloc();
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
};

/// Another binary may free the memory unseen, and malloc hand it out again. So a record keeps what
/// lay on either side of the memory: the size in glibc's header, and the slack at the end. While
/// both are as they were, nothing has been stored beyond the recorded extent.
struct Surroundings {
  static constexpr Address flags = 7;
  static constexpr Address is_mapped = 2;

  /// 0 for other allocators, whose neighbours may change at any time.
  Address chunk_size = 0;
  std::array<Byte, 24> slack{};

  static Address header_of(Range range) {
    return range.begin % page_size < word_size ? 0 : peek_word(range.begin - word_size);
  }

  static Surroundings of(Range range) {
    const Address header = header_of(range);
    const Address chunk_size = header & ~flags;
    const std::size_t overhead = (header & is_mapped) != 0 ? 2 * word_size : word_size;
    const std::size_t slack = chunk_size - overhead - range.size;
    Surroundings found;
    if (chunk_size % 16 != 0 || slack > ((header & is_mapped) != 0 ? page_size : 40)) return found;
    found.chunk_size = chunk_size;
    const std::size_t in_page = align_up(range.end(), page_size) - range.end();
    peek_bytes(found.slack.data(), {range.end(), std::min({slack, in_page, found.slack.size()})});
    return found;
  }

  bool still_hold(Range range) const {
    if (chunk_size == 0) return true;
    // The heap may have shrunk since.
    if (!is_readable(range.begin - word_size)) return false;
    const bool spans_pages = range.begin / page_size != (range.end() - 1) / page_size;
    if (spans_pages && !is_readable(range.end() - 1)) return false;
    const Surroundings now = of(range);
    return now.chunk_size == chunk_size && now.slack == slack;
  }
};

struct Entry {
  HostAllocation allocation;
  Surroundings surroundings;
};

struct Shard {
  std::mutex mutex;
  std::map<Address, Entry, std::less<>, Malloc<std::pair<const Address, Entry>>> entries;

  std::optional<Entry> find(Address address) {
    const std::lock_guard lock(mutex);
    const auto after = entries.upper_bound(address);
    if (after == entries.begin()) return std::nullopt;
    const Entry& entry = std::prev(after)->second;
    return entry.allocation.range.reaches(address) ? std::optional(entry) : std::nullopt;
  }
};

using Shards = std::array<Shard, 16>;

std::atomic<Shards*> recorded{nullptr};
std::atomic<std::uint64_t> next_serial{1};
thread_local unsigned own_depth = 0;

/// glibc gives threads heaps of 64 MiB, so they seldom meet in a shard.
std::size_t shard_index(Address address) { return (address >> 26) % std::tuple_size_v<Shards>; }

template <void (std::mutex::*Action)()>
void on_each_mutex() {
  if (Shards* shards = recorded.load()) {
    for (Shard& shard : *shards) (shard.mutex.*Action)();
  }
}

/// Pages that are fresh from the kernel are zero already, and stay untouched.
void zero(Range range, const Surroundings& surroundings) {
  const bool is_fresh = surroundings.chunk_size != 0 &&
                        (Surroundings::header_of(range) & Surroundings::is_mapped) != 0;
  if (!is_fresh) std::memset(pointer_to(range.begin), 0, range.size);
}

}  // namespace

void start_recording_allocations() {
  static std::once_flag once;
  std::call_once(once, [] {
    recorded = new Shards;
    pthread_atfork(on_each_mutex<&std::mutex::lock>, on_each_mutex<&std::mutex::unlock>,
                   on_each_mutex<&std::mutex::unlock>);
  });
}

void stop_recording_allocations() { delete recorded.exchange(nullptr); }

void* note_allocation(void* memory, std::size_t size, bool is_array) noexcept {
  Shards* shards = recorded.load(std::memory_order_acquire);
  if (shards == nullptr || memory == nullptr || own_depth != 0) return memory;
  const Range range{address_of(memory), size};
  const Entry entry{{range, next_serial++, is_array}, Surroundings::of(range)};
  zero(range, entry.surroundings);
  auto& [mutex, entries] = (*shards)[shard_index(range.begin)];
  try {
    const std::lock_guard lock(mutex);
    const auto added = entries.insert_or_assign(range.begin, entry).first;
    // Any record that overlaps it was freed unseen.
    auto next = std::next(added);
    while (next != entries.end() && range.contains(next->first)) next = entries.erase(next);
    if (added != entries.begin() && std::prev(added)->second.allocation.range.overlaps(range)) {
      entries.erase(std::prev(added));
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // A pointer to memory that goes unrecorded is refused by name.
  }
  return memory;
}

void* note_release(void* memory) noexcept {
  if (Shards* shards = recorded.load(std::memory_order_acquire)) {
    auto& [mutex, entries] = (*shards)[shard_index(address_of(memory))];
    const std::lock_guard lock(mutex);
    entries.erase(address_of(memory));
  }
  return memory;
}

std::uint64_t next_allocation_serial() { return next_serial; }

std::optional<HostAllocation> find_host_allocation(Address address) {
  Shards* shards = recorded.load(std::memory_order_acquire);
  std::optional<HostAllocation> ending;
  // An allocation is in the shard of its start, which is most often that of `address`.
  for (std::size_t back = 0; shards != nullptr && back != shards->size(); ++back) {
    const auto entry = (*shards)[(shard_index(address) - back) % shards->size()].find(address);
    if (!entry || !entry->surroundings.still_hold(entry->allocation.range)) continue;
    if (entry->allocation.range.contains(address)) return entry->allocation;
    ending = entry->allocation;
  }
  return ending;
}

bool is_still_allocated(Address begin, std::uint64_t serial) {
  const std::optional<Entry> entry = (*recorded.load())[shard_index(begin)].find(begin);
  if (!entry || entry->allocation.serial != serial) return false;
  // A large allocation that was freed unseen may have left no memory to read.
  const Range range = entry->allocation.range;
  return range.size < page_size || entry->surroundings.still_hold(range);
}

OwnAllocations::OwnAllocations() { ++own_depth; }

OwnAllocations::~OwnAllocations() { --own_depth; }

}  // namespace cuctor::detail
