// Baked values as source text, exact to the bit.
#pragma once

#include <string>

#include "generate/pods.h"

namespace cuctor {

/// A literal costs nvcc about 8 microseconds and 1.4 kB.
constexpr size_t largest_listed = size_t{64} << 10;

struct Literal {
  PodType type;
  std::string text;
};

/// The initializer of the POD for `type` that holds `bytes`. A large value gets a denser form, with
/// a POD of its own that is named after `object`. So does one that no literal has the bits of, such
/// as a signaling NaN, or any infinity or NaN for NVRTC, which lacks the builtins for them.
Literal literal_of(const Layout& type, llvm::StringRef bytes, llvm::StringRef object,
                   bool has_builtins, Pods& pods);

}  // namespace cuctor
