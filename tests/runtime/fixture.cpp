#include "fixture.h"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "platform/cuda_calls.h"
#include "platform/failure.h"

#pragma weak cuGetProcAddress_v2

namespace fixture {

const Field tracer_fields[] = {Field::pointer(".value", offsetof(Tracer, value), untyped),
                               Field::array(".ends", offsetof(Tracer, ends), 2, element<void*>(5)),
                               Field::scalars(offsetof(Tracer, name), 1, 1),
                               Field::scalars(offsetof(Tracer, values), 2, sizeof(int)),
                               Field::end(),
                               Field::pointer(".end", 0, untyped),
                               Field::end()};

cudaError_t launch_copy(void* to, const void* from, std::size_t size, cudaStream_t stream,
                        decltype(copy_bytes) kernel) {
  void* arguments[] = {static_cast<void*>(&to), static_cast<void*>(&from), &size};
  return cudaLaunchKernel(reinterpret_cast<void*>(kernel), 1, 1, arguments, 0, stream);
}

void peek_bytes(void* to, const void* from, std::size_t size) {
  void* buffer = nullptr;
  ASSERT_CUDA(cudaMalloc(&buffer, size));
  EXPECT_CUDA(launch_copy(buffer, from, size));
  EXPECT_CUDA(cudaMemcpy(to, buffer, size, cudaMemcpyDeviceToHost));
  EXPECT_CUDA(cudaFree(buffer));
}

void poke_bytes(void* to, const void* value, std::size_t size) {
  void* buffer = nullptr;
  ASSERT_CUDA(cudaMalloc(&buffer, size));
  EXPECT_CUDA(cudaMemcpy(buffer, value, size, cudaMemcpyHostToDevice));
  EXPECT_CUDA(launch_copy(to, buffer, size));
  EXPECT_CUDA(cudaFree(buffer));
}

void* symbol_address(const void* twin) {
  void* address = nullptr;
  EXPECT_CUDA(cuctor::detail::real::get_symbol_address(&address, twin));
  return address;
}

void restore_after(const char* failed_call) {
  if (failed_call != nullptr && std::strcmp(failed_call, "cuCtxPopCurrent") == 0) {
    void* context = nullptr;
    reinterpret_cast<int (*)(void**)>(driver_function("cuCtxPopCurrent"))(&context);
  }
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaThreadExchangeStreamCaptureMode(&mode);
  cudaGetLastError();
}

SecondContext::SecondContext() {
  EXPECT_CUDA(cudaFree(nullptr));
  using Create = CUresult (*)(CUcontext*, unsigned, CUdevice);
  EXPECT_EQ(reinterpret_cast<Create>(driver_function("cuCtxCreate", 4000))(&context_, 0, 0), 0);
}

SecondContext::~SecondContext() {
  reinterpret_cast<CUresult (*)(CUcontext)>(driver_function("cuCtxDestroy"))(context_);
}

Results::Results(std::size_t count) {
  EXPECT_CUDA(cudaHostAlloc(&values_, count * sizeof(int), cudaHostAllocPortable));
  std::fill_n(get(), count, -1);
}

Results::~Results() { cudaFreeHost(values_); }

cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

cudaStream_t make_driver_stream() {
  cudaStream_t stream = nullptr;
  const auto create =
      reinterpret_cast<decltype(&cuStreamCreate)>(driver_function("cuStreamCreate"));
  EXPECT_EQ(create(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  return stream;
}

std::string logged_by(const std::function<void()>& action) {
  setenv("CUCTOR_LOG", "1", 1);
  cuctor::detail::read_log_setting();
  testing::internal::CaptureStderr();
  action();
  std::string log = testing::internal::GetCapturedStderr();
  unsetenv("CUCTOR_LOG");
  cuctor::detail::read_log_setting();
  for (std::size_t at = 0; (at = log.find("cuctor: ")) != std::string::npos;)
    log.erase(at, log.find(' ', at + 8) + 1 - at);
  for (std::size_t at = 0; (at = log.find(" in context")) != std::string::npos;)
    log.erase(at, log.find('\n', at) - at);
  return log;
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
  define_as_is(description);
}

void Runtime::define_as_is(const Description& description) {
  objects_.emplace_back(description, &cuctor::detail::this_unit);
  twins_.emplace_back(description.storage, description.size);
}

void Runtime::end_file() { const cuctor::EndOfConstruction end; }

void Runtime::define_on_device(Description description, Step kernel) {
  description.on_device = true;
  description.construct = kernel;
  define_as_is(description);
}

Tracer& Runtime::define_tracer(char letter, Symbol symbol) {
  const Description description = describe(letter == 'a' ? "a" : "b", symbol, sizeof(Tracer));
  define_on_device(description.with_fields(tracer_fields).destroyed_by(destroy_tracer),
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
