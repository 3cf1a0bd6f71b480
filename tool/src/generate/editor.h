// Applies edits to sources, also inside macro expansions, and keeps line numbers as they were.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/sources.h"

namespace cuctor {

class Editor {
 public:
  explicit Editor(const Sources& sources) : sources_(sources) {}

  /// The text of `span`, with the edits that lie within it.
  std::string text(const Span& span);

  /// Replaces `span`, and with it the edits that lie within. So inner edits come first.
  /// `text` ends its lines with "\n", and is followed by what restores the line number.
  void replace(const Span& span, std::string text);
  /// Inserts after what has been inserted there already.
  void insert(const Position& position, std::string text);

  /// Why the edits since the last call cannot be made, if so.
  std::optional<Reason> take_obstacle() { return std::exchange(obstacle_, std::nullopt); }

  /// The text of each edit.
  auto replacements() const { return llvm::make_second_range(edits_); }

  bool has_edits(SourceId source) const;
  /// The whole of a source, edited.
  std::string finish(SourceId source);

 private:
  using Key = std::pair<Position, Position>;

  std::string original(Position begin, const Position& end);
  const Expansion& open(const Position& inside);
  void take_counters(SourceId source);

  const Sources& sources_;
  std::map<Key, std::string> edits_;
  /// The macro invocations that have given way to their expansions.
  std::set<std::pair<SourceId, unsigned>> opened_;
  std::optional<Reason> obstacle_;
};

/// Appends code, with a space between if the last token and the first could merge.
void append_code(std::string& code, llvm::StringRef more);

/// Gives bare "\n" line ends the form that the first line of `model` has.
std::string with_line_ends_of(llvm::StringRef model, llvm::StringRef text);

}  // namespace cuctor
