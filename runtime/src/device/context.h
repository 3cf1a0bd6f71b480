// What one context has of this binary's objects.
#pragma once

#include <list>
#include <map>

#include "device/replica.h"
#include "process/registry.h"

namespace cuctor::detail {

/// Every step is noted as it completes, so after a Failure the same call continues from there, and
/// no constructor or destructor runs twice. The context must be current.
class Context {
 public:
  /// The context that holds a module, and one of the module's symbols there.
  struct Identity {
    CUcontext handle;
    ContextId id;
    Address symbol;
    std::optional<CudaAllocation> allocation;
  };

  /// Identifies the holder of the objects for the current context. They differ for a green context,
  /// which shares the variables of its device's primary context. None if no object is due, or none
  /// has code for this GPU.
  static std::optional<Identity> identify(Registry& registry, const char* verb);

  Context(Registry& objects, const Identity& identity);

  const Identity& identity() const { return identity_; }

  /// Whether the context still exists, if CUDA can tell. It need not be current.
  std::optional<bool> is_alive() const;

  /// Null if the context does not have the object.
  Replica* find(const Record& record) const;
  /// The same, but adds a replica, unless the object's file has no code for this GPU.
  Replica* replica_of(Record& record);
  const std::list<Replica>& replicas() const { return replicas_; }

  /// The address of a symbol, or 0 if its file has no code for this GPU.
  Address find_symbol(const Task& task, const void* symbol);
  const std::unordered_map<const void*, Address>& found_symbols() const { return symbols_; }

  Stream own_stream(const Task& task);

  /// Uploads or constructs, in order of registration, the objects that are due and not yet here.
  void prepare(bool has_other_contexts);

  bool needs_finalizing() const { return resources.holds_memory() || !destructible_.empty(); }

  /// Runs device destructors in reverse order, and frees memory. No kernel may be running.
  void finalize();

  Registry& registry;
  Resources resources;
  StreamOrder order;

  /// Copies of the host's read-only data, by the end of their host range.
  struct ReadOnlyCopy {
    Range host;
    Address address;
  };
  std::map<Address, ReadOnlyCopy> read_only;
  /// The device's values of function and vtable pointers, by module and by the host's value.
  std::map<std::pair<Module, Address>, Address> code_addresses;
  /// What must last until `finalize`: those copies, and what captured uploads read and write.
  std::vector<std::shared_ptr<const void>> kept;

 private:
  void send_unless_stale(Replica& replica);
  void construct(Replica& replica, bool has_other_contexts);
  void destroy(Replica& replica);
  void launch(const Task& task, Step kernel, std::size_t threads, const Replica& replica);

  Identity identity_;
  std::unordered_map<const void*, Address> symbols_;
  std::list<Replica> replicas_;
  /// The Registry's count of arrivals, when all were here.
  std::uint64_t prepared_at_ = 0;
  /// In order of construction.
  std::vector<Replica*> destructible_;
};

}  // namespace cuctor::detail
