// Messages in a compiler's style, and the error type that carries them up to the driver.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace cuctor {

/// A place in the user's source. With no line it is a whole file; with no file, nowhere.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// A fact and the place that shows it.
struct Note {
  Place place;
  std::string text;
};

struct Diagnostic {
  enum class Severity { error, warning, note };

  Severity severity = Severity::error;
  Place place;
  std::string text;
  std::vector<Note> notes;
};

/// Prints each diagnostic with its source line, in colour if the stream has colours enabled.
/// `name_of`, if given, says what to call each file.
void print(llvm::ArrayRef<Diagnostic> diagnostics, llvm::raw_ostream& out,
           llvm::function_ref<std::string(const std::string&)> name_of = nullptr);

class Failure : public llvm::ErrorInfo<Failure> {
 public:
  enum class Kind {
    usage,    ///< The command line is wrong.
    input,    ///< A file, a flag or the toolkit is missing or unusable.
    syntax,   ///< Clang cannot read code that matters.
    refusal,  ///< The code is understood, and cannot be built correctly.
  };

  Failure(Kind kind, std::vector<Diagnostic> diagnostics)
      : kind(kind), diagnostics(std::move(diagnostics)) {}

  void log(llvm::raw_ostream& out) const override { print(diagnostics, out); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
  int exit_status() const { return kind == Kind::usage ? 2 : 1; }

  Kind kind;
  std::vector<Diagnostic> diagnostics;
  static char ID;  // NOLINT(readability-identifier-naming): llvm::ErrorInfo's name for it.
};

llvm::Error input_error(const llvm::Twine& text, const llvm::Twine& way_out = "");
llvm::Error usage_error(const llvm::Twine& text);

/// Consumes any error. One that is not a Failure becomes an input failure.
Failure to_failure(llvm::Error error);

/// `text` in single quotes, as messages write names and paths.
std::string quote(const llvm::Twine& text);

}  // namespace cuctor
