#include "toolchain/messages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace cuctor {
namespace {

std::string without_colour(llvm::StringRef line) {
  std::string text;
  while (!line.empty()) {
    const auto [before, escape] = line.split("\x1b[");
    text += before;
    line = escape.drop_until(llvm::isAlpha).substr(1);
  }
  return text;
}

std::optional<std::string> line_at(const Place& place) {
  const auto file = llvm::MemoryBuffer::getFile(place.file);
  if (!file) return std::nullopt;
  llvm::line_iterator line(**file, /*SkipBlanks=*/false);
  while (!line.is_at_end() && line.line_number() < place.line) ++line;
  if (line.is_at_end()) return std::nullopt;
  llvm::StringRef text = *line;
  text.consume_front("\xEF\xBB\xBF");
  return text.str();
}

/// Words, and other characters one by one.
std::vector<llvm::StringRef> pieces_of(llvm::StringRef line) {
  std::vector<llvm::StringRef> pieces;
  for (line = line.ltrim(); !line.empty(); line = line.drop_front(pieces.back().size()).ltrim()) {
    const llvm::StringRef word =
        line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    pieces.push_back(word.empty() ? line.take_front() : word);
  }
  return pieces;
}

/// Where the text at `column` of `quoted` is in `own`: at the like piece with the most like
/// neighbours.
std::optional<size_t> follow_column(llvm::StringRef quoted, size_t column, llvm::StringRef own) {
  const std::vector<llvm::StringRef> from = pieces_of(quoted);
  const std::vector<llvm::StringRef> to = pieces_of(own);
  const auto marked = llvm::find_if(from, [&](llvm::StringRef piece) {
    return static_cast<size_t>(piece.end() - quoted.begin()) > column;
  });
  std::optional<size_t> found;
  std::ptrdiff_t best = 0;
  for (auto piece = to.begin(); piece != to.end(); ++piece) {
    const auto after = std::mismatch(piece, to.end(), marked, from.end()).first;
    const auto before = std::mismatch(std::reverse_iterator(piece), to.rend(),
                                      std::reverse_iterator(marked), from.rend())
                            .first.base();
    if (after == piece || after - before <= best) continue;
    best = after - before;
    found = piece->begin() - own.begin();
  }
  return found;
}

/// A source line in a message, and the line of marks below it. Both have a margin of one width.
struct Quotation {
  std::string margin, text, marks;
  unsigned line = 0;
  /// How many lines of the message it takes, with any hint that is below the marks.
  size_t height = 1;
};

/// GCC and Clang put `14 | ` in front of a line, and nvcc two spaces.
std::optional<Quotation> read_quotation(llvm::ArrayRef<llvm::StringRef> lines, unsigned number) {
  const std::string first = without_colour(lines.front());
  const auto below = [&](size_t i) { return i < lines.size() ? without_colour(lines[i]) : ""; };
  Quotation found{"  ", "", "", number};
  if (!llvm::StringRef(first).split(" | ").first.ltrim().getAsInteger(10, found.line)) {
    found.margin = first.substr(0, first.find(" | ") + 3);
    while (llvm::StringRef(below(found.height)).ltrim().starts_with("|")) ++found.height;
  } else if (llvm::StringRef(below(1)).trim() == "^") {
    found.height = 2;
  } else {
    return std::nullopt;
  }
  found.text = llvm::StringRef(first).substr(found.margin.size());
  if (found.height > 1) found.marks = llvm::StringRef(below(1)).substr(found.margin.size());
  return found;
}

std::string quote_instead(const Quotation& quoted, llvm::StringRef own,
                          std::optional<size_t> column) {
  std::string text = quoted.margin + own.str() + "\n";
  if (column) {
    for (const char c : quoted.margin) text += llvm::isDigit(c) ? ' ' : c;
    for (const char c : own.take_front(*column)) text += c == '\t' ? c : ' ';
    text += "^\n";
  }
  return text;
}

/// Gives the last message that is at `place` another column, if it has one.
void move_headline(std::string& messages, const Place& place, size_t column) {
  const std::string line = place.file + ":" + std::to_string(place.line) + ":";
  const std::string old = std::to_string(place.column) + ":";
  if (const size_t at = messages.rfind(line + old); at != std::string::npos)
    messages.replace(at + line.size(), old.size(), std::to_string(column) + ":");
}

}  // namespace

std::optional<Diagnostic> read_headline(llvm::StringRef line) {
  if (line.starts_with(" ") || !line.contains(": ")) return std::nullopt;
  static const llvm::Regex headline(
      R"(^(.+)(\(([0-9]+)\)|:([0-9]+):([0-9]+)): (catastrophic |fatal )?(error|warning|note)( #[^:]+)?: (.*)$)");
  const std::string plain = without_colour(line);
  llvm::SmallVector<llvm::StringRef> parts;
  if (!headline.match(plain, &parts)) return std::nullopt;
  Diagnostic result{
      parts[7] == "error" ? Diagnostic::Severity::error : Diagnostic::Severity::warning,
      {parts[1].str(), 0, 1},
      parts[9].str()};
  llvm::to_integer(parts[3].empty() ? parts[4] : parts[3], result.place.line, 10);
  llvm::to_integer(parts[5], result.place.column, 10);
  return result;
}

std::string with_users_lines(llvm::StringRef messages) {
  const auto all = llvm::to_vector(llvm::split(messages, '\n'));
  std::string result;
  // That of the message whose source lines may come next.
  std::optional<Diagnostic> headline;
  for (llvm::ArrayRef<llvm::StringRef> lines = all; !lines.empty();) {
    if (auto next = read_headline(lines.front())) headline = std::move(next);
    const std::optional<Quotation> quoted =
        headline ? read_quotation(lines, headline->place.line) : std::nullopt;
    const std::optional<std::string> own =
        quoted ? line_at({headline->place.file, quoted->line}) : std::nullopt;
    // GCC names the function that a message is about.
    const llvm::StringRef scope = lines.front().split(": In ").second;
    if (own && pieces_of(*own) != pieces_of(quoted->text)) {
      const auto column = follow_column(quoted->text, quoted->marks.find('^'), *own);
      if (column) move_headline(result, headline->place, *column + 1);
      result += quote_instead(*quoted, *own, column);
      lines = lines.drop_front(quoted->height);
    } else if (scope.contains("cuctor_") || scope.contains("cuctor::")) {
      lines = lines.drop_front();
    } else {
      result += lines.consume_front();
      if (!lines.empty()) result += '\n';
    }
  }
  return result;
}

}  // namespace cuctor
