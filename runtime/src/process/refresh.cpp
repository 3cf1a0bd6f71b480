// The part of the Registry that takes in the host's writes, and links pointers between objects.

#include <algorithm>
#include <utility>

#include "platform/failure.h"
#include "process/managed.h"
#include "process/registry.h"

namespace cuctor::detail {
namespace {

void pass_on_changes(Record& record) {
  for (Ranges* pending : record.pending) pending->add(record.value.changes);
  record.value.changes.clear();
  ++record.revision;
  ProcessState::get().advance_epoch();
}

/// Marks what kernels may write through the pointers of `holder`, and the analysis of its file has
/// not seen.
void pass_on_writes(Record& holder, Registry& registry) {
  Records reached{&holder};
  for (std::size_t i = 0; i != reached.size(); ++i) {
    for (Record* target : reached[i]->targets) {
      if (std::find(reached.begin(), reached.end(), target) != reached.end()) continue;
      bool is_foreseen = false;
      registry.for_each_at(target->host.begin, [&](const Record& each) {
        is_foreseen |= each.unit == holder.unit && !holder.is_written_unforeseen;
      });
      if (is_foreseen) continue;
      reached.push_back(target);
      // Host code asks for an object that its own file's kernels may write.
      if (target->can_be_written() && !target->is_written_by_name() &&
          !std::exchange(target->is_written_unforeseen, true))
        ProcessState::get().advance_epoch();
    }
  }
}

}  // namespace

void Registry::refresh_one(Record& record) {
  const bool must_compare = record.needs_comparing();
  // C++ may have yet to construct a variable of its own, and does so unannounced.
  const bool may_be_unconstructed = record.object.variable != nullptr && !record.is_sealed;
  const bool stays_dirty = record.is_dirty && !record.object.is_manual &&
                           (may_be_unconstructed || ProcessState::get().is_open(record.host.begin));
  try {
    if (record.is_managed()) {
      if (must_compare) check_managed(record, symbols_);
    } else if (must_compare || !record.object.is_manual) {
      if (must_compare && !record.value.update()) record.must_walk = true;
      while (record.must_walk || record.linked_at != version_) {
        if (record.must_walk) walk_again(record);
        link(record);
      }
      if (!record.value.changes.is_empty()) pass_on_changes(record);
    }
  } catch (const std::bad_alloc&) {
    throw Task{record.object.place, "upload"}.failure(cudaErrorMemoryAllocation,
                                                      "the host has no memory for a copy of it");
  }
  record.linked_at = version_;
  if (record.is_dirty && !stays_dirty) {
    record.is_dirty = false;
    ProcessState::get().advance_epoch();
  }
}

void Registry::walk_again(Record& record) {
  Block root = Block::of(record.object, record.host.begin);
  // What was fetched of it may point into the device's heap.
  root.is_doubtful = record.object.on_device;
  const auto is_taken = [&](const HostAllocation& allocation) {
    const Block* block = find_owner(allocation.range.begin, &record).block;
    const bool is_owned = block != nullptr && block->host.begin == allocation.range.begin &&
                          (block->serial == 0 || block->serial == allocation.serial);
    return is_owned || find_cuda_allocation(allocation.range.begin);
  };
  if (record.value.walk_again({root, code_, record.unit, record.constructed, is_taken})) {
    ++version_;
    ++record.revision;
    ProcessState::get().advance_epoch();
    const Image& image = *record.value.image();
    if (image.blocks.size() > 1 && !record.is_owner) {
      owners_.push_back(&record);
      record.is_owner = true;
    }
    // A container has the first claim on memory that another object's pointer has followed.
    for (Record* other : followers_) {
      const auto is_claimed = [&](const Block& block) {
        const Block* theirs =
            block.is_followed ? nullptr : other->value.image()->find(block.host.begin);
        return theirs != nullptr && theirs->is_followed && theirs->host.begin == block.host.begin;
      };
      if (other != &record && other->value.image() != nullptr &&
          std::any_of(image.blocks.begin() + 1, image.blocks.end(), is_claimed)) {
        other->must_walk = true;
      }
    }
    if (image.has_followed &&
        std::find(followers_.begin(), followers_.end(), &record) == followers_.end()) {
      followers_.push_back(&record);
    }
  }
  record.must_walk = false;
  record.walked_at = version_;
  record.linked_at = 0;
}

void Registry::link(Record& record) {
  std::unordered_map<Address, Record::Link> links;
  record.targets.clear();
  for (const auto [slot, target, is_container] : record.value.image()->outward) {
    if (is_container) {
      // Its class may have been listed since.
      record.must_walk |= record.walked_at != version_;
      continue;
    }
    const auto [entry, is_new] = links.try_emplace(target);
    if (is_new) entry->second = link_target(record, target);
    // The pointer may look unchanged, while what it leads to has another place on the device.
    const auto old = record.links.find(target);
    const std::uint64_t block = entry->second.block;
    if (block != 0 && (old == record.links.end() || old->second.block != block))
      record.value.changes.add({slot, word_size});
  }
  std::sort(record.targets.begin(), record.targets.end());
  record.targets.erase(std::unique(record.targets.begin(), record.targets.end()),
                       record.targets.end());
  record.links = std::move(links);
  if (record.object.is_written_through || record.is_written_unforeseen)
    pass_on_writes(record, *this);
  record.linked_at = version_;
}

Record::Link Registry::link_target(Record& record, Address target) {
  const auto add_target = [&](Record& other) {
    if (&other == &record) return;
    record.targets.push_back(&other);
    share(other);
  };
  bool is_variable = false;
  for (const Address inside : {target, target - 1}) {
    const std::optional<Variable> variable = variable_holding(inside);
    if (variable) for_each_at(variable->host.begin, add_target);
    is_variable |= variable.has_value();
  }
  if (is_variable) return {};

  if (const auto [owner, block] = find_owner(target, &record); owner != nullptr) {
    add_target(*owner);
    owner->is_aliased |= block->is_followed;
    owner->is_written_by_others |= record.object.is_written_through;
    ProcessState::get().advance_epoch();
    return {block->id, 0};
  }
  if (const auto old = record.links.find(target);
      old != record.links.end() && old->second.allocation != 0)
    return old->second;
  for (const Address inside : {target, target - 1}) {
    if (const auto allocation = find_cuda_allocation(inside)) return {0, allocation->id};
  }
  // Its owner may have let it go.
  record.must_walk |= record.walked_at != version_ && find_host_allocation(target);
  return {};
}

Registry::Owner Registry::find_owner(Address address, const Record* except) const {
  Owner holding;
  Owner ending;
  for (Record* record : owners_) {
    // Each file's symbol for an inline object has its own copy, with that file's code addresses.
    if ((except != nullptr && record->host == except->host) ||
        record->stage == Record::Stage::withdrawn || record->value.image() == nullptr)
      continue;
    const Block* block = record->value.image()->find(address);
    if (block == nullptr || block->holder == 0) continue;
    if (block->serial != 0 && !is_still_allocated(block->host.begin, block->serial)) continue;
    const bool is_inside = block->host.contains(address);
    if (is_inside && (except == nullptr || record->module == except->module))
      return {record, block};
    (is_inside ? holding : ending) = {record, block};
  }
  return holding.record != nullptr ? holding : ending;
}

void Registry::stop_following_cuda_memory() {
  const auto is_pinned = [](const Block& block) {
    return block.is_followed && find_cuda_allocation(block.host.begin);
  };
  for (Record* record : followers_) {
    const Image* image = record->value.image().get();
    if (image == nullptr || std::none_of(image->blocks.begin(), image->blocks.end(), is_pinned))
      continue;
    record->must_walk = true;
    ++version_;
  }
}

}  // namespace cuctor::detail
