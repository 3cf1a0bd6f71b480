#include "analysis/objects/pointer_targets.h"

#include <llvm/ADT/StringSet.h>

#include "analysis/layout/vtables.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {

void find_pointer_targets(const ObjectIndex& index, const Unit& unit, Layouts& layouts,
                          View& view) {
  // Whatever has a layout can be reached from an object. A new class may lead to further ones.
  const auto names_of = [&](auto is_wanted) {
    llvm::StringSet<> names;
    for (const Layout& layout : view.layouts) {
      if (is_wanted(layout))
        names.insert(layout.kind == Layout::Kind::function ? layout.element->name : layout.name);
    }
    return names;
  };
  llvm::SetVector<const clang::CXXRecordDecl*> waiting = index.dynamic_classes;
  for (size_t before = 0; before != waiting.size();) {
    before = waiting.size();
    const llvm::StringSet<> reached = names_of(std::mem_fn(&Layout::is_dynamic));
    const auto is_unreached = [&](const clang::CXXRecordDecl* record) {
      return !reached.contains(layout_name(unit.ast.getCanonicalTagType(record), unit.ast));
    };
    waiting.remove_if([&](const clang::CXXRecordDecl* record) {
      if (is_unreached(record) && record->forallBases(is_unreached)) return false;
      view.code.reached_classes.insert(layout_name(unit.ast.getCanonicalTagType(record), unit.ast));
      if (std::optional<DynamicClass> described = describe_vtables(*record, unit)) {
        described->layout = layouts.of(unit.ast.getCanonicalTagType(record));
        view.code.classes.push_back(std::move(*described));
      }
      return true;
    });
  }

  const llvm::StringSet<> types =
      names_of([](const Layout& layout) { return layout.kind == Layout::Kind::function; });
  llvm::DenseSet<const clang::Decl*> seen;
  for (const clang::FunctionDecl* function : index.code.indirect_targets) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (function->isTemplated() || !seen.insert(function->getCanonicalDecl()).second ||
        (method != nullptr && method->isVirtual()) || !has_device_version(*function, unit) ||
        side_of(*function, unit) == Side::device)
      continue;
    // A pointer need not be `noexcept` to hold a function that is.
    const clang::QualType type = function->getType();
    const clang::QualType throwing = unit.ast.getFunctionTypeWithExceptionSpec(type, {});
    const std::optional<FunctionName> name = name_at_end(*function);
    if (name && (types.contains(layout_name(type, unit.ast)) ||
                 types.contains(layout_name(throwing, unit.ast))))
      view.code.functions.push_back(*name);
  }
}

}  // namespace cuctor
