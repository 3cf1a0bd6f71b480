// What cuctor knows of the C++ library, to let device code call it.
#pragma once

#include <optional>

#include "analysis/source/unit.h"

namespace cuctor {

/// The releases of libstdc++ whose inline code is known to work on the device.
constexpr unsigned oldest_libstdcxx = 11;
constexpr unsigned newest_libstdcxx = 14;

bool is_library_supported(const Unit& unit);

/// Whether it is in one of the library's namespaces, at any depth.
bool is_in_std(const clang::Decl& decl);
bool is_in_cxx_library(const clang::Decl& decl, const Unit& unit);

/// The standard container, view or smart pointer of which a function is a member or an operator.
const clang::CXXRecordDecl* container_served_by(const clang::FunctionDecl& function);

/// Whether it keeps its elements in memory from the host's `new`.
bool owns_host_memory(const clang::CXXRecordDecl& container);

/// Why a function of a container would be wrong on the device's copy, even if it can run there.
std::optional<Reason::Kind> obstacle_in_layout(const clang::FunctionDecl& function,
                                               const clang::CXXRecordDecl& container);

/// How device code can call a function that the library or the compiler provides.
enum class Provision {
  native,
  /// <cuctor/detail/library.h> defines it for the device. One that throws stops the kernel there.
  defined,
  stops,
  /// Only if its own body can be compiled for the device.
  by_its_body,
};

Provision provision_of(const clang::FunctionDecl& function, const Unit& unit);

bool manages_memory(const clang::FunctionDecl& function);

}  // namespace cuctor
