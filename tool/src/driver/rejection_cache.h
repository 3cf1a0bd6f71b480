#pragma once

#include "cache/cache.h"
#include "driver/rewrite.h"

namespace cuctor {

/// Remembers that the compiler alone rejected a command, which saves its first try the next time.
class RejectionCache {
 public:
  /// Looks up `command`, as run from the current directory.
  RejectionCache(Cache cache, const Arguments& command);

  bool has_entry() const { return objects_.has_value(); }
  /// Whether the same objects needed rewriting then, in the same ways.
  bool matches(llvm::ArrayRef<Rewrite> rewrites) const;

  /// Keeps nothing unless some object needs rewriting.
  void store(llvm::ArrayRef<Rewrite> rewrites) const;
  void forget() const { cache_.remove(key_); }

 private:
  Cache cache_;
  RecordWriter key_;
  std::optional<std::string> objects_;
};

}  // namespace cuctor
