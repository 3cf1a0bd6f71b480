// Memory spaces, execution spaces and cuctor's marks, read back from their annotations.
#pragma once

#include <optional>
#include <string>

#include "analysis/source/unit.h"
#include "model/object.h"

namespace cuctor {

/// The name of the space or mark that an attribute stands for, or nothing.
llvm::StringRef mark_of(const clang::Attr& attribute);

/// The marks that are written in this declaration.
llvm::SmallVector<const clang::Attr*> marks_in(const clang::Decl& decl);

/// Whether any declaration of the entity has a mark: "device", "no_init".
bool has_mark(const clang::Decl& decl, llvm::StringRef mark);

/// Whether a variable with no memory space has one for nvcc, in a form that Clang drops:
/// `[[gnu::constant]]`, or a mark on a declaration that follows the definition.
bool has_unread_mark(const clang::VarDecl& variable, const Unit& unit);

enum class Side {
  host,
  device,
  both,
  kernel,
  /// Runs wherever its caller does, if its body allows: an implicit member, for instance.
  inferred,
};

Side side_of(const clang::FunctionDecl& function, const Unit& unit);

/// The side on which a function's body is compiled. A lambda's is that of the function around it,
/// unless the compiler lets it go to a kernel with no mark.
Side body_side_of(const clang::FunctionDecl& function, const Unit& unit);
bool runs_on_host(const clang::FunctionDecl& function, const Unit& unit);

/// Whether this file must compile it for other files to call.
bool is_exported(const clang::FunctionDecl& function);

/// Whether it is exported, or in a vtable through which a header lets other files call it.
bool is_called_by_other_files(const clang::FunctionDecl& function, const Unit& unit);

/// Whether the file includes Thrust or CUB, whose kernels call the user's code.
bool has_parallel_algorithms(const clang::ASTContext& ast);

/// Whether the toolkit's templates, which are not walked, may call it: it is an operator, or its
/// class derives from one of theirs, as an iterator from `thrust::iterator_adaptor`.
bool is_called_by_toolkit(const clang::FunctionDecl& function, const Unit& unit);

/// Whether other files may compile it too, so that the linker may keep theirs in place of this one.
bool may_be_merged(const clang::FunctionDecl& function, const Unit& unit);

/// Library code differs between the sides by design, and is trusted to give the same results. Null
/// stands for an initializer.
bool is_users_code(const clang::FunctionDecl* function, const Unit& unit);

/// Where a variable lives, if it is a device object.
std::optional<Memory> memory_of(const clang::VarDecl& variable, const Unit& unit);

/// Whether it has no memory space, but gets a copy on the device because code there names it.
bool is_unmarked_object(const clang::VarDecl& variable, const Unit& unit);

/// Whether, on the device, `use` names that copy.
bool names_device_copy(const clang::Expr& use, const clang::VarDecl& variable, const Unit& unit);

/// Whether it has a memory space, or such a copy.
bool is_device_object(const clang::VarDecl& variable, const Unit& unit);

/// Whether it is a device object that lasts from one launch to the next.
bool is_lasting_object(const clang::VarDecl& variable, const Unit& unit);

/// Whether the variable, or a `mutable` member of it, may change.
bool is_writable(const clang::VarDecl& variable);

/// Whether device code of this file can call the function.
bool has_device_version(const clang::FunctionDecl& function, const Unit& unit);

}  // namespace cuctor
