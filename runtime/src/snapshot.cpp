#include "snapshot.h"

#include "cuda_calls.h"
#include "deep_copy.h"
#include "text.h"

namespace cuctor::detail {
namespace {

using Loose = Image::Loose;

/// The allocation's id is taken now: after a reset, a new one may well have the same address.
Link classify(const Loose& pointer, const Symbols& symbols) {
  const auto [target, slot, kind, char_size] = pointer;
  if (kind == Loose::Kind::function) return {target, slot, Link::Kind::function};
  if (kind == Loose::Kind::array_of_unknown_extent) {
    return {target, slot, Link::Kind::array_of_unknown_extent};
  }
  const bool is_symbol = symbols.holding(target) || symbols.ending_at(target);
  if (const Driver* driver = is_symbol ? nullptr : Driver::get()) {
    for (const bool is_end : {false, true}) {
      std::optional<Allocation> allocation;
      if (driver->find_allocation(is_end ? target - 1 : target, allocation) != cudaSuccess) break;
      if (allocation) return {target, slot, Link::Kind::cuda_memory, is_end, allocation->id};
    }
  }
  return {target, slot, Link::Kind::unowned};
}

bool may_be_owned(const Link& link, const Symbols& symbols) {
  return link.kind == Link::Kind::unowned && !symbols.holding(link.target) &&
         !symbols.ending_at(link.target);
}

/// Links those of `links` that lead into the blocks of `owner`, the snapshot with that `index`.
void link_to_heap(std::vector<Link>& links, const Image& owner, std::size_t index) {
  std::optional<bool> is_current;
  owner.blocks.match(links, [&](Link& link, const Block& block) {
    if (link.kind != Link::Kind::unowned && link.kind != Link::Kind::other_heap) return;
    // If the owner has since let a block go, its address may now be that of something else.
    if (!is_current) is_current = owner.blocks_are_current();
    if (!*is_current) return;
    const std::size_t offset = block.offset + (link.target - block.host.begin);
    const bool is_contested =
        link.kind == Link::Kind::other_heap && (link.snapshot != index || link.detail != offset);
    link.kind = is_contested ? Link::Kind::ambiguous : Link::Kind::other_heap;
    link.detail = offset;
    link.snapshot = index;
  });
}

}  // namespace

void take_snapshot(const std::vector<const v1::Description*>& objects, const Symbols& symbols,
                   Snapshots& snapshots) {
  std::vector<Loose> ends;
  Snapshot snapshot{deep_copy(objects, ends), {}};
  auto& [image, links] = snapshot;
  copy_text(image, symbols);
  links.reserve(image.loose.size());
  for (const Loose& pointer : std::exchange(image.loose, {})) {
    links.push_back(classify(pointer, symbols));
  }

  const auto has_stray_link = [&](const Snapshot& other) {
    return std::any_of(other.links.begin(), other.links.end(),
                       [&](const Link& link) { return may_be_owned(link, symbols); });
  };
  const bool looks_for_owner = has_stray_link(snapshot);
  std::vector<Link> ambiguous;
  for (std::size_t index = 0; index != snapshots.size(); ++index) {
    Snapshot& earlier = snapshots[index];
    if (looks_for_owner) link_to_heap(links, earlier.image, index);
    if (!image.blocks.is_empty() && has_stray_link(earlier)) {
      link_to_heap(earlier.links, image, snapshots.size());
    }
    earlier.image.blocks.match(ends, [&](const Loose& pointer, const Block& block) {
      if (pointer.target == block.host.begin) {
        ambiguous.push_back({pointer.target, pointer.slot, Link::Kind::ambiguous});
      }
    });
  }
  // One such link is enough to stop every upload.
  if (!ambiguous.empty()) links = {ambiguous.front()};
  snapshots.push_back(std::move(snapshot));
}

}  // namespace cuctor::detail
