// The containers of libstdc++ whose layout the runtime knows.
#pragma once

#include <optional>

#include "analysis/source/clang.h"
#include "model/layout.h"

namespace cuctor {

struct Container {
  Layout::Kind kind;
  clang::QualType element;
};

/// Absent for one with an allocator or a deleter of its own, for the debug mode and for the old
/// string. Their pointers are treated as any others.
std::optional<Container> as_container(clang::QualType type, const clang::ASTContext& ast);

}  // namespace cuctor
