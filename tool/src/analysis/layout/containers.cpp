#include "analysis/layout/containers.h"

namespace cuctor {
namespace {

using clang::CXXRecordDecl;
using clang::QualType;
using Kind = Layout::Kind;

const clang::ClassTemplateSpecializationDecl* as_std(QualType type, llvm::StringRef name) {
  const auto* instance =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance != nullptr && instance->isInStdNamespace() && instance->getName() == name
             ? instance
             : nullptr;
}

/// Its own `operator new` may put such an object in memory that the device can reach as it is.
bool has_own_allocator(QualType type, const clang::ASTContext& ast) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  const auto allocators = record->lookup(ast.DeclarationNames.getCXXOperatorName(clang::OO_New));
  // Eigen's, for one, only aligns. It is the user's own that call cudaMallocManaged.
  return llvm::any_of(
             allocators,
             [&](const clang::NamedDecl* allocator) {
               return !ast.getSourceManager().isMacroBodyExpansion(allocator->getLocation());
             }) ||
         llvm::any_of(record->bases(), [&](const clang::CXXBaseSpecifier& base) {
           return has_own_allocator(base.getType(), ast);
         });
}

}  // namespace

std::optional<Container> as_container(QualType type, const clang::ASTContext& ast) {
  const auto element_if = [&](llvm::StringRef name, llvm::StringRef policy, uint64_t words) {
    const auto* instance = as_std(type, name);
    const bool matches = instance != nullptr &&
                         ast.getTypeSize(type) == words * ast.getTypeSize(ast.VoidPtrTy) &&
                         as_std(instance->getTemplateArgs().asArray().back().getAsType(), policy);
    return matches ? instance->getTemplateArgs()[0].getAsType() : QualType();
  };
  if (const QualType character = element_if("basic_string", "allocator", 4); !character.isNull()) {
    return {{Kind::string, character}};
  }
  if (!element_if("vector", "allocator", 5).isNull()) return {{Kind::bit_vector, ast.LongTy}};
  if (const QualType element = element_if("vector", "allocator", 3); !element.isNull()) {
    return {{Kind::vector, element}};
  }
  const QualType owned = element_if("unique_ptr", "default_delete", 1);
  if (owned.isNull()) return std::nullopt;
  const auto* array = ast.getAsIncompleteArrayType(owned);
  const QualType element = array != nullptr ? array->getElementType() : owned;
  if (has_own_allocator(element, ast)) return std::nullopt;
  return {{array != nullptr ? Kind::unique_array : Kind::unique, element}};
}

}  // namespace cuctor
