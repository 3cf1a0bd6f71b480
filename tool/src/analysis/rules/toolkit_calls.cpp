#include "analysis/rules/toolkit_calls.h"

#include <clang/Sema/Sema.h>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

bool is_in_namespace(const clang::DeclContext& decl, llvm::StringRef name) {
  for (const clang::DeclContext* scope = &decl; scope != nullptr; scope = scope->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    if (space != nullptr && space->getName() == name) return true;
  }
  return false;
}

/// Whether it is a container, a pointer or a policy that makes Thrust work on the device.
bool selects_device(const clang::CXXRecordDecl* record) {
  return is_in_namespace(*record, "thrust") &&
         (record->getName().starts_with("device_") || is_in_namespace(*record, "cuda_cub"));
}

/// The classes in a template's arguments, and in theirs.
struct Classes {
  llvm::SetVector<const clang::CXXRecordDecl*> all;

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
    if (record == nullptr || !all.insert(record)) return;
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record))
      add_arguments(instance->getTemplateArgs().asArray());
  }
};

std::vector<const clang::FunctionDecl*> functions_of(clang::CXXRecordDecl& record,
                                                     const Unit& unit) {
  // Sema declares an implicit constructor only when some code needs it.
  if (record.needsImplicitDefaultConstructor() && record.hasNonTrivialDefaultConstructor())
    unit.sema.DeclareImplicitDefaultConstructor(&record);
  std::vector<const clang::FunctionDecl*> functions;
  for (const clang::Decl* member : record.decls()) {
    if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(member)) {
      llvm::append_range(functions, generic->specializations());
    } else if (const auto* function = dyn_cast<clang::FunctionDecl>(member)) {
      functions.push_back(function);
    }
  }
  return functions;
}

}  // namespace

std::vector<const clang::FunctionDecl*> lifetime_members_for(const clang::FunctionDecl& callee,
                                                             const Unit& unit) {
  const bool is_cub = is_in_namespace(callee, "cub");
  if (!is_cub && !is_in_namespace(callee, "thrust")) return {};
  Classes classes;
  if (const clang::TemplateArgumentList* own = callee.getTemplateSpecializationArgs())
    classes.add_arguments(own->asArray());
  classes.add_class(dyn_cast<clang::CXXRecordDecl>(callee.getParent()));
  if (!is_cub && llvm::none_of(classes.all, selects_device)) return {};

  const auto is_wanted = [&](const clang::FunctionDecl* member) {
    return isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(member) &&
           !member->isTrivial() && !member->isDeleted() && side_of(*member, unit) != Side::host;
  };
  std::vector<const clang::FunctionDecl*> members;
  for (const clang::CXXRecordDecl* record : classes.all) {
    if (!record->hasDefinition() || record->isDependentContext() || unit.map.in_toolchain(*record))
      continue;
    llvm::copy_if(functions_of(*record->getDefinition(), unit), std::back_inserter(members),
                  is_wanted);
  }
  return members;
}

}  // namespace cuctor
