// The files of a translation unit, and positions in them. All passes share one table, so equal
// positions from two passes are the same text.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "model/reason.h"

namespace cuctor {

using SourceId = unsigned;
constexpr SourceId main_source = 0;

/// A point between two characters of a source, or of a macro's expansion in it.
struct Position {
  SourceId source = 0;
  /// In the file. Inside an expansion, where the macro's invocation starts.
  unsigned offset = 0;
  /// In the expansion's text, or 0 outside one. An expansion's two ends count as outside.
  unsigned inner = 0;
  /// What `__LINE__` is here.
  unsigned line = 0;

  auto key() const { return std::tie(source, offset, inner); }
  bool operator==(const Position& other) const { return key() == other.key(); }
  bool operator<(const Position& other) const { return key() < other.key(); }
};

struct Span {
  Position begin;
  Position end;

  bool empty() const { return begin == end; }
  bool operator==(const Span& other) const { return begin == other.begin && end == other.end; }
};

/// What an outermost macro invocation expands to. An edit inside it replaces the invocation.
struct Expansion {
  Position end;
  std::string text;
  /// How many values of `__COUNTER__` it took, which its replacement must take too.
  unsigned counters = 0;
  /// Why the text cannot stand in for the invocation, if so.
  std::optional<Reason> obstacle;
};

/// A header's name in `#include` or `__has_include`.
struct Include {
  /// Where the name ends, with its delimiters.
  unsigned end = 0;
  std::string name;
  bool is_quoted = false;
  /// Where the word `include_next` starts, if that is the directive.
  std::optional<unsigned> next_keyword;
  /// Absent if no pass followed the directive.
  std::optional<SourceId> target;
};

/// One entry into a file. A file without guards that is included twice is two sources, as its text
/// can mean something else each time.
struct Source {
  enum class Origin {
    user,
    library,    ///< Reached through an angled include.
    system,     ///< In a system directory, where compilers give no warnings.
    toolchain,  ///< Part of the CUDA toolkit, the C++ library or cuctor's runtime. Never rewritten.
  };

  /// As the preprocessor names it.
  std::string path;
  std::string real_path;
  Origin origin = Origin::user;
  /// Empty for the toolchain's files.
  std::string text;
  /// Both by the offset at which they start.
  std::map<unsigned, Include> includes;
  std::map<unsigned, Expansion> expansions;
  /// The argument of `-include`, if that brought the file in.
  std::string forced_as;
};

class Sources {
 public:
  /// The source for the `entry`th time that a pass enters a file.
  SourceId intern(const std::string& real_path, unsigned entry) {
    const auto [found, is_new] = ids_.try_emplace({real_path, entry}, all_.size());
    if (is_new) all_.emplace_back().real_path = real_path;
    return found->second;
  }

  /// Adds what another pass has seen, and returns the id that each of its sources has here.
  std::vector<SourceId> absorb(Sources other);

  Source& operator[](SourceId id) { return all_[id]; }
  const Source& operator[](SourceId id) const { return all_[id]; }
  SourceId size() const { return all_.size(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

  /// The names that `-D` defines.
  std::vector<std::string> predefined;

 private:
  std::vector<Source> all_;
  std::map<std::pair<std::string, unsigned>, SourceId> ids_;
};

}  // namespace cuctor
