#include "support/diagnostic.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>

namespace cuctor {
namespace {

using Level = clang::DiagnosticsEngine::Level;

/// Prints the line of `source`, the text of the place's file, below the message if it has one.
void print_message(Level level, const Place& place, llvm::StringRef text, llvm::StringRef source,
                   llvm::raw_ostream& out) {
  std::string where = place.file.empty() && level != Level::Note ? "cuctor" : place.file;
  if (place.line != 0) where += ":" + std::to_string(place.line);
  if (place.column != 0) where += ":" + std::to_string(place.column);
  if (!where.empty()) {
    (out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << where << ": ").resetColor();
  }

  clang::SourceManagerForFile file("source", source);
  const clang::SourceManager& manager = file.get();
  manager.getDiagnostics().setClient(new clang::IgnoringDiagConsumer);
  clang::FullSourceLoc at;
  if (place.line != 0 && place.column != 0 && place.line <= source.count('\n') + 1 &&
      !source.empty()) {
    at = clang::FullSourceLoc(
        manager.translateLineCol(manager.getMainFileID(), place.line, place.column), manager);
  }
  clang::DiagnosticOptions options;
  options.ShowLocation = false;
  options.ShowColors = out.colors_enabled();
  const clang::LangOptions language;
  clang::TextDiagnostic(out, language, options).emitDiagnostic(at, level, text, {}, {});
}

Diagnostic error_without_place(const llvm::Twine& text, const std::string& way_out) {
  Diagnostic diagnostic{Diagnostic::Severity::error, {}, text.str()};
  if (!way_out.empty()) diagnostic.notes.push_back({{}, way_out});
  return diagnostic;
}

}  // namespace

char Failure::ID;

void print(llvm::ArrayRef<Diagnostic> diagnostics, llvm::raw_ostream& out,
           llvm::function_ref<std::string(const std::string&)> name_of) {
  const auto named = [&](Place place) {
    if (name_of && !place.file.empty()) place.file = name_of(place.file);
    return place;
  };
  for (const Diagnostic& diagnostic : diagnostics) {
    const Level level = diagnostic.severity == Diagnostic::Severity::error     ? Level::Error
                        : diagnostic.severity == Diagnostic::Severity::warning ? Level::Warning
                                                                               : Level::Note;
    const auto file =
        llvm::MemoryBuffer::getFile(diagnostic.place.line != 0 ? diagnostic.place.file : "");
    print_message(level, named(diagnostic.place), diagnostic.text, file ? (*file)->getBuffer() : "",
                  out);
    for (const Note& note : diagnostic.notes)
      print_message(Level::Note, named(note.place), note.text, "", out);
  }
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
