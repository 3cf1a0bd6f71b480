// A program may allocate millions of times a second, on many threads. So a small allocation is
// noted with one store, in a sparse table that has a word for every 16 bytes of address space. Only
// the rest take a lock.

#include "platform/allocations.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <vector>

#include "platform/loader.h"

namespace cuctor::detail {
namespace {

constexpr std::size_t granule = 16;
constexpr unsigned size_bits = 10;
constexpr unsigned serial_bits = 36;
constexpr std::size_t small_size = (std::size_t{1} << size_bits) - 1;
constexpr std::size_t region_size = std::size_t{1} << 26;
constexpr std::size_t region_count = (std::size_t{1} << 48) / region_size;

/// All zero for no allocation. Bit-fields would be put together in memory, which takes longer than
/// all the rest.
struct Entry {
  static constexpr unsigned size_at = serial_bits;
  static constexpr unsigned array_at = size_at + size_bits;
  static constexpr unsigned large_at = array_at + 1;
  static constexpr unsigned surroundings_at = large_at + 1;

  std::uint64_t word;

  static Entry of(std::uint64_t serial, Range range, bool is_array, std::uint64_t surroundings) {
    const bool is_large = range.begin % granule != 0 || range.size > small_size;
    return {serial | (range.size & small_size) << size_at | std::uint64_t{is_array} << array_at |
            std::uint64_t{is_large} << large_at | surroundings << surroundings_at};
  }

  std::uint64_t serial() const { return word % (std::uint64_t{1} << serial_bits); }
  std::size_t size() const { return word >> size_at & small_size; }
  bool is_array() const { return (word >> array_at & 1) != 0; }
  /// Whether this word cannot describe it, so that it is in the map.
  bool is_large() const { return (word >> large_at & 1) != 0; }
  std::uint16_t surroundings() const { return word >> surroundings_at; }
};

using Slot = std::atomic<Entry>;
static_assert(Slot::is_always_lock_free);

constexpr Address chunk_flags = 7;
constexpr Address chunk_is_mapped = 2;

/// What glibc may add to a small request, besides its header.
constexpr std::size_t greatest_slack = 40;

/// Whether operator new hands out glibc's chunks. In front of another allocator's memory there may
/// be any number, so one that happens to fit proves nothing.
bool is_allocator_of_glibc() {
  bool fits = true;
  for (const std::size_t size : {24, 200, 520, 1000}) {
    void* memory = ::operator new(size);
    const Address begin = address_of(memory);
    if (begin % page_size >= word_size) {
      fits = fits &&
             (peek_word(begin - word_size) & ~chunk_flags) - word_size - size <= greatest_slack;
    }
    ::operator delete(memory);
  }
  return fits;
}

/// Set before recording starts.
bool has_chunks = false;

/// Another binary may free the memory unseen, and malloc hand it out again. So an entry keeps a
/// hash of what lay on either side of the memory: the size in glibc's header, and the slack at the
/// end. While both are as they were, nothing has been stored beyond the recorded extent.
struct Surroundings {
  /// 0 for other allocators, whose neighbours may change at any time.
  std::uint16_t digest = 0;
  bool is_mapped = false;

  explicit Surroundings(Range range) {
    if (!has_chunks || range.begin % page_size < word_size) return;
    const Address header = peek_word(range.begin - word_size);
    const Address chunk_size = header & ~chunk_flags;
    const bool has_own_pages = (header & chunk_is_mapped) != 0;
    const std::size_t slack = chunk_size - (has_own_pages ? 2 : 1) * word_size - range.size;
    if (chunk_size % granule != 0 || slack > (has_own_pages ? page_size : greatest_slack)) return;

    Address sum = chunk_size;
    const Address end =
        std::min(range.end() + std::min(slack, 3 * word_size), align_up(range.end(), page_size));
    for (Address at = range.end() & ~(word_size - 1); at < end; at += word_size) {
      sum = hash<63>(sum) ^ peek_word(at) >> (at < range.end() ? 8 * (range.end() - at) : 0);
    }
    digest = std::max<std::uint16_t>(hash<16>(sum), 1);
    is_mapped = has_own_pages;
  }
};

bool is_undisturbed(Range range, Entry entry) {
  if (entry.surroundings() == 0) return true;
  // The heap may have shrunk since.
  const bool spans_pages = range.begin / page_size != (range.end() - 1) / page_size;
  return is_readable(range.begin - word_size) && (!spans_pages || is_readable(range.end() - 1)) &&
         Surroundings(range).digest == entry.surroundings();
}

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
  void deallocate(T* memory, std::size_t /*count*/) { std::free(static_cast<void*>(memory)); }
};

/// Zeros, of which only the pages that are written take memory.
template <class T, std::size_t Count>
struct Sparse {
  static T* map() {
    void* memory = mmap(nullptr, Count * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }
  static void unmap(T* items) { munmap(items, Count * sizeof(T)); }
};

class Allocations {
 public:
  struct Found {
    Range range;
    Entry entry;
  };

  std::mutex mutex;

  Allocations() = default;
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations() {
    std::for_each(mapped_.begin(), mapped_.end(), Region::unmap);
    Regions::unmap(regions_);
  }

  void add(Range range, Entry entry) {
    if (range.begin >= region_count * region_size) return;
    Slot* slot = range.begin % granule == 0 ? &make_slot(range.begin) : nullptr;
    if (entry.is_large()) {
      const std::lock_guard lock(mutex);
      // Any entry that starts inside it was freed unseen.
      large_.erase(large_.lower_bound(range.begin),
                   large_.upper_bound(range.end() - (range.size != 0 ? 1 : 0)));
      large_.emplace(range.begin, Found{range, entry});
    }
    if (slot != nullptr) slot->store(entry, std::memory_order_relaxed);
  }

  void remove(Address begin) {
    if (begin % granule == 0) {
      const Entry entry = entry_at(begin);
      if (entry.serial() == 0) return;
      find_slot(begin)->store({}, std::memory_order_relaxed);
      if (!entry.is_large()) return;
    }
    const std::lock_guard lock(mutex);
    large_.erase(begin);
  }

  /// Calls `visit` with each entry that may reach `address`.
  template <class Visit>
  void for_each_near(Address address, Visit visit) {
    for (std::size_t back = address % granule; back <= std::min(small_size, address);
         back += granule) {
      const Entry entry = entry_at(address - back);
      if (entry.serial() != 0 && !entry.is_large())
        visit(Found{{address - back, entry.size()}, entry});
    }
    const std::lock_guard lock(mutex);
    const auto after = large_.upper_bound(address);
    if (after != large_.begin()) visit(std::prev(after)->second);
  }

  std::optional<Found> find_start(Address begin) {
    if (const Entry entry = entry_at(begin); begin % granule == 0 && !entry.is_large())
      return Found{{begin, entry.size()}, entry};
    const std::lock_guard lock(mutex);
    const auto found = large_.find(begin);
    return found != large_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  using Region = Sparse<Slot, region_size / granule>;
  using Regions = Sparse<std::atomic<Slot*>, region_count>;

  Slot* find_slot(Address address) const {
    if (address / region_size >= region_count) return nullptr;
    Slot* region = regions_[address / region_size].load(std::memory_order_acquire);
    return region != nullptr ? region + address % region_size / granule : nullptr;
  }

  Entry entry_at(Address address) const {
    const Slot* slot = find_slot(address);
    return slot != nullptr ? slot->load(std::memory_order_relaxed) : Entry{};
  }

  Slot& make_slot(Address address) {
    if (Slot* slot = find_slot(address)) return *slot;
    const std::lock_guard lock(mutex);
    if (find_slot(address) == nullptr)
      regions_[address / region_size] = mapped_.emplace_back(Region::map());
    return *find_slot(address);
  }

  std::atomic<Slot*>* regions_ = Regions::map();
  std::vector<Slot*, Malloc<Slot*>> mapped_;
  std::map<Address, Found, std::less<>, Malloc<std::pair<const Address, Found>>> large_;
};

std::atomic<Allocations*> recorded{nullptr};
std::atomic<std::uint64_t> allocation_count{0};
thread_local unsigned own_depth = 0;

std::uint64_t serial_of(std::uint64_t count) {
  return count % ((std::uint64_t{1} << serial_bits) - 1) + 1;
}

template <void (std::mutex::*Action)()>
void on_mutex() {
  if (Allocations* allocations = recorded.load()) (allocations->mutex.*Action)();
}

}  // namespace

void start_recording_allocations() {
  static std::once_flag once;
  std::call_once(once, [] {
    has_chunks = is_allocator_of_glibc();
    recorded = new Allocations;
    pthread_atfork(on_mutex<&std::mutex::lock>, on_mutex<&std::mutex::unlock>,
                   on_mutex<&std::mutex::unlock>);
  });
}

void stop_recording_allocations() { delete recorded.exchange(nullptr); }

void* note_allocation(void* memory, std::size_t size, bool is_array) noexcept {
  Allocations* allocations = recorded.load(std::memory_order_acquire);
  if (allocations == nullptr || memory == nullptr || own_depth != 0) return memory;
  const Range range{address_of(memory), size};
  const Surroundings surroundings(range);
  // Pages that are fresh from the kernel are zero already, and stay untouched.
  if (!surroundings.is_mapped) std::memset(memory, 0, size);
  try {
    const std::uint64_t serial =
        serial_of(allocation_count.fetch_add(1, std::memory_order_relaxed));
    allocations->add(range, Entry::of(serial, range, is_array, surroundings.digest));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // A pointer to memory that goes unrecorded is refused by name.
  }
  return memory;
}

void* note_release(void* memory) noexcept {
  if (Allocations* allocations = recorded.load(std::memory_order_acquire))
    allocations->remove(address_of(memory));
  return memory;
}

std::uint64_t next_allocation_serial() { return serial_of(allocation_count); }

std::optional<HostAllocation> find_host_allocation(Address address) {
  Allocations* allocations = recorded.load(std::memory_order_acquire);
  if (allocations == nullptr) return std::nullopt;
  // Of two that hold the address, the older was freed unseen.
  const auto rank = [&](const Allocations::Found& found) {
    return std::pair(found.range.contains(address), found.entry.serial());
  };
  std::optional<Allocations::Found> best;
  allocations->for_each_near(address, [&](const Allocations::Found& found) {
    if (found.range.reaches(address) && (!best || rank(found) > rank(*best))) best = found;
  });
  if (!best || !is_undisturbed(best->range, best->entry)) return std::nullopt;
  return HostAllocation{best->range, best->entry.serial(), best->entry.is_array()};
}

bool is_still_allocated(Address begin, std::uint64_t serial) {
  const std::optional<Allocations::Found> found = recorded.load()->find_start(begin);
  // A large allocation that was freed unseen may have left no memory to read.
  return found && found->entry.serial() == serial &&
         (found->range.size < page_size || is_undisturbed(found->range, found->entry));
}

OwnAllocations::OwnAllocations() { ++own_depth; }

OwnAllocations::~OwnAllocations() { --own_depth; }

}  // namespace cuctor::detail
