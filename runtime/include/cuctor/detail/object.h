// How generated code hands an object to the runtime library.
#pragma once

#include <cstddef>

#include "fields.h"

namespace cuctor {
namespace v1 {

enum class Memory : unsigned char { constant, device, managed };

/// The user's declaration, for messages.
struct Place {
  const char* name;
  const char* file;
  unsigned line;
};

/// Builds or destroys an object at an address: a host function, or the host stub of a kernel.
using Step = void (*)(void* at);

/// Everything the runtime knows about an object. Generated code makes one with the functions in
/// <cuctor/generated.h> and never names these members, so they may change between releases.
struct Description {
  Place place;
  Memory memory;
  /// The address that CUDA's symbol calls take. On the host it is writable and zero, and a guard
  /// byte follows its `size` bytes. For a managed object it is the object itself, or null if CUDA
  /// could not provide it.
  void* storage;
  std::size_t size;
  /// Whether `construct` and `destroy` are kernels, run in each context, or host functions.
  bool on_device;
  Step construct;
  Step destroy = nullptr;
  /// The least number of threads that the `construct` kernel needs, in a one-dimensional launch.
  /// With 1 it is launched on exactly one.
  std::size_t threads = 1;
  const Field* fields = nullptr;
  /// The size of the largest read-only text with a null character inside it that the initializer
  /// can reach. That many bytes on either side of a text pointer must be copied with it.
  std::size_t text_extent = 0;

  Description destroyed_by(Step step) const {
    Description result = *this;
    result.destroy = step;
    return result;
  }
  Description in_parallel(std::size_t elements) const {
    Description result = *this;
    result.threads = elements;
    return result;
  }
  Description with_pointers(const Field* table, std::size_t longest_text = 0) const {
    Description result = *this;
    result.fields = table;
    result.text_extent = longest_text;
    return result;
  }
};

}  // namespace v1

namespace detail {
struct Record;
}

namespace v1 {

/// Stands where the user's object stood among the file's globals. Its constructor runs a host
/// `construct` step and registers the object; its destructor withdraws it, and runs a host
/// `destroy` step. A second Object for the same storage (an inline variable) does neither.
class __attribute__((visibility("hidden"))) Object {
 public:
  explicit Object(const Description& description);
  ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

 private:
  detail::Record* record_ = nullptr;
};

/// The last global of a rewritten file. A constructor may change an object declared before its own,
/// so the values that every context gets are taken here, or at an earlier first use.
struct __attribute__((visibility("hidden"))) EndOfConstruction {
  EndOfConstruction();
};

}  // namespace v1
}  // namespace cuctor
