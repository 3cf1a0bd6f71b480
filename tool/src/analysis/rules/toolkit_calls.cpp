#include "analysis/rules/toolkit_calls.h"

#include <clang/Sema/Sema.h>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

bool is_parallel_algorithm(const clang::FunctionDecl& function) {
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* scope = &function; scope != nullptr; scope = scope->getParent()) {
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) outermost = space;
  }
  return outermost != nullptr && llvm::is_contained({"thrust", "cub"}, outermost->getName());
}

struct LifetimeMembers {
  llvm::DenseSet<const clang::CXXRecordDecl*>& seen;
  const Unit& unit;
  std::vector<const clang::FunctionDecl*> found;

  void add_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        add_arguments(argument.pack_elements());
      } else if (argument.getKind() == clang::TemplateArgument::Type) {
        const clang::QualType type = argument.getAsType().getNonReferenceType();
        add_class(type->getPointeeOrArrayElementType()->getAsCXXRecordDecl());
      }
    }
  }

  void add_class(const clang::CXXRecordDecl* record) {
    if (record == nullptr || !seen.insert(record).second) return;
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record))
      add_arguments(instance->getTemplateArgs().asArray());
    if (!record->hasDefinition() || record->isDependentContext() || unit.map.in_toolchain(*record))
      return;
    // Sema declares an implicit constructor only when some code needs it.
    if (record->needsImplicitDefaultConstructor() && record->hasNonTrivialDefaultConstructor())
      unit.sema.DeclareImplicitDefaultConstructor(record->getDefinition());
    for (const clang::Decl* member : record->getDefinition()->decls()) {
      if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(member)) {
        for (const clang::FunctionDecl* instance : generic->specializations())
          add_member(*instance);
      } else if (const auto* function = dyn_cast<clang::FunctionDecl>(member)) {
        add_member(*function);
      }
    }
  }

  void add_member(const clang::FunctionDecl& member) {
    if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(member) && !member.isTrivial() &&
        !member.isDeleted() && side_of(member, unit) != Side::host)
      found.push_back(&member);
  }
};

}  // namespace

std::vector<const clang::FunctionDecl*> lifetime_members_for(
    const clang::FunctionDecl& callee, llvm::DenseSet<const clang::CXXRecordDecl*>& seen,
    const Unit& unit) {
  if (!is_parallel_algorithm(callee)) return {};
  LifetimeMembers members{seen, unit, {}};
  if (const clang::TemplateArgumentList* own = callee.getTemplateSpecializationArgs())
    members.add_arguments(own->asArray());
  members.add_class(dyn_cast<clang::CXXRecordDecl>(callee.getParent()));
  return std::move(members.found);
}

}  // namespace cuctor
