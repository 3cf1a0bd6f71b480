// How generated code asserts the layouts that it relies on, and reaches what a class keeps private.
#pragma once

#include <cstddef>
#include <type_traits>

/// Generated code that needs a class's private members is a specialization of this, and the class's
/// friend. It is global so that names in it are looked up as in the user's code.
template <class Purpose>
struct cuctor_friend;  // NOLINT(readability-identifier-naming): the prefix of generated names.

namespace cuctor {

// Each file has specializations of its own. The unnamed namespace is out of the reach of
// `using namespace cuctor`, or nvcc's stubs could not tell it from the user's.
namespace this_file {
namespace {
template <class Class>
struct LayoutOf;
template <class Class>
struct CallsOf;
}  // namespace
}  // namespace this_file
using this_file::CallsOf;
using this_file::LayoutOf;

struct AnyNumber;
struct AnyPointer;
struct AnyClass;

template <class T>
using KindOf = std::conditional_t<
    std::is_pointer<T>::value || std::is_member_function_pointer<T>::value, AnyPointer,
    std::conditional_t<std::is_class<T>::value || std::is_union<T>::value, AnyClass, AnyNumber>>;

/// Whether `T`, or its element, is the class `Model` or of the kind that `Model` stands for.
template <class T, class Model, class Item = std::remove_cv_t<std::remove_all_extents_t<T>>>
constexpr bool is_like =
    std::is_same<Item, Model>::value || std::is_same<KindOf<Item>, Model>::value;

/// For private members, which an explicit instantiation may name.
template <class Class, bool Holds>
struct Unchanged {
  static_assert(Holds,
                "cuctor: a class has changed since this file was generated: generate it again");
};

/// The part of an object at `offset` from `self`. `Reference` has the qualifiers of its method.
template <class Reference>
__device__ Reference subobject(char* self, std::ptrdiff_t offset) {
  return static_cast<Reference>(
      *reinterpret_cast<std::remove_reference_t<Reference>*>(self + offset));
}

}  // namespace cuctor

#define CUCTOR_FORWARD(parameter) static_cast<decltype(parameter)&&>(parameter)

#define CUCTOR_MEMBER(Class, member, offset, size, ...)                                \
  (__builtin_offsetof(Class, member) == (offset) && sizeof(Class::member) == (size) && \
   ::cuctor::is_like<decltype(Class::member), __VA_ARGS__>)

#define CUCTOR_ASSERT_LAYOUT(object, type, ...)                                        \
  static_assert(__VA_ARGS__,                                                           \
                "cuctor: " object " is not laid out as expected: if " type             \
                " has changed, generate this file again; if not, the compilers "       \
                "disagree on it, so fill its bases' padding with members, and use no " \
                "[[no_unique_address]]")

// `offsetof` works for any class that these name, and naming a member is no use of it.
#define CUCTOR_BEGIN_LAYOUTS                                                                  \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1427, 1215, 1444")                  \
      _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") \
          _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define CUCTOR_END_LAYOUTS _Pragma("GCC diagnostic pop") _Pragma("nv_diagnostic pop")
