// What nvcc and its host compiler print.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include "toolchain/nvcc/nvcc.h"

namespace cuctor {
namespace {

/// Reads `a.cu(3): error #20-D: text`, or the host compiler's `a.cu:3:7: error: text`.
std::optional<Diagnostic> read_headline(llvm::StringRef line) {
  if (line.starts_with(" ") || !line.contains(": ")) return std::nullopt;
  static const llvm::Regex headline(
      R"(^(.+)(\(([0-9]+)\)|:([0-9]+):([0-9]+)): (catastrophic |fatal )?(error|warning|note)( #[^:]+)?: (.*)$)");
  llvm::SmallVector<llvm::StringRef> parts;
  if (!headline.match(line, &parts)) return std::nullopt;
  Diagnostic result{
      parts[7] == "error" ? Diagnostic::Severity::error : Diagnostic::Severity::warning,
      {parts[1].str(), 0, 1},
      parts[9].str()};
  llvm::to_integer(parts[3].empty() ? parts[4] : parts[3], result.place.line, 10);
  llvm::to_integer(parts[5], result.place.column, 10);
  return result;
}

bool has_generated_name(llvm::StringRef text) {
  return text.contains("cuctor_") || text.contains("cuctor::");
}

bool is_cured_by_rewriting(llvm::StringRef error) {
  // The third is for an assignment to a __constant__ scalar, the last for an inline object.
  const llvm::StringRef phrases[] = {"dynamic initialization", "cannot be directly",
                                     "must be a modifiable lvalue", "initializer not allowed",
                                     "must have internal linkage when"};
  return llvm::any_of(phrases, [&](llvm::StringRef phrase) { return error.contains(phrase); });
}

std::string line_at(const Place& place) {
  const auto file = llvm::MemoryBuffer::getFile(place.file);
  if (!file) return "";
  llvm::line_iterator line(**file, /*SkipBlanks=*/false);
  while (!line.is_at_end() && line.line_number() < place.line) ++line;
  return line.is_at_end() ? "" : line->str();
}

}  // namespace

Report Nvcc::read_report(llvm::StringRef messages) const {
  Report report{{}, messages.contains("dynamic initialization"), messages.contains("fatal")};
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    std::optional<Diagnostic> error = read_headline(line);
    if (!error || error->severity != Diagnostic::Severity::error) continue;
    llvm::StringRef text = error->text;
    if (text.starts_with("dynamic initialization is not supported")) {
      report.refused.push_back(error->place);
    } else if (text.consume_front("static assertion failed with \"")) {
      std::string message = text.rsplit('"').first.str();
      llvm::erase(message, '\\');
      error->text = "static assertion failed: " + message;
      report.other_errors.push_back(*error);
    } else if (!is_cured_by_rewriting(text)) {
      report.other_errors.push_back(*error);
    }
  }
  return report;
}

std::string Nvcc::without_generated_code(llvm::StringRef messages) const {
  std::string result;
  // That of the message whose source line may come next.
  std::optional<Diagnostic> headline;
  bool drops_caret = false;
  while (!messages.empty()) {
    const llvm::StringRef line = messages.take_front(messages.split('\n').first.size() + 1);
    messages = messages.drop_front(line.size());
    if (std::exchange(drops_caret, false) && line.trim() == "^") continue;
    if (!line.starts_with(" ")) headline = read_headline(line.rtrim());
    const llvm::StringRef scope = line.split(": In ").second;
    if (has_generated_name(scope)) continue;
    if (headline && line.starts_with("  ") && messages.ltrim(" \t").starts_with("^") &&
        has_generated_name(line)) {
      const std::string own = line_at(headline->place);
      drops_caret = !has_generated_name(own);
      result += drops_caret ? "  " + own + "\n" : line.str();
    } else {
      result += line;
    }
  }
  return result;
}

}  // namespace cuctor
