// The headers that a file starts by including, precompiled and kept in the cache.
//
// A preamble is made of the file's leading lines, with whatever the flags include before them.
// Files with the same lines share it. Of libraries it has only what those files have needed so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/frontend/reader.h"
#include "analysis/preamble/leading_lines.h"
#include "analysis/preamble/preamble_index.h"
#include "cache/cache.h"

namespace cuctor {

class Preamble {
 public:
  /// Loads the preamble of `path`, or builds it if the cache has none that is up to date and serves
  /// `names`. Absent if the cache is off, or the lines do not make a preamble.
  static std::optional<Preamble> obtain(const std::string& path, const Reading& reading,
                                        const Cache& cache, llvm::ArrayRef<std::string> names);

  /// Whether it has all that code with these names may need.
  bool serves(llvm::ArrayRef<std::string> names) const;

  /// Has `reader`, which must not outlive this, start below the lines.
  void configure(Reader& reader) const;

  /// Adds the preamble's sources and tokens to `unit` and its errors to `errors`.
  PreambleIndex restore(clang::CompilerInstance& compiler, const Unit& unit,
                        ClangErrors& errors) const;

 private:
  Preamble(std::string path, std::string text, LeadingLines lines, Cache::Entry entry)
      : path_(std::move(path)),
        text_(std::move(text)),
        lines_(std::move(lines)),
        entry_(std::move(entry)) {}

  /// The file, as it was when its lines were read.
  std::string path_;
  std::string text_;
  LeadingLines lines_;
  Cache::Entry entry_;
};

}  // namespace cuctor
