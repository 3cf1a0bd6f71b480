#include "transfer/compare.h"

#include <array>
#include <cstring>
#include <thread>

namespace cuctor::detail {
namespace {

/// Fields are looked at only in the windows where bytes differ.
constexpr std::size_t window_size = 1024;

/// One core reads two copies no faster than the bus moves one, so a large block is shared out.
constexpr std::size_t least_share = std::size_t{2} << 20;
constexpr std::size_t most_threads = 4;

/// For each window, whether its bytes differ.
std::vector<char> compare_bytes(std::size_t size, const Byte* before, const Byte* after) {
  std::vector<char> differs((size + window_size - 1) / window_size);
  const std::size_t shares = std::clamp(size / least_share, std::size_t{1}, most_threads);
  const auto compare_share = [&](std::size_t share) {
    for (std::size_t i = differs.size() * share / shares;
         i != differs.size() * (share + 1) / shares; ++i) {
      const std::size_t at = i * window_size;
      differs[i] =
          std::memcmp(before + at, after + at, std::min(window_size, size - at)) != 0 ? 1 : 0;
    }
  };
  std::array<std::thread, most_threads> threads;
  for (std::size_t share = 1; share != shares; ++share) {
    try {
      threads[share] = std::thread(compare_share, share);
    } catch (const std::exception&) {
      compare_share(share);
    }
  }
  compare_share(0);
  for (std::thread& thread : threads) {
    if (thread.joinable()) thread.join();
  }
  return differs;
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
  for_each_field(block, after, window, [&](const Field& field, std::size_t offset) {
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
  const std::vector<char> differs = compare_bytes(size, before, after);
  bool has_address = false;
  for (std::size_t i = 0; i != differs.size(); ++i) {
    if (differs[i] == 0) continue;
    const std::size_t at = i * window_size;
    has_address |=
        compare_window(block, {at, std::min(window_size, size - at)}, before, after, changes);
  }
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
    const Byte* now = after.bytes.data() + block->offset;
    for_each_pointer(*block, now, block->all(), [&](const Field& field, std::size_t offset) {
      const Address address = load_word(now + offset);
      if (target == nullptr || !target->host.contains(address)) {
        target = after.find(address);
        is_new = target != nullptr && find_same(before, *target) == nullptr;
      }
      if (is_new) changes.add({block->host.begin + offset, size_of(field)});
    });
  }
}

}  // namespace cuctor::detail
