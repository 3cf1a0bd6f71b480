#include "support/diagnostic.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

namespace cuctor {
namespace {

using Colour = llvm::raw_ostream::Colors;

/// A longer line is a generated table, and would bury the message.
constexpr size_t longest_shown_line = 400;

class Printer {
 public:
  explicit Printer(llvm::raw_ostream& out) : out_(out) {}

  void print(const Diagnostic& diagnostic) {
    print_headline(diagnostic.severity, diagnostic.place, diagnostic.text);
    print_source(diagnostic.place);
    for (const Note& note : diagnostic.notes) {
      print_headline(Diagnostic::Severity::note, note.place, note.text);
    }
  }

 private:
  void print_in(Colour colour, const llvm::Twine& text) {
    out_.changeColor(colour, /*Bold=*/true) << text;
    out_.resetColor();
  }

  void print_headline(Diagnostic::Severity severity, const Place& place, llvm::StringRef text) {
    std::string where = place.file;
    if (place.line != 0) where += ":" + std::to_string(place.line);
    if (place.column != 0) where += ":" + std::to_string(place.column);
    if (where.empty() && severity != Diagnostic::Severity::note) where = "cuctor";
    if (!where.empty()) print_in(Colour::SAVEDCOLOR, where + ": ");
    switch (severity) {
      case Diagnostic::Severity::error:
        print_in(Colour::RED, "error: ");
        break;
      case Diagnostic::Severity::warning:
        print_in(Colour::MAGENTA, "warning: ");
        break;
      case Diagnostic::Severity::note:
        print_in(Colour::CYAN, "note: ");
        break;
    }
    out_ << text << '\n';
  }

  void print_source(const Place& place) {
    const llvm::StringRef line = line_at(place);
    if (line.empty() || line.size() > longest_shown_line) return;
    out_ << llvm::format("%5u | ", place.line) << line << "\n      | ";
    for (const char byte : line.take_front(place.column - 1)) {
      const bool continues_a_character = (byte & 0xC0) == 0x80;
      if (!continues_a_character) out_ << (byte == '\t' ? '\t' : ' ');
    }
    print_in(Colour::GREEN, "^");
    out_ << '\n';
  }

  llvm::StringRef line_at(const Place& place) {
    if (place.line == 0 || place.column == 0) return {};
    auto [entry, is_new] = buffers_.try_emplace(place.file, 0);
    if (is_new) {
      if (auto buffer = llvm::MemoryBuffer::getFile(place.file)) {
        entry->second = files_.AddNewSourceBuffer(std::move(*buffer), {});
      }
    }
    if (entry->second == 0) return {};
    const llvm::SMLoc start = files_.FindLocForLineAndColumn(entry->second, place.line, 1);
    if (!start.isValid()) return {};
    const char* end = files_.getMemoryBuffer(entry->second)->getBufferEnd();
    return llvm::StringRef(start.getPointer(), end - start.getPointer()).take_until([](char c) {
      return c == '\n' || c == '\r';
    });
  }

  llvm::raw_ostream& out_;
  llvm::SourceMgr files_;
  llvm::StringMap<unsigned> buffers_;
};

Diagnostic error_without_place(const llvm::Twine& text, const std::string& way_out) {
  Diagnostic diagnostic{Diagnostic::Severity::error, {}, text.str()};
  if (!way_out.empty()) diagnostic.notes.push_back({{}, way_out});
  return diagnostic;
}

}  // namespace

char Failure::ID;

void print(llvm::ArrayRef<Diagnostic> diagnostics, llvm::raw_ostream& out) {
  Printer printer(out);
  for (const Diagnostic& diagnostic : diagnostics) printer.print(diagnostic);
}

llvm::Error input_error(const llvm::Twine& text, const llvm::Twine& way_out) {
  return llvm::make_error<Failure>(Failure::Kind::input,
                                   std::vector{error_without_place(text, way_out.str())});
}

llvm::Error usage_error(const llvm::Twine& text) {
  return llvm::make_error<Failure>(Failure::Kind::usage,
                                   std::vector{error_without_place(text, "see 'cuctor --help'")});
}

Failure to_failure(llvm::Error error) {
  Failure result(Failure::Kind::input, {});
  llvm::handleAllErrors(
      std::move(error),
      [&](const Failure& failure) {
        result.kind = failure.kind;
        llvm::append_range(result.diagnostics, failure.diagnostics);
      },
      [&](const llvm::ErrorInfoBase& other) {
        result.diagnostics.push_back(error_without_place(other.message(), ""));
      });
  return result;
}

std::string quote(const llvm::Twine& text) { return ("'" + text + "'").str(); }

}  // namespace cuctor
