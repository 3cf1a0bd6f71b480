// The device variables of this binary that CUDA knows, rewritten or not, by their host addresses.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

class Symbols {
 public:
  void add(Range twin) {
    // With separate compilation, a file that only declares a variable may give no size.
    std::size_t& size = twins_[twin.begin];
    size = std::max(size, twin.size);
  }

  void add_managed(void* const* address, std::size_t size) { managed_.push_back({address, size}); }

  /// Notes that a guard byte follows `twin`, so that its end is the address of nothing else.
  void add_guard(Address twin) { guarded_.insert(twin); }

  bool has(Address twin) const { return twins_.count(twin) != 0; }
  bool has_guard(Address twin) const { return guarded_.count(twin) != 0; }

  /// The twin that `address` is inside.
  std::optional<Range> holding(Address address) const {
    auto twin = twins_.upper_bound(address);
    if (twin == twins_.begin()) return std::nullopt;
    --twin;
    const Range range{twin->first, twin->second};
    return range.contains(address) ? std::optional(range) : std::nullopt;
  }

  /// The twin that `address` is one past the end of.
  std::optional<Range> ending_at(Address address) const {
    const std::optional<Range> twin = holding(address - 1);
    return twin && twin->end() == address ? twin : std::nullopt;
  }

  /// Whether `address` is in a `__managed__` variable, which outlives every context.
  bool is_managed(Address address) const {
    return std::any_of(managed_.begin(), managed_.end(), [&](const Managed& variable) {
      return *variable.address != nullptr &&
             Range{address_of(*variable.address), variable.size}.reaches(address);
    });
  }

 private:
  struct Managed {
    void* const* address;
    std::size_t size;
  };

  std::map<Address, std::size_t> twins_;
  std::unordered_set<Address> guarded_;
  std::vector<Managed> managed_;
};

}  // namespace cuctor::detail
