// What ccache and sccache need in order to give hits, and never a stale one.
#pragma once

#include <optional>
#include <string>

#include "model/sources.h"
#include "support/files.h"
#include "support/process.h"
#include "toolchain/nvcc/command.h"

namespace cuctor {

/// ccache normally compares nvcc's device pass alone, and misses an edit to code that only the host
/// pass sees. In its depend mode it compares the files that a depfile names.
class DependMode {
 public:
  /// Turns the mode on, for this process's children, if a launcher is ccache.
  llvm::Error enter(const Arguments& launchers, const NvccCommand& command);

  bool is_on() const { return is_on_; }

  /// `words`, changed so that they write a depfile with every header, if the mode is on.
  Arguments with_depfile(Arguments words) const;

 private:
  bool is_on_ = false;
  /// For the depfile, if the user asked for none.
  std::optional<ScratchDirectory> scratch_;
};

/// A declaration that changes with any of the user's files, for a cache that has no such mode.
std::string cache_stamp(const Sources& sources);

/// Whether a launcher is ccache, and rewrites the path of `source` to a relative one.
bool is_under_base_directory(const Arguments& launchers, const std::string& source);

}  // namespace cuctor
