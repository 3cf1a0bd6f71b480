#include "ties.h"

#include <algorithm>

namespace cuctor::detail {

void Ties::add_series(std::size_t slot, std::size_t end, std::size_t stride) {
  if ((slot | stride) % word_size != 0) {
    for (; slot < end; slot += stride) unaligned_.push_back(slot);
    return;
  }
  Group pattern = 1;
  for (std::size_t step = stride / word_size; step < group_words; step *= 2) {
    pattern |= pattern << step;
  }
  while (slot < end) {
    const std::size_t last = std::min(end - 1, slot | (group_size - 1));
    const Group up_to_last = ~Group{0} >> (group_words - 1 - last / word_size % group_words);
    groups_[slot / group_size] |= pattern << (slot / word_size % group_words) & up_to_last;
    slot += ((last - slot) / stride + 1) * stride;
  }
}

void Ties::shift(unsigned char* bytes, Address distance) const {
  const auto shift_word = [=](unsigned char* at) { store_word(at, load_word(at) + distance); };
  constexpr std::size_t ahead = prefetch_distance / group_size;
  for (std::size_t group = 0; group != groups_.size(); ++group) {
    unsigned char* const first = bytes + group * group_size;
    if (group + ahead < groups_.size() && groups_[group + ahead] != 0) {
      prefetch({address_of(first) + prefetch_distance, group_size});
    }
    if (Group bits = groups_[group]; bits != ~Group{0}) {
      for (; bits != 0; bits &= bits - 1) shift_word(first + __builtin_ctzll(bits) * word_size);
    } else {
      // Arrays of pointers are common, and this loop is vectorized.
      for (std::size_t word = 0; word != group_words; ++word) shift_word(first + word * word_size);
    }
  }
  for (const std::size_t slot : unaligned_) shift_word(bytes + slot);
}

}  // namespace cuctor::detail
