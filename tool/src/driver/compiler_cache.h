// What ccache and sccache need in order to give hits, and never a stale one.
#pragma once

#include <string>

#include "findings/sources.h"
#include "support/process.h"

namespace cuctor {

/// A declaration that changes with any of the user's files. The caches key on nvcc's device pass,
/// and would miss an edit to code that only the host pass sees.
std::string cache_stamp(const Sources& sources);

/// Whether a launcher is ccache, and rewrites the path of `source` to a relative one.
bool is_under_base_directory(const Arguments& launchers, const std::string& source);

}  // namespace cuctor
