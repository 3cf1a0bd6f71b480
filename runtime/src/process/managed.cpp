#include "process/managed.h"

#include <algorithm>
#include <cstring>

#include "platform/failure.h"
#include "platform/loader.h"
#include "transfer/hidden_addresses.h"

namespace cuctor::detail {
namespace {

std::vector<Byte> bytes_of(Range variable) {
  return {bytes_at(variable.begin), bytes_at(variable.end())};
}

void store(Range variable, const std::vector<Byte>& bytes) {
  std::memcpy(pointer_to(variable.begin), bytes.data(), variable.size);
}

}  // namespace

void check_managed(const Record& record, const Symbols& symbols) {
  Image image;
  image.blocks = {Block::of(record.object, record.host.begin)};
  image.sort();
  const auto refuse = [&](std::size_t offset, const char* cause) {
    const Place& place = record.object.place;
    image.bytes = Bytes(record.host.size);
    image.bytes.fill(0, bytes_at(record.host.begin), record.host.size);
    throw Task{place, "use"}.failure(
        cudaErrorInvalidDevicePointer,
        format("'%s' %s", image.path_to(place.name, record.host.begin + offset).c_str(), cause),
        "a __managed__ object is used in place: make it __device__, and what it owns is copied "
        "with it");
  };
  const Block& root = image.root();
  for_each_pointer(
      root, bytes_at(record.host.begin), root.all(), [&](const Field& field, std::size_t offset) {
        const Address target = load_word(record.host.begin + offset);
        if (field.kind == Field::Kind::vtable || field.kind == Field::Kind::function) {
          if (find_segment(target)) refuse(offset, "leads to host code");
        } else if (target != 0 && !symbols.is_managed(target) && !find_cuda_allocation(target) &&
                   !find_cuda_allocation(target - 1) && is_readable(target)) {
          refuse(offset, "points to host memory");
        }
      });
  if (const auto offset = find_hidden_address(root, bytes_at(record.host.begin), root.all(),
                                              record.object.may_hide_addresses)) {
    refuse(*offset, "holds a host address");
  }
}

void take_managed_turns(Record& record, const Symbols& symbols) {
  const Description& object = record.object;
  if (!object.reads_anything && object.read_count == 0) return;
  std::vector<ManagedTurn>& turns = record.managed_turns;
  for (const Range variable : symbols.list_managed()) {
    const auto is_variable = [&](const void* read) { return variable.contains(address_of(read)); };
    const auto is_its_turn = [&](const ManagedTurn& turn) { return turn.variable == variable; };
    const bool is_read =
        object.reads_anything ||
        std::any_of(object.read_objects, object.read_objects + object.read_count, is_variable);
    if (is_read && std::none_of(turns.begin(), turns.end(), is_its_turn))
      turns.push_back({variable, bytes_of(variable)});
  }
}

void with_managed_turns(Record& record, std::deque<Record>& all, bool has_other_contexts,
                        const std::function<void()>& construct) {
  const auto failure = [&](const char* cause) {
    return Task{record.object.place, "initialize"}.failure(
        cudaErrorIllegalState,
        format("its constructor uses a __managed__ variable that has changed since its "
               "declaration, and %s",
               cause),
        "pass the value to the constructor as an argument, or make the variable __device__");
  };
  // The present values of those that have changed.
  std::vector<ManagedTurn> later;
  for (const auto& [variable, bytes] : record.managed_turns) {
    if (bytes_of(variable) != bytes) later.push_back({variable, bytes_of(variable)});
  }
  if (!later.empty() && has_other_contexts) throw failure("another context may be using it");
  const auto has_changed = [&](Range variable) {
    return std::any_of(later.begin(), later.end(),
                       [&](const ManagedTurn& each) { return each.variable == variable; });
  };
  const auto restore = [&] {
    for (const auto& [variable, bytes] : later) store(variable, bytes);
  };

  for (const auto& [variable, bytes] : record.managed_turns) {
    if (has_changed(variable)) store(variable, bytes);
  }
  try {
    construct();
    for (const ManagedTurn& turn : std::vector(record.managed_turns)) {
      const std::vector<Byte> now = bytes_of(turn.variable);
      if (now == turn.bytes) continue;
      if (has_changed(turn.variable)) throw failure("writes it too");
      for (Record& other : all) {
        for (ManagedTurn& theirs : other.managed_turns) {
          if (theirs.variable == turn.variable && theirs.bytes == turn.bytes) theirs.bytes = now;
        }
      }
    }
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

}  // namespace cuctor::detail
