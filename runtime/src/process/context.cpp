#include "process/context.h"

#include <algorithm>
#include <utility>

#include "device/staging.h"
#include "platform/failure.h"
#include "process/relocations.h"

namespace cuctor::detail {
namespace {

constexpr const char* initializing = "initialize";
constexpr const char* finalizing = "finalize";

/// What cudaMalloc guarantees.
constexpr std::size_t device_alignment = 256;

bool is_staged(const Record& record) {
  return record.object.on_device && record.object.memory == v1::Memory::constant;
}

Address find_symbol(const Record& record, const char* verb) {
  void* symbol = nullptr;
  check(real::get_symbol_address(&symbol, record.object.storage), record.object.place, verb,
        "cudaGetSymbolAddress");
  return address_of(symbol);
}

/// Enough for an object of any type, without knowing it: alignment divides size.
std::size_t alignment_for_size(std::size_t size) { return std::max(size & (~size + 1), word_size); }

/// Shares one allocation out, and then fills in the addresses.
class Arena {
 public:
  void reserve(Address& address, std::size_t size, std::size_t alignment) {
    alignment_ = std::max(alignment_, alignment);
    size_ = align_up(size_, alignment);
    parts_.emplace_back(&address, size_);
    // The spare byte keeps one part's end from being the start of the next.
    size_ += size + 1;
  }

  bool is_empty() const { return parts_.empty(); }
  std::size_t size() const { return size_ + alignment_ - device_alignment; }

  void place_at(const void* allocation) const {
    const Address start = align_up(address_of(allocation), alignment_);
    for (const auto& [address, offset] : parts_) *address = start + offset;
  }

 private:
  std::vector<std::pair<Address*, std::size_t>> parts_;
  std::size_t size_ = 0;
  std::size_t alignment_ = device_alignment;
};

}  // namespace

Context::Identity Context::identify(const Record& record, const char* verb) {
  const Driver& driver = *Driver::get();
  const v1::Place& place = record.object.place;
  Identity identity{nullptr, 0, find_symbol(record, verb), std::nullopt};
  check(driver.find_allocation(identity.symbol, identity.allocation), place, verb,
        "cuPointerGetAttributes");
  if (identity.allocation) identity.handle = identity.allocation->context;
  if (identity.handle == nullptr) {
    check(to_error(driver.get_current_context(&identity.handle)), place, verb, "cuCtxGetCurrent");
  }
  check(to_error(driver.get_context_id(identity.handle, &identity.id)), place, verb, "cuCtxGetId");
  return identity;
}

std::optional<bool> Context::is_alive() const {
  // The handle of a destroyed context must not be used, but any address can be asked about.
  std::optional<Allocation> now;
  if (!identity_.allocation ||
      Driver::get()->find_allocation(identity_.symbol, now) != cudaSuccess) {
    return std::nullopt;
  }
  return now && now->id == identity_.allocation->id;
}

void Context::prepare() {
  const Records pending = find_pending();
  if (pending.empty()) return;
  for (const Record* record : pending) {
    placements_[record->index].symbol = find_symbol(*record, initializing);
  }
  allocate(pending);
  relocate(pending);

  Stream stream(pending.front()->object, initializing);
  // As in plain C++, all storage is zero before the first constructor runs.
  for (const Record* record : pending) {
    const Placement& placement = placements_[record->index];
    if (record->object.on_device && placement.state == State::absent) {
      stream.zero(record->object, placement.workplace());
    }
  }
  Records host_built;
  for (const Record* record : pending) {
    if (record->object.on_device) {
      upload(std::exchange(host_built, {}), stream);
      construct(*record, stream);
    } else {
      host_built.push_back(record);
    }
  }
  upload(host_built, stream);
}

Context::Records Context::find_pending() {
  const std::deque<Record>& records = registry_.records();
  placements_.resize(records.size());
  Records pending;
  for (std::size_t index = first_pending_; index != records.size(); ++index) {
    const Record& record = records[index];
    if (placements_[index].state == State::ready || record.object.memory == v1::Memory::managed) {
      if (index == first_pending_) ++first_pending_;
    } else if (registry_.is_due(record)) {
      pending.push_back(&record);
    }
  }
  return pending;
}

void Context::allocate(const Records& pending) {
  const Snapshots& snapshots = registry_.snapshots;
  heaps_.resize(snapshots.size());
  is_heap_uploaded_.resize(snapshots.size());
  Arena arena;
  for (std::size_t index = 0; index != snapshots.size(); ++index) {
    const Image& image = snapshots[index].image;
    if (heaps_[index] == 0 && image.heap_size() != 0) {
      arena.reserve(heaps_[index], image.heap_size(), image.heap_alignment);
    }
  }
  for (const Record* record : pending) {
    Address& staging = placements_[record->index].staging;
    if (is_staged(*record) && staging == 0) {
      arena.reserve(staging, record->object.size, alignment_for_size(record->object.size));
    }
  }
  if (arena.is_empty()) return;

  // Blame an object that needs the memory, rather than whichever comes first.
  const auto needy = std::find_if(pending.begin(), pending.end(), [](const Record* record) {
    return is_staged(*record) || record->object.fields != nullptr;
  });
  allocations_.reserve(allocations_.size() + 1);
  void* allocation = nullptr;
  check(cudaMalloc(&allocation, arena.size()),
        (needy != pending.end() ? *needy : pending.front())->object.place, initializing,
        format("cudaMalloc of %zu bytes", arena.size()).c_str());
  allocations_.push_back(allocation);
  arena.place_at(allocation);
}

void Context::relocate(const Records& pending) {
  std::vector<bool> is_relocated(registry_.snapshots.size());
  for (const Record* record : pending) {
    if (record->object.on_device || is_relocated[record->snapshot]) continue;
    relocate_snapshot(registry_.snapshots, record->snapshot, heaps_, registry_.symbols);
    is_relocated[record->snapshot] = true;
  }
}

void Context::upload(const Records& records, const Stream& stream) {
  if (records.empty()) return;
  std::vector<bool> is_heap_sent = is_heap_uploaded_;
  for (const Record* record : records) {
    const v1::Description& object = record->object;
    const Image& image = registry_.snapshots[record->snapshot].image;
    if (!is_heap_sent[record->snapshot] && image.heap_size() != 0) {
      stream.copy_to_device(object, heaps_[record->snapshot], image.heap(), image.heap_size());
      is_heap_sent[record->snapshot] = true;
    }
    if (const std::optional<std::size_t> start = image.roots[record->root].start) {
      stream.upload(object, &image.bytes[*start]);
    } else {
      stream.zero(object, placements_[record->index].symbol);
    }
  }
  stream.wait(records.front()->object, "its upload");

  is_heap_uploaded_ = std::move(is_heap_sent);
  const bool logging = is_logging();
  for (const Record* record : records) {
    placements_[record->index].state = State::ready;
    if (logging) note(*record, "uploaded");
  }
}

void Context::construct(const Record& record, Stream& stream) {
  const v1::Description& object = record.object;
  Placement& placement = placements_[record.index];
  if (placement.state == State::absent) {
    stream.launch(object, object.construct, object.threads, placement.workplace());
    placement.state = State::constructed;
    if (object.destroy != nullptr) destructible_.push_back(&record);
  }
  stream.wait(object, "its constructor");

  if (is_staged(record)) {
    std::vector<unsigned char>& bytes = stream.read(object, placement.staging);
    check_movable(object, bytes, placement.staging);
    move_object(object, bytes, placement.staging, placement.symbol);
    stream.upload(object, bytes.data());
    stream.wait(object, "its upload");
  }
  placement.state = State::ready;
  if (is_logging()) note(record, "constructed");
}

void Context::finalize() {
  if (!destructible_.empty()) {
    Stream stream(destructible_.back()->object, finalizing);
    while (!destructible_.empty()) destroy(*destructible_.back(), stream);
  }
  // Nothing may count as ready once its memory starts to go.
  placements_.clear();
  first_pending_ = 0;
  heaps_.clear();
  is_heap_uploaded_.clear();
  for (; !allocations_.empty(); allocations_.pop_back()) {
    check(cudaFree(allocations_.back()), registry_.records().front().object.place, finalizing,
          "cudaFree");
  }
}

void Context::destroy(const Record& record, Stream& stream) {
  const v1::Description& object = record.object;
  Placement& placement = placements_[record.index];
  if (is_staged(record) && placement.state == State::ready) {
    std::vector<unsigned char>& bytes = stream.read(object, placement.symbol);
    move_object(object, bytes, placement.symbol, placement.staging);
    stream.copy_to_device(object, placement.staging, bytes.data(), bytes.size());
    stream.wait(object, "cudaMemcpyAsync");
  }
  stream.launch(object, object.destroy, 1, placement.workplace());
  placement.state = State::absent;
  first_pending_ = std::min(first_pending_, record.index);
  destructible_.pop_back();
  stream.wait(object, "its destructor");
  if (is_logging()) note(record, "destroyed");
}

void Context::note(const Record& record, const char* verb) const {
  log(record.object, verb, format("in context %llu", identity_.id));
}

}  // namespace cuctor::detail
