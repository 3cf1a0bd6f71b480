#include "analysis/objects/allocators.h"

namespace cuctor {

std::vector<Allocator> find_allocators(const Unit& unit) {
  std::vector<Allocator> allocators;
  for (const auto& [name, kind] : {std::pair{clang::OO_New, Allocator::Kind::single},
                                   {clang::OO_Array_New, Allocator::Kind::array},
                                   {clang::OO_Delete, Allocator::Kind::release},
                                   {clang::OO_Array_Delete, Allocator::Kind::release}}) {
    for (const clang::NamedDecl* found : unit.ast.getTranslationUnitDecl()->lookup(
             unit.ast.DeclarationNames.getCXXOperatorName(name))) {
      const auto* declared = dyn_cast<clang::FunctionDecl>(found);
      const clang::FunctionDecl* function =
          declared != nullptr ? declared->getDefinition() : nullptr;
      if (function == nullptr || !function->isReplaceableGlobalAllocationFunction() ||
          unit.map.in_toolchain(*function) || function->getParamDecl(0)->getName().empty())
        continue;
      const auto* body = dyn_cast_or_null<clang::CompoundStmt>(function->getBody());
      if (body == nullptr || !unit.map.is_editable(body->getLBracLoc())) continue;
      if (const std::optional<Span> span = unit.tokens.span(body->getSourceRange()))
        allocators.push_back({kind, function->getParamDecl(0)->getNameAsString(), *span});
    }
  }
  return allocators;
}

}  // namespace cuctor
