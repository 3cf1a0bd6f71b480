// The libraries that a file starts by including, precompiled and kept in the cache.
//
// A preamble is the leading `#include <...>`, `#define` and `#undef` lines, with whatever the flags
// include before them. It declares no device object outside the toolchain's headers, so nothing
// in it is ever edited or needs its tokens. Files with the same lines share it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/frontend/reader.h"
#include "analysis/preamble/preamble_index.h"
#include "cache/cache.h"

namespace cuctor {

class Preamble {
 public:
  /// Loads the preamble of `path`, after building it if the cache has none that is up to date.
  /// Absent if the cache is off, or the lines do not make a preamble.
  static std::optional<Preamble> obtain(const std::string& path, const Reading& reading,
                                        const Cache& cache);

  /// Has `reader`, which must not outlive this, start below the lines.
  void configure(Reader& reader) const;

  /// Adds the preamble's sources to `map` and its errors to `errors`.
  PreambleIndex restore(clang::CompilerInstance& compiler, SourceMap& map,
                        ClangErrors& errors) const;

 private:
  Preamble(std::string path, std::string text, unsigned size, Cache::Entry entry)
      : path_(std::move(path)), text_(std::move(text)), size_(size), entry_(std::move(entry)) {}

  /// The file, as it was when its lines were read.
  std::string path_;
  std::string text_;
  /// How many of its bytes the preamble stands for.
  unsigned size_;
  Cache::Entry entry_;
};

}  // namespace cuctor
