#include "scan/skim.h"

#include <gtest/gtest.h>

namespace cuctor {
namespace {

TEST(Skim, StopsAtWhatMayBeADeviceVariable) {
  for (const char* text : {
           "__constant__ int x;",
           "__managed__ int x;",
           "__device__ int x;",
           "extern __device__ T x[];",
           "__device__ T x(1);",
           "__device__ T x(a, b);",
           "__device__ T x(a * b);",
           "__device__ T x(new T);",
           "__device__ T x(int(1));",
           "__device__ T x{f()};",
           "__device__ T x = f();",
           "__device__ T x, f();",
           "__device__ struct { int f() { return 1; } } x;",
           "__device__ void (*x)(int i) = f;",
           "__device__ T (*x)(int i) = f;",
           "__device__ T (*x[2])();",
           "__device__ Function<int(int i)> x;",
           "__device__ decltype(f()) const x{};",
           "__device__ __align__(16) const float x[4] = {};",
           "__device__ ALIGN(16) const T x;",
           "__device__ DECLARE(x) {1, 2};",
           "__device__ DECLARE(int x);",
           "[[maybe_unused]] __device__ T x;",
           "T __device__ x;",
           "__device__\n#if A\nint f()\n#else\nint x\n#endif\n;",
           "__dev\\\nice__ int x;",
           "#define SPACE __device__\n",
           "#define SPACE __constant__",
           "__global__ void k() { __shared__ T x; }",
           "__global__ void k() { __shared__ int x = 1; }",
       }) {
    EXPECT_TRUE(skim(text).may_declare_device_variable) << text;
  }
}

TEST(Skim, PassesOverFunctionsAndPlainMemory) {
  for (const char* text : {
           "__device__ int f(T) { return 1; }",
           "__device__ int f();",
           "__device__ Pair<A, B> f(Vec v);",
           "__device__ int f(const T&);",
           "__device__ int f(T) const;",
           "template <> __device__ auto f<1>(T) -> int;",
           "__device__ T(int i) : v(i) {}",
           "__device__ T& operator=(const T&) = default;",
           "__host__ __device__ T f(U);",
           "#define BOTH __device__ __host__\n#define GPU __device__ __forceinline__\n",
           "#ifndef __device__\n#define __device__\n#define __constant__\n#endif\n",
           "auto f = [=] __device__ (int i) { return i; };",
           "// __constant__ int x;\nauto s = \"__constant__\", r = R\"(\n\"__constant__)\";",
           "__global__ void k() { __shared__ float a[2][2]; extern __shared__ T b[]; }",
       }) {
    EXPECT_FALSE(skim(text).may_declare_device_variable) << text;
  }
}

TEST(Skim, ListsHeadersUnderAnyCondition) {
  const Skim found = skim(R"(#if 0
                             # include <a/b c.h> // >
                             #endif
                             #include_next "d.h"
                             #include NAME(e)
                             #define F G + 1)");
  EXPECT_EQ(found.headers, (std::vector<std::string>{"a/b c.h", "d.h"}));
  EXPECT_EQ(found.header_macros, std::vector<std::string>{"NAME"});
  EXPECT_EQ(found.macros, (decltype(found.macros){{"F", {"G"}}}));
}

TEST(Skim, NamesTheFunctionsThatHaveStaticObjects) {
  const Skim found = skim(
      "static T global; A f() { static int a; static const T b = c; static constexpr T d{}; }"
      "B g() { { static const T e[2][2] = F; } } C h() { static const T i = T(); }"
      "D j(T = {}) { static DECLARE(k); } E l() { ONCE; } M m() { static int n = id(); }"
      "N n() { static uint256 o[2][2]; } O o() { static uint32_t p[2] = {1}; }\n#define TWICE "
      "ONCE\n",
      {"ONCE"});
  EXPECT_EQ(found.heads_of_statics, (std::vector<std::string>{"B", "g", "C", "h", "D", "j", "T",
                                                              "E", "l", "M", "m", "N", "n"}));
  EXPECT_EQ(found.macros_with_statics, std::vector<std::string>{"TWICE"});
}

}  // namespace
}  // namespace cuctor
