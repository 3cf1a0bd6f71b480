#include "analysis/parse.h"

#include <clang/Sema/Sema.h>

#include "analysis/frontend/reader.h"
#include "analysis/objects/lazy_instantiation.h"
#include "analysis/preamble/preamble.h"

namespace cuctor {
namespace {

class Inspector : public Reader::Client {
 public:
  Inspector(const std::optional<Preamble>& preamble, bool covers_all_code, Inspection inspect)
      : preamble_(preamble), covers_all_code_(covers_all_code), inspect_(inspect) {}

  llvm::Error take_error() { return outcome_ ? std::move(*outcome_) : llvm::Error::success(); }

 private:
  clang::TranslationUnitKind kind() const override { return clang::TU_Complete; }

  void begin(clang::CompilerInstance& compiler, SourceMap& map, ClangErrors& errors) override {
    if (preamble_) preamble_index_ = preamble_->restore(compiler, map, errors);
  }

  void end(Unit& unit, llvm::function_ref<void()> finish) override {
    // The analysis follows constructors, so those that lead to themselves must be known as errors.
    unit.sema.CheckDelegatingCtorCycles();
    ObjectIndex index = index_below_preamble(unit);
    if (covers_all_code_ || !instantiate_on_demand(index, unit)) {
      finish();
      index = index_objects(unit);
      index.covers_all_code = covers_all_code_ || needs_all_code(index, unit);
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

  /// A walk over the preamble would load all of it, to find no more than its preamble_index.
  ObjectIndex index_below_preamble(const Unit& unit) const {
    clang::TranslationUnitDecl* whole = unit.ast.getTranslationUnitDecl();
    std::vector<clang::Decl*> scope = preamble_index_.variables;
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
  std::optional<llvm::Error> outcome_;
};

}  // namespace

llvm::Error parse(const std::string& path, const Reading& reading, const Cache& cache,
                  Inspection inspect) {
  const std::optional<Preamble> preamble = Preamble::obtain(path, reading, cache);
  Reader reader(path, reading, llvm::vfs::getRealFileSystem());
  if (preamble) preamble->configure(reader);
  Inspector inspector(preamble, !reading.setup.has_host_code, inspect);
  if (auto error = reader.read(inspector)) {
    llvm::consumeError(inspector.take_error());
    return error;
  }
  return inspector.take_error();
}

}  // namespace cuctor
