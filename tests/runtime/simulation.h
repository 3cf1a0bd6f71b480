// The fixture for what only the stand-in can show.
#pragma once

#include <stand_in.h>

#include <vector>

#include "fixture.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void** __cudaRegisterFatBinary(void*);
extern "C" void __cudaUnregisterFatBinary(void**);
extern "C" void __cudaRegisterVar(void**, void*, char*, const char*, int, std::size_t, int, int);
extern "C" void __cudaRegisterManagedVar(void**, void**, char*, const char*, int, std::size_t, int,
                                         int);
extern "C" char __cudaInitModule(void**);
// NOLINTEND(bugprone-reserved-identifier)

namespace fixture {

using stand_in::count_calls;

struct Mixed {
  std::vector<int> list;
  const void* symbol;
  const void* memory;
};

inline constexpr Field mixed_fields[] = {Field::vector(".list", 0, element<int>()),
                                         Field::pointer(".symbol", 24, untyped),
                                         Field::pointer(".memory", 32, untyped), Field::end()};

class Simulation : public Runtime {
 public:
  ~Simulation() override {
    stand_in::set_device_count(8);
    reset_devices();
    destroy_objects();
    __cudaUnregisterFatBinary(module_);
  }

 protected:
  static void reset_devices() {
    printed_by([] {
      for (int device = 7; device >= 0; --device) {
        cudaSetDevice(device);
        cudaDeviceReset();
      }
    });
  }

  /// As nvcc's start-up code does for a variable.
  Symbol load(void* twin, std::size_t size, const char* name = "symbol") {
    __cudaRegisterVar(module_, twin, nullptr, name, 0, size, 0, 0);
    return {twin, cuctor::Memory::device};
  }

  Mixed& define_mixed(const void* symbol, const void* memory) {
    return define<Mixed>("mixed", constant_symbol(1), mixed_fields,
                         [&](Mixed& x) { x = {{1, 2, 3}, symbol, memory}; });
  }

  /// Objects that between them need every kind of call.
  Mixed& define_scene() {
    void* memory = nullptr;
    EXPECT_CUDA(cudaMalloc(&memory, 8));
    define_int("gain", constant_symbol(0), 42);
    Mixed& mixed = define_mixed(plain_table(), memory);
    define_tracer('a', constant_symbol(2));
    for (int i = 3; i != 24; ++i) define_int("many", constant_symbol(i), i);
    define_tracer('b', device_symbol(0));
    end_file();
    return mixed;
  }

 private:
  void** module_ = __cudaRegisterFatBinary(nullptr);
};

}  // namespace fixture
