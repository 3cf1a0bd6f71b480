#include "transfer/deep_copy.h"

#include "transfer/walk.h"

namespace cuctor::detail {
namespace {

using Loose = Image::Loose;

/// Relocates the loose pointers that lead into blocks. Fails, changing nothing, if one is both the
/// end of a block and the start of another, and the two are apart in the heap.
bool relocate_into_blocks(Image& image, std::vector<Loose>& ends) {
  struct Claim {
    std::optional<std::size_t> offset;
    bool is_inside = false;
  };
  std::vector<Claim> claims(image.loose.size());
  bool agreed = true;
  image.match_blocks(image.loose, [&](const Loose& pointer, const Block& block) {
    if (pointer.kind != Loose::Kind::data && pointer.kind != Loose::Kind::text) return;
    Claim& claim = claims[&pointer - image.loose.data()];
    const std::size_t offset = block.offset + (pointer.target - block.host.begin);
    agreed = agreed && claim.offset.value_or(offset) == offset;
    claim = {offset, claim.is_inside || block.host.contains(pointer.target)};
  });
  if (!agreed) return false;

  std::vector<Loose> rest;
  for (std::size_t i = 0; i != claims.size(); ++i) {
    const Loose& pointer = image.loose[i];
    if (const auto& [offset, is_inside] = claims[i]; offset) {
      image.point_into_heap(pointer.slot, *offset);
      if (!is_inside) ends.push_back(pointer);
    } else {
      rest.push_back(pointer);
    }
  }
  image.loose = std::move(rest);
  return true;
}

/// A layout in which blocks that touch on the host touch in the heap too.
std::vector<Block> plan_in_host_order(const Image& image) {
  std::vector<Block> plan = image.blocks;
  std::sort(plan.begin(), plan.end(),
            [](const Block& a, const Block& b) { return a.host.begin < b.host.begin; });
  std::size_t size = 0;
  for (Block& block : plan) {
    block.offset = align_like(size, block.host.begin, image.heap_alignment);
    size = block.offset + block.host.size;
  }
  return plan;
}

}  // namespace

Image deep_copy(const std::vector<const v1::Description*>& objects, std::vector<Loose>& ends) {
  Image image = walk(objects);
  if (relocate_into_blocks(image, ends)) return image;
  // Only allocators that leave no gap between allocations, such as jemalloc, get here.
  image = walk(objects, plan_in_host_order(image));
  relocate_into_blocks(image, ends);
  return image;
}

}  // namespace cuctor::detail
