// What generated code is written against. Users may check generated sources in, so the names that
// it uses from `cuctor::v1`, and the macros, keep their meaning in every later release.
#pragma once

#include <new>

#include "detail/fields.h"
#include "detail/function_scope.h"
#include "detail/lifetime.h"
#include "detail/module_object.h"
#include "detail/object.h"
#include "detail/storage.h"

namespace cuctor {
namespace v1 {

// Generated code follows the user's macros, and portable sources define `constant` and `device`.
constexpr Memory constant_memory = Memory::constant;
constexpr Memory device_memory = Memory::device;
constexpr Memory managed_memory = Memory::managed;

/// An object that `init` constructs on the host. Each context gets its bytes through
/// cudaMemcpyToSymbolAsync before first use; a managed object is built in place instead.
template <class T>
Description built_on_host(Place place, Memory memory, void* storage, Step init) {
  return {place, memory, storage, sizeof(T), false, init};
}

/// An object that the kernel `init` constructs in each context before first use.
template <class T>
Description built_on_device(Place place, Memory memory, void* storage, Step init) {
  return {place, memory, storage, sizeof(T), true, init};
}

}  // namespace v1
}  // namespace cuctor
