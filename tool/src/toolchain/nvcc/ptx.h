// Finds the calls that nvcc has left out of device code. Unoptimized PTX has each as a call of the
// address 0 or 1, and the optimizer then removes all that leads to it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace cuctor {

/// The functions with such a call that are the C++ library's, or that the library's call.
std::vector<std::string> find_null_callers(llvm::StringRef ptx);

}  // namespace cuctor
