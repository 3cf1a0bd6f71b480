// A folder of entries that runs share. Each entry appears by a rename and carries a checksum, so
// parallel runs, kills and damage can only cause a miss. Entries go in the order of their last use.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/record.h"

namespace cuctor {

class Cache {
 public:
  struct Entry {
    /// As they were stored. Each starts at a multiple of 8 bytes, and a null follows it.
    std::vector<llvm::StringRef> parts;
    std::unique_ptr<llvm::MemoryBuffer> memory;
  };

  /// Follows $CUCTOR_CACHE_DIR and $CUCTOR_CACHE_SIZE. The cache is off if its size is 0, or if
  /// its folder cannot be written.
  static llvm::Expected<Cache> from_environment();

  bool is_on() const { return !directory_.empty(); }

  /// Only the executable that stored an entry finds it.
  std::optional<Entry> load(const RecordWriter& key) const;
  /// Returns the entry, even if it cannot be kept. A failure, such as a full disk, shows only as a
  /// later miss.
  Entry store(const RecordWriter& key, llvm::ArrayRef<llvm::StringRef> parts) const;

 private:
  std::string path_for(const RecordWriter& key) const;
  void write(const RecordWriter& key, llvm::StringRef bytes) const;

  std::string directory_;
  uint64_t most_bytes_ = 0;
};

}  // namespace cuctor
