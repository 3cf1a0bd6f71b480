// Limits on the input, and the check that refuses a file before Clang spends time on it.
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>

namespace cuctor {

constexpr uint64_t largest_source = uint64_t{256} << 20;
/// Brackets of any kind, and a fold's elements. Clang enforces it, like its 200 levels of includes.
constexpr unsigned deepest_nesting = 16384;
/// Clang and the analysis both recurse on the length of an expression.
constexpr unsigned analysis_stack_size = 1U << 30;

/// Fails if `path` cannot be read, is too large, or is not in an encoding that nvcc reads.
llvm::Error check_source(const std::string& path);

}  // namespace cuctor
