// A library of which unnamed.cu needs much that it does not name. What only the device can run
// shows in the strategy whether it was found.
#pragma once
// clang-format off
#include <compare>
#include <utility>

#define BOTH __host__ __device__
__device__ int on_device();

template <class T> struct Range {
  __device__ const T* begin() const { return values + on_device(); }
  BOTH const T* end() const { return values + 2; }
  template <int> __device__ T get() const { return on_device(); }
  T values[2] = {};
};
template <class T> struct std::tuple_size<Range<T>> : std::integral_constant<size_t, 1> {};
template <size_t I, class T> struct std::tuple_element<I, Range<T>> { using type = T; };
template <class T> __device__ auto operator<=>(const Range<T>&, const Range<T>&) {
  return on_device() <=> 0;
}

// Classes that nothing uses, with the names of a parameter and of an alias.
template <class> struct Size;
namespace other { template <class> struct Same; }
template <class T> using Same = T;
template <int N, class T> struct Special { Special(); char a; };
template <int Size> struct Special<Size, Same<int>> { Special(); char a[Size]; };

template <class T> struct Root {
  __device__ Root(T) { run(); }
  __device__ virtual int(run)() { return 0; }
  T (*pointer)(T);
  T (parenthesized);
  T first, second;
};
template <class T> struct Heir : Root<T> {
  using Base = Root<T>;
  using Base::Base;
  __device__ int run() { return on_device(); }
};

template <class T> struct Any { BOTH Any(T) {} };
struct Plain {};
template <class T = int> __device__ int operator+(Plain, Any<float>) { return on_device(); }

template <class T> void starts_packing() {
#pragma pack(push, 1)
}
template <class T> struct Packed { Packed(); char a; T b; };
#pragma pack(pop)

template <class T> struct Exported { void for_other_files() { T::write(); } };
