// Follows the preprocessor through one pass, and maps Clang's locations to sources and places.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/source/clang.h"
#include "model/sources.h"
#include "support/diagnostic.h"

namespace cuctor {

class SourceMap {
 public:
  /// Starts to record, into a table of its own. Files under
  /// `toolchain_directories` are never rewritten.
  SourceMap(clang::Preprocessor& preprocessor, std::vector<std::string> toolchain_directories);
  SourceMap(const SourceMap&) = delete;
  SourceMap& operator=(const SourceMap&) = delete;

  Sources& sources() const { return *sources_; }
  /// Goes on with the table that all passes share, and its ids. Parsing must have ended.
  void move_sources_to(Sources& common);

  const clang::SourceManager& manager() const { return manager_; }

  /// Where each source starts, in the order in which the preprocessor entered them.
  const std::vector<std::pair<clang::SourceLocation, SourceId>>& starts() const { return starts_; }
  /// Records a source of a precompiled preamble, as if the preprocessor had entered it now.
  void adopt(clang::SourceLocation start, Source source);

  /// The source in which a location is written, or its macro invoked.
  std::optional<SourceId> source_of(clang::SourceLocation location) const;
  Source::Origin origin_of(clang::SourceLocation location) const;
  bool in_toolchain(const clang::Decl& decl) const {
    return origin_of(decl.getLocation()) == Source::Origin::toolchain;
  }
  /// Whether it is neither the user's own nor the toolchain's.
  bool in_library(clang::SourceLocation location) const {
    const Source::Origin origin = origin_of(location);
    return origin != Source::Origin::user && origin != Source::Origin::toolchain;
  }
  /// Whether a location is in a file that only quoted includes lead to from the main one. A header
  /// that declares no object may be edited only then, since a preamble keeps no other's tokens.
  bool is_editable(clang::SourceLocation location) const;
  /// Whether the preprocessor is now in a file of the toolchain.
  bool is_reading_toolchain() const { return reading_toolchain_; }

  Place place_of(clang::SourceLocation location) const;
  Reason reason_at(clang::SourceLocation location, Reason::Kind kind,
                   std::string subject = "") const {
    return {kind, place_of(location), std::move(subject)};
  }
  /// For a location that is in a file, and not in a macro's expansion.
  std::optional<Position> position_of(clang::SourceLocation location) const;

  /// Where each `__COUNTER__` was expanded, in order.
  std::vector<clang::SourceLocation>& counters() { return counters_; }
  /// How often `__COUNTER__` was expanded within the macro invocation that starts at `invocation`
  /// and ends at `end`.
  unsigned counters_between(clang::SourceLocation invocation, clang::SourceLocation end) const;

 private:
  class Callbacks;

  void enter(clang::FileID file, bool is_system);
  void note_directive(const clang::Token& keyword, llvm::StringRef name, bool is_angled,
                      clang::CharSourceRange name_range);
  void resolve_directive(SourceId target);
  std::string real_path_of(clang::FileEntryRef file) const;

  /// The last `#include`, until the preprocessor enters or skips its file.
  struct Directive {
    std::optional<Position> name_begin;
    std::string name;
    bool is_angled = false;
  };

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& manager_;
  Sources own_sources_;
  Sources* sources_ = &own_sources_;
  std::vector<std::string> toolchain_directories_;
  llvm::DenseMap<clang::FileID, SourceId> ids_;
  std::vector<std::pair<clang::SourceLocation, SourceId>> starts_;
  /// By where they start. Asking for their FileIDs would make Clang load them all.
  llvm::DenseMap<clang::SourceLocation, SourceId> adopted_;
  std::map<std::string, unsigned> entries_;
  std::optional<Directive> directive_;
  std::vector<clang::SourceLocation> counters_;
  bool reading_toolchain_ = true;
};

}  // namespace cuctor
