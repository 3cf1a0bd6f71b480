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

/// Blocks that share an allocation.
class Group {
 public:
  using Run = std::vector<const Block*>;

  /// The blocks touch each other.
  void add(const Run& run, Range host) {
    std::size_t alignment = alignment_in(host);
    for (const Block* block : run) alignment = std::max(alignment, block->element.alignment);
    alignment_ = std::max(alignment_, alignment);
    const std::size_t start = align_like(size_, host.begin, alignment);
    for (const Block* block : run)
      offsets_.emplace_back(block->id, start + (block->host.begin - host.begin));
    // The spare byte keeps its end from being the start of the next.
    size_ = start + host.size + 1;
  }

  void allocate(const Task& task, Replica& replica) const {
    if (offsets_.empty()) return;
    const DeviceMemory memory = replica.context.resources.allocate(task, size_, alignment_);
    const Address start = address_of(memory.get());
    replica.placements.reserve(replica.placements.size() + offsets_.size());
    for (const auto& [id, offset] : offsets_) replica.placements[id] = {start + offset, memory};
    Range& extent = replica.extent;
    const Address begin = extent.size != 0 ? std::min(extent.begin, start) : start;
    extent = {begin, std::max(extent.end(), start + size_) - begin};
  }

 private:
  std::vector<std::pair<std::uint64_t, std::size_t>> offsets_;
  std::size_t size_ = 0;
  std::size_t alignment_ = least_alignment;
};

}  // namespace

void place(const Task& task, Replica& replica, const std::shared_ptr<const Image>& image) {
  if (replica.placed == image) return;
  Group small;
  Group::Run run;
  const auto end_run = [&] {
    if (run.empty()) return;
    const Range host{run.front()->host.begin, run.back()->host.end() - run.front()->host.begin};
    Group large;
    (host.size < large_size ? small : large).add(run, host);
    large.allocate(task, replica);
    run.clear();
  };
  for (const std::size_t index : image->order) {
    const Block& block = image->blocks[index];
    if (block.holder == 0 || replica.placements.count(block.id) != 0) continue;
    if (!run.empty() && run.back()->host.end() != block.host.begin) end_run();
    run.push_back(&block);
  }
  end_run();
  small.allocate(task, replica);
  replica.placed = image;
}

void drop_others(Replica& replica, const Image& image) {
  if (replica.placements.size() == image.blocks.size() - 1) return;
  decltype(replica.placements) kept(image.blocks.size());
  for (auto block = image.blocks.begin() + 1; block != image.blocks.end(); ++block)
    kept.insert(replica.placements.extract(block->id));
  replica.placements = std::move(kept);
}

}  // namespace cuctor::detail
