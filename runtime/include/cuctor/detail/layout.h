// How generated code asserts that each class lies in memory as its POD does, and reaches what a
// class keeps private.
//
// The macros expand after the user's, so they use only names that are reserved or cuctor's own.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): the prefix of generated names.

/// Generated code that needs a class's private members is a specialization of this, and the class's
/// friend. It is global so that names in it are looked up as in the user's code.
template <class Purpose>
struct cuctor_friend {
  using cuctor_class = void;
};

namespace cuctor {

// Each file has specializations of its own. The unnamed namespace is out of the reach of
// `using namespace cuctor`, or nvcc's stubs could not tell it from the user's.
namespace this_file {
namespace {
template <class Pod>
struct LayoutOf;
template <class Class>
struct CallsOf;
}  // namespace
}  // namespace this_file
using this_file::CallsOf;
using this_file::LayoutOf;

template <class T, class U>
constexpr bool is_same = false;
template <class T>
constexpr bool is_same<T, T> = true;

/// A type without its qualifiers and array bounds, and with all pointers alike.
template <class T>
struct Item {
  using Type = T;
};
template <class T>
struct Item<T*> {
  using Type = void*;
};
template <class T>
struct Item<T* __restrict__> : Item<T*> {};
template <class T, decltype(sizeof 0) Count>
struct Item<T[Count]> : Item<T> {};
template <class T>
struct Unqualified : Item<T> {};
template <class T>
struct Unqualified<const volatile T> : Item<T> {};

template <class T>
constexpr int kind_of = __is_class(T) || __is_union(T)            ? 1
                        : is_same<T, void*>                       ? 2
                        : is_same<T, float> || is_same<T, double> ? 3
                                                                  : 4;

}  // namespace cuctor

template <class Pod>
using cuctor_layout_of = ::cuctor::LayoutOf<Pod>;

/// Whether a member has the kind of its POD's, and the very class where that has been asserted.
template <class Member, class PodMember,
          class T = typename ::cuctor::Unqualified<const volatile Member>::Type,
          class Pod = typename ::cuctor::Item<PodMember>::Type,
          class Class = typename cuctor_friend<cuctor_layout_of<Pod>>::cuctor_class>
constexpr bool cuctor_is_like = ::cuctor::kind_of<T> == ::cuctor::kind_of<Pod> &&
                                (::cuctor::is_same<Class, void> || ::cuctor::is_same<Class, T>);

// NOLINTEND(readability-identifier-naming)

/// The conditions of an assertion: a member is as the POD's of that name, or where the POD has
/// none, at `offset`.
#define CUCTOR_FIELD_AT(member, offset, size) \
  (CUCTOR_DETAIL_OFFSET(cuctor_class, member) == (offset) && sizeof(cuctor_class::member) == (size))
#define CUCTOR_FIELD(member)                                          \
  (CUCTOR_FIELD_AT(member, CUCTOR_DETAIL_OFFSET(cuctor_twin, member), \
                   sizeof(cuctor_twin::member)) &&                    \
   ::cuctor_is_like<decltype(cuctor_class::member), decltype(cuctor_twin::member)>)

/// `object` has the class `type`, which is in parentheses, and whose POD is `cuctor_pod::pod`.
#define CUCTOR_ASSERT_LAYOUT(object, pod, type, ...)                          \
  CUCTOR_DETAIL_BEGIN_LAYOUT                                                  \
  template <>                                                                 \
  struct cuctor_friend<::cuctor_layout_of<::cuctor_pod::pod>> {               \
    typedef CUCTOR_DETAIL_LIST type cuctor_class;                             \
    typedef ::cuctor_pod::pod cuctor_twin;                                    \
    static_assert(sizeof(cuctor_class) == sizeof(cuctor_twin) && __VA_ARGS__, \
                  CUCTOR_DETAIL_LAYOUT_MESSAGE(object, #pod));                \
  };                                                                          \
  CUCTOR_DETAIL_END_LAYOUT static_assert(true, "")

/// Follows that, for private members, which an explicit instantiation may name.
#define CUCTOR_ASSERT_PRIVATE_LAYOUT(object, pod, ...)                                   \
  CUCTOR_DETAIL_BEGIN_LAYOUT                                                             \
  namespace cuctor_private_##pod {                                                       \
    typedef ::cuctor_pod::pod cuctor_twin;                                               \
    typedef ::cuctor_friend<::cuctor_layout_of<cuctor_twin>>::cuctor_class cuctor_class; \
    template <bool cuctor_holds>                                                         \
    struct cuctor_check {                                                                \
      static_assert(cuctor_holds, CUCTOR_DETAIL_LAYOUT_MESSAGE(object, #pod));           \
    };                                                                                   \
    template struct cuctor_check<__VA_ARGS__>;                                           \
  }                                                                                      \
  CUCTOR_DETAIL_END_LAYOUT static_assert(true, "")

#ifdef __CUDACC_RTC__
#define CUCTOR_DETAIL_OFFSET(type, member) __INTADDR__(&((type*)0)->member)
#else
#define CUCTOR_DETAIL_OFFSET(type, member) __builtin_offsetof(type, member)
#endif

#define CUCTOR_DETAIL_LIST(...) __VA_ARGS__

#define CUCTOR_DETAIL_LAYOUT_MESSAGE(object, type)                                          \
  "cuctor: '" object "' is not laid out as expected: if '" type                             \
  "' has changed, generate this file again; if not, the compilers disagree on it, so fill " \
  "its bases' padding with members, and use no [[no_unique_address]]"

// `offsetof` works for any class that these name, and naming a member is no use of it.
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define CUCTOR_DETAIL_NVCC_PRAGMA(text) _Pragma(text)
#else
#define CUCTOR_DETAIL_NVCC_PRAGMA(text)
#endif
#ifdef __CUDACC_RTC__
#define CUCTOR_DETAIL_HOST_PRAGMA(text)
#else
#define CUCTOR_DETAIL_HOST_PRAGMA(text) _Pragma(text)
#endif
#define CUCTOR_DETAIL_BEGIN_LAYOUT                                           \
  CUCTOR_DETAIL_NVCC_PRAGMA("nv_diagnostic push")                            \
  CUCTOR_DETAIL_NVCC_PRAGMA("nv_diag_suppress 1427, 1215, 1444")             \
  CUCTOR_DETAIL_HOST_PRAGMA("GCC diagnostic push")                           \
  CUCTOR_DETAIL_HOST_PRAGMA("GCC diagnostic ignored \"-Winvalid-offsetof\"") \
  CUCTOR_DETAIL_HOST_PRAGMA("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define CUCTOR_DETAIL_END_LAYOUT \
  CUCTOR_DETAIL_HOST_PRAGMA("GCC diagnostic pop") CUCTOR_DETAIL_NVCC_PRAGMA("nv_diagnostic pop")
