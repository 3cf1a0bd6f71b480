#include "analysis/parse.h"

#include <clang/Sema/Sema.h>

#include "analysis/frontend/reader.h"
#include "analysis/objects/lazy_instantiation.h"
#include "analysis/preamble/preamble.h"
#include "analysis/preamble/pruning.h"
#include "analysis/reach/device_reach.h"
#include "analysis/rules/clang_rules.h"

namespace cuctor {
namespace {

class Inspector : public Reader::Client {
 public:
  Inspector(const std::optional<Preamble>& preamble, bool covers_all_code, Inspection inspect)
      : preamble_(preamble), covers_all_code_(covers_all_code), inspect_(inspect) {}

  /// If the preamble lacks something, nothing was parsed, and these are the names that it must
  /// serve.
  const std::vector<std::string>& unserved_names() const { return unserved_names_; }
  bool needs_real_marks() const { return needs_real_marks_; }
  /// Whether it must edit a header of which the preamble may have kept no tokens.
  bool needs_all_tokens() const { return needs_all_tokens_; }
  llvm::Error take_error() { return outcome_ ? std::move(*outcome_) : llvm::Error::success(); }

 private:
  clang::TranslationUnitKind kind() const override { return clang::TU_Complete; }

  void begin(clang::CompilerInstance& compiler, const Unit& unit, ClangErrors& errors) override {
    if (preamble_) preamble_index_ = preamble_->restore(compiler, unit, errors);
  }

  bool review(std::vector<clang::Token>& tokens, const Unit& unit) override {
    if (!preamble_) return true;
    std::vector<std::string> names = spell_names(names_in(tokens, unit.ast.Idents));
    if (preamble_->serves(names)) return true;
    unserved_names_ = std::move(names);
    return false;
  }

  void end(Unit& unit, llvm::function_ref<void()> finish) override {
    needs_real_marks_ =
        !unit.ast.getLangOpts().CUDAHostDeviceConstexpr && has_overloads_by_side(unit);
    if (needs_real_marks_) return;
    // The analysis follows constructors, so those that lead to themselves must be known as errors.
    unit.sema.CheckDelegatingCtorCycles();
    ObjectIndex index = index_below_preamble(unit);
    if (covers_all_code_ || index.has_device_templates || !instantiate_on_demand(index, unit) ||
        !find_device_reach(index, unit).is_empty()) {
      finish();
      index = index_all_code(unit);
      index.covers_all_code |= covers_all_code_;
      needs_all_tokens_ = preamble_ && index.edits_libraries;
      if (needs_all_tokens_) return;
    } else if (has_new_error_in_preamble(unit)) {
      // Whether an error matters is judged by the code around it.
      index = index_objects(unit);
    }
    clang::DiagnosticsEngine& diagnostics = unit.ast.getDiagnostics();
    if (diagnostics.hasFatalErrorOccurred()) return;
    // The analysis asks Sema questions of its own, whose errors are not the user's.
    diagnostics.setSuppressAllDiagnostics(true);
    outcome_.emplace(inspect_(unit, index));
  }

  bool has_new_error_in_preamble(const Unit& unit) const {
    return llvm::any_of(
        llvm::drop_begin(unit.errors.all(), preamble_index_.bodies_with_errors.size()),
        [&](const ClangErrors::Error& error) {
          return unit.map.manager().isLoadedSourceLocation(error.location);
        });
  }

  /// A walk over the preamble would load all of it, to find no more than its index has.
  ObjectIndex index_below_preamble(const Unit& unit) const {
    clang::TranslationUnitDecl* whole = unit.ast.getTranslationUnitDecl();
    std::vector<clang::Decl*> scope = preamble_index_.declarations;
    llvm::copy_if(whole->noload_decls(), std::back_inserter(scope),
                  [](const clang::Decl* decl) { return !decl->isFromASTFile(); });
    unit.ast.setTraversalScope(scope);
    ObjectIndex index = index_objects(unit);
    unit.ast.setTraversalScope({whole});
    llvm::append_range(index.bodies, preamble_index_.bodies_with_errors);
    return index;
  }

  const std::optional<Preamble>& preamble_;
  bool covers_all_code_;
  Inspection inspect_;
  PreambleIndex preamble_index_;
  std::vector<std::string> unserved_names_;
  bool needs_real_marks_ = false;
  bool needs_all_tokens_ = false;
  std::optional<llvm::Error> outcome_;
};

}  // namespace

llvm::Error parse(const std::string& path, const Reading& reading, const Cache& cache,
                  Inspection inspect) {
  for (std::vector<std::string> names;;) {
    const std::optional<Preamble> preamble = Preamble::obtain(path, reading, cache, names);
    Reader reader(path, reading, llvm::vfs::getRealFileSystem());
    if (preamble) preamble->configure(reader);
    Inspector inspector(preamble, reading.setup.may_bake, inspect);
    if (auto error = reader.read(inspector)) {
      llvm::consumeError(inspector.take_error());
      return error;
    }
    if (inspector.needs_real_marks()) {
      Arguments flags = reading.flags;
      flags.push_back(real_marks_flag.str());
      return parse(path, {flags, reading.setup}, cache, inspect);
    }
    if (inspector.needs_all_tokens()) return parse(path, reading, Cache(), inspect);
    names = inspector.unserved_names();
    if (names.empty()) return inspector.take_error();
  }
}

}  // namespace cuctor
