// What one context has of this binary's objects.
#pragma once

#include <optional>
#include <vector>

#include "device/stream.h"
#include "platform/cuda_calls.h"
#include "process/registry.h"

namespace cuctor::detail {

/// Every step is noted as it completes, so after a Failure the same call continues from there, and
/// no constructor or destructor runs twice. The context must be current, and capture relaxed.
class Context {
 public:
  /// The context that holds a module, and one of the module's symbols there.
  struct Identity {
    CUcontext handle;
    unsigned long long id;
    Address symbol;
    std::optional<Allocation> allocation;
  };

  /// Identifies the holder of `record` for the current context. They differ for a green context,
  /// which shares the variables of its device's primary context.
  static Identity identify(const Record& record, const char* verb);

  Context(Registry& registry, const Identity& identity)
      : registry_(registry), identity_(identity) {}

  const Identity& identity() const { return identity_; }

  /// Whether the context still exists, if CUDA can tell. It need not be current.
  std::optional<bool> is_alive() const;

  bool needs_finalizing() const { return !allocations_.empty() || !destructible_.empty(); }

  /// Uploads or constructs, in order of registration, the objects that are due and not yet ready.
  void prepare();

  /// Runs device destructors in reverse order, and frees memory. No kernel may be running.
  void finalize();

 private:
  enum class State : unsigned char { absent, constructed, ready };

  struct Placement {
    State state = State::absent;
    Address symbol = 0;
    /// For a device-built `__constant__` object. Memory that its constructor allocated may point
    /// back here, so it stays until `finalize`.
    Address staging = 0;

    Address workplace() const { return staging != 0 ? staging : symbol; }
  };

  using Records = std::vector<const Record*>;

  Records find_pending();
  void allocate(const Records& pending);
  void relocate(const Records& pending);
  void upload(const Records& records, const Stream& stream);
  void construct(const Record& record, Stream& stream);
  void destroy(const Record& record, Stream& stream);
  void note(const Record& record, const char* verb) const;

  Registry& registry_;
  Identity identity_;
  /// By record. All before `first_pending_` are ready, or will never be due.
  std::vector<Placement> placements_;
  std::size_t first_pending_ = 0;
  /// By snapshot.
  std::vector<Address> heaps_;
  std::vector<bool> is_heap_uploaded_;
  std::vector<void*> allocations_;
  /// In order of construction.
  Records destructible_;
};

}  // namespace cuctor::detail
