#include "transfer/snapshot.h"

#include <utility>

#include "platform/cuda_calls.h"
#include "transfer/deep_copy.h"
#include "transfer/text.h"

namespace cuctor::detail {
namespace {

using Loose = Image::Loose;

/// The allocation's id is taken now: after a reset, a new one may well have the same address.
Relocation classify(const Loose& pointer, const Symbols& symbols) {
  const auto [target, slot, kind, char_size] = pointer;
  if (kind == Loose::Kind::function) return {target, slot, Relocation::Kind::function};
  if (kind == Loose::Kind::array_of_unknown_extent) {
    return {target, slot, Relocation::Kind::array_of_unknown_extent};
  }
  const bool is_symbol = symbols.holding(target) || symbols.ending_at(target);
  if (const Driver* driver = is_symbol ? nullptr : Driver::get()) {
    for (const bool is_end : {false, true}) {
      std::optional<Allocation> allocation;
      if (driver->find_allocation(is_end ? target - 1 : target, allocation) != cudaSuccess) break;
      if (allocation) return {target, slot, Relocation::Kind::cuda_memory, is_end, allocation->id};
    }
  }
  return {target, slot, Relocation::Kind::unowned};
}

bool may_be_owned(const Relocation& relocation, const Symbols& symbols) {
  return relocation.kind == Relocation::Kind::unowned && !symbols.holding(relocation.target) &&
         !symbols.ending_at(relocation.target);
}

/// Relocates those of `relocations` that lead into the blocks of `owner`, the snapshot with that
/// `index`.
void relocate_to_heap(std::vector<Relocation>& relocations, const Image& owner, std::size_t index) {
  std::optional<bool> is_current;
  owner.match_blocks(relocations, [&](Relocation& relocation, const Block& block) {
    if (relocation.kind != Relocation::Kind::unowned &&
        relocation.kind != Relocation::Kind::other_heap)
      return;
    // If the owner has since let a block go, its address may now be that of something else.
    if (!is_current) is_current = owner.blocks_are_current();
    if (!*is_current) return;
    const std::size_t offset = block.offset + (relocation.target - block.host.begin);
    const bool is_contested = relocation.kind == Relocation::Kind::other_heap &&
                              (relocation.snapshot != index || relocation.detail != offset);
    relocation.kind = is_contested ? Relocation::Kind::ambiguous : Relocation::Kind::other_heap;
    relocation.detail = offset;
    relocation.snapshot = index;
  });
}

}  // namespace

void take_snapshot(const std::vector<const v1::Description*>& objects, const Symbols& symbols,
                   Snapshots& snapshots) {
  std::vector<Loose> ends;
  Snapshot snapshot{deep_copy(objects, ends), {}};
  auto& [image, relocations] = snapshot;
  copy_text(image, symbols);
  relocations.reserve(image.loose.size());
  for (const Loose& pointer : std::exchange(image.loose, {})) {
    relocations.push_back(classify(pointer, symbols));
  }

  const auto has_stray_pointer = [&](const Snapshot& other) {
    return std::any_of(
        other.relocations.begin(), other.relocations.end(),
        [&](const Relocation& relocation) { return may_be_owned(relocation, symbols); });
  };
  const bool looks_for_owner = has_stray_pointer(snapshot);
  std::vector<Relocation> ambiguous;
  for (std::size_t index = 0; index != snapshots.size(); ++index) {
    Snapshot& earlier = snapshots[index];
    if (looks_for_owner) relocate_to_heap(relocations, earlier.image, index);
    if (!image.blocks.empty() && has_stray_pointer(earlier)) {
      relocate_to_heap(earlier.relocations, image, snapshots.size());
    }
    earlier.image.match_blocks(ends, [&](const Loose& pointer, const Block& block) {
      if (pointer.target == block.host.begin) {
        ambiguous.push_back({pointer.target, pointer.slot, Relocation::Kind::ambiguous});
      }
    });
  }
  // One such relocation is enough to stop every upload.
  if (!ambiguous.empty()) relocations = {ambiguous.front()};
  snapshots.push_back(std::move(snapshot));
}

}  // namespace cuctor::detail
