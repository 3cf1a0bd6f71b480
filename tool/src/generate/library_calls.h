// Gives the C++ library's functions that device code calls a device version.
#pragma once

#include <string>

#include "model/library_calls.h"

namespace cuctor {

/// For the start of the main source.
std::string first_redeclarations(const LibraryCalls& library);

/// For a place in the user's code. `number` is unique in the file.
std::string early_redeclarations(const EarlyDeclarations& functions, size_t number);

/// For the end of the main source. The host's pass sees none of it.
std::string redeclarations(const LibraryCalls& library);

}  // namespace cuctor
