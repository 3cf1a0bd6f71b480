// Sets of addresses.
#pragma once

#include <algorithm>
#include <vector>

#include "platform/address.h"

namespace cuctor::detail {

class Ranges {
 public:
  bool is_empty() const { return ranges_.empty(); }

  void clear() {
    ranges_.clear();
    merged_ = 0;
  }

  void add(Range range) {
    const bool is_in_order =
        merged_ == ranges_.size() && (is_empty() || ranges_.back().end() <= range.begin);
    if (is_in_order && !is_empty() && ranges_.back().end() == range.begin) {
      ranges_.back().size += range.size;
      return;
    }
    ranges_.push_back(range);
    if (is_in_order) ++merged_;
    // A context that is never used again must not collect the same ranges for ever.
    if (ranges_.size() > 2 * merged_ + 16) merge();
  }

  void add(const Ranges& other) {
    for (const Range range : other.ranges_) add(range);
  }

  /// In order, and apart from each other.
  const std::vector<Range>& list() const {
    if (merged_ != ranges_.size()) merge();
    return ranges_;
  }

  /// Calls `visit` with each part of the set that is in `bounds`, in order.
  template <class Visit>
  void for_each_in(Range bounds, Visit visit) const {
    for (auto range = first_after(bounds.begin);
         range != ranges_.end() && range->begin < bounds.end(); ++range) {
      const Address begin = std::max(range->begin, bounds.begin);
      visit(Range{begin, std::min(range->end(), bounds.end()) - begin});
    }
  }

  bool overlaps(Range bounds) const {
    const auto range = first_after(bounds.begin);
    return range != ranges_.end() && range->overlaps(bounds);
  }

 private:
  std::vector<Range>::const_iterator first_after(Address address) const {
    const std::vector<Range>& all = list();
    return std::partition_point(all.begin(), all.end(),
                                [&](Range range) { return range.end() <= address; });
  }

  void merge() const {
    std::sort(ranges_.begin(), ranges_.end(), [](Range a, Range b) { return a.begin < b.begin; });
    merged_ = 0;
    for (const Range range : ranges_) {
      if (merged_ != 0 && range.begin <= ranges_[merged_ - 1].end()) {
        Range& last = ranges_[merged_ - 1];
        last.size = std::max(last.end(), range.end()) - last.begin;
      } else {
        ranges_[merged_++] = range;
      }
    }
    ranges_.resize(merged_);
  }

  /// The first `merged_` are in order and apart.
  mutable std::vector<Range> ranges_;
  mutable std::size_t merged_ = 0;
};

}  // namespace cuctor::detail
