#include "transfer/compare.h"

#include <cstring>
#include <future>

namespace cuctor::detail {
namespace {

/// Fields are looked at only in the windows where bytes differ.
constexpr std::size_t window_size = 1024;

/// One core reads two copies no faster than the bus moves one, so a large block is shared out.
constexpr std::size_t least_share = std::size_t{2} << 20;
constexpr std::size_t most_threads = 4;

std::vector<Range> find_windows(Range part, const Byte* before, const Byte* after) {
  std::vector<Range> windows;
  for (std::size_t at = part.begin; at < part.end(); at += window_size) {
    const std::size_t size = std::min(window_size, part.end() - at);
    if (std::memcmp(before + at, after + at, size) != 0) windows.push_back({at, size});
  }
  return windows;
}

/// `width` is a constant where it can be, which makes each comparison one instruction.
template <class Width>
void compare_scalars(Width width, Range run, const Byte* before, const Byte* after, Address host,
                     Ranges& changes) {
  const auto differs = [&](std::size_t at) {
    return std::memcmp(before + at, after + at, width) != 0;
  };
  for (std::size_t at = run.begin; at < run.end(); at += width) {
    const std::size_t first = at;
    while (at != run.end() && differs(at)) at += width;
    if (at != first) changes.add({host + first, at - first});
  }
}

bool compare_window(const Block& block, Range window, const Byte* before, const Byte* after,
                    Ranges& changes) {
  bool has_address = false;
  for_each_field(block, window, [&](const Field& field, std::size_t offset) {
    const Range run{offset, size_of(field)};
    const auto by = [&](auto width) {
      compare_scalars(width, run, before, after, block.host.begin, changes);
    };
    if (field.kind != Field::Kind::scalars) {
      if (std::memcmp(before + offset, after + offset, run.size) == 0) return;
      changes.add({block.host.begin + offset, run.size});
      has_address = true;
    } else if (field.element.size == 1) {
      by(std::integral_constant<std::size_t, 1>());
    } else if (field.element.size == 4) {
      by(std::integral_constant<std::size_t, 4>());
    } else if (field.element.size == 8) {
      by(std::integral_constant<std::size_t, 8>());
    } else {
      by(field.element.size);
    }
  });
  return has_address;
}

}  // namespace

bool compare(const Block& block, std::size_t size, const Byte* before, const Byte* after,
             Ranges& changes) {
  if (size <= window_size) {
    return size != 0 && std::memcmp(before, after, size) != 0 &&
           compare_window(block, {0, size}, before, after, changes);
  }
  const std::size_t share = size / std::clamp(size / least_share, std::size_t{1}, most_threads);
  std::vector<std::future<std::vector<Range>>> others;
  for (std::size_t at = share; at + share <= size; at += share) {
    others.push_back(std::async(find_windows, Range{at, at + 2 * share > size ? size - at : share},
                                before, after));
  }
  bool has_address = false;
  const auto look_at = [&](const std::vector<Range>& windows) {
    for (const Range window : windows)
      has_address |= compare_window(block, window, before, after, changes);
  };
  look_at(find_windows({0, share}, before, after));
  for (auto& other : others) look_at(other.get());
  return has_address;
}

const Block* find_same(const Image& image, const Block& block) {
  const Block* found = image.find(block.host.begin);
  return found != nullptr && found->id == block.id ? found : nullptr;
}

void compare(const Image& before, const Byte* bytes, const Image& after, Ranges& changes) {
  std::vector<const Block*> common;
  for (const auto [end, index] : after.order) {
    const Block& block = after.blocks[index];
    const Block* old = find_same(before, block);
    if (old == nullptr) continue;
    common.push_back(&block);
    compare(block, std::min(old->size, block.size), bytes + old->offset,
            after.bytes.data() + block.offset, changes);
    if (block.size > old->size) changes.add({block.host.begin + old->size, block.size - old->size});
  }
  if (common.size() == after.blocks.size()) return;

  // A new block may be where an old one was, so that a pointer to it looks unchanged.
  const Block* target = &after.root();
  bool is_new = false;
  for (const Block* block : common) {
    for_each_pointer(*block, block->all(), [&](const Field& field, std::size_t offset) {
      const Address address = load_word(after.bytes.data() + block->offset + offset);
      if (target == nullptr || !target->host.contains(address)) {
        target = after.find(address);
        is_new = target != nullptr && find_same(before, *target) == nullptr;
      }
      if (is_new) changes.add({block->host.begin + offset, size_of(field)});
    });
  }
}

}  // namespace cuctor::detail
