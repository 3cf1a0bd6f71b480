// The points-to analysis, judged by what goes around each host use of an object's name.
#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "snippets.h"

namespace cuctor {
namespace {

/// A kernel writes `x`, so that reads are announced too.
void expect_announced(const std::vector<Snippet>& snippets) {
  std::vector<Snippet> whole = snippets;
  for (Snippet& snippet : whole) {
    snippet.code.insert(
        0,
        "struct T { int v; int* own; std::vector<int> list; T() : v(1), own(&v) {} "
        "int get() const { return v; } void set() { v = 2; } void bump() const { ++*own; } }; "
        "__device__ T x; __global__ void k() { ++x.v; } ");
  }
  const std::vector<Result> results = results_of(whole);
  for (const auto& [snippet, result] : llvm::zip_equal(snippets, results)) {
    EXPECT_EQ(result.verdict, "upload") << snippet.code;
    EXPECT_EQ(result.announced, snippet.expected) << snippet.code;
  }
}

TEST(Flow, TellsReadsFromWrites) {
  expect_announced({
      {"", "long f() { return sizeof x; }"},
      {"", "void f(T* to) { cudaMemcpyFromSymbol(to, x, 4); }"},
      {"read", "int f() { return x.v; }"},
      {"read", "int f() { return x.get(); }"},
      {"read", "long f() { return x.list.size(); }"},
      {"write", "void f() { x.v = 2; }"},
      {"write", "void f() { x.set(); }"},
      {"write", "void f() { x.list.push_back(1); }"},
      {"write read", "int f() { x.v = 2; return x.v; }"},
      // What a helper does counts, and not what its parameter's type allows.
      {"read", "int get(T& t) { return t.v; } int f() { return get(x); }"},
      {"write", "void set(const T& t) { const_cast<T&>(t).v = 2; } void f() { set(x); }"},
      {"write", "int& at(T& t) { return t.v; } void f() { at(x) = 2; }"},
      {"write", "template <class U> void set(U* u) { u->set(); } void f() { set(&x); }"},
      {"write", "void set(T& t, int n) { n ? set(t, n - 1) : t.set(); } void f() { set(x, 3); }"},
      // Nor does a pointer's type count.
      {"read", "int get(void* p) { return *(int*)p; } int f() { return get(&x.v); }"},
      {"write", "void set(void* p) { *(char*)p = 0; } void f() { set(&x.v); }"},
      {"read", "void f(void* to) { memcpy(to, &x.v, 4); }"},
      {"write", "void f(void* from) { memcpy(&x.v, from, 4); }"},
      // An object's own pointers lead to it.
      {"read", "int f() { return *x.own; }"},
      {"write", "void f() { *x.own = 2; }"},
      {"write", "void f() { x.bump(); }"},
  });
}

TEST(Flow, KeepsWhatOutlivesItsExpression) {
  expect_announced({
      {"keep", "void f() { T& t = x; k<<<1, 1>>>(); t.v = 2; }"},
      {"keep", "void f() { int* p = x.own; k<<<1, 1>>>(); *p = 2; }"},
      {"keep",
       "void* p; void hold(void* q) { p = q; } void f() { hold(&x); } "
       "void g() { *(int*)p = 2; }"},
      {"keep", "std::vector<T*> all; void f() { all.push_back(&x); } void g() { all[0]->set(); }"},
      {"keep", "static T* find() { return &x; } static T* p = find(); int f() { return p->v; }"},
      {"keep",
       "struct U { T* p; U() : p(&x) {} }; static __device__ U u; int f() { return u.p->v; }"},
      // Bytes may carry its own pointer away.
      {"keep", "char first(void* p) { return *(char*)p; } int f() { return first(&x); }"},
      {"open", "T* p = &x; void f() { p->v = 2; }"},
      // Code that cannot be seen may do anything.
      {"keep", "void unseen(const T&); void f() { unseen(x); }"},
      {"keep", "void unseen(void*); void pass(T& t) { unseen(&t); } void f() { pass(x); }"},
      {"keep", "void unseen(int*); void f() { unseen(x.own); }"},
      {"read", "void unseen(int); void f() { unseen(x.v); }"},
  });
}

TEST(Flow, RunsTheDestructorsOfTemporariesAndParameters) {
  const std::string guard = "struct G { T* p; ~G() { p->set(); } }; ";
  expect_announced({
      {"write", guard + "void f() { G{&x}; }"},
      {"write", guard + "void sink(G) {} void f() { sink(G{&x}); }"},
      {"write", guard + "void aim(G g) { g.p = &x; } void f() { aim({}); }"},
      {"write",
       "void end(T** p) { (*p)->set(); } void f() { __attribute__((cleanup(end))) T* p = &x; }"},
  });
}

TEST(Flow, SeesEveryLaunchThatAPointerOutlasts) {
  expect_announced({
      {"keep",
       "struct R { T* p; }; R run() { R r{&x}; k<<<1, 1>>>(); return r; } int f() { return "
       "run().p->v; }"},
      {"keep",
       "struct R { T& t; int n; }; int run() { k<<<1, 1>>>(); return 1; } int f() { R r{x, run()}; "
       "return r.t.v; }"},
      {"keep", "void f(int i) { switch (i) { default: T& t = x; k<<<1, 1>>>(); t.set(); } }"},
      {"keep",
       "extern \"C\" int poll(void*, long, int); void f() { T& t = x; poll(0, 0, 1); t.set(); }"},
  });
}

TEST(Flow, KeepsWhatOtherFilesCanGetAt) {
  expect_announced({
      {"keep", "template <class U> T& get() { return x; } template T& get<int>();"},
      {"keep", "struct S { static inline T* first; }; void f() { S::first = &x; }"},
      {"keep", "extern T* elsewhere; void f() { elsewhere = &x; }"},
      {"open", "void* context = &x;"},
      {"keep", "void f() { strtok((char*)&x.v, \",\"); }"},
  });
}

TEST(Flow, FollowsDeletionThroughABase) {
  expect_announced({
      {"keep",
       "struct B { virtual ~B() {} }; struct D : B { T* p; ~D() { p->set(); } }; "
       "void drop(B* b) { delete b; } void f() { D* d = new D; d->p = &x; drop(d); }"},
  });
}

TEST(Flow, FollowsCallbacks) {
  const std::string apply = "template <class F> void apply(T& t, F f) { f(t); } ";
  expect_announced({
      {"read", apply + "int f(int n) { apply(x, [&](T& t) { n += t.v; }); return n; }"},
      {"write", apply + "void f() { apply(x, [](T& t) { t.v = 2; }); }"},
      {"write", "struct D { virtual void on(T& t) { t.set(); } }; void f() { D d; d.on(x); }"},
      // A pointer or a vtable may lead to another file.
      {"keep", "void f(void (*callback)(T&)) { callback(x); }"},
      {"keep", "struct B { virtual void on(T&) {} }; void f(B& b) { b.on(x); }"},
  });
}

// So many objects are too much work to tell apart.
TEST(Flow, GivesUpOnTheSafeSide) {
  const auto chain = [](const std::string& constructor) {
    std::string code = "__device__ int x; struct T { int* p; T* next; " + constructor +
                       " T(int* p, T* n) : p(p), next(n) { for (; n; n = n->next) ++*n->p; } }; "
                       "__device__ int y; __device__ T t0(&x, nullptr);";
    for (int i = 1; i != 500; ++i) code += llvm::formatv("__device__ T t{0}(&y, &t{1});", i, i - 1);
    return code;
  };
  expect({{"upload", chain("")}});
  expect({{"error: give it a constructor that the host can run", chain("__device__")}});
}

// An initializer may not read a device-built object, which shows who is taken to call `peek`.
TEST(Flow, KeepsACallbacksEffectsToItsCallers) {
  const std::string code =
      "__device__ Device x; int peek() { return x.v; } int idle() { return 0; } "
      "int run(int (*callback)()) { return callback(); } ";
  expect({{"device", code + "int n = run(idle); int f() { return run(peek); }"}});
  expect({{"error: initializer cannot use", code + "int n = run(peek);"}});
}

}  // namespace
}  // namespace cuctor
