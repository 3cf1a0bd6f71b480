#include "analysis/effects/purity.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/Path.h>

#include "analysis/rules/constant_values.h"
#include "analysis/rules/execution_space.h"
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

void note_impurity(const Step& step) {
  const Unit& unit = step.unit;
  std::optional<Reason>& impurity = step.effects.impurity;
  if (const clang::VarDecl* variable = step.named_global()) {
    if ((!memory_of(*variable, unit) || variable->isLocalVarDecl()) && !is_fixed(*variable))
      step.note(impurity, Reason::value_not_fixed, variable);
  } else if (const auto* assembly = dyn_cast<clang::GCCAsmStmt>(*step)) {
    // An empty one, or a comment, is only a barrier to the optimizer.
    const std::string text = assembly->getAsmString();
    if (!text.empty() && text.front() != '#') step.note(impurity, Reason::inline_assembly);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(*step)) {
    const clang::SourceLocation location = conversion->getExprLoc();
    if (conversion->getCastKind() == clang::CK_IntegralToPointer &&
        !unit.map.manager().isInSystemHeader(location)) {
      step.note(impurity, Reason::pointer_of_number);
    } else if (reveals_address(step.ancestry) &&
               unit.map.origin_of(location) == Source::Origin::user) {
      step.note(impurity, Reason::number_of_address);
    }
  } else if (!step.effects.indirect_calls.empty()) {
    step.note(impurity, Reason::calls_through_pointer);
  }
}

std::optional<Reason> find_impurity(llvm::ArrayRef<Reached> code, const Unit& unit) {
  for (const auto& [effects, function, route, entry] : code) {
    if (route == Route::possible || (function != nullptr && function->getBuiltinID() != 0))
      continue;
    if (effects->impurity) return effects->impurity;
    for (const auto& [callee, location, is_virtual] : effects->calls) {
      const FunctionDecl* definition = callee->getDefinition();
      std::optional<Reason::Kind> kind;
      if (is_virtual) {
        kind = Reason::calls_virtual;
      } else if (definition == nullptr || callee->getBuiltinID() != 0 ||
                 side_of(*callee, unit) == Side::kernel) {
        if (!is_known_pure(*callee, unit)) kind = Reason::calls_unknown;
      } else if (definition->isInvalidDecl() || definition->isWeak() ||
                 definition->hasSkippedBody()) {
        kind = Reason::calls_uncertain;
      }
      if (!kind) continue;
      const bool is_users = unit.map.origin_of(location) < Source::Origin::system;
      return unit.map.reason_at(is_users || entry.isInvalid() ? location : entry, *kind,
                                display_name(*callee));
    }
  }
  return std::nullopt;
}

}  // namespace cuctor
