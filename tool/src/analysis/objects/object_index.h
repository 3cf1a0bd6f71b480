// One walk over the user's code that lists what the rest of the analysis looks at.
#pragma once

#include <optional>
#include <vector>

#include "analysis/rules/expression_use.h"
#include "analysis/source/unit.h"

namespace cuctor {

struct Census {
  struct Variable {
    const clang::VarDecl* decl;
    /// In a function: the statements around its declaration, outermost first.
    std::vector<const clang::Stmt*> ancestry;
  };

  /// An expression that names a device object, or a template of them.
  struct Reference {
    const clang::Expr* expression;
    const clang::VarDecl* variable;
    /// Absent if it is not evaluated, or depends on a template's parameters.
    std::optional<Treatment> treatment;
    /// Null at namespace scope.
    const clang::FunctionDecl* function = nullptr;
    bool initializes_device_object = false;
    bool must_be_constant = false;
    bool is_address_compared = false;
    /// The call that takes the object, if its result may have to be a constant.
    const clang::CallExpr* constant_call = nullptr;
    bool is_deduced_by_decltype_auto = false;
  };

  /// Every declaration of a device object: templates, their instances and redeclarations too.
  std::vector<Variable> variables;
  std::vector<Reference> references;

  /// The code that runs on the host whenever it runs: functions, and globals' initializers.
  std::vector<const clang::Decl*> host_code;
  /// What a call through a pointer or a `std::function` may reach.
  std::vector<const clang::FunctionDecl*> indirect_targets;
  llvm::DenseMap<const clang::CXXMethodDecl*, std::vector<const clang::CXXMethodDecl*>> overriders;

  /// What Clang understood, to tell which of its errors may hide something.
  std::vector<clang::SourceRange> bodies;
  llvm::DenseSet<clang::SourceLocation> marks;
  llvm::DenseSet<clang::SourceLocation> decltype_operands;
};

Census take_census(const Unit& unit);

}  // namespace cuctor
