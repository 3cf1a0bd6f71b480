#include "analysis/rules/doubled_braces.h"

#include <clang/Sema/Initialization.h>
#include <clang/Sema/Sema.h>

namespace cuctor {
namespace {

/// Null for empty braces.
const clang::InitListExpr* list_of(const clang::CXXConstructExpr& construction) {
  const auto* view =
      dyn_cast<clang::CXXStdInitializerListExpr>(construction.getArg(0)->IgnoreImplicit());
  return view != nullptr ? dyn_cast<clang::InitListExpr>(view->getSubExpr()->IgnoreImplicit())
                         : nullptr;
}

bool can_make_one_element(const clang::InitListExpr& list, const Unit& unit) {
  const clang::QualType element = unit.ast.getAsArrayType(list.getType())->getElementType();
  if (element->isScalarType()) return false;
  // Sema takes no const expressions, though it only looks at this one.
  clang::Expr* written =
      const_cast<clang::InitListExpr*>(list.getSyntacticForm() ? list.getSyntacticForm() : &list);
  const clang::Sema::SFINAETrap trap(unit.sema);
  return !clang::InitializationSequence(
              unit.sema, clang::InitializedEntity::InitializeTemporary(element),
              clang::InitializationKind::CreateCopy(list.getBeginLoc(), {}), written)
              .Failed();
}

}  // namespace

clang::SourceRange braces_of(const clang::CXXConstructExpr& construction) {
  // In a copy-initialization, Clang gives them to the list.
  const clang::SourceRange own = construction.getParenOrBraceRange();
  return own.isValid() ? own : construction.getArg(0)->getSourceRange();
}

std::optional<DoubledBraces> find_doubled_braces(Ancestry ancestry, bool is_member_initializer,
                                                 const Unit& unit) {
  const auto& construction = *cast<clang::CXXConstructExpr>(ancestry.consume_back());
  const clang::SourceManager& manager = unit.map.manager();
  if (unit.passes.rules != Passes::Rules::nvcc || !construction.isStdInitListInitialization())
    return std::nullopt;
  const clang::SourceLocation open = braces_of(construction).getBegin();
  // What braces leave out has none of its own.
  if (open.isInvalid() || *manager.getCharacterData(manager.getSpellingLoc(open)) != '{')
    return std::nullopt;
  const clang::InitListExpr* list = list_of(construction);
  while (!ancestry.empty() && isa<clang::FullExpr, clang::CXXBindTemporaryExpr>(ancestry.back()))
    ancestry.consume_back();
  const bool is_affected =
      ancestry.empty() ? is_member_initializer : isa<clang::CXXNewExpr>(ancestry.back());
  const bool is_temporary = isa<clang::CXXTemporaryObjectExpr>(construction);
  const unsigned elements = list != nullptr ? list->getNumInits() : 0;
  if (elements != 0 && (!is_affected || is_temporary || !can_make_one_element(*list, unit)))
    return std::nullopt;
  return {{&construction, elements, is_affected || is_temporary}};
}

}  // namespace cuctor
