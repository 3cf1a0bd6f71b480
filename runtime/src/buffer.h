// Growable memory for snapshots, which may reach gigabytes.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace cuctor::detail {

/// Zeroed bytes. Unlike a std::vector, a large buffer grows without being copied or filled, and
/// asks for huge pages: page faults would otherwise be most of the cost of a deep copy.
class Pages {
 public:
  Pages() = default;
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Pages();

  void* data() const { return data_; }

  /// Throws std::bad_alloc.
  void reserve(std::size_t size) {
    if (size > capacity_) grow(size);
  }

 private:
  void grow(std::size_t size);
  void swap(Pages& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
  }

  void* data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// An array in Pages that never shrinks.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  std::size_t size() const { return size_; }
  T* begin() const { return static_cast<T*>(pages_.data()); }
  T* end() const { return begin() + size_; }
  T& operator[](std::size_t index) const { return begin()[index]; }

  /// New elements are zero.
  void extend_to(std::size_t size) {
    if (size <= size_) return;
    pages_.reserve(size * sizeof(T));
    size_ = size;
  }

 private:
  Pages pages_;
  std::size_t size_ = 0;
};

}  // namespace cuctor::detail
