// Every intercepted function is a first use, and a failure keeps it from being called.

#include <cstdint>

#include "fixture.h"

using Word = std::uintptr_t;
using Route = cudaError_t(Word, Word, Word, Word, Word, Word, Word, Word, Word);

// Each is declared under a name of its own, so that it can be called with zeros whatever its type.
#define CUCTOR_LAUNCH(name, ...) ROUTE(name)
#define CUCTOR_LAUNCH_EX CUCTOR_LAUNCH
#define CUCTOR_GRAPH_LAUNCH CUCTOR_LAUNCH
#define CUCTOR_COPY CUCTOR_LAUNCH
#define CUCTOR_SYMBOL CUCTOR_LAUNCH
#define CUCTOR_USE CUCTOR_LAUNCH
#define CUCTOR_NEW_STREAM(...)
#define CUCTOR_CAPTURE(...)
#define CUCTOR_CUSTOM(name)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define ROUTE(name)                             \
  extern "C" Route route_##name __asm__(#name); \
  extern "C" __attribute__((weak)) Route __real_##name;
#include "api/intercepted.def"
ROUTE(cudaGetFuncBySymbol)
ROUTE(cudaGetKernel)
#undef ROUTE
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace fixture {
namespace {

struct NamedRoute {
  const char* name;
  Route* wrapped;
  Route* real;
};

#define ROUTE(name) {#name, route_##name, __real_##name},
const NamedRoute routes[] = {
#include "api/intercepted.def"  // NOLINT(readability-duplicate-include)
    ROUTE(cudaGetFuncBySymbol) ROUTE(cudaGetKernel)};

using Routes = Runtime;

TEST_F(Routes, EachIsRefusedWhileAnObjectCannotBeUploaded) {
  static constexpr Field fields[] = {Field::pointer("", 0, untyped), Field::end()};
  int on_host = 0;
  define<int*>("stray", constant_symbol(0), fields, [&](int*& pointer) { pointer = &on_host; });
  end_file();
  int linked = 0;
  for (const auto& [name, wrapped, real] : routes) {
    if (real == nullptr) continue;
    ++linked;
    EXPECT_EQ(wrapped(0, 0, 0, 0, 0, 0, 0, 0, 0), cudaErrorInvalidDevicePointer) << name;
    EXPECT_EQ(std::exchange(failures, {}).size(), 1U) << name;
    EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevicePointer) << name;
    EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevicePointer) << name;
    EXPECT_CUDA(cudaGetLastError()) << name;
  }
  EXPECT_GE(linked, 20);
}

}  // namespace
}  // namespace fixture
