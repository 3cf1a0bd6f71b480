// Remembers the commands that nvcc alone refused, which saves its first try the next time.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

#include "cache/cache.h"
#include "driver/rewrite.h"

namespace cuctor {

class Verdict {
 public:
  /// Looks up `command`, as run from the current directory.
  Verdict(Cache cache, const Arguments& command);

  bool was_refused() const { return grounds_.has_value(); }
  /// Whether nvcc refused it when the same objects needed rewriting, for the same reasons.
  bool was_refused_for(llvm::ArrayRef<Rewrite> rewrites) const;

  /// Keeps nothing unless some object needs rewriting.
  void note_refusal(llvm::ArrayRef<Rewrite> rewrites) const;
  void forget() const;

 private:
  Cache cache_;
  RecordWriter key_;
  std::optional<std::string> grounds_;
};

}  // namespace cuctor
