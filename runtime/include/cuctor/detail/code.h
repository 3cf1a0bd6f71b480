// What a generated file tells the runtime of its device code: the classes and functions that
// pointers in objects may name, and the objects that each kernel may reach.
#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>

#include "fields.h"
#include "unit.h"

#define CUCTOR_FORWARD(parameter) static_cast<decltype(parameter)&&>(parameter)

namespace cuctor {

#ifdef __CUDACC__
/// The part of an object at `offset` from `self`. `Reference` has the qualifiers of its method.
template <class Reference>
__device__ Reference subobject(char* self, std::ptrdiff_t offset) {
  return static_cast<Reference>(
      *reinterpret_cast<std::remove_reference_t<Reference>*>(self + offset));
}
#endif

/// The vtable pointer at `offset` in a whole object gets the address of `table[index]`.
struct AddressPoint {
  std::size_t offset;
  std::size_t index;
};

/// A class with a vtable, of which the host may construct whole objects.
struct Class {
  const std::type_info* type;
  const char* name;
  std::size_t size;
  std::size_t alignment;
  /// A table of its own.
  const Field* fields;
  /// The symbol of a `__device__ void*[]`, which holds the class's vtables for device code.
  const void* table;
  const AddressPoint* points;
  std::size_t point_count;
};

/// Two variables that start with a pointer to one function.
struct Function {
  const void* on_host;
  /// The symbol of a `__device__` variable.
  const void* on_device;
};

/// A kernel with no such entry may reach every object of its module.
struct Kernel {
  /// What cudaLaunchKernel takes.
  const void* stub;
  /// Host addresses: of all that it names, and all that their initializers point to.
  const void* const* objects;
  std::size_t count;
};

/// Registers a file's lists for its lifetime. They must last as long.
class __attribute__((visibility("hidden"))) Code {
 public:
  Code(const Class* classes, std::size_t class_count, const Function* functions,
       std::size_t function_count, const Kernel* kernels, std::size_t kernel_count,
       detail::Unit unit = &detail::this_unit);
  ~Code();
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
};

}  // namespace cuctor
