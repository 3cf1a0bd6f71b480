// The wrappers of the allocation functions in intercepted.def.

#include <new>

#include "api/link_flags.h"
#include "platform/allocations.h"

using cuctor::detail::note_allocation;
using cuctor::detail::note_release;

const char cuctor_operator_new = 1;

// The linker chooses the names, and the macros' parameters are parts of declarations.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// bugprone-macro-parentheses)

// GNU ld wraps the references of a shared library too, and then insists that it may see the
// wrapper.
#define CUCTOR_PROTECTED __attribute__((visibility("protected")))

// What follows the first parameter is integers and pointers, as many as the row says.
#define CUCTOR_REST_0(Type)
#define CUCTOR_REST_1(Type) , Type second
#define CUCTOR_REST_2(Type) , Type second, Type third

#define CUCTOR_NEW(name, is_array, rest)                                              \
  extern "C" void* __real_##name(std::size_t size CUCTOR_REST_##rest(std::size_t));   \
  extern "C" CUCTOR_PROTECTED void* __wrap_##name(                                    \
      std::size_t size CUCTOR_REST_##rest(std::size_t)) {                             \
    return note_allocation(__real_##name(size CUCTOR_REST_##rest()), size, is_array); \
  }

#define CUCTOR_DELETE(name, rest)                                                                \
  extern "C" void __real_##name(void* memory CUCTOR_REST_##rest(std::size_t));                   \
  extern "C" CUCTOR_PROTECTED void __wrap_##name(void* memory CUCTOR_REST_##rest(std::size_t)) { \
    __real_##name(note_release(memory) CUCTOR_REST_##rest());                                    \
  }

#include "api/intercepted.def"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// bugprone-macro-parentheses)
