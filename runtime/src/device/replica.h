// The copy of one object in one context.
#pragma once

#include "device/stream_order.h"
#include "process/record.h"

namespace cuctor::detail {

class Context;

struct Replica {
  enum class State : unsigned char {
    absent,
    constructed,  ///< Its init kernel has been launched.
    ready,
  };

  /// Where a block is on the device.
  struct Placement {
    std::uint64_t block;
    Address address;
    /// Shared with the blocks that were placed at the same time.
    DeviceMemory memory;
    mutable bool is_sent = false;
  };

  /// A host address that a symbol copy put in a pointer. The program may yet replace it.
  struct Stray {
    std::size_t offset;
    Address target;
  };

  Replica(Record& object, Context& holder, Address address)
      : record(object), context(holder), symbol(address) {
    record.replicas.push_back(this);
    record.pending.push_back(&pending);
  }
  ~Replica() {
    auto& replicas = record.replicas;
    auto& lists = record.pending;
    replicas.erase(std::find(replicas.begin(), replicas.end(), this));
    lists.erase(std::find(lists.begin(), lists.end(), &pending));
    if (record.shown == this) record.shown = nullptr;
  }
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  Record& record;
  Context& context;
  Address symbol;
  State state = State::absent;
  /// For a device-built `__constant__` object. Memory that its constructor allocated may point back
  /// here, so it stays until `finalize`.
  DeviceMemory staging;

  /// In order of the blocks' ids, for all but the object itself.
  std::vector<Placement> placements;
  /// From the lowest of their addresses to the highest.
  Range extent{};
  /// The last image whose blocks were placed, and the last that was sent.
  std::shared_ptr<const Image> placed;
  std::shared_ptr<const Image> sent;
  /// The host addresses of what the host has changed since.
  Ranges pending;
  /// Whether it has the value of an init kernel's turn, and not yet the host's present one.
  bool is_at_turn = false;
  /// Whether its own init kernel has built it, and it has not had the host's present writes since.
  bool is_newly_built = false;

  Users users;
  /// Whether kernels or symbol copies may have written it: ever, and since it was last fetched.
  bool has_diverged = false;
  bool is_ahead = false;
  /// The process's epoch at the last of those writes.
  std::uint64_t written_at = 0;
  std::vector<Stray> strays;

  /// The last capture that used it, and its record's revision then.
  unsigned long long capture = 0;
  std::uint64_t captured_revision = 0;

  /// Null if the block has none.
  const Placement* placement_of(const Block& block) const {
    if (placements.empty()) return nullptr;
    // The blocks of one walk have consecutive ids.
    const std::uint64_t guess = block.id - placements.front().block;
    if (guess < placements.size() && placements[guess].block == block.id) return &placements[guess];
    const auto found =
        std::partition_point(placements.begin(), placements.end(),
                             [&](const Placement& each) { return each.block < block.id; });
    return found != placements.end() && found->block == block.id ? &*found : nullptr;
  }

  Address address_of(const Block& block) const {
    return block.holder == 0 ? symbol : placement_of(block)->address;
  }

  bool has(const Block& block) const {
    if (block.holder == 0) return sent != nullptr && sent->root().id == block.id;
    const Placement* placement = placement_of(block);
    return placement != nullptr && placement->is_sent;
  }

  /// Whether a launch must send something first.
  bool is_behind() const {
    const Image& image = *record.value.image();
    return record.object.is_manual ? !has(image.root())
                                   : sent.get() != &image || !pending.is_empty();
  }

  void note_write() {
    ProcessState& process = ProcessState::get();
    if (!is_ahead) process.advance_epoch();
    has_diverged = is_ahead = true;
    written_at = process.epoch();
  }
};

}  // namespace cuctor::detail
