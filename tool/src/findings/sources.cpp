#include "findings/sources.h"

#include <llvm/ADT/STLExtras.h>

namespace cuctor {

bool mentions_architecture(const Source& source) {
  // `__CUDA_ARCH__` and its relatives, and the toolkit's macros that are defined from it.
  constexpr llvm::StringRef words[] = {"CUDA_ARCH",        "PTX_ARCH",
                                       "NV_IF_",           "NV_DISPATCH_",
                                       "NV_IS_",           "DEVICE_CODE",
                                       "HOST_CODE",        "DEVICE_COMPILATION",
                                       "HOST_COMPILATION", "CUDA_DOUBLE_MATH_FUNCTIONS"};
  const llvm::StringRef text = source.text;
  return llvm::any_of(words, [&](llvm::StringRef word) { return text.contains(word); });
}

}  // namespace cuctor
