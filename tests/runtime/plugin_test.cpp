// Several binaries in one process. This executable exports no symbols. The first plug-in shares its
// CUDA runtime; on a GPU, the second has a static one of its own.

#include <dlfcn.h>

#include <cerrno>

#include "fixture.h"

namespace fixture {
namespace {

class Plugin {
 public:
  explicit Plugin(int number)
      : file_("$ORIGIN/lib" + std::string(program_invocation_short_name) + "_" +
              std::to_string(number) + ".so"),
        handle_(dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
    kernel_ = call<const void*>("get_kernel");
  }
  ~Plugin() { unload(); }

  template <class Result>
  Result call(const char* name) const {
    return reinterpret_cast<Result (*)()>(dlsym(handle_, name))();
  }

  const void* kernel() const { return kernel_; }

  std::string unload() {
    if (handle_ == nullptr) return "";
    std::string output = printed_by([&] { dlclose(std::exchange(handle_, nullptr)); });
    EXPECT_EQ(dlopen(file_.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr) << "still loaded";
    return output;
  }

 private:
  std::string file_;
  void* handle_;
  const void* kernel_ = nullptr;
};

using Plugins = Runtime;

TEST_F(Plugins, AreFinalizedWhenUnloadedAndStartAgainWhenReloaded) {
  ASSERT_CUDA(cudaFree(nullptr));
  for (const int number : {1, 2, 1, 2}) {
    Plugin plugin(number);
    EXPECT_EQ(printed_by([&] { EXPECT_EQ(plugin.call<int>("launch_own_kernel"), number); }),
              "+" + std::to_string(number) + " ");
    EXPECT_EQ(plugin.unload(), "-" + std::to_string(number) + " ");
  }
}

TEST_F(Plugins, AreReadyWhenAnotherBinaryLaunchesTheirKernel) {
  const Plugin first(1);
  const Plugin second(2);
  void* result = nullptr;
  ASSERT_CUDA(cudaMallocHost(&result, sizeof(int)));
  void* arguments[] = {static_cast<void*>(&result)};
  EXPECT_EQ(printed_by([&] {
              EXPECT_CUDA(cudaLaunchKernel(first.kernel(), 1, 1, arguments, 0, nullptr));
            }),
            "+1 +2 ");
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(*static_cast<int*>(result), 1);
  EXPECT_EQ(printed_by(cudaDeviceReset), "-2 -1 ");
  EXPECT_EQ(printed_by([&] { EXPECT_EQ(second.call<int>("launch_own_kernel"), 2); }), "+1 +2 ");
}

TEST_F(Plugins, MayBePointedInto) {
  static constexpr Field fields[] = {Field::pointer("", 0, untyped), Field::end()};
  const Plugin plugin(2);
  const auto* twin = plugin.call<const int*>("get_twin");
  const int*& pointer =
      define<const int*>("pointer", constant_symbol(0), fields, [&](const int*& x) { x = twin; });
  end_file();
  printed_by(cuctor::initialize);
  EXPECT_EQ(*peek(*in_kernel(pointer)), 2);
}

TEST_F(Plugins, GetWhatAnotherBinaryWritesAndSendItThroughItsPointers) {
  static constexpr Field fields[] = {Field::pointer("", 0, untyped), Field::end()};
  const Plugin plugin(2);
  int& gain = *const_cast<int*>(plugin.call<const int*>("get_twin"));
  printed_by(cuctor::initialize);
  write(gain) = 7;
  EXPECT_EQ(plugin.call<int>("launch_own_kernel"), 7);

  int*& pointer = define_file<int*>("pointer", constant_symbol(0), fields);
  write(gain) = 8;
  write(pointer) = &gain;
  first_int();
  EXPECT_EQ(logged_by([&] { EXPECT_EQ(*peek(*in_kernel(pointer)), 8); }), "");
}

TEST_F(Plugins, ShareTheHandlerAndTakeTheirsWithThem) {
  Plugin plugin(1);
  const cuctor::ErrorHandler ours = cuctor::set_error_handler(nullptr);
  plugin.call<void>("ignore_failures");
  const cuctor::ErrorHandler theirs = cuctor::set_error_handler(nullptr);
  EXPECT_NE(theirs, nullptr);
  cuctor::set_error_handler(theirs);
  plugin.unload();
  EXPECT_EQ(cuctor::set_error_handler(ours), nullptr);
}

}  // namespace
}  // namespace fixture
