// For a file that replaces `operator new` or `operator delete`. The linker does not wrap that
// file's own calls of them, so their bodies tell the runtime.
#pragma once

#include <cstddef>

namespace cuctor {
namespace detail {

/// While recording, zeroes new memory, so that a pointer which nothing sets is null.
__attribute__((visibility("hidden"))) void* note_allocation(void* memory, std::size_t size,
                                                            bool is_array) noexcept;
__attribute__((visibility("hidden"))) void* note_release(void* memory) noexcept;

}  // namespace detail
}  // namespace cuctor

// The macros expand after the user's, so they use only names that are cuctor's own.
template <class Body>
static void* cuctor_allocate(std::size_t size, bool is_array, const Body& body) {
  return cuctor::detail::note_allocation(body(), size, is_array);
}
static inline void cuctor_release(void* memory) { cuctor::detail::note_release(memory); }

// A body stands between CUCTOR_NEW_BODY or CUCTOR_DELETE_BODY, and the matching end.
#ifdef __CUDA_ARCH__
#define CUCTOR_NEW_BODY(size, is_array)
#define CUCTOR_END_NEW
#define CUCTOR_DELETE_BODY(memory)
#define CUCTOR_END_DELETE
#else
// clang-format off
#define CUCTOR_NEW_BODY(size, is_array) { return ::cuctor_allocate(size, is_array, [&]() -> void*
#define CUCTOR_END_NEW ); }
#define CUCTOR_DELETE_BODY(memory) { ::cuctor_release(memory);
#define CUCTOR_END_DELETE }
// clang-format on
#endif
