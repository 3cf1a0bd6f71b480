// Clang's errors. It rejects some code that nvcc takes, so they are only collected here, and the
// analysis asks for those in the code that it depends on.
#pragma once

#include <vector>

#include "analysis/source/clang.h"
#include "analysis/source/source_map.h"
#include "support/diagnostic.h"

namespace cuctor {

class ClangErrors : public clang::DiagnosticConsumer {
 public:
  struct Error {
    enum class Kind { fatal, syntax, semantic };

    Kind kind;
    /// In a file, not in a macro.
    clang::SourceLocation location;
    Diagnostic diagnostic;
    /// Whether includes or brackets are nested too deeply.
    bool exceeds_limit = false;
  };

  void set_map(const SourceMap& map) { map_ = &map; }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  /// Adds an error of a precompiled preamble.
  void adopt(Error error) { errors_.push_back(std::move(error)); }

  /// Every fatal error, and the others that are outside the toolchain's headers.
  const std::vector<Error>& all() const { return errors_; }
  bool is_within(const Error& error, clang::SourceRange range) const;
  bool has_error_within(clang::SourceRange range) const {
    return llvm::any_of(errors_, [&](const Error& error) { return is_within(error, range); });
  }

 private:
  const SourceMap* map_ = nullptr;
  std::vector<Error> errors_;
  bool kept_last_ = false;
};

}  // namespace cuctor
