// Device versions of the few functions that libstdc++'s containers do not define inline. Only the
// device pass sees them, so host code goes on calling the library's own.
#pragma once

#ifdef __CUDA_ARCH__

#include <bits/functexcept.h>

#include <cstddef>

// Only Clang defines __CUDA__.
#ifndef __CUDA__
// It says that a host function is declared again, for both sides.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20040
#define CUCTOR_DETAIL_LIBRARY inline __host__ __device__
#define CUCTOR_DETAIL_BUILTIN(result, name, parameters) \
  extern "C" CUCTOR_DETAIL_LIBRARY result __builtin_##name parameters noexcept
#else
// Clang takes these for overloads, and turns a built-in function into a call of the C library's.
#define CUCTOR_DETAIL_LIBRARY inline __device__
#define CUCTOR_DETAIL_BUILTIN(result, name, parameters)                      \
  CUCTOR_DETAIL_LIBRARY result cuctor_##name parameters noexcept asm(#name); \
  result __device__ cuctor_##name parameters noexcept
// It would look for the members of `std::string` in the host's library.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1  // NOLINT(bugprone-macro-parentheses)
#endif

namespace cuctor {
namespace detail {

/// Device code has no exceptions, so it fails as an assertion does.
[[noreturn]] CUCTOR_DETAIL_LIBRARY void stop_kernel(const char* reason) {
  __assert_fail(reason, "libstdc++", 0, "a function that would throw");
  __builtin_unreachable();
}

/// `std::_Rb_tree_node_base`. A tree's header stands for its end: it is the root's parent, and has
/// the root as its own parent and the first and last nodes as its children.
struct TreeNode {
  enum Side { left, right };

  int is_black;
  const TreeNode* parent;
  const TreeNode* children[2];

  __host__ __device__ bool is_header() const { return is_black == 0 && parent->parent == this; }

  /// The next node in order, going toward `side`.
  __host__ __device__ const TreeNode* neighbour(Side side) const {
    if (side == left && is_header()) return children[right];
    const TreeNode* node = children[side];
    if (node != nullptr) {
      while (node->children[1 - side] != nullptr) node = node->children[1 - side];
      return node;
    }
    node = this;
    while (node == node->parent->children[side] && !node->parent->is_header()) node = node->parent;
    return node->parent;
  }
};

template <class Node>
CUCTOR_DETAIL_LIBRARY Node* neighbour_of(Node* node, TreeNode::Side side) {
  const TreeNode* next = reinterpret_cast<const TreeNode*>(node)->neighbour(side);
  return reinterpret_cast<Node*>(const_cast<TreeNode*>(next));
}

CUCTOR_DETAIL_LIBRARY std::size_t little_endian(const unsigned char* bytes, std::size_t count) {
  std::size_t word = 0;
  while (count != 0) word = word << 8 | bytes[--count];
  return word;
}

/// MurmurHash64A, by which the host has put each key in its bucket.
CUCTOR_DETAIL_LIBRARY std::size_t hash(const unsigned char* bytes, std::size_t size,
                                       std::size_t seed) {
  constexpr std::size_t factor = 0xc6a4a7935bd1e995;
  const auto fold = [](std::size_t word) { return word ^ word >> 47; };
  std::size_t state = seed ^ size * factor;
  for (; size >= 8; bytes += 8, size -= 8)
    state = (state ^ fold(little_endian(bytes, 8) * factor) * factor) * factor;
  if (size != 0) state = (state ^ little_endian(bytes, size)) * factor;
  return fold(fold(state) * factor);
}

}  // namespace detail
}  // namespace cuctor

#undef _GLIBCXX_THROW_OR_ABORT
#define _GLIBCXX_THROW_OR_ABORT(exception) ::cuctor::detail::stop_kernel(#exception)
// The assertions of libstdc++ 11 call this.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
#define __replacement_assert(file, line, function, condition) __throw_logic_error(condition)

namespace std {

CUCTOR_DETAIL_LIBRARY void __throw_logic_error(const char* what) {
  cuctor::detail::stop_kernel(what);
}
CUCTOR_DETAIL_LIBRARY void __throw_length_error(const char* what) {
  cuctor::detail::stop_kernel(what);
}
CUCTOR_DETAIL_LIBRARY void __throw_out_of_range(const char* what) {
  cuctor::detail::stop_kernel(what);
}
CUCTOR_DETAIL_LIBRARY void __throw_out_of_range_fmt(const char* what, ...) {
  cuctor::detail::stop_kernel(what);
}
#ifndef __CUDA__
[[noreturn]] CUCTOR_DETAIL_LIBRARY void __throw_bad_optional_access();
#ifdef _GLIBCXX_VERBOSE_ASSERT
CUCTOR_DETAIL_LIBRARY void __glibcxx_assert_fail(const char*, int, const char*,
                                                 const char* condition) noexcept {
  cuctor::detail::stop_kernel(condition);
}
#endif
#else
[[noreturn]] CUCTOR_DETAIL_LIBRARY void __throw_bad_optional_access() {
  cuctor::detail::stop_kernel("bad_optional_access()");
}
#endif

CUCTOR_DETAIL_LIBRARY size_t _Hash_bytes(const void* bytes, size_t size, size_t seed) {
  return cuctor::detail::hash(static_cast<const unsigned char*>(bytes), size, seed);
}

struct _Rb_tree_node_base;

#define CUCTOR_DETAIL_TREE_STEP(name, Node, side)                              \
  CUCTOR_DETAIL_LIBRARY Node* name(Node* node) noexcept {                      \
    return cuctor::detail::neighbour_of(node, cuctor::detail::TreeNode::side); \
  }
CUCTOR_DETAIL_TREE_STEP(_Rb_tree_increment, _Rb_tree_node_base, right)
CUCTOR_DETAIL_TREE_STEP(_Rb_tree_increment, const _Rb_tree_node_base, right)
CUCTOR_DETAIL_TREE_STEP(_Rb_tree_decrement, _Rb_tree_node_base, left)
CUCTOR_DETAIL_TREE_STEP(_Rb_tree_decrement, const _Rb_tree_node_base, left)
#undef CUCTOR_DETAIL_TREE_STEP

}  // namespace std

CUCTOR_DETAIL_BUILTIN(int, memcmp, (const void* a, const void* b, size_t size)) {
  const auto* x = static_cast<const unsigned char*>(a);
  const auto* y = static_cast<const unsigned char*>(b);
  for (size_t i = 0; i != size; ++i) {
    if (x[i] != y[i]) return x[i] - y[i];
  }
  return 0;
}

CUCTOR_DETAIL_BUILTIN(void*, memchr, (const void* from, int wanted, size_t size)) {
  const auto* bytes = static_cast<const unsigned char*>(from);
  for (size_t i = 0; i != size; ++i) {
    if (bytes[i] == static_cast<unsigned char>(wanted))
      return const_cast<unsigned char*>(bytes + i);
  }
  return nullptr;
}

CUCTOR_DETAIL_BUILTIN(size_t, strlen, (const char* text)) {
  size_t size = 0;
  while (text[size] != 0) ++size;
  return size;
}

#ifdef __CUDA__
/// Clang's version of `__glibcxx_assert_fail` calls it.
CUCTOR_DETAIL_BUILTIN(void, abort, ()) { cuctor::detail::stop_kernel("the library's assertion"); }
#else
CUCTOR_DETAIL_BUILTIN(void*, memmove, (void* to, const void* from, size_t size)) {
  for (size_t done = 0; done != size; ++done) {
    const size_t i = to < from ? done : size - 1 - done;
    static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
  }
  return to;
}

CUCTOR_DETAIL_BUILTIN(int, clzl, (unsigned long word)) { return __builtin_clzll(word); }
CUCTOR_DETAIL_BUILTIN(int, popcountl, (unsigned long word)) { return __builtin_popcountll(word); }

/// nvcc makes a call of it wherever it cannot answer yes, as in `std::advance`.
extern "C" CUCTOR_DETAIL_LIBRARY int __builtin_constant_p(...) { return 0; }

#pragma nv_diagnostic pop
#endif

#undef CUCTOR_DETAIL_BUILTIN
#undef CUCTOR_DETAIL_LIBRARY

#endif
