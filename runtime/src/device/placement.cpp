#include "device/placement.h"

#include "device/context.h"

namespace cuctor::detail {
namespace {

/// What malloc guarantees, and so what code that reads floats as float4 relies on.
constexpr std::size_t least_alignment = 16;
/// From this size, a block has an allocation of its own, which is freed as soon as it goes.
constexpr std::size_t large_size = std::size_t{1} << 20;

/// That of the best aligned address in `range`.
std::size_t alignment_in(Range range) {
  const Address differing = (range.begin - 1) ^ (range.end() - 1);
  const std::size_t highest =
      differing == 0 ? 1 : std::size_t{1} << (63 - __builtin_clzll(differing));
  return std::clamp(highest, least_alignment, page_size);
}

using Placements = std::vector<Replica::Placement>;

/// Blocks that share an allocation. Until that is made, their addresses are offsets in it.
class Group {
 public:
  explicit Group(Placements& placements) : placements_(placements), first_(placements.size()) {}

  /// The blocks touch each other, and fill `host`.
  void add(const std::vector<const Block*>& run, Range host) {
    std::size_t alignment = alignment_in(host);
    for (const Block* block : run) alignment = std::max(alignment, block->element.alignment);
    alignment_ = std::max(alignment_, alignment);
    const std::size_t start = align_like(size_, host.begin, alignment);
    for (const Block* block : run)
      placements_.push_back({block->id, start + (block->host.begin - host.begin), nullptr});
    // The spare byte keeps its end from being the start of the next.
    size_ = start + host.size + 1;
  }

  /// Any group that was begun after this one has been allocated.
  void allocate(const Task& task, Replica& replica) const {
    if (size_ == 0) return;
    const DeviceMemory memory = replica.context.resources.allocate(task, size_, alignment_);
    const Address start = address_of(memory.get());
    for (std::size_t i = first_; i != placements_.size(); ++i) {
      Replica::Placement& placement = placements_[i];
      if (placement.memory == nullptr)
        placement = {placement.block, start + placement.address, memory};
    }
    Range& extent = replica.extent;
    const Address begin = extent.size != 0 ? std::min(extent.begin, start) : start;
    extent = {begin, std::max(extent.end(), start + size_) - begin};
  }

 private:
  Placements& placements_;
  std::size_t first_;
  std::size_t size_ = 0;
  std::size_t alignment_ = least_alignment;
};

}  // namespace

void place(const Task& task, Replica& replica, const std::shared_ptr<const Image>& image) {
  if (replica.placed == image) return;
  Placements added;
  added.reserve(image->blocks.size() - 1);
  Group small(added);
  std::vector<const Block*> run;
  const auto end_run = [&] {
    if (run.empty()) return;
    const Range host{run.front()->host.begin, run.back()->host.end() - run.front()->host.begin};
    Group large(added);
    (host.size < large_size ? small : large).add(run, host);
    large.allocate(task, replica);
    run.clear();
  };
  for (const auto [end, index] : image->order) {
    const Block& block = image->blocks[index];
    if (block.holder == 0 || replica.placement_of(block) != nullptr) continue;
    if (!run.empty() && run.back()->host.end() != block.host.begin) end_run();
    run.push_back(&block);
  }
  end_run();
  small.allocate(task, replica);

  Placements& placements = replica.placements;
  if (placements.empty()) std::swap(placements, added);
  placements.insert(placements.end(), added.begin(), added.end());
  const auto by_id = [](const auto& a, const auto& b) { return a.block < b.block; };
  if (!std::is_sorted(placements.begin(), placements.end(), by_id))
    std::sort(placements.begin(), placements.end(), by_id);
  replica.placed = image;
}

void drop_others(Replica& replica, const Image& image) {
  if (replica.placements.size() == image.blocks.size() - 1) return;
  std::vector<bool> is_kept(replica.placements.size());
  for (auto block = image.blocks.begin() + 1; block != image.blocks.end(); ++block)
    is_kept[replica.placement_of(*block) - replica.placements.data()] = true;
  std::vector<Replica::Placement> kept;
  for (std::size_t i = 0; i != is_kept.size(); ++i) {
    if (is_kept[i]) kept.push_back(replica.placements[i]);
  }
  replica.placements = std::move(kept);
}

}  // namespace cuctor::detail
