#include "device/fetch.h"

#include <array>
#include <cstring>
#include <utility>

#include "device/relocator.h"

namespace cuctor::detail {
namespace {

using Kind = Field::Kind;

class Unlocked {
 public:
  Unlocked() { ProcessState::get().unlock(); }
  ~Unlocked() { ProcessState::get().lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

void wait_for_users(const Task& task, Replica& replica) {
  const RelaxedCapture relaxed;
  task.check(relaxed.error(), "cudaThreadExchangeStreamCaptureMode");
  const auto wait = [&](const std::vector<Event>& ends) {
    for (const Event& end : ends)
      task.check(Driver::get()->synchronize_event(end.get()), "waiting for its kernels");
  };
  StreamOrder& order = replica.context.order;
  const std::vector<Event> ends = order.find_ends(task, replica.users);
  const std::uint64_t joins = replica.users.joins;
  if (!ends.empty()) {
    // Those kernels may be waiting for one that another thread has yet to launch.
    const Unlocked unlocked;
    wait(ends);
  }
  if (replica.users.joins != joins) wait(order.find_ends(task, replica.users));
  replica.users.stretches.clear();
  replica.users.change = nullptr;
  replica.users.is_change_unmarked = false;
  ProcessState::get().advance_epoch();
}

/// The host memory that device addresses stand for.
class HostAddresses {
 public:
  HostAddresses(const Task& task, const Replica& replica) : task_(task), replica_(replica) {}

  /// `previous` is the host's value of the pointer before a kernel changed it.
  std::optional<Address> find(const Field& field, Address device, Address previous) {
    if (Range{replica_.symbol + 1, replica_.record.host.size - 1}.contains(device)) {
      return replica_.record.host.begin + (device - replica_.symbol);
    }
    add_what_may_reach(device);
    const Copy* holding = copy_holding(device);
    const Copy* ending = copy_holding(device - 1);
    // Symbols lie side by side on the device. A cursor is likelier to have reached the end of its
    // array than to have jumped to the next variable, unless it has that variable's type.
    const bool is_end =
        ending != nullptr && ending != holding &&
        (holding == nullptr ||
         ((ending->host.reaches(previous) || ending->host == replica_.record.host) &&
          field.element.size != holding->host.size));
    const Copy* copy = is_end ? ending : holding;
    return copy != nullptr ? std::optional(copy->host.begin + (device - copy->device))
                           : std::nullopt;
  }

 private:
  struct Copy {
    Address device;
    Range host;
  };

  const Copy* copy_holding(Address device) const {
    const auto after = std::partition_point(
        copies_.begin(), copies_.end(), [&](const Copy& copy) { return copy.device <= device; });
    if (after == copies_.begin()) return nullptr;
    // An empty block has an address too.
    return device - after[-1].device < std::max(after[-1].host.size, std::size_t{1}) ? &after[-1]
                                                                                     : nullptr;
  }

  void add_what_may_reach(Address device) {
    Context& context = replica_.context;
    const std::size_t count = copies_.size();
    if (count == 0) {
      add_variables();
      for (const auto& [end, copy] : context.read_only)
        copies_.push_back({copy.address, copy.host});
      for (const Replica& other : context.replicas()) {
        if (other.extent.size != 0 && other.record.value.image() != nullptr)
          unlisted_.push_back(&other);
      }
    }
    for (const Replica*& other : unlisted_) {
      if (other == nullptr || !other->extent.contains(device)) continue;
      for (const Block& block : other->record.value.image()->blocks) {
        if (block.holder != 0 && other->has(block))
          copies_.push_back({other->address_of(block), block.host});
      }
      other = nullptr;
    }
    if (copies_.size() == count) return;
    std::sort(copies_.begin(), copies_.end(),
              [](const Copy& a, const Copy& b) { return a.device < b.device; });
  }

  void add_variables() {
    Context& context = replica_.context;
    std::unordered_set<const void*> added;
    for (const Replica& other : context.replicas()) {
      copies_.push_back({other.symbol, other.record.host});
      added.insert(other.record.object.storage);
    }
    for (const auto& [address, symbol] : context.registry.symbols().all()) {
      const void* handle = pointer_to(address);
      const bool is_loaded =
          symbol.module == replica_.record.module || context.found_symbols().count(handle) != 0;
      if (!is_loaded || added.count(handle) != 0) continue;
      if (const Address device = context.find_symbol(task_, handle))
        copies_.push_back({device, symbol.handle});
    }
  }

  const Task& task_;
  const Replica& replica_;
  std::vector<Copy> copies_;
  std::vector<const Replica*> unlisted_;
};

class Fetch {
 public:
  Fetch(const Task& task, Replica& replica)
      : task_(task),
        replica_(replica),
        record_(replica.record),
        image_(*record_.value.image()),
        relocator_(task, replica, image_),
        addresses_(task, replica) {}

  /// Returns the number of bytes that it read.
  std::size_t run(Range part) {
    const bool is_whole = part.size == record_.host.size;
    std::vector<const Block*> group;
    for (const auto [end, index] : image_.order) {
      const Block& block = image_.blocks[index];
      if (block.size == 0 || (!is_whole && block.holder != 0)) continue;
      if (!replica_.has(block)) {
        record_.value.show(block, image_.bytes.data() + block.offset);
        continue;
      }
      if (!group.empty() && !is_just_after(block, *group.back()))
        read(std::exchange(group, {}), part);
      group.push_back(&block);
    }
    if (!group.empty()) read(group, part);
    return size_;
  }

 private:
  bool is_just_after(const Block& block, const Block& last) const {
    return block.holder != 0 && last.holder != 0 &&
           replica_.placement_of(block)->memory == replica_.placement_of(last)->memory &&
           replica_.address_of(block) - (replica_.address_of(last) + last.size) < bridged_gap;
  }

  void read(const std::vector<const Block*>& group, Range part) {
    const Address begin = replica_.address_of(*group.front());
    const Range device{begin, replica_.address_of(*group.back()) + group.back()->size - begin};
    const Bytes buffer(device.size);
    replica_.context.resources.read(task_, buffer.data(), device);
    size_ += device.size;
    for (const Block* block : group) {
      Byte* bytes = buffer.data() + (replica_.address_of(*block) - begin);
      decode(*block, bytes);
      if (block->holder == 0) {
        const Byte* shown = record_.value.shown() + block->offset;
        std::memcpy(bytes, shown, part.begin);
        std::memcpy(bytes + part.end(), shown + part.end(), block->size - part.end());
      }
      record_.value.show(*block, bytes);
    }
  }

  /// Changes `bytes` from what the device has to what the host should have.
  void decode(const Block& block, Byte* bytes) {
    const Byte* written = image_.bytes.data() + block.offset;
    const Byte* shown = record_.value.shown() + block.offset;
    for_each_pointer(block, bytes, block.all(), [&](const Field& field, std::size_t offset) {
      const Range slot{block.host.begin + offset, size_of(field)};
      if (replica_.pending.overlaps(slot)) {
        std::memcpy(bytes + offset, written + offset, slot.size);
      } else {
        decode_pointer(field, slot.begin, bytes + offset, shown + offset);
      }
    });
    if (record_.object.is_manual) return;
    replica_.pending.for_each_in({block.host.begin, block.size}, [&](Range range) {
      const std::size_t offset = range.begin - block.host.begin;
      std::memcpy(bytes + offset, written + offset, range.size);
    });
  }

  void decode_pointer(const Field& field, Address slot, Byte* bytes, const Byte* shown) {
    const Address device = load_word(bytes);
    const Address previous = load_word(shown);
    if (device == 0 || device == previous) return;
    std::array<Byte, 5 * word_size> expected;
    std::memcpy(expected.data(), shown, size_of(field));
    const bool is_same = relocator_.to_device(field, expected.data()) == Obstacle::none &&
                         load_word(expected.data()) == device;
    std::optional<Address> host = previous;
    if (!is_same) {
      const bool is_code = field.kind == Kind::function || field.kind == Kind::vtable;
      host = is_code ? find_code(field, device) : addresses_.find(field, device, previous);
    }
    const bool is_host_built = !record_.object.on_device;
    // A kernel that constructs an object again stores the vtable that nvcc made for its class.
    if (!host && field.kind == Kind::vtable && is_host_built) host = previous;
    for_each_address_in(field, [&](std::size_t word) {
      store_word(bytes + word, load_word(bytes + word) + (host.value_or(device) - device));
    });
    if (!is_container(field.kind) || (!host && !is_host_built)) return;

    const Block* owned = host ? image_.find(*host) : nullptr;
    if (owned != nullptr &&
        (field.kind != Kind::vector || load_word(bytes + word_size) - *host <= owned->size))
      return;
    throw task_.failure(
        cudaErrorInvalidDevicePointer,
        format("'%s' has been grown on the device, or given memory that the host does not own",
               image_.path_to(task_.place.name, slot).c_str()),
        "size the container on the host, and let kernels change only its elements");
  }

  std::optional<Address> find_code(const Field& field, Address device) {
    if (field.kind == Kind::function) {
      for (const CodeList& list : replica_.context.registry.code()) {
        for (const Function& function : list.functions)
          relocator_.find_function(load_word(function.on_host));
      }
    }
    for (const auto& [host, address] : replica_.context.code_addresses) {
      if (host.first == record_.module && address == device) return host.second;
    }
    return std::nullopt;
  }

  const Task& task_;
  Replica& replica_;
  Record& record_;
  const Image& image_;
  Relocator relocator_;
  HostAddresses addresses_;
  std::size_t size_ = 0;
};

}  // namespace

void fetch(Replica& replica, Range part) {
  Record& record = replica.record;
  Context& context = replica.context;
  const Task task{record.object.place, "download"};
  const CurrentContext current(context.identity().handle);
  task.check(current.error(), "cuCtxPushCurrent");
  wait_for_users(task, replica);
  Records same_variable;
  context.registry.for_each_at(record.host.begin, [&](Record& each) {
    if (&each == &record || (each.is_due() && !each.is_managed())) same_variable.push_back(&each);
  });
  context.registry.refresh([&]() -> const Records& { return same_variable; });

  // Until it is complete, the host's object shows no context's value.
  const Replica* shown_before = std::exchange(record.shown, nullptr);
  const std::size_t size = Fetch(task, replica).run(part);
  if (part.size == record.host.size) {
    replica.is_ahead = false;
    record.shown = &replica;
  } else if (shown_before == &replica) {
    record.shown = &replica;
  }
  replica.has_diverged |= record.value.has_fetched();
  // What is fetched for one symbol of an inline object must not pass for a host write to another.
  for (Record* other : same_variable) {
    if (other != &record && !other->object.is_manual) other->value.take_as_fetched();
  }
  ProcessState::get().advance_epoch();
  log(task.place, "fetched", size, &context.identity().id);
}

void check_strays(Replica& replica) {
  const Task task{replica.record.object.place, "use"};
  const CurrentContext current(replica.context.identity().handle);
  task.check(current.error(), "cuCtxPushCurrent");
  wait_for_users(task, replica);
  for (; !replica.strays.empty(); replica.strays.pop_back()) {
    const auto [offset, target] = replica.strays.back();
    Address now = 0;
    replica.context.resources.read(task, &now, {replica.symbol + offset, word_size});
    if (now != target) continue;
    const Record& record = replica.record;
    throw task.failure(
        cudaErrorInvalidDevicePointer,
        format("a copy to its symbol left a host address in '%s'",
               record.value.image()->path_to(task.place.name, record.host.begin + offset).c_str()),
        "assign to the object in place of the copy, and what it owns is sent with it");
  }
}

}  // namespace cuctor::detail
