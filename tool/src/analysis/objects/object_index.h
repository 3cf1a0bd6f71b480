// One walk over the user's code that lists what the rest of the analysis looks at.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <optional>
#include <vector>

#include "analysis/effects/call_graph.h"
#include "model/library_calls.h"

namespace cuctor {

/// A token, and whether the place is after it. There is no `Position` until the pass has joined its
/// sources to the others'.
using TokenEdge = std::pair<Tokens::Index, bool>;
using EarlyCalls = std::map<TokenEdge, EarlyDeclarations>;

struct ObjectIndex {
  struct Variable {
    const clang::VarDecl* decl;
    /// In a function: the statements around its declaration, outermost first.
    std::vector<const clang::Stmt*> ancestry;
  };

  /// An expression that names a device object, or a template of them.
  struct Reference {
    const clang::Expr* expression;
    const clang::VarDecl* variable;
    /// False also where it depends on a template's parameters.
    bool is_evaluated = false;
    /// The function of CUDA's or cuctor's that takes it as a symbol, if any.
    const clang::FunctionDecl* symbol_call = nullptr;
    /// Whether host code gives a kernel its address, or one within it.
    bool is_kernel_argument = false;
    /// Null at namespace scope.
    const clang::FunctionDecl* function = nullptr;
    bool initializes_global = false;
    /// Whether it is in the initializer of a local pointer or reference.
    bool initializes_alias = false;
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
  /// Where a name is an enumerator or a field, if only in one instance of a template.
  llvm::DenseSet<clang::SourceLocation> other_members;
  /// The names in the values of local constants that lambdas use without a capture.
  llvm::DenseSet<const clang::Expr*> uncaptured_values;

  CodeIndex code;
  /// The functions outside the toolchain that have a device version.
  std::vector<const clang::FunctionDecl*> device_functions;
  /// The user's templates of kernels and device functions, as they are written.
  std::vector<const clang::FunctionDecl*> device_templates;
  /// Whether device code may start in an instance of a template, which any code may ask for.
  bool has_device_templates = false;
  /// Whether a library has a kernel, or a template of kernels.
  bool has_library_kernels = false;
  /// Empty until their code has been walked.
  LibraryCalls library;
  EarlyCalls early_calls;
  std::vector<const clang::FunctionDecl*> to_mark;
  /// Whether those calls, or the uses of unmarked globals, need edits in a library's header.
  bool edits_libraries = false;
  /// The classes with vtables of which there can be objects.
  llvm::SetVector<const clang::CXXRecordDecl*> dynamic_classes;
  /// Whether all of the file's code is listed, and is to be analyzed.
  bool covers_all_code = false;

  /// What Clang understood, to tell which of its errors may hide something.
  std::vector<clang::SourceRange> bodies;
  llvm::DenseSet<clang::SourceLocation> marks;
  llvm::DenseSet<clang::SourceLocation> decltype_operands;

  /// Why a call that returns the object could not stand in the place of its name.
  std::optional<Reason::Kind> obstacle_to_call(const Reference& reference) const;
};

ObjectIndex index_unit(const Unit& unit);

}  // namespace cuctor
