// Each way out in reasons.def, tested by following it.
#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

#include "snippets.h"

namespace cuctor {
namespace {

using Kind = Reason::Kind;

constexpr const char* ways_out[] = {
#define CUCTOR_REASON(kind, text, way_out) way_out,
#include "model/output_reasons.def"
#include "model/reasons.def"
#undef CUCTOR_REASON
};

struct Advice {
  Kind kind;
  /// In «before→after», the first part is refused and the second follows the advice.
  std::string code;
};

std::string version_of(llvm::StringRef code, bool is_followed) {
  std::string text;
  while (!code.empty()) {
    const auto [same, rest] = code.split("«");
    const auto [change, next] = rest.split("»");
    const auto [before, after] = change.split("→");
    text += (same + (is_followed ? after : before)).str();
    code = next;
  }
  return text;
}

void expect_to_work(const std::vector<Advice>& table, const PlanOptions& options = {}) {
  for (const bool is_followed : {false, true}) {
    std::vector<Snippet> snippets;
    snippets.reserve(table.size());
    for (const auto& [kind, code] : table) {
      snippets.push_back({ways_out[kind], version_of(code, is_followed)});
    }
    const std::vector<Result> results = results_of(snippets, options);
    for (const auto& [snippet, result] : llvm::zip_equal(snippets, results)) {
      const llvm::StringRef verdict = result.verdict;
      EXPECT_TRUE(is_followed ? !verdict.empty() && !verdict.contains(": ")
                              : verdict.contains(snippet.expected))
          << snippet.code << "\n  gives  " << result.verdict << "\n  advice " << snippet.expected;
    }
  }
}

TEST(Advice, OnDeclarationsAndUses) {
  expect_to_work({
      {Kind::is_reference, "Host* find(); __constant__ Host«& x = *→* x = »find();"},
      {Kind::is_hidden,
       "namespace «inner→other» {} namespace { namespace inner { int x; } "
       "__global__ void k(int* p) { *p = inner::x; } }"},
      {Kind::not_always_static,
       "struct A { static inline int x; }; struct B { «enum { x };→static const int x = 0;» }; "
       "template <class T> __device__ int f() { return T::x; } "
       "__global__ void k(int* p) { *p = f<A>() + f<B>(); }"},
      {Kind::decltype_auto,
       "int x; __global__ void k(int* p) { «decltype(auto)→auto» y{x}; *p = ++y; }"},
      {Kind::not_always_an_address,
       "template <class T> __device__ T x; __global__ void k(int*); __global__ void k(int); "
       "template <class T> void f() { k<<<1, 1>>>(x<T>); } "
       "void g() { f<int[2]>(); «f<int>()→k<<<1, 1>>>(x<int>)»; }"},
      {Kind::is_binding,
       "struct S { int a, b; }; S make(); auto «[x, y]→x» = make(); "
       "__global__ void k(int* p) { *p = x«→.a»; }"},
      {Kind::one_on_each_side,
       "«→int x;» BOTH inline int& get() { «static int x;→» return x; } "
       "__global__ void k(int* p) { *p = get(); } void f() { get() = 5; }"},
      {Kind::is_constexpr, "struct T { int v = 3; }; __device__ «constexpr→const» T x[2][2] = {};"},
      {Kind::is_data_member, "«struct S { static inline→» __device__ Host x; «};→»"},
      {Kind::names_its_function, R"(__constant__ Host x(«__func__→"x"»[0]);)"},
      {Kind::keeps_temporary,
       "struct T { const Host& h; }; «→__device__ Host y;» __device__ T x{«Host()→y»};"},
      {Kind::redeclared_in_function,
       "__device__ Host x; __device__ int f() { «extern __device__ Host x;→» return x.v; }"},
      {Kind::unnamed_template_arguments,
       "template <class> __device__ Host x; «→struct L;» "
       "__global__ void k(int* p) { «struct L;→» *p = x<L>.v; }"},
      {Kind::in_host_function, "«void f() {→» static __device__ Host x; «}→»"},
      {Kind::not_in_block, "__device__ void f(int n) { if (n) «→{» static Device x(n); «→}» }"},
      {Kind::unset_member_pointer,
       "struct T { int v; int T::*p «→= nullptr»; __device__ T() : v(1) {} }; "
       "__device__ void f() { static T x; }"},
      {Kind::unreadable_declaration,
       "template <int... N> __device__ Host x[«→2»] = {N...}; "
       "__global__ void k(int* p) { *p = x<1>->v + x<1, 2>->v; }"},
      {Kind::declared_by_pass,
       "\n#ifdef «__CUDA_ARCH__→__CUDACC__»\n__device__ Both x;\n#else\nBoth x;\n#endif\n"},
      {Kind::spaces_differ,
       "template <int> __device__ Host x; template <> «__constant__→__device__» Host x<1>{2}; "
       "__global__ void k(int* p) { *p = x<0>.v + x<1>.v; }"},
      {Kind::in_constant_expression, "__device__ Host x; «constexpr→» Host* p = &x;"},
      {Kind::decltype_auto,
       "__device__ Host x; __device__ «decltype(auto)→auto» f() { return x; }"},
      {Kind::alignof_object, "alignas(64) __device__ Host x; int n = «__alignof__(x)→64»;"},
      {Kind::not_in_its_function,
       "«→__device__ Host x;» template <int N> __device__ int f() { «static Host x(N);→» "
       "return x.v; } __global__ void k() { f<1>(); }"},
      {Kind::placed_in_global_memory,
       "«→__constant__ Both x;» __device__ int f(int n) { «static __constant__ Both x(n);→» "
       "return x.v; }"},
  });
}

TEST(Advice, OnSides) {
  const std::string counter =
      "«→__device__ int n;» BOTH int next() { «static int n;→» return ++n; } ";
  expect_to_work({
      {Kind::vtable_out_of_reach,
       "«→struct L : Virtual {};» Virtual* make() { «struct L : Virtual {};→» return new L; } "
       "struct T { Virtual* p = make(); }; __device__ T x; __global__ void k() { x.p->f(); }"},
      {Kind::managed_vtable,
       "«__managed__→__device__» Virtual x(elsewhere()); __global__ void k() { x.f(); }"},
      {Kind::shares_static, counter + "struct T { int v; T() : v(next()) {} }; __device__ T x; "
                                      "__global__ void k() { next(); }"},
      {Kind::pointer_in_union,
       "union U { int* p; long n; }; struct T { «→CUCTOR_HOST_POINTER» U u; T() : u{} {} }; "
       "__device__ T x; __global__ void k(bool* out) { *out = x.u.p; }"},
      {Kind::owns_incomplete_type,
       "struct I; struct T { «→CUCTOR_HOST_POINTER» std::unique_ptr<I> p; T(); ~T(); }; "
       "__device__ T x; __global__ void k(const void** out) { *out = &x.p; }"},
      {Kind::owns_derived_object,
       "struct D : Host { int w; }; __device__ std::unique_ptr<«Host→D»> x(new D); "
       "__global__ void k(const void** out) { *out = &x; }"},
      {Kind::staged,
       "struct T { long v; __device__ T() : v((long)this) {} }; «__constant__→__device__» T x;"},
      {Kind::unordered_files, "«extern→inline» __constant__ Host y; __constant__ Host x(y.v);"},
      {Kind::address_by_context,
       "struct T { Host* p; T(Host* p) : p(p) {} }; «__device__→__managed__» Host y; "
       "__managed__ T x(&y); __global__ void k() { ++x.p->v; }"},
      {Kind::long_double, "struct T { «long→» double v; T() : v(1) {} }; __constant__ T x;"},
      {Kind::layout_differs, "struct T { int v[«PASS→2»]; T() : v{} {} }; __constant__ T x;"},
      {Kind::on_neither_side,
       "struct T { Device d; int n; «T() : n(elsewhere())→BOTH T(int n) : n(n)» {} }; "
       "__device__ T x«→(elsewhere())»;"},
      {Kind::wrong_after_upload,
       "struct T { «long→T*» p; T() : p(«(long)→»this) {} }; __device__ T x;"},
      {Kind::depends_on_architecture,
       "struct T { int v; BOTH T() : v(«PASS→1») {} }; __managed__ T x;"},
      {Kind::uses_device_built,
       "__device__ «Device→Both» y; struct T { int v; T() : v(y.v) {} }; __device__ T x;"},
      {Kind::uses_changed_on_device,
       "__device__ int n; struct U { «__device__→BOTH» U() { ++n; } }; __device__ U y; "
       "struct T { int v; T() : v(n) {} }; __device__ T x;"},
      {Kind::uses_static_of_host,
       "«→__device__ int n;» BOTH int next() { «static int n;→» return ++n; } "
       "struct U { int v; U() : v(next()) {} }; __device__ U y; "
       "struct T { int v; __device__ T() : v(next()) {} }; __device__ T x;"},
      {Kind::is_emptied,
       "struct E { int v; BOTH E() {\n«#ifndef __CUDA_ARCH__→»\nv = 1;\n«#endif→»\n} }; "
       "struct T { E e; Device d; }; __device__ T x;"},
      {Kind::host_address,
       "int table[2]; struct T { int v; __device__ T(const int* p) : v(*p) {} }; "
       "__device__ T x(«&table[1]→table»);"},
      {Kind::managed_needs_host, "«__managed__→__device__» Device x;"},
      {Kind::owns_host_memory,
       "struct T { std::vector<int> list; «Device→Both» d; }; __device__ T x;"},
      {Kind::changes_constant,
       "«__constant__→__device__» Both y; struct T { int v; BOTH T() : v(PASS) { ++y.v; } }; "
       "__device__ T x;"},
      {Kind::bank_overflow, "«__constant__→__device__» Host x[20000];"},
      {Kind::host_cannot_use,
       "struct T { int v; int* p; __device__ T() : p(&v) {} }; __device__ T x; "
       "void f(int* v) { «*v = x.v→cudaMemcpyFromSymbol(v, x, 4)»; }"},
      {Kind::used_before_main, "__device__ Device x; int «n = x.v;→f() { return x.v; }»"},
      {Kind::used_before_main, "__device__ «Device→Both» x; int n = x.v;"},
      {Kind::kept_before_main,
       "__device__ Device x; «Device* p = &x;→» int f() { return «p->→x.»v; }"},
  });
}

// On its own, as a kernel that frees may reach other snippets' objects.
TEST(Advice, OnFreeing) {
  expect_to_work({{Kind::freed_on_device,
                   "struct T { int* p; «→BOTH» T() : p(new int) {} }; __device__ T x; "
                   "__global__ void k() { delete x.p; }"}});
}

TEST(Advice, UnderOptions) {
  PlanOptions options;
  options.construct_shared = true;
  options.is_relocatable = false;
  expect_to_work(
      {
          {Kind::copy_in_each_file, "«extern __device__ Host x;→static» __device__ Host x;"},
          {Kind::not_per_block,
           "__global__ void k() { «if (threadIdx.x) return;→» __shared__ Both x; }"},
          {Kind::not_per_block,
           "__global__ void k() { if (threadIdx.x) { «→CUCTOR_NO_INIT» __shared__ Both x; } }"},
      },
      options);

  options = {};
  options.has_host_code = false;
  const std::vector<Snippet> in_module = {
      {std::string("error: ") + ways_out[Kind::not_in_module], "__device__ Host x(elsewhere());"}};
  expect(in_module, options);
  expect({{"upload", in_module.front().code}});
}

}  // namespace
}  // namespace cuctor
