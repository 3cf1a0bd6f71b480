// What generated code is written against.
#pragma once

#if !defined(CUCTOR_GENERATED) || CUCTOR_GENERATED != 3
#error "this file was written by another version of cuctor: generate it again"
#endif

#include <new>

#include "detail/baked.h"
#include "detail/code.h"
#include "detail/fields.h"
#include "detail/function_scope.h"
#include "detail/host_access.h"
#include "detail/layout.h"
#include "detail/lifetime.h"
#include "detail/module_object.h"
#include "detail/object.h"
#include "detail/reference.h"
#include "detail/storage.h"

// Host code may read and write device variables, since the runtime keeps both sides at one value.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress 20091, 20092
#endif

// libstdc++'s old string is one pointer, so its text is copied as memory from `new`. The runtime
// knows only what this binary allocates, and the shared library would otherwise do that, except in
// C++20 and with assertions.
#if defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI && _GLIBCXX_EXTERN_TEMPLATE > 0 && \
    __cplusplus <= 201703L && !defined(__CUDA_ARCH__)
#include <string>
template class std::basic_string<char>;
template class std::basic_string<wchar_t>;
#endif

namespace cuctor {

// Generated code follows the user's macros, and portable sources define `constant` and `device`.
constexpr Memory constant_memory = Memory::constant;
constexpr Memory device_memory = Memory::device;
constexpr Memory managed_memory = Memory::managed;

/// An object that `init` constructs on the host, or that needs no construction if `init` is null.
/// Each context gets its bytes through `upload`; a managed object is used in place.
template <class T>
Description built_on_host(Place place, Memory memory, void* storage, Step init,
                          Upload upload = nullptr) {
  return {place, memory, storage, sizeof(T), false, init, upload};
}

/// An object that the kernel `init` constructs in each context before first use.
template <class T>
Description built_on_device(Place place, Memory memory, void* storage, Step init) {
  return {place, memory, storage, sizeof(T), true, init};
}

}  // namespace cuctor
