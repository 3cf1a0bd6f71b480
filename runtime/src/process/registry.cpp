#include "process/registry.h"

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "platform/failure.h"
#include "transfer/deep_copy.h"

namespace cuctor::detail {
namespace {

Image copy_alone(const Record& record) {
  std::vector<Image::Loose> ends;
  return deep_copy({&record.object}, ends);
}

bool have_same_bytes(const Image& a, const Image& b) {
  return std::equal(a.bytes.begin(), a.bytes.end(), b.bytes.begin(), b.bytes.end());
}

}  // namespace

Record& Registry::add(const v1::Description& object) {
  Record& record = records_.emplace_back(Record{object, records_.size()});
  storages_.insert(object.storage);
  if (object.memory != v1::Memory::managed) {
    symbols.add_guard(address_of(object.storage));
    unsealed_.push_back(&record);
  }
  constructing_thread_ = std::this_thread::get_id();
  return record;
}

void Registry::withdraw(Record& record) {
  record.is_withdrawn = true;
  storages_.erase(record.object.storage);
  if (!record.is_sealed) {
    unsealed_.erase(std::remove(unsealed_.begin(), unsealed_.end(), &record), unsealed_.end());
  }
}

void Registry::clear() {
  early_values_.clear();
  snapshots.clear();
  records_.clear();
}

void Registry::end_construction() {
  for (const auto& [record, image] : std::exchange(early_values_, {})) {
    if (record->is_withdrawn || have_same_bytes(image, copy_alone(*record))) continue;
    throw make_failure(record->object.place, cudaErrorIllegalState, "upload",
                       "a constructor changed it after a use of CUDA had made its value final",
                       "declare the global that launches a kernel or names a symbol after the "
                       "last one that changes this object");
  }
  // An object with an init_priority may belong to a file that is still to come, and that CUDA has
  // yet to hear of. With separate compilation, though, CUDA hears of all the files after the last.
  const std::vector<Record*> loaded = loaded_and_unsealed();
  seal(loaded.empty() ? std::vector(unsealed_) : loaded);
}

void Registry::seal_for_use(bool is_own_use) {
  if (!is_own_use && constructing_thread_ != std::this_thread::get_id()) return;
  const std::vector<Record*> loaded = loaded_and_unsealed();
  seal(loaded);
  for (const Record* record : loaded) {
    if (!record->object.on_device) early_values_.push_back({record, copy_alone(*record)});
  }
}

bool Registry::is_due(const Record& record) const {
  return record.is_sealed && !record.is_withdrawn && is_loaded(record);
}

bool Registry::is_loaded(const Record& record) const {
  return symbols.has(address_of(record.object.storage));
}

std::vector<Record*> Registry::loaded_and_unsealed() const {
  std::vector<Record*> loaded;
  std::copy_if(unsealed_.begin(), unsealed_.end(), std::back_inserter(loaded),
               [&](const Record* record) { return is_loaded(*record); });
  return loaded;
}

void Registry::seal(const std::vector<Record*>& records) {
  std::vector<const v1::Description*> objects;
  for (Record* record : records) {
    if (record->object.on_device) continue;
    record->snapshot = snapshots.size();
    record->root = objects.size();
    objects.push_back(&record->object);
  }
  try {
    if (!objects.empty()) take_snapshot(objects, symbols, snapshots);
  } catch (const std::bad_alloc&) {
    throw make_failure(objects.front()->place, cudaErrorMemoryAllocation, "upload",
                       "the host has no memory for a copy of it and the objects after it");
  }
  for (Record* record : records) record->is_sealed = true;
  unsealed_.erase(std::remove_if(unsealed_.begin(), unsealed_.end(),
                                 [](const Record* record) { return record->is_sealed; }),
                  unsealed_.end());
}

}  // namespace cuctor::detail
