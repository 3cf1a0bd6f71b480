#include "process/registry.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "platform/failure.h"
#include "platform/loader.h"
#include "process/cuda_memory.h"
#include "process/managed.h"
#include "process/plain_files.h"

namespace cuctor::detail {
namespace {

using Stage = Record::Stage;

/// Removes and returns those that satisfy `predicate`.
template <class Predicate>
Records take_if(Records& records, Predicate predicate) {
  Records taken;
  std::copy_if(records.begin(), records.end(), std::back_inserter(taken), predicate);
  records.erase(std::remove_if(records.begin(), records.end(), predicate), records.end());
  return taken;
}

/// Keeps the object open if a plain file may name it, and its value may change.
void open_for_plain_files(Record& record) {
  const Description& object = record.object;
  const PlainUse use = plain_use_of(record.host.begin);
  if (object.is_manual || record.is_managed()) return;
  // Each host-built object that another file can name, and that can change, is always compared.
  if (has_unseen_files() && !object.on_device && object.is_always_compared) {
    ProcessState::get().opening_of(record.host.begin).is_kept = record.was_opened = true;
    return;
  }
  if (use == PlainUse::none) return;
  if (object.on_device && use != PlainUse::certain) return;
  if (object.on_device && !record.is_adopted) {
    throw Task{object.place, "use"}.failure(
        cudaErrorIllegalState, "a plain C++ file names it, and it is built on the device",
        "compile that file as CUDA, or give the object a constructor that the host can run");
  }
  if (!record.is_adopted && !object.is_written_by_kernels && !object.is_always_compared) return;
  ProcessState::get().opening_of(record.host.begin).is_kept = true;
  record.is_named_by_plain_file = record.was_opened = true;
  record.was_named_early = record.is_adopted;
}

/// Each file that has the storage knows only what its own code does with the object.
void add_uses(const Description& more, Record& record) {
  for (bool Description::* use :
       {&Description::may_hide_addresses, &Description::is_written_by_kernels,
        &Description::is_written_by_constructors, &Description::is_written_through,
        &Description::is_used_at_exit, &Description::is_always_compared})
    record.object.*use |= more.*use;
  record.is_shared |= more.is_reached_by_all;
  record.linked_at = 0;
}

}  // namespace

void Registry::note_arrival() {
  ++arrivals_;
  ++reach_version_;
  ProcessState::get().advance_epoch();
}

std::optional<std::size_t> Registry::size_of_object(const void* storage) const {
  if (const auto found = by_storage_.find(storage); found != by_storage_.end())
    return found->second->object.size;
  const auto baked = baked_sizes_.find(storage);
  return baked != baked_sizes_.end() ? std::optional(baked->second) : std::nullopt;
}

void Registry::add_symbol(const Symbol& symbol) {
  symbols_.add(symbol);
  const auto found = by_storage_.find(pointer_to(symbol.handle.begin));
  if (found != by_storage_.end()) found->second->module = symbol.module;
  if (to_adopt_.erase(symbol.handle.begin) != 0) {
    adopt(symbol.handle.begin);
    for_each_at(symbol.handle.begin, [](Record& each) { each.was_named_early = each.is_adopted; });
  } else if (plain_use_of(symbol.handle.begin) == PlainUse::certain) {
    adopt(symbol.handle.begin);
  } else if (has_unseen_files() && symbol.is_constant && symbols_.is_exported(symbol)) {
    // Only constant memory: it is small, and no launch has to wait to fetch it.
    adopt(symbol.handle.begin, false);
  }
  note_arrival();
}

void Registry::add_code(CodeList list) {
  code_.push_back(std::move(list));
  ++version_;
  note_arrival();
}

void Registry::remove_code(const void* owner) {
  const auto is_owned = [&](const CodeList& list) { return list.owner == owner; };
  code_.erase(std::remove_if(code_.begin(), code_.end(), is_owned), code_.end());
  note_arrival();
}

Record* Registry::add(Description object, Unit unit) {
  if (const auto found = by_storage_.find(object.storage); found != by_storage_.end()) {
    Record& known = *found->second;
    if (!known.is_adopted) {
      add_uses(object, known);
      note_arrival();
      return nullptr;
    }
    withdraw(known);
  }
  if (object.inline_symbol != nullptr) join_existing_object(object);
  Record& record = records_.emplace_back(object, unit);
  record.module = symbols_.module_of(object.storage);
  record.is_shared = object.is_reached_by_all;
  by_host_.emplace(record.host.begin, &record);
  by_storage_.emplace(object.storage, &record);
  if (object.inline_symbol != nullptr) inline_objects_[object.inline_symbol].push_back(&record);
  ++registered_;
  ++version_;
  return &record;
}

void Registry::finish_construction(Record& record) {
  open_for_plain_files(record);
  if (record.object.on_device) {
    record.value.start_unwritten(Block::of(record.object, record.host.begin));
    take_turns(record);
  }
  record.is_dirty = !record.object.on_device || ProcessState::get().is_named(record.host.begin);
  record.stage = Stage::waiting;
  waiting_.push_back(&record);
  if (!record.is_adopted) unsealed_.push_back(&record);
  ProcessState::get().advance_epoch();
}

void Registry::adopt(Address address, bool is_named) {
  // Its type is unknown, so a pointer in it cannot be relocated.
  for_each_at(address, [&](Record& each) {
    if (each.is_adopted) each.object.may_hide_addresses |= is_named;
  });
  if (by_host_.count(address) != 0 || withdrawn_.count(address) != 0) return;
  // nvcc gives the host's copy of a constant its value.
  if (is_read_only(address)) return;
  const Symbol* symbol = symbols_.find(pointer_to(address));
  if (symbol == nullptr) {
    to_adopt_.insert(address);
    return;
  }
  Description object{{symbol->name, "<another file>", 0},
                     symbol->is_constant ? Memory::constant : Memory::device,
                     pointer_to(address),
                     symbol->handle.size,
                     true,
                     nullptr};
  object.is_written_by_kernels = !symbol->is_constant;
  object.is_always_compared = symbol->is_constant && has_unseen_files();
  object.may_hide_addresses = is_named;
  Record* record = add(object, nullptr);
  if (record == nullptr) return;
  --registered_;
  record->is_adopted = record->is_sealed = record->is_shared = true;
  finish_construction(*record);
}

void Registry::withdraw(Record& record) {
  record.stage = Stage::withdrawn;
  by_storage_.erase(record.object.storage);
  if (!record.is_adopted) {
    withdrawn_.insert(record.host.begin);
    --registered_;
  }
  for (Records* list : {&unsealed_, &waiting_})
    list->erase(std::remove(list->begin(), list->end(), &record), list->end());
  note_arrival();
}

void Registry::clear() {
  for (const Record& record : records_) {
    if (!is_in_other_binary(record.host.begin)) ProcessState::get().close(record.host.begin);
  }
  inline_objects_.clear();
  reaches_.clear();
  owners_.clear();
  followers_.clear();
  waiting_.clear();
  by_storage_.clear();
  by_host_.clear();
  records_.clear();
}

void Registry::seal(Unit unit) {
  const Records sealed =
      take_if(unsealed_, [&](const Record* record) { return record->unit == unit; });
  Records taken;
  for (Record* record : sealed) {
    record->is_sealed = true;
    record->stage = Stage::admitted;
    if (record->object.on_device || record->is_managed()) continue;
    record->is_dirty = true;
    taken.push_back(record);
  }
  take_if(waiting_, [](const Record* record) { return record->stage == Stage::admitted; });
  note_arrival();
  refresh([&]() -> const Records& { return taken; });
}

void Registry::admit_waiting(bool is_own_use) {
  if (waiting_.empty()) return;
  const auto is_ready = [&](const Record* record) {
    return (record->module != nullptr || record->is_managed()) &&
           (is_own_use || record->thread == std::this_thread::get_id());
  };
  Records ready;
  std::copy_if(waiting_.begin(), waiting_.end(), std::back_inserter(ready),
               [&](const Record* record) { return is_ready(record) && !record->is_managed(); });
  refresh([&]() -> const Records& { return ready; });
  for (Record* record : take_if(waiting_, is_ready)) {
    record->stage = Stage::admitted;
    note_arrival();
  }
}

void Registry::take_turns(Record& record) {
  const Description& object = record.object;
  Records read;
  std::unordered_set<const Record*> seen{&record};
  const auto add_read = [&](Record& other) {
    const bool has_value = other.stage == Stage::waiting || other.stage == Stage::admitted;
    if (!has_value || other.is_managed() || !seen.insert(&other).second) return;
    // Until its file is done, constructors need not announce what they do to it.
    if (!other.is_sealed && !other.object.on_device) other.is_dirty = true;
    read.push_back(&other);
  };
  for (std::size_t i = 0; i != object.read_count; ++i)
    for_each_at(host_address_of(object.read_objects[i]), add_read);
  if (object.reads_anything) std::for_each(records_.begin(), records_.end(), add_read);
  for (std::size_t done = 0; done != read.size();) {
    refresh([&]() -> const Records& { return read; });
    for (const std::size_t end = read.size(); done != end; ++done) {
      for (Record* target : read[done]->targets) add_read(*target);
    }
  }
  for (Record* other : read) {
    other->last_reader = &record;
    add_cuda_memory_turns(record, *other);
    record.turns.push_back({other, other->value.freeze()});
  }
  take_managed_turns(record, symbols_);
}

void Registry::take_late_managed_turns() {
  for (Record& record : records_) {
    if (record.object.reads_anything && record.stage != Stage::withdrawn)
      take_managed_turns(record, symbols_);
  }
}

std::optional<Registry::Variable> Registry::variable_holding(Address address, Module module) const {
  Record* found = nullptr;
  for (auto each = by_host_.upper_bound(address); each != by_host_.begin();) {
    Record& record = *(--each)->second;
    if (!record.host.contains(address)) break;
    if (record.is_managed() || record.stage == Stage::withdrawn) continue;
    if (found == nullptr || record.module == module) found = &record;
  }
  if (found != nullptr) return Variable{found->host, found->object.storage, found};
  const Symbol* symbol = symbols_.holding(address);
  if (symbol == nullptr) return std::nullopt;
  return Variable{symbol->handle, pointer_to(symbol->handle.begin), nullptr};
}

void Registry::share(Record& record) {
  if (std::exchange(record.is_shared, true)) return;
  ++reach_version_;
  ProcessState::get().advance_epoch();
}

const Records& Registry::reach_of(const void* stub) {
  if (std::exchange(reaches_found_at_, reach_version_) != reach_version_) reaches_.clear();
  const auto known = reaches_.find(stub);
  return known != reaches_.end() ? known->second
                                 : reaches_.emplace(stub, find_reach(stub)).first->second;
}

Records Registry::find_reach(const void* stub) {
  bool is_listed = false;
  std::unordered_set<Address> listed;
  for (const CodeList& list : code_) {
    for (const Kernel& kernel : list.kernels) {
      if (kernel.stub != stub) continue;
      is_listed = true;
      for (std::size_t i = 0; i != kernel.count; ++i)
        listed.insert(host_address_of(kernel.objects[i]));
    }
  }
  const auto modules = symbols_.kernels.equal_range(stub);
  const bool is_ours = modules.first != modules.second;
  // What is not the address of a host function is a handle, which may stand for any kernel.
  const bool is_unknown = !is_ours && !find_segment(address_of(stub));

  const auto may_reach = [&](const Record& record) {
    if (is_listed) return listed.count(record.host.begin) != 0;
    if (is_unknown || record.is_managed()) return is_unknown || is_ours;
    return std::any_of(modules.first, modules.second,
                       [&](const auto& each) { return each.second == record.module; });
  };
  Records reach;
  for (Record& record : records_) {
    if (record.is_due() && (record.is_shared || may_reach(record))) reach.push_back(&record);
  }
  return reach;
}

}  // namespace cuctor::detail
