// How the binaries of a process call on each other. Each has its own copy of the runtime, perhaps
// of another release, and perhaps its own CUDA runtime, so all here is plain C data. A change to
// its layout needs a new `process_state_version`.
#pragma once

#include <driver_types.h>

#include <array>
#include <cstdint>

#include "platform/cuda_calls.h"

namespace cuctor::detail {

struct Member;

/// A Failure, in a form that can cross between binaries and outlive the one it came from.
struct Report {
  cudaError_t error = cudaSuccess;
  unsigned line;
  std::array<char, 256> object;
  std::array<char, 1024> file;
  std::array<char, 3072> message;
};

/// A call that needs objects on the device.
struct Use {
  enum class Kind : unsigned char {
    preparation,      ///< Needs only that the context has had its first uploads.
    launch,           ///< Of the kernel `subject`, or of any if that is null.
    unseen_launch,    ///< The same at any later time, in any stream.
    symbol_read,      ///< The rest are about the variable `subject`.
    symbol_exposure,  ///< The program will be able to write it unseen.
    copy_to_symbol,
    copy_from_symbol,
    upload,
    download,
  };

  struct Copy {
    void* buffer;
    std::size_t size;
    std::size_t offset;
    cudaMemcpyKind direction;
    bool is_async;
  };

  Kind kind;
  const void* subject = nullptr;
  /// Never null, which could mean either default stream.
  cudaStream_t stream = cudaStreamLegacy;
  Copy copy{};
  ContextId context = 0;
  bool is_in_current_context = true;
  /// The Member of the binary whose call this is, whether or not that has joined.
  const Member* caller = nullptr;

  // What the members answer.

  /// To give CUDA in place of `subject`.
  const void* symbol = subject;
  /// The copy has been put in the stream already.
  bool is_done = false;
  /// Until the epoch changes, the same launch needs nothing.
  bool can_repeat = true;
  /// The stream may start a capture, or be destroyed, unseen.
  bool has_unknown_stream = false;
  /// `after_use` has something to fetch.
  bool needs_fetch = false;
};

/// Host code names an object.
struct Naming {
  Address object;
  bool is_write;
  /// Set once a context has been asked for, with the result.
  bool has_tried_context = false;
  cudaError_t context_error = cudaSuccess;

  // What the members answer.

  /// Only the device can build the object.
  bool needs_context = false;
  /// Until the epoch changes, naming it again needs nothing.
  bool can_repeat = true;
};

enum class StreamEvent : unsigned char { creation, capture, destruction };

/// A binary that has objects. Its functions are called with the process locked, and fill in the
/// report when they fail. They may unlock it while they wait for the user's kernels.
struct Member {
  /// The context of the use is current. `after_use` is called only if it has something to fetch, or
  /// the epoch has changed meanwhile.
  cudaError_t (*before_use)(Use* use, Report* report);
  cudaError_t (*after_use)(Use* use, Report* report);
  cudaError_t (*name)(Naming* naming, Report* report);
  /// For the current context.
  cudaError_t (*finalize)(Report* report);
  /// Sets `device` if `host` is in one of the binary's device variables, or at its end.
  cudaError_t (*translate)(Address host, Address* device);
  /// How many symbols stand for the host variable at `object`.
  std::size_t (*count_symbols)(Address object);
  /// After a creation, and before the others.
  void (*note_stream)(StreamEvent event, cudaStream_t stream, ContextId context);
  Member* next;
  Member* previous;
};

}  // namespace cuctor::detail
