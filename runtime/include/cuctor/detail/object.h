// How generated code hands an object to the runtime library.
#pragma once

#include <driver_types.h>

#include <cstddef>

#include "fields.h"
#include "unit.h"

namespace cuctor {

enum class Memory : unsigned char { constant, device, managed };

/// The user's declaration, for messages.
struct Place {
  const char* name;
  const char* file;
  unsigned line;
};

/// Builds or destroys an object at an address: a host function, or the host stub of a kernel.
using Step = void (*)(void* at);

/// Copies a whole object's bytes to its symbol.
using Upload = cudaError_t (*)(const void* from, cudaStream_t stream);

/// Everything the runtime knows about an object. Generated code makes one with the functions in
/// <cuctor/generated.h> and those below, and never names the data members.
struct Description {
  Place place;
  Memory memory;
  /// The address that CUDA's symbol calls take. Unless there is a `variable`, the host's object is
  /// there: it starts as zeros, and a guard byte follows its `size` bytes. For a managed object it
  /// is the object itself, or null if CUDA could not provide it.
  void* storage;
  std::size_t size;
  /// Whether `construct` and `destroy` are kernels, run in each context, or host functions.
  bool on_device;
  Step construct;
  /// Without it, the runtime makes the same call itself.
  Upload upload = nullptr;
  Step destroy = nullptr;
  std::size_t threads = 1;
  const Field* fields = nullptr;
  const volatile void* variable = nullptr;
  const char* inline_symbol = nullptr;
  void** first_instance = nullptr;
  const void* const* read_objects = nullptr;
  std::size_t read_count = 0;
  bool reads_anything = false;
  bool may_hide_addresses = false;
  bool is_written_by_kernels = false;
  bool is_written_by_constructors = false;
  bool is_written_through = false;
  bool is_used_at_exit = false;
  bool is_always_compared = false;
  bool is_reached_by_all = false;
  bool is_manual = false;
  bool awaits_construction = false;

  Description destroyed_by(Step step) const { return with(&Description::destroy, step); }

  /// The `construct` kernel needs at least so many threads, in a one-dimensional launch. Without
  /// this it is launched on exactly one.
  Description in_parallel(std::size_t count) const { return with(&Description::threads, count); }

  /// Without a table the object is plain bytes.
  Description with_fields(const Field* table) const { return with(&Description::fields, table); }

  /// The host's object is an ordinary variable, which C++ constructs and destroys. Several files
  /// may register it, each with its own symbol or all with the same.
  Description on_host_at(const volatile void* address) const {
    return with(&Description::variable, address);
  }

  /// A host address among its scalars, or among those of what it owns, stops the program.
  Description checked_for_addresses() const { return with(&Description::may_hide_addresses, true); }

  /// Kernels may write it, or what it owns.
  Description written_by_kernels() const { return with(&Description::is_written_by_kernels, true); }

  /// So may the init kernels that read it, which must therefore run before host code names it.
  Description written_by_constructors() const {
    return with(&Description::is_written_by_constructors, true);
  }

  /// Kernels may write what its pointers lead to, also in another object.
  Description written_through() const { return with(&Description::is_written_through, true); }

  /// A destructor or an exit handler may name it, once CUDA has shut down.
  Description used_at_exit() const { return with(&Description::is_used_at_exit, true); }

  /// The host may write it through pointers that no `write` or `keep` announces.
  Description always_compared() const { return with(&Description::is_always_compared, true); }

  /// Device code keeps its address, so a kernel of any file may come by it.
  Description reached_by_all() const { return with(&Description::is_reached_by_all, true); }

  /// Other files may define it too, and without separate compilation each then has its own symbol.
  /// One that has not been rewritten gives it this name.
  Description defined_inline(const char* symbol) const {
    return with(&Description::inline_symbol, symbol);
  }

  /// It comes from a template. If the host has constructed it for another file already, it is not
  /// constructed again, and `link`, unless null, gets that object's address.
  Description instantiated(void** link) const { return with(&Description::first_instance, link); }

  /// CUCTOR_MANUAL.
  Description manual() const { return with(&Description::is_manual, true); }

  /// A launch that may read it before cuctor::construct stops the program.
  Description awaiting_construction() const {
    return with(&Description::awaits_construction, true);
  }

  /// The host addresses of what the `construct` kernel may use. It sees them as they are now.
  Description reading(const void* const* objects, std::size_t count) const {
    return with(&Description::read_objects, objects).with(&Description::read_count, count);
  }

  /// The same, for a constructor that calls code which is out of sight.
  Description reading_anything() const { return with(&Description::reads_anything, true); }

 private:
  template <class Member>
  Description with(Member Description::* member, Member value) const {
    Description result = *this;
    result.*member = value;
    return result;
  }
};

namespace detail {
struct Record;
}

/// Stands where the user's object stood among the file's globals. Its constructor registers the
/// object and runs a host `construct` step; its destructor withdraws it, and runs a host `destroy`
/// step. A second Object for the same storage does neither.
class __attribute__((visibility("hidden"))) Object {
 public:
  explicit Object(const Description& description, detail::Unit unit = &detail::this_unit);
  ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

 private:
  detail::Record* record_ = nullptr;
};

/// The last global of a generated file. Until here, the file's objects may change unannounced.
struct __attribute__((visibility("hidden"))) EndOfConstruction {
  explicit EndOfConstruction(detail::Unit unit = &detail::this_unit);
};

/// Starts to record what `new` returns. An `Object` does so when its table needs it, which is too
/// late for a variable that C++ has constructed: its file defines one of these with priority 101.
struct __attribute__((visibility("hidden"))) RecordAllocations {
  RecordAllocations();
};

}  // namespace cuctor
