// The objects of this binary, and the moments at which their values are taken.
#pragma once

#include <cuctor/detail/object.h>

#include <deque>
#include <optional>
#include <thread>
#include <unordered_set>
#include <vector>

#include "transfer/snapshot.h"
#include "transfer/symbols.h"

namespace cuctor::detail {

struct Record {
  v1::Description object;
  /// Its place in the order of registration.
  std::size_t index;
  /// Whether contexts may have it. A host-built object is then a root of a snapshot.
  bool is_sealed = false;
  bool is_withdrawn = false;
  std::size_t snapshot = 0;
  std::size_t root = 0;
};

/// Not thread-safe.
class Registry {
 public:
  Symbols symbols;
  Snapshots snapshots;

  const std::deque<Record>& records() const { return records_; }
  bool has(const void* storage) const { return storages_.count(storage) != 0; }
  bool is_empty() const { return storages_.empty(); }
  bool is_constructing() const { return !unsealed_.empty(); }

  /// Adds an object that has been constructed, unless a kernel is to do that.
  Record& add(const v1::Description& object);
  void withdraw(Record& record);

  /// Frees the records and the snapshots, once every object has been withdrawn.
  void clear();

  /// Seals the objects of a file whose constructors have all run. Throws a Failure if one that
  /// `seal_for_use` took has changed since.
  void end_construction();

  /// Seals the objects so far, for a use of CUDA in the midst of a file's constructors. A use by
  /// another binary on another thread has nothing to do with them, and leaves them alone.
  void seal_for_use(bool is_own_use);

  /// Whether a context should get `record`. Until CUDA knows its symbol, no kernel can read it.
  bool is_due(const Record& record) const;

 private:
  struct EarlyValue {
    const Record* record;
    Image image;
  };

  bool is_loaded(const Record& record) const;
  std::vector<Record*> loaded_and_unsealed() const;
  void seal(const std::vector<Record*>& records);

  std::deque<Record> records_;
  std::unordered_set<const void*> storages_;
  std::vector<Record*> unsealed_;
  std::vector<EarlyValue> early_values_;
  std::thread::id constructing_thread_;
};

}  // namespace cuctor::detail
