// How an output that does without the runtime uploads an object that holds pointers.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "fields.h"

namespace cuctor {

/// An object to which those pointers may lead.
struct Target {
  const void* on_host;
  const void* symbol;
  std::size_t size;
};

class Relocation {
 public:
  template <std::size_t Count>
  explicit Relocation(const Target (&targets)[Count]) : targets_(targets), count_(Count) {}

  /// Uploads a copy of `object`, in which each pointer has its value for the current context.
  cudaError_t upload(const char* name, const void* object, std::size_t size, const Field* table,
                     cudaError_t (*send)(const void*, cudaStream_t)) const {
    std::string bytes(static_cast<const char*>(object), size);
    const cudaError_t error = move_all(table, 0, &bytes[0], name);
    return error != cudaSuccess ? error : send(bytes.data(), nullptr);
  }

 private:
  cudaError_t move_all(const Field* table, int row, char* bytes, const std::string& path) const {
    cudaError_t error = cudaSuccess;
    for (; row >= 0 && table[row].kind != Field::Kind::end && error == cudaSuccess; ++row) {
      const Field& field = table[row];
      if (field.kind == Field::Kind::pointer) error = move(bytes + field.offset, path + field.path);
      if (field.element.first_row < 0) continue;
      for (std::size_t i = 0; i != field.count && error == cudaSuccess; ++i) {
        error = move_all(table, field.element.first_row,
                         bytes + field.offset + i * field.element.size, path + field.path);
      }
    }
    return error;
  }

  cudaError_t move(char* pointer, const std::string& path) const {
    const char* address = nullptr;
    std::memcpy(&address, pointer, sizeof address);
    if (address == nullptr) return cudaSuccess;
    // A pointer to the end of one object may also be inside another.
    for (std::size_t end = 0; end != 2; ++end) {
      for (const Target* target = targets_; target != targets_ + count_; ++target) {
        const std::size_t offset =
            reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(target->on_host);
        if (offset >= target->size + end) continue;
        void* on_device = nullptr;
        const cudaError_t error = cudaGetSymbolAddress(&on_device, target->symbol);
        address = static_cast<char*>(on_device) + offset;
        std::memcpy(pointer, &address, sizeof address);
        return error;
      }
    }
    if (is_cudas(address) || is_cudas(address - 1)) return cudaSuccess;
    std::fprintf(stderr, "cuctor: error: '%s' points to host memory, which no kernel can read\n",
                 path.c_str());
    return cudaErrorInvalidDevicePointer;
  }

  static bool is_cudas(const void* address) {
    cudaPointerAttributes found{};
    return cudaPointerGetAttributes(&found, address) == cudaSuccess &&
           found.type != cudaMemoryTypeUnregistered;
  }

  const Target* targets_;
  std::size_t count_;
};

}  // namespace cuctor
