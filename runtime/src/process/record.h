// What the runtime knows of one object, in whichever context.
#pragma once

#include <thread>
#include <unordered_map>

#include "platform/loader.h"
#include "process/process_state.h"
#include "process/symbols.h"
#include "transfer/value.h"

namespace cuctor::detail {

struct Record;
struct Replica;

/// An object as it was when a device-built one was declared.
struct Turn {
  Record* record;
  std::shared_ptr<const Image> image;
};

/// The same for a `__managed__` variable.
struct ManagedTurn {
  Range variable;
  std::vector<Byte> bytes;
};

/// The same for an allocation of CUDA's, which is too large to keep, and may be in use.
struct CudaMemoryTurn {
  Range memory;
  /// Absent until it has been read.
  std::optional<std::size_t> digest;
};

struct Record {
  enum class Stage : unsigned char {
    constructing,  ///< Its host constructor is running.
    waiting,       ///< No context may have it yet.
    admitted,
    withdrawn,
  };

  /// Where a pointer that leaves the object leads.
  struct Link {
    /// The id of another object's block, or 0.
    std::uint64_t block = 0;
    /// The id of a CUDA allocation, or 0. After a reset, a new one may well have the same address.
    unsigned long long allocation = 0;
  };

  Record(const Description& description, Unit unit_of_file)
      : object(description),
        unit(unit_of_file),
        host{address_of(object.variable != nullptr ? object.variable : object.storage),
             object.size},
        awaits_construction(object.awaits_construction) {}

  Description object;
  Unit unit;
  Range host;
  std::thread::id thread = std::this_thread::get_id();
  /// Null until CUDA knows its symbol. Till then no kernel can read it.
  Module module = nullptr;
  Stage stage = Stage::constructing;
  /// Whether the end of its file's constructors has passed.
  bool is_sealed = false;
  /// A plain variable of another file, with the value that nvcc gave it on the device.
  bool is_adopted = false;
  /// Whether host code named it, or may have, when that value could not be fetched yet.
  bool was_named_early = false;
  /// Whether a plain C++ file may use it, at any moment.
  bool is_named_by_plain_file = false;
  bool awaits_construction;
  /// CUDA is shutting down, and takes along whatever has not been fetched.
  bool is_past_exit = false;

  Value value;
  /// The serials of the allocations that its constructor made.
  Range constructed{};
  /// Whether host code may have written it since it was last compared.
  bool is_dirty = false;
  bool was_opened = false;
  bool must_walk = false;
  /// Whether it is among the Registry's owners.
  bool is_owner = false;
  /// Counts the comparisons that found a change.
  std::uint64_t revision = 0;

  /// Whether every kernel may reach it, through a pointer or its symbol's address.
  bool is_shared = false;
  bool is_exposed = false;
  /// Whether kernels may write through a pointer in another object that leads into this one.
  bool is_written_by_others = false;
  /// The same for a pointer in another file. Host code may then read it without asking.
  bool is_written_unforeseen = false;
  /// Whether another object points into an allocation that this one has followed.
  bool is_aliased = false;
  /// By target.
  std::unordered_map<Address, Link> links;
  /// The objects that those lead into.
  std::vector<Record*> targets;
  /// The Registry's versions, when the links were made and when it was last walked.
  std::uint64_t linked_at = 0;
  std::uint64_t walked_at = 0;

  /// What its init kernel may read.
  std::vector<Turn> turns;
  std::vector<ManagedTurn> managed_turns;
  std::vector<CudaMemoryTurn> cuda_memory_turns;
  /// Whether its init kernel has run in any context.
  bool was_built = false;
  /// The last object that has a turn of this one.
  const Record* last_reader = nullptr;

  /// Its copies in the contexts, and what each has yet to be sent.
  std::vector<Replica*> replicas;
  std::vector<Ranges*> pending;
  /// The one whose value the host's memory shows, if any.
  const Replica* shown = nullptr;

  bool is_managed() const { return object.memory == Memory::managed; }
  bool is_due() const { return stage == Stage::admitted && (module != nullptr || is_managed()); }

  bool owns_memory() const { return value.image() != nullptr && value.image()->blocks.size() > 1; }

  /// Through a constant object that owns nothing, kernels can write only other memory.
  bool is_written_by_name() const {
    return object.is_written_by_kernels && (object.memory != Memory::constant || owns_memory());
  }

  /// The copy of an unmarked global is in constant memory if its own file's kernels only read it.
  bool can_be_written() const {
    return owns_memory() || object.memory != Memory::constant ||
           (object.variable != nullptr && !is_read_only(host.begin));
  }

  bool may_be_written_by_kernels() const {
    return is_written_by_name() || is_written_by_others || is_written_unforeseen || is_exposed;
  }

  /// Whether the host may have pointers to its memory of which its code gave no sign.
  bool has_unseen_pointers() const {
    return is_aliased || is_written_unforeseen ||
           (value.image() != nullptr && value.image()->has_borrowed);
  }

  /// Whether host code may use it at any moment without naming it.
  bool is_open() const {
    return !object.is_manual && (has_unseen_pointers() || ProcessState::get().is_open(host.begin));
  }

  bool needs_comparing() const {
    return is_dirty || (!object.is_manual && (object.is_always_compared || has_unseen_pointers()));
  }
};

using Records = std::vector<Record*>;

}  // namespace cuctor::detail
