#include "transfer/hidden_addresses.h"

#include <cstring>
#include <unordered_set>
#include <vector>

#include "platform/allocations.h"
#include "platform/cuda_calls.h"
#include "platform/loader.h"
#include "transfer/code_lists.h"

namespace cuctor::detail {
namespace {

/// Linux maps nothing for a program outside these.
constexpr Address lowest_address = Address{1} << 16;
constexpr Address highest_address = Address{1} << 48;
/// Below this lie only an executable that is not position-independent, its first heap, and the
/// shadow memory of sanitizers. Small numbers look like such addresses when they are read askew.
constexpr Address lowest_usual_address = Address{1} << 46;

class LiveAddresses {
 public:
  bool has(Address word, bool is_aligned) {
    if (word < lowest_address || word >= highest_address) return false;
    if (dead_pages_.count(word / page_size) != 0) return false;
    if (!is_readable(word)) {
      dead_pages_.insert(word / page_size);
      return false;
    }
    if (!is_aligned && word < lowest_usual_address && !find_host_allocation(word)) {
      const std::optional<Segment> segment = find_segment(word);
      if (!segment || !segment->is_writable) return false;
    }
    return !find_cuda_allocation(word) && !find_cuda_allocation(word - 1);
  }

 private:
  std::unordered_set<Address> dead_pages_;
};

}  // namespace

std::optional<std::size_t> find_hidden_address(const Block& block, const Byte* bytes, Range window,
                                               bool in_scalars) {
  // What a pointer took for an array of a class may be one object of a class derived from it.
  in_scalars |= block.is_followed && block.element.first_row != plain &&
                block.typed.size > block.element.size;
  if (!in_scalars && (!block.is_followed || block.typed == block.all())) return std::nullopt;

  const std::size_t begin = window.begin - std::min(window.begin, word_size - 1);
  const Range span{begin, std::min(window.end() + word_size - 1, block.size) - begin};
  std::vector<bool> is_suspect(span.size);
  for_each_field(block, bytes, span, [&](const Field& field, std::size_t offset) {
    if (field.kind != Field::Kind::scalars || (!in_scalars && block.typed.contains(offset))) return;
    const std::size_t end = std::min(offset + size_of(field), span.end());
    for (std::size_t at = std::max(offset, begin); at != end; ++at) is_suspect[at - begin] = true;
  });

  LiveAddresses live;
  std::size_t run = 0;
  for (std::size_t at = begin; at != span.end(); ++at) {
    run = is_suspect[at - begin] ? run + 1 : 0;
    const std::size_t word = at + 1 - word_size;
    if (run < word_size || !live.has(load_word(bytes + word), word % word_size == 0)) continue;
    // No kernel has a way to a shared pointer's counts.
    if (word != 0 || !block.is_followed || !starts_shared_counts(load_word(bytes))) return word;
  }
  return std::nullopt;
}

}  // namespace cuctor::detail
