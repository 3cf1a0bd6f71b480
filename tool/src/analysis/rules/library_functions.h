// What is known of library functions whose bodies are out of sight.
#pragma once

#include "analysis/source/unit.h"

namespace cuctor {

/// Whether a function is judged by the rules here even if its body was parsed. Only a template or a
/// constructor of the toolchain can lead back to the user's code.
bool is_opaque_library_function(const clang::FunctionDecl& function, const Unit& unit);

/// What a function does with the addresses that it is given.
enum class LibraryRole {
  unknown,
  /// It may use them, store them in each other and return them, and then forgets them.
  borrows,
  /// It returns its first argument, and no more.
  passes_on,
  /// It returns its object, as the type that is stored in that object's bytes.
  opens,
  /// It follows the links of a container's nodes, or sets them, and touches no element.
  follows_links,
  sets_links,
  /// As `memcpy`.
  copies,
  allocates,
};

LibraryRole library_role(const clang::FunctionDecl& function, const Unit& unit);

/// Whether it touches only the memory that it is given, or ends the program.
bool is_known_pure(const clang::FunctionDecl& function, const Unit& unit);

/// Whether it may launch a kernel or move an object, or let another thread go on and do so.
bool may_launch(const clang::FunctionDecl& function, const Unit& unit);

/// Whether it writes through no argument, whatever their types allow, as `printf`.
bool only_reads(const clang::FunctionDecl& function);

/// Whether it takes a `void*` only to print it or to look it up.
bool only_shows_addresses(const clang::FunctionDecl& function);

bool is_c_function(const clang::FunctionDecl* function, llvm::StringRef name);

/// Whether it belongs to the CUDA runtime's interface.
bool is_cuda_call(const clang::FunctionDecl& function, const Unit& unit);

/// Whether it is the function of <cuctor/cuctor.h> with that name.
bool is_cuctor_call(const clang::FunctionDecl& function, llvm::StringRef name, const Unit& unit);

/// Whether the parameter only names a device object, for CUDA or for cuctor's runtime.
bool is_symbol_parameter(const clang::FunctionDecl& function, size_t index, const Unit& unit);
/// For one of CUDA's calls: whether it is a stream, a graph or the like, or points to one.
bool is_handle_parameter(const clang::FunctionDecl& function, size_t index);
/// Whether the call follows the pointers behind it. In any other memory CUDA sees only bytes.
bool lists_buffers(const clang::FunctionDecl& function, size_t index);

/// The methods that the C++ library calls out of sight once an object of its class exists, as
/// `std::thread` does to run its function.
std::vector<const clang::CXXMethodDecl*> library_virtuals(const clang::CXXRecordDecl& record,
                                                          const Unit& unit);

}  // namespace cuctor
