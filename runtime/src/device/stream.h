// A private stream, so that the runtime's work neither waits for the user's nor joins a capture.
#pragma once

#include <cuctor/detail/object.h>
#include <driver_types.h>

#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

/// Each operation is on behalf of an object, and throws a Failure that says that cuctor cannot
/// `verb` it. Host memory must stay as it is until the next `wait`.
class Stream {
 public:
  Stream(const v1::Description& object, const char* verb);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  void upload(const v1::Description& object, const void* bytes) const;
  void copy_to_device(const v1::Description& object, Address to, const void* from,
                      std::size_t size) const;
  void zero(const v1::Description& object, Address at) const;
  void launch(const v1::Description& object, v1::Step kernel, std::size_t threads,
              Address argument) const;

  /// `work` names what is in the stream, as in "its constructor".
  void wait(const v1::Description& object, const char* work) const;

  /// Waits, and returns the bytes of the object at `at`, in a buffer that the next read reuses.
  std::vector<unsigned char>& read(const v1::Description& object, Address at);

 private:
  const char* verb_;
  cudaStream_t stream_ = nullptr;
  std::vector<unsigned char> buffer_;
};

}  // namespace cuctor::detail
