// The strategy or the refusal that each object gets.
#include <gtest/gtest.h>

#include "snippets.h"

namespace cuctor {
namespace {

TEST(Plan, FollowsNvccsVerdict) {
  expect({
      {"none", "__constant__ int x = 1 + 2;"},
      {"none", "__constant__ float3 x = {1, 2, 3};"},
      {"none", "struct T { int v; BOTH T() {} }; __constant__ T x[2];"},
      {"none", "struct T { int v; BOTH ~T() {} }; __constant__ T x;"},
      {"none", "struct T { int a = 1, b = 2; }; __constant__ T x;"},
      {"none", "struct T { int v; constexpr T(int v = 0) : v(v) {} }; __constant__ T x(1);"},
      {"none", "struct T { int v; }; __constant__ T x = T();"},
      {"none", "__device__ int y; __device__ int* x = &y;"},
      {"none", "__global__ void k() { __shared__ Device x; }"},
      {"upload", "__constant__ Host x;"},
      {"upload", "__constant__ int x = elsewhere();"},
      {"upload", "__constant__ float3 x = make_float3(1, 2, 3);"},
      {"upload", "__constant__ float x = sqrtf(4);"},
      {"upload", "__constant__ float x = std::fmax(4.f, 1.f);"},
      {"upload", R"(__constant__ int x = strcmp("a", "b");)"},
      {"none", "__constant__ float x = std::fabs(-4.f);"},
      {"upload", "struct T { int a = 1, b; }; __constant__ T x;"},
      {"upload", "struct T { int a = 1, b; }; __constant__ T x[2] = {};"},
      {"upload", "struct T { int v; }; __constant__ T x[] = {T(), T()};"},
      {"upload", "struct T { int v; ~T() { elsewhere(); } }; __constant__ T x;"},
      {"upload", "struct T { int v; constexpr T(int v) : v(v) {} }; __constant__ T x(1);"},
  });
}

// nvcc accepts such an array, but initializes only a part of it.
TEST(Plan, RewritesWhatNvccGetsWrong) {
  expect({{"upload", "struct T { int v = 3; }; __constant__ T x[2][2];"},
          {"upload", "struct T { int v = 3; }; __device__ T x[2][2][2] = {};"},
          {"none", "struct T { int v = 3; }; __constant__ T x[4];"},
          {"upload", "__constant__ Host x;"}});
  // Also in a file that nvcc compiles.
  PlanOptions options;
  options.is_accepted = true;
  expect({{"upload", "struct T { int v = 3; }; __constant__ T x[2][2];"}}, options);
}

TEST(Plan, ChoosesASide) {
  expect({
      {"upload", "__constant__ Both x;"},
      {"upload", "__managed__ Both x;"},
      {"upload", "struct T { int v; int* p; T() : p(&v) {} }; __constant__ T x;"},
      {"upload", "__constant__ int x = 1; __constant__ Host y(x);"},
      {"upload", "__constant__ int x = 1; int f() { return x; } __constant__ Host y(f());"},
      {"upload", "__device__ int f() { static Host x; return x.v; }"},
      {"upload", "__constant__ Virtual x;"},
      {"upload", "struct T { Virtual parts[2]; }; __constant__ T x;"},
      {"upload", "struct T : virtual Both {}; __device__ T x;"},
      {"upload", "struct T : virtual Both {}; __device__ T y; __device__ Both* x = &y;"},
      {"upload",
       "struct T : virtual Both {}; BOTH Both* base(T& t) { return &static_cast<Both&>(t); } "
       "__device__ T y; __device__ Both* x = base(y);"},
      {"upload", "struct T { int* p; BOTH T() : p(new int) {} }; __device__ T x;"},
      {"upload", "struct T : Virtual { T() { elsewhere(); } }; __constant__ T x;"},
      {"upload", "struct T { union { int* p; long n; }; T() : n(1) {} }; __constant__ T x;"},
      {"upload", "__device__ Virtual* x = new Virtual(elsewhere());"},
      {"device", "__constant__ Device x;"},
      {"device", "__constant__ Device x(elsewhere());"},
      {"device", "__constant__ Device y; __constant__ Both x(y.v);"},
      {"device", "__constant__ Both x(PASS);"},
      {"device", "CUCTOR_PARALLEL __device__ Both x[100];"},
      {"device", "__device__ int f(int n) { static Both x(n); return x.v; }"},
      {"device", "struct T { long raw[2]; BOTH T() { new (raw) Virtual; } }; __device__ T x;"},
      {"storage", "CUCTOR_NO_INIT __constant__ Host x;"},
  });
}

TEST(Plan, KnowsWhatDeviceCodeMayUse) {
  const auto in_constructor = [](const std::string& value) {
    return "constexpr float3 g{1, 2, 3}; constexpr float r = 2, table[2] = {}; "
           "constexpr struct { const char *on, *off; } n{\"1\", \"0\"}; "
           "BOTH float use(const float& f) { return f; } "
           "struct T { float v; __device__ T(float f) : v(" +
           value + ") {} }; __device__ T x(1);";
  };
  std::vector<Snippet> snippets;
  for (const char* value :
       {"tan(f)", "std::sqrt(f)", "std::pow(f, 2)", "std::isnan(f)", "std::modf(f, &f)", "r", "g.y",
        "float3(g).x", "f > 0 ? g.x : g.y", "f > 0 ? (g).x : f", "(++f, g.x)",
        "*(f > 0 ? n.on : n.off)", "(float3() = g).x", "std::sqrt(int(f))", "std::min(f, f)",
        "use(r)", "use(f > 0 ? g.x : g.y)", "(f > 0 ? g : g).x", "table[int(f)]"}) {
    snippets.push_back({"device", in_constructor(value)});
  }
  expect(snippets);
  expect({{"error: host-only", in_constructor("elsewhere()")}});
}

// The host's copy of a plain object is zero unless it is rewritten too.
TEST(Plan, GivesValuesToWhatAConstructorReadsIndirectly) {
  expect({
      {"upload",
       "__constant__ int x = 2; int run() { int v; std::thread([&] { v = x; }).join(); return v; } "
       "__constant__ Host y(run());"},
  });
  expect({{"none", "__constant__ int x = 2; int n = sizeof x; __constant__ Host y;"}});
  expect({{"upload",
           "__constant__ int x = 2; int get() { return x; } int n; template <class T> T fill() { "
           "return n = get(); } int filled = fill<int>(); __constant__ Host y(n);"}});
}

TEST(Plan, LetsTheHostUseObjects) {
  expect({
      {"upload", "__constant__ Host x; int f() { return x.v; }"},
      {"upload", "__constant__ Host x; void f() { x.v = 2; }"},
      {"upload", "__managed__ Host x; void f() { ++x.v; }"},
      {"upload", "__device__ Host x; void f(Host h) { cudaMemcpyToSymbol(x, &h, sizeof h); }"},
      {"upload", "__device__ Host x; void f() { int copy[] = {x.v}; }"},
      {"upload", "__constant__ int x = 2; int n = x;"},
      {"upload", "__device__ int x; void f() { x = 0; }"},
      {"none", "__device__ int x; void f(int n) { cudaMemcpyToSymbol(x, &n, sizeof n); }"},
      {"device", "__constant__ Device x; int f() { return x.v; }"},
      {"device", "__device__ Device x[2]; void show(const Device*); void f() { show(x); }"},
      {"device", "__device__ Device x; void f(void* to) { memcpy(to, &x, 4); }"},
      {"device", "__device__ Device x; void fetch(const void*); void f() { fetch(&x); }"},
      {"device", "__device__ Device x; const void* symbol = &x;"},
      {"device", "__device__ Device x[2]; long f() { return std::size(x); }"},
      {"device", "__device__ Both y; __device__ Device x(y.v); int n = y.v = 2;"},
  });
}

TEST(Plan, TakesNoSymbolsHandleForAUse) {
  expect({
      {"none", R"(__device__ int x; void f() { printf("%p", (void*)&x); })"},
      {"upload", R"(__device__ char x[2]; void f() { printf("%s", x); })"},
      {"none",
       R"(__device__ int x; struct E { const char* name; const void* symbol; }; constexpr E e{"x", &x}; )"
       R"(void f(int n) { if (cudaMemcpyToSymbol(e.symbol, &n, 4)) puts(e.name); })"},
      {"upload",
       "__device__ int x; struct E { int *p, *q; }; int f(int i) { E e{nullptr, &x}; return "
       "*(&e.p)[i]; }"},
  });
  PlanOptions old_dialect;
  old_dialect.can_rewrite = false;
  expect({{"none", "__device__ int x; void fill(const void*); void f() { fill(&x); }"}},
         old_dialect);
}

TEST(Plan, LeavesSharedObjectsThatKernelsMaySet) {
  const std::string type = "struct V { int a, b; BOTH V() : a(0), b(0) {} }; ";
  expect({
      {"none", type + "__global__ void k(V* v) { __shared__ V x; x.a = 1; v->a = x.a + v->b; }"},
      {"shared", type + "__global__ void k(V* v) { __shared__ V x; x.a = 1; v->a = x.a + x.b; }"},
      {"shared", type + "__global__ void k(int* i) { __shared__ V x; (&x.a)[*i] = 1; *i = x.b; }"},
      {"none",
       type +
           "__global__ void k(int* i) { if (*i) { __shared__ V x; (&x.a)[*i] = 1; *i = x.b; } }"},
  });
}

TEST(Plan, TellsAnotherObjectsAddressFromItsValueAndFromItsOwn) {
  expect({
      {"upload",
       "extern __device__ int y; struct T { int* p = &y; std::map<int, int> m; std::string s; T() "
       "{ m[1] = 2; s += 'a'; } }; __device__ T x;"},
      {"device",
       "__device__ int y; struct T { long v; __device__ T() : v((long)&y) {} }; __constant__ T x;"},
  });
}

TEST(Plan, RefusesWhatItCannotBuild) {
  expect({
      {"error: either side", "struct T : Device { T() { elsewhere(); } }; __constant__ T x;"},
      {"error: __CUDA_ARCH__", "__constant__ Host x(PASS);"},
      {"error: __managed__", "__managed__ Virtual x; __global__ void k() { x.f(); }"},
      {"error: built on the device", "__device__ Device y; __constant__ Host x(y.v);"},
      {"error: another file", "extern __constant__ int y; __constant__ Host x(y);"},
      {"error: another address",
       "struct T { long v; __device__ T() : v((long)this) {} }; __constant__ T x;"},
      {"error: CUCTOR_HOST_POINTER",
       "struct T { union { int* p; long n; }; T() : n(1) {} }; __constant__ T x; "
       "__global__ void k() { ++*x.p; }"},
      {"error: 'double'", "struct T { long double v; T() : v(1) {} }; __constant__ T x;"},
      {"error: differently", "struct T { int v[PASS]; T() : v{} {} }; __constant__ T x;"},
      {"error: host code cannot use",
       "struct T : Device { int* p = &v; }; __device__ T x; int2 f() { return {x.v, 0}; }"},
      {"error: initializer cannot use", "__constant__ Device x; int n = x.v;"},
      {"error: address in host memory",
       "struct T { __device__ T(const int*) {} }; int all[2]; __device__ T x(all + 1);"},
      {"error: constant expression", "__device__ Host x; constexpr Host* p = &x;"},
      {"error: decltype(auto)", "__device__ Host x; __device__ decltype(auto) f() { return x; }"},
      {"error: alignof", "alignas(64) __device__ Host x; int n = __alignof__(x);"},
      {"error: cannot rewrite", "__constant__ const Host& x = Host();"},
      {"error: derived object",
       "struct D : Host { int w; }; __device__ std::unique_ptr<Host> x(new D);"},
      {"error: 80000 bytes", "__constant__ Host x[20000];"},
  });
}

TEST(Plan, ConstructsSharedObjectsWhereEveryThreadPasses) {
  PlanOptions options;
  options.construct_shared = true;
  expect({{"shared", "__global__ void k() { __shared__ Device x; }"},
          {"none", "__global__ void k() { __shared__ int x; }"},
          {"none", "__global__ void k() { CUCTOR_NO_INIT __shared__ Device x; }"}},
         options);
  expect(
      {{"error: once per block", "__global__ void k() { if (threadIdx.x) { __shared__ Both x; } }"},
       {"error: once per block",
        "__global__ void k() { if (threadIdx.x) return; __shared__ Both x; }"},
       {"error: once per block", "__global__ void k() { __shared__ Host x; }"}},
      options);
}

TEST(Plan, BakesOnlyWhatIsPure) {
  PlanOptions options;
  options.bake = true;
  expect(
      {
          {"upload", "int n; struct P { int* p; }; constexpr P c{&n}; __constant__ Host x(*c.p);"},
          {"upload",
           "int f(int n) { static const int first = n; return first; } __device__ int x = f(2);"},
          {"upload", "__constant__ Host x; bool fill(Host*); bool filled = fill(&x);"},
          {"upload", "__constant__ Host x; bool show(const Host*); bool shown = show(&x);"},
          {"bake",
           "int g() { return 2; } int f() { static const int n = g(); return n; } __device__ int x "
           "= f();"},
          {"bake", "__constant__ Host x(2);"},
          {"bake", "__constant__ float x = sinf(1);"},
          {"bake", "__constant__ Host y; __constant__ Host x(y.v);"},
          {"bake", "const int table[] = {1, 2}; __constant__ Host x(table[1]);"},
          {"upload", "__constant__ Host x(elsewhere());"},
          {"upload", "__constant__ Host x(rand());"},
          {"upload", "int n = 1; __constant__ Host x(n);"},
          {"upload", "const int n = elsewhere(); __constant__ Host x(n);"},
          {"upload", "int f() { static int n; return ++n; } __constant__ Host x(f());"},
          {"upload", "__constant__ Host y(rand()); __constant__ Host x(y.v);"},
          {"upload", "struct T { int v; int* p; T() : p(&v) {} }; __constant__ T x;"},
          {"upload", "int n; long f() { return (long)&n; } __constant__ long x = f();"},
          {"upload", "long f() { int n; return (long)&n; } __constant__ long x = f();"},
          {"upload", "long f() { return __builtin_ia32_rdtsc(); } __constant__ long x = f();"},
          {"upload", R"(int f() { asm("nop"); return 1; } __constant__ int x = f();)"},
          {"upload", "__constant__ Virtual x;"},
          {"device", "__constant__ Device x;"},
      },
      options);
}

}  // namespace
}  // namespace cuctor
