#pragma GCC visibility push(default)
#include <cuctor/module.h>
#pragma GCC visibility pop

#include <cuctor/detail/module_object.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace cuctor {
namespace {

constexpr unsigned threads_per_block = 256;

/// A failed driver call. It never leaves this file.
struct DriverError {
  CUresult result;
};

/// Calls a function of the driver that the host has loaded.
template <class Function, class... Arguments>
CUresult try_call(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) return CUDA_ERROR_NOT_INITIALIZED;
  return reinterpret_cast<Function*>(function)(arguments...);
}

void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw DriverError{result};
}

// <cuda.h> defines many names as macros for their current versions, so expand before quoting.
#define CUCTOR_QUOTE(name) #name
#define CUCTOR_TRY(name, ...) try_call<decltype(name)>(CUCTOR_QUOTE(name), __VA_ARGS__)
#define CUCTOR_CALL(name, ...) check(CUCTOR_TRY(name, __VA_ARGS__))

void wait_for_context() { check(try_call<CUresult()>("cuCtxSynchronize")); }

CUdeviceptr address_of(void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

/// Copies an object on the device, and moves the pointers into it along. They are told by their
/// values: nothing else that a constructor stores can be an address within a fresh allocation.
void move_object(CUdeviceptr from, CUdeviceptr to, std::size_t size) {
  std::vector<unsigned char> bytes(size);
  CUCTOR_CALL(cuMemcpyDtoH, bytes.data(), from, size);
  for (std::size_t offset = 0; offset + sizeof(CUdeviceptr) <= size; ++offset) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    if (word - from > size) continue;
    word += to - from;
    std::memcpy(&bytes[offset], &word, sizeof word);
    offset += sizeof word - 1;
  }
  CUCTOR_CALL(cuMemcpyHtoD, to, bytes.data(), size);
}

class Object {
 public:
  Object(CUmodule module, std::size_t index) : module_(module), index_(std::to_string(index)) {}

  /// Reads the module's record. False if there is none.
  bool load() {
    const std::string name = "cuctor_module_object_" + index_;
    const CUresult found = CUCTOR_TRY(cuModuleGetGlobal, &address_, nullptr, module_, name.c_str());
    if (found == CUDA_ERROR_NOT_FOUND) return false;
    check(found);
    CUCTOR_CALL(cuMemcpyDtoH, &record_, address_, sizeof record_);
    return true;
  }

  const char* label() const { return record_.label; }
  bool is_last() const { return record_.is_last; }

  void construct() {
    if (record_.built_at != nullptr) return;
    const CUdeviceptr storage = address_of(record_.storage);
    CUdeviceptr at = storage;
    // One spare byte keeps the object's end from being the start of another allocation.
    if (record_.is_constant) CUCTOR_CALL(cuMemAlloc, &at, record_.size + 1);
    try {
      CUCTOR_CALL(cuMemsetD8, at, 0, record_.size);
      run("cuctor_module_init_", at, record_.threads);
      if (at != storage) move_object(at, storage, record_.size);
      set_built_at(at);
    } catch (const DriverError&) {
      if (at != storage) CUCTOR_TRY(cuMemFree, at);
      throw;
    }
  }

  void destroy() {
    if (record_.built_at == nullptr) return;
    const CUdeviceptr storage = address_of(record_.storage);
    const CUdeviceptr at = address_of(record_.built_at);
    wait_for_context();
    if (record_.has_destructor) {
      if (at != storage) move_object(storage, at, record_.size);
      run("cuctor_module_fini_", at, 1);
    }
    set_built_at(0);
    if (at != storage) CUCTOR_CALL(cuMemFree, at);
  }

 private:
  void run(const char* prefix, CUdeviceptr at, std::uint64_t threads) const {
    CUfunction kernel = nullptr;
    CUCTOR_CALL(cuModuleGetFunction, &kernel, module_, (prefix + index_).c_str());
    const unsigned block = threads == 1 ? 1 : threads_per_block;
    void* arguments[] = {&at};
    CUCTOR_CALL(cuLaunchKernel, kernel, (threads + block - 1) / block, 1, 1, block, 1, 1, 0,
                nullptr, arguments, nullptr);
    CUCTOR_CALL(cuStreamSynchronize, nullptr);
  }

  void set_built_at(CUdeviceptr at) {
    record_.built_at = reinterpret_cast<void*>(at);
    CUCTOR_CALL(cuMemcpyHtoD, address_, &record_, sizeof record_);
    // A copy from pageable memory may return before it has reached the device.
    CUCTOR_CALL(cuStreamSynchronize, nullptr);
  }

  CUmodule module_;
  std::string index_;
  CUdeviceptr address_ = 0;
  ModuleObject record_{};
};

enum class Task { construct, destroy };

CUresult for_each_object(CUmodule module, Task task) noexcept {
  std::vector<Object> objects;
  const char* subject = "the objects of a module";
  CUresult result = CUDA_SUCCESS;
  try {
    for (Object next(module, 0); next.load(); next = Object(module, objects.size())) {
      objects.push_back(next);
      if (next.is_last()) break;
    }
    for (std::size_t i = 0; i != objects.size(); ++i) {
      Object& object = objects[task == Task::construct ? i : objects.size() - 1 - i];
      subject = object.label();
      task == Task::construct ? object.construct() : object.destroy();
    }
    return CUDA_SUCCESS;
  } catch (const DriverError& error) {
    result = error.result;
  } catch (const std::bad_alloc&) {
    result = CUDA_ERROR_OUT_OF_MEMORY;
  }
  const char* name = "the CUDA driver is not loaded";
  CUCTOR_TRY(cuGetErrorName, result, &name);
  std::fprintf(stderr, "cuctor: error: cannot %s %s: %s\n",
               task == Task::construct ? "construct" : "destroy", subject, name);
  return result;
}

}  // namespace
}  // namespace cuctor

CUresult cuctor_module_init(CUmodule module) {
  return cuctor::for_each_object(module, cuctor::Task::construct);
}

CUresult cuctor_module_fini(CUmodule module) {
  return cuctor::for_each_object(module, cuctor::Task::destroy);
}
