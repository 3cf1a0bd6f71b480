// Unmarked globals and standard containers in device code: what is taken, and what is refused.
#include <gtest/gtest.h>

#include "snippets.h"

namespace cuctor {
namespace {

TEST(OrdinaryCode, TakesOnlyTheGlobalsThatDeviceCodeNeeds) {
  expect({
      {"bake", "constexpr int x[2] = {1, 2}; __global__ void k(int* i) { *i = x[*i]; }"},
      {"bake", "constexpr int x = 1; __global__ void k(const int** p) { *p = &x; }"},
      {"bake", "constexpr int x[2] = {1, 2}; BOTH int compiled(int i) { return x[i]; }"},
      {"upload", "const Host x; __global__ void k(int* i) { *i = x.v; }"},
      {"upload", "extern int x; __global__ void k(int* i) { *i = x; }"},
      {"upload", "int x; __global__ void k() { ++x; }"},
      {"upload",
       "constexpr int x[2] = {1, 2}; struct T { const int* p; T() : p(x) {} }; __constant__ T y; "
       "__global__ void k(bool* b) { *b = y.p == x; }"},
      {"upload", "int x[2]; int* p = x; __global__ void k(int* i) { *i = *p; }"},
      {"", "int x[2]; int* p = x; int* q; __global__ void k(int* i) { *i = *q; }"},
      {"bake",
       "constexpr float2 x{1, 2}; __global__ void k(float* f) { *f = (*f > 0 ? x : x).y; }"},
      {"", "constexpr float2 x{1, 2}; __global__ void k(float* f) { *f = *f > 0 ? x.x : x.y; }"},
      {"", "constexpr int x = 1; __global__ void k(int* i) { *i = x; }"},
      {"",
       "constexpr int x[2] = {}; __global__ void k(int* i) { constexpr int y = x[1]; *i = y; }"},
      {"", "int x; inline BOTH int unused() { return x; }"},
      {"", "int x; __global__ void k(int* i) {\n#ifndef __CUDA_ARCH__\n*i = x;\n#endif\n}"},
      {"", "int x; __global__ void k(int* i) { *i = sizeof x; }"},
  });
}

TEST(OrdinaryCode, ThrustConstructsOnTheDeviceOnlyWhatIsThere) {
  const std::string code =
      "namespace thrust { template <class T> struct host_vector { host_vector() { T(); } }; "
      "template <class T> struct device_vector { device_vector() { T(); } }; } "
      "int x; struct Job { int id = x; }; ";
  expect({{"", code + "void f() { thrust::host_vector<Job> jobs; }"},
          {"upload", code + "void f() { thrust::device_vector<Job> jobs; }"}});
}

TEST(OrdinaryCode, CopiesNothingThatNvccTakesAsMarked) {
  expect({
      {"none", "struct T { int v; } __constant__ x; __global__ void k(int* i) { *i = x.v; }"},
      {"", "[[gnu::constant]] int x; __global__ void k(int* i) { *i = x; }"},
      {"", "int x __attribute__((managed)); __global__ void k(int* i) { *i = x; }"},
      {"", "int x; extern __device__ int x; __global__ void k(int* i) { *i = x; }"},
      {"upload", "[[maybe_unused]] int device, x; __global__ void k(int* i) { *i = x; }"},
  });
}

TEST(OrdinaryCode, RefusesWhatTheDeviceCannotHave) {
  expect({
      {"error: 'thread_local'", "thread_local int x; __global__ void k(int* i) { *i = x; }"},
      {"error: make it a pointer", "extern int& x; __global__ void k(int* i) { *i = x; }"},
      {"error: incomplete", "extern int x[]; __global__ void k(int* i) { *i = x[1]; }"},
      {"error: its member 'u' is a union",
       "struct T { union { int* p; long n; } u; } x; __global__ void k(int* i) { *i = *x.u.p; }"},
      {"error: on 'n4::x'; that may allocate or free",
       "__device__ std::vector<int> x; __global__ void k() { x.push_back(1); }"},
      {"error: on 'n5::x'; that may allocate or free",
       "struct T { std::map<int, int> m; } x; BOTH int f(std::map<int, int>& m) { return m[1]; } "
       "__global__ void k() { f(x.m); }"},
      {"error: may allocate or free",
       "std::shared_ptr<int> x; __global__ void k(int* i) { auto copy = x; *i = *copy; }"},
      {"error: hold addresses", "std::map<int*, int> x; __global__ void k(int* i) { x.at(i); }"},
      {"error: keeps its elements", "std::deque<int> x; __global__ void k(int* i) { *i = x[1]; }"},
      {"error: would stay in the host's memory",
       "__global__ void k(std::vector<long> x, int* i) { *i = x.size(); }"},
      {"error: may allocate or free",
       "struct B { BOTH virtual void f() {} }; struct D : B { std::vector<int> v; "
       "BOTH void f() override { v.push_back(1); } }; __global__ void k(B* b) { b->f(); }"},
      {"error: generated code cannot name",
       "std::vector<int> x; BOTH bool f() { return std::any_of(x.begin(), x.end(), "
       "[](int i) { return i; }); } __global__ void k(bool* b) { *b = f(); }"},
      {"error: would stay in the host's memory",
       "struct T { std::vector<long> v; }; __global__ void k(T* x) { x->v[0] = 1; }"},
      {"error: can run only on the host",
       "__global__ void k(std::complex<float>* z) { z[0] = z[1] * z[2]; }"},
      {"error: can run only on the host",
       "struct K { bool operator<(const K&) const; }; std::map<K, int> x; "
       "__global__ void k(int* i) { *i = x.count({}); }"},
  });
}

TEST(OrdinaryCode, LeavesAloneWhatOnlyTheHostCalls) {
  expect({{"upload",
           "struct T { std::vector<int> v; BOTH T(); }; BOTH T::T() { v.push_back(1); } "
           "__constant__ T x;"},
          {"upload",
           "struct T { std::optional<int> o; BOTH int get() const { return *o; } "
           "BOTH void set() { *o = 1; } } x; __global__ void k(int* i) { *i = x.get(); } "
           "void f() { x.set(); }"}});
}

TEST(OrdinaryCode, RefusesAStaticThatOnlyOneSideWrites) {
  const std::string get = "BOTH inline int& get() { static int x; return x; } ";
  expect({{"error: host code writes it",
           get + "__global__ void k(int* i) { *i = get(); } void f() { get() = 1; }"},
          {"error: kernels write it",
           get + "__global__ void k() { ++get(); } int f() { return get(); }"}});
  expect({{"none", get + "__global__ void k() { ++get(); } int f() { return ++get(); }"},
          {"none", get + "__global__ void k(int* i) { *i = get(); } int f() { return get(); }"},
          {"none", get + "__global__ void k() { ++get(); }"},
          {"none", get + "void f() { get() = 1; }"},
          {"none",
           "struct F { BOTH const int& operator()() const { static int x = 2; return x; } }; "
           "__global__ void k(int* i) { *i = F()(); } int f() { return F()(); }"}});
}

TEST(OrdinaryCode, LetsADeviceConstructorLookKeysUp) {
  expect({{"device",
           "__device__ std::map<int, int> y{{1, 2}}; struct T { int v; __device__ T() : v(y.at(1)) "
           "{} }; __device__ T x;"}});
}

TEST(OrdinaryCode, BakesOnlyConstantsWithoutHostCode) {
  PlanOptions options;
  options.has_host_code = false;
  expect({{"bake", "constexpr int x[2] = {1, 2}; __global__ void k(int* i) { *i = x[*i]; }"}},
         options);
  expect({{"error: only host code", "int x; __global__ void k(int* i) { *i = x; }"}}, options);
}

}  // namespace
}  // namespace cuctor
