#include "analysis/source/clang_errors.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>

namespace cuctor {
namespace {

constexpr size_t most_notes = 4;

bool exceeds_limit(unsigned id) {
  return id == clang::diag::err_pp_include_too_deep ||
         id == clang::diag::err_bracket_depth_exceeded;
}

ClangErrors::Error::Kind kind_of(clang::DiagnosticsEngine::Level level, unsigned id) {
  namespace diag = clang::diag;
  if (level == clang::DiagnosticsEngine::Fatal || exceeds_limit(id)) {
    return ClangErrors::Error::Kind::fatal;
  }
  // Clang numbers the messages of its lexer and parser before those of its later stages.
  return id < diag::DIAG_START_AST ? ClangErrors::Error::Kind::syntax
                                   : ClangErrors::Error::Kind::semantic;
}

/// PTX operands mean nothing to the host's target, for which both passes are parsed.
bool is_about_assembly(unsigned id) {
  using Ids = clang::DiagnosticIDs;
  return Ids::getCategoryNameFromID(Ids::getCategoryNumberForDiag(id)) == "Inline Assembly Issue";
}

}  // namespace

void ClangErrors::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                   const clang::Diagnostic& diagnostic) {
  const bool is_located = map_ != nullptr && diagnostic.getLocation().isValid();
  const auto describe = [&] {
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    return Note{is_located ? map_->place_of(diagnostic.getLocation()) : Place(), text.str().str()};
  };
  if (level == clang::DiagnosticsEngine::Note) {
    if (kept_last_ && errors_.back().diagnostic.notes.size() < most_notes) {
      errors_.back().diagnostic.notes.push_back(describe());
    }
    return;
  }
  const Error::Kind kind = is_located ? kind_of(level, diagnostic.getID()) : Error::Kind::fatal;
  kept_last_ = level >= clang::DiagnosticsEngine::Error && !is_about_assembly(diagnostic.getID()) &&
               (kind == Error::Kind::fatal ||
                map_->origin_of(diagnostic.getLocation()) != Source::Origin::toolchain);
  if (!kept_last_) return;
  auto [place, text] = describe();
  errors_.push_back({kind,
                     is_located ? map_->manager().getExpansionLoc(diagnostic.getLocation())
                                : clang::SourceLocation(),
                     {Diagnostic::Severity::error, std::move(place), std::move(text)},
                     exceeds_limit(diagnostic.getID())});
  if (diagnostic.getID() == clang::diag::err_init_element_not_constant) {
    errors_.back().diagnostic.notes.push_back(
        {{}, "outside a function, write 'T{...}' for the compound literal '(T){...}'"});
  }
}

bool ClangErrors::is_within(const Error& error, clang::SourceRange range) const {
  if (error.location.isInvalid() || range.isInvalid()) return false;
  const clang::CharSourceRange written = map_->manager().getExpansionRange(range);
  return map_->manager().isPointWithin(error.location, written.getBegin(), written.getEnd());
}

}  // namespace cuctor
