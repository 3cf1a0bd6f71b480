#include "analysis/reach/library_marks.h"

namespace cuctor {

void add_marks(const clang::FunctionDecl& function, const Unit& unit, LibraryCalls& library) {
  const clang::SourceManager& manager = unit.map.manager();
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  for (const clang::FunctionDecl* each : (pattern != nullptr ? pattern : &function)->redecls()) {
    const clang::SourceLocation name = manager.getExpansionLoc(each->getLocation());
    clang::SourceLocation last = manager.getExpansionRange(each->getEndLoc()).getEnd();
    if (each->isImplicit() || name.isInvalid()) continue;
    // Clang decides on a function when it has read the token that follows the declarator.
    if (!each->doesThisDeclarationHaveABody() && !each->getLocation().isMacroID())
      last = last.getLocWithOffset(
          static_cast<int>(llvm::StringRef(manager.getCharacterData(last)).find(';')));
    const auto begin = unit.map.position_of(name);
    const auto end = unit.map.position_of(
        clang::Lexer::getLocForEndOfToken(last, 0, manager, unit.ast.getLangOpts()));
    if (begin && end) library.marks.emplace(*begin, *end);
  }
}

}  // namespace cuctor
