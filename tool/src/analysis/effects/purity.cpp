#include "analysis/effects/purity.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/Path.h>

#include "analysis/source/names.h"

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

/// The parts of libstdc++'s containers that are compiled into the library.
constexpr llvm::StringRef harmless_prefixes[] = {"std::__throw_",
                                                 "std::_Rb_tree_",
                                                 "std::__detail::_List_node_base::",
                                                 "std::__detail::_Prime_rehash_policy::",
                                                 "std::_Hash_bytes",
                                                 "std::allocator<"};

bool is_declared_by_math_header(const FunctionDecl& function, const Unit& unit) {
  return llvm::any_of(function.redecls(), [&](const FunctionDecl* declaration) {
    const std::string path = unit.map.place_of(declaration->getLocation()).file;
    const llvm::StringRef name = llvm::sys::path::filename(path);
    return unit.map.origin_of(declaration->getLocation()) >= Source::Origin::system &&
           (name.starts_with("mathcalls") || name == "math_functions.h") && function.isExternC() &&
           !function.getName().starts_with("lgamma");  // It sets the global `signgam`.
  });
}

/// For a function whose body cannot be seen.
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

}  // namespace

std::optional<Note> find_impurity(const Summary& root, const Unit& unit, Reach& reach) {
  // With each piece of code goes the last place in the user's files on the way to it.
  std::vector<std::pair<const Summary*, clang::SourceLocation>> pending = {{&root, {}}};
  llvm::DenseSet<const FunctionDecl*> seen;
  for (size_t i = 0; i < pending.size(); ++i) {
    const auto [summary, entry] = pending[i];
    if (summary->impurity) return summary->impurity;
    for (const Summary::Call& call : summary->calls) {
      const bool is_users = unit.map.origin_of(call.location) < Source::Origin::system;
      const clang::SourceLocation place = is_users || entry.isInvalid() ? call.location : entry;
      const auto calls = [&](const char* what) {
        return unit.map.note_at(place, "it calls " + quote(display_name(*call.callee)) + what);
      };
      if (call.is_virtual) return calls(", which is virtual");
      const FunctionDecl* definition = nullptr;
      if (!call.callee->isDefined(definition) || call.callee->getBuiltinID() != 0) {
        if (!is_known_pure(*call.callee, unit)) return calls(", which is not known to be pure");
      } else if (definition->isInvalidDecl() || definition->isWeak() ||
                 definition->hasSkippedBody()) {
        return calls(", whose code is not certain");
      } else if (!definition->isTemplated() && seen.insert(definition).second) {
        pending.emplace_back(&reach.summary_of(*definition), place);
      }
    }
  }
  return std::nullopt;
}

}  // namespace cuctor
