#include "device/stream.h"

#include <array>

#include "platform/cuda_calls.h"
#include "platform/failure.h"

namespace cuctor::detail {
namespace {

using v1::Description;

/// A block of this size can be launched however many registers its kernel uses.
constexpr std::size_t block_size = 128;

}  // namespace

Stream::Stream(const Description& object, const char* verb) : verb_(verb) {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), object.place, verb_,
        "cudaStreamCreateWithFlags");
}

Stream::~Stream() {
  // After a failure, copies may still be reading host memory.
  cudaStreamSynchronize(stream_);
  cudaStreamDestroy(stream_);
}

void Stream::upload(const Description& object, const void* bytes) const {
  check(
      real::copy_to_symbol(object.storage, bytes, object.size, 0, cudaMemcpyHostToDevice, stream_),
      object.place, verb_, "cudaMemcpyToSymbolAsync");
}

void Stream::copy_to_device(const Description& object, Address to, const void* from,
                            std::size_t size) const {
  check(cudaMemcpyAsync(pointer_to(to), from, size, cudaMemcpyHostToDevice, stream_), object.place,
        verb_, "cudaMemcpyAsync");
}

void Stream::zero(const Description& object, Address at) const {
  check(cudaMemsetAsync(pointer_to(at), 0, object.size, stream_), object.place, verb_,
        "cudaMemsetAsync");
}

void Stream::launch(const Description& object, v1::Step kernel, std::size_t threads,
                    Address argument) const {
  const std::size_t block = threads <= 1 ? 1 : block_size;
  const std::size_t grid = threads <= 1 ? 1 : (threads + block - 1) / block;
  std::array<void*, 1> arguments{&argument};
  check(real::launch_kernel(reinterpret_cast<const void*>(kernel), dim3(grid), dim3(block),
                            arguments.data(), 0, stream_),
        object.place, verb_, "cudaLaunchKernel");
}

void Stream::wait(const Description& object, const char* work) const {
  check(cudaStreamSynchronize(stream_), object.place, verb_, work);
}

std::vector<unsigned char>& Stream::read(const Description& object, Address at) {
  buffer_.resize(object.size);
  check(cudaMemcpyAsync(buffer_.data(), pointer_to(at), buffer_.size(), cudaMemcpyDeviceToHost,
                        stream_),
        object.place, verb_, "cudaMemcpyAsync");
  wait(object, "cudaMemcpyAsync");
  return buffer_;
}

}  // namespace cuctor::detail
