// Does at run time what generated code does before main, and looks at the results as kernels do.
#pragma once

#include <cuctor/cuctor.h>
#include <cuctor/detail/object.h>
#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "device_code.h"

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)
#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)
#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace fixture {

using cuctor::v1::Description;
using cuctor::v1::Element;
using cuctor::v1::Field;
using cuctor::v1::plain;
using cuctor::v1::Step;

template <class T>
constexpr Element element(int first_row = plain) {
  return {sizeof(T), alignof(T), first_row};
}

extern const Field tracer_fields[];

/// The bytes of a T on the device. Its pointers are the device's, and must be followed with `peek`.
template <class T>
struct Bytes {
  alignas(T) unsigned char bytes[sizeof(T)];

  const T& operator*() const { return *reinterpret_cast<const T*>(bytes); }
  const T* operator->() const { return &**this; }
};

/// Has a kernel read `size` bytes at `from`.
void peek_bytes(void* to, const void* from, std::size_t size);

template <class T>
Bytes<T> peek(const T* from) {
  Bytes<T> value{};
  peek_bytes(value.bytes, static_cast<const void*>(from), sizeof(T));
  return value;
}

template <class Char>
std::basic_string<Char> peek_text(const Char* from, std::size_t count) {
  std::basic_string<Char> text(count, Char{});
  peek_bytes(text.data(), from, count * sizeof(Char));
  return text;
}

void* symbol_address(const void* twin);

/// Where the object whose host twin is `twin` is in the current context.
template <class T>
T* on_device(T& twin) {
  return static_cast<T*>(symbol_address(static_cast<const void*>(&twin)));
}

template <class T>
Bytes<T> read(const T& twin) {
  return peek(on_device(twin));
}

/// What a kernel sees in the first int of `constant_symbol(0)`, or -1 if its launch fails.
int first_int();

/// What `action` and its kernels print.
std::string printed_by(const std::function<void()>& action);

/// A function of the driver API, with its signature in that version of CUDA.
void* driver_function(const char* name, int version = 12000);

struct SeenFailure {
  std::string object;
  std::string file;
  unsigned line;
  cudaError_t error;
  std::string message;
};

/// Objects are declared in "scene.cu", at line 10 and on. A handler collects failures.
class Runtime : public testing::Test {
 public:
  Runtime();
  ~Runtime() override;

 protected:
  /// A host-built object, which `build` gets after its default construction.
  template <class T, class Build>
  T& define(const char* name, Symbol symbol, const Field* fields, Build build,
            std::size_t text_extent = 0) {
    const Step destroy = [](void* at) { static_cast<T*>(at)->~T(); };
    define_on_host(
        describe(name, symbol, sizeof(T)).with_pointers(fields, text_extent).destroyed_by(destroy),
        [&](void* at) { build(*::new (at) T()); });
    return *static_cast<T*>(symbol.twin);
  }

  int& define_int(const char* name, Symbol symbol, int value);
  void define_on_host(Description description, const std::function<void(void*)>& build);
  void define_on_device(Description description, Step kernel);
  Tracer& define_tracer(char letter, Symbol symbol);
  Description describe(const char* name, Symbol symbol, std::size_t size) const;

  static void end_file() { const cuctor::v1::EndOfConstruction end; }

  /// As static destructors would.
  void destroy_objects();

  /// Expects that a launch is refused with `error`, and returns the message.
  static std::string refusal(cudaError_t error = cudaErrorInvalidDevicePointer);

  static std::vector<SeenFailure> failures;

 private:
  std::list<cuctor::v1::Object> objects_;
  std::vector<std::pair<void*, std::size_t>> twins_;
};

}  // namespace fixture
