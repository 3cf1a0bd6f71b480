// Does at run time what generated code does before main, and looks at the results as kernels do.
#pragma once

#include <cuctor/cuctor.h>
#include <cuctor/detail/code.h>
#include <cuctor/detail/host_access.h>
#include <cuctor/detail/object.h>
#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "device_code.h"

struct CUctx_st;  // NOLINT(readability-identifier-naming)

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)
#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)
#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace fixture {

using cuctor::Description;
using cuctor::Element;
using cuctor::Field;
using cuctor::keep;
using cuctor::plain;
using cuctor::Step;
using cuctor::write;

template <class T>
constexpr Element element(int first_row = plain) {
  return {sizeof(T), alignof(T), first_row};
}

/// What a `void*` points to.
constexpr Element untyped{0, 1, plain};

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

/// Launches `copy_bytes`, or a kernel like it.
cudaError_t launch_copy(void* to, const void* from, std::size_t size, cudaStream_t stream = nullptr,
                        decltype(copy_bytes) kernel = copy_bytes);

/// Has a kernel store `value` at the device address `to`.
void poke_bytes(void* to, const void* value, std::size_t size);

template <class T>
void poke(T* to, const typename std::common_type<T>::type& value) {
  poke_bytes(static_cast<void*>(to), static_cast<const void*>(&value), sizeof(T));
}

/// Asks CUDA behind the runtime's back, as kernels find a symbol.
void* symbol_address(const void* twin);

/// Where the object whose host twin is `twin` is in the current context.
template <class T>
T* on_device(T& twin) {
  return static_cast<T*>(symbol_address(static_cast<const void*>(&twin)));
}

template <class T>
Bytes<T> in_kernel(const T& twin) {
  return peek(on_device(twin));
}

/// What a kernel sees in the first int of `constant_symbol(0)`, or -1 if its launch fails.
int first_int();

/// What `action` and its kernels print.
std::string printed_by(const std::function<void()>& action);

/// A function of the driver API, with its signature in that version of CUDA.
void* driver_function(const char* name, int version = 12000);

/// A failure to restore the thread's state cannot be made good, so a test does that.
void restore_after(const char* failed_call);

/// A context of the driver API on device 0, current for its lifetime.
class SecondContext {
 public:
  SecondContext();
  ~SecondContext();

 private:
  CUctx_st* context_ = nullptr;
};

/// Ints that kernels and the host share. They start as -1.
class Results {
 public:
  explicit Results(std::size_t count = 1);
  ~Results();
  int* get() const { return static_cast<int*>(values_); }
  int& operator[](std::size_t index) const { return get()[index]; }

 private:
  void* values_ = nullptr;
};

/// A non-blocking stream.
cudaStream_t make_stream();
/// The same, behind the runtime's back.
cudaStream_t make_driver_stream();

/// What `action` has the runtime log, less the prefix and the context of each line.
std::string logged_by(const std::function<void()>& action);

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
  using Refine = std::function<Description(Description)>;

  /// A host-built object, which `build` gets after its default construction.
  template <class T, class Build>
  T& define(const char* name, Symbol symbol, const Field* fields, Build build,
            const Refine& refine = nullptr) {
    const Step destroy = [](void* at) { static_cast<T*>(at)->~T(); };
    const Description description =
        describe(name, symbol, sizeof(T)).with_fields(fields).destroyed_by(destroy);
    define_on_host(refine ? refine(description) : description,
                   [&](void* at) { build(*::new (at) T()); });
    return *static_cast<T*>(symbol.twin);
  }

  /// The same, in a file of its own.
  template <class T>
  T& define_file(const char* name, Symbol symbol, const Field* fields,
                 const Refine& refine = nullptr) {
    T& object = define<T>(name, symbol, fields, [](T&) {}, refine);
    end_file();
    return object;
  }

  int& define_int(const char* name, Symbol symbol, int value);
  void define_on_host(Description description, const std::function<void(void*)>& build);
  void define_on_device(Description description, Step kernel);
  Tracer& define_tracer(char letter, Symbol symbol);
  Description describe(const char* name, Symbol symbol, std::size_t size) const;

  /// Registers an object that needs no construction.
  void define_as_is(const Description& description);

  static void end_file();

  /// As static destructors would.
  void destroy_objects();

  /// Expects that a launch is refused with `error`, and returns the message.
  static std::string refusal(cudaError_t error = cudaErrorInvalidDevicePointer);

  static std::vector<SeenFailure> failures;

 private:
  std::list<cuctor::Object> objects_;
  std::vector<std::pair<void*, std::size_t>> twins_;
};

}  // namespace fixture
