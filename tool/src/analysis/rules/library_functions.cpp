#include "analysis/rules/library_functions.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/Path.h>

namespace cuctor {
namespace {

using clang::FunctionDecl;

/// These touch only the memory that they are given, or end the program.
constexpr llvm::StringRef harmless_functions[] = {"abort",
                                                  "__assert_fail",
                                                  "terminate",
                                                  "trap",
                                                  "unreachable",
                                                  "assume",
                                                  "assume_aligned",
                                                  "expect",
                                                  "prefetch",
                                                  "launder",
                                                  "addressof",
                                                  "is_constant_evaluated",
                                                  "constant_p",
                                                  "alloca",
                                                  "malloc",
                                                  "calloc",
                                                  "realloc",
                                                  "free",
                                                  "operator_new",
                                                  "operator_delete",
                                                  "memchr",
                                                  "memcmp",
                                                  "memcpy",
                                                  "memmove",
                                                  "memset",
                                                  "strcat",
                                                  "strchr",
                                                  "strcmp",
                                                  "strcpy",
                                                  "strlen",
                                                  "strncat",
                                                  "strncmp",
                                                  "strncpy",
                                                  "strrchr",
                                                  "strstr",
                                                  "div",
                                                  "ldiv",
                                                  "lldiv",
                                                  "frexp",
                                                  "frexpf",
                                                  "modf",
                                                  "modff",
                                                  "__glibcxx_assert_fail"};

/// Those of the standard library that hold on to a buffer.
constexpr llvm::StringRef keeping_functions[] = {
    "fmemopen", "initstate", "open_memstream", "open_wmemstream", "pubsetbuf", "putenv",
    "setbuf",   "setbuffer", "setstate",       "setvbuf",         "strtok"};

/// The parts of libstdc++'s containers that are compiled into the library.
constexpr llvm::StringRef harmless_prefixes[] = {"std::__throw_",
                                                 "std::_Rb_tree_",
                                                 "std::__detail::_List_node_base::",
                                                 "std::__detail::_Prime_rehash_policy::",
                                                 "std::_Hash_bytes",
                                                 "std::allocator<"};

constexpr llvm::StringRef blocking_functions[] = {"accept",   "epoll_wait", "poll",   "read",
                                                  "recv",     "recvfrom",   "select", "sem_post",
                                                  "sem_wait", "send",       "sendto", "write"};

bool is_about_threads(llvm::StringRef name) {
  const llvm::StringRef words[] = {
      "atomic_flag", "barrier", "condition_variable", "future", "latch",
      "mutex",       "promise", "semaphore",          "sleep",  "thread"};
  return llvm::any_of(words, [&](llvm::StringRef word) { return name.contains(word); });
}

/// Whether a system header whose name passes a test declares it with C linkage.
bool is_declared_in(const FunctionDecl& function, const Unit& unit,
                    llvm::function_ref<bool(llvm::StringRef)> passes) {
  return function.isExternC() &&
         llvm::any_of(function.redecls(), [&](const FunctionDecl* declaration) {
           return unit.map.origin_of(declaration->getLocation()) >= Source::Origin::system &&
                  passes(llvm::sys::path::filename(
                      unit.map.place_of(declaration->getLocation()).file));
         });
}

bool is_declared_by_math_header(const FunctionDecl& function, const Unit& unit) {
  const auto is_math = [](llvm::StringRef name) {
    return name.starts_with("mathcalls") || name == "math_functions.h";
  };
  // `lgamma` sets the global `signgam`.
  return is_declared_in(function, unit, is_math) && !function.getName().starts_with("lgamma");
}

bool is_in_c_library(const FunctionDecl& function, const Unit& unit) {
  return is_declared_in(function, unit, [](llvm::StringRef name) {
    return llvm::is_contained({"assert.h", "ctype.h", "fcntl.h", "stdio.h", "stdlib.h", "string.h",
                               "strings.h", "time.h", "unistd.h", "wchar.h"},
                              name);
  });
}

/// Without `__builtin_`. Empty for an operator or a constructor.
llvm::StringRef plain_name(const FunctionDecl& function) {
  llvm::StringRef name = function.getIdentifier() != nullptr ? function.getName() : "";
  name.consume_front("__builtin_");
  return name;
}

/// One that takes a callback, or works in the background, keeps its arguments for later.
bool works_later(const FunctionDecl& function) {
  const llvm::StringRef name = plain_name(function);
  return llvm::is_contained(keeping_functions, name) || name.contains("Async") ||
         name.contains("HostRegister") ||
         (name.contains("Graph") && (name.contains("GraphAdd") || name.contains("SetParams"))) ||
         llvm::any_of(function.parameters(), [](const clang::ParmVarDecl* parameter) {
           return parameter->getType()->isFunctionPointerType();
         });
}

/// For the parts of libstdc++'s containers that hide their types, or are not inline.
std::optional<LibraryRole> role_in_container(const FunctionDecl& function, const Unit& unit) {
  const llvm::StringRef name = plain_name(function);
  if (!name.starts_with("_") || !unit.map.in_toolchain(function)) return std::nullopt;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const llvm::StringRef owner = method != nullptr ? method->getParent()->getName() : "";
  if (owner.starts_with("__aligned_")) return LibraryRole::opens;
  if (name == "_Rb_tree_increment" || name == "_Rb_tree_decrement")
    return LibraryRole::follows_links;
  if (name.starts_with("_Rb_tree_") || owner == "_List_node_base") return LibraryRole::sets_links;
  return std::nullopt;
}

}  // namespace

bool is_known_pure(const FunctionDecl& function, const Unit& unit) {
  if (function.isReplaceableGlobalAllocationFunction() || function.isDefaulted()) return true;
  if (unit.map.origin_of(function.getCanonicalDecl()->getLocation()) < Source::Origin::system &&
      !function.isImplicit() && function.getBuiltinID() == 0) {
    return false;
  }
  if (const unsigned builtin = function.getBuiltinID()) {
    const clang::Builtin::Context& builtins = unit.ast.BuiltinInfo;
    if (builtins.isConstWithoutErrnoAndExceptions(builtin) ||
        builtins.isConstWithoutExceptions(builtin) || builtins.isConstantEvaluated(builtin) ||
        (builtins.isConst(builtin) && function.getNumParams() != 0 &&
         !function.getName().contains("cpu_"))) {
      return true;
    }
  }
  if (function.getIdentifier() != nullptr) {
    llvm::StringRef name = function.getName();
    name.consume_front("__builtin_");
    if (llvm::is_contained(harmless_functions, name)) return true;
  }
  const std::string qualified = function.getQualifiedNameAsString();
  return is_declared_by_math_header(function, unit) ||
         llvm::any_of(harmless_prefixes, [&](llvm::StringRef prefix) {
           return llvm::StringRef(qualified).starts_with(prefix);
         });
}

bool is_opaque_library_function(const FunctionDecl& function, const Unit& unit) {
  if (function.getBuiltinID() != 0) return true;
  if (!unit.map.in_toolchain(function)) return false;
  if (role_in_container(function, unit) ||
      llvm::is_contained(keeping_functions, plain_name(function)))
    return true;
  // A container's header is part of its owner, of which it touches nothing else.
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && method->getParent()->getName().ends_with("_header")) return false;
  const bool is_interface = is_cuda_call(function, unit) ||
                            is_cuctor_call(function, "upload", unit) ||
                            is_cuctor_call(function, "download", unit);
  return is_interface || (!function.isTemplateInstantiation() && !function.isImplicit() &&
                          function.getParentFunctionOrMethod() == nullptr &&
                          !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function));
}

LibraryRole library_role(const FunctionDecl& function, const Unit& unit) {
  if (const std::optional<LibraryRole> role = role_in_container(function, unit)) return *role;
  const llvm::StringRef name = plain_name(function);
  const clang::OverloadedOperatorKind symbol = function.getOverloadedOperator();
  const bool is_standard = function.getBuiltinID() != 0 || function.isImplicit() ||
                           unit.map.in_toolchain(*function.getCanonicalDecl()) ||
                           is_in_c_library(function, unit);
  if (!is_standard)
    return is_known_pure(function, unit) ? LibraryRole::borrows : LibraryRole::unknown;
  if (symbol == clang::OO_New || symbol == clang::OO_Array_New ||
      llvm::is_contained({"operator_new", "malloc", "calloc", "realloc", "aligned_alloc", "alloca"},
                         name))
    return LibraryRole::allocates;
  if (name == "memcpy" || name == "memmove") return LibraryRole::copies;
  if (function.getBuiltinID() != 0 &&
      (function.isInStdNamespace() ||
       llvm::is_contained({"addressof", "launder", "assume_aligned", "expect", "constant_p",
                           "object_size", "prefetch"},
                          name)))
    return LibraryRole::passes_on;
  return works_later(function) ? LibraryRole::unknown : LibraryRole::borrows;
}

bool may_launch(const FunctionDecl& function, const Unit& unit) {
  const llvm::StringRef name = plain_name(function);
  if (name.starts_with("cu") && (name.contains("Launch") || name.contains("Symbol"))) return true;
  if (name == "cuctor_initialize" || is_cuctor_call(function, "initialize", unit)) return true;
  // It may destroy whatever a `shared_ptr` owns.
  if (name == "_M_release") return true;
  if (!isa<clang::CXXMethodDecl>(function))
    return llvm::is_contained(blocking_functions, name) || is_about_threads(name);
  for (const auto* owner = dyn_cast<clang::CXXRecordDecl>(function.getParent()); owner != nullptr;
       owner = dyn_cast<clang::CXXRecordDecl>(owner->getParent())) {
    if (owner->getName().contains("atomic") || is_about_threads(owner->getName())) return true;
  }
  return false;
}

bool only_reads(const FunctionDecl& function) {
  return plain_name(function) == "printf" || plain_name(function) == "fprintf" ||
         plain_name(function) == "__ldg";
}

bool only_shows_addresses(const FunctionDecl& function) {
  return plain_name(function).ends_with("printf") ||
         function.getOverloadedOperator() == clang::OO_LessLess ||
         llvm::is_contained({"_M_insert", "cudaPointerGetAttributes"}, plain_name(function));
}

bool is_c_function(const FunctionDecl* function, llvm::StringRef name) {
  return function != nullptr && function->isExternC() && plain_name(*function) == name;
}

bool is_cuda_call(const FunctionDecl& function, const Unit& unit) {
  return plain_name(function).starts_with("cuda") && unit.map.in_toolchain(function);
}

bool is_cuctor_call(const FunctionDecl& function, llvm::StringRef name, const Unit& unit) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(function.getDeclContext());
  return plain_name(function) == name && space != nullptr && space->getName() == "cuctor" &&
         unit.map.in_toolchain(function);
}

bool is_symbol_parameter(const FunctionDecl& function, size_t index, const Unit& unit) {
  if (index >= function.getNumParams()) return false;
  if (is_cuda_call(function, unit)) return function.getParamDecl(index)->getName() == "symbol";
  return index == 0 &&
         (is_cuctor_call(function, "upload", unit) || is_cuctor_call(function, "download", unit) ||
          is_cuctor_call(function, "construct", unit));
}

bool is_handle_parameter(const FunctionDecl& function, size_t index) {
  if (index >= function.getNumParams()) return false;
  clang::QualType type = function.getParamDecl(index)->getType();
  while (type->isPointerType()) type = type->getPointeeType();
  return type->isRecordType() && type->isIncompleteType();
}

bool lists_buffers(const FunctionDecl& function, size_t index) {
  if (index >= function.getNumParams()) return false;
  const clang::ParmVarDecl& parameter = *function.getParamDecl(index);
  const clang::RecordDecl* record = parameter.getType()->getPointeeCXXRecordDecl();
  return parameter.getName() == "args"
             ? parameter.getType()->isPointerType()
             : record != nullptr && record->getName().starts_with("cudaMemcpy");
}

std::vector<const clang::CXXMethodDecl*> library_virtuals(const clang::CXXRecordDecl& record,
                                                          const Unit& unit) {
  std::vector<const clang::CXXMethodDecl*> methods;
  if (record.isPolymorphic() && unit.map.in_toolchain(record) &&
      record.getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation) {
    llvm::copy_if(record.methods(), std::back_inserter(methods),
                  std::mem_fn(&clang::CXXMethodDecl::isVirtual));
  }
  return methods;
}

}  // namespace cuctor
