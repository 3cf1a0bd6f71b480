#include "fixture.h"

#include <cuda.h>
#include <dlfcn.h>

#include <cstring>

#pragma weak cuGetProcAddress_v2

namespace fixture {

const Field tracer_fields[] = {Field::pointer(".value", offsetof(Tracer, value)),
                               Field::array(".ends", offsetof(Tracer, ends), 2, element<void*>(3)),
                               Field::end(), Field::pointer(".end", 0), Field::end()};

void peek_bytes(void* to, const void* from, std::size_t size) {
  void* buffer = nullptr;
  ASSERT_CUDA(cudaMalloc(&buffer, size));
  void* arguments[] = {static_cast<void*>(&buffer), static_cast<void*>(&from), &size};
  EXPECT_CUDA(cudaLaunchKernel(reinterpret_cast<void*>(copy_bytes), 1, 1, arguments, 0, nullptr));
  EXPECT_CUDA(cudaMemcpy(to, buffer, size, cudaMemcpyDeviceToHost));
  EXPECT_CUDA(cudaFree(buffer));
}

void* symbol_address(const void* twin) {
  void* address = nullptr;
  EXPECT_CUDA(cudaGetSymbolAddress(&address, twin));
  return address;
}

int first_int() {
  void* buffer = nullptr;
  EXPECT_CUDA(cudaMalloc(&buffer, sizeof(int)));
  launch_read_first(static_cast<int*>(buffer));
  int value = -1;
  if (cudaGetLastError() == cudaSuccess) {
    EXPECT_CUDA(cudaMemcpy(&value, buffer, sizeof value, cudaMemcpyDeviceToHost));
  }
  EXPECT_CUDA(cudaFree(buffer));
  return value;
}

std::string printed_by(const std::function<void()>& action) {
  testing::internal::CaptureStdout();
  action();
  return testing::internal::GetCapturedStdout();
}

void* driver_function(const char* name, int version) {
  auto* get_address = &cuGetProcAddress_v2;
  if (get_address == nullptr) {
    get_address = reinterpret_cast<decltype(get_address)>(
        dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuGetProcAddress_v2"));
  }
  void* function = nullptr;
  EXPECT_EQ(get_address(name, &function, version, 0, nullptr), CUDA_SUCCESS) << name;
  return function;
}

std::vector<SeenFailure> Runtime::failures;

Runtime::Runtime() {
  cuctor::set_error_handler([](const cuctor::Failure* failure) {
    failures.push_back(
        {failure->object, failure->file, failure->line, failure->error, failure->message});
  });
}

Runtime::~Runtime() {
  printed_by([] { cuctor::finalize(); });
  EXPECT_TRUE(failures.empty()) << failures.front().message;
  failures.clear();
  destroy_objects();
  cuctor::set_error_handler(nullptr);
  cudaGetLastError();
}

void Runtime::destroy_objects() {
  while (!objects_.empty()) objects_.pop_back();
  for (const auto& [twin, size] : std::exchange(twins_, {})) std::memset(twin, 0, size);
}

Description Runtime::describe(const char* name, Symbol symbol, std::size_t size) const {
  const unsigned line = 10 + objects_.size();
  return {{name, "scene.cu", line}, symbol.memory, symbol.twin, size, false, nullptr};
}

int& Runtime::define_int(const char* name, Symbol symbol, int value) {
  return define<int>(name, symbol, nullptr, [&](int& object) { object = value; });
}

void Runtime::define_on_host(Description description, const std::function<void(void*)>& build) {
  static const std::function<void(void*)>* current = nullptr;
  current = &build;
  description.construct = [](void* at) { (*current)(at); };
  objects_.emplace_back(description);
  twins_.emplace_back(description.storage, description.size);
}

void Runtime::define_on_device(Description description, Step kernel) {
  description.on_device = true;
  description.construct = kernel;
  objects_.emplace_back(description);
}

Tracer& Runtime::define_tracer(char letter, Symbol symbol) {
  const Description description = describe(letter == 'a' ? "a" : "b", symbol, sizeof(Tracer));
  define_on_device(description.with_pointers(tracer_fields).destroyed_by(destroy_tracer),
                   letter == 'a' ? construct_a : construct_b);
  return *static_cast<Tracer*>(symbol.twin);
}

std::string Runtime::refusal(cudaError_t error) {
  EXPECT_EQ(first_int(), -1);
  const std::vector<SeenFailure> seen = std::exchange(failures, {});
  if (seen.size() != 1) return std::to_string(seen.size()) + " failures";
  EXPECT_EQ(seen.front().error, error);
  return seen.front().message;
}

}  // namespace fixture

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // A child that was only forked could not use CUDA.
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  if (!fixture::set_up_cuda()) {
    std::puts("skipped: no GPU");
    return 77;
  }
  return RUN_ALL_TESTS();
}
