#include "analysis/rules/standard_library.h"

#include <clang/Sema/Sema.h>

#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::CXXRecordDecl;
using clang::FunctionDecl;

constexpr llvm::StringRef allocating_containers[] = {
    "basic_string",  "deque",         "forward_list",       "list",
    "map",           "multimap",      "multiset",           "set",
    "unordered_map", "unordered_set", "unordered_multimap", "unordered_multiset",
    "vector",        "unique_ptr",    "shared_ptr",         "__shared_ptr",
    "_Map_base",     "_Insert",       "_Insert_base",       "__shared_ptr_access",
    "_Rb_tree",      "_Hashtable"};
constexpr llvm::StringRef other_containers[] = {"array", "basic_string_view", "optional", "span"};

// These lists follow <cuctor/detail/library.h>.
constexpr llvm::StringRef defined_functions[] = {"_Hash_bytes",        "_Rb_tree_decrement",
                                                 "_Rb_tree_increment", "__builtin_memchr",
                                                 "__builtin_memcmp",   "__builtin_strlen"};
constexpr llvm::StringRef defined_for_nvcc[] = {"__builtin_memmove", "__builtin_clzl",
                                                "__builtin_popcountl", "__builtin_constant_p"};
constexpr llvm::StringRef stopping_functions[] = {
    "__glibcxx_assert_fail",   "__replacement_assert", "__throw_bad_optional_access",
    "__throw_length_error",    "__throw_logic_error",  "__throw_out_of_range",
    "__throw_out_of_range_fmt"};

constexpr llvm::StringRef native_builtins[] = {"__builtin_addressof",
                                               "__builtin_clz",
                                               "__builtin_clzll",
                                               "__builtin_popcount",
                                               "__builtin_popcountll",
                                               "__builtin_assume_aligned",
                                               "__builtin_expect",
                                               "__builtin_launder",
                                               "__builtin_is_constant_evaluated",
                                               "__builtin_memcpy",
                                               "__builtin_memset",
                                               "__builtin_trap",
                                               "__builtin_unreachable",
                                               "__builtin_huge_val",
                                               "__builtin_huge_valf",
                                               "__builtin_nan",
                                               "__builtin_nanf",
                                               "forward",
                                               "move"};

llvm::StringRef identifier_of(const clang::NamedDecl& decl) {
  return decl.getIdentifier() != nullptr ? decl.getName() : "";
}

bool is_container(const CXXRecordDecl* record) {
  return record != nullptr && is_in_std(*record) &&
         (llvm::is_contained(allocating_containers, identifier_of(*record)) ||
          llvm::is_contained(other_containers, identifier_of(*record)));
}

/// Whether a comparison or a hash of the value may take in an address that it holds.
bool shows_address(clang::QualType type, llvm::DenseSet<const CXXRecordDecl*>& seen) {
  type = type->getBaseElementTypeUnsafe()->getCanonicalTypeInternal();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return type->isPointerType();
  if (!record->hasDefinition() || !seen.insert(record).second) return false;
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (is_container(record) && instance != nullptr) {
    return record->getName().ends_with("_ptr") ||
           shows_address(instance->getTemplateArgs()[0].getAsType(), seen);
  }
  const auto shows_one = [&](const auto& part) { return shows_address(part.getType(), seen); };
  return llvm::any_of(record->bases(), shows_one) ||
         llvm::any_of(llvm::make_pointee_range(record->fields()), shows_one);
}

bool is_ordered_by_address(const clang::ClassTemplateSpecializationDecl& container) {
  llvm::DenseSet<const CXXRecordDecl*> seen;
  return shows_address(container.getTemplateArgs()[0].getAsType(), seen);
}

}  // namespace

bool is_library_supported(const Unit& unit) {
  clang::Preprocessor& preprocessor = unit.sema.getPreprocessor();
  const clang::MacroInfo* macro =
      preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("_GLIBCXX_RELEASE"));
  unsigned release = 0;
  return macro != nullptr && macro->getNumTokens() == 1 &&
         llvm::to_integer(preprocessor.getSpelling(macro->getReplacementToken(0)), release) &&
         release >= oldest_libstdcxx && release <= newest_libstdcxx;
}

bool is_in_std(const clang::Decl& decl) {
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* outer = decl.getDeclContext(); outer != nullptr;
       outer = outer->getParent()) {
    if (const auto* space = dyn_cast<clang::NamespaceDecl>(outer)) outermost = space;
  }
  return outermost != nullptr &&
         (outermost->getName() == "std" || outermost->getName() == "__gnu_cxx");
}

bool is_in_cxx_library(const clang::Decl& decl, const Unit& unit) {
  return is_in_std(decl) && unit.map.in_toolchain(decl);
}

const CXXRecordDecl* container_served_by(const FunctionDecl& function) {
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&function))
    return is_container(method->getParent()) ? method->getParent() : nullptr;
  if (!function.isOverloadedOperator()) return nullptr;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const CXXRecordDecl* record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (is_container(record)) return record;
  }
  return nullptr;
}

bool owns_host_memory(const CXXRecordDecl& container) {
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&container);
  if (instance == nullptr || !llvm::is_contained(allocating_containers, container.getName()))
    return false;
  const auto is_standard_policy = [](const clang::TemplateArgument& argument) {
    const CXXRecordDecl* policy = argument.getKind() == clang::TemplateArgument::Type
                                      ? argument.getAsType()->getAsCXXRecordDecl()
                                      : nullptr;
    return policy != nullptr && policy->isInStdNamespace() &&
           (policy->getName() == "allocator" || policy->getName() == "default_delete");
  };
  return container.getName().contains("shared_ptr") ||
         llvm::any_of(instance->getTemplateArgs().asArray(), is_standard_policy);
}

std::optional<Reason::Kind> obstacle_in_layout(const FunctionDecl& function,
                                               const CXXRecordDecl& container) {
  const llvm::StringRef name = container.getName();
  const bool has_keys = name.ends_with("map") || name.ends_with("set");
  const bool is_old_string = name == "basic_string" && !container.getParent()->isInlineNamespace();
  if (name == "deque" || is_old_string ||
      ((has_keys || name.ends_with("list")) && !owns_host_memory(container)))
    return Reason::unknown_container;
  const bool takes_key = has_keys && function.getNumParams() != 0;
  if (takes_key && is_ordered_by_address(cast<clang::ClassTemplateSpecializationDecl>(container)))
    return Reason::keys_are_addresses;
  return std::nullopt;
}

Provision provision_of(const FunctionDecl& function, const Unit& unit) {
  const llvm::StringRef name = identifier_of(function);
  const unsigned builtin = function.getBuiltinID();
  if (builtin != 0 || is_in_cxx_library(function, unit)) {
    if (llvm::is_contained(defined_functions, name)) return Provision::defined;
    if (llvm::is_contained(defined_for_nvcc, name))
      return unit.passes.rules == Passes::Rules::nvcc ? Provision::defined : Provision::native;
    // Without parameters, `__glibcxx_assert_fail` is an empty function.
    const bool is_empty = name == "__glibcxx_assert_fail" && function.param_empty();
    if (llvm::is_contained(stopping_functions, name) && !is_empty) return Provision::stops;
  }
  const auto is_real = [&](const clang::ParmVarDecl* parameter) {
    const clang::QualType type = parameter->getType();
    return type == unit.ast.FloatTy || type == unit.ast.DoubleTy;
  };
  if (builtin != 0 && !function.param_empty() && llvm::all_of(function.parameters(), is_real))
    return Provision::native;
  // Of what Clang takes for built in, such as `std::addressof`, nvcc has only a part.
  if (builtin != 0 && (name.starts_with("__") || function.isInStdNamespace()) &&
      !has_mark(function, "device"))
    return llvm::is_contained(native_builtins, name) ? Provision::native : Provision::by_its_body;
  return side_of(function, unit) == Side::host ? Provision::by_its_body : Provision::native;
}

bool manages_memory(const FunctionDecl& function) {
  return function.isReplaceableGlobalAllocationFunction() ||
         identifier_of(function).starts_with("__builtin_operator_") ||
         llvm::is_contained({"allocate", "deallocate", "_M_release", "_M_add_ref_copy"},
                            identifier_of(function));
}

}  // namespace cuctor
