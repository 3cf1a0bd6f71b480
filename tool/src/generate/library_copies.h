// For Clang: copies of the C++ library's headers, in which the functions that device code calls are
// for both sides, and a configuration file that puts the copies in the originals' place.
#pragma once

#include "generate/generate.h"

namespace cuctor {

using Insertions = std::map<Position, std::string>;

/// What makes Clang take those functions for both sides, in the library's headers and in others.
Insertions mark_for_both_sides(const LibraryCalls& library);

/// Makes the insertions that are in the toolchain's headers. The copies go with the other headers
/// of `output`, and start with `signature` as a comment.
llvm::Error add_library_copies(const Sources& sources, const Insertions& insertions,
                               const std::string& signature, Output& output);

}  // namespace cuctor
